//! The workload: what a game with 2,000 NPCs and some digging players sends.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};

use crate::bench_world::{BenchWorld, block_at};

pub const NPCS: usize = 2000;
pub const TICKS_A_SECOND: f64 = 20.0;
/// The radius and height of a player or zombie, a cow, and an iron golem.
pub const BODIES: [[f64; 2]; 3] = [[0.3, 1.8], [0.45, 1.4], [0.7, 2.7]];

const QUERIES_A_TICK: usize = 50;
/// How far from a player its edits are, on x and z, and how deep it digs.
const ARMS_LENGTH: i32 = 3;
/// The share of the edits that dig. The rest place one of these blocks.
const DIGGING: f64 = 0.6;
const PLACED: [&str; 8] = [
    "cobblestone",
    "oak_planks",
    "gravel",
    "oak_slab",
    "oak_slab[type=top]",
    "oak_stairs[facing=east]",
    "oak_stairs[facing=north]",
    "oak_fence",
];
/// The body that prices floors.
const PRICING_BODY: usize = 1;
/// The most edits in one request.
const EDITS_A_REQUEST: usize = 2000;

pub fn options(body: usize) -> Value {
    let [radius, height] = BODIES[body % BODIES.len()];
    let mut options = json!({"radius": radius, "height": height});
    if body % BODIES.len() == PRICING_BODY {
        options["costs"] = json!({"gravel": 2, "sand": 2});
    }
    options
}

/// Makes the requests, the same in every run.
pub struct Workload<'g> {
    bench: &'g BenchWorld,
    random: Pcg64Mcg,
    homes: Vec<[f64; 3]>,
    /// Where each player is, on the surface of the world as it was opened.
    players: Vec<[f64; 3]>,
    /// The block that was put last at each place.
    edited: BTreeMap<[i32; 3], &'static str>,
    queries: usize,
    edits: usize,
}

impl<'g> Workload<'g> {
    pub fn new(bench: &'g BenchWorld, players: usize) -> Result<Self> {
        let mut random = Pcg64Mcg::seed_from_u64(players as u64);
        let points = (0..1000 * NPCS).filter_map(|_| bench.random_surface_point(&mut random));
        let homes: Vec<_> = points.take(NPCS).collect();
        ensure!(homes.len() == NPCS, "the world has next to no surface");
        let players = homes[..players].to_vec();
        Ok(Self { bench, random, homes, players, edited: BTreeMap::new(), queries: 0, edits: 0 })
    }

    pub fn players(&self) -> usize {
        self.players.len()
    }

    pub fn home(&self, npc: usize) -> [f64; 3] {
        self.homes[npc % NPCS]
    }

    /// The surface `distance` from an NPC, whether it can be reached or not.
    pub fn place_near(&mut self, npc: usize, distance: f64) -> [f64; 3] {
        let home = self.home(npc);
        (0..20)
            .find_map(|_| self.bench.surface_point_around(home, distance, &mut self.random))
            .unwrap_or(home)
    }

    pub fn tick(&mut self, edits: usize) -> Value {
        let edits: Vec<_> = (0..edits).map(|_| self.edit()).collect();
        json!({"edits": edits, "queries": self.queries(QUERIES_A_TICK)})
    }

    /// The next NPCs' queries.
    pub fn queries(&mut self, count: usize) -> Vec<Value> {
        (0..count).map(|_| self.query()).collect()
    }

    /// The bodies of requests that take back every edit so far.
    pub fn clearing(&self) -> Vec<Value> {
        let original =
            |at: &[i32; 3]| self.bench.world.block(*at).map(|block| json!({"at": at, "block": block}));
        in_requests(self.edited.keys().filter_map(original).collect())
    }

    /// The bodies of requests that bring the world as it was opened to where the edits so far have brought it.
    pub fn replay(&self) -> Vec<Value> {
        in_requests(self.edited.iter().map(|(at, block)| json!({"at": at, "block": block})).collect())
    }

    /// The next player takes a step, and digs or builds nearby. No state of the world comes back.
    fn edit(&mut self) -> Value {
        let turn = self.edits % self.players.len();
        self.edits += 1;
        let player = &mut self.players[turn];
        *player = self.bench.surface_point_around(*player, 1.0, &mut self.random).unwrap_or(*player);
        let [x, z] =
            [0, 2].map(|axis| player[axis] + f64::from(self.random.random_range(-ARMS_LENGTH..=ARMS_LENGTH)));
        let mut at = block_at(self.bench.surface_at(x, z).unwrap_or(*player));
        let block = if self.random.random_bool(DIGGING) {
            at[1] -= self.random.random_range(1..=ARMS_LENGTH);
            "air"
        } else {
            PLACED[self.random.random_range(0..PLACED.len())]
        };
        self.edited.insert(at, block);
        json!({"at": at, "block": block})
    }

    fn query(&mut self) -> Value {
        let npc = self.queries % NPCS;
        self.queries += 1;
        let from = self.home(npc);
        let options = options(npc);
        let (op, distance) = match self.random.random_range(0..50) {
            0..30 => ("find", 16.0),
            30..38 => ("compute", 64.0),
            38 => ("find", 256.0),
            39..44 => ("isReachable", 32.0),
            44..47 => ("lineOfSight", 16.0),
            _ => {
                let seed = self.queries;
                return json!({"op": "randomPointNear", "from": from, "radius": 10, "seed": seed, "options": options});
            }
        };
        let eyes = if op == "lineOfSight" { 1.6 } else { 0.0 };
        let [from, to] = [from, self.place_near(npc, distance)].map(|[x, y, z]| [x, y + eyes, z]);
        json!({"op": op, "from": from, "to": to, "options": options})
    }
}

fn in_requests(edits: Vec<Value>) -> Vec<Value> {
    edits.chunks(EDITS_A_REQUEST).map(|edits| json!({"edits": edits})).collect()
}

#[cfg(test)]
mod tests {
    use navmesh_world::{World, Write};

    use super::*;

    fn applied(world: &World, requests: &[Value]) -> World {
        let edits = requests.iter().flat_map(|request| request["edits"].as_array().unwrap());
        let set = |write: Write, edit: &Value| {
            write.set(serde_json::from_value(edit["at"].clone()).unwrap(), edit["block"].as_str().unwrap())
        };
        world.apply(&edits.fold(Write::new(), set)).unwrap().0
    }

    #[test]
    fn players_dig_and_build_and_that_can_be_replayed_and_taken_back() {
        let bench = BenchWorld::open("demo".as_ref()).unwrap();
        let mut workload = Workload::new(&bench, 3).unwrap();
        let ticks: Vec<_> = (0..40).map(|_| workload.tick(10)).collect();
        let dug = applied(&bench.world, &ticks);
        let blocks =
            |world: &World| workload.edited.keys().map(|&at| world.block(at).unwrap()).collect::<Vec<_>>();
        for kind in ["air", "slab", "stairs", "fence"] {
            assert!(blocks(&dug).iter().any(|block| block.contains(kind)), "no {kind}");
        }
        assert_eq!(blocks(&applied(&bench.world, &workload.replay())), blocks(&dug));
        assert_eq!(blocks(&applied(&dug, &workload.clearing())), blocks(&bench.world));
    }
}
