// Draws one frame.

import { TILE } from "./blocks.js";
import { INK, SKY } from "./colours.js";
import { Program } from "./gl.js";
import { LIFT } from "./navmesh.js";
import { BLOCKS, LINES, PANELS } from "./shaders.js";
import { distanceTo } from "./tiles.js";
import { subtract } from "./vector.js";

/** @import {Camera} from "./camera.js" */
/** @import {Batch, Gpu, Shelf} from "./gl.js" */
/** @import {State} from "./state.js" */
/** @import {Tiles} from "./tiles.js" */

/** Caves further than this under the ground, the slice and the target cannot be seen, and are not drawn. */
const DEPTH = 32;
/** Jumps, climbs and drops are many and small, so they are drawn only this near to the target. */
const DETAIL = 64;
const EVERYWHERE = [1e9];

export class Renderer {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Gpu} gpu
   */
  constructor(canvas, { gl }) {
    this.canvas = canvas;
    this.gl = gl;
    this.programs = { blocks: new Program(gl, BLOCKS), panels: new Program(gl, PANELS), lines: new Program(gl, LINES) };
  }

  /** @param {Camera} camera */
  #begin(camera) {
    const { gl, canvas } = this;
    const screen = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = screen.map((length) => Math.round(length * Math.min(devicePixelRatio, 2)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    camera.aspect = screen[0] / Math.max(screen[1], 1);
    const sky = SKY.map((value) => value / 255);
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clearColor(sky[0], sky[1], sky[2], 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.enable(gl.CULL_FACE);
    gl.disable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    const shared = { matrix: camera.matrix, centre: subtract(camera.target, camera.eye), sky, screen };
    Object.values(this.programs).forEach((program) => program.use(shared));
  }

  /**
   * @param {Camera} camera
   * @param {State} state
   * @param {Tiles} tiles
   * @param {Shelf} overlay the path, markers and agents
   */
  draw(camera, { show, range, slice }, tiles, overlay) {
    const gl = this.gl;
    this.#begin(camera);
    const high = (slice ?? Infinity) + 2 * LIFT;
    /** @type {(batch: Batch | undefined, uniforms?: Record<string, number[]>, low?: number, top?: number) => void} */
    const draw = (batch, uniforms = {}, low = -Infinity, top = Infinity) => {
      if (!batch) return;
      const plain = { range: [range], opacity: [1], swell: [0], ink: [0, 0, 0, 0] };
      this.programs[batch.kind].use({ ...plain, ...uniforms, offset: subtract(batch.origin, camera.eye) });
      batch.draw(low, top);
    };
    const seen = tiles.near.flatMap((tile) => {
      tile.cut(slice);
      const top = Math.min(high, (tile.blocks?.parts.length ? 2048 : tile.blocks?.top) ?? 0) + 1;
      const low = show.has("blocks") ? Math.min(tile.ground, high, camera.target[1]) - DEPTH : -2048;
      const centre = [tile.origin[0] + TILE / 2, (low + top) / 2, tile.origin[2] + TILE / 2];
      return camera.sees(centre, [TILE / 2 + 2, Math.abs(top - low) / 2, TILE / 2 + 2]) ? { tile, low } : [];
    });
    /** @type {(switchName: string, name: string, reach?: number) => void} */
    const layer = (switchName, name, reach = range) => {
      for (const { tile, low } of show.has(switchName) ? seen : []) {
        if (distanceTo(tile.at, camera.target) < reach) draw(tile.shelf.get(name), { range: [reach] }, low, high);
      }
    };

    layer("blocks", "solid");
    gl.enable(gl.BLEND);
    if (show.has("blocks")) draw(tiles.shelf.get("parts"), {}, -Infinity, high);
    if (show.has("agents")) draw(overlay.get("agents"), {}, -Infinity, high);
    layer("blocks", "cap");
    gl.depthMask(false);
    layer("navmesh", "floors");
    layer("blocks", "clear");
    draw(tiles.shelf.get("zones"), {}, -Infinity, high);
    gl.disable(gl.CULL_FACE);
    draw(overlay.get("crowd"));
    layer("tiles", "borders");
    layer("drops", "drops", Math.min(range, DETAIL));
    layer("moves", "moves", Math.min(range, DETAIL));
    layer("moves", "links");
    if (show.has("moves")) draw(tiles.shelf.get("links"), {}, -Infinity, high);

    // The trip shows faintly through whatever hides it, and then in full where nothing does.
    const outline = { range: EVERYWHERE, swell: [1.2], ink: [...INK.map((value) => value / 255), 1] };
    for (const opacity of [0.4, 1]) {
      gl.depthFunc(opacity < 1 ? gl.ALWAYS : gl.LEQUAL);
      if (opacity === 1) draw(overlay.get("path"), outline);
      draw(overlay.get("path"), { range: EVERYWHERE, opacity: [opacity] });
      gl.enable(gl.CULL_FACE);
      draw(overlay.get("bodies"), { range: EVERYWHERE, opacity: [opacity] });
      gl.disable(gl.CULL_FACE);
    }
    draw(overlay.get("cursor"));
  }
}
