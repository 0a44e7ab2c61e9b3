//! A horde that follows one walking player, in a world at rest and while others build on the player's way.

use anyhow::{Context, Result, ensure};
use navmesh_agents::{AgentSpec, Command, Crowd, CrowdLimits, Order, Tick};
use navmesh_query::{Limits, Trip};
use navmesh_world::Write;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use voxnav_fixtures::oracle::xz_distance;

use super::shuttle::{SETTLING_TICKS, TICKS_A_SECOND};
use super::{reaches, reaches_both_ways};
use crate::bench_world::{BenchWorld, Ours, block_at};
use crate::findings::{Findings, Unit};
use crate::timing::Stopwatch;

const FOLLOWERS: usize = 2000;
const DISTANCE: f64 = 2.0;
/// The distance between the ends of the player's walk, and how far from its start the followers begin.
const WALK: u32 = 128;
const SPREAD: f64 = 64.0;
/// Each builder changes one block a tick, at one of its sites within arm's length.
pub const BUILDERS: usize = 10;
const SITES_A_BUILDER: usize = 16;
const ARMS_LENGTH: f64 = 5.0;
/// How often a place is drawn for each one that is wanted.
const ATTEMPTS: usize = 100;

pub struct Chase {
    /// The player's position in each tick of a walk there and back.
    walk: Vec<[f64; 3]>,
    followers: Vec<[f64; 3]>,
    /// The blocks that are filled and cleared in turn.
    sites: Vec<[i32; 3]>,
}

impl Chase {
    pub fn new(bench: &BenchWorld, ours: &Ours) -> Result<Self> {
        let both_ways = |pair| reaches_both_ways(bench, ours, pair);
        let [start, end] =
            bench.pairs(WALK, 1, both_ways)?.pop().context("the world has no walk for the player")?;
        let mut options = ours.options.clone();
        options.spacing = AgentSpec::default().walk_speed / TICKS_A_SECOND;
        let mut walk = Vec::new();
        for trip in [Trip::new(start, end), Trip::new(end, start)] {
            let path =
                ours.navigator.pathfinder(&bench.world, &options, Limits::default())?.compute(&trip)?;
            walk.extend(path.waypoints.iter().map(|waypoint| waypoint.position));
        }

        let mut random = Pcg64Mcg::seed_from_u64(0);
        let mut followers = Vec::new();
        for _ in 0..FOLLOWERS * ATTEMPTS {
            let distance = SPREAD * random.random_range(0.0..1.0f64).sqrt();
            if followers.len() < FOLLOWERS
                && let Some(place) = bench.surface_point_around(start, distance, &mut random)
                && reaches(bench, ours, [place, start])?
            {
                followers.push(ours.path(&bench.world, [place, place])?.waypoints[0].position);
            }
        }
        ensure!(followers.len() == FOLLOWERS, "the world has too little ground round the player");

        let site = |site: usize| {
            let builder = walk[site % BUILDERS * walk.len() / 2 / BUILDERS];
            let distance = random.random_range(1.0..ARMS_LENGTH);
            block_at(bench.surface_point_around(builder, distance, &mut random).unwrap_or(builder))
        };
        let sites = (0..BUILDERS * SITES_A_BUILDER).map(site).collect();
        Ok(Self { walk, followers, sites })
    }

    /// The write of a tick with so many edits.
    fn write(&self, tick: usize, edits: usize) -> Write {
        (tick * edits..(tick + 1) * edits).fold(Write::new(), |write, edit| {
            let at = self.sites[edit % self.sites.len()];
            write.fill(at, at, if (edit / self.sites.len()).is_multiple_of(2) { "stone" } else { "air" })
        })
    }

    /// Each tick's time includes its write, its searches and the tiles that those rebuild.
    pub fn play(
        &self,
        bench: &BenchWorld,
        ours: &Ours,
        ticks: usize,
        group: &'static str,
        edits: usize,
        findings: &mut Findings,
    ) -> Result<()> {
        let mut crowd = Crowd::new(CrowdLimits::default());
        let mut commands = Vec::new();
        crowd.put("player", self.walk[0], AgentSpec::default())?;
        for (id, &place) in self.followers.iter().enumerate() {
            crowd.put(&id.to_string(), place, AgentSpec::default())?;
            commands.push(Command::new(
                id.to_string(),
                Order::Follow { target: "player".into(), distance: DISTANCE },
            ));
        }
        let mut world = bench.world.clone();
        let mut stopwatch = Stopwatch::default();
        let mut most_waiting = 0;
        let mut speeds = 0.0;
        let mut distances = 0.0;
        for now in 0..SETTLING_TICKS + ticks {
            let player = self.walk[now % self.walk.len()];
            let write = self.write(now, edits);
            let mut tick = Tick::default();
            tick.commands = std::mem::take(&mut commands);
            tick.positions.push(("player".into(), player));
            if now == SETTLING_TICKS {
                stopwatch = Stopwatch::default();
            }
            let report = stopwatch.time(|| {
                if edits > 0 {
                    world = world.apply(&write)?.0;
                }
                anyhow::Ok(crowd.tick(&ours.navigator, &world, tick)?)
            });
            let waiting = report?.waiting;
            if now >= SETTLING_TICKS {
                most_waiting = most_waiting.max(waiting);
                for follower in crowd.agents().skip(1) {
                    speeds += xz_distance(follower.velocity, [0.0; 3]);
                    distances += xz_distance(follower.position, player);
                }
            }
        }
        let samples = (ticks * FOLLOWERS) as f64;
        findings.count(group, "agents", FOLLOWERS);
        findings.stopwatch(group, &stopwatch);
        findings.count(group, "mostWaiting", most_waiting);
        findings.add(group, "blocksASecond", speeds / samples, Unit::Plain);
        findings.add(group, "blocksBehind", distances / samples, Unit::Plain);
        Ok(())
    }
}
