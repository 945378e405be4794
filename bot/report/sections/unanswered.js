// The latest questions that nobody answered.
onChange("unanswered", () => {
  const SHOWN = 5;
  const drawQuestion = row => {
    const about = quiet(isolated(nameOf(row)), ` · ${momentOf(found.local[row])}`);
    return element("li", "", linkTo(opening(row), "entry", excerpt(textOf(row)), about));
  };
  const { all, open } = findQuestions();
  const otherwise = all.length ? "Every question got an answer." : "Nobody asked a question.";
  fillList(byId("latest-unanswered"), open.slice(0, SHOWN).map(drawQuestion), otherwise);
  byId("all-unanswered").href = addressOf({ tab: "questions", questions: "" });
  byId("all-unanswered").textContent = open.length > SHOWN ? `All ${grouped(open.length)}` : "";
});
