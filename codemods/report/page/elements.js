// Building the page. The user's text only ever becomes a text node.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

/** `tag` may carry classes, as in "p.quiet". A child that is false, null or "" is left out. */
function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  if (classes.length) made.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else if (value !== false) made.setAttribute(key, value);
  }
  return fill(made, children);
}

function fill(parent, children) {
  for (const child of children.flat(Infinity)) if (child || child === 0) parent.append(child);
  return parent;
}

/** Our own prose, in which backticks mark code. */
function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((part, index) => (index % 2 ? element("code", {}, part) : part)) : text;
}

/** A `details` whose content is made when it is first opened. */
function fold(summary, content, isOpen = false, attributes = {}) {
  const details = element("details", attributes, element("summary", {}, summary));
  const complete = () => details.open && details.childElementCount === 1 && fill(details, [content(details)]);
  details.addEventListener("toggle", complete);
  details.open = isOpen;
  complete();
  return details;
}

/** A list of the first items, and a button for the rest. */
function limited(tag, items, draw, atMost, noun) {
  const row = (item) => element("li", {}, draw(item));
  if (items.length <= atMost + 1) return element(tag, {}, items.map(row));
  const list = element(tag, {}, items.slice(0, atMost).map(row));
  const showAll = ({ target }) => {
    fill(list, items.slice(atMost).map(row));
    list.children[atMost].tabIndex = -1;
    list.children[atMost].focus();
    target.remove();
  };
  return [list, element("button.more", { onclick: showAll }, `Show all ${count(items.length, noun)}`)];
}

/** Makes a long run of links or summaries one tab stop, within which the arrow keys move. */
function oneTabStop(holder, selector) {
  const stops = all(selector, holder);
  let current = stops[0];
  stops.forEach((stop) => (stop.tabIndex = stop === current ? 0 : -1));
  holder.addEventListener("focusin", ({ target }) => {
    if (!target.matches(selector)) return;
    current.tabIndex = -1;
    (current = target).tabIndex = 0;
  });
  holder.addEventListener("keydown", (event) => {
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity };
    if (event.target !== current || !(event.key in steps) || event.altKey) return;
    event.preventDefault();
    stops[Math.max(0, Math.min(stops.length - 1, stops.indexOf(current) + steps[event.key]))].focus();
  });
  return holder;
}

function table(headings, rows) {
  const cell = (name, content, column) =>
    element(headings[column].startsWith("#") ? `${name}.number` : name, {}, content);
  const head = headings.map((heading, column) => cell("th", heading.replace("#", ""), column));
  const body = rows.map((row) => element("tr", {}, row.map((content, column) => cell("td", content, column))));
  return element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, body));
}
