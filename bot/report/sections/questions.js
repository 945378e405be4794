// The unanswered questions, each of which opens in its thread.
{
  const draw = row => {
    const asker = element("bdi", "", nameOf(row));
    const about = element("div", "quiet", asker, ` · ${momentOf(chat.time[row])}`);
    return element("div", "row grey", about, quoted(row));
  };
  new Rows(byId("unanswered"), draw, openMessage).show(data.questions.open);
}
