//! One search from a start to many targets: a weighted A\* that keeps its tree, and turns to each target in turn.
//!
//! The paths to nearby targets share most of their way, so each target adds only a twig. A flood in all directions
//! would cover several times the ground. A target in a clear straight line adds nothing.
//!
//! - [`branches`] holds the closed nodes. A polygon gets a new one only if that is cheaper somewhere, so a node that
//!   was closed on the way to one target serves all others.
//! - [`corners`] holds their funnels, which give the exact length of each string-pulled path.
//! - [`frontier`] holds the open ones, and ranks anew only those that could matter to the next target.
//! - [`arrivals`] finds where a path may end.
//!
//! It gives costs, and no paths.

mod arrivals;
mod branches;
mod corners;
mod frontier;
#[cfg(test)]
mod tests;

use glam::{DVec2, DVec3, Vec3Swizzles};

use self::arrivals::Arrivals;
use self::branches::Branches;
use self::frontier::Frontier;
use super::astar::goal::{Ball, Goal, GoalPlace};
use super::holds::is_climbing;
use super::reachability::Reachability;
use super::straighten::straight_line::straight_route;
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::direction::Direction;
use crate::navmesh::{NavMesh, Place};
use crate::sight::eyes::{Condition, Eyes};
use crate::sight::least_cost_per_block;

/// Multiplies the heuristic.
const HEURISTIC_WEIGHT: f64 = 1.05;
/// A limit on f that no node is under.
const NO_MORE: f64 = -1.0;
/// How many nodes are closed for one target before the component graph is asked whether it can be reached.
const STEPS_BEFORE_CHECK: usize = 128;
/// A tree with so many open nodes, or places to try, grows no further.
const MOST_NODES: usize = 1 << 19;

/// Where a path may end. In blocks.
pub(crate) struct Target {
    pub position: DVec3,
    /// A standing place that counts.
    pub place: Option<Place>,
    /// All standing places within this distance count too.
    pub within: Option<f64>,
    /// Of all those, only the ones at which this holds.
    pub condition: Option<Condition>,
}

impl Target {
    fn ball(&self) -> Option<Ball> {
        Some(Ball { centre: self.position * SCALE, radius: self.within? * SCALE, target: 0 })
    }
}

/// What the search has learnt of a target.
#[derive(Clone, Copy)]
pub(crate) enum Finding {
    /// The cheapest path to it ends here. Both are in blocks.
    Reached { cost: f64, position: DVec3 },
    /// There is no path, or none within the limit on cost. One that is a little over may still be reached.
    OutOfReach,
    /// The search gave up first.
    Unknown,
}

/// When the search for one target stops.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// In blocks.
    pub max_cost: f64,
    /// The most nodes that it closes.
    pub steps: usize,
}

/// The weighted heuristic for one target. In units.
#[derive(Clone, Copy)]
struct Aim {
    point: DVec2,
    /// No path ends further than this from the point.
    radius: f64,
    unit_cost: f64,
}

impl Aim {
    #[inline]
    fn estimate(&self, from: DVec2) -> f64 {
        (from.distance(self.point) - self.radius).max(0.0) * self.unit_cost
    }
}

pub(crate) struct SearchTree {
    start: Place,
    branches: Branches,
    frontier: Frontier,
    reach: Reachability,
    eyes: Eyes,
}

impl SearchTree {
    /// The tree of a plain walker at a position. Any other body has none, nor has one that must first find its way out
    /// of forbidden ground or off a ladder.
    pub fn at(mesh: &mut NavMesh, position: DVec3) -> Result<Option<Self>> {
        if mesh.context.rules.mode != Mode::Walk || mesh.context.rules.terrain.is_some() {
            return Ok(None);
        }
        let Some(start) = mesh.resolve(position)?.filter(|start| mesh.unit_cost(start.polygon) != NEVER)
        else {
            return Ok(None);
        };
        if is_climbing(mesh, position, Some(start))? {
            return Ok(None);
        }
        let mut tree = Self {
            start,
            branches: Branches::rooted_at(mesh, start),
            frontier: Frontier::new(start.point),
            reach: Reachability::new(mesh, start, Direction::Forward, start.point),
            eyes: Eyes::new(&mesh.context),
        };
        tree.frontier.add_successors(mesh, &tree.branches, 0)?;
        Ok(Some(tree))
    }

    /// The cost of a unit of distance at the start.
    pub fn unit_cost(&self) -> f64 {
        self.branches.get(0).unit_cost
    }

    /// Grows the tree until it has the cheapest path to a target.
    pub fn search(&mut self, mesh: &mut NavMesh, target: &Target, bounds: Bounds) -> Result<Finding> {
        let Some(aim) = self.aim_at(mesh, target) else { return Ok(Finding::OutOfReach) };
        // No path is shorter than the straight line, so one that is within the weight of that is good enough.
        let good_enough = aim.estimate(self.start.point);
        if let Some(place) = target.place.filter(|_| target.within.is_none())
            && self.branches.in_polygon(place.polygon).next().is_none()
            && let Some(route) = straight_route(mesh, self.start, place)?
            && route.walking_cost() <= good_enough
        {
            return Ok(Finding::Reached { cost: route.walking_cost() / SCALE, position: place.position });
        }
        let mut arrivals = Arrivals::among(mesh, &self.branches, target)?;
        self.frontier.turn_to(aim);
        // The weight makes f too high by up to its own factor.
        let max_f = bounds.max_cost * SCALE * HEURISTIC_WEIGHT;
        let mut steps = 0;
        loop {
            let next_cost = arrivals.least_cost();
            let limit = if next_cost <= good_enough.min(max_f) { NO_MORE } else { next_cost.min(max_f) };
            if let Some(index) = self.frontier.close_next(mesh, &mut self.branches, limit)? {
                arrivals.add(mesh, &self.branches, index);
                steps += 1;
                if steps == STEPS_BEFORE_CHECK && !self.is_connected(mesh, target)? {
                    return Ok(Finding::OutOfReach);
                }
            } else if arrivals.is_empty() || next_cost > max_f {
                return Ok(Finding::OutOfReach);
            } else if let Some(position) = arrivals.try_next(mesh, &self.branches, &mut self.eyes)? {
                return Ok(Finding::Reached { cost: next_cost / SCALE, position });
            }
            if steps >= bounds.steps || self.frontier.count().max(arrivals.count()) > MOST_NODES {
                return Ok(Finding::Unknown);
            }
        }
    }

    /// `None` if a path may end nowhere.
    fn aim_at(&self, mesh: &NavMesh, target: &Target) -> Option<Aim> {
        let unit_cost = HEURISTIC_WEIGHT * least_cost_per_block(mesh);
        let Some(ball) = target.ball() else {
            return target.place.map(|place| Aim { point: place.point, radius: 0.0, unit_cost });
        };
        let point = ball.centre.xz();
        let to_place = target.place.map_or(0.0, |place| place.point.distance(point));
        Some(Aim { point, radius: ball.radius.max(to_place), unit_cost })
    }

    fn is_connected(&mut self, mesh: &mut NavMesh, target: &Target) -> Result<bool> {
        if let Some(place) = target.place.filter(|_| target.within.is_none()) {
            return self.reach.is_connected(mesh, place.polygon);
        }
        let places = target.place.map(|place| GoalPlace { place, target: 0 }).into_iter().collect();
        let goal = Goal::new(mesh, self.start.point, places, target.ball().into_iter().collect());
        self.reach.is_connected_to_goal(mesh, &goal)
    }
}
