// How much of the talk was on each topic. A topic leads to its threads.
{
  const SPANS = 30;

  function sparkline(rows) {
    const { spans } = histogram(
      found.span,
      SPANS,
      rows.map(row => found.local[row]),
    );
    const most = Math.max(...spans.map(span => span.count));
    return element(
      "span",
      "sparkline",
      ...spans.map(({ count }) => {
        const column = element("span");
        column.style.height = count ? `max(2px, ${(100 * count) / most}%)` : 0;
        return column;
      }),
    );
  }

  function drawTopic([name, rows]) {
    const threads = new Set(rows.map(row => found.threadOf[row])).size;
    const about = [
      counted(rows.length, "message"),
      counted(threads, "thread"),
      counted(countPeople(rows), "person", "people"),
    ];
    const share = element("span", "share", percent(rows.length / (found.messages.length || 1)));
    const change = { tab: "threads", topic: name, pane: "", open: "" };
    const course = rows.length ? sparkline(rows) : element("span");
    return element(
      "li",
      "",
      linkTo(
        change,
        "entry topic",
        excerpt(name, "title"),
        course,
        share,
        quiet(about.join(" · ")),
      ),
    );
  }

  onChange("topics", () => {
    const groups = groupRows(found.messages, row => data.topics.of[row]);
    // A topic that was set is listed even when nobody spoke of it, since that is worth knowing.
    const topics = data.topics.names
      .map((name, number) => [name, groups.get(number) ?? []])
      .filter(([, rows]) => rows.length || !isFiltered())
      .sort(([, a], [, b]) => b.length - a.length);
    fillList(
      byId("topic-list"),
      topics.map(drawTopic),
      "No subject stands out from the rest of the talk.",
    );
  });
}
