//! A counting semaphore that lets one build run on each core. More would only push each other out of the processor's
//! cache, and each holds megabytes while it runs.

use parking_lot::{Condvar, Mutex};

pub(crate) struct BuildPermits {
    total: usize,
    taken: Mutex<usize>,
    released: Condvar,
}

/// The right to run one build. Dropping it gives it back, even after a panic.
pub(crate) struct Permit<'a>(&'a BuildPermits);

impl BuildPermits {
    pub fn new() -> Self {
        let total = std::thread::available_parallelism().map_or(1, usize::from);
        Self { total, taken: Mutex::new(0), released: Condvar::new() }
    }

    /// Waits for a free permit.
    pub fn acquire(&self) -> Permit<'_> {
        let mut taken = self.taken.lock();
        self.released.wait_while(&mut taken, |taken| *taken == self.total);
        *taken += 1;
        Permit(self)
    }

    pub fn available(&self) -> usize {
        self.total - *self.taken.lock()
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock() -= 1;
        self.0.released.notify_one();
    }
}
