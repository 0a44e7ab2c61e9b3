//! The workload: what a game with 2,000 NPCs and some digging players sends.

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
/// How far from a player its edits are.
const ARMS_LENGTH: f64 = 5.0;
const SITES_A_PLAYER: usize = 16;

pub fn options(body: usize) -> Value {
    let [radius, height] = BODIES[body % BODIES.len()];
    json!({"radius": radius, "height": height})
}

/// Makes the requests, the same in every run.
pub struct Workload<'g> {
    bench: &'g BenchWorld,
    random: Pcg64Mcg,
    homes: Vec<[f64; 3]>,
    /// The blocks that players fill and clear in turn.
    sites: Vec<[i32; 3]>,
    queries: usize,
    edits: usize,
}

impl<'g> Workload<'g> {
    pub fn new(bench: &'g BenchWorld, players: usize) -> Result<Self> {
        let mut random = Pcg64Mcg::seed_from_u64(players as u64);
        let points = (0..1000 * NPCS).filter_map(|_| bench.random_surface_point(&mut random));
        let homes: Vec<_> = points.take(NPCS).collect();
        ensure!(homes.len() == NPCS, "the world has next to no surface");
        let mut workload = Self { bench, random, homes, sites: Vec::new(), queries: 0, edits: 0 };
        for site in 0..players * SITES_A_PLAYER {
            let distance = workload.random.random_range(1.0..ARMS_LENGTH);
            let place = workload.place_near(site % players, distance);
            workload.sites.push(block_at(place));
        }
        Ok(workload)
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

    /// Takes back every edit so far.
    pub fn clearing(&self) -> Value {
        let edits: Vec<_> =
            self.sites.iter().take(self.edits).map(|at| json!({"at": at, "block": "air"})).collect();
        json!({"edits": edits})
    }

    fn edit(&mut self) -> Value {
        let round = self.edits / self.sites.len();
        let site = self.edits % self.sites.len();
        self.edits += 1;
        json!({"at": self.sites[site], "block": if round.is_multiple_of(2) { "stone" } else { "air" }})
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
