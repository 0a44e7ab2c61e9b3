//! An object pool for the largest lists of a build, since fresh memory costs a page fault every 4 KB.

use std::ops::{Deref, DerefMut};

use parking_lot::Mutex;

/// How many lists a pool keeps.
const MAX_LISTS: usize = 8;
/// The most bytes of a list that it keeps.
const MAX_LIST_BYTES: usize = 2 << 20;

/// The bytes that a list has room for.
pub(crate) fn capacity_bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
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

/// A list that goes back to its pool when it is dropped.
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
        if spares.len() < MAX_LISTS && capacity_bytes(&self.list) <= MAX_LIST_BYTES {
            spares.push(std::mem::take(&mut self.list));
        }
    }
}
