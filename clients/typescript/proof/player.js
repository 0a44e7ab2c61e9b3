// A player in prismarine-physics, moved by keys and yaw alone.

import { setTimeout as sleep } from "node:timers/promises";
import loadBlock from "prismarine-block";
import prismarinePhysics from "prismarine-physics";
import loadRegistry from "prismarine-registry";
import { Vec3 } from "vec3";
import { controls } from "voxnav/prismarine";

export const registry = loadRegistry("1.20.4");
export const Block = loadBlock(registry);

const KEYS = { forward: false, back: false, left: false, right: false, jump: false, sprint: false, sneak: false };

const CLIMB_SPEED = 0.15;
const AIR = registry.blocksByName.air.id;

/**
 * One tick of the physics, with the game's rules for scaffolding, which prismarine-physics takes for a solid ladder:
 * its top holds a player who is above it and does not sneak, nothing else of it collides, and sneaking in it does not
 * hold on.
 */
function simulate(physics, player, blocks) {
  const { sneak } = player.control;
  const feet = player.pos.y;
  const getBlock = (position) => {
    const block = blocks.getBlock(position);
    if (block?.name !== "scaffolding") return block;
    const holds = !sneak && feet > Math.floor(position.y) + 1 - 1e-5;
    return { ...block, shapes: holds ? [[0, 0.875, 0, 1, 1, 1]] : [], type: sneak ? AIR : block.type };
  };
  if (blocks.getBlock(player.pos)?.name === "scaffolding") player.vel.y = Math.max(player.vel.y, -CLIMB_SPEED);
  physics.simulatePlayer(player, { getBlock });
}

/** Runs a walk to its end, or for `mostTicks`. The clock stands still while it plans. */
export async function play(blocks, walk, from, mostTicks, onTick = () => {}) {
  const physics = prismarinePhysics.Physics(registry, blocks);
  // The game's own size. With exactly 0.3, a rounding error can put the box inside a wall that it touches.
  physics.playerHalfWidth = Math.fround(0.3);
  const player = { pos: new Vec3(from.x, from.y, from.z), vel: new Vec3(0, 0, 0), yaw: 0, pitch: 0 };
  Object.assign(player, { onGround: true, jumpTicks: 0, jumpBoost: 0, depthStrider: 0 });
  let ticks = 0;
  while (ticks < mostTicks) {
    const move = walk.steer({ position: player.pos, onGround: player.onGround });
    if (walk.state === "planning") {
      await sleep(1);
      continue;
    }
    if (walk.state !== "walking") break;
    const { yaw, ...keys } = controls(move, { ...player, position: player.pos, velocity: player.vel });
    Object.assign(player, { yaw, control: { ...KEYS, ...keys } });
    simulate(physics, player, blocks);
    await onTick(player, move, ++ticks);
  }
  walk.stop();
  return { position: player.pos, ticks };
}
