//! A crowd in which everybody walks to and fro, so that all are always on the move.

use std::time::Duration;

use anyhow::Result;
use navmesh_agents::{AgentSpec, Command, Crowd, CrowdLimits, Order, Tick};
use voxnav_fixtures::oracle::{distance, xz_distance};

use crate::bench_world::{BenchWorld, Ours, Pair};
use crate::timing::{Stopwatch, timed};

/// The distance between an agent's two ends, in blocks.
pub const TRIP: u32 = 64;
pub const SETTLING_TICKS: usize = 300;
const MEASURED_TICKS: usize = 300;
/// An agent turns round this near an end.
const TURNING: f64 = 2.0;
pub const TICKS_A_SECOND: f64 = 20.0;

/// A crowd whose agents are numbered from 0.
pub trait Shuttle {
    /// Sends these agents to these places, and lets 50 ms pass.
    fn tick(&mut self, orders: &[(usize, [f64; 3])]) -> Result<()>;

    fn positions(&self) -> Vec<[f64; 3]>;
}

pub struct Played {
    /// The tick in which everybody is sent off.
    pub first: Duration,
    pub ticks: Stopwatch,
    /// The mean horizontal speed during those, in blocks a second.
    pub speed: f64,
}

/// The agents are at the starts of `pairs`. Each tick's time includes its orders and their searches.
pub fn play(crowd: &mut dyn Shuttle, pairs: &[Pair]) -> Result<Played> {
    let mut orders: Vec<_> = pairs.iter().map(|pair| pair[1]).enumerate().collect();
    let mut ends = vec![1; pairs.len()];
    let mut before = crowd.positions();
    let mut played = Played { first: Duration::ZERO, ticks: Stopwatch::default(), speed: 0.0 };
    let mut covered = 0.0;
    for tick in 0..SETTLING_TICKS + MEASURED_TICKS {
        match tick {
            0 => {
                let (outcome, time) = timed(|| crowd.tick(&orders));
                played.first = outcome.map(|()| time)?;
            }
            1..SETTLING_TICKS => crowd.tick(&orders)?,
            _ => played.ticks.time(|| crowd.tick(&orders))?,
        }
        let now = crowd.positions();
        if tick >= SETTLING_TICKS {
            covered += now.iter().zip(&before).map(|(&a, &b)| xz_distance(a, b)).sum::<f64>();
        }
        orders.clear();
        for (agent, end) in ends.iter_mut().enumerate() {
            if distance(now[agent], pairs[agent][*end]) < TURNING {
                *end ^= 1;
                orders.push((agent, pairs[agent][*end]));
            }
        }
        before = now;
    }
    played.speed = covered * TICKS_A_SECOND / (MEASURED_TICKS * pairs.len()) as f64;
    Ok(played)
}

pub struct OurCrowd<'a> {
    bench: &'a BenchWorld,
    ours: &'a Ours,
    crowd: Crowd,
}

impl<'a> OurCrowd<'a> {
    pub fn new(bench: &'a BenchWorld, ours: &'a Ours, pairs: &[Pair]) -> Result<Self> {
        let mut crowd = Crowd::new(CrowdLimits::default());
        let mut spec = AgentSpec::default();
        spec.options = ours.options.clone();
        for (agent, &[from, _]) in pairs.iter().enumerate() {
            let start =
                ours.path(&bench.world, [from, from])?.waypoints.first().map_or(from, |first| first.position);
            crowd.put(&agent.to_string(), start, spec.clone())?;
        }
        Ok(Self { bench, ours, crowd })
    }
}

impl Shuttle for OurCrowd<'_> {
    fn tick(&mut self, orders: &[(usize, [f64; 3])]) -> Result<()> {
        let mut tick = Tick::default();
        tick.commands =
            orders.iter().map(|&(agent, to)| Command::new(agent.to_string(), Order::WalkTo(to))).collect();
        self.crowd.tick(&self.ours.navigator, &self.bench.world, tick)?;
        Ok(())
    }

    fn positions(&self) -> Vec<[f64; 3]> {
        self.crowd.agents().map(|agent| agent.position).collect()
    }
}
