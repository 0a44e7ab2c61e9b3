//! A chunk: 16 × 16 columns at full height, held as its sections that are not all air. Games send and files store
//! blocks by the chunk.

pub(crate) mod masks;
pub(crate) mod section;

use std::sync::{Arc, LazyLock};

use self::section::Section;
use crate::block::{Block, Definitions};
use crate::coords::{BlockBox, ChunkCoord};

/// Blocks in a section.
pub(crate) const VOLUME: usize = 4096;

/// A section unpacked: a palette index for each block, with x fastest, then z, then y.
pub(crate) type Cells = [u16; VOLUME];

/// What a chunk is until it has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MissingChunks {
    /// Impassable. Edits there are skipped.
    #[default]
    Unknown,
    /// Empty. Edits there create it.
    Air,
}

/// 16 × 16 columns at full height.
#[derive(Debug, Default)]
pub struct Chunk {
    sections: Box<[(i32, Arc<Section>)]>,
}

impl Chunk {
    /// The sections that are not all air, with their y (the lowest block's, over 16), lowest first.
    #[inline]
    pub fn sections(&self) -> &[(i32, Arc<Section>)] {
        &self.sections
    }

    /// `None` is all air.
    #[inline]
    pub fn section(&self, y: i32) -> Option<&Section> {
        // Terrain has no gaps, so the offset from the lowest section is nearly always right.
        let guess = y.wrapping_sub(self.sections.first()?.0) as usize;
        match self.sections.get(guess) {
            Some((at, section)) if *at == y => Some(section),
            _ => self.sections.binary_search_by_key(&y, |(at, _)| *at).ok().map(|at| &*self.sections[at].1),
        }
    }

    /// `x` and `z` are 0 to 15; `y` is the world's.
    #[inline]
    pub fn block(&self, x: usize, y: i32, z: usize) -> &Block {
        match self.section(y >> 4) {
            Some(section) => section.block(x, (y & 15) as usize, z),
            None => Block::air(),
        }
    }

    /// The sections may come in any order, but no y twice.
    pub(crate) fn new(mut sections: Vec<(i32, Arc<Section>)>) -> Self {
        sections.sort_by_key(|(y, _)| *y);
        Self { sections: sections.into() }
    }

    pub(crate) fn empty() -> &'static Arc<Chunk> {
        static EMPTY: LazyLock<Arc<Chunk>> = LazyLock::new(Arc::default);
        &EMPTY
    }

    pub(crate) fn palettes(&self) -> impl Iterator<Item = &Arc<Block>> {
        self.sections.iter().flat_map(|(_, section)| section.palette())
    }

    /// The chunk under these definitions, if they change any of its blocks.
    pub(crate) fn redefined(&self, definitions: &Definitions) -> Option<Self> {
        let mut changed: Option<Box<[_]>> = None;
        for (index, (_, section)) in self.sections.iter().enumerate() {
            if let Some(section) = section.redefined(definitions) {
                changed.get_or_insert_with(|| self.sections.clone())[index].1 = Arc::new(section);
            }
        }
        changed.map(|sections| Self { sections })
    }

    /// The space that its sections take, if it has any.
    pub(crate) fn bounds(&self, at: ChunkCoord) -> Option<BlockBox> {
        let mut bounds = at.blocks();
        bounds.min[1] = self.sections.first()?.0 * 16;
        bounds.max[1] = self.sections.last()?.0 * 16 + 15;
        Some(bounds)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let sections: usize = self.sections.iter().map(|(_, section)| section.bytes()).sum();
        size_of::<Self>() + 16 + size_of_val(&*self.sections) + sections
    }
}
