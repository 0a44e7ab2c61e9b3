export { section } from "./sections.js";
export { VoxnavError } from "./http.js";
export { World } from "./world.js";
export type { Agent } from "./agent.js";
export type { Tick, TickError } from "./crowd.js";
export type * from "./generated/schema.js";
export type { Path, Signal } from "./path.js";
export type { Walk } from "./walk.js";
export type * from "./types.js";
