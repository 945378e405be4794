// The data, and the few functions that build the page.
// A message is known by its row: `chat.text[row]`, `chat.time[row]` and so on.
// Members' words reach the page only through `element`, which writes them as text.
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const chat = data.chat;
const allRows = Array.from(chat.id.keys());

/** Children that are null or false are left out. */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(child => child || child === 0));
  return node;
}

/** Words that keep their own direction, so that they cannot reorder what is around them. */
const isolated = (words, className = "") => element("bdi", className, words);
const quiet = (...children) => element("span", "quiet", ...children);
const nameOf = row => chat.authors[chat.author[row]].name;

const grouped = count => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
const counted = (count, noun, nouns = `${noun}s`) =>
  `${grouped(count)} ${count === 1 ? noun : nouns}`;
const percent = share => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** Fills a list, or says why it is empty. */
function fillList(list, items, otherwise) {
  list.replaceChildren(...(items.length ? items : [element("li", "quiet", otherwise)]));
}

/** A Map from each key to its rows, in order of first appearance. */
function groupRows(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    groups.get(key)?.push(row) ?? groups.set(key, [row]);
  }
  return groups;
}

/** Wraps a function so that it works again only when its arguments change. */
function remembering(work) {
  let last, result;
  return (...given) => {
    if (!last || given.some((value, at) => value !== last[at])) result = work(...given);
    last = given;
    return result;
  };
}

// The chosen tab's sections are drawn after each change; the others wait until they are shown.
const drawers = [];
const onChange = (id, draw) => drawers.push({ node: byId(id), draw });

function drawPage() {
  for (const tab of document.querySelectorAll(".tab")) tab.hidden = tab.id !== `${chosen.tab}-tab`;
  for (const { node, draw } of drawers) if (!node.closest(".tab")?.hidden) draw();
}
