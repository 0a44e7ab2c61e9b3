//! What a caller asks for, and how long it will wait.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// A start and where to go from it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trip {
    /// Where the body is.
    pub from: [f64; 3],
    /// One target or several; the cheapest to reach wins.
    pub to: Vec<[f64; 3]>,
    /// Makes any standing place within this distance of a target a success.
    pub within: Option<f64>,
    /// Beside `within`: the path ends only where a ray from the body's eyes, at 0.9 of its height, reaches the target
    /// or the block that holds it.
    pub in_sight: bool,
}

impl Trip {
    /// A trip to one target.
    pub fn new(from: [f64; 3], to: [f64; 3]) -> Self {
        Self::to_any(from, vec![to])
    }

    /// A trip to the cheapest of several targets.
    pub fn to_any(from: [f64; 3], to: Vec<[f64; 3]>) -> Self {
        Self { from, to, within: None, in_sight: false }
    }
}

/// A request for a random standing place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scatter {
    /// Where the body is.
    pub from: [f64; 3],
    /// How far from there the point may lie, in a straight line.
    pub radius: f64,
    /// One seed gives one point.
    pub seed: u64,
    /// Whether the body must be able to come back.
    pub returnable: bool,
}

impl Scatter {
    /// Any reachable point within `radius` of `from`.
    pub fn new(from: [f64; 3], radius: f64, seed: u64) -> Self {
        Self { from, radius, seed, returnable: false }
    }
}

/// Stops a running query from another thread. Clones share one switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Stops every query that was given this switch.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Bounds on a query's time. The default has none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// When to give up.
    pub deadline: Option<Instant>,
    /// A switch that stops the query.
    pub cancel: Option<Cancel>,
    /// Gives up rather than build a tile, wait for one or search long, so that an event loop may ask.
    pub quick_only: bool,
    /// Lets a quick query go on some times as long, for a caller that holds up no event loop.
    #[doc(hidden)]
    pub is_patient: bool,
}

/// What a trip that cannot arrive answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnFailure {
    /// The path to the closest reachable place.
    Closest,
    /// Only its status, which is quicker.
    StatusOnly,
}
