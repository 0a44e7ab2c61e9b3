//! Gathers the blocks of a file that is read whole, in any order, into chunks.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::block::Block;
use crate::chunk::section::Section;
use crate::chunk::{Cells, Chunk, VOLUME};
use crate::coords::{BlockBox, ChunkCoord, MAX_XZ, MAX_Y};

/// The most distinct block states in a file.
pub(super) const MAX_STATES: usize = 1 << 15;
/// The most blocks that a file may list, air included.
const MAX_BLOCKS: u64 = 1 << 28;
/// The most sections that may hold a block.
const MAX_SECTIONS: usize = 1 << 17;

/// A block's index in one builder's palette.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BlockId(u16);

impl BlockId {
    pub const AIR: Self = Self(0);
}

/// A section is a list of its blocks until that would be the larger form.
enum PendingSection {
    Sparse(Vec<(u16, BlockId)>),
    Dense(Box<Cells>),
}

fn to_cells(blocks: &[(u16, BlockId)]) -> Box<Cells> {
    let mut cells = Box::new([0; VOLUME]);
    blocks.iter().for_each(|&(cell, block_id)| cells[usize::from(cell)] = block_id.0);
    cells
}

/// A box of blocks that a parser fills, within the limits above.
pub(super) struct GridBuilder {
    size: [i32; 3],
    palette: Vec<Arc<Block>>,
    block_ids: FxHashMap<Box<str>, BlockId>,
    sections: Vec<([i32; 3], PendingSection)>,
    section_numbers: FxHashMap<[i32; 3], usize>,
    /// The index of the section that was set last, which is nearly always the next one too.
    current: usize,
    /// The volume that has been reserved.
    listed: u64,
}

/// A file, read whole.
pub(super) struct BlockGrid {
    pub format: String,
    pub data_version: Option<i32>,
    pub bounds: Option<BlockBox>,
    pub chunks: Vec<(ChunkCoord, Arc<Chunk>)>,
}

impl GridBuilder {
    /// All air, from 0, 0, 0 up to `size`.
    pub fn new(size: [i64; 3]) -> Result<Self, String> {
        let axes = [("x", MAX_XZ), ("y", MAX_Y + 1), ("z", MAX_XZ)];
        for (side, (axis, most)) in size.into_iter().zip(axes) {
            if !(0..=most.into()).contains(&side) {
                return Err(format!("its size on {axis} is {side}, and must be from 0 to {most}"));
            }
        }
        Ok(Self {
            size: size.map(|side| side as i32),
            palette: vec![Block::air().clone()],
            block_ids: [(Block::air().state.clone(), BlockId::AIR)].into_iter().collect(),
            sections: Vec::new(),
            section_numbers: FxHashMap::default(),
            current: 0,
            listed: 0,
        })
    }

    /// Counts a box of blocks that the file is about to list, and gives its volume.
    pub fn reserve(&mut self, size: [i64; 3]) -> Result<usize, String> {
        let volume = size.iter().fold(1u64, |volume, side| volume.saturating_mul(side.unsigned_abs()));
        self.listed = self.listed.saturating_add(volume);
        if self.listed > MAX_BLOCKS {
            return Err(format!("it lists {} blocks, and the limit is {MAX_BLOCKS}", self.listed));
        }
        Ok(volume as usize)
    }

    /// Adds a block to the palette, unless it is there.
    pub fn block_id(&mut self, block: &Arc<Block>) -> Result<BlockId, String> {
        if let Some(&block_id) = self.block_ids.get(&block.state) {
            return Ok(block_id);
        }
        if self.palette.len() == MAX_STATES {
            return Err(format!("it has more than the limit of {MAX_STATES} block states"));
        }
        let block_id = BlockId(self.palette.len() as u16);
        self.palette.push(block.clone());
        self.block_ids.insert(block.state.clone(), block_id);
        Ok(block_id)
    }

    pub fn block_ids(&mut self, palette: &[Arc<Block>]) -> Result<Vec<BlockId>, String> {
        palette.iter().map(|block| self.block_id(block)).collect()
    }

    /// Air leaves what is there, so that overlapping regions add up.
    pub fn set(&mut self, at: [i32; 3], block_id: BlockId) -> Result<(), String> {
        if (0..3).any(|axis| !(0..self.size[axis]).contains(&at[axis])) {
            return Err(format!("the block at {at:?} is outside its size of {:?}", self.size));
        }
        if block_id == BlockId::AIR {
            return Ok(());
        }
        let section = at.map(|side| side >> 4);
        if self.sections.get(self.current).is_none_or(|(current, _)| *current != section) {
            self.current = *self.section_numbers.entry(section).or_insert(self.sections.len());
            if self.current == MAX_SECTIONS {
                return Err(format!("its blocks lie in more than the limit of {MAX_SECTIONS} sections"));
            }
            if self.current == self.sections.len() {
                self.sections.push((section, PendingSection::Sparse(Vec::new())));
            }
        }
        let cell = ((at[1] & 15) << 8 | (at[2] & 15) << 4 | at[0] & 15) as u16;
        let pending = &mut self.sections[self.current].1;
        match pending {
            PendingSection::Dense(cells) => cells[usize::from(cell)] = block_id.0,
            PendingSection::Sparse(blocks) => {
                blocks.push((cell, block_id));
                if blocks.len() == VOLUME / 2 {
                    *pending = PendingSection::Dense(to_cells(blocks));
                }
            }
        }
        Ok(())
    }

    pub fn finish(self, format: impl Into<String>, data_version: Option<i32>) -> BlockGrid {
        let mut columns = BTreeMap::<ChunkCoord, Vec<_>>::new();
        for ([x, y, z], pending) in self.sections {
            let cells = match pending {
                PendingSection::Sparse(blocks) => to_cells(&blocks),
                PendingSection::Dense(cells) => cells,
            };
            let section = Section::pack(&self.palette, &cells).expect("every block id is in the palette");
            columns
                .entry(ChunkCoord { x, z })
                .or_default()
                .extend(section.map(|section| (y, Arc::new(section))));
        }
        BlockGrid {
            format: format.into(),
            data_version,
            bounds: (!self.size.contains(&0))
                .then(|| BlockBox { min: [0; 3], max: self.size.map(|side| side - 1) }),
            chunks: columns.into_iter().map(|(at, sections)| (at, Arc::new(Chunk::new(sections)))).collect(),
        }
    }
}

/// The `volume` places in a box from 0, 0, 0, with x fastest, then z, then y.
pub(super) fn scan(size: [i32; 3], volume: usize) -> impl Iterator<Item = [i32; 3]> {
    let next = move |&[x, y, z]: &[i32; 3]| match (x + 1 < size[0], z + 1 < size[2]) {
        (true, _) => Some([x + 1, y, z]),
        (false, true) => Some([0, y, z + 1]),
        (false, false) => Some([0, y + 1, 0]),
    };
    std::iter::successors(Some([0; 3]), next).take(volume)
}
