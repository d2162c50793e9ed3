// The lineage as a picture: a lane an island, and the line of milestones weaving between them.

import { generationLabels } from "report/chart.js";
import { dots, html, svg, whenSized } from "report/dom.js";
import { generationScale } from "report/scale.js";
import { tint } from "report/widgets.js";

/** @import { Island, Segment } from "report/types.js" */

const LANE_HEIGHT = 44;
const AXIS_HEIGHT = 20;
const INSET = 20;
/** The room that a milestone's label needs. */
const LABEL_WIDTH = 44;
/** With less room than this for each, milestones are drawn small and unlabelled. */
const MILESTONE_WIDTH = 14;
/** Segments that lie closer than this are not told apart. */
const DOT_GAP_MIN = 6;

/** @type {(points: number[][]) => string} */
function weave(points) {
  return points
    .map(([x, y], index) => {
      if (!index) return `M${x} ${y}`;
      const [fromX, fromY] = points[index - 1];
      return `C${(fromX + x) / 2} ${fromY} ${(fromX + x) / 2} ${y} ${x} ${y}`;
    })
    .join("");
}

/**
 * The items that keep `gap` pixels from each other, favouring the last.
 * @template {{x: number}} Item
 * @param {Item[]} items From left to right.
 * @param {number} gap
 * @returns {Item[]}
 */
function spaced(items, gap) {
  /** @type {Item[]} */
  const kept = [];
  for (const item of [...items].reverse()) {
    if (!kept.length || kept[kept.length - 1].x - item.x >= gap) kept.push(item);
  }
  return kept;
}

/** @type {(islands: Island[], lineage: Segment[], width: number, height: number) => SVGElement[]} */
function shapes(islands, lineage, width, height) {
  const last = lineage.reduce((last, segment) => Math.max(last, segment.generation), 0);
  const scale = generationScale([0, last], INSET, width - INSET, false);
  /** @type {(island: number) => number} */
  const laneY = (island) => LANE_HEIGHT * (island + 0.5);
  const placed = lineage.map((segment) => ({
    ...segment,
    x: scale.at(segment.generation),
    y: laneY(segment.island),
  }));
  const milestones = placed.filter((segment) => segment.milestone);
  const crowded = milestones.length * MILESTONE_WIDTH > width;
  const radius = crowded ? 3.5 : 6.5;
  const lanes = islands.map((_, island) => {
    const y = laneY(island);
    const own = placed.filter((segment) => segment.island === island);
    const promoted = own.filter((segment) => segment.milestone);
    return svg(
      "g",
      { class: tint(island) },
      svg("path", { class: "lane", d: `M${INSET} ${y}H${own.at(-1)?.x ?? INSET}` }),
      svg("path", {
        class: "segments",
        d: dots(spaced(own, DOT_GAP_MIN).map(({ x }) => [x, y])),
      }),
      ...promoted.map(({ x, milestone }) =>
        svg(
          "path",
          {
            class: "milestone",
            d: `M${x - radius} ${y}L${x} ${y - radius}L${x + radius} ${y}L${x} ${y + radius}Z`,
          },
          svg("title", {}, milestone),
        ),
      ),
      ...spaced(crowded ? [] : promoted, LABEL_WIDTH).map(({ x, milestone }) =>
        svg("text", { x, y: y - 11 }, milestone?.split("-")[0] ?? ""),
      ),
    );
  });
  const succession = svg("path", {
    class: crowded ? "succession crowded" : "succession",
    d: weave(milestones.map(({ x, y }) => [x, y])),
  });
  return [succession, ...lanes, svg("g", { class: "grid" }, ...generationLabels(scale, height))];
}

/**
 * @param {Island[]} islands
 * @param {Segment[]} lineage
 * @returns {HTMLElement}
 */
export function lineagePicture(islands, lineage) {
  const height = islands.length * LANE_HEIGHT + AXIS_HEIGHT;
  const picture = svg("svg", {
    height,
    role: "img",
    "aria-label": "Milestones by island and generation",
  });
  const frame = html("div", {}, picture);
  whenSized(frame, () =>
    picture.replaceChildren(...shapes(islands, lineage, frame.clientWidth, height)),
  );
  const names = html("ol", {}, ...islands.map(({ name }) => html("li", { title: name }, name)));
  names.style.lineHeight = `${LANE_HEIGHT}px`;
  return html("div", { class: "lineage" }, names, frame);
}
