// The data that the page is given. model.rs writes it and says what each field means.

/** @typedef {[won: number, drawn: number, lost: number]} Shares */
/** @typedef {[first: number, last: number, mean: number, low: number, high: number]} Point */

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string} program
 * @property {string[]} flags
 * @property {Island[]} islands
 * @property {Contender[]} contenders
 * @property {ExamRow[]} exam
 * @property {Fleet | null} fleet
 * @property {Origins} origins
 * @property {string[]} notes
 */

/**
 * @typedef {object} Island
 * @property {string} name
 * @property {[number, number] | null} generations
 * @property {number} rows
 * @property {Shares | null} yardstick
 * @property {number} medianSpeed
 * @property {number} tankSteps
 * @property {number} playSeconds
 * @property {Record<"yardstick" | "ladder" | "best" | "mean" | "speed", Point[]>} curves
 */

/**
 * @typedef {object} ExamRow
 * @property {string} name
 * @property {Shares} shares
 * @property {number} duels
 */

/**
 * @typedef {object} Fleet
 * @property {Segment[]} lineage
 * @property {string[]} ladder
 */

/**
 * @typedef {object} Segment
 * @property {string} name
 * @property {number} island
 * @property {number} generation
 * @property {number} yardstickWin
 * @property {{against: string, shares: Shares, margin: number} | null} challenge
 * @property {string | null} milestone
 * @property {string} reason
 * @property {number | null} toolchain
 */

/**
 * @typedef {object} Origins
 * @property {Toolchain[]} toolchains
 * @property {Product[]} unrecorded
 */

/**
 * @typedef {object} Toolchain
 * @property {string} title
 * @property {[label: string, value: string | null][]} facts
 * @property {Product[]} results
 */

/**
 * @typedef {object} Product
 * @property {string} name
 * @property {[number, number] | null} generations
 * @property {string | null} host
 * @property {string | null} digest
 */

/**
 * @typedef {object} Contender
 * @property {string} name
 * @property {Match[]} matches
 */

/**
 * @typedef {object} Match
 * @property {string} opponent
 * @property {boolean} mirror
 * @property {Duel[]} duels
 */

/**
 * @typedef {object} Duel
 * @property {"won" | "drawn" | "lost"} outcome
 * @property {number} side
 * @property {number} tankRadius
 * @property {number} stepSeconds
 * @property {[x: number, y: number, radius: number][]} pillars
 * @property {Frame[]} frames
 */

/** @typedef {[tanks: [Tank, Tank], rayLengths: number[], raysThatSeeFoe: number]} Frame */
/** @typedef {[x: number, y: number, degrees: number, hitPoints: number, shell: [number, number] | null]} Tank */

export {};
