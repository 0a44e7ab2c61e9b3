/** One unit is one block, and y is up. A body's position is the centre of its underside. */
export interface Point {
  x: number;
  y: number;
  z: number;
}

/**
 * The body and its preferences. The defaults are a Minecraft player's. The server rounds sizes, never in the
 * body's favour.
 */
export interface Options {
  /** Half the body's width. */
  radius?: number;
  height?: number;
  canJump?: boolean;
  jumpHeight?: number;
  canClimb?: boolean;
  canOpenDoors?: boolean;
  maxDrop?: number;
  spacing?: number;
  steps?: boolean;
  /** Multipliers of distance by label. `Infinity` forbids. */
  costs?: Record<string, number>;
  partial?: boolean;
  maxTiles?: number;
}

export type Status = "notComputed" | "success" | "closest" | "noPath" | "tooFar";

/** `action` and `label` describe the stretch that leads here. */
export interface Waypoint {
  position: Point;
  action: string;
  label: string | null;
}

/** 16 × 16 × 16 blocks, from the height `y * 16`. */
export interface Section {
  y: number;
  palette: string[];
  runs?: number[];
}

/** The chunk as it is at this moment, or `undefined` if the game does not have it. */
export type ChunkSource = (x: number, z: number) => Section[] | undefined;

export interface BlockDefinition {
  boxes?: number[][];
  climbable?: boolean;
  fluid?: "water" | "lava" | null;
  hazard?: boolean;
}

export interface Part {
  position: Point;
  size: Point;
  rotation?: [x: number, y: number, z: number, w: number];
  collides?: boolean;
  modifier?: { label?: string; passThrough?: boolean };
}

export interface Link {
  from: Point;
  to: Point;
  label?: string;
  bidirectional?: boolean;
}

export interface Settings {
  /** The world's name on the server. */
  name: string;
  /** `http://127.0.0.1:7450` if absent. */
  url?: string;
  token?: string;
  /** With it, the client creates the world and fills it. Without, the server must have the world. */
  chunks?: ChunkSource;
  /** The game's own blocks, by name. */
  blocks?: Record<string, BlockDefinition>;
  /** Whether the block at a point is scaffolding. With it, a walk fills in `Move.scaffolding`. */
  isScaffolding?: (point: Point) => boolean;
  /** Hears of refused writes and of the start of an outage. `console.error` if absent. */
  onError?: (error: Error) => void;
}

/** What a follower needs to know of its body at each tick. */
export interface Body {
  position: Point;
  onGround: boolean;
}

/** What the body should do during this tick. */
export interface Move {
  /** The velocity that it should have on the ground plan, in blocks a second. */
  x: number;
  z: number;
  /** Jump if on the ground; swim up if in water. */
  jump: boolean;
  /** On a ladder: 1 up, -1 down, 0 hold on. Otherwise `null`. */
  climb: 1 | 0 | -1 | null;
  /** Whether it is in or on scaffolding, through which a Minecraft player sinks while sneaking. */
  scaffolding?: boolean;
  /** Where it is heading. Open the door or work the link that the label names. */
  waypoint: Waypoint | null;
}
