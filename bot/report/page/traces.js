// The words that a reader traces across the graph.

const TRACE_COLOURS = ["c7", "c0", "c2", "c5", "c4"];

/** For each word or, with commas, each phrase: { word, rows, colour }. */
function findTraces(text) {
  const words = folded(text)
    .split(text.includes(",") ? "," : " ")
    .map(word => word.trim());
  return words
    .filter(Boolean)
    .slice(0, TRACE_COLOURS.length)
    .map((word, at) => {
      // A word's other forms start with it. Chinese and Japanese have no spaces to go by.
      const start = word.codePointAt(0) < 0x2e80 ? "(?<![\\p{L}\\p{N}])" : "";
      const pattern = new RegExp(start + escaped(word), "u");
      const uses = row => foldedText(row).includes(word) && pattern.test(foldedText(row));
      return { word, rows: new Set(found.messages.filter(uses)), colour: TRACE_COLOURS[at] };
    });
}
