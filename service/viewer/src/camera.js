// A camera that turns round a target.

import { add, clamp, cross, dot, mix, subtract } from "./vector.js";

/** @import {Vector} from "./vector.js" */

/** The tangent of half the vertical field of view. */
export const SPREAD = Math.tan(Math.PI / 8);
const EDGE = 30_000_000;

export class Camera {
  /** @type {Vector} */ target = [0, 0, 0];
  /** @type {Vector} */ eye = [0, 0, 0];
  /** @type {Vector} */ forward = [0, 0, -1];
  /** @type {Vector} */ right = [1, 0, 0];
  /** @type {Vector} */ up = [0, 1, 0];
  yaw = 0;
  pitch = 0;
  distance = 1;
  aspect = 1;

  /** At a yaw of 0 it looks north, along -z. @param {Vector} target */
  set(target, yaw = this.yaw, pitch = this.pitch, distance = this.distance) {
    this.target = [clamp(target[0], -EDGE, EDGE), clamp(target[1], -2048, 2048), clamp(target[2], -EDGE, EDGE)];
    this.yaw = yaw % (2 * Math.PI);
    this.pitch = clamp(pitch, 0.02, Math.PI / 2);
    this.distance = clamp(distance, 2, 600);
    const level = Math.cos(this.pitch);
    this.forward = [-Math.sin(yaw) * level, -Math.sin(this.pitch), -Math.cos(yaw) * level];
    this.right = [Math.cos(yaw), 0, -Math.sin(yaw)];
    this.up = cross(this.right, this.forward);
    this.eye = add(this.target, this.forward, -this.distance);
  }

  get numbers() {
    return [...this.target, this.yaw, this.pitch, this.distance];
  }

  /** Moves by blocks: to the right, ahead on the ground plan, and up. @param {Vector} by */
  slide([right, ahead, up]) {
    this.set(add(add(this.target, this.right, right), [this.right[2] * ahead, up, -this.right[0] * ahead]));
  }

  /** Comes nearer or goes further, and keeps `anchor` in its place on the screen. @type {(factor: number, anchor: Vector) => void} */
  zoom(factor, anchor) {
    const distance = clamp(this.distance * factor, 2, 600);
    this.set(mix(anchor, this.target, distance / this.distance), this.yaw, this.pitch, distance);
  }

  /** The direction through a point of the screen, which runs from -1 to 1. @type {(x: number, y: number) => Vector} */
  ray(x, y) {
    return add(add(this.forward, this.right, x * SPREAD * this.aspect), this.up, y * SPREAD);
  }

  /** A point's place on the screen, and its depth. @param {Vector} point */
  project(point) {
    const offset = subtract(point, this.eye);
    const depth = dot(offset, this.forward);
    return [dot(offset, this.right) / (depth * SPREAD * this.aspect), dot(offset, this.up) / (depth * SPREAD), depth];
  }

  /** Whether a box may be on the screen. @type {(centre: Vector, half: Vector) => boolean} */
  sees(centre, half) {
    const offset = subtract(centre, this.eye);
    const isInside = (/** @type {Vector} */ normal) => dot(offset, normal) + dot(half, normal.map(Math.abs)) > 0;
    return [-1, 1].every(
      (sign) =>
        isInside(add(this.forward, this.right, sign / (SPREAD * this.aspect))) &&
        isInside(add(this.forward, this.up, sign / SPREAD)),
    );
  }

  /** From a point relative to the eye into clip space, column by column. */
  get matrix() {
    const [near, far] = [Math.max(this.distance / 50, 0.1), this.distance + 2000];
    const depth = (far + near) / (far - near);
    const column = (/** @type {number} */ i) => [
      this.right[i] / (SPREAD * this.aspect),
      this.up[i] / SPREAD,
      this.forward[i] * depth,
      this.forward[i],
    ];
    return [...column(0), ...column(1), ...column(2), 0, 0, (-2 * far * near) / (far - near), 0];
  }
}
