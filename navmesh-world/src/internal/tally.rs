//! How much a write holds, counted without applying it, for the service's quotas.

use rustc_hash::FxHashSet;

use crate::write::validate::MAX_SECTIONS;
use crate::write::{Change, Write};

/// What a write puts into a world. An id that is put twice counts twice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub parts: usize,
    pub models: usize,
    pub links: usize,
    pub definitions: usize,
    /// The sections that it sends or that its edits span, up to the most that a write may. A chunk of NBT counts as the
    /// 24 of the overworld.
    pub sections: usize,
}

#[doc(hidden)]
impl Write {
    /// The blocks that its `set` and `fill` changes cover, counting overlaps again.
    pub fn block_count(&self) -> u64 {
        self.changes.iter().map(|change| cubes(change, 0)).fold(0, u64::saturating_add)
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for change in &self.changes {
            let (count, more) = match change {
                Change::Fill { .. } => {
                    (&mut tally.sections, cubes(change, 4).try_into().unwrap_or(usize::MAX))
                }
                Change::Chunk { sections, .. } => (&mut tally.sections, sections.len()),
                Change::ChunkNbt { .. } => (&mut tally.sections, 24),
                Change::Part { part: Some(_), .. } => (&mut tally.parts, 1),
                Change::Model { modifier: Some(_), .. } => (&mut tally.models, 1),
                Change::Link { link: Some(_), .. } | Change::PricedLink { .. } => (&mut tally.links, 1),
                Change::Define { .. } | Change::DefineDoor { .. } => (&mut tally.definitions, 1),
                _ => continue,
            };
            *count = count.saturating_add(more);
        }
        Tally { sections: tally.sections.min(MAX_SECTIONS as usize), ..tally }
    }

    /// Whether its edits and palettes hold more than so many different texts.
    pub fn names_more_blocks_than(&self, limit: usize) -> bool {
        let names = || {
            self.changes.iter().flat_map(|change| {
                let (block, sections) = match change {
                    Change::Fill { block, .. } => (Some(block), &[][..]),
                    Change::Chunk { sections, .. } => (None, &sections[..]),
                    _ => (None, &[][..]),
                };
                block.into_iter().chain(sections.iter().flat_map(|section| &section.palette))
            })
        };
        let mut seen = FxHashSet::default();
        names().nth(limit).is_some() && names().filter(|&name| seen.insert(name)).nth(limit).is_some()
    }
}

/// The cubes with a side of `1 << shift` that an edit touches.
fn cubes(change: &Change, shift: u32) -> u64 {
    let Change::Fill { min, max, .. } = change else { return 0 };
    let side =
        |axis: usize| (i64::from(max[axis] >> shift) - i64::from(min[axis] >> shift) + 1).max(0) as u64;
    (0..3).map(side).fold(1, u64::saturating_mul)
}
