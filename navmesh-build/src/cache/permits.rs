//! Lets one build run on each core. More would only push each other out of the processor's cache, and each
//! holds megabytes while it runs.

use parking_lot::{Condvar, Mutex};

pub(crate) struct Turnstile {
    places: usize,
    inside: Mutex<usize>,
    vacancy: Condvar,
}

/// Gives its place back even after a panic.
pub(crate) struct Pass<'a>(&'a Turnstile);

impl Turnstile {
    pub fn new() -> Self {
        let places = std::thread::available_parallelism().map_or(1, usize::from);
        Self { places, inside: Mutex::new(0), vacancy: Condvar::new() }
    }

    pub fn enter(&self) -> Pass<'_> {
        let mut inside = self.inside.lock();
        self.vacancy.wait_while(&mut inside, |inside| *inside == self.places);
        *inside += 1;
        Pass(self)
    }

    pub fn vacancies(&self) -> usize {
        self.places - *self.inside.lock()
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        *self.0.inside.lock() -= 1;
        self.0.vacancy.notify_one();
    }
}
