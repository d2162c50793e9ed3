// The small parts that several sections share.

import { html, set } from "report/dom.js";
import { MISSING, percent, whole } from "report/format.js";

/** @import { Child } from "report/dom.js" */
/** @import { Shares } from "report/types.js" */

/** As many as theme.css defines. */
const TINTS = 8;
const OUTCOMES = ["won", "drawn", "lost"];
/** On a phone, tables.css makes each row several lines tall. */
const ROWS_AT_FIRST = matchMedia("(width < 620px)").matches ? 4 : 8;
const ROWS_PER_PRESS = 200;

/** @type {(island: number) => string} */
export const tint = (island) => `tint-${island % TINTS}`;

/** @type {(colour: string) => HTMLElement} */
export const dot = (colour) => html("i", { class: `dot ${colour}` });

/** @type {(id: string, title: string, ...children: Child[]) => HTMLElement} */
export function section(id, title, ...children) {
  return html("section", { id }, html("h2", {}, title), ...children);
}

/** @type {(title: Child, caption: string, ...children: Child[]) => HTMLElement} */
export function card(title, caption, ...children) {
  const header = html("header", {}, html("h3", {}, title), html("p", {}, caption));
  return html("article", { class: "card" }, header, ...children);
}

/** @type {(button: HTMLElement, pressed: boolean) => void} */
export function press(button, pressed) {
  set(button, { "aria-pressed": pressed });
}

/**
 * A row of buttons of which one is pressed, at first the first.
 * @param {string} label
 * @param {Child[]} options
 * @param {(index: number) => void} choose
 * @returns {HTMLElement}
 */
export function choice(label, options, choose) {
  const buttons = options.map((option, index) => {
    const button = html("button", { "aria-pressed": index === 0 }, option);
    button.onclick = () => {
      for (const other of buttons) press(other, other === button);
      choose(index);
    };
    return button;
  });
  return html("div", { class: "choice", role: "group", "aria-label": label }, ...buttons);
}

/**
 * Duels won, drawn and lost, as a bar beside the share won.
 * @param {Shares | null} shares
 * @returns {Child}
 */
export function outcomeBar(shares) {
  if (!shares) return MISSING;
  const parts = OUTCOMES.map((kind, index) => {
    const part = html("i", { class: kind });
    part.style.width = percent(shares[index]);
    return part;
  });
  const words = OUTCOMES.map((kind, index) => `${percent(shares[index])} ${kind}`).join(", ");
  const attributes = { class: "outcomes", role: "img", title: words, "aria-label": words };
  return html("span", attributes, html("b", {}, percent(shares[0])), html("span", {}, ...parts));
}

/** @returns {HTMLElement} */
export function outcomeKey() {
  return html(
    "p",
    { class: "key" },
    ...OUTCOMES.map((kind) => html("span", { class: "named" }, dot(kind), kind)),
  );
}

/**
 * @template Row
 * @typedef {[heading: string, cell: (row: Row) => Child, style?: "number" | "prose"]} Column
 */

/**
 * A table that makes its rows only as they are asked for, so that thousands cost nothing.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @returns {HTMLElement}
 */
export function table(columns, rows) {
  const body = html("tbody");
  const more = html("button", { class: "more" });
  /** @type {(count: number) => void} */
  const extend = (count) => {
    for (const row of rows.slice(body.rows.length, body.rows.length + count)) {
      const cells = columns.map(([heading, cell, style = ""]) =>
        html("td", { class: style, "data-heading": heading }, cell(row)),
      );
      body.append(html("tr", {}, ...cells));
    }
    const left = rows.length - body.rows.length;
    more.hidden = left === 0;
    more.textContent = `Show ${whole(Math.min(left, ROWS_PER_PRESS))} more${left > ROWS_PER_PRESS ? ` of ${whole(left)}` : ""}`;
  };
  more.onclick = () => extend(ROWS_PER_PRESS);
  // A button that hides only a few rows is not worth its own.
  extend(rows.length < 1.5 * ROWS_AT_FIRST ? rows.length : ROWS_AT_FIRST);
  const headings = columns.map(([heading, , style = ""]) =>
    html("th", { class: style, scope: "col" }, heading),
  );
  const grid = html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body);
  return html("div", { class: "table" }, html("div", {}, grid), more);
}
