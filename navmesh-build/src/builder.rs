//! Builds a cluster brick by brick, or after an edit rebuilds only the bricks whose windows the edit touches.
//!
//! Both give the same cluster: a brick is a pure function of its window, and assembly of its bricks.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;
use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::{BlockBox, ChunkCoord};

use crate::body::Body;
use crate::brick::{BrickCoord, Layers, Window};
use crate::cluster::Cluster;
use crate::cluster::assemble::{Brick, Piece, assemble};
use crate::limits::{BuildBudget, TooComplex};
use crate::stages::build_brick;
use crate::stages::rasterize::Source;

/// The steps in one of [`PlacedBrick::work`](crate::cluster::PlacedBrick::work).
const WORK_UNIT: usize = 1_000_000;
/// A quick query starts no more bricks after this much work, and gives up one that takes more. It is two milliseconds or
/// so, and less than [`WORK_UNIT`].
const QUICK_STEPS: usize = 300_000;

/// Builds the cluster of a chunk, labelling the floors whose block is named in `floors`, which is sorted.
pub fn build_cluster(
    world: &World,
    at: ChunkCoord,
    body: &Body,
    floors: &[Arc<str>],
) -> Result<Cluster, TooComplex> {
    build_afresh(&Source::read(world, at, body, floors), at)
}

/// Builds every brick of a cluster.
pub(crate) fn build_afresh(source: &Source, at: ChunkCoord) -> Result<Cluster, TooComplex> {
    let empty = Cluster::empty(Layers::of(source.body), 0);
    let bricks: Vec<_> = BrickCoord::all_in(occupied_layers(source, at)).collect();
    Rebuild::default().finish(source, at, &empty, &bricks)
}

/// The bricks of a cluster whose windows touch any of some boxes, in order. Layers that hold nothing in either version
/// are left out.
pub(crate) fn stale_bricks(
    source: &Source,
    at: ChunkCoord,
    earlier: &Cluster,
    changes: &[BlockBox],
) -> Vec<BrickCoord> {
    let layers = earlier.layers;
    let occupied = occupied_layers(source, at);
    let [lowest, highest] =
        [earlier.bricks.first(), earlier.bricks.last()].map(|brick| brick.map(|brick| brick.at.layer));
    let lowest = lowest.map_or(*occupied.start(), |layer| layer.min(*occupied.start()));
    let highest = highest.map_or(*occupied.end(), |layer| layer.max(*occupied.end()));
    let mut stale = Vec::new();
    for &blocks in changes {
        let seeing = layers.seeing(blocks.min[1], blocks.max[1]);
        let bricks = BrickCoord::all_in(lowest.max(*seeing.start())..=highest.min(*seeing.end()));
        stale.extend(bricks.filter(|&brick| layers.window(at, brick).blocks().overlaps(blocks)));
    }
    stale.sort_unstable();
    stale.dedup();
    stale
}

/// The rebuilding of a cluster's stale bricks. It may be spread over several calls, so that no quick query's work is lost.
#[derive(Default)]
pub(crate) struct Rebuild {
    built: BTreeMap<BrickCoord, BuiltBrick>,
    /// Whether a brick has turned out to be too much for [`Rebuild::advance`].
    has_slow_brick: bool,
}

struct BuiltBrick {
    brick: Brick,
    steps: usize,
}

impl Rebuild {
    /// Builds a few more bricks, and tells whether all are there now.
    pub fn advance(&mut self, source: &Source, at: ChunkCoord, layers: Layers, stale: &[BrickCoord]) -> bool {
        let mut spent = 0;
        for &brick_at in stale {
            let Entry::Vacant(entry) = self.built.entry(brick_at) else { continue };
            if self.has_slow_brick || spent > QUICK_STEPS {
                return false;
            }
            match BuiltBrick::new(source, layers.window(at, brick_at), QUICK_STEPS) {
                Ok(built) => spent += entry.insert(built).steps,
                Err(TooComplex) => self.has_slow_brick = true,
            }
        }
        !self.has_slow_brick
    }

    /// `earlier` with its stale bricks built afresh.
    pub fn finish(
        mut self,
        source: &Source,
        at: ChunkCoord,
        earlier: &Cluster,
        stale: &[BrickCoord],
    ) -> Result<Cluster, TooComplex> {
        let layers = earlier.layers;
        let kept = earlier.bricks.iter().filter(|brick| stale.binary_search(&brick.at).is_err());
        let mut work_left = BuildBudget::OF_CLUSTER / WORK_UNIT
            - kept.clone().map(|brick| brick.work as usize).sum::<usize>();
        let mut pieces: Vec<_> = kept.map(Piece::Kept).collect();
        for &brick_at in stale {
            let build =
                || BuiltBrick::new(source, layers.window(at, brick_at), (work_left + 1) * WORK_UNIT - 1);
            let BuiltBrick { brick, steps } = self.built.remove(&brick_at).map_or_else(build, Ok)?;
            let work = steps / WORK_UNIT;
            work_left -= work;
            if !brick.polygons.is_empty() || work > 0 {
                pieces.push(Piece::Built { at: brick_at, brick, work: work as u32 });
            }
        }
        pieces.sort_by_key(Piece::at);
        assemble(Cluster::empty(layers, unsent_chunks(source)), &pieces, earlier)
    }
}

impl BuiltBrick {
    fn new(source: &Source, window: Window, most_steps: usize) -> Result<Self, TooComplex> {
        let budget = &mut BuildBudget::new(most_steps);
        Ok(Self { brick: build_brick(source, window, budget)?, steps: budget.spent() })
    }
}

/// See [`Cluster::unsent`].
pub(crate) fn unsent_chunks(source: &Source) -> u16 {
    source.chunks.iter().rev().fold(0, |bits, chunk| bits << 1 | u16::from(chunk.is_none()))
}

/// The layers from the lowest to the highest that sees a block or a part near a cluster.
fn occupied_layers(source: &Source, at: ChunkCoord) -> RangeInclusive<i32> {
    let sections = source.chunks.iter().flatten().map(|chunk| chunk.sections());
    let of_blocks =
        sections.filter_map(|sections| Some([sections.first()?.0 * 16, sections.last()?.0 * 16 + 15]));
    let near = at.blocks().widened(source.body.halo());
    let bounds = source.parts.iter().map(|part| part.bounds()).filter(|bounds| bounds.overlaps(near));
    let of_parts = bounds.map(|bounds| [bounds.min[1], bounds.max[1]]);
    match of_blocks.chain(of_parts).reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])]) {
        Some([low, high]) => Layers::of(source.body).seeing(low, high),
        None => RangeInclusive::new(0, -1),
    }
}
