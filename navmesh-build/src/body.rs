//! The body that a navmesh is built for: the agent's size and abilities in Recast's `rcConfig`.
//!
//! It is the part of a request's options that chooses a navmesh. The other options only filter and cost it.

use crate::movement::{GAP_SLACK, JUMP_RISE, LONG_JUMP_HEADROOM, LONGEST_LEVEL_CLIMB};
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
    /// The widest gap that it jumps, in whole blocks. 0 if it jumps none.
    pub max_gap: u8,
    /// Whether every wall is a ladder to it.
    pub climbs_walls: bool,
    /// Whether the doors that the request [opens](crate::Opens) count with their open shapes.
    pub opens_doors: bool,
}

impl Body {
    /// How far below the feet the floor under the centre may be, while the body's rim rests on a higher one.
    pub fn reach(&self) -> i32 {
        self.step + 2 * self.radius
    }

    /// Whether it jumps across gaps.
    pub fn jumps(&self) -> bool {
        self.max_gap > 0
    }

    /// Whether it also makes long jumps, jumps from corner to corner, and lands as far down as it may fall.
    pub fn jumps_far(&self) -> bool {
        self.max_gap > 1
    }

    /// The widest gap of a jump, on x and on z.
    pub fn widest_gap(&self) -> i32 {
        i32::from(self.max_gap) * UNIT + GAP_SLACK
    }

    /// The furthest that a walk takes the centre without floor under it.
    pub(crate) fn longest_overhang(&self) -> i32 {
        self.radius.max(UNIT)
    }

    /// The furthest that the centre goes without floor under it: off a ledge, across a gap or on to a wall.
    pub fn longest_crossing(&self) -> i32 {
        let on_to_wall = if self.climbs_walls { LONGEST_LEVEL_CLIMB } else { 0 };
        self.longest_overhang().max(self.widest_gap()).max(on_to_wall)
    }

    /// The most that one move goes down. On its way off a ledge the body may fall twice, if its rim catches on something.
    pub(crate) fn longest_descent(&self) -> i32 {
        self.drop + SECOND_FALL
    }

    /// The most that one walk goes up.
    pub(crate) fn longest_ascent(&self) -> i32 {
        2 * self.step
    }

    /// How far above its floor any move but a climb needs room for the body.
    pub(crate) fn highest_room(&self) -> i32 {
        let in_jump = JUMP_RISE + if self.jumps_far() { LONG_JUMP_HEADROOM } else { 0 };
        self.longest_ascent().max(in_jump) + self.height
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

    /// How many columns beyond its edge a brick's window goes: Recast's `borderSize`.
    pub(crate) fn border(&self) -> i32 {
        (self.margin() + self.radius + UNIT - 1) / UNIT
    }

    /// How many columns beyond its edge a brick depends on. That may be one more, since a block's box may stick out of
    /// its column by a quarter.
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
        let body = Body {
            radius: 4 * UNIT,
            height: UNIT,
            step: UNIT,
            drop: UNIT,
            max_gap: 4,
            climbs_walls: true,
            opens_doors: false,
        };
        assert!(body.halo() <= MAX_HALO);
    }
}
