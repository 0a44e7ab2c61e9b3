// What the server's copy of the world still lacks.

import type { Section } from "./generated/schema.js";
import type { ChunkSource, Point } from "./types.js";
import type { Fields } from "./wire.js";

export type ItemKind = "parts" | "links" | "models";

export type Write =
  | { kind: "edits"; key: string; chunk: string; value: { at: number[]; block: string } }
  | { kind: ItemKind; key: string; id: string; value: object | false };

export interface Chunk {
  x: number;
  z: number;
  sections: Section[] | undefined;
}

const chunkKey = (x: number, z: number): string => `${x},${z}`;

/** The fields of a batch that carry these writes. It has none for models. */
export function writeFields(writes: Write[]): Fields {
  const byId = (kind: string): Fields =>
    Object.fromEntries(writes.flatMap((w) => (w.kind === kind && "id" in w ? [[w.id, w.value]] : [])));
  const edits = writes.filter((write) => write.kind === "edits").map((write) => write.value);
  return { edits, parts: byId("parts"), links: byId("links") };
}

export class Mirror {
  readonly #source: ChunkSource | undefined;
  readonly #sent = new Map<string, [number, number]>();
  readonly #stale = new Map<string, [number, number]>();
  /** Only the last write to a block, part or link counts, which bounds the backlog of an outage. */
  readonly #writes = new Map<string, Write>();
  /** Parts, links and models, to send again. Blocks come again with their chunks. */
  readonly #items = new Map<string, Write>();

  constructor(source: ChunkSource | undefined) {
    this.#source = source;
  }

  get hasStaleChunks(): boolean {
    return this.#stale.size > 0;
  }

  get hasWrites(): boolean {
    return this.#writes.size > 0;
  }

  get hasSource(): boolean {
    return this.#source !== undefined;
  }

  updateChunk(x: number, z: number): void {
    if (!this.#source) throw new TypeError("updateChunk needs the `chunks` setting");
    this.#stale.set(chunkKey(x, z), [x, z]);
  }

  /** Queues a chunk that a search lacked. */
  offer(x: number, z: number): void {
    if (this.#source && !this.has(x, z)) this.updateChunk(x, z);
  }

  has(x: number, z: number): boolean {
    return this.#sent.has(chunkKey(x, z));
  }

  setBlock(position: Point, block: string): void {
    const [x, y, z] = [Math.floor(position.x), Math.floor(position.y), Math.floor(position.z)];
    const key = `edits ${x},${y},${z}`;
    this.#writes.set(key, { kind: "edits", key, chunk: chunkKey(x >> 4, z >> 4), value: { at: [x, y, z], block } });
  }

  setItem(kind: ItemKind, id: string, value: object | null): void {
    const write: Write = { kind, key: `${kind} ${id}`, id, value: value ? structuredClone(value) : false };
    this.#writes.set(write.key, write);
    if (value) this.#items.set(write.key, write);
    else this.#items.delete(write.key);
  }

  /** Reads stale chunks. Each holds its earlier edits, which must not be replayed over it. */
  takeChunks(most: number, report: (error: Error) => void): Chunk[] {
    const chunks = new Map<string, Chunk>();
    for (const [key, [x, z]] of this.#stale) {
      if (chunks.size === most) break;
      this.#stale.delete(key);
      try {
        const sections = this.#source?.(x, z);
        if (sections || this.#sent.has(key)) chunks.set(key, { x, z, sections });
      } catch (error) {
        report(error as Error);
      }
    }
    for (const write of this.#writes.values()) {
      if (write.kind === "edits" && chunks.has(write.chunk)) this.#writes.delete(write.key);
    }
    return [...chunks.values()];
  }

  delivered({ x, z, sections }: Chunk): void {
    if (sections) this.#sent.set(chunkKey(x, z), [x, z]);
    else this.#sent.delete(chunkKey(x, z));
  }

  takeWrites(): Write[] {
    const writes = [...this.#writes.values()];
    this.#writes.clear();
    return writes;
  }

  /** Takes back writes that may not have arrived, unless later ones have replaced them. */
  restore(writes: Write[]): void {
    for (const write of writes) if (!this.#writes.has(write.key)) this.#writes.set(write.key, write);
  }

  /** The server has lost its copy. */
  startOver(): void {
    for (const [key, at] of this.#sent) this.#stale.set(key, at);
    this.restore([...this.#items.values()]);
  }
}
