//! The figures of the movement rules in `docs/movement.md` that no option changes. Lengths are in units.
//!
//! The builder finds moves by them, and the collision layer checks moves by them.

use crate::units::UNIT;

/// How much wider than the body's `max_gap` a gap may be. Lily pads and chests do not fill their cells.
pub const GAP_SLACK: i32 = UNIT / 4;
/// The widest gap of a short jump, on x and on z. A jump over a wider one is a *long jump*.
pub const SHORT_GAP: i32 = UNIT + GAP_SLACK;
/// The widest gap of a jump that lands higher.
pub const RISING_GAP: i32 = 2 * UNIT + GAP_SLACK;
/// The headroom that a long jump needs beyond the body's height.
pub const LONG_JUMP_HEADROOM: i32 = UNIT;
/// How much higher a jump may land. Unless the body makes long jumps, it lands no more than this lower either.
pub const JUMP_RISE: i32 = UNIT;
/// How far below the feet the floor under the centre may be, at either end of a jump.
pub const JUMP_FOOTING: i32 = UNIT;
/// How much further apart than the body's `max_gap` the ends of a jump may be.
pub const JUMP_RUN: i32 = 3 * UNIT / 2;
/// How near to its body a wall climber needs the wall.
pub const WALL_REACH: i32 = UNIT / 16;
/// The highest dive, from the bank to the surface.
pub const HIGHEST_DIVE: i32 = 16 * UNIT;
/// The longest level move on to a ladder or off it.
pub const LONGEST_LEVEL_CLIMB: i32 = 3 * UNIT / 2;
/// How much further than the body's radius the end of a link may be from its standing place.
pub const LINK_REACH: i32 = 3 * UNIT / 10;
