// The conversation graph of the LTfLL report: a row for each participant, on a time axis.
{
  const MOST_LINES = 24; // past this many speakers in view, the quietest share the last row
  const LINE_HEIGHT = 19;
  const MOST_LINKS = 3000; // more would only be a smear, and slow to draw
  const OPENING_GAP = 14; // pixels between messages, when it opens

  // The messages that pass the filters, and faintly those that they follow, in order of time.
  let spoken = [];
  let ranks = new Map();
  let lineCount = 1;
  const evenly = byId("evenly");
  const position = row => (evenly.checked ? ranks.get(row) : found.local[row]);
  const view = { from: 0, to: 1, left: 0, right: 1 };
  let traces = [];

  const chart = new Chart("graph", draw);

  const inView = () => spoken.filter(row => position(row) >= view.from && position(row) <= view.to);

  function showRange(from, to) {
    if (!spoken.length) return;
    const [first, last] = [position(spoken[0]), position(spoken.at(-1))];
    const least = evenly.checked ? 4 : 20;
    const span = Math.max(least, Math.min(to - from, 1.1 * (last - first)));
    const middle = Math.max(first, Math.min(last, (from + to) / 2));
    Object.assign(view, { from: middle - span / 2, to: middle + span / 2 });
    chart.redraw();
  }

  function showRows(rows) {
    const places = rows.map(position).sort((a, b) => a - b);
    const margin = (places.at(-1) - places[0]) / 40;
    if (places.length) showRange(places[0] - margin, places.at(-1) + margin);
  }

  function zoom(factor, share = 0.5) {
    const fixed = view.from + share * (view.to - view.from);
    showRange(fixed - (fixed - view.from) * factor, fixed + (view.to - fixed) * factor);
  }

  function pan(share) {
    const step = share * (view.to - view.from);
    showRange(view.from + step, view.to + step);
  }

  /** The stretch where the talk switches most often between threads, which shows them best. */
  function tangledStretch() {
    const length = Math.min(Math.ceil(chart.canvas.clientWidth / OPENING_GAP), spoken.length);
    const threads = spoken.map(row => found.threadOf[row]);
    const switches = at => Number(threads[at] !== threads[at - 1] && threads[at].messages > 1);
    let [gain, bestGain, best] = [0, 0, 0];
    for (let at = 1; at + length <= spoken.length; at++) {
      gain += switches(at + length - 1) - switches(at);
      if (gain >= bestGain) [bestGain, best] = [gain, at];
    }
    return spoken.slice(best, best + length);
  }

  /** Gives each speaker in view a line, in the order in which they first speak. */
  function drawLines(rows) {
    const counts = new Map();
    for (const row of rows) counts.set(chat.author[row], (counts.get(chat.author[row]) ?? 0) + 1);
    const room = counts.size > lineCount ? lineCount - 1 : lineCount;
    const kept = new Set(
      [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, room),
    );
    const authors = [...counts.keys()].filter(author => kept.has(author));
    const names = authors.map(author => chat.authors[author].name);
    if (counts.size > room) names.push(`${counts.size - room} others`);
    const step = (chart.height - 40) / Math.max(names.length, 1);
    const heightOf = line => 10 + (line + 0.5) * step;
    names.forEach((name, line) => {
      const y = heightOf(line);
      chart.label(chart.fitted(name, view.left - 16), view.left - 8, y, "right", "ink");
      chart.line(
        [
          { x: view.left, y },
          { x: view.right, y },
        ],
        "line",
      );
    });
    const heights = new Map(authors.map((author, line) => [author, heightOf(line)]));
    return author => heights.get(author) ?? (counts.has(author) ? heightOf(room) : 0);
  }

  function drawLink(from, to, row) {
    const isNative = chat.confidence[row] === null;
    // A link along one row bends, to stand clear of the row's own line.
    const lift = from.y === to.y ? Math.min(10, (to.x - from.x) / 3) : 0;
    const path = Array.from({ length: lift ? 9 : 2 }, (_, at) => {
      const share = at / (lift ? 8 : 1);
      const y = from.y + share * (to.y - from.y) - 4 * lift * share * (1 - share);
      return { x: from.x + share * (to.x - from.x), y };
    });
    chart.line(path, found.threadOf[row].colour, isNative ? 2.2 : 1.2, isNative ? [] : [4, 3]);
  }

  function draw() {
    const { pen, width, height } = chart;
    Object.assign(view, { left: Math.min(140, width / 4), right: width - 12 });
    const rows = inView();
    const fitting = grouped(rows.filter(row => found.fits[row]).length);
    const faint =
      spoken.length > found.messages.length ? " Faint dots are the messages that they follow." : "";
    byId("graph-extent").textContent =
      `In view: ${fitting} of ${counted(found.messages.length, "message")}.${faint}`;
    if (!spoken.length) return [];
    const heightOf = drawLines(rows);
    const scale = (view.right - view.left) / (view.to - view.from);
    const pointOf = row => {
      const x = Math.max(-1e4, view.left + (position(row) - view.from) * scale);
      return { x, y: heightOf(chat.author[row]), row };
    };
    chart.timeAxis(view.left, view.right, share => {
      const place = view.from + share * (view.to - view.from);
      if (!evenly.checked) return place;
      return found.local[spoken[Math.max(0, Math.min(spoken.length - 1, Math.round(place)))]];
    });
    pen.save();
    pen.beginPath();
    pen.rect(view.left - 4, 0, width, height - 24);
    pen.clip();
    const points = rows.map(pointOf);
    const fade = row => (pen.globalAlpha = !found.fits[row] ? 0.25 : traces.length ? 0.3 : 1);
    const linked = points.filter(({ row }) => found.fits[row] && ranks.has(parentOf(row)));
    for (const point of linked.length <= MOST_LINKS ? linked : []) {
      fade(point.row);
      drawLink(pointOf(parentOf(point.row)), point, point.row);
    }
    for (const point of points) {
      fade(point.row);
      const colour = found.threadOf[point.row].colour;
      pen.fillStyle = chart.colour(colour);
      if (points.length > MOST_LINKS) pen.fillRect(point.x, point.y - 3, 1.5, 6);
      else chart.dot(point, 4, colour);
    }
    pen.globalAlpha = 1;
    traces.forEach(({ rows, colour }, at) => {
      const touched = points.filter(point => rows.has(point.row));
      chart.line(touched, colour, 2.5);
      for (const point of touched.slice(0, MOST_LINKS)) chart.ring(point, 5 + 2.5 * at, colour);
    });
    pen.restore();
    if (linked.length > MOST_LINKS) chart.label("Zoom in to see links", view.right, 10, "right");
    return points;
  }

  function trace(text) {
    traces = findTraces(text);
    const key = ({ word, rows, colour }) =>
      element("span", `key ${colour}`, `${word}: ${rows.size}`);
    byId("traced").replaceChildren(...traces.map(key));
    const touched = traces.flatMap(({ rows }) => [...rows]);
    if (!inView().some(row => traces.some(({ rows }) => rows.has(row)))) showRows(touched);
    chart.redraw();
  }

  const shareOf = pixels => pixels / (view.right - view.left);
  let grabbed;
  chart.canvas.addEventListener("pointerdown", event => {
    [grabbed, chart.dragged] = [event.clientX, false];
    chart.canvas.setPointerCapture(event.pointerId);
  });
  chart.canvas.addEventListener("pointermove", event => {
    if (!event.buttons || !(chart.dragged ||= Math.abs(event.clientX - grabbed) > 4)) return;
    pan(shareOf(grabbed - event.clientX));
    grabbed = event.clientX;
  });
  chart.canvas.addEventListener(
    "wheel",
    event => {
      if (!event.ctrlKey && !event.metaKey) return;
      zoom(Math.exp(event.deltaY / 300), shareOf(event.offsetX - view.left));
      event.preventDefault();
    },
    { passive: false },
  );
  chart.canvas.addEventListener("keydown", event => {
    const step = { ArrowLeft: -0.25, ArrowRight: 0.25 }[event.key];
    const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
    step ? pan(step) : zoom(factor);
    event.preventDefault();
  });
  byId("zoom-in").addEventListener("click", () => zoom(0.5));
  byId("zoom-out").addEventListener("click", () => zoom(2));
  byId("zoom-all").addEventListener("click", () => showRows(spoken));
  byId("trace").addEventListener("input", event => trace(event.target.value));
  evenly.addEventListener("change", () => {
    showRows(chart.points.length ? chart.points.map(point => point.row) : spoken);
  });

  const arrange = remembering(() => {
    const parents = found.messages.map(parentOf).filter(row => row >= 0 && !chat.notice[row]);
    spoken = [...new Set([...found.messages, ...parents])].sort(
      (a, b) => chat.time[a] - chat.time[b] || a - b,
    );
    ranks = new Map(spoken.map((row, rank) => [row, rank]));
    const isNarrow = chart.canvas.clientWidth < 500;
    lineCount = Math.min(
      new Set(spoken.map(row => chat.author[row])).size,
      isNarrow ? MOST_LINES / 2 : MOST_LINES,
    );
    chart.canvas.style.height = `${Math.max(lineCount, 10) * LINE_HEIGHT + 44}px`;
    const opened = found.threadOf[found.open]?.rows.filter(row => ranks.has(row)) ?? [];
    showRows(opened.length > 1 ? opened : tangledStretch());
    trace(byId("trace").value);
  });
  onChange("graph-thread", () => (byId("graph-thread").href = addressOf({ tab: "methods" })));
  onChange("graph", () => arrange(found.key, found.open));
}
