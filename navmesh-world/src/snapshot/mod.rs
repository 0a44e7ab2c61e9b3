//! A snapshot: the content of a world at one revision, which is a backing file and all that was written over it.
//!
//! Everything in it is shared or persistent, so a write clones the snapshot for nothing and changes the clone.

pub(crate) mod edit_mask;
pub(crate) mod links;
pub(crate) mod parts;
pub(crate) mod scan;

use std::sync::Arc;

use self::edit_mask::EditMask;
use self::links::Links;
use self::parts::Parts;
use crate::block::{self, Definitions, SeenNames};
use crate::chunk::{Chunk, MissingChunks};
use crate::coords::ChunkCoord;
use crate::file::BackingFile;
use crate::persistent::HashTrie;
use crate::stamps::{self, MAX_DIRTY_TILES, StampMap};

/// What a [`World`](crate::World) points to.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub revision: u64,
    /// Shared with all snapshots that are derived from this one, and with no other world.
    pub lineage: u64,
    pub missing: MissingChunks,
    pub file: Option<Arc<BackingFile>>,
    /// These hide the file's chunks.
    pub written: HashTrie<ChunkCoord, WrittenChunk>,
    /// How many of `written` hold a chunk, and the memory that they all take.
    pub written_chunks: usize,
    pub written_bytes: usize,
    pub definitions: Definitions,
    /// The names outside Minecraft's table that writes have placed.
    pub seen: Arc<SeenNames>,
    /// The labels that writes have given to parts, models and links.
    pub seen_labels: Arc<SeenNames>,
    pub parts: Parts,
    pub links: Links,
    pub stamps: StampMap,
}

/// A chunk that was sent or edited, or (`None`) a file's chunk that was deleted.
#[derive(Clone)]
pub(crate) struct WrittenChunk {
    pub chunk: Option<Arc<Chunk>>,
    /// The sender's name for this version of the chunk.
    pub tag: Option<Arc<str>>,
    /// Present if only edits have written the chunk, over a file.
    pub edit_mask: Option<EditMask>,
}

impl WrittenChunk {
    fn bytes(&self) -> usize {
        128 + self.chunk.as_deref().map_or(0, Chunk::bytes)
            + self.tag.as_deref().map_or(0, str::len)
            + self.edit_mask.as_ref().map_or(0, EditMask::bytes)
    }
}

impl Snapshot {
    pub fn new(missing: MissingChunks, file: Option<BackingFile>) -> Self {
        Self {
            revision: 0,
            lineage: stamps::fresh(),
            missing,
            file: file.map(Arc::new),
            written: HashTrie::default(),
            written_chunks: 0,
            written_bytes: 0,
            definitions: Definitions::default(),
            seen: Arc::default(),
            seen_labels: Arc::default(),
            parts: Parts::default(),
            links: Links::default(),
            stamps: StampMap::new(),
        }
    }

    /// The chunk that was written or is in the file.
    pub fn sent(&self, at: ChunkCoord) -> Option<Arc<Chunk>> {
        match self.written.get(&at) {
            Some(written) => self.visible_chunk(written),
            None => self.file.as_ref()?.chunk(at),
        }
    }

    /// Every chunk that was written or that the file lists, sorted. Unfinished and damaged ones are among them.
    pub fn chunk_coords(&self) -> Vec<ChunkCoord> {
        let mut chunks = self.file.as_ref().map_or_else(Vec::new, |file| file.listed());
        chunks.retain(|at| !self.written.contains_key(at));
        chunks.extend(self.written.iter().filter(|(_, written)| written.chunk.is_some()).map(|(at, _)| *at));
        chunks.sort_unstable();
        chunks
    }

    /// What readers see of a written chunk. Edits over a chunk that a save lacks stay hidden until the save has it,
    /// unless such a chunk counts as air.
    pub fn visible_chunk(&self, written: &WrittenChunk) -> Option<Arc<Chunk>> {
        let file_lacks_chunk = written.edit_mask.as_ref().is_some_and(|edit_mask| edit_mask.file_lacks_chunk);
        written.chunk.clone().filter(|_| !file_lacks_chunk || self.missing == MissingChunks::Air)
    }

    /// Stamps outlive what was deleted or moved away. Starting afresh bounds them, but rebuilds every tile.
    pub fn bound_stamps(&mut self) {
        if self.stamps.len() > 4 * (MAX_DIRTY_TILES + self.written.size() + self.parts.placed.size()) {
            self.stamps = StampMap::new();
        }
    }

    /// What a reader finds, given what was sent.
    pub fn or_missing(&self, sent: Option<Arc<Chunk>>) -> Option<Arc<Chunk>> {
        sent.or_else(|| (self.missing == MissingChunks::Air).then(|| Chunk::empty().clone()))
    }

    /// Puts a written chunk in place, and keeps the counts.
    pub fn store(&mut self, at: ChunkCoord, new: WrittenChunk) {
        if let Some(old) = self.written.get(&at) {
            self.written_chunks -= usize::from(old.chunk.is_some());
            self.written_bytes -= old.bytes();
        }
        if new.chunk.is_none() && self.file.is_none() {
            self.written.remove_mut(&at);
            return;
        }
        self.written_chunks += usize::from(new.chunk.is_some());
        self.written_bytes += new.bytes();
        self.written.insert_mut(at, new);
    }

    /// False if no block that was placed or that the file holds has this label.
    pub fn may_name_block(&self, label: &str) -> bool {
        // A mod's block may lie in a chunk that has not been decoded, and answers must not depend on that.
        let in_file = |file: &Arc<BackingFile>| {
            file.is_on_demand() && label.contains(':') || file.shared.seen.may_hold(label)
        };
        block::is_minecraft_name(label)
            || self.seen.may_hold(label)
            || self.file.as_ref().is_some_and(in_file)
    }
}
