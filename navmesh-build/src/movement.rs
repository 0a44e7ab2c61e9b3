//! The figures of the movement rules in `docs/movement.md` that no option changes. Lengths are in units.
//!
//! The builder finds moves by them, and the collision layer checks moves by them.

use crate::units::UNIT;

/// The widest gap that a jump crosses, on x and on z.
pub const WIDEST_GAP: i32 = UNIT;
/// How much higher or lower a jump may land.
pub const JUMP_RISE: i32 = UNIT;
/// How far below the feet the floor under the centre may be, at either end of a jump.
pub const JUMP_FOOTING: i32 = UNIT;
/// The furthest apart that the ends of a jump may be.
pub const LONGEST_JUMP: i32 = 5 * UNIT / 2;
/// The longest level move on to a ladder or off it.
pub const LONGEST_LEVEL_CLIMB: i32 = 3 * UNIT / 2;
/// How much further than the body's radius the end of a link may be from its standing place.
pub const LINK_REACH: i32 = 3 * UNIT / 10;
