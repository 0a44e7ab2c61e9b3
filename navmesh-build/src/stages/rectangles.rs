//! Stage 6, greedy meshing: merges the standing places into rectangles, which are the navmesh's polygons.
//!
//! This does the work of Recast's regions, contours, polygon mesh and detail mesh. A rectangle grows over joined
//! spans, so it runs across steps, and keeps its exact heights in run-length code.

use std::ops::Range;

use super::connectivity::{Connectivity, SpanNeighbours, UNCLAIMED};
use super::grid::{Cell, Grid};
use super::heightfield::{Heightfield, NONE};
use super::pool::capacity_bytes;
use crate::limits::TooComplex;
use crate::tile::HeightRun;
use crate::tile::polygon::Polygon;
use crate::units::Side;

/// A rectangle of cells, with one span in each.
#[derive(Clone)]
pub(crate) struct Rectangle {
    pub cells: [Range<usize>; 2],
    /// The span in its north-west cell.
    pub corner: u32,
    /// The first span of its east side, and of its south side.
    pub far_corners: [u32; 2],
}

/// Where two polygons of one surface touch: from `low` to `high` on the line at `near`. It becomes a plain portal in
/// each direction.
pub(crate) struct Border {
    pub polygons: [u32; 2],
    /// The direction from the first polygon to the second.
    pub side: Side,
    pub near: i16,
    pub low: i16,
    pub high: i16,
}

/// The standing places of the tile itself, as polygons.
pub(crate) struct RectMesh {
    /// With each span's polygon filled in.
    pub connectivity: Connectivity,
    /// The cells of each polygon.
    pub rectangles: Vec<Rectangle>,
    pub polygons: Vec<Polygon>,
    pub height_runs: Vec<HeightRun>,
    pub borders: Vec<Border>,
}

/// A [`HeightRun`] before its polygon's lowest height is known.
#[derive(Clone, Copy, Default)]
struct Level {
    end: [i16; 2],
    y: i32,
}

/// Room to work in.
#[derive(Default)]
struct Scratch {
    /// The spans along a growing rectangle's east side, and along its south side.
    sides: [Vec<u32>; 2],
    /// The floors of a row.
    floors: Vec<i32>,
    /// The heights of a rectangle.
    levels: Vec<Level>,
}

pub(super) fn merge_rectangles(
    heightfield: &Heightfield,
    connectivity: Connectivity,
) -> Result<RectMesh, TooComplex> {
    let expected = heightfield.spans.len() / 32;
    let mut mesh = RectMesh {
        connectivity,
        rectangles: Vec::with_capacity(expected),
        polygons: Vec::with_capacity(expected),
        height_runs: Vec::with_capacity(2 * expected),
        borders: Vec::new(),
    };
    mesh.fill(heightfield)?;
    mesh.borders.reserve_exact(2 * mesh.rectangles.len());
    mesh.add_borders(heightfield, 0);
    Ok(mesh)
}

impl RectMesh {
    /// Grows a rectangle from each standing place that is still unclaimed, row by row. The new polygons come after
    /// all others.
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

    pub fn bytes(&self) -> usize {
        capacity_bytes(&self.connectivity.neighbours)
            + capacity_bytes(&self.rectangles)
            + capacity_bytes(&self.polygons)
            + capacity_bytes(&self.height_runs)
            + capacity_bytes(&self.borders)
    }

    /// The polygon of a span, or [`NONE`] if it is no standing place.
    #[inline]
    pub fn owner(&self, span: usize) -> u32 {
        self.connectivity.neighbours[span].owner
    }

    /// The entry of the span that another is joined to on an axis. If there is none, the padding, which has no owner.
    #[inline]
    fn beyond(&self, span: u32, axis: usize) -> &SpanNeighbours {
        let neighbours = &self.connectivity.neighbours;
        &neighbours[(neighbours[span as usize].next[axis] as usize).min(neighbours.len() - 1)]
    }

    /// Adds columns and rows in turn, which keeps rectangles squarish and their portals few.
    ///
    /// No earlier rectangle starts further south, so one that would overlap is met in the first row.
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

    /// Takes in the spans beyond a side, if they are joined to it and to each other. If not, that side's list is left
    /// half changed, and must not be extended again.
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
                levels[row..].iter_mut().for_each(|level| level.end[1] = z as i16);
            } else {
                row = levels.len();
                levels.resize(row + xs.len(), Default::default());
                let mut count = row;
                for (&x, pair) in xs.iter().zip(floors.windows(2)) {
                    levels[count] = Level { end: [x as i16, z as i16], y: pair[0] };
                    count += usize::from(pair[0] != pair[1]);
                }
                levels.truncate(count);
            }
            first = neighbours[first].next[1] as usize;
        }
    }

    /// Adds the polygon of a rectangle that has claimed its spans.
    fn add(
        &mut self,
        heightfield: &Heightfield,
        rectangle: Rectangle,
        levels: &[Level],
    ) -> Result<(), TooComplex> {
        let min = [0, 1].map(|i| heightfield.grid.axes[i].lines[rectangle.cells[i].start]);
        let max = [0, 1].map(|i| heightfield.grid.axes[i].lines[rectangle.cells[i].end]);
        let first_run = self.height_runs.len();
        let corner = rectangle.corner;
        let (low, high) = levels
            .iter()
            .fold((i32::MAX, i32::MIN), |(low, high), level| (low.min(level.y), high.max(level.y)));

        if low != high {
            self.height_runs
                .extend(levels.iter().map(|&Level { end, y }| HeightRun { end, rise: (y - low) as u16 }));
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

    /// Adds the borders of the polygons from `first` on. The polygon to the west or north adds a border for both.
    pub fn add_borders(&mut self, heightfield: &Heightfield, first: usize) {
        let mut borders = std::mem::take(&mut self.borders);
        for polygon in first as u32..self.rectangles.len() as u32 {
            self.borders_on::<0>(&heightfield.grid, polygon, &mut borders);
            self.borders_on::<1>(&heightfield.grid, polygon, &mut borders);
        }
        self.borders = borders;
    }

    /// Walks along a polygon's east or south side, and adds a border for each run of spans with one neighbour.
    #[inline]
    fn borders_on<const AXIS: usize>(&self, grid: &Grid, polygon: u32, borders: &mut Vec<Border>) {
        let rectangle = &self.rectangles[polygon as usize];
        let side = Side::on(AXIS, true);
        let near = grid.axes[AXIS].lines[rectangle.cells[AXIS].end] as i16;
        let along = &rectangle.cells[1 - AXIS];
        let lines = &grid.axes[1 - AXIS].lines[along.start..=along.end];
        let mut add = |neighbour: u32, low: i32, high: i32| {
            if neighbour != NONE {
                borders.push(Border {
                    polygons: [polygon, neighbour],
                    side,
                    near,
                    low: low as i16,
                    high: high as i16,
                });
            }
        };
        let owner_beyond = |span: u32| self.beyond(span, AXIS).owner;
        let mut span = rectangle.far_corners[AXIS];
        let mut neighbour = owner_beyond(span);
        let mut low = lines[0];
        for &line in &lines[1..lines.len() - 1] {
            span = self.connectivity.neighbours[span as usize].next[1 - AXIS];
            if owner_beyond(span) != neighbour {
                add(neighbour, low, line);
                neighbour = owner_beyond(span);
                low = line;
            }
        }
        add(neighbour, low, lines[lines.len() - 1]);
    }
}

/// The first standing place without a polygon. It looks at many at once, since few spans start a rectangle.
#[inline]
fn first_unclaimed(neighbours: &[SpanNeighbours]) -> Option<usize> {
    const CHUNK: usize = 8;
    let is_taken = |chunk: &&[SpanNeighbours; CHUNK]| chunk.iter().all(|entry| entry.owner != UNCLAIMED);
    let skipped = CHUNK * neighbours.as_chunks().0.iter().take_while(is_taken).count();
    Some(skipped + neighbours[skipped..].iter().position(|entry| entry.owner == UNCLAIMED)?)
}
