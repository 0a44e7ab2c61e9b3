//! Stage 4, the heightfield: for each cell, the [`Span`]s of height in which the body fits with its centre there.
//!
//! It is Recast's compact heightfield after erosion, except that the erosion is exact. A row of cells is made in
//! three steps. After that, [`step_rules`] says how the body moves between spans.
//!
//! 1. [`erosion`] intersects the free intervals of the columns under the body.
//! 2. [`obstacles`] cuts out the boxes that do not fill a column.
//! 3. [`marking`] gives the spans their ground and their labels.

mod cell_lists;
mod erosion;
mod marking;
mod obstacles;
pub mod span;
mod step_rules;

use std::ops::Range;

use self::cell_lists::CellLists;
use self::erosion::{Erosion, Row};
use self::marking::label_water;
use self::obstacles::subtract_obstacles;
use self::span::Span;
use super::grid::{Cell, Grid};
use super::pool::{Pool, Pooled, capacity_bytes};
use super::rasterize::{Columns, Effect, Obstacle, Surface, Zone};
use crate::body::Body;
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};

/// No span, polygon or list entry.
pub(crate) const NONE: u32 = u32::MAX;

/// How many spans of a cell are compared at once, without a branch.
pub(crate) const WINDOW: usize = 4;

/// The spans of every cell, with what they were made from.
pub(crate) struct Heightfield {
    pub body: Body,
    pub columns: Columns,
    pub grid: Grid,
    /// Where each cell's spans start, and where the last cell's end.
    pub starts: Vec<u32>,
    /// Cell after cell, lowest first, and then [`WINDOW`] of padding.
    pub spans: Pooled<Span>,
    /// Whether there is scaffolding. Only then may the spans of a cell overlap, which rules out some fast paths.
    pub has_platforms: bool,
    /// The obstacles that act on each cell.
    obstacles: CellLists,
    /// The same for the zones that label feet, and for the points of stalagmites.
    zones: CellLists,
}

pub(super) fn build_heightfield(
    columns: Columns,
    grid: Grid,
    body: &Body,
    budget: &mut BuildBudget,
) -> Result<Heightfield, TooComplex> {
    static SPANS: Pool<Span> = Pool::new();
    let rows = 0..grid.axes[1].cells.len();
    let mut starts = Vec::with_capacity(grid.len() + 1);
    let mut heightfield = Heightfield {
        body: *body,
        starts: Vec::new(),
        spans: SPANS.take(3 * grid.len()),
        columns,
        grid,
        has_platforms: false,
        obstacles: CellLists::default(),
        zones: CellLists::default(),
    };
    heightfield.index_boxes()?;
    let mut spans = std::mem::take(&mut *heightfield.spans);
    heightfield.make_spans(rows.clone(), &mut starts, &mut spans, budget)?;
    spans.extend([Span::PADDING; WINDOW]);
    heightfield.starts = starts;
    *heightfield.spans = spans;
    heightfield.mark_rows(&rows, budget)?;
    Ok(heightfield)
}

impl Heightfield {
    /// Lists the obstacles and zones of each cell.
    pub fn index_boxes(&mut self) -> Result<(), TooComplex> {
        let Columns { obstacles, zones, .. } = &self.columns;
        self.obstacles =
            CellLists::of(&self.grid, obstacles.iter().map(|obstacle| obstacle.rect).enumerate())?;
        let feet = zones
            .iter()
            .enumerate()
            .filter(|(_, zone)| matches!(zone.effect, Effect::Feet(_) | Effect::Spike));
        self.zones = CellLists::of(&self.grid, feet.map(|(index, zone)| (index, zone.rect)))?;
        self.has_platforms = obstacles.iter().any(|obstacle| obstacle.surface == Surface::Platform);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let lists = self.obstacles.bytes() + self.zones.bytes();
        let spans = capacity_bytes(&self.starts) + capacity_bytes(&self.spans);
        self.columns.bytes() + self.grid.bytes() + spans + lists
    }

    /// The indices of a cell's spans.
    #[inline]
    pub fn range(&self, cell: Cell) -> Range<usize> {
        let index = self.grid.index(cell);
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// Where the spans of each cell of a row start, and where the last cell's end.
    #[inline]
    pub fn row_starts(&self, z: usize) -> &[u32] {
        &self.starts[z * self.grid.width..=(z + 1) * self.grid.width]
    }

    /// The obstacles that the body meets with its centre in a cell.
    #[inline]
    fn obstacles_at(&self, cell: Cell) -> impl Iterator<Item = &Obstacle> {
        self.obstacles.items(self.grid.index(cell)).map(|index| &self.columns.obstacles[index])
    }

    #[inline]
    fn zones_at(&self, cell: Cell) -> impl Iterator<Item = &Zone> {
        self.zones.items(self.grid.index(cell)).map(|index| &self.columns.zones[index])
    }

    /// Makes the spans of some rows, into two empty lists like the heightfield's own.
    pub fn make_spans(
        &self,
        rows: Range<usize>,
        starts: &mut Vec<u32>,
        spans: &mut Vec<Span>,
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let Self { body, columns, grid, obstacles, .. } = self;
        let [xs, zs] = &grid.axes;
        let mut erosion = Erosion::new(columns, &grid.axes, &rows, body.height)?;
        let mut boxes = Vec::new();
        let first_cell = |x: usize| xs.cells.partition_point(|cell| cell.centre < x);
        // The first cell of each column.
        let first_cells: Vec<usize> = (0..=columns.width()).map(first_cell).collect();
        for z in rows {
            let row = erosion.row(zs, z);
            let first = z * grid.width;
            let mut done = 0;
            let before = starts.len();
            // Most cells have no obstacle, and are copied in bulk.
            for x in obstacles.occupied(first..first + grid.width) {
                append(row, done..x, starts, spans);
                starts.push(spans.len() as u32);
                let free = &row.spans[row.starts[x] as usize..row.starts[x + 1] as usize];
                boxes.clear();
                boxes.extend(obstacles.items(first + x).map(|index| columns.obstacles[index]));
                budget.spend(boxes.len() * free.len())?;
                subtract_obstacles(free, &mut boxes, body.height, spans);
                done = x + 1;
            }
            append(row, done..grid.width, starts, spans);
            at_most(spans.len(), MAX_ITEMS)?;
            for (x, cells) in first_cells.windows(2).enumerate() {
                let water = columns.water(x, zs.cells[z].centre);
                if !water.is_empty() {
                    let start =
                        |x: usize| starts.get(before + x).map_or(spans.len(), |&start| start as usize);
                    let wet = start(cells[0])..start(cells[1]);
                    label_water(&mut spans[wet], water);
                }
            }
        }
        starts.push(spans.len() as u32);
        Ok(())
    }
}

/// Appends some cells of a row as they are.
fn append(row: &Row, cells: Range<usize>, starts: &mut Vec<u32>, spans: &mut Vec<Span>) {
    let first = row.starts[cells.start];
    let end = row.starts[cells.end];
    let shift = (spans.len() as u32).wrapping_sub(first);
    starts.extend(row.starts[cells].iter().map(|start| start.wrapping_add(shift)));
    spans.extend_from_slice(&row.spans[first as usize..end as usize]);
}
