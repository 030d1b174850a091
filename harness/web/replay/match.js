// A recorded match, at any moment.

import { between, placeAt, still, unpack, unsqueeze } from "../offline/film.js";

/** @import { FilmSet, Still } from "../offline/film.js" */

/**
 * What `harness/cli/replay/html.rs` writes.
 * @typedef {object} Data
 * @property {string} file
 * @property {number} players
 * @property {number} tick_rate
 * @property {Record<string, string>} notes
 * @property {FilmSet} set
 * @property {number} ticks The last tick.
 * @property {number} stride Ticks from one frame to the next.
 * @property {string | null} warning
 * @property {string} frames
 * @property {string} shots Rows of the tick, the shooter, whether it hit, and the two ends.
 * @property {string} events
 */

/** @typedef {[tick: number, kind: string, player: number | null, text: string]} Line */

const TRACER_SECONDS = 0.15;

/**
 * How many of the rows, which begin with their tick and are in its order, are not after `tick`.
 * @type {(rows: {0: number}[] | Int32Array[], tick: number) => number}
 */
export function countUpTo(rows, tick) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][0] <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Such as `1:02.50`. @type {(seconds: number) => string} */
export function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${rest}`;
}

/** @param {Data} data */
export async function load(data) {
  const [frames, shots] = await Promise.all([unpack(data.frames), unpack(data.shots)]);
  /** @type {Line[]} */
  const events = await unsqueeze(data.events).json();
  const lingers = TRACER_SECONDS * data.tick_rate;
  return {
    events,

    /** @type {(tick: number) => Still} */
    at(tick) {
      const place = Math.floor(tick / data.stride);
      const [a, b] = [place, place + 1].map((at) => still(frames[Math.min(at, frames.length - 1)]));
      return between(a, b, tick / data.stride - place);
    },

    /** The tracers that have not faded yet. A miss is dashed. @param {number} tick */
    tracers: (tick) =>
      shots.slice(countUpTo(shots, tick - lingers), countUpTo(shots, tick)).map((row) => ({
        shooter: row[1],
        dashed: row[2] === 0,
        from: placeAt(row, 3),
        to: placeAt(row, 6),
        opacity: 1 - (tick - row[0]) / lingers,
      })),
  };
}
