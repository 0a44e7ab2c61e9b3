//! Erosion by the body's footprint: where the body fits among the boxes that fill whole columns, for a row of cells
//! at a time.
//!
//! The footprint is a square, so the erosion is separable: the free intervals under it are intersected along x and
//! then along z. Every column's list ends at [`NO_CEILING`], so the lists of a whole row can be laid end to end and
//! intersected in one merge. That loop has no branch that depends on the terrain.

use std::ops::Range;

use super::span::Span;
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
use crate::stages::grid::{Axis, CellColumns};
use crate::stages::rasterize::{Columns, Interval};
use crate::units::{NO_CEILING, NO_FLOOR};

/// An unsent column is a wall too high to matter, so that its list too ends at [`NO_CEILING`].
const WALL: Interval = Interval { floor: NO_CEILING / 2, ceiling: NO_CEILING };

/// The spans of each cell of a row, lowest first.
#[derive(Default)]
pub(super) struct Row {
    /// May go on past the last cell's end.
    pub spans: Vec<Span>,
    /// Where each cell's spans start, and where the last one's end.
    pub starts: Vec<u32>,
    /// After an intersection, each span's ground in the second row.
    other_grounds: Vec<i32>,
}

impl Row {
    /// Erodes along x only: the cells over one row of columns, as if the body had no depth on z.
    fn strip(columns: &Columns, xs: &Axis, z: usize, height: i32) -> Self {
        let mut spans = Vec::with_capacity(4 * xs.cells.len());
        let mut starts = Vec::with_capacity(xs.cells.len() + 1);
        let mut last = None::<CellColumns>;
        let mut spare = Vec::new();
        for &here in &xs.cells {
            let start = spans.len();
            let own = columns.free(here.centre, z);
            let before = last.replace(here);
            if before.is_some_and(|before| before.footprint == here.footprint) {
                spans.extend_from_within(starts[starts.len() - 1] as usize..);
                if before != Some(here) {
                    set_ground(&mut spans[start..], own);
                }
            } else {
                spans.extend(own.iter().map(|gap| Span::new(gap.floor, gap.ceiling, gap.floor)));
                if own.is_empty() {
                    spans.push(Span::new(WALL.floor, WALL.ceiling, NO_FLOOR));
                }
                for x in xs.footprints[here.footprint].clone().filter(|&x| x != here.centre) {
                    let free = Some(columns.free(x, z)).filter(|free| !free.is_empty());
                    intersect_column(&mut spans, start, free.unwrap_or(&[WALL]), height, &mut spare);
                }
            }
            starts.push(start as u32);
        }
        starts.push(spans.len() as u32);
        Self { spans, starts, other_grounds: Vec::new() }
    }

    fn used(&self) -> &[Span] {
        &self.spans[..self.starts[self.starts.len() - 1] as usize]
    }

    /// Becomes what is free in both rows, over the ground of the first. Each candidate is written, and kept by
    /// counting it only if it is high enough.
    fn intersect(&mut self, own: &Self, other: &Self, height: i32) {
        let (a, b) = (own.used(), other.used());
        self.spans.resize(self.spans.len().max(a.len() + b.len()), Span::PADDING);
        self.starts.resize(own.starts.len(), 0);
        self.other_grounds.resize(self.spans.len(), 0);
        let spans = &mut self.spans[..];
        let ends = &mut self.starts[1..];
        let other_grounds = &mut self.other_grounds[..spans.len()];
        let mut i = 0;
        let mut j = 0;
        let mut count = 0;
        let mut cell = 0;
        while let (Some(p), Some(q)) = (a.get(i), b.get(j)) {
            let floor = p.floor.max(q.floor);
            let ceiling = p.ceiling.min(q.ceiling);
            i += usize::from(p.ceiling <= q.ceiling);
            j += usize::from(q.ceiling <= p.ceiling);
            spans[count] = Span::new(floor, ceiling, p.ground);
            other_grounds[count] = q.ground;
            count += usize::from(ceiling - floor >= height);
            ends[cell] = count as u32;
            cell += usize::from(ceiling == NO_CEILING);
        }
    }
}

/// Takes the ground of a cell's spans from another column, which is now under the centre.
#[inline]
fn set_ground(spans: &mut [Span], free: &[Interval]) {
    let (mut i, mut j) = (0, 0);
    if free.is_empty() {
        spans[0].ground = NO_FLOOR;
    }
    while let (Some(span), Some(gap)) = (spans.get_mut(i), free.get(j)) {
        span.ground = gap.floor;
        i += usize::from(span.ceiling <= gap.ceiling);
        j += usize::from(gap.ceiling <= span.ceiling);
    }
}

/// Cuts the spans from `start` on down to what is also free in a column.
#[inline]
fn intersect_column(
    spans: &mut Vec<Span>,
    start: usize,
    free: &[Interval],
    height: i32,
    spare: &mut Vec<Span>,
) {
    let own = &spans[start..];
    spare.resize(spare.len().max(own.len() + free.len()), Span::PADDING);
    let mut i = 0;
    let mut j = 0;
    let mut count = 0;
    while let (Some(p), Some(q)) = (own.get(i), free.get(j)) {
        let floor = p.floor.max(q.floor);
        let ceiling = p.ceiling.min(q.ceiling);
        i += usize::from(p.ceiling <= q.ceiling);
        j += usize::from(q.ceiling <= p.ceiling);
        spare[count] = Span::new(floor, ceiling, p.ground);
        count += usize::from(ceiling - floor >= height);
    }
    spans.truncate(start);
    spans.extend_from_slice(&spare[..count]);
}

/// Erodes along z, and gives the grid's rows in order.
pub(super) struct Erosion {
    /// For each row of columns, its erosion along x.
    strips: Vec<Row>,
    height: i32,
    /// The columns of the row that was worked out last.
    latest: Option<CellColumns>,
    /// That row, and room to work in.
    buffers: [Row; 2],
}

impl Erosion {
    /// For the rows in a range.
    pub fn new(
        columns: &Columns,
        [xs, zs]: &[Axis; 2],
        rows: &Range<usize>,
        height: i32,
    ) -> Result<Self, TooComplex> {
        let mut strips = Vec::with_capacity(columns.width());
        let mut count = 0;
        strips.resize_with(zs.footprint(rows.start).start, Row::default);
        for z in strips.len()..zs.footprint(rows.end - 1).end {
            strips.push(Row::strip(columns, xs, z, height));
            count += strips[z].spans.len();
            at_most(count, MAX_ITEMS)?;
        }
        Ok(Self { strips, height, latest: None, buffers: Default::default() })
    }

    /// The spans of a row of cells.
    pub fn row(&mut self, zs: &Axis, z: usize) -> &Row {
        let here = zs.cells[z];
        let [row, spare] = &mut self.buffers;
        let own = &self.strips[here.centre];
        let mut others = zs.footprint(z).filter(|&z| z != here.centre);
        let Some(first) = others.next() else { return own };
        match self.latest.replace(here) {
            Some(last) if last == here => {}
            // The same two strips, with the centre now over the other.
            Some(last) if last.footprint == here.footprint && zs.footprint(z).len() == 2 => {
                let count = row.used().len();
                row.spans[..count]
                    .iter_mut()
                    .zip(&row.other_grounds)
                    .for_each(|(span, &ground)| span.ground = ground);
            }
            _ => {
                row.intersect(own, &self.strips[first], self.height);
                for other in others {
                    spare.intersect(row, &self.strips[other], self.height);
                    std::mem::swap(row, spare);
                }
            }
        }
        row
    }
}
