// The follower with a body whose velocity is set, as a flying or swimming mob's is.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { at, EAST, gameOn, WEST } from "./game.js";
import { serve } from "./server.js";

const server = await serve();
after(() => server.stop());

/** Moves a box an axis at a time, up to the stone in its way. It falls unless the move has a `y`. */
async function travel({ placed }, walk, from) {
  const position = { ...from };
  const isStone = (x, y, z) => y < 1 || placed.get([x, y, z].map(Math.floor).join()) === "stone";
  const collides = ({ x, y, z }) =>
    [-0.299999, 0.299999].some((dx) =>
      [-0.299999, 0.299999].some((dz) => [1e-6, 0.9, 1.799999].some((dy) => isStone(x + dx, y + dy, z + dz))),
    );
  const slide = (axis, distance) => {
    position[axis] += distance;
    if (!collides(position)) return true;
    const side = axis === "y" ? (distance > 0 ? 1.8 : 0) : Math.sign(distance) * 0.3;
    position[axis] = (distance > 0 ? Math.floor : Math.ceil)(position[axis] + side) - side;
    return false;
  };
  const actions = [];
  let [onGround, ticks, move] = [true, 0, null];
  while (walk.state === "planning" || walk.state === "walking") {
    move = walk.steer({ position, onGround });
    if (walk.state === "planning") await sleep(1);
    else ticks++;
    const rise = move.y ?? -4;
    onGround = !slide("y", rise / 20) && rise < 0;
    slide("x", move.x / 20);
    slide("z", move.z / 20);
    if (move.waypoint && move.waypoint.action !== actions.at(-1)) actions.push(move.waypoint.action);
  }
  return { position, actions, ticks, move };
}

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

for (const smooth of [false, true]) {
  test(`a flight through a window ends in a hover, smooth ${smooth}`, async (t) => {
    const game = gameOn(server, t);
    for (let z = 0; z < 16; z++) for (let y = 1; y < 16; y++) game.put(20, y, z, "stone");
    for (const y of [5, 6]) game.put(20, y, 3, "air");
    const to = at(30.5, 3, 12.5);
    const walk = game.world.walkTo(to, { mode: "fly", smooth, speed: 8 });
    const { position, actions, ticks, move } = await travel(game, walk, WEST);
    assert.deepEqual([walk.state, walk.plans, actions, move.y], ["arrived", 1, ["fly"], 0]);
    assert.ok(distance(position, to) < 0.05);
    // The way is 33 blocks long, which takes 83 ticks at full speed.
    assert.ok(ticks < 125, `it took ${ticks} ticks`);
  });
}

test("a swim under a wall ends on the far bank", async (t) => {
  const game = gameOn(server, t);
  for (let x = 0; x < 48; x++) {
    for (let z = 0; z < 16; z++) {
      const isPool = x >= 10 && x < 30;
      for (let y = 1; y < 6; y++) game.put(x, y, z, isPool ? "water" : "stone");
      if (x === 20) for (let y = 4; y < 10; y++) game.put(x, y, z, "stone");
    }
  }
  const to = { ...EAST, y: 6 };
  const walk = game.world.walkTo(to, { mode: "swim" });
  const { position, actions, move } = await travel(game, walk, { ...WEST, y: 6 });
  assert.deepEqual([walk.state, walk.plans, actions, move.y], ["arrived", 1, ["walk", "swim", "walk"], undefined]);
  assert.ok(distance(position, to) < 0.05);
});

test("a walk ends within reach of the nearest of several places", async (t) => {
  const game = gameOn(server, t);
  const walk = game.world.walkTo([EAST, at(12.5, 1, 8.5)], { within: 2 });
  const { position } = await travel(game, walk, WEST);
  assert.deepEqual([walk.state, walk.target, position.x.toFixed(1)], ["arrived", 1, "10.5"]);
});
