import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { World } from "voxnav";
import { at, EAST, gameOn, WEST } from "./game.js";
import { serve } from "./server.js";

const server = await serve();
after(() => server.stop());

const game = (t, settings) => gameOn(server, t, settings);
const next = (signal) => new Promise((resolve) => signal.connect(resolve));

test("a search pulls the chunks that it lacks", async (t) => {
  const { world } = game(t);
  assert.deepEqual(await world.find(WEST, EAST), [EAST]);
  assert.equal(await world.find(WEST, at(100, 1, 8)), null);
  const point = await world.randomPointNear(WEST, 5);
  assert.ok(Math.hypot(point.x - WEST.x, point.z - WEST.z) <= 5);
  assert.notDeepEqual(await world.randomPointNear(WEST, 5), point);
});

test("a query sees the writes before it", async (t) => {
  const { world, wall } = game(t);
  assert.equal(await world.isReachable(WEST, EAST), true);
  wall(20);
  assert.equal(await world.isReachable(WEST, EAST), false);
  assert.ok((await world.find(WEST, EAST, { partial: true })).at(-1).x < 20);
  world.setLink("zip", { from: at(18.5, 1, 8.5), to: at(22.5, 1, 8.5), label: "zip" });
  assert.equal(await world.isReachable(WEST, EAST), true);
  assert.equal(await world.isReachable(WEST, EAST, { costs: { zip: Infinity } }), false);
});

test("an edit is not replayed over a newer chunk", async (t) => {
  const { world, wall, placed } = game(t);
  await world.find(WEST, EAST);
  wall(20);
  placed.clear();
  world.updateChunk(1, 0);
  assert.equal(await world.isReachable(WEST, EAST), true);
});

test("no size is rounded in the body's favour", async (t) => {
  const { world, wall, put } = game(t);
  wall(20);
  for (const y of [1, 2]) put(20, y, 8, "air");
  assert.equal(await world.isReachable(WEST, EAST, { height: 2, radius: Math.fround(0.4) }), true);
  assert.equal(await world.isReachable(WEST, EAST, { height: 0.2, radius: 0.05 }), true);
  assert.equal(await world.isReachable(WEST, EAST, { height: 2.01 }), false);
  const corners = await world.find(at(2.5, 1, 2.5), at(45.5, 1, 2.5), { radius: 0.31 });
  assert.ok(Math.max(...corners.map(({ z }) => z)) >= 8.35);
});

test("one turn is one batch, and a bad query fails alone", async (t) => {
  const { world } = game(t);
  await world.find(WEST, EAST);
  const calls = t.mock.method(globalThis, "fetch");
  const good = Array.from({ length: 200 }, () => world.isReachable(WEST, EAST));
  await assert.rejects(world.find(WEST, EAST, { radius: NaN }), { status: 400, message: /radius/ });
  assert.deepEqual(new Set(await Promise.all(good)), new Set([true]));
  assert.equal(calls.mock.callCount(), 1);
  await assert.rejects(world.create({ radius: 9 }).compute(WEST, EAST), { code: "invalidValue" });
});

test("a refused write is reported and the others are kept", async (t) => {
  const { world, wall, errors } = game(t);
  await world.find(WEST, EAST);
  world.setBlock(at(1, 1, 1), "stone[");
  wall(20);
  assert.equal(await world.isReachable(WEST, EAST), false);
  assert.deepEqual(errors.map(({ status }) => status), [400]);
});

test("a path is blocked and unblocked, but not behind its body", { timeout: 20_000 }, async (t) => {
  const { world, wall } = game(t);
  const path = world.create({ spacing: 4.4 });
  assert.equal(path.status, "notComputed");
  assert.equal(await path.compute(WEST, EAST), "success");
  assert.deepEqual(path.waypoints()[0], { position: WEST, action: "walk", label: null });
  assert.equal(await path.checkOcclusion(), -1);
  wall(8);
  assert.equal(await next(path.blocked), 2);
  assert.deepEqual([await path.checkOcclusion(), await path.checkOcclusion(3)], [2, -1]);
  wall(8, "air");
  assert.equal(await next(path.unblocked), 2);
  path.progress(3);
  wall(8);
  wall(30);
  assert.equal(await next(path.blocked), 7);
});

test("a world made anew by another is filled again", async (t) => {
  const { world, wall, address } = game(t);
  wall(20);
  world.setLink("zip", { from: at(18.5, 1, 8.5), to: at(22.5, 1, 8.5) });
  const corners = await world.find(WEST, EAST);
  assert.ok(corners.length > 1);
  await fetch(address, { method: "DELETE" });
  await fetch(address, { method: "PUT", body: "{}" });
  assert.deepEqual(await world.find(WEST, EAST), corners);
});

test("a restart loses nothing", { timeout: 30_000 }, async (t) => {
  const first = await serve();
  const { world, wall } = game(t, { url: first.url });
  const path = world.create();
  await path.compute(WEST, EAST);
  const blocked = next(path.blocked);
  await first.stop();
  wall(20);
  await assert.rejects(world.find(WEST, EAST), { code: "unreachable" });
  const second = await serve([], first.address);
  t.after(() => second.stop());
  assert.equal(await blocked, 1);
  assert.equal(await path.compute(WEST, EAST), "closest");
  assert.equal(path.waypoints().at(-1).position.x.toFixed(1), "19.7");
});

test("a walk with no way fails, and frees its path", async (t) => {
  const { world, wall, address } = game(t);
  wall(20);
  const walk = world.walkTo(EAST);
  for (; walk.state === "planning"; await sleep(2)) walk.steer({ position: WEST, onGround: true });
  assert.equal(walk.state, "failed");
  while ((await (await fetch(address)).json()).paths > 0) await sleep(2);
});

test("a body that is always thrown back to its start gives up", { timeout: 20_000 }, async (t) => {
  const { world } = game(t);
  const walk = world.walkTo(EAST, { spacing: 1 });
  let position = WEST;
  while (walk.state === "planning" || walk.state === "walking") {
    const move = walk.steer({ position, onGround: true });
    position = at(position.x + move.x / 20, 1, position.z + move.z / 20);
    if (position.x > 10) position = at(WEST.x, 1, position.z > 8 ? 4.5 : 12.5);
    if (walk.state === "planning") await sleep(2);
  }
  assert.deepEqual([walk.state, walk.plans], ["failed", 4]);
});

test("a token is sent, and a world without a source must exist", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "voxnav-"));
  writeFileSync(join(folder, "tokens"), "a-token-for-this-test\n");
  const guarded = await serve(["--token-file", join(folder, "tokens")]);
  t.after(() => guarded.stop().then(() => rmSync(folder, { recursive: true })));
  const ask = (name, token) => new World({ url: guarded.url, name, token, onError() {} }).isReachable(WEST, EAST);
  await assert.rejects(ask("demo"), { code: "unauthorized" });
  await assert.rejects(ask("misspelt", "a-token-for-this-test"), { code: "noSuchWorld" });
  assert.equal(typeof (await ask("demo", "a-token-for-this-test")), "boolean");
});

test("the example arrives", async () => {
  const env = { ...process.env, VOXNAV_URL: server.url };
  const { stdout } = await promisify(execFile)(process.execPath, ["example.js"], { env });
  assert.match(stdout, /^success 4 waypoints\narrived at \{ x: 13\.[45]/);
});
