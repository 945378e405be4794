// The list of threads, beside the messages or the open thread. A phone shows one at a time.
{
  const openThread = () => found.threadOf[found.open];
  const openMessage = row =>
    choose(opening(row), { replace: found.threadOf[row] === openThread() });
  // Under a filter, a thread opens at its first message that fits.
  const entryOf = thread => (isFiltered() ? found.threads.get(thread)[0] : thread.rows[0]);

  const threadList = new Rows("threads", drawThread, thread => openMessage(entryOf(thread)));
  const messageList = new Rows("messages", drawMessage, openMessage);
  const openList = new Rows("thread", drawOpenMessage, openMessage);
  const order = byId("thread-order");

  function drawThread(thread) {
    const rows = found.threads.get(thread);
    const isWaiting = rows.some(row => data.questions.asked[row]?.isOpen);
    const about = element(
      "div",
      "quiet",
      aboutThread(thread, rows),
      isWaiting && " ",
      isWaiting && tag("Unanswered", "open"),
    );
    const classes = `row ${thread.colour} ${thread === openThread() ? "chosen" : ""}`;
    return element("div", classes, excerpt(titleOf(thread).text), about);
  }

  function drawOpenMessage(row) {
    const node = drawMessage(row);
    node.classList.toggle("chosen", row === found.open);
    node.classList.toggle("outside", found.threadOf[row] !== openThread());
    return node;
  }

  const sortedThreads = remembering((key, by) => {
    if (by === "important") return byImportance();
    const rowsOf = thread => found.threads.get(thread);
    const threads = [...found.threads.keys()];
    if (by === "size") return threads.sort((a, b) => rowsOf(b).length - rowsOf(a).length);
    return by === "oldest" ? threads : threads.sort((a, b) => rowsOf(b).at(-1) - rowsOf(a).at(-1));
  });

  function showThreads() {
    order.value = chosen.order;
    if (order.selectedIndex < 0) order.value = "";
    const threads = sortedThreads(found.key, order.value);
    byId("thread-count").textContent = counted(threads.length, "thread");
    threadList.show(threads, found.key + order.value);
    if (found.threads.has(openThread())) threadList.reveal(threads.indexOf(openThread()));
  }

  function showMessages() {
    const notices = found.rows.length - found.messages.length;
    const more = notices ? [quiet(` and ${counted(notices, "notice")}`)] : [];
    byId("message-count").replaceChildren(counted(found.messages.length, "message"), ...more);
    // A period is read from its start, and anything else from the newest message.
    const start = isFinite(found.period.from) ? 0 : Math.max(0, found.rows.length - 1);
    messageList.show(found.rows, found.key, start);
  }

  function showOpenThread() {
    const thread = openThread();
    const whole =
      isFiltered() && (found.threads.get(thread)?.length ?? 0) < thread.messages
        ? " · shown whole, despite the filters"
        : "";
    byId("thread-heading").replaceChildren(
      excerpt(titleOf(thread).text, "title"),
      quiet(aboutThread(thread), whole),
    );
    byId("close-thread").href = addressOf({ open: "", around: "" });
    showChoices(byId("around"), "around", { "": "Thread alone", chat: "In the chat" });
    const rows = chosen.around === "chat" ? allRows : thread.rows;
    openList.show(
      rows,
      JSON.stringify([found.open, chosen.around, found.threshold]),
      rows.indexOf(found.open),
    );
  }

  order.addEventListener("change", () => choose({ order: order.value }));
  onChange("reading", () => {
    const isOpen = found.open >= 0;
    const hadFocus = byId("panes").contains(document.activeElement);
    const pane = isOpen ? "thread" : chosen.pane === "messages" ? "messages" : "threads";
    byId("reading").dataset.pane = pane;
    byId("thread-pane").hidden = !isOpen;
    byId("messages-pane").hidden = isOpen;
    showChoices(byId("pane-choices"), "pane", { "": "Threads", messages: "Messages" });
    showThreads();
    isOpen ? showOpenThread() : showMessages();
    // The keyboard goes on in the pane that replaces the one it was in.
    if (hadFocus && !document.activeElement.offsetParent) byId(pane).focus({ preventScroll: true });
  });
}
