//! Stage 3: the grid of cells that the heightfield is built on.
//!
//! Recast's cells have one size, and round the body's radius to it. This grid is rectilinear but uneven: it has a
//! line wherever what the body touches can change, and nowhere else. Those are the edges of blocks, a radius to each
//! side of them, and the sides of obstacles, supports and zones. So a plain block is 3 × 3 cells, and all positions
//! in a cell are alike.

use std::ops::Range;

use super::rasterize::{Columns, Effect, Surface};
use crate::body::Body;
use crate::limits::{BuildBudget, MAX_CELLS, MAX_SHIFTED_WORK, TooComplex, at_most};
use crate::units::{Rect, Side, UNIT};

/// What a cell costs all the later stages, in steps of the budget.
const CELL_COST: usize = 4;

/// A cell's indices on x and z.
pub(crate) type Cell = [usize; 2];

pub(super) fn lay_grid(columns: &Columns, body: &Body, budget: &mut BuildBudget) -> Result<Grid, TooComplex> {
    let axes = [0, 1].map(|axis| Axis::new(columns, body, axis));
    let grid = Grid { width: axes[0].cells.len(), columns_wide: columns.window.width, axes };
    at_most(grid.len(), MAX_CELLS)?;
    if columns.details.obstacles.iter().any(|obstacle| obstacle.surface == Surface::Shifted) {
        let reach = (UNIT + 2 * body.radius) as usize;
        at_most(grid.len() * reach.pow(2) / (UNIT as usize).pow(2), MAX_SHIFTED_WORK)?;
    }
    budget.spend(CELL_COST * grid.len())?;
    Ok(grid)
}

/// The columns that matter to a body whose centre is in a cell, counted from the window's corner.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CellColumns {
    /// The first and the last of those under the body.
    pub footprint: [u8; 2],
    /// The one under its centre.
    pub centre: u8,
}

impl CellColumns {
    #[inline]
    pub fn under_body(self) -> Range<usize> {
        usize::from(self.footprint[0])..usize::from(self.footprint[1]) + 1
    }
}

/// The grid along x or along z. It covers the brick and its margin.
pub(crate) struct Axis {
    /// Cell `i` lies between lines `i` and `i + 1`.
    pub lines: Vec<i32>,
    /// For each line, whether it is a floor edge: the floor under the centre can change there.
    pub floor_edges: Vec<bool>,
    pub cells: Vec<CellColumns>,
    /// The cells of the brick itself, without the margin.
    pub inner: Range<usize>,
}

impl Axis {
    fn new(columns: &Columns, body: &Body, axis: usize) -> Self {
        let Lines { lines, floor_edges } = find_lines(columns, body, axis);
        let window = &columns.window;
        let column = |at: i32| ((at - window.first_column[axis] * UNIT) as u32 / UNIT as u32) as u8;
        let columns_of = |&at: &i32| CellColumns {
            footprint: [column(at - body.radius), column(at + body.radius)],
            centre: column(at),
        };
        let cells = lines[..lines.len() - 1].iter().map(columns_of).collect();
        let mut this = Self { lines, floor_edges, cells, inner: 0..0 };
        this.inner = this.cell_at(window.rect.min[axis])..this.cell_at(window.rect.max[axis]);
        this
    }

    /// The cell that holds a coordinate: the first before the grid, and one past the last after it.
    #[inline]
    pub fn cell_at(&self, at: i32) -> usize {
        self.lines[1..].partition_point(|&line| line <= at)
    }

    /// The nearest floor edge beyond a line, or else the outermost line.
    #[inline]
    pub fn next_floor_edge(&self, line: usize, is_forward: bool) -> usize {
        let last = self.lines.len() - 1;
        if is_forward {
            (line + 1..last).find(|&line| self.floor_edges[line]).unwrap_or(last)
        } else {
            (1..line).rfind(|&line| self.floor_edges[line]).unwrap_or(0)
        }
    }
}

pub(crate) struct Grid {
    pub axes: [Axis; 2],
    /// Cells in a row.
    pub width: usize,
    /// Columns in a row of the window.
    columns_wide: usize,
}

impl Grid {
    /// The number of cells.
    pub fn len(&self) -> usize {
        self.width * self.axes[1].cells.len()
    }

    #[inline]
    pub fn index(&self, [x, z]: Cell) -> usize {
        z * self.width + x
    }

    /// The indices of the brick's own cells, a row at a time.
    pub fn inner_rows(&self) -> impl Iterator<Item = Range<usize>> {
        let [xs, zs] = &self.axes;
        zs.inner.clone().map(|z| self.index([xs.inner.start, z])..self.index([xs.inner.end, z]))
    }

    /// What to add to a cell's index for that of its neighbour on a side.
    #[inline]
    pub fn stride(&self, side: Side) -> isize {
        side.sign() as isize * if side.axis() == 0 { 1 } else { self.width as isize }
    }

    /// The number of the column under a cell.
    #[inline]
    pub fn column(&self, [x, z]: Cell) -> usize {
        usize::from(self.axes[1].cells[z].centre) * self.columns_wide
            + usize::from(self.axes[0].cells[x].centre)
    }

    /// Stretches a word for each column along x: for each row of columns, it gives a word for each cell.
    pub fn stretched<T>(&self, words: &[T], of_cell: impl Fn(&[T], CellColumns) -> u64) -> Stretched {
        let mut stretched = Vec::with_capacity(self.columns_wide * self.width);
        for row in words.chunks_exact(self.columns_wide) {
            stretched.extend(self.axes[0].cells.iter().map(|&cell| of_cell(row, cell)));
        }
        Stretched { words: stretched, width: self.width }
    }

    /// The ranges of cells in a rectangle whose sides are on lines.
    pub fn covered(&self, rect: Rect) -> [Range<usize>; 2] {
        [0, 1].map(|i| self.axes[i].cell_at(rect.min[i])..self.axes[i].cell_at(rect.max[i]))
    }

    #[inline]
    pub fn neighbour(&self, mut cell: Cell, side: Side) -> Option<Cell> {
        let axis = side.axis();
        cell[axis] = cell[axis].wrapping_add_signed(side.sign() as isize);
        (cell[axis] < self.axes[axis].cells.len()).then_some(cell)
    }

    /// The coordinate of one side of a cell.
    #[inline]
    pub fn edge(&self, cell: Cell, side: Side) -> i32 {
        self.axes[side.axis()].lines[cell[side.axis()] + usize::from(side.is_forward())]
    }

    #[inline]
    pub fn rect(&self, cell: Cell) -> Rect {
        Rect {
            min: [0, 1].map(|i| self.axes[i].lines[cell[i]]),
            max: [0, 1].map(|i| self.axes[i].lines[cell[i] + 1]),
        }
    }

    /// Whether a cell is in the brick itself, and not in its margin.
    #[inline]
    pub fn is_inner(&self, cell: Cell) -> bool {
        self.axes[0].inner.contains(&cell[0]) && self.axes[1].inner.contains(&cell[1])
    }
}

/// See [`Grid::stretched`].
pub(crate) struct Stretched {
    words: Vec<u64>,
    width: usize,
}

impl Stretched {
    /// The words of the cells over a row of columns.
    #[inline]
    pub fn row(&self, z: impl Into<usize>) -> &[u64] {
        &self.words[z.into() * self.width..][..self.width]
    }
}

/// The fields of an [`Axis`] that say where its lines are.
struct Lines {
    lines: Vec<i32>,
    floor_edges: Vec<bool>,
}

/// Sorts the lines and drops repeats, by marking each in a set of all coordinates.
fn find_lines(columns: &Columns, body: &Body, axis: usize) -> Lines {
    let Columns { window, details, .. } = columns;
    let whole = window.rect.grown(body.margin());
    let (first, last) = (whole.min[axis], whole.max[axis]);
    // For each 64 coordinates: those that are lines, and those that are floor edges.
    let mut marks = vec![[0u64; 2]; (last - first) as usize / 64 + 1];
    let mut mark = |rect: Rect, is_floor_edge: bool| {
        for at in [rect.min[axis], rect.max[axis]].map(|at| (at.clamp(first, last) - first) as usize) {
            marks[at / 64][0] |= 1 << (at % 64);
            marks[at / 64][1] |= u64::from(is_floor_edge) << (at % 64);
        }
    };
    for column in (window.first_column[axis]..).take(window.width) {
        mark(Rect::column([column; 2]), true);
        mark(Rect::column([column; 2]).grown(body.radius), false);
    }
    details.obstacles.iter().for_each(|obstacle| mark(obstacle.rect, false));
    details.supports.iter().for_each(|support| mark(support.rect, true));
    for zone in details.zones.iter().filter(|zone| zone.effect != Effect::Lava) {
        mark(zone.rect, false);
    }

    let mut lines = Vec::with_capacity(64);
    let mut floor_edges = Vec::with_capacity(64);
    for (start, [mut rest, edges]) in (first..).step_by(64).zip(marks) {
        while rest != 0 {
            lines.push(start + rest.trailing_zeros() as i32);
            floor_edges.push(edges >> rest.trailing_zeros() & 1 == 1);
            rest &= rest - 1;
        }
    }
    Lines { lines, floor_edges }
}
