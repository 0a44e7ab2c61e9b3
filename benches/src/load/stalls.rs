//! Short finds, alone and while the server does something large.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::Trial;
use super::client::{Call, beats};
use super::singles::find;
use super::ticks::Outcome;
use crate::findings::Unit;
use crate::ground::{TILE, block_at};
use crate::timing::Times;

const FINDS_A_SECOND: f64 = 1000.0;
/// One large request is sent early in each period.
const PERIOD: Duration = Duration::from_secs(1);
/// The side of a cube of a million blocks.
const CUBE: i32 = 100;

pub fn measure(trial: &mut Trial) -> Result<()> {
    // The cube floats over a corner of the world. Finds keep clear of it, since its tiles are rebuilt.
    let [corner, far_corner] = trial.ground.corners().map(block_at);
    let sky = trial.ground.world.bounds().map_or(0, |bounds| bounds.max[1]) + 20;
    let (min, max) =
        ([corner[0], sky, corner[2]], [corner[0] + CUBE - 1, sky + CUBE - 1, corner[2] + CUBE - 1]);
    let is_clear =
        |place: &[f64; 3]| place[0] > f64::from(max[0] + TILE) || place[2] > f64::from(max[2] + TILE);
    let finds: Vec<_> =
        trial.pairs(16, 1000, |pair| pair.iter().all(is_clear))?.into_iter().map(find).collect();
    let repeats = (trial.duration(30).as_secs() as usize / 3).max(1);

    let width = f64::from(far_corner[0] - corner[0]).hypot(f64::from(far_corner[2] - corner[2]));
    let long = trial.pairs((width * 0.8).min(450.0) as u32, repeats, |_| true)?;
    // A height that no other query has used makes every tile cold.
    let cold = long.iter().zip((5..18).rev()).map(|([from, to], tenths)| {
        let options = json!({"height": f64::from(tenths) / 10.0});
        Call::post("/compute", &json!({"from": from, "to": to, "options": options}))
    });
    let fill = |block| Call::post("/edits", &json!({"edits": [{"min": min, "max": max, "block": block}]}));
    let edits = (0..repeats).flat_map(|_| [fill("stone"), fill("air")]).take(repeats.next_multiple_of(2));

    let alone = beats(FINDS_A_SECOND, PERIOD * repeats as u32).zip(finds.iter().cloned().cycle());
    let alone = trial.client.on_schedule(alone, Outcome::of)?;
    trial.findings.percentiles("findsAlone", &alone.iter().map(Outcome::latency).collect());
    beside(trial, "findsBesideColdQuery", &finds, cold.collect())?;
    beside(trial, "findsBesideHugeEdit", &finds, edits.collect())?;
    trial.warm(super::crowd::BODIES.len())
}

/// Reports the finds that overlap a large request.
fn beside(trial: &mut Trial, group: &'static str, finds: &[Call], large: Vec<Call>) -> Result<()> {
    let short = beats(FINDS_A_SECOND, PERIOD * large.len() as u32).zip(finds.iter().cycle());
    let mut calls: Vec<_> = short.map(|(at, call)| (at, call.clone(), false)).collect();
    calls.extend((0..).zip(large).map(|(index, call)| (PERIOD * index + PERIOD / 10, call, true)));
    calls.sort_by_key(|&(at, ..)| at);
    let outcomes =
        trial.client.on_schedule(calls.iter().map(|(at, call, _)| (*at, call.clone())), Outcome::of)?;

    let of_kind =
        |large: bool| outcomes.iter().zip(&calls).filter(move |(_, call)| call.2 == large).map(|(o, _)| o);
    let large: Vec<_> = of_kind(true).collect();
    let during = of_kind(false).filter(|find| large.iter().any(|large| find.overlaps(&large.span)));
    trial.findings.percentiles(group, &during.map(Outcome::latency).collect());
    trial.findings.count(group, "refused", outcomes.iter().filter(|outcome| outcome.refused).count());
    let own: Times = large.iter().map(|large| large.latency()).collect();
    trial.findings.add(group, "largeRequest", own.median(), Unit::Seconds);
    Ok(())
}
