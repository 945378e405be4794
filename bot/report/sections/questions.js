// Every question, with its answer. Each opens in its thread.
{
  function drawQuestion(row) {
    const { isOpen, answer } = data.questions.asked[row];
    const said =
      answer !== null &&
      textBlock(
        [isolated(`${nameOf(answer)}: `, "lead"), isolated(textOf(answer).slice(0, 400))],
        "short",
      );
    const about = byline(row, isOpen ? tag("Unanswered", "open") : tag("Answered", "good"));
    return element("div", "row", about, quoted(row), said && element("div", "outcome", said));
  }

  const list = new Rows("question-list", drawQuestion, row => choose(opening(row)));

  onChange("questions", () => {
    const { all, open, answered } = findQuestions();
    showChoices(byId("question-choices"), "questions", {
      "": `${grouped(open.length)} unanswered`,
      answered: `${grouped(answered.length)} answered`,
      all: `All ${grouped(all.length)}`,
    });
    const rows =
      chosen.questions === "all" ? all : chosen.questions === "answered" ? answered : open;
    list.box.firstChild.dataset.empty = isFiltered()
      ? "No such question fits the filters."
      : "There is no such question.";
    list.show(rows, found.key + chosen.questions);
  });
}
