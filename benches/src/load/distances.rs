//! One call of `distances` beside a call of `compute` for each target, over HTTP and in the library.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use navmesh_query::{Limits, Status, Trip};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::json;

use super::Session;
use super::client::{Call, Client};
use crate::bench_world::{BenchWorld, Ours};
use crate::findings::{Findings, Unit};
use crate::timing::{Times, timed};

const TARGETS: usize = 50;
/// In blocks.
const RADIUS: f64 = 64.0;
const ROUNDS: usize = 3;
/// How often a start or a target is drawn for each one that is wanted.
const ATTEMPTS: usize = 20;

/// The cost to each target of a trip, and the time that they took.
type Measured = (Vec<Option<f64>>, Duration);
/// A way to ask `distances`, and one to ask `compute`.
type Sides<'a> = [&'a dyn Fn(&Trip) -> Result<Measured>; 2];

pub fn measure(session: &mut Session) -> Result<()> {
    let Session { served, bench, ours, client, findings, .. } = session;
    ours.prepare(bench)?;
    let count = if served.common.quick { 10 } else { 100 };
    let any = trips(bench, ours, count, |_| true)?;
    let reachable = trips(bench, ours, count, |status| status == Status::Success)?;

    let requests: Sides = [&|trip| one_request(client, trip), &|trip| many_requests(client, trip)];
    compare(&any, requests, "requests", findings)?;
    compare(&reachable, requests, "requestsReachable", findings)?;
    let calls: Sides = [&|trip| one_call(bench, ours, trip), &|trip| many_calls(bench, ours, trip)];
    compare(&any, calls, "library", findings)?;
    compare(&reachable, calls, "libraryReachable", findings)
}

/// Starts on the surface, each with targets there that are uniform in the disc round it and whose status is wanted.
fn trips(bench: &BenchWorld, ours: &Ours, count: usize, is_wanted: fn(Status) -> bool) -> Result<Vec<Trip>> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut trips = Vec::new();
    for _ in 0..count * ATTEMPTS {
        let Some(from) = bench.random_surface_point(&mut random) else { continue };
        let mut targets = Vec::new();
        for _ in 0..TARGETS * ATTEMPTS {
            let distance = RADIUS * random.random::<f64>().sqrt();
            if targets.len() < TARGETS
                && let Some(to) = bench.surface_point_around(from, distance, &mut random)
                && is_wanted(ours.reach(&bench.world, [from, to])?)
            {
                targets.push(to);
            }
        }
        trips.extend((targets.len() == TARGETS).then(|| Trip::to_any(from, targets)));
        if trips.len() == count {
            break;
        }
    }
    ensure!(!trips.is_empty(), "the world has no start with {TARGETS} targets round it");
    Ok(trips)
}

fn one_request(client: &Client, trip: &Trip) -> Result<Measured> {
    let answer = client.ask(Call::post("/distances", &json!({"from": trip.from, "to": trip.to})))?;
    let costs = serde_json::from_value(answer.json()?["costs"].take()).context("the answer has no costs")?;
    Ok((costs, answer.latency()))
}

fn many_requests(client: &Client, trip: &Trip) -> Result<Measured> {
    let mut measured = Measured::default();
    for to in &trip.to {
        let answer = client.ask(Call::post("/compute", &json!({"from": trip.from, "to": to})))?;
        let path = answer.json()?;
        measured.0.push(path["cost"].as_f64().filter(|_| path["status"] == "success"));
        measured.1 += answer.latency();
    }
    Ok(measured)
}

fn one_call(bench: &BenchWorld, ours: &Ours, trip: &Trip) -> Result<Measured> {
    let pathfinder = || ours.navigator.pathfinder(&bench.world, &ours.options, Limits::default());
    let (costs, time) = timed(|| pathfinder()?.distances(trip, None));
    Ok((costs?, time))
}

fn many_calls(bench: &BenchWorld, ours: &Ours, trip: &Trip) -> Result<Measured> {
    let mut measured = Measured::default();
    for &to in &trip.to {
        let (path, time) = timed(|| ours.path(&bench.world, [trip.from, to]));
        let path = path?;
        measured.0.push((path.status == Status::Success).then_some(path.cost));
        measured.1 += time;
    }
    Ok(measured)
}

fn compare(trips: &[Trip], sides: Sides, group: &'static str, findings: &mut Findings) -> Result<()> {
    let mut times = [(); 2].map(|()| Times::default());
    let mut costs = [Vec::new(), Vec::new()];
    // Each side runs all the trips in turn, so that neither finds the other's tiles in the CPU's cache.
    for side in (0..ROUNDS).flat_map(|_| 0..2) {
        costs[side].clear();
        for (case, trip) in trips.iter().enumerate() {
            let (answers, time) = sides[side](trip)?;
            times[side].keep_best(case, time);
            costs[side].extend(answers);
        }
    }
    let pairs = || costs[0].iter().zip(&costs[1]);
    ensure!(
        pairs().all(|(a, b)| a.is_some() == b.is_some()),
        "distances and compute differ on what is reached"
    );
    let ratios: Vec<f64> =
        pairs().filter_map(|(&cost, &own)| Some(cost? / own.filter(|&own| own > 0.0)?)).collect();
    findings.add(group, "timeShare", times[0].mean() / times[1].mean(), Unit::Share);
    findings.add(group, "distances", times[0].mean(), Unit::Seconds);
    findings.add(group, "computes", times[1].mean(), Unit::Seconds);
    findings.count(group, "paths", ratios.len());
    findings.add(group, "meanCost", ratios.iter().sum::<f64>() / ratios.len() as f64, Unit::Share);
    findings.add(group, "leastCost", ratios.iter().copied().fold(1.0, f64::min), Unit::Share);
    findings.add(group, "greatestCost", ratios.iter().copied().fold(1.0, f64::max), Unit::Share);
    findings.count(group, "underByATenth", ratios.iter().filter(|&&ratio| ratio < 0.9).count());
    findings.count(group, "overByATenth", ratios.iter().filter(|&&ratio| ratio > 1.1).count());
    Ok(())
}
