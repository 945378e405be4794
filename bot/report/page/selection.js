// What follows from the reader's choices. Every section counts from here, so their numbers agree.

const found = {
  zone: "UTC",
  local: [], // each row's local time
  period: null, // as chosen; an open end is infinite
  span: null, // the part of it that the chat covers, or null
  threshold: 0,
  threadOf: [],
  open: -1, // the row of the open message
  rows: [], // those that pass the filters
  messages: [], // the same, without notices such as "Mira joined"
  fits: null, // by row, whether it is among `rows`
  threads: null, // a Map from each thread to its rows among `messages`
  key: "", // changes whenever `rows` may have
};

const threadsAt = remembering(groupThreads);
const zoneNamed = remembering(name => (isDated && name && knownZone(name)) || usualZone);
const parentOf = row => parentAt(row, found.threshold);
const hasPeriod = () => isFinite(found.period.from) || isFinite(found.period.to);
const isFiltered = () => hasPeriod() || Boolean(chosen.q.trim() || chosen.topic || chosen.person);

function select() {
  const threshold = parseFloat(chosen.threshold);
  found.threshold = threshold >= 0 && threshold <= 1 ? threshold : chat.threshold;
  found.threadOf = threadsAt(found.threshold);
  found.zone = zoneNamed(chosen.zone);
  found.local = localTimes(found.zone);
  found.period = readPeriod(chosen.from, chosen.to);
  found.open = chosen.open ? chat.id.indexOf(chosen.open) : -1;
  const key = JSON.stringify([
    Object.keys(NO_FILTERS).map(name => chosen[name]),
    found.zone,
    found.threshold,
  ]);
  if (key !== found.key) filterMessages();
  found.key = key;
}

function filterMessages() {
  const { local, period } = found;
  const topic = data.topics.names.indexOf(chosen.topic);
  const person = chat.authors.findIndex(author => author.id === chosen.person);
  const hasTerms = searcher(chosen.q);
  found.rows = allRows.filter(
    row =>
      local[row] >= period.from &&
      local[row] < period.to &&
      (!chosen.topic || (topic >= 0 && data.topics.of[row] === topic)) &&
      (!chosen.person || chat.author[row] === person) &&
      hasTerms(row),
  );
  found.messages = found.rows.filter(row => !chat.notice[row]);
  found.fits = new Uint8Array(allRows.length);
  for (const row of found.rows) found.fits[row] = 1;
  found.threads = groupRows(found.messages, row => found.threadOf[row]);
  const whole = spanOf(local);
  const span = { from: Math.max(whole.from, period.from), to: Math.min(whole.to, period.to) };
  found.span = span.from < span.to ? span : null;
}

/** From the earliest time to just after the latest. A file's times need not be in order. */
const spanOf = remembering(times => ({
  from: times.reduce((a, b) => Math.min(a, b)),
  to: times.reduce((a, b) => Math.max(a, b)) + 1,
}));

function countPeople(rows) {
  const authors = new Set(rows.map(row => chat.author[row]));
  return [...authors].filter(author => !chat.authors[author].isBot).length;
}

const questionRows = Object.keys(data.questions.asked).map(Number);
const answerRows = new Set(data.questions.answers);

/** The rows of the questions that pass the filters, newest first. */
function findQuestions() {
  const all = questionRows.filter(row => found.fits[row]).reverse();
  const isOpen = row => data.questions.asked[row].isOpen;
  return { all, open: all.filter(isOpen), answered: all.filter(row => !isOpen(row)) };
}
