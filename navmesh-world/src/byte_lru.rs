//! A least-recently-used map that counts the memory of its values.

use std::hash::Hash;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

struct Entry<V> {
    value: V,
    bytes: usize,
}

/// It never evicts by itself: its owner calls [`ByteLru::shrink_to`] with the limit that holds at the time.
pub struct ByteLru<K, V> {
    entries: LruCache<K, Entry<V>, FxBuildHasher>,
    bytes: usize,
}

impl<K: Hash + Eq, V> Default for ByteLru<K, V> {
    fn default() -> Self {
        Self { entries: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0 }
    }
}

impl<K: Hash + Eq, V> ByteLru<K, V> {
    /// The sum of the sizes that its values were inserted with.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// A value, which becomes the most recently used.
    pub fn get(&mut self, key: &K) -> Option<&V> {
        self.entries.get(key).map(|entry| &entry.value)
    }

    /// Replaces any value that the key has.
    pub fn insert(&mut self, key: K, value: V, bytes: usize) {
        self.bytes += bytes;
        self.bytes -= self.entries.put(key, Entry { value, bytes }).map_or(0, |old| old.bytes);
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let entry = self.entries.pop(key)?;
        self.bytes -= entry.bytes;
        Some(entry.value)
    }

    /// Removes the least recently used value.
    pub fn remove_oldest(&mut self) -> Option<V> {
        let (_, entry) = self.entries.pop_lru()?;
        self.bytes -= entry.bytes;
        Some(entry.value)
    }

    /// Drops the least recently used values until the rest take at most `limit`.
    pub fn shrink_to(&mut self, limit: usize) {
        while self.bytes > limit {
            self.remove_oldest();
        }
    }

    /// Drops the values whose keys are not to be kept.
    pub fn retain(&mut self, keep: impl Fn(&K) -> bool)
    where
        K: Clone,
    {
        let dropped: Vec<K> =
            self.entries.iter().map(|(key, _)| key).filter(|key| !keep(key)).cloned().collect();
        for key in &dropped {
            self.remove(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_go_until_the_rest_fit() {
        let mut lru = ByteLru::default();
        for (key, bytes) in [('a', 10), ('b', 20), ('c', 30), ('c', 40)] {
            lru.insert(key, (), bytes);
        }
        assert_eq!(lru.bytes(), 70);
        lru.get(&'a');
        lru.shrink_to(50);
        assert_eq!(['a', 'b', 'c'].map(|key| lru.get(&key).is_some()), [true, false, true]);
        lru.retain(|&key| key == 'a');
        assert_eq!(lru.bytes(), 10);
    }
}
