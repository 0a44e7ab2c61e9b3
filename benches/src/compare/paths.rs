//! Paths that both sides find: warm, cold and after an edit.

use std::time::Duration;

use anyhow::{Result, ensure};
use navmesh_query::{Action, Limits, Path, Status, Trip};
use navmesh_world::{World, Write};
use voxnav_fixtures::oracle::{Judge, Move, Stop, Walker, plan_distance};

use super::Contest;
use super::report::Figure;
use crate::findings::Unit;
use crate::ground::{Ground, Ours, Pair, TILE, TileAt, block_at};
use crate::peer::{self, Mesh, Outcome, Settings, TileData};
use crate::timing::{Times, timed};

/// Each trip is timed once a round, and keeps its best time.
pub const ROUNDS: usize = 3;

pub fn warm(contest: &mut Contest) -> Result<()> {
    for distance in [16, 64, 256, 450] {
        let key = format!("path{distance}");
        if contest.wants(&key) || contest.wants(&format!("{key}P99")) {
            let pairs =
                contest.pairs(distance, contest.samples(if distance > 256 { 40 } else { 100 }, 500))?;
            let (figure, [theirs, ours]) = race(&contest.ground, &contest.ours, &mut contest.mesh, &pairs)?;
            let tail = Figure::new(theirs.quantile(0.99), ours.quantile(0.99), Unit::Seconds, pairs.len());
            contest.report.add(&key, figure);
            contest.report.add(&format!("{key}P99"), tail);
        }
    }
    Ok(())
}

/// Times both sides on the same trips, and looks at what they answer.
pub fn race(ground: &Ground, side: &Ours, mesh: &mut Mesh, pairs: &[Pair]) -> Result<(Figure, [Times; 2])> {
    let walker = Walker { radius: side.options.radius, height: side.options.height, ..Walker::default() };
    let judge = Judge::new(&ground.world, &walker);
    let (mut lengths, mut collisions) = ([0.0; 2], [0.0; 2]);
    for &pair in pairs {
        let path = side.path(&ground.world, pair)?;
        ensure!(path.status == Status::Success, "{pair:?} is reachable, but compute gives {:?}", path.status);
        mesh.path(pair[0], pair[1]);
        for (index, stops) in [peer_stops(mesh), our_stops(&path)].iter().enumerate() {
            lengths[index] +=
                stops.windows(2).map(|leg| plan_distance(leg[0].position, leg[1].position)).sum::<f64>();
            collisions[index] += f64::from(judge.collides(stops));
        }
    }
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    for _ in 0..ROUNDS {
        for (case, &pair) in pairs.iter().enumerate() {
            theirs.keep_best(case, timed(|| mesh.path(pair[0], pair[1])).1);
            ours.keep_best(case, timed(|| side.path(&ground.world, pair).is_ok()).1);
        }
    }
    let count = pairs.len() as f64;
    let figure = Figure::medians(&theirs, &ours)
        .with("peerLength", lengths[0] / count, Unit::Plain)
        .with("ourLength", lengths[1] / count, Unit::Plain)
        .with("peerCollides", collisions[0] / count, Unit::Share)
        .with("ourCollides", collisions[1] / count, Unit::Share);
    Ok((figure, [theirs, ours]))
}

fn peer_stops(mesh: &Mesh) -> Vec<Stop> {
    let mut by = Move::Walk;
    let stop = |corner: peer::Corner| {
        let by = std::mem::replace(&mut by, if corner.starts_link { Move::Link } else { Move::Walk });
        Stop { position: corner.position, by, labels: Vec::new() }
    };
    mesh.corners().map(stop).collect()
}

fn our_stops(path: &Path) -> Vec<Stop> {
    let by = |action| if action == Action::Walk { Move::Walk } else { Move::Link };
    path.waypoints
        .iter()
        .map(|w| Stop { position: w.position, by: by(w.action), labels: Vec::new() })
        .collect()
}

pub fn cold(contest: &mut Contest) -> Result<()> {
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    let mut tiles = [0.0; 2];
    let pairs = contest.pairs(256, contest.samples(1, 21))?;
    for &pair in &pairs {
        let (time, built) = widen(contest, &contest.ground.world, pair, |width| width + 1.0)?;
        theirs.push(time);
        tiles[0] += built as f64;

        let side = contest.cold_side();
        let (path, time) = timed(|| side.path(&contest.ground.world, pair));
        ensure!(path?.status == Status::Success, "{pair:?} is found warm but not cold");
        ours.push(time);
        tiles[1] += side.navigator.stats().builds as f64;
    }
    let figure = Figure::medians(&theirs, &ours)
        .with("peerTiles", tiles[0] / pairs.len() as f64, Unit::Count)
        .with("ourTiles", tiles[1] / pairs.len() as f64, Unit::Count);
    contest.report.add("coldPath256", figure);
    Ok(())
}

/// The peer from nothing: it builds the tiles under the straight line, and those in an ever `wider` band
/// until it arrives or has them all. Returns its own time and the tiles that it built.
pub fn widen(
    contest: &Contest,
    world: &World,
    pair: Pair,
    wider: fn(f64) -> f64,
) -> Result<(Duration, usize)> {
    let mut mesh = contest.empty_mesh()?;
    let mut left: Vec<_> = contest.ground.tiles.iter().map(|&at| (tiles_from_line(at, pair), at)).collect();
    let (mut width, mut total) = (0.0, Duration::ZERO);
    loop {
        for (_, at) in left.extract_if(.., |(distance, _)| *distance <= width) {
            total += rebuild(&mut mesh, world, at, &contest.settings)?.1;
        }
        let (outcome, time) = timed(|| mesh.path(pair[0], pair[1]));
        total += time;
        if outcome == Outcome::Arrived || left.is_empty() {
            return Ok((total, contest.ground.tiles.len() - left.len()));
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

pub fn after_edit(contest: &mut Contest) -> Result<()> {
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    for pair in contest.pairs(64, contest.samples(15, 101))? {
        let (world, side) = (&contest.ground.world, &contest.ours);
        let mut dotted = side.options.clone();
        dotted.spacing = 1.0;
        let route = side
            .navigator
            .pathfinder(world, &dotted, Limits::default())?
            .compute(&Trip::new(pair[0], pair[1]))?;
        let at = block_at(route.waypoints[route.waypoints.len() / 2].position);
        let write = Write::new().set(at, "stone");
        let (edited, time) = timed(|| -> Result<World> {
            let (edited, _) = world.apply(&write)?;
            side.path(&edited, pair)?;
            Ok(edited)
        });
        let edited = edited?;
        ours.push(time);

        let (mut total, mut originals) = (Duration::ZERO, Vec::new());
        for tile in contest.settings.tiles_touching(at, at) {
            let (original, time) = rebuild(&mut contest.mesh, &edited, tile, &contest.settings)?;
            originals.push((tile, original));
            total += time;
        }
        theirs.push(total + timed(|| contest.mesh.path(pair[0], pair[1])).1);
        originals
            .into_iter()
            .try_for_each(|(tile, original)| contest.mesh.replace(tile, original).map(drop))?;
        // The edit may have pushed out what the next trip needs.
        side.prepare(&contest.ground)?;
    }
    contest.report.add("editToAnswer", Figure::medians(&theirs, &ours));
    Ok(())
}
