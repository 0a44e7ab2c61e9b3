// Keeps the tiles round the camera's target loaded and current, the nearest first.

import { TILE, cellIndex, placed } from "./blocks.js";
import { PART, UNSENT, colourOf, faded } from "./colours.js";
import { notice } from "./dom.js";
import { Shelf } from "./gl.js";
import { cap } from "./mesher.js";
import { Shapes, boxCorners } from "./shapes.js";

/** @import {Api} from "./api.js" */
/** @import {Block, Blocks, Part} from "./blocks.js" */
/** @import {Colour} from "./colours.js" */
/** @import {Gpu} from "./gl.js" */
/** @import {State} from "./state.js" */
/** @import {Vector} from "./vector.js" */

/** @typedef {"blocks" | "navmesh"} Job */

/** Few, because the server has a game to answer too. */
const AT_ONCE = 2;
const RETRY_MILLISECONDS = 5000;
const LAST_TILE = 30_000_000 / TILE;

export class Tile {
  /** @type {Blocks | null} */ blocks = null;
  /** The lowest place under the open sky. */
  ground = Infinity;
  /** @type {[string, Colour][]} */ legend = [];
  /** The last version that the server named, and the slice that the cap was made for. */
  version = "";
  /** @type {number | null} */ capped = null;
  /** What each job last loaded, and when it may start again. */
  loaded = { blocks: "", navmesh: "" };
  notBefore = { blocks: 0, navmesh: 0 };

  /**
   * @param {Gpu} gpu
   * @param {number[]} at
   */
  constructor(gpu, at) {
    this.at = at;
    this.origin = [at[0] * TILE, 0, at[1] * TILE];
    this.shelf = new Shelf(gpu);
  }

  /** @param {number | null} slice */
  cut(slice) {
    if (slice === this.capped || !this.blocks) return;
    this.shelf.put(this.origin, { cap: slice === null ? null : cap(this.blocks, slice) });
    this.capped = slice;
  }
}

/** On the ground plan, to the tile's nearest column. @type {(at: number[], point: Vector) => number} */
export function distanceTo([x, z], point) {
  const [dx, dz] = [point[0] - (x + 0.5) * TILE, point[2] - (z + 0.5) * TILE].map((d) =>
    Math.max(Math.abs(d) - TILE / 2, 0),
  );
  return Math.hypot(dx, dz);
}

export class Tiles {
  /** @type {Map<string, Tile>} */ all = new Map();
  /** Those in range, the nearest first. @type {Tile[]} */ near = [];
  /** @type {Part[]} */ parts = [];
  /** @type {Vector} */ #target = [0, 0, 0];
  /** @type {((made: any) => void)[]} */ #waiting = [];
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #running = 0;
  #isFurnished = false;

  /**
   * @param {Gpu} gpu
   * @param {Api} api
   * @param {State} state
   * @param {() => void} changed
   */
  constructor(gpu, api, state, changed) {
    this.gpu = gpu;
    this.api = api;
    this.state = state;
    this.changed = changed;
    this.shelf = new Shelf(gpu);
    this.#worker.onmessage = ({ data }) => this.#waiting.shift()?.(data);
  }

  /** @param {Vector} target */
  follow(target) {
    const { range } = this.state;
    this.#target = target;
    for (const [key, tile] of this.all) {
      if (distanceTo(tile.at, target) < range + 2 * TILE) continue;
      tile.shelf.clear();
      this.all.delete(key);
      this.#isFurnished = false;
    }
    const [first, last] = [-range, range].map((by) => [0, 2].map((axis) => Math.floor((target[axis] + by) / TILE)));
    this.near = [];
    for (let z = Math.max(first[1], -LAST_TILE); z <= Math.min(last[1], LAST_TILE); z++) {
      for (let x = Math.max(first[0], -LAST_TILE); x <= Math.min(last[0], LAST_TILE); x++) {
        if (distanceTo([x, z], target) >= range) continue;
        const tile = this.all.get(`${x},${z}`) ?? new Tile(this.gpu, [x, z]);
        this.all.set(`${x},${z}`, tile);
        this.near.push(tile);
      }
    }
    this.near.sort((a, b) => distanceTo(a.at, target) - distanceTo(b.at, target));
    this.load();
  }

  /** Asks which tiles have changed, and gives the world's revision. @returns {Promise<{revision: number, epoch: string}>} */
  async refresh() {
    const tiles = this.near;
    const answer = await this.api.json("viewer/versions", { tiles: tiles.map((tile) => tile.at) });
    tiles.forEach((tile, i) => (tile.version = answer.versions[i]));
    this.load();
    return answer;
  }

  /** What a job would load now; it is due when that differs from what it has. @type {(tile: Tile, job: Job, version?: string) => string} */
  #wanted(tile, job, version = tile.version) {
    if (job === "blocks") return `${version} ${tile.blocks?.isWhole === false ? this.#target[1] >> 7 : ""}`;
    return `${version} ${JSON.stringify(this.state.options)}`;
  }

  /** @returns {[Tile, Job][]} */
  get due() {
    const needsNavmesh = ["navmesh", "moves", "drops", "tiles"].some((layer) => this.state.show.has(layer));
    const hasFloors = (/** @type {Tile} */ { blocks }) => blocks && (blocks.top > blocks.bottom || blocks.parts.length);
    /** @type {(job: Job, tiles: Tile[]) => [Tile, Job][]} */
    const of = (job, tiles) =>
      tiles.filter((tile) => tile.loaded[job] !== this.#wanted(tile, job)).map((tile) => [tile, job]);
    const withFloors = this.near.filter((tile) => needsNavmesh && (hasFloors(tile) || tile.legend.length));
    const rank = (/** @type {[Tile, Job]} */ [tile, job]) =>
      distanceTo(tile.at, this.#target) + (job === "navmesh" ? TILE : 0);
    return [...of("blocks", this.near), ...of("navmesh", withFloors)].sort((a, b) => rank(a) - rank(b));
  }

  load() {
    for (const [tile, job] of this.#running < AT_ONCE ? this.due : []) {
      if (this.#running === AT_ONCE || tile.notBefore[job] > performance.now()) continue;
      this.#running++;
      tile.notBefore[job] = Infinity;
      const started = performance.now();
      this.#fetch(tile, job)
        // It rests as long as it took, so that a tile that is edited all the time leaves turns for the others.
        .then(() => (tile.notBefore[job] = 2 * performance.now() - started))
        .catch((error) => {
          tile.notBefore[job] = performance.now() + RETRY_MILLISECONDS;
          notice(error);
        })
        .finally(() => {
          this.#running--;
          this.load();
          this.changed();
        });
    }
  }

  /** Lets loads that failed start again at once. */
  retry() {
    for (const { notBefore } of this.near) if (notBefore.navmesh < Infinity) notBefore.navmesh = 0;
  }

  /** @type {(tile: Tile, job: Job) => Promise<void>} */
  async #fetch(tile, job) {
    const [asked, known] = [this.#wanted(tile, job, ""), tile.version];
    const body = job === "blocks" ? { y: Math.round(this.#target[1]) } : { options: this.state.options };
    const [head, numbers] = await this.api.packet(`viewer/${job}`, { tile: tile.at, ...body });
    const made = await new Promise((resolve) => {
      this.#waiting.push(resolve);
      this.#worker.postMessage({ job, head, numbers }, [numbers]);
    });
    if (made.error) throw made.error;
    if (this.all.get(tile.at.join()) !== tile) return;
    if (tile.version === known) tile.version = head.version;
    tile.loaded[job] = head.version + asked;
    tile.shelf.put(tile.origin, made.quads);
    if (job === "navmesh") {
      tile.legend = made.legend;
    } else {
      Object.assign(tile, { blocks: { ...head, cells: made.cells }, ground: made.ground, capped: NaN });
      this.#isFurnished = false;
    }
  }

  /** Brings the parts, the links as they were given and the unsent chunks up to date, each drawn once. */
  furnish() {
    if (this.#isFurnished) return;
    this.#isFurnished = true;
    const loaded = [...this.all.values()].flatMap((tile) => tile.blocks ?? []);
    const [solid, clear] = [new Shapes(this.#target), new Shapes(this.#target)];
    this.parts = [...new Map(loaded.flatMap(({ parts }) => parts).map((part) => [part.id, part])).values()];
    for (const part of this.parts) {
      const colour = part.label === null ? PART : colourOf(part.label);
      (part.solid ? solid : clear).box(
        boxCorners(part.centre, part.half, part.rotation),
        faded(colour, part.solid ? 1 : 0.15),
      );
    }
    for (const { from, to } of new Map(loaded.flatMap(({ links }) => links).map((link) => [link.id, link])).values()) {
      clear.line(from, to, faded(colourOf("link"), 0.6), 1);
    }
    const level =
      this.near.find((tile) => tile.blocks && tile.blocks.top > tile.blocks.bottom)?.ground ?? this.#target[1];
    for (const [x, z] of loaded.flatMap(({ unsent }) => unsent)) {
      clear.floor([x * 16, z * 16], [x * 16 + 16, z * 16 + 16], level, faded(UNSENT, 0.3));
    }
    this.shelf.put(this.#target, { parts: solid.panels, zones: clear.panels, links: clear.lines });
  }

  /** Whether a block is over a standing body's head, or undefined while that is not loaded. @param {Vector} feet */
  isCovered(feet) {
    const [x, y, z] = feet.map(Math.floor);
    const tile = this.all.get(`${x >> 5},${z >> 5}`);
    if (!tile?.blocks || tile.loaded.blocks !== this.#wanted(tile, "blocks")) return undefined;
    const layers = Math.max(tile.blocks.top - y - 2, 0);
    return Array.from({ length: Math.min(layers, 4096) }, (_, up) => this.blockAt([x, y + 2 + up, z])).some(
      (block) => block?.boxes.length,
    );
  }

  /** @type {(cell: Vector) => Block | undefined} */
  blockAt([x, y, z]) {
    const blocks = this.all.get(`${x >> 5},${z >> 5}`)?.blocks;
    if (!blocks) return undefined;
    const isInside = y >= blocks.bottom && y < blocks.top;
    const block = blocks.palette[isInside ? blocks.cells[cellIndex(blocks, x & 31, y, z & 31)] : 0];
    return placed(blocks, block, x & 31, z & 31);
  }

  close() {
    this.#worker.terminate();
    this.all.forEach((tile) => tile.shelf.clear());
    this.all.clear();
    this.near = [];
    this.shelf.clear();
  }
}
