// Steers along a stretch of flight or swimming, where the body's velocity is free in three dimensions.

import type { Point, Waypoint } from "./types.js";

/** How near a waypoint counts as on it, along the stretch and across it. */
const SHORT = 0.02;
const ASIDE = 0.2;
/** A body that floats lower than the line has reached a waypoint from this far below, once it gets no nearer. */
const DRAUGHT = 0.6;
/** The cosine of the sharpest turn that is taken at full speed. */
const GENTLE = 0.9;
/** Before any other, the speed is `CRAWL`, plus `BRAKE` for each block left to go. */
const BRAKE = 4;
const CRAWL = 0.5;
/** How far a swimmer presses against the bank as it rises, and a snagged body to each side in turn. */
const PRESS = 0.1;
const SNAG_SECONDS = 0.3;
/** Only a rise of at most this is taken for a bank, and pressed against for at most this long in vain. */
const BANK = 1.2;
const BANK_SECONDS = 1.2;
/** In radians a second. */
const GROPE_RATE = 4;

/** The stretch that ends at `waypoint`, and for how many seconds the body has got no nearer. */
export interface Leg {
  from: Point;
  waypoint: Waypoint;
  after: Waypoint | undefined;
  stalled: number;
  /** Whether the feet must stay in the water. */
  aquatic: boolean;
}

/** A body's place relative to a stretch: its direction, or zero; what is left of it; and how far off the line it is. */
interface Bearing3 {
  direction: Point;
  length: number;
  left: number;
  aside: number;
}

const plus = (a: Point, b: Point, times: number): Point => ({
  x: a.x + b.x * times,
  y: a.y + b.y * times,
  z: a.z + b.z * times,
});
const dot = (a: Point, b: Point): number => a.x * b.x + a.y * b.y + a.z * b.z;
const size = (a: Point): number => Math.sqrt(dot(a, a));
const ZERO = { x: 0, y: 0, z: 0 };

export const isFree = (waypoint: Waypoint | undefined): boolean =>
  waypoint?.action === "fly" || waypoint?.action === "swim";

export function bearing3(from: Point, to: Point, at: Point): Bearing3 {
  const [line, rest] = [plus(to, from, -1), plus(to, at, -1)];
  const length = size(line);
  const direction = length < 1e-6 ? ZERO : plus(ZERO, line, 1 / length);
  const left = dot(rest, direction);
  return { direction, length, left, aside: size(plus(rest, direction, -left)) };
}

/** The velocity for this tick, or `undefined` if the body has reached the waypoint. */
export function stroke({ from, waypoint, after, stalled, aquatic }: Leg, at: Point, speed: number, seconds: number) {
  const to = waypoint.position;
  const way = bearing3(from, to, at);
  const onward = bearing3(to, after?.position ?? to, at);
  const gentle = isFree(after) && dot(way.direction, onward.direction) > GENTLE;
  if (way.left <= SHORT && (gentle || (way.left > -2 * ASIDE && way.aside <= ASIDE))) return undefined;
  const rise = to.y - at.y;
  if (Math.hypot(to.x - at.x, to.z - at.z) <= ASIDE && rise > 0) {
    // It has fallen in where it was to sink, or floats as high as it can.
    if (onward.direction.y < -GENTLE) return undefined;
    if (waypoint.action === "swim" && stalled > SNAG_SECONDS && rise <= DRAUGHT) return undefined;
  }

  const pace = gentle ? speed : Math.min(speed, CRAWL + BRAKE * size(plus(to, at, -1)));
  // It aims one tick ahead on the line, so that it is on the line after that tick: an opening may fit it exactly.
  const short = Math.min(way.left, way.length) - pace * seconds;
  let aim = plus(to, way.direction, -Math.max(0, short));
  if (gentle && short < 0) aim = plus(to, onward.direction, Math.min(-short, onward.length));
  const atBank = way.direction.y > GENTLE && way.length <= BANK && Math.abs(onward.direction.y) < 1e-6;
  if (waypoint.action === "swim" && !aquatic && atBank && stalled <= BANK_SECONDS) {
    aim = plus(aim, onward.direction, PRESS);
  } else if (stalled > SNAG_SECONDS) {
    const angle = stalled * GROPE_RATE;
    aim = plus(aim, { x: Math.cos(angle), y: Math.sin(angle / 2), z: Math.sin(angle) }, PRESS);
  }
  if (aquatic) aim.y = Math.min(aim.y, Math.max(from.y, to.y, gentle && after ? after.position.y : to.y));
  const offset = plus(aim, at, -1);
  return plus(ZERO, offset, Math.min(1 / seconds, pace / Math.max(size(offset), 1e-9)));
}
