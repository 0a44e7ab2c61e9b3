//! Paths that both sides find: warm, cold and after an edit.

use std::time::Duration;

use anyhow::{Result, ensure};
use navmesh_query::{Status, Style};
use navmesh_world::World;

use super::Comparison;
use super::edit::Edit;
use super::figure::{Detail, Figure};
use super::quality::{self, Routes};
use crate::bench_world::{BenchWorld, Ours, Pair, TILE, TileAt};
use crate::findings::Unit;
use crate::peer::{self, Mesh, Outcome, Settings, TileData};
use crate::timing::{Times, timed};

/// The distances between the ends of warm trips, in blocks.
pub const DISTANCES: [u32; 4] = [16, 64, 256, 450];
/// Each trip is timed once a round, and keeps its best time.
pub const ROUNDS: usize = 3;

pub fn warm(comparison: &mut Comparison) -> Result<()> {
    for distance in DISTANCES {
        let key = format!("path{distance}");
        if comparison.wants(&key) || comparison.wants(&format!("{key}P99")) {
            let pairs = comparison.pairs(distance, trip_count(comparison, distance))?;
            let (figure, [theirs, ours]) =
                measure_both(&comparison.bench, &comparison.ours, &mut comparison.mesh, &pairs)?;
            let tail = Figure::new(theirs.quantile(0.99), ours.quantile(0.99), Unit::Seconds, pairs.len());
            let natural = natural_beside_shortest(&comparison.bench, &comparison.ours, &pairs)?;
            comparison.report.add(&key, figure.with_all(natural));
            comparison.report.add(&format!("{key}P99"), tail);
        }
    }
    Ok(())
}

pub fn trip_count(comparison: &Comparison, distance: u32) -> usize {
    comparison.samples(if distance > 256 { 40 } else { 100 }, 500)
}

/// Times both sides on the same trips, and looks at what they answer.
pub fn measure_both(
    bench: &BenchWorld,
    side: &Ours,
    mesh: &mut Mesh,
    pairs: &[Pair],
) -> Result<(Figure, [Times; 2])> {
    let our_routes = Routes::ours(&bench.world, side, pairs)?;
    let peer_routes = Routes::peers(mesh, pairs);
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    for _ in 0..ROUNDS {
        for (case, &pair) in pairs.iter().enumerate() {
            theirs.keep_best(case, timed(|| mesh.path(pair[0], pair[1])).1);
            ours.keep_best(case, timed(|| side.path(&bench.world, pair).is_ok()).1);
        }
    }
    let details = quality::compare(&bench.world, &side.options, &peer_routes, &our_routes);
    Ok((Figure::medians(&theirs, &ours).with_all(details), [theirs, ours]))
}

/// What the default style costs on the same trips: its mean time and its length, each over that of the style `shortest`.
pub fn natural_beside_shortest(bench: &BenchWorld, side: &Ours, pairs: &[Pair]) -> Result<[Detail; 2]> {
    let mut natural = side.options.clone();
    natural.style = Style::Natural;
    let mut times = [Times::default(), Times::default()];
    let mut lengths = [0.0; 2];
    // The first round fills the cost tables.
    for _ in 0..=ROUNDS {
        for (style, options) in [&side.options, &natural].into_iter().enumerate() {
            lengths[style] = 0.0;
            for (case, &pair) in pairs.iter().enumerate() {
                let (path, time) = timed(|| side.path_with(options, &bench.world, pair));
                times[style].keep_best(case, time);
                lengths[style] += path?.length;
            }
        }
    }
    Ok([
        Detail::new("naturalTime", times[1].mean() / times[0].mean(), Unit::Plain),
        Detail::new("naturalLength", lengths[1] / lengths[0], Unit::Plain),
    ])
}

/// Long paths from an empty cache.
pub fn cold(comparison: &mut Comparison) -> Result<()> {
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    let mut tiles = [0.0; 2];
    let pairs = comparison.pairs(256, comparison.samples(1, 21))?;
    for &pair in &pairs {
        let (time, built) = build_outward(comparison, &comparison.bench.world, pair, |width| width + 1.0)?;
        theirs.push(time);
        tiles[0] += built as f64;

        let side = comparison.cold_side();
        let (path, time) = timed(|| side.path(&comparison.bench.world, pair));
        ensure!(path?.status == Status::Success, "{pair:?} is found warm but not cold");
        ours.push(time);
        tiles[1] += side.navigator.stats().builds as f64;
    }
    let figure = Figure::medians(&theirs, &ours)
        .with("peerTiles", tiles[0] / pairs.len() as f64, Unit::Count)
        .with("ourTiles", tiles[1] / pairs.len() as f64, Unit::Count);
    comparison.report.add("coldPath256", figure);
    Ok(())
}

/// The peer from nothing: it builds the tiles under the straight line, and those in an ever `wider` band
/// until it arrives or has them all. Returns its own time and the tiles that it built.
pub fn build_outward(
    comparison: &Comparison,
    world: &World,
    pair: Pair,
    wider: fn(f64) -> f64,
) -> Result<(Duration, usize)> {
    let mut mesh = comparison.empty_mesh(&comparison.settings)?;
    let mut left: Vec<_> = comparison.bench.tiles.iter().map(|&at| (tiles_from_line(at, pair), at)).collect();
    let mut width = 0.0;
    let mut total = Duration::ZERO;
    loop {
        for (_, at) in left.extract_if(.., |(distance, _)| *distance <= width) {
            total += rebuild(&mut mesh, world, at, &comparison.settings)?.1;
        }
        let (outcome, time) = timed(|| mesh.path(pair[0], pair[1]));
        total += time;
        if outcome == Outcome::Arrived || left.is_empty() {
            return Ok((total, comparison.bench.tiles.len() - left.len()));
        }
        width = wider(width);
    }
}

/// How many tiles' widths lie between a tile and a line: 0 if the line crosses it.
fn tiles_from_line(at: TileAt, [from, to]: Pair) -> f64 {
    const SAMPLES: u32 = 1024;
    let gap = |sample: u32| {
        let along =
            |axis: usize| from[axis] + (to[axis] - from[axis]) * f64::from(sample) / f64::from(SAMPLES);
        let off =
            |axis: usize, tile: i32| (along(axis) / f64::from(TILE) - f64::from(tile) - 0.5).abs() - 0.5;
        off(0, at[0]).max(off(2, at[1])).max(0.0)
    };
    (0..=SAMPLES).map(gap).fold(f64::INFINITY, f64::min)
}

/// Builds one of the peer's tiles into its mesh. Returns the tile that was there, and the peer's own time.
pub fn rebuild(
    mesh: &mut Mesh,
    world: &World,
    at: TileAt,
    settings: &Settings,
) -> Result<(Option<TileData>, Duration)> {
    let built = peer::build(world, at, settings)?;
    let (old, adding) = timed(|| mesh.replace(at, built.data));
    Ok((old?, built.own + adding))
}

pub fn after_edit(comparison: &mut Comparison) -> Result<()> {
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    for pair in comparison.pairs(64, comparison.samples(15, 101))? {
        let (edit, answer) = Edit::obstruct(&comparison.bench, &comparison.ours, pair)?;
        ours.push(answer.time);
        theirs.push(edit.ask_peer(&comparison.bench, &mut comparison.mesh, &comparison.settings)?.time);
    }
    comparison.report.add("editToAnswer", Figure::medians(&theirs, &ours));
    Ok(())
}
