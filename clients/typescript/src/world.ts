import { Path } from "./path.js";
import { Session } from "./session.js";
import type { Link, Options, Part, Point, Settings } from "./types.js";
import { Walk } from "./walk.js";
import { point, triple, wireOptions, type Triple } from "./wire.js";

/**
 * One world on a voxnav server. Calls made in the same turn of the event loop travel in one batch, and a
 * query sees every write made before it. If the server loses the world, the client sends it again.
 */
export class World {
  readonly #session: Session;
  readonly #isScaffolding: Settings["isScaffolding"];

  constructor(settings: Settings) {
    this.#session = new Session(settings);
    this.#isScaffolding = settings.isScaffolding;
  }

  /** The corners of the way, without the start; `null` if there is none. */
  async find(from: Point, to: Point, options?: Options): Promise<Point[] | null> {
    const body = { from: triple(from), to: triple(to), options };
    return (await this.ask<{ corners: Triple[] | null }>("find", body)).corners?.map(point) ?? null;
  }

  /** `null` if the search needs more than `maxTiles`. */
  async isReachable(from: Point, to: Point, options?: Options): Promise<boolean | null> {
    const body = { from: triple(from), to: triple(to), options };
    return (await this.ask<{ reachable: boolean | null }>("isReachable", body)).reachable;
  }

  /** A place within `radius` that the body can walk to, or `null`. */
  async randomPointNear(from: Point, radius: number, options?: Options): Promise<Point | null> {
    const body = { from: triple(from), radius, seed: Math.floor(Math.random() * 2 ** 53), options };
    const answer = await this.ask<{ point: Triple | null }>("randomPointNear", body);
    return answer.point && point(answer.point);
  }

  /** Any query of the HTTP API, such as `explain` or `raycast`, with its body and answer as they are there. */
  ask<Answer = Record<string, unknown>>(op: string, body: { options?: Options; [field: string]: unknown }) {
    return this.#session.ask<Answer>({ ...body, op, ...(body.options && { options: wireOptions(body.options) }) });
  }

  /** A path to compute, read and watch. Destroy it when done. */
  create(options?: Options): Path {
    return new Path(this.#session, wireOptions(options));
  }

  /** A follower that takes a body to `to`, at `speed` blocks a second (4.3 if absent). */
  walkTo(to: Point, { speed = 4.3, ...options }: Options & { speed?: number } = {}): Walk {
    const path = this.create({ ...options, steps: true });
    const { radius = 0.3, partial = false } = wireOptions(options);
    return new Walk(path, point(triple(to)), { speed, radius, partial, isScaffolding: this.#isScaffolding });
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
    this.#session.mirror.setItem("parts", id, part);
    this.#session.wake();
  }

  /** Adds or moves a link; `null` removes it. */
  setLink(id: string, link: Link | null): void {
    this.#session.mirror.setItem("links", id, link);
    this.#session.wake();
  }

  /** Sends what is queued and frees the kept paths. The world stays on the server. */
  close(): Promise<void> {
    return this.#session.close();
  }
}
