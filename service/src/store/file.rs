//! Noticing that a world's file has changed. Requests drive the looks, so an idle server takes none.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use navmesh_world::World;
use parking_lot::Mutex;

use super::Hosted;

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
}

impl FileWatch {
    pub fn new() -> Self {
        Self { since: Instant::now(), looked: AtomicU64::new(0), failure: Mutex::new(None) }
    }
}

impl Hosted {
    /// Opens the world's file again if a look is due and finds it changed.
    pub async fn look_at_file(self: &Arc<Self>, now: Instant) {
        let Some(file) = &self.file else { return };
        let (now, last) =
            (now.duration_since(file.since).as_millis() as u64, file.looked.load(Ordering::Relaxed));
        if now < last + INTERVAL
            || file.looked.compare_exchange(last, now, Ordering::Relaxed, Ordering::Relaxed).is_err()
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
        let Some(mut failure) = self.file.as_ref().and_then(|file| file.failure.try_lock()) else { return };
        self.log_file_warnings();
        let world = self.now().world;
        let Some(path) = world.path().filter(|_| world.file_has_changed()) else { return };
        let opened = World::open(path).map_err(|error| error.to_string());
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
}
