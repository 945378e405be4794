// Messages over time. A bar narrows the report to exactly the messages that it counts.
{
  const LEAST_BAR_WIDTH = 9; // pixels
  const [bars, readout] = [byId("bars"), byId("activity-readout")];
  let summary = "";

  const within = ({ from, to }) => ({
    from: Math.max(from, found.period.from),
    to: Math.min(to, found.period.to),
  });

  function drawBar(span, most) {
    if (!span.count) return element("span");
    const column = element("span");
    column.style.height = `max(2px, ${(100 * span.count) / most}%)`;
    const bar = linkTo(writePeriod(within(span)), "", column);
    bar.ariaLabel = `${describePeriod(within(span))}: ${counted(span.count, "message")}`;
    bar.tabIndex = -1;
    return bar;
  }

  function draw() {
    byId("activity").hidden = !found.messages.length;
    if (!found.messages.length) return;
    const times = found.messages.map(row => found.local[row]);
    const { unit, spans } = histogram(
      found.span,
      Math.max(32, bars.clientWidth / LEAST_BAR_WIDTH),
      times,
    );
    const busiest = spans.reduce((a, b) => (b.count > a.count ? b : a));
    bars.replaceChildren(...spans.map(span => drawBar(span, busiest.count)));
    bars.querySelector("a").tabIndex = 0;
    const labels =
      bars.clientWidth > 600 && spans.length > 2 ? [0, spans.length >> 1, -1] : [0, -1];
    const written = new Set(
      labels.map(at =>
        unit.label(at < 0 ? found.span.to - 1 : Math.max(spans[at].from, found.span.from)),
      ),
    );
    byId("bars-axis").replaceChildren(...[...written].map(label => element("span", "", label)));
    summary = `Messages per ${unit.name}, at most ${grouped(busiest.count)}. Choose a bar to see only that time.`;
    readout.textContent = summary;
  }

  for (const kind of ["pointerover", "focusin"]) {
    bars.addEventListener(
      kind,
      event => (readout.textContent = event.target.closest("a")?.ariaLabel ?? summary),
    );
  }
  bars.addEventListener("pointerleave", () => (readout.textContent = summary));
  bars.addEventListener("keydown", event => {
    const links = [...bars.querySelectorAll("a")];
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.altKey) links[links.indexOf(event.target) + step]?.focus();
  });
  onChange("activity", draw);
}
