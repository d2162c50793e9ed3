// A line chart over generations, read with the pointer or the arrow keys.

import { dots, html, svg, through, whenSized } from "report/dom.js";
import { metric, whole } from "report/format.js";
import { generationScale, valueScale } from "report/scale.js";
import { dot } from "report/widgets.js";

/** @import { Point } from "report/types.js" */
/** @import { Scale } from "report/scale.js" */

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {string} tint The class that colours it.
 * @property {Point[]} points
 * @property {boolean} [minor] Drawn thin, with no band.
 */

/**
 * @typedef {object} Plot
 * @property {Line[]} lines
 * @property {[number, number]} generations
 * @property {boolean} logarithmic
 */

/**
 * @typedef {object} Measure
 * @property {string} title
 * @property {(value: number) => string} tick
 * @property {(value: number) => string} exact
 * @property {[number, number]} [range] Else the lines decide it.
 */

const MARGIN = { top: 10, right: 14, bottom: 24, left: 44 };
/** More lines than this would drown in each other's bands. */
const BANDED_LINES_MAX = 4;
/** A line of so few measurements marks each one. */
const DOTTED_POINTS_MAX = 24;
const READOUT_ROWS_MAX = 8;

/** @type {(point: Point) => number} */
const middle = ([first, last]) => (first + last) / 2;

/**
 * @template T
 * @param {T[]} items At least one.
 * @param {(item: T) => number} distance
 * @returns {T}
 */
function nearest(items, distance) {
  return items.reduce((best, item) => (distance(item) < distance(best) ? item : best));
}

export class Chart {
  #picture = svg("svg", { "aria-hidden": true });
  #cursor = svg("g", { class: "cursor" });
  #readout = html("div", { class: "readout", role: "status" });
  /** @type {{x: Scale, y: Scale, lines: Line[]} | null} */
  #drawn = null;
  #cursorPixel = MARGIN.left;
  #measure;
  #plot;

  /**
   * @param {Measure} measure
   * @param {() => Plot} plot Asked anew for each drawing.
   */
  constructor(measure, plot) {
    this.#measure = measure;
    this.#plot = plot;
    const label = `${measure.title} by generation; the arrow keys read its values`;
    const attributes = { class: "chart", tabindex: 0, role: "group", "aria-label": label };
    this.element = html("div", attributes, this.#picture, this.#readout);
    whenSized(this.element, () => this.draw());
    this.element.onpointerdown = this.element.onpointermove = (event) =>
      this.#read(event.clientX - this.element.getBoundingClientRect().left);
    this.element.onpointerleave = (event) => event.pointerType === "touch" || this.#clear();
    this.element.onblur = () => this.#clear();
    this.element.onkeydown = (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (direction) this.#read(this.#cursorPixel + (direction * this.element.clientWidth) / 50);
    };
  }

  /** @returns {void} */
  draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const plot = this.#plot();
    const lines = plot.lines.filter((line) => line.points.length);
    const points = lines.flatMap((line) => line.points);
    const [least, most] = this.#measure.range ?? [
      points.reduce((least, [, , , low]) => Math.min(least, low), 0),
      points.reduce((most, [, , , , high]) => Math.max(most, high), 0),
    ];
    const x = generationScale(
      plot.generations,
      MARGIN.left,
      width - MARGIN.right,
      plot.logarithmic,
    );
    const y = valueScale(least, most, height - MARGIN.bottom, MARGIN.top);
    const banded = lines.filter((line) => !line.minor).length <= BANDED_LINES_MAX;
    this.#drawn = { x, y, lines };
    this.#clear();
    this.#picture.replaceChildren(
      grid(x, y, width, height, this.#measure.tick),
      ...lines.map((line) => trace(line, x, y, banded)),
      this.#cursor,
    );
    if (!lines.length) {
      this.#picture.append(
        svg("text", { class: "unmeasured", x: "52%", y: "36%" }, "Not measured"),
      );
    }
  }

  /** @returns {void} */
  #clear() {
    this.#cursor.replaceChildren();
    this.#readout.replaceChildren();
  }

  /**
   * Shows the values of the measured generation that lies nearest to a pixel.
   * @param {number} pixel
   * @returns {void}
   */
  #read(pixel) {
    if (!this.#drawn?.lines.length) return;
    const { x, y, lines } = this.#drawn;
    const { clientWidth: width, clientHeight: height } = this.element;
    this.#cursorPixel = Math.min(Math.max(pixel, MARGIN.left), width);
    /** @type {(point: Point) => number} */
    const distance = (point) => Math.abs(x.at(middle(point)) - pixel);
    const closest = lines.map((line) => ({ line, point: nearest(line.points, distance) }));
    const chosen = nearest(closest, ({ point }) => distance(point)).point;
    const [first, last] = chosen;
    const hits = closest
      .filter(({ point }) => point[0] <= last && point[1] >= first)
      .sort((one, other) => other.point[2] - one.point[2])
      .slice(0, READOUT_ROWS_MAX);
    const at = x.at(middle(chosen));
    this.#cursor.replaceChildren(
      svg("line", { x1: at, x2: at, y1: MARGIN.top, y2: height - MARGIN.bottom }),
      ...hits.map(({ line, point }) =>
        svg("circle", { class: line.tint, cx: at, cy: y.at(point[2]), r: 3.5 }),
      ),
    );
    const heading =
      first === last ? `Generation ${whole(first)}` : `Mean of ${whole(first)}–${whole(last)}`;
    this.#readout.replaceChildren(
      html("strong", {}, heading),
      ...hits.map(({ line, point }) =>
        html(
          "div",
          {},
          dot(line.tint),
          html("span", {}, line.name),
          html("b", {}, this.#measure.exact(point[2])),
        ),
      ),
    );
    const room = this.#readout.offsetWidth + 12;
    this.#readout.style.left = `${at + room < width ? at + 12 : Math.max(at - room, 0)}px`;
  }
}

/**
 * The labels along the bottom of a picture.
 * @param {Scale} x
 * @param {number} height
 * @returns {SVGElement[]}
 */
export function generationLabels(x, height) {
  const long = x.ticks.some((tick) => tick >= 10_000);
  const round = x.ticks.every((tick) => Number(tick.toPrecision(3)) === tick);
  const label = long && round ? metric : whole;
  return x.ticks.map((tick) =>
    svg("text", { class: "across", x: x.at(tick), y: height - 5 }, label(tick)),
  );
}

/** @type {(x: Scale, y: Scale, width: number, height: number, label: Measure["tick"]) => SVGElement} */
function grid(x, y, width, height, label) {
  const rules = y.ticks.flatMap((tick) => [
    svg("path", {
      class: tick ? "rule" : "rule zero",
      d: `M${MARGIN.left} ${Math.round(y.at(tick)) + 0.5}H${width - MARGIN.right}`,
    }),
    svg("text", { class: "up", x: MARGIN.left - 8, y: y.at(tick) + 4 }, label(tick)),
  ]);
  return svg("g", { class: "grid" }, ...rules, ...generationLabels(x, height));
}

/**
 * A line through the means, over a band from the lowest to the highest values.
 * @type {(line: Line, x: Scale, y: Scale, banded: boolean) => SVGElement}
 */
function trace(line, x, y, banded) {
  /** @type {(column: 2 | 3 | 4) => number[][]} */
  const pixels = (column) => line.points.map((point) => [x.at(middle(point)), y.at(point[column])]);
  const detailed = banded && !line.minor;
  const means = pixels(2);
  const [cx, cy] = means[means.length - 1];
  return svg(
    "g",
    { class: `trace ${line.tint}${line.minor ? " minor" : ""}` },
    detailed && svg("path", { class: "band", d: through([...pixels(3), ...pixels(4).reverse()]) }),
    svg("path", { class: "line", d: through(means) }),
    detailed &&
      means.length <= DOTTED_POINTS_MAX &&
      svg("path", { class: "line dots", d: dots(means) }),
    svg("circle", { cx, cy, r: line.minor ? 2 : 3 }),
  );
}
