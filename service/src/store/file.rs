//! Noticing that a world's file has changed. Requests drive the looks, so an idle server takes none.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use navmesh_world::{MissingChunks, OpenError, World};
use parking_lot::Mutex;

use super::checkpoint::State;
use super::log::{Found, LogError, Mark, Origin};
use super::{Hosted, Shared, contended};
use crate::problem::Problem;
use crate::wire::excerpt;

/// The least time between two looks, in milliseconds.
const INTERVAL: u64 = 500;
/// A request waits for its look only if that is this much overdue: steady traffic never waits, and the first
/// request after a pause is not answered from a stale file.
const PAUSE: u64 = 100;
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct FileWatch {
    since: Instant,
    /// Milliseconds from `since` to the last look.
    looked: AtomicU64,
    /// Held during a look. It keeps the last failure, which is logged once.
    failure: Mutex<Option<String>>,
    /// Set when a replica's file has changed, until it is known to have the log's fingerprint.
    in_doubt: AtomicBool,
}

impl FileWatch {
    pub fn new() -> Self {
        let (looked, failure, in_doubt) = Default::default();
        Self { since: Instant::now(), looked, failure, in_doubt }
    }
}

impl Hosted {
    /// Opens the world's file again if a look is due and finds it changed.
    pub async fn look_at_file(self: &Arc<Self>, now: Instant) {
        let file = &self.file;
        let (now, last) =
            (now.duration_since(file.since).as_millis() as u64, file.looked.load(Ordering::Relaxed));
        if now < last + INTERVAL
            || file.looked.compare_exchange(last, now, Ordering::Relaxed, Ordering::Relaxed).is_err()
            || self.now().world.path().is_none()
        {
            return;
        }
        let hosted = self.clone();
        let look = tokio::task::spawn_blocking(move || hosted.reopen_if_changed());
        if now > last + INTERVAL + PAUSE {
            let _ = tokio::time::timeout(PATIENCE, look).await;
        }
    }

    /// Logs what has been found wrong with the file since the last call.
    pub fn log_file_warnings(&self) {
        for warning in self.now().world.take_warnings() {
            tracing::warn!(world = self.name, warning, "the world's file is damaged");
        }
    }

    fn reopen_if_changed(&self) {
        let Some(mut failure) = self.file.failure.try_lock() else { return };
        self.log_file_warnings();
        let world = self.now().world;
        let Some(path) = world.path().filter(|_| world.file_has_changed()) else { return };
        if self.shared.is_replica() {
            self.file.in_doubt.store(true, Ordering::Relaxed);
            self.catch_up(&mut self.pen.lock()).ok();
            return;
        }
        let opened = self.shared.open_file(&self.name, path).map_err(|error| error.to_string());
        let outcome = opened.and_then(|opened| self.rebase(&opened).map_err(|problem| problem.detail));
        match &outcome {
            Ok(epoch) => {
                tracing::info!(world = self.name, %epoch, "the world's file changed, and was opened again")
            }
            Err(error) if failure.as_ref() == Some(error) => {}
            Err(error) => {
                tracing::warn!(world = self.name, error, "the world's file changed, and cannot be opened")
            }
        }
        *failure = outcome.err();
    }

    /// Puts all that was written over a file that has been opened again, and gives the new epoch.
    fn rebase(&self, opened: &World) -> Result<Mark, Problem> {
        let mut state = self.pen.lock();
        self.check_usable()?;
        let found = self.shared.log.as_ref().map_or(Ok(Found::Nothing), |log| log.head(&self.name))?;
        let next = State::starting(state.world.rebased_on(opened), state.at.generation + 1);
        if !self.shared.begin(&self.name, &found, &next)? {
            return Err(contended().into());
        }
        self.replace(&mut state, next);
        Ok(state.at.epoch)
    }

    /// A replica never takes a changed file on its own, for the others would not have it.
    pub(super) fn check_file(&self, state: &mut State) -> Result<(), LogError> {
        if self.file.in_doubt.load(Ordering::Relaxed) {
            let base = self.shared.base(&self.name, &state.origin)?;
            let world = state.world.rebased_on(&base).with_revision(state.at.revision);
            self.replace(state, State { world, ..state.clone() });
            self.file.in_doubt.store(false, Ordering::Relaxed);
        }
        Ok(())
    }
}

impl Shared {
    pub(super) fn open_file(&self, name: &str, path: &Path) -> Result<World, OpenError> {
        let opened = World::open(path)?;
        opened.set_chunk_cache_bytes(self.bounds.chunk_cache_size);
        self.files.lock().insert(name.into(), opened.clone());
        Ok(opened)
    }

    /// What a checkpoint with this origin is applied to.
    pub(super) fn base(&self, name: &str, origin: &Origin) -> Result<World, LogError> {
        if origin.fingerprint().is_none() {
            return Ok(World::new(MissingChunks::Unknown));
        }
        let mut file = self.files.lock().get(name).cloned();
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

pub(super) fn differs(name: &str, file: Option<&World>, origin: &Origin) -> LogError {
    let describe = |fingerprint: Option<u64>| match fingerprint {
        Some(fingerprint) => format!("a file with the fingerprint {}", Mark(fingerprint)),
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
