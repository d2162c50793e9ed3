// Each toolchain and machine that made a result, with the results that it made.

import { html, set } from "report/dom.js";
import { MISSING, counted, whole } from "report/format.js";
import { card, section, table } from "report/widgets.js";

/** @import { Origins, Product, Toolchain } from "report/types.js" */
/** @import { Column } from "report/widgets.js" */

/** @type {(index: number) => string} */
const tag = (index) => `T${index + 1}`;

/**
 * @param {number | null} index
 * @returns {HTMLElement}
 */
export function toolchainLink(index) {
  return index === null
    ? unknown()
    : html("a", { class: "tag", href: `#${tag(index)}` }, tag(index));
}

/** @returns {HTMLElement} */
const unknown = () => html("span", { class: "unknown" }, "unknown");

/** @type {(results: Product[]) => HTMLElement} */
function resultTable(results) {
  /** @type {Column<Product>[]} */
  const columns = [
    ["Result", ({ name }) => name],
    ["Generations", ({ generations }) => generations?.map(whole).join("–") ?? MISSING, "number"],
  ];
  if (results.some(({ host }) => host)) {
    columns.push(["Host", ({ host }) => (host === ":" ? "the controller" : (host ?? unknown()))]);
  }
  if (results.some(({ digest }) => digest)) {
    columns.push([
      "Digest",
      ({ digest }) => digest && html("code", { class: "digest", title: digest }, digest),
    ]);
  }
  return table(columns, results);
}

/** @type {(toolchain: Toolchain, index: number) => HTMLElement} */
function toolchainCard({ title, facts, results }, index) {
  const entries = facts.map(([label, value]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, value ?? unknown())),
  );
  const heading = html(
    "span",
    { class: "named" },
    html("span", { class: "tag" }, tag(index)),
    title,
  );
  const body = [html("dl", { class: "facts" }, ...entries), resultTable(results)];
  return set(card(heading, `Made ${counted(results.length, "result")}.`, ...body), {
    id: tag(index),
  });
}

/**
 * @param {Origins} origins
 * @returns {HTMLElement | false}
 */
export function toolchainSection({ toolchains, unrecorded }) {
  const cards = toolchains.map(toolchainCard);
  if (unrecorded.length) {
    const caption =
      "No record tells what made these. Give each run its own --record FILE to keep one.";
    cards.push(card("Unknown", caption, resultTable(unrecorded)));
  }
  return (
    cards.length > 0 &&
    section("toolchains", cards.length > 1 ? "Toolchains" : "Toolchain", ...cards)
  );
}
