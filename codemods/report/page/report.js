// Keeping the page, the address and the focus in step.

const search = document.querySelector("input");
const NARROWING = ["dag", "q", "state", "cause"];
let drawn = null; // the address that the page shows
let leftAt = null; // where the page and the list of DAGs were when one was chosen

function drawSections(view) {
  const filled = SECTIONS.map(([id, name, heading, draw, holds]) => {
    const sizes = holds(view).filter(([number]) => number).map((pair) => count(...pair));
    return { id, name, heading, draw, size: sizes.join(", ") };
  }).filter(({ size }) => size);
  if (view.query) filled.sort((a, b) => (b.id === "dags") - (a.id === "dags")); // most searches are for one
  const section = ({ id, heading, draw, size }) =>
    element("section", { id }, element("h2", { tabindex: -1 }, heading, " ", element("small", {}, size)), draw(view));
  const title = element(view.dag ? "h2" : "h2.unseen", { tabindex: -1 }, view.dag?.id ?? "Where the DAGs stand");
  const top = (view.dag || !view.query) && element("section", { id: "standing" }, title, standing(view));
  replace("#sections", top, filled.map(section));
  replace("nav", filled.map(({ id, name }) => link("a", { at: id }, name)));
  const typed = `“${search.value.trim()}”`;
  const found = [count(view.dags.length, "DAG"), count(view.findings.length, "finding"), count(view.diffs.length, "diff")].slice(view.dag ? 1 : 0);
  replace("#matches",
    view.missing && `This report has no ${view.missing}, so it shows everything. `,
    view.query && (filled.length ? `Matches for ${typed}: ${found.join(", ")}.` : `Nothing matches ${typed}${view.dag ? " for this DAG" : ""}.`),
    !view.query && !view.dag && !view.dags.length && (view.state || view.cause) && "No DAG matches.");
}

function drawChips(view) {
  const chip = (text, changes, label) => element("a.chip", { href: addressWith(changes), "aria-label": label }, element("span", {}, text), " ✕");
  replace("#chips", view.dag
    ? chip(`Only ${view.dag.id}`, { dag: "", q: leftAt?.q ?? address().q }, "Show all DAGs")
    : [view.state && chip(STATES[view.state], { state: "" }, "Show DAGs in every state"),
      view.cause && chip(`Blocked by ${placeOf(view.cause.findings[0])}`, { cause: "" }, "Show every cause")]);
}

function replace(selector, ...content) {
  const holder = document.querySelector(selector);
  holder.replaceChildren();
  fill(holder, content);
}

function goTo(target) {
  target?.focus({ preventScroll: true });
  target?.scrollIntoView();
}

const marked = (key, value, within = document) => all(`[data-${key}]`, within).find((each) => each.dataset[key] === value);

function openFold(key, value) {
  const details = marked(key, value);
  if (details) details.open = true;
  goTo(details?.firstElementChild);
}

function returnToList(dag) {
  const list = document.querySelector("#dags .scroll");
  const row = list && marked("dag", dag, list);
  (row || search).focus();
  if (leftAt && list) list.scrollTop = leftAt.list;
  if (leftAt?.wasInList) scrollTo(0, leftAt.page);
  leftAt = null;
}

function show() {
  const [before, now] = [drawn, (drawn = address())];
  if (now.dag && before && !before.dag) {
    const list = document.querySelector("#dags .scroll");
    leftAt = { page: scrollY, list: list?.scrollTop, wasInList: list?.contains(document.activeElement), q: before.q ?? "" };
  }
  const isTyping = document.activeElement === search && search.value === (now.q ?? "");
  if (!before || NARROWING.some((key) => before[key] !== now[key])) {
    search.value = now.q ?? "";
    const view = currentView();
    document.title = `${view.dag?.id ?? data.repository}: Airflow 3 migration`;
    drawChips(view);
    drawSections(view);
    document.documentElement.style.scrollPaddingTop = `${document.querySelector("#bar").offsetHeight + 8}px`;
  }
  if (before?.dag && !now.dag && now.cause === before.cause) returnToList(before.dag);
  else if (now.file) openFold("file", now.file);
  else if (now.rule) openFold("rule", now.rule);
  else if (now.at) goTo(all("section").find(({ id }) => id === now.at)?.firstElementChild ?? document.querySelector("#matches"));
  else if (before && !isTyping) {
    document.querySelector("#sections h2")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

/** The browser sends no event for a change that the page itself makes. */
function record(changes, isNewEntry) {
  history[isNewEntry ? "pushState" : "replaceState"](null, "", addressWith(changes));
}

search.addEventListener("input", () => {
  record({ q: search.value }, !address().q);
  show();
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
});

document.addEventListener("click", ({ target }) => {
  const details = target.closest("summary")?.parentElement;
  if (details?.dataset.file && (!details.open || address().file === details.dataset.file)) {
    record({ file: details.open ? "" : details.dataset.file }, !details.open);
    drawn = address();
  }
  if (target.closest("a")?.hash === location.hash) show(); // the same link again changes no address
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target !== search) document.querySelector("#chips a")?.click();
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
replace("h1", data.repository, element("small", {}, ` to Airflow ${data.targets.join(", ")}`));
replace("#origin", data.commit && ["Commit ", element("code", { title: data.commit }, data.commit.slice(0, 10)), " · "], `Checked ${data.date}`);
show();
