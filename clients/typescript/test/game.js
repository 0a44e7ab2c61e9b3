// A small game for the tests.

import { section, World } from "voxnav";

export const at = (x, y, z) => ({ x, y, z });
export const [WEST, EAST] = [at(2.5, 1, 8.5), at(45.5, 1, 8.5)];

/** Three chunks of floor in a row, and whatever `put` adds. */
export function gameOn(server, t, settings = {}) {
  const [placed, errors] = [new Map(), []];
  const chunks = (cx, cz) => {
    const blockAt = (x, y, z) => placed.get(`${cx * 16 + x},${y},${z}`) ?? (y === 0 ? "stone" : "air");
    return cz === 0 && cx >= 0 && cx < 3 ? [section(0, blockAt)] : undefined;
  };
  const name = t.name.replace(/\W+/g, "-").slice(0, 60);
  const world = new World({ url: server.url, name, chunks, onError: (error) => errors.push(error), ...settings });
  t.after(() => world.close());
  const put = (x, y, z, block) => {
    placed.set(`${x},${y},${z}`, block);
    world.setBlock(at(x, y, z), block);
  };
  const wall = (x, block = "stone") => {
    for (let z = 0; z < 16; z++) for (const y of [1, 2, 3]) put(x, y, z, block);
  };
  return { world, put, wall, placed, errors, address: `${server.url}/v1/worlds/${name}` };
}
