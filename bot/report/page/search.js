// Finds words and quoted phrases, whatever their case, accents and kind of apostrophe.

// Letters that Unicode does not split into a base and an accent.
const PLAIN_LETTERS = { ł: "l", ø: "o", đ: "d", ı: "i", ß: "ss", ς: "σ", æ: "ae", œ: "oe" };

function folded(text) {
  const lower = text.toLowerCase();
  if (!/[^\0-_a-~]/.test(lower)) return lower;
  return lower
    .replace(/[’‘‛ʼʻ`´′＇]/g, "'")
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replace(/[łøđıßςæœ]/g, letter => PLAIN_LETTERS[letter]);
}

const foldedTexts = [];
const foldedText = row => (foldedTexts[row] ??= folded(chat.text[row]));
const escaped = word => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** A pattern for each word and each phrase. A phrase whose quotes are still open runs to the end. */
const termsOf = remembering(query =>
  folded(query)
    .split(/["“”„«»]/)
    .flatMap((part, at) => (at % 2 ? part.trim() : part.split(/\s+/)))
    .filter(Boolean)
    .map(term => new RegExp(escaped(term).replace(/\s+/g, "\\s+"))),
);

/** Tells whether a message has every term, in its text or in its author's name. */
function searcher(query) {
  const terms = termsOf(query);
  const names = terms.length ? chat.authors.map(author => folded(author.name)) : [];
  return row =>
    terms.every(term => term.test(foldedText(row)) || term.test(names[chat.author[row]]));
}

/** A text's pieces, with the terms marked. */
function highlighted(text, query) {
  const terms = termsOf(query);
  if (!terms.length) return [text];
  // Folding changes lengths, so each folded character remembers the letter that it came from.
  const letters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const plain = letters.map(folded);
  const sources = plain.flatMap((each, at) => Array(each.length).fill(at));
  const anyTerm = new RegExp(terms.map(term => term.source).join("|"), "g");
  const pieces = [];
  let done = 0;
  for (const hit of plain.join("").matchAll(anyTerm)) {
    const start = Math.max(done, sources[hit.index]);
    const end = sources[hit.index + hit[0].length - 1] + 1;
    pieces.push(
      letters.slice(done, start).join(""),
      element("mark", "", letters.slice(start, end).join("")),
    );
    done = end;
  }
  return [...pieces, letters.slice(done).join("")];
}
