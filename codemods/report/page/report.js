"use strict";

const TASKS_SHOWN_IN_FULL = 25;
const LABEL_LENGTH = 28;
const CHARACTER_WIDTH = 7.3;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Show only what concerns the DAG behind this button, or everything for null. */
function focusOn(button) {
  const wanted = new Set(button?.value.split(" "));
  for (const section of all(".narrowed")) {
    const items = all("[data-findings]", section);
    for (const item of items) {
      item.hidden = Boolean(button) && !item.dataset.findings.split(" ").some((each) => wanted.has(each));
    }
    section.querySelector("output").value = items.filter((item) => !item.hidden).length;
  }
  document.querySelector("#focus").hidden = !button;
  document.querySelector("#focus b").textContent = button?.textContent;
  if (button) {
    all("#graphs details:not([hidden])").forEach((details) => (details.open = true));
    document.querySelector("#manual").scrollIntoView();
  }
}

function filterDags(text) {
  for (const row of all("#dags tbody tr")) {
    row.hidden = !row.textContent.toLowerCase().includes(text.toLowerCase());
  }
}

function addShape(parent, name, attributes, text = "") {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => shape.setAttribute(key, value));
  shape.textContent = text;
  return parent.appendChild(shape);
}

/** Of a large graph, the tasks that change and their neighbours. */
function tasksWorthShowing(sides, isChanged) {
  const ids = new Set(sides.flatMap((side) => [...side.tasks.keys()]));
  if (ids.size <= TASKS_SHOWN_IN_FULL) return ids;
  const near = sides.flatMap((side) => side.edges).filter((edge) => edge.some(isChanged));
  return new Set([...[...ids].filter(isChanged), ...near.flat()]);
}

function layOut(side, shown) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 14, ranksep: 36, marginx: 4, marginy: 4 });
  // The prefix keeps an id such as `constructor` from meeting a property of the library's own tables.
  const key = (id) => `task ${id}`;
  for (const [id, note] of side.tasks) {
    const label = id.length > LABEL_LENGTH ? `…${id.slice(1 - LABEL_LENGTH)}` : id;
    const width = Math.max(label.length, note.length) * CHARACTER_WIDTH + 20;
    if (shown.has(id)) graph.setNode(key(id), { id, label, note, width, height: note ? 42 : 28 });
  }
  for (const edge of side.edges.filter((ends) => ends.every((id) => shown.has(id)))) {
    graph.setEdge(...edge.map(key), { name: JSON.stringify(edge) });
  }
  dagre.layout(graph);
  return graph;
}

function drawGraph(figure, graph, isChanged, otherSide) {
  const { width, height } = graph.graph();
  // The library's bounds leave out edges that run above or below every task.
  const levels = graph.edges().flatMap((edge) => graph.edge(edge).points.map(({ y }) => y));
  const top = levels.reduce((least, y) => Math.min(least, y - 4), 0);
  const bottom = levels.reduce((most, y) => Math.max(most, y + 4), height);
  const svg = addShape(figure, "svg", { width, viewBox: `0 ${top} ${width} ${bottom - top}`, role: "img" });
  svg.style.minWidth = `${width * 0.75}px`; // any smaller is unreadable, so scroll
  const otherEdges = new Set(otherSide.edges.map((edge) => JSON.stringify(edge)));
  for (const { points, name } of graph.edges().map((edge) => graph.edge(edge))) {
    const course = points.map(({ x, y }) => `${x},${y}`).join(" ");
    addShape(svg, "polyline", { points: course, class: otherEdges.has(name) ? "" : "changed" });
    const [from, to] = points.slice(-2);
    const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
    const transform = `translate(${to.x} ${to.y}) rotate(${degrees})`;
    addShape(svg, "polygon", { points: "-1,0 -8,-3 -8,3", transform });
  }
  for (const { id, label, note, x, y, width, height } of graph.nodes().map((node) => graph.node(node))) {
    const group = addShape(svg, "g", { class: isChanged(id) ? "changed" : "" });
    addShape(group, "rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 5 });
    addShape(group, "text", { x, y: y + (note ? -3 : 4) }, label);
    if (label !== id) addShape(group, "title", {}, id);
    if (note) addShape(group, "text", { x, y: y + 13 }, note);
  }
}

function drawBeforeAndAfter(details) {
  if (!details.open || details.querySelector("figure")) return;
  const sides = JSON.parse(details.dataset.graphs).map(([tasks, edges]) => ({
    tasks: new Map(Object.entries(tasks)),
    edges,
  }));
  const isChanged = (id) => sides[0].tasks.get(id) !== sides[1].tasks.get(id);
  const shown = tasksWorthShowing(sides, isChanged);
  ["Before", "After"].forEach((title, index) => {
    const figure = details.appendChild(document.createElement("figure"));
    const leftOut = [...sides[index].tasks.keys()].filter((id) => !shown.has(id)).length;
    const caption = figure.appendChild(document.createElement("figcaption"));
    caption.textContent = leftOut ? `${title} (${leftOut} tasks further from the change are left out)` : title;
    drawGraph(figure, layOut(sides[index], shown), isChanged, sides[1 - index]);
  });
}

all("#dags tbody button").forEach((button) => button.addEventListener("click", () => focusOn(button)));
document.querySelector("#focus button").addEventListener("click", () => focusOn(null));
document.querySelector("#dags input").addEventListener("input", (event) => filterDags(event.target.value));
for (const details of all("#graphs details")) {
  details.addEventListener("toggle", () => drawBeforeAndAfter(details));
  drawBeforeAndAfter(details);
}
