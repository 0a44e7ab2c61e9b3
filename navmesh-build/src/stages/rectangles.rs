//! Stage 6, greedy meshing: merges the brick's standing places into rectangles, which are the navmesh's polygons.
//!
//! This does the work of Recast's regions, contours, polygon mesh and detail mesh. A rectangle grows over joined
//! places, so it runs across steps, and keeps its exact heights in run-length code.

use std::ops::Range;

use super::connectivity::Connectivity;
use super::grid::Cell;
use super::heightfield::Heightfield;
use crate::cluster::HeightRun;
use crate::cluster::assemble::Target;
use crate::cluster::polygon::Polygon;
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::units::Side;

/// A rectangle of cells, with one standing place in each.
pub(crate) struct Rectangle {
    pub cells: [Range<usize>; 2],
    /// By side, the bit of the place at that side's north or west end.
    pub side_starts: [u64; 4],
}

/// The brick's standing places, as polygons.
pub(crate) struct RectMesh<'a> {
    pub heightfield: &'a Heightfield,
    pub connectivity: &'a Connectivity,
    /// The cells of each polygon.
    pub rectangles: Vec<Rectangle>,
    pub polygons: Vec<Polygon>,
    pub height_runs: Vec<HeightRun>,
    /// For each cell, the head of its linked list in `claims`.
    first_claims: Vec<u32>,
    claims: Vec<Claim>,
}

/// Says that a polygon holds a place.
#[derive(Clone, Copy)]
struct Claim {
    bit: u64,
    polygon: u32,
    /// The next in the same cell.
    next: u32,
}

/// A [`HeightRun`] before its polygon's lowest height is known.
#[derive(Clone, Copy, Default)]
struct Level {
    end: [i16; 2],
    y: i32,
}

/// Room to work in.
struct Scratch {
    /// For each cell, the bits of the places that no polygon holds yet.
    unclaimed: Vec<u64>,
    /// For each cell of a growing rectangle, the bit of its place.
    bits: Vec<u64>,
    /// The floors of a row.
    floors: Vec<i32>,
    /// The heights of a rectangle.
    levels: Vec<Level>,
}

/// Grows a rectangle from each standing place that is still unclaimed, row by row.
pub(super) fn merge_rectangles<'a>(
    heightfield: &'a Heightfield,
    connectivity: &'a Connectivity,
    budget: &mut BuildBudget,
) -> Result<RectMesh<'a>, TooComplex> {
    let grid = &heightfield.grid;
    let mut mesh = RectMesh {
        heightfield,
        connectivity,
        rectangles: Vec::with_capacity(32),
        polygons: Vec::with_capacity(32),
        height_runs: Vec::with_capacity(128),
        first_claims: vec![0; grid.len()],
        claims: Vec::with_capacity(grid.len()),
    };
    let mut scratch = Scratch {
        unclaimed: heightfield.own.clone(),
        bits: vec![0; grid.len()],
        floors: Vec::with_capacity(grid.width),
        levels: Vec::with_capacity(128),
    };
    for z in grid.axes[1].inner.clone() {
        for x in grid.axes[0].inner.clone() {
            while let places @ 1.. = scratch.unclaimed[grid.index([x, z])] {
                let rectangle = mesh.grow([x, z], places & places.wrapping_neg(), &mut scratch);
                budget.spend(2 * rectangle.cells[0].len() * rectangle.cells[1].len())?;
                mesh.claim(&rectangle, &mut scratch);
                at_most(mesh.claims.len(), 2 * MAX_ITEMS)?;
                mesh.add(rectangle, &scratch.levels)?;
            }
        }
    }
    Ok(mesh)
}

impl RectMesh<'_> {
    /// The polygon of one of the brick's own places, which is given by its cell's index and its bit.
    #[inline]
    pub fn owner(&self, cell: usize, bit: u64) -> u32 {
        let mut claim = &self.claims[self.first_claims[cell] as usize];
        while claim.bit != bit {
            claim = &self.claims[claim.next as usize];
        }
        claim.polygon
    }

    /// Where a move leads that ends on a standing place, which `floor` gives the height of.
    #[inline]
    pub fn target(&self, cell: usize, bit: u64, floor: impl FnOnce() -> i32) -> Target {
        if self.heightfield.own[cell] & bit == 0 {
            Target::Outside(floor())
        } else {
            Target::Polygon(self.owner(cell, bit))
        }
    }

    /// Adds columns and rows in turn, which keeps rectangles squarish and their portals few.
    fn grow(&self, cell: Cell, corner: u64, scratch: &mut Scratch) -> Rectangle {
        let grid = &self.heightfield.grid;
        let first = grid.index(cell);
        scratch.bits[first] = corner;
        let mut size = [1, 1];
        let (mut east, mut south) = (true, true);
        while east | south {
            east = east && self.extend(Side::East, first + size[0] - 1, size[1], scratch);
            size[0] += usize::from(east);
            south = south && self.extend(Side::South, first + (size[1] - 1) * grid.width, size[0], scratch);
            size[1] += usize::from(south);
        }
        let [north_east, south_west] =
            [size[0] - 1, (size[1] - 1) * grid.width].map(|at| scratch.bits[first + at]);
        Rectangle {
            cells: [0, 1].map(|i| cell[i]..cell[i] + size[i]),
            side_starts: [corner, north_east, corner, south_west],
        }
    }

    /// Takes in the places beyond a side, if they are unclaimed and are joined to it and to each other. The side starts
    /// at the cell with the index `first`.
    #[inline(always)]
    fn extend(&self, side: Side, first: usize, length: usize, scratch: &mut Scratch) -> bool {
        let grid = &self.heightfield.grid;
        let [_, along] = side.flanks();
        let [ahead, aside] = [side, along].map(|side| grid.stride(side) as usize);
        let Scratch { unclaimed, bits, .. } = scratch;
        let mut expected = u64::MAX;
        for cell in (0..length).map(|at| first + at * aside) {
            let next = cell + ahead;
            let bit = self.connectivity.beyond(side, cell, bits[cell]) & unclaimed[next] & expected;
            if bit == 0 {
                return false;
            }
            bits[next] = bit;
            expected = self.connectivity.beyond(along, next, bit);
        }
        true
    }

    /// Gives the next polygon its places, and run-length codes each row that differs from the one before it.
    fn claim(&mut self, rectangle: &Rectangle, Scratch { unclaimed, bits, floors, levels }: &mut Scratch) {
        let heightfield = self.heightfield;
        let grid = &heightfield.grid;
        let [xs, zs] = &rectangle.cells;
        let ends = &grid.axes[0].lines[xs.start + 1..=xs.end];
        let window = &heightfield.columns.window;
        let polygon = self.polygons.len() as u32;
        let mut row = 0;
        floors.clear();
        floors.resize(xs.len() + 1, i32::MAX);
        levels.clear();
        for z in zs.clone() {
            let mut change = 0;
            let cells = grid.index([xs.start, z])..grid.index([xs.end, z]);
            let bits = &bits[cells.clone()];
            unclaimed[cells.clone()].iter_mut().zip(bits).for_each(|(unclaimed, bit)| *unclaimed ^= bit);
            let claims = (self.claims.len() as u32..).zip(&mut self.first_claims[cells.clone()]).zip(bits);
            self.claims.extend(claims.map(|((at, first), &bit)| Claim {
                bit,
                polygon,
                next: std::mem::replace(first, at),
            }));
            let is_plain = heightfield.detail_in_row(z).is_empty();
            for ((cell, &bit), floor) in cells.zip(bits).zip(&mut *floors) {
                let height = if is_plain {
                    window.height_of(bit.trailing_zeros())
                } else {
                    heightfield.floor(cell, bit)
                };
                change |= std::mem::replace(floor, height) ^ height;
            }
            let south = grid.axes[1].lines[z + 1] as i16;
            if change == 0 {
                levels[row..].iter_mut().for_each(|level| level.end[1] = south);
            } else {
                row = levels.len();
                levels.resize(row + xs.len(), Level::default());
                let mut count = row;
                for (&x, pair) in ends.iter().zip(floors.windows(2)) {
                    levels[count] = Level { end: [x as i16, south], y: pair[0] };
                    count += usize::from(pair[0] != pair[1]);
                }
                levels.truncate(count);
            }
        }
    }

    /// Adds the polygon of a rectangle that has claimed its places.
    fn add(&mut self, rectangle: Rectangle, levels: &[Level]) -> Result<(), TooComplex> {
        let axes = &self.heightfield.grid.axes;
        let min = [0, 1].map(|i| axes[i].lines[rectangle.cells[i].start]);
        let max = [0, 1].map(|i| axes[i].lines[rectangle.cells[i].end]);
        let first_run = self.height_runs.len();
        let (low, high) = levels
            .iter()
            .fold((i32::MAX, i32::MIN), |(low, high), level| (low.min(level.y), high.max(level.y)));
        if low != high {
            self.height_runs
                .extend(levels.iter().map(|&Level { end, y }| HeightRun { end, rise: (y - low) as u16 }));
        }
        let corner =
            self.heightfield.place([0, 1].map(|i| rectangle.cells[i].start), rectangle.side_starts[0]);
        self.polygons.push(Polygon::new(min, max, low..=high, corner.labels(), first_run)?);
        self.rectangles.push(rectangle);
        Ok(())
    }
}
