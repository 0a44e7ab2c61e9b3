//! Stage 6: covers the standing places with rectangles, which grow across steps.

use std::ops::Range;

use crate::budget::{TooComplex, at_most};
use crate::field::{Field, NONE};
use crate::grid::Cell;
use crate::joins::Joins;
use crate::tile::{Band, Polygon};
use crate::units::Side;

/// A rectangle of cells, with one span in each.
pub(crate) struct Rectangle {
    pub cells: [Range<usize>; 2],
    /// The span in its north-west cell.
    corner: u32,
    /// The first span of its east side, and of its south side.
    far_corners: [u32; 2],
}

/// The standing places of the tile itself, as polygons.
pub(crate) struct Cover {
    pub joins: Joins,
    /// For each span, its polygon.
    pub owners: Vec<u32>,
    pub rectangles: Vec<Rectangle>,
    pub polygons: Vec<Polygon>,
    pub bands: Vec<Band>,
    /// The bands of the last rectangle, as their ends and heights.
    levels: Vec<([i16; 2], i32)>,
}

/// The spans along a growing rectangle's east side, those along its south side, and the line being tried.
type Rims = [Vec<u32>; 3];

impl Cover {
    pub fn of(field: &Field, joins: Joins) -> Result<Self, TooComplex> {
        let owners = vec![NONE; field.spans.len()];
        let mut cover = Self {
            joins,
            owners,
            rectangles: Vec::new(),
            polygons: Vec::new(),
            bands: Vec::new(),
            levels: Vec::new(),
        };
        let (xs, mut rims) = (&field.grid.axes[0].inner, Rims::default());
        for z in field.grid.axes[1].inner.clone() {
            let starts = field.row_starts(z);
            let mut x = xs.start;
            for span in starts[xs.start] as usize..starts[xs.end] as usize {
                if cover.owners[span] == NONE && cover.joins.stands(span) {
                    x += starts[x + 1..].partition_point(|&start| start as usize <= span);
                    cover.grow(field, [x, z], span as u32, &mut rims)?;
                }
            }
        }
        Ok(cover)
    }

    /// Adds columns and rows in turn, which keeps rectangles squarish and their portals few.
    fn grow(&mut self, field: &Field, cell: Cell, corner: u32, rims: &mut Rims) -> Result<(), TooComplex> {
        let owner = self.polygons.len() as u32;
        self.owners[corner as usize] = owner;
        for rim in &mut rims[..2] {
            rim.clear();
            rim.push(corner);
        }
        let mut cells = cell.map(|start| start..start + 1);
        let (mut east, mut south) = (true, true);
        while east | south {
            east = east && self.extend::<0>(rims, owner);
            south = south && self.extend::<1>(rims, owner);
            cells[0].end += usize::from(east);
            cells[1].end += usize::from(south);
        }
        let [xs, zs] = &field.grid.axes;
        let min = [xs.lines[cells[0].start], zs.lines[cells[1].start]];
        let max = [xs.lines[cells[0].end], zs.lines[cells[1].end]];
        let rectangle = Rectangle { cells, corner, far_corners: [rims[0][0], rims[1][0]] };
        let first_band = self.bands.len();
        self.record_heights(field, &rectangle);
        let heights = self.levels.iter().map(|&(_, y)| (y, y));
        let (low, high) = heights.fold((i32::MAX, i32::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        at_most((high - low) as usize, u16::MAX.into())?;
        if low != high {
            self.bands.extend(self.levels.iter().map(|&(end, y)| Band { end, rise: (y - low) as u16 }));
        }
        self.polygons.push(Polygon::new(
            min,
            max,
            low..=high,
            field.spans[corner as usize].labels,
            first_band,
        ));
        self.rectangles.push(rectangle);
        Ok(())
    }

    /// Takes in the spans beyond a side, if all are free and joined to each other.
    #[inline]
    fn extend<const AXIS: usize>(&mut self, rims: &mut Rims, owner: u32) -> bool {
        let (joins, owners) = (&self.joins.next[..], &mut self.owners[..]);
        let [east, south, line] = rims;
        let (rim, other_rim) = if AXIS == 0 { (east, south) } else { (south, east) };
        line.resize(rim.len(), 0);
        let mut expected = joins[rim[0] as usize][AXIS];
        for (&span, slot) in rim.iter().zip(line.iter_mut()) {
            let next = joins[span as usize][AXIS];
            if next != expected || owners.get(next as usize) != Some(&NONE) {
                return false;
            }
            (*slot, expected) = (next, joins[next as usize][1 - AXIS]);
        }
        line.iter().for_each(|&span| owners[span as usize] = owner);
        other_rim.push(line[line.len() - 1]);
        std::mem::swap(rim, line);
        true
    }

    /// Run-length codes each row, and stores a row that repeats once.
    fn record_heights(&mut self, field: &Field, rectangle: &Rectangle) {
        let [xs, zs] =
            [0, 1].map(|i| &field.grid.axes[i].lines[rectangle.cells[i].start + 1..=rectangle.cells[i].end]);
        let (joins, spans, bands) = (&self.joins.next[..], &field.spans[..], &mut self.levels);
        bands.clear();
        let (mut first, mut last_row) = (rectangle.corner as usize, bands.len());
        for &z in zs {
            let (row, z) = (bands.len(), z as i16);
            let (mut span, mut y) = (first, spans[first].floor);
            for &x in &xs[..xs.len() - 1] {
                span = joins[span][0] as usize;
                if spans[span].floor != y {
                    bands.push(([x as i16, z], y));
                    y = spans[span].floor;
                }
            }
            bands.push(([xs[xs.len() - 1] as i16, z], y));
            let (before, now) = bands[last_row..].split_at_mut(row - last_row);
            if before.len() == now.len()
                && before.iter().zip(&*now).all(|(a, b)| (a.0[0], a.1) == (b.0[0], b.1))
            {
                before.iter_mut().for_each(|(end, _)| end[1] = z);
                bands.truncate(row);
            } else {
                last_row = row;
            }
            first = joins[first][1] as usize;
        }
    }

    /// The cells and spans along one side of a rectangle, in rising order.
    #[inline(always)]
    pub fn along(&self, rectangle: &Rectangle, side: Side) -> impl Iterator<Item = (Cell, usize)> {
        let (across, along) = (side.axis(), 1 - side.axis());
        let range = &rectangle.cells[across];
        let (at, mut span) = if side.is_forward() {
            (range.end - 1, rectangle.far_corners[across])
        } else {
            (range.start, rectangle.corner)
        };
        rectangle.cells[along].clone().map(move |index| {
            let here = span as usize;
            span = self.joins.next[here][along];
            (if across == 0 { [at, index] } else { [index, at] }, here)
        })
    }
}
