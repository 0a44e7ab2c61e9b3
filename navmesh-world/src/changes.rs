//! The latest changes in and near a tile, by which a cache rebuilds only the pieces of it that an edit can reach.
//!
//! [Stamps](crate::stamps) say that a tile differs between two snapshots, and these say where. Every write has a stamp of
//! its own, so the last stamp that two lists share is the snapshots' common ancestor. That holds for an older snapshot
//! and for a fork as it does for a newer one.

use std::sync::Arc;

use crate::coords::BlockBox;

/// How many changes a tile remembers. After more, most of it has to be rebuilt anyway.
const MAX_CHANGES: usize = 128;
/// One write's boxes are merged if it has more than this near a tile.
const MAX_BOXES_OF_WRITE: usize = MAX_CHANGES / 2;

/// A box in which one write changed something. It takes in the columns that a changed block sticks out into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChangedBox {
    pub blocks: BlockBox,
    /// If not, only the names of blocks changed.
    pub is_shape: bool,
}

#[derive(Clone, Copy, Debug)]
struct Change {
    stamp: u64,
    changed: ChangedBox,
}

/// The latest changes within [`MAX_HALO`](crate::coords::MAX_HALO) of one tile. A clone is cheap, and holds no snapshot.
#[derive(Clone, Debug)]
pub struct RecentChanges {
    /// The stamp of the tile before the first of them.
    base: u64,
    /// Oldest first.
    list: Option<Arc<[Change]>>,
}

impl RecentChanges {
    pub(crate) fn none_since(base: u64) -> Self {
        Self { base, list: None }
    }

    fn list(&self) -> &[Change] {
        self.list.as_deref().unwrap_or_default()
    }

    /// The memory that it holds, which clones share.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.list())
    }

    /// The same with one more write.
    pub(crate) fn then(&self, stamp: u64, boxes: &[ChangedBox]) -> Self {
        let mut kept = self.list();
        let mut base = self.base;
        while kept.len() + boxes.len() > MAX_CHANGES {
            base = kept[0].stamp;
            kept = &kept[kept.partition_point(|change| change.stamp == base)..];
        }
        let added = boxes.iter().map(|&changed| Change { stamp, changed });
        Self { base, list: Some(kept.iter().copied().chain(added).collect()) }
    }

    /// Boxes that hold every difference between two snapshots of one tile. `None` if they are too far apart to tell.
    pub fn differences<'a>(
        &'a self,
        other: &'a Self,
    ) -> Option<impl Iterator<Item = ChangedBox> + Clone + 'a> {
        let is_shared = |&stamp: &u64| {
            stamp == other.base || other.list().binary_search_by_key(&stamp, |change| change.stamp).is_ok()
        };
        let common =
            self.list().iter().rev().map(|change| change.stamp).chain([self.base]).find(is_shared)?;
        let since = |list: &'a [Change]| &list[list.partition_point(|change| change.stamp <= common)..];
        Some(since(self.list()).iter().chain(since(other.list())).map(|change| change.changed))
    }
}

/// Adds a box to those of one write near one tile.
pub(crate) fn add_box(boxes: &mut Vec<ChangedBox>, added: ChangedBox) {
    if boxes.len() == MAX_BOXES_OF_WRITE {
        let merged = boxes.drain(..).fold(added, |all, one| ChangedBox {
            blocks: all.blocks.union(one.blocks),
            is_shape: all.is_shape || one.is_shape,
        });
        boxes.push(merged);
    } else {
        boxes.push(added);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: i32) -> ChangedBox {
        ChangedBox { blocks: BlockBox::at([x, 0, 0]), is_shape: true }
    }

    fn differences(a: &RecentChanges, b: &RecentChanges) -> Option<Vec<i32>> {
        Some(a.differences(b)?.map(|changed| changed.blocks.min[0]).collect())
    }

    #[test]
    fn two_forks_differ_by_what_each_did_since_they_parted() {
        let root = RecentChanges::none_since(1).then(2, &[at(20)]);
        let left = root.then(3, &[at(30), at(31)]);
        let right = root.then(4, &[at(40)]);
        assert_eq!(differences(&left, &right), Some(vec![30, 31, 40]));
        assert_eq!(differences(&root, &left), Some(vec![30, 31]));
        assert_eq!(differences(&left, &left), Some(vec![]));
        assert_eq!(differences(&left, &RecentChanges::none_since(5)), None);
    }

    #[test]
    fn a_snapshot_is_comparable_for_as_long_as_all_changes_since_are_remembered() {
        let first = RecentChanges::none_since(1).then(2, &[at(0), at(0)]);
        let last =
            (0..MAX_CHANGES as u64).fold(first.clone(), |changes, write| changes.then(3 + write, &[at(1)]));
        assert_eq!(differences(&last, &first), Some(vec![1; MAX_CHANGES]));
        assert_eq!(differences(&last.then(1000, &[at(2)]), &first), None);
    }
}
