// The threads that mattered most, and how each ended.
{
  const SHOWN = 10;

  function drawOutcome({ lead, row, text }) {
    if (row === null) return null;
    return element(
      "div",
      "outcome",
      textBlock([isolated(`${lead}: `, "lead"), isolated(text)], "short"),
    );
  }

  function drawEntry(thread) {
    const [title, outcome] = [titleOf(thread), outcomeOf(thread)];
    const isOpen = outcome?.row === null;
    const size = aboutThread(thread, found.threads.get(thread));
    // A title that a member gave is not the words of the message's author.
    const author = title.isGiven ? [] : [isolated(nameOf(title.row)), " · "];
    const about = element(
      "div",
      "quiet",
      ...(isOpen ? [tag("Unanswered", "open"), " "] : []),
      ...author,
      size,
    );
    return element(
      "li",
      "",
      linkTo(
        opening(title.row),
        "entry",
        excerpt(title.text, "title"),
        outcome && drawOutcome(outcome),
        about,
      ),
    );
  }

  onChange("brief", () => {
    const notable = byImportance()
      .filter(thread => isFinite(thread.rank))
      .slice(0, SHOWN);
    fillList(
      byId("main-threads"),
      notable.map(drawEntry),
      found.threads.size ? "There was only small talk." : "No messages.",
    );
    byId("all-threads").href = addressOf({
      tab: "threads",
      pane: "",
      order: "important",
      open: "",
    });
    byId("all-threads").textContent =
      found.threads.size > 1 ? `All ${counted(found.threads.size, "thread")}` : "";
  });
}
