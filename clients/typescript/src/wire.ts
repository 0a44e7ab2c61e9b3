// The forms that values take in requests and answers. A point is `{x, y, z}` here, and a list there.

import type { Options } from "./generated/schema.js";
import { LEAST } from "./generated/tables.js";
import type { Point } from "./types.js";

export type Triple = [number, number, number];
export type Fields = Record<string, unknown>;

type Kind = "position" | "block" | "vector" | "options";
/** Where in a value the points and options are. The key `*` stands for every item of a list or map. */
export type Shape = Kind | { [field: string]: Shape };

/** A request: its optional fields other than `options`, and its shape. */
export interface Form {
  optional: string[];
  request: Shape;
}

export interface Route extends Form {
  method: string;
  path: string;
  batched: boolean;
  listsMissing: boolean;
  answer: Shape;
}

export const triple = ({ x, y, z }: Point): Triple => [x, y, z];
export const point = ([x, y, z]: Triple): Point => ({ x, y, z });

/** A body below the server's least size fits wherever that does. */
function atLeast(size: number | undefined, least: number): number | undefined {
  return size !== undefined && size > 0 ? Math.max(least, size) : size;
}

export function wireOptions(options: Options = {}): Options {
  const { radius, height, ...others } = structuredClone({ ...options });
  return {
    ...others,
    ...(radius !== undefined && { radius: atLeast(radius, LEAST.radius) }),
    ...(height !== undefined && { height: atLeast(height, LEAST.height) }),
  };
}

function convert(value: unknown, shape: Shape | undefined, leaf: (value: object, kind: Kind) => unknown): unknown {
  if (shape === undefined || typeof value !== "object" || value === null) return value;
  if (typeof shape === "string") {
    const isList = Array.isArray(value) && typeof value[0] !== "number";
    return isList ? value.map((item) => convert(item, shape, leaf)) : leaf(value, shape);
  }
  if (Array.isArray(value)) return value.map((item) => convert(item, shape["*"], leaf));
  const inner = (name: string): Shape | undefined => (Object.hasOwn(shape, name) ? shape[name] : shape["*"]);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, convert(item, inner(name), leaf)]));
}

export function toWire(value: object, shape: Shape): Fields {
  return convert(value, shape, (leaf, kind) => {
    if (kind === "options") return wireOptions(leaf);
    return Array.isArray(leaf) ? [...(leaf as Triple)] : triple(leaf as Point);
  }) as Fields;
}

export function fromWire<Value>(value: unknown, shape: Shape): Value {
  return convert(value, shape, (leaf) => (Array.isArray(leaf) ? point(leaf as Triple) : leaf)) as Value;
}

/** Parts a function's last argument into the fields that `names` lists, and the rest. */
export function split(given: object, names: string[]): { own: Fields; rest: Fields } {
  const entries = Object.entries(given);
  return {
    own: Object.fromEntries(entries.filter(([name]) => names.includes(name))),
    rest: Object.fromEntries(entries.filter(([name]) => !names.includes(name))),
  };
}

/** What is not one of the request's own fields goes as an option, which the server refuses by name if it is none. */
export function requestBody(form: Form, fields: object, parameters: object = {}): Fields {
  const { own, rest } = split(parameters, form.optional);
  return toWire({ ...fields, ...own, ...(Object.keys(rest).length > 0 && { options: rest }) }, form.request);
}

/** JSON would turn NaN into `null`, which means "absent". As a string, the server refuses it by name. */
export function encode(body: unknown): string {
  return JSON.stringify(body, (_, value: unknown) =>
    typeof value === "number" && !Number.isFinite(value) ? String(value) : value,
  );
}
