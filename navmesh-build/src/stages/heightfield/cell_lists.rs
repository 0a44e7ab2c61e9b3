//! A spatial index from cells to the boxes that cover them, as one linked list for each cell.

use std::ops::Range;

use super::NONE;
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
use crate::stages::grid::Grid;
use crate::stages::pool::capacity_bytes;
use crate::units::Rect;

/// A list for each cell, of indices into another list.
#[derive(Default)]
pub(super) struct CellLists {
    /// Each cell's first entry. Empty if no cell has one.
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

struct Entry {
    item: u32,
    next: u32,
}

impl CellLists {
    /// Lists each item in the cells that its rectangle covers.
    pub fn of(grid: &Grid, rects: impl Iterator<Item = (usize, Rect)>) -> Result<Self, TooComplex> {
        let mut lists = Self::default();
        for (item, rect) in rects {
            lists.heads.resize(grid.len(), NONE);
            let [xs, zs] = grid.covered(rect);
            at_most(lists.entries.len() + xs.len() * zs.len(), 4 * MAX_ITEMS)?;
            for z in zs {
                for head in &mut lists.heads[z * grid.width..][xs.clone()] {
                    lists.entries.push(Entry { item: item as u32, next: *head });
                    *head = lists.entries.len() as u32 - 1;
                }
            }
        }
        Ok(lists)
    }

    #[inline]
    pub fn is_empty(&self, cell: usize) -> bool {
        self.heads.get(cell).is_none_or(|&head| head == NONE)
    }

    /// The cells of a range that have items, counted from its start.
    pub fn occupied(&self, cells: Range<usize>) -> impl Iterator<Item = usize> {
        let heads =
            self.heads.get(cells).filter(|heads| heads.iter().fold(NONE, |all, head| all & head) != NONE);
        heads.unwrap_or_default().iter().enumerate().filter(|(_, head)| **head != NONE).map(|(cell, _)| cell)
    }

    pub fn bytes(&self) -> usize {
        capacity_bytes(&self.heads) + capacity_bytes(&self.entries)
    }

    pub fn items(&self, cell: usize) -> impl Iterator<Item = usize> {
        let first = self.heads.get(cell).and_then(|&head| self.entries.get(head as usize));
        std::iter::successors(first, |entry| self.entries.get(entry.next as usize))
            .map(|entry| entry.item as usize)
    }
}
