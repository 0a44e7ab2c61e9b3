// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

import type { Path } from "../path.js";
import type { Point, Waypoint } from "../types.js";
import type * as api from "./schema.js";

/** The queries and other calls of a `World`. */
export abstract class Calls {
  protected abstract call<Answer>(name: string, fields: object, options?: object): Promise<Answer>;

  /** Writes as one revision, then many queries, then events. */
  batch(options?: api.BatchParameters): Promise<api.BatchAnswer> {
    return this.call("batch", {}, options);
  }

  /** The blocks in a box, or those with certain names. */
  blocks(min: Point, max: Point, options?: api.BlocksParameters): Promise<api.FoundBlocks> {
    return this.call("blocks", { min, max }, options);
  }

  /** The first blocked waypoint of a path. */
  checkOcclusion(waypoints: Waypoint[], options?: api.CheckOcclusionParameters): Promise<api.Occlusion> {
    return this.call("checkOcclusion", { waypoints }, options);
  }

  /** A path with its actions, labels, length and cost. */
  compute(from: Point, to: Point | Point[], options?: api.ComputeParameters): Promise<api.Computed> {
    return this.call("compute", { from, to }, options);
  }

  /** The cheapest path to a place that a threat does not see. */
  cover(from: Point, threat: Point, radius: number, options?: api.CoverParameters): Promise<api.Computed> {
    return this.call("cover", { from, threat, radius }, options);
  }

  /** Delete a world, and describe it as it was. */
  deleteWorld(): Promise<api.WorldState> {
    return this.call("deleteWorld", {});
  }

  /** The cost of the path to each of many targets. */
  distances(from: Point, to: Point[], options?: api.DistancesParameters): Promise<api.TargetCosts> {
    return this.call("distances", { from, to }, options);
  }

  /** Set and fill blocks, in order, all or none. */
  edit(edits: api.Edit[]): Promise<api.Written> {
    return this.call("edit", { edits });
  }

  /** Why there is no path, where, and which options would give one. */
  explain(from: Point, to: Point | Point[], options?: api.ExplainParameters): Promise<api.Explained> {
    return this.call("explain", { from, to }, options);
  }

  /** The corners of a path. It gives the answer's `corners`, which may be `null`. */
  async find(from: Point, to: Point | Point[], options?: api.FindParameters): Promise<Point[] | null> {
    return (await this.call<api.Found>("find", { from, to }, options)).corners;
  }

  /** An agent, with its order and its waypoints. */
  getAgent(id: string): Promise<api.AgentDetail> {
    return this.call("getAgent", { id });
  }

  /** A link, as it was put. */
  getLink(id: string): Promise<api.Link> {
    return this.call("getLink", { id });
  }

  /** A model, as it was put. */
  getModel(id: string): Promise<api.Model> {
    return this.call("getModel", { id });
  }

  /** A part, as it was put. */
  getPart(id: string): Promise<api.Part> {
    return this.call("getPart", { id });
  }

  /** Describe a world. */
  getWorld(): Promise<api.WorldState> {
    return this.call("getWorld", {});
  }

  /** Whether there is a path, without finding it. It gives the answer's `reachable`, which may be `null`. */
  async isReachable(from: Point, to: Point | Point[], options?: api.IsReachableParameters): Promise<boolean | null> {
    return (await this.call<api.Reachability>("isReachable", { from, to }, options)).reachable;
  }

  /** A dry, clear place to come down on. */
  landingPad(near: Point, options?: api.LandingPadParameters): Promise<api.Place> {
    return this.call("landingPad", { near }, options);
  }

  /** A thin ray against collision shapes and parts. */
  lineOfSight(from: Point, to: Point, options?: api.LineOfSightParameters): Promise<api.Seen> {
    return this.call("lineOfSight", { from, to }, options);
  }

  /** Every agent, as the last tick left it. */
  listAgents(): Promise<api.AgentList> {
    return this.call("listAgents", {});
  }

  /** List the chunks sent or edited, with their tags. */
  listChunks(): Promise<api.ChunkList> {
    return this.call("listChunks", {});
  }

  /** Every link, by id. */
  listLinks(): Promise<api.LinkList> {
    return this.call("listLinks", {});
  }

  /** Every model, by id. */
  listModels(): Promise<api.ModelList> {
    return this.call("listModels", {});
  }

  /** Every part, by id. */
  listParts(): Promise<api.PartList> {
    return this.call("listParts", {});
  }

  /** The standing place that a position resolves to. */
  nearest(position: Point, options?: api.NearestParameters): Promise<api.Place> {
    return this.call("nearest", { position }, options);
  }

  /** A reachable standing place, uniform by area. It gives the answer's `point`, which may be `null`. */
  async randomPointNear(from: Point, radius: number, options?: api.RandomPointNearParameters): Promise<Point | null> {
    return (await this.call<api.Place>("randomPointNear", { from, radius }, options)).point;
  }

  /** Whether the body can walk straight there, or else where it stops. */
  raycast(from: Point, to: Point, options?: api.RaycastParameters): Promise<api.Walked> {
    return this.call("raycast", { from, to }, options);
  }

  /** Where an NPC should be heading at a minute of its day. */
  schedule(
    schedule: api.ScheduleDay,
    minute: number,
    at: string | Point,
    options?: api.ScheduleParameters
  ): Promise<api.Scheduled> {
    return this.call("schedule", { schedule, minute, at }, options);
  }

  /** Lifts a spawn position that is slightly buried, and trusts any other. */
  snap(position: Point, options?: api.SnapParameters): Promise<api.Snapped> {
    return this.call("snap", { position }, options);
  }

  /** The slope, class and cover of the ground. */
  terrain(position: Point, options?: api.TerrainParameters): Promise<api.Surveyed> {
    return this.call("terrain", { position }, options);
  }

  /** Build the tiles under a box now, in parallel. */
  warm(min: Point, max: Point, options?: api.Options): Promise<api.Warmed> {
    return this.call("warm", { min, max }, options);
  }
}

/** The orders of an `Agent`. Each replaces the one before. */
export abstract class Orders {
  protected abstract give(op: string, fields: object, options?: object): void;

  /** Gives the order `walkTo` at the next tick. */
  walkTo(to: Point | Point[], options?: api.WalkToParameters): void {
    this.give("walkTo", { to }, options);
  }

  /** Gives the order `follow` at the next tick. */
  follow(target: string, distance: number, options?: api.Options): void {
    this.give("follow", { target, distance }, options);
  }

  /** Gives the order `walkAlong` at the next tick. */
  walkAlong(path: Path): void {
    this.give("walkAlong", { path });
  }

  /** Gives the order `flee` at the next tick. */
  flee(from: string | Point, options?: api.FleeParameters): void {
    this.give("flee", { from }, options);
  }

  /** Gives the order `wander` at the next tick. */
  wander(radius: number, options?: api.Options): void {
    this.give("wander", { radius }, options);
  }

  /** Gives the order `stop` at the next tick. */
  stop(): void {
    this.give("stop", {});
  }
}
