//! Stage 6: covers the standing places with rectangles, which grow across steps.

use std::ops::Range;

use super::connectivity::{FREE, Joins, Link};
use super::grid::Cell;
use super::heightfield::{Field, NONE};
use super::pool::held;
use crate::limits::TooComplex;
use crate::tile::Band;
use crate::tile::polygon::Polygon;
use crate::units::Rect;

/// A rectangle of cells, with one span in each.
#[derive(Clone)]
pub(crate) struct Rectangle {
    pub cells: [Range<usize>; 2],
    /// The span in its north-west cell.
    corner: u32,
    /// The first span of its east side, and of its south side.
    pub far_corners: [u32; 2],
}

/// The standing places of the tile itself, as polygons.
pub(crate) struct Cover {
    pub joins: Joins,
    pub rectangles: Vec<Rectangle>,
    pub polygons: Vec<Polygon>,
    pub bands: Vec<Band>,
}

/// Room to work in.
#[derive(Default)]
struct Scratch {
    /// The spans along a growing rectangle's east side, and along its south side.
    rims: [Vec<u32>; 2],
    /// The floors of a row.
    floors: Vec<i32>,
    /// The bands of a rectangle, as their ends and heights.
    levels: Vec<([i16; 2], i32)>,
}

impl Cover {
    pub fn of(field: &Field, joins: Joins) -> Result<Self, TooComplex> {
        let expected = field.spans.len() / 32;
        let mut cover = Self {
            joins,
            rectangles: Vec::with_capacity(expected),
            polygons: Vec::with_capacity(expected),
            bands: Vec::with_capacity(2 * expected),
        };
        cover.fill(field).map(|()| cover)
    }

    /// Covers the standing places that are free, with polygons that come after all others.
    pub fn fill(&mut self, field: &Field) -> Result<(), TooComplex> {
        let (xs, mut scratch) = (&field.grid.axes[0].inner, Scratch::default());
        for z in field.grid.axes[1].inner.clone() {
            let starts = field.row_starts(z);
            let (mut span, end) = (starts[xs.start] as usize, starts[xs.end] as usize);
            while let Some(skipped) = first_free(&self.joins.links[span..end]) {
                span += skipped;
                let x = starts[1..].partition_point(|&start| start as usize <= span);
                let rectangle = self.grow([x, z], span as u32, &mut scratch.rims);
                self.claim(field, &rectangle, &mut scratch);
                self.add(field, rectangle, &scratch.levels)?;
            }
        }
        Ok(())
    }

    /// Frees the spans of some polygons, and tells the others where their corners have `moved`.
    pub fn release(&mut self, released: &[bool], moved: impl Fn(u32) -> u32) {
        self.change_owners(
            &(0..)
                .zip(released)
                .map(|(owner, &is_free)| if is_free { FREE } else { owner })
                .collect::<Vec<_>>(),
        );
        for rectangle in &mut self.rectangles {
            (rectangle.corner, rectangle.far_corners) =
                (moved(rectangle.corner), rectangle.far_corners.map(&moved));
        }
    }

    /// Drops the released polygons, and puts the rest in the order of their corners, which is the order in which
    /// one pass makes them. Gives each its new number.
    pub fn renumber(&mut self, released: &[bool]) -> Result<Vec<u32>, TooComplex> {
        let mut order: Vec<usize> =
            (0..self.rectangles.len()).filter(|&old| released.get(old) != Some(&true)).collect();
        order.sort_by_key(|&old| self.rectangles[old].corner);
        let (mut polygons, mut bands) =
            (Vec::with_capacity(order.len()), Vec::with_capacity(self.bands.len()));
        let mut numbers = vec![NONE; self.rectangles.len()];
        for (number, &old) in (0..).zip(&order) {
            let (polygon, end) = (
                self.polygons[old],
                self.polygons.get(old + 1).map_or(self.bands.len(), Polygon::first_band),
            );
            let Rect { min, max } = polygon.rect();
            polygons.push(Polygon::new(min, max, polygon.low..=polygon.high(), polygon.labels, bands.len())?);
            bands.extend_from_slice(&self.bands[polygon.first_band()..end]);
            numbers[old] = number;
        }
        self.rectangles = order.iter().map(|&old| self.rectangles[old].clone()).collect();
        (self.polygons, self.bands) = (polygons, bands);
        self.change_owners(&numbers);
        Ok(numbers)
    }

    fn change_owners(&mut self, successors: &[u32]) {
        // Whether a span has a polygon cannot be predicted, so the two marks get entries too.
        let table: Vec<u32> = [FREE, NONE].iter().chain(successors).copied().collect();
        self.joins
            .links
            .iter_mut()
            .for_each(|link| link.owner = table[link.owner.wrapping_sub(FREE) as usize]);
    }

    pub fn bytes(&self) -> usize {
        held(&self.joins.links) + held(&self.rectangles) + held(&self.polygons) + held(&self.bands)
    }

    #[inline]
    pub fn owner(&self, span: usize) -> u32 {
        self.joins.links[span].owner
    }

    /// The link of the span that another is joined to, or else one without an owner.
    #[inline]
    pub fn beyond(&self, span: u32, axis: usize) -> &Link {
        let links = &self.joins.links;
        &links[(links[span as usize].next[axis] as usize).min(links.len() - 1)]
    }

    /// Adds columns and rows in turn, which keeps rectangles squarish and their portals few.
    ///
    /// No earlier rectangle starts further south, so one that is in the way is met in the first row.
    fn grow(&self, cell: Cell, corner: u32, rims: &mut [Vec<u32>; 2]) -> Rectangle {
        for rim in &mut *rims {
            rim.clear();
            rim.push(corner);
        }
        let mut far_corners = [corner; 2];
        let (mut east, mut south) = (true, true);
        while east | south {
            east = east
                && self.beyond(far_corners[0], 0).owner == FREE
                && self.extend::<0>(rims, &mut far_corners);
            south = south && self.extend::<1>(rims, &mut far_corners);
        }
        Rectangle { cells: [0, 1].map(|i| cell[i]..cell[i] + rims[1 - i].len()), corner, far_corners }
    }

    /// Takes in the spans beyond a side, if they are joined to it and to each other. If not, its rim is spoilt.
    #[inline]
    fn extend<const AXIS: usize>(&self, rims: &mut [Vec<u32>; 2], far_corners: &mut [u32; 2]) -> bool {
        let links = &self.joins.links[..];
        let (mut expected, mut last) = (links[far_corners[AXIS] as usize].next[AXIS], NONE);
        for span in &mut rims[AXIS] {
            last = links[*span as usize].next[AXIS];
            let Some(beyond) = links.get(last as usize).filter(|_| last == expected) else { return false };
            (*span, expected) = (last, beyond.next[1 - AXIS]);
        }
        far_corners[AXIS] = rims[AXIS][0];
        rims[1 - AXIS].push(last);
        true
    }

    /// Gives the next polygon its spans, and run-length codes each row that differs from the one before it.
    fn claim(&mut self, field: &Field, rectangle: &Rectangle, Scratch { floors, levels, .. }: &mut Scratch) {
        let [xs, zs] =
            [0, 1].map(|i| &field.grid.axes[i].lines[rectangle.cells[i].start + 1..=rectangle.cells[i].end]);
        let links = &mut self.joins.links[..];
        let (owner, mut first, mut row) = (self.polygons.len() as u32, rectangle.corner as usize, 0);
        floors.clear();
        floors.resize(xs.len() + 1, i32::MAX);
        levels.clear();
        for &z in zs {
            let (mut span, mut change) = (first, 0);
            for floor in &mut floors[..xs.len()] {
                let link = &mut links[span];
                change |= std::mem::replace(floor, link.floor) ^ link.floor;
                (link.owner, span) = (owner, link.next[0] as usize);
            }
            if change == 0 {
                levels[row..].iter_mut().for_each(|(end, _)| end[1] = z as i16);
            } else {
                row = levels.len();
                levels.resize(row + xs.len(), Default::default());
                let mut count = row;
                for (&x, pair) in xs.iter().zip(floors.windows(2)) {
                    levels[count] = ([x as i16, z as i16], pair[0]);
                    count += usize::from(pair[0] != pair[1]);
                }
                levels.truncate(count);
            }
            first = links[first].next[1] as usize;
        }
    }

    fn add(
        &mut self,
        field: &Field,
        rectangle: Rectangle,
        levels: &[([i16; 2], i32)],
    ) -> Result<(), TooComplex> {
        let min = [0, 1].map(|i| field.grid.axes[i].lines[rectangle.cells[i].start]);
        let max = [0, 1].map(|i| field.grid.axes[i].lines[rectangle.cells[i].end]);
        let (first_band, corner) = (self.bands.len(), rectangle.corner);
        let heights = levels.iter().map(|&(_, y)| (y, y));
        let (low, high) = heights.fold((i32::MAX, i32::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));

        if low != high {
            self.bands.extend(levels.iter().map(|&(end, y)| Band { end, rise: (y - low) as u16 }));
        }
        self.polygons.push(Polygon::new(
            min,
            max,
            low..=high,
            field.spans[corner as usize].labels(),
            first_band,
        )?);
        self.rectangles.push(rectangle);
        Ok(())
    }
}

/// Looks at many owners at once, since few spans start a rectangle.
#[inline]
fn first_free(links: &[Link]) -> Option<usize> {
    const STRIDE: usize = 8;
    let is_taken = |chunk: &&[Link; STRIDE]| chunk.iter().all(|link| link.owner != FREE);
    let skipped = STRIDE * links.as_chunks().0.iter().take_while(is_taken).count();
    Some(skipped + links[skipped..].iter().position(|link| link.owner == FREE)?)
}
