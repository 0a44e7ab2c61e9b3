// The card that tells of the trip.

import { colourOf } from "./colours.js";
import { element, fill, keyed, say } from "./dom.js";
import { objectOrNone } from "./state.js";
import { distance, rounded, written } from "./vector.js";

/** @import {Options, State} from "./state.js" */
/** @import {Explanation, Outcome, Waypoint} from "./trip.js" */

const HEADINGS = new Map([
  ["success", "Arrives"],
  ["closest", "Falls short"],
  ["noPath", "No start"],
  ["tooFar", "Too far"],
  ["outdated", "Out of date"],
]);
/** An agent's default, in blocks a second. */
const WALK_SPEED = 4.3;
const MOST_STRETCHES = 200;

/** Joins the waypoints that follow each other with one action and label. @param {Waypoint[]} waypoints */
function stretches(waypoints) {
  /** @type {{action: string, label: string | null, length: number}[]} */
  const joined = [];
  waypoints.slice(1).forEach(({ position, action, label }, i) => {
    const before = waypoints[i].position;
    const isLevel = action === "walk" || action === "jump";
    const length = distance(before, isLevel ? [position[0], before[1], position[2]] : position);
    const last = joined.at(-1);
    if (last?.action === action && last.label === label) last.length += length;
    else joined.push({ action, label, length });
  });
  return joined;
}

/** @param {Options} remedy */
function inWords({ costs, terrain, ...others }) {
  return Object.entries({ ...others, ...objectOrNone(terrain), ...objectOrNone(costs) })
    .map(([name, value]) => (value === true ? name : `${name} ${value}`))
    .join(", ");
}

/** @param {Explanation} why */
function details({ from, to, at, block, part, cutShort }) {
  const lines = [
    block && `${block.state.replace(/^minecraft:|\[.*/g, "")} at ${written(block.at)}`,
    part && `part ${part}`,
    at && `stopped at ${written(at)}`,
    `from stands ${from ? `at ${written(from)}` : "nowhere"}`,
    `to stands ${to ? `at ${written(to)}` : "nowhere"}`,
    cutShort && "not every option was tried",
  ];
  return lines.filter(Boolean).join("\n");
}

/** @type {(state: State, outcome: Outcome | null) => void} */
export function report({ from, to }, outcome) {
  const { path, why, milliseconds = 0 } = outcome ?? {};
  const verdict = outcome?.isOutdated ? "outdated" : path?.status;
  element("clear").hidden = element("actions").hidden = !from && !to;
  fill("from", from ? written(from) : "");
  fill("to", to ? written(to) : "");
  element("outcome").dataset.status = verdict ?? "";
  const waiting = from && to ? "Searching…" : from || to ? "Choose the other end" : "Click or type two ends";
  say("outcome", verdict ? (HEADINGS.get(verdict) ?? verdict) : waiting);
  const built = path?.tilesBuilt ? `, ${path.tilesBuilt} new tiles` : "";
  say("timing", path ? `${rounded(milliseconds, milliseconds < 10 ? 1 : 0)} ms${built}` : "");
  element("timing").title = "The whole request, as this page saw it";
  const figures = path && [
    `${rounded(path.length, 1)} blocks`,
    `cost ${rounded(path.cost, 1)}`,
    `${rounded(path.length / WALK_SPEED, 0)} s on foot`,
  ];
  say("figures", figures && path.waypoints.length ? figures.join(" · ") : "");
  say("warnings", path?.warnings?.join("\n") ?? "");
  element("warnings").hidden = !path?.warnings;

  element("why").hidden = !verdict || ["success", "outdated"].includes(verdict);
  say("reason", why?.reason ?? "Finding out why…");
  say("details", why ? details(why) : "");
  element("look").hidden = !why?.at;
  element("remedy").hidden = !why?.remedy;
  say("remedy", why?.remedy ? `Try ${inWords(why.remedy)}` : "");

  const items = stretches(path?.waypoints ?? [])
    .slice(0, MOST_STRETCHES)
    .map(({ action, label, length }) => {
      const text = label === null || label === action ? action : `${action}: ${label}`;
      return keyed(colourOf(action), text, length.toFixed(1));
    });
  element("stretches").replaceChildren(...items);
}
