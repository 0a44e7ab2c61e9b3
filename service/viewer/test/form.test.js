// The fields, the keys and Undo, and what the page does when its first requests fail.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Stage, TOKEN, click, loaded, shows } from "./stage.js";

const stage = new Stage();
before(() => stage.start());
after(() => stage.stop());

async function enter(page, selector, text) {
  await page.fill(selector, text);
  await page.press(selector, "Enter");
}

/** Waits until a field of the page's link passes a test. */
const linked = (page, name, holds) =>
  page.waitForURL((url) => holds(new URLSearchParams(url.hash.slice(1)).get(name)), { waitUntil: "commit" });

/** The top block of the column at x, 4. */
async function top(world, x) {
  const ray = await stage.call("POST", `${world}/lineOfSight`, { from: [x + 0.5, 9, 4.5], to: [x + 0.5, -2, 4.5] });
  return ray.block.replace("minecraft:", "");
}

/** Places bricks on the floor at each x, 4. The yard's world must be at revision 2. */
async function place(page, ...columns) {
  await page.getByRole("radio", { name: "Place" }).check();
  for (const x of columns) await click(page, [x + 0.5, 0, 4.5]);
  await shows(page, "#status", `rev ${2 + columns.length}`);
}

test("the ends can be typed before any click", async (t) => {
  const page = await stage.open(t, await stage.yard("typed"));
  await enter(page, "#to", "XYZ: 12.500 / 0.00000 / 4.500");
  await enter(page, "#from", "2.5, 0, 4.5");
  await shows(page, "#figures", "10 blocks");
  await enter(page, "#to", "");
  await shows(page, "#outcome", "Choose the other end");
});

test("keys move the view after a choice in a drop-down, which Tab and arrows still work", async (t) => {
  const page = await stage.open(t, await stage.yard("keys"));
  const mode = () => page.inputValue("#mode");
  await page.focus("#mode");
  await page.selectOption("#mode", "fly");
  await page.keyboard.down("w");
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await page.keyboard.up("w");
  await linked(page, "camera", (camera) => Number(camera.split(",")[2]) < 4);
  assert.equal(await mode(), "fly");

  await page.click("#mode");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#mode:not(:open)");
  await page.keyboard.press("ArrowUp");
  assert.equal(await mode(), "fly");

  await page.focus("#canOpenDoors");
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowUp");
  assert.equal(await mode(), "swim");
});

test("undo survives a look at another world", async (t) => {
  await stage.yard("elsewhere");
  const page = await stage.open(t, await stage.yard("undo"));
  await place(page, 7);
  for (const world of ["elsewhere", "undo"]) {
    await page.selectOption("#world", world);
    await linked(page, "world", (name) => name === world);
    assert.equal(await page.isEnabled("#undo"), world === "undo");
  }
  await page.click("#undo");
  await page.waitForSelector("#undo:disabled");
  assert.equal(await top("undo", 7), "stone");
});

test("undo leaves a later edit alone", async (t) => {
  const page = await stage.open(t, await stage.yard("later"));
  await place(page, 7);
  await stage.call("POST", "later/edits", { edits: [{ at: [7, 0, 4], block: "gold_block" }] });
  await page.click("#undo");
  await page.waitForSelector("#undo:disabled");
  assert.equal(await top("later", 7), "gold_block");
  await shows(page, "#notice", "has changed since");
});

test("each undo acts once, also when it is clicked quickly or its answer is lost", async (t) => {
  const page = await stage.open(t, await stage.yard("twice"));
  await place(page, 5, 7, 9);
  await page.$eval("#undo", (button) => [button.click(), button.click()]);
  await shows(page, "#status", "rev 7");
  assert.deepEqual([await top("twice", 5), await top("twice", 7), await top("twice", 9)], ["bricks", "stone", "stone"]);

  await page.route(/edits?$/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.click("#undo");
  await shows(page, "#notice", "does not answer");
  await page.click("#undo");
  await page.waitForSelector("#undo:disabled");
  assert.equal((await stage.call("GET", "twice")).revision, 8);
});

test("costs are understood or refused", async (t) => {
  const page = await stage.open(t, await stage.yard("costs"));
  const hasCosts = (costs) => linked(page, "options", (options) => options === JSON.stringify({ costs }));
  await enter(page, "#costs", "water=4 lava=never");
  await hasCosts({ water: 4, lava: "never" });
  for (const text of ["water 4 lava=never", "water=1,5 lava=2", "water=4lava=2", "water=2 water=3", "water="]) {
    await enter(page, "#costs", text);
    assert.equal(await page.locator("#costs:invalid").count(), 1, text);
  }
  await enter(page, "#costs", '"old road" = .5; minecraft:ice=Never');
  await hasCosts({ "old road": 0.5, "minecraft:ice": "never" });
  await page.reload();
  await loaded(page);
  assert.equal(await page.inputValue("#costs"), '"old road"=0.5, minecraft:ice=never');
});

test("Go to slices a covered place that is not loaded yet, and finds an agent whose layer is off", async (t) => {
  const cellar = [-1, 3].map((y) => ({ min: [1000, y, 0], max: [1015, y, 8], block: "stone" }));
  const page = await stage.open(t, `${await stage.yard("far", cellar)}&show=blocks`);
  await enter(page, "#goto", "1008.5 / 0 / 4.5");
  await shows(page, "#slice-at", /^2$/);

  await stage.call("PUT", "far/agents/baker", { position: [2.5, 0, 1.5] });
  await enter(page, "#goto", "baker");
  await linked(page, "camera", (camera) => camera.startsWith("2.5,0,1.5,"));
  await shows(page, "#slice-at", "off");
  await shows(page, "#names", "baker");
  await enter(page, "#goto", "nobody");
  await shows(page, "#notice", "the id of an agent");
});

test("a request that fails at the start is tried again", async (t) => {
  await stage.yard("late");
  const prepare = async (page) => {
    await page.route("**/v1/worlds", (route) => route.abort(), { times: 1 });
    await page.route("**/home", (route) => route.fulfill({ status: 503, json: { detail: "too busy" } }), { times: 1 });
  };
  const page = await stage.open(t, "#world=late&range=32", { prepare });
  await shows(page, "#legend", "ground");
  assert.equal(await page.textContent("#notice"), "");
});

test("a wrong token's message survives the keyboard", async (t) => {
  const page = await stage.open(t, await stage.yard("keyboard"), { hasToken: false });
  await page.fill("#token", "wrong");
  await page.keyboard.press("Tab");
  await page.keyboard.down("Enter");
  await shows(page, "#login[open] #login-why", "refused");
  await page.keyboard.up("Enter");
  for (const key of ["Enter", "Escape"]) {
    await page.keyboard.press(key);
    await page.waitForSelector("#login[open]");
    assert.match(await page.textContent("#login-why"), /refused/);
  }
  await enter(page, "#token", TOKEN);
  await loaded(page);
});

test("a link's options that have no control are shown, and can be dropped", async (t) => {
  const options = encodeURIComponent(
    JSON.stringify({ radius: 0.4, terrain: { maxSlope: 20 }, mode: "<b>", smooth: true }),
  );
  const link = `${await stage.yard("others")}&from=2.5,0,4.5&to=12.5,0,4.5&options=${options}`;
  const page = await stage.open(t, link, { waits: false });
  await shows(page, "#others", "smooth");
  const shown = await page.locator("#others li").allTextContents();
  assert.deepEqual(shown, ['terrain: {"maxSlope":20}×', 'mode: "<b>"×', "smooth: true×"]);
  for (const name of ["mode", "terrain"]) await page.getByRole("button", { name: `Drop ${name}` }).click();
  await shows(page, "#outcome", "Arrives");
  await linked(page, "options", (left) => left === '{"radius":0.4,"smooth":true}');
});

test("the style and the margin have controls, and a misspelt cost is pointed out", async (t) => {
  const link = await stage.yard("styled", [{ at: [7, 0, 4], block: "chest" }]);
  const page = await stage.open(t, `${link}&from=2.5,0,4.5&to=12.5,0,4.5`);
  await shows(page, "#figures", /^10\.[1-9] blocks/);
  await enter(page, "#margin", "1");
  await page.selectOption("#style", "shortest");
  await shows(page, "#figures", "10 blocks");
  await page.selectOption("#preset", "Cow");
  await linked(page, "options", (options) => /"margin":1,"style":"shortest".*0\.45/.test(options));
  assert.equal(await page.locator("#others li").count(), 0);
  await enter(page, "#costs", "watr=4");
  await shows(page, "#warnings", '"water"');
});

test("a mob's options are offered, and reach the query", async (t) => {
  const walls = [
    { min: [6, 0, 0], max: [6, 5, 8], block: "stone" },
    { min: [6, 0, 4], max: [6, 1, 4], block: "iron_door[facing=east]" },
  ];
  const page = await stage.open(t, `${await stage.yard("mobs", walls)}&from=2.5,0,4.5&to=12.5,0,4.5`);
  await shows(page, "#remedy", "opens iron_door");
  await enter(page, "#opens", "*_door, *_gate");
  await shows(page, "#stretches", "door");
  await linked(page, "options", (options) => options === '{"opens":["*_door","*_gate"],"canOpenDoors":true}');
  await page.focus("#preset");
  await page.selectOption("#preset", "Spider");
  await shows(page, "#stretches", "climb");
  assert.equal(await page.inputValue("#opens"), "");
});
