// Keeps a body on the line between waypoints. Paths graze corners and run along the edges of ledges, so the
// body neither turns early nor aims past the next waypoint. The waypoints must be computed with `steps`.
// The Java and Luanti clients have the same follower, and clients/steering.json holds all three to it.

import { bearing3, isFree, stroke } from "./flight.js";
import { FOOTHOLD, isLong, Leap } from "./leap.js";
import type { Body, Move, Point, Waypoint } from "./types.js";

export const STAND: Move = Object.freeze({ x: 0, z: 0, jump: false, climb: null, waypoint: null });

/** A rise or fall over this has a waypoint on each side. A lesser one has none, whatever the body's `stepHeight`. */
const STEP = 0.6;
/** How near a waypoint counts as on it, along the stretch and across it. */
const SHORT = 0.02;
const ASIDE = 0.2;
/** The body rejoins the line this far ahead. */
const LOOK_AHEAD = 0.4;
/** How far from a waypoint the body presses when it has yet to rise or fall to it. */
const PRESS = 0.1;
/** A side of the body this near a block boundary is taken to graze, or barely overlap, a block. */
const GRAZE = 0.06;
const TOUCH = 0.005;
/** A rise and fall, or a fall and rise, within this distance is a clipped corner, which a body slides past. */
const BLIP = 0.15;
/** Speed for each block left to go: a body brakes at once on the ground, and slowly in the air. */
const BRAKE_ON_GROUND = 12;
const BRAKE_IN_AIR = 4;
const CRAWL = 0.5;
/** A body jumps for a step when it is this near it. */
const JUMP_REACH = 0.8;
const LOST_ASIDE = 1.5;
/** A swimmer that goes down at this many times its speed has dived, and may plunge far below the line. */
const PLUNGE = 1.5;
/** Without progress, a body steps sideways, then hops, then gropes round in a circle, and then gives up. */
const SNAG_SECONDS = 0.3;
const HOP_SECONDS = 0.6;
const GROPE_SECONDS = 1.2;
const LOST_SECONDS = 4;
/** A body with a `stepHeight` under `STEP` hops sooner, since it meets rises that no waypoint tells of. */
const EARLY_HOP_SECONDS = 0.18;
/** In radians a second. */
const GROPE_RATE = 4;
/** Coming this much nearer the waypoint is progress. */
const GAIN = 0.05;

export interface Gait {
  speed: number;
  radius: number;
  stepHeight: number;
  takeoff: "rim" | "edge";
  /** Whether its feet must stay in the water. */
  aquatic: boolean;
}

/** A body's place relative to a stretch, as seen from above. */
export interface Bearing {
  /** The stretch's direction; zero if it is vertical. */
  dx: number;
  dz: number;
  length: number;
  /** What is left to go along it, and how far the body is beside it. */
  left: number;
  aside: number;
}

function bearing(from: Point, to: Point, at: Point): Bearing {
  const length = Math.hypot(to.x - from.x, to.z - from.z);
  const [x, z] = [to.x - at.x, to.z - at.z];
  if (length < 1e-6) return { dx: 0, dz: 0, length, left: 0, aside: Math.hypot(x, z) };
  const [dx, dz] = [(to.x - from.x) / length, (to.z - from.z) / length];
  return { dx, dz, length, left: x * dx + z * dz, aside: Math.abs(x * dz - z * dx) };
}

/**
 * Which way to press on one axis at a step. Steps are mostly at block boundaries, so a side that has just
 * cleared one moves further clear, and for a rise, a side that has just crossed one moves further over.
 */
function press(centre: number, radius: number, rising: boolean): number {
  const wish = (side: number): number => {
    const over = side * (centre + side * radius - Math.round(centre + side * radius));
    if (Math.abs(over) > GRAZE) return 0;
    return rising ? (over > 0 ? side : -side) : over < TOUCH ? -side : 0;
  };
  return Math.sign(wish(-1) + wish(1));
}

function withoutBlips(waypoints: Waypoint[]): Waypoint[] {
  const kept: Waypoint[] = [];
  for (const waypoint of waypoints) {
    const { x, y, z } = waypoint.position;
    for (let back = kept.length - 1; waypoint.action === "walk"; back--) {
      const earlier = kept[back];
      if (!earlier || Math.hypot(earlier.position.x - x, earlier.position.z - z) > BLIP) break;
      if (Math.abs(earlier.position.y - y) <= STEP) kept.length = back + 1;
      if (earlier.action !== "walk") break;
    }
    kept.push(waypoint);
  }
  return kept;
}

export class Steering {
  readonly #waypoints: Waypoint[];
  readonly #indices: Map<Waypoint | undefined, number>;
  readonly #gait: Gait;
  #leap: Leap | undefined;
  #plunged = false;
  #sunk = false;
  #next = 0;
  #nearest = Infinity;
  #stalled = 0;
  #height = -Infinity;
  #cameBy = { dx: 0, dz: 0 };
  /** The side of the line to keep to after a snag, until this much of the stretch is left. */
  #side = 0;
  #sideUntil = Infinity;

  constructor(waypoints: Waypoint[], gait: Gait) {
    this.#waypoints = withoutBlips(waypoints);
    this.#indices = new Map(waypoints.map((waypoint, index) => [waypoint, index]));
    // The server keeps waypoints this far from walls: the radius in its steps of 0.05.
    this.#gait = { ...gait, radius: Math.ceil((gait.radius - 0.001) * 20) / 20 };
  }

  /** The last waypoint that the body has passed. */
  get reached(): number {
    return this.#indices.get(this.#waypoints[this.#next - 1]) ?? 0;
  }

  steer(body: Body, seconds: number): Move | "arrived" | "lost" {
    for (;;) {
      const waypoint = this.#waypoints[this.#next];
      if (!waypoint) return "arrived";
      const from = (this.#waypoints[this.#next - 1] ?? waypoint).position;
      const way = bearing(from, waypoint.position, body.position);
      const after = this.#waypoints[this.#next + 1];
      // The start has no stretch of its own, and is reached in the manner of the first one.
      if (isFree(this.#next === 0 ? after : waypoint)) {
        const leg = { from, waypoint, after, stalled: this.#stalled, aquatic: this.#gait.aquatic };
        const velocity = stroke(leg, body.position, this.#gait.speed, seconds);
        if (velocity) {
          const lost = this.#isLost(body, waypoint, bearing3(from, waypoint.position, body.position).aside, seconds);
          return lost ? "lost" : { ...velocity, jump: false, climb: null, waypoint };
        }
      } else if (!this.#hasReached(body, waypoint, way)) {
        if (isLong(waypoint, way)) this.#leap ??= new Leap(from, waypoint, way, this.#gait);
        if (this.#leap?.isBacking) this.#nearest = Infinity;
        if (this.#isLost(body, waypoint, way.aside, seconds)) return "lost";
        return this.#leap?.steer(body, way, seconds) ?? this.#move(body, waypoint, way, seconds);
      }
      this.#leap = undefined;
      this.#cameBy = way;
      [this.#next, this.#nearest, this.#stalled, this.#sideUntil] = [this.#next + 1, Infinity, 0, Infinity];
    }
  }

  #hasReached(body: Body, waypoint: Waypoint, way: Bearing): boolean {
    if (way.left > SHORT || way.left < -2 * ASIDE || way.aside > ASIDE) return false;
    const rise = waypoint.position.y - body.position.y;
    const after = this.#waypoints[this.#next + 1];
    // A body that starts on a ladder has slid while it waited, and climbs on from where it is.
    if (this.#next === 0 && after?.action === "climb") return true;
    if (waypoint.action === "climb" || after?.action === "climb") return rise <= 0.01 && rise > -0.3;
    if (body.onGround || isFree(after)) return Math.abs(rise) <= STEP + 0.01;
    return rise <= 0 && rise > -STEP && after !== undefined && after.action !== "jump";
  }

  #isLost({ position: at }: Body, { position: to, action }: Waypoint, aside: number, seconds: number): boolean {
    if (action === "custom") return false;
    const distance = Math.hypot(to.x - at.x, to.z - at.z) + Math.abs(to.y - at.y);
    // Sinking through water or a cobweb is slow, but it ends.
    const sinking = at.y < this.#height && at.y > to.y;
    const plunging = action === "swim" && this.#height - at.y > PLUNGE * this.#gait.speed * seconds;
    this.#plunged = plunging || (this.#plunged && action === "swim" && aside > ASIDE);
    if (plunging) this.#nearest = Infinity;
    this.#height = at.y;
    if (distance < this.#nearest - GAIN) [this.#nearest, this.#stalled] = [distance, 0];
    else if (!sinking) this.#stalled += seconds;
    return this.#stalled > LOST_SECONDS || (this.#next > 0 && !this.#plunged && aside > LOST_ASIDE);
  }

  /** Where to head, relative to the body. */
  #aim({ position: at, onGround }: Body, waypoint: Waypoint, way: Bearing): [number, number] {
    const to = waypoint.position;
    const rise = to.y - at.y;
    const back = Math.max(0, way.left - LOOK_AHEAD);
    const [x, z] = [to.x - way.dx * back - at.x, to.z - way.dz * back - at.z];
    if (waypoint.action === "climb" && onGround && rise < -STEP) {
      // The body stands on the ladder's own top edge.
      return [x + PRESS * this.#cameBy.dx, z + PRESS * this.#cameBy.dz];
    }
    if (waypoint.action === "climb" || waypoint.action === "custom") return [x, z];
    if (this.#stalled > GROPE_SECONDS) {
      const angle = this.#stalled * GROPE_RATE;
      return [x + 1.5 * PRESS * Math.cos(angle), z + 1.5 * PRESS * Math.sin(angle)];
    }
    if (back === 0 && (rise > 0.01 || rise < -STEP)) {
      const [pressX, pressZ] = [press(to.x, this.#gait.radius, rise > 0), press(to.z, this.#gait.radius, rise > 0)];
      return [x + PRESS * (pressX || way.dx), z + PRESS * (pressZ || way.dz)];
    }
    // A corner has caught the body on one side of the line, so the other side is free.
    const toLine = x * way.dz - z * way.dx;
    if (this.#stalled > SNAG_SECONDS && way.left <= this.#sideUntil) {
      [this.#side, this.#sideUntil] = [Math.sign(toLine), way.left - LOOK_AHEAD];
    }
    if (way.left <= this.#sideUntil) return [x, z];
    const [sideX, sideZ] = [2 * PRESS * this.#side * way.dz, -2 * PRESS * this.#side * way.dx];
    return toLine * this.#side > 0 ? [sideX, sideZ] : [x + sideX, z + sideZ];
  }

  /** Whether a jump follows straight on, so that the body should keep its speed. */
  #isRunUp({ position, onGround }: Body, waypoint: Waypoint, way: Bearing): boolean {
    const after = this.#waypoints[this.#next + 1];
    if (after?.action !== "jump" || !onGround || way.left <= SHORT) return false;
    const leap = bearing(waypoint.position, after.position, position);
    return Math.abs(waypoint.position.y - position.y) < 0.01 && leap.dx * way.dx + leap.dz * way.dz > 0.9;
  }

  #move(body: Body, waypoint: Waypoint, way: Bearing, seconds: number): Move {
    const { position, onGround } = body;
    const { speed, radius, stepHeight, takeoff } = this.#gait;
    const [x, z] = this.#aim(body, waypoint, way);
    const aim = Math.hypot(x, z);
    const remaining = this.#isRunUp(body, waypoint, way) ? Infinity : Math.max(aim, way.left);
    const leaping = waypoint.action === "jump";
    const braked = CRAWL + remaining * (onGround || leaping ? BRAKE_ON_GROUND : BRAKE_IN_AIR);
    const scale = aim > 1e-9 ? Math.min(speed, braked, remaining / seconds) / aim : 0;
    const move = { x: x * scale, z: z * scale, waypoint };

    const rise = waypoint.position.y - position.y;
    if (waypoint.action === "climb") {
      // An opening in a wall may be hardly taller than the body, which then has to come down to its sill.
      const slack = this.#stalled > SNAG_SECONDS ? SHORT : ASIDE;
      // A vine may end at the height of the ledge, so a body that is to go up it starts rising as it gets on.
      const after = this.#waypoints[this.#next + 1];
      const mounting = onGround && rise > -ASIDE && after?.action === "climb" && after.position.y > position.y + STEP;
      return { ...move, jump: false, climb: rise > 0 || mounting ? 1 : rise < -slack ? -1 : 0 };
    }
    const atStep = way.left < JUMP_REACH && (!leaping || way.length < JUMP_REACH);
    const stepping = atStep && rise > (onGround ? stepHeight + TOUCH : 0);
    const offLedge = takeoff === "edge" || way.length - way.left > radius - FOOTHOLD;
    const takingOff = leaping && !this.#leap && offLedge && way.left > ASIDE;
    const hopping = onGround && this.#stalled > (stepHeight < STEP ? EARLY_HOP_SECONDS : HOP_SECONDS) && rise > -STEP;
    // A body that has slipped off a rim into deep water swims up to its stretch again.
    const depth = Math.min(rise, (this.#waypoints[this.#next - 1] ?? waypoint).position.y - position.y);
    this.#sunk = this.#sunk ? depth > 0 : depth > STEP && this.#stalled > HOP_SECONDS;
    return { ...move, jump: stepping || takingOff || hopping || this.#sunk, climb: null };
  }
}
