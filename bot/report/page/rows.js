// A list of any length that keeps only a window of its rows in the page.
// It is one stop for the Tab key: arrows, Page Up, Page Down, Home and End move, and Enter picks.

class Rows {
  static WINDOW = 120;

  constructor(box, draw, pick) {
    Object.assign(this, { box, draw, pick, items: [], first: 0, active: 0 });
    box.tabIndex = 0;
    box.setAttribute("role", "listbox");
    box.addEventListener("scroll", () => this.slide());
    box.addEventListener("keydown", event => this.press(event));
    box.addEventListener("click", event => {
      const node = event.target.closest(".row");
      // Selecting words to copy them is no click.
      if (!node || !getSelection().isCollapsed) return;
      this.activate(Number(node.dataset.place));
      pick(this.items[this.active]);
    });
  }

  /** Shows other items. The one at `place` stays where it is on screen, if it was there before. */
  show(items, place = 0) {
    const before = this.items.indexOf(items[place]);
    const offset = this.nodeAt(before)?.offsetTop - this.box.scrollTop;
    const wasInView = offset >= 0 && offset < this.box.clientHeight;
    this.items = items;
    this.active = place;
    this.fill(place, wasInView ? offset : this.box.clientHeight / 4);
  }

  nodeAt(place) {
    return this.box.children[place - this.first];
  }

  /** Draws the window around an item, and scrolls that item to `offset` from the top. */
  fill(place, offset) {
    this.first = Math.max(0, Math.min(place - Rows.WINDOW / 2, this.items.length - Rows.WINDOW));
    const nodes = this.items.slice(this.first, this.first + Rows.WINDOW).map((item, at) => {
      const node = this.draw(item);
      node.dataset.place = this.first + at;
      node.id = `${this.box.id}-${this.first + at}`;
      node.setAttribute("role", "option");
      node.setAttribute("aria-posinset", this.first + at + 1);
      node.setAttribute("aria-setsize", this.items.length);
      return node;
    });
    this.box.replaceChildren(...nodes);
    this.activate(this.active);
    if (nodes.length) this.box.scrollTop = this.nodeAt(place).offsetTop - offset;
  }

  slide() {
    const { scrollTop, scrollHeight, clientHeight, children } = this.box;
    const nearStart = scrollTop < clientHeight && this.first > 0;
    const more = this.first + children.length < this.items.length;
    if (!nearStart && !(more && scrollTop > scrollHeight - 2 * clientHeight)) return;
    const top = [...children].find(node => node.offsetTop + node.offsetHeight > scrollTop);
    const place = Number(top.dataset.place);
    const offCentre = Math.abs(place - this.first - Rows.WINDOW / 2);
    if (offCentre > 5) this.fill(place, top.offsetTop - scrollTop);
  }

  activate(place) {
    this.box.querySelector("[aria-selected=true]")?.removeAttribute("aria-selected");
    this.active = place;
    this.nodeAt(place)?.setAttribute("aria-selected", "true");
    this.box.setAttribute("aria-activedescendant", this.nodeAt(place)?.id ?? "");
  }

  press(event) {
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9 };
    if (!this.items.length) return;
    if (event.key in steps) {
      const place = Math.max(0, Math.min(this.items.length - 1, this.active + steps[event.key]));
      if (!this.nodeAt(place)) this.fill(place, 0);
      this.activate(place);
      this.nodeAt(place).scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" || event.key === " ") {
      this.pick(this.items[this.active]);
    } else {
      return;
    }
    event.preventDefault();
  }
}

/** A text's pieces, with the search's words marked. */
function highlighted(text) {
  const words = queryWords().map(escaped);
  const parts = words.length ? text.split(new RegExp(`(${words.join("|")})`, "iu")) : [text];
  return parts.map((part, at) => (at % 2 ? element("mark", "", part) : part));
}

function textBlock(nodes) {
  const node = element("div", "text", ...nodes);
  node.dir = "auto";
  return node;
}

const marked = text => textBlock(highlighted(text));

// The spoilers that were clicked, since a row is drawn anew whenever its list changes.
const uncovered = new Set();

/** A message's text. A spoiler's words enter the page only once it is clicked. */
function quoted(row) {
  if (!chat.parts[row]) return marked(textOf(row));
  const spoiler = (words, key) => {
    if (uncovered.has(key)) return element("span", "spoiler", words);
    const cover = element("button", "spoiler", "spoiler");
    cover.addEventListener("keydown", event => event.stopPropagation());
    cover.addEventListener("click", event => {
      event.stopPropagation();
      uncovered.add(key);
      cover.replaceWith(spoiler(words, key));
    });
    return cover;
  };
  const piece = (words, at) => (at % 2 ? spoiler(words, `${row} ${at}`) : highlighted(words));
  return textBlock(chat.parts[row].flatMap(piece));
}
