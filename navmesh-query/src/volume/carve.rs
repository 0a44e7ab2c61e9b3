//! Cuts what obstacles leave of a box into few boxes, each with one set of labels.
//!
//! Grid lines stand only where some box has a face, so the result is exact.

use std::ops::Range;

use crate::clock::Clock;
use crate::error::Result;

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
    fn within(self, other: Self) -> Option<Self> {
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

/// A free box and the indices of its labels.
pub(super) type Carved = (Brick, Vec<u32>);

/// Appends the free boxes of `whole`, and tells whether they are few enough. `bricks` is sorted by role.
pub(super) fn carve(
    whole: Brick,
    bricks: &[(Role, Brick)],
    free: &mut Vec<Carved>,
    clock: &mut Clock,
) -> Result<bool> {
    clock.tick(bricks.len())?;
    let bricks: Vec<_> =
        bricks.iter().filter_map(|&(role, brick)| Some((role, brick.within(whole)?))).collect();
    let lines = [0, 1, 2].map(|axis| {
        // Few of the many faces differ.
        let mut lines = vec![whole.min[axis], whole.max[axis]];
        for (_, brick) in &bricks {
            for face in [brick.min[axis], brick.max[axis]] {
                if let Err(at) = lines.binary_search(&face) {
                    lines.insert(at, face);
                }
            }
        }
        lines
    });
    if let Some(axis) =
        (0..3).max_by_key(|&axis| lines[axis].len()).filter(|&axis| lines[axis].len() > WIDEST)
    {
        let (mut low, mut high, middle) = (whole, whole, lines[axis][lines[axis].len() / 2]);
        (low.max[axis], high.min[axis]) = (middle, middle);
        return Ok(carve(low, &bricks, free, clock)? && carve(high, &bricks, free, clock)?);
    }
    let grid = Grid { depth: lines[2].len() - 1, lines };
    let mut sets = vec![(vec![0; grid.rows()], Vec::new())];
    for alike in bricks.chunk_by(|a, b| a.0 == b.0) {
        clock.tick(sets.len() * grid.rows() / 64)?;
        let covered = grid.cover(alike);
        match alike[0].0 {
            Role::Opens => sets[0].0 = covered,
            Role::Closes => sets[0].0.iter_mut().zip(covered).for_each(|(row, covered)| *row &= !covered),
            Role::Labels(label) => split(&mut sets, &covered, label),
        }
        if sets.len() > MOST_SETS {
            return Ok(false);
        }
    }
    for (rows, labels) in sets {
        grid.merge(rows, |brick| free.push((brick, labels.clone())));
    }
    Ok(free.len() <= MOST_BOXES)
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

    fn cover(&self, bricks: &[(Role, Brick)]) -> Vec<u64> {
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
        for (top, z) in (0..self.lines[1].len() - 1).rev().flat_map(|y| (0..self.depth).map(move |z| (y, z)))
        {
            while let row @ 1.. = rows[top * self.depth + z] {
                let bits = row & !(row + (row & row.wrapping_neg()));
                let is_free = |row: &&u64| **row & bits == bits;
                let zs =
                    z..z + rows[self.row_range(top, &(z..self.depth))].iter().take_while(is_free).count();
                let layers = (0..=top)
                    .rev()
                    .take_while(|&y| rows[self.row_range(y, &zs)].iter().all(|row| is_free(&row)));
                let bottom = top + 1 - layers.count();
                (bottom..=top)
                    .for_each(|y| rows[self.row_range(y, &zs)].iter_mut().for_each(|row| *row &= !bits));
                let corner = |cell: [usize; 3]| [0, 1, 2].map(|axis| self.lines[axis][cell[axis]]);
                found(Brick {
                    min: corner([bits.trailing_zeros() as usize, bottom, z]),
                    max: corner([64 - bits.leading_zeros() as usize, top + 1, zs.end]),
                });
            }
        }
    }
}
