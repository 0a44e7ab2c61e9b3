// Turns a tile's blocks into the faces that can be seen, shaded by what is round their corners.

import { SIDE, TILE, boxesOf, cellIndex, isClear, isOpaque, placed } from "./blocks.js";
import { WATER } from "./colours.js";
import { FACES, LIGHTS } from "./shapes.js";

/** @import {Blocks} from "./blocks.js" */
/** @import {Colour} from "./colours.js" */
/** @import {Quads} from "./gl.js" */

const UP = 3;
/** Bounds a tile's memory, whatever it holds. Terrain takes a tenth of it. */
const MOST_QUADS = 300_000;
const TURF = [128, 138, 78];
const OPEN_CORNERS = [1, 1, 1, 1];
/** By how many of the three blocks round a corner are opaque. */
const SHADOWS = [1, 0.82, 0.69, 0.58];

class Faces {
  #bytes = new Uint8ClampedArray(48 * 256);
  #shorts = new Int16Array(this.#bytes.buffer);
  /** @type {number[]} */ #heights = [];

  /**
   * @param {number[]} cell
   * @param {number[]} box
   * @param {number} face
   * @param {Colour} colour
   * @param {number} light
   * @param {number} alpha
   * @param {number[]} corners the light at each
   */
  add(cell, box, face, colour, light, alpha, corners) {
    let at = this.#heights.length * 48;
    if (this.#heights.length === MOST_QUADS) return;
    if (at === this.#bytes.length) {
      const grown = new Uint8ClampedArray(at * 2);
      grown.set(this.#bytes);
      [this.#bytes, this.#shorts] = [grown, new Int16Array(grown.buffer)];
    }
    // The quad is split along its brighter diagonal, or a dark corner would streak across it.
    const first = corners[0] + corners[2] < corners[1] + corners[3] ? 1 : 0;
    for (let i = first; i < first + 4; i++, at += 12) {
      const bits = FACES[face][i & 3];
      for (let axis = 0; axis < 3; axis++) {
        const side = (bits >> axis) & 1 ? Math.ceil(box[axis + 3] * 16) : Math.floor(box[axis] * 16);
        this.#shorts[at / 2 + axis] = Math.max(Math.min(cell[axis] * 16 + side, 32767), -32768);
        this.#bytes[at + 8 + axis] = colour[axis] * light * LIGHTS[face] * corners[i & 3];
      }
      this.#shorts[at / 2 + 3] = face >> 1;
      this.#bytes[at + 11] = alpha;
    }
    this.#heights.push(cell[1] + 0.5);
  }

  /** @returns {Quads} */
  get quads() {
    const vertices = this.#bytes.buffer.slice(0, this.#heights.length * 48);
    return { kind: "blocks", vertices, heights: Float32Array.from(this.#heights) };
  }
}

/** A little variety between blocks, so that a plain has a scale. @type {(x: number, y: number, z: number) => number} */
const grain = (x, y, z) =>
  0.97 + (Math.imul(Math.imul(x + 57 * z + 131 * y, 0x2c1b3c6d) >>> 9, 0x297a2d39) >>> 24) / 4000;

/**
 * @param {Blocks} blocks
 * @returns {{solid: Quads, clear: Quads, ground: number}} `ground` is the lowest place under the open sky
 */
export function mesh(blocks) {
  const { cells, palette, bottom, top } = blocks;
  const opaque = Uint8Array.from(palette, (block) => Number(isOpaque(block)));
  const looks = palette.map((block) => ({
    block,
    boxes: boxesOf(block),
    isClear: isClear(block),
    sides: block.state.includes("grass_block") ? TURF : block.colour,
  }));
  const strides = [top - bottom, 1, SIDE * (top - bottom)];
  const [solid, clear, corners] = [new Faces(), new Faces(), [1, 1, 1, 1]];
  const columnTops = new Int32Array(TILE * TILE).fill(top);

  for (let y = bottom; y < top; y++) {
    /** The palette index at an offset that is `rise` higher. @type {(index: number, rise: number) => number} */
    const read = (index, rise) => (y + rise < bottom || y + rise >= top ? 0 : cells[index]);
    for (let column = 0; column < TILE * TILE; column++) {
      const [x, z] = [column & 31, column >> 5];
      const index = cellIndex(blocks, x, y, z);
      if (!cells[index]) continue;
      if (opaque[cells[index]]) columnTops[column] = y;
      const look = looks[cells[index]];
      const boxes = look.block.shift ? placed(blocks, look.block, x, z).boxes : look.boxes;
      for (let face = 0; face < 6; face++) {
        const axis = face >> 1;
        const sign = face & 1 ? 1 : -1;
        const rise = axis === 1 ? sign : 0;
        const beyond = index + sign * strides[axis];
        const next = read(beyond, rise);
        if (opaque[next] && opaque[cells[index]]) continue;
        if (look.block.water && !palette[next].water && (face === UP || !opaque[next])) {
          const depth = palette[read(index + 1, 1)].water ? 1 : 0.875;
          clear.add([x, y, z], [0, 0, 0, 1, depth, 1], face, WATER, 1, 150, OPEN_CORNERS);
        }
        for (const box of boxes) {
          const isOuter = sign > 0 ? box[axis + 3] === 1 : box[axis] === 0;
          if (isOuter && (opaque[next] || (look.isClear && next === cells[index]))) continue;
          const isShadowed = opaque[cells[index]] && !look.block.lava;
          for (let i = 0; i < 4 && isShadowed; i++) {
            const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
            const [du, dv] = [((FACES[face][i] >> u) & 1) * 2 - 1, ((FACES[face][i] >> v) & 1) * 2 - 1];
            const [riseU, riseV] = [u === 1 ? du : 0, v === 1 ? dv : 0];
            const a = opaque[read(beyond + du * strides[u], rise + riseU)];
            const b = opaque[read(beyond + dv * strides[v], rise + riseV)];
            const both = opaque[read(beyond + du * strides[u] + dv * strides[v], rise + riseU + riseV)];
            corners[i] = SHADOWS[a && b ? 3 : a + b + both];
          }
          const [faces, colour] = [look.isClear ? clear : solid, face === UP ? look.block.colour : look.sides];
          faces.add(
            [x, y, z],
            box,
            face,
            colour,
            grain(x, y, z),
            look.isClear ? 120 : 255,
            isShadowed ? corners : OPEN_CORNERS,
          );
        }
      }
    }
  }
  return { solid: solid.quads, clear: clear.quads, ground: Math.min(...columnTops) };
}

/** The cut surface where a slice goes through the ground, darker than any floor. @type {(blocks: Blocks, slice: number) => Quads} */
export function cap(blocks, slice) {
  const [faces, opaque] = [new Faces(), blocks.palette.map(isOpaque)];
  for (let column = 0; column < TILE * TILE && slice > blocks.bottom && slice < blocks.top; column++) {
    const cell = [column & 31, slice - 1, column >> 5];
    const index = cellIndex(blocks, cell[0], cell[1], cell[2]);
    const [block, above] = [blocks.palette[blocks.cells[index]], blocks.cells[index + 1]];
    if (block.water && blocks.palette[above].water)
      faces.add(cell, [0, 0, 0, 1, 0.875, 1], UP, WATER, 1, 150, OPEN_CORNERS);
    const colour = block.colour.map((value, i) => value * 0.3 + [26, 30, 40][i]);
    for (const box of opaque[above] ? boxesOf(placed(blocks, block, cell[0], cell[2])) : []) {
      if (box[4] === 1) faces.add(cell, box, UP, colour, 1, 255, OPEN_CORNERS);
    }
  }
  return faces.quads;
}
