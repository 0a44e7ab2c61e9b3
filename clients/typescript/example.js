import { section, World } from "voxnav";

// Flat ground, with a wall across the way. The client asks for chunks when a search needs them.
const blockAt = (x, y, z) => (y < 1 || (x === 8 && y < 4 && z < 12) ? "stone" : "air");
const chunks = (x, z) => (x === 0 && z === 0 ? [section(0, blockAt)] : undefined);
const world = new World({ url: process.env.VOXNAV_URL, name: "example", chunks });

const [from, to] = [{ x: 2.5, y: 1, z: 2.5 }, { x: 13.5, y: 1, z: 2.5 }];
const path = world.create({ radius: 0.3, height: 1.8 });
console.log(await path.compute(from, to), path.waypoints().length, "waypoints");

const npc = { position: from, onGround: true };
const walk = world.walkTo(to);
while (walk.state === "planning" || walk.state === "walking") {
  const move = walk.steer(npc); // A game gives this velocity to its own physics.
  npc.position = { x: npc.position.x + move.x / 20, y: 1, z: npc.position.z + move.z / 20 };
  await new Promise((resolve) => setTimeout(resolve, 1));
}
console.log(walk.state, "at", npc.position);
await world.close();
