//! Stage 6: covers the standing places with rectangles, which grow across steps.

use std::ops::Range;

use super::connectivity::{Connectivity, SpanNeighbours, UNCLAIMED};
use super::grid::Cell;
use super::heightfield::{Heightfield, NONE};
use super::pool::capacity_bytes;
use crate::limits::TooComplex;
use crate::tile::HeightRun;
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
pub(crate) struct RectMesh {
    pub connectivity: Connectivity,
    pub rectangles: Vec<Rectangle>,
    pub polygons: Vec<Polygon>,
    pub height_runs: Vec<HeightRun>,
}

/// Room to work in.
#[derive(Default)]
struct Scratch {
    /// The spans along a growing rectangle's east side, and along its south side.
    sides: [Vec<u32>; 2],
    /// The floors of a row.
    floors: Vec<i32>,
    /// The bands of a rectangle, as their ends and heights.
    levels: Vec<([i16; 2], i32)>,
}

impl RectMesh {
    pub fn of(heightfield: &Heightfield, connectivity: Connectivity) -> Result<Self, TooComplex> {
        let expected = heightfield.spans.len() / 32;
        let mut mesh = Self {
            connectivity,
            rectangles: Vec::with_capacity(expected),
            polygons: Vec::with_capacity(expected),
            height_runs: Vec::with_capacity(2 * expected),
        };
        mesh.fill(heightfield).map(|()| mesh)
    }

    /// Covers the standing places that are free, with polygons that come after all others.
    pub fn fill(&mut self, heightfield: &Heightfield) -> Result<(), TooComplex> {
        let xs = &heightfield.grid.axes[0].inner;
        let mut scratch = Scratch::default();
        for z in heightfield.grid.axes[1].inner.clone() {
            let starts = heightfield.row_starts(z);
            let mut span = starts[xs.start] as usize;
            let end = starts[xs.end] as usize;
            while let Some(skipped) = first_unclaimed(&self.connectivity.neighbours[span..end]) {
                span += skipped;
                let x = starts[1..].partition_point(|&start| start as usize <= span);
                let rectangle = self.grow([x, z], span as u32, &mut scratch.sides);
                self.claim(heightfield, &rectangle, &mut scratch);
                self.add(heightfield, rectangle, &scratch.levels)?;
            }
        }
        Ok(())
    }

    /// Frees the spans of some polygons, and tells the others where their corners have `moved`.
    pub fn release(&mut self, released: &[bool], moved: impl Fn(u32) -> u32) {
        self.change_owners(
            &(0..)
                .zip(released)
                .map(|(owner, &is_free)| if is_free { UNCLAIMED } else { owner })
                .collect::<Vec<_>>(),
        );
        for rectangle in &mut self.rectangles {
            rectangle.corner = moved(rectangle.corner);
            rectangle.far_corners = rectangle.far_corners.map(&moved);
        }
    }

    /// Drops the released polygons, and puts the rest in the order of their corners, which is the order in which
    /// one pass makes them. Gives each its new number.
    pub fn renumber(&mut self, released: &[bool]) -> Result<Vec<u32>, TooComplex> {
        let mut order: Vec<usize> =
            (0..self.rectangles.len()).filter(|&old| released.get(old) != Some(&true)).collect();
        order.sort_by_key(|&old| self.rectangles[old].corner);
        let mut polygons = Vec::with_capacity(order.len());
        let mut height_runs = Vec::with_capacity(self.height_runs.len());
        let mut numbers = vec![NONE; self.rectangles.len()];
        for (number, &old) in (0..).zip(&order) {
            let polygon = self.polygons[old];
            let end = self.polygons.get(old + 1).map_or(self.height_runs.len(), Polygon::first_run);
            let Rect { min, max } = polygon.rect();
            polygons.push(Polygon::new(
                min,
                max,
                polygon.low..=polygon.high(),
                polygon.labels,
                height_runs.len(),
            )?);
            height_runs.extend_from_slice(&self.height_runs[polygon.first_run()..end]);
            numbers[old] = number;
        }
        self.rectangles = order.iter().map(|&old| self.rectangles[old].clone()).collect();
        self.polygons = polygons;
        self.height_runs = height_runs;
        self.change_owners(&numbers);
        Ok(numbers)
    }

    fn change_owners(&mut self, successors: &[u32]) {
        // Whether a span has a polygon cannot be predicted, so the two marks get entries too.
        let table: Vec<u32> = [UNCLAIMED, NONE].iter().chain(successors).copied().collect();
        self.connectivity
            .neighbours
            .iter_mut()
            .for_each(|entry| entry.owner = table[entry.owner.wrapping_sub(UNCLAIMED) as usize]);
    }

    pub fn bytes(&self) -> usize {
        capacity_bytes(&self.connectivity.neighbours)
            + capacity_bytes(&self.rectangles)
            + capacity_bytes(&self.polygons)
            + capacity_bytes(&self.height_runs)
    }

    #[inline]
    pub fn owner(&self, span: usize) -> u32 {
        self.connectivity.neighbours[span].owner
    }

    /// The link of the span that another is joined to, or else one without an owner.
    #[inline]
    pub fn beyond(&self, span: u32, axis: usize) -> &SpanNeighbours {
        let neighbours = &self.connectivity.neighbours;
        &neighbours[(neighbours[span as usize].next[axis] as usize).min(neighbours.len() - 1)]
    }

    /// Adds columns and rows in turn, which keeps rectangles squarish and their portals few.
    ///
    /// No earlier rectangle starts further south, so one that is in the way is met in the first row.
    fn grow(&self, cell: Cell, corner: u32, sides: &mut [Vec<u32>; 2]) -> Rectangle {
        for side in &mut *sides {
            side.clear();
            side.push(corner);
        }
        let mut far_corners = [corner; 2];
        let (mut east, mut south) = (true, true);
        while east | south {
            east = east
                && self.beyond(far_corners[0], 0).owner == UNCLAIMED
                && self.extend::<0>(sides, &mut far_corners);
            south = south && self.extend::<1>(sides, &mut far_corners);
        }
        Rectangle { cells: [0, 1].map(|i| cell[i]..cell[i] + sides[1 - i].len()), corner, far_corners }
    }

    /// Takes in the spans beyond a side, if they are joined to it and to each other. If not, its rim is spoilt.
    #[inline]
    fn extend<const AXIS: usize>(&self, sides: &mut [Vec<u32>; 2], far_corners: &mut [u32; 2]) -> bool {
        let neighbours = &self.connectivity.neighbours[..];
        let mut expected = neighbours[far_corners[AXIS] as usize].next[AXIS];
        let mut last = NONE;
        for span in &mut sides[AXIS] {
            last = neighbours[*span as usize].next[AXIS];
            let Some(beyond) = neighbours.get(last as usize).filter(|_| last == expected) else {
                return false;
            };
            *span = last;
            expected = beyond.next[1 - AXIS];
        }
        far_corners[AXIS] = sides[AXIS][0];
        sides[1 - AXIS].push(last);
        true
    }

    /// Gives the next polygon its spans, and run-length codes each row that differs from the one before it.
    fn claim(
        &mut self,
        heightfield: &Heightfield,
        rectangle: &Rectangle,
        Scratch { floors, levels, .. }: &mut Scratch,
    ) {
        let [xs, zs] = [0, 1]
            .map(|i| &heightfield.grid.axes[i].lines[rectangle.cells[i].start + 1..=rectangle.cells[i].end]);
        let neighbours = &mut self.connectivity.neighbours[..];
        let owner = self.polygons.len() as u32;
        let mut first = rectangle.corner as usize;
        let mut row = 0;
        floors.clear();
        floors.resize(xs.len() + 1, i32::MAX);
        levels.clear();
        for &z in zs {
            let mut span = first;
            let mut change = 0;
            for floor in &mut floors[..xs.len()] {
                let entry = &mut neighbours[span];
                change |= std::mem::replace(floor, entry.floor) ^ entry.floor;
                entry.owner = owner;
                span = entry.next[0] as usize;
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
            first = neighbours[first].next[1] as usize;
        }
    }

    fn add(
        &mut self,
        heightfield: &Heightfield,
        rectangle: Rectangle,
        levels: &[([i16; 2], i32)],
    ) -> Result<(), TooComplex> {
        let min = [0, 1].map(|i| heightfield.grid.axes[i].lines[rectangle.cells[i].start]);
        let max = [0, 1].map(|i| heightfield.grid.axes[i].lines[rectangle.cells[i].end]);
        let first_run = self.height_runs.len();
        let corner = rectangle.corner;
        let heights = levels.iter().map(|&(_, y)| (y, y));
        let (low, high) = heights.fold((i32::MAX, i32::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));

        if low != high {
            self.height_runs.extend(levels.iter().map(|&(end, y)| HeightRun { end, rise: (y - low) as u16 }));
        }
        self.polygons.push(Polygon::new(
            min,
            max,
            low..=high,
            heightfield.spans[corner as usize].labels(),
            first_run,
        )?);
        self.rectangles.push(rectangle);
        Ok(())
    }
}

/// Looks at many owners at once, since few spans start a rectangle.
#[inline]
fn first_unclaimed(neighbours: &[SpanNeighbours]) -> Option<usize> {
    const CHUNK: usize = 8;
    let is_taken = |chunk: &&[SpanNeighbours; CHUNK]| chunk.iter().all(|entry| entry.owner != UNCLAIMED);
    let skipped = CHUNK * neighbours.as_chunks().0.iter().take_while(is_taken).count();
    Some(skipped + neighbours[skipped..].iter().position(|entry| entry.owner == UNCLAIMED)?)
}
