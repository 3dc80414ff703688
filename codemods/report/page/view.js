// The data, and the part of it that the address asks for.

const data = JSON.parse(document.querySelector("#data").textContent);
const STATES = { person: "Needs a person", fix: "Ready after fix", ready: "Ready" };

const reaches = data.reaches.map((dags) => new Set(dags));
const namesakes = grouped(data.dags, (dag) => dag.id);
const editedBy = ({ kind, path, edited }) => (kind === "fix" ? edited ?? [path] : []);
const fixesIn = new Map(data.diffs.map(({ path }) => [path, []]));
data.findings.forEach((finding) => editedBy(finding).forEach((path) => fixesIn.get(path)?.push(finding)));
const dagsBlockedBy = (findings) => new Set([...new Set(findings.map(({ reach }) => reach))].flatMap((reach) => data.reaches[reach]));
const placeOf = ({ path, line }) => `${path}:${line}`;

data.dags.forEach((dag, number) => {
  // A link should outlive the next report, so it holds names and no numbers.
  const key = namesakes.get(dag.id).length > 1 ? `${dag.id} in ${dag.path}` : dag.id;
  Object.assign(dag, { number, key, person: 0, fix: 0 });
});
for (const { kind, reach } of data.findings.filter(({ kind }) => kind !== "advice")) {
  for (const number of data.reaches[reach]) data.dags[number][kind === "fix" ? "fix" : "person"] += 1;
}
const causes = data.causes.map((numbers) => {
  const findings = numbers.map((number) => data.findings[number]);
  return { findings, dags: dagsBlockedBy(findings), key: `${placeOf(findings[0])} ${findings[0].rule}` };
});
grouped(causes, ({ key }) => key).forEach((alike) => alike.slice(1).forEach((cause, index) => (cause.key += ` ${index + 2}`)));

/** dag, q, state and cause narrow the page. file opens a diff, rule an explanation, and at scrolls to a section. */
const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address with these changes. What only says where to look is not carried over. */
function addressWith(changes) {
  const { at, rule, file, ...kept } = address();
  const given = Object.entries({ ...kept, ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

function currentView() {
  const { dag: key, q = "", state, cause: causeKey, file, rule } = address();
  const dag = data.dags.find((each) => each.key === key);
  const cause = causes.find((each) => each.key === causeKey);
  const query = q.trim().toLowerCase();
  const has = (...texts) => texts.some((text) => text?.toLowerCase().includes(query));
  const concerns = ({ reach }) => !dag || reaches[reach].has(dag.number);
  const isFound = (each) =>
    !query || has(placeOf(each), each.rule, each.message, each.differs, each.code?.join("")) || each.parts?.some(isFound);
  const findings = data.findings.filter((each) => concerns(each) && isFound(each));
  const kept = new Set(findings);
  const foundFixes = new Set(findings.flatMap(editedBy));
  const isListed = (each) =>
    (!Object.hasOwn(STATES, state) || each.state === state) &&
    (!cause || cause.dags.has(each.number)) &&
    has(each.id, each.path, STATES[each.state]);
  const ownOrFound = (each, ...texts) => (!dag || each === dag) && has(each.id, ...texts);
  return {
    dag,
    cause,
    query,
    file,
    rule,
    findings,
    concerns,
    placesOf: (some) => some.flatMap((each) => each.parts?.filter(concerns) ?? each),
    state: Object.hasOwn(STATES, state) && state,
    missing: (key && !dag && `DAG ${key}`) || (causeKey && !cause && `cause at ${causeKey}`),
    dags: dag ? [] : data.dags.filter(isListed),
    causes: causes
      .filter((each) => dag || !cause || each === cause)
      .map((each) => ({ ...each, findings: each.findings.filter((finding) => kept.has(finding)) }))
      .filter((each) => each.findings.length),
    differences: [...grouped(findings.filter(({ differs }) => differs), ({ differs }) => differs).values()],
    gains: Object.entries(data.gains)
      .map(([code, numbers]) => [code, numbers.map((number) => data.dags[number]).filter((each) => ownOrFound(each, code))])
      .filter(([, dags]) => dags.length),
    rewirings: data.rewirings.filter((each) => ownOrFound(data.dags[each.dag], ...each.sides.flatMap(([tasks]) => Object.keys(tasks)))),
    checklist: data.checklist.filter(({ text, dags }) => (!dag || !dags.length || dags.includes(dag.id)) && has(text, ...dags)),
    diffs: data.diffs.filter((each) => concerns(each) && (!query || foundFixes.has(each.path) || has(each.path, each.hunks))),
    advice: findings.filter(({ kind }) => kind === "advice"),
    unnamed: [...new Set(data.unnamed.filter(concerns).map(({ path }) => path))],
    notes: data.notes.filter((note) => has(note)),
  };
}
