import type { Crowd, Member } from "./crowd.js";
import { Orders } from "./generated/methods.js";
import type { AgentReading } from "./generated/schema.js";
import { ORDERS } from "./generated/tables.js";
import type { Path } from "./path.js";
import type { Point } from "./types.js";
import { point, requestBody, triple } from "./wire.js";

/** An NPC that the server walks. What it is told takes effect at the world's next `tick`. */
export class Agent extends Orders {
  readonly #crowd: Crowd;
  readonly #member: Member;
  readonly id: string;

  /** @internal */
  constructor(crowd: Crowd, member: Member) {
    super();
    [this.#crowd, this.#member, this.id] = [crowd, member, member.id];
  }

  /** Where the last tick left it, or where it has been put since. */
  get position(): Point {
    return point(this.#member.position);
  }

  /** All that the last tick said of it: its velocity, yaw, gait and more. */
  get reading(): AgentReading | undefined {
    return this.#member.reading;
  }

  /** Says where the game has moved the body. The next tick steers it from there, and does not move it. */
  report(position: Point): void {
    this.#crowd.report(this.id, triple(position));
  }

  remove(): void {
    this.#crowd.remove(this.id);
  }

  protected give(op: keyof typeof ORDERS, fields: { path?: Path }, options?: object): void {
    const { path } = fields;
    if (path && path.id === undefined) throw new TypeError("an agent can walk along a path only once it is computed");
    const body = requestBody(ORDERS[op], path ? { ...fields, path: path.id } : fields, options);
    this.#crowd.give(this.id, { ...body, op, agent: this.id });
  }
}
