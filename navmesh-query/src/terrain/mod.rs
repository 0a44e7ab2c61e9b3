//! Terrain-aware paths, which weigh slope and exposure. `docs/terrain.md` describes the method.
//!
//! A polygon spans many slopes, so the navmesh cannot hold these costs. The stage takes the base path, which `walk`
//! found without them, and looks for a cheaper one:
//!
//! 1. [`astar`] searches the [`grid`] of standing places, joined to the base path's waypoints.
//! 2. [`mod@straighten`] joins the grid's short edges into long walks.
//!
//! [`relief`] measures slope, cover and ridgelines from the blocks, for the grid and for the [`ground`] query.

mod astar;
mod carry_over;
pub mod grid;
pub mod ground;
mod loaded_tiles;
mod relief;
mod straighten;

use glam::{DVec3, Vec3Swizzles};

use self::astar::{BasePath, BaseWaypoint, Goal, Search};
use self::grid::TerrainGrid;
use self::straighten::{Leg, STRAIGHT_BONUS, straighten};
use crate::api::answer::{Action, Path, Status};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::context::path_query::PathQuery;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;
use crate::walk::straighten::Route;
use crate::walk::straighten::straight_line::straight_route;

/// Of several targets, so many compete: the one that the base path chose, and the nearest others.
pub(crate) const MAX_TARGETS: usize = 16;

/// The path that the terrain favours, given a trip's base path with only its corners. `None` without that option.
pub(crate) fn reroute(mesh: &mut NavMesh, query: &PathQuery, base: &Path) -> Result<Option<Path>> {
    let Some(terrain) = mesh.context.rules.terrain.filter(|_| !base.waypoints.is_empty()) else {
        return Ok(None);
    };
    // What is derived is cached, so it must never rest on a tile that was taken for empty.
    mesh.with_policy(LoadPolicy::Build, |mesh| {
        cheapest_path(&mut TerrainGrid::new(terrain, mesh), mesh, query, base).map(Some)
    })
}

fn cheapest_path(grid: &mut TerrainGrid, mesh: &mut NavMesh, query: &PathQuery, base: &Path) -> Result<Path> {
    let mut waypoints = base_waypoints(grid, mesh, base)?;
    let count = waypoints.len();
    let base_cost: f64 = waypoints[..count - 1].iter().map(|waypoint| waypoint.cost_to_next).sum();
    let base_at_terrain_cost = || Path { cost: base_cost, ..base.clone() };
    // If the terrain adds next to nothing to the base path, no other path is worth looking for.
    if base_cost <= base.cost * STRAIGHT_BONUS {
        return Ok(base_at_terrain_cost());
    }

    let goals = goals(mesh, query, base, &mut waypoints)?;
    let base_path = BasePath { waypoints: &waypoints, count, length: base.length };
    let found = Search::new(grid, mesh, base_path, &goals).run(mesh)?;
    let legs = straighten(grid, mesh, &found.nodes, &waypoints)?;
    let status = if found.arrives || base.status != Status::Success { base.status } else { Status::Closest };
    let path = path_along(grid, mesh, &legs, base, status, found.target)?;
    Ok(if base_cost <= path.cost { base_at_terrain_cost() } else { path })
}

/// The waypoints of the base path, with what its stretches cost on this terrain.
fn base_waypoints(grid: &mut TerrainGrid, mesh: &mut NavMesh, base: &Path) -> Result<Vec<BaseWaypoint>> {
    let mut waypoints = Vec::with_capacity(base.waypoints.len());
    for (index, waypoint) in base.waypoints.iter().enumerate() {
        let position = DVec3::from(waypoint.position);
        let mut cost_to_next = NEVER;
        if let Some(next) = base.waypoints.get(index + 1) {
            let factor = match next.action {
                Action::Walk => grid.slope_factor(mesh, position, DVec3::from(next.position).xz())?.factor,
                Action::Jump | Action::Climb | Action::Custom | Action::Fly | Action::Swim => 1.0,
            };
            cost_to_next = mesh.stretch_cost(waypoint, next).max(1e-9) * factor;
        }
        waypoints.push(BaseWaypoint { position, place: mesh.place_exactly(position)?, cost_to_next });
    }
    Ok(waypoints)
}

/// The end of the base path, and if that arrived, the competing targets. Those are appended to `waypoints` too, which
/// joins them to the grid.
fn goals(
    mesh: &mut NavMesh,
    query: &PathQuery,
    base: &Path,
    waypoints: &mut Vec<BaseWaypoint>,
) -> Result<Vec<Goal>> {
    let chosen = base.target.unwrap_or(0);
    let mut goals =
        vec![Goal { centre: waypoints[waypoints.len() - 1].position, radius: 0.0, target: chosen }];
    if base.status != Status::Success {
        return Ok(goals);
    }
    let mut targets: Vec<(usize, DVec3)> = query.targets.iter().copied().enumerate().collect();
    targets.sort_by_key(|&(target, to)| (target != chosen, to.distance(query.from).to_bits()));
    for (target, to) in targets.into_iter().take(MAX_TARGETS) {
        goals.extend(query.within.map(|radius| Goal { centre: to, radius, target }));
        if let Some(place) = mesh.resolve(to)?.filter(|_| target != chosen) {
            goals.push(Goal { centre: place.position, radius: 0.0, target });
            waypoints.push(BaseWaypoint {
                position: place.position,
                place: Some(place),
                cost_to_next: NEVER,
            });
        }
    }
    Ok(goals)
}

/// Turns legs into waypoints. The first leg is only the start.
fn path_along(
    grid: &mut TerrainGrid,
    mesh: &mut NavMesh,
    legs: &[Leg],
    base: &Path,
    status: Status,
    target: usize,
) -> Result<Path> {
    let mut path = Path {
        waypoints: base.waypoints[..1].to_vec(),
        target: Some(target),
        missing: base.missing.clone(),
        ..Path::without_waypoints(status)
    };
    let mut start = 0;
    for run in legs[1..].chunk_by(|a, b| a.base_stretch.or(b.base_stretch).is_none()) {
        if let Some(index) = run[0].base_stretch {
            path.length += base.waypoints[index].distance_from(&base.waypoints[index - 1]);
            path.cost += run[0].cost;
            path.waypoints.push(base.waypoints[index].clone());
        } else if let Some(walk) = walk_along(grid, mesh, &legs[start..=start + run.len()])? {
            path.length += walk.length;
            path.cost += walk.cost;
            path.waypoints.extend_from_slice(&walk.waypoints[1..]);
        }
        start += run.len();
    }
    if let [only] = &path.waypoints[..] {
        path.waypoints.push(only.clone());
    }
    Ok(path)
}

/// The path along some straight walks, in the request's style and at the terrain's cost. The first leg is only the start.
fn walk_along(grid: &mut TerrainGrid, mesh: &mut NavMesh, legs: &[Leg]) -> Result<Option<Path>> {
    let mut route: Option<Route> = None;
    for (before, leg) in legs.iter().zip(&legs[1..]) {
        if let Some((from, to)) = before.end.zip(leg.end)
            && from.position.distance(to.position) > 1e-6
            && let Some(next) = straight_route(mesh, from, to)?
        {
            match &mut route {
                Some(route) => route.turn_into(next),
                None => route = Some(next),
            }
        }
    }
    let Some(route) = route else { return Ok(None) };
    let factor = legs[1..].iter().map(|leg| leg.cost).sum::<f64>() / (route.walking_cost() / SCALE).max(1e-9);
    let mut walk = route.clone().in_style(mesh)?.into_path(mesh, Status::Success, 0)?;
    if grid.terrain.limits_slope() && is_too_steep(grid, mesh, &walk)? {
        walk = route.into_path(mesh, Status::Success, 0)?;
    }
    Ok(Some(Path { cost: walk.cost * factor, ..walk }))
}

fn is_too_steep(grid: &mut TerrainGrid, mesh: &mut NavMesh, walk: &Path) -> Result<bool> {
    for pair in walk.waypoints.windows(2) {
        if grid.is_too_steep(mesh, pair[0].position.into(), DVec3::from(pair[1].position).xz())? {
            return Ok(true);
        }
    }
    Ok(false)
}
