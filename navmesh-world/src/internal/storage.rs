//! Writes as bytes and a world as writes, for the service's log, checkpoints and replicas.

use std::sync::Arc;

use crate::error::DecodeError;
use crate::snapshot::Snapshot;
use crate::world::World;
use crate::write::{Write, encoding, export};

#[doc(hidden)]
impl Write {
    pub fn encode(&self) -> Vec<u8> {
        encoding::encode(self)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        encoding::decode(bytes)
    }
}

#[doc(hidden)]
impl World {
    /// Writes that, applied in order to this world's file (or to a new world, if it has none), give this
    /// content. There is at least one, and chunks are converted as the iterator reaches them.
    pub fn export(&self) -> impl Iterator<Item = Write> + Send + use<> {
        export::writes_over_file(self.0.clone())
    }

    /// The same content, to try writes on. The names of their blocks do not count as met in this world.
    pub fn scratch_copy(&self) -> Self {
        Self(Arc::new(Snapshot { seen: Arc::new(self.0.seen.copy()), ..Snapshot::clone(&self.0) }))
    }

    /// The same content under another revision.
    pub fn with_revision(&self, revision: u64) -> Self {
        Self(Arc::new(Snapshot { revision, ..Snapshot::clone(&self.0) }))
    }
}
