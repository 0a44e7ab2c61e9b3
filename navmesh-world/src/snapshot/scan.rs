//! Lists the blocks in a box, a section at a time.

use crate::block::{Block, NamePattern};
use crate::chunk::Chunk;
use crate::coords::{BlockBox, ChunkCoord, MAX_XZ, MAX_Y, MIN_Y};

/// Which blocks [`World::blocks_in`](crate::World::blocks_in) lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockFilter(Option<Vec<NamePattern>>);

impl BlockFilter {
    /// Every block but air.
    pub fn not_air() -> Self {
        Self(None)
    }

    /// The blocks whose names fit any of some patterns, in which `*` stands for any run of characters. `minecraft:` is
    /// optional, and properties are no part of a name.
    pub fn named(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(Some(patterns.into_iter().map(|text| NamePattern::new(text.as_ref())).collect()))
    }

    fn accepts(&self, block: &Block) -> bool {
        match &self.0 {
            Some(patterns) => patterns.iter().any(|pattern| pattern.fits(&block.name)),
            None => !block.is_air(),
        }
    }
}

impl BlockBox {
    /// Its part in each section of the world that it touches, chunk by chunk.
    pub fn by_section(self) -> impl Iterator<Item = Self> {
        let inside = self.intersection(Self { min: [-MAX_XZ, MIN_Y, -MAX_XZ], max: [MAX_XZ, MAX_Y, MAX_XZ] });
        inside.into_iter().flat_map(|inside| {
            inside.chunks().flat_map(move |ChunkCoord { x, z }| {
                (inside.min[1] >> 4..=inside.max[1] >> 4).filter_map(move |y| {
                    let min = [x * 16, y * 16, z * 16];
                    inside.intersection(Self { min, max: min.map(|v| v + 15) })
                })
            })
        })
    }

    fn intersection(self, other: Self) -> Option<Self> {
        let min = std::array::from_fn(|axis| self.min[axis].max(other.min[axis]));
        let max = std::array::from_fn(|axis| self.max[axis].min(other.max[axis]));
        (0..3).all(|axis| min[axis] <= max[axis]).then_some(Self { min, max })
    }
}

/// The accepted blocks of a box that lies in one section of a chunk, with their states.
pub(crate) fn scan(
    chunk: &Chunk,
    BlockBox { min, max }: BlockBox,
    filter: &BlockFilter,
) -> Vec<([i32; 3], String)> {
    let section = chunk.section(min[1] >> 4);
    let palette = section.map_or(std::slice::from_ref(Block::air()), |section| section.palette());
    let accepted: Vec<bool> = palette.iter().map(|block| filter.accepts(block)).collect();
    let mut found = Vec::new();
    if accepted.contains(&true) {
        let rows = (min[1]..=max[1]).flat_map(|y| (min[2]..=max[2]).map(move |z| (y, z)));
        for at in rows.flat_map(|(y, z)| (min[0]..=max[0]).map(move |x| [x, y, z])) {
            let [x, y, z] = at.map(|v| (v & 15) as usize);
            let index = section.map_or(0, |section| section.palette_index(x, y, z));
            if accepted[index] {
                found.push((at, palette[index].state.to_string()));
            }
        }
    }
    found
}
