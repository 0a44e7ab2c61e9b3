// The client's own types. Those of requests and answers are in generated/schema.ts.

import type { BlockDefinition, Goal, MissingChunks, Options, Section } from "./generated/schema.js";

/** One unit is one block, and y is up. A body's position is the centre of its underside. */
export interface Point {
  x: number;
  y: number;
  z: number;
}

export type Status = "notComputed" | "success" | "closest" | "noPath" | "tooFar";

/** `action` and `label` describe the stretch that leads here. */
export interface Waypoint {
  position: Point;
  action: string;
  label: string | null;
  /** Every label of the stretch, the costliest first; absent on plain ground. */
  labels?: string[];
}

/** The chunk as it is at this moment, or `undefined` if the game does not have it. */
export type ChunkSource = (x: number, z: number) => Section[] | undefined;

export interface Server {
  /** `http://127.0.0.1:7450` if absent. */
  url?: string;
  token?: string;
}

export interface Settings extends Server {
  /** The world's name on the server. */
  name: string;
  /** With it, the client creates the world and fills it. Without, the server must have the world. */
  chunks?: ChunkSource;
  /** The game's own blocks, by name. */
  blocks?: Record<string, BlockDefinition>;
  /** What a chunk that was never sent is taken for. With it too, the client creates the world. */
  missingChunks?: MissingChunks;
  /** Whether the block at a point is scaffolding. With it, a walk fills in `Move.scaffolding`. */
  isScaffolding?: (point: Point) => boolean;
  /** Hears of refused writes and of the start of an outage. `console.error` if absent. */
  onError?: (error: Error) => void;
}

export interface WalkOptions extends Options, Goal {
  /** In blocks a second; 4.3 if absent. */
  speed?: number;
  /**
   * When the body jumps for a gap. `rim`, the default, is as the last of it leaves the ledge, which needs Minecraft's
   * physics. `edge` is as its centre does, which suits any other, but falls short under a low ceiling.
   */
  takeoff?: "rim" | "edge";
}

/** What a follower needs to know of its body at each tick. */
export interface Body {
  position: Point;
  onGround: boolean;
}

/** What the body should do during this tick. */
export interface Move {
  /** The horizontal velocity that it should have, in blocks a second. */
  x: number;
  z: number;
  /** The vertical velocity while it flies, hovers or swims, in place of gravity. Absent on foot. */
  y?: number;
  /** Jump if on the ground; swim up if in water. */
  jump: boolean;
  /** Set in the run-up and the flight of a long jump, where the velocity may be more than the walk's `speed`. */
  sprint?: boolean;
  /** On a ladder or a wall: 1 up, -1 down, 0 hold on. Otherwise `null`. */
  climb: 1 | 0 | -1 | null;
  /** Whether it is in or on scaffolding, through which a Minecraft player sinks while sneaking. */
  scaffolding?: boolean;
  /** Where it is heading. Open the door or work the link that the label names. */
  waypoint: Waypoint | null;
}
