//! Quotas: keeps what is written within the limits of each world, and the one on all worlds together.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use navmesh_world::{Applied, World, Write};
use parking_lot::{Mutex, MutexGuard};

use super::shared::Shared;
use crate::error::{Code, Problem};

/// The most different block states in one request. Minecraft has some 30,000.
const MAX_STATES: usize = 1 << 17;
/// The most memory that a section or another item of a write takes.
const ITEM_BYTES: usize = 10 << 10;
/// A write that cannot take more than this is not counted as pending.
const SMALL_BYTES: usize = 16 << 20;

/// What all worlds hold.
#[derive(Default)]
pub(super) struct Quota {
    bytes: AtomicUsize,
    /// The most that the large writes in progress may add.
    pending: AtomicUsize,
    /// A write's size is known only once it is made. So those that might not fit are made one at a time.
    serial: Mutex<()>,
}

/// Counts a write in [`Quota::pending`] until it is dropped.
struct Pending<'a> {
    quota: &'a Quota,
    bytes: usize,
}

impl Quota {
    /// Counts a write of at most `bytes` as pending. If it might not fit, it also takes `serial`.
    fn admit(&self, bytes: usize, limit: usize) -> (Pending<'_>, Option<MutexGuard<'_, ()>>) {
        let worst = self.bytes.load(Relaxed) + self.pending.fetch_add(bytes, Relaxed) + bytes;
        (Pending { quota: self, bytes }, (worst > limit).then(|| self.serial.lock()))
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.quota.pending.fetch_sub(self.bytes, Relaxed);
    }
}

/// One world's part of the [`Quota`], given back on drop.
pub(super) struct QuotaAccount {
    shared: Arc<Shared>,
    bytes: AtomicUsize,
}

impl QuotaAccount {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, bytes: 0.into() }
    }

    /// Notes what the world holds now.
    pub fn set(&self, bytes: usize) {
        let before = self.bytes.swap(bytes, Relaxed);
        self.shared.quota.bytes.fetch_add(bytes.wrapping_sub(before), Relaxed);
    }

    /// The world after a write, if it stays within the limits. A world already over one may still shrink.
    pub fn apply(&self, world: &World, write: &Write) -> Result<(World, Applied), Problem> {
        self.apply_and_charge(world, write, |bytes| self.set(bytes))
    }

    /// The same for a world that will be thrown away. What it adds is charged to the account that comes with it.
    pub fn apply_on_trial(&self, world: &World, write: &Write) -> Result<(World, Applied, Self), Problem> {
        let trial = Self::new(self.shared.clone());
        let charge = |bytes: usize| trial.set(bytes.saturating_sub(world.counts().bytes));
        let (next, applied) = self.apply_and_charge(world, write, charge)?;
        Ok((next, applied, trial))
    }

    /// `charge` is told the size of the new world, before another large write is admitted.
    fn apply_and_charge(
        &self,
        world: &World,
        write: &Write,
        charge: impl FnOnce(usize),
    ) -> Result<(World, Applied), Problem> {
        let Shared { limits, quota, .. } = &*self.shared;
        let old = world.counts();
        let given = write.tally();
        let check_items = |parts, models, links| {
            check_growth("parts", [old.parts, parts], limits.max_parts, "max-parts")?;
            check_growth("models", [old.models, models], limits.max_parts, "max-parts")?;
            check_growth("links", [old.links, links], limits.max_links, "max-links")
        };
        // What is too much by itself is refused before it takes the writer's time.
        check_items(given.parts, given.models, given.links)?;
        if write.names_more_blocks_than(MAX_STATES) {
            let detail =
                format!("the request names over {MAX_STATES} different block states; send it in parts");
            return Err(Problem::new(Code::TooMany, detail));
        }
        let items = given.sections + given.parts + given.models + given.links + given.definitions;
        let _admission =
            (items * ITEM_BYTES > SMALL_BYTES).then(|| quota.admit(items * ITEM_BYTES, limits.max_written));

        let (next, applied) = Problem::catch_panic(|| Ok(world.apply(write)?))?;
        let new = next.counts();
        check_growth("chunks", [old.chunks, new.chunks], limits.max_chunks, "max-chunks")?;
        check_items(new.parts, new.models, new.links)?;
        check_growth("bytes in the world", [old.bytes, new.bytes], limits.max_world_size, "max-world-size")?;
        let others = quota.bytes.load(Relaxed).saturating_sub(self.bytes.load(Relaxed));
        check_growth(
            "bytes in all worlds",
            [old.bytes, new.bytes].map(|own| others + own),
            limits.max_written,
            "max-written",
        )?;
        charge(new.bytes);
        Ok((next, applied))
    }
}

impl Drop for QuotaAccount {
    fn drop(&mut self) {
        self.set(0);
    }
}

/// Refuses a count that grows and ends over its limit.
fn check_growth(what: &str, [old, new]: [usize; 2], limit: usize, flag: &str) -> Result<(), Problem> {
    if new > old { Problem::check_limit(what, new, limit, flag) } else { Ok(()) }
}
