// Turns the mouse, fingers and keys into moves of the camera and clicks.

import { SPREAD } from "./camera.js";

/** @import {Camera} from "./camera.js" */
/** @import {Vector} from "./vector.js" */

/**
 * A point of the screen runs from -1 to 1.
 * @typedef {object} Listener
 * @property {() => void} moved
 * @property {(at: number[] | null) => void} hovered
 * @property {(at: number[], isShifted: boolean) => void} clicked
 * @property {(at: number[]) => Vector | undefined} pointAt
 * @property {(key: string) => void} pressed
 */

/** A pointer that moves fewer pixels than this has clicked. */
const STEADY = 5;
/** Right, ahead and up, by the key's place on the keyboard. */
const MOVES = new Map([
  ["KeyW", [0, 1, 0]],
  ["KeyS", [0, -1, 0]],
  ["KeyA", [-1, 0, 0]],
  ["KeyD", [1, 0, 0]],
  ["ArrowUp", [0, 1, 0]],
  ["ArrowDown", [0, -1, 0]],
  ["ArrowLeft", [-1, 0, 0]],
  ["ArrowRight", [1, 0, 0]],
  ["KeyE", [0, 0, 1]],
  ["KeyQ", [0, 0, -1]],
]);

export class Controls {
  /** @type {Map<number, PointerEvent>} */ #pointers = new Map();
  /** @type {Set<string>} */ #held = new Set();
  #travelled = 0;
  /** Whether the pointer, and not Tab, put the focus where it is. */
  #isFocusByPointer = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {Listener} listener
   */
  constructor(canvas, camera, listener) {
    this.canvas = canvas;
    this.camera = camera;
    this.listener = listener;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
      this.#travelled = this.#pointers.size > 1 ? STEADY : 0;
    };
    canvas.onpointermove = (event) => this.#drag(event);
    canvas.onpointerup = (event) => {
      const isClick = this.#pointers.delete(event.pointerId) && this.#travelled < STEADY && event.button === 0;
      if (isClick) listener.clicked(this.#place(event), event.shiftKey);
    };
    canvas.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    canvas.onpointerleave = () => listener.hovered(null);
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    addEventListener("pointerdown", () => (this.#isFocusByPointer = true));
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
  }

  /** Moves the camera by the keys that are down. @param {number} seconds */
  advance(seconds) {
    const speed = (8 + this.camera.distance * 0.8) * seconds;
    for (const key of this.#held) this.camera.slide((MOVES.get(key) ?? [0, 0, 0]).map((value) => value * speed));
    if (this.#held.size) this.listener.moved();
  }

  /** @param {MouseEvent} event */
  #place(event) {
    return [(event.clientX / this.canvas.clientWidth) * 2 - 1, 1 - (event.clientY / this.canvas.clientHeight) * 2];
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const [before, camera] = [this.#pointers.get(event.pointerId), this.camera];
    if (!before) return this.listener.hovered(this.#place(event));
    const other = [...this.#pointers.values()].find((pointer) => pointer !== before);
    const [x, y] = [event.clientX - before.clientX, event.clientY - before.clientY];
    this.#pointers.set(event.pointerId, event);
    this.#travelled += Math.hypot(x, y);
    if (this.#travelled < STEADY) return;
    if (other || event.buttons > 1 || event.shiftKey) {
      const pixel = (2 * SPREAD * camera.distance) / this.canvas.clientHeight / this.#pointers.size;
      camera.slide([-x * pixel, (y * pixel) / Math.max(Math.sin(camera.pitch), 0.3), 0]);
    } else {
      camera.set(camera.target, camera.yaw - x * 0.006, camera.pitch + y * 0.006);
    }
    if (other) {
      const gap = (/** @type {PointerEvent} */ one) =>
        Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) + 1;
      camera.zoom(gap(before) / gap(event), camera.target);
    }
    this.listener.moved();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.camera.zoom(Math.exp(pixels * 0.0015), this.listener.pointAt(this.#place(event)) ?? this.camera.target);
    this.listener.moved();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const within = (/** @type {string} */ selector) =>
      event.target instanceof Element && event.target.matches(selector);
    const isTyping = within("dialog *, input:not([type=checkbox], [type=radio], [type=range])");
    if (event.key === "Tab") this.#isFocusByPointer = false;
    if (isTyping || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    if (within("select")) {
      // A drop-down keeps the focus after a choice, and would take W for "walk". Arrows are its own after Tab.
      const isArrow = event.code.startsWith("Arrow");
      const isOurs = isArrow ? this.#isFocusByPointer : /^\S$/.test(event.key);
      if (!isOurs || (CSS.supports("selector(:open)") && within(":open"))) return;
      event.preventDefault();
      this.canvas.focus();
    }
    if (!MOVES.has(event.code)) return this.listener.pressed(event.key);
    if (event.code.startsWith("Arrow") && within("input")) return;
    this.#held.add(event.code);
    this.listener.moved();
  }
}
