//! Edit masks: which blocks of a file's chunk have been set by edits. When the file changes, those keep their edits and
//! the rest follow the file.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::chunk::VOLUME;
use crate::chunk::section::Section;
use crate::coords::BlockBox;

/// The edited blocks of one chunk. The blocks themselves are in the chunk as it was written.
#[derive(Clone, Default)]
pub(crate) struct EditMask {
    /// By the section's y.
    pub masks: BTreeMap<i32, Arc<SectionMask>>,
    /// Set while a save has no usable chunk here, so that the other blocks are not known.
    pub file_lacks_chunk: bool,
}

/// A set of one section's blocks: for each row, at `y * 16 + z`, a bit for each x.
#[derive(Clone)]
pub(crate) struct SectionMask([u16; 256]);

impl EditMask {
    /// Adds the part of a box that lies in the section whose lowest corner is `origin`.
    pub fn add(&mut self, origin: [i32; 3], blocks: BlockBox) {
        let mask = self.masks.entry(origin[1] >> 4).or_insert_with(|| Arc::new(SectionMask([0; 256])));
        let clip = |corner: [i32; 3]| {
            std::array::from_fn(|axis| (corner[axis] - origin[axis]).clamp(0, 15) as usize)
        };
        let [min, max]: [[usize; 3]; 2] = [blocks.min, blocks.max].map(clip);
        let row = (u16::MAX << min[0]) & (u16::MAX >> (15 - max[0]));
        let SectionMask(rows) = Arc::make_mut(mask);
        for y in min[1]..=max[1] {
            rows[y * 16..][min[2]..=max[2]].iter_mut().for_each(|bits| *bits |= row);
        }
    }

    pub fn bytes(&self) -> usize {
        self.masks.len() * (size_of::<SectionMask>() + 64)
    }
}

impl SectionMask {
    pub fn has(&self, cell: usize) -> bool {
        self.0[cell >> 4] >> (cell & 15) & 1 == 1
    }

    /// Greedy meshing: covers the set with boxes that are each filled by one block state of `section` (`None` is air).
    /// Their coordinates are 0 to 15.
    pub fn boxes(&self, section: Option<&Section>) -> Vec<BlockBox> {
        let blocks = section.map_or([0; VOLUME], Section::cells);
        let mut uncovered = self.clone();
        let mut boxes = Vec::new();
        for first in 0..VOLUME {
            if !uncovered.has(first) {
                continue;
            }
            let mut grown = BlockBox::at([first & 15, first >> 8, first >> 4 & 15].map(|side| side as i32));
            for axis in [0, 2, 1] {
                while grown.max[axis] < 15 {
                    let mut face = grown;
                    face.max[axis] += 1;
                    face.min[axis] = face.max[axis];
                    if !cells(face).all(|cell| uncovered.has(cell) && blocks[cell] == blocks[first]) {
                        break;
                    }
                    grown.max = face.max;
                }
            }
            cells(grown).for_each(|cell| uncovered.0[cell >> 4] &= !(1 << (cell & 15)));
            boxes.push(grown);
        }
        boxes
    }
}

/// The numbers of a section's blocks in a box whose coordinates are 0 to 15.
fn cells(BlockBox { min, max }: BlockBox) -> impl Iterator<Item = usize> {
    let span = move |axis: usize| min[axis] as usize..max[axis] as usize + 1;
    span(1).flat_map(move |y| span(2).flat_map(move |z| span(0).map(move |x| y << 8 | z << 4 | x)))
}
