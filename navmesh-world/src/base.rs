//! The file under a world: its chunks, as the world's block definitions shape them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::block::{Definitions, SeenNames};
use crate::chunk::Chunk;
use crate::chunk_cache::{ChunkCache, Key};
use crate::coords::ChunkCoord;
use crate::history::{History, Seen};
use crate::import::{Reading, Save, Source};

const DEFAULT_CACHE_BYTES: usize = 256 << 20;
/// The most damaged chunks that are reported for one opening of a save.
const MAX_WARNINGS: usize = 1000;

/// One opening of a file, shared by every snapshot over it.
pub(crate) struct Opened {
    pub seen: SeenNames,
    pub cache_limit: AtomicUsize,
    /// Each warning is taken once; its chunk stays listed so that decoding it again says nothing.
    damaged: Mutex<BTreeMap<ChunkCoord, Option<String>>>,
}

#[derive(Clone)]
pub(crate) struct Base {
    pub source: Arc<Source>,
    pub file: Arc<Opened>,
    /// Kept for a save that is followed while a game writes it.
    pub history: Option<History>,
    definitions: Definitions,
    /// The chunks of a file that was read whole.
    resident: FxHashMap<ChunkCoord, Arc<Chunk>>,
    /// The chunks of a save.
    cache: Arc<ChunkCache>,
}

impl Base {
    pub fn new(source: Source) -> Self {
        let cache_limit = AtomicUsize::new(DEFAULT_CACHE_BYTES);
        let file = Arc::new(Opened { seen: SeenNames::default(), cache_limit, damaged: Mutex::default() });
        let (definitions, resident) = Default::default();
        let cache = Arc::new(ChunkCache::new());
        let unshaped = Self { source: Arc::new(source), file, history: None, definitions, resident, cache };
        let base = unshaped.view(&Definitions::default());
        base.resident.values().for_each(|chunk| base.file.note_names(chunk));
        base
    }

    /// The same file's chunks under some definitions.
    pub fn view(&self, definitions: &Definitions) -> Self {
        let shaped =
            |chunk: &Arc<Chunk>| chunk.redefined(definitions).map_or_else(|| chunk.clone(), Arc::new);
        let resident = match &*self.source {
            Source::Whole(whole) => whole.chunks().iter().map(|(at, chunk)| (*at, shaped(chunk))).collect(),
            Source::Save(_) => FxHashMap::default(),
        };
        Self {
            source: self.source.clone(),
            file: self.file.clone(),
            history: self.history.clone(),
            definitions: definitions.clone(),
            resident,
            cache: Arc::new(ChunkCache::new()),
        }
    }

    pub fn save(&self) -> Option<&Save> {
        match &*self.source {
            Source::Save(save) => Some(save),
            Source::Whole(_) => None,
        }
    }

    pub fn chunk(&self, at: ChunkCoord) -> Option<Arc<Chunk>> {
        let Some(save) = self.save() else { return self.resident.get(&at).cloned() };
        if !save.lists(at) {
            return None;
        }
        self.cached(at, || match &self.history {
            Some(history) => history.read(at, || save.read(at)),
            None => save.read(at),
        })
    }

    pub fn chunk_if_ready(&self, at: ChunkCoord) -> Option<Option<Arc<Chunk>>> {
        match self.save() {
            None => Some(self.resident.get(&at).cloned()),
            Some(save) if save.known_absent(at) => Some(None),
            Some(_) => self.cache.get(self.key(at)),
        }
    }

    /// Gives a followed save's chunk a new version: the one that has been read, or else whichever is read next.
    pub fn renew(&mut self, at: ChunkCoord, reading: Option<Reading>) {
        if let Some(history) = &mut self.history {
            history.replace(at, reading.as_ref().map(Seen::of));
        }
        if let Some(reading) = reading {
            self.cached(at, || reading);
        }
    }

    /// False only where there is certainly no block. It may read a region's index, but decodes nothing.
    pub fn may_have_blocks(&self, at: ChunkCoord) -> bool {
        self.save().map_or_else(|| self.resident.contains_key(&at), |save| save.lists(at))
    }

    /// Every chunk that the file has an entry for, in no order.
    pub fn listed(&self) -> Vec<ChunkCoord> {
        self.save().map_or_else(|| self.resident.keys().copied().collect(), |save| save.chunks().collect())
    }

    /// Whether some of the file's blocks may not have been read yet.
    pub fn is_on_demand(&self) -> bool {
        self.save().is_some()
    }

    pub fn bytes(&self) -> usize {
        self.cache.bytes() + self.resident.values().map(|chunk| chunk.bytes()).sum::<usize>()
    }

    pub fn take_warnings(&self) -> Vec<String> {
        let mut warnings = self.save().map_or_else(Vec::new, Save::take_warnings);
        warnings.extend(self.file.damaged.lock().values_mut().filter_map(Option::take));
        warnings
    }

    fn key(&self, at: ChunkCoord) -> Key {
        (at, self.history.as_ref().map_or(0, |history| history.id(at)))
    }

    fn cached(&self, at: ChunkCoord, read: impl FnOnce() -> Reading) -> Option<Arc<Chunk>> {
        self.cache.get_or_decode(self.key(at), self.file.cache_limit.load(Ordering::Relaxed), || {
            let chunk = self.file.note_damage(at, read().chunk)?;
            self.file.note_names(&chunk);
            Some(Arc::new(chunk.redefined(&self.definitions).unwrap_or(chunk)))
        })
    }
}

impl Opened {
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
