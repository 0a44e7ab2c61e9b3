// The blocks of one tile, and how each looks. What is drawn is what a body meets: collision boxes, not models.

/** @import {Colour} from "./colours.js" */
/** @import {Vector} from "./vector.js" */

/**
 * @typedef {object} Block
 * @property {string} state
 * @property {Colour} colour
 * @property {number[][]} boxes as x0, y0, z0, x1, y1, z1
 * @property {string | null} shift its entry in `shifts`, if its boxes depend on its column
 * @property {boolean} water
 * @property {boolean} lava
 * @property {boolean} matters whether it is climbed or hurts
 *
 * @typedef {{id: string, centre: Vector, half: Vector, rotation: number[], solid: boolean, label: string | null}} Part
 *
 * @typedef {object} Head
 * @property {string} version
 * @property {number} bottom
 * @property {number} top
 * @property {boolean} isWhole false if the tile has more layers than these
 * @property {Block[]} palette
 * @property {Record<string, number[][]>} shifts on x and z, for each of the tile's own columns
 * @property {number[][]} unsent chunks
 * @property {Part[]} parts
 * @property {{id: string, from: Vector, to: Vector}[]} links
 *
 * @typedef {Head & {cells: Uint16Array}} Blocks
 */

export const TILE = 32;
/** The cells have one more column on each side. */
export const SIDE = TILE + 2;
const CUBE = [0, 0, 0, 1, 1, 1];

/** x and z run from -1 to 32. @type {(head: Head, x: number, y: number, z: number) => number} */
export const cellIndex = (head, x, y, z) => ((z + 1) * SIDE + x + 1) * (head.top - head.bottom) + y - head.bottom;

/** @type {(head: Head, runs: Uint16Array) => Uint16Array} */
export function expand(head, runs) {
  const cells = new Uint16Array(SIDE * SIDE * (head.top - head.bottom));
  for (let i = 0, at = 0; i < runs.length; at += runs[i], i += 2) cells.fill(runs[i + 1], at, at + runs[i]);
  return cells;
}

/** A block as it stands in one of a tile's columns. @type {(head: Head, block: Block, x: number, z: number) => Block} */
export function placed(head, block, x, z) {
  if (!block.shift) return block;
  const [dx, dz] = head.shifts[block.shift][z * TILE + x];
  return { ...block, boxes: block.boxes.map((box) => box.map((side, i) => side + [dx, 0, dz][i % 3])) };
}

/** The boxes to draw and to click. @type {(block: Block) => number[][]} */
export function boxesOf(block) {
  if (block.boxes.length) return block.boxes;
  if (block.lava) return [CUBE];
  return block.matters ? [[0.25, 0, 0.25, 0.75, 1, 0.75]] : [];
}

/** @type {(block: Block) => boolean} */
export const isClear = (block) => block.state.includes("glass") || (block.matters && !block.boxes.length);

/** Whether it hides the faces that touch it. @type {(block: Block) => boolean} */
export const isOpaque = (block) => !isClear(block) && boxesOf(block).some((box) => box.every((v, i) => v === CUBE[i]));
