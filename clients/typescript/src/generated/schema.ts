// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

import type { Point, Waypoint } from "../types.js";

export type ActionName = "walk" | "jump" | "climb" | "custom" | "fly" | "swim";

export interface AgentBody {
  position: Point;
  /** Whether it takes off for a target that is distant, airborne or out of walking reach. */
  canFly?: boolean;
  /** Whether it swims, rather than walk along the bottom. */
  canSwim?: boolean;
  movement?: Movement;
  options?: Options;
  /** Whether it makes way for others that press into it; true if absent. */
  pushable?: boolean;
  /** In blocks a second; 1.3 times `walkSpeed` if absent. */
  sprintSpeed?: number;
  steering?: SteeringWeights;
  /** Whether it stands before a shut door, after its `door` event, until the world shows that open or gone. */
  waitsAtDoors?: boolean;
  /** In blocks a second; 4.3 if absent. */
  walkSpeed?: number;
}

/** An agent, and where it is going. */
export interface AgentDetail {
  id: string;
  /** The centre of its underside. */
  position: Point;
  /** In blocks a second: how it moved, or how the game should move it if its position was reported. */
  velocity: Point;
  /** In degrees: 0 faces +z, and 90 faces -x. */
  yaw: number;
  /** Whether it leaves the ground in this tick. */
  jump: boolean;
  /** Whether it is on its way, or waiting for a path. */
  walking: boolean;
  /** `hold`, `walk` or `sprint`. */
  gait: string;
  /** `ground`, `takingOff`, `flying`, `gliding`, `hovering` or `swimming`. */
  phase: string;
  /** The command that it is carrying out, as it was given; `null` once that is over. */
  order: Record<string, unknown> | null;
  /** Those that it has yet to reach. */
  waypoints: Waypoint[];
  /** In the answer to a `PUT`: one for each key of `costs` that names no known block or label. */
  warnings?: string[];
}

export interface AgentEvent {
  /**
   * `arrived`, `replanned`, `stopped`, `stuck`, `link`, `door`, `fell`, `reached` or `unreachable`. A later release may
   * add types.
   */
  type: string;
  agent: string;
  /** A link's far end, a door's block, or else where the agent was. */
  position: Point;
  /** A link's label. */
  label?: string | null;
  /** On `arrived`, for a `walkTo` with a list or `within`: the index of the target. */
  target?: number | null;
}

export interface AgentList {
  agents: AgentReading[];
}

export interface AgentReading {
  id: string;
  /** The centre of its underside. */
  position: Point;
  /** In blocks a second: how it moved, or how the game should move it if its position was reported. */
  velocity: Point;
  /** In degrees: 0 faces +z, and 90 faces -x. */
  yaw: number;
  /** Whether it leaves the ground in this tick. */
  jump: boolean;
  /** Whether it is on its way, or waiting for a path. */
  walking: boolean;
  /** `hold`, `walk` or `sprint`. */
  gait: string;
  /** `ground`, `takingOff`, `flying`, `gliding`, `hovering` or `swimming`. */
  phase: string;
  /** In the answer to a `PUT`: one for each key of `costs` that names no known block or label. */
  warnings?: string[];
}

/** Why an entry of `agents` was refused. */
export interface AgentRefusal {
  id: string;
  code: Code;
  detail: string;
}

export interface BatchAnswer {
  /** The revision that the writes made, and that every query saw. In a dry run, the one that they were tried on. */
  revision: number;
  epoch: string;
  /** One for each query, in order. */
  results: Record<string, unknown>[];
  /** The edits that lay, wholly or partly, in unsent chunks and were skipped there. */
  skipped: number;
  /** Unknown blocks and properties. */
  warnings: string[];
  /** Present with `eventsAfter`. */
  events?: Event[] | null;
  /** The next batch's `eventsAfter`. */
  last?: number | null;
}

export interface BlockDefinition {
  /** Collision boxes as `[x0, y0, z0, x1, y1, z1]`, where the block's cell is 0 to 1. None if absent. */
  boxes?: number[][];
  climbable?: boolean;
  /** Whether it is a closed door that opens by hand. Once open it has no boxes. */
  door?: boolean;
  fluid?: Fluid;
  hazard?: boolean;
}

export interface ChunkList {
  epoch: string;
  revision: number;
  chunks: ChunkTag[];
}

export interface ChunkTag {
  x: number;
  z: number;
  tag: string | null;
}

export type Code =
  | "malformedBody"
  | "unknownField"
  | "missingField"
  | "invalidValue"
  | "unauthorized"
  | "foreignOrigin"
  | "foreignHost"
  | "noSuchRoute"
  | "noSuchWorld"
  | "noSuchPath"
  | "noSuchItem"
  | "noSuchAgent"
  | "noWay"
  | "methodNotAllowed"
  | "slowClient"
  | "wrongEpoch"
  | "bodyTooLarge"
  | "tooMany"
  | "cacheTooSmall"
  | "unsupportedEncoding"
  | "internal"
  | "busy"
  | "timedOut"
  | "shuttingDown"
  | "notReady"
  | "storageUnavailable"
  | "fileDiffers";

/** How a search ended. */
export interface Computed {
  /** `success`, `closest`, `noPath` or `tooFar`. */
  status: string;
  /** The start comes first. Empty for `noPath`, and for `tooFar` without `partial`. */
  waypoints: Waypoint[];
  /** In blocks: on the ground plan for walks and jumps, in three dimensions otherwise. */
  length: number;
  /** The length, each stretch weighted by the cost of its label. */
  cost: number;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** Unsent chunks, as `[cx, cz]`, that could overturn a failure; the most promising first. */
  missing?: number[][];
  /** When `to` is a list, the index of the target that won. */
  target?: number | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

export interface Culprit {
  at: Point;
  state: string;
}

/** One block `at` a place, or all from `min` to `max`, both included. */
export interface Edit {
  /** A state such as `minecraft:oak_stairs[facing=east]`. */
  block: string;
  at?: Point;
  max?: Point;
  min?: Point;
}

/** Something that happened to a kept path. */
export interface Event {
  /** Counts from 1 in each world. */
  seq: number;
  /** `blocked`, `unblocked`, `expired` or `reset`. Ignore a type that you do not know. */
  type: string;
  /** `null` for `reset`, after which every path should be looked at afresh. */
  path: string | null;
  /** The waypoint that is blocked or unblocked. */
  index: number | null;
  /** The revision in which it was seen. */
  revision: number;
}

export interface EventList {
  events: Event[];
  /** What to read after, next time. */
  last: number;
  epoch: string;
}

/** How a search ended. */
export interface Explained {
  /** `success`, `closest`, `noPath` or `tooFar`. */
  status: string;
  /**
   * The rule that stops the body, or `null` if it arrives: `lowCeiling`, `narrowOpening`, `highStep`, `longDrop`,
   * `gap`, `steepSlope`, `closedDoor`, `needsClimbing`, `forbiddenLabel`, `unsentChunk`, `noStandingPlace`,
   * `notJoined`, `notInSight` or `tooFar`. A later release may add causes.
   */
  cause: string | null;
  /** The same in words, with its figures. The wording may change. */
  reason: string;
  /** Where the body is stopped. */
  at: Point | null;
  /** The block that stops it. */
  block: Culprit | null;
  /** The standing place that `from` resolves to. */
  from: Point | null;
  /** The standing place that `to` resolves to. */
  to: Point | null;
  /** The reachable place that is nearest to the target, if the trip fails. */
  closest: Point | null;
  /** Options to merge into the request's. The trip was tried with them, and succeeded. */
  remedy: Remedy | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** Unsent chunks, as `[cx, cz]`, that could overturn a failure; the most promising first. */
  missing?: number[][];
  /** When `to` is a list, the index of the target that won. */
  target?: number | null;
  /** Present if `maxTiles` or the time ran out before every remedy had been tried. Asking again gets further. */
  cutShort?: boolean;
  /** The id of the part that stops it. */
  part?: string | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

/** Both corners are included. */
export interface Extent {
  min: Point;
  max: Point;
}

export type Fluid = "water" | "lava";

/** How a search ended. */
export interface Found {
  /** `success`, `closest`, `noPath` or `tooFar`. */
  status: string;
  /** The path's waypoints without the start. `null` unless the status is `success` or `partial` is set. */
  corners: Point[] | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** Unsent chunks, as `[cx, cz]`, that could overturn a failure; the most promising first. */
  missing?: number[][];
  /** When `to` is a list, the index of the target that won. */
  target?: number | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

export interface FoundBlock {
  at: Point;
  /** Its state in full, which an edit takes back. */
  block: string;
}

export interface FoundBlocks {
  /** By y, then z, then x. */
  blocks: FoundBlock[];
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** The first 1,024 unsent chunks under the box, as `[cx, cz]`. */
  missing?: number[][];
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

export interface KeptPath {
  /** Opaque, and never used again. */
  id: string;
  /** `notComputed`, or the status of the last `compute`. */
  status: string;
  /** The first blocked waypoint after `progress`, or -1. */
  blocked: number;
  /** The waypoint from which the path is watched. */
  progress: number;
  revision: number;
  epoch: string;
  waypoints: Waypoint[];
}

/** A way between two points at any distance. */
export interface Link {
  from: Point;
  to: Point;
  /** Whether it also leads back; true if absent. */
  bidirectional?: boolean;
  /** What it costs in place of its length. The label's cost multiplies this. */
  cost?: number;
  /** The label that sets its cost. */
  label?: string;
  /** Whether it puts an agent at the far end at once; false if absent. */
  teleport?: boolean;
}

export interface LinkList {
  revision: number;
  epoch: string;
  links: Record<string, Link>;
}

export type MissingChunks = "unknown" | "air";

export type Mode = "walk" | "swim" | "fly" | "aquatic";

export interface Model {
  modifier?: Modifier;
}

export interface ModelList {
  revision: number;
  epoch: string;
  models: Record<string, Model>;
}

export interface Modifier {
  /** The label of the ground in or on the part. */
  label?: string;
  /** Whether paths ignore the part although it collides. */
  passThrough?: boolean;
}

/** How an agent speeds up and turns. */
export interface Movement {
  /** The share of the walking speed that its effort gains in a tick; 0.15 if absent. */
  acceleration?: number;
  /** The share that it sheds in a tick; 0.2 if absent. */
  deceleration?: number;
  /** In blocks a second; 8 if absent. */
  flySpeed?: number;
  /** How many waypoints ahead it slows down for; 3 if absent. */
  lookAhead?: number;
  /** Degrees a tick; 10 if absent. */
  maxTurn?: number;
  /** The share of its speed that carries over from tick to tick; 0.85 if absent. */
  momentum?: number;
  /** Whether it is slower uphill and quicker down a gentle slope; true if absent. */
  slopeSpeed?: boolean;
  /** It hurries to a goal at least this many blocks away; 0, as if absent, for never. */
  sprintRange?: number;
  /** In blocks a second; 3 if absent. */
  swimSpeed?: number;
  /** A flyer takes off for a target further than this, although it could walk; 32 if absent. */
  takeoffRange?: number;
}

export interface Navmesh {
  radius: number;
  height: number;
  canJump: boolean;
  jumpHeight: number;
  maxGap: number;
  canClimbWalls: boolean;
  canOpenDoors: boolean;
  maxDrop: number;
  tiles: number;
  bytes: number;
}

export interface Occlusion {
  /** The index of the first waypoint that cannot be reached as its action says, or -1. */
  blocked: number | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  status?: TooFar | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

/** The body, its abilities and its preferences. The defaults are a Minecraft player's. */
export interface Options {
  /** Whether it climbs ladders, vines and scaffolding; true if absent. */
  canClimb?: boolean;
  /** Whether every wall is a ladder, as it is to a spider; false if absent. */
  canClimbWalls?: boolean;
  /** On, as if absent: steps up to the jump height, and gaps. Off: steps up to the step height. */
  canJump?: boolean;
  /** Whether doors, gates and hatches count as open; false if absent. */
  canOpenDoors?: boolean;
  /** Multipliers of distance by label. In a key, * stands for any run of characters of a block's name. */
  costs?: Record<string, number | "never" | "inf" | "Infinity">;
  /** The body's height, rounded up to 0.1; 1.8 if absent. */
  height?: number;
  /** The highest step of a body that can jump, rounded down to 0.05; 1.2 if absent. */
  jumpHeight?: number;
  /** The room that a natural path keeps beside the body, where there is room; 0.2 if absent. */
  margin?: number;
  /** The longest single fall, rounded down; 3 if absent. */
  maxDrop?: number;
  /** The widest gap that is jumped; 1 if absent. From 2 up, jumps also go from corner to corner. */
  maxGap?: number;
  /** The most tiles that the call may build; 400 if absent in a request, 4096 on the command line. */
  maxTiles?: number;
  /** What the body moves through; walk if absent. */
  mode?: Mode;
  /** Which of them do, by names in which * is any run of characters; all that open by hand if absent. */
  opens?: string[];
  /** Takes a path that falls short of the target instead of none. */
  partial?: boolean;
  /** Half the body's width, rounded up to 0.05; 0.3 if absent. */
  radius?: number;
  /** Rounds corners, with a waypoint at each spacing, or 0.5 if that is 0. */
  smooth?: boolean;
  /** The longest stretch of walking between waypoints, at least 0.1; 0, as if absent, gives only corners. */
  spacing?: number;
  /** The highest step that needs no jump, rounded down to 0.05; 0.6 if absent. */
  stepHeight?: number;
  /** Adds a waypoint just before and just after each rise or fall over 0.6. */
  steps?: boolean;
  /** Which of the allowed paths is chosen; natural if absent. */
  style?: Style;
  /** Makes slopes and exposed ground cost more to walk. */
  terrain?: TerrainOptions;
}

/** A rotated box. `position` is its centre, and `size` its sides before it is rotated. */
export interface Part {
  position: Point;
  size: Point;
  /** Whether it is in the way; true if absent. */
  collides?: boolean;
  /** The model whose modifier applies to it, which need not exist yet. */
  model?: string;
  modifier?: Modifier;
  rotation?: number[];
}

export interface PartList {
  revision: number;
  epoch: string;
  parts: Record<string, Part>;
}

export interface Place {
  /** `null` if there is none. */
  point: Point | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  status?: TooFar | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

/** How a search ended. */
export interface Reachability {
  /** `success`, `closest`, `noPath` or `tooFar`. */
  status: string;
  /** True exactly when `compute` gives `success`; `null` for `tooFar`. */
  reachable: boolean | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** Unsent chunks, as `[cx, cz]`, that could overturn a failure; the most promising first. */
  missing?: number[][];
  /** When `to` is a list, the index of the target that won. */
  target?: number | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

export interface Refusal {
  /** The command's place in `commands`, from 0. */
  index: number;
  code: Code;
  detail: string;
}

export interface Remedy {
  canClimb?: boolean | null;
  canClimbWalls?: boolean | null;
  canJump?: boolean | null;
  canOpenDoors?: boolean | null;
  /** The labels that must be allowed, to merge into `costs`. */
  costs?: Record<string, number>;
  height?: number | null;
  jumpHeight?: number | null;
  maxDrop?: number | null;
  maxGap?: number | null;
  /** In place of the request's. */
  opens?: string[] | null;
  radius?: number | null;
  stepHeight?: number | null;
  /** To merge into `terrain`. */
  terrain?: SlopeRemedy | null;
}

export interface ScheduleBlock {
  id: string;
  startMinute: number;
  /** A name in `locations`. */
  location: string;
  activity?: string;
  behavior?: string;
}

export interface ScheduleCommand {
  /** The schedule's id and the block's, with a colon between. */
  id: string;
  /** The request's `at`. */
  source: string | Point;
  destination: string;
  /** The id of the block that the NPC leaves for. */
  block: string;
  activity: string | null;
  behavior: string | null;
  departureMinute: number;
  /** It wraps at midnight. */
  arrivalMinute: number;
  /** How long it arrives before the block starts. */
  waitMinutes: number;
  issued: boolean;
}

export interface ScheduleDay {
  id: string;
  /** In any order. Each lasts until the next one starts, round the clock. */
  blocks?: ScheduleBlock[];
}

export interface Scheduled {
  /** `atLocation`, `toCurrent`, `toNext` or `unreachable`; `null` for `tooFar`. */
  state: string | null;
  /** `null` unless the NPC should go. */
  command: ScheduleCommand | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** Unsent chunks, as `[cx, cz]`, that could overturn `unreachable`. */
  missing?: number[][];
  status?: TooFar | null;
  /** The command's path, unless `travelMinutes` was given. */
  waypoints?: Waypoint[];
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

/** 16 × 16 × 16 blocks, with x fastest, then z, then y. A palette of one needs neither `runs` nor `data`. */
export interface Section {
  /** The lowest block's y, divided by 16. */
  y: number;
  /** Block states. */
  palette: string[];
  data?: string;
  /** `[count, paletteIndex, count, paletteIndex, …]`; the counts add up to 4096. */
  runs?: number[];
}

export interface Seen {
  /** Whether the ray meets nothing. */
  clear: boolean | null;
  /** The first point on a collision shape, a part or an unsent chunk. */
  hit: Point | null;
  /** The state of the block that was hit. */
  block: string | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** The id of the part that was hit. */
  part?: string | null;
  status?: TooFar | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

export interface SlopeRemedy {
  maxSlope: number;
}

export interface Snapped {
  /** The position that was given, lifted if it was `buried`. */
  position: Point;
  /** `standing`, `buried`, `deep` or `airborne`. */
  verdict: string;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** The unsent chunk, as `[cx, cz]`, that the position is in. It counts as solid. */
  missing?: number[][];
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

/** The weights of the steering behaviours, and their reach. */
export interface SteeringWeights {
  /** Towards the middle of its group; 1 if absent. */
  cohesion?: number;
  /** How near a member of its group must be to attract it; 10 if absent. */
  cohesionDistance?: number;
  /** Away from what it flees; 2 if absent. */
  flee?: number;
  /** Agents of one group keep together. */
  group?: string;
  /** Round bodies that it would run into; 2.5 if absent. */
  obstacleAvoidance?: number;
  /** Towards the path; 1 if absent. */
  seek?: number;
  /** Away from neighbours; 1.5 if absent. */
  separation?: number;
  /** How near a neighbour must be to repel it; 2.5 if absent. */
  separationDistance?: number;
}

export type Style = "natural" | "shortest";

export interface Surveyed {
  /** In degrees, up or down, over 4 blocks centred on the position. */
  slope: number;
  /** `flat`, `gentleSlope`, `steepSlope`, `cliff`, `water` or `hazard`. */
  class: string;
  /** From 0, exposed, to 1, enclosed. */
  cover: number;
  /** Whether it is exposed high ground. */
  ridgeline: boolean;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

export interface TargetCosts {
  /** One for each target, in order, and `null` for one that is out of reach. The list is `null` for `tooFar`. */
  costs: (number | null)[] | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  status?: TooFar | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

/** What the lie of the land costs a walker. An empty object prices slope alone. */
export interface TerrainOptions {
  /** Distance costs `1 + coverPreference × (1 - cover)` times as much; 0 if absent. */
  coverPreference?: number;
  /** The steepest travel that is allowed, up or down, in degrees. */
  maxSlope?: number;
  /** The multiplier of distance where cover is under 0.25; 1 if absent. */
  openGroundPenalty?: number;
  /** Avoids ground that stands above what lies this far to either side; 0, as if absent, does not. */
  ridgelineRadius?: number;
  /** Distance costs `1 + slopeCost × degrees`; 0.15 if absent. */
  slopeCost?: number;
}

export interface TickAnswer {
  /** For each command, whether it was taken. */
  accepted: boolean[];
  /** Why each of the others was not. */
  errors: Refusal[];
  /** The entries of the request's `agents` that were refused. */
  agentErrors: AgentRefusal[];
  /** Every agent, or with `changedOnly` those that have changed. */
  agents: AgentReading[];
  events: AgentEvent[];
  /** The deleted and reported ids that name no agent, as after a restart. */
  unknown: string[];
  /** How many path searches have been put off. */
  waiting: number;
  revision: number;
  epoch: string;
  /** The edits that lay, wholly or partly, in unsent chunks and were skipped there. */
  skipped: number;
  /** Unknown blocks and properties, and the keys of `costs` that name nothing. */
  warnings: string[];
}

export type TooFar = "tooFar";

export interface Walked {
  /** Whether the body arrives. */
  clear: boolean | null;
  /** Where it stops if it does not; `null` also if `from` is no standing place. */
  hit: Point | null;
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  status?: TooFar | null;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

export interface Warmed {
  /** The one revision that the query saw. */
  revision: number;
  epoch: string;
  /** The tiles that it had to build. */
  tilesBuilt: number;
  /** One for each key of `costs` that names no known block or label. The wording may change. */
  warnings?: string[];
}

export interface WorldFile {
  format: string;
  bytes: number;
  /** The chunks that it lists, finished or not. */
  chunks: number;
  /** Minecraft's number for the release that wrote it. */
  dataVersion?: number | null;
}

export interface WorldHead {
  name: string;
  epoch: string;
  revision: number;
}

export interface WorldList {
  worlds: WorldHead[];
}

/** An absent field keeps its value. */
export interface WorldSettings {
  /** The game's own blocks. They merge with those defined before, by name. */
  blocks?: Record<string, BlockDefinition>;
  missingChunks?: MissingChunks;
}

export interface WorldState {
  name: string;
  epoch: string;
  revision: number;
  missingChunks: MissingChunks;
  /** Chunks sent or edited over HTTP; not a file's. */
  chunks: number;
  parts: number;
  models: number;
  links: number;
  /** The game's own blocks. */
  blockDefinitions: number;
  /** A box round the file, the sections that hold blocks and the parts; `null` for an empty world. */
  bounds: Extent | null;
  /** The names met so far that are neither Minecraft's nor defined. They have their family's shape, or are cubes. */
  unknownBlocks: string[];
  /** Kept paths. */
  paths: number;
  /** The bodies that have tiles in the cache. */
  navmeshes: Navmesh[];
  /** The file under the world, if it has one. */
  file?: WorldFile | null;
}

/** A write that has been made. Every query sent from now on sees it. */
export interface Written {
  revision: number;
  epoch: string;
  /** The edits that lay, wholly or partly, in unsent chunks and were skipped there. */
  skipped: number;
  /** Unknown blocks and properties. */
  warnings: string[];
}

/** What counts as reaching a path's target. */
export interface Goal {
  /** Beside `within`: the path ends only where the body's eyes see `to`, or the block that holds it. */
  inSight?: boolean;
  /** Makes any standing place within this distance of `to` a success. */
  within?: number;
}

export interface BatchParameters {
  /** Queries unfinished after this many milliseconds give an error. It cannot exceed the server's own limit. */
  deadlineMs?: number;
  /**
   * The queries see the writes, which are then thrown away: no revision, no event, nothing stored. It refuses queries
   * with `path`.
   */
  dryRun?: boolean;
  edits?: Edit[];
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Asks for the events after this one. */
  eventsAfter?: number;
  links?: Record<string, Link | false>;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  parts?: Record<string, Part | false>;
  /** They run in parallel, and those on one kept path in order. */
  queries?: Record<string, unknown>[];
}

export interface BlocksParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Names, in which `*` stands for any run of characters. Without it, every block but air is listed. */
  match?: string[];
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
}

export interface CheckOcclusionParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** Checks the stretches that leave this waypoint and later ones. */
  start?: number;
}

export interface ComputeParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Beside `within`: the path ends only where the body's eyes see `to`, or the block that holds it. */
  inSight?: boolean;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** Makes any standing place within this distance of `to` a success. */
  within?: number;
}

export interface CoverParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
}

export interface DistancesParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Beside `within`: only where the body's eyes see the target, or the block that holds it. */
  inSight?: boolean;
  /** A target that costs more counts as out of reach, and the search ends sooner. */
  maxCost?: number;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** A target is reached at any standing place within this distance of it. */
  within?: number;
}

export interface ExplainParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Beside `within`: the path ends only where the body's eyes see `to`, or the block that holds it. */
  inSight?: boolean;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** Makes any standing place within this distance of `to` a success. */
  within?: number;
}

export interface FindParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Beside `within`: the path ends only where the body's eyes see `to`, or the block that holds it. */
  inSight?: boolean;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** Makes any standing place within this distance of `to` a success. */
  within?: number;
}

export interface IsReachableParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Beside `within`: the path ends only where the body's eyes see `to`, or the block that holds it. */
  inSight?: boolean;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** Makes any standing place within this distance of `to` a success. */
  within?: number;
}

export interface LandingPadParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
}

export interface LineOfSightParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
}

export interface NearestParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
}

export interface RandomPointNearParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** Whether the body must be able to come back. */
  returnable?: boolean;
  /** One seed gives one point. Without it, each call draws anew. */
  seed?: number;
}

export interface RaycastParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
}

export interface ScheduleParameters extends Options {
  /** The speed along the real path; 258, a walk in real time, if absent. */
  blocksPerMinute?: number;
  /** How early to arrive for the next block; 0 if absent. */
  bufferMinutes?: number;
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Whether the command is meant, or only a prediction; true if absent. */
  issue?: boolean;
  /** Positions by name. */
  locations?: Record<string, Point>;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** Whether to leave in time for the next block; true if absent. */
  planNext?: boolean;
  /** How long any journey takes. With it, no path is looked for. */
  travelMinutes?: number;
}

export interface SnapParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
}

export interface TerrainParameters extends Options {
  /** Refuses with 409 unless this is the world's epoch. */
  epoch?: string;
  /** Waits, up to the deadline, until this server has this revision. */
  minRevision?: number;
  /** Where the body is heading. Without it, the slope is the steepest. */
  toward?: Point;
}

export interface WalkToParameters extends Options {
  /** Beside `within`: only a place from which the body's eyes see `to`, or the block that holds it, will do. */
  inSight?: boolean;
  /** Makes any standing place within this distance of `to` do. */
  within?: number;
}

export interface FleeParameters extends Options {
  /** How far is enough; 16 if absent. */
  distance?: number;
}
