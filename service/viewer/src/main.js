// Joins the page's pieces. A frame is drawn only when something has changed.

import { Agents } from "./agents.js";
import { Api, Refusal, worldNames } from "./api.js";
import { Camera } from "./camera.js";
import { CULPRIT, WHITE } from "./colours.js";
import { Controls } from "./controls.js";
import { element, find, input, notice, pause, say } from "./dom.js";
import { Editor } from "./editor.js";
import { Gpu, Shelf } from "./gl.js";
import { prepare } from "./opening.js";
import { Panel, changed } from "./panel.js";
import { pick } from "./pick.js";
import { Renderer } from "./renderer.js";
import { report } from "./report.js";
import { Shapes, cellCorners } from "./shapes.js";
import { format, objectOrNone, parse } from "./state.js";
import { Tiles } from "./tiles.js";
import { drawTrip, plan } from "./trip.js";
import { add, numbersIn, rounded, written } from "./vector.js";

/** @import {Hit} from "./pick.js" */
/** @import {State} from "./state.js" */
/** @import {Outcome} from "./trip.js" */
/** @import {Vector} from "./vector.js" */

/** Milliseconds between looks at the world, and the least between two plans that others' edits cause. */
const POLL = 250;
const REPLAN = 1000;

class Viewer {
  state = parse(location.hash);
  canvas = find("view", HTMLCanvasElement);
  camera = new Camera();
  gpu = new Gpu(this.canvas);
  renderer = new Renderer(this.canvas, this.gpu);
  overlay = new Shelf(this.gpu);
  panel = new Panel(this.state, (changes) => this.change(changes));
  editor = new Editor();
  /** @type {{api: Api, tiles: Tiles, agents: Agents} | null} */ world = null;
  /** @type {Outcome | null} */ outcome = null;
  /** @type {AbortController | null} */ #planning = null;
  /** @type {number[] | null} */ #pointer = null;
  /** A place to cut the roof from, once its blocks are loaded. @type {Vector | null} */ #toUncover = null;
  #revision = 0;
  /** The world's epoch and revision: now, and when the trip was last planned. */
  #stamp = "";
  #planned = { stamp: "", at: 0 };
  /** Set when a plan or a look at the world has failed, so that the trip is planned again without an edit. */
  #isRetryDue = false;
  #openings = 0;
  #isFrameDue = false;
  #lastFrame = 0;
  #linkTimer = 0;

  controls = new Controls(this.canvas, this.camera, {
    moved: () => this.change({ camera: this.camera.numbers }),
    hovered: (at) => {
      this.#pointer = at;
      this.redraw();
    },
    clicked: (at, isShifted) => this.#click(at, isShifted),
    pointAt: (at) => this.#pick(at)?.point,
    pressed: (key) => this.#press(key),
  });

  constructor() {
    const { state } = this;
    addEventListener("resize", () => this.redraw());
    addEventListener("hashchange", () => this.open(parse(location.hash)).catch(notice));
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => location.reload());
    const worlds = find("world", HTMLSelectElement);
    worlds.onfocus = () => worldNames().then((names) => this.panel.showWorlds(names), notice);
    worlds.onchange = () =>
      this.open({ ...state, world: worlds.value, camera: null, from: null, to: null, slice: null }).catch(notice);
    for (const end of ["from", "to"]) {
      input(end).onchange = () => {
        const point = numbersIn(input(end).value);
        if (point || !input(end).value.trim()) this.change({ [end]: point });
        else notice("Give three numbers, such as 0.5, 64, -12.");
      };
    }
    input("goto").onkeydown = (event) => {
      if (event.key === "Enter") this.#goTo(input("goto").value).catch(notice);
    };
    element("clear").onclick = () => this.change({ from: null, to: null });
    element("swap").onclick = () => this.change({ from: state.to, to: state.from });
    element("look").onclick = () => this.outcome?.why?.at && this.#look(this.outcome.why.at, 16);
    element("remedy").onclick = () => {
      const remedy = this.outcome?.why?.remedy ?? {};
      const merged = Object.entries(remedy).map(([name, value]) => [
        name,
        typeof value === "object" ? { ...objectOrNone(state.options[name]), ...value } : value,
      ]);
      this.change({ options: changed(state.options, Object.fromEntries(merged)) });
    };
    element("undo").onclick = () =>
      this.editor
        .undo()
        .then(() => this.#refresh(true))
        .catch(notice);
    element("repro").onclick = () => this.#saveRepro().catch(notice);
    element("share").onclick = () => this.#share().catch(() => notice("Copy the link from the address bar."));
    this.panel.show();
    report(state, null);
  }

  /** Shows the world and the view that a state names. @param {State} wanted */
  async open(wanted) {
    const turn = ++this.#openings;
    const opening = await prepare(wanted, () => turn === this.#openings);
    if (!opening) return;
    const { state, names } = opening;
    const api = new Api(state.world);
    this.world?.tiles.close();
    this.world = { api, tiles: new Tiles(this.gpu, api, this.state, () => this.redraw()), agents: new Agents(api) };
    this.editor.open(api);
    const [x, y, z, yaw, pitch, away] = state.camera;
    this.camera.set([x, y, z], yaw, pitch, away);
    this.#stamp = "";
    this.change(state);
    this.panel.showWorlds(names);
    document.title = `${state.world} · voxnav`;
  }

  /** @param {Partial<State>} changes */
  change(changes) {
    Object.assign(this.state, changes);
    if ("slice" in changes) this.#toUncover = null;
    if (changes.options) this.world?.tiles.retry();
    this.world?.tiles.follow(this.camera.target);
    if ("from" in changes || "to" in changes || changes.options) {
      this.#show(null);
      this.#plan();
    }
    if (Object.keys(changes).join() !== "camera") this.panel.show();
    clearTimeout(this.#linkTimer);
    this.#linkTimer = setTimeout(() => history.replaceState(null, "", format(this.state)), 200);
    this.redraw();
  }

  /** Follows what others do to the world, for as long as the page is seen. */
  async watch() {
    for (;;) {
      try {
        const world = document.hidden ? null : this.world;
        if (world) await this.#refresh(false);
        if (this.state.show.has("agents") && (await world?.agents.refresh())) this.redraw();
        await pause(POLL);
      } catch (error) {
        notice(error);
        await pause(8 * POLL);
      }
    }
  }

  /** @param {boolean} isOwnEdit */
  async #refresh(isOwnEdit) {
    const { world } = this;
    const answer = await world?.tiles.refresh().catch((error) => {
      if (world === this.world) {
        this.#markOutdated();
        this.#isRetryDue = true;
      }
      throw error;
    });
    if (!answer || world !== this.world) return;
    this.#revision = answer.revision;
    this.#stamp = `${answer.epoch} ${answer.revision}`;
    this.#planned.stamp ||= this.#stamp;
    const isDue = isOwnEdit || (!this.#planning && performance.now() > this.#planned.at + REPLAN);
    if (isDue && (this.#isRetryDue || this.#planned.stamp !== this.#stamp)) this.#plan();
    this.#showStatus();
  }

  async #plan() {
    this.#planning?.abort();
    const planning = (this.#planning = new AbortController());
    const planned = (this.#planned = { stamp: this.#stamp, at: performance.now() });
    this.#isRetryDue = false;
    let hasPath = false;
    try {
      if (!this.world || !this.state.from || !this.state.to) return;
      for await (const outcome of plan(this.world.api, this.state, planning.signal)) {
        // The last explanation stays until the next is there.
        const why = outcome.why ?? (outcome.path.status === "success" ? undefined : this.outcome?.why);
        if (!planning.signal.aborted) this.#show({ ...outcome, why });
        hasPath = true;
      }
    } catch (error) {
      if (planning.signal.aborted) return;
      notice(error);
      this.#isRetryDue = !(error instanceof Refusal);
      if (hasPath) say("reason", "No answer");
      else if (this.outcome) this.#markOutdated();
      else say("outcome", "No answer");
    } finally {
      // A slow trip waits longer, so that a busy world is not asked without a rest.
      planned.at += 3 * (performance.now() - planned.at);
      if (this.#planning === planning) this.#planning = null;
    }
  }

  #markOutdated() {
    if (this.outcome) this.#show({ ...this.outcome, isOutdated: true });
  }

  /** @param {Outcome | null} outcome */
  #show(outcome) {
    this.outcome = outcome;
    report(this.state, outcome);
    drawTrip(this.overlay, this.state, outcome);
    this.redraw();
  }

  #showStatus() {
    const [due, agents] = [this.world?.tiles.due.length, this.world?.agents.all.size];
    say("status", due ? `loading ${due}` : `${agents ? `${agents} agents · ` : ""}rev ${this.#revision}`);
    this.canvas.ariaBusy = String(Boolean(due));
  }

  redraw() {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    requestAnimationFrame((now) => {
      this.#isFrameDue = false;
      this.controls.advance(Math.min(now - this.#lastFrame, 50) / 1000);
      this.#lastFrame = now;
      if (!this.world) return;
      const { tiles, agents } = this.world;
      this.#uncover(tiles);
      tiles.furnish();
      if (agents.draw(this.overlay, this.camera, this.state)) this.redraw();
      this.#drawCursor();
      this.renderer.draw(this.camera, this.state, tiles, this.overlay);
      this.panel.showTiles(tiles.near);
      this.#showStatus();
    });
  }

  /** @param {number[]} at */
  #pick([x, y]) {
    const { world, camera, state } = this;
    return (
      world && pick(world.tiles, camera.eye, camera.ray(x, y), state.slice ?? Infinity, this.panel.tool === "remove")
    );
  }

  /** The block that the tool would change. @param {Hit} hit */
  #cellFor({ cell, normal, point, part }) {
    if (this.panel.tool !== "place") return cell;
    return part ? add(point, normal, 0.5).map(Math.floor) : add(cell, normal);
  }

  #drawCursor() {
    const hit = this.#pointer && this.#pick(this.#pointer);
    const shapes = new Shapes(this.camera.target);
    if (hit) shapes.frame(cellCorners(this.#cellFor(hit)), this.panel.tool === "remove" ? CULPRIT : WHITE, 1.5);
    this.overlay.put(shapes.origin, { cursor: shapes.lines });
    say(
      "under",
      hit ? `${written(hit.cell)} · ${hit.block?.state.replace(/^minecraft:/, "") ?? `part ${hit.part?.id}`}` : "",
    );
  }

  /** @type {(at: number[], isShifted: boolean) => void} */
  #click(at, isShifted) {
    const [hit, { from, to }, tool] = [this.#pick(at), this.state, this.panel.tool];
    if (!hit) return;
    if (tool === "path") {
      const point = add(hit.point, [hit.normal[0], 0, hit.normal[2]], 0.4).map((value, i) =>
        rounded(value, i === 1 ? 4 : 2),
      );
      this.change(from && (!to || isShifted) ? { to: point } : { from: point, to: null });
    } else if (tool === "remove" && hit.part) {
      notice("That is a part. The viewer changes only blocks.");
    } else {
      const edit = { at: this.#cellFor(hit), block: tool === "place" ? input("block").value : "air" };
      this.editor
        .make(edit)
        .then(() => this.#refresh(true))
        .catch(notice);
    }
  }

  /** @param {string} key */
  #press(key) {
    const { slice } = this.state;
    if (["1", "2", "3"].includes(key)) this.panel.chooseTool(Number(key) - 1);
    if (key === "Escape") this.change({ from: null, to: null });
    if (key === "[") this.change({ slice: (slice ?? Math.round(this.camera.target[1]) + 3) - 1 });
    if (key === "]" && slice !== null)
      this.change({ slice: slice + 1 < Number(input("slice").max) ? slice + 1 : null });
  }

  /** Turns to a position or to an agent. @param {string} text */
  async #goTo(text) {
    const { world, state } = this;
    const point = numbersIn(text);
    if (point) return this.#look(point, 40);
    // The agents are not followed while their layer is off.
    await world?.agents.refresh();
    if (!world || world !== this.world) return;
    const agent = world.agents.all.get(text) ?? world.agents.all.get(text.trim());
    if (!agent) return notice("Give three numbers, or the id of an agent.");
    this.change({ show: new Set([...state.show, "agents"]) });
    this.#look(agent.position, 40);
  }

  /** Turns to a point, and cuts away what is over it. @type {(point: Vector, away: number) => void} */
  #look(point, away) {
    this.camera.set(point, this.camera.yaw, Math.max(this.camera.pitch, 0.8), away);
    this.#toUncover = this.camera.target;
    this.change({ camera: this.camera.numbers });
  }

  /** @param {Tiles} tiles */
  #uncover(tiles) {
    const point = this.#toUncover;
    const isCovered = point ? tiles.isCovered(point) : undefined;
    if (point && isCovered !== undefined) this.change({ slice: isCovered ? Math.floor(point[1]) + 2 : null });
  }

  async #share() {
    history.replaceState(null, "", format(this.state));
    await navigator.clipboard.writeText(location.href);
    say("share", "Copied");
    await pause(1500);
    say("share", "Copy link");
  }

  async #saveRepro() {
    const { from, to, options } = this.state;
    if (!this.world || !from || !to) return notice("Choose both ends first.");
    const href = URL.createObjectURL(await (await this.world.api.send("repro", { from, to, options })).blob());
    Object.assign(document.createElement("a"), { href, download: "trip.repro" }).click();
    await pause(10_000);
    URL.revokeObjectURL(href);
  }
}

try {
  const viewer = new Viewer();
  viewer.watch();
  await viewer.open(parse(location.hash));
} catch (error) {
  say("notice", error instanceof Error ? error.message : String(error));
}
