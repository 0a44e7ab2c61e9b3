//! Counts a query's work, and stops it when its limits say so.

use std::time::Instant;

use crate::api::error::{QueryError, Result};
use crate::api::request::{Cancel, Limits};

/// Steps between looks at the time. A step is about a tenth of a microsecond.
const STRIDE: usize = 512;
/// The most steps of a quick query.
const QUICK: usize = 8 * STRIDE;

pub(crate) struct WorkBudget {
    pub limits: Limits,
    pub steps: usize,
    next_look: usize,
}

impl WorkBudget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, steps: 0, next_look: 0 }
    }

    #[inline]
    pub fn tick(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps < self.next_look {
            return Ok(());
        }
        self.next_look = self.steps + STRIDE;
        if self.steps > QUICK { self.before_slow_work() } else { self.look() }
    }

    /// Takes back the steps since there were this many.
    pub fn rewind(&mut self, steps: usize) {
        (self.steps, self.next_look) = (steps, steps + STRIDE);
    }

    /// Call before building a tile or reading a file.
    pub fn before_slow_work(&self) -> Result<()> {
        if self.limits.quick_only { Err(QueryError::NotQuick) } else { self.look() }
    }

    fn look(&self) -> Result<()> {
        if self.limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            Err(QueryError::Cancelled)
        } else if self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(QueryError::TimedOut)
        } else {
            Ok(())
        }
    }
}
