//! The largest lists of a build, kept for the next one. Fresh memory costs a page fault every 4 KB.

use std::ops::{Deref, DerefMut, Range};

use parking_lot::Mutex;

/// How many lists a shelf keeps, and the most bytes of each.
const KEPT: usize = 8;
const LARGEST: usize = 2 << 20;

/// The bytes that a list has room for.
pub(crate) fn capacity_bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

/// Gives back the room that a list which is kept for long is unlikely to need.
pub(crate) fn trim<T>(list: &mut Vec<T>) {
    if list.capacity() > list.len() + list.len() / 8 {
        list.shrink_to(list.len() + list.len() / 32);
    }
}

/// [`Vec::splice`] without doubling the list's room.
pub(crate) fn replace<T: Copy>(list: &mut Vec<T>, range: Range<usize>, items: &[T]) {
    let end = range.start + items.len();
    let count = list.len();
    let needed = count - range.len() + items.len();
    if needed > list.capacity() {
        list.reserve_exact(needed + needed / 32 - count);
    }
    list.extend_from_slice(&items[..needed.saturating_sub(count)]);
    list.copy_within(range.end..count, end);
    list.truncate(needed);
    list[range.start..end].copy_from_slice(items);
}

pub(crate) struct Pool<T>(Mutex<Vec<Vec<T>>>);

impl<T> Pool<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// An empty list.
    pub fn take(&'static self, capacity: usize) -> Pooled<T> {
        let mut list = self.0.lock().pop().unwrap_or_default();
        list.reserve_exact(capacity);
        Pooled { list, pool: self }
    }
}

pub(crate) struct Pooled<T: 'static> {
    list: Vec<T>,
    pool: &'static Pool<T>,
}

impl<T> Deref for Pooled<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.list
    }
}

impl<T> DerefMut for Pooled<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.list
    }
}

impl<T> Drop for Pooled<T> {
    fn drop(&mut self) {
        self.list.clear();
        let mut spares = self.pool.0.lock();
        if spares.len() < KEPT && capacity_bytes(&self.list) <= LARGEST {
            spares.push(std::mem::take(&mut self.list));
        }
    }
}
