//! Targets that cannot be reached: walled in, or on the far side of a wall across the world.

use anyhow::{Result, ensure};
use navmesh_query::Status;
use navmesh_world::{World, Write};

use super::Contest;
use super::figure::Figure;
use super::paths::{ROUNDS, rebuild, widen};
use crate::ground::{Ours, Pair, TILE, block_at};
use crate::peer::{Mesh, Outcome};
use crate::timing::{Times, timed};

type Fill = ([i32; 3], [i32; 3], &'static str);

/// Each target gets a closed room round it, large enough for the peer to keep its floor.
pub fn sealed(contest: &mut Contest) -> Result<()> {
    let pairs = contest.pairs(256, contest.samples(5, 31))?;
    let half = contest.settings.radius.ceil() as i32 + 2;
    let height = contest.settings.height.ceil() as i32;
    let rooms = pairs.iter().flat_map(|pair| {
        let [x, y, z] = block_at(pair[1]);
        let shell = ([x - half - 1, y - 1, z - half - 1], [x + half + 1, y + height, z + half + 1], "stone");
        [shell, ([x - half, y, z - half], [x + half, y + height - 1, z + half], "air")]
    });
    with_changes(contest, rooms.collect(), |contest, world| {
        let pairs = hopeless(contest, world, &pairs)?;
        race(contest, "unreachable", &pairs, Mesh::search, |side, pair| side.reach(world, pair).is_ok())?;
        race(contest, "closest", &pairs, Mesh::path, |side, pair| side.path(world, pair).is_ok())?;
        cold(contest, "unreachableCold", world, &pairs)
    })
}

/// A wall from the bottom of the world to above its top halves it.
pub fn divided(contest: &mut Contest) -> Result<()> {
    let [min, max] = contest.ground.corners().map(block_at);
    let x = min[0].midpoint(max[0]) / TILE * TILE + TILE / 2;
    let heights = contest.ground.world.bounds().map_or([0, 0], |bounds| [bounds.min[1], bounds.max[1] + 8]);
    let mut pairs = contest.pairs(256, contest.samples(22, 62))?;
    pairs.retain(|pair| (pair[0][0] - f64::from(x)) * (pair[1][0] - f64::from(x)) < -256.0);
    let wall = ([x, heights[0], min[2]], [x + 1, heights[1], max[2]], "stone");
    with_changes(contest, vec![wall], |contest, world| {
        let pairs = hopeless(contest, world, &pairs)?;
        race(contest, "unreachableLarge", &pairs, Mesh::search, |side, pair| {
            side.reach(world, pair).is_ok()
        })?;
        cold(contest, "unreachableLargeCold", world, &pairs)
    })
}

/// Measures on a changed world that both sides have built, then takes the changes back.
fn with_changes(
    contest: &mut Contest,
    fills: Vec<Fill>,
    measure: impl FnOnce(&mut Contest, &World) -> Result<()>,
) -> Result<()> {
    let write = fills.iter().fold(Write::new(), |write, &(min, max, block)| write.fill(min, max, block));
    let (world, _) = contest.ground.world.apply(&write)?;
    let touched: Vec<_> =
        fills.iter().flat_map(|&(min, max, _)| contest.settings.tiles_touching(min, max)).collect();
    let mut originals = Vec::new();
    for &at in contest.ground.tiles.iter().filter(|at| touched.contains(at)) {
        originals.push((at, rebuild(&mut contest.mesh, &world, at, &contest.settings)?.0));
    }
    let original = std::mem::replace(&mut contest.ground.world, world.clone());
    contest.ours.prepare(&contest.ground)?;
    measure(contest, &world)?;
    contest.ground.world = original;
    contest.ours.prepare(&contest.ground)?;
    originals.into_iter().try_for_each(|(at, tile)| contest.mesh.replace(at, tile).map(drop))
}

/// The trips whose ends resolve for both sides, and that neither can make.
fn hopeless(contest: &mut Contest, world: &World, pairs: &[Pair]) -> Result<Vec<Pair>> {
    let mut kept = Vec::new();
    for &[from, to] in pairs {
        if contest.ours.reach(world, [from, to])? == Status::Closest
            && contest.ours.reach(world, [to, to])? == Status::Success
            && contest.mesh.search(from, to) == Outcome::FellShort
        {
            kept.push([from, to]);
        }
    }
    Ok(kept)
}

fn race(
    contest: &mut Contest,
    key: &str,
    pairs: &[Pair],
    their_query: fn(&mut Mesh, [f64; 3], [f64; 3]) -> Outcome,
    our_query: impl Fn(&Ours, Pair) -> bool,
) -> Result<()> {
    if !contest.wants(key) {
        return Ok(());
    }
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    for _ in 0..ROUNDS {
        for (case, &pair) in pairs.iter().enumerate() {
            theirs.keep_best(case, timed(|| their_query(&mut contest.mesh, pair[0], pair[1])).1);
        }
        // A round at a time: each of the peer's searches sweeps the processor's caches.
        for (case, &pair) in pairs.iter().enumerate() {
            let (answered, time) = timed(|| our_query(&contest.ours, pair));
            ensure!(answered, "{pair:?} has no answer");
            ours.keep_best(case, time);
        }
    }
    contest.report.add(key, Figure::medians(&theirs, &ours));
    Ok(())
}

/// The peer ends up building the whole world, so it widens in few large steps, and few trips are taken.
fn cold(contest: &mut Contest, key: &str, world: &World, pairs: &[Pair]) -> Result<()> {
    if !contest.wants(key) {
        return Ok(());
    }
    let [mut theirs, mut ours] = [Times::default(), Times::default()];
    for &pair in pairs.iter().take(contest.samples(1, 3)) {
        theirs.push(widen(contest, world, pair, |width| 2.0 * width + 1.0)?.0);
        let side = contest.cold_side();
        let (status, time) = timed(|| side.reach(world, pair));
        ensure!(status? == Status::Closest, "{pair:?} has another answer cold than warm");
        ours.push(time);
    }
    contest.report.add(key, Figure::medians(&theirs, &ours));
    Ok(())
}
