//! Which doors, gates and hatches a body opens, and so which shape each has for it.
//!
//! A *hatch* is a trapdoor on top of a ladder that faces the same way. No other trapdoor is ever opened, so it stays a
//! floor.

use std::sync::Arc;

use navmesh_world::internal::{Block, NamePattern, flag};

/// What a body opens, if it opens doors at all. The default is all that opens by hand.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Opens(Option<Arc<[NamePattern]>>);

impl Opens {
    /// All that opens by hand.
    pub const BY_HAND: &Self = &Self(None);

    /// The doors, gates and hatches whose names fit any of some patterns.
    pub fn named(patterns: &[impl AsRef<str>]) -> Self {
        Self(Some(patterns.iter().map(|text| NamePattern::new(text.as_ref())).collect()))
    }

    /// Whether a block is shut, and the body opens it. It then has its [`Block::open_boxes`].
    #[inline]
    pub fn block<'a>(&self, block: &Block, below: impl FnOnce() -> &'a Block) -> bool {
        block.flags & flag::SHUT != 0
            && (block.flags & flag::SHUT_TRAPDOOR == 0 || tops_ladder(block, below()))
            && match &self.0 {
                Some(patterns) => patterns.iter().any(|pattern| pattern.fits(&block.name)),
                None => block.flags & flag::NEEDS_POWER == 0,
            }
    }
}

fn tops_ladder(trapdoor: &Block, below: &Block) -> bool {
    below.flags & flag::LADDER != 0 && below.facing == trapdoor.facing
}

/// Whether a block can be climbed. A hatch can if it is open, or if the body `opens` it.
pub fn is_climbable<'a>(block: &Block, below: impl FnOnce() -> &'a Block, opens: Option<&Opens>) -> bool {
    if block.flags & flag::OPEN_TRAPDOOR != 0 {
        tops_ladder(block, below())
    } else if block.flags & flag::SHUT_TRAPDOOR != 0 {
        opens.is_some_and(|opens| opens.block(block, below))
    } else {
        block.flags & flag::CLIMBABLE != 0
    }
}
