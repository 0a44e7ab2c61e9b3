//! The cache of a save's decoded chunks: least recently used first out, and sharded so that threads seldom share a lock.

use std::sync::{Arc, OnceLock};

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::chunk::Chunk;
use crate::coords::ChunkCoord;

const SHARDS: usize = 16;
/// What an entry costs besides its chunk, so that unfinished chunks are bounded too.
const ENTRY_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub at: ChunkCoord,
    /// The id of one version of the chunk; 0 unless the save is followed.
    pub version: u64,
}

type Slot = Arc<OnceLock<Option<Arc<Chunk>>>>;

struct Shard {
    /// Each slot with the bytes that have been counted for it.
    slots: LruCache<Key, (Slot, usize), FxBuildHasher>,
    bytes: usize,
}

pub(crate) struct ChunkCache([Mutex<Shard>; SHARDS]);

impl ChunkCache {
    pub fn new() -> Self {
        let shard = |_| Mutex::new(Shard { slots: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0 });
        Self(std::array::from_fn(shard))
    }

    pub fn get(&self, key: Key) -> Option<Option<Arc<Chunk>>> {
        self.shard(key).lock().slots.get(&key)?.0.get().cloned()
    }

    /// Decodes outside the lock. Threads that want the same chunk wait for one decoding.
    pub fn get_or_decode(
        &self,
        key: Key,
        limit: usize,
        decode: impl FnOnce() -> Option<Arc<Chunk>>,
    ) -> Option<Arc<Chunk>> {
        let slot = {
            let mut shard = self.shard(key).lock();
            let (slot, _) = shard.slots.get_or_insert(key, Default::default);
            if let Some(chunk) = slot.get() {
                return chunk.clone();
            }
            slot.clone()
        };
        let chunk = slot.get_or_init(decode).clone();
        let bytes = ENTRY_BYTES + chunk.as_deref().map_or(0, Chunk::bytes);
        let shard = &mut *self.shard(key).lock();
        if let Some((_, counted)) = shard.slots.peek_mut(&key) {
            shard.bytes = shard.bytes - std::mem::replace(counted, bytes) + bytes;
        }
        while shard.bytes > limit / SHARDS
            && let Some((_, (_, freed))) = shard.slots.pop_lru()
        {
            shard.bytes -= freed;
        }
        chunk
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|shard| shard.lock().bytes).sum()
    }

    /// Any 4 × 4 chunks, which is what a tile reads, fall in different shards.
    fn shard(&self, Key { at, .. }: Key) -> &Mutex<Shard> {
        &self.0[((at.x & 3) << 2 | at.z & 3) as usize]
    }
}
