//! Stage 4: for each cell, the spans of height in which the body fits with its centre there.

pub mod erosion;
pub mod span;
pub mod step_rules;

use std::ops::Range;

use self::erosion::{Erosion, Row};
use self::span::Span;
use super::grid::{Cell, Grid};
use super::pool::{Pool, Pooled, capacity_bytes, replace};
use super::rasterize::{Columns, Effect, Interval, Obstacle, Surface};
use crate::body::Body;
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::tile::labels::Labels;
use crate::units::{NO_FLOOR, Rect};

/// No span, polygon or list entry.
pub(crate) const NONE: u32 = u32::MAX;

/// How many spans of a cell are looked at at once.
pub(crate) const WINDOW: usize = 4;

/// A list for each cell, of indices into another list.
#[derive(Default)]
pub(crate) struct CellLists {
    heads: Vec<u32>,
    /// An item and the next entry.
    entries: Vec<(u32, u32)>,
}

impl CellLists {
    fn paint(grid: &Grid, rects: impl Iterator<Item = (usize, Rect)>) -> Result<Self, TooComplex> {
        let mut lists = Self::default();
        for (item, rect) in rects {
            lists.heads.resize(grid.len(), NONE);
            let [xs, zs] = grid.covered(rect);
            at_most(lists.entries.len() + xs.len() * zs.len(), 4 * MAX_ITEMS)?;
            for z in zs {
                for head in &mut lists.heads[z * grid.width..][xs.clone()] {
                    lists.entries.push((item as u32, *head));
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
    fn occupied(&self, cells: Range<usize>) -> impl Iterator<Item = usize> {
        let heads =
            self.heads.get(cells).filter(|heads| heads.iter().fold(NONE, |all, head| all & head) != NONE);
        heads.unwrap_or_default().iter().enumerate().filter(|(_, head)| **head != NONE).map(|(cell, _)| cell)
    }

    pub fn items(&self, cell: usize) -> impl Iterator<Item = usize> {
        let first = self.heads.get(cell).and_then(|&head| self.entries.get(head as usize));
        std::iter::successors(first, |entry| self.entries.get(entry.1 as usize)).map(|entry| entry.0 as usize)
    }
}

/// The spans of every cell, lowest first.
pub(crate) struct Heightfield {
    pub body: Body,
    pub columns: Columns,
    pub grid: Grid,
    starts: Vec<u32>,
    pub spans: Pooled<Span>,
    pub has_platforms: bool,
    pub obstacles: CellLists,
    /// The zones that label feet, and the points of stalagmites.
    pub zones: CellLists,
}

impl Heightfield {
    pub fn new(
        columns: Columns,
        grid: Grid,
        body: Body,
        budget: &mut BuildBudget,
    ) -> Result<Self, TooComplex> {
        static SPANS: Pool<Span> = Pool::new();
        let mut starts = Vec::with_capacity(grid.len() + 1);
        let spans = SPANS.take(3 * grid.len());
        let rows = 0..grid.axes[1].cells.len();
        let obstacles = CellLists::default();
        let zones = CellLists::default();
        let mut heightfield =
            Self { body, columns, grid, starts: Vec::new(), spans, has_platforms: false, obstacles, zones };
        heightfield.list_boxes()?;
        let mut spans = std::mem::take(&mut *heightfield.spans);
        heightfield.stack_spans(rows.clone(), &mut starts, &mut spans, budget)?;
        spans.extend([Span::PADDING; WINDOW]);
        heightfield.starts = starts;
        *heightfield.spans = spans;
        heightfield.paint_rows(&rows, budget).map(|()| heightfield)
    }

    /// Takes another survey with the same grid. The spans stay as they are.
    pub fn adopt(&mut self, columns: Columns) -> Result<(), TooComplex> {
        self.columns = columns;
        self.list_boxes()
    }

    /// Makes the spans of some rows again. Gives where their cells' spans started, and where the last one's ended.
    pub fn restack(&mut self, rows: Range<usize>, budget: &mut BuildBudget) -> Result<Vec<u32>, TooComplex> {
        let cells = rows.start * self.grid.width..=rows.end * self.grid.width;
        let earlier = self.starts[cells.clone()].to_vec();
        let first = earlier[0];
        let end = earlier[earlier.len() - 1];
        let mut starts = Vec::with_capacity(earlier.len());
        let mut spans = Vec::with_capacity((end - first) as usize * 9 / 8);
        self.stack_spans(rows.clone(), &mut starts, &mut spans, budget)?;
        let shift = (first + spans.len() as u32).wrapping_sub(end);
        self.starts[*cells.end()..].iter_mut().for_each(|start| *start = start.wrapping_add(shift));
        self.starts[cells].iter_mut().zip(starts).for_each(|(start, offset)| *start = first + offset);
        replace(&mut self.spans, first as usize..end as usize, &spans);
        at_most(self.spans.len(), MAX_ITEMS)?;
        self.paint_rows(&rows, budget).map(|()| earlier)
    }

    fn list_boxes(&mut self) -> Result<(), TooComplex> {
        let Columns { obstacles, zones, .. } = &self.columns;
        self.obstacles = CellLists::paint(&self.grid, obstacles.iter().map(|o| o.rect).enumerate())?;
        let feet = zones
            .iter()
            .enumerate()
            .filter(|(_, zone)| matches!(zone.effect, Effect::Feet(_) | Effect::Spike));
        self.zones = CellLists::paint(&self.grid, feet.map(|(index, zone)| (index, zone.rect)))?;
        self.has_platforms = obstacles.iter().any(|obstacle| obstacle.surface == Surface::Platform);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let lists = [&self.obstacles, &self.zones]
            .map(|lists| capacity_bytes(&lists.heads) + capacity_bytes(&lists.entries));
        self.columns.bytes()
            + self.grid.bytes()
            + capacity_bytes(&self.starts)
            + capacity_bytes(&self.spans)
            + lists[0]
            + lists[1]
    }

    /// Where the spans of each cell start, from a row on.
    pub fn starts_from(&self, z: usize) -> &[u32] {
        &self.starts[z * self.grid.width..]
    }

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

    /// Fills two empty lists.
    fn stack_spans(
        &self,
        range: Range<usize>,
        starts: &mut Vec<u32>,
        spans: &mut Vec<Span>,
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let Self { body, columns, grid, obstacles, .. } = self;
        let [xs, zs] = &grid.axes;
        let mut rows = Erosion::new(columns, &grid.axes, &range, body.height)?;
        let mut boxes = Vec::new();
        let first_cell = |x: usize| xs.cells.partition_point(|cell| cell.centre < x);
        let first_cells: Vec<usize> = (0..=columns.width()).map(first_cell).collect();
        for z in range {
            let row = rows.get(zs, z);
            let first = z * grid.width;
            let mut done = 0;
            let before = starts.len();
            for x in obstacles.occupied(first..first + grid.width) {
                append(row, done..x, starts, spans);
                starts.push(spans.len() as u32);
                let free = &row.spans[row.starts[x] as usize..row.starts[x + 1] as usize];
                boxes.clear();
                boxes.extend(obstacles.items(first + x).map(|index| columns.obstacles[index]));
                budget.spend(boxes.len() * free.len())?;
                subtract(free, &mut boxes, body.height, spans);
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

    /// Calls `paint` on each row of the spans in a rectangle.
    fn paint(
        &mut self,
        rect: Rect,
        rows: &Range<usize>,
        budget: &mut BuildBudget,
        mut paint: impl FnMut(&mut Span, &mut Columns) -> Result<(), TooComplex>,
    ) -> Result<(), TooComplex> {
        let [xs, zs] = self.grid.covered(rect);
        for z in zs.start.max(rows.start)..zs.end.min(rows.end) {
            let row = &self.starts[z * self.grid.width..];
            let spans = &mut self.spans[row[xs.start] as usize..row[xs.end] as usize];
            budget.spend(spans.len() + 1)?;
            spans.iter_mut().try_for_each(|span| paint(span, &mut self.columns))?;
        }
        Ok(())
    }

    /// Gives the spans of some rows the ground of the supports, and then the labels of the zones.
    fn paint_rows(&mut self, rows: &Range<usize>, budget: &mut BuildBudget) -> Result<(), TooComplex> {
        for index in 0..self.columns.supports.len() {
            let support = self.columns.supports[index];
            self.paint(support.rect, rows, budget, |span, _| {
                if support.top <= span.floor {
                    span.ground = span.ground.max(support.top);
                }
                Ok(())
            })?;
        }
        for index in 0..self.columns.zones.len() {
            let zone = self.columns.zones[index];
            let holds = |height: i32| (zone.low..=zone.high).contains(&height);
            self.paint(zone.rect, rows, budget, |span, columns| {
                match zone.effect {
                    Effect::Feet(labels) if zone.low <= span.floor && span.min_floor() <= zone.high => {
                        span.set_labels(columns.labels.union(span.labels(), labels)?)
                    }
                    Effect::Feet(_) => span.note_zone(span.floor < zone.low && zone.low < span.ceiling),
                    Effect::Ground(labels) if holds(span.ground) => {
                        span.set_labels(columns.labels.union(span.labels(), labels)?)
                    }
                    Effect::Over(labels) if holds(span.floor) && span.ground <= zone.low => {
                        span.set_labels(columns.labels.union(span.labels(), labels)?)
                    }
                    Effect::Lava if span.ground < zone.high && zone.high <= span.floor => {
                        span.ground = NO_FLOOR
                    }
                    _ => {}
                }
                Ok(())
            })?;
        }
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

/// Appends what is left of a cell's spans between some boxes.
fn subtract(free: &[Span], boxes: &mut [Obstacle], height: i32, spans: &mut Vec<Span>) {
    boxes.sort_unstable_by_key(|obstacle| obstacle.bottom);
    let start = spans.len();
    for gap in free {
        let solids = boxes.iter().filter(|obstacle| obstacle.surface != Surface::Platform);
        subtract_from_gap(gap, solids.take_while(|obstacle| obstacle.bottom < gap.ceiling), height, spans);
    }
    if boxes.iter().any(|obstacle| obstacle.surface == Surface::Platform) {
        let solid_end = spans.len();
        let mut shaft = start;
        let mut last = NO_FLOOR;
        for top in
            boxes.iter().filter(|obstacle| obstacle.surface == Surface::Platform).map(|platform| platform.top)
        {
            while shaft < solid_end && spans[shaft].ceiling < top + height {
                shaft += 1;
            }
            if shaft < solid_end && spans[shaft].floor < top && top != last {
                spans.push(Span::new(top, spans[shaft].ceiling, spans[shaft].ground));
            }
            // On a part that passes through the platform, the body may be above it or below it.
            if shaft < solid_end && (spans[shaft].min_floor() + 1..=spans[shaft].floor).contains(&top) {
                spans[shaft].set_unstable();
            }
            last = top;
        }
        spans[start..].sort_unstable_by_key(|span| (span.floor, span.ceiling));
    }
}

/// The same for one gap between whole columns, and solid boxes in the order of their bottoms.
#[inline]
fn subtract_from_gap<'a>(
    gap: &Span,
    solids: impl Iterator<Item = &'a Obstacle>,
    height: i32,
    spans: &mut Vec<Span>,
) {
    let mut floor = gap.floor;
    let mut min_floor = gap.floor;
    let mut steep_top = NO_FLOOR;
    // The highest ceiling of any room below `floor` that the body may fit into, and of those that have a span.
    let mut room_below = NO_FLOOR;
    let mut listed = NO_FLOOR;
    let lid = Obstacle::new(Rect { min: [0; 2], max: [0; 2] }, gap.ceiling, gap.ceiling, Surface::Solid);
    for obstacle in solids.copied().chain([lid]) {
        if obstacle.bottom - floor >= height {
            if room_below > listed {
                spans.push(Span::crawl_space(room_below));
            }
            let mut span = gap.under(obstacle.bottom);
            span.floor = floor;
            span.set_min_floor(min_floor);
            if steep_top > min_floor || room_below - min_floor >= height {
                span.set_unstable();
            }
            spans.push(span);
            listed = obstacle.bottom;
        }
        let underside = obstacle.underside.min(gap.ceiling);
        if underside - min_floor >= height {
            room_below = room_below.max(underside);
        }
        if matches!(obstacle.surface, Surface::Steep | Surface::Fringe) {
            steep_top = steep_top.max(obstacle.top);
        }
        floor = floor.max(obstacle.top);
        min_floor = min_floor.max(obstacle.min_top);
    }
    if room_below > listed {
        spans.push(Span::crawl_space(room_below));
    }
}

/// Labels the spans whose feet may be in the water of the column under the centre.
#[inline]
fn label_water(spans: &mut [Span], water: &[Interval]) {
    for span in spans {
        let pool = &water[water[1..].partition_point(|pool| pool.floor <= span.floor)];
        let is_wet = (pool.floor <= span.floor) & (span.min_floor() < pool.ceiling);
        span.set_labels([Labels::NONE, Labels::WATER][usize::from(is_wet)]);
    }
}
