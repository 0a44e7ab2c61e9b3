// The conversation with the server. It goes in rounds, one at a time: chunks, then one batch of writes and
// queries. So a query sees every write made before it, and whatever is asked meanwhile shares the next batch.

import type { Options } from "./generated/schema.js";
import { hasCode, isRefusal, requester, VoxnavError, type Problem, type Request } from "./http.js";
import { Mirror, writeFields, type Chunk, type Write } from "./mirror.js";
import type { Settings } from "./types.js";
import type { Fields } from "./wire.js";

const CHUNKS_A_CALL = 16;
const QUERIES_A_BATCH = 1024;
const PATHS_AT_ONCE = 16;
const POLL_MS = 100;
const RETRY_MS = 1000;
/** How often one query is asked again, after new chunks or a new epoch. */
const MOST_RETRIES = 16;

/** A kept path, as the session sees it. */
export interface Watcher {
  id: string | undefined;
  readonly options: Options;
  hear(event: PathEvent): Promise<void>;
  lose(): void;
}

export interface PathEvent {
  type: string;
  path: string | null;
  index: number;
  revision: number;
}

interface Result {
  error?: Problem;
  missing?: [number, number][];
}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Query extends Waiter {
  body: Fields;
  path: Watcher | undefined;
  retries: number;
  /** The answer so far, while the chunks that it lacked are being sent. */
  held?: Result;
}

interface BatchAnswer {
  epoch: string;
  revision: number;
  results: Result[];
  events: PathEvent[];
  last: number;
}

const closed = (): VoxnavError => new VoxnavError({ status: 0, code: "closed", detail: "the world is closed" });

export class Session {
  readonly request: Request;
  readonly mirror: Mirror;
  readonly report: (error: Error) => void;
  readonly #settings: Settings;
  readonly #watchers = new Map<string, Watcher>();
  #queries: Query[] = [];
  /** The calls that wait for the writes before them. */
  #flushes: Waiter[] = [];
  #writing = false;
  #epoch: string | undefined;
  #losses = 0;
  #lastEvent = 0;
  #running: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failing = false;
  #closed = false;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.request = requester(settings, settings.name);
    this.mirror = new Mirror(settings.chunks);
    this.report = settings.onError ?? console.error;
  }

  /** How often the server has lost the world. */
  get losses(): number {
    return this.#losses;
  }

  ask<Answer>(body: Fields, path?: Watcher): Promise<Answer> {
    if (this.#closed) return Promise.reject(closed());
    return new Promise((resolve, reject) => {
      this.#queries.push({ body, path, retries: 0, resolve, reject });
      this.wake();
    });
  }

  /**
   * Calls a route that no batch can hold, after the writes made so far. If the server has lost the world, it is sent
   * again, and so is the call, with a new `body()`.
   */
  async call<Answer>(method: string, route: string, body: () => unknown): Promise<Answer> {
    for (let retries = 0; ; retries++) {
      await this.#flush();
      const epoch = this.#epoch;
      try {
        const answer = await this.request<Answer & { epoch?: string }>(method, route, body());
        if ((answer.epoch ?? epoch) === epoch || retries === MOST_RETRIES) return answer;
      } catch (error) {
        if (!hasCode(error, "noSuchWorld") || retries === MOST_RETRIES) throw error;
      }
      if (this.#epoch === epoch) this.#startOver();
    }
  }

  async #flush(): Promise<void> {
    if (this.#closed) throw closed();
    if (this.#epoch !== undefined && !this.#writing && !this.mirror.hasWrites && !this.mirror.hasStaleChunks) return;
    await new Promise((resolve, reject) => {
      this.#flushes.push({ resolve, reject });
      this.wake();
    });
  }

  get #isAwaited(): boolean {
    return this.#queries.length > 0 || this.#flushes.length > 0;
  }

  /** Starts a round once the caller's turn is over, so that all it asks shares a batch. */
  wake(): void {
    // During an outage, writes wait for the timer.
    if (this.#failing && !this.#isAwaited) return;
    this.#start();
  }

  /** Deletes a kept path. If that fails, the server lets it expire. */
  async release(path: Watcher): Promise<void> {
    const { id } = path;
    this.#forget(path);
    if (id !== undefined) await this.request("DELETE", `/paths/${id}`).catch(() => undefined);
  }

  async close(): Promise<void> {
    this.wake();
    this.#closed = true;
    await this.#running;
    clearTimeout(this.#timer);
    for (const path of [...this.#watchers.values()]) await this.release(path);
  }

  #start(): void {
    if (this.#closed) return;
    clearTimeout(this.#timer);
    this.#running ??= new Promise((resolve) => setImmediate(resolve)).then(() => this.#run());
  }

  async #run(): Promise<void> {
    try {
      do await this.#round();
      while (this.#isAwaited || this.mirror.hasWrites || this.mirror.hasStaleChunks);
      this.#failing = false;
    } catch (error) {
      const waiting = [...this.#queries.splice(0), ...this.#flushes.splice(0)];
      for (const waiter of waiting) waiter.reject(error);
      if (!this.#failing && waiting.length === 0) this.report(error as Error);
      this.#failing = true;
    }
    this.#running = undefined;
    if (this.#failing || this.#watchers.size > 0) {
      this.#timer = setTimeout(() => this.#start(), this.#failing ? RETRY_MS : POLL_MS).unref();
    }
  }

  async #round(): Promise<void> {
    if (this.#epoch === undefined) await this.#open();
    try {
      await this.#keepPaths();
      while (this.mirror.hasStaleChunks) await this.#sendChunks();
      await this.#sendBatch();
    } catch (error) {
      if (!hasCode(error, "noSuchWorld")) throw error;
      this.#startOver();
    } finally {
      this.#writing = false;
    }
  }

  async #open(): Promise<void> {
    const { chunks, blocks, missingChunks } = this.#settings;
    if (chunks || blocks || missingChunks) await this.request("PUT", "", { blocks, missingChunks });
    const { epoch, last } = await this.request<BatchAnswer>("GET", "/events");
    [this.#epoch, this.#lastEvent] = [epoch, last];
  }

  #startOver(): void {
    this.#epoch = undefined;
    this.#losses++;
    this.mirror.startOver();
    for (const path of [...this.#watchers.values()]) this.#lose(path);
  }

  #forget(path: Watcher): void {
    if (path.id !== undefined) this.#watchers.delete(path.id);
    path.id = undefined;
  }

  #lose(path: Watcher): void {
    void this.release(path);
    path.lose();
  }

  async #keepPaths(): Promise<void> {
    const unkept = [...new Set(this.#queries.flatMap(({ path }) => (path && !path.id ? [path] : [])))];
    const keep = async (path: Watcher): Promise<void> => {
      try {
        const { id } = await this.request<{ id: string }>("POST", "/paths", { options: path.options });
        this.#watchers.set((path.id = id), path);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        for (const query of this.#queries) if (query.path === path) query.reject(error);
        this.#queries = this.#queries.filter((query) => query.path !== path);
      }
    };
    while (unkept.length > 0) await Promise.all(unkept.splice(0, PATHS_AT_ONCE).map(keep));
  }

  /** A call is atomic, so one bad item would take the rest with it. Halving finds it. */
  async #deliver<Item>(items: Item[], send: (items: Item[]) => Promise<unknown>): Promise<void> {
    try {
      if (items.length > 0) await send(items);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (items.length === 1) return this.report(error);
      await this.#deliver(items.slice(0, items.length >> 1), send);
      await this.#deliver(items.slice(items.length >> 1), send);
    }
  }

  async #sendChunks(): Promise<void> {
    this.#writing = true;
    const taken = this.mirror.takeChunks(CHUNKS_A_CALL, this.report);
    const upload = async (chunks: Chunk[]): Promise<void> => {
      await this.request("POST", "/chunks", { chunks });
      for (const chunk of chunks) this.mirror.delivered(chunk);
    };
    try {
      await this.#deliver(taken.filter((chunk) => chunk.sections), upload);
      for (const gone of taken.filter((chunk) => !chunk.sections)) {
        await this.#remove(`/chunks/${gone.x}/${gone.z}`);
        this.mirror.delivered(gone);
      }
    } catch (error) {
      for (const { x, z } of taken) this.mirror.updateChunk(x, z);
      throw error;
    }
  }

  async #remove(route: string): Promise<void> {
    await this.request("DELETE", route).catch((error: unknown) => {
      if (!hasCode(error, "noSuchItem")) throw error;
    });
  }

  /** A batch has no field for models. */
  async #sendModels(writes: Write[]): Promise<void> {
    for (const write of writes) {
      if (write.kind !== "models") continue;
      const route = `/models/${encodeURIComponent(write.id)}`;
      await this.#deliver([write], () => (write.value ? this.request("PUT", route, write.value) : this.#remove(route)));
    }
  }

  /** The queries for the next batch. They stay queued until they are settled. */
  #due(): Query[] {
    const supplied = ({ held }: Query): boolean => !held?.missing || held.missing.some((at) => this.mirror.has(...at));
    for (const query of this.#queries) if (!supplied(query)) query.resolve(query.held);
    this.#queries = this.#queries.filter(supplied);
    return this.#queries.filter(({ path }) => !path || path.id).slice(0, QUERIES_A_BATCH);
  }

  async #sendBatch(): Promise<void> {
    const [writes, due, flushes] = [this.mirror.takeWrites(), this.#due(), this.#flushes.length];
    this.#writing ||= writes.length > 0;
    const queries = due.map(({ body, path }) => ({ ...body, path: path?.id }));
    const send = (fields: Fields): Promise<BatchAnswer> => this.request("POST", "/batch", fields);
    let answer: BatchAnswer;
    try {
      await this.#sendModels(writes);
      answer = await send({ ...writeFields(writes), queries, eventsAfter: this.#lastEvent }).catch(async (error) => {
        if (!isRefusal(error)) throw error;
        await this.#deliver(writes, (some) => send(writeFields(some)));
        return send({ queries, eventsAfter: this.#lastEvent });
      });
    } catch (error) {
      this.mirror.restore(writes);
      throw error;
    }
    if (answer.epoch !== this.#epoch) return this.#startOver();

    for (const flush of this.#flushes.splice(0, flushes)) flush.resolve(undefined);
    const settled = new Set(due.filter((query, i) => this.#settle(query, answer.results[i] ?? {}, answer.revision)));
    this.#queries = this.#queries.filter((query) => !settled.has(query));
    this.#lastEvent = answer.last;
    // Paths take in their new waypoints first, and so can tell which events are about older ones.
    await Promise.resolve();
    for (const event of answer.events) await this.#dispatch(event);
  }

  /** False if the query is to be asked again. */
  #settle(query: Query, result: Result, revision: number): boolean {
    const mayRetry = query.retries++ < MOST_RETRIES;
    query.held = undefined;
    if (result.error) {
      if (mayRetry && query.path && result.error.code === "noSuchPath") {
        this.#forget(query.path);
        return false;
      }
      query.reject(new VoxnavError(result.error));
      return true;
    }
    const answer = { revision, ...result };
    if (mayRetry && this.#settings.chunks && result.missing?.length) {
      for (const at of result.missing) this.mirror.offer(...at);
      query.held = answer;
      return false;
    }
    query.resolve(answer);
    return true;
  }

  async #dispatch(event: PathEvent): Promise<void> {
    const path = this.#watchers.get(event.path ?? "");
    if (event.type === "reset") for (const each of [...this.#watchers.values()]) this.#lose(each);
    else if (path && event.type === "expired") this.#lose(path);
    else await path?.hear(event).catch(() => this.#lose(path));
  }
}
