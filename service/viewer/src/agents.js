// Shows the world's agents. The game moves them: the page only watches.

import { AGENT } from "./colours.js";
import { element } from "./dom.js";
import { Shapes, bodyCorners } from "./shapes.js";
import { clamp, distance, mix, raised } from "./vector.js";

/** @import {Api} from "./api.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Shelf} from "./gl.js" */
/** @import {State} from "./state.js" */
/** @import {Vector} from "./vector.js" */

/** @typedef {{id: string, position: Vector}} Agent */

/** Each is drawn at a player's size. */
const [RADIUS, HEIGHT] = [0.3, 1.8];
const MOST_DRAWN = 2500;
/** The others are a line each, which is far quicker to make for every frame. */
const MOST_BOXES = 128;
const MOST_NAMED = 24;
/** An agent that went further than this between two looks is not shown on its way. */
const LEAP = 8;

export class Agents {
  /** @type {Map<string, Agent & {before: Vector}>} */ all = new Map();
  #seenAt = 0;
  #period = 1;
  #haveMoved = false;

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
  }

  /** Gives whether there is anything new to draw. */
  async refresh() {
    /** @type {{agents: Agent[]}} */
    const { agents } = await this.api.json("agents");
    const [known, share] = [this.all, this.#share];
    this.#haveMoved = agents.length !== known.size;
    this.all = new Map();
    for (const agent of agents) {
      const last = known.get(agent.id);
      const isNear = last && distance(last.position, agent.position) < LEAP;
      const before = isNear ? mix(last.before, last.position, share) : agent.position;
      this.#haveMoved ||= !isNear || distance(before, agent.position) > 1e-3;
      this.all.set(agent.id, { ...agent, before });
    }
    [this.#period, this.#seenAt] = [clamp(performance.now() - this.#seenAt, 1, 500), performance.now()];
    return this.#haveMoved;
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
    const names = [];
    for (const [rank, { agent }] of near.slice(0, MOST_DRAWN).entries()) {
      const { id, before, position } = agent;
      const feet = mix(before, position, share);
      if (rank < MOST_BOXES) shapes.box(bodyCorners(feet, RADIUS, HEIGHT), AGENT);
      else shapes.line(feet, raised(feet, HEIGHT), AGENT, 4);
      if (names.length === MOST_NAMED || rank >= MOST_BOXES) continue;
      const [x, y, depth] = camera.project(raised(feet, HEIGHT + 0.3));
      if (depth <= 0 || depth > 90 || Math.max(Math.abs(x), Math.abs(y)) > 1) continue;
      const name = Object.assign(document.createElement("span"), { textContent: id });
      Object.assign(name.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%`, translate: "-50% -100%" });
      names.push(name);
    }
    element("names").replaceChildren(...names);
    overlay.put(camera.target, { agents: shapes.panels, crowd: shapes.lines });
    return this.#haveMoved && share < 1 && near.length > 0;
  }
}
