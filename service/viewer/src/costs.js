// The text of the Costs field, such as `water=4, lava=never`.

/** @import {Options} from "./state.js" */

/** A label with a space or a mark in it is quoted, so that no slip can pass for a label. */
const BARE = String.raw`[^\s=,;"]+`;
const PAIR = String.raw`(${BARE}|"(?:[^"\\]|\\.)*")\s*=\s*(never|(?:\d*\.)?\d+(?:e[+-]?\d+)?)(?:[\s,;]+|$)`;

/** Commas, semicolons or spaces part the pairs. Anything else throws. @type {(text: string) => Options} */
export function parseCosts(text) {
  const costs = new Map();
  for (let rest = text.trim(); rest;) {
    const [pair, written, cost] = new RegExp(`^${PAIR}`, "i").exec(rest) ?? [];
    if (!pair) throw new Error(`Write each cost as water=4 or lava=never, not "${rest}".`);
    const label = written.startsWith('"') ? JSON.parse(written) : written;
    if (costs.has(label)) throw new Error(`${written} has two costs.`);
    costs.set(label, Number.isFinite(Number(cost)) ? Number(cost) : "never");
    rest = rest.slice(pair.length);
  }
  return Object.fromEntries(costs);
}

/** @type {(costs: Options) => string} */
export function formatCosts(costs) {
  const written = (/** @type {string} */ label) =>
    new RegExp(`^${BARE}$`).test(label) ? label : JSON.stringify(label);
  return Object.entries(costs)
    .map(([label, cost]) => `${written(label)}=${cost ?? "never"}`)
    .join(", ");
}
