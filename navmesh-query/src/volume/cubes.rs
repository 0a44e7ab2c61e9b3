//! Whole blocks round a room as bits, which are grown by the body a row at a time.

use super::carve::{Brick, Role};

/// The blocks on each axis, which is enough for the largest body.
pub(super) const SPAN: usize = 32;
/// How many of them lie before the room on each axis.
pub(super) const BEFORE: [i32; 3] = [5, 0, 5];

/// For each x and z, a bit for each y.
pub(super) type Columns = [[u32; SPAN]; SPAN];

/// Blocks that act alike.
pub(super) struct Cubes {
    pub role: Role,
    /// What the block at the room's lowest corner would cover.
    reach: Brick,
    /// For each y and z, a bit for each x.
    rows: [[u32; SPAN]; SPAN],
    /// On each axis, the layers in which some run of blocks begins, and those in which one ends.
    ends: [[u32; 2]; 3],
}

impl Cubes {
    /// `None` if there is no block.
    pub fn new(role: Role, reach: Brick, columns: &Columns) -> Option<Self> {
        if columns.as_flattened().iter().fold(0, |any, column| any | column) == 0 {
            return None;
        }
        let mut cubes = Self { role, reach, rows: *columns, ends: [[0; 2]; 3] };
        transpose(&mut cubes.rows);
        let runs = |words: &Columns| {
            let ends = |[first, last]: [u32; 2], &w: &u32| [first | w & !(w << 1), last | w & !(w >> 1)];
            words.as_flattened().iter().fold([0; 2], ends)
        };
        let mut deep = [[0; SPAN + 1]; 2];
        for layer in &cubes.rows {
            for z in 1..SPAN {
                deep[0][z] |= layer[z] & !layer[z - 1];
                deep[1][z - 1] |= layer[z - 1] & !layer[z];
            }
            deep[0][0] |= layer[0];
        }
        let deep = deep.map(|ends| (0..SPAN).map(|z| u32::from(ends[z] != 0) << z).sum());
        cubes.ends = [runs(&cubes.rows), runs(columns), deep];
        Some(cubes)
    }

    /// The low (0) or high (1) face of what a layer of blocks covers.
    fn face(&self, axis: usize, layer: usize, side: usize) -> i16 {
        (layer as i16 - BEFORE[axis] as i16) * Brick::BLOCK + [self.reach.min, self.reach.max][side][axis]
    }

    /// Every plane on an axis at which what they cover may begin or end.
    pub fn faces(&self, axis: usize) -> impl Iterator<Item = i16> {
        (0..2).flat_map(move |side| {
            ones(self.ends[axis][side].into()).map(move |layer| self.face(axis, layer, side))
        })
    }

    /// Sets the cells that they cover, in a grid that has a line at each of their [faces](Self::faces).
    pub fn cover(&self, lines: &[Vec<i16>; 3], cells: &mut [u64]) {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let (lines, mut at) = (&lines[axis], [0; 2]);
            std::array::from_fn::<_, SPAN, _>(|layer| {
                for (side, at) in at.iter_mut().enumerate() {
                    let face = self.face(axis, layer, side);
                    while *at + 1 < lines.len() && lines[*at] < face {
                        *at += 1;
                    }
                }
                at[0]..at[1]
            })
        });
        let depth = lines[2].len() - 1;
        for (layer, ys) in self.rows.iter().zip(ys).filter(|(_, ys)| !ys.is_empty()) {
            let mut grown = [0u64; 64];
            let filled = (0..SPAN).map(|z| u64::from(layer[z] != 0) << z).sum();
            for z in ones(filled) {
                let (row, mut bits) = (u64::from(layer[z]), 0);
                for (first, last) in ones(row & !(row << 1)).zip(ones(row & !(row >> 1))) {
                    bits |= (1 << xs[last].end) - (1 << xs[first].start);
                }
                grown[zs[z].clone()].iter_mut().for_each(|row| *row |= bits);
            }
            for y in ys.filter(|_| filled != 0) {
                cells[y * depth..][..depth].iter_mut().zip(&grown).for_each(|(row, bits)| *row |= bits);
            }
        }
    }
}

/// The indices of the set bits, lowest first.
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}

/// Exchanges the outer index with the index of the bit, by swapping ever smaller quarters.
fn transpose(words: &mut Columns) {
    for (half, mask) in [(16, 0xffff), (8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
    {
        for group in words.chunks_exact_mut(2 * half) {
            let (low, high) = group.split_at_mut(half);
            for (low, high) in low.as_flattened_mut().iter_mut().zip(high.as_flattened_mut()) {
                let differing = (*low >> half ^ *high) & mask;
                *low ^= differing << half;
                *high ^= differing;
            }
        }
    }
}
