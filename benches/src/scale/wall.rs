//! Trips across a wall that halves the world, none of which can arrive.

use anyhow::{Context, Result, ensure};
use navmesh_query::{Options, Status, Trip};
use navmesh_world::{World, Write};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours, Pair, block_at};
use crate::findings::{Findings, Unit};
use crate::timing::{Times, timed};

/// In blocks. No body jumps over or drops through so many.
const THICKNESS: i32 = 4;
/// How many trips there are for each that is timed after an edit.
const TRIPS_AN_EDIT: usize = 10;

pub fn measure(bench: &BenchWorld, count: usize, findings: &mut Findings) -> Result<()> {
    let ours = Ours::new(&Options::default(), AMPLE_CACHE);
    let [min, max] = bench.corners().map(block_at);
    let middle = min[0].midpoint(max[0]);
    let pairs = crossing_pairs(bench, &ours, middle, count)?;
    let walled = BenchWorld { world: with_wall(&bench.world, middle)?, tiles: bench.tiles.clone() };
    ours.prepare(&walled)?;

    let reach = |world: &World, pair: Pair| ours.reach(world, pair);
    let find = |world: &World, [from, to]: Pair| Ok(ours.finder(world)?.find(&Trip::new(from, to))?.status);
    let time = |query: &dyn Fn(&World, Pair) -> Result<Status>, world: &World, pair: Pair| {
        let (status, time) = timed(|| query(world, pair));
        ensure!(status? == Status::Closest, "the wall does not stop {pair:?}");
        Ok(time)
    };
    findings.add("wallFirst", "time", time(&reach, &walled.world, pairs[0])?.as_secs_f64(), Unit::Seconds);
    let reaches = pairs[1..].iter().map(|&pair| time(&reach, &walled.world, pair));
    findings.percentiles("wallIsReachable", &reaches.collect::<Result<_>>()?);
    let finds = pairs[1..].iter().map(|&pair| time(&find, &walled.world, pair));
    findings.percentiles("wallFind", &finds.collect::<Result<_>>()?);

    let mut world = walled.world.clone();
    let mut after_edit = Times::default();
    for trips in pairs.chunks_exact(TRIPS_AN_EDIT) {
        let [x, y, z] = block_at(trips[1][after_edit.count() % 2]);
        world = world.apply(&Write::new().set([x, y - 1, z], "air"))?.0;
        after_edit.push(time(&reach, &world, trips[0])?);
    }
    findings.percentiles("wallAfterDigging", &after_edit);
    Ok(())
}

/// Trips from anywhere west of the wall to anywhere east of it, which arrive as long as it is not there.
fn crossing_pairs(bench: &BenchWorld, ours: &Ours, middle: i32, count: usize) -> Result<Vec<Pair>> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut pairs = Vec::new();
    for _ in 0..1000 * count {
        if let [Some(from), Some(to)] = [(); 2].map(|()| bench.random_surface_point(&mut random))
            && from[0] < f64::from(middle - THICKNESS)
            && to[0] > f64::from(middle + 2 * THICKNESS)
            && ours.reach(&bench.world, [from, to])? == Status::Success
        {
            pairs.push([from, to]);
        }
        if pairs.len() == count {
            return Ok(pairs);
        }
    }
    anyhow::bail!("the world has too few trips from one half to the other")
}

/// The wall runs through every chunk that the world has at `middle`, from its bottom to well above its top.
fn with_wall(world: &World, middle: i32) -> Result<World> {
    let bounds = world.bounds().context("the world is empty")?;
    let [low, high] = [bounds.min[1], bounds.max[1] + 8];
    let chunks =
        world.chunk_coords().into_iter().filter(|&at| at.x == middle >> 4 && world.chunk(at).is_some());
    let west = middle.min((middle | 15) + 1 - THICKNESS);
    let write = chunks.fold(Write::new(), |write, at| {
        write.fill([west, low, at.z * 16], [west + THICKNESS - 1, high, at.z * 16 + 15], "stone")
    });
    Ok(world.apply(&write)?.0)
}
