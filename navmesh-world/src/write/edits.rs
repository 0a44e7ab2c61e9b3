//! Sets and fills, gathered by section so that each section is unpacked and packed once.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::check::SectionBudget;
use crate::WriteError;
use crate::block::Block;
use crate::chunk::Chunk;
use crate::coords::{BlockBox, ChunkCoord};
use crate::overlay::{Mask, Overlay};
use crate::section::{Section, VOLUME};

pub(super) struct Edit {
    pub blocks: BlockBox,
    pub block: Arc<Block>,
}

/// For each section's y, the edits that reach it, in order.
pub(super) type ChunkPlan = BTreeMap<i32, Vec<usize>>;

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

/// The chunk after its edits, unless they change nothing.
pub(super) fn edit_chunk(old: &Chunk, at: ChunkCoord, plan: &ChunkPlan, edits: &[Edit]) -> Option<Chunk> {
    let mut sections: BTreeMap<i32, Arc<Section>> = old.sections().iter().cloned().collect();
    let mut changed = false;
    for (&y, listed) in plan {
        let mut draft = Draft::new(old.section(y));
        let before = draft.cells;
        listed.iter().for_each(|&index| draft.fill([at.x * 16, y * 16, at.z * 16], &edits[index]));
        if draft.renumbered || draft.cells != before {
            changed = true;
            match draft.pack() {
                Some(section) => sections.insert(y, Arc::new(section)),
                None => sections.remove(&y),
            };
        }
    }
    changed.then(|| Chunk::new(sections.into_iter().collect()))
}

/// Adds the blocks that a chunk's edits set, whether or not that changed them.
pub(super) fn mark(mut overlay: Overlay, at: ChunkCoord, plan: &ChunkPlan, edits: &[Edit]) -> Overlay {
    for (&y, listed) in plan {
        listed.iter().for_each(|&index| overlay.add([at.x * 16, y * 16, at.z * 16], edits[index].blocks));
    }
    overlay
}

/// `ground`, with the blocks of `edited` wherever the overlay has them.
pub(super) fn lay_over(ground: &Chunk, edited: &Chunk, overlay: &Overlay) -> Chunk {
    let mut sections = ground.sections().to_vec();
    sections.retain(|(y, _)| !overlay.masks.contains_key(y));
    for (&y, mask) in &overlay.masks {
        let mut draft = Draft::new(ground.section(y));
        draft.copy(edited.section(y), mask);
        sections.extend(draft.pack().map(|section| (y, Arc::new(section))));
    }
    Chunk::new(sections)
}

/// A section, unpacked.
struct Draft<'a> {
    palette: Vec<&'a Arc<Block>>,
    cells: [u16; VOLUME],
    /// Where each state is in the palette.
    numbers: FxHashMap<&'a str, u16>,
    renumbered: bool,
}

impl<'a> Draft<'a> {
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

    fn copy(&mut self, section: Option<&'a Section>, mask: &Mask) {
        let source = Self::new(section);
        let numbers: Vec<u16> = source.palette.iter().map(|block| self.number(block)).collect();
        for cell in (0..VOLUME).filter(|&cell| mask.has(cell)) {
            self.cells[cell] = numbers[usize::from(source.cells[cell])];
        }
    }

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
