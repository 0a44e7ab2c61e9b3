// The chunks that go ahead of a request whose answer cannot say which ones it lacked.

import type { Mirror } from "./mirror.js";
import type { Fields, Triple } from "./wire.js";

/** Chunks are sent this far round each place, and at most `FURTHEST` from a request's first place. */
const NEAR = 16;
const FURTHEST = 256;

export const chunkOf = (coordinate: number): number => Math.floor(coordinate / 16);

/** Anything else is left for the server to refuse. */
const isPlace = (value: unknown): value is Triple =>
  Array.isArray(value) && value.length === 3 && value.every((each) => Math.abs(each as number) <= 3e7);

function offerAround(mirror: Mirror, x: number, z: number, reach: { x: number; z: number }): void {
  const [reachX, reachZ] = [Math.min(reach.x, FURTHEST), Math.min(reach.z, FURTHEST)];
  for (let chunkX = chunkOf(x - reachX); chunkX <= chunkOf(x + reachX); chunkX++) {
    for (let chunkZ = chunkOf(z - reachZ); chunkZ <= chunkOf(z + reachZ); chunkZ++) mirror.offer(chunkX, chunkZ);
  }
}

/** Queues the chunks under a request's box; or those round its first place, and on the lines to its others. */
export function foresee(mirror: Mirror, { min, max, from, position, near, to, threat, toward, radius }: Fields): void {
  if (!mirror.hasSource) return;
  if (isPlace(min) && isPlace(max)) {
    const half = { x: Math.abs(max[0] - min[0]) / 2, z: Math.abs(max[2] - min[2]) / 2 };
    offerAround(mirror, (min[0] + max[0]) / 2, (min[2] + max[2]) / 2, half);
  }
  const start = from ?? position ?? near;
  if (!isPlace(start)) return;
  const reach = typeof radius === "number" && radius > NEAR ? radius : NEAR;
  offerAround(mirror, start[0], start[2], { x: reach, z: reach });
  for (const end of [to, threat, toward, ...(Array.isArray(to) ? (to as unknown[]) : [])].filter(isPlace)) {
    const [dx, dz] = [end[0] - start[0], end[2] - start[2]];
    const length = Math.hypot(dx, dz);
    for (let gone = NEAR; gone < Math.min(length, FURTHEST) + NEAR && length > 0; gone += NEAR) {
      const share = Math.min(1, gone / length);
      offerAround(mirror, start[0] + dx * share, start[2] + dz * share, { x: NEAR, z: NEAR });
    }
  }
}
