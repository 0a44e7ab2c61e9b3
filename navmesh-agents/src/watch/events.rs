//! The event log: what happens to kept paths, numbered in order, in a ring buffer.

use std::collections::VecDeque;

use super::PathId;

/// What an [`Event`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// The waypoint `index` is the first that cannot be reached.
    Blocked,
    /// The waypoint `index` is no longer the first blocked one.
    Unblocked,
    /// The path went untouched for its lifetime, and is gone.
    Expired,
    /// The reader has missed events, and should look at its paths afresh.
    Reset,
}

impl EventKind {
    /// The name that the HTTP API uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocked => "blocked",
            Self::Unblocked => "unblocked",
            Self::Expired => "expired",
            Self::Reset => "reset",
        }
    }
}

/// Something that happened to a kept path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Counts from 1. A reset has the number of the latest event.
    pub seq: u64,
    /// What happened.
    pub kind: EventKind,
    /// `None` for a reset.
    pub path: Option<PathId>,
    /// The waypoint that is blocked or unblocked.
    pub index: Option<usize>,
    /// The revision of the world in which it was seen.
    pub revision: u64,
}

/// The events that a reader has not seen.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Events {
    /// Oldest first.
    pub events: Vec<Event>,
    /// What to read after, next time.
    pub last: u64,
}

/// The latest events.
pub(super) struct EventLog {
    retained: VecDeque<Event>,
    capacity: usize,
    pub last: u64,
}

impl EventLog {
    pub fn new(capacity: usize) -> Self {
        Self { retained: VecDeque::new(), capacity, last: 0 }
    }

    pub fn push(&mut self, kind: EventKind, path: PathId, index: Option<usize>, revision: u64) {
        self.last += 1;
        self.retained.push_back(Event { seq: self.last, kind, path: Some(path), index, revision });
        if self.retained.len() > self.capacity {
            self.retained.pop_front();
        }
    }

    pub fn after(&self, seen: u64, revision: u64) -> Events {
        let unseen = self.last.checked_sub(seen).and_then(|unseen| usize::try_from(unseen).ok());
        let events = match unseen.and_then(|unseen| self.retained.len().checked_sub(unseen)) {
            Some(first) => self.retained.range(first..).copied().collect(),
            None => vec![Event { seq: self.last, kind: EventKind::Reset, path: None, index: None, revision }],
        };
        Events { events, last: self.last }
    }
}
