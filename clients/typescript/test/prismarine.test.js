// The follower in prismarine-physics, on a prismarine-world that the adapter mirrors.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import loadChunk from "prismarine-chunk";
import loadWorld from "prismarine-world";
import { Vec3 } from "vec3";
import { mirror } from "voxnav/prismarine";
import { Block, play, registry } from "../proof/player.js";
import { serve } from "./server.js";

const server = await serve();
after(() => server.stop());

const [Chunk, PrismarineWorld] = [loadChunk(registry), loadWorld(registry)];
const state = (name) => registry.blocksByName[name].defaultState;
const HATCH = { facing: "west", half: "top", powered: false, waterlogged: false };
const BLOCKS = {
  "#": state("stone"),
  "~": state("water"),
  "_": state("oak_slab"),
  "=": state("lily_pad"),
  "*": state("cobweb"),
  "X": Block.fromProperties("scaffolding", { bottom: false, distance: 0, waterlogged: false }, 0).stateId,
  "T": Block.fromProperties("oak_trapdoor", { ...HATCH, open: false }, 0).stateId,
  "H": Block.fromProperties("ladder", { facing: "west", waterlogged: false }, 0).stateId,
};

/** A side view, `depth` blocks deep, at negative coordinates. S and G stand in water if they are lower case. */
function scene(t, picture, depth = 1) {
  const blocks = new PrismarineWorld().sync;
  blocks.setColumn(-1, -1, new Chunk());
  const marks = {};
  picture.trim().split(/\s+/).reverse().forEach((row, y) => {
    [...row].forEach((cell, x) => {
      marks[cell.toUpperCase()] = new Vec3(x - 15.5, y - 10, -15.5);
      const id = BLOCKS["sg".includes(cell) ? "~" : cell] ?? 0;
      for (let z = 0; z < depth; z++) blocks.setBlockStateId(new Vec3(x - 16, y - 10, z - 16), id);
    });
  });
  const world = mirror(blocks, { url: server.url, name: t.name.replace(/\W+/g, "-") });
  t.after(() => world.close());
  return { blocks, world, from: marks.S, to: marks.G.offset(0, 0, depth - 1) };
}

const COURSES = {
  "steps and a slab": ".....G ....## S_#### ######",
  "a drop of three": "S.... ##... ##... ##..G #####",
  "a gap": "S....G ##.###",
  "a gap under a low ceiling": "###### ...... S....G ##.###",
  "a gap to a higher ledge": ".....G S..### ##.###",
  "a gap to a lower ledge": "S..... ##...G ##.###",
  "up a ladder": "....G ..H## ..H## ..H## S.H## #####",
  "down a ladder": "....S ..H## ..H## ..H## ..H## G.H## #####",
  "on to the foot of a hanging ladder": "....G ..H## ..H## S.H## ##.## ##.## ##.## ##.## #####",
  "up scaffolding": "....G ..X## ..X## ..X## S.X## #####",
  "down scaffolding": "....S ..X## ..X## ..X## ..X## ..X## G.X## #####",
  "down a shaft of scaffolding": "S.... ##X## ##X## ##X## ##X.. ##X.G #####",
  "off scaffolding half way down": "S.... ##X## ##X## ##X.. ##X.G ##X## ##X## #####",
  "from the top of scaffolding": ".S... #X### #X### #X... #X..G #####",
  "over scaffolding": "S.....G ##XXX## ##XXX## #######",
  "to a stop on scaffolding": "S...G ##XXX ##XXX #####",
  "through a pond": "S......G ##~~~~## ###~~### ########",
  "over a lily pad": "..=... s~~~~g ##~### ######",
  "down through a cobweb": "S... ##.. ##*# ##.. ##.G ####",
};

for (const [name, picture] of Object.entries(COURSES)) {
  for (const depth of [1, 4]) {
    test(`${name}, ${depth} deep`, async (t) => {
      const { blocks, world, from, to } = scene(t, picture, depth);
      const walk = world.walkTo(to, { maxDrop: 4 });
      const { position } = await play(blocks, walk, from, 2000);
      assert.deepEqual([walk.state, walk.plans], ["arrived", 1], `ended at ${position}`);
      assert.ok(position.distanceTo(to) < 0.3, `ended at ${position}`);
    });
  }
}

const LEAPS = {
  "a gap of two on to a pillar": "S.......G ##..#..##",
  "a gap of three from a standstill": "S...G #...#",
  "gaps of three in a row": "S...........G #...#...#...#",
  "a gap of two to a higher ledge": "......G S...### ##..###",
  "a gap of three to a pillar far below": "S........ ##....... ##....... ##......G ##...#..#",
  "a gap of three under a ceiling": "####### ....... ....... S.....G ##...##",
  "a gap of three under water": "~~~~~~~ ~~~~~~~ s~~~~~g ##~~~## ##~~~## ##~~~## ##~~~## ##~~~## #######",
};

/** Plays a walk that must arrive on its first plan. */
async function arrive({ blocks, world, from, to }, options, onTick) {
  const walk = world.walkTo(to, options);
  const { position } = await play(blocks, walk, from, 2000, onTick);
  assert.deepEqual([walk.state, walk.plans], ["arrived", 1], `ended at ${position}`);
  assert.ok(position.distanceTo(to) < 0.3, `ended at ${position}`);
}

for (const [name, picture] of Object.entries(LEAPS)) {
  for (const depth of [1, 4]) test(`${name}, ${depth} deep`, (t) => arrive(scene(t, picture, depth), { maxGap: 3 }));
}

for (const [x, y, z] of [[1, 0, 1], [2, 0, 1], [2, 1, 2], [2, -3, 2], [3, 0, 1], [3, 0, 2], [3, 0, 3], [3, -2, 3]]) {
  test(`a jump from corner to corner, ${x} by ${z} and ${y} up`, async (t) => {
    const course = scene(t, "S.G #..");
    const to = course.from.offset(x + 1, y, z + 1);
    await course.blocks.async.setBlockStateId(to.floored().offset(0, -1, 0), BLOCKS["#"]);
    await arrive({ ...course, to }, { maxGap: 3 });
  });
}

test("a gap under a low ceiling, wherever in its stride the edge comes", async (t) => {
  const course = scene(t, "######## ........ S......G ####.###");
  for (let shift = 0; shift < 0.22; shift += 0.02) await arrive({ ...course, from: course.from.offset(shift, 0, 0) });
});

const HATCHES = { up: "....G ##T## ..H## ..H## S.H## #####", down: "....S ##T## ..H## ..H## G.H## #####" };

for (const [name, picture] of Object.entries(HATCHES)) {
  test(`${name} through a hatch that the game opens`, async (t) => {
    const course = scene(t, picture);
    const open = Block.fromProperties("oak_trapdoor", { ...HATCH, open: true }, 0).stateId;
    await arrive(course, { canOpenDoors: true }, async (_player, { waypoint }) => {
      if (waypoint.labels?.includes("door")) await course.blocks.async.setBlockStateId(new Vec3(-14, -6, -16), open);
    });
  });
}

test("from half way up a ladder", (t) => {
  const course = scene(t, "....G ..H## ..H## ..H## ..H## ..H## S.H## #####");
  const from = course.from.offset(2, 3, 0);
  return arrive({ ...course, from }, {}, (player) => assert.ok(player.pos.y > from.y - 0.5));
});

test("from afloat, along the bed", (t) => arrive(scene(t, `s~~~ ${"~~~~ ".repeat(8)} ~~~g ####`)));

test("a dive from a high bank into deep water", (t) =>
  arrive(scene(t, `S....... ${"##...... ".repeat(13)} ##.....G ${"##~~~~## ".repeat(9)} ########`), { mode: "swim" }));

const SWIMS = {
  "across a pond": "S........G ##~~~~~~## ##~~~~~~## ##~~~~~~## ##########",
  "under a wall": "....#..... S...#....G ##~~#~~~## ##~~#~~~## ##~~~~~~## ##~~~~~~## ##~~~~~~## ##########",
  "down to a place in the water": "S....... ##~~~~~# ##~~~~~# ##~~~~g# ##~~~~~# ##~~~~~# ########",
  "up from the bed": ".......G #~~~~~## #~~~~~## #s~~~~## ########",
};

for (const [name, picture] of Object.entries(SWIMS)) {
  for (const depth of [1, 4]) {
    test(`a swim ${name}, ${depth} deep`, async (t) => {
      const { blocks, world, from, to } = scene(t, picture, depth);
      const walk = world.walkTo(to, { mode: "swim" });
      let strokes = 0;
      const { position } = await play(blocks, walk, from, 2000, (player, move) => {
        if (move.waypoint.action === "swim" && player.isInWater && !player.onGround) strokes++;
      });
      assert.deepEqual([walk.state, walk.plans], ["arrived", 1], `ended at ${position}`);
      assert.ok(position.distanceTo(to) < 0.3, `ended at ${position}`);
      assert.ok(strokes > 20, `it swam for ${strokes} ticks`);
    });
  }
}

test("a wall built in the way makes it plan again", async (t) => {
  const { blocks, world, from, to } = scene(t, "S.............G ###############", 8);
  const walk = world.walkTo(to);
  const { position } = await play(blocks, walk, from, 1000, async (_player, _move, tick) => {
    if (tick !== 5) return;
    for (let z = -16; z < -9; z++) {
      for (const y of [-9, -8]) await blocks.async.setBlockStateId(new Vec3(-8, y, z), BLOCKS["#"]);
    }
    while (walk.state === "walking") await sleep(2);
  });
  assert.deepEqual([walk.state, walk.plans], ["arrived", 2]);
  assert.ok(position.distanceTo(to) < 0.3);
});

test("a column that is unloaded is removed", async (t) => {
  const { blocks, world, from, to } = scene(t, "S..G ####");
  assert.equal(await world.isReachable(from, to), true);
  blocks.unloadColumn(-1, -1);
  assert.equal(await world.isReachable(from, to), false);
});
