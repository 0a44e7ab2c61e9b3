//! Seeded trips that are known to be possible, all walked at once.

use anyhow::Result;
use navmesh_agents::{AgentEventKind, AgentSpec, Command, Crowd, CrowdLimits, Order, Tick};
use voxnav_fixtures::oracle::distance;

use super::overlaps::Overlaps;
use crate::bench_world::{BenchWorld, Ours};
use crate::findings::{Findings, Unit};

/// The trips are spread evenly over these distances, in blocks.
const DISTANCES: [u32; 4] = [16, 32, 64, 128];
/// Ten minutes.
const MAX_TICKS: usize = 12_000;
/// An agent has arrived if it says so this near its goal.
const NEAR: f64 = 0.5;

pub fn measure(bench: &BenchWorld, ours: &Ours, count: usize, findings: &mut Findings) -> Result<()> {
    let mut crowd = Crowd::new(CrowdLimits::default());
    let mut commands = Vec::new();
    let mut trips = Vec::new();
    for length in DISTANCES {
        for [from, to] in
            bench.pairs(length, count / DISTANCES.len(), |pair| super::reaches(bench, ours, pair))?
        {
            // A surface point may be inside a tree or a wall, so the trip takes the path's resolved ends.
            let path = ours.path(&bench.world, [from, to])?.waypoints;
            let (from, to) = (path[0].position, path[path.len() - 1].position);
            crowd.put(&trips.len().to_string(), from, AgentSpec::default())?;
            commands.push(Command::new(trips.len().to_string(), Order::WalkTo(to)));
            trips.push([from, to]);
        }
    }
    let mut judge = Overlaps::new(&bench.world, &ours.options);
    let mut arrived = 0;
    let mut positions = 0;
    let mut overlaps = 0;
    for _ in 0..MAX_TICKS {
        let mut tick = Tick::default();
        tick.commands = std::mem::take(&mut commands);
        for event in crowd.tick(&ours.navigator, &bench.world, tick)?.events {
            let [from, to] = trips[event.agent.parse::<usize>()?];
            match event.kind {
                AgentEventKind::Arrived if distance(event.position, to) < NEAR => arrived += 1,
                AgentEventKind::Arrived | AgentEventKind::Stuck | AgentEventKind::Stopped => {
                    eprintln!("{from:?} to {to:?}: {} at {:?}", event.kind.name(), event.position);
                }
                _ => {}
            }
        }
        positions += crowd.count();
        overlaps += crowd.agents().filter(|agent| judge.at(agent.position)).count();
        if crowd.agents().all(|agent| !agent.walking) {
            break;
        }
    }
    findings.count("arrivals", "trips", trips.len());
    findings.count("arrivals", "failed", trips.len() - arrived);
    findings.add("arrivals", "arrived", arrived as f64 / trips.len() as f64, Unit::Share);
    findings.count("arrivals", "positionsChecked", positions);
    findings.count("arrivals", "overlaps", overlaps);
    Ok(())
}
