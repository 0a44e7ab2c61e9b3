//! Watched paths: kept paths that are validated again, incrementally, when an edit comes near them.
//!
//! A write looks up the stretches near it in the spatial [`index`], and makes their [`verdicts`] stale. Their paths are
//! then dirty, and wait in a queue in the [`state`]. A [`check`] sweeps the body along the stale stretches alone, and
//! records what has changed as [`events`].

mod check;
mod events;
mod index;
mod internal;
mod state;
#[cfg(test)]
mod tests;
mod verdicts;

use std::sync::Arc;
use std::time::{Duration, Instant};

use navmesh_query::{Options, Path, Status, Waypoint};
use navmesh_world::internal::Changed;
use navmesh_world::{Applied, World};
use parking_lot::Mutex;

pub use events::{Event, EventKind, Events};
use state::{Kept, State};

/// Names a kept path. A [`Watchlist`] never gives one out twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathId(u64);

/// Bounds on what a [`Watchlist`] holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WatchLimits {
    /// Kept paths.
    pub paths: usize,
    /// The waypoints of all paths together. Each label in a path's costs counts as one, or more if it is long.
    pub waypoints: usize,
    /// Events retained for readers.
    pub events: usize,
    /// How long a path lives untouched. Every call that names it touches it.
    pub lifetime: Duration,
}

impl Default for WatchLimits {
    fn default() -> Self {
        Self { paths: 32_768, waypoints: 8_388_608, events: 65_536, lifetime: Duration::from_secs(600) }
    }
}

/// Why a [`Watchlist`] refused a call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WatchError {
    /// The path was removed, or has expired.
    #[error("the path was deleted, or has expired")]
    NoSuchPath,
    /// One of the [`WatchLimits`] has been reached.
    #[error("the world keeps its limit of {limit} {what}; delete paths that are not needed")]
    #[non_exhaustive]
    Full {
        /// What there is too much of.
        what: &'static str,
        /// How many there may be.
        limit: usize,
    },
    /// The path has no such waypoint.
    #[error("index is {index}, but the path has {waypoints} waypoints, counted from 0")]
    #[non_exhaustive]
    NoSuchWaypoint {
        /// The index that was given.
        index: usize,
        /// How many there are.
        waypoints: usize,
    },
}

/// A kept path as it stands. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeptPath {
    /// Who walks it.
    pub options: Arc<Options>,
    /// `None` until it has been computed.
    pub status: Option<Status>,
    /// The start comes first.
    pub waypoints: Arc<[Waypoint]>,
    /// The first blocked waypoint after `progress`, as of the last check.
    pub blocked: Option<usize>,
    /// Only the stretches from this waypoint on are watched.
    pub progress: usize,
    /// How many times it has been computed.
    pub computed: u64,
}

/// The kept paths of one world. Threads may share it: no lock is held while a path is checked.
///
/// Tell it of each write with [`world_changed`](Self::world_changed), then call [`check`](Self::check) until
/// it [`is_settled`](Self::is_settled), and read the [`events`](Self::events).
pub struct Watchlist {
    state: Mutex<State>,
    /// Held during a check, so that a path's events keep the order of the revisions.
    checking: Mutex<()>,
}

impl Watchlist {
    /// No paths yet.
    pub fn new(world: &World, limits: WatchLimits) -> Self {
        Self { state: Mutex::new(State::new(world, limits)), checking: Mutex::new(()) }
    }

    /// How many paths it keeps.
    pub fn count(&self) -> usize {
        self.state.lock().paths.len()
    }

    /// Adds a path that has no waypoints yet.
    pub fn create(&self, options: Options) -> Result<PathId, WatchError> {
        self.state.lock().create(options)
    }

    /// The path as it stands.
    pub fn get(&self, id: PathId) -> Result<KeptPath, WatchError> {
        Ok(self.state.lock().touch(id)?.path.clone())
    }

    /// Replaces a path's waypoints with some that were computed at `revision`, and starts its watch over.
    /// No event tells of this.
    pub fn keep(&self, id: PathId, path: &Path, revision: u64) -> Result<(), WatchError> {
        let waypoints = path.waypoints.as_slice().into();
        self.state.lock().keep(id, path.status, waypoints, revision)
    }

    /// Watches only the stretches from the waypoint `index` on.
    pub fn progress(&self, id: PathId, index: usize) -> Result<(), WatchError> {
        let mut state = self.state.lock();
        let is_in_check = state.in_check == Some(id);
        let Kept { path, verdicts, .. } = state.touch(id)?;
        if index >= path.waypoints.len() {
            return Err(WatchError::NoSuchWaypoint { index, waypoints: path.waypoints.len() });
        }
        let before = std::mem::replace(&mut path.progress, index);
        let may_differ = is_in_check
            || path.blocked.is_some_and(|blocked| blocked <= index)
            || !verdicts.is_clear(index + 1);
        if index < before || index > before && may_differ {
            state.mark_dirty(id);
        }
        Ok(())
    }

    /// Removes a path, and gives it as it stood. No event tells of this.
    pub fn remove(&self, id: PathId) -> Result<KeptPath, WatchError> {
        self.state.lock().remove(id).ok_or(WatchError::NoSuchPath)
    }

    /// Notes a write, which made `world`. It costs only the paths near the change. Give every write, in order.
    pub fn world_changed(&self, world: &World, applied: &Applied) {
        self.state.lock().advance(world, &applied.changed);
    }

    /// Notes that anything may have changed.
    pub fn world_replaced(&self, world: &World) {
        self.state.lock().advance(world, &Changed::Everything);
    }

    /// Whether every path has been checked against every change near it.
    pub fn is_settled(&self) -> bool {
        let state = self.state.lock();
        state.dirty_queue.is_empty() && state.in_check.is_none()
    }

    /// Removes the paths whose lifetime is over at `now`, and says when to call again, if any is left.
    pub fn expire(&self, now: Instant) -> Option<Instant> {
        self.state.lock().expire(now)
    }

    /// The events after the one numbered `seen`, or a reset if those are gone or `seen` is in the future.
    pub fn events(&self, seen: u64) -> Events {
        let state = self.state.lock();
        state.events.after(seen, state.world.revision())
    }
}
