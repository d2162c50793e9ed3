// The replay card: choosing a match and a duel, and the score above the arena.

import { Arena, hits } from "report/arena.js";
import { html } from "report/dom.js";
import { Player } from "report/player.js";
import { card, choice, press } from "report/widgets.js";

/** @import { Contender, Duel, Match } from "report/types.js" */

const VERDICTS = { won: "Won", drawn: "Drawn", lost: "Lost" };

/**
 * A tank's name and hit points.
 * @param {string} side
 * @param {string} name
 * @param {number} fullHitPoints
 * @returns {{element: HTMLElement, show: (hitPoints: number) => void}}
 */
function corner(side, name, fullHitPoints) {
  const pips = Array.from({ length: fullHitPoints }, () => html("i"));
  const element = html(
    "div",
    { class: side },
    html("span", { title: name }, name),
    html("span", { class: "pips" }, ...pips),
  );
  return {
    element,
    show: (hitPoints) =>
      pips.forEach((pip, index) => pip.classList.toggle("spent", index >= hitPoints)),
  };
}

class Theatre {
  #score = html("div", { class: "score" });
  #stage = html("div", { class: "arena" });
  #duels = html("div", { class: "duels" });
  /** @type {(moment: number) => void} */
  #show = () => {};
  #player = new Player((moment) => this.#show(moment));

  constructor() {
    const rays = html("button", { class: "chip", "aria-pressed": true }, "Rays");
    rays.onclick = () => press(rays, !this.#stage.classList.toggle("rayless"));
    const footer = html("div", { class: "toolbar" }, this.#duels, rays);
    this.element = html(
      "div",
      { class: "theatre" },
      this.#score,
      this.#stage,
      this.#player.element,
      footer,
    );
  }

  /** @type {(name: string, match: Match) => void} */
  open(name, { mirror, duels, opponent: rival }) {
    const opponent = mirror ? `itself, as ${rival}` : rival;
    const labels = duels.map(({ outcome }) => html("span", { class: outcome }, VERDICTS[outcome]));
    this.#duels.replaceChildren(
      choice("Duel", labels, (index) => {
        this.#load(name, opponent, duels[index]);
        this.#player.play();
      }),
    );
    this.#load(name, opponent, duels[0]);
  }

  /** @type {(name: string, opponent: string, duel: Duel) => void} */
  #load(name, opponent, duel) {
    const arena = new Arena(duel);
    const lastStep = duel.frames.length - 1;
    const [[firstTanks]] = duel.frames;
    const corners = [
      corner("champion", name, firstTanks[0][3]),
      corner("foe", opponent, firstTanks[1][3]),
    ];
    const verdict = html("p", { class: `verdict ${duel.outcome}` }, VERDICTS[duel.outcome]);
    this.#score.replaceChildren(...corners.map(({ element }) => element));
    this.#stage.replaceChildren(arena.element, verdict);
    this.#show = (moment) => {
      const [tanks] = duel.frames[Math.floor(moment)];
      arena.show(moment);
      corners.forEach(({ show }, side) => show(tanks[side][3]));
      verdict.hidden = moment < lastStep;
    };
    const marks = hits(duel).map(({ step, side }) => ({ step, tint: side ? "champion" : "foe" }));
    this.#player.load(lastStep, duel.stepSeconds, marks);
  }
}

/**
 * @param {Contender[]} contenders At least one; all meet the same opponents.
 * @returns {HTMLElement}
 */
export function replayCard(contenders) {
  const theatre = new Theatre();
  const chosen = { contender: 0, match: 0 };
  const open = () => {
    const { name, matches } = contenders[chosen.contender];
    theatre.open(name, matches[chosen.match]);
  };
  /** @type {(label: string, names: string[], key: keyof chosen) => HTMLElement | false} */
  const chooser = (label, names, key) =>
    names.length > 1 &&
    choice(label, names, (index) => {
      chosen[key] = index;
      open();
    });
  const choosers = html(
    "div",
    { class: "toolbar" },
    chooser(
      "Net",
      contenders.map(({ name }) => name),
      "contender",
    ),
    chooser(
      "Opponent",
      contenders[0].matches.map(({ opponent }) => `vs ${opponent}`),
      "match",
    ),
  );
  open();
  const caption = "Played by the real simulation, and not picked for their outcome.";
  const element = card("Replays", caption, choosers, theatre.element);
  element.id = "replays";
  return element;
}
