// The cases that all three followers share.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Steering } from "../dist/steering.js";

const { cases } = JSON.parse(readFileSync(new URL("../../steering.json", import.meta.url), "utf8"));

function check(move, expected, waypoints) {
  if (typeof expected === "string" || typeof move === "string") return assert.equal(move, expected);
  const { to, x = 0, y, z = 0, jump = false, climb = null, sprint } = expected;
  const near = (actual, wanted) => (Math.abs(actual - wanted) <= 0.001 ? wanted : actual);
  const speeds = { x: near(move.x, x), y: near(move.y, y), z: near(move.z, z) };
  const actual = { to: waypoints.indexOf(move.waypoint), ...speeds, jump: move.jump, climb: move.climb };
  assert.deepEqual({ ...actual, sprint: move.sprint }, { to, x, y, z, jump, climb, sprint });
}

for (const { name, waypoints: rows, ticks, takeoff = "rim", stepHeight = 0.6, aquatic = false } of cases) {
  test(name, () => {
    const waypoints = rows.map(([x, y, z, action]) => ({ position: { x, y, z }, action, label: null }));
    const steering = new Steering(waypoints, { speed: 4, radius: 0.3, stepHeight, takeoff, aquatic });
    for (const { at, air, times = 1, by = [0, 0, 0], gives } of ticks) {
      let move;
      for (let time = 0; time < times; time++) {
        const [x, y, z] = at.map((value, axis) => value + by[axis] * time);
        move = steering.steer({ position: { x, y, z }, onGround: !air }, 0.05);
      }
      check(move, gives, waypoints);
    }
  });
}
