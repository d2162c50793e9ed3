// The title and the headline figures.

import { html } from "report/dom.js";
import { MISSING, counted, duration, metric, percent, whole } from "report/format.js";

/** @import { Island, Report } from "report/types.js" */

/**
 * @param {Report} report
 * @returns {HTMLElement}
 */
export function masthead(report) {
  const brand = html(
    "p",
    { class: "brand" },
    html("b", {}, "crucible"),
    report.fleet ? " fleet report" : " run report",
  );
  const flags = html(
    "p",
    { class: "flags" },
    ...report.flags.map((flag) => html("code", {}, flag)),
  );
  return html("header", { class: "masthead" }, brand, html("h1", {}, report.title), flags);
}

/** @type {(label: string, figure: string, remark: string) => HTMLElement} */
function tile(label, figure, remark) {
  return html(
    "div",
    {},
    html("dt", {}, label),
    html("dd", { class: "figure" }, figure),
    html("dd", {}, remark),
  );
}

/**
 * @param {Report} report
 * @returns {HTMLElement}
 */
export function tiles(report) {
  const { islands, fleet } = report;
  const several = islands.length > 1;
  /** @type {(part: (island: Island) => number) => number} */
  const total = (part) => islands.reduce((sum, island) => sum + part(island), 0);
  /** @type {(score: (island: Island) => number) => Island} */
  const top = (score) =>
    islands.reduce((best, island) => (score(island) > score(best) ? island : best));
  const leader = top((island) => island.yardstick?.[0] ?? -1);
  const fastest = top((island) => island.medianSpeed);
  const milestones = fleet?.lineage.filter((segment) => segment.milestone).length ?? 0;
  return html(
    "dl",
    { class: "tiles" },
    leader.yardstick
      ? tile(
          "Yardstick wins",
          percent(leader.yardstick[0]),
          several ? `latest, on ${leader.name}` : "when last measured",
        )
      : tile("Yardstick wins", MISSING, "not measured"),
    tile(
      "Generations",
      whole(total((island) => island.rows)),
      several
        ? `on ${counted(islands.length, fleet ? "island" : "run")}`
        : `in ${duration(total((island) => island.playSeconds))} of play`,
    ),
    tile(
      "Tank-steps a second",
      metric(fastest.medianSpeed),
      several ? `median, on ${fastest.name}` : "at the median",
    ),
    fleet
      ? tile("Milestones", whole(milestones), `from ${counted(fleet.lineage.length, "segment")}`)
      : tile("Tank-steps played", metric(total((island) => island.tankSteps)), "in training duels"),
  );
}
