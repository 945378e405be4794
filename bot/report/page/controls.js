// The search box, the threshold slider and the lines that say what is shown.
{
  const search = byId("search");
  const slider = byId("threshold");
  const showAll = () => choose({ query: "", thread: null, topic: null }, chosen.thread);

  slider.value = chosen.threshold;
  slider.addEventListener("input", () => choose({ threshold: slider.valueAsNumber }));
  search.addEventListener("input", () => choose({ query: search.value, thread: null }));
  byId("show-all").addEventListener("click", () => {
    showAll();
    byId("messages").focus({ preventScroll: true });
  });
  addEventListener("keydown", event => {
    if (event.key === "Escape") showAll();
    if (event.key === "/" && event.target.type !== "search") {
      search.focus();
      event.preventDefault();
    }
  });

  const earliest = chat.time.reduce((a, b) => Math.min(a, b));
  const latest = chat.time.reduce((a, b) => Math.max(a, b));
  const days = [...new Set([dayOf(earliest), dayOf(latest)])].join(" to ");

  onChange(() => {
    const threads = found.threads.filter(thread => thread.rows.length > 1).length;
    const people = counted(chat.speakers, "participant");
    const totals = [counted(chat.id.length, "message"), people, counted(threads, "thread"), days];
    byId("summary").textContent = totals.filter(Boolean).join(" · ");
    byId("threshold-value").value = chosen.threshold.toFixed(2);
    if (search.value !== chosen.query) search.value = chosen.query;
    const narrowed = isolated() || chosen.topic !== null || chosen.query.trim();
    const where = isolated() ? "in this thread" : chosen.query.trim() ? "found" : "on this topic";
    byId("status").textContent = narrowed ? `${counted(found.shown.length, "message")} ${where}` : "";
    byId("show-all").hidden = !narrowed;
  });
}
