//! `voxnav-bench crowd`: whether agents arrive, and what a tick costs.

mod arrivals;
mod chase;
pub mod overlaps;
pub mod shuttle;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use navmesh_query::{Options, Status};

use crate::CommonArgs;
use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours, Pair};
use crate::findings::{Findings, Unit};
use chase::{BUILDERS, Chase};
use shuttle::{OurCrowd, TRIP};

#[derive(Args)]
pub struct CrowdArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// Measures only these groups
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',')]
    only: Vec<Group>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "camelCase")]
enum Group {
    Arrivals,
    Chase,
    ChaseWithEdits,
    Small,
    Large,
}

pub fn run(CrowdArgs { common, only }: &CrowdArgs) -> Result<()> {
    let wants =
        |group| if only.is_empty() { !common.quick || group != Group::Large } else { only.contains(&group) };
    let bench = BenchWorld::open(&common.world)?;
    let ours = Ours::new(&Options::default(), AMPLE_CACHE);
    ours.prepare(&bench)?;
    let mut findings = Findings::default();
    if wants(Group::Arrivals) {
        arrivals::measure(&bench, &ours, if common.quick { 200 } else { 2000 }, &mut findings)?;
    }
    let mut medians = Vec::new();
    for (group, name, count) in [(Group::Small, "small", 2_000), (Group::Large, "large", 20_000)] {
        if wants(group) {
            medians.push(walkers(&bench, &ours, name, count, &mut findings)?);
        }
    }
    if let [small, large] = medians[..] {
        findings.add("scaling", "largeOverSmall", large / small, Unit::Plain);
    }
    let ticks = if common.quick { 300 } else { 1200 };
    for (group, name, edits) in
        [(Group::Chase, "chase", 0), (Group::ChaseWithEdits, "chaseWithEdits", BUILDERS)]
    {
        if wants(group) {
            Chase::new(&bench, &ours)?.play(&bench, &ours, ticks, name, edits, &mut findings)?;
        }
    }
    findings.count("machine", "threads", rayon::current_num_threads());
    findings.print(common.json);
    Ok(())
}

/// Measures agents that walk to and fro, and gives the median tick.
fn walkers(
    bench: &BenchWorld,
    ours: &Ours,
    group: &'static str,
    count: usize,
    findings: &mut Findings,
) -> Result<f64> {
    let pairs = bench.pairs(TRIP, count, |pair| reaches_both_ways(bench, ours, pair))?;
    ensure!(!pairs.is_empty(), "the world has no trip of {TRIP} blocks that can be made both ways");
    let pairs: Vec<_> = pairs.iter().copied().cycle().take(count).collect();
    let played = shuttle::play(&mut OurCrowd::new(bench, ours, &pairs)?, &pairs)?;
    findings.count(group, "agents", count);
    findings.stopwatch(group, &played.ticks);
    findings.add(group, "allOrdersAtOnce", played.first.as_secs_f64(), Unit::Seconds);
    findings.add(group, "blocksASecond", played.speed, Unit::Plain);
    Ok(played.ticks.times.median())
}

fn reaches_both_ways(bench: &BenchWorld, ours: &Ours, [from, to]: Pair) -> Result<bool> {
    Ok(reaches(bench, ours, [from, to])? && reaches(bench, ours, [to, from])?)
}

fn reaches(bench: &BenchWorld, ours: &Ours, pair: Pair) -> Result<bool> {
    Ok(ours.reach(&bench.world, pair)? == Status::Success)
}
