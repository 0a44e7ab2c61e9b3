//! The constants with which the searches trade a path's length for time. `docs/performance.md` measures the trade.
//!
//! Lengths are in units unless they say otherwise. Costs are *uneven* if the request gives some ground or move a cost
//! other than 1.

use crate::geometry::tolerances::SCALE;

// Weighted A*: f = g + weight × h. Above 1 a search expands fewer nodes, and its path may be that much longer.
// On costly ground, `AStar::weigh_heuristic` multiplies it further. `terrain/` and `volume/` have their own weights.

/// For A\* over polygons.
pub(super) const HEURISTIC_WEIGHT: f64 = 1.04;
/// For the refinement of an abstract path.
pub(super) const REFINING_WEIGHT: f64 = 1.05;
/// For the hierarchy, whose entrances make every path look a little longer than it is.
pub(super) const HIERARCHY_WEIGHT: f64 = 1.1;
/// [`HEURISTIC_WEIGHT`] for uneven costs. The heuristic is then far too low, and paths have twice the leeway.
pub(super) const UNEVEN_HEURISTIC_WEIGHT: f64 = 1.12;
/// [`REFINING_WEIGHT`] for uneven costs.
pub(super) const UNEVEN_REFINING_WEIGHT: f64 = 1.08;

// How many nodes a polygon gets. A small one gets one, and a larger one a node for each portal into it.

/// In a rough search, a polygon is small if no side is longer than this. Rough searches are the hierarchy's, which need
/// not be as exact as a path; those on costly ground, which cover far more polygons; and refinements with uneven costs.
/// Other refinements take every polygon for small.
pub(super) const ROUGHLY_SMALL: i16 = 1400;
/// In a portal no wider than this, it hardly matters where the path bends.
pub(super) const NARROW_PORTAL: i32 = 320;
/// Where costs change, a wider portal than this gets a node for each piece of this width.
pub(super) const WIDE_PORTAL: i32 = 1280;

// When each phase of `search.rs` gives way to the next.

/// A trip of more blocks than this goes to the hierarchy at once.
pub(super) const LONG_TRIP: f64 = 96.0;
/// How many nodes A\* expands before reachability may be checked.
pub(super) const STEPS_BEFORE_CHECK: usize = 64;
/// How many more it expands before the hierarchy takes over.
pub(super) const STEPS_AFTER_CHECK: usize = 192;
/// The same for uneven costs. An entrance that is a little off the best path then costs more, so A\* gets longer.
pub(super) const UNEVEN_STEPS_AFTER_CHECK: usize = 448;
/// How many abstract nodes the hierarchy may expand for each block of the trip before reachability is checked.
pub(super) const ABSTRACT_NODES_PER_BLOCK: f64 = 0.75;

/// How far from a place on costly ground cheaper ground is looked for.
pub(super) const MAX_COSTLY_RADIUS: f64 = 48.0 * SCALE;

// The refinement of an abstract path.

/// How far along the abstract path the search aims.
pub(super) const AIM_AHEAD: f64 = 36.0 * SCALE;
/// How near the search must come to a checkpoint to pass it.
pub(super) const CHECKPOINT_RADIUS: f64 = 6.0 * SCALE;
/// The search does not aim past a part of the abstract path that is this much longer than the straight line.
pub(super) const DETOUR: f64 = 8.0 * SCALE;
