//! The sideways shift that Minecraft gives bamboo and speleothems, which depends on their column.
//!
//! The table holds these blocks as they stand in the column 0, 0, where they are as far to the north-west as they
//! go. Whatever reads a block's boxes puts them in place with [`Block::shift`].

use glam::DVec3;

use super::{Block, Cuboid, UNIT, flag};

/// Shifts are multiples of 1/30 or 1/8 block, so they are counted in thirds of a [`UNIT`].
const THIRDS: i32 = 3;
/// The distance between two of the sixteen shifts on an axis.
const SHIFT_STEP: i32 = THIRDS * UNIT / 30;
/// The furthest that any block strays from the middle of its cell.
const MAX_SHIFT: i32 = THIRDS * UNIT / 4;

/// How far a block's boxes stand from those in the table, on x and on z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shift([i32; 2]);

impl Block {
    /// Whether its boxes depend on its column.
    #[inline]
    pub fn is_shifted(&self) -> bool {
        self.flags & (flag::STALK | flag::SPELEOTHEM) != 0
    }

    /// Its shift in the world's column `x`, `z`.
    #[inline]
    pub fn shift(&self, x: i32, z: i32) -> Shift {
        if !self.is_shifted() {
            return Shift::default();
        }
        let most = if self.flags & flag::STALK != 0 { MAX_SHIFT } else { MAX_SHIFT / 2 };
        let hash = column_hash(x, z);
        Shift(
            [hash, hash >> 8]
                .map(|bits| ((bits & 15) as i32 * SHIFT_STEP - MAX_SHIFT).clamp(-most, most) + most),
        )
    }
}

/// The game's hash of a position, at the height 0. Its product for x wraps at 32 bits, and that for z does not.
fn column_hash(x: i32, z: i32) -> i64 {
    let seed = i64::from(x.wrapping_mul(3_129_871)) ^ (i64::from(z) * 116_129_781);
    seed.wrapping_mul(seed.wrapping_mul(42_317_861).wrapping_add(11)) >> 16
}

impl Shift {
    /// On x and on z, in blocks.
    pub fn in_blocks(self) -> [f64; 2] {
        self.0.map(|thirds| f64::from(thirds) / f64::from(THIRDS * UNIT))
    }

    /// The exact lowest and highest corner of a shifted box, in blocks from the corner of its cell.
    #[inline]
    pub fn corners(self, cuboid: &Cuboid) -> [DVec3; 2] {
        let [dx, dz] = self.in_blocks();
        [cuboid.min, cuboid.max]
            .map(|corner| DVec3::from(corner.map(f64::from)) / f64::from(UNIT) + DVec3::new(dx, 0.0, dz))
    }

    /// The smallest box in whole units that holds a shifted one.
    #[inline]
    pub fn outer(self, cuboid: &Cuboid) -> Cuboid {
        Cuboid { min: self.rounded_down(cuboid.min), max: self.rounded_up(cuboid.max) }
    }

    /// The largest box in whole units that a shifted one holds.
    pub fn inner(self, cuboid: &Cuboid) -> Cuboid {
        Cuboid { min: self.rounded_up(cuboid.min), max: self.rounded_down(cuboid.max) }
    }

    /// The box in whole units that is nearest to a shifted one. Each side is at most a third of a unit off.
    pub fn nearest(self, cuboid: &Cuboid) -> Cuboid {
        let ahead = Self(self.0.map(|thirds| thirds + THIRDS / 2));
        Cuboid { min: ahead.rounded_down(cuboid.min), max: ahead.rounded_down(cuboid.max) }
    }

    fn rounded_down(self, [x, y, z]: [i16; 3]) -> [i16; 3] {
        let [dx, dz] = self.0.map(|thirds| (thirds / THIRDS) as i16);
        [x + dx, y, z + dz]
    }

    fn rounded_up(self, corner: [i16; 3]) -> [i16; 3] {
        Self(self.0.map(|thirds| thirds + THIRDS - 1)).rounded_down(corner)
    }
}
