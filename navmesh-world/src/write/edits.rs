//! Edits (sets and fills), gathered by section so that each section is unpacked and packed once.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diff::{Diff, SectionDiff};
use super::validate::SectionBudget;
use crate::block::Block;
use crate::chunk::section::Section;
use crate::chunk::{Cells, Chunk, VOLUME};
use crate::coords::{BlockBox, ChunkCoord};
use crate::error::WriteError;
use crate::snapshot::edit_mask::{EditMask, SectionMask};

/// A box to fill with one block.
pub(super) struct Edit {
    pub blocks: BlockBox,
    pub block: Arc<Block>,
}

/// For each section's y, the edits that reach it, in order.
pub(super) type ChunkPlan = BTreeMap<i32, Vec<usize>>;

/// Sorts edits into the chunks and sections that they reach.
pub(super) fn plan(
    edits: &[Edit],
    budget: &mut SectionBudget,
) -> Result<BTreeMap<ChunkCoord, ChunkPlan>, WriteError> {
    let mut chunks = BTreeMap::<_, ChunkPlan>::new();
    for (index, Edit { blocks, .. }) in edits.iter().enumerate() {
        for at in blocks.chunks() {
            let sections = chunks.entry(at).or_default();
            for y in blocks.min[1] >> 4..=blocks.max[1] >> 4 {
                let listed = sections.entry(y).or_default();
                budget.spend("edits", listed.is_empty().into())?;
                listed.push(index);
            }
        }
    }
    Ok(chunks)
}

/// The chunk after its edits, unless they change nothing. What they change is noted in `diff`.
pub(super) fn edit_chunk(
    old: &Chunk,
    at: ChunkCoord,
    plan: &ChunkPlan,
    edits: &[Edit],
    diff: &mut Diff,
) -> Option<Chunk> {
    let mut replaced = Vec::new();
    for (&y, listed) in plan {
        let origin = [at.x * 16, y * 16, at.z * 16];
        let mut unpacked = UnpackedSection::new(old.section(y));
        let before = unpacked.cells;
        listed.iter().for_each(|&index| unpacked.fill(origin, &edits[index]));
        if unpacked.renumbered || unpacked.cells != before {
            let new = unpacked.pack();
            let differences = if unpacked.renumbered {
                SectionDiff::between(old.section(y), new.as_ref())
            } else {
                unpacked.differences_from(&before)
            };
            diff.section(origin, &differences);
            replaced.push((y, new));
        }
    }
    (!replaced.is_empty()).then(|| {
        let is_kept = |(y, _): &&(i32, _)| replaced.binary_search_by_key(y, |&(y, _)| y).is_err();
        let mut sections: Vec<_> = old.sections().iter().filter(is_kept).cloned().collect();
        sections.extend(replaced.into_iter().filter_map(|(y, section)| Some((y, Arc::new(section?)))));
        Chunk::new(sections)
    })
}

/// Adds the blocks that a chunk's edits set, whether or not that changed them.
pub(super) fn mark(mut edit_mask: EditMask, at: ChunkCoord, plan: &ChunkPlan, edits: &[Edit]) -> EditMask {
    for (&y, listed) in plan {
        listed.iter().for_each(|&index| edit_mask.add([at.x * 16, y * 16, at.z * 16], edits[index].blocks));
    }
    edit_mask
}

/// `from_file`, with the blocks of `edited` wherever the edit mask has them.
pub(super) fn lay_over(from_file: &Chunk, edited: &Chunk, edit_mask: &EditMask) -> Chunk {
    let mut sections = from_file.sections().to_vec();
    sections.retain(|(y, _)| !edit_mask.masks.contains_key(y));
    for (&y, mask) in &edit_mask.masks {
        let mut unpacked = UnpackedSection::new(from_file.section(y));
        unpacked.copy(edited.section(y), mask);
        sections.extend(unpacked.pack().map(|section| (y, Arc::new(section))));
    }
    Chunk::new(sections)
}

/// A section, unpacked.
struct UnpackedSection<'a> {
    palette: Vec<&'a Arc<Block>>,
    cells: Cells,
    /// Where each state is in the palette.
    numbers: FxHashMap<&'a str, u16>,
    /// Whether the palette has been compacted, so that `cells` cannot be compared with what it was.
    renumbered: bool,
}

impl<'a> UnpackedSection<'a> {
    fn new(section: Option<&'a Section>) -> Self {
        let palette =
            section.map_or_else(|| vec![Block::air()], |section| section.palette().iter().collect());
        let numbers = palette.iter().zip(0..).map(|(block, number)| (&*block.state, number)).collect();
        Self { palette, cells: section.map_or([0; VOLUME], Section::cells), numbers, renumbered: false }
    }

    fn fill(&mut self, origin: [i32; 3], edit: &'a Edit) {
        let number = self.number(&edit.block);
        let span = |axis: usize| {
            let clip = |side: i32| (side - origin[axis]).clamp(0, 15) as usize;
            clip(edit.blocks.min[axis])..=clip(edit.blocks.max[axis])
        };
        for y in span(1) {
            for z in span(2) {
                self.cells[y << 8 | z << 4..][span(0)].fill(number);
            }
        }
    }

    /// `before` has the same numbers. Most edits set a block or two, so cells are compared many at a time.
    fn differences_from(&self, before: &Cells) -> SectionDiff {
        const RUN: usize = 64;
        let mut diff = SectionDiff::default();
        let runs = before.as_chunks::<RUN>().0.iter().zip(self.cells.as_chunks::<RUN>().0);
        for (first, (old, new)) in (0..).step_by(RUN).zip(runs).filter(|(_, (old, new))| old != new) {
            for (cell, (&old, &new)) in (first..).zip(old.iter().zip(new)) {
                diff.replace(cell, self.palette[usize::from(old)], self.palette[usize::from(new)]);
            }
        }
        diff
    }

    fn copy(&mut self, section: Option<&'a Section>, mask: &SectionMask) {
        let source = Self::new(section);
        let numbers: Vec<u16> = source.palette.iter().map(|block| self.number(block)).collect();
        for cell in (0..VOLUME).filter(|&cell| mask.has(cell)) {
            self.cells[cell] = numbers[usize::from(source.cells[cell])];
        }
    }

    /// A block's index in the palette, to which it is added if need be.
    fn number(&mut self, block: &'a Arc<Block>) -> u16 {
        if self.palette.len() == usize::from(u16::MAX) {
            self.forget_unused();
        }
        *self.numbers.entry(&block.state).or_insert_with(|| {
            self.palette.push(block);
            (self.palette.len() - 1) as u16
        })
    }

    fn forget_unused(&mut self) {
        let old = std::mem::take(&mut self.palette);
        self.numbers.clear();
        self.cells = self.cells.map(|cell| self.number(old[usize::from(cell)]));
        self.renumbered = true;
    }

    fn pack(&self) -> Option<Section> {
        let palette: Vec<Arc<Block>> = self.palette.iter().copied().cloned().collect();
        Section::pack(&palette, &self.cells).expect("every cell was numbered from the palette")
    }
}
