//! Where a line of cells repeats the line before it.
//!
//! A grid line crosses the whole brick, but the box that made it changes only the cells at its own side. Everywhere else
//! a stage may reuse what it has just worked out for the cell before.

use std::ops::Range;

use crate::stages::grid::{Cell, Grid};
use crate::units::Side;

/// Some cells of one axis, as bits. On a long axis neighbours share a bit.
#[derive(Clone, Copy)]
pub(crate) struct CellSet(u64);

/// Without any details, it is empty and no cell repeats another.
#[derive(Default)]
pub(crate) struct Repeats {
    /// For each axis and each of its cells, the cells of the other axis at which it may differ from the one before.
    changes: [Vec<u64>; 2],
    /// For each axis, what turns the index of a cell into that of its bit.
    shifts: [u32; 2],
}

impl Repeats {
    /// As the cubes alone have them.
    pub fn new(grid: &Grid) -> Self {
        let changes = grid.axes.each_ref().map(|axis| {
            let inner = axis.cells.windows(2).map(|pair| if pair[0] == pair[1] { 0 } else { u64::MAX });
            [u64::MAX].into_iter().chain(inner).chain([u64::MAX]).collect()
        });
        let shifts =
            grid.axes.each_ref().map(|axis| axis.cells.len().div_ceil(64).next_power_of_two().ilog2());
        Self { changes, shifts }
    }

    /// Notes the sides of a box that covers some cells.
    pub fn add_box(&mut self, cells: &[Range<usize>; 2]) {
        for axis in 0..2 {
            let CellSet(side) = self.set(1 - axis, cells[1 - axis].start, cells[1 - axis].end - 1);
            self.changes[axis][cells[axis].start] |= side;
            self.changes[axis][cells[axis].end] |= side;
        }
    }

    #[inline]
    pub fn set(&self, axis: usize, first: usize, last: usize) -> CellSet {
        let shift = self.shifts[axis];
        CellSet(u64::MAX << (first >> shift) & u64::MAX >> (63 - (last >> shift)))
    }

    /// The cells that a move meets, which goes to a side for up to `distance` from the cell `at` of that axis.
    #[inline]
    pub fn ahead(&self, grid: &Grid, at: usize, side: Side, distance: i32) -> CellSet {
        if self.changes[0].is_empty() {
            return CellSet(u64::MAX);
        }
        let axis = &grid.axes[side.axis()];
        if side.is_forward() {
            let last = axis.cell_at(axis.lines[at + 1] + distance).min(axis.cells.len() - 1);
            self.set(side.axis(), at, last)
        } else {
            self.set(side.axis(), axis.cell_at(axis.lines[at] - distance - 1), at)
        }
    }

    /// Whether the line through a cell is just like the one before it on `axis`, in some of its cells.
    #[inline]
    pub fn is_like_last(&self, cell: Cell, axis: usize, CellSet(cells): CellSet) -> bool {
        self.changes[axis].get(cell[axis]).is_some_and(|changes| changes & cells == 0)
    }
}
