// Steers a long jump: the run-up, the takeoff and the flight. A short one needs none of this, and is taken in stride.

import type { Bearing, Gait } from "./steering.js";
import type { Body, Move, Point, Waypoint } from "./types.js";

/** A jump is long from this distance between its ends. */
const LONG = 1.6;
/** How long a Minecraft player is in the air on the way to a floor of the same height, and to a higher one. */
const LEVEL_SECONDS = 0.5;
const RISING_SECONDS = 0.35;
/**
 * A run-up starts this far before the body's rim leaves the ledge. A Minecraft player who sprints from there has a last
 * foothold after three ticks, and takes off a whole stride beyond it.
 */
const RUN_UP = 0.605;
/** A body with momentum needs no run-up for a jump up to this long, if it is this near the line. */
const STANDING_JUMP = 3.4;
const ON_LINE = 0.02;
/** The run-up begins once the body has been at its start for this long, or has tried to get there for this long. */
const SETTLE_SECONDS = 0.12;
const BACKING_SECONDS = 0.8;
/** The body takes off with this much of its rim left on the ledge. Under a low ceiling an earlier jump falls short. */
export const FOOTHOLD = 0.01;
/** The body rejoins the line this far ahead. */
const LOOK_AHEAD = 0.8;
/** In water a jump is a swim, this far above its higher end for each block left to go, until `NEAR` is left. */
const GLIDE = 0.3;
const NEAR = 0.2;
/** Speed for each block left to go. */
const BRAKE = 12;

export const isLong = (waypoint: Waypoint, way: Bearing): boolean => waypoint.action === "jump" && way.length > LONG;

export class Leap {
  readonly #waypoint: Waypoint;
  readonly #gait: Gait;
  readonly #pace: number;
  /** The height of the higher end. */
  readonly #top: number;
  /** How far along the stretch the body's rim leaves the ledge. */
  readonly #rim: number;
  #phase: "backing" | "running" | "flying" | "landed";
  #backed = 0;
  #settled = 0;

  constructor(from: Point, waypoint: Waypoint, way: Bearing, gait: Gait) {
    this.#waypoint = waypoint;
    this.#gait = gait;
    this.#top = Math.max(from.y, waypoint.position.y);
    this.#pace = Math.max(gait.speed, way.length / (this.#top > from.y + 0.01 ? RISING_SECONDS : LEVEL_SECONDS));
    this.#rim = gait.radius / Math.max(Math.abs(way.dx), Math.abs(way.dz));
    const needsRunUp = gait.takeoff === "rim" && (way.length > STANDING_JUMP || way.aside > ON_LINE);
    this.#phase = needsRunUp ? "backing" : "running";
  }

  /** Whether the body is going away from the waypoint on purpose. */
  get isBacking(): boolean {
    return this.#phase === "backing";
  }

  /** `undefined` once the body has come down, wherever that is. */
  steer({ position: at, onGround }: Body, way: Bearing, seconds: number): Move | undefined {
    const waypoint = this.#waypoint;
    const head = (left: number, pace: number): Move => {
      const [x, z] = [waypoint.position.x - way.dx * left - at.x, waypoint.position.z - way.dz * left - at.z];
      const scale = pace / Math.max(Math.hypot(x, z), 1e-9);
      return { x: x * scale, z: z * scale, jump: false, climb: null, waypoint };
    };
    const braked = (pace: number, distance: number): number => Math.min(pace, distance * Math.min(BRAKE, 1 / seconds));

    if (this.#phase === "backing") {
      // No further back than its rim reaches, since nothing is known of the floor there.
      const start = way.length + Math.max(0, Math.min(this.#rim, RUN_UP - this.#rim));
      const distance = Math.hypot(start - way.left, way.aside);
      this.#settled = distance <= ON_LINE ? this.#settled + seconds : 0;
      this.#backed += seconds;
      if (this.#settled < SETTLE_SECONDS && this.#backed < BACKING_SECONDS) {
        return head(start, this.#settled > 0 ? 0 : braked(this.#gait.speed, distance));
      }
      this.#phase = "running";
    }
    const offLedge = this.#gait.takeoff === "edge" || way.length - way.left > this.#rim - FOOTHOLD;
    if (this.#phase === "running" && !onGround && offLedge) this.#phase = "flying";
    if (this.#phase === "flying" && onGround) this.#phase = "landed";
    if (this.#phase === "landed") return undefined;

    const isLow = at.y < (way.left > NEAR ? this.#top + GLIDE * way.left : waypoint.position.y);
    const move = head(Math.max(0, way.left - LOOK_AHEAD), braked(this.#pace, Math.hypot(way.left, way.aside)));
    return { ...move, jump: this.#phase === "running" ? offLedge : isLow, sprint: true };
  }
}
