//! Short finds, alone and while the server does something large.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::Session;
use super::client::{Call, at_rate};
use super::singles::find;
use super::ticks::Outcome;
use crate::bench_world::{TILE, block_at};
use crate::findings::Unit;
use crate::timing::Times;

const FINDS_A_SECOND: f64 = 1000.0;
/// One large request is sent early in each period.
const PERIOD: Duration = Duration::from_secs(1);
/// The side of a cube of a million blocks.
const CUBE: i32 = 100;

pub fn measure(session: &mut Session) -> Result<()> {
    // The cube floats over a corner of the world. Finds keep clear of it, since its tiles are rebuilt.
    let [corner, far_corner] = session.bench.corners().map(block_at);
    let cube_bottom = session.bench.world.bounds().map_or(0, |bounds| bounds.max[1]) + 20;
    let (min, max) = (
        [corner[0], cube_bottom, corner[2]],
        [corner[0] + CUBE - 1, cube_bottom + CUBE - 1, corner[2] + CUBE - 1],
    );
    let is_clear =
        |place: &[f64; 3]| place[0] > f64::from(max[0] + TILE) || place[2] > f64::from(max[2] + TILE);
    let finds: Vec<_> =
        session.pairs(16, 1000, |pair| pair.iter().all(is_clear))?.into_iter().map(find).collect();
    let repeats = (session.duration(30).as_secs() as usize / 3).max(1);

    let width = f64::from(far_corner[0] - corner[0]).hypot(f64::from(far_corner[2] - corner[2]));
    let long = session.pairs((width * 0.8).min(450.0) as u32, repeats, |_| true)?;
    // A height that no other query has used makes every tile cold.
    let cold = long.iter().zip((5..18).rev()).map(|([from, to], tenths)| {
        let options = json!({"height": f64::from(tenths) / 10.0});
        Call::post("/compute", &json!({"from": from, "to": to, "options": options}))
    });
    let fill = |block| Call::post("/edits", &json!({"edits": [{"min": min, "max": max, "block": block}]}));
    let edits = (0..repeats).flat_map(|_| [fill("stone"), fill("air")]).take(repeats.next_multiple_of(2));

    let alone = at_rate(FINDS_A_SECOND, PERIOD * repeats as u32).zip(finds.iter().cloned().cycle());
    let alone = session.client.open_loop(alone, Outcome::of)?;
    session.findings.percentiles("findsAlone", &alone.iter().map(Outcome::latency).collect());
    beside(session, "findsBesideColdQuery", &finds, cold.collect())?;
    beside(session, "findsBesideHugeEdit", &finds, edits.collect())?;
    session.warm(super::workload::BODIES.len())
}

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Short,
    Large,
}

/// Reports the finds that overlap a large request.
fn beside(session: &mut Session, group: &'static str, finds: &[Call], large: Vec<Call>) -> Result<()> {
    let short = at_rate(FINDS_A_SECOND, PERIOD * large.len() as u32).zip(finds.iter().cycle());
    let mut calls: Vec<_> = short.map(|(at, call)| (at, call.clone(), Size::Short)).collect();
    calls.extend((0..).zip(large).map(|(index, call)| (PERIOD * index + PERIOD / 10, call, Size::Large)));
    calls.sort_by_key(|&(at, ..)| at);
    let outcomes =
        session.client.open_loop(calls.iter().map(|(at, call, _)| (*at, call.clone())), Outcome::of)?;

    let of_kind = |wanted: Size| {
        outcomes.iter().zip(&calls).filter(move |(_, (.., size))| *size == wanted).map(|(outcome, _)| outcome)
    };
    let large: Vec<_> = of_kind(Size::Large).collect();
    let during = of_kind(Size::Short).filter(|find| large.iter().any(|large| find.overlaps(&large.span)));
    session.findings.percentiles(group, &during.map(Outcome::latency).collect());
    session.findings.count(group, "refused", outcomes.iter().filter(|outcome| outcome.refused).count());
    let own: Times = large.iter().map(|large| large.latency()).collect();
    session.findings.add(group, "largeRequest", own.median(), Unit::Seconds);
    Ok(())
}
