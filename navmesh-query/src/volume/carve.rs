//! Cuts what obstacles leave of a box into few boxes, each with one set of labels.
//!
//! Grid lines stand only where some box has a face, so the result is exact.

use std::ops::Range;

use navmesh_build::units::UNIT;

use super::cubes::{Cubes, ones};
use crate::api::error::Result;
use crate::context::budget::WorkBudget;

/// The most cells along an axis of one grid: a row is one word.
const WIDEST: usize = 64;
/// The most boxes of one room, and the most sets of labels of one grid.
const MOST_BOXES: usize = 1 << 15;
const MOST_SETS: usize = 256;

/// The points from `min` up to, but without, `max`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Brick {
    pub min: [i16; 3],
    pub max: [i16; 3],
}

impl Brick {
    /// The side of a block, and of a room.
    pub const BLOCK: i16 = 2 * UNIT as i16;
    pub const FULL: i16 = 16 * Self::BLOCK;
    pub const WHOLE: Self = Self { min: [0; 3], max: [Self::FULL; 3] };

    pub fn within(self, other: Self) -> Option<Self> {
        let min = [0, 1, 2].map(|axis| self.min[axis].max(other.min[axis]));
        let max = [0, 1, 2].map(|axis| self.max[axis].min(other.max[axis]));
        (0..3).all(|axis| min[axis] < max[axis]).then_some(Self { min, max })
    }
}

/// What a brick does. They act in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Opens,
    Closes,
    /// Gives what it covers the label with this index.
    Labels(u32),
}

/// Free boxes and the indices of their labels.
pub(super) type Carved = (Vec<Brick>, Vec<u32>);

/// Appends the free boxes of `whole`, and tells whether they are few enough. `bricks` is sorted by role.
pub(super) fn carve(
    whole: Brick,
    cubes: &[Cubes],
    bricks: &[(Role, Brick)],
    free: &mut Vec<Carved>,
    budget: &mut WorkBudget,
) -> Result<bool> {
    budget.tick(bricks.len())?;
    let bricks: Vec<_> =
        bricks.iter().filter_map(|&(role, brick)| Some((role, brick.within(whole)?))).collect();
    let lines = [0, 1, 2].map(|axis| {
        let (low, high) = (whole.min[axis], whole.max[axis]);
        let mut marks = [0u64; Brick::FULL as usize / 64 + 1];
        let faces = bricks.iter().flat_map(|(_, brick)| [brick.min[axis], brick.max[axis]]);
        let faces = faces.chain(cubes.iter().flat_map(|cubes| cubes.faces(axis))).chain([low, high]);
        faces
            .map(|face| face.clamp(low, high) as usize)
            .for_each(|face| marks[face / 64] |= 1 << (face % 64));
        let mut lines = Vec::with_capacity(WIDEST);
        for (word, &marks) in marks.iter().enumerate() {
            ones(marks).for_each(|bit| lines.push((word * 64 + bit) as i16));
        }
        lines
    });
    if let Some(axis) =
        (0..3).max_by_key(|&axis| lines[axis].len()).filter(|&axis| lines[axis].len() > WIDEST)
    {
        let (mut low, mut high, middle) = (whole, whole, lines[axis][lines[axis].len() / 2]);
        (low.max[axis], high.min[axis]) = (middle, middle);
        return Ok(carve(low, cubes, &bricks, free, budget)? && carve(high, cubes, &bricks, free, budget)?);
    }
    let grid = Grid { depth: lines[2].len() - 1, lines };
    let covered = |role: Role| {
        let mut rows = grid.cover(bricks.iter().filter(|brick| brick.0 == role));
        cubes.iter().filter(|cubes| cubes.role == role).for_each(|cubes| cubes.cover(&grid.lines, &mut rows));
        rows
    };
    let mut open = covered(Role::Opens);
    open.iter_mut().zip(covered(Role::Closes)).for_each(|(row, covered)| *row &= !covered);
    let mut sets = vec![(open, Vec::new())];
    for alike in bricks.chunk_by(|a, b| a.0 == b.0) {
        budget.tick(sets.len() * grid.rows() / 64)?;
        if let Role::Labels(label) = alike[0].0 {
            split(&mut sets, &grid.cover(alike.iter()), label);
        }
        if sets.len() > MOST_SETS {
            return Ok(false);
        }
    }
    for (rows, labels) in sets {
        let mut boxes = Vec::with_capacity(128);
        grid.merge(rows, |brick| boxes.push(brick));
        free.extend((!boxes.is_empty()).then_some((boxes, labels)));
    }
    Ok(free.iter().map(|(boxes, _)| boxes.len()).sum::<usize>() <= MOST_BOXES)
}

/// Moves the covered cells of each set into a new set with one more label.
fn split(sets: &mut Vec<(Vec<u64>, Vec<u32>)>, covered: &[u64], label: u32) {
    for index in 0..sets.len() {
        let (rows, labels) = &mut sets[index];
        let inside: Vec<u64> = rows.iter().zip(covered).map(|(row, covered)| row & covered).collect();
        rows.iter_mut().zip(covered).for_each(|(row, covered)| *row &= !covered);
        let labels = [&labels[..], &[label]].concat();
        sets.push((inside, labels));
    }
    sets.retain(|(rows, _)| rows.iter().any(|&row| row != 0));
}

/// Cells between lines: a bit for each x, in a row for each y and z.
struct Grid {
    lines: [Vec<i16>; 3],
    depth: usize,
}

impl Grid {
    fn rows(&self) -> usize {
        (self.lines[1].len() - 1) * self.depth
    }

    fn row_range(&self, y: usize, zs: &Range<usize>) -> Range<usize> {
        y * self.depth + zs.start..y * self.depth + zs.end
    }

    fn cover<'a>(&self, bricks: impl Iterator<Item = &'a (Role, Brick)>) -> Vec<u64> {
        let mut rows = vec![0; self.rows()];
        for (_, brick) in bricks {
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let line = |at: i16| self.lines[axis].partition_point(|&line| line < at);
                line(brick.min[axis])..line(brick.max[axis])
            });
            let bits = (1u64 << xs.end) - (1 << xs.start);
            ys.for_each(|y| rows[self.row_range(y, &zs)].iter_mut().for_each(|row| *row |= bits));
        }
        rows
    }

    /// Grows boxes along x, then z, then down. Starting at the top keeps the sky in one piece.
    fn merge(&self, mut rows: Vec<u64>, mut found: impl FnMut(Brick)) {
        for top in (0..self.lines[1].len() - 1).rev() {
            let mut z = 0;
            while let Some(skipped) =
                rows[self.row_range(top, &(z..self.depth))].iter().position(|&row| row != 0)
            {
                z += skipped;
                let row = rows[top * self.depth + z];
                let bits = row & !(row + (row & row.wrapping_neg()));
                let is_free = |row: &&u64| **row & bits == bits;
                let zs =
                    z..z + rows[self.row_range(top, &(z..self.depth))].iter().take_while(is_free).count();
                let common = |y: usize| rows[self.row_range(y, &zs)].iter().fold(bits, |all, row| all & row);
                let bottom = (0..top).rfind(|&y| common(y) != bits).map_or(0, |y| y + 1);
                for y in bottom..top + 1 {
                    rows[self.row_range(y, &zs)].iter_mut().for_each(|row| *row &= !bits);
                }
                let corner = |cell: [usize; 3]| [0, 1, 2].map(|axis| self.lines[axis][cell[axis]]);
                found(Brick {
                    min: corner([bits.trailing_zeros() as usize, bottom, z]),
                    max: corner([64 - bits.leading_zeros() as usize, top + 1, zs.end]),
                });
            }
        }
    }
}
