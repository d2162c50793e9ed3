// Making elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | null | false} Child `null` and `false` are left out. */
/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} [children]
 * @returns {E}
 */
export function set(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = {}, ...children) {
  return set(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes = {}, ...children) {
  return set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * The `d` of a path through the points.
 * @param {number[][]} points
 * @returns {string}
 */
export function through(points) {
  return points
    .map(([x, y], index) => `${index ? "L" : "M"}${x.toFixed(2)} ${y.toFixed(2)}`)
    .join("");
}

/**
 * The `d` of a path that, stroked with round caps, puts a dot on each point.
 * @param {number[][]} points
 * @returns {string}
 */
export function dots(points) {
  return points.map((point) => through([point, point])).join("");
}

/**
 * Calls `draw` once the element is laid out, and again whenever its size changes.
 * @param {HTMLElement} element
 * @param {() => void} draw
 * @returns {void}
 */
export function whenSized(element, draw) {
  new ResizeObserver(draw).observe(element);
}
