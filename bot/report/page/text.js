// Writes a member's text: its web addresses as links, its spoilers covered, and its media named.

const MEDIA_NAMES = { gif: "GIF", voice: "Voice message" };
const NO_TEXT = "No text (probably a picture or a file)";
// Invisible characters end an address, so that none can disguise where it leads.
const WEB_ADDRESS = /(\bhttps?:\/\/[^\s<>"“”«»`|…\p{C}]+)/iu;

const capitalised = words => words[0].toUpperCase() + words.slice(1);
const mediaOf = row =>
  chat.media[row] && (MEDIA_NAMES[chat.media[row]] ?? capitalised(chat.media[row]));

/** For where nothing can be clicked. */
const textOf = row => chat.text[row].trim() || `[${mediaOf(row) ?? NO_TEXT}]`;

/** Without the punctuation of the sentence around it. A bracket stays if the address opened it. */
function trimmedAddress(written) {
  let end = written.length;
  const isLoose = last =>
    ".,;:!?'’*_~".includes(last) ||
    (last === ")" && !written.includes("(")) ||
    (last === "]" && !written.includes("["));
  while (isLoose(written[end - 1])) end--;
  return written.slice(0, end);
}

/** Null for what is no address, or has a user name that could pass for the site's. */
function webLink(address, ...children) {
  const link = element("a", "web", ...children);
  Object.assign(link, { href: address, target: "_blank", rel: "noopener noreferrer" });
  return link.hostname && !link.username && !link.password ? link : null;
}

function withLinks(text) {
  // Markdown's [words](address) may have an address for its words too.
  const parts = text
    .split(/(\]\()/)
    .flatMap(each => each.split(WEB_ADDRESS).map((part, at) => [part, at % 2]));
  return parts.flatMap(([part, isAddress]) => {
    const address = isAddress ? trimmedAddress(part) : "";
    const link = address && webLink(address, ...highlighted(address, chosen.q));
    return link ? [link, part.slice(address.length)] : highlighted(part, chosen.q);
  });
}

function textBlock(nodes, className = "") {
  const node = element("div", `text ${className}`, ...nodes);
  node.dir = "auto";
  return node;
}

/** Words without links, for inside something that is clicked as a whole. */
const excerpt = (text, className = "") =>
  textBlock(highlighted(text.slice(0, 400), chosen.q), `short ${className}`);

// The spoilers that were clicked, since a row is drawn anew whenever its list changes.
const uncovered = new Set();

/** A spoiler's words enter the page only once it is clicked. */
function spoiler(words, key) {
  if (uncovered.has(key)) return element("span", "spoiler", ...withLinks(words));
  const cover = element("button", "spoiler", "spoiler");
  cover.addEventListener("click", event => {
    event.stopPropagation();
    uncovered.add(key);
    cover.replaceWith(spoiler(words, key));
  });
  return cover;
}

function quoted(row) {
  const parts = chat.parts[row] ?? [chat.text[row].trim()];
  const media = mediaOf(row) ?? (chat.text[row].trim() ? null : NO_TEXT);
  const pieces = parts.flatMap((words, at) =>
    at % 2 ? spoiler(words, `${row} ${at}`) : withLinks(words),
  );
  return textBlock([media && element("span", "media", media), ...pieces]);
}
