//! One hosted world.

use std::fmt;
use std::sync::Arc;

use arc_swap::ArcSwap;
use navmesh_world::{Applied, World};
use parking_lot::Mutex;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::Shared;
use super::file::FileWatch;
use super::writer::Queue;
use crate::http::schema;
use crate::living::Living;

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

pub struct Hosted {
    pub name: String,
    pub living: Living,
    pub(super) current: ArcSwap<Snapshot>,
    pub(super) queue: Mutex<Queue>,
    /// Held by whoever changes `current`. It is true once the world has been deleted.
    pub(super) pen: Mutex<bool>,
    pub(super) file: Option<FileWatch>,
    pub(super) shared: Arc<Shared>,
}

impl Hosted {
    pub(super) fn new(name: &str, snapshot: Snapshot, shared: Arc<Shared>) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            living: Living::start(&snapshot.world, &shared.navigator, &shared.bounds),
            file: snapshot.world.path().map(|_| FileWatch::new()),
            current: ArcSwap::from_pointee(snapshot),
            queue: Mutex::default(),
            pen: Mutex::new(false),
            shared,
        })
    }

    /// The latest snapshot. It takes no lock.
    pub fn now(&self) -> Snapshot {
        Snapshot::clone(&self.current.load())
    }
}

/// A number that no other run or call gives.
pub fn random() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(std::time::SystemTime::now())
}

impl Epoch {
    pub(super) fn new() -> Self {
        Self(random())
    }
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
