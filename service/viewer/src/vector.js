// Points and directions. They are doubles, so they are exact enough anywhere in a world.

/** @typedef {readonly number[]} Vector x, y and z */

/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const mix = (a, b, share) => add(a, subtract(b, a), share);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vector, b: Vector) => number} */
export const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

/** @type {(a: Vector, by: number) => Vector} */
export const raised = (a, by) => [a[0], a[1] + by, a[2]];

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * @param {Vector} point
 * @param {readonly number[]} quaternion x, y, z and w, of length 1
 */
export function rotated(point, quaternion) {
  const turn = cross(quaternion, point);
  return add(add(point, turn, 2 * quaternion[3]), cross(quaternion, turn), 2);
}

/** @type {(value: number, decimals?: number) => number} */
export const rounded = (value, decimals = 2) => Number(value.toFixed(decimals));

/** @type {(point: Vector) => string} */
export const written = (point) => point.map((value) => rounded(value)).join(", ");

/**
 * Reads exactly `count` numbers, with commas, spaces, slashes or brackets, and after the "XYZ:" of Minecraft's F3 screen.
 * @param {string | null} text
 * @returns {number[] | null}
 */
export function numbersIn(text, count = 3) {
  const numbers = (text ?? "")
    .replace(/^\s*xyz:/i, "")
    .split(/[\s,/[\]()]+/)
    .filter(Boolean)
    .map(Number);
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : null;
}
