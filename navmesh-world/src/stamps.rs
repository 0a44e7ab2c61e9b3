//! Versions of tiles' content, by which built tiles are cached.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use crate::HashTrie;
use crate::coords::{MAX_HALO, TileCoord};

/// A write that touches more tiles than this counts as changing everything.
pub(crate) const MAX_TOUCHED: usize = 1 << 17;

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

#[derive(Clone)]
pub(crate) struct StampMap {
    untouched: Stamps,
    /// For each halo from 1 up.
    tiles: HashTrie<TileCoord, [Stamps; MAX_HALO as usize]>,
}

impl StampMap {
    /// A map in which every tile has a new stamp.
    pub fn new() -> Self {
        let stamp = fresh();
        Self { untouched: Stamps { shape: stamp, names: stamp }, tiles: HashTrie::default() }
    }

    #[inline]
    pub fn get(&self, tile: TileCoord, halo: i32) -> Stamps {
        self.tiles.get(&tile).map_or(self.untouched, |stamps| stamps[halo.clamp(1, MAX_HALO) as usize - 1])
    }

    pub fn len(&self) -> usize {
        self.tiles.size()
    }

    pub fn renew(&mut self, touched: &Touched) {
        let stamp = fresh();
        for (tile, reach) in &touched.0 {
            let mut all = self.tiles.get(tile).copied().unwrap_or([self.untouched; MAX_HALO as usize]);
            for (halo, stamps) in (1..).zip(&mut all) {
                if halo >= reach.shape {
                    stamps.shape = stamp;
                }
                if halo >= reach.names {
                    stamps.names = stamp;
                }
            }
            self.tiles.insert_mut(*tile, all);
        }
    }
}

/// The least halos that take in a change of each kind.
struct Reach {
    shape: i32,
    names: i32,
}

/// The tiles that one write has changed something near.
#[derive(Default)]
pub(crate) struct Touched(FxHashMap<TileCoord, Reach>);

impl Touched {
    /// Notes a change of shape `halo` columns outside a tile.
    pub fn shape(&mut self, tile: TileCoord, halo: i32) {
        self.note(tile, Reach { shape: halo, names: halo });
    }

    /// Notes a change of name alone.
    pub fn name(&mut self, tile: TileCoord, halo: i32) {
        self.note(tile, Reach { shape: i32::MAX, names: halo });
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn note(&mut self, tile: TileCoord, new: Reach) {
        if new.names <= MAX_HALO {
            let reach = self.0.entry(tile).or_insert(Reach { shape: i32::MAX, names: i32::MAX });
            reach.shape = reach.shape.min(new.shape);
            reach.names = reach.names.min(new.names);
        }
    }
}
