//! The drafts of the tiles that are being edited, which make their next builds quick.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::Key;
use crate::stages::BuildState;

/// The part of a cache that drafts may take, and that one of them may take of that.
const SHARE: usize = 2;
const SHARE_OF_ONE: usize = 4;

/// Their memory counts in the cache's ledger, and is the first to go when tiles need room.
pub(crate) struct BuildStates {
    /// Each with its bytes.
    entries: LruCache<Key, (BuildState, usize), FxBuildHasher>,
    bytes: usize,
    limit: usize,
    live_bytes: Arc<AtomicUsize>,
}

impl BuildStates {
    pub fn new(capacity: usize, live_bytes: Arc<AtomicUsize>) -> Self {
        Self {
            entries: LruCache::unbounded_with_hasher(FxBuildHasher),
            bytes: 0,
            limit: capacity / SHARE,
            live_bytes,
        }
    }

    pub fn take(&mut self, key: &Key) -> Option<BuildState> {
        let (state, bytes) = self.entries.pop(key)?;
        self.bytes -= bytes;
        self.live_bytes.fetch_sub(bytes, Relaxed);
        Some(state)
    }

    pub fn keep(&mut self, key: &Key, state: BuildState) {
        let bytes = state.bytes();
        if bytes <= self.limit / SHARE_OF_ONE {
            self.take(key);
            while self.bytes + bytes > self.limit && self.drop_oldest() {}
            self.entries.put(key.clone(), (state, bytes));
            self.bytes += bytes;
            self.live_bytes.fetch_add(bytes, Relaxed);
        }
    }

    /// Tells whether there was one.
    pub fn drop_oldest(&mut self) -> bool {
        let oldest = self.entries.peek_lru().map(|(key, _)| key.clone());
        oldest.and_then(|key| self.take(&key)).is_some()
    }
}
