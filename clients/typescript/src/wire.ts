// The forms that values take in requests and answers.

import type { Options, Point, Waypoint } from "./types.js";

export type Triple = [number, number, number];
export type Fields = Record<string, unknown>;

export interface WireWaypoint extends Omit<Waypoint, "position"> {
  position: Triple;
}

/** Sizes that passed through a 32-bit float must not be rounded up by its error. */
const SLACK = 1e-4;

export const triple = ({ x, y, z }: Point): Triple => [x, y, z];
export const point = ([x, y, z]: Triple): Point => ({ x, y, z });
export const waypoint = (wire: WireWaypoint): Waypoint => ({ ...wire, position: point(wire.position) });

function roundUp(size: number | undefined, parts: number, least: number): number | undefined {
  return size !== undefined && size > 0 ? Math.max(least, Math.ceil(size * parts - SLACK) / parts) : size;
}

/** The server rounds to the nearest, and its promises hold for the rounded body: so round the safe way. */
export function rounded(options: Options = {}): Options {
  return {
    ...options,
    radius: roundUp(options.radius, 20, 0.1),
    height: roundUp(options.height, 10, 0.5),
    jumpHeight: options.jumpHeight && Math.floor(options.jumpHeight * 20 + SLACK) / 20,
  };
}

/** JSON would turn NaN into `null`, which means "absent". As a string, the server refuses it by name. */
export function encode(body: unknown): string {
  return JSON.stringify(body, (_, value: unknown) =>
    typeof value === "number" && !Number.isFinite(value) ? String(value) : value,
  );
}
