// What the types must take and refuse. `npm run lint` compiles this, and nothing runs it.

import { World, type Options, type Point } from "voxnav";

declare const here: Point;
const world = new World({ name: "types" });
const bird: Options = { mode: "fly", smooth: true, terrain: { maxSlope: 20 }, costs: { water: "never", lava: Infinity } };

export const corners: Point[] | null = await world.find(here, [here, here], { ...bird, within: 2 });
export const hit: Point | null = (await world.raycast(here, here)).hit;
await world.create(bird).compute(here, [here], { within: 2 });
world.walkTo([here], { ...bird, within: 2, speed: 8 });
world.setPart("cart", { position: here, size: here, rotation: [0, 0, 0, 1] });
world.setAgent("bird", { position: here, canFly: true, options: bird }).flee("cat", { distance: 8 });

// @ts-expect-error There is no such mode.
await world.find(here, here, { mode: "dig" });
// @ts-expect-error A ray has no `within`.
await world.raycast(here, here, { within: 2 });
