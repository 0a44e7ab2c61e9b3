//! The same crowd under DetourCrowd and under ours, at the same mean speed.

use anyhow::Result;
use navmesh_agents::AgentSpec;
use navmesh_query::Status;

use super::Comparison;
use super::figure::Figure;
use crate::crowd::overlaps::Overlaps;
use crate::crowd::shuttle::{OurCrowd, Shuttle, TRIP, play};
use crate::findings::Unit;
use crate::peer::{Outcome, PeerCrowd};

/// The two mean speeds may differ by this share. The peer's top speed is adjusted, in up to so many runs, until they do.
const SPEED_TOLERANCE: f64 = 0.03;
const MOST_RUNS: usize = 4;

pub fn ticks(comparison: &mut Comparison) -> Result<()> {
    comparison.warm_up()?;
    let count = comparison.samples(500, 2000);
    let Comparison { bench, ours, mesh, report, .. } = comparison;
    let pairs = bench.pairs(TRIP, count, |[from, to]| {
        for pair in [[from, to], [to, from]] {
            if ours.reach(&bench.world, pair)? != Status::Success
                || mesh.search(pair[0], pair[1]) != Outcome::Arrived
            {
                return Ok(false);
            }
        }
        Ok(true)
    })?;
    if pairs.is_empty() {
        return Ok(());
    }
    let mut judge = Overlaps::new(&bench.world, &ours.options);
    let mut run = |crowd: &mut dyn Shuttle| {
        let played = play(crowd, &pairs)?;
        let inside = crowd.positions().into_iter().filter(|&position| judge.at(position)).count();
        anyhow::Ok((played, inside as f64 / pairs.len() as f64))
    };
    let (mine, our_overlaps) = run(&mut OurCrowd::new(bench, ours, &pairs)?)?;
    let mut top_speed = AgentSpec::default().walk_speed;
    for _ in 0..MOST_RUNS {
        let (theirs, their_overlaps) = run(&mut PeerCrowd::new(mesh, &ours.options, top_speed, &pairs)?)?;
        if (theirs.speed / mine.speed - 1.0).abs() > SPEED_TOLERANCE {
            eprintln!("the peer averages {:.2} blocks a second, and ours {:.2}", theirs.speed, mine.speed);
            top_speed *= (mine.speed / theirs.speed).min(2.0);
            continue;
        }
        let mut figure = Figure::medians(&theirs.ticks.times, &mine.ticks.times)
            .with("agents", pairs.len() as f64, Unit::Count)
            .with("peerTopSpeed", top_speed, Unit::Plain)
            .with("peerSpeed", theirs.speed, Unit::Plain)
            .with("ourSpeed", mine.speed, Unit::Plain)
            .with("peerOverlaps", their_overlaps, Unit::Share)
            .with("ourOverlaps", our_overlaps, Unit::Share);
        if let Some((peer, ours)) = theirs.ticks.processor_time().zip(mine.ticks.processor_time()) {
            figure = figure.with("processorRatio", peer / ours, Unit::Plain);
        }
        report.add("crowd", figure);
        break;
    }
    Ok(())
}
