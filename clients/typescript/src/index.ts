export { section } from "./sections.js";
export { VoxnavError } from "./http.js";
export { World } from "./world.js";
export type { Path, Signal } from "./path.js";
export type { Walk } from "./walk.js";
export type * from "./types.js";
