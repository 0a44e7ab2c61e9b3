import type { Goal, Options } from "./generated/schema.js";
import { ROUTES } from "./generated/tables.js";
import type { PathEvent, Session, Watcher } from "./session.js";
import type { Point, Status, Waypoint } from "./types.js";
import { fromWire, requestBody } from "./wire.js";

export interface Signal {
  /** Calls `listener` with a waypoint's index each time. The function returned disconnects it. */
  connect(listener: (index: number) => void): () => void;
}

class Listeners implements Signal {
  readonly #all = new Set<(index: number) => void>();

  connect(listener: (index: number) => void): () => void {
    this.#all.add(listener);
    return () => void this.#all.delete(listener);
  }

  /** Outside the session's round, so that a listener that throws cannot break it. */
  fire(index: number): void {
    for (const listener of this.#all) queueMicrotask(() => listener(index));
  }
}

interface Computed {
  status: Status;
  /** As the server gave them. */
  waypoints: unknown[];
  target?: number | null;
  revision: number;
}

/** A path that the server keeps and watches. Indices count from 0. */
export class Path {
  readonly #session: Session;
  readonly #watcher: Watcher;
  readonly #blocked = new Listeners();
  readonly #unblocked = new Listeners();
  #computed: Computed = { status: "notComputed", waypoints: [], revision: 0 };
  #computing = 0;
  #destroyed = false;
  #progress = 0;
  #blockedAt = -1;

  /** The first waypoint that cannot be reached; or the next one, if the server has lost the path. */
  readonly blocked: Signal = this.#blocked;
  /** That waypoint can be reached again, or another is the first blocked one. */
  readonly unblocked: Signal = this.#unblocked;

  /** @internal */
  constructor(session: Session, options: Options) {
    this.#session = session;
    this.#watcher = { id: undefined, options, hear: (event) => this.#hear(event), lose: () => this.#lose() };
  }

  get status(): Status {
    return this.#computed.status;
  }

  /** The index of the target that it leads to, if `to` was a list. */
  get target(): number | undefined {
    return this.#computed.target ?? undefined;
  }

  /** Its id on the server, while it is kept there. */
  get id(): string | undefined {
    return this.#watcher.id;
  }

  /** Finds the way, keeps it, and starts the watch over. Of a list of targets, the cheapest to reach wins. */
  async compute(from: Point, to: Point | Point[], goal?: Goal): Promise<Status> {
    this.#computing++;
    try {
      const body = { ...requestBody(ROUTES.compute, { ...goal, from, to }), op: "compute" };
      this.#computed = await this.#session.ask<Computed>(body, this.#watcher);
      [this.#progress, this.#blockedAt] = [0, -1];
      return this.status;
    } finally {
      if (--this.#computing === 0 && this.#destroyed) this.destroy();
    }
  }

  /** The first is the start. */
  waypoints(): Waypoint[] {
    return fromWire(this.#computed.waypoints, ROUTES.compute.answer.waypoints);
  }

  /** The first blocked waypoint after `start`, or -1. `null` if the check needs more than `maxTiles`. */
  async checkOcclusion(start = 0): Promise<number | null> {
    const { waypoints } = this.#computed;
    if (waypoints.length === 0) return -1;
    const body = { op: "checkOcclusion", waypoints, start, options: this.#watcher.options };
    return (await this.#session.ask<{ blocked: number | null }>(body)).blocked;
  }

  /** Says that the body has reached this waypoint, so that what happens behind it fires nothing. */
  progress(index: number): void {
    this.#progress = index;
  }

  /** Ends the watch and frees the path on the server. */
  destroy(): void {
    this.#destroyed = true;
    if (this.#computing === 0) void this.#session.release(this.#watcher);
  }

  async #hear({ type, index, revision }: PathEvent): Promise<void> {
    if (revision <= this.#computed.revision) return;
    if (type === "unblocked" && index === this.#blockedAt) this.#setBlocked(-1);
    if (type !== "blocked") return;
    if (index > this.#progress) return this.#setBlocked(index);
    // Progress costs a call of its own, so the server is told only when it matters.
    const route = `/paths/${this.#watcher.id}/progress`;
    const { blocked } = await this.#session.request<{ blocked: number }>("POST", route, { index: this.#progress });
    this.#setBlocked(blocked);
  }

  #lose(): void {
    const next = this.#progress + 1;
    if (this.#computing === 0 && next < this.#computed.waypoints.length) this.#setBlocked(next);
  }

  #setBlocked(index: number): void {
    if (index === this.#blockedAt || this.#destroyed) return;
    if (this.#blockedAt >= 0) this.#unblocked.fire(this.#blockedAt);
    if (index >= 0) this.#blocked.fire(index);
    this.#blockedAt = index;
  }
}
