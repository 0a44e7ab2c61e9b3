//! Polls a world's file for changes. Requests drive the polls, so an idle server makes none.
//!
//! A save that a game is writing is followed chunk by chunk (`live_save`). Any other file is opened again,
//! under a new epoch.

use std::convert::Infallible;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use navmesh_world::World;
use parking_lot::Mutex;

use super::hosted::HostedWorld;
use crate::error::Problem;
use crate::storage::checkpoint::WorldState;
use crate::storage::ids::Epoch;
use crate::storage::log::{HeadLookup, LogError, contended};

/// The least time between two polls.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A request waits for its poll only if that is this much overdue. So steady traffic never waits, and the
/// first request after a pause is not answered from a stale file.
const OVERDUE: Duration = Duration::from_millis(100);
/// The longest that a request waits for its poll.
const MAX_POLL_WAIT: Duration = Duration::from_secs(1);

pub(super) struct FileWatch {
    since: Instant,
    /// Milliseconds from `since` to the start of the last poll.
    last_poll_ms: AtomicU64,
    /// Whether a poll is about to start. One is enough for all requests until it does.
    is_scheduled: AtomicBool,
    /// Held during a poll. It keeps the last failure, which is logged once.
    pub poll_lock: Mutex<Option<String>>,
    /// Set when a replica's file has changed, until it is known to have the log's fingerprint.
    is_unverified: AtomicBool,
}

impl FileWatch {
    pub fn new() -> Self {
        Self {
            since: Instant::now(),
            last_poll_ms: AtomicU64::new(0),
            is_scheduled: AtomicBool::new(false),
            poll_lock: Mutex::new(None),
            is_unverified: AtomicBool::new(false),
        }
    }
}

impl HostedWorld {
    /// Schedules a poll of the world's file: now if one is due, and else for when it is.
    pub async fn poll_file(self: &Arc<Self>, now: Instant) {
        let file = &self.file;
        if file.is_scheduled.load(Ordering::Acquire)
            || self.snapshot().world.path().is_none()
            || file.is_scheduled.swap(true, Ordering::AcqRel)
        {
            return;
        }
        let due =
            file.since + Duration::from_millis(file.last_poll_ms.load(Ordering::Relaxed)) + POLL_INTERVAL;
        let is_overdue = now > due + OVERDUE && !file.poll_lock.is_locked();
        let hosted = self.clone();
        let poll = tokio::spawn(async move {
            if now < due {
                tokio::time::sleep_until(due.into()).await;
            }
            tokio::task::spawn_blocking(move || hosted.poll()).await
        });
        if is_overdue {
            let _ = tokio::time::timeout(MAX_POLL_WAIT, poll).await;
        }
    }

    /// Polls as steady requests would, on behalf of one request that waits long.
    pub async fn keep_polling_file(self: &Arc<Self>) -> Infallible {
        while self.snapshot().world.path().is_some() {
            tokio::time::sleep(POLL_INTERVAL / 2).await;
            self.poll_file(Instant::now()).await;
        }
        std::future::pending().await
    }

    /// Logs what has been found wrong with the file since the last call.
    pub fn log_file_warnings(&self) {
        for warning in self.snapshot().world.take_warnings() {
            tracing::warn!(world = self.name, warning, "not all of the world's file can be used");
        }
    }

    fn poll(self: &Arc<Self>) {
        let file = &self.file;
        let mut last_failure = file.poll_lock.lock();
        file.last_poll_ms.store(file.since.elapsed().as_millis() as u64, Ordering::Relaxed);
        file.is_scheduled.store(false, Ordering::Release);
        if self.is_retired() {
            return;
        }
        let (outcome, fault) = match self.snapshot().world.follows_save() {
            true => (self.follow_save().map_err(|problem| problem.detail), "cannot be followed"),
            false => (self.reopen_if_changed(), "cannot be opened"),
        };
        self.log_file_warnings();
        if let Err(error) = &outcome
            && last_failure.as_ref() != Some(error)
        {
            tracing::warn!(world = self.name, error, "the world's file changed, and {fault}");
        }
        *last_failure = outcome.err();
    }

    fn reopen_if_changed(&self) -> Result<(), String> {
        let world = self.snapshot().world;
        let Some(path) = world.path().filter(|_| world.file_has_changed()) else { return Ok(()) };
        self.log_file_warnings();
        if self.shared.is_replica() {
            self.file.is_unverified.store(true, Ordering::Relaxed);
            self.catch_up(&mut self.write_state.lock()).ok();
            return Ok(());
        }
        let opened = self.shared.open_file(&self.name, path).map_err(|error| error.to_string())?;
        let epoch = self.rebase(&opened).map_err(|problem| problem.detail)?;
        tracing::info!(world = self.name, %epoch, "the world's file changed, and was opened again");
        Ok(())
    }

    /// Puts all that was written over a file that has been opened again, and gives the new epoch.
    fn rebase(&self, opened: &World) -> Result<Epoch, Problem> {
        let mut state = self.write_state.lock();
        self.check_usable()?;
        let found = self.shared.log.as_ref().map_or(Ok(HeadLookup::Nothing), |log| log.head(&self.name))?;
        let next = WorldState::new_epoch(state.world.rebased_on(opened), state.at.generation + 1);
        if !self.shared.begin_epoch(&self.name, &found, &next)? {
            return Err(contended().into());
        }
        self.replace(&mut state, next);
        Ok(state.at.epoch)
    }

    /// After a replica's file has changed, checks that it is the one that the log names. A replica never
    /// takes a changed file on its own, for the others would not have it.
    pub(super) fn check_file(&self, state: &mut WorldState) -> Result<(), LogError> {
        if self.file.is_unverified.load(Ordering::Relaxed) {
            let base = self.shared.base_world(&self.name, &state.origin)?;
            let world = state.world.rebased_on(&base).with_revision(state.at.revision);
            self.replace(state, WorldState { world, ..state.clone() });
            self.file.is_unverified.store(false, Ordering::Relaxed);
        }
        Ok(())
    }
}
