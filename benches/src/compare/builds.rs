//! Building tiles, and their size.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use navmesh_query::Limits;
use navmesh_world::internal::TileCoord;

use super::Comparison;
use super::figure::Figure;
use crate::bench_world::TileAt;
use crate::findings::Unit;
use crate::peer::{self, Settings};
use crate::timing::{Times, timed};

pub fn tiles(comparison: &mut Comparison) -> Result<()> {
    let monotone = Settings { monotone: true, ..comparison.settings };
    measure_both(comparison, "build", &comparison.settings.clone())?;
    measure_both(comparison, "buildMonotone", &monotone)
}

/// Tiles that have all four of their chunks, evenly spread over the world.
pub fn sample_tiles(comparison: &Comparison) -> Result<Vec<TileAt>> {
    let world = &comparison.bench.world;
    let is_whole =
        |&[x, z]: &TileAt| TileCoord { x, z }.blocks(0).chunks().all(|at| world.chunk(at).is_some());
    let tiles: Vec<_> = comparison.bench.tiles.iter().copied().filter(is_whole).collect();
    ensure!(!tiles.is_empty(), "no tile of the world has all four of its chunks");
    let step = tiles.len().div_ceil(comparison.samples(24, 200));
    Ok(tiles.into_iter().step_by(step).collect())
}

/// Builds one of our tiles. Returns the number of its polygons, and the time that it took.
pub fn build_ours(comparison: &Comparison, at: TileAt) -> Result<(usize, Duration)> {
    let body = comparison.ours.options.body()?;
    let coord = TileCoord { x: at[0], z: at[1] };
    let build = |chunk| navmesh_build::build_cluster(&comparison.bench.world, chunk, &body, &[]);
    let (clusters, time) = timed(|| coord.blocks(0).chunks().map(build).collect::<Result<Vec<_>, _>>());
    let clusters = clusters.map_err(|error| anyhow!("tile {at:?}: {error:?}"))?;
    Ok((clusters.iter().map(|cluster| cluster.polygon_count()).sum(), time))
}

/// Builds the same tiles on each side in turn.
pub fn measure_both(comparison: &mut Comparison, key: &str, settings: &Settings) -> Result<()> {
    if !comparison.wants(key) {
        return Ok(());
    }
    let world = &comparison.bench.world;
    let mut mesh = comparison.empty_mesh(settings)?;
    let [mut theirs, mut feeding, mut ours] = [(); 3].map(|()| Times::default());
    let mut polygons = [0, 0];
    for at in sample_tiles(comparison)? {
        let built = peer::build(world, at, settings)?;
        polygons[0] += built.data.as_ref().map_or(0, |tile| tile.polygons);
        let (added, adding) = timed(|| mesh.replace(at, built.data));
        added?;
        theirs.push(built.own + adding);
        feeding.push(built.feeding);

        let (count, time) = build_ours(comparison, at)?;
        polygons[1] += count;
        ours.push(time);
    }
    let [peer_polygons, our_polygons] = polygons.map(|count| (count / ours.count()) as f64);
    let figure = Figure::medians(&theirs, &ours)
        .with("peerFeeding", feeding.median(), Unit::Seconds)
        .with("peerPolygons", peer_polygons, Unit::Count)
        .with("ourPolygons", our_polygons, Unit::Count);
    comparison.report.add(key, figure);
    Ok(())
}

/// Our side prepares the whole world before the peer does and again after, so that drift favours neither.
pub fn whole_world(comparison: &mut Comparison) -> Result<()> {
    let prepare = |comparison: &Comparison| {
        let side = comparison.cold_side();
        let (prepared, time) = timed(|| side.prepare(&comparison.bench));
        prepared.map(|()| time)
    };
    let before = prepare(comparison)?;
    let mut theirs = Duration::ZERO;
    let mut feeding = Duration::ZERO;
    for &at in &comparison.bench.tiles {
        let built = peer::build(&comparison.bench.world, at, &comparison.settings)?;
        let (added, adding) = timed(|| comparison.mesh.replace(at, built.data));
        added?;
        theirs += built.own + adding;
        feeding += built.feeding;
    }
    let ours = if comparison.quick { before } else { (before + prepare(comparison)?) / 2 };
    let tiles = comparison.bench.tiles.len();
    let each = |time: Duration| time.as_secs_f64() / tiles as f64;
    let figure = Figure::new(each(theirs), each(ours), Unit::Seconds, tiles);
    comparison.report.add("buildWithOverlay", figure.with("peerFeeding", each(feeding), Unit::Seconds));
    Ok(())
}

/// Our build of the whole world on one thread, in the peer's column, beside that on two.
pub fn threads(comparison: &mut Comparison) -> Result<()> {
    let [min, max] = comparison.bench.corners();
    let mut times = [Times::default(), Times::default()];
    for _ in 0..comparison.samples(1, 9) {
        for (threads, times) in (1..).zip(&mut times) {
            let side = comparison.cold_side();
            let world = &comparison.bench.world;
            let warm = || {
                side.navigator.pathfinder(world, &side.options, Limits::default())?.warm(min, max, &|_, _| {})
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let (warmed, time) = pool.install(|| timed(warm));
            warmed?;
            times.push(time);
        }
    }
    comparison.report.add("threads", Figure::medians(&times[0], &times[1]));
    Ok(())
}

/// The bytes that each side holds for a tile.
pub fn memory(comparison: &mut Comparison) -> Result<()> {
    // Whatever long queries add to the cache counts too.
    for pair in comparison.pairs(256, 100)? {
        comparison.ours.path(&comparison.bench.world, pair)?;
    }
    let tiles = comparison.bench.tiles.len();
    let theirs: usize = comparison.mesh.tiles().map(|tile| tile.bytes()).sum();
    let ours = comparison.ours.navigator.stats().bytes;
    let figure = Figure::new(theirs as f64 / tiles as f64, ours as f64 / tiles as f64, Unit::Bytes, tiles);
    comparison.report.add("memory", figure);
    Ok(())
}
