//! The body that a navmesh is built for: the agent's size and abilities in Recast's `rcConfig`.
//!
//! It is the part of a request's options that chooses a navmesh. The other options only filter and cost it.

use crate::movement::WIDEST_GAP;
use crate::units::{CRACK, UNIT};

/// See [`Body::longest_descent`].
const SECOND_FALL: i32 = 3 * UNIT;

/// An upright box with a square footprint. Lengths are in units, rounded so that similar bodies share tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Body {
    /// Half of its width: Recast's `walkableRadius`.
    pub radius: i32,
    /// Recast's `walkableHeight`.
    pub height: i32,
    /// The highest rise: Recast's `walkableClimb`.
    pub step: i32,
    /// The longest fall that tiles record. Queries filter for shorter ones.
    pub drop: i32,
    /// Whether it jumps across gaps.
    pub jumps: bool,
    /// Whether doors count with their open shapes.
    pub opens_doors: bool,
}

impl Body {
    /// How far below the feet the floor under the centre may be, while the body's rim rests on a higher one.
    pub fn reach(&self) -> i32 {
        self.step + 2 * self.radius
    }

    /// The furthest that the centre goes without floor under it, off a ledge or across a gap.
    pub fn longest_crossing(&self) -> i32 {
        self.radius.max(WIDEST_GAP)
    }

    /// The most that one move goes down. On its way off a ledge the body may fall twice, if its rim catches on something.
    pub(crate) fn longest_descent(&self) -> i32 {
        self.drop + SECOND_FALL
    }

    /// The most that one move goes up, other than a climb.
    pub(crate) fn longest_ascent(&self) -> i32 {
        2 * self.step
    }

    /// Its height in whole blocks, rounded up.
    #[inline]
    pub(crate) fn blocks_high(&self) -> u32 {
        (self.height + UNIT - 1) as u32 / UNIT as u32
    }

    /// Whether it is a whole number of blocks wide, and so fits some holes exactly.
    #[inline]
    pub fn is_whole_blocks_wide(&self) -> bool {
        2 * self.radius % UNIT == 0
    }

    /// How far beyond its edge a brick's heightfield goes, so that it holds the landing of every move out of the brick.
    pub(crate) fn margin(&self) -> i32 {
        self.longest_crossing() + CRACK / 5
    }

    /// How many columns beyond its edge a brick depends on: Recast's `borderSize`. A block's box may stick out of its
    /// column by a quarter.
    pub fn halo(&self) -> i32 {
        (self.margin() + self.radius + UNIT / 4 + UNIT - 1) / UNIT
    }
}

#[cfg(test)]
mod tests {
    use navmesh_world::internal::MAX_HALO;

    use super::*;

    /// A write renews no stamp for a wider halo, so such a body would keep stale tiles.
    #[test]
    fn the_widest_bodys_halo_has_stamps() {
        let body =
            Body { radius: 4 * UNIT, height: UNIT, step: UNIT, drop: UNIT, jumps: true, opens_doors: false };
        assert!(body.halo() <= MAX_HALO);
    }
}
