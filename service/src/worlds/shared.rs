//! What all hosted worlds share: the limits, the tile cache, the log, the quota and the files of `--world`.

use std::collections::BTreeMap;
use std::path::Path;

use navmesh_query::Navigator;
use navmesh_world::{MissingChunks, OpenError, World};
use parking_lot::Mutex;

use super::quota::Quota;
use crate::config::ServerLimits;
use crate::error::excerpt;
use crate::storage::checkpoint::WorldState;
use crate::storage::ids::Fingerprint;
use crate::storage::log::{FORMAT, Head, HeadLookup, Log, LogError, Origin};
use crate::storage::metrics::LogMetrics;

pub(super) struct Shared {
    pub limits: ServerLimits,
    pub navigator: Navigator,
    /// Without one, worlds last as long as the process.
    pub log: Option<Box<dyn Log>>,
    pub log_metrics: LogMetrics,
    /// `--checkpoint-after`.
    pub checkpoint_after: u64,
    /// The files of `--world`, with nothing written over them. Only their twins are served: the cache keeps the tiles of
    /// a snapshot for as long as that is held, and these are held for good.
    pub files: Mutex<BTreeMap<String, World>>,
    pub quota: Quota,
}

impl Shared {
    pub(super) fn is_replica(&self) -> bool {
        self.log.as_ref().is_some_and(|log| log.change_feed().is_some())
    }

    /// Makes `state` the start of a world's history, unless another replica has replaced `found` first.
    pub(super) fn begin_epoch(
        &self,
        name: &str,
        found: &HeadLookup,
        state: &WorldState,
    ) -> Result<bool, LogError> {
        let Some(log) = self.log.as_deref() else { return Ok(true) };
        let checkpoint = state.stage_checkpoint(log, name)?;
        let head = Head {
            format: FORMAT,
            at: state.at,
            origin: state.origin.clone(),
            checkpoint,
            weight: 0,
            renewed: None,
        };
        log.begin_epoch(name, found, &head)
    }

    /// Sets up a world that has just been opened. Replicas follow no save, since each would see it at other moments.
    pub(super) fn prepare_file(&self, opened: World) -> World {
        opened.set_chunk_cache_bytes(self.limits.chunk_cache_size);
        if self.is_replica() { opened } else { opened.following_save() }
    }

    pub(super) fn open_file(&self, name: &str, path: &Path) -> Result<World, OpenError> {
        let opened = self.prepare_file(World::open(path)?);
        self.files.lock().insert(name.into(), opened.twin());
        Ok(opened)
    }

    /// What a checkpoint with this origin is applied to.
    pub(super) fn base_world(&self, name: &str, origin: &Origin) -> Result<World, LogError> {
        if origin.fingerprint().is_none() {
            return Ok(World::new(MissingChunks::Unknown));
        }
        let mut file = self.files.lock().get(name).map(World::twin);
        if let Some(path) = file.as_ref().filter(|file| file.file_has_changed()).and_then(World::path) {
            let failed = |error| LogError::FileDiffers(format!("the file of {}: {error}", excerpt(name)));
            file = Some(self.open_file(name, path).map_err(failed)?);
        }
        match file {
            Some(file) if file.fingerprint() == origin.fingerprint() => Ok(file),
            other => Err(differs(name, other.as_ref(), origin)),
        }
    }
}

/// The error for a replica whose file is not the one that the log names.
pub(super) fn differs(name: &str, file: Option<&World>, origin: &Origin) -> LogError {
    let describe = |fingerprint: Option<u64>| match fingerprint {
        Some(fingerprint) => format!("a file with the fingerprint {}", Fingerprint(fingerprint)),
        None => "no file".into(),
    };
    LogError::FileDiffers(format!(
        "in the log the world {} has {}, but this replica has {}: give every replica the same --world file, \
         or start one with --adopt-files to change it",
        excerpt(name),
        describe(origin.fingerprint()),
        describe(file.and_then(World::fingerprint)),
    ))
}
