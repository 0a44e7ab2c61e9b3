//! Stage 2, box decomposition: cuts the free space of a section into few boxes, each with one set of labels.
//!
//! The shapes are drawn into a grid of bits, and its free cells are merged greedily. Grid lines stand only where some
//! shape has a face (coordinate compression), so the result is exact.

use std::ops::Range;

use super::cubes::Cubes;
use super::shapes::{GridLines, Role, Shape, Shapes};
use crate::api::error::Result;
use crate::context::budget::WorkBudget;
use crate::derived::int_aabb::IntAabb;
use crate::geometry::bits::set_bits;

/// The most lines on an axis of one grid, so that a row of cells is one word. A region that needs more is halved.
const MAX_LINES: usize = 64;
/// With more boxes than this, or more sets of labels in one grid, a section is too complex.
const MAX_BOXES: usize = 1 << 15;
const MAX_LABEL_SETS: usize = 256;

/// Free boxes that have the same labels.
pub(super) struct LabelledBoxes {
    pub boxes: Vec<IntAabb>,
    /// Indices, as in [`Role::Labels`].
    pub labels: Vec<u32>,
}

/// Free cells that have the same labels.
struct LabelledCells {
    rows: Vec<u64>,
    labels: Vec<u32>,
}

/// The free space of a section, or `None` if it is too complex.
pub(super) fn carve(shapes: &Shapes, budget: &mut WorkBudget) -> Result<Option<Vec<LabelledBoxes>>> {
    let mut free = Vec::new();
    let is_within_limits = !shapes.are_too_many()
        && carve_region(IntAabb::SECTION, &shapes.cubes, &shapes.boxes, &mut free, budget)?;
    Ok(is_within_limits.then_some(free))
}

/// Appends the free boxes of a region, and tells whether the limits still hold. `shapes` is sorted by role.
fn carve_region(
    region: IntAabb,
    cubes: &[Cubes],
    shapes: &[Shape],
    free: &mut Vec<LabelledBoxes>,
    budget: &mut WorkBudget,
) -> Result<bool> {
    budget.tick(shapes.len())?;
    let clipped = |shape: &Shape| Some(Shape { bounds: shape.bounds.intersection(region)?, ..*shape });
    let shapes: Vec<Shape> = shapes.iter().filter_map(clipped).collect();
    let lines = [0, 1, 2].map(|axis| grid_lines(region, axis, cubes, &shapes));
    if let Some([low, high]) = halves(region, &lines) {
        return Ok(carve_region(low, cubes, &shapes, free, budget)?
            && carve_region(high, cubes, &shapes, free, budget)?);
    }

    let grid = Grid { depth: lines[2].len() - 1, lines };
    let mut sets = vec![LabelledCells { rows: grid.free_cells(cubes, &shapes), labels: Vec::new() }];
    for cubes in cubes {
        if let Role::Labels(label) = cubes.role {
            let mut covered = vec![0; grid.row_count()];
            cubes.cover(&grid.lines, &mut covered);
            split_by_label(&mut sets, &covered, label);
        }
    }
    for same_role in shapes.chunk_by(|a, b| a.role == b.role) {
        budget.tick(sets.len() * grid.row_count() / 64)?;
        if let Role::Labels(label) = same_role[0].role {
            split_by_label(&mut sets, &grid.cells_covered_by(same_role.iter()), label);
        }
        if sets.len() > MAX_LABEL_SETS {
            return Ok(false);
        }
    }
    for LabelledCells { rows, labels } in sets {
        let boxes = grid.merge_greedily(rows);
        if !boxes.is_empty() {
            free.push(LabelledBoxes { boxes, labels });
        }
    }
    Ok(free.iter().map(|set| set.boxes.len()).sum::<usize>() <= MAX_BOXES)
}

/// The planes on an axis at which the region or some shape has a face. A bit set sorts them and drops repeats.
fn grid_lines(region: IntAabb, axis: usize, cubes: &[Cubes], shapes: &[Shape]) -> Vec<i16> {
    let (low, high) = (region.min[axis], region.max[axis]);
    let faces = shapes.iter().flat_map(|shape| [shape.bounds.min[axis], shape.bounds.max[axis]]);
    let faces = faces.chain(cubes.iter().flat_map(|cubes| cubes.faces(axis))).chain([low, high]);
    let mut has_face = [0u64; IntAabb::SECTION_SIDE as usize / 64 + 1];
    faces.map(|face| face.clamp(low, high) as usize).for_each(|face| has_face[face / 64] |= 1 << (face % 64));
    let mut lines = Vec::with_capacity(MAX_LINES);
    for (word, &bits) in has_face.iter().enumerate() {
        set_bits(bits).for_each(|bit| lines.push((word * 64 + bit) as i16));
    }
    lines
}

/// A region that has too many lines, cut at the middle line of the axis that has most.
fn halves(region: IntAabb, lines: &GridLines) -> Option<[IntAabb; 2]> {
    let axis = (0..3).max_by_key(|&axis| lines[axis].len()).filter(|&axis| lines[axis].len() > MAX_LINES)?;
    let middle = lines[axis][lines[axis].len() / 2];
    let [mut low, mut high] = [region; 2];
    low.max[axis] = middle;
    high.min[axis] = middle;
    Some([low, high])
}

/// Moves the covered cells of each set into a new set with one more label.
fn split_by_label(sets: &mut Vec<LabelledCells>, covered: &[u64], label: u32) {
    for index in 0..sets.len() {
        let LabelledCells { rows, labels } = &mut sets[index];
        let inside = LabelledCells {
            rows: rows.iter().zip(covered).map(|(row, covered)| row & covered).collect(),
            labels: [&labels[..], &[label]].concat(),
        };
        rows.iter_mut().zip(covered).for_each(|(row, covered)| *row &= !covered);
        sets.push(inside);
    }
    sets.retain(|set| set.rows.iter().any(|&row| row != 0));
}

/// The cells between grid lines. A set of cells is a bit for each x, in a row for each y and z.
struct Grid {
    lines: GridLines,
    /// The cells along z.
    depth: usize,
}

impl Grid {
    fn row_count(&self) -> usize {
        (self.lines[1].len() - 1) * self.depth
    }

    fn row_range(&self, y: usize, zs: &Range<usize>) -> Range<usize> {
        y * self.depth + zs.start..y * self.depth + zs.end
    }

    /// The cells that something opens and nothing closes.
    fn free_cells(&self, cubes: &[Cubes], shapes: &[Shape]) -> Vec<u64> {
        let covered = |role: Role| {
            let mut rows = self.cells_covered_by(shapes.iter().filter(|shape| shape.role == role));
            cubes
                .iter()
                .filter(|cubes| cubes.role == role)
                .for_each(|cubes| cubes.cover(&self.lines, &mut rows));
            rows
        };
        let mut free = covered(Role::Opens);
        free.iter_mut().zip(covered(Role::Closes)).for_each(|(row, closed)| *row &= !closed);
        free
    }

    fn cells_covered_by<'a>(&self, shapes: impl Iterator<Item = &'a Shape>) -> Vec<u64> {
        let mut rows = vec![0; self.row_count()];
        for Shape { bounds, .. } in shapes {
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let line = |at: i16| self.lines[axis].partition_point(|&line| line < at);
                line(bounds.min[axis])..line(bounds.max[axis])
            });
            let bits = (1u64 << xs.end) - (1 << xs.start);
            ys.for_each(|y| rows[self.row_range(y, &zs)].iter_mut().for_each(|row| *row |= bits));
        }
        rows
    }

    /// Greedy meshing: grows each box along x, then z, then down. Starting at the top keeps the open air in one piece.
    fn merge_greedily(&self, mut rows: Vec<u64>) -> Vec<IntAabb> {
        let mut boxes = Vec::with_capacity(128);
        for top in (0..self.lines[1].len() - 1).rev() {
            let mut z = 0;
            while let Some(skipped) =
                rows[self.row_range(top, &(z..self.depth))].iter().position(|&row| row != 0)
            {
                z += skipped;
                let row = rows[top * self.depth + z];
                // The lowest run of set bits: adding the lowest bit carries through just that run.
                let run = row & !(row + (row & row.wrapping_neg()));
                let has_run = |row: &&u64| **row & run == run;
                let zs =
                    z..z + rows[self.row_range(top, &(z..self.depth))].iter().take_while(has_run).count();
                let common = |y: usize| rows[self.row_range(y, &zs)].iter().fold(run, |all, row| all & row);
                let bottom = (0..top).rfind(|&y| common(y) != run).map_or(0, |y| y + 1);
                for y in bottom..top + 1 {
                    rows[self.row_range(y, &zs)].iter_mut().for_each(|row| *row &= !run);
                }
                let corner = |cell: [usize; 3]| [0, 1, 2].map(|axis| self.lines[axis][cell[axis]]);
                boxes.push(IntAabb {
                    min: corner([run.trailing_zeros() as usize, bottom, z]),
                    max: corner([64 - run.leading_zeros() as usize, top + 1, zs.end]),
                });
            }
        }
        boxes
    }
}
