// The generated methods, and whether the client reaches all of the API.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { World } from "voxnav";
import { at, EAST, gameOn, WEST } from "./game.js";
import { serve } from "./server.js";

const server = await serve();
after(() => server.stop());
const game = (t, settings) => gameOn(server, t, settings);
const read = (file) => JSON.parse(readFileSync(new URL(file, import.meta.url), "utf8"));

test("every route and order of the server has a function", async (t) => {
  const { paths, components } = await (await fetch(`${server.url}/openapi.json`)).json();
  const byHand = read("../../routes.json");
  const { world } = game(t);
  const owners = { World: [world, World], Path: [world.create()], Agent: [world.setAgent("a", { position: WEST })] };
  const routes = Object.entries(paths).filter(([path]) => path.startsWith("/v1/"));
  const names = routes.flatMap(([, methods]) => Object.values(methods).map(({ operationId }) => operationId));
  const orders = components.schemas.Command.oneOf.map(({ allOf }) => `Agent.${allOf[1].properties.op.enum[0]}`);
  const lacking = [...names.map((name) => byHand[name] ?? `World.${name}`), ...orders].filter((name) => {
    const [owner, member = "constructor"] = name.split(".");
    return !owners[owner].some((object) => member in object);
  });
  assert.deepEqual(lacking, []);
});

test("a search takes several targets, a distance and any option", async (t) => {
  const { world, wall } = game(t);
  const near = at(12.5, 1, 8.5);
  assert.deepEqual(await world.find(WEST, [EAST, near]), [near]);
  const { target, waypoints, length } = await world.compute(WEST, [EAST, near], { within: 2, smooth: true });
  assert.deepEqual([target, waypoints[0].position, length.toFixed(1)], [1, WEST, "8.0"]);
  wall(20);
  assert.equal(await world.isReachable(WEST, EAST, { mode: "fly" }), true);
  assert.deepEqual(await world.checkOcclusion(waypoints, { start: 1 }).then(({ blocked }) => blocked), -1);
  await assert.rejects(world.find(WEST, EAST, { radios: 1 }), { code: "unknownField", message: /radius/ });
});

test("a query that cannot ask for chunks gets those nearby", async (t) => {
  const { world, placed } = game(t);
  placed.set("40,2,8", "oak_log");
  const { hit, block } = await world.lineOfSight({ ...WEST, y: 2.5 }, { ...EAST, y: 2.5 });
  assert.deepEqual([hit, block], [at(40, 2.5, 8.5), "minecraft:oak_log[axis=y]"]);
});

test("each query gives its answer with points", async (t) => {
  const { world, wall } = game(t);
  wall(20);
  assert.equal((await world.raycast(WEST, EAST)).hit.x.toFixed(1), "19.7");
  assert.equal((await world.explain(WEST, EAST)).block.at.x, 20);
  assert.deepEqual((await world.nearest({ ...WEST, y: 2 })).point, WEST);
  assert.deepEqual((await world.landingPad({ ...WEST, y: 5 })).point, WEST);
  assert.deepEqual((await world.snap({ ...WEST, y: 0.5 })).position, WEST);
  assert.equal((await world.terrain(at(8.5, 1, 8.5), { toward: EAST })).class, "flat");
  const seeded = () => world.randomPointNear(WEST, 5, { seed: 7, returnable: true });
  assert.deepEqual(await seeded(), await seeded());
  const day = { id: "baker", blocks: [{ id: "work", startMinute: 0, location: "shop" }] };
  const locations = { home: WEST, shop: at(9.5, 1, 8.5) };
  assert.deepEqual((await world.schedule(day, 10, "home", { locations })).waypoints.at(-1).position, locations.shop);
  assert.ok(gunzipSync(await world.repro(WEST, EAST, { within: 1 }, 4)).includes("stone"));
});

test("the other calls see the writes before them", async (t) => {
  const { world, address } = game(t, { chunks: undefined, missingChunks: "air" });
  await world.edit([{ min: at(0, 0, 0), max: at(47, 0, 15), block: "stone" }]);
  world.setPart("gate", { position: at(20, 3, 8), size: at(1, 4, 20), model: "gate" });
  assert.equal((await world.getWorld()).parts, 1);
  assert.ok((await world.warm(WEST, EAST)).tilesBuilt > 0);
  assert.equal((await world.listChunks()).chunks.length, 3);
  assert.equal(await world.isReachable(WEST, EAST), false);
  world.setModel("gate", { modifier: { passThrough: true } });
  const { results } = await world.batch({ queries: [{ op: "find", from: WEST, to: EAST }] });
  assert.deepEqual(results[0].corners, [EAST]);
  await fetch(address, { method: "DELETE" });
  assert.equal((await world.getWorld()).models, 1);
  world.setModel("gate", null);
  const { name, models } = await world.deleteWorld();
  assert.equal(models, 0);
  const names = (await World.listWorlds({ url: server.url })).map((each) => each.name);
  assert.deepEqual([names.includes("demo"), names.includes(name)], [true, false]);
});

test("distances, cover, blocks and a dry run draw in the chunks that they need", async (t) => {
  const fresh = (name) => {
    const { world, placed } = gameOn(server, { name, after: (close) => t.after(close) });
    for (let z = 4; z < 12; z++) for (const y of [1, 2, 3]) placed.set(`20,${y},${z}`, "stone");
    return world;
  };
  assert.deepEqual((await fresh("distances").distances(WEST, [at(12.5, 1, 8.5), at(100, 1, 8)])).costs, [10, null]);
  const hidden = await fresh("cover").cover(at(19.5, 1, 1.5), at(2.5, 2.5, 8.5), 10);
  assert.ok(hidden.status === "success" && hidden.waypoints.at(-1).position.x > 20);
  const { blocks } = await fresh("blocks").blocks(at(0, 3, 0), at(47, 3, 4), { match: ["sto*"] });
  assert.deepEqual(blocks, [{ at: at(20, 3, 4), block: "minecraft:stone" }]);

  const world = fresh("dry");
  assert.equal(await world.isReachable(WEST, EAST), true);
  const edits = [{ min: at(20, 1, 0), max: at(20, 3, 15), block: "stone" }];
  const { results } = await world.batch({ edits, queries: [{ op: "isReachable", from: WEST, to: EAST }], dryRun: true });
  assert.deepEqual([results[0].reachable, await world.isReachable(WEST, EAST)], [false, true]);
  world.setLink("a/b", { from: WEST, to: EAST });
  assert.deepEqual([(await world.getLink("a/b")).to, Object.keys((await world.listLinks()).links)], [EAST, ["a/b"]]);
});
