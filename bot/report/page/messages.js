// One message as a row of a list: who wrote it and when, what it follows, and its text.

const tag = (words, className = "") => element("span", `tag ${className}`, words);

function byline(row, ...more) {
  const bot = chat.authors[chat.author[row]].isBot && tag("bot");
  const time = linkTo(opening(row), "quiet", momentOf(found.local[row]));
  const name = element("bdi", "name", ...highlighted(nameOf(row), chosen.q));
  return element("div", "byline", name, bot, time, ...more);
}

function roleOf(row) {
  const question = data.questions.asked[row];
  if (question) return question.isOpen ? tag("Unanswered", "open") : tag("Question");
  return answerRows.has(row) && tag("Answer", "good");
}

/** A link to the message that this one follows, which says whether that is known or guessed. */
function parentLink(row) {
  const parent = parentOf(row);
  if (parent < 0) {
    return element(
      "span",
      "quiet follows",
      found.threadOf[row].messages > 1 ? "starts the thread" : "stands alone",
    );
  }
  const isOwn = chat.author[parent] === chat.author[row];
  const whom = chat.notice[parent] ? "a notice" : isolated(nameOf(parent));
  const sure = chat.confidence[row];
  const guess = isOwn ? ["seems to continue"] : ["seems to follow ", whom];
  const words =
    sure === null ? ["replies to ", whom] : [...guess, `, ${percent(Math.min(sure, 0.99))} sure`];
  const link = linkTo(opening(parent), "quiet follows", ...words);
  link.title = textOf(parent).slice(0, 300);
  return link;
}

function drawMessage(row) {
  if (chat.notice[row]) return element("div", "row notice grey", quoted(row));
  const about = byline(row, roleOf(row), parentLink(row));
  return element("div", `row message ${found.threadOf[row].colour}`, about, quoted(row));
}
