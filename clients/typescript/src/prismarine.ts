// For prismarine-world and prismarine-physics, as Mineflayer and flying-squid use them. The types name only
// what is used, so that this package depends on neither.

import type { Section } from "./generated/schema.js";
import { section } from "./sections.js";
import type { Move, Point, Settings } from "./types.js";
import { World } from "./world.js";

interface Block {
  name: string;
  position: Point;
  getProperties(): Record<string, unknown>;
}

interface Column {
  minY?: number;
  worldHeight?: number;
  getBlockStateId(position: Point): number;
  getBlock(position: Point): Block;
}

/** A synchronous prismarine-world: `bot.world`, or `world.sync`. */
export interface PrismarineWorld {
  getColumn(x: number, z: number): unknown;
  getColumns(): { chunkX: number | string; chunkZ: number | string }[];
  on(event: "blockUpdate", listener: (before: Block | null, after: Block) => void): unknown;
  on(event: "chunkColumnLoad" | "chunkColumnUnload", listener: (corner: Point) => void): unknown;
}

function stateOf(block: Block): string {
  const properties = Object.entries(block.getProperties()).map(([name, value]) => `${name}=${String(value)}`);
  return properties.length > 0 ? `${block.name}[${properties.join(",")}]` : block.name;
}

function sectionsOf(column: Column, states: Map<number, string>): Section[] {
  const blockAt = (x: number, y: number, z: number): string => {
    const id = column.getBlockStateId({ x, y, z });
    const state = states.get(id) ?? stateOf(column.getBlock({ x, y, z }));
    if (!states.has(id)) states.set(id, state);
    return state;
  };
  const lowest = (column.minY ?? 0) >> 4;
  return Array.from({ length: (column.worldHeight ?? 256) >> 4 }, (_, index) => section(lowest + index, blockAt));
}

/** A voxnav world that follows the columns and blocks of a prismarine-world of Minecraft 1.13 or later. */
export function mirror(source: PrismarineWorld, settings: Omit<Settings, "chunks" | "isScaffolding">): World {
  const states = new Map<number, string>();
  const chunks = (x: number, z: number): Section[] | undefined => {
    const column = source.getColumn(x, z) as Column | null | undefined;
    return column ? sectionsOf(column, states) : undefined;
  };
  const isScaffolding = ({ x, y, z }: Point): boolean => {
    const column = source.getColumn(Math.floor(x / 16), Math.floor(z / 16)) as Column | null | undefined;
    const local = { x: Math.floor(x) & 15, y: Math.floor(y), z: Math.floor(z) & 15 };
    return column?.getBlock(local).name === "scaffolding";
  };
  const world = new World({ ...settings, chunks, isScaffolding });
  const update = (corner: Point): void => world.updateChunk(corner.x >> 4, corner.z >> 4);
  // A synchronous world does not pass on the events of the asynchronous one beneath it.
  for (const emitter of [source, (source as { async?: PrismarineWorld }).async]) {
    emitter?.on("chunkColumnLoad", update);
    emitter?.on("chunkColumnUnload", update);
    emitter?.on("blockUpdate", (_, block) => world.setBlock(block.position, stateOf(block)));
  }
  for (const { chunkX, chunkZ } of source.getColumns()) world.updateChunk(Number(chunkX), Number(chunkZ));
  return world;
}

/** What `controls` reads: `bot.entity` has it all. */
export interface Player {
  position: Point;
  /** In blocks a tick. */
  velocity: Point;
  yaw: number;
  onGround: boolean;
  isInWater?: boolean;
}

export interface Controls {
  yaw: number;
  forward: boolean;
  sneak: boolean;
  sprint: boolean;
  jump: boolean;
}

/** What the forward key adds to the velocity in a tick, and the share of that left when sneaking. */
const PUSH_ON_GROUND = 0.098;
const PUSH_ELSEWHERE = 0.0196;
const SNEAKING = 0.3;
/** An error across the wanted direction leaves the path; one along it only changes the pace. */
const SIDEWAYS_WEIGHT = 8;

/** The states of the sneak key that suit a move. Where both do, sneaking serves to go slowly. */
function sneakChoices(move: Move, player: Player): boolean[] {
  if (move.y !== undefined) return [false];
  const rise = (move.waypoint?.position.y ?? NaN) - player.position.y;
  // Each block of scaffolding is a floor until the player sneaks.
  if (move.scaffolding) return [move.climb === -1];
  // Elsewhere sneaking stops a player on a ladder, and at an edge.
  const slipping = move.climb === 1 && player.velocity.y < 0;
  if ((move.climb === 0 || slipping) && !player.onGround) return [true];
  return move.climb === -1 || (player.onGround && rise < -0.5) ? [false] : [false, true];
}

const HALF_WIDTH = 0.3;
/** Sprinting multiplies the push, and adds to the velocity at a takeoff. */
const SPRINTING = 1.3;
const SPRINT_JUMP = 0.2;
/** A jump's first rise and gravity, in blocks a tick, and the shares of the velocity that are left after a tick. */
const JUMP = 0.42;
const GRAVITY = 0.08;
const DRAG = { falling: 0.98, inAir: 0.91, onGround: 0.546 };

/** How far the rest of a flight carries a player: for each unit of its velocity, and of a push at every tick. */
function carry(height: number, rising: number): { coasting: number; pushed: number } {
  let [coasting, pushed, share] = [0, 0, 1];
  for (height += rising; rising > 0 || height > 0; height += rising) {
    coasting += share;
    pushed += coasting;
    share *= DRAG.inAir;
    rising = (rising - GRAVITY) * DRAG.falling;
  }
  return { coasting, pushed };
}

/** The keys for a long jump. A player can hardly brake in the air, so it aims to come down on the waypoint. */
function leap(move: Move, to: Point, { position: at, velocity, onGround, yaw }: Player): Controls {
  const speed = Math.hypot(move.x, move.z);
  const [dx, dz] = speed > 0 ? [move.x / speed, move.z / speed] : [1, 0];
  const left = (to.x - at.x) * dx + (to.z - at.z) * dz;
  const along = velocity.x * dx + velocity.z * dz;
  const across = velocity.x * dz - velocity.z * dx;
  const keys = (push: number, sign: number, sprint: boolean): Controls => {
    const side = Math.max(-push, Math.min(push, across));
    const ahead = sign * Math.sqrt(push * push - side * side);
    // Vines slow a flight, and the jump key makes up for that by climbing them.
    return { yaw: yawOf(dx, dz, ahead, side), forward: true, sneak: false, sprint, jump: onGround ? move.jump : sprint };
  };
  if (onGround && !move.jump) return keys(PUSH_ON_GROUND * SPRINTING, 1, true);
  if (onGround) {
    const { coasting, pushed } = carry(at.y + JUMP - to.y, (JUMP - GRAVITY) * DRAG.falling);
    const unaided = (along + PUSH_ON_GROUND) * (1 + DRAG.onGround * coasting) + PUSH_ELSEWHERE * pushed;
    return unaided > left ? keys(PUSH_ON_GROUND, 1, false) : keys(PUSH_ON_GROUND * SPRINTING + SPRINT_JUMP, 1, true);
  }
  const { coasting, pushed } = carry(at.y - to.y, velocity.y);
  const wanted = pushed > 0 ? (left - along * coasting) / pushed : left - along;
  if (Math.abs(wanted) + SIDEWAYS_WEIGHT * Math.abs(across) < PUSH_ELSEWHERE / 2) {
    return { yaw, forward: false, sneak: false, sprint: false, jump: false };
  }
  const sprint = wanted > PUSH_ELSEWHERE;
  return keys(PUSH_ELSEWHERE * (sprint ? SPRINTING : 1), wanted < 0 ? -1 : 1, sprint);
}

/** Whether a walking jump for a short, level gap would fall short under a low ceiling, which ends it in two ticks. */
function needsSprint({ jump, waypoint }: Move, { position: at, onGround, isInWater }: Player, along: number): boolean {
  if (!jump || waypoint?.action !== "jump" || !onGround || isInWater) return false;
  const to = waypoint.position;
  const reach = (along + PUSH_ON_GROUND) * (1 + DRAG.onGround) + HALF_WIDTH;
  return Math.abs(to.y - at.y) < 0.01 && Math.hypot(to.x - at.x, to.z - at.z) > reach;
}

/** The yaw of a push that goes `ahead` along a direction, and takes `side` off the velocity across it. */
function yawOf(dx: number, dz: number, ahead: number, side: number): number {
  return Math.atan2(side * dz - ahead * dx, -ahead * dz - side * dx);
}

/** The keys and the yaw that bring a Minecraft player nearest to a move in the next tick. It cannot fly. */
export function controls(move: Move, player: Player): Controls {
  if (move.sprint && move.waypoint && !player.isInWater) return leap(move, move.waypoint.position, player);
  const speed = Math.hypot(move.x, move.z) / 20;
  const [dx, dz] = speed > 0 ? [move.x / 20 / speed, move.z / 20 / speed] : [1, 0];
  // On a bank a swimmer cannot sneak, which would stop it at the edge, and no other key moves it slowly.
  const onBank = move.y !== undefined && player.onGround && !player.isInWater;
  const pace = onBank && speed > 0 ? Math.max(speed, PUSH_ON_GROUND) : speed;
  const along = pace - (player.velocity.x * dx + player.velocity.z * dz);
  const across = player.velocity.x * dz - player.velocity.z * dx;
  if (needsSprint(move, player, pace - along)) {
    const yaw = yawOf(dx, dz, SPRINT_JUMP + PUSH_ON_GROUND, across);
    return { yaw, forward: true, sneak: false, sprint: true, jump: true };
  }
  // In water the jump key lifts a player, and without it the player sinks.
  const paddling = move.y !== undefined && player.isInWater === true && move.y / 20 > player.velocity.y;
  const jump = move.jump || move.climb === 1 || paddling;
  const sneaking = sneakChoices(move, player);
  const full = player.onGround && !player.isInWater ? PUSH_ON_GROUND : PUSH_ELSEWHERE;

  // A key is down or up, so the push has a fixed strength and only its direction is free.
  let best: Controls = { yaw: player.yaw, forward: false, sneak: !sneaking.includes(false), sprint: false, jump };
  let least = Math.abs(along) + SIDEWAYS_WEIGHT * Math.abs(across);
  for (const sneak of sneaking) {
    const push = sneak ? full * SNEAKING : full;
    const side = Math.max(-push, Math.min(push, across));
    const ahead = (along < 0 ? -1 : 1) * Math.sqrt(push * push - side * side);
    const error = Math.abs(along - ahead) + SIDEWAYS_WEIGHT * Math.abs(across - side);
    if (error < least) {
      least = error;
      best = { yaw: yawOf(dx, dz, ahead, side), forward: true, sneak, sprint: false, jump };
    }
  }
  return best;
}
