// The four numbers at the top of the overview. Each leads to what it counts.
onChange("totals", () => {
  const tile = (count, label, detail, change) =>
    linkTo(
      { open: "", around: "", ...change },
      "card tile",
      element("strong", "", grouped(count)),
      ` ${label}`,
      quiet(detail),
    );
  const [messages, threads, people] = [
    found.messages.length,
    found.threads.size,
    countPeople(found.messages),
  ];
  const days = new Set(found.messages.map(row => Math.floor(found.local[row] / DAY))).size;
  const alone = [...found.threads.keys()].filter(thread => thread.messages === 1).length;
  const { all, open } = findQuestions();
  const helpers = countPeople([...answerRows].filter(row => found.fits[row]));
  byId("tiles").replaceChildren(
    tile(messages, messages === 1 ? "message" : "messages", `on ${counted(days, "day")}`, {
      tab: "threads",
      pane: "messages",
    }),
    tile(
      threads,
      threads === 1 ? "thread" : "threads",
      counted(alone, "stands alone", "stand alone"),
      { tab: "threads", pane: "" },
    ),
    tile(open.length, "unanswered", `of ${counted(all.length, "question")}`, {
      tab: "questions",
      questions: "",
    }),
    tile(people, people === 1 ? "person" : "people", `${grouped(helpers)} gave answers`, {
      tab: "people",
    }),
  );
  const { from, to } = spanOf(found.local);
  byId("covered").textContent = isDated ? `This report covers ${daysOf(from, to - 1)}.` : "";
});
