// Walks seeded trips through saves under prismarine-physics, and counts the bodies that arrive.
//
//   VOXNAV=BINARY node proof/trips.js [--trips 500] [--seed 1] [--max-gap 1] [--style natural] [--trace TRIP] SAVE...
//
// With a `--max-gap` over 1, only trips that have a long jump are walked. `pillars` in place of a save is a
// generated field of pillars, where nearly every move is a jump.

import { basename } from "node:path";
import { parseArgs } from "node:util";
import { Vec3 } from "vec3";
import { World } from "voxnav";
import { serve } from "../test/server.js";
import { Pillars } from "./pillars.js";
import { play } from "./player.js";
import { Save } from "./save.js";

const RADIUS = 64;
const SHORTEST = 16;
/** A body has arrived if it ends this near the target, on the ground plan and in height. */
const NEAR = { plan: 0.5, height: 0.61 };
/** Ten times what a walk takes: a player sinks through water at half a block a second. */
const TICKS_A_BLOCK = 50;
const GOAL = 0.99;
const COUNTS = ["trips", "arrived", "onFirstPlan", "inLava", "longJumps", "blocks", "ticks"];
/** A jump is long if its ends are further apart than this on x or on z, which no gap of a `maxGap` of 1 is. */
const LONG_JUMP = 1.5;
/** Targets that are tried from one start, whose tiles are built by then. */
const TARGETS = 8;

function generator(seed) {
  let state = seed >>> 0;
  return (bound) => {
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) % bound;
  };
}

/** The heights in a column, from the top, at which two free blocks lie over a solid one. */
function floors(save, x, z) {
  const solid = (y) => save.getBlock(new Vec3(x, y, z)).shapes.length > 0;
  return Array.from({ length: 380 }, (_, i) => 317 - i).filter((y) => solid(y - 1) && !solid(y) && !solid(y + 1));
}

function longJumps(waypoints) {
  const span = (index, axis) => Math.abs(waypoints[index].position[axis] - waypoints[index - 1].position[axis]);
  const isLong = (index) => Math.max(span(index, 0), span(index, 2)) > LONG_JUMP;
  return waypoints.filter(({ action }, index) => action === "jump" && isLong(index));
}

/** Half the trips start on a column's top floor, and half on any of its floors, caves included. */
async function draw({ save, world }, random) {
  const onTop = random(2) === 0;
  for (;;) {
    const [chunkX, chunkZ] = save.chunks[random(save.chunks.length)];
    const [x, z] = [chunkX * 16 + random(16) + 0.5, chunkZ * 16 + random(16) + 0.5];
    const heights = floors(save, x, z);
    if (heights.length === 0) continue;
    const start = [x, heights[onTop ? 0 : random(heights.length)], z];
    const near = { from: start, radius: RADIUS, options };
    for (let tries = needsLongJump ? TARGETS : 1; tries > 0; tries--) {
      const { point } = await world.ask("randomPointNear", { ...near, seed: random(2 ** 31) });
      if (!point) break;
      const { status, waypoints, length } = await world.ask("compute", { from: start, to: point, options });
      if (status !== "success") throw new Error(`${status} from ${start} to the reachable point ${point}`);
      const startsInLava = waypoints.some(({ label }) => label === "lava");
      const jumps = longJumps(waypoints).length;
      if (startsInLava || length < SHORTEST || (needsLongJump && jumps === 0)) continue;
      return { from: new Vec3(...waypoints[0].position), to: new Vec3(...point), length, jumps };
    }
  }
}

const show = ({ x, y, z }) => [x, y, z].map((value) => +value.toFixed(3)).join();

function trace(player, { waypoint, jump }, tick, plan) {
  const flags = [player.onGround && "ground", player.isInWater && "water", player.isInLava && "lava", jump && "jump"];
  console.log(tick, show(player.pos), waypoint.action, "to", show(waypoint.position), ...flags.filter(Boolean), "plan", plan);
}

const text = { type: "string" };
const flags = { trips: text, seed: text, trace: text, style: text, "max-gap": text };
const { values, positionals } = parseArgs({ options: flags, allowPositionals: true });
if (positionals.length === 0) throw new Error("name at least one save folder");
const [trips, seed] = [Number(values.trips ?? 500), Number(values.seed ?? 1)];
const options = { maxGap: Number(values["max-gap"] ?? 1) };
const needsLongJump = options.maxGap > 1;
const worlds = positionals.flatMap((folder, index) =>
  folder === "pillars" ? [] : ["--world", `save${index}=${folder}`],
);
const server = await serve([...worlds, "--query-timeout", "60s"]);
const places = positionals.map((folder, index) => {
  const save = folder === "pillars" ? new Pillars(generator(seed)) : new Save(folder);
  return {
    save,
    world: new World({ url: server.url, name: `save${index}`, chunks: save.sections }),
    tally: { world: basename(folder), ...Object.fromEntries(COUNTS.map((count) => [count, 0])) },
  };
});
for (const { save, world } of places.filter(({ save }) => save.sections)) {
  for (const [x, z] of save.chunks) world.updateChunk(x, z);
}

for (const trip of values.trace ? [Number(values.trace)] : Array(trips).keys()) {
  const place = places[trip % places.length];
  const { from, to, length, jumps } = await draw(place, generator(Math.imul(seed, 1_000_003) + trip));
  const walk = place.world.walkTo(to, { ...options, style: values.style ?? "natural" });
  let firstPlanEnd = from;
  let inLava = false;
  const { position, ticks } = await play(place.save, walk, from, length * TICKS_A_BLOCK, (player, move, tick) => {
    if (walk.plans === 1) firstPlanEnd = player.pos.clone();
    inLava ||= player.isInLava;
    if (values.trace) trace(player, move, tick, walk.plans);
  });
  const near = position.xzDistanceTo(to) <= NEAR.plan && Math.abs(position.y - to.y) <= NEAR.height;
  const arrived = walk.state === "arrived" && near;
  const { tally } = place;
  tally.trips++;
  tally.arrived += Number(arrived);
  tally.onFirstPlan += Number(arrived && walk.plans === 1);
  tally.inLava += Number(inLava);
  tally.longJumps += jumps;
  tally.blocks += Math.round(length);
  tally.ticks += ticks;
  if (!arrived || walk.plans > 1 || inLava) {
    const where = `${tally.world} ${show(from)} to ${show(to)}, first plan ended at ${show(firstPlanEnd)}`;
    console.log(`trip ${trip}: ${walk.state} after ${walk.plans} plans${inLava ? ", in lava" : ""}; ${where}`);
  }
}

for (const { world } of places) await world.close();
await server.stop();
const tallies = places.map(({ tally }) => tally);
const total = (field) => tallies.reduce((sum, tally) => sum + tally[field], 0);
console.table(tallies);
console.log(`${total("arrived")} of ${total("trips")} arrived, ${total("onFirstPlan")} on the first plan`);
process.exitCode = total("arrived") >= GOAL * total("trips") ? 0 : 1;
