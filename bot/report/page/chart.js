// A canvas whose points stand for messages. The pointer or the arrow keys read a point out, and a
// click or Enter opens it. `draw(chart)` paints, and returns points as { x, y, row }.

class Chart {
  constructor(name, draw) {
    const canvas = byId(`${name}-chart`);
    Object.assign(this, { canvas, draw, points: [], active: null, visible: false });
    this.readout = byId(`${name}-readout`);
    this.hint = this.readout.textContent;
    this.pen = canvas.getContext("2d");
    canvas.tabIndex = 0;
    canvas.addEventListener("pointermove", event => {
      if (event.pointerType === "mouse" && !event.buttons) this.point(this.nearest(event));
    });
    // A finger cannot hover, so its first tap reads the point out and its second opens it.
    canvas.addEventListener("click", event => {
      const point = this.nearest(event);
      if (this.dragged) return;
      if (point && point.row === this.active?.row) choose(opening(point.row));
      else this.point(point);
    });
    canvas.addEventListener("keydown", event => this.press(event));
    // A chart out of sight is not drawn, which keeps opening and typing quick.
    new IntersectionObserver(
      entries => {
        this.visible = entries.at(-1).isIntersecting;
        this.redraw();
      },
      { rootMargin: "400px" },
    ).observe(canvas);
    addEventListener("resize", () => this.redraw());
    addEventListener("beforeprint", () => this.paint());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    onChange(name, () => this.redraw());
  }

  colour(name) {
    return (this.colours[name] ??= getComputedStyle(this.canvas).getPropertyValue(`--${name}`));
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    if (this.visible && this.canvas.clientWidth)
      this.frame = requestAnimationFrame(() => this.paint());
  }

  paint() {
    const { canvas, pen } = this;
    Object.assign(this, { width: canvas.clientWidth, height: canvas.clientHeight, colours: {} });
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    this.points = this.draw(this);
    pen.globalAlpha = 1;
    this.active = this.points.find(point => point.row === this.active?.row) ?? null;
    if (this.active) this.ring(this.active, 8, "ink");
  }

  dot({ x, y }, radius, colour) {
    this.pen.fillStyle = this.colour(colour);
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fill();
  }

  ring({ x, y }, radius, colour) {
    Object.assign(this.pen, { strokeStyle: this.colour(colour), lineWidth: 2 });
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.stroke();
  }

  line(points, colour, width = 1, dash = []) {
    Object.assign(this.pen, {
      strokeStyle: this.colour(colour),
      lineWidth: width,
      lineJoin: "round",
    });
    this.pen.setLineDash(dash);
    this.pen.beginPath();
    for (const { x, y } of points) this.pen.lineTo(x, y);
    this.pen.stroke();
    this.pen.setLineDash([]);
  }

  label(text, x, y, align = "left", colour = "quiet") {
    Object.assign(this.pen, { fillStyle: this.colour(colour), textAlign: align });
    this.pen.fillText(text, x, y);
  }

  /** A text, cut short if it is wider than `width`. */
  fitted(text, width) {
    const letters = [...text];
    const isWide = () => this.pen.measureText(letters.join("")).width > width;
    while (letters.length > 1 && isWide()) letters.splice(-2, 2, "…");
    return letters.join("");
  }

  /** Labels the bottom edge; `timeAt` turns a share of the width, from 0 to 1, into a local time. */
  timeAxis(left, right, timeAt) {
    const gaps = Math.max(1, Math.floor((right - left) / 200));
    const span = timeAt(1) - timeAt(0);
    const written = span > 20 * DAY ? dayOf : momentOf;
    for (let tick = 0; tick <= gaps; tick++) {
      const x = left + ((right - left) * tick) / gaps;
      const align = tick === 0 ? "left" : tick === gaps ? "right" : "center";
      this.line(
        [
          { x, y: this.height - 24 },
          { x, y: this.height - 19 },
        ],
        "grey",
      );
      this.label(written(timeAt(tick / gaps)), x, this.height - 11, align);
    }
  }

  nearest({ offsetX, offsetY }) {
    let best = null;
    let least = 24;
    for (const point of this.points) {
      const distance = Math.hypot(point.x - offsetX, point.tall ? 0 : point.y - offsetY);
      if (distance < least) [best, least] = [point, distance];
    }
    return best;
  }

  point(point) {
    if (point?.row === this.active?.row) return;
    this.active = point;
    this.canvas.style.cursor = point ? "pointer" : "";
    const said = ({ row }) => `${nameOf(row)}, ${momentOf(found.local[row])}: ${textOf(row)}`;
    this.readout.textContent = point ? said(point).slice(0, 400) : this.hint;
    this.redraw();
  }

  press(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step && this.points.length) {
      const place = this.points.indexOf(this.active) + step;
      this.point(this.points[Math.max(0, Math.min(this.points.length - 1, place))]);
    } else if (event.key === "Enter" && this.active) {
      choose(opening(this.active.row));
    } else {
      return;
    }
    event.preventDefault();
  }
}
