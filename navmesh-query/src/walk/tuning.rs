//! Where the searches trade length for time. `docs/performance.md` has what the trade costs.

use crate::geometry::tolerances::SCALE;

/// What the bound is stretched by: in a plain search, along a plan, and on the overlay, whose entrances
/// make every way a little longer than it is.
pub(crate) const HASTE: f64 = 1.04;
pub(crate) const GUIDED_HASTE: f64 = 1.05;
pub(crate) const OVERLAY_HASTE: f64 = 1.1;
/// The same for a request that prices ground. Dear ground blunts the bound, and its paths have twice the leeway.
pub(crate) const PRICED_HASTE: f64 = 1.12;
pub(crate) const PRICED_GUIDED_HASTE: f64 = 1.08;

/// A small polygon is entered once, and a larger one by each of its portals. The overlay need not be as exact
/// as a path, and takes a polygon with no side longer than this for small. So does a search on dear ground,
/// which covers far more of it, and one along a plan. On plain ground that one takes every polygon for small.
pub(crate) const ROUGHLY_SMALL: i16 = 1400;
/// In a door no wider than this, it hardly matters where the path bends.
pub(crate) const NARROW: i32 = 320;
/// One wider than this is entered in stretches, where costs change.
pub(crate) const WIDE: i32 = 1280;

/// A trip of this many blocks goes to the overlay at once. A shorter one is searched for a glance, then
/// perhaps checked on the component graph, and then searched for some more steps.
pub(crate) const LONG_TRIP: f64 = 96.0;
pub(crate) const GLANCE: usize = 64;
pub(crate) const FIRST_TRY: usize = 192;
/// An entrance that is a little out of the way costs more on dear ground, so the overlay is put off for longer.
pub(crate) const PRICED_FIRST_TRY: usize = 448;
/// The furthest that a shore is looked for.
pub(crate) const FAR_OFFSHORE: f64 = 48.0 * SCALE;
/// How many gateways a plan may expand for each block of the trip before the component graph is asked.
pub(crate) const GATEWAYS_A_BLOCK: f64 = 0.75;

/// How far along the plan a guided search aims, and how near it must come to an entrance to commit.
pub(crate) const AIM_AHEAD: f64 = 36.0 * SCALE;
pub(crate) const AT_ENTRANCE: f64 = 6.0 * SCALE;
/// A search does not aim past a part of the plan that is this much longer than the straight line.
pub(crate) const DETOUR: f64 = 8.0 * SCALE;
