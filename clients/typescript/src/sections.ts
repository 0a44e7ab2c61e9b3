import type { Section } from "./generated/schema.js";

/**
 * Packs the section whose lowest blocks are at the height `y * 16`. `blockAt` is given x and z from 0 to 15
 * and the height in the world, and answers with a block state such as `oak_slab[type=top]`.
 */
export function section(y: number, blockAt: (x: number, y: number, z: number) => string): Section {
  const palette = new Map<string, number>();
  const runs: number[] = [];
  let block = blockAt(0, y * 16, 0);
  let start = 0;
  const endRun = (end: number): void => {
    if (!palette.has(block)) palette.set(block, palette.size);
    runs.push(end - start, palette.get(block) ?? 0);
    start = end;
  };
  for (let index = 1; index < 4096; index++) {
    const next = blockAt(index & 15, y * 16 + (index >> 8), (index >> 4) & 15);
    if (next !== block) endRun(index);
    block = next;
  }
  endRun(4096);
  return { y, palette: [...palette.keys()], runs };
}
