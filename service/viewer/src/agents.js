// Shows the world's agents. The game moves them: the page only watches.

import { INK, colourOfBody } from "./colours.js";
import { element, say } from "./dom.js";
import { Shapes, bodyCorners } from "./shapes.js";
import { add, clamp, distance, mix, raised } from "./vector.js";

/** @import {Api} from "./api.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Shelf} from "./gl.js" */
/** @import {State} from "./state.js" */
/** @import {Vector} from "./vector.js" */

/** @typedef {{id: string, position: Vector, yaw: number, radius: number, height: number, activity?: string}} Agent */

const MOST_DRAWN = 2500;
/** The others are a line each, which is far quicker to make for every frame. */
const MOST_BOXES = 128;
const MOST_NAMED = 24;
/** In pixels, about. A name that would lie over a nearer agent's is left out. */
const [LETTER_WIDTH, NAME_HEIGHT] = [6, 16];
/** An agent that went further than this between two looks is not shown on its way. */
const LEAP = 8;

/** @type {(minute: number) => string} */
const timeOfDay = (minute) =>
  [Math.floor(minute / 60), minute % 60].map((part) => String(part).padStart(2, "0")).join(":");

/** The names over the agents, in one frame. */
class Names {
  /** @type {{x: number, y: number, width: number, tag: HTMLElement}[]} */ #placed = [];

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /** @type {(agent: Agent, at: Vector) => void} */
  add({ id, activity = "" }, at) {
    if (this.#placed.length === MOST_NAMED) return;
    const [right, up, depth] = this.camera.project(at);
    if (depth <= 0 || depth > 120 || Math.max(Math.abs(right), Math.abs(up)) > 1) return;
    const [x, y] = [((1 + right) / 2) * innerWidth, ((1 - up) / 2) * innerHeight];
    const width = Math.min((id.length + activity.length + 2) * LETTER_WIDTH, 160);
    const overlaps = (/** @type {{x: number, y: number, width: number}} */ other) =>
      Math.abs(other.y - y) < NAME_HEIGHT && Math.abs(other.x - x) < (other.width + width) / 2;
    if (this.#placed.some(overlaps)) return;
    const tag = Object.assign(document.createElement("span"), { textContent: id });
    if (activity) tag.append(Object.assign(document.createElement("small"), { textContent: activity }));
    Object.assign(tag.style, { left: `${x}px`, top: `${y}px`, translate: "-50% -100%" });
    this.#placed.push({ x, y, width, tag });
  }

  show() {
    element("names").replaceChildren(...this.#placed.map(({ tag }) => tag));
  }
}

export class Agents {
  /** @type {Map<string, Agent & {before: Vector}>} */ all = new Map();
  /** The demo's time of day. @type {number | null} */ #minute = null;
  #seenAt = 0;
  #period = 1;
  #haveChanged = false;

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
  }

  /** Gives whether there is anything new to draw. */
  async refresh() {
    /** @type {{agents: Agent[], minute: number | null}} */
    const { agents, minute } = await this.api.json("viewer/agents");
    const [known, share] = [this.all, this.#share];
    this.#haveChanged = agents.length !== known.size || minute !== this.#minute;
    this.#minute = minute;
    this.all = new Map();
    for (const agent of agents) {
      const last = known.get(agent.id);
      const isNear = last && distance(last.position, agent.position) < LEAP;
      const before = isNear ? mix(last.before, last.position, share) : agent.position;
      const looksTheSame = last?.yaw === agent.yaw && last.radius === agent.radius && last.height === agent.height;
      this.#haveChanged ||= !isNear || !looksTheSame || distance(before, agent.position) > 1e-3;
      this.all.set(agent.id, { ...agent, before });
    }
    [this.#period, this.#seenAt] = [clamp(performance.now() - this.#seenAt, 1, 500), performance.now()];
    return this.#haveChanged;
  }

  /** How far they are from their last place to their latest. */
  get #share() {
    return Math.min((performance.now() - this.#seenAt) / this.#period, 1);
  }

  /** Gives whether they are still on their way. @type {(overlay: Shelf, camera: Camera, state: State) => boolean} */
  draw(overlay, camera, { show, range, slice }) {
    const [shapes, share] = [new Shapes(camera.target), this.#share];
    const near = (show.has("agents") ? [...this.all.values()] : [])
      .map((agent) => ({ agent, away: distance(agent.position, camera.target) }))
      .filter(({ agent, away }) => away < range && agent.position[1] <= (slice ?? Infinity))
      .sort((a, b) => a.away - b.away);
    const names = new Names(camera);
    for (const [rank, { agent }] of near.slice(0, MOST_DRAWN).entries()) {
      const { before, position, yaw, radius, height } = agent;
      const [feet, colour] = [mix(before, position, share), colourOfBody(radius, height)];
      if (rank >= MOST_BOXES) {
        shapes.line(feet, raised(feet, height), colour, 4);
        continue;
      }
      shapes.box(bodyCorners(feet, radius, height), colour);
      // The body does not turn, so a nose shows which way it faces.
      const ahead = [-Math.sin((yaw * Math.PI) / 180), 0, Math.cos((yaw * Math.PI) / 180)];
      const nose = add(raised(feet, 0.8 * height - 0.1), ahead, radius / Math.max(...ahead.map(Math.abs)));
      shapes.box(bodyCorners(nose, 0.1, 0.2), INK);
      names.add(agent, raised(feet, height + 0.3));
    }
    names.show();
    say("clock", show.has("agents") && this.#minute !== null ? timeOfDay(this.#minute) : "");
    overlay.put(camera.target, { agents: shapes.panels, crowd: shapes.lines });
    return this.#haveChanged && share < 1 && near.length > 0;
  }
}
