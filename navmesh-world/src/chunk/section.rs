//! A section: 16 × 16 × 16 blocks, palette-compressed as in Minecraft, with the column masks that are derived from
//! them.

use std::sync::Arc;

use super::masks::{ColumnMasks, Masks, class};
use super::{Cells, VOLUME};
use crate::block::{Block, Definitions};

/// 16 × 16 × 16 blocks.
#[derive(Debug)]
pub struct Section {
    palette: Box<[Arc<Block>]>,
    /// Indices of `bits` each, lowest first. `bits` is 0 or a power of two, so none straddles two words.
    words: Box<[u64]>,
    bits: usize,
    masks: Masks,
    /// Those of all its blocks.
    classes: u8,
}

impl Section {
    #[inline]
    pub fn masks(&self) -> &ColumnMasks {
        match &self.masks {
            Masks::Shared(masks) => masks,
            Masks::Own(masks) => masks,
        }
    }

    /// Whether its masks of solid, of water and of special blocks each have any bit set.
    #[inline]
    pub fn has_in_masks(&self) -> [bool; 3] {
        [0, 1, 2].map(|bit| self.classes >> bit & 1 == 1)
    }

    /// Each coordinate is 0 to 15.
    #[inline]
    pub fn block(&self, x: usize, y: usize, z: usize) -> &Block {
        &self.palette[self.palette_index(x, y, z)]
    }

    /// Where [`Section::block`] is in the palette.
    #[inline]
    pub fn palette_index(&self, x: usize, y: usize, z: usize) -> usize {
        let at = (y << 8 | z << 4 | x) * self.bits;
        self.words.get(at / 64).map_or(0, |word| (word >> (at % 64)) as usize & ((1 << self.bits) - 1))
    }

    /// The blocks that occur in it.
    pub fn palette(&self) -> &[Arc<Block>] {
        &self.palette
    }

    /// A section of one block; `None` for air.
    pub(crate) fn uniform(block: &Arc<Block>) -> Option<Self> {
        let masks = Masks::uniform(block);
        (!block.is_air()).then(|| Self {
            palette: [block.clone()].into(),
            words: Box::default(),
            bits: 0,
            masks,
            classes: class(block),
        })
    }

    /// Packs cells, leaving out the palette's unused entries; `None` if all is air. The error is an index
    /// that the palette does not have.
    pub(crate) fn pack(palette: &[Arc<Block>], cells: &Cells) -> Result<Option<Self>, u16> {
        let highest = cells.iter().fold(0, |highest, &cell| highest.max(cell));
        if usize::from(highest) >= palette.len() {
            return Err(highest);
        }
        // At first 1 for each palette entry that occurs, and then that entry's new index.
        let mut renumbered = vec![0u16; usize::from(highest) + 1];
        if highest < 32 {
            // A few vectorised searches that stop early beat one store for each cell.
            (0..).zip(&mut renumbered).for_each(|(index, used)| *used = cells.contains(&index).into());
        } else {
            cells.iter().for_each(|&cell| renumbered[usize::from(cell)] = 1);
        }
        let mut used = Vec::with_capacity(renumbered.len().min(VOLUME));
        let mut air = None;
        for (number, block) in renumbered.iter_mut().zip(palette).filter(|(number, _)| **number == 1) {
            let next = used.len() as u16;
            *number = if block.is_air() { *air.get_or_insert(next) } else { next };
            if *number == next {
                used.push(block.clone());
            }
        }
        if let [only] = &used[..] {
            return Ok(Self::uniform(only));
        }
        let mut compact;
        let cells = if used.len() == renumbered.len() {
            cells
        } else {
            compact = *cells;
            compact.iter_mut().for_each(|cell| *cell = renumbered[usize::from(*cell)]);
            &compact
        };
        let (bits, words) = match used.len() {
            ..=2 => (1, pack_words::<64>(cells)),
            3..=4 => (2, pack_words::<32>(cells)),
            5..=16 => (4, pack_nibbles(cells)),
            17..=256 => (8, pack_words::<8>(cells)),
            _ => (16, pack_words::<4>(cells)),
        };
        Ok(Some(Self {
            masks: Masks::of(&used, cells),
            classes: classes(&used),
            palette: used.into(),
            words,
            bits,
        }))
    }

    /// Unpacks it.
    pub(crate) fn cells(&self) -> Cells {
        let mut cells = [0; VOLUME];
        match self.bits {
            0 => {}
            1 => unpack_words::<64>(&self.words, &mut cells),
            2 => unpack_words::<32>(&self.words, &mut cells),
            4 => unpack_words::<16>(&self.words, &mut cells),
            8 => unpack_words::<8>(&self.words, &mut cells),
            _ => unpack_words::<4>(&self.words, &mut cells),
        }
        cells
    }

    /// The section under these definitions, if they change any of its blocks.
    pub(crate) fn redefined(&self, definitions: &Definitions) -> Option<Self> {
        let defined = |block: &Arc<Block>| definitions.apply(block).filter(|new| new != block);
        self.palette.iter().find_map(defined)?;
        let palette: Box<[_]> =
            self.palette.iter().map(|old| defined(old).unwrap_or_else(|| old.clone())).collect();
        Some(Self {
            masks: Masks::of(&palette, &self.cells()),
            classes: classes(&palette),
            palette,
            words: self.words.clone(),
            bits: self.bits,
        })
    }

    /// The memory that it holds. A block outside the table is counted in full, though sections may share it.
    pub(crate) fn bytes(&self) -> usize {
        let masks = if matches!(self.masks, Masks::Own(_)) { size_of::<ColumnMasks>() } else { 0 };
        let own = |block: &Arc<Block>| {
            let held = block.state.len() + size_of_val(&*block.boxes);
            if block.is_shared() { 0 } else { size_of::<Block>() + 2 * held }
        };
        let palette = size_of_val(&*self.palette) + self.palette.iter().map(own).sum::<usize>();
        size_of::<Self>() + 16 + size_of_val(&*self.words) + masks + palette
    }
}

fn classes(palette: &[Arc<Block>]) -> u8 {
    palette.iter().fold(0, |all, block| all | class(block))
}

fn pack_words<const PER_WORD: usize>(cells: &Cells) -> Box<[u64]> {
    let word = |cells: &[u16; PER_WORD]| {
        cells.iter().enumerate().fold(0, |word, (at, &cell)| word | u64::from(cell) << (at * (64 / PER_WORD)))
    };
    cells.as_chunks().0.iter().map(word).collect()
}

/// `pack_words::<16>`, the commonest width, in a form that vectorises.
fn pack_nibbles(cells: &Cells) -> Box<[u64]> {
    let mut bytes = [0u8; VOLUME / 2];
    for (byte, [low, high]) in bytes.iter_mut().zip(cells.as_chunks().0) {
        *byte = (low | high << 4) as u8;
    }
    bytes.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)).collect()
}

fn unpack_words<const PER_WORD: usize>(words: &[u64], cells: &mut Cells) {
    let bits = 64 / PER_WORD;
    for (word, cells) in words.iter().zip(cells.as_chunks_mut::<PER_WORD>().0) {
        *cells = std::array::from_fn(|at| (word >> (at * bits) & ((1 << bits) - 1)) as u16);
    }
}
