//! The part of a request's options that chooses a navmesh.

use crate::units::{CRACK, UNIT};

/// A rounded body, in units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Body {
    pub radius: i32,
    pub height: i32,
    /// The highest rise.
    pub step: i32,
    /// The longest fall that tiles record. Queries filter for shorter ones.
    pub drop: i32,
    pub jumps: bool,
    pub opens_doors: bool,
}

impl Body {
    /// How far below the feet the floor under the centre may be.
    pub fn reach(&self) -> i32 {
        self.step + 2 * self.radius
    }

    /// The longest way across a ledge or a gap.
    pub fn longest_crossing(&self) -> i32 {
        self.radius.max(UNIT)
    }

    /// How far beyond its edge a tile works out where the body fits.
    pub(crate) fn margin(&self) -> i32 {
        self.longest_crossing() + CRACK / 5
    }

    /// The columns beyond its edge that a tile depends on. A block's box may stick out by a quarter.
    pub fn halo(&self) -> i32 {
        (self.margin() + self.radius + UNIT / 4 + UNIT - 1) / UNIT
    }
}
