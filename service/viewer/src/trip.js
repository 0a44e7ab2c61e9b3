// Asks for the path between the chosen ends, and why it fails, and draws both.

import { CULPRIT, OUTDATED, START, TARGET, WHITE, colourOf, faded } from "./colours.js";
import { Shapes, bodyCorners, cellCorners } from "./shapes.js";
import { distance, raised } from "./vector.js";

/** @import {Api} from "./api.js" */
/** @import {Shelf} from "./gl.js" */
/** @import {Options, State} from "./state.js" */
/** @import {Vector} from "./vector.js" */

/**
 * @typedef {{position: Vector, action: string, label: string | null}} Waypoint
 *
 * @typedef {object} Path
 * @property {string} status
 * @property {Waypoint[]} waypoints
 * @property {number} length
 * @property {number} cost
 * @property {number} tilesBuilt
 * @property {string[]} [warnings]
 *
 * @typedef {object} Explanation
 * @property {string} reason
 * @property {Vector | null} at
 * @property {Vector | null} from
 * @property {Vector | null} to
 * @property {{at: Vector, state: string} | null} block
 * @property {string} [part]
 * @property {Options | null} remedy
 * @property {boolean} [cutShort]
 *
 * @typedef {object} Outcome
 * @property {Path} path
 * @property {Waypoint[]} course the same, in steps short enough to follow the floor
 * @property {number} milliseconds
 * @property {Explanation} [why]
 * @property {boolean} [isOutdated] the world may have changed, and no new plan has come
 */

/** Gives the outcome, and then again with its explanation. @type {(api: Api, state: State, signal: AbortSignal) => AsyncGenerator<Outcome>} */
export async function* plan(api, { from, to, options }, signal) {
  performance.clearResourceTimings();
  const started = performance.now();
  /** @type {Path} */
  const path = await api.json("compute", { from, to, options }, signal);
  // The browser's own record leaves out the time that this thread spent drawing.
  const record = performance.getEntriesByType("resource").findLast(({ name }) => name.endsWith("/compute"));
  const milliseconds = record?.duration ?? performance.now() - started;
  const fine = { ...options, spacing: Math.max(0.5, path.length / 4000) };
  /** @type {Path} */
  const course = path.waypoints.length > 1 ? await api.json("compute", { from, to, options: fine }, signal) : path;
  const outcome = { path, course: course.waypoints, milliseconds };
  yield outcome;
  if (path.status !== "success") yield { ...outcome, why: await api.json("explain", { from, to, options }, signal) };
}

/** @type {(overlay: Shelf, state: State, outcome: Outcome | null) => void} */
export function drawTrip(overlay, { from, to, options }, outcome) {
  const shapes = new Shapes(from ?? to ?? undefined);
  const [radius, height] = [Number(options.radius ?? 0.3), Number(options.height ?? 1.8)];
  const course = outcome?.course ?? [];
  for (let i = 1; i < course.length; i++) {
    const [a, b] = [course[i - 1], course[i]].map(({ position }) => raised(position, 0.12));
    const { action } = course[i];
    const colour = outcome?.isOutdated ? OUTDATED : colourOf(action);
    if (action === "jump") shapes.arc(a, b, 0.7, colour, 4);
    else if (action === "custom") shapes.arc(a, b, Math.min(distance(a, b) / 6, 12), colour, 4, 24);
    else shapes.line(a, b, colour, 4);
  }
  for (const { position } of outcome?.path.waypoints ?? []) shapes.box(bodyCorners(position, 0.12, 0.26), WHITE);

  const end = outcome?.path.status === "success" ? course.at(-1)?.position : outcome?.why?.to;
  for (const { feet, colour } of [
    { feet: course[0]?.position ?? from, colour: START },
    { feet: end ?? to, colour: TARGET },
  ]) {
    if (!feet) continue;
    shapes.box(bodyCorners(feet, radius, height), faded(colour, 0.9));
    shapes.line(raised(feet, height), raised(feet, height + 3), colour, 3);
    shapes.line(raised(feet, height + 3), raised(feet, height + 3.01), colour, 12);
  }
  const { at, block } = outcome?.why ?? {};
  if (at) shapes.frame(bodyCorners(at, radius, height), colourOf("door"), 2);
  if (block) {
    shapes.box(cellCorners(block.at), faded(CULPRIT, 0.55));
    shapes.frame(cellCorners(block.at), CULPRIT, 3);
  }
  overlay.put(shapes.origin, { path: shapes.lines, bodies: shapes.panels });
}
