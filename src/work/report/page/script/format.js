// Numbers as people read them.

const LOCALE = "en-US";
const WHOLE = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat(LOCALE, { maximumSignificantDigits: 3 });
const PREFIXES = ["", "k", "M", "G", "T", "P"];

export const MISSING = "–";

/** @type {(value: number) => string} */
export const whole = (value) => WHOLE.format(value);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(share: number) => string} */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @type {(value: number) => string} */
export const decimal = (value) => value.toFixed(2).replace("-", "−");

/** @type {(value: number) => string} */
export const brief = (value) => THREE_DIGITS.format(value).replace("-", "−");

/**
 * 2,570,000,000 as "2.57 G".
 * @param {number} value
 * @returns {string}
 */
export function metric(value) {
  const rounded = Number(value.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), PREFIXES.length - 1);
  return `${brief(rounded / 1000 ** power)}\u202f${PREFIXES[power]}`.trim();
}

/**
 * @param {number} seconds
 * @returns {string}
 */
export function duration(seconds) {
  if (seconds < 600) return `${brief(seconds)} s`;
  if (seconds < 36_000) return `${whole(seconds / 60)} min`;
  return `${whole(seconds / 3600)} h`;
}
