// Finds out from the server which world to show, and where the camera starts.

import { Api, worldNames } from "./api.js";
import { notice, pause, say } from "./dom.js";
import { parse } from "./state.js";
import { distance, mix } from "./vector.js";

/** @import {State} from "./state.js" */
/** @import {Vector} from "./vector.js" */

/** @typedef {{state: State & {world: string, camera: number[]}, names: string[]}} Opening */

const RETRY_MILLISECONDS = 1000;
const [YAW, PITCH, DISTANCE] = [0.7, 0.62, 90];

/**
 * Fills in what a link leaves out. It asks until it has an answer, or gives null once that is no longer wanted.
 * @type {(wanted: State, isWanted: () => boolean) => Promise<Opening | null>}
 */
export async function prepare(wanted, isWanted) {
  for (let hasFailed = false; isWanted(); hasFailed = true) {
    try {
      const opening = await ask(wanted);
      if (!isWanted()) break;
      if (hasFailed) say("notice", "");
      if (![null, opening.state.world].includes(wanted.world)) notice(`The server has no world named ${wanted.world}.`);
      return opening;
    } catch (error) {
      notice(error);
      await pause(RETRY_MILLISECONDS);
    }
  }
  return null;
}

/** @type {(wanted: State) => Promise<Opening>} */
async function ask(wanted) {
  const names = await worldNames();
  if (!names.length) throw new Error("The server has no world yet.");
  const world = wanted.world !== null && names.includes(wanted.world) ? wanted.world : names[0];
  // A place in a world that is missing means nothing in another.
  const state = { ...([null, world].includes(wanted.world) ? wanted : parse("")), world };
  if (state.camera) return { state: { ...state, camera: state.camera }, names };
  /** @type {{position: Vector | null, distance?: number, trip: {from: Vector, to: Vector} | null}} */
  const home = await new Api(world).json("viewer/home");
  const { from, to } = state.from ? state : (home.trip ?? state);
  const target = from ? mix(from, to ?? from, 0.5) : (home.position ?? [0, 0, 0]);
  const away = from && to ? 30 + 1.2 * distance(from, to) : (home.distance ?? DISTANCE);
  return { state: { ...state, from, to, camera: [...target, YAW, PITCH, away] }, names };
}
