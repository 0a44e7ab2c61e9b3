//! The open and closed sets of A\* over polygons, the counterparts of Detour's `dtNodeQueue` and `dtNodePool`.
//!
//! There is no decrease-key. A better path to a node is pushed as a new entry, and the older one is skipped when it
//! comes out. A closed node is never reopened.

use std::cell::RefCell;
use std::mem;

use super::node::{Node, Via};
use crate::geometry::open_list::OpenList;
use crate::navmesh::PolygonRef;

/// Buffers that have held more entries than this are not kept for the next search.
const MAX_KEPT_ENTRIES: usize = 1 << 16;
/// The `best_f` of a node that has been closed. No f is negative, so none beats it.
const CLOSED: f32 = -1.0;
/// The size that the hash table starts at. It is always a power of two.
const FIRST_BUCKETS: usize = 512;
/// The table grows, by this factor, once the entries number over a third of its buckets.
const GROWTH: usize = 4;
/// 2⁶⁴ over the golden ratio, for Fibonacci hashing.
const FIBONACCI: u64 = 0x9e37_79b9_7f4a_7c15;

thread_local! {
    /// The buffers of this thread's finished searches, so that a new one need not allocate.
    static SPARE: RefCell<Vec<(OpenSet, Vec<Node>)>> = const { RefCell::new(Vec::new()) };
}

/// Both sets of one search.
pub(super) struct NodeSets {
    pub open: OpenSet,
    /// In the order in which they were closed.
    pub closed: Vec<Node>,
}

impl NodeSets {
    pub fn new() -> Self {
        let (mut open, mut closed) = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        open.clear();
        closed.clear();
        Self { open, closed }
    }

    /// Adds a node to the closed set, and gives its index.
    #[inline]
    pub fn close(&mut self, node: Node) -> u32 {
        self.closed.push(node);
        self.closed.len() as u32 - 1
    }
}

impl Drop for NodeSets {
    fn drop(&mut self) {
        if self.open.entries.capacity() <= MAX_KEPT_ENTRIES {
            SPARE.with_borrow_mut(|spare| {
                spare.push((mem::take(&mut self.open), mem::take(&mut self.closed)))
            });
        }
    }
}

/// A path into a polygon. It becomes a [`Node`], which takes far longer to make, only if it is popped.
#[derive(Clone, Copy)]
pub(super) struct OpenEntry {
    pub via: Via,
    pub polygon: PolygonRef,
    /// An index into the closed set.
    pub parent: u32,
    /// The node that it leads to: the navmesh's id of a polygon, a portal or a link. Entries with one id compete.
    pub id: u32,
}

#[derive(Clone, Copy)]
struct Bucket {
    id: u32,
    best_f: f32,
}

const VACANT: Bucket = Bucket { id: u32::MAX, best_f: f32::INFINITY };

/// What the open set knows of an id.
pub(super) struct Lookup {
    /// Where it is in the hash table, or would be. This holds until the next push.
    pub bucket: usize,
    /// The f that a new entry has to beat.
    pub best_f: f32,
}

#[derive(Default)]
pub(super) struct OpenSet {
    /// Indices into `entries`, by f.
    queue: OpenList,
    entries: Vec<OpenEntry>,
    /// The best f of each id, in a hash table with linear probing. An array of all ids would miss the CPU's cache.
    buckets: Vec<Bucket>,
}

impl OpenSet {
    /// Forgets every entry, and also which ids were closed.
    pub fn clear(&mut self) {
        self.queue.clear();
        self.entries.clear();
        self.buckets.clear();
        self.buckets.resize(FIRST_BUCKETS, VACANT);
    }

    /// A lower bound on the f of the next entry: the head of the queue may be one that will be skipped.
    pub fn least_f(&self) -> f32 {
        self.queue.peek().map_or(f32::INFINITY, |head| head.cost)
    }

    /// The entry with the least f, and that f. Its id counts as closed from now on.
    #[inline]
    pub fn pop(&mut self) -> Option<(OpenEntry, f32)> {
        loop {
            let head = self.queue.pop()?;
            let entry = self.entries[head.index];
            if let Via::Seam(_) = entry.via {
                return Some((entry, head.cost));
            }
            let bucket = self.bucket_of(entry.id);
            let f = mem::replace(&mut self.buckets[bucket].best_f, CLOSED);
            if f != CLOSED {
                return Some((entry, f));
            }
        }
    }

    #[inline]
    pub fn look_up(&self, id: u32) -> Lookup {
        let bucket = self.bucket_of(id);
        Lookup { bucket, best_f: self.buckets[bucket].best_f }
    }

    /// Adds an entry as the best for its id. `bucket` comes from [`OpenSet::look_up`].
    #[inline]
    pub fn push(&mut self, bucket: usize, entry: OpenEntry, f: f32) {
        self.buckets[bucket] = Bucket { id: entry.id, best_f: f };
        self.push_without_id(entry, f);
    }

    /// Adds an entry that competes with no other, as a [`Via::Seam`] does.
    #[inline]
    pub fn push_without_id(&mut self, entry: OpenEntry, f: f32) {
        self.queue.push(f, self.entries.len());
        self.entries.push(entry);
        if 3 * self.entries.len() > self.buckets.len() {
            self.grow();
        }
    }

    #[inline]
    fn bucket_of(&self, id: u32) -> usize {
        let buckets = &self.buckets[..];
        let mask = buckets.len() - 1;
        let mut at = (u64::from(id).wrapping_mul(FIBONACCI) >> 36) as usize & mask;
        // "Neither this id's nor vacant" in one comparison, since which of the two ends the loop cannot be predicted.
        while (buckets[at].id ^ id).min(!buckets[at].id) != 0 {
            at = (at + 1) & mask;
        }
        at
    }

    #[cold]
    fn grow(&mut self) {
        let used: Vec<Bucket> =
            self.buckets.iter().copied().filter(|bucket| bucket.id != VACANT.id).collect();
        let size = GROWTH * self.buckets.len();
        self.buckets.clear();
        self.buckets.resize(size, VACANT);
        for bucket in used {
            let at = self.bucket_of(bucket.id);
            self.buckets[at] = bucket;
        }
    }
}
