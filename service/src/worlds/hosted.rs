//! [`HostedWorld`]: one world's current snapshot, and the state of whoever changes it. Other files of this
//! folder add its methods for writing, catching up and watching its file.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use arc_swap::{ArcSwap, ArcSwapOption};
use navmesh_world::{Applied, World};
use parking_lot::Mutex;
use tokio::sync::futures::Notified;

use serde_json::json;
use tokio::sync::Notify;

use super::file_watch::FileWatch;
use super::quota::QuotaAccount;
use super::runtime::WorldRuntime;
use super::shared::Shared;
use super::writer::WriteQueue;
use crate::error::{Code, Problem, excerpt};
use crate::storage::checkpoint::WorldState;
use crate::storage::ids::Epoch;
use crate::storage::log::LogPosition;
use crate::wire::schema::schema;

/// A world at one revision of one epoch.
#[derive(Clone)]
pub struct Snapshot {
    pub world: World,
    pub epoch: Epoch,
}

impl Snapshot {
    pub(super) fn of(state: &WorldState) -> Self {
        Self { world: state.world.clone(), epoch: state.at.epoch }
    }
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
    /// What readers see.
    current: ArcSwap<Snapshot>,
    /// Signalled when `current` changes or the world goes.
    advanced: Notify,
    pub(super) queue: Mutex<WriteQueue>,
    /// The writer's copy of the world. Whoever changes `current` holds this lock, so there is one writer at a
    /// time.
    pub(super) write_state: Mutex<WorldState>,
    /// Whether the world has been deleted. Requests in progress may still hold it.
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
            current: ArcSwap::from_pointee(Snapshot::of(&state)),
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

    /// Resolves when a new snapshot is published, or the world is deleted.
    pub fn next_change(&self) -> Notified<'_> {
        self.advanced.notified()
    }

    /// Where it stands in the log, or `None` while the writer is at work.
    pub(super) fn position(&self) -> Option<LogPosition> {
        self.write_state.try_lock().map(|state| state.at)
    }

    /// Lets readers see `state`, which is the locked `write_state`.
    pub(super) fn publish(&self, state: &WorldState) {
        self.update_quota(state);
        self.current.store(Arc::new(Snapshot::of(state)));
        self.advanced.notify_waiters();
    }

    /// Charges the quota for what `state` holds.
    pub(super) fn update_quota(&self, state: &WorldState) {
        self.account.set(if self.is_retired() { 0 } else { state.world.counts().bytes });
    }

    /// Replaces the locked `write_state` with a world in which anything may differ, and publishes that.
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

    /// Refuses every later write. `write_state` must be locked.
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

    /// Refuses if the world has been deleted, or this replica cannot follow it.
    pub fn check_usable(&self) -> Result<(), Problem> {
        if self.is_retired() {
            let detail = format!("the world {} has been deleted", excerpt(&self.name));
            return Err(Problem::new(Code::NoSuchWorld, detail));
        }
        self.check_fault()
    }
}

schema!(
    Epoch,
    json!({"type": "string", "description": "Opaque. It changes when the world's content was lost or replaced."})
);
