// A list of any length that keeps only a window of its rows in the page. Space stands in for the
// others, so the scrollbar spans the whole list. It is one stop for the Tab key, followed by the
// links of its active row: arrows, Page Up, Page Down, Home and End move, and Enter picks.

class Rows {
  static WINDOW = 80;
  static USUAL_HEIGHT = 64; // pixels
  static MOST_HEIGHT = 8e6; // browsers cannot scroll much further

  constructor(id, draw, pick) {
    const [box, body] = [byId(id), element("div")];
    Object.assign(this, { box, body, draw, pick, items: [], first: 0 });
    box.append(body);
    box.tabIndex = 0;
    box.setAttribute("role", "listbox");
    box.addEventListener("scroll", () => this.slide());
    box.addEventListener("keydown", event => this.press(event));
    box.addEventListener("click", event => {
      const node = event.target.closest(".row");
      // Selecting words to copy them is no click.
      if (!node || event.target.closest("a") || !getSelection().isCollapsed) return;
      this.activate(Number(node.dataset.at));
      pick(this.items[this.place.active]);
    });
    // A list that was hidden, or narrower, has lost its place.
    new ResizeObserver(
      () => this.items.length && this.fill(this.place.top, this.place.offset),
    ).observe(box);
  }

  /** { key, top, offset, active }: the item at `top` stands `offset` pixels below the box's top. */
  get place() {
    return places[this.box.id] ?? { top: 0, offset: 0, active: 0 };
  }

  /** While `key` stays the same, the list keeps its place. Otherwise it goes to the item at `start`. */
  show(items, key, start = 0) {
    if (this.place.key !== key) {
      const offset =
        this.offsetInView(this.items.indexOf(items[start])) ?? this.box.clientHeight / 4;
      places[this.box.id] = { key, top: start, offset, active: start };
    }
    this.items = items;
    this.fill(this.place.top, this.place.offset);
  }

  /** Makes an item the active one, and scrolls to it unless it is in view. */
  reveal(at) {
    if (this.offsetInView(at) === null) this.fill(at, this.box.clientHeight / 4);
    this.activate(at);
  }

  nodeAt(at) {
    return this.body.children[at - this.first];
  }

  offsetInView(at) {
    const offset = this.nodeAt(at)?.offsetTop - this.box.scrollTop;
    return offset >= 0 && offset < this.box.clientHeight - 40 ? offset : null;
  }

  get spaceForOne() {
    return Math.min(Rows.USUAL_HEIGHT, Rows.MOST_HEIGHT / this.items.length);
  }

  /** Draws the window around an item, and scrolls that item to `offset` from the top. */
  fill(wanted, offset) {
    const { box, body, items } = this;
    if (!box.clientHeight) return;
    const at = Math.min(wanted, items.length - 1);
    this.first = Math.max(0, Math.min(at - Rows.WINDOW / 2, items.length - Rows.WINDOW));
    const nodes = items.slice(this.first, this.first + Rows.WINDOW).map((item, step) => {
      const node = this.draw(item);
      node.dataset.at = this.first + step;
      node.id = `${box.id}-${this.first + step}`;
      node.setAttribute("role", "option");
      node.setAttribute("aria-posinset", this.first + step + 1);
      node.setAttribute("aria-setsize", items.length);
      for (const control of node.querySelectorAll("a, button")) control.tabIndex = -1;
      return node;
    });
    if (body.contains(document.activeElement)) box.focus({ preventScroll: true });
    body.replaceChildren(...nodes);
    body.style.paddingTop = `${this.first * this.spaceForOne}px`;
    body.style.paddingBottom = `${(items.length - this.first - nodes.length) * this.spaceForOne}px`;
    if (!nodes.length) return;
    this.activate(Math.min(this.place.active, items.length - 1));
    box.scrollTop = this.nodeAt(at).offsetTop - offset;
    Object.assign(this.place, { top: at, offset });
  }

  slide() {
    const { scrollTop, scrollHeight, clientHeight } = this.box;
    const nodes = [...this.body.children];
    if (!nodes.length || !clientHeight) return;
    const bottomOf = node => node.offsetTop + node.offsetHeight;
    const [above, below] = [
      scrollTop - nodes[0].offsetTop,
      bottomOf(nodes.at(-1)) - scrollTop - clientHeight,
    ];
    const last = this.items.length - 1;
    const hasMore = this.first + nodes.length <= last;
    if (hasMore && scrollTop + clientHeight >= scrollHeight - 1)
      return this.fill(last, -scrollHeight);
    // The scrollbar was dragged into the space before the window, or after it.
    if (above < 0) return this.fill(Math.floor(scrollTop / this.spaceForOne), 0);
    const beyond = -below - clientHeight;
    if (beyond >= 0)
      return this.fill(this.first + nodes.length + Math.floor(beyond / this.spaceForOne), 0);
    const node = nodes.find(each => bottomOf(each) > scrollTop);
    const [top, offset] = [Number(node.dataset.at), node.offsetTop - scrollTop];
    Object.assign(this.place, { top, offset });
    const isNearEdge =
      (above < clientHeight && this.first > 0) || (below < clientHeight && hasMore);
    if (isNearEdge && Math.abs(top - this.first - Rows.WINDOW / 2) > 5) this.fill(top, offset);
  }

  activate(at) {
    const mark = (node, isActive) => {
      node?.setAttribute("aria-selected", isActive);
      for (const control of node?.querySelectorAll("a, button") ?? [])
        control.tabIndex = isActive ? 0 : -1;
    };
    mark(this.nodeAt(this.place.active), false);
    mark(this.nodeAt(at), true);
    this.place.active = at;
    this.box.setAttribute("aria-activedescendant", this.nodeAt(at)?.id ?? "");
  }

  press(event) {
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9 };
    if (!this.items.length || event.target !== this.box || event.altKey) return;
    if (event.key in steps) {
      // After the scrollbar has moved the list, the keys go on from what is in view.
      const from = this.nodeAt(this.place.active) ? this.place.active : this.place.top;
      const at = Math.max(0, Math.min(this.items.length - 1, from + steps[event.key]));
      if (!this.nodeAt(at)) this.fill(at, 0);
      this.activate(at);
      this.nodeAt(at).scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" || event.key === " ") {
      this.pick(this.items[this.place.active]);
    } else {
      return;
    }
    event.preventDefault();
  }
}
