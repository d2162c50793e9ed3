// Lays out the page from the data embedded in it.

import { Curves } from "report/curves.js";
import { html } from "report/dom.js";
import { examSection, islandsSection, ladderSection } from "report/standings.js";
import { replayCard } from "report/replays.js";
import { masthead, tiles } from "report/summary.js";
import { toolchainSection } from "report/toolchains.js";

/** @import { Report } from "report/types.js" */

/** @type {Report} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const curves = new Curves(report.islands);
const ladderChart = curves.ladderCard();

document.title = `${report.title} · crucible report`;
document.body.append(
  masthead(report),
  html(
    "main",
    {},
    report.notes.length > 0 &&
      html("ul", { class: "notes" }, ...report.notes.map((note) => html("li", {}, note))),
    tiles(report),
    html(
      "div",
      { class: "overview" },
      curves.learningCard(),
      report.contenders.length > 0 && replayCard(report.contenders),
    ),
    report.islands.length > 1 && islandsSection(report),
    report.fleet
      ? report.fleet.lineage.length > 0 && ladderSection(report, report.fleet, ladderChart)
      : examSection(report.exam, ladderChart),
    toolchainSection(report.origins),
  ),
  html("footer", {}, `Written by ${report.program}. This page is one file and needs no network.`),
);
