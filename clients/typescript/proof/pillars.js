// A field of pillars over a void: one or two blocks wide, of uneven heights, and up to three blocks apart.

import { section } from "voxnav";
import { Block, registry } from "./player.js";

const CHUNKS = 4;
/** Each square of this side holds one pillar. */
const PLOT = 3;
const [AIR, STONE] = ["air", "stone"].map((name) => Block.fromStateId(registry.blocksByName[name].defaultState, 0));

export class Pillars {
  chunks = Array.from({ length: CHUNKS ** 2 }, (_, index) => [index % CHUNKS, Math.floor(index / CHUNKS)]);
  #heights = new Map();

  /** `random(bound)` gives a whole number below the bound. */
  constructor(random) {
    for (let plotX = 0; plotX + PLOT <= CHUNKS * 16; plotX += PLOT) {
      for (let plotZ = 0; plotZ + PLOT <= CHUNKS * 16; plotZ += PLOT) {
        if (random(4) === 0) continue;
        const [x, z, height] = [plotX + random(2), plotZ + random(2), 8 + random(3)];
        const [wide, deep] = [random(2), random(2)];
        for (const dx of [0, wide]) for (const dz of [0, deep]) this.#heights.set(`${x + dx},${z + dz}`, height);
      }
    }
  }

  #blockAt(x, y, z) {
    return y >= 0 && y < (this.#heights.get(`${x},${z}`) ?? 0) ? STONE : AIR;
  }

  sections = (chunkX, chunkZ) => [section(0, (x, y, z) => this.#blockAt(chunkX * 16 + x, y, chunkZ * 16 + z).name)];

  getBlock(point) {
    const position = point.floored();
    return Object.assign(Object.create(this.#blockAt(position.x, position.y, position.z)), { position });
  }
}
