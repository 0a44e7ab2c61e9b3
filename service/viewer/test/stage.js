// A real server on loopback, and a headless Chromium that looks at it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

import { Camera } from "../src/camera.js";

export const TOKEN = "sesame";
/** Small, because a machine without a graphics card draws on its processor. */
const SCREEN = { width: 1000, height: 700 };
/** The patience is for a loaded machine, and measures nothing. */
const PATIENCE = 60_000;

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("install Chromium, or name it in CHROMIUM");
}

export class Stage {
  async start(more = []) {
    assert.ok(process.env.VOXNAV, "set VOXNAV to the path of the voxnav binary");
    this.folder = mkdtempSync(join(tmpdir(), "voxnav-viewer-"));
    const tokens = join(this.folder, "tokens");
    writeFileSync(tokens, TOKEN);
    const flags = ["serve", "--listen", "127.0.0.1:0", "--token-file", tokens, ...more];
    this.server = spawn(process.env.VOXNAV, flags, { env: {}, stdio: ["ignore", "pipe", "ignore"] });
    const [line] = await Promise.race([once(this.server.stdout, "data"), once(this.server, "exit")]);
    this.address = /http:\S+/.exec(line)?.[0] ?? assert.fail("the server did not start");
    this.browser = await chromium.launch({ executablePath: findChromium(), args: ["--enable-unsafe-swiftshader"] });
  }

  async stop() {
    this.server?.kill();
    await this.browser?.close();
    if (this.folder) rmSync(this.folder, { recursive: true });
  }

  async call(method, path, body) {
    const headers = { authorization: `Bearer ${TOKEN}` };
    const response = await fetch(`${this.address}/v1/worlds/${path}`, { method, headers, body: JSON.stringify(body) });
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  }

  /** A floor of 16 by 9 whose top is y = 0, with these edits, and the link that looks at it. */
  async yard(world, edits = [], x = 0) {
    await this.call("PUT", world, { missingChunks: "air" });
    await this.call("POST", `${world}/edits`, {
      edits: [{ min: [x, -1, 0], max: [x + 15, -1, 8], block: "stone" }, ...edits],
    });
    return `#world=${world}&camera=${x + 8},0,4,0,1.1,36&range=32`;
  }

  /** A page that fails its test if it throws, breaks its policy or calls another server. */
  async open(context, link, { hasToken = true, prepare, waits = hasToken } = {}) {
    const [page, faults] = [await this.browser.newPage({ viewport: SCREEN }), []];
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content.Security.Policy|GL_INVALID|WebGL: /.test(message.text()) && faults.push(message.text()),
    );
    page.on("request", (request) => request.url().includes(this.address) || faults.push(request.url()));
    context.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    if (hasToken) await page.addInitScript((token) => sessionStorage.setItem("voxnav-token", token), TOKEN);
    await prepare?.(page);
    await page.goto(`${this.address}/${link}`);
    if (waits) await loaded(page);
    return page;
  }
}

export const loaded = (page) => page.waitForSelector("#view[aria-busy=false]");

/** Waits until an element has this text. */
export const shows = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();

/** The pixel at which the page's link puts a point of the world. */
export function pixelOf(page, point) {
  const [x, y, z, ...angles] = new URLSearchParams(new URL(page.url()).hash.slice(1))
    .get("camera")
    .split(",")
    .map(Number);
  const camera = Object.assign(new Camera(), { aspect: SCREEN.width / SCREEN.height });
  camera.set([x, y, z], ...angles);
  const [right, up] = camera.project(point);
  return [((1 + right) / 2) * SCREEN.width, ((1 - up) / 2) * SCREEN.height];
}

export const click = (page, point) => page.mouse.click(...pixelOf(page, point));

/** Waits until the colour that is drawn at a point of the world passes a test. */
export async function drawn(page, point, holds) {
  const [x, y] = pixelOf(page, point).map(Math.floor);
  for (const started = Date.now(); ;) {
    const picture = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
    const colour = await page.evaluate(
      async (bytes) => {
        const pen = new OffscreenCanvas(1, 1).getContext("2d");
        pen.drawImage(await createImageBitmap(new Blob([Uint8Array.from(bytes)])), 0, 0);
        return [...pen.getImageData(0, 0, 1, 1).data];
      },
      [...picture],
    );
    if (holds(...colour)) return;
    assert.ok(Date.now() - started < PATIENCE, `${point} is drawn as ${colour}`);
  }
}
