import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { at, EAST, gameOn, WEST } from "./game.js";
import { serve } from "./server.js";

const server = await serve();
after(() => server.stop());
const game = (t, settings) => gameOn(server, t, settings);
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

async function until(world, type, options) {
  for (let second = 0; second < 60; second++) {
    const { events, errors } = await world.tick(20, options);
    assert.deepEqual(errors, []);
    const event = events.find((each) => each.type === type);
    if (event) return event;
  }
  assert.fail(`no ${type} within a minute`);
}

test("an agent walks to the nearest of two chests", async (t) => {
  const { world, put } = game(t);
  const chests = [at(44.5, 1.5, 8.5), at(20.5, 1.5, 3.5)];
  for (const { x, z } of chests) put(Math.floor(x), 1, Math.floor(z), "chest");
  const baker = world.setAgent("baker", { position: WEST, walkSpeed: 3, movement: { maxTurn: 20 } });
  baker.walkTo(chests, { within: 1.5, inSight: true });
  const { agent, target, position } = await until(world, "arrived");
  assert.deepEqual([agent, target], ["baker", 1]);
  assert.ok(distance(position, chests[1]) < 2 && distance(baker.position, chests[1]) < 2);
  assert.deepEqual((await world.getAgent("baker")).position, baker.reading.position);
});

test("each order is carried out", async (t) => {
  const { world } = game(t);
  const cat = world.setAgent("cat", { position: WEST });
  const dog = world.setAgent("dog", { position: at(30.5, 1, 8.5) });
  dog.follow("cat", 2);
  await until(world, "reached");
  assert.ok(distance(cat.position, dog.position) < 2.5);
  dog.flee("cat", { distance: 10 });
  await until(world, "arrived");
  assert.ok(distance(cat.position, dog.position) >= 9.5);
  const path = world.create();
  assert.throws(() => cat.walkAlong(path), /computed/);
  await path.compute(cat.position, at(2.5, 1, 2.5));
  cat.walkAlong(path);
  assert.ok(distance((await until(world, "arrived")).position, at(2.5, 1, 2.5)) < 0.6);
  cat.wander(5);
  let walked = false;
  for (let second = 0; second < 10; second++) walked ||= (await world.tick(20)).agents.some(({ walking }) => walking);
  cat.stop();
  await world.tick(20);
  assert.deepEqual([walked, cat.reading.walking], [true, false]);
  assert.deepEqual((await world.tick(1, { changedOnly: true })).agents, []);
  dog.remove();
  assert.deepEqual((await world.tick()).agents.map(({ id }) => id), ["cat"]);
});

test("a body that the game moves is steered from where it is reported", async (t) => {
  const { world } = game(t);
  const agent = world.setAgent("a", { position: WEST });
  agent.walkTo(EAST);
  for (let tick = 0; tick < 5; tick++) {
    agent.report(at(10.5, 1, 8.5));
    await world.tick();
  }
  assert.deepEqual(agent.position, at(10.5, 1, 8.5));
  assert.ok(agent.reading.velocity.x > 0);
});

test("a bad body, order or position fails alone", async (t) => {
  const { world, wall } = game(t);
  wall(20);
  const [good, blocked] = ["good", "blocked"].map((id, z) => world.setAgent(id, { position: at(2.5, 1, 2.5 + 9 * z) }));
  world.setAgent("bad", { position: WEST, walkSpeed: -1 });
  good.walkTo(at(12.5, 1, 2.5));
  blocked.walkTo(EAST);
  const answer = await world.tick();
  assert.deepEqual(answer.errors.map(({ agent, code }) => `${agent} ${code}`), ["bad invalidValue", "blocked noWay"]);
  blocked.report(at(NaN, 1, 1));
  await assert.rejects(world.tick(), { code: "invalidValue" });
  assert.equal((await until(world, "arrived")).agent, "good");
});

test("an agent goes on in a world made anew, and leaves when the client closes", async (t) => {
  const { world, address } = game(t);
  const agent = world.setAgent("a", { position: WEST });
  agent.walkTo(EAST);
  await world.tick(100);
  const { x } = agent.position;
  await fetch(address, { method: "DELETE" });
  await fetch(address, { method: "PUT", body: "{}" });
  await world.tick();
  assert.ok(x > 15 && Math.abs(agent.position.x - x) < 0.5, `from ${x} to ${agent.position.x}`);
  await until(world, "arrived");
  await world.close();
  assert.deepEqual((await (await fetch(`${address}/agents`)).json()).agents, []);
});

for (const changedOnly of [false, true]) {
  test(`an agent goes on after a restart with stored worlds, changedOnly ${changedOnly}`, async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "voxnav-"));
    const first = await serve(["--data", folder]);
    const { world } = game(t, { url: first.url });
    world.setAgent("a", { position: WEST }).walkTo(EAST);
    await world.tick(100, { changedOnly });
    await first.stop();
    await assert.rejects(world.tick(1, { changedOnly }), { code: "unreachable" });
    const second = await serve(["--data", folder], first.address);
    t.after(() => second.stop().then(() => rmSync(folder, { recursive: true })));
    assert.ok(distance((await until(world, "arrived", { changedOnly })).position, EAST) < 0.6);
  });
}
