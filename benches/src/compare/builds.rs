//! Building tiles, and their size.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use navmesh_query::Limits;
use navmesh_world::internal::TileCoord;

use super::Contest;
use super::figure::Figure;
use crate::findings::Unit;
use crate::ground::TileAt;
use crate::peer::{self, Settings};
use crate::timing::{Times, timed};

pub fn tiles(contest: &mut Contest) -> Result<()> {
    let monotone = Settings { monotone: true, ..contest.settings };
    race(contest, "build", &contest.settings.clone())?;
    race(contest, "buildMonotone", &monotone)
}

/// Tiles that have all four of their chunks, evenly spread over the world.
pub fn sample_tiles(contest: &Contest) -> Result<Vec<TileAt>> {
    let world = &contest.ground.world;
    let is_whole =
        |&[x, z]: &TileAt| TileCoord { x, z }.blocks(0).chunks().all(|at| world.chunk(at).is_some());
    let tiles: Vec<_> = contest.ground.tiles.iter().copied().filter(is_whole).collect();
    ensure!(!tiles.is_empty(), "no tile of the world has all four of its chunks");
    let step = tiles.len().div_ceil(contest.samples(24, 200));
    Ok(tiles.into_iter().step_by(step).collect())
}

/// Builds one of our tiles. Returns the number of its polygons, and the time that it took.
pub fn build_ours(contest: &Contest, at: TileAt) -> Result<(usize, Duration)> {
    let body = contest.ours.options.body()?;
    let coord = TileCoord { x: at[0], z: at[1] };
    let (tile, time) = timed(|| navmesh_build::build_tile(&contest.ground.world, coord, &body, &[]));
    Ok((tile.map_err(|error| anyhow!("tile {at:?}: {error:?}"))?.polygon_count(), time))
}

/// Builds the same tiles on each side in turn.
pub fn race(contest: &mut Contest, key: &str, settings: &Settings) -> Result<()> {
    if !contest.wants(key) {
        return Ok(());
    }
    let world = &contest.ground.world;
    let mut mesh = contest.empty_mesh(settings)?;
    let [mut theirs, mut feeding, mut ours] = [(); 3].map(|()| Times::default());
    let mut polygons = [0, 0];
    for at in sample_tiles(contest)? {
        let built = peer::build(world, at, settings)?;
        polygons[0] += built.data.as_ref().map_or(0, |tile| tile.polygons);
        let (added, adding) = timed(|| mesh.replace(at, built.data));
        added?;
        theirs.push(built.own + adding);
        feeding.push(built.feeding);

        let (count, time) = build_ours(contest, at)?;
        polygons[1] += count;
        ours.push(time);
    }
    let [peer_polygons, our_polygons] = polygons.map(|count| (count / ours.count()) as f64);
    let figure = Figure::medians(&theirs, &ours)
        .with("peerFeeding", feeding.median(), Unit::Seconds)
        .with("peerPolygons", peer_polygons, Unit::Count)
        .with("ourPolygons", our_polygons, Unit::Count);
    contest.report.add(key, figure);
    Ok(())
}

/// Our side prepares the whole world before the peer does and again after, so that drift favours neither.
pub fn whole_world(contest: &mut Contest) -> Result<()> {
    let prepare = |contest: &Contest| {
        let side = contest.cold_side();
        let (prepared, time) = timed(|| side.prepare(&contest.ground));
        prepared.map(|()| time)
    };
    let before = prepare(contest)?;
    let (mut theirs, mut feeding) = (Duration::ZERO, Duration::ZERO);
    for &at in &contest.ground.tiles {
        let built = peer::build(&contest.ground.world, at, &contest.settings)?;
        let (added, adding) = timed(|| contest.mesh.replace(at, built.data));
        added?;
        theirs += built.own + adding;
        feeding += built.feeding;
    }
    let ours = if contest.quick { before } else { (before + prepare(contest)?) / 2 };
    let tiles = contest.ground.tiles.len();
    let each = |time: Duration| time.as_secs_f64() / tiles as f64;
    let figure = Figure::new(each(theirs), each(ours), Unit::Seconds, tiles);
    contest.report.add("buildWithOverlay", figure.with("peerFeeding", each(feeding), Unit::Seconds));
    Ok(())
}

pub fn threads(contest: &mut Contest) -> Result<()> {
    let [min, max] = contest.ground.corners();
    let mut times = [Times::default(), Times::default()];
    for _ in 0..contest.samples(1, 9) {
        for (threads, times) in (1..).zip(&mut times) {
            let (side, world) = (contest.cold_side(), &contest.ground.world);
            let warm = || {
                side.navigator.pathfinder(world, &side.options, Limits::default())?.warm(min, max, &|_, _| {})
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let (warmed, time) = pool.install(|| timed(warm));
            warmed?;
            times.push(time);
        }
    }
    contest.report.add("threads", Figure::medians(&times[0], &times[1]));
    Ok(())
}

pub fn memory(contest: &mut Contest) -> Result<()> {
    // Whatever long queries add to the cache counts too.
    for pair in contest.pairs(256, 100)? {
        contest.ours.path(&contest.ground.world, pair)?;
    }
    let tiles = contest.ground.tiles.len();
    let theirs: usize = contest.mesh.tiles().map(|tile| tile.bytes()).sum();
    let ours = contest.ours.navigator.stats().bytes;
    let figure = Figure::new(theirs as f64 / tiles as f64, ours as f64 / tiles as f64, Unit::Bytes, tiles);
    contest.report.add("memory", figure);
    Ok(())
}
