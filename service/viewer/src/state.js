// All that a link to the page holds.

import { clamp, numbersIn, rounded } from "./vector.js";

/** @import {Vector} from "./vector.js" */

/**
 * @typedef {Record<string, unknown>} Options as the API takes them
 *
 * @typedef {object} State
 * @property {string | null} world
 * @property {number[] | null} camera its target, yaw, pitch and distance
 * @property {Vector | null} from
 * @property {Vector | null} to
 * @property {Options} options
 * @property {number | null} slice blocks from this height up are hidden
 * @property {number} range in blocks
 * @property {Set<string>} show
 */

export const LAYERS = ["blocks", "navmesh", "moves", "drops", "tiles", "agents"];
const SHOWN = "blocks,navmesh,moves,agents";
const RANGE = 128;

/** @type {(value: unknown) => Options} */
export const objectOrNone = (value) =>
  value && typeof value === "object" && !Array.isArray(value) ? { ...value } : {};

/** Whatever cannot be read takes its default. @type {(fragment: string) => State} */
export function parse(fragment) {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  const number = (/** @type {string} */ name) => numbersIn(fields.get(name), 1)?.map(Math.round)[0] ?? null;
  let options;
  try {
    options = objectOrNone(JSON.parse(fields.get("options") ?? "{}"));
  } catch {
    options = {};
  }
  return {
    world: fields.get("world"),
    camera: numbersIn(fields.get("camera"), 6),
    from: numbersIn(fields.get("from")),
    to: numbersIn(fields.get("to")),
    options,
    slice: number("slice"),
    range: clamp(number("range") ?? RANGE, 32, 256),
    show: new Set((fields.get("show") ?? SHOWN).split(",")),
  };
}

/** @type {(state: State) => string} */
export function format(state) {
  const numbers = (/** @type {Vector | null} */ values) => values?.map((value) => rounded(value, 4)).join(",");
  const [show, options] = [LAYERS.filter((layer) => state.show.has(layer)).join(","), JSON.stringify(state.options)];
  const fields = {
    world: state.world,
    camera: numbers(state.camera?.map((value) => rounded(value)) ?? null),
    from: numbers(state.from),
    to: numbers(state.to),
    options: options === "{}" ? null : options,
    slice: state.slice,
    range: state.range === RANGE ? null : state.range,
    show: show === SHOWN ? null : show,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  const pairs = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `#${String(pairs).replaceAll("%2C", ",")}`;
}
