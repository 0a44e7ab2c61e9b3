// A client's agents. What they are told waits for the next tick, and stays queued until a tick has delivered it.
// The server keeps agents only in memory, so one that it has lost is put back where it was, with its order.

import { Agent } from "./agent.js";
import { chunkOf, foresee } from "./foresight.js";
import type { AgentBody, AgentReading, Code, TickAnswer } from "./generated/schema.js";
import { SHAPES } from "./generated/tables.js";
import type { Session } from "./session.js";
import { encode, fromWire, toWire, triple, type Fields, type Triple } from "./wire.js";

/** A body or an order that was refused. The code `noWay` means that an order was well formed, but is impossible. */
export interface TickError {
  agent: string;
  code: Code;
  detail: string;
}

export interface Tick extends Pick<TickAnswer, "agents" | "events" | "waiting" | "revision"> {
  errors: TickError[];
}

export interface Member {
  readonly id: string;
  position: Triple;
  reading?: AgentReading;
  /** The last body and the unfinished order that the server has accepted. */
  body?: Fields;
  order?: Fields;
  /** The chunk round which the others were last sent. */
  chunk?: string;
}

/** What waits for a tick, by agent. */
class Queue {
  readonly bodies: Map<string, Fields | false>;
  readonly commands: Map<string, Fields>;

  constructor(original?: Queue) {
    this.bodies = new Map(original?.bodies);
    this.commands = new Map(original?.commands);
  }
}

/** Leaves whatever has replaced the delivered value meanwhile. */
function dequeue<Value>(queued: Map<string, Value>, id: string, delivered: Value): void {
  if (queued.get(id) === delivered) queued.delete(id);
}

export class Crowd {
  readonly #session: Session;
  readonly #members = new Map<string, Member>();
  readonly #agents = new WeakMap<Member, Agent>();
  readonly #queue = new Queue();
  /** These are about one tick, and are never sent again. */
  readonly #reported = new Map<string, Triple>();
  #losses = 0;
  /** Whether the server may have restarted since the last tick. */
  #doubtful = false;
  #lastTick: Promise<unknown> = Promise.resolve();

  constructor(session: Session) {
    this.#session = session;
  }

  get isEmpty(): boolean {
    return this.#members.size === 0 && this.#queue.bodies.size === 0;
  }

  set(id: string, given: AgentBody): Agent {
    const body = toWire(structuredClone(given), SHAPES.AgentBody);
    if (!Array.isArray(body.position)) throw new TypeError(`the agent ${id} needs a position`);
    const member = this.#members.get(id) ?? { id, position: [0, 0, 0] };
    member.position = body.position as Triple;
    this.#members.set(id, member);
    // The put replaces a removal that has not been sent, so the old agent's order needs ending.
    if (this.#queue.bodies.get(id) === false) this.give(id, { op: "stop", agent: id });
    this.#queue.bodies.set(id, body);
    const agent = this.#agents.get(member) ?? new Agent(this, member);
    this.#agents.set(member, agent);
    return agent;
  }

  remove(id: string): void {
    this.#members.delete(id);
    this.#queue.bodies.set(id, false);
    this.#reported.delete(id);
    this.#queue.commands.delete(id);
  }

  report(id: string, position: Triple): void {
    this.#reported.set(id, position);
  }

  give(id: string, command: Fields): void {
    this.#queue.commands.set(id, command);
  }

  /** Ticks go one at a time, in the order of the calls. */
  tick(ticks: number, changedOnly: boolean): Promise<Tick> {
    const reported = new Map(this.#reported);
    this.#reported.clear();
    const tick = this.#lastTick.then(() => this.#tick(ticks, changedOnly, reported));
    this.#lastTick = tick.catch(() => (this.#doubtful = true));
    return tick;
  }

  /** Removes the agents, if the server can be reached. */
  async close(): Promise<void> {
    await this.#lastTick;
    for (const id of [...this.#members.keys()]) this.remove(id);
    await this.tick(0, true).catch(() => undefined);
  }

  async #tick(ticks: number, changedOnly: boolean, reported: Map<string, Triple>): Promise<Tick> {
    if (this.#session.mirror.hasSource) await this.#supplyChunks(reported);
    let sent = new Queue();
    const answer = await this.#session.call("POST", "/tick", () => {
      if (this.#losses !== this.#session.losses) for (const member of this.#members.values()) this.#putBack(member);
      this.#losses = this.#session.losses;
      sent = new Queue(this.#queue);
      const [agents, positions] = [Object.fromEntries(sent.bodies), Object.fromEntries(reported)];
      return { ticks, changedOnly, agents, positions, commands: [...sent.commands.values()] };
    });
    return this.#absorb(fromWire(answer, SHAPES.TickAnswer), sent, changedOnly);
  }

  /** A tick does not say which chunks it lacks. So those round each agent go first, and those on a new way. */
  async #supplyChunks(reported: Map<string, Triple>): Promise<void> {
    const { mirror } = this.#session;
    const searches: Promise<unknown>[] = [];
    for (const member of this.#members.values()) {
      const from = reported.get(member.id) ?? member.position;
      const chunk = `${chunkOf(from[0])},${chunkOf(from[2])}`;
      if (chunk !== member.chunk) foresee(mirror, { from });
      member.chunk = chunk;
      const command = this.#queue.commands.get(member.id);
      if (!command || encode(command) === encode(member.order)) continue;
      if (command.op === "walkTo") {
        const body = this.#queue.bodies.get(member.id) || member.body;
        const mode = body?.canFly ? { mode: "fly" } : body?.canSwim ? { mode: "swim" } : {};
        const options = { ...(body?.options as object), ...(command.options as object), ...mode };
        searches.push(this.#session.ask({ ...command, op: "isReachable", agent: undefined, from, options }));
      } else {
        const to = this.#members.get(command.target as string)?.position;
        foresee(mirror, { from, to, radius: command.radius ?? command.distance });
      }
    }
    // What is wrong with an order, the tick itself says.
    await Promise.allSettled(searches);
  }

  #takeBodies(bodies: Queue["bodies"], { agentErrors }: TickAnswer): void {
    const refused = new Set(agentErrors.map(({ id }) => id));
    for (const [id, body] of bodies) {
      dequeue(this.#queue.bodies, id, body);
      const member = this.#members.get(id);
      if (member && body && !refused.has(id)) member.body = body;
      else if (!member?.body && !this.#queue.bodies.has(id)) this.#members.delete(id);
    }
  }

  #takeReadings({ agents }: TickAnswer): void {
    for (const reading of agents) {
      const member = this.#members.get(reading.id);
      if (!member || this.#queue.bodies.has(member.id)) continue;
      member.reading = reading;
      member.position = triple(reading.position);
    }
  }

  async #absorb(answer: TickAnswer, sent: Queue, changedOnly: boolean): Promise<Tick> {
    this.#takeBodies(sent.bodies, answer);
    this.#takeReadings(answer);
    const lost = await this.#lost(answer, changedOnly);
    const commands = [...sent.commands];
    commands.forEach(([id, command], index) => {
      const member = this.#members.get(id);
      if (member && answer.accepted[index]) member.order = command;
      if (!lost.has(id)) dequeue(this.#queue.commands, id, command);
    });
    for (const { type, agent } of answer.events) {
      const member = this.#members.get(agent);
      const ends = type === "arrived" || type === "stopped" || (type === "stuck" && member?.order?.op === "walkTo");
      if (member && ends) member.order = undefined;
    }
    for (const member of lost.values()) this.#putBack(member);
    const orderErrors = answer.errors.map(({ index, ...why }) => ({ agent: commands[index]?.[0] ?? "", ...why }));
    const errors = [
      ...answer.agentErrors.map(({ id, ...why }) => ({ agent: id, ...why })),
      ...orderErrors.filter(({ agent }) => !lost.has(agent)),
    ];
    const { agents, events, waiting, revision } = answer;
    return { agents, events, errors, waiting, revision };
  }

  /** The agents that the server lacks though its epoch is the same, as after a restart with stored worlds. */
  async #lost(answer: TickAnswer, changedOnly: boolean): Promise<Map<string, Member>> {
    let { agents } = answer;
    if (changedOnly) {
      this.#doubtful ||= answer.unknown.length > 0 || answer.errors.some(({ code }) => code === "noSuchAgent");
      if (!this.#doubtful) return new Map();
      const list = await this.#session.request<Pick<TickAnswer, "agents">>("GET", "/agents").catch(() => undefined);
      if (!list) return new Map();
      agents = list.agents;
    }
    this.#doubtful = false;
    const present = new Set(agents.map(({ id }) => id));
    return new Map([...this.#members].filter(([id, { body }]) => body && !present.has(id)));
  }

  #putBack({ id, body, position, order }: Member): void {
    if (body && !this.#queue.bodies.has(id)) this.#queue.bodies.set(id, { ...body, position });
    if (order && !this.#queue.commands.has(id)) this.give(id, order);
  }
}
