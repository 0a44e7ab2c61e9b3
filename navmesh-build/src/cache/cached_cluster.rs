//! A cluster as the cache hands it out, with what queries derive from it: its seams, and memoised values such as the
//! hierarchy's cost tables. All of that lives on through any edit that leaves the cluster as it was.

use std::any::Any;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::meter::{Charge, Meter};
use crate::brick::Layers;
use crate::cluster::Cluster;
use crate::cluster::seam::Seam;
use crate::units::Side;

/// How many derived values a cluster keeps, the one that has been idle longest going first.
const MAX_MEMOS: usize = 24;
/// One that has not been used for this long goes when another is added. Otherwise a cluster would fill up with the tables
/// of costs that were asked for once.
const IDLE_MEMO: Duration = Duration::from_secs(60);

/// A seam, and the id of the version of the neighbour that it was made for.
struct CachedSeam {
    neighbour: u64,
    seam: Arc<Seam>,
}

/// Names a derived value, by two hashes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MemoKey {
    /// Of what it is for. A cluster keeps one value for each purpose.
    pub purpose: u64,
    /// Of what an edit elsewhere may change about it.
    pub version: u64,
}

struct Memo {
    key: MemoKey,
    last_used: Instant,
    value: Arc<dyn Any + Send + Sync>,
}

#[derive(Default)]
struct Derived {
    seams: [Option<CachedSeam>; 4],
    memos: Vec<Memo>,
}

/// What a search reads first comes first, so that it shares a line of the processor's cache with the reference count.
#[repr(C)]
pub struct CachedCluster {
    /// Unique in the process.
    id: u64,
    cluster: Cluster,
    derived: Mutex<Derived>,
    /// For the cluster and its seams. Its meter also counts the memos.
    charge: Charge,
}

impl CachedCluster {
    pub(crate) fn new(cluster: Cluster, cache: &Arc<Meter>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let charge =
            Charge::new(&Meter::part_of(cache), cluster.bytes() + size_of::<Self>() - size_of::<Cluster>());
        Arc::new(Self { id: NEXT_ID.fetch_add(1, Relaxed), cluster, derived: Mutex::default(), charge })
    }

    /// The cluster of a place where there is nothing.
    pub fn void() -> &'static Arc<Self> {
        static VOID: OnceLock<Arc<CachedCluster>> = OnceLock::new();
        VOID.get_or_init(|| Self::new(Cluster::empty(Layers::ANY, 0), &Arc::default()))
    }

    /// Tells this version of the cluster from every other cluster and version.
    #[inline]
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Its memory, with its seams and memos.
    pub fn held_bytes(&self) -> usize {
        self.charge.meter().bytes()
    }

    /// Visits the seam into each of some neighbours, which are given by side.
    #[inline]
    pub fn seams(&self, neighbours: [Option<&Self>; 4], mut visit: impl FnMut(Side, Arc<Seam>)) {
        let mut derived = self.derived.lock();
        for (side, next) in Side::ALL.into_iter().zip(neighbours) {
            let Some(next) = next else { continue };
            // The void cluster has every neighbour at once, and no exits to any.
            let is_current = |known: &&CachedSeam| known.neighbour == next.id || self.polygon_count() == 0;
            match derived.seams[side as usize].as_ref().filter(is_current) {
                Some(known) => visit(side, known.seam.clone()),
                None => visit(side, self.make_seam(&mut derived, side, next)),
            }
        }
    }

    #[cold]
    fn make_seam(&self, derived: &mut Derived, side: Side, next: &Self) -> Arc<Seam> {
        let seam = Arc::new(Seam::between(self, side, next));
        let stale =
            derived.seams[side as usize].replace(CachedSeam { neighbour: next.id, seam: seam.clone() });
        self.charge.add(seam.bytes().wrapping_sub(stale.map_or(0, |stale| stale.seam.bytes())));
        seam
    }

    /// A value derived from this cluster and from whatever `key` stands for. It counts its memory on the charge that
    /// `make` is given, and keeps that.
    #[inline]
    pub fn memo<T: Any + Send + Sync>(
        &self,
        key: MemoKey,
        now: Instant,
        make: impl FnOnce(Charge) -> T,
    ) -> Arc<T> {
        let memos = &mut self.derived.lock().memos;
        if let Some(memo) = memos.iter_mut().find(|memo| memo.key == key)
            && let Ok(value) = memo.value.clone().downcast()
        {
            memo.last_used = now;
            return value;
        }
        let value = Arc::new(make(Charge::new(self.charge.meter(), size_of::<T>())));
        memos.retain(|memo| memo.key.purpose != key.purpose && now - memo.last_used < IDLE_MEMO);
        memos.sort_by_key(|memo| std::cmp::Reverse(memo.last_used));
        memos.truncate(MAX_MEMOS - 1);
        memos.push(Memo { key, last_used: now, value: value.clone() });
        value
    }
}

impl Deref for CachedCluster {
    type Target = Cluster;

    #[inline]
    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_memo_that_lies_idle_makes_room_and_one_in_use_stays() {
        let cluster = CachedCluster::new(Cluster::empty(Layers::ANY, 0), &Arc::default());
        let start = Instant::now();
        // Each memo holds the second at which it was made.
        let made_at = |purpose: u64, second: u64| {
            *cluster.memo(MemoKey { purpose, version: 0 }, start + Duration::from_secs(second), |_| second)
        };
        assert_eq!([made_at(1, 0), made_at(2, 0), made_at(1, 50), made_at(3, 100)], [0, 0, 0, 100]);
        assert_eq!([made_at(1, 101), made_at(2, 101)], [0, 101]);
    }
}
