//! Where the searches trade length for time. `docs/performance.md` has what the trade costs.

use crate::rules::SCALE;

/// What the bound is stretched by: in a plain search, along a plan, and on the overlay, whose entrances
/// make every way a little longer than it is.
pub(super) const HASTE: f64 = 1.04;
pub(super) const GUIDED_HASTE: f64 = 1.08;
pub(super) const OVERLAY_HASTE: f64 = 1.1;

/// A small polygon is entered once, and a larger one by each of its portals. The overlay's rows need not be as
/// exact, and take a polygon with no side longer than this for small.
pub(super) const ROUGHLY_SMALL: i16 = 1400;
/// In a door no wider than this, it hardly matters where the path bends.
pub(super) const NARROW: i32 = 320;

/// A trip this long goes to the overlay at once, and a shorter one after this many steps.
pub(crate) const LONG_TRIP: f64 = 96.0 * SCALE;
pub(crate) const FIRST_TRY: usize = 400;

/// How far along the plan a guided search aims, and how near it must come to an entrance to commit.
pub(super) const AIM_AHEAD: f64 = 48.0 * SCALE;
pub(super) const AT_ENTRANCE: f64 = 16.0 * SCALE;
