//! A tile as the cache hands it out, with what queries derive from it: its seams, and memoised values such as the
//! hierarchy's cost tables.

use std::any::Any;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use crate::tile::Tile;
use crate::tile::seam::Seam;
use crate::units::Side;

/// How many derived values a tile keeps, the oldest going first.
const MAX_MEMOS: usize = 24;

/// A seam, and the id of the version of the neighbour that it was made for.
struct CachedSeam {
    neighbour: u64,
    seam: Arc<Seam>,
}

struct Memo {
    key: u64,
    bytes: usize,
    value: Arc<dyn Any + Send + Sync>,
}

/// A tile whose memory counts against its cache for as long as anybody holds it.
pub struct CachedTile {
    tile: Tile,
    /// Unique in the process.
    id: u64,
    seams: [RwLock<Option<CachedSeam>>; 4],
    memos: RwLock<Vec<Memo>>,
    /// Its own memory, which is part of the cache's `live_bytes`.
    bytes: AtomicUsize,
    live_bytes: Arc<AtomicUsize>,
}

impl CachedTile {
    pub(crate) fn new(tile: Tile, live_bytes: Arc<AtomicUsize>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let bytes = tile.bytes() + size_of::<Self>() - size_of::<Tile>();
        let cached = Self {
            tile,
            id,
            seams: Default::default(),
            memos: RwLock::default(),
            bytes: 0.into(),
            live_bytes,
        };
        cached.charge(bytes, 0);
        Arc::new(cached)
    }

    /// The tile of a place where there is nothing.
    pub fn void() -> Arc<Self> {
        static VOID: OnceLock<Arc<CachedTile>> = OnceLock::new();
        VOID.get_or_init(|| Self::new(Tile::empty(), Arc::default())).clone()
    }

    /// Its memory, with its seams and memos.
    pub fn held_bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Books a change in its memory.
    fn charge(&self, added: usize, freed: usize) {
        for counter in [&self.bytes, &*self.live_bytes] {
            counter.fetch_add(added.wrapping_sub(freed), Relaxed);
        }
    }

    /// The portals into `next`, the neighbour on a side.
    pub fn seam(&self, side: Side, next: &Self) -> Arc<Seam> {
        let cached = &self.seams[side as usize];
        // The void tile has every neighbour at once, and no exits to any.
        let is_current = |known: &&CachedSeam| known.neighbour == next.id || self.polygon_count() == 0;
        if let Some(known) = cached.read().as_ref().filter(is_current) {
            return known.seam.clone();
        }
        let seam = Arc::new(Seam::between(self, side, next));
        let stale = cached.write().replace(CachedSeam { neighbour: next.id, seam: seam.clone() });
        self.charge(seam.bytes(), stale.map_or(0, |stale| stale.seam.bytes()));
        seam
    }

    /// A value derived from this tile and from whatever `key` is a hash of. `make` also gives its size.
    pub fn memo<T: Any + Send + Sync>(&self, key: u64, make: impl FnOnce() -> (T, usize)) -> Arc<T> {
        let find = |memos: &[Memo]| memos.iter().find(|memo| memo.key == key)?.value.clone().downcast().ok();
        if let Some(value) = find(&self.memos.read()) {
            return value;
        }
        let mut memos = self.memos.write();
        find(&memos).unwrap_or_else(|| {
            let (value, bytes) = make();
            let value = Arc::new(value);
            self.charge(bytes, if memos.len() == MAX_MEMOS { memos.remove(0).bytes } else { 0 });
            memos.push(Memo { key, bytes, value: value.clone() });
            value
        })
    }
}

impl Deref for CachedTile {
    type Target = Tile;

    #[inline]
    fn deref(&self) -> &Tile {
        &self.tile
    }
}

impl Drop for CachedTile {
    fn drop(&mut self) {
        self.live_bytes.fetch_sub(self.held_bytes(), Relaxed);
    }
}
