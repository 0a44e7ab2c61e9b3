//! One version of a tile: its four clusters, as they are in the snapshots that have its stamp.
//!
//! A tile's first version is built whole. A later one starts with the clusters of the version before it. It takes over
//! those that no change has come near, and *refreshes* each of the others when a query first enters it: it rebuilds the
//! bricks that a change can reach. Often that gives the very same cluster, and the old one is kept.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use navmesh_world::World;
use navmesh_world::internal::{BlockBox, ChunkCoord, RecentChanges};
use parking_lot::Mutex;

use super::cached_cluster::CachedCluster;
use super::meter::Meter;
use super::{Effort, Key};
use crate::builder::{Rebuild, build_afresh, stale_bricks, unsent_chunks};
use crate::cluster::Cluster;
use crate::limits::TooComplex;
use crate::stages::rasterize::Source;

/// The most polygons of a cluster that is quick to assemble.
const QUICK_POLYGONS: usize = 2048;

/// An earlier version of a cluster, and the changes that it has seen.
#[derive(Clone)]
struct Basis {
    cluster: Arc<CachedCluster>,
    changes: RecentChanges,
}

#[derive(Default)]
struct Quarter {
    cluster: OnceLock<Result<Arc<CachedCluster>, TooComplex>>,
    /// Until the cluster is there.
    basis: Mutex<Option<Basis>>,
    /// Held while the cluster is worked out. Other queries that need it wait.
    building: Mutex<Rebuild>,
}

pub struct Tile {
    /// Row by row.
    quarters: [Quarter; 4],
    pub(super) key: Key,
    changes: RecentChanges,
    is_edited: bool,
    /// Whether the cache has counted it as built.
    is_counted: AtomicBool,
}

fn quarter_of(at: ChunkCoord) -> usize {
    (2 * (at.z & 1) + (at.x & 1)) as usize
}

impl Tile {
    pub(super) fn new(key: Key, world: &World, earlier: Option<&Self>) -> Self {
        let changes = world.recent_changes(key.at);
        let mut tile =
            Self { quarters: Default::default(), key, changes, is_edited: false, is_counted: false.into() };
        for at in tile.chunks() {
            let Some(basis) = earlier.and_then(|earlier| earlier.basis_for_later(at)) else { continue };
            tile.is_edited = true;
            let is_current = tile.changes_since(&basis, at).is_some_and(|changes| changes.is_empty());
            let quarter = &mut tile.quarters[quarter_of(at)];
            if is_current {
                quarter.cluster = Ok(basis.cluster).into();
            } else {
                quarter.basis = Some(basis).into();
            }
        }
        tile
    }

    /// Where its clusters are.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkCoord> + use<> {
        self.key.at.blocks(0).chunks()
    }

    /// One of its clusters, if that is there yet.
    #[inline]
    pub fn cluster(&self, at: ChunkCoord) -> Option<&Result<Arc<CachedCluster>, TooComplex>> {
        self.quarters[quarter_of(at)].cluster.get()
    }

    /// Whether it had an earlier version to start from.
    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// Whether all its clusters are there.
    pub fn is_whole(&self) -> bool {
        self.quarters.iter().all(|quarter| quarter.cluster.get().is_some())
    }

    fn basis_for_later(&self, at: ChunkCoord) -> Option<Basis> {
        // A refresh sets the cluster before it clears the basis.
        let basis = self.quarters[quarter_of(at)].basis.lock().clone();
        match self.cluster(at) {
            Some(built) => Some(Basis { cluster: built.clone().ok()?, changes: self.changes.clone() }),
            None => basis,
        }
    }

    /// The changes that a cluster depends on and its basis has not seen, or `None` if they are not known.
    fn changes_since(&self, basis: &Basis, at: ChunkCoord) -> Option<Vec<BlockBox>> {
        let near = at.blocks().widened(self.key.body.border());
        let names_matter = !self.key.floors.is_empty();
        let changes = self.changes.differences(&basis.changes)?;
        let matter =
            changes.filter(|changed| (changed.is_shape || names_matter) && changed.blocks.overlaps(near));
        Some(matter.map(|changed| changed.blocks).collect())
    }

    /// Works out a cluster unless it is there, and tells whether this call did. `None` if that is too much for `effort`.
    pub(super) fn complete(
        &self,
        world: &World,
        at: ChunkCoord,
        effort: Effort,
        meter: &Arc<Meter>,
    ) -> Option<bool> {
        let quarter = &self.quarters[quarter_of(at)];
        let mut rebuild = match effort {
            Effort::Quick => quarter.building.try_lock()?,
            Effort::Full => quarter.building.lock(),
        };
        if quarter.cluster.get().is_some() {
            return Some(false);
        }
        let basis = quarter.basis.lock().clone();
        let known = basis.and_then(|basis| Some((self.changes_since(&basis, at)?, basis.cluster)));
        let outcome = match (known, effort) {
            (Some((changes, earlier)), _) => self
                .refresh(world, at, &earlier, &changes, &mut rebuild, effort)?
                .map(|cluster| cluster.map_or(earlier, |cluster| CachedCluster::new(cluster, meter))),
            (None, Effort::Full) => {
                build_afresh(&self.source(world, at), at).map(|cluster| CachedCluster::new(cluster, meter))
            }
            (None, Effort::Quick) => return None,
        };
        quarter.cluster.get_or_init(|| outcome);
        quarter.basis.lock().take();
        Some(true)
    }

    /// The cluster after some changes, unless it is just like the earlier one. The outer `None` is too much for `effort`.
    fn refresh(
        &self,
        world: &World,
        at: ChunkCoord,
        earlier: &Cluster,
        changes: &[BlockBox],
        rebuild: &mut Rebuild,
        effort: Effort,
    ) -> Option<Result<Option<Cluster>, TooComplex>> {
        let is_in_memory = |at: &ChunkCoord| world.chunk_if_ready(*at).is_some();
        let is_quick =
            || earlier.polygon_count() <= QUICK_POLYGONS && Source::chunks_round(at).iter().all(is_in_memory);
        if effort == Effort::Quick && !is_quick() {
            return None;
        }
        let source = self.source(world, at);
        let stale = stale_bricks(&source, at, earlier, changes);
        if stale.is_empty() && unsent_chunks(&source) == earlier.unsent {
            return Some(Ok(None));
        }
        if effort == Effort::Quick && !rebuild.advance(&source, at, earlier.layers, &stale) {
            return None;
        }
        let outcome = std::mem::take(rebuild).finish(&source, at, earlier, &stale);
        Some(outcome.map(|cluster| Some(cluster).filter(|cluster| cluster != earlier)))
    }

    fn source(&self, world: &World, at: ChunkCoord) -> Source<'_> {
        Source { opens: &self.key.opens, ..Source::read(world, at, &self.key.body, &self.key.floors) }
    }

    /// Whether this is the first call.
    pub(super) fn count_once(&self) -> bool {
        !self.is_counted.swap(true, Relaxed)
    }

    /// The memory of the clusters that it holds, some of which other versions may share.
    pub fn held_bytes(&self) -> usize {
        self.chunks().filter_map(|at| self.basis_for_later(at)).map(|basis| basis.cluster.held_bytes()).sum()
    }
}
