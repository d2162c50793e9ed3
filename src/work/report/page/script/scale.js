// Axes: where a value falls, and which values get a label.

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} at The pixel of a value.
 * @property {number[]} ticks
 */

/**
 * The smallest of 1, 2, 2.5 or 5 times a power of ten that cuts `span` into at most `parts`.
 * @param {number} span
 * @param {number} parts
 * @returns {number}
 */
function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  const factors = power === 1 ? [1, 2, 5] : [1, 2, 2.5, 5];
  return power * (factors.find((factor) => factor * power * parts >= span) ?? 10);
}

/** @type {(low: number, high: number, step: number) => number[]} */
function multiples(low, high, step) {
  // The allowance keeps an end that division has rounded just past a whole number.
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}

/** @type {(low: number, high: number, start: number, end: number) => Scale["at"]} */
function linear(low, high, start, end) {
  return (value) => start + ((value - low) / (high - low)) * (end - start);
}

/**
 * An axis that holds zero and is widened to round ends.
 * @param {number} least
 * @param {number} most
 * @param {number} start
 * @param {number} end
 * @returns {Scale}
 */
export function valueScale(least, most, start, end) {
  const [bottom, top] = least || most ? [Math.min(least, 0), Math.max(most, 0)] : [0, 1];
  const step = roundStep(top - bottom, 4);
  const [low, high] = [Math.floor(bottom / step) * step, Math.ceil(top / step) * step];
  return { at: linear(low, high, start, end), ticks: multiples(low, high, step) };
}

/**
 * An axis of generations. A logarithmic one counts from the first, so that it can hold 0.
 * @param {[number, number]} generations The first and the last.
 * @param {number} start
 * @param {number} end
 * @param {boolean} logarithmic
 * @returns {Scale}
 */
export function generationScale([first, last], start, end, logarithmic) {
  const span = Math.max(last - first, 1);
  const labels = Math.max(Math.floor((end - start) / 64), 2);
  if (!logarithmic) {
    const ticks = multiples(first, first + span, Math.max(roundStep(span, labels), 1));
    return { at: linear(first, first + span, start, end), ticks };
  }
  const at = linear(0, Math.log1p(span), start, end);
  const decades = Math.log10(span);
  const powers = multiples(1, Math.max(decades, 1), Math.ceil(decades / labels) || 1);
  return {
    at: (value) => at(Math.log1p(Math.max(value - first, 0))),
    ticks: [0, ...powers.map((power) => 10 ** power).filter((tick) => tick <= span)].map(
      (tick) => first + tick,
    ),
  };
}
