// Each section of the page, drawn from a view.

const LINE_KINDS = { "+": "added", "-": "removed", "@": "hunk" };
const CAUSES_SHOWN = 8;
const ITEMS_SHOWN = 6;
const OPEN_AT_MOST = 3;

const link = (tag, changes, ...content) => element(tag, { href: addressWith(changes) }, content);
const tag = (kind, text = kind) => element(`span.tag.${kind}`, {}, text);
const path = (text) => element("span.path", {}, text);
const quiet = (...content) => element("p.quiet", {}, content);
const command = (text) => element("pre.command", {}, text);
const ofKind = (findings, kind) => findings.filter((each) => each.kind === kind);

function dagLink(dag) {
  const made = link("a", { dag: dag.key, q: "" }, dag.id);
  made.dataset.dag = dag.key;
  return made;
}

function dagNames(dags, atMost = 12) {
  const names = (some) => oneTabStop(element("p.names", {}, some.map((dag) => [dagLink(dag), " "])), "a");
  return dags.length <= atMost ? names(dags) : fold(`The ${dags.length} DAGs`, () => names(dags));
}

function ruleName(rule) {
  return Object.hasOwn(data.rules, rule) ? link("a.rule", { rule }, rule) : element("span.rule", {}, rule);
}

function quoted(finding) {
  const [before, marked, after] = finding.code ?? [];
  const code = finding.code && element("code", {}, before, element("mark", {}, marked), after);
  return element("div.place", {}, path(placeOf(finding)), " ", code);
}

function placeList(view, findings) {
  const [first, ...others] = view.placesOf(findings);
  const rest = () => others.map(quoted);
  return [quoted(first), others.length > 1 ? fold(count(others.length, "more place"), rest) : rest()];
}

function standing(view) {
  const findings = data.findings.filter(view.concerns);
  const [fixes, manual, errors] = ["fix", "person", "error"].map((kind) => ofKind(findings, kind));
  const files = count(data.diffs.filter(view.concerns).length, "file");
  const left = [
    manual.length > 0 && `${count(manual.length, "finding")} left for a person.`,
    errors.length > 0 && `${count(errors.length, "file")} could not be handled.`,
  ].filter(Boolean);
  return [
    view.dag ? chosen(view.dag) : cards(),
    element("p", {}, fixes.length ? `fix would rewrite ${count(fixes.length, "place")} in ${files}. ` : `fix has nothing to rewrite${view.dag ? " for this DAG" : ""}. `,
      left.join(" ") || "Nothing is left for a person."),
    view.unnamed.length > 0 && element("p", {}, "Work also waits in files that this report leaves out: ", path(view.unnamed.join(", "))),
    element("div.run", {}, element("span.quiet", {}, "Run at the top of the repository:"), command(data.commands[fixes.length ? "fix" : "check"])),
  ];
}

function chosen(dag) {
  return element("p", {}, tag(dag.state, STATES[dag.state]), " ", path(dag.path));
}

function cards() {
  const inState = grouped(data.dags, (dag) => dag.state);
  const states = ["ready", "fix", "person"].map((state) => [state, inState.get(state)?.length ?? 0]);
  const card = ([state, number]) =>
    link(`a.card.${state}`, { state, cause: "", at: "dags" }, element("b", {}, number), ` of ${count(data.dags.length, "DAG")}`, element("br"), STATES[state]);
  const share = ([state, number]) => element(`span.${state}`, { style: `flex: ${number}` });
  return data.dags.length > 0 && [element("div.cards", {}, states.map(card)), element("div.shares", { "aria-hidden": true }, states.map(share))];
}

function causeList(view) {
  const draw = ({ findings, dags, key }) => {
    const { severity, rule, message, question } = findings[0];
    const blocks = dags.size
      ? link("a", { cause: key, dag: "", state: "", q: "", at: "dags" }, element("b", {}, dags.size), dags.size === 1 ? " DAG" : " DAGs")
      : "no DAG";
    const head = [question ? tag("changes", "question") : tag(severity), " ", ruleName(rule), " ", prose(message)];
    return [element("div.blocks", {}, blocks), element("div", {}, element("p", {}, head), placeList(view, findings))];
  };
  return [
    quiet("Each needs a person. Those that block no DAG, as in the deployment or in tests, come last and still fail the check."),
    limited("ol.items.causes", view.causes, draw, CAUSES_SHOWN, "cause"),
  ];
}

function differences(view) {
  const gain = ([code, dags]) =>
    element("div.gain", {}, element("p", {}, `${count(dags.length, "DAG")} will gain `, element("code", {}, code)), dagNames(dags, 40));
  const difference = (findings) => {
    const [{ rule, differs }] = findings;
    return [element("p", {}, ruleName(rule), " ", prose(differs)), placeList(view, findings)];
  };
  const graph = (rewiring) => {
    const dag = data.dags[rewiring.dag];
    const title = [element("b", {}, dag.id), " ", path(dag.path)];
    return fold(title, () => beforeAndAfter(rewiring), view.rewirings.length <= OPEN_AT_MOST);
  };
  return [
    view.gains.map(gain),
    limited("ul.items", view.differences, difference, ITEMS_SHOWN, "difference"),
    view.rewirings.length > 0 && element("div", { id: "graphs" },
      element("h3", {}, `Task graphs that change (${view.rewirings.length})`),
      quiet("Colour marks what differs. The graphs are read from the code, so … stands for a part of an id that is known only at run time."),
      oneTabStop(element("div.folds", {}, view.rewirings.map(graph)), "summary")),
  ];
}

function checklist(view) {
  const draw = ({ text, dags }) => {
    const concerned = view.dag ? [] : dags.flatMap((id) => namesakes.get(id) ?? []);
    return element("li", {}, element("p", {}, prose(text)), concerned.length > 0 && dagNames(concerned, 5));
  };
  return [quiet("These depend on how your site is operated, so they fail no check."), element("ul.items", {}, view.checklist.map(draw))];
}

function dagTable(view) {
  const order = Object.keys(STATES);
  const worstFirst = view.dags.toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state) || b.person - a.person);
  const row = (dag) => [[dagLink(dag), path(dag.path)], tag(dag.state, STATES[dag.state]), dag.person, dag.fix];
  const rows = table(["DAG", "State", "#Manual", "#Fixable"], worstFirst.map(row));
  return [
    quiet("A DAG answers for the code that it imports and runs. Choose one to see only its work. The arrow keys move through the list."),
    oneTabStop(element("div.scroll", {}, rows), "a"),
  ];
}

function diffList(view) {
  const line = (text) => {
    const isHit = view.query && text.toLowerCase().includes(view.query);
    return element(`span.${LINE_KINDS[text[0]] ?? "context"}${isHit ? ".hit" : ""}`, {}, text);
  };
  const content = ({ path, hunks }) => {
    const reasons = [...grouped(fixesIn.get(path), ({ message }) => message).values()];
    const reason = (alike) => element("li", {}, ruleName(alike[0].rule), " ", prose(alike[0].message), alike.length > 1 && ` (${alike.length} places)`);
    const why = () => element("ul.reasons", {}, reasons.map(reason));
    if (!hunks) return [quiet(prose("This file may hold secrets, so only `airflow-codemods diff` shows its patch.")), why()];
    return [element("pre.diff", { tabindex: 0 }, hunks.trimEnd().split("\n").map(line)), reasons.length > 0 && fold("Why", why)];
  };
  const draw = (diff) => {
    const rules = [...new Set(fixesIn.get(diff.path).map(({ rule }) => rule))].join(", ");
    const isOpen = [view.file, view.dag?.path].includes(diff.path) || (Boolean(view.dag || view.query) && view.diffs.length <= OPEN_AT_MOST);
    return fold([path(diff.path), " ", element("span.quiet", {}, rules)], () => content(diff), isOpen, { "data-file": diff.path });
  };
  const ownFirst = view.diffs.toSorted((a, b) => (b.path === view.dag?.path) - (a.path === view.dag?.path));
  return oneTabStop(element("div.folds.scroll", {}, ownFirst.map(draw)), "[data-file] > summary");
}

function adviceList(view) {
  const alike = [...grouped(view.advice, ({ message }) => message).values()].sort((a, b) => b.length - a.length);
  const draw = (findings) => [element("p", {}, ruleName(findings[0].rule), " ", prose(findings[0].message)), placeList(view, findings)];
  return [quiet("These work on Airflow 3 as they are, and never fail a check."), limited("ul.items", alike, draw, OPEN_AT_MOST, "kind")];
}

const rulesOf = (view) => [...grouped(view.findings.filter(({ kind }) => kind !== "error"), ({ rule }) => rule)];

function ruleTable(view) {
  const row = ([rule, findings]) => {
    const [about, explanation] = data.rules[rule];
    const paragraphs = () => explanation.split("\n\n").map((text) => element("p", {}, prose(text)));
    const explained = fold([element("b", {}, rule), " ", prose(about)], paragraphs, rule === view.rule, { "data-rule": rule });
    return [explained, ...["person", "fix", "advice"].map((kind) => ofKind(findings, kind).length)];
  };
  const rows = rulesOf(view).map(row).sort((a, b) => b[1] - a[1] || b[2] - a[2]);
  return oneTabStop(table(["Rule", "#Manual", "#Fixable", "#Advice"], rows), "summary");
}

function noteList(view) {
  const [headings, ...projects] = data.projects;
  return [
    element("ul.items", {}, view.notes.map((note) => element("li", {}, prose(note)))),
    headings && !view.dag && element("div.scroll", {}, table(headings.map((text, column) => (column ? `#${text}` : text)), projects)),
  ];
}

const total = (lists) => lists.reduce((sum, list) => sum + list.length, 0);

/** Each has an id, a name for the bar, a heading, how it is drawn, and what it holds: [number, noun] pairs. */
const SECTIONS = [
  ["causes", "Causes", "What blocks the most DAGs", causeList,
    (view) => [[view.causes.length, "cause"], [total(view.causes.map(({ findings }) => findings)), "finding"]]],
  ["differs", "Differences", "What will differ after fix", differences,
    (view) => [[total(view.differences), "place"], [total(view.gains.map(([, dags]) => dags)), "DAG"], [view.rewirings.length, "graph"]]],
  ["checklist", "Cut-over", "Check at cut-over", checklist, (view) => [[view.checklist.length, "item"]]],
  ["dags", "DAGs", "DAGs", dagTable, (view) => [[view.dags.length, "DAG"]]],
  ["diffs", "Diffs", "What fix would rewrite", diffList, (view) => [[view.diffs.length, "file"]]],
  ["advice", "Advice", "Advice", adviceList, (view) => [[view.advice.length, "finding"]]],
  ["rules", "Rules", "Rules", ruleTable, (view) => [[rulesOf(view).length, "rule"]]],
  ["notes", "Notes", "Assumptions and notes", noteList, (view) => [[view.notes.length, "note"], [data.projects.slice(1).length * !view.query * !view.dag, "project"]]],
];
