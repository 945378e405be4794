// Bars of messages over time, above the Hawkes intensity.
if (data.activity.bars) {
  const { start, end, width, unit, bars, intensity } = data.activity;
  const most = Math.max(...bars.map(([, count]) => count));
  const highest = Math.max(...intensity);

  new Chart("activity", chart => {
    const [left, right] = [12, chart.width - 12];
    const [middle, bottom] = [chart.height / 2 - 8, chart.height - 25];
    const tall = middle - 28;
    const barWidth = ((right - left) * width) / (end - start);
    chart.label(`Messages per ${unit}, up to ${most.toLocaleString("en")}`, left, 15);
    const peak = Math.round(highest).toLocaleString("en");
    chart.label(`Hawkes intensity, up to ${peak} messages an hour`, left, middle + 17);
    for (const y of [middle, bottom]) chart.line([{ x: left, y }, { x: right, y }], "line");
    chart.timeAxis(left, right, share => start + share * (end - start));
    const curve = intensity.map((rate, at) => ({
      x: left + ((right - left) * (at + 0.5)) / intensity.length,
      y: bottom - ((bottom - middle - 30) * rate) / highest,
    }));
    chart.line(curve, "c1", 1.5);
    chart.pen.fillStyle = chart.colour("c0");
    return bars.map(([place, count, row]) => {
      const [x, height] = [left + place * barWidth, Math.max(1, (tall * count) / most)];
      chart.pen.fillRect(x, middle - height, 0.85 * barWidth, height);
      const label = `From ${momentOf(start + place * width)}: ${counted(count, "message")}`;
      return { x: x + 0.425 * barWidth, y: middle - height, row, label, tall: true };
    });
  });
}
