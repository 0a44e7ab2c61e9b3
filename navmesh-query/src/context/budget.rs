//! Counts a query's work in steps, and stops the query at its deadline or when it is cancelled.
//!
//! The count does not depend on what is cached, so a caller that rations work by it gets the same answers every time.

use std::time::Instant;

use crate::api::error::{QueryError, Result};
use crate::api::request::{Cancel, Limits};

/// How many steps pass between two checks of the clock. A step is about a tenth of a microsecond.
const CHECK_INTERVAL: usize = 512;
/// The most steps of a quick query.
const QUICK_STEPS: usize = 8 * CHECK_INTERVAL;
/// The most that it may spend on filling caches besides.
const QUICK_FILLING_STEPS: usize = 2 * QUICK_STEPS;
/// How many times as much a patient one may do.
const PATIENCE: usize = 4;

pub(crate) struct WorkBudget {
    pub limits: Limits,
    pub steps: usize,
    next_check: usize,
    /// The steps that have gone into filling caches.
    filling_steps: usize,
}

impl WorkBudget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, steps: 0, next_check: 0, filling_steps: 0 }
    }

    /// Counts some steps.
    #[inline]
    pub fn tick(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps < self.next_check {
            return Ok(());
        }
        self.next_check = self.steps + CHECK_INTERVAL;
        if self.steps > self.patience() * QUICK_STEPS { self.before_slow_work() } else { self.check_limits() }
    }

    /// Takes back the steps since there were this many. Work whose result is cached calls it, so as to count nothing.
    pub fn rewind(&mut self, steps: usize) {
        self.steps = steps;
        self.next_check = steps + CHECK_INTERVAL;
    }

    /// Call before a little work whose result is cached, with about the steps that it takes. They do not count among the
    /// query's own. A quick query may do some, which spares it starting again elsewhere.
    pub fn before_filling_cache(&mut self, steps: usize) -> Result<()> {
        self.filling_steps += steps;
        if self.filling_steps > self.patience() * QUICK_FILLING_STEPS {
            self.before_slow_work()
        } else {
            self.check_limits()
        }
    }

    /// Call before building a tile or reading a file.
    pub fn before_slow_work(&self) -> Result<()> {
        if self.limits.quick_only { Err(QueryError::NotQuick) } else { self.check_limits() }
    }

    fn patience(&self) -> usize {
        if self.limits.is_patient { PATIENCE } else { 1 }
    }

    fn check_limits(&self) -> Result<()> {
        if self.limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            Err(QueryError::Cancelled)
        } else if self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(QueryError::TimedOut)
        } else {
            Ok(())
        }
    }
}
