//! A world's kept paths: the library's `Watchlist`, and the background task that drives it. The task checks
//! paths again after an edit near them, expires unused ones, and otherwise sleeps.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use navmesh_agents::{PathId, WatchLimits, Watchlist};
use navmesh_query::{Limits, Navigator, Options};
use navmesh_world::World;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout_at};

use crate::config::ServerLimits;
use crate::error::{Code, Problem, excerpt};
use crate::random::random_u64;

/// The pause after a check that could not run, as when the tile cache is full.
const RETRY: Duration = Duration::from_millis(25);
/// The waypoints that a kept path may have on average.
const WAYPOINTS_PER_PATH: usize = 256;

pub struct WatchedPaths {
    pub paths: Watchlist,
    /// Starts every id, so that one from an earlier run or a deleted world names no path here.
    prefix: String,
    /// Wakes the background task.
    wake_checker: Notify,
    /// Signalled after each round of checks.
    checked: Notify,
    closed: AtomicBool,
}

impl WatchedPaths {
    pub(super) fn start(world: &World, navigator: &Navigator, server_limits: &ServerLimits) -> Arc<Self> {
        let mut limits = WatchLimits::default();
        limits.paths = server_limits.max_paths;
        limits.waypoints =
            server_limits.max_paths.saturating_mul(WAYPOINTS_PER_PATH).max(server_limits.max_waypoints);
        limits.events = server_limits.max_events;
        limits.lifetime = server_limits.path_lifetime;
        let watched = Arc::new(Self {
            paths: Watchlist::new(world, limits),
            prefix: format!("p{:012x}-", random_u64() >> 16),
            wake_checker: Notify::new(),
            checked: Notify::new(),
            closed: AtomicBool::new(false),
        });
        tokio::spawn(watched.clone().run(navigator.clone(), server_limits.query_timeout));
        watched
    }

    pub fn create(&self, options: Options) -> Result<PathId, Problem> {
        let id = self.paths.create(options)?;
        // With no path there was no timer for expiry.
        self.wake_checker.notify_one();
        Ok(id)
    }

    /// The id that callers see.
    pub fn name(&self, id: PathId) -> String {
        format!("{}{}", self.prefix, id.number())
    }

    /// The path that a caller's id names.
    pub fn find(&self, name: &str) -> Result<PathId, Problem> {
        let number = name.strip_prefix(&self.prefix).and_then(|number| number.parse().ok());
        number.and_then(|number| self.paths.find(number)).ok_or_else(|| {
            let detail = format!(
                "there is no path {}; it may have expired, and none outlives a restart",
                excerpt(name)
            );
            Problem::new(Code::NoSuchPath, detail)
        })
    }

    /// Wakes the background task if any path awaits a check.
    pub fn wake_if_needed(&self) {
        if !self.paths.is_settled() {
            self.wake_checker.notify_one();
        }
    }

    /// Waits until `ready` holds, the deadline passes or the world is closed.
    pub async fn wait_until(&self, deadline: Instant, ready: impl Fn(&Watchlist) -> bool) {
        loop {
            let checked = self.checked.notified();
            if self.is_closed() || ready(&self.paths) || timeout_at(deadline.into(), checked).await.is_err() {
                return;
            }
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::SeqCst)
    }

    pub(super) fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        self.wake_checker.notify_one();
        self.checked.notify_waiters();
    }

    /// The background task. `timeout` bounds each round of checks.
    async fn run(self: Arc<Self>, navigator: Navigator, timeout: Duration) {
        while !self.is_closed() {
            let next_expiry = self.paths.expire(Instant::now());
            self.checked.notify_waiters();
            if !self.paths.is_settled() {
                let watched = self.clone();
                let navigator = navigator.clone();
                let checking = tokio::task::spawn_blocking(move || {
                    let mut limits = Limits::default();
                    limits.deadline = Some(Instant::now() + timeout);
                    watched.paths.check(&navigator, &limits)
                });
                if !matches!(checking.await, Ok(Ok(()))) {
                    self.checked.notify_waiters();
                    sleep(RETRY).await;
                }
            } else if let Some(due) = next_expiry {
                let _ = timeout_at(due.into(), self.wake_checker.notified()).await;
            } else {
                self.wake_checker.notified().await;
            }
        }
    }
}
