//! Paths on foot, over the navmesh.
//!
//! This file takes a trip from its ends to its answer. On the way:
//!
//! 1. [`mod@start`] finds the place to search from, with [`holds`] if the body is off the ground.
//! 2. [`search`] chooses how the route is found: by the straight line, by [`astar`] or by the [`hierarchy`]. It asks
//!    [`reachability`] whether there is one at all.
//! 3. [`straighten`] turns a corridor of polygons into waypoints.
//! 4. If no target can be reached, [`closest`] finds the place to go to instead.
//!
//! The request's positions are in blocks. From here down, points, distances and costs are in the navmesh's units.

pub mod astar;
pub mod closest;
pub mod hierarchy;
pub mod holds;
pub mod random_point;
pub mod reachability;
mod search;
pub mod start;
pub mod straighten;
pub mod tree;
mod tuning;

use glam::Vec3Swizzles;

use self::astar::goal::{Ball, Goal, GoalPlace, GoalPlaces};
use self::astar::{AStar, Outcome};
use self::closest::{Closest, closest_place};
use self::reachability::{Cutoff, Reachability, divide};
use self::search::{ReachCheck, find_route};
use self::start::Start;
use self::straighten::Route;
use crate::api::answer::{Path, Status};
use crate::api::error::{QueryError, Result};
use crate::api::request::OnFailure;
use crate::context::costs::NEVER;
use crate::context::path_query::PathQuery;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::direction::Direction;
use crate::navmesh::{NavMesh, Place};

/// The cheapest path to any of the targets, with only its corners.
pub(crate) fn path(mesh: &mut NavMesh, query: &PathQuery, on_failure: OnFailure) -> Result<Path> {
    let Some(mut start) = start(mesh, query)? else { return no_path(mesh, query) };
    let other_way = start.other_way.take();
    let path = path_from(mesh, query, start, on_failure)?;
    let Some(other_way) = other_way else { return Ok(path) };
    let other = path_from(mesh, query, *other_way, on_failure)?;
    let rank = |path: &Path| (path.status != Status::Success, path.cost);
    Ok(if rank(&other) < rank(&path) { other } else { path })
}

fn path_from(mesh: &mut NavMesh, query: &PathQuery, start: Start, on_failure: OnFailure) -> Result<Path> {
    let mut goal = goal(mesh, query, &start)?;
    if let Some(target) = target_at(mesh, &start, &goal) {
        let route = Route::staying(mesh, start.place);
        return start.followed_by(route).into_path(mesh, Status::Success, target);
    }
    // The way to the closest place needs the search itself, which no divide can stand in for.
    let before = (on_failure == OnFailure::StatusOnly && !start.is_trapped(mesh)).then(|| mesh.checkpoint());
    if let Some(before) = &before
        && let Some(cutoff) = divide::recall(mesh, before, start.place, &goal)?
    {
        return failure(mesh, query, cutoff, &goal);
    }
    let mut check = ReachCheck::new(start.place);
    if !start.is_trapped(mesh)
        && let Some(found) = find_route(mesh, start.place, &mut goal, &mut check)?
    {
        return start.followed_by(found.route.in_style(mesh)?).into_path(mesh, Status::Success, found.target);
    }
    let reach = check.into_explored(mesh, &goal, query.targets[0].xz() * SCALE)?;
    if let Some(before) = &before
        && let Some(cutoff) = divide::establish(mesh, before, start.place, &goal, &reach)?
    {
        return failure(mesh, query, cutoff, &goal);
    }
    let failure = failure(mesh, query, reach.cutoff(), &goal)?;
    match on_failure {
        OnFailure::Closest => {
            Ok(Path { missing: failure.missing, ..path_to_closest(mesh, query, start, reach)? })
        }
        OnFailure::StatusOnly => Ok(failure),
    }
}

/// What [`path`] would answer for one target, but without waypoints. It asks only the component graph.
pub(crate) fn status(mesh: &mut NavMesh, query: &PathQuery) -> Result<Path> {
    let Some(start) = start(mesh, query)? else { return no_path(mesh, query) };
    let goal = goal(mesh, query, &start)?;
    let success = || Path { target: Some(0), ..Path::without_waypoints(Status::Success) };
    if target_at(mesh, &start, &goal).is_some() {
        return Ok(success());
    }
    let mut reach = Reachability::new(mesh, start.place, Direction::Forward, query.targets[0].xz() * SCALE);
    if start.is_trapped(mesh) {
        return failure(mesh, query, reach.cutoff(), &goal);
    }
    let before = mesh.checkpoint();
    let cutoff = match divide::recall(mesh, &before, start.place, &goal)? {
        Some(cutoff) => cutoff,
        None if reach.is_connected_to_goal(mesh, &goal)? => return Ok(success()),
        None => {
            divide::establish(mesh, &before, start.place, &goal, &reach)?.unwrap_or_else(|| reach.cutoff())
        }
    };
    failure(mesh, query, cutoff, &goal)
}

/// The path that [`AStar::exact`] finds, if there is one.
pub(crate) fn exact_path(mesh: &mut NavMesh, query: &PathQuery) -> Result<Option<Path>> {
    let Some(start) = start(mesh, query)?.filter(|start| !start.is_trapped(mesh)) else { return Ok(None) };
    let goal = goal(mesh, query, &start)?;
    let Outcome::Found(corridor) = AStar::exact(start.place, &goal).run(mesh, usize::MAX)? else {
        return Ok(None);
    };
    let target = corridor.target;
    let route = Route::through(mesh, corridor)?;
    start.followed_by(route).into_path(mesh, Status::Success, target).map(Some)
}

/// The path to the place nearest the first target, for a query that may build no more tiles.
pub(crate) fn best_so_far(mesh: &mut NavMesh, query: &PathQuery) -> Result<Path> {
    let start = start(mesh, query)?.filter(|start| !start.is_trapped(mesh)).ok_or(QueryError::TooFar)?;
    let target = query.targets[0] * SCALE;
    // The target's tile may not be built, so the goal is a bare position and not a standing place.
    let ball = Ball { centre: target, radius: 0.0, target: 0 };
    let goal = Goal::new(mesh, start.place.point, GoalPlaces::new(), vec![ball]);
    let mut astar = AStar::new(start.place, &goal);
    astar.run(mesh, usize::MAX)?;
    let corridor = astar.corridor_nearest(mesh, target)?;
    start.followed_by(Route::through(mesh, corridor)?).into_path(mesh, Status::TooFar, 0)
}

/// The answer when there is no standing place at the start.
pub(crate) fn no_path(mesh: &mut NavMesh, query: &PathQuery) -> Result<Path> {
    let missing = query.most_promising(mesh.unsent_near(query.from)?);
    Ok(Path { missing, ..Path::without_waypoints(Status::NoPath) })
}

/// Finds the start, and tells the loader in which direction to build ahead.
fn start(mesh: &mut NavMesh, query: &PathQuery) -> Result<Option<Start>> {
    mesh.loader.heading = Some(query.targets[0].xz() * SCALE);
    Start::at(mesh, query.from)
}

/// The standing places of the targets, and the balls round them that `within` accepts.
fn goal(mesh: &mut NavMesh, query: &PathQuery, start: &Start) -> Result<Goal> {
    let is_allowed =
        |mesh: &NavMesh, place: &Place| mesh.unit_cost(place.polygon) != NEVER || *place == start.place;
    let mut places = GoalPlaces::new();
    let mut balls = Vec::new();
    for (target, &position) in query.targets.iter().enumerate() {
        let place = mesh.resolve(position)?.filter(|place| is_allowed(mesh, place));
        places.extend(place.map(|place| GoalPlace { place, target }));
        let ball = |within: f64| Ball { centre: position * SCALE, radius: within * SCALE, target };
        balls.extend(query.within.map(ball));
    }
    Ok(Goal::new(mesh, start.place.point, places, balls))
}

/// The target that the start itself satisfies.
fn target_at(mesh: &NavMesh, start: &Start, goal: &Goal) -> Option<usize> {
    if start.is_on_node(mesh) {
        return None;
    }
    let here = start.place.position;
    let exact = goal.places.iter().find(|end| end.place.position == here).map(|end| end.target);
    let ball = || goal.balls.iter().find(|ball| ball.centre.distance(here * SCALE) <= ball.radius);
    exact.or_else(|| ball().map(|ball| ball.target))
}

/// The path to the reachable place that is nearest to any target.
fn path_to_closest(
    mesh: &mut NavMesh,
    query: &PathQuery,
    start: Start,
    mut reach: Reachability,
) -> Result<Path> {
    let mut end = GoalPlace { place: start.place, target: 0 };
    let mut least_distance = f64::INFINITY;
    for (target, &position) in query.targets.iter().enumerate() {
        let Closest { place, distance } =
            closest_place(mesh, std::slice::from_mut(&mut reach), start.place, position * SCALE)?;
        if distance < least_distance {
            end = GoalPlace { place, target };
            least_distance = distance;
        }
    }
    if mesh.polygon(end.place.polygon).is_climb_node() {
        // What the body hangs on leads to no floor, so it stays where it is.
        let here = Place { position: query.from, ..start.place };
        return Route::staying(mesh, here).into_path(mesh, Status::Closest, end.target);
    }
    let mut goal = Goal::place(mesh, start.place.point, end);
    let found = if end.place == start.place {
        None
    } else {
        find_route(mesh, start.place, &mut goal, &mut ReachCheck::known_reachable(start.place))?
    };
    let route = found.map_or_else(|| Route::staying(mesh, start.place), |found| found.route);
    start.followed_by(route.in_style(mesh)?).into_path(mesh, Status::Closest, end.target)
}

/// A failure without waypoints. It lists the unsent chunks that could overturn it: those that stop the search, and those
/// round a target that has no standing place.
fn failure(mesh: &mut NavMesh, query: &PathQuery, cutoff: Cutoff, goal: &Goal) -> Result<Path> {
    let Cutoff { mut unsent, is_start_shut_in } = cutoff;
    for (index, &target) in query.targets.iter().enumerate() {
        if !is_start_shut_in && goal.places.iter().all(|end| end.target != index) {
            unsent.extend(mesh.unsent_near(target)?);
        }
    }
    Ok(Path { missing: query.most_promising(unsent), ..Path::without_waypoints(Status::Closest) })
}
