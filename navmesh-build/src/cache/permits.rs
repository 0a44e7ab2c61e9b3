//! A counting semaphore that lets one build run on each core, or on each thread of rayon if those are fewer. More
//! would only push each other out of the processor's cache, and each holds megabytes while it runs.

use parking_lot::{Condvar, Mutex};

pub(crate) struct BuildPermits {
    cores: usize,
    taken: Mutex<usize>,
    released: Condvar,
}

/// The right to run one build. Dropping it gives it back, even after a panic.
pub(crate) struct Permit<'a>(&'a BuildPermits);

impl BuildPermits {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { cores, taken: Mutex::new(0), released: Condvar::new() }
    }

    /// Asking rayon starts its pool, which a program may still want to set up after making its cache.
    fn total(&self) -> usize {
        self.cores.min(rayon::current_num_threads())
    }

    /// Waits for a free permit.
    pub fn acquire(&self) -> Permit<'_> {
        let mut taken = self.taken.lock();
        self.released.wait_while(&mut taken, |taken| *taken >= self.total());
        *taken += 1;
        Permit(self)
    }

    pub fn available(&self) -> usize {
        self.total().saturating_sub(*self.taken.lock())
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock() -= 1;
        self.0.released.notify_all();
    }
}
