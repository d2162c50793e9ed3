// The picture of one duel at one moment.

import { dots, set, svg, through } from "report/dom.js";

/** @import { Duel, Frame, Tank } from "report/types.js" */

const SIDES = ["champion", "foe"];
const GRID_CELLS = 8;
const TRAIL_STEPS = 40;
const BLAST_STEPS = 5;
/** A ray that changes by more than this in a step has met another object, and must not glide. */
const RAY_GLIDE_MAX = 3;

/** @type {(from: number, to: number, part: number) => number} */
const mix = (from, to, part) => from + (to - from) * part;

/** @type {(from: number, to: number, part: number) => number} */
const mixDegrees = (from, to, part) => from + (((to - from + 540) % 360) - 180) * part;

/**
 * Each step at which a tank lost a hit point.
 * @param {Duel} duel
 * @returns {{step: number, side: number}[]}
 */
export function hits({ frames }) {
  return frames.flatMap(([tanks], step) =>
    [0, 1]
      .filter((side) => step && tanks[side][3] < frames[step - 1][0][side][3])
      .map((side) => ({ step, side })),
  );
}

/**
 * A tank of radius 1 that faces +x.
 * @returns {SVGElement}
 */
function tankShape() {
  return svg(
    "g",
    { class: "tank" },
    svg("circle", { class: "halo", r: 2.6 }),
    svg("path", { class: "tracks", d: "M-.95 -.85H.95M-.95 .85H.95" }),
    svg("rect", { class: "hull", x: -1, y: -0.7, width: 2, height: 1.4, rx: 0.3 }),
    svg("path", { class: "barrel", d: "M0 0H1.8" }),
    svg("circle", { class: "turret", r: 0.42 }),
  );
}

export class Arena {
  #blindRays = svg("path", { class: "rays" });
  #seeingRays = svg("path", { class: "rays seeing" });
  #rayEnds = svg("path", { class: "ray-ends" });
  #blasts = svg("g");
  #sides = SIDES.map(() => ({
    trail: svg("path", { class: "trail" }),
    shell: svg("path", { class: "shell" }),
    tank: tankShape(),
  }));
  #duel;
  #hits;

  /** @param {Duel} duel */
  constructor(duel) {
    this.#duel = duel;
    this.#hits = hits(duel);
    const { side, pillars, frames } = duel;
    const rules = Array.from(
      { length: GRID_CELLS - 1 },
      (_, index) => ((index + 1) * side) / GRID_CELLS,
    );
    const route = (/** @type {number} */ side) =>
      through(frames.map(([tanks]) => [tanks[side][0], tanks[side][1]]));
    this.element = svg(
      "svg",
      { viewBox: `0 0 ${side} ${side}`, role: "img", "aria-label": "The arena, from above" },
      svg("rect", { class: "ground", width: side, height: side, rx: 1 }),
      svg("path", {
        class: "floor",
        d: rules.map((at) => `M${at} 0V${side}M0 ${at}H${side}`).join(""),
      }),
      ...SIDES.map((name, side) => svg("path", { class: `route ${name}`, d: route(side) })),
      ...pillars.map(([cx, cy, r]) => svg("circle", { class: "pillar", cx, cy, r })),
      svg("g", { class: "sight champion" }, this.#blindRays, this.#rayEnds, this.#seeingRays),
      ...this.#sides.map(({ trail, shell, tank }, side) =>
        svg("g", { class: SIDES[side] }, trail, tank, shell),
      ),
      this.#blasts,
    );
  }

  /**
   * Draws a moment, gliding between the two recorded steps around it.
   * @param {number} moment In steps.
   * @returns {void}
   */
  show(moment) {
    const { frames, tankRadius } = this.#duel;
    const step = Math.floor(moment);
    const part = moment - step;
    const [now, next] = [frames[step], frames[step + 1] ?? frames[step]];
    this.#sides.forEach(({ trail, shell, tank }, side) => {
      const [from, to] = [now[0][side], next[0][side]];
      const [x, y, heading] = [
        mix(from[0], to[0], part),
        mix(from[1], to[1], part),
        mixDegrees(from[2], to[2], part),
      ];
      const past = frames
        .slice(Math.max(step - TRAIL_STEPS, 0), step + 1)
        .map(([tanks]) => [tanks[side][0], tanks[side][1]]);
      set(tank, { transform: `translate(${x} ${y}) rotate(${heading}) scale(${tankRadius})` });
      tank.classList.toggle("wrecked", from[3] === 0);
      set(trail, { d: through([...past, [x, y]]) });
      set(shell, { d: shellStreak(from, to, part) });
      if (side === 0) this.#showRays(x, y, heading, now, next, part);
    });
    const fresh = this.#hits.filter((hit) => moment >= hit.step && moment < hit.step + BLAST_STEPS);
    this.#blasts.replaceChildren(
      ...fresh.map(({ step, side }) => {
        const [cx, cy] = frames[step][0][side];
        const age = (moment - step) / BLAST_STEPS;
        return svg("circle", {
          class: `blast ${SIDES[1 - side]}`,
          cx,
          cy,
          r: mix(2.2, 5, age),
          opacity: 1 - age,
        });
      }),
    );
  }

  /** @type {(x: number, y: number, heading: number, now: Frame, next: Frame, part: number) => void} */
  #showRays(x, y, heading, [, lengths, seeing], [, nextLengths], part) {
    const paths = { blind: "", seeing: "", ends: "" };
    lengths.forEach((length, ray) => {
      const glides = Math.abs(nextLengths[ray] - length) < RAY_GLIDE_MAX;
      const reach = glides ? mix(length, nextLengths[ray], part) : length;
      const angle = 2 * Math.PI * (heading / 360 + ray / lengths.length);
      const end = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
      paths[(seeing >> ray) & 1 ? "seeing" : "blind"] += through([[x, y], end]);
      paths.ends += dots([end]);
    });
    set(this.#blindRays, { d: paths.blind });
    set(this.#seeingRays, { d: paths.seeing });
    set(this.#rayEnds, { d: paths.ends });
  }
}

/**
 * The path of a shell in flight, with a short tail where its next place is known.
 * @type {(from: Tank, to: Tank, part: number) => string}
 */
function shellStreak([, , , , shell], [, , , , nextShell], part) {
  if (!shell) return "";
  const target = nextShell ?? shell;
  return through(
    [part - 0.3, part].map((at) => [mix(shell[0], target[0], at), mix(shell[1], target[1], at)]),
  );
}
