//! One hosted world.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use arc_swap::{ArcSwap, ArcSwapOption};
use navmesh_world::{Applied, World};
use parking_lot::Mutex;
use serde::{Serialize, Serializer};
use serde_json::json;
use tokio::sync::Notify;

use super::file_watch::FileWatch;
use super::quota::QuotaAccount;
use super::registry::Shared;
use super::runtime::WorldRuntime;
use super::writer::WriteQueue;
use crate::error::{Code, Problem};
use crate::http::openapi::schema;
use crate::storage::checkpoint::WorldState;
use crate::storage::log::LogPosition;
use crate::wire::decode_error::excerpt;

/// Names one history of a world. It changes when the content was lost or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Epoch(pub u64);

/// A world at one revision of one epoch.
#[derive(Clone)]
pub struct Snapshot {
    pub world: World,
    pub epoch: Epoch,
}

/// A write that has been made.
pub struct Committed {
    /// The world just after it.
    pub snapshot: Snapshot,
    pub applied: Applied,
}

pub struct HostedWorld {
    pub name: String,
    pub runtime: WorldRuntime,
    current: ArcSwap<Snapshot>,
    /// Signalled when `current` changes or the world goes.
    pub(super) advanced: Notify,
    pub(super) queue: Mutex<WriteQueue>,
    /// Held by whoever changes `current`.
    pub(super) write_state: Mutex<WorldState>,
    retired: AtomicBool,
    /// Why this replica cannot follow the world.
    pub(super) fault: ArcSwapOption<Problem>,
    /// The earliest start of the next checkpoint; `None` during one.
    pub(super) next_checkpoint: Mutex<Option<Instant>>,
    pub(super) account: QuotaAccount,
    pub(super) file: FileWatch,
    pub(super) shared: Arc<Shared>,
}

impl HostedWorld {
    pub(super) fn new(name: &str, state: WorldState, shared: Arc<Shared>) -> Arc<Self> {
        let account = QuotaAccount::new(shared.clone());
        account.set(state.world.counts().bytes);
        Arc::new(Self {
            name: name.into(),
            account,
            runtime: WorldRuntime::start(&state.world, &shared.navigator, &shared.limits),
            file: FileWatch::new(),
            current: ArcSwap::from_pointee(state.snapshot()),
            advanced: Notify::new(),
            queue: Mutex::default(),
            write_state: Mutex::new(state),
            retired: AtomicBool::new(false),
            fault: ArcSwapOption::empty(),
            next_checkpoint: Mutex::new(Some(Instant::now())),
            shared,
        })
    }

    /// The latest snapshot. It takes no lock.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::clone(&self.current.load())
    }

    /// `None` while the writer is at work.
    pub(super) fn position(&self) -> Option<LogPosition> {
        self.write_state.try_lock().map(|state| state.at)
    }

    /// Lets queries see the pen's state.
    pub(super) fn publish(&self, state: &WorldState) {
        self.update_quota(state);
        self.current.store(Arc::new(state.snapshot()));
        self.advanced.notify_waiters();
    }

    /// Brings the quota into line with the pen's state.
    pub(super) fn update_quota(&self, state: &WorldState) {
        self.account.set(if self.is_retired() { 0 } else { state.world.counts().bytes });
    }

    /// Puts a world in which anything may differ in the pen's place.
    pub(super) fn replace(&self, state: &mut WorldState, next: WorldState) {
        let old = std::mem::replace(state, next);
        self.publish(state);
        self.shared.navigator.forget(&old.world);
        self.runtime.world_replaced(&state.world);
    }

    /// Deletes it from the log too. This blocks.
    pub(super) fn delete(&self) -> Result<(), Problem> {
        let _write_state = self.write_state.lock();
        if let Some(log) = &self.shared.log {
            self.shared.log_metrics.observe(log.delete_world(&self.name))?;
        }
        self.retire();
        Ok(())
    }

    /// Refuses every later write. The pen must be held.
    pub(super) fn retire(&self) {
        self.retired.store(true, Ordering::Release);
        self.account.set(0);
        self.advanced.notify_waiters();
        self.runtime.close();
        self.shared.navigator.forget(&self.snapshot().world);
    }

    pub(super) fn is_retired(&self) -> bool {
        self.retired.load(Ordering::Acquire)
    }

    pub(super) fn check_fault(&self) -> Result<(), Problem> {
        self.fault.load().as_deref().map_or(Ok(()), |problem| Err(problem.clone()))
    }

    pub(super) fn check_usable(&self) -> Result<(), Problem> {
        if self.is_retired() {
            let detail = format!("the world {} has been deleted", excerpt(&self.name));
            return Err(Problem::new(Code::NoSuchWorld, detail));
        }
        self.check_fault()
    }
}

impl WorldState {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { world: self.world.clone(), epoch: Epoch(self.at.epoch.0) }
    }
}

impl Shared {
    pub(super) fn is_replica(&self) -> bool {
        self.log.as_ref().is_some_and(|log| log.change_feed().is_some())
    }
}

/// A number that no other run or call gives.
pub fn random() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(std::time::SystemTime::now())
}

impl fmt::Display for Epoch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl Serialize for Epoch {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

schema!(
    Epoch,
    json!({"type": "string", "description": "Opaque. It changes when the world's content was lost or replaced."})
);
