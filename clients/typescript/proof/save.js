// Reads an Anvil save of 1.16 or later into 1.20.4 blocks, sharing nothing with the server's reader.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import nbt from "prismarine-nbt";
import { Block, registry } from "./player.js";

const RENAMED = { grass: "short_grass", grass_path: "dirt_path" };
const AIR = Block.fromStateId(0, 0);
const known = new Map();

function blockOf({ Name, Properties }) {
  const key = Name + JSON.stringify(Properties);
  if (!known.has(key)) {
    const name = Name.replace("minecraft:", "");
    // The server takes a block of no known name or family for a full cube.
    const kind = registry.blocksByName[RENAMED[name] ?? name] ?? registry.blocksByName.stone;
    const wanted = { ...Block.fromStateId(kind.defaultState, 0).getProperties(), ...Properties };
    const matches = (block) => Object.entries(block.getProperties()).every(([k, v]) => `${wanted[k]}` === `${v}`);
    let id = kind.minStateId;
    while (id <= kind.maxStateId && !matches(Block.fromStateId(id, 0))) id++;
    known.set(key, Block.fromStateId(id <= kind.maxStateId ? id : kind.defaultState, 0));
  }
  return known.get(key);
}

function decodeSection(section) {
  const palette = (section.block_states?.palette ?? section.Palette)?.map(blockOf) ?? [AIR];
  const longs = section.block_states?.data ?? section.BlockStates;
  if (palette.length === 1) return () => palette[0];
  const bits = Math.max(4, 32 - Math.clz32(palette.length - 1));
  const each = Math.floor(64 / bits);
  return (index) => {
    const [high, low] = longs[Math.floor(index / each)];
    const shift = (index % each) * bits;
    const word = shift >= 32 ? high >>> (shift - 32) : shift === 0 ? low : (low >>> shift) | (high << (32 - shift));
    return palette[word & ((1 << bits) - 1)];
  };
}

export class Save {
  /** `[x, z]` of every stored chunk, finished or not. */
  chunks = [];
  #stored = new Map();
  #decoded = new Map();

  constructor(folder) {
    for (const name of readdirSync(join(folder, "region")).sort()) {
      const [, regionX, regionZ] = name.split(".").map(Number);
      const file = readFileSync(join(folder, "region", name));
      for (let slot = 0; slot < 1024 && file.length > 0; slot++) {
        const start = (file.readUInt32BE(slot * 4) >>> 8) * 4096;
        if (start === 0) continue;
        const at = [regionX * 32 + (slot & 31), regionZ * 32 + (slot >> 5)];
        this.chunks.push(at);
        this.#stored.set(at.join(), file.subarray(start + 5, start + 4 + file.readUInt32BE(start)));
      }
    }
  }

  #sections(key) {
    if (!this.#decoded.has(key)) {
      const stored = this.#stored.get(key);
      const root = stored ? nbt.simplify(nbt.parseUncompressed(inflateSync(stored))) : {};
      const sections = root.sections ?? root.Level?.Sections ?? [];
      this.#decoded.set(key, new Map(sections.map((section) => [section.Y, decodeSection(section)])));
    }
    return this.#decoded.get(key);
  }

  getBlock(point) {
    const position = point.floored();
    const { x, y, z } = position;
    const section = this.#sections(`${x >> 4},${z >> 4}`).get(y >> 4);
    const block = section?.(((y & 15) << 8) | ((z & 15) << 4) | (x & 15)) ?? AIR;
    const placed = Object.create(block);
    placed.position = position;
    return placed;
  }
}
