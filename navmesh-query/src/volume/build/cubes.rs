//! The fast path of rasterization: whole blocks as a bit grid, which is grown by the body a row at a time.

use super::shapes::{GridLines, Role};
use crate::derived::int_aabb::IntAabb;
use crate::geometry::bits::set_bits;

/// The blocks on each axis of the grid: a section, and enough around it for the largest body.
const SIDE: usize = 32;
/// How many of them lie before the section on each axis.
const MARGIN: [i32; 3] = [5, 0, 5];

/// For each x and z, a bit for each y.
pub(super) type ColumnMasks = [[u32; SIDE]; SIDE];

/// Where an x or a z from the section's corner is in [`ColumnMasks`].
pub(super) fn column_index(offset: i32) -> usize {
    (offset + MARGIN[0]) as usize % SIDE
}

/// Whole blocks with one role.
pub(super) struct Cubes {
    pub role: Role,
    /// What the block at the section's lowest corner would cover.
    unit_shape: IntAabb,
    /// For each y and z, a bit for each x.
    rows: [[u32; SIDE]; SIDE],
    /// On each axis, as bits: the layers in which some run of blocks begins, and those in which one ends.
    run_ends: [[u32; 2]; 3],
}

impl Cubes {
    /// `None` if there is no block.
    pub fn new(role: Role, unit_shape: IntAabb, columns: &ColumnMasks) -> Option<Self> {
        if columns.as_flattened().iter().fold(0, |any, column| any | column) == 0 {
            return None;
        }
        let mut rows = *columns;
        transpose(&mut rows);
        let run_ends = [run_ends_along_bits(&rows), run_ends_along_bits(columns), run_ends_along_z(&rows)];
        Some(Self { role, unit_shape, rows, run_ends })
    }

    /// The low (0) or high (1) face of what a layer of blocks covers.
    fn face(&self, axis: usize, layer: usize, end: usize) -> i16 {
        let unit_face = [self.unit_shape.min, self.unit_shape.max][end][axis];
        (layer as i16 - MARGIN[axis] as i16) * IntAabb::BLOCK_SIDE + unit_face
    }

    /// Every plane on an axis at which what they cover may begin or end.
    pub fn faces(&self, axis: usize) -> impl Iterator<Item = i16> {
        (0..2).flat_map(move |end| {
            set_bits(self.run_ends[axis][end].into()).map(move |layer| self.face(axis, layer, end))
        })
    }

    /// Sets the cells that they cover, in a grid that has a line at each of their [faces](Self::faces).
    pub fn cover(&self, lines: &GridLines, cells: &mut [u64]) {
        // On each axis, the range of cells that each layer of blocks covers.
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let lines = &lines[axis];
            let mut cursors = [0; 2];
            std::array::from_fn::<_, SIDE, _>(|layer| {
                for (end, cursor) in cursors.iter_mut().enumerate() {
                    let face = self.face(axis, layer, end);
                    while *cursor + 1 < lines.len() && lines[*cursor] < face {
                        *cursor += 1;
                    }
                }
                cursors[0]..cursors[1]
            })
        });
        let depth = lines[2].len() - 1;
        for (layer, ys) in self.rows.iter().zip(ys).filter(|(_, ys)| !ys.is_empty()) {
            let mut grown = [0u64; 64];
            let filled_zs = (0..SIDE).map(|z| u64::from(layer[z] != 0) << z).sum();
            for z in set_bits(filled_zs) {
                let row = u64::from(layer[z]);
                let mut bits = 0;
                for (first, last) in set_bits(row & !(row << 1)).zip(set_bits(row & !(row >> 1))) {
                    bits |= (1 << xs[last].end) - (1 << xs[first].start);
                }
                grown[zs[z].clone()].iter_mut().for_each(|row| *row |= bits);
            }
            for y in ys.filter(|_| filled_zs != 0) {
                cells[y * depth..][..depth].iter_mut().zip(&grown).for_each(|(row, bits)| *row |= bits);
            }
        }
    }
}

/// The bits at which a run begins in some word, and those at which one ends.
fn run_ends_along_bits(words: &[[u32; SIDE]; SIDE]) -> [u32; 2] {
    let add =
        |[firsts, lasts]: [u32; 2], &word: &u32| [firsts | word & !(word << 1), lasts | word & !(word >> 1)];
    words.as_flattened().iter().fold([0; 2], add)
}

/// The same from one row to the next.
fn run_ends_along_z(rows: &[[u32; SIDE]; SIDE]) -> [u32; 2] {
    let (mut firsts, mut lasts) = ([0; SIDE], [0; SIDE]);
    for layer in rows {
        for z in 1..SIDE {
            firsts[z] |= layer[z] & !layer[z - 1];
            lasts[z - 1] |= layer[z - 1] & !layer[z];
        }
        firsts[0] |= layer[0];
    }
    [firsts, lasts].map(|ends| (0..SIDE).map(|z| u32::from(ends[z] != 0) << z).sum())
}

/// Transposes bit matrices: exchanges the outer index with the index of the bit, by swapping ever smaller quarters.
fn transpose(words: &mut [[u32; SIDE]; SIDE]) {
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
