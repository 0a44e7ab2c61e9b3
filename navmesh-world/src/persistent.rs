//! Persistent maps: a copy is free, and a change copies one path of the tree.

use std::hash::Hash;
use std::sync::Arc;

pub(crate) type HashTrie<K, V> = rpds::HashTrieMap<K, V, archery::ArcTK, rustc_hash::FxBuildHasher>;
pub(crate) type Sorted<K, V> = rpds::RedBlackTreeMapSync<K, V>;

/// A spatial hash: for each cell of a grid, the items that are listed in it, by id.
#[derive(Clone)]
pub(crate) struct SpatialHash<Cell: Hash + Eq, Item>(HashTrie<Cell, Sorted<Arc<str>, Arc<Item>>>);

impl<Cell: Hash + Eq, Item> Default for SpatialHash<Cell, Item> {
    fn default() -> Self {
        Self(HashTrie::default())
    }
}

impl<Cell: Hash + Eq, Item> SpatialHash<Cell, Item> {
    /// In the order of their ids.
    pub fn items(&self, cell: Cell) -> impl Iterator<Item = &Arc<Item>> {
        self.0.get(&cell).into_iter().flat_map(Sorted::values)
    }

    pub fn insert(&mut self, cells: impl Iterator<Item = Cell>, id: &Arc<str>, item: &Arc<Item>) {
        for cell in cells {
            let listed = self.0.get(&cell).cloned().unwrap_or_default();
            self.0.insert_mut(cell, listed.insert(id.clone(), item.clone()));
        }
    }

    pub fn remove(&mut self, cells: impl Iterator<Item = Cell>, id: &str) {
        for cell in cells {
            match self.0.get(&cell).map(|listed| listed.remove(id)) {
                Some(rest) if !rest.is_empty() => self.0.insert_mut(cell, rest),
                _ => drop(self.0.remove_mut(&cell)),
            }
        }
    }
}
