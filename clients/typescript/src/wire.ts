// The forms that values take in requests and answers.

import type { Options, Point, Waypoint } from "./types.js";

export type Triple = [number, number, number];
export type Fields = Record<string, unknown>;

export interface WireWaypoint extends Omit<Waypoint, "position"> {
  position: Triple;
}

/** The smallest body that the server takes. A smaller one fits wherever that does. */
const LEAST_RADIUS = 0.1;
const LEAST_HEIGHT = 0.5;

export const triple = ({ x, y, z }: Point): Triple => [x, y, z];
export const point = ([x, y, z]: Triple): Point => ({ x, y, z });
export const waypoint = (wire: WireWaypoint): Waypoint => ({ ...wire, position: point(wire.position) });

function atLeast(size: number | undefined, least: number): number | undefined {
  return size !== undefined && size > 0 ? Math.max(least, size) : size;
}

export function wireOptions(options: Options = {}): Options {
  return { ...options, radius: atLeast(options.radius, LEAST_RADIUS), height: atLeast(options.height, LEAST_HEIGHT) };
}

/** JSON would turn NaN into `null`, which means "absent". As a string, the server refuses it by name. */
export function encode(body: unknown): string {
  return JSON.stringify(body, (_, value: unknown) =>
    typeof value === "number" && !Number.isFinite(value) ? String(value) : value,
  );
}
