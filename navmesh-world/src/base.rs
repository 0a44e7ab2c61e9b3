//! The file under a world: its chunks, as the world's block definitions shape them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::OpenError;
use crate::block::{Definitions, SeenNames};
use crate::chunk::Chunk;
use crate::chunk_cache::ChunkCache;
use crate::coords::ChunkCoord;
use crate::import::{self, Source};

const DEFAULT_CACHE_BYTES: usize = 256 << 20;
/// The most damaged chunks that are reported for one opening of a save.
const MAX_WARNINGS: usize = 1000;

/// One opening of a file, shared by every snapshot over it.
pub(crate) struct Opened {
    pub source: Box<dyn Source>,
    pub seen: SeenNames,
    pub cache_limit: AtomicUsize,
    /// Each warning is taken once; its chunk stays listed so that decoding it again says nothing.
    damaged: Mutex<BTreeMap<ChunkCoord, Option<String>>>,
}

enum Store {
    Resident(FxHashMap<ChunkCoord, Arc<Chunk>>),
    OnDemand(Box<ChunkCache>),
}

pub(crate) struct Base {
    pub file: Arc<Opened>,
    definitions: Definitions,
    store: Store,
}

impl Base {
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        Ok(Self::new(import::open(path)?))
    }

    pub fn new(source: Box<dyn Source>) -> Self {
        let cache_limit = AtomicUsize::new(DEFAULT_CACHE_BYTES);
        let file = Opened { source, seen: SeenNames::default(), cache_limit, damaged: Mutex::default() };
        file.source.resident().into_iter().flatten().for_each(|(_, chunk)| file.note_names(chunk));
        Self::view(Arc::new(file), &Definitions::default())
    }

    /// The file's chunks under some definitions.
    pub fn view(file: Arc<Opened>, definitions: &Definitions) -> Self {
        let shaped =
            |chunk: &Arc<Chunk>| chunk.redefined(definitions).map_or_else(|| chunk.clone(), Arc::new);
        let store = match file.source.resident() {
            Some(chunks) => Store::Resident(chunks.iter().map(|(at, chunk)| (*at, shaped(chunk))).collect()),
            None => Store::OnDemand(Box::new(ChunkCache::new())),
        };
        Self { file, definitions: definitions.clone(), store }
    }

    pub fn chunk(&self, at: ChunkCoord) -> Option<Arc<Chunk>> {
        match &self.store {
            Store::Resident(chunks) => chunks.get(&at).cloned(),
            Store::OnDemand(_) if self.file.source.known_absent(at) => None,
            Store::OnDemand(cache) => {
                cache.get_or_decode(at, self.file.cache_limit.load(Ordering::Relaxed), || self.decode(at))
            }
        }
    }

    pub fn chunk_if_ready(&self, at: ChunkCoord) -> Option<Option<Arc<Chunk>>> {
        match &self.store {
            Store::Resident(chunks) => Some(chunks.get(&at).cloned()),
            Store::OnDemand(_) if self.file.source.known_absent(at) => Some(None),
            Store::OnDemand(cache) => cache.get(at),
        }
    }

    /// False only where there is certainly no block. It decodes nothing.
    pub fn may_have_blocks(&self, at: ChunkCoord) -> bool {
        match &self.store {
            Store::Resident(chunks) => chunks.get(&at).is_some_and(|chunk| !chunk.sections().is_empty()),
            Store::OnDemand(_) => self.file.source.lists(at),
        }
    }

    /// Whether some of the file's blocks may not have been read yet.
    pub fn is_on_demand(&self) -> bool {
        matches!(self.store, Store::OnDemand(_))
    }

    pub fn bytes(&self) -> usize {
        match &self.store {
            Store::Resident(chunks) => chunks.values().map(|chunk| chunk.bytes()).sum(),
            Store::OnDemand(cache) => cache.bytes(),
        }
    }

    fn decode(&self, at: ChunkCoord) -> Option<Arc<Chunk>> {
        let chunk = self.file.source.decode(at).unwrap_or_else(|reason| {
            let mut damaged = self.file.damaged.lock();
            if damaged.len() < MAX_WARNINGS {
                let warning = format!("chunk {}, {} is skipped and counts as unsent: {reason}", at.x, at.z);
                damaged.entry(at).or_insert(Some(warning));
            }
            None
        })?;
        self.file.note_names(&chunk);
        Some(Arc::new(chunk.redefined(&self.definitions).unwrap_or(chunk)))
    }
}

impl Opened {
    pub fn take_warnings(&self) -> Vec<String> {
        let mut warnings = self.source.take_warnings();
        warnings.extend(self.damaged.lock().values_mut().filter_map(Option::take));
        warnings
    }

    fn note_names(&self, chunk: &Chunk) {
        chunk.palettes().filter(|block| !block.is_shared()).for_each(|block| self.seen.note(&block.name));
    }
}
