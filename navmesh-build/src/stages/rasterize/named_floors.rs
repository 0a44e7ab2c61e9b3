//! The labels of the cubes that a request names as floors.
//!
//! Each name has a number from 1 up, and each binary digit of that number has a *plane*: a word for each column. So later
//! stages compare the labels of two columns at every height with one operation for each plane.

use super::Source;
use super::reader::ChunkColumn;
use crate::brick::Window;
use crate::cluster::labels::{LabelTable, Labels};
use crate::limits::TooComplex;
use crate::stages::grid::{CellColumns, Grid};

#[derive(Default)]
pub(crate) struct NamedFloors {
    /// By number, less one.
    labels: Vec<Labels>,
    /// A level has the number of the nearest cube under it.
    planes: Vec<Vec<u64>>,
}

impl NamedFloors {
    pub(super) fn read(
        source: &Source,
        window: &Window,
        cubes: &[u64],
        table: &mut LabelTable,
    ) -> Result<Self, TooComplex> {
        let mut floors = Self::default();
        if source.floors.is_empty() {
            return Ok(floors);
        }
        // Most tops are of the same block as the one before.
        let mut last_block = std::ptr::null();
        let mut number = 0;
        for (index, &column) in cubes.iter().enumerate() {
            let Some(place) = ChunkColumn::at(source, window, index) else { continue };
            let mut tops = column << 1 & !column;
            while tops != 0 {
                let top = tops & tops.wrapping_neg();
                tops ^= top;
                let block = place.block(window.base + top.trailing_zeros() as i32 - 1);
                if !std::ptr::eq(std::mem::replace(&mut last_block, block), block) {
                    let is_named = source.floors.binary_search(&block.name).is_ok();
                    number = if is_named { floors.number(table.block(&block.name)?, cubes.len()) } else { 0 };
                }
                // Adding its lowest bit to a run of free levels clears the run.
                let above = !column & !(!column).wrapping_add(top);
                for (digit, plane) in floors.planes.iter_mut().enumerate() {
                    plane[index] |= above * (number as u64 >> digit & 1);
                }
            }
        }
        Ok(floors)
    }

    fn number(&mut self, labels: Labels, columns: usize) -> usize {
        if !self.labels.contains(&labels) {
            self.labels.push(labels);
            self.planes.resize(self.labels.len().ilog2() as usize + 1, vec![0; columns]);
        }
        self.labels.iter().take_while(|&&known| known != labels).count() + 1
    }

    /// The same labels with a word for each cell of a grid. A level has the number of a cube that the body stands on
    /// there, which is the one under its centre if it stands on that.
    pub fn underfoot(&self, cubes: &[u64], grid: &Grid) -> Self {
        if self.planes.is_empty() {
            return Self::default();
        }
        let in_order = |cell: CellColumns| std::iter::once(usize::from(cell.centre)).chain(cell.under_body());
        let tops: Vec<u64> = cubes.iter().map(|cubes| cubes << 1).collect();
        // The footprint is a square, so a cube is chosen in each row of columns, and then a row.
        let row_tops =
            grid.stretched(&tops, |row, cell| row[cell.under_body()].iter().fold(0, |all, top| all | top));
        let spread = |plane: &Vec<u64>| {
            let pairs: Vec<_> = plane.iter().copied().zip(tops.iter().copied()).collect();
            let rows = grid.stretched(&pairs, |row, cell| {
                in_order(cell).rev().fold(0, |word, x| word & !row[x].1 | row[x].0 & row[x].1)
            });
            let mut words = vec![0; grid.len()];
            for (words, &cell) in words.chunks_exact_mut(grid.width).zip(&grid.axes[1].cells) {
                for z in in_order(cell).rev() {
                    for ((word, own), tops) in words.iter_mut().zip(rows.row(z)).zip(row_tops.row(z)) {
                        *word = *word & !tops | own;
                    }
                }
            }
            words
        };
        Self { labels: self.labels.clone(), planes: self.planes.iter().map(spread).collect() }
    }

    pub fn planes(&self) -> impl Iterator<Item = &[u64]> {
        self.planes.iter().map(Vec::as_slice)
    }

    /// The label of a level, in a column or else in a cell.
    #[inline]
    pub fn under(&self, column: usize, level: u32) -> Labels {
        let number =
            self.planes.iter().rev().fold(0, |number, plane| 2 * number + (plane[column] >> level & 1));
        (number as usize).checked_sub(1).map_or(Labels::NONE, |index| self.labels[index])
    }
}
