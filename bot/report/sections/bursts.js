// The part of a Hawkes process's intensity that the messages themselves cause.
if (data.bursts.decay) {
  const pullAfter = (pull, seconds) => pull * Math.exp(-data.bursts.decay * Math.max(0, seconds));

  /** For each of `count` equal steps, the highest pull, and the message that brought it. */
  const peaksOf = remembering((key, count) => {
    const { from, to } = found.span;
    const step = (to - from) / count;
    const rows = found.messages.toSorted((a, b) => found.local[a] - found.local[b]);
    let [pull, time, next] = [0, from, 0];
    return Array.from({ length: count }, (_, at) => {
      const peak = { pull: pullAfter(pull, from + at * step - time), row: null };
      for (; found.local[rows[next]] < from + (at + 1) * step; next++) {
        const row = rows[next];
        [pull, time] = [1 + pullAfter(pull, found.local[row] - time), found.local[row]];
        if (pull > peak.pull) Object.assign(peak, { pull, row });
      }
      return peak;
    });
  });

  new Chart("bursts", chart => {
    if (!found.messages.length) return [];
    const [left, right, bottom] = [2, chart.width - 2, chart.height - 25];
    const peaks = peaksOf(found.key, Math.ceil(chart.width / 2));
    const highest = Math.max(...peaks.map(peak => peak.pull));
    const curve = peaks.map(({ pull, row }, at) => ({
      x: left + ((right - left) * (at + 0.5)) / peaks.length,
      y: bottom - ((bottom - 10) * pull) / highest,
      row,
      tall: true,
    }));
    chart.line(curve, "bar", 1.5);
    chart.timeAxis(
      left,
      right,
      share => found.span.from + share * (found.span.to - 1 - found.span.from),
    );
    return curve.filter(point => point.row !== null);
  });
}
