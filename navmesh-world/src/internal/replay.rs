//! Writes that have the same effect whichever chunks a save has when they are replayed.
//!
//! An edit is skipped where a save lacks the chunk, and a running game adds chunks and may drop some. So edits are
//! stored without their skipped parts, and replayed while missing chunks count as air, where none is skipped.

use std::borrow::Cow;

use crate::chunk::MissingChunks;
use crate::coords::BlockBox;
use crate::world::World;
use crate::write::{Applied, Change, Write};

#[doc(hidden)]
impl World {
    /// The form in which to store a write that was applied to this world.
    pub fn replayable<'a>(&self, write: &'a Write, applied: &Applied) -> Cow<'a, Write> {
        let is_edit = |change: &Change| matches!(change, Change::Fill { .. });
        if !self.follows_save() || !write.changes.iter().any(is_edit) {
            return Cow::Borrowed(write);
        }
        let mut missing = self.0.missing;
        let mut stored = Write::new().missing_chunks(MissingChunks::Air);
        let mut edits = 0;
        for change in &write.changes {
            match change {
                Change::MissingChunks(set) => missing = *set,
                Change::Fill { min, max, block } => {
                    let parts = made_parts(BlockBox { min: *min, max: *max }, edits, applied).into_iter();
                    stored = parts.fold(stored, |stored, part| stored.fill(part.min, part.max, block));
                    edits += 1;
                }
                other => stored.changes.push(other.clone()),
            }
        }
        Cow::Owned(stored.missing_chunks(missing))
    }
}

/// The parts of an edit that were not skipped.
fn made_parts(blocks: BlockBox, edit: usize, applied: &Applied) -> Vec<BlockBox> {
    let was_made = |at: &_| !applied.unsent.contains(&(edit, *at));
    if blocks.chunks().all(|at| was_made(&at)) {
        return vec![blocks];
    }
    let inside = |chunk: BlockBox| BlockBox {
        min: std::array::from_fn(|axis| blocks.min[axis].max(chunk.min[axis])),
        max: std::array::from_fn(|axis| blocks.max[axis].min(chunk.max[axis])),
    };
    blocks.chunks().filter(was_made).map(|at| inside(at.blocks())).collect()
}
