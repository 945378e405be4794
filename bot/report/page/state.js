// The data, what the reader has chosen, and what follows from both.
// A message is known by its row: `chat.text[row]`, `chat.time[row]` and so on.
// Members' words reach the page only through `element`, which writes them as text.
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const chat = data.chat;
const COLOURS = 10;

const chosen = { threshold: chat.threshold, query: "", thread: null, topic: null };
const found = { threads: [], threadOf: [], shown: [], isShown: null };
const listeners = [];

/** Calls `listener({ reveal })` after each change; `reveal` is a row to bring into view. */
function onChange(listener) {
  listeners.push(listener);
}

function choose(change, reveal = null) {
  const regroup = "threshold" in change;
  Object.assign(chosen, change);
  if (regroup) groupThreads();
  filterMessages();
  for (const listener of listeners) listener({ reveal });
}

/** Shows a message in its thread, from anywhere on the page. */
function openMessage(row) {
  choose({ thread: row, topic: null, query: "" }, row);
  byId("chat").scrollIntoView();
  byId("messages").focus({ preventScroll: true });
}

function parentOf(row) {
  return (chat.confidence[row] ?? 1) >= chosen.threshold ? chat.parent[row] : -1;
}

function groupThreads() {
  const threads = (found.threads = []);
  chat.id.forEach((_, row) => {
    const parent = parentOf(row);
    if (parent < 0) threads.push({ rows: [], colour: "grey" });
    found.threadOf[row] = parent < 0 ? threads.at(-1) : found.threadOf[parent];
    found.threadOf[row].rows.push(row);
  });
  // Each thread takes the colour that has been free the longest, so that neighbours differ.
  const busyUntil = Array(COLOURS).fill(-1);
  for (const thread of threads) {
    if (thread.rows.length === 1) continue;
    const free = busyUntil.indexOf(Math.min(...busyUntil));
    busyUntil[free] = thread.rows.at(-1);
    thread.colour = `c${free}`;
  }
}

let lowerTexts;
const lowerText = row => (lowerTexts ??= chat.text.map(text => text.toLowerCase()))[row];
const queryWords = () => chosen.query.toLowerCase().split(/\s+/).filter(Boolean);
const isolated = () => (chosen.thread === null ? null : found.threadOf[chosen.thread]);

/** Whether a message fits the search and the topic. */
function matcher() {
  const words = queryWords();
  const names = chat.names.map(name => name.toLowerCase());
  return row =>
    (chosen.topic === null || data.topics.of[row] === chosen.topic) &&
    words.every(word => lowerText(row).includes(word) || names[chat.author[row]].includes(word));
}

// An isolated thread is shown whole, so that a search result can be read in its context.
function filterMessages() {
  found.shown = isolated()?.rows ?? [...chat.id.keys()].filter(matcher());
  found.isShown = new Uint8Array(chat.id.length);
  for (const row of found.shown) found.isShown[row] = 1;
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const escaped = word => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
const nameOf = row => chat.names[chat.author[row]];
const textOf = row => chat.text[row].trim() || "(no text)";
const counted = (count, noun, nouns = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;

// A log that has only times of day is dated to the first days of 1970.
const isDated = chat.time.at(-1) > 30 * 86400;
const stamp = seconds => new Date(seconds * 1000).toISOString();
const dayOf = seconds => (isDated ? stamp(seconds).slice(0, 10) : "");
const clockOf = seconds => stamp(seconds).slice(11, 16);
const momentOf = seconds => `${dayOf(seconds)} ${clockOf(seconds)}`.trim();
