//! What a derived value was made from, by which the cache tells where another snapshot differs.

use std::hash::BuildHasher;
use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::{BlockBox, MAX_HALO, RecentChanges, TileCoord};
use rustc_hash::FxBuildHasher;

/// All that lies within [`MAX_HALO`] of some tiles, in one snapshot.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub world: &'a World,
    pub tiles: &'a [TileCoord],
    /// Whether the names of blocks matter, or only their shapes.
    pub reads_names: bool,
}

/// A version of a [`Source`]. It holds no snapshot.
#[derive(Clone)]
pub(super) struct Version {
    pub stamp: u64,
    /// For each tile.
    changes: Arc<[RecentChanges]>,
}

impl Source<'_> {
    /// The same for two snapshots only if they are alike here.
    pub(super) fn stamp(self) -> u64 {
        let of_tile = |&tile: &TileCoord| {
            let stamps = self.world.stamps(tile, MAX_HALO);
            if self.reads_names { stamps.names } else { stamps.shape }
        };
        self.tiles.iter().map(of_tile).reduce(|all, one| FxBuildHasher.hash_one([all, one])).unwrap_or(0)
    }

    pub(super) fn version(self) -> Version {
        let changes = self.tiles.iter().map(|&tile| self.world.recent_changes(tile)).collect();
        Version { stamp: self.stamp(), changes }
    }

    /// Boxes that hold all that differs in another version, or `None` if the two are too far apart to tell.
    pub(super) fn differences(self, other: &Version) -> Option<Vec<BlockBox>> {
        let mut boxes = Vec::new();
        for (&tile, other) in self.tiles.iter().zip(&*other.changes) {
            let own = self.world.recent_changes(tile);
            let changed = own.differences(other)?.filter(|changed| changed.is_shape || self.reads_names);
            boxes.extend(changed.map(|changed| changed.blocks));
        }
        Some(boxes)
    }
}

impl Version {
    pub fn bytes(&self) -> usize {
        self.changes.iter().map(RecentChanges::bytes).sum()
    }
}
