//! Stage 5: covers the standing places with rectangles, which grow across steps.

use std::ops::Range;

use crate::field::{Field, NONE};
use crate::grid::Cell;
use crate::tile::{Band, Polygon};
use crate::units::Side;

/// A rectangle of cells, with one span in each.
pub(crate) struct Rectangle {
    pub cells: [Range<usize>; 2],
    /// The span in its north-west cell.
    pub corner: usize,
}

/// The standing places of the tile itself, as polygons.
pub(crate) struct Cover {
    /// For each span, the one that it is joined to in the next cell on x, and on z.
    pub joins: Vec<[u32; 2]>,
    /// For each span, its polygon.
    pub owners: Vec<u32>,
    pub rectangles: Vec<Rectangle>,
    pub polygons: Vec<Polygon>,
    pub bands: Vec<Band>,
}

impl Cover {
    pub fn of(field: &Field) -> Self {
        let mut cover = Self {
            joins: find_joins(field),
            owners: vec![NONE; field.spans.len()],
            rectangles: Vec::new(),
            polygons: Vec::new(),
            bands: Vec::new(),
        };
        let mut rims = [Vec::new(), Vec::new(), Vec::new()];
        for z in field.grid.axes[1].inner.clone() {
            for x in field.grid.axes[0].inner.clone() {
                for span in field.range([x, z]) {
                    if cover.owners[span] == NONE && field.stands(&field.spans[span]) {
                        cover.grow(field, [x, z], span, &mut rims);
                    }
                }
            }
        }
        cover
    }

    /// Adds columns and rows in turn, which keeps rectangles squarish and their portals few.
    fn grow(&mut self, field: &Field, cell: Cell, corner: usize, rims: &mut [Vec<u32>; 3]) {
        let owner = self.polygons.len() as u32;
        self.owners[corner] = owner;
        // The spans along the east side, those along the south side, and the line being tried.
        for rim in &mut rims[..2] {
            rim.clear();
            rim.push(corner as u32);
        }
        let mut cells = cell.map(|start| start..start + 1);
        let (mut low, mut high) = (field.spans[corner].floor, field.spans[corner].floor);
        let mut open = [true; 2];
        while open[0] || open[1] {
            for axis in 0..2 {
                let [rim, line] = rims.get_disjoint_mut([axis, 2]).expect("distinct indices");
                open[axis] = open[axis] && self.next_line(rim, axis, line);
                if !open[axis] {
                    continue;
                }
                for &span in line.iter() {
                    self.owners[span as usize] = owner;
                    let floor = field.spans[span as usize].floor;
                    (low, high) = (low.min(floor), high.max(floor));
                }
                std::mem::swap(rim, line);
                let last = rim[rim.len() - 1];
                rims[1 - axis].push(last);
                cells[axis].end += 1;
            }
        }
        let [xs, zs] = &field.grid.axes;
        let min = [xs.lines[cells[0].start], zs.lines[cells[1].start]];
        let max = [xs.lines[cells[0].end], zs.lines[cells[1].end]];
        self.polygons.push(Polygon::new(min, max, low..=high, field.spans[corner].labels, self.bands.len()));
        let rectangle = Rectangle { cells, corner };
        if low != high {
            self.record_heights(field, &rectangle);
        }
        self.rectangles.push(rectangle);
    }

    /// Fills `line` with the spans beyond a side, if all are free and joined to each other.
    #[inline]
    fn next_line(&self, rim: &[u32], axis: usize, line: &mut Vec<u32>) -> bool {
        line.clear();
        let mut expected = self.joins[rim[0] as usize][axis];
        for &span in rim {
            let next = self.joins[span as usize][axis];
            if next != expected || next == NONE || self.owners[next as usize] != NONE {
                return false;
            }
            line.push(next);
            expected = self.joins[next as usize][1 - axis];
        }
        true
    }

    /// Run-length codes each row, and stores a row that repeats once.
    fn record_heights(&mut self, field: &Field, rectangle: &Rectangle) {
        let [xs, zs] = &field.grid.axes;
        let (mut first, mut last_row) = (rectangle.corner, self.bands.len());
        for z in rectangle.cells[1].clone() {
            let (row, z_end) = (self.bands.len(), zs.lines[z + 1] as i16);
            let mut span = first;
            for x in rectangle.cells[0].clone() {
                let band = Band { end: [xs.lines[x + 1] as i16, z_end], y: field.spans[span].floor };
                match self.bands[row..].last_mut() {
                    Some(last) if last.y == band.y => *last = band,
                    _ => self.bands.push(band),
                }
                span = self.joins[span][0] as usize;
            }
            let profile = |band: &Band| (band.end[0], band.y);
            if self.bands[last_row..row].iter().map(profile).eq(self.bands[row..].iter().map(profile)) {
                self.bands.truncate(row);
                self.bands[last_row..].iter_mut().for_each(|band| band.end[1] = z_end);
            } else {
                last_row = row;
            }
            first = self.joins[first][1] as usize;
        }
    }

    /// The cells and spans along one side of a rectangle, in rising order.
    pub fn along(&self, rectangle: &Rectangle, side: Side) -> impl Iterator<Item = (Cell, usize)> {
        let (across, along) = (side.axis(), 1 - side.axis());
        let mut cell = [rectangle.cells[0].start, rectangle.cells[1].start];
        let mut span = rectangle.corner;
        if side.is_forward() {
            while cell[across] + 1 < rectangle.cells[across].end {
                cell[across] += 1;
                span = self.joins[span][across] as usize;
            }
        }
        rectangle.cells[along].clone().map(move |index| {
            cell[along] = index;
            let here = span;
            span = self.joins[span][along] as usize;
            (cell, here)
        })
    }
}

fn find_joins(field: &Field) -> Vec<[u32; 2]> {
    let mut joins = vec![[NONE; 2]; field.spans.len()];
    let [xs, zs] = [0, 1].map(|axis| field.grid.axes[axis].inner.clone());
    for z in zs.clone() {
        for x in xs.clone() {
            for span in field.range([x, z]).filter(|&span| field.stands(&field.spans[span])) {
                let join = |inside: bool, next: Cell| {
                    inside
                        .then(|| field.joined(span, [x, z], next))
                        .flatten()
                        .map_or(NONE, |other| other as u32)
                };
                joins[span] = [join(x + 1 < xs.end, [x + 1, z]), join(z + 1 < zs.end, [x, z + 1])];
            }
        }
    }
    joins
}
