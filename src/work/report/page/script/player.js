// Play, pause, speed and the scrubber: a clock over a duel's steps.

import { html, set, svg } from "report/dom.js";

const PLAY_ICON = "M8 5.5v13l10.5-6.5z";
const PAUSE_ICON = "M7.5 6h2.5v12h-2.5zM14 6h2.5v12h-2.5z";
const SPEEDS = [1, 2, 4, 0.5];
/** A hidden tab gets no frames; this stops the duel from leaping when it returns. */
const TICK_SECONDS_MAX = 0.25;

export class Player {
  #icon = svg("path");
  #button = html("button", { class: "play" }, svg("svg", { viewBox: "0 0 24 24" }, this.#icon));
  #scrubber = html("input", { type: "range", min: 0, "aria-label": "Step of the duel" });
  #marks = html("div", { class: "marks" });
  #clock = html("span", { class: "clock" });
  #speed = 1;
  #stepSeconds = 1;
  #lastStep = 0;
  #moment = 0;
  /** The pending animation frame, or 0 when paused. */
  #request = 0;
  #show;

  /** @param {(moment: number) => void} show Draws a moment, given in steps. */
  constructor(show) {
    this.#show = show;
    this.#button.onclick = () => (this.#request ? this.pause() : this.play());
    this.#scrubber.oninput = () => {
      this.pause();
      this.#seek(this.#scrubber.valueAsNumber);
    };
    const speed = html("button", { class: "speed", title: "Speed" }, "1×");
    speed.onclick = () => {
      this.#speed = SPEEDS[(SPEEDS.indexOf(this.#speed) + 1) % SPEEDS.length];
      speed.textContent = `${this.#speed}×`;
    };
    const track = html("div", { class: "track" }, this.#marks, this.#scrubber);
    this.element = html("div", { class: "player" }, this.#button, track, this.#clock, speed);
  }

  /**
   * Stands paused at the start of another duel.
   * @param {number} lastStep
   * @param {number} stepSeconds
   * @param {{step: number, tint: string}[]} marks Events to show along the scrubber.
   * @returns {void}
   */
  load(lastStep, stepSeconds, marks) {
    this.#lastStep = lastStep;
    this.#stepSeconds = stepSeconds;
    set(this.#scrubber, { max: lastStep });
    this.#marks.replaceChildren(
      ...marks.map(({ step, tint }) => {
        const mark = html("i", { class: tint });
        mark.style.left = `${(100 * step) / lastStep}%`;
        return mark;
      }),
    );
    this.pause();
    this.#seek(0);
  }

  /** @returns {void} */
  play() {
    this.pause();
    if (this.#moment >= this.#lastStep) this.#seek(0);
    let before = performance.now();
    const tick = () => {
      const now = performance.now();
      const seconds = Math.min((now - before) / 1000, TICK_SECONDS_MAX);
      before = now;
      this.#seek(
        Math.min(this.#moment + (seconds * this.#speed) / this.#stepSeconds, this.#lastStep),
      );
      if (this.#moment < this.#lastStep) this.#request = requestAnimationFrame(tick);
      else this.pause();
    };
    this.#request = requestAnimationFrame(tick);
    this.#offer("Pause", PAUSE_ICON);
  }

  /** @returns {void} */
  pause() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    this.#offer("Play", PLAY_ICON);
  }

  /** @type {(action: string, icon: string) => void} */
  #offer(action, icon) {
    set(this.#button, { "aria-label": action, title: action });
    set(this.#icon, { d: icon });
  }

  /** @type {(moment: number) => void} */
  #seek(moment) {
    const seconds = (/** @type {number} */ step) => (step * this.#stepSeconds).toFixed(1);
    this.#moment = moment;
    this.#scrubber.valueAsNumber = Math.floor(moment);
    this.#scrubber.style.setProperty("--played", `${(100 * Math.floor(moment)) / this.#lastStep}%`);
    this.#clock.replaceChildren(
      seconds(moment),
      html("span", {}, ` / ${seconds(this.#lastStep)}`),
      " s",
    );
    this.#show(moment);
  }
}
