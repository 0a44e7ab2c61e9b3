//! A section's column masks: one bit for each block, so that the tile builder and the collision tests read 16 blocks
//! of a column at once.

use std::sync::{Arc, LazyLock};

use super::Cells;
use crate::block::{Block, flag};

/// For each column, at `z * 16 + x`, a bit for each y.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnMasks {
    /// Exactly one full cube.
    pub solid: [u16; 256],
    /// Holds water.
    pub water: [u16; 256],
    /// Has partial boxes, or any flag other than water.
    pub special: [u16; 256],
}

/// The masks of a section whose blocks are all of one [`class`].
static UNIFORM: LazyLock<[ColumnMasks; 8]> = LazyLock::new(|| {
    std::array::from_fn(|class| {
        let mask = |bit: usize| [if class >> bit & 1 == 1 { u16::MAX } else { 0 }; 256];
        ColumnMasks { solid: mask(0), water: mask(1), special: mask(2) }
    })
});

/// Which masks a block is in: bit 0 for solid, 1 for water and 2 for special.
pub(super) fn class(block: &Block) -> u8 {
    u8::from(block.is_solid())
        | u8::from(block.flags & flag::WATER != 0) << 1
        | u8::from(block.is_special()) << 2
}

/// A section's masks. Sections in which no mask varies share one set.
#[derive(Debug)]
pub(super) enum Masks {
    Shared(&'static ColumnMasks),
    Own(Box<ColumnMasks>),
}

impl Masks {
    pub fn uniform(block: &Block) -> Self {
        Self::Shared(&UNIFORM[usize::from(class(block))])
    }

    pub fn of(palette: &[Arc<Block>], cells: &Cells) -> Self {
        let classes: Vec<u8> = palette.iter().map(|block| class(block)).collect();
        let count = |class: &u8| classes.iter().filter(|other| *other == class).count();
        let usual = (0..8).max_by_key(count).unwrap_or(0);
        match classes.len() - count(&usual) {
            0 => Self::Shared(&UNIFORM[usize::from(usual)]),
            1..=8 => Self::Own(masks_by_exception(&classes, usual, cells)),
            _ => Self::Own(masks_by_cell(&classes, cells)),
        }
    }
}

/// One vectorised pass for each palette entry that is not of the `usual` class.
fn masks_by_exception(classes: &[u8], usual: u8, cells: &Cells) -> Box<ColumnMasks> {
    let mut masks = Box::new(UNIFORM[usize::from(usual)].clone());
    for (index, class) in classes.iter().enumerate().filter(|(_, class)| **class != usual) {
        let mut found = [0u16; 256];
        for layer in cells.as_chunks::<256>().0.iter().rev() {
            for (column, &cell) in found.iter_mut().zip(layer) {
                *column = *column << 1 | u16::from(cell == index as u16);
            }
        }
        for (bit, mask) in [&mut masks.solid, &mut masks.water, &mut masks.special].into_iter().enumerate() {
            if (class ^ usual) >> bit & 1 == 1 {
                mask.iter_mut().zip(&found).for_each(|(column, found)| *column ^= found);
            }
        }
    }
    masks
}

/// One pass with a look-up for each block, for a palette with many exceptions.
fn masks_by_cell(classes: &[u8], cells: &Cells) -> Box<ColumnMasks> {
    // The three masks of a column grow side by side in one word, 16 bits apart.
    let spread = |class: u64| class & 1 | (class & 2) << 15 | (class & 4) << 30;
    let lanes: Vec<u64> = classes.iter().map(|&class| spread(class.into())).collect();
    let mut columns = [0u64; 256];
    for layer in cells.as_chunks::<256>().0.iter().rev() {
        for (column, &cell) in columns.iter_mut().zip(layer) {
            *column = *column << 1 | lanes[usize::from(cell)];
        }
    }
    let lane = |shift: u32| columns.map(|column| (column >> shift) as u16);
    Box::new(ColumnMasks { solid: lane(0), water: lane(16), special: lane(32) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_to_make_masks_agree() {
        let classes = [0, 1, 2, 3, 4, 5, 6, 7, 1, 4];
        let cells = std::array::from_fn(|cell| (cell * cell / 7 % classes.len()) as u16);
        for usual in 0..8 {
            assert_eq!(masks_by_exception(&classes, usual, &cells), masks_by_cell(&classes, &cells));
        }
    }
}
