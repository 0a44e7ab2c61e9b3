//! The cache of a save's decoded chunks: least recently used first out, and sharded so that threads seldom share a
//! lock.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::byte_lru::ByteLru;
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

/// Empty while its chunk is being decoded. It then holds `None` if the chunk is unfinished or damaged.
type Entry = Arc<OnceLock<Option<Arc<Chunk>>>>;
type Shard = ByteLru<Key, Entry>;

pub(crate) struct ChunkCache([Mutex<Shard>; SHARDS]);

impl ChunkCache {
    pub fn new() -> Self {
        Self(Default::default())
    }

    /// `None` unless the chunk has been decoded.
    pub fn get(&self, key: Key) -> Option<Option<Arc<Chunk>>> {
        self.shard(key).lock().get(&key)?.get().cloned()
    }

    /// Decodes outside the lock. Threads that want the same chunk wait for one decoding.
    pub fn get_or_decode(
        &self,
        key: Key,
        limit: usize,
        decode: impl FnOnce() -> Option<Arc<Chunk>>,
    ) -> Option<Arc<Chunk>> {
        let entry = {
            let mut shard = self.shard(key).lock();
            match shard.get(&key) {
                Some(entry) => match entry.get() {
                    Some(chunk) => return chunk.clone(),
                    None => entry.clone(),
                },
                None => {
                    let entry = Entry::default();
                    shard.insert(key, entry.clone(), 0);
                    entry
                }
            }
        };
        let chunk = entry.get_or_init(decode).clone();
        let bytes = ENTRY_BYTES + chunk.as_deref().map_or(0, Chunk::bytes);
        let mut shard = self.shard(key).lock();
        // Its size is known only now, and it may have been evicted meanwhile.
        if let Some(entry) = shard.remove(&key) {
            shard.insert(key, entry, bytes);
        }
        shard.shrink_to(limit / SHARDS);
        chunk
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|shard| shard.lock().bytes()).sum()
    }

    /// Any 4 × 4 chunks, which is what a tile reads, fall in different shards.
    fn shard(&self, Key { at, .. }: Key) -> &Mutex<Shard> {
        &self.0[((at.x & 3) << 2 | at.z & 3) as usize]
    }
}
