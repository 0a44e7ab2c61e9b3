//! The constants with which the searches trade a path's length for time. `docs/performance.md` measures the trade.
//!
//! Lengths are in units unless they say otherwise. Costs are *uneven* if the request gives some ground or move a cost
//! other than 1.

use crate::geometry::tolerances::SCALE;

// Weighted A*: f = g + weight × h. Above 1 a search expands fewer nodes, and its path may be that much longer.
// On costly ground, `AStar::weigh_heuristic` multiplies it further. `terrain/` and `volume/` have their own weights.

/// For A\* over polygons.
pub(super) const HEURISTIC_WEIGHT: f64 = 1.04;
/// For the hierarchy, whose entrances make every path look a little longer than it is.
pub(super) const HIERARCHY_WEIGHT: f64 = 1.07;
/// [`HIERARCHY_WEIGHT`] for a path that seeks air, by how many of its ends are under water. The heuristic knows nothing of
/// that price, and the search would spread over the whole shore.
pub(super) const NATURAL_HIERARCHY_WEIGHTS: [f64; 3] = [1.2, 2.0, 3.0];
/// [`HEURISTIC_WEIGHT`] for uneven costs. The heuristic is then far too low, and paths have twice the leeway.
pub(super) const UNEVEN_HEURISTIC_WEIGHT: f64 = 1.12;
/// [`HEURISTIC_WEIGHT`] for a path that seeks air, and has an end under water.
pub(super) const SUBMERGED_HEURISTIC_WEIGHT: f64 = 1.3;

/// In a portal no wider than this, it hardly matters where the path bends.
pub(super) const NARROW_PORTAL: i32 = 320;

// When each phase of `search.rs` gives way to the next.

/// A trip of more blocks than this goes to the hierarchy at once.
pub(super) const SHORT_TRIP: f64 = 40.0;
/// How many nodes A\* expands before the hierarchy takes over.
pub(super) const ASTAR_STEPS: usize = 96;
/// How many turns reachability gets before the hierarchy starts, unless both ends are in open country.
pub(super) const POCKET_TURNS: usize = 8;
/// How many abstract nodes the hierarchy may expand before reachability is settled, and how many more for each block of
/// the trip.
pub(super) const NODES_BEFORE_CHECK: usize = 64;
pub(super) const NODES_PER_BLOCK: f64 = 1.5;

/// A trip of more blocks than this is unlikely to be built in one query if it may stop short.
pub(super) const LONG_TRIP: f64 = 96.0;
/// How far from a place on costly ground cheaper ground is looked for.
pub(super) const MAX_COSTLY_RADIUS: f64 = 48.0 * SCALE;
