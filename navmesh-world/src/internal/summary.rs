//! What a world holds, in figures, for the service's quotas and descriptions.

use std::sync::Arc;

use crate::chunk::MissingChunks;
use crate::coords::{BlockBox, ChunkCoord};
use crate::import::FileInfo;
use crate::world::World;

/// About what a part, model, link or definition takes, with its place in the indexes.
const ITEM_BYTES: usize = 1024;

/// What has been written over the file. Reading it costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Chunks sent or edited.
    pub chunks: usize,
    pub parts: usize,
    pub models: usize,
    pub links: usize,
    pub definitions: usize,
    /// An estimate of the memory that all of these hold.
    pub bytes: usize,
}

/// A summary for people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Info {
    pub file: Option<FileInfo>,
    pub missing_chunks: MissingChunks,
    pub counts: Counts,
    pub bounds: Option<BlockBox>,
    /// The names met so far that are neither Minecraft's nor defined, sorted.
    pub unknown_blocks: Vec<Arc<str>>,
}

#[doc(hidden)]
impl World {
    pub fn counts(&self) -> Counts {
        let snapshot = &self.0;
        let parts = snapshot.parts.given.size();
        let models = snapshot.parts.models.size();
        let links = snapshot.links.all.size();
        let definitions = snapshot.definitions.len();
        let bytes = snapshot.written_bytes + (parts + models + links + definitions) * ITEM_BYTES;
        Counts { chunks: snapshot.written_chunks, parts, models, links, definitions, bytes }
    }

    /// The memory that the file's decoded chunks hold.
    pub fn decoded_bytes(&self) -> usize {
        self.0.file.as_ref().map_or(0, |file| file.bytes())
    }

    /// The chunks sent or edited, with their tags, sorted.
    pub fn written_chunks(&self) -> Vec<(ChunkCoord, Option<Arc<str>>)> {
        let sent = self.0.written.iter().filter(|(_, written)| written.chunk.is_some());
        let mut chunks: Vec<_> = sent.map(|(at, written)| (*at, written.tag.clone())).collect();
        chunks.sort_unstable_by_key(|(at, _)| *at);
        chunks
    }

    /// Every chunk that was written or that the file lists, sorted. Unfinished and damaged ones are among them.
    pub fn chunk_coords(&self) -> Vec<ChunkCoord> {
        self.0.chunk_coords()
    }

    /// A box round the file, the written sections and the parts. It visits each written chunk.
    pub fn bounds(&self) -> Option<BlockBox> {
        let file = self.0.file.as_ref().and_then(|file| file.source.info().bounds);
        let written = self.0.written.iter().filter_map(|(at, written)| written.chunk.as_ref()?.bounds(*at));
        let parts = self.0.parts.placed.values().map(|part| part.bounds());
        file.into_iter().chain(written).chain(parts).reduce(BlockBox::union)
    }

    pub fn info(&self) -> Info {
        let mut unknown_blocks = self.0.seen.sorted();
        unknown_blocks.extend(self.0.file.iter().flat_map(|file| file.shared.seen.sorted()));
        unknown_blocks.retain(|name| !self.0.definitions.has(name));
        unknown_blocks.sort();
        unknown_blocks.dedup();
        Info {
            file: self.0.file.as_ref().map(|file| file.source.info()),
            missing_chunks: self.0.missing,
            counts: self.counts(),
            bounds: self.bounds(),
            unknown_blocks,
        }
    }
}
