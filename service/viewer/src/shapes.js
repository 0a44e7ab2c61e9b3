// Collects panels and lines, for all that is drawn over the blocks.

import { shaded } from "./colours.js";
import { add, mix, raised, rotated } from "./vector.js";

/** @import {Colour} from "./colours.js" */
/** @import {Kind, Quads} from "./gl.js" */
/** @import {Vector} from "./vector.js" */

/** @typedef {{height: number, numbers: number[], colour: Colour}} Item */

/** The corners of each face of a box, as bits for x, y and z, anticlockwise from outside. West, east, down, up, north, south. */
export const FACES = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
];
export const LIGHTS = [0.72, 0.66, 0.5, 1, 0.6, 0.84];

/** @type {(centre: Vector, half: Vector, rotation?: readonly number[]) => Vector[]} */
export function boxCorners(centre, half, rotation = [0, 0, 0, 1]) {
  const corner = (/** @type {number} */ bits) => half.map((reach, axis) => ((bits >> axis) & 1 ? reach : -reach));
  return Array.from({ length: 8 }, (_, bits) => add(centre, rotated(corner(bits), rotation)));
}

/** @type {(feet: Vector, radius: number, height: number) => Vector[]} */
export const bodyCorners = (feet, radius, height) => boxCorners(raised(feet, height / 2), [radius, height / 2, radius]);

/** @type {(cell: Vector) => Vector[]} */
export const cellCorners = (cell) => boxCorners(add(cell, [0.5, 0.5, 0.5]), [0.51, 0.51, 0.51]);

export class Shapes {
  /** @type {Item[]} */ #panels = [];
  /** @type {Item[]} */ #lines = [];

  /** @param {Vector} origin is taken from every point */
  constructor(origin = [0, 0, 0]) {
    this.origin = origin;
  }

  /** @param {Vector[]} points */
  #local(points) {
    const numbers = [];
    for (const point of points)
      numbers.push(point[0] - this.origin[0], point[1] - this.origin[1], point[2] - this.origin[2]);
    return numbers;
  }

  /** @type {(corners: Vector[], colour: Colour, height?: number) => void} */
  panel(corners, colour, height = corners[0][1]) {
    this.#panels.push({ height, numbers: this.#local(corners), colour });
  }

  /** @type {(min: number[], max: number[], y: number, colour: Colour) => void} */
  floor([x0, z0], [x1, z1], y, colour) {
    this.panel(
      [
        [x0, y, z0],
        [x0, y, z1],
        [x1, y, z1],
        [x1, y, z0],
      ],
      colour,
    );
  }

  /** @type {(corners: Vector[], colour: Colour) => void} */
  box(corners, colour) {
    const height = Math.min(...corners.map((corner) => corner[1]));
    FACES.forEach((face, i) =>
      this.panel(
        face.map((bits) => corners[bits]),
        shaded(colour, LIGHTS[i]),
        height,
      ),
    );
  }

  /** The width is in pixels. @type {(from: Vector, to: Vector, colour: Colour, width: number) => void} */
  line(from, to, colour, width) {
    const numbers = this.#local([from, to]);
    numbers.splice(3, 0, width / 2);
    this.#lines.push({ height: Math.min(from[1], to[1]), numbers, colour });
  }

  /** @type {(corners: Vector[], colour: Colour, width: number) => void} */
  frame(corners, colour, width) {
    corners.forEach((corner, bits) => {
      for (const axis of [1, 2, 4]) if (!(bits & axis)) this.line(corner, corners[bits | axis], colour, width);
    });
  }

  /** @type {(from: Vector, to: Vector, rise: number, colour: Colour, width: number, pieces?: number) => void} */
  arc(from, to, rise, colour, width, pieces = 6) {
    const point = (/** @type {number} */ share) => raised(mix(from, to, share), 4 * rise * share * (1 - share));
    for (let i = 0; i < pieces; i++) this.line(point(i / pieces), point((i + 1) / pieces), colour, width);
  }

  get panels() {
    return pack("panels", this.#panels, 3);
  }

  get lines() {
    return pack("lines", this.#lines, 7);
  }
}

/** A vertex is some floats and a colour. A line's four vertices are alike. @type {(kind: Kind, items: Item[], floats: number) => Quads} */
function pack(kind, items, floats) {
  items.sort((a, b) => a.height - b.height);
  const numbers = new Float32Array(items.length * 4 * (floats + 1));
  const bytes = new Uint8ClampedArray(numbers.buffer);
  let at = 0;
  for (const { numbers: values, colour } of items) {
    for (let corner = 0; corner < 4; corner++, at++) {
      for (let i = 0; i < floats; i++) numbers[at++] = values[(corner * floats + i) % values.length];
      for (let i = 0; i < 4; i++) bytes[at * 4 + i] = colour[i] ?? 255;
    }
  }
  return { kind, vertices: numbers.buffer, heights: Float32Array.from(items, (item) => item.height) };
}
