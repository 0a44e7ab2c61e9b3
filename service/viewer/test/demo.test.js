// What a new user meets first: the demo's village, and /docs.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Stage, TOKEN, shows } from "./stage.js";

const stage = new Stage();
before(() => stage.start(["--demo-agents"]));
after(() => stage.stop());

test("the page opens on the village, with its clock and what the villagers are doing", async (t) => {
  const page = await stage.open(t, "#range=32&show=agents");
  await shows(page, "#names small", /\w/);
  await shows(page, "#clock", /^\d\d:\d\d$/);
  const time = await page.textContent("#clock");
  await page.locator("#clock").filter({ hasNotText: time }).waitFor();
});

test("/docs sends its examples as they stand, with the id of the path that it made", async (t) => {
  const prepare = (page) => page.setExtraHTTPHeaders({ authorization: `Bearer ${TOKEN}` });
  const page = await stage.open(t, "docs", { prepare, waits: false });
  for (const [id, status] of [
    ["find", "success"],
    ["createPath", "notComputed"],
    ["computePath", "success"],
  ]) {
    const operation = page.locator(`.opblock[id$="-${id}"]`);
    await operation.locator(".opblock-summary-control").click();
    await operation.locator("textarea").waitFor();
    const [answer] = await Promise.all([page.waitForResponse(/\/v1\//), operation.locator(".execute").click()]);
    assert.equal((await answer.json()).status, status, id);
  }
});
