//! The backing file: the file that a world was opened from, whose chunks lie under all that is written.
//!
//! An Anvil save is decoded a chunk at a time, into a bounded cache. Any other file is read whole when it is opened.

mod chunk_cache;
mod digest;
pub(crate) mod history;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use self::chunk_cache::{ChunkCache, Key};
use self::history::{ChunkHistory, Observed};
use crate::block::{Definitions, SeenNames};
use crate::chunk::Chunk;
use crate::coords::ChunkCoord;
use crate::import::{AnvilSave, ChunkRead, Source};

const DEFAULT_CACHE_BYTES: usize = 256 << 20;
/// The most damaged chunks that are reported for one opening of a save.
const MAX_WARNINGS: usize = 1000;

/// What all snapshots over one opening of a file share.
pub(crate) struct Shared {
    pub seen: SeenNames,
    pub cache_limit: AtomicUsize,
    /// Each warning is taken once; its chunk stays listed so that decoding it again says nothing.
    damaged: Mutex<BTreeMap<ChunkCoord, Option<String>>>,
}

/// A file's chunks, as one set of block definitions shapes them.
#[derive(Clone)]
pub(crate) struct BackingFile {
    pub source: Arc<Source>,
    pub shared: Arc<Shared>,
    /// Kept for a save that is followed while a game writes it.
    pub history: Option<ChunkHistory>,
    definitions: Definitions,
    /// The chunks of a file that was read whole.
    resident: FxHashMap<ChunkCoord, Arc<Chunk>>,
    /// The chunks of a save.
    cache: Arc<ChunkCache>,
}

impl BackingFile {
    pub fn new(source: Source) -> Self {
        let shared = Shared {
            seen: SeenNames::default(),
            cache_limit: AtomicUsize::new(DEFAULT_CACHE_BYTES),
            damaged: Mutex::default(),
        };
        let unshaped = Self {
            source: Arc::new(source),
            shared: Arc::new(shared),
            history: None,
            definitions: Definitions::default(),
            resident: FxHashMap::default(),
            cache: Arc::new(ChunkCache::new()),
        };
        let file = unshaped.view(&Definitions::default());
        file.resident.values().for_each(|chunk| file.shared.note_names(chunk));
        file
    }

    /// The same file's chunks under some definitions.
    pub fn view(&self, definitions: &Definitions) -> Self {
        let shaped =
            |chunk: &Arc<Chunk>| chunk.redefined(definitions).map_or_else(|| chunk.clone(), Arc::new);
        let resident = match &*self.source {
            Source::Whole(whole) => whole.chunks().iter().map(|(at, chunk)| (*at, shaped(chunk))).collect(),
            Source::AnvilSave(_) => FxHashMap::default(),
        };
        Self {
            source: self.source.clone(),
            shared: self.shared.clone(),
            history: self.history.clone(),
            definitions: definitions.clone(),
            resident,
            cache: Arc::new(ChunkCache::new()),
        }
    }

    pub fn anvil_save(&self) -> Option<&AnvilSave> {
        match &*self.source {
            Source::AnvilSave(save) => Some(save),
            Source::Whole(_) => None,
        }
    }

    /// `None` if the file has no usable chunk there. A save's chunk is decoded unless it is cached.
    pub fn chunk(&self, at: ChunkCoord) -> Option<Arc<Chunk>> {
        let Some(save) = self.anvil_save() else { return self.resident.get(&at).cloned() };
        if !save.lists(at) {
            return None;
        }
        self.cached(at, || match &self.history {
            Some(history) => history.read(at, || save.read(at)),
            None => save.read(at),
        })
    }

    /// What [`Self::chunk`] gives, or `None` if that would read the file.
    pub fn chunk_if_ready(&self, at: ChunkCoord) -> Option<Option<Arc<Chunk>>> {
        match self.anvil_save() {
            None => Some(self.resident.get(&at).cloned()),
            Some(save) if save.known_absent(at) => Some(None),
            Some(_) => self.cache.get(self.key(at)),
        }
    }

    /// Gives a followed save's chunk a new version: the one that has been read, or else whichever is read next.
    pub fn renew(&mut self, at: ChunkCoord, reading: Option<ChunkRead>) {
        if let Some(history) = &mut self.history {
            history.replace(at, reading.as_ref().map(Observed::of));
        }
        if let Some(reading) = reading {
            self.cached(at, || reading);
        }
    }

    /// False only where there is certainly no block. It may read a region's index, but decodes nothing.
    pub fn may_have_blocks(&self, at: ChunkCoord) -> bool {
        self.anvil_save().map_or_else(|| self.resident.contains_key(&at), |save| save.lists(at))
    }

    /// Every chunk that the file has an entry for, in no order.
    pub fn listed(&self) -> Vec<ChunkCoord> {
        self.anvil_save()
            .map_or_else(|| self.resident.keys().copied().collect(), |save| save.chunks().collect())
    }

    /// Whether some of the file's blocks may not have been read yet.
    pub fn is_on_demand(&self) -> bool {
        self.anvil_save().is_some()
    }

    /// The memory that its decoded chunks hold.
    pub fn bytes(&self) -> usize {
        self.cache.bytes() + self.resident.values().map(|chunk| chunk.bytes()).sum::<usize>()
    }

    pub fn take_warnings(&self) -> Vec<String> {
        let mut warnings = self.anvil_save().map_or_else(Vec::new, AnvilSave::take_warnings);
        warnings.extend(self.shared.damaged.lock().values_mut().filter_map(Option::take));
        warnings
    }

    fn key(&self, at: ChunkCoord) -> Key {
        Key { at, version: self.history.as_ref().map_or(0, |history| history.id(at)) }
    }

    fn cached(&self, at: ChunkCoord, read: impl FnOnce() -> ChunkRead) -> Option<Arc<Chunk>> {
        self.cache.get_or_decode(self.key(at), self.shared.cache_limit.load(Ordering::Relaxed), || {
            let chunk = self.shared.note_damage(at, read().chunk)?;
            self.shared.note_names(&chunk);
            Some(Arc::new(chunk.redefined(&self.definitions).unwrap_or(chunk)))
        })
    }
}

impl Shared {
    fn note_damage(&self, at: ChunkCoord, read: Result<Option<Chunk>, String>) -> Option<Chunk> {
        let mut damaged = self.damaged.lock();
        match &read {
            Ok(_) => drop(damaged.remove(&at)),
            Err(reason) if damaged.len() < MAX_WARNINGS => {
                let warning = format!("chunk {}, {} is skipped and counts as unsent: {reason}", at.x, at.z);
                damaged.entry(at).or_insert(Some(warning));
            }
            Err(_) => {}
        }
        read.ok().flatten()
    }

    fn note_names(&self, chunk: &Chunk) {
        chunk.palettes().filter(|block| !block.is_shared()).for_each(|block| self.seen.note(&block.name));
    }
}
