// The chat beside its threads.
{
  const toggle = row => choose({ thread: found.threadOf[row] === isolated() ? null : row }, row);
  const messages = new Rows(byId("messages"), drawMessage, toggle);
  const threads = new Rows(byId("threads"), drawThread, toggle);
  const order = byId("thread-order");
  let matches = matcher();

  function drawMessage(row) {
    const colour = found.threadOf[row].colour;
    if (chat.system[row]) return element("div", `row system ${colour}`, quoted(row));
    const time = element("span", "quiet", momentOf(chat.time[row]));
    const about = element("div", "about", element("bdi", "", nameOf(row)), time);
    const parent = parentOf(row);
    if (parent >= 0) {
      const sure = chat.confidence[row];
      const to = element("bdi", "", nameOf(parent));
      const link = sure === null
        ? element("span", "quiet link", "replies to ", to)
        : element("span", "quiet link inferred", "follows ", to, `, ${Math.round(100 * sure)}%`);
      link.title = textOf(parent).slice(0, 300);
      about.append(link);
    }
    return element("div", `row ${colour}`, about, quoted(row));
  }

  // A thread is listed by its first row, which outlasts a move of the slider.
  function drawThread(first) {
    const thread = found.threadOf[first];
    const [rows, made] = chat.titles[first] ?? [];
    const worded = thread.rows.find(row => chat.text[row].trim()) ?? first;
    const title = rows === thread.rows.length ? made : textOf(worded).slice(0, 300);
    const people = new Set(thread.rows.map(row => chat.author[row])).size;
    const size = `${counted(thread.rows.length, "message")} · ${counted(people, "person", "people")}`;
    const about = element("div", "quiet", `${size} · ${momentOf(chat.time[first])}`);
    const classes = `row ${thread.colour} ${thread === isolated() ? "chosen" : ""}`;
    return element("div", classes, marked(title), about);
  }

  function listThreads() {
    // A message that stands alone is listed only when it is asked for.
    const isListed = thread => thread.rows.length > 1 || chosen.query.trim();
    const listed = found.threads.filter(
      thread => thread === isolated() || (isListed(thread) && thread.rows.some(matches)),
    );
    if (order.value === "size") listed.sort((a, b) => b.rows.length - a.rows.length);
    return listed.map(thread => thread.rows[0]);
  }

  /** The item at the top of a list's view, to keep the reader's place. */
  function inView(rows) {
    const top = [...rows.box.children].find(node => node.offsetTop >= rows.box.scrollTop);
    return rows.items[top?.dataset.place];
  }

  order.addEventListener("change", () => threads.show(listThreads()));
  onChange(({ reveal }) => {
    matches = matcher();
    const firsts = listThreads();
    const thread = found.threadOf[reveal ?? inView(threads)];
    threads.show(firsts, Math.max(0, firsts.indexOf(thread?.rows[0])));
    messages.box.classList.toggle("isolated", Boolean(isolated()));
    messages.show(found.shown, Math.max(0, found.shown.indexOf(reveal ?? inView(messages))));
  });
}
