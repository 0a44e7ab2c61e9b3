//! Stamps: version numbers of the blocks and parts in and near each tile, by which built tiles are cached.
//!
//! A write invalidates no cache. It gives the tiles near its changes new stamps, so a query on the new snapshot misses
//! the cache there, while one on the old snapshot still hits it. A wider body reads a wider halo, so a tile has stamps
//! for each width of halo, and an edit beyond a body's halo does not rebuild that body's tile.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use crate::changes::{ChangedBox, RecentChanges, add_box};
use crate::coords::{MAX_HALO, TileCoord};
use crate::persistent::HashTrie;

/// A write that touches more tiles than this counts as changing everything.
pub(crate) const MAX_DIRTY_TILES: usize = 1 << 17;

/// The version of all that lies within some halo of a tile. With the tile and the halo, a value means one
/// content in the whole process, across worlds and forked snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamps {
    /// Changes with a block's boxes or flags, a part, or whether a chunk has been sent.
    pub shape: u64,
    /// Changes with `shape`, and also when only a block's name does.
    pub names: u64,
}

/// A value that has not been used before.
pub(crate) fn fresh() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Every tile's stamps in one snapshot.
#[derive(Clone)]
pub(crate) struct StampMap {
    /// The stamps of the tiles that are not in `tiles`.
    untouched: Stamps,
    tiles: HashTrie<TileCoord, WrittenTile>,
}

/// A tile that some write has come near.
struct WrittenTile {
    /// For each halo from 1 up.
    stamps: [Stamps; MAX_HALO as usize],
    changes: RecentChanges,
}

impl StampMap {
    /// A map in which every tile has a new stamp.
    pub fn new() -> Self {
        let stamp = fresh();
        Self { untouched: Stamps { shape: stamp, names: stamp }, tiles: HashTrie::default() }
    }

    #[inline]
    pub fn get(&self, tile: TileCoord, halo: i32) -> Stamps {
        self.tiles.get(&tile).map_or(self.untouched, |tile| tile.stamps[halo.clamp(1, MAX_HALO) as usize - 1])
    }

    pub fn recent_changes(&self, tile: TileCoord) -> RecentChanges {
        let untouched = || RecentChanges::none_since(self.untouched.names);
        self.tiles.get(&tile).map_or_else(untouched, |tile| tile.changes.clone())
    }

    pub fn len(&self) -> usize {
        self.tiles.size()
    }

    /// Gives each dirty tile a new stamp, for every halo that is wide enough to take in its change.
    pub fn renew(&mut self, dirty: &DirtyTiles) {
        let stamp = fresh();
        for (&tile, DirtyTile { least, boxes }) in &dirty.0 {
            let mut all =
                self.tiles.get(&tile).map_or([self.untouched; MAX_HALO as usize], |tile| tile.stamps);
            for (halo, stamps) in (1..).zip(&mut all) {
                if halo >= least.shape {
                    stamps.shape = stamp;
                }
                if halo >= least.names {
                    stamps.names = stamp;
                }
            }
            let changes = self.recent_changes(tile).then(stamp, boxes);
            self.tiles.insert_mut(tile, WrittenTile { stamps: all, changes });
        }
    }
}

/// The least halo that takes in a change of each kind; `i32::MAX` if there was none.
struct LeastHalo {
    shape: i32,
    names: i32,
}

struct DirtyTile {
    least: LeastHalo,
    boxes: Vec<ChangedBox>,
}

/// The tiles that one write has changed something near.
#[derive(Default)]
pub(crate) struct DirtyTiles(FxHashMap<TileCoord, DirtyTile>);

impl DirtyTiles {
    /// Notes a change that comes within `halo` columns of a tile.
    pub fn note(&mut self, tile: TileCoord, halo: i32, changed: ChangedBox) {
        if halo <= MAX_HALO {
            let clean =
                || DirtyTile { least: LeastHalo { shape: i32::MAX, names: i32::MAX }, boxes: Vec::new() };
            let DirtyTile { least, boxes } = self.0.entry(tile).or_insert_with(clean);
            least.names = least.names.min(halo);
            if changed.is_shape {
                least.shape = least.shape.min(halo);
            }
            add_box(boxes, changed);
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
