// The members who wrote most. A name leads to their messages.
onChange("regulars", () => {
  const SHOWN = 6;
  const members = [...groupRows(found.messages, row => chat.authors[chat.author[row]])]
    .filter(([author]) => !author.isBot)
    .sort(([, a], [, b]) => b.length - a.length);
  const drawMember = ([author, rows]) => {
    const meter = element("span", "meter");
    meter.style.width = `${(100 * rows.length) / members[0][1].length}%`;
    const change = { tab: "threads", person: author.id, pane: "messages", open: "" };
    const count = element("span", "share", grouped(rows.length));
    return element("li", "", linkTo(change, "entry regular", isolated(author.name), meter, count));
  };
  fillList(byId("regulars-list"), members.slice(0, SHOWN).map(drawMember), "No member wrote.");
  byId("all-people").href = addressOf({ tab: "people" });
  byId("all-people").textContent =
    members.length > SHOWN ? `All ${grouped(members.length)} people` : "";
});
