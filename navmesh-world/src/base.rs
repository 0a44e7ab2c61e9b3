//! The file under a world: its chunks, as the world's block definitions shape them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::block::{Definitions, SeenNames};
use crate::chunk::Chunk;
use crate::chunk_cache::ChunkCache;
use crate::coords::ChunkCoord;
use crate::import::{Save, Source};

const DEFAULT_CACHE_BYTES: usize = 256 << 20;
/// The most damaged chunks that are reported for one opening of a save.
const MAX_WARNINGS: usize = 1000;

/// One opening of a file, shared by every snapshot over it.
pub(crate) struct Opened {
    pub source: Source,
    pub seen: SeenNames,
    pub cache_limit: AtomicUsize,
    /// Each warning is taken once; its chunk stays listed so that decoding it again says nothing.
    damaged: Mutex<BTreeMap<ChunkCoord, Option<String>>>,
}

pub(crate) struct Base {
    pub file: Arc<Opened>,
    definitions: Definitions,
    /// The chunks of a file that was read whole.
    resident: FxHashMap<ChunkCoord, Arc<Chunk>>,
    /// The chunks of a save.
    cache: ChunkCache,
}

impl Base {
    pub fn new(source: Source) -> Self {
        let cache_limit = AtomicUsize::new(DEFAULT_CACHE_BYTES);
        let file = Opened { source, seen: SeenNames::default(), cache_limit, damaged: Mutex::default() };
        let base = Self::view(Arc::new(file), &Definitions::default());
        base.resident.values().for_each(|chunk| base.file.note_names(chunk));
        base
    }

    /// The file's chunks under some definitions.
    pub fn view(file: Arc<Opened>, definitions: &Definitions) -> Self {
        let shaped =
            |chunk: &Arc<Chunk>| chunk.redefined(definitions).map_or_else(|| chunk.clone(), Arc::new);
        let resident = match &file.source {
            Source::Whole(whole) => whole.chunks().iter().map(|(at, chunk)| (*at, shaped(chunk))).collect(),
            Source::Save(_) => FxHashMap::default(),
        };
        Self { file, definitions: definitions.clone(), resident, cache: ChunkCache::new() }
    }

    pub fn chunk(&self, at: ChunkCoord) -> Option<Arc<Chunk>> {
        let Some(save) = self.file.save() else { return self.resident.get(&at).cloned() };
        if !save.lists(at) {
            return None;
        }
        self.cache.get_or_decode(at, self.file.cache_limit.load(Ordering::Relaxed), || self.decode(save, at))
    }

    pub fn chunk_if_ready(&self, at: ChunkCoord) -> Option<Option<Arc<Chunk>>> {
        match self.file.save() {
            None => Some(self.resident.get(&at).cloned()),
            Some(save) if save.known_absent(at) => Some(None),
            Some(_) => self.cache.get(at),
        }
    }

    /// False only where there is certainly no block. It may read a region's index, but decodes nothing.
    pub fn may_have_blocks(&self, at: ChunkCoord) -> bool {
        self.file.save().map_or_else(|| self.resident.contains_key(&at), |save| save.lists(at))
    }

    /// Every chunk that the file has an entry for, in no order.
    pub fn listed(&self) -> Vec<ChunkCoord> {
        self.file
            .save()
            .map_or_else(|| self.resident.keys().copied().collect(), |save| save.chunks().collect())
    }

    /// Whether some of the file's blocks may not have been read yet.
    pub fn is_on_demand(&self) -> bool {
        self.file.save().is_some()
    }

    pub fn bytes(&self) -> usize {
        self.cache.bytes() + self.resident.values().map(|chunk| chunk.bytes()).sum::<usize>()
    }

    fn decode(&self, save: &Save, at: ChunkCoord) -> Option<Arc<Chunk>> {
        let chunk = save.decode(at).unwrap_or_else(|reason| {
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
        let mut warnings = self.save().map_or_else(Vec::new, Save::take_warnings);
        warnings.extend(self.damaged.lock().values_mut().filter_map(Option::take));
        warnings
    }

    fn save(&self) -> Option<&Save> {
        match &self.source {
            Source::Save(save) => Some(save),
            Source::Whole(_) => None,
        }
    }

    fn note_names(&self, chunk: &Chunk) {
        chunk.palettes().filter(|block| !block.is_shared()).for_each(|block| self.seen.note(&block.name));
    }
}
