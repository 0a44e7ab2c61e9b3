// Turns a tile's navmesh into panels and lines.

import { TILE } from "./blocks.js";
import { FORBIDDEN, INK, colourOf, faded } from "./colours.js";
import { Shapes } from "./shapes.js";
import { distance, raised } from "./vector.js";

/** @import {Colour} from "./colours.js" */
/** @import {Quads} from "./gl.js" */

/**
 * @typedef {object} Head
 * @property {string} version
 * @property {{label: string | null, forbidden: boolean}[]} grounds
 * @property {number} floors
 * @property {string[]} kinds
 */

/** How far the navmesh is drawn above its floor. */
export const LIFT = 0.02;

/**
 * @param {Head} head
 * @param {Float32Array} numbers
 * @returns {{quads: Record<string, Quads>, legend: [string, Colour][]}}
 */
export function outline(head, numbers) {
  const [floors, moves, drops, links] = [new Shapes(), new Shapes(), new Shapes(), new Shapes()];
  /** @type {[string, Colour][]} */
  const legend = head.grounds.map(({ label, forbidden }) =>
    forbidden ? [`${label}: never`, FORBIDDEN] : [label ?? "ground", colourOf(label ?? "ground")],
  );
  const fills = legend.map(([, colour], i) => faded(colour, head.grounds[i].label === null ? 0.36 : 0.65));
  for (let at = 0; at < head.floors * 6; at += 6) {
    const [x0, z0, x1, z1, y, ground] = numbers.subarray(at, at + 6);
    floors.floor([x0, z0], [x1, z1], y + LIFT, fills[ground]);
    /** @type {(from: number[], to: number[]) => void} */
    const border = (from, to) => floors.line([from[0], y + LIFT, from[1]], [to[0], y + LIFT, to[1]], INK, 2.5);
    for (const x of [x0, x1]) if (x % TILE === 0) border([x, z0], [x, z1]);
    for (const z of [z0, z1]) if (z % TILE === 0) border([x0, z], [x1, z]);
  }

  const kinds = new Set();
  for (let at = head.floors * 6; at < numbers.length; at += 7) {
    const [from, to] = [0, 3].map((i) => raised([...numbers.subarray(at + i, at + i + 3)], LIFT));
    const kind = head.kinds[numbers[at + 6]];
    const colour = colourOf(kind);
    if (kind === "drop") {
      const edge = [to[0], from[1], to[2]];
      drops.line(from, edge, colour, 1.5);
      drops.line(edge, to, colour, 1.5);
    } else if (kind === "climb") {
      moves.line(from, to, faded(colour, 0.75), 1.2);
    } else if (kind === "link") {
      links.arc(from, to, Math.min(distance(from, to) / 6, 12), colour, 3, 24);
    } else {
      moves.arc(from, to, 0.35, faded(colour, 0.8), 1.2, 4);
    }
    if (kind !== "drop") kinds.add(kind);
  }
  for (const kind of kinds) legend.push([kind, colourOf(kind)]);
  const lines = { borders: floors.lines, moves: moves.lines, drops: drops.lines, links: links.lines };
  return { quads: { floors: floors.panels, ...lines }, legend };
}
