//! Targets that cannot be reached: walled in, or on the far side of a wall across the world.

use anyhow::{Result, ensure};
use navmesh_query::Status;
use navmesh_world::{World, Write};

use super::Comparison;
use super::figure::Figure;
use super::paths::{ROUNDS, build_outward, rebuild};
use crate::bench_world::{Ours, Pair, TILE, block_at};
use crate::peer::{Mesh, Outcome};
use crate::timing::{Times, timed};

struct Fill {
    min: [i32; 3],
    max: [i32; 3],
    block: &'static str,
}

/// Each target gets a closed room round it, large enough for the peer to keep its floor.
pub fn sealed(comparison: &mut Comparison) -> Result<()> {
    let pairs = comparison.pairs(256, comparison.samples(5, 31))?;
    let half = comparison.settings.radius.ceil() as i32 + 2;
    let height = comparison.settings.height.ceil() as i32;
    let rooms = pairs.iter().flat_map(|pair| {
        let [x, y, z] = block_at(pair[1]);
        let shell = Fill {
            min: [x - half - 1, y - 1, z - half - 1],
            max: [x + half + 1, y + height, z + half + 1],
            block: "stone",
        };
        [
            shell,
            Fill { min: [x - half, y, z - half], max: [x + half, y + height - 1, z + half], block: "air" },
        ]
    });
    with_changes(comparison, rooms.collect(), |comparison, world| {
        let pairs = unreachable_pairs(comparison, world, &pairs)?;
        measure_both(comparison, "unreachable", &pairs, Mesh::search, |side, pair| {
            side.reach(world, pair).is_ok()
        })?;
        measure_both(comparison, "closest", &pairs, Mesh::path, |side, pair| side.path(world, pair).is_ok())?;
        cold(comparison, "unreachableCold", world, &pairs)
    })
}

/// A wall from the bottom of the world to above its top halves it.
pub fn divided(comparison: &mut Comparison) -> Result<()> {
    let [min, max] = comparison.bench.corners().map(block_at);
    let x = min[0].midpoint(max[0]) / TILE * TILE + TILE / 2;
    let heights = comparison.bench.world.bounds().map_or([0, 0], |bounds| [bounds.min[1], bounds.max[1] + 8]);
    let mut pairs = comparison.pairs(256, comparison.samples(22, 62))?;
    pairs.retain(|pair| (pair[0][0] - f64::from(x)) * (pair[1][0] - f64::from(x)) < -256.0);
    let wall = Fill { min: [x, heights[0], min[2]], max: [x + 1, heights[1], max[2]], block: "stone" };
    with_changes(comparison, vec![wall], |comparison, world| {
        let pairs = unreachable_pairs(comparison, world, &pairs)?;
        measure_both(comparison, "unreachableLarge", &pairs, Mesh::search, |side, pair| {
            side.reach(world, pair).is_ok()
        })?;
        cold(comparison, "unreachableLargeCold", world, &pairs)
    })
}

/// Measures on a changed world that both sides have built, then takes the changes back.
fn with_changes(
    comparison: &mut Comparison,
    fills: Vec<Fill>,
    measure: impl FnOnce(&mut Comparison, &World) -> Result<()>,
) -> Result<()> {
    let write = fills.iter().fold(Write::new(), |write, fill| write.fill(fill.min, fill.max, fill.block));
    let (world, _) = comparison.bench.world.apply(&write)?;
    let touched: Vec<_> =
        fills.iter().flat_map(|fill| comparison.settings.tiles_touching(fill.min, fill.max)).collect();
    let mut originals = Vec::new();
    for &at in comparison.bench.tiles.iter().filter(|at| touched.contains(at)) {
        originals.push((at, rebuild(&mut comparison.mesh, &world, at, &comparison.settings)?.0));
    }
    let original = std::mem::replace(&mut comparison.bench.world, world.clone());
    comparison.ours.prepare(&comparison.bench)?;
    measure(comparison, &world)?;
    comparison.bench.world = original;
    comparison.ours.prepare(&comparison.bench)?;
    originals.into_iter().try_for_each(|(at, tile)| comparison.mesh.replace(at, tile).map(drop))
}

/// The trips whose ends resolve for both sides, and that neither can make.
fn unreachable_pairs(comparison: &mut Comparison, world: &World, pairs: &[Pair]) -> Result<Vec<Pair>> {
    let mut kept = Vec::new();
    for &[from, to] in pairs {
        if comparison.ours.reach(world, [from, to])? == Status::Closest
            && comparison.ours.reach(world, [to, to])? == Status::Success
            && comparison.mesh.search(from, to) == Outcome::FellShort
        {
            kept.push([from, to]);
        }
    }
    Ok(kept)
}

fn measure_both(
    comparison: &mut Comparison,
    key: &str,
    pairs: &[Pair],
    their_query: fn(&mut Mesh, [f64; 3], [f64; 3]) -> Outcome,
    our_query: impl Fn(&Ours, Pair) -> bool,
) -> Result<()> {
    if !comparison.wants(key) {
        return Ok(());
    }
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    for _ in 0..ROUNDS {
        for (case, &pair) in pairs.iter().enumerate() {
            theirs.keep_best(case, timed(|| their_query(&mut comparison.mesh, pair[0], pair[1])).1);
        }
        // A round at a time: each of the peer's searches sweeps the processor's caches.
        for (case, &pair) in pairs.iter().enumerate() {
            let (answered, time) = timed(|| our_query(&comparison.ours, pair));
            ensure!(answered, "{pair:?} has no answer");
            ours.keep_best(case, time);
        }
    }
    comparison.report.add(key, Figure::medians(&theirs, &ours));
    Ok(())
}

/// The peer ends up building the whole world, so it widens in few large steps, and few trips are taken.
fn cold(comparison: &mut Comparison, key: &str, world: &World, pairs: &[Pair]) -> Result<()> {
    if !comparison.wants(key) {
        return Ok(());
    }
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    for &pair in pairs.iter().take(comparison.samples(1, 3)) {
        theirs.push(build_outward(comparison, world, pair, |width| 2.0 * width + 1.0)?.0);
        let side = comparison.cold_side();
        let (status, time) = timed(|| side.reach(world, pair));
        ensure!(status? == Status::Closest, "{pair:?} has another answer cold than warm");
        ours.push(time);
    }
    comparison.report.add(key, Figure::medians(&theirs, &ours));
    Ok(())
}
