//! Files that hold a world, recognised by their content.

use std::path::Path;
use std::sync::Arc;

use crate::OpenError;
use crate::chunk::Chunk;
use crate::coords::ChunkCoord;
use crate::summary::FileInfo;

/// An open file. Its blocks are Minecraft's, or full cubes: a world's definitions are applied later.
pub(crate) trait Source: Send + Sync {
    fn path(&self) -> &Path;

    /// All its chunks, if it was read whole.
    fn resident(&self) -> Option<&[(ChunkCoord, Arc<Chunk>)]>;

    /// Reads one chunk; `None` if it is absent or unfinished. The error says how it is damaged.
    fn decode(&self, at: ChunkCoord) -> Result<Option<Chunk>, String>;

    /// Whether it has an entry for a chunk. This may read an index, but no chunk.
    fn lists(&self, at: ChunkCoord) -> bool;

    /// Whether a chunk is known to be absent without reading anything.
    fn known_absent(&self, at: ChunkCoord) -> bool;

    /// Every chunk that it has an entry for, sorted.
    fn listed(&self) -> Vec<ChunkCoord>;

    fn info(&self) -> FileInfo;

    fn fingerprint(&self) -> u64;

    fn has_changed(&self) -> bool;

    fn take_warnings(&self) -> Vec<String>;
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Source>, OpenError> {
    Err(OpenError::Unsupported { path: path.into(), reason: "this is not a known format".into() })
}

/// Reads a chunk's Anvil NBT; `None` if it is unfinished.
pub(crate) fn chunk_from_nbt(_bytes: &[u8], _at: ChunkCoord) -> Result<Option<Chunk>, String> {
    Err("this is not a known format".into())
}
