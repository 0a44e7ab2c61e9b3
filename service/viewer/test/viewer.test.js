import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, test } from "node:test";

import { Stage, TOKEN, click, drawn, loaded, shows } from "./stage.js";

const stage = new Stage();
before(() => stage.start());
after(() => stage.stop());

const isPath = (red, green) => red > 220 && green < 110;
const isNavmesh = (red, green, blue) => green > red + 25 && blue > red + 25 && Math.abs(green - blue) < 10;
const isBricks = (red, green, blue) => red > green + 30 && green > blue;
const isOutdated = (red, green, blue) => red < 110 && blue < 125 && Math.abs(red - green) < 12;
const wall = (x, top) => ({ min: [x, 0, 0], max: [x, top, 8], block: "bricks" });

test("two clicks give a path, and edits change it, at the edge of the world too", async (t) => {
  const x = 29_999_008;
  const page = await stage.open(t, await stage.yard("edits", [{ at: [x + 7, 0, 4], block: "bricks" }], x));
  // A natural path would go round the bricks.
  await page.selectOption("#style", "shortest");
  await drawn(page, [x + 4.5, 0, 6.5], isNavmesh);
  await click(page, [x + 2.5, 0, 4.5]);
  await click(page, [x + 12.5, 0, 4.5]);
  await shows(page, "#outcome", "Arrives");
  await shows(page, "#figures", /^(10|9.9|10.1) blocks/);
  await shows(page, "#stretches", "walk");
  await drawn(page, [x + 4.5, 0.12, 4.5], isPath);
  const straight = await page.textContent("#figures");

  await page.getByRole("radio", { name: "Place" }).check();
  await click(page, [x + 7.5, 1, 4.5]);
  await page.locator("#figures").filter({ hasNotText: straight }).waitFor();
  const ray = () => stage.call("POST", "edits/lineOfSight", { from: [x + 7.5, 5, 4.5], to: [x + 7.5, -2, 4.5] });
  assert.equal((await ray()).hit[1], 2);
  await page.click("#undo");
  await shows(page, "#figures", straight);

  await page.getByRole("radio", { name: "Remove" }).check();
  await click(page, [x + 7.5, 1, 4.5]);
  await shows(page, "#status", "rev 5");
  assert.equal((await ray()).block, "minecraft:stone");
});

test("an edit by someone else is explained, and the remedy, the link and the repro work", async (t) => {
  const page = await stage.open(t, `${await stage.yard("why")}&from=2.5,0,4.5&to=12.5,0,4.5`);
  await shows(page, "#outcome", "Arrives");
  await stage.call("POST", "why/edits", { edits: [wall(7, 1)] });
  await shows(page, "#reason", "step 2 is higher than jumpHeight 1.2");
  await shows(page, "#details", "bricks at 7, 1, 4");
  await drawn(page, [7.5, 1, 9], isBricks);

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#repro")]);
  assert.equal(JSON.parse(execFileSync(process.env.VOXNAV, ["explain", await download.path()])).cause, "highStep");

  await page.getByRole("button", { name: "Try jumpHeight 2" }).click();
  await shows(page, "#outcome", "Arrives");
  await page.waitForURL(/jumpHeight/);
  const shared = await stage.open(t, new URL(page.url()).hash);
  await shows(shared, "#outcome", "Arrives");
  assert.equal(await shared.inputValue("#jumpHeight"), "2");
});

test("the slice opens a roof to the eye and to clicks", async (t) => {
  const page = await stage.open(t, await stage.yard("roof", [{ min: [0, 3, 0], max: [15, 3, 8], block: "bricks" }]));
  await page.uncheck("#show-navmesh");
  await drawn(page, [6.5, 0, 2.5], isBricks);
  await page.fill("#slice", "2");
  await drawn(page, [6.5, 0, 2.5], (red, green) => Math.abs(red - green) < 5);
  await click(page, [6.5, 0, 2.5]);
  assert.match(await page.inputValue("#from"), /^6\.\d+, 0, 2\.\d+$/);
});

test("it asks for the token, keeps it out of the link, and survives a garbled link", async (t) => {
  await stage.yard("locked");
  const page = await stage.open(t, "#world=locked&camera=1,x&options=%7B&slice=NaN&range=-5", { hasToken: false });
  await page.fill("#token", "wrong");
  await page.click("#enter");
  await shows(page, "#login-why", "refused");
  await page.fill("#token", TOKEN);
  await page.press("#token", "Enter");
  await loaded(page);
  await shows(page, "#legend", "ground");
  await page.waitForURL(/camera=[\d.]+,0,/);
  assert.ok(!page.url().includes(TOKEN));
});

test("agents move and have their own size, and users' names are shown as text", async (t) => {
  const [link, name] = [await stage.yard("names"), "<b>Tom &amp; co</b>"];
  await stage.call("PUT", "names/parts/zone", {
    position: [8, 1, 4],
    size: [2, 2, 20],
    collides: false,
    modifier: { label: name },
  });
  await stage.call("PUT", `names/agents/${encodeURIComponent(name)}`, { position: [2.5, 0, 1.5] });
  const page = await stage.open(t, `${link}&from=2.5,0,4.5&to=12.5,0,4.5`);
  for (const selector of ["#legend", "#stretches", "#names"]) await shows(page, selector, name);
  assert.equal(await page.locator("b").count(), 0);

  const isAgent = (red, green, blue) => red > 140 && green < 0.7 * red && blue < 50;
  await drawn(page, [2.5, 0.3, 1.5], isAgent);
  await stage.call("POST", "names/tick", { positions: { [name]: [5.5, 0, 1.5] } });
  await drawn(page, [5.5, 0.3, 1.5], isAgent);

  await drawn(page, [11.8, 0, 7], isNavmesh);
  await stage.call("PUT", "names/agents/giant", { position: [10.5, 0, 7], options: { radius: 1.5, height: 1 } });
  await drawn(page, [11.8, 0, 7], (...colour) => !isNavmesh(...colour));
});

test("a path whose re-plan fails is marked as out of date, and planned again without another edit", async (t) => {
  const page = await stage.open(t, `${await stage.yard("stale")}&from=2.5,0,4.5&to=12.5,0,4.5`);
  const beyondWall = [10.5, 0.12, 4.5];
  await shows(page, "#outcome", "Arrives");
  await drawn(page, beyondWall, isPath);

  await page.route("**/compute", (route) => route.fulfill({ status: 503, json: { detail: "too busy" } }));
  await stage.call("POST", "stale/edits", { edits: [wall(7, 1)] });
  await shows(page, "#outcome", "Out of date");
  assert.notEqual(await page.getAttribute("#outcome", "data-status"), "success");
  await drawn(page, beyondWall, isOutdated);

  await page.unroute("**/compute");
  await shows(page, "#outcome", "Falls short");
  await shows(page, "#reason", "step 2 is higher");
});

test("a first plan or an explanation that fails is asked for again", async (t) => {
  const page = await stage.open(t, await stage.yard("retry", [wall(7, 1)]));
  for (const query of ["compute", "explain"]) await page.route(`**/${query}`, (route) => route.abort());
  await click(page, [2.5, 0, 4.5]);
  await click(page, [12.5, 0, 4.5]);
  await shows(page, "#outcome", "No answer");
  await page.unroute("**/compute");
  await shows(page, "#outcome", "Falls short");
  await shows(page, "#reason", "No answer");
  await page.unroute("**/explain");
  await shows(page, "#reason", "step 2 is higher");
});

test("a path is out of date while the world cannot be watched", async (t) => {
  const page = await stage.open(t, `${await stage.yard("outage")}&from=2.5,0,4.5&to=12.5,0,4.5`);
  await shows(page, "#outcome", "Arrives");
  await page.route("**/v1/**", (route) => route.abort());
  await shows(page, "#outcome", "Out of date");
  await page.unroute("**/v1/**");
  await shows(page, "#outcome", "Arrives");
});
