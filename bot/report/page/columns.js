// The columns of the table of people. `value` reads a person, { author, rows, measured }, and gives
// what is sorted and saved, or null where the column does not apply.

const MEMBER_COLUMN = {
  name: "member",
  label: "Name",
  value: ({ author }) => author.name,
  cell: ({ author }) => [
    linkTo(
      { tab: "threads", person: author.id, pane: "messages", open: "" },
      "",
      isolated(author.name),
    ),
    author.isBot && " ",
    author.isBot && tag("bot"),
  ],
};

const countOf = (rows, keyOf) => new Set(rows.map(keyOf)).size;
const lastTime = rows =>
  rows.reduce((latest, row) => Math.max(latest, found.local[row]), -Infinity);

// These count only what passes the filters.
const PLAIN_COLUMNS = [
  {
    name: "messages",
    label: "Messages",
    meaning: "Messages that they wrote.",
    value: ({ rows }) => rows.length,
  },
  {
    name: "threads",
    label: "Threads",
    meaning: "Threads that they wrote in.",
    value: ({ rows }) => countOf(rows, row => found.threadOf[row]),
  },
  {
    name: "questions",
    label: "Questions",
    meaning: "Their requests for help or information, as on the Questions tab.",
    value: ({ rows }) => rows.filter(row => data.questions.asked[row]).length,
  },
  {
    name: "answers",
    label: "Answers",
    meaning: "Their messages that answer somebody else’s question. A question can get several.",
    value: ({ rows }) => rows.filter(row => answerRows.has(row)).length,
  },
  {
    name: "days",
    label: "Days active",
    meaning: "Days on which they wrote.",
    value: ({ rows }) => countOf(rows, row => Math.floor(found.local[row] / DAY)),
  },
  {
    name: "last_message",
    label: "Last message",
    meaning: "When they last wrote.",
    value: ({ rows }) => stamp(lastTime(rows)).replace("T", " "),
    cell: ({ rows }) => [dayOf(lastTime(rows))],
  },
];

// These were worked out for the whole chat when the report was made.
const MEASURED_COLUMNS = data.people.measures.map((measure, at) => ({
  ...measure,
  value: ({ measured }) => measured?.figures[at] ?? null,
}));

const KEY_MESSAGES_COLUMN = {
  name: "key_messages",
  label: "Key messages",
  group: "Contribution",
  isUnsorted: true,
  meaning: "Their three most influential messages, by marks and by the replies that they drew.",
  value: ({ measured }) => measured?.keysCell ?? null,
  cell: ({ measured }) =>
    (measured?.keys ?? []).map((row, at) => {
      const link = linkTo(opening(row), "tag key-message", `${at + 1}`);
      link.title = textOf(row).slice(0, 200);
      return link;
    }),
};
if (MEASURED_COLUMNS.length) {
  const afterGroup =
    MEASURED_COLUMNS.findLastIndex(column => column.group === KEY_MESSAGES_COLUMN.group) + 1;
  MEASURED_COLUMNS.splice(afterGroup, 0, KEY_MESSAGES_COLUMN);
}
