//! Counts memory against a cache for as long as anybody holds it, in the cache or only in a query's hands.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A count of bytes, which may be part of a larger one.
#[derive(Default)]
pub(crate) struct Meter {
    bytes: AtomicUsize,
    whole: Option<Arc<Meter>>,
}

impl Meter {
    pub fn part_of(whole: &Arc<Self>) -> Arc<Self> {
        Arc::new(Self { bytes: 0.into(), whole: Some(whole.clone()) })
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// The sum wraps, so this also subtracts.
    fn add(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
        self.whole.iter().for_each(|whole| whole.add(bytes));
    }
}

/// Some bytes on a meter, which are taken off when it is dropped.
pub struct Charge {
    meter: Arc<Meter>,
    bytes: AtomicUsize,
}

impl Charge {
    pub(crate) fn new(meter: &Arc<Meter>, bytes: usize) -> Self {
        meter.add(bytes);
        Self { meter: meter.clone(), bytes: bytes.into() }
    }

    /// Counts some more.
    pub fn add(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
        self.meter.add(bytes);
    }

    pub(crate) fn meter(&self) -> &Arc<Meter> {
        &self.meter
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.meter.add(self.bytes.get_mut().wrapping_neg());
    }
}
