// Who stands where: the islands, the ladder and its lineage, or a lone run's exam.

import { html } from "report/dom.js";
import { MISSING, decimal, duration, metric, percent, whole } from "report/format.js";
import { lineagePicture } from "report/lineage.js";
import { toolchainLink } from "report/toolchains.js";
import { card, dot, outcomeBar, outcomeKey, section, table, tint } from "report/widgets.js";

/** @import { Child } from "report/dom.js" */
/** @import { ExamRow, Fleet, Report, Segment } from "report/types.js" */
/** @import { Column } from "report/widgets.js" */

/** @type {(island: number, ...label: Child[]) => HTMLElement} */
const tinted = (island, ...label) => html("span", { class: "named" }, dot(tint(island)), ...label);

/** @type {(segment: Segment) => string} */
const verdict = ({ milestone, reason }) =>
  `${milestone ? `Became ${milestone}` : "Not promoted"}: ${reason}`;

/**
 * @param {Report} report
 * @returns {HTMLElement}
 */
export function islandsSection({ islands, fleet }) {
  const rows = table(
    [
      ["Name", (island) => tinted(islands.indexOf(island), island.name)],
      ["Against the yardstick", (island) => outcomeBar(island.yardstick)],
      ["Generations", (island) => whole(island.rows), "number"],
      ["Tank-steps a second", (island) => metric(island.medianSpeed), "number"],
      ["Tank-steps", (island) => metric(island.tankSteps), "number"],
      ["Time in play", (island) => duration(island.playSeconds), "number"],
    ],
    islands,
  );
  return section("islands", fleet ? "Islands" : "Runs", html("div", { class: "card" }, rows));
}

/**
 * @param {Report} report
 * @param {Fleet} fleet
 * @param {HTMLElement | false} chart
 * @returns {HTMLElement}
 */
export function ladderSection({ islands }, { lineage, ladder }, chart) {
  /** @type {Column<Segment>[]} */
  const exam = [
    ["Yardstick wins", ({ yardstickWin }) => percent(yardstickWin), "number"],
    ["Challenged", ({ challenge }) => challenge?.against ?? MISSING],
    ["Won", ({ challenge }) => outcomeBar(challenge?.shares ?? null)],
    [
      "Margin",
      ({ challenge }) => (challenge ? `${decimal(challenge.margin)} σ` : MISSING),
      "number",
    ],
    ["Toolchain", ({ toolchain }) => toolchainLink(toolchain)],
  ];
  /** @type {(milestone: string | null) => boolean} */
  const isRung = (milestone) => ladder.some((rung) => rung === milestone);
  const newestFirst = [...lineage].reverse();
  const rungsFirst = newestFirst
    .filter((segment) => segment.milestone)
    .sort((one, other) => Number(isRung(other.milestone)) - Number(isRung(one.milestone)));
  /** @type {(segment: Segment) => Child} */
  const milestoneName = ({ island, milestone }) =>
    tinted(island, milestone, isRung(milestone) && html("span", { class: "badge" }, "rung"));
  const picture = card(
    "Lineage",
    "A dot is a segment. A diamond is a champion that became the next milestone.",
    lineagePicture(islands, lineage),
  );
  const milestones = card(
    "Milestones",
    "First the rungs, which are the ladder that champions now face. Each has the exam that promoted it.",
    table([["Milestone", milestoneName], ...exam], rungsFirst),
    outcomeKey(),
  );
  const segments = card(
    "Segments",
    "Every champion’s exam, newest first, and what came of it.",
    table(
      [
        ["Segment", ({ island, name }) => tinted(island, name)],
        ...exam,
        ["Verdict", verdict, "prose"],
      ],
      newestFirst,
    ),
  );
  return section(
    "ladder",
    "Ladder and lineage",
    html("div", { class: "pair" }, picture, chart),
    milestones,
    segments,
  );
}

/**
 * @param {ExamRow[]} exam
 * @param {HTMLElement | false} chart
 * @returns {HTMLElement | false}
 */
export function examSection(exam, chart) {
  /** @type {Column<ExamRow>[]} */
  const columns = [
    ["Match", (row) => row.name],
    ["Won", (row) => outcomeBar(row.shares)],
    ["Duels", (row) => whole(row.duels), "number"],
  ];
  const caption = "In fresh duels, with its weights as they are exported.";
  const results =
    exam.length > 0 && card("The last champion", caption, table(columns, exam), outcomeKey());
  const title = chart ? "Exam and ladder" : "Exam";
  return (
    (results || chart) && section("ladder", title, html("div", { class: "pair" }, results, chart))
  );
}
