//! A cache for what flight, swimming and terrain derive from a world, beside the cache of tiles.

use std::any::Any;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use navmesh_build::Body;

use crate::api::options::Mode;

/// The annex holds this share of the tile cache's size.
const SHARE: usize = 4;
/// What an entry takes apart from its value.
const ENTRY_BYTES: usize = 192;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub lineage: u64,
    pub at: [i32; 3],
    pub body: Body,
    pub mode: Mode,
    /// Whatever else the value depends on.
    pub rest: Option<Arc<[u8]>>,
}

struct Entry {
    stamp: u64,
    bytes: usize,
    value: Arc<dyn Any + Send + Sync>,
}

struct Shelf {
    entries: LruCache<Key, Entry, FxBuildHasher>,
    bytes: usize,
}

pub(crate) struct DerivedCache {
    /// The size of the tile cache, which is also the most that one query may hold of this one.
    pub limit: usize,
    shelf: Mutex<Shelf>,
}

impl DerivedCache {
    pub fn new(limit: usize) -> Self {
        let entries = LruCache::unbounded_with_hasher(FxBuildHasher);
        Self { limit, shelf: Mutex::new(Shelf { entries, bytes: 0 }) }
    }

    /// The value that was derived from the content with this stamp.
    pub fn get<T: Any + Send + Sync>(&self, key: &Key, stamp: u64) -> Option<Arc<T>> {
        let value = self.shelf.lock().entries.get(key).filter(|entry| entry.stamp == stamp)?.value.clone();
        value.downcast().ok()
    }

    pub fn put<T: Any + Send + Sync>(&self, key: Key, stamp: u64, value: Arc<T>, bytes: usize) {
        let bytes = bytes + ENTRY_BYTES + key.rest.as_deref().map_or(0, <[u8]>::len);
        let shelf = &mut *self.shelf.lock();
        shelf.bytes += bytes;
        shelf.bytes -= shelf.entries.put(key, Entry { stamp, bytes, value }).map_or(0, |old| old.bytes);
        while shelf.bytes > self.limit / SHARE
            && let Some((_, old)) = shelf.entries.pop_lru()
        {
            shelf.bytes -= old.bytes;
        }
    }

    pub fn bytes(&self) -> usize {
        self.shelf.lock().bytes
    }

    pub fn forget(&self, lineage: u64) {
        let shelf = &mut *self.shelf.lock();
        let keys = shelf.entries.iter().map(|(key, _)| key).filter(|key| key.lineage == lineage);
        for key in keys.cloned().collect::<Vec<_>>() {
            shelf.bytes -= shelf.entries.pop(&key).map_or(0, |old| old.bytes);
        }
    }
}
