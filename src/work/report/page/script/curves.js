// The charts of learning and speed, and the controls that they share.

import { Chart } from "report/chart.js";
import { html } from "report/dom.js";
import { brief, decimal, metric, percent } from "report/format.js";
import { card, choice, dot, press, tint } from "report/widgets.js";

/** @import { Line, Measure } from "report/chart.js" */
/** @import { Island } from "report/types.js" */

/** @type {Record<"yardstick" | "fitness" | "speed" | "ladder", Measure>} */
const MEASURES = {
  yardstick: {
    title: "Yardstick wins",
    tick: (share) => `${brief(100 * share)}%`,
    exact: percent,
    range: [0, 1],
  },
  fitness: { title: "Fitness", tick: brief, exact: decimal },
  speed: { title: "Throughput", tick: metric, exact: metric },
  ladder: { title: "Ladder score", tick: brief, exact: decimal, range: [-1, 1] },
};

/**
 * The first and the last generation of any island.
 * @param {Island[]} islands
 * @returns {[number, number]}
 */
function span(islands) {
  const ends = islands.flatMap((island) => island.generations ?? []);
  return ends.length ? [Math.min(...ends), Math.max(...ends)] : [0, 0];
}

export class Curves {
  /** @type {Chart[]} */
  #charts = [];
  /** @type {Set<number>} The islands picked in the legend; with none picked, all are drawn. */
  #picked = new Set();
  #logarithmic = false;
  #islands;

  /** @param {Island[]} islands */
  constructor(islands) {
    this.#islands = islands;
  }

  /** @returns {HTMLElement} */
  learningCard() {
    const axis = choice("Axis of generations", ["Linear", "Log"], (index) => {
      this.#logarithmic = index === 1;
      this.#redraw();
    });
    const element = card(
      MEASURES.yardstick.title,
      "Each generation’s champion against a fixed, scripted tank.",
      this.#islands.length > 1 && this.#legend(),
      this.#chart(MEASURES.yardstick, "yardstick"),
    );
    element.querySelector("header")?.append(axis);
    const fitness = card(
      MEASURES.fitness.title,
      "The best net, above the population’s mean.",
      this.#chart(MEASURES.fitness, "best", "mean"),
    );
    const speed = card(
      MEASURES.speed.title,
      "Tank-steps a second.",
      this.#chart(MEASURES.speed, "speed"),
    );
    return html("div", { id: "learning" }, element, fitness, speed);
  }

  /** @returns {HTMLElement | false} */
  ladderCard() {
    const caption = "The champion’s share won less its share lost, averaged over the rungs.";
    const measured = this.#islands.some((island) => island.curves.ladder.length);
    return measured && card(MEASURES.ladder.title, caption, this.#chart(MEASURES.ladder, "ladder"));
  }

  /** @type {(measure: Measure, major: keyof Island["curves"], minor?: keyof Island["curves"]) => HTMLElement} */
  #chart(measure, major, minor) {
    /** @type {(island: Island, index: number) => Line[]} */
    const linesOf = ({ name, curves }, index) => {
      if (this.#picked.size && !this.#picked.has(index)) return [];
      const line = { name, tint: tint(index), points: curves[major] };
      if (!minor) return [line];
      return [
        { ...line, name: `${name}, ${minor}`, points: curves[minor], minor: true },
        { ...line, name: `${name}, ${major}` },
      ];
    };
    const generations = span(this.#islands);
    const chart = new Chart(measure, () => ({
      lines: this.#islands.flatMap(linesOf),
      generations,
      logarithmic: this.#logarithmic,
    }));
    this.#charts.push(chart);
    return chart.element;
  }

  /** @returns {HTMLElement} */
  #legend() {
    const chips = this.#islands.map(({ name }, index) => {
      const chip = html(
        "button",
        { class: "chip", "aria-pressed": false, title: `Show ${name} alone` },
        dot(tint(index)),
        html("span", {}, name),
      );
      chip.onclick = () => {
        if (!this.#picked.delete(index)) this.#picked.add(index);
        press(chip, this.#picked.has(index));
        this.#redraw();
      };
      return chip;
    });
    return html("div", { class: "legend" }, ...chips);
  }

  /** @returns {void} */
  #redraw() {
    for (const chart of this.#charts) chart.draw();
  }
}
