//! What a world holds, in figures.

use std::sync::Arc;

use crate::coords::{BlockBox, ChunkCoord};
use crate::{MissingChunks, World};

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

/// The file under a world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileInfo {
    /// Such as `Anvil` or `Sponge schematic 3`.
    pub format: String,
    /// Minecraft's number for the release that wrote it.
    pub data_version: Option<i32>,
    /// Its size on disk.
    pub bytes: u64,
    /// The chunks that it lists, finished or not.
    pub chunks: usize,
    /// The space that it covers. A save's height is that of its release's overworld.
    pub bounds: Option<BlockBox>,
    /// The other dimensions of a save, as folders that can be opened.
    pub other_dimensions: Vec<std::path::PathBuf>,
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
        let world = &self.0;
        let (parts, models) = (world.parts.given.size(), world.parts.models.size());
        let (links, definitions) = (world.links.all.size(), world.definitions.len());
        let bytes = world.written_bytes + (parts + models + links + definitions) * ITEM_BYTES;
        Counts { chunks: world.written_chunks, parts, models, links, definitions, bytes }
    }

    /// The memory that the file's decoded chunks hold.
    pub fn decoded_bytes(&self) -> usize {
        self.0.base.as_ref().map_or(0, |base| base.bytes())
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
        let mut chunks = self.0.base.as_ref().map_or_else(Vec::new, |base| base.listed());
        chunks.retain(|at| !self.0.written.contains_key(at));
        chunks
            .extend(self.0.written.iter().filter(|(_, written)| written.chunk.is_some()).map(|(at, _)| *at));
        chunks.sort_unstable();
        chunks
    }

    /// A box round the file, the written sections and the parts. It visits each written chunk.
    pub fn bounds(&self) -> Option<BlockBox> {
        let file = self.0.base.as_ref().and_then(|base| base.source.info().bounds);
        let written = self.0.written.iter().filter_map(|(at, written)| written.chunk.as_ref()?.bounds(*at));
        let parts = self.0.parts.placed.values().map(|part| part.bounds());
        file.into_iter().chain(written).chain(parts).reduce(BlockBox::union)
    }

    pub fn info(&self) -> Info {
        let mut unknown_blocks = self.0.seen.sorted();
        unknown_blocks.extend(self.0.base.iter().flat_map(|base| base.file.seen.sorted()));
        unknown_blocks.retain(|name| !self.0.definitions.has(name));
        unknown_blocks.sort();
        unknown_blocks.dedup();
        Info {
            file: self.0.base.as_ref().map(|base| base.source.info()),
            missing_chunks: self.0.missing,
            counts: self.counts(),
            bounds: self.bounds(),
            unknown_blocks,
        }
    }
}
