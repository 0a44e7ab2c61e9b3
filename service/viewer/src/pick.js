// Finds the block or part under the pointer.

import { boxesOf } from "./blocks.js";
import { add, rotated, subtract } from "./vector.js";

/** @import {Block, Part} from "./blocks.js" */
/** @import {Tiles} from "./tiles.js" */
/** @import {Vector} from "./vector.js" */

/**
 * @typedef {object} Hit
 * @property {Vector} point
 * @property {Vector} normal of the face
 * @property {Vector} cell
 * @property {Block} [block]
 * @property {Part} [part]
 */

const FARTHEST = 1200;

/** Where a ray enters a box, and across which axis. @type {(from: Vector, ray: Vector, box: number[]) => {time: number, axis: number} | null} */
function entry(from, ray, box) {
  let [time, leave, axis] = [-Infinity, Infinity, 0];
  for (let i = 0; i < 3; i++) {
    const [a, b] = [(box[i] - from[i]) / ray[i], (box[i + 3] - from[i]) / ray[i]];
    if (Math.min(a, b) > time) [time, axis] = [Math.min(a, b), i];
    if (Math.max(a, b) < leave) leave = Math.max(a, b);
  }
  return time >= 0 && time <= leave ? { time, axis } : null;
}

/** @type {(ray: Vector, axis: number) => Vector} */
const facing = (ray, axis) => ray.map((value, i) => (i === axis ? -Math.sign(value) : 0));

/**
 * What the slice hides is passed through, and so is water unless `hitsWater`.
 * @type {(tiles: Tiles, eye: Vector, ray: Vector, slice: number, hitsWater: boolean) => Hit | null}
 */
export function pick(tiles, eye, ray, slice, hitsWater) {
  /** @type {Hit | null} */
  let hit = null;
  let nearest = FARTHEST;
  for (const part of tiles.parts) {
    const back = part.rotation.map((value, i) => (i < 3 ? -value : value));
    const local = rotated(ray, back);
    const found = entry(rotated(subtract(eye, part.centre), back), local, [...part.half.map((v) => -v), ...part.half]);
    if (!part.solid || !found || found.time >= nearest) continue;
    const point = add(eye, ray, found.time);
    if (point[1] > slice) continue;
    nearest = found.time;
    hit = { point, normal: rotated(facing(local, found.axis), part.rotation), cell: point.map(Math.floor), part };
  }

  const cell = eye.map(Math.floor);
  const exits = cell.map((at, i) => (ray[i] ? (at + (ray[i] > 0 ? 1 : 0) - eye[i]) / ray[i] : Infinity));
  for (let time = 0; time < nearest;) {
    const block = cell[1] < slice ? tiles.blockAt(cell) : undefined;
    if (block) {
      for (const box of hitsWater && block.water ? [[0, 0, 0, 1, 1, 1]] : boxesOf(block)) {
        const found = entry(subtract(eye, cell), ray, box);
        if (!found || found.time >= nearest) continue;
        nearest = found.time;
        hit = { point: add(eye, ray, nearest), normal: facing(ray, found.axis), cell: [...cell], block };
      }
    }
    time = Math.min(...exits);
    const axis = exits.indexOf(time);
    cell[axis] += Math.sign(ray[axis]);
    exits[axis] += 1 / Math.abs(ray[axis]);
  }
  return hit;
}
