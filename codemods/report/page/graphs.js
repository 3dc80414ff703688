// A DAG's task graph before and after `fix`. Both share one layout, so a task keeps its place.

const TASKS_SHOWN_IN_FULL = 25;
const LINE_LENGTH = 26;
const CHARACTER_WIDTH = 7.3;
const LINE_HEIGHT = 15;

function addShape(parent, name, attributes, text = "") {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => shape.setAttribute(key, value));
  shape.textContent = text;
  return parent.appendChild(shape);
}

/** An id is never cut short, since two may differ anywhere. It breaks after a separator where it can. */
function wrapped(id) {
  const lines = [""];
  for (const word of id.match(new RegExp(`[^._-]{1,${LINE_LENGTH}}[._-]?|[._-]`, "gsu")) ?? []) {
    if (lines.at(-1) && lines.at(-1).length + word.length > LINE_LENGTH) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

/** Of a large graph, the tasks that change and their neighbours. */
function tasksWorthShowing(sides, isChanged) {
  const ids = new Set(sides.flatMap((side) => [...side.tasks.keys()]));
  if (ids.size <= TASKS_SHOWN_IN_FULL) return ids;
  const isNew = (edge) => !sides.every((side) => side.edgeNames.has(JSON.stringify(edge)));
  const near = sides.flatMap((side) => side.edges).filter((edge) => edge.some(isChanged) || isNew(edge));
  return new Set([...[...ids].filter(isChanged), ...near.flat()]);
}

function layOut(sides, shown) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 14, ranksep: 36, marginx: 4, marginy: 4 });
  // The prefix keeps an id such as `constructor` from meeting a property of the library's own tables.
  const key = (id) => `task ${id}`;
  for (const id of shown) {
    const lines = wrapped(id);
    const note = Math.max(...sides.map((side) => side.tasks.get(id)?.length ?? 0));
    const width = Math.max(note, ...lines.map((line) => line.length)) * CHARACTER_WIDTH + 20;
    graph.setNode(key(id), { id, lines, width, height: (lines.length + Boolean(note)) * LINE_HEIGHT + 12 });
  }
  for (const edge of sides.flatMap((side) => side.edges)) {
    if (edge.every((id) => shown.has(id))) graph.setEdge(...edge.map(key), { name: JSON.stringify(edge) });
  }
  dagre.layout(graph);
  const nodes = graph.nodes().map((node) => graph.node(node));
  const edges = graph.edges().map((edge) => graph.edge(edge));
  // The library's bounds leave out edges that run above or below every task.
  const levels = edges.flatMap(({ points }) => points.map(({ y }) => y));
  const top = levels.reduce((least, y) => Math.min(least, y - 4), 0);
  const bottom = levels.reduce((most, y) => Math.max(most, y + 4), graph.graph().height);
  return { nodes, edges, top, width: graph.graph().width, height: bottom - top };
}

function drawSide(pane, { nodes, edges, top, width, height }, side, otherSide, isChanged) {
  const svg = addShape(pane, "svg", { width, height, viewBox: `0 ${top} ${width} ${height}` });
  for (const { points, name } of edges.filter(({ name }) => side.edgeNames.has(name))) {
    const course = points.map(({ x, y }) => `${x},${y}`).join(" ");
    addShape(svg, "polyline", { points: course, class: otherSide.edgeNames.has(name) ? "" : "changed" });
    const [from, to] = points.slice(-2);
    const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
    const transform = `translate(${to.x} ${to.y}) rotate(${degrees})`;
    addShape(svg, "polygon", { points: "-1,0 -8,-3 -8,3", transform });
  }
  for (const { id, lines, x, y, width, height } of nodes.filter(({ id }) => side.tasks.has(id))) {
    const group = addShape(svg, "g", { class: isChanged(id) ? "changed" : "" });
    addShape(group, "rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 5 });
    const texts = side.tasks.get(id) ? [...lines, side.tasks.get(id)] : lines;
    texts.forEach((text, row) => {
      const level = y + 4 + (row - (texts.length - 1) / 2) * LINE_HEIGHT;
      addShape(group, "text", { x, y: level, class: row < lines.length ? "" : "note" }, text);
    });
  }
}

function beforeAndAfter(rewiring) {
  const sides = rewiring.sides.map(([tasks, edges]) => ({
    tasks: new Map(Object.entries(tasks)),
    edges,
    edgeNames: new Set(edges.map((edge) => JSON.stringify(edge))),
  }));
  const isChanged = (id) => sides[0].tasks.get(id) !== sides[1].tasks.get(id);
  const shown = tasksWorthShowing(sides, isChanged);
  const layout = layOut(sides, shown);
  const panes = ["Before", "After"].map((title, index) => {
    const pane = element("div.pane", { tabindex: 0, role: "group", "aria-label": `The graph ${title.toLowerCase()} fix` });
    drawSide(pane, layout, sides[index], sides[1 - index], isChanged);
    return pane;
  });
  panes.forEach((pane, index) =>
    pane.addEventListener("scroll", () => panes[1 - index].scrollTo(pane.scrollLeft, pane.scrollTop)),
  );
  const changed = layout.nodes.filter(({ id }) => isChanged(id));
  const centre = changed.find(({ id }) => sides[1].tasks.get(id) === "teardown") ?? changed[0];
  // A pane can scroll only once it has a size.
  const sized = new ResizeObserver(() => {
    if (!panes[0].clientWidth) return;
    sized.disconnect();
    const [left, top] = [centre.x - panes[0].clientWidth / 2, centre.y - layout.top - panes[0].clientHeight / 2];
    panes.forEach((pane) => pane.scrollTo(left, top));
  });
  if (centre) sized.observe(panes[0]);
  return ["Before", "After"].map((title, index) => {
    const leftOut = [...sides[index].tasks.keys()].filter((id) => !shown.has(id)).length;
    const caption = leftOut ? `${title} (without ${count(leftOut, "task")} further from the change)` : title;
    return element("figure", {}, element("figcaption", {}, caption), panes[index]);
  });
}
