// The t-SNE map, coloured by topic. What the search or an isolated thread leaves out is faint.
if (data.map.rows.length) {
  const MARGIN = 16;
  const { rows, places } = data.map;

  new Chart("map", chart =>
    rows.map((row, at) => {
      const x = MARGIN + places[at][0] * (chart.width - 2 * MARGIN);
      const y = MARGIN + places[at][1] * (chart.height - 2 * MARGIN);
      const topic = data.topics.of[row];
      chart.pen.globalAlpha = found.isShown[row] ? 0.85 : 0.1;
      chart.dot({ x, y }, rows.length > 200 ? 3.5 : 6, topic < 0 ? "grey" : `c${topic % COLOURS}`);
      return { x, y, row };
    }),
  );
}
