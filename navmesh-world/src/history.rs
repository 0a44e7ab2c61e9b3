//! What each revision holds of a save that a game is writing.
//!
//! A save's chunks are read on demand, and the cache lets go of them. So for each chunk a revision names a
//! [`Version`], which the first read binds to the blocks that it found. A later read that finds other blocks shows
//! that the version is lost: the game has overwritten it. Every revision so far is then in doubt, until the next one
//! renews all stamps near that chunk.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::HashTrie;
use crate::chunk::Chunk;
use crate::coords::ChunkCoord;
use crate::digest::Digest;
use crate::import::Reading;
use crate::stamps::fresh;

/// One content of a chunk.
pub(crate) struct Version {
    /// Its key in the cache.
    id: u64,
    /// `None` until it is read. It is held during a read, so that a look for changes cannot slip past one.
    pub seen: Mutex<Option<Seen>>,
}

/// What a read found.
#[derive(Clone)]
pub(crate) struct Seen {
    /// The hash of the latest stored bytes that are known to hold these blocks.
    pub record: Option<u64>,
    /// `None` if the chunk was absent, unfinished or damaged.
    pub digest: Option<Digest>,
    is_lost: bool,
}

impl Seen {
    pub fn of(reading: &Reading) -> Self {
        let chunk: Option<&Chunk> = reading.chunk.as_ref().ok().and_then(Option::as_ref);
        Self { record: reading.record, digest: chunk.map(Digest::of), is_lost: false }
    }

    /// Whether a later read found the same blocks. If so, its record is noted.
    pub fn is_confirmed_by(&mut self, reading: &Reading) -> bool {
        let same_record = self.record.is_some() && self.record == reading.record;
        let same = same_record || self.digest == Self::of(reading).digest;
        if same {
            self.record = reading.record;
        }
        same
    }
}

/// The versions of one revision's chunks. A clone is cheap.
#[derive(Clone)]
pub(crate) struct History {
    shared: Arc<Shared>,
    /// The versions that have replaced first ones.
    later: HashTrie<ChunkCoord, Arc<Version>>,
    /// How many losses this revision has made good.
    mended: u64,
}

/// What all revisions share.
struct Shared {
    /// The id of every first version.
    first_id: u64,
    first: Mutex<FxHashMap<ChunkCoord, Arc<Version>>>,
    /// The number of each chunk's latest loss, counted from 1.
    losses: Mutex<FxHashMap<ChunkCoord, u64>>,
    loss_count: AtomicU64,
}

impl History {
    pub fn new() -> Self {
        let (first, losses, loss_count) = Default::default();
        let shared = Arc::new(Shared { first_id: fresh(), first, losses, loss_count });
        Self { shared, later: HashTrie::default(), mended: 0 }
    }

    /// How many versions it holds.
    pub fn len(&self) -> usize {
        self.shared.first.lock().len() + self.later.size()
    }

    pub fn id(&self, at: ChunkCoord) -> u64 {
        self.later.get(&at).map_or(self.shared.first_id, |version| version.id)
    }

    /// `None` is a first version that nobody has asked for.
    pub fn version(&self, at: ChunkCoord) -> Option<Arc<Version>> {
        self.later.get(&at).cloned().or_else(|| self.shared.first.lock().get(&at).cloned())
    }

    /// What was read of this revision's version, if anything.
    pub fn seen(&self, at: ChunkCoord) -> Option<Seen> {
        self.version(at)?.seen.lock().clone()
    }

    /// Reads a chunk, and either binds its version or notes if that is lost.
    pub fn read(&self, at: ChunkCoord, read: impl FnOnce() -> Reading) -> Reading {
        let version = self.later.get(&at).cloned().unwrap_or_else(|| {
            let unread = || Arc::new(Version { id: self.shared.first_id, seen: Mutex::new(None) });
            self.shared.first.lock().entry(at).or_insert_with(unread).clone()
        });
        let mut seen = version.seen.lock();
        let reading = read();
        match &mut *seen {
            None => *seen = Some(Seen::of(&reading)),
            Some(seen) if seen.is_lost => {}
            Some(seen) => {
                if !seen.is_confirmed_by(&reading) {
                    seen.is_lost = true;
                    let mut losses = self.shared.losses.lock();
                    losses.insert(at, self.shared.loss_count.fetch_add(1, Ordering::SeqCst) + 1);
                }
            }
        }
        reading
    }

    /// Gives a chunk a new version from this revision on.
    pub fn replace(&mut self, at: ChunkCoord, seen: Option<Seen>) {
        self.later.insert_mut(at, Arc::new(Version { id: fresh(), seen: Mutex::new(seen) }));
    }

    pub fn has_losses(&self) -> bool {
        self.shared.loss_count.load(Ordering::SeqCst) > self.mended
    }

    /// The chunks that lost a version since this was last called. The caller must renew them.
    pub fn take_losses(&mut self) -> Vec<ChunkCoord> {
        let losses = self.shared.losses.lock();
        let mended = std::mem::replace(&mut self.mended, self.shared.loss_count.load(Ordering::SeqCst));
        losses.iter().filter(|(_, number)| **number > mended).map(|(at, _)| *at).collect()
    }
}
