//! `voxnav-bench crowd`: whether agents arrive, and what a tick costs.

mod arrivals;
mod chase;
pub mod overlaps;
pub mod shuttle;

use anyhow::{Result, ensure};
use navmesh_query::{Options, Status};

use crate::CommonArgs;
use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours, Pair};
use crate::findings::{Findings, Unit};
use shuttle::{OurCrowd, TRIP};

pub fn run(common: &CommonArgs) -> Result<()> {
    let bench = BenchWorld::open(&common.world)?;
    let ours = Ours::new(&Options::default(), AMPLE_CACHE);
    ours.prepare(&bench)?;
    let mut findings = Findings::default();
    arrivals::measure(&bench, &ours, if common.quick { 200 } else { 2000 }, &mut findings)?;
    chase::measure(&bench, &ours, if common.quick { 300 } else { 1200 }, &mut findings)?;

    let sizes = [("small", 2_000), ("large", 20_000)];
    let pairs = bench.pairs(TRIP, sizes[usize::from(!common.quick)].1, |[from, to]| {
        Ok(reaches(&bench, &ours, [from, to])? && reaches(&bench, &ours, [to, from])?)
    })?;
    ensure!(!pairs.is_empty(), "the world has no trip of {TRIP} blocks that can be made both ways");
    let mut medians = Vec::new();
    for (group, count) in sizes.into_iter().take(if common.quick { 1 } else { 2 }) {
        let pairs: Vec<_> = pairs.iter().copied().cycle().take(count).collect();
        let played = shuttle::play(&mut OurCrowd::new(&bench, &ours, &pairs)?, &pairs)?;
        findings.count(group, "agents", count);
        findings.percentiles(group, &played.ticks);
        findings.add(group, "allOrdersAtOnce", played.first.as_secs_f64(), Unit::Seconds);
        findings.add(group, "blocksASecond", played.speed, Unit::Plain);
        medians.push(played.ticks.median());
    }
    if let [small, large] = medians[..] {
        findings.add("scaling", "largeOverSmall", large / small, Unit::Plain);
    }
    findings.count("machine", "threads", rayon::current_num_threads());
    findings.print(common.json);
    Ok(())
}

fn reaches(bench: &BenchWorld, ours: &Ours, pair: Pair) -> Result<bool> {
    Ok(ours.reach(&bench.world, pair)? == Status::Success)
}
