import type { Agent } from "./agent.js";
import { Crowd, type Tick } from "./crowd.js";
import { foresee } from "./foresight.js";
import { Calls } from "./generated/methods.js";
import type { AgentBody, Goal, Link, Model, Options, Part, WorldHead, WorldList } from "./generated/schema.js";
import { GOAL, ROUTES } from "./generated/tables.js";
import { requester } from "./http.js";
import type { ItemKind } from "./mirror.js";
import { Path } from "./path.js";
import { Session } from "./session.js";
import type { Point, Server, Settings, WalkOptions } from "./types.js";
import { Walk } from "./walk.js";
import { fromWire, point, requestBody, split, triple, wireOptions, type Route } from "./wire.js";

/**
 * One world on a voxnav server. Queries made in the same turn of the event loop travel in one batch, and every
 * call sees the writes made before it. If the server loses the world, the client sends it again.
 */
export class World extends Calls {
  readonly #session: Session;
  readonly #crowd: Crowd;
  readonly #isScaffolding: Settings["isScaffolding"];

  constructor(settings: Settings) {
    super();
    this.#session = new Session(settings);
    this.#crowd = new Crowd(this.#session);
    this.#isScaffolding = settings.isScaffolding;
  }

  /** The worlds that a server has. */
  static async listWorlds(server: Server = {}): Promise<WorldHead[]> {
    return (await requester(server)<WorldList>("GET", "")).worlds;
  }

  /** A query with its body and answer as they are in the HTTP API, where positions are lists. */
  ask<Answer = Record<string, unknown>>(op: string, body: { options?: Options; [field: string]: unknown }) {
    return this.#session.ask<Answer>({ ...body, op, ...(body.options && { options: wireOptions(body.options) }) });
  }

  /** A file with a trip and the blocks within `margin` of it, which `voxnav find` replays. */
  async repro(from: Point, to: Point | Point[], options?: Options & Goal, margin?: number): Promise<Uint8Array> {
    const body = requestBody(ROUTES.compute, { from, to }, options);
    // The search draws in the chunks that it needs.
    await this.#session.ask({ ...body, op: "compute" });
    return this.#session.call("POST", "/repro", () => ({ ...body, margin }));
  }

  /** A path to compute, read and watch. Destroy it when done. */
  create(options?: Options): Path {
    return new Path(this.#session, wireOptions(options));
  }

  /** A follower that takes a body of the game's to `to`, or to the cheapest to reach of several places. */
  walkTo(to: Point | Point[], { speed = 4.3, takeoff = "rim", ...given }: WalkOptions = {}): Walk {
    const { own: goal, rest: options } = split(given, GOAL);
    const { radius = 0.3, stepHeight = 0.6, partial = false, mode = "walk" } = wireOptions(options);
    const copy = (place: Point): Point => point(triple(place));
    const hovers = mode !== "walk" && mode !== "swim";
    const trip = { to: Array.isArray(to) ? to.map(copy) : copy(to), goal, partial, hovers };
    const path = this.create({ ...options, steps: true });
    const gait = { speed, radius, stepHeight, takeoff, aquatic: mode === "aquatic" };
    return new Walk(path, { ...trip, isScaffolding: this.#isScaffolding }, gait);
  }

  /** Adds an agent at the next tick, or gives one a new place and body. */
  setAgent(id: string, body: AgentBody): Agent {
    return this.#crowd.set(id, body);
  }

  /**
   * Delivers what the agents have been told, and moves them all by `ticks` of 50 ms. With `changedOnly`, the answer
   * leaves out the agents that read as they did before.
   */
  tick(ticks = 1, { changedOnly = false } = {}): Promise<Tick> {
    return this.#crowd.tick(ticks, changedOnly);
  }

  /** Reads the chunk from `chunks` again and sends it; or removes it, if the game does not have it. */
  updateChunk(x: number, z: number): void {
    this.#session.mirror.updateChunk(x, z);
    this.#session.wake();
  }

  /** Reports a block that has changed. */
  setBlock(position: Point, block: string): void {
    this.#session.mirror.setBlock(position, block);
    this.#session.wake();
  }

  /** Adds or moves a part; `null` removes it. */
  setPart(id: string, part: Part | null): void {
    this.#setItem("parts", id, part);
  }

  /** Adds or moves a link; `null` removes it. */
  setLink(id: string, link: Link | null): void {
    this.#setItem("links", id, link);
  }

  /** Sets the modifier of every part that names the model; `null` removes it. */
  setModel(id: string, model: Model | null): void {
    this.#setItem("models", id, model);
  }

  /** Sends what is queued, and frees the kept paths and the agents. The world stays on the server. */
  async close(): Promise<void> {
    if (!this.#crowd.isEmpty) await this.#crowd.close();
    await this.#session.close();
  }

  #setItem(kind: ItemKind, id: string, item: object | null): void {
    this.#session.mirror.setItem(kind, id, item);
    this.#session.wake();
  }

  protected async call<Answer>(name: keyof typeof ROUTES, fields: object, options?: object): Promise<Answer> {
    const route: Route = ROUTES[name];
    const { id, ...body } = requestBody(route, fields, options);
    if (!route.listsMissing) foresee(this.#session.mirror, body);
    const path = route.path.replace("{id}", encodeURIComponent(String(id)));
    const answer = route.batched
      ? this.#session.ask({ ...body, op: name })
      : this.#session.call(route.method, path, () => (route.method === "POST" ? body : undefined));
    return fromWire(await answer, route.answer);
  }
}
