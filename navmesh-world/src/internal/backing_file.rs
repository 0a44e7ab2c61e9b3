//! The file under a world, for the service: opening it again once it has changed, or following a save that a game
//! is writing.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::file::history::ChunkHistory;
use crate::snapshot::Snapshot;
use crate::stamps::StampMap;
use crate::world::World;
use crate::write::Applied;
use crate::write::follow::{self, Rewrites};

#[doc(hidden)]
impl World {
    /// The path that was opened.
    pub fn path(&self) -> Option<&Path> {
        Some(self.0.file.as_ref()?.source.path())
    }

    /// A hash of the file's content (for a save, of its regions' sizes and indexes), the same for a copy
    /// on another machine.
    pub fn fingerprint(&self) -> Option<u64> {
        Some(self.0.file.as_ref()?.source.fingerprint())
    }

    /// Whether the names, sizes or times of the files differ from when they were opened, or a read failed
    /// for want of file descriptors. Either way the file should be opened again.
    pub fn file_has_changed(&self) -> bool {
        self.0.file.as_ref().is_some_and(|file| file.source.has_changed())
    }

    /// All that was written over this world, over `opened`'s file instead, at the next revision.
    pub fn rebased_on(&self, opened: &World) -> Self {
        let mut next = Snapshot::clone(&self.0);
        next.file = opened.0.file.as_ref().map(|new| Arc::new(new.view(&next.definitions)));
        if let (Some(old), Some(new)) = (&self.0.file, &next.file) {
            new.shared.cache_limit.store(old.shared.cache_limit.load(Ordering::Relaxed), Ordering::Relaxed);
        }
        next.reapply_all_edits();
        next.stamps = StampMap::new();
        next.revision += 1;
        Self(Arc::new(next))
    }

    /// Bounds the memory of a save's decoded chunks, for every snapshot over it. The default is 256 MiB.
    pub fn set_chunk_cache_bytes(&self, bytes: usize) {
        if let Some(file) = &self.0.file {
            file.shared.cache_limit.store(bytes, Ordering::Relaxed);
        }
    }

    /// Warnings about the file that have not been taken yet: why a save has no usable chunk, and each damaged chunk.
    pub fn take_warnings(&self) -> Vec<String> {
        self.0.file.as_ref().map_or_else(Vec::new, |file| file.take_warnings())
    }

    /// This world, remembering from now on what it reads of its save, so that [`World::rewrites`] works. It must
    /// have just been opened. A world without a save stays as it is.
    pub fn following_save(&self) -> Self {
        let mut next = Snapshot::clone(&self.0);
        if let Some(file) = next.file.as_mut().filter(|file| file.is_on_demand()) {
            Arc::make_mut(file).history = Some(ChunkHistory::new());
        }
        Self(Arc::new(next))
    }

    pub fn follows_save(&self) -> bool {
        self.0.followed().is_some()
    }

    /// Whether an evicted chunk was read again after the game had overwritten it. Answers from this world may then
    /// mix two states of the save, and must be worked out again after [`World::with_rewrites`].
    pub fn is_overtaken(&self) -> bool {
        self.0.followed().is_some_and(|(_, history)| history.has_losses())
    }

    /// Looks at the save's files. `None` means that no new revision is called for.
    pub fn rewrites(&self) -> Option<Rewrites> {
        follow::find_rewrites(&self.0)
    }

    /// The world with what the game has written, one revision on. `rewrites` may be from an earlier revision, but
    /// gives `None` if other rewrites have been taken in since.
    pub fn with_rewrites(&self, rewrites: &Rewrites) -> Option<(World, Applied)> {
        let (next, applied) = follow::apply_rewrites(&self.0, rewrites)?;
        Some((Self(Arc::new(next)), applied))
    }
}
