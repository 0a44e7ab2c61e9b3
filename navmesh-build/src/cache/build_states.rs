//! The build states of the tiles that are being edited, which let their next builds be incremental.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use navmesh_world::internal::ByteLru;

use super::Key;
use crate::stages::incremental::BuildState;

/// Build states take at most the cache's capacity over this.
const CACHE_DIVISOR: usize = 2;
/// One of them takes at most their limit over this.
const STATE_DIVISOR: usize = 4;

/// Their memory counts in the cache's live bytes, and is the first to go when tiles need room.
pub(super) struct BuildStates {
    states: ByteLru<Key, BuildState>,
    limit: usize,
    live_bytes: Arc<AtomicUsize>,
}

impl BuildStates {
    pub fn new(cache_capacity: usize, live_bytes: Arc<AtomicUsize>) -> Self {
        Self { states: ByteLru::default(), limit: cache_capacity / CACHE_DIVISOR, live_bytes }
    }

    pub fn take(&mut self, key: &Key) -> Option<BuildState> {
        self.change(|states| states.remove(key))
    }

    /// Keeps a state unless it is too large, dropping the oldest to make room.
    pub fn keep(&mut self, key: &Key, state: BuildState) {
        let bytes = state.bytes();
        let limit = self.limit;
        if bytes <= limit / STATE_DIVISOR {
            self.change(|states| {
                states.insert(key.clone(), state, bytes);
                states.shrink_to(limit);
            });
        }
    }

    /// Tells whether there was one.
    pub fn drop_oldest(&mut self) -> bool {
        self.change(ByteLru::remove_oldest).is_some()
    }

    /// Makes a change, and books the bytes that it adds or frees.
    fn change<T>(&mut self, change: impl FnOnce(&mut ByteLru<Key, BuildState>) -> T) -> T {
        let before = self.states.bytes();
        let result = change(&mut self.states);
        self.live_bytes.fetch_add(self.states.bytes().wrapping_sub(before), Relaxed);
        result
    }
}
