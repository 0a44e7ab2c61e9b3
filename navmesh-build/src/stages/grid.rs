//! Stage 3: the grid of cells that the heightfield is built on.
//!
//! Recast's cells have one size, and round the body's radius to it. This grid is rectilinear but uneven: it has a
//! line wherever what the body touches can change, and nowhere else. Those are the edges of blocks, a radius to each
//! side of them, and the sides of obstacles, supports and zones. So a plain block is 3 × 3 cells, and all positions
//! in a cell are alike.

use std::ops::Range;

use super::pool::capacity_bytes;
use super::rasterize::{Columns, Effect};
use crate::body::Body;
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
use crate::units::{Rect, Side, TILE, TILE_COLUMNS, UNIT};

/// A cell's indices on x and z.
pub(crate) type Cell = [usize; 2];

pub(super) fn lay_grid(columns: &Columns, body: &Body) -> Result<Grid, TooComplex> {
    let axes = [0, 1].map(|axis| Axis::new(columns, body, axis));
    let grid = Grid { width: axes[0].cells.len(), axes };
    at_most(grid.len(), MAX_ITEMS)?;
    Ok(grid)
}

/// The columns that matter to a body whose centre is in a cell, counted from the halo's corner.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CellColumns {
    /// Those under the body, as an index into [`Axis::footprints`].
    pub footprint: usize,
    /// The one under its centre.
    pub centre: usize,
}

/// The grid along x or along z. It covers the tile and its margin.
pub(crate) struct Axis {
    /// Cell `i` lies between lines `i` and `i + 1`.
    pub lines: Vec<i32>,
    /// For each line, whether it is a floor edge: the floor under the centre can change there.
    pub floor_edges: Vec<bool>,
    /// For each line, the nearest floor edge before it and after it, or else the outermost line.
    pub next_floor_edges: Vec<[u16; 2]>,
    pub cells: Vec<CellColumns>,
    /// Each distinct range of columns under the body.
    pub footprints: Vec<Range<usize>>,
    /// The cells of the tile itself, without the margin.
    pub inner: Range<usize>,
    /// For each unit from the first line on, its cell.
    cell_at: Vec<u16>,
}

impl Axis {
    fn new(columns: &Columns, body: &Body, axis: usize) -> Self {
        let Lines { lines, floor_edges } = find_lines(columns, body, axis);
        let first = -body.margin();
        let column = |at: i32| (at.div_euclid(UNIT) + columns.halo) as usize;
        let mut cells = Vec::new();
        let mut footprints = Vec::new();
        let mut cell_at = Vec::with_capacity((TILE + 2 * body.margin() + 1) as usize);
        for pair in lines.windows(2) {
            let footprint = column(pair[0] - body.radius)..column(pair[0] + body.radius) + 1;
            if footprints.last() != Some(&footprint) {
                footprints.push(footprint);
            }
            cell_at.resize((pair[1] - first) as usize, cells.len() as u16);
            cells.push(CellColumns { footprint: footprints.len() - 1, centre: column(pair[0]) });
        }
        cell_at.push(cells.len() as u16);
        let inner = usize::from(cell_at[-first as usize])..usize::from(cell_at[(TILE - first) as usize]);
        let next_floor_edges = nearest_floor_edges(&floor_edges);
        Self { lines, floor_edges, next_floor_edges, cells, footprints, inner, cell_at }
    }

    /// The cell that holds a coordinate: the first before the grid, and one past the last after it.
    #[inline]
    pub fn cell_at(&self, at: i32) -> usize {
        usize::from(self.cell_at[((at - self.lines[0]).max(0) as usize).min(self.cell_at.len() - 1)])
    }

    /// The columns under a body whose centre is in a cell.
    pub fn footprint(&self, cell: usize) -> Range<usize> {
        self.footprints[self.cells[cell].footprint].clone()
    }
}

pub(crate) struct Grid {
    pub axes: [Axis; 2],
    /// Cells in a row.
    pub width: usize,
}

impl Grid {
    /// Nearly all of its memory.
    pub fn bytes(&self) -> usize {
        self.axes
            .iter()
            .map(|axis| {
                capacity_bytes(&axis.cell_at) + capacity_bytes(&axis.cells) + capacity_bytes(&axis.footprints)
            })
            .sum()
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.width * self.axes[1].cells.len()
    }

    #[inline]
    pub fn index(&self, [x, z]: Cell) -> usize {
        z * self.width + x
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

    /// Whether a cell is in the tile itself, and not in its margin.
    #[inline]
    pub fn is_inner(&self, cell: Cell) -> bool {
        self.axes[0].inner.contains(&cell[0]) && self.axes[1].inner.contains(&cell[1])
    }
}

/// The fields of an [`Axis`] that say where its lines are.
struct Lines {
    lines: Vec<i32>,
    floor_edges: Vec<bool>,
}

/// Sorts the lines and drops repeats by marking each in a table of all coordinates.
fn find_lines(columns: &Columns, body: &Body, axis: usize) -> Lines {
    const LINE: u8 = 1;
    const FLOOR_EDGE: u8 = LINE | 2;
    let (first, last) = (-body.margin(), TILE + body.margin());
    let mut marks = vec![0u8; (last - first + 1) as usize];
    let mut mark = |rect: Rect, kind: u8| {
        for at in [rect.min[axis], rect.max[axis]] {
            marks[(at.clamp(first, last) - first) as usize] |= kind;
        }
    };
    for column in -columns.halo..TILE_COLUMNS + columns.halo {
        mark(Rect::column([column; 2]), FLOOR_EDGE);
        mark(Rect::column([column; 2]).grown(body.radius), LINE);
    }
    columns.obstacles.iter().for_each(|obstacle| mark(obstacle.rect, LINE));
    columns.supports.iter().for_each(|support| mark(support.rect, FLOOR_EDGE));
    for zone in columns.zones.iter().filter(|zone| zone.effect != Effect::Lava) {
        mark(zone.rect, LINE);
    }

    let mut lines = Vec::new();
    let mut floor_edges = Vec::new();
    // Most of the table is blank, and is skipped eight bytes at a time.
    for (start, eight) in (first..).step_by(8).zip(marks.chunks(8)).filter(|(_, eight)| **eight != [0; 8]) {
        for (at, &kind) in (start..).zip(eight).filter(|(_, kind)| **kind != 0) {
            lines.push(at);
            floor_edges.push(kind == FLOOR_EDGE);
        }
    }
    Lines { lines, floor_edges }
}

/// See [`Axis::next_floor_edges`].
fn nearest_floor_edges(floor_edges: &[bool]) -> Vec<[u16; 2]> {
    let count = floor_edges.len();
    let mut nearest = vec![[0, count as u16 - 1]; count];
    for line in 1..count {
        let (before, after) = (line - 1, count - line);
        nearest[line][0] = if floor_edges[before] { before as u16 } else { nearest[before][0] };
        nearest[after - 1][1] = if floor_edges[after] { after as u16 } else { nearest[after][1] };
    }
    nearest
}
