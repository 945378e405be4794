// Groups the messages into threads at a threshold, and gives each what the brief says of it.

const COLOURS = 10;

const parentAt = (row, threshold) =>
  (chat.confidence[row] ?? 1) >= threshold ? chat.parent[row] : -1;

/** Each row's thread, as { rows, messages, colour, rank }. `messages` leaves out notices. */
function groupThreads(threshold) {
  const threads = [];
  const threadOf = [];
  for (const row of allRows) {
    const parent = parentAt(row, threshold);
    if (parent < 0) threads.push({ rows: [], messages: 0, colour: "grey", rank: Infinity });
    const thread = (threadOf[row] = parent < 0 ? threads.at(-1) : threadOf[parent]);
    thread.rows.push(row);
    thread.messages += 1 - chat.notice[row];
  }
  // Each thread takes the colour that has been free the longest, so that neighbours differ.
  const busyUntil = Array(COLOURS).fill(-1);
  for (const thread of threads) {
    if (thread.messages < 2) continue;
    const free = busyUntil.indexOf(Math.min(...busyUntil));
    busyUntil[free] = thread.rows.at(-1);
    thread.colour = `c${free}`;
  }
  data.brief.ranked.forEach(
    (first, rank) => (threadOf[first].rank = Math.min(threadOf[first].rank, rank)),
  );
  return threadOf;
}

/** A thread's title, and the row that it comes from. One that the slider cut off no longer counts. */
function titleOf(thread) {
  const [row, text] = data.brief.titles[thread.rows[0]] ?? [];
  if (row === null) return { row: thread.rows[0], text, isGiven: true };
  if (found.threadOf[row] === thread) return { row, text };
  const spoken = thread.rows.filter(each => !chat.notice[each]);
  const first = spoken.find(each => chat.text[each].trim()) ?? spoken[0] ?? thread.rows[0];
  return { row: first, text: textOf(first).slice(0, 300) };
}

function outcomeOf(thread) {
  const outcome = data.brief.outcomes[thread.rows[0]];
  return outcome && found.threadOf[outcome.row ?? thread.rows[0]] === thread ? outcome : null;
}

/** The threads that the filters leave, most important first. A thread counts by its share that fits. */
function byImportance() {
  const worth = ([thread, rows]) =>
    (data.brief.importance[thread.rank] ?? -1000) + Math.log(rows.length / thread.messages);
  const scored = Array.from(found.threads, entry => [entry[0], worth(entry)]);
  return scored
    .sort(([a, ofA], [b, ofB]) => ofB - ofA || a.rank - b.rank || 0)
    .map(([thread]) => thread);
}

/** Its size, people and time, of the part that the filters leave or else of the whole. */
function aboutThread(thread, rows = thread.rows.filter(row => !chat.notice[row])) {
  const whole = counted(thread.messages, "message");
  const size = rows.length < thread.messages ? `${grouped(rows.length)} of ${whole}` : whole;
  const people = countPeople(rows);
  const who = people && rows.length > 1 && counted(people, "person", "people");
  const [first, last] = [rows[0], rows.at(-1)].map(row => found.local[row ?? thread.rows[0]]);
  return [size, who, daysOf(first, last)].filter(Boolean).join(" · ");
}
