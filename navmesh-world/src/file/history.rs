//! What each revision holds of a save that a game is writing.
//!
//! A save's chunks are read on demand and may be evicted, yet a snapshot must not change. So for each chunk a revision
//! names a [`ChunkVersion`], which the first read binds to the blocks that it found. If a later read finds other
//! blocks, the version is *lost*: the game has overwritten it. Answers from every revision so far may then mix two
//! states of the save, until the next revision renews all stamps near that chunk.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::digest::Digest;
use crate::chunk::Chunk;
use crate::coords::ChunkCoord;
use crate::import::ChunkRead;
use crate::persistent::HashTrie;
use crate::stamps::fresh;

/// One content of a chunk.
pub(crate) struct ChunkVersion {
    /// Its key in the cache.
    id: u64,
    /// `None` until it is read. It is held during a read, so that a rescan waits for the result.
    pub observed: Mutex<Option<Observed>>,
}

/// What a read found.
#[derive(Clone)]
pub(crate) struct Observed {
    /// The hash of the latest stored bytes that are known to hold these blocks.
    pub record: Option<u64>,
    /// `None` if the chunk was absent, unfinished or damaged.
    pub digest: Option<Digest>,
    is_lost: bool,
}

impl Observed {
    pub fn of(reading: &ChunkRead) -> Self {
        let chunk: Option<&Chunk> = reading.chunk.as_ref().ok().and_then(Option::as_ref);
        Self { record: reading.record, digest: chunk.map(Digest::of), is_lost: false }
    }

    /// Whether a later read found the same blocks. If so, its record is noted.
    pub fn is_confirmed_by(&mut self, reading: &ChunkRead) -> bool {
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
pub(crate) struct ChunkHistory {
    shared: Arc<Shared>,
    /// The versions that have replaced first ones.
    later: HashTrie<ChunkCoord, Arc<ChunkVersion>>,
    /// How many losses this revision has given new versions for.
    losses_renewed: u64,
}

/// What all revisions share.
struct Shared {
    /// The id of every first version.
    first_id: u64,
    first: Mutex<FxHashMap<ChunkCoord, Arc<ChunkVersion>>>,
    /// The number of each chunk's latest loss, counted from 1.
    losses: Mutex<FxHashMap<ChunkCoord, u64>>,
    loss_count: AtomicU64,
}

impl ChunkHistory {
    pub fn new() -> Self {
        let shared = Arc::new(Shared {
            first_id: fresh(),
            first: Mutex::default(),
            losses: Mutex::default(),
            loss_count: AtomicU64::new(0),
        });
        Self { shared, later: HashTrie::default(), losses_renewed: 0 }
    }

    /// How many versions it holds.
    pub fn len(&self) -> usize {
        self.shared.first.lock().len() + self.later.size()
    }

    pub fn id(&self, at: ChunkCoord) -> u64 {
        self.later.get(&at).map_or(self.shared.first_id, |version| version.id)
    }

    /// `None` is a first version that nobody has asked for.
    pub fn version(&self, at: ChunkCoord) -> Option<Arc<ChunkVersion>> {
        self.later.get(&at).cloned().or_else(|| self.shared.first.lock().get(&at).cloned())
    }

    /// What was read of this revision's version, if anything.
    pub fn observed(&self, at: ChunkCoord) -> Option<Observed> {
        self.version(at)?.observed.lock().clone()
    }

    /// Reads a chunk, and either binds its version or notes if that is lost.
    pub fn read(&self, at: ChunkCoord, read: impl FnOnce() -> ChunkRead) -> ChunkRead {
        let version = self.later.get(&at).cloned().unwrap_or_else(|| {
            let unread = || Arc::new(ChunkVersion { id: self.shared.first_id, observed: Mutex::new(None) });
            self.shared.first.lock().entry(at).or_insert_with(unread).clone()
        });
        let mut observed = version.observed.lock();
        let reading = read();
        match &mut *observed {
            None => *observed = Some(Observed::of(&reading)),
            Some(observed) if observed.is_lost => {}
            Some(observed) => {
                if !observed.is_confirmed_by(&reading) {
                    observed.is_lost = true;
                    let mut losses = self.shared.losses.lock();
                    losses.insert(at, self.shared.loss_count.fetch_add(1, Ordering::SeqCst) + 1);
                }
            }
        }
        reading
    }

    /// Gives a chunk a new version from this revision on.
    pub fn replace(&mut self, at: ChunkCoord, observed: Option<Observed>) {
        self.later.insert_mut(at, Arc::new(ChunkVersion { id: fresh(), observed: Mutex::new(observed) }));
    }

    pub fn has_losses(&self) -> bool {
        self.shared.loss_count.load(Ordering::SeqCst) > self.losses_renewed
    }

    /// The chunks that lost a version since this was last called. The caller must renew them.
    pub fn take_losses(&mut self) -> Vec<ChunkCoord> {
        let losses = self.shared.losses.lock();
        let losses_renewed =
            std::mem::replace(&mut self.losses_renewed, self.shared.loss_count.load(Ordering::SeqCst));
        losses.iter().filter(|(_, number)| **number > losses_renewed).map(|(at, _)| *at).collect()
    }
}
