//! [`World`], with every method that a game may rely on. Those for voxnav's other crates are in `internal/`.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::chunk::MissingChunks;
use crate::error::{OpenError, WriteError};
use crate::file::BackingFile;
use crate::import::Source;
use crate::snapshot::Snapshot;
use crate::write::{Applied, Write, apply};

/// A world at one revision. It never changes, and is cheap to clone and to share between threads.
#[derive(Clone)]
pub struct World(pub(crate) Arc<Snapshot>);

impl World {
    /// An empty world, at revision 0.
    pub fn new(missing_chunks: MissingChunks) -> Self {
        Self(Arc::new(Snapshot::new(missing_chunks, None)))
    }

    /// Opens a save folder, a region folder or file, or any other supported file, recognised by content.
    /// The file is never written. A save's chunks are read when they are first needed, and those that it
    /// lacks are [`MissingChunks::Unknown`]; all round any other file is [`MissingChunks::Air`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let file = BackingFile::new(Source::open(path.as_ref())?);
        let missing = if file.is_on_demand() { MissingChunks::Unknown } else { MissingChunks::Air };
        Ok(Self(Arc::new(Snapshot::new(missing, Some(file)))))
    }

    /// The world after a write, one revision on. This world stays as it is, and the two share whatever the
    /// write left alone.
    pub fn apply(&self, write: &Write) -> Result<(World, Applied), WriteError> {
        let (next, applied) = apply::apply(&self.0, write)?;
        Ok((Self(Arc::new(next)), applied))
    }

    /// How many writes have been applied.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }
}

impl fmt::Debug for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("World")
            .field("revision", &self.0.revision)
            .field("path", &self.0.file.as_ref().map(|file| file.source.path()))
            .finish_non_exhaustive()
    }
}
