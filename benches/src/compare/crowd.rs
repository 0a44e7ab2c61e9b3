//! The same crowd under DetourCrowd and under ours.

use anyhow::Result;
use navmesh_query::Status;

use super::Comparison;
use super::figure::Figure;
use crate::crowd::overlaps::Overlaps;
use crate::crowd::shuttle::{OurCrowd, Shuttle, TRIP, play};
use crate::findings::Unit;
use crate::peer::{Outcome, PeerCrowd};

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
    let (theirs, their_overlaps) = run(&mut PeerCrowd::new(mesh, &ours.options, &pairs)?)?;
    let (mine, our_overlaps) = run(&mut OurCrowd::new(bench, ours, &pairs)?)?;
    let figure = Figure::medians(&theirs.ticks, &mine.ticks)
        .with("agents", pairs.len() as f64, Unit::Count)
        .with("peerSpeed", theirs.speed, Unit::Plain)
        .with("ourSpeed", mine.speed, Unit::Plain)
        .with("peerOverlaps", their_overlaps, Unit::Share)
        .with("ourOverlaps", our_overlaps, Unit::Share);
    report.add("crowd", figure);
    Ok(())
}
