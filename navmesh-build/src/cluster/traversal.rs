//! How a portal is crossed: the kind of move, and what the body meets during it.
//!
//! Every question about a [`TraversalKind`] is an exhaustive match, so a new kind does not compile until each has
//! its answer.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::labels::Labels;
use crate::limits::TooComplex;
use crate::units::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TraversalKind {
    /// Walking straight on, with any step or fall that comes of it.
    Walk,
    /// A step on to scaffolding instead of into it.
    Mount,
    /// A jump across a gap.
    Jump,
    /// From a floor to a climb node.
    ClimbOn,
    /// From a climb node to the next one up or down.
    Climb,
    /// From a climb node to a floor.
    ClimbOff,
    /// From a floor to the take-off node at one of its corners. The body does not move.
    TakeOff,
    /// From a take-off node to a corner of another floor: a diagonal jump.
    CornerJump,
}

impl TraversalKind {
    /// Whether it is what happens to a body that only walks on.
    #[inline]
    pub fn is_walk(self) -> bool {
        match self {
            Self::Walk => true,
            Self::Mount
            | Self::Jump
            | Self::ClimbOn
            | Self::Climb
            | Self::ClimbOff
            | Self::TakeOff
            | Self::CornerJump => false,
        }
    }

    /// Whether it leads to a node rather than to a floor.
    pub(crate) fn ends_on_node(self) -> bool {
        match self {
            Self::ClimbOn | Self::Climb | Self::TakeOff => true,
            Self::Walk | Self::Mount | Self::Jump | Self::ClimbOff | Self::CornerJump => false,
        }
    }
}

/// How a portal is crossed. Portals that are crossed alike share one entry of their cluster's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Traversal {
    /// The direction of travel.
    pub side: Side,
    pub kind: TraversalKind,
    /// The longest fall in whole blocks, or 0 if none is higher than a step.
    pub fall: u8,
    /// The distance from the portal to its landing, over which the body is on its rim or in the air.
    pub depth: u16,
    /// The labels that the body passes between the two polygons.
    pub labels: Labels,
    /// Whether a body under a game's physics is likely to fail at it, although the movement rules allow it. Such are a
    /// jump through vines or with no room for its arc, a step up into a cobweb, a reach from water for a ladder, and any
    /// move from a catwalk, such as the top or the outside of a railing.
    pub is_awkward: bool,
}

impl Traversal {
    /// A walk straight into a touching polygon, with no fall and no labels. Most portals are plain.
    #[inline]
    pub(crate) fn plain(side: Side) -> Self {
        Self { side, kind: TraversalKind::Walk, fall: 0, depth: 0, labels: Labels::NONE, is_awkward: false }
    }

    /// All of it in one word, which is quicker to compare and to hash.
    #[inline]
    pub(crate) fn bits(&self) -> u64 {
        let Self { side, kind, fall, depth, labels, is_awkward } = *self;
        let how = u64::from(is_awkward) << 24 | u64::from(fall) << 16 | (kind as u64) << 8 | side as u64;
        how << 32 | u64::from(depth) << 16 | u64::from(labels.bits())
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        self.bits() == Self::plain(self.side).bits()
    }

    /// Whether it leads to a node or from one. Such a portal is a point, where the others are intervals.
    #[inline]
    pub fn is_point(&self) -> bool {
        match self.kind {
            TraversalKind::ClimbOn
            | TraversalKind::Climb
            | TraversalKind::ClimbOff
            | TraversalKind::TakeOff
            | TraversalKind::CornerJump => true,
            TraversalKind::Walk | TraversalKind::Mount | TraversalKind::Jump => false,
        }
    }

    /// Whether it is a strip on which the body goes off a ledge, by a jump or by a fall higher than a step.
    pub(crate) fn leaves_ledge(&self) -> bool {
        match self.kind {
            TraversalKind::Jump => true,
            TraversalKind::Walk | TraversalKind::Mount => self.fall > 0,
            TraversalKind::ClimbOn
            | TraversalKind::Climb
            | TraversalKind::ClimbOff
            | TraversalKind::TakeOff
            | TraversalKind::CornerJump => false,
        }
    }
}

/// Numbers the distinct traversals of a cluster, the plain ones of each side first.
pub(super) struct TraversalTable {
    pub list: Vec<Traversal>,
    /// By [`Traversal::bits`], for those that are not plain.
    indices: FxHashMap<u64, usize>,
}

impl Default for TraversalTable {
    fn default() -> Self {
        let mut list = Vec::with_capacity(32);
        list.extend(Side::ALL.map(Traversal::plain));
        Self { list, indices: FxHashMap::with_capacity_and_hasher(28, FxBuildHasher) }
    }
}

impl TraversalTable {
    #[inline(always)]
    pub fn intern(&mut self, traversal: Traversal) -> Result<u16, TooComplex> {
        if traversal.is_plain() {
            return Ok(traversal.side as u16);
        }
        let index = *self.indices.entry(traversal.bits()).or_insert_with(|| {
            self.list.push(traversal);
            self.list.len() - 1
        });
        u16::try_from(index).or(Err(TooComplex))
    }
}
