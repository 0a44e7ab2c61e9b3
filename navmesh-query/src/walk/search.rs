//! Chooses how a route is found. There are four phases, the quickest first:
//!
//! 1. **The straight line**, which answers most trips in the open.
//! 2. **A\*** over polygons, for a few steps. It answers most short trips.
//! 3. **Reachability** on the component graph, so that no long search runs for a target that is cut off.
//! 4. **The hierarchy** (HPA\*), which searches from cluster to cluster and reads the corridor off its tables.

use glam::DVec2;

use super::astar::corridor::Corridor;
use super::astar::costly_region::distance_to_cheaper;
use super::astar::goal::{Goal, GoalPlace};
use super::astar::{AStar, Outcome};
use super::hierarchy;
use super::reachability::Reachability;
use super::straighten::Route;
use super::straighten::straight_line::cast_route;
use super::tuning::{
    ASTAR_STEPS, LONG_TRIP, MAX_COSTLY_RADIUS, NODES_BEFORE_CHECK, NODES_PER_BLOCK, POCKET_TURNS, SHORT_TRIP,
};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::direction::Direction;
use crate::navmesh::raycast::Raycast;
use crate::navmesh::{NavMesh, Place};

/// A straight line that costs at most this much more than another route is preferred to it. In units.
const STRAIGHT_BONUS: f64 = 1.0;
/// How far rounding may put a route's cost above a heuristic that it equals. In units.
const COST_ROUNDING: f64 = 1e-3;
/// A component that leaves its cluster on this many sides is unlikely to be cut off.
const OPEN_SIDES: u32 = 3;

/// A route, and the index of the target that it leads to.
pub(super) struct Found {
    pub route: Route,
    pub target: usize,
}

/// The cheapest route from a place to a goal, or `None` if there is none.
pub(super) fn find_route(
    mesh: &mut NavMesh,
    start: Place,
    goal: &mut Goal,
    check: &mut ReachCheck,
) -> Result<Option<Found>> {
    if goal.is_empty() {
        return Ok(None);
    }
    let blocks = goal.heuristic.estimate(start.point) / goal.heuristic.least_unit_cost / SCALE;
    let straight = match straight_line(mesh, start, goal, blocks)? {
        StraightLine::Cheapest(found) => return Ok(Some(found)),
        StraightLine::Walkable(found) => Some(found),
        StraightLine::Blocked => None,
    };
    if straight.is_some() {
        *check = ReachCheck::known_reachable(start);
    }
    let Some(corridor) = find_corridor(mesh, start, goal, blocks, check)? else { return Ok(straight) };
    let target = corridor.target;
    let route = Route::through(mesh, corridor)?;
    let straight = straight.filter(|line| line.route.walking_cost() <= route.walking_cost() + STRAIGHT_BONUS);
    Ok(Some(straight.unwrap_or(Found { route, target })))
}

/// Phases 2 to 4, for a goal that is about `blocks` away.
fn find_corridor(
    mesh: &mut NavMesh,
    start: Place,
    goal: &Goal,
    blocks: f64,
    check: &mut ReachCheck,
) -> Result<Option<Corridor>> {
    let mut astar = AStar::direct(mesh, start, goal);
    match astar.run(mesh, if blocks <= SHORT_TRIP { ASTAR_STEPS } else { 0 })? {
        Outcome::Found(corridor) => return Ok(Some(corridor)),
        Outcome::Exhausted => return Ok(None),
        Outcome::Paused => {}
    }
    // The whole check is put off, since the answer is likely yes. A few turns find an end that is walled in.
    if !are_in_open_country(mesh, start, goal)
        && check.verdict_within(mesh, goal, POCKET_TURNS)? == Some(false)
    {
        return Ok(None);
    }
    let nodes_before_check = NODES_BEFORE_CHECK + (blocks * NODES_PER_BLOCK) as usize;
    let found = hierarchy::find_corridor(mesh, start, goal, nodes_before_check, &mut |mesh| {
        check.is_reachable(mesh, goal)
    })?;
    if found.is_some() || !check.is_reachable(mesh, goal)? {
        return Ok(found);
    }
    // The hierarchy gives up on a cluster with too many entrances, and A* has to go all the way.
    Ok(match astar.run(mesh, usize::MAX)? {
        Outcome::Found(corridor) => Some(corridor),
        Outcome::Paused | Outcome::Exhausted => None,
    })
}

/// What phase 1 found.
enum StraightLine {
    /// No route can be cheaper.
    Cheapest(Found),
    /// A way round costly ground may be cheaper.
    Walkable(Found),
    Blocked,
}

/// Tries the line to the nearest target. Unless that settles it, the goal's heuristic is sharpened for the searches.
fn straight_line(mesh: &mut NavMesh, start: Place, goal: &mut Goal, blocks: f64) -> Result<StraightLine> {
    let distance = |end: &GoalPlace| end.place.point.distance(start.point);
    let nearest = goal.places.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let mut line = None;
    let raycast = &mut Raycast::default();
    if let Some(&GoalPlace { place: end, target }) = nearest
        && let Some(route) = cast_route(mesh, raycast, start, end)?
        && !raycast.is_priced
    {
        if route.walking_cost() <= goal.heuristic.estimate(start.point) + COST_ROUNDING {
            return Ok(StraightLine::Cheapest(Found { route, target }));
        }
        line = Some(Found { route, target });
    }
    // Sharpening builds clusters round the target, but a path that may stop short needs them on the way from the start.
    if blocks <= LONG_TRIP || !mesh.context.rules.partial {
        goal.sharpen_heuristic(mesh, start.point)?;
    }
    Ok(match line {
        Some(found) if is_unbeatable(mesh, start, goal, &found.route)? => StraightLine::Cheapest(found),
        Some(found) => StraightLine::Walkable(found),
        None => StraightLine::Blocked,
    })
}

/// Whether cheaper ground is too far from both ends of a straight route to be worth going to.
fn is_unbeatable(mesh: &mut NavMesh, start: Place, goal: &Goal, route: &Route) -> Result<bool> {
    let excess = route.walking_cost() - goal.heuristic.estimate(start.point) - STRAIGHT_BONUS;
    if excess <= 0.0 {
        return Ok(true);
    }
    // The heuristic has counted the costly ground round the target. This much round the start would explain the rest.
    let target = goal.heuristic.targets[0];
    let needed = excess / target.surcharge;
    let is_possible = needed
        <= (start.point.distance(target.point) - target.costly_radius).min(MAX_COSTLY_RADIUS)
        && mesh.unit_cost(start.polygon) >= goal.heuristic.least_unit_cost + target.surcharge;
    Ok(is_possible && distance_to_cheaper(mesh, start, Direction::Forward, needed)? >= needed)
}

/// Whether the start and some target are each in a component that leaves its cluster on most sides.
fn are_in_open_country(mesh: &NavMesh, start: Place, goal: &Goal) -> bool {
    let is_open = |place: &Place| {
        let component = mesh.component_of(place.polygon);
        mesh.loaded_cluster(component.slot).cluster.components[component.index as usize].exits.count_ones()
            >= OPEN_SIDES
    };
    is_open(&start) && goal.places.iter().any(|end| is_open(&end.place))
}

/// Phase 3: whether the goal can be reached.
pub(super) struct ReachCheck {
    start: Place,
    verdict: Option<bool>,
    /// What the search of the graph has learnt, if it has run.
    explored: Option<Reachability>,
}

impl ReachCheck {
    pub fn new(start: Place) -> Self {
        Self { start, verdict: None, explored: None }
    }

    pub fn known_reachable(start: Place) -> Self {
        Self { verdict: Some(true), ..Self::new(start) }
    }

    fn is_reachable(&mut self, mesh: &mut NavMesh, goal: &Goal) -> Result<bool> {
        Ok(self.verdict_within(mesh, goal, usize::MAX)? == Some(true))
    }

    /// `None` if the search needs more turns. It then starts afresh the next time.
    fn verdict_within(&mut self, mesh: &mut NavMesh, goal: &Goal, turns: usize) -> Result<Option<bool>> {
        if self.verdict.is_none() {
            let mut reach =
                Reachability::new(mesh, self.start, Direction::Forward, goal.heuristic.targets[0].point);
            self.verdict = reach.try_goal(mesh, goal, turns)?;
            self.explored = self.verdict.map(|_| reach);
        }
        Ok(self.verdict)
    }

    /// The search of the graph, for a trip that has failed. If it has not run yet, it runs `towards` a point.
    pub fn into_explored(self, mesh: &mut NavMesh, goal: &Goal, towards: DVec2) -> Result<Reachability> {
        if let Some(reach) = self.explored {
            return Ok(reach);
        }
        let mut reach = Reachability::new(mesh, self.start, Direction::Forward, towards);
        reach.is_connected_to_goal(mesh, goal)?;
        Ok(reach)
    }
}
