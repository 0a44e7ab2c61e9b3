//! The stages of a path query, whatever its mode: search, terrain, smooth, subdivide.
//!
//! A stage that would build more than `maxTiles` tiles fails with `TooFar`. [`or_too_far`] is the one place that turns
//! this into an answer.

use glam::DVec3;

use crate::api::answer::{Path, Reach, Status};
use crate::api::error::{QueryError, Result};
use crate::api::options::{Mode, Style, Terrain};
use crate::api::request::{OnFailure, Scatter, Trip};
use crate::context::path_query::PathQuery;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;
use crate::smooth::smooth;
use crate::subdivide::subdivide;
use crate::terrain::grid::TerrainGrid;
use crate::{sight, terrain, volume, walk};

/// The spacing of a smoothed path that asks for none, in blocks.
const SMOOTH_SPACING: f64 = 0.5;
/// How many random points are tried against a limit on slopes.
const DRAWS: u64 = 16;

/// The path of a trip, with every waypoint that the options ask for.
pub(crate) fn path(mesh: &mut NavMesh, trip: &Trip, on_failure: OnFailure) -> Result<Path> {
    let path = corners(mesh, &PathQuery::new(trip)?, on_failure)?;
    finished(mesh, path)
}

/// The same for the path to the cheapest cover from a threat.
pub(crate) fn cover(mesh: &mut NavMesh, from: DVec3, threat: DVec3, radius: f64) -> Result<Path> {
    let outcome = sight::cover::path_to_cover(mesh, from, threat, radius);
    let path = or_too_far(mesh, outcome, |_| Err(QueryError::TooFar))?;
    finished(mesh, path)
}

/// The last two stages.
fn finished(mesh: &mut NavMesh, mut path: Path) -> Result<Path> {
    let rules = mesh.context.rules;
    let spacing = if rules.smooth && rules.spacing == 0.0 { SMOOTH_SPACING } else { rules.spacing };
    if rules.smooth && path.status != Status::TooFar {
        path = smoothed(mesh, path, spacing)?;
    }
    subdivide(mesh, &mut path, spacing)?;
    Ok(path)
}

/// The status that [`path`] would give.
pub(crate) fn reach(mesh: &mut NavMesh, trip: &Trip) -> Result<Reach> {
    let query = PathQuery::new(trip)?;
    let is_graph_enough =
        mesh.context.rules.mode == Mode::Walk && query.targets.len() == 1 && !limits_slope(mesh);
    let outcome = if query.in_sight {
        corners(mesh, &query, OnFailure::StatusOnly)
    } else if is_graph_enough {
        walk::status(mesh, &query)
    } else {
        search(mesh, &query, OnFailure::StatusOnly).and_then(|path| by_terrain(mesh, &query, path))
    };
    let Path { status, target, missing, .. } = or_too_far(mesh, outcome, |_| Err(QueryError::TooFar))?;
    Ok(Reach { status, target: target.filter(|_| status == Status::Success), missing })
}

/// The first two stages, which give a path with only its corners.
pub(crate) fn corners(mesh: &mut NavMesh, query: &PathQuery, on_failure: OnFailure) -> Result<Path> {
    if let Some(within) = query.within.filter(|_| query.in_sight) {
        return sight::path_into_sight(mesh, query, within, on_failure);
    }
    let found = search(mesh, query, on_failure);
    let found = or_too_far(mesh, found, |mesh| best_so_far(mesh, query))?;
    let path = by_terrain(mesh, query, found)?;
    // A limit on slopes can stop a path that arrived without it.
    if path.status == Status::Closest && on_failure == OnFailure::StatusOnly {
        return Ok(Path { missing: path.missing, ..Path::without_waypoints(Status::Closest) });
    }
    Ok(path)
}

fn search(mesh: &mut NavMesh, query: &PathQuery, on_failure: OnFailure) -> Result<Path> {
    // Under a limit on slopes, the status depends on the path that the terrain starts from.
    if limits_slope(mesh) && mesh.context.rules.style == Style::Natural {
        return mesh.without_preferences(|mesh| search(mesh, query, on_failure));
    }
    match mesh.context.rules.mode {
        Mode::Walk => walk::path(mesh, query, on_failure),
        Mode::Swim | Mode::Fly | Mode::Aquatic => volume::path(mesh, query, on_failure),
    }
}

/// The path towards the first target through what has been built.
fn best_so_far(mesh: &mut NavMesh, query: &PathQuery) -> Result<Path> {
    mesh.with_policy(LoadPolicy::CachedOnly, |mesh| match mesh.context.rules.mode {
        Mode::Walk => walk::best_so_far(mesh, query),
        Mode::Swim | Mode::Fly | Mode::Aquatic => volume::best_so_far(mesh, query),
    })
}

/// A swimmer's walks have been through this stage already, one by one.
fn by_terrain(mesh: &mut NavMesh, query: &PathQuery, plain: Path) -> Result<Path> {
    if mesh.context.rules.mode != Mode::Walk {
        return Ok(plain);
    }
    match terrain::reroute(mesh, query, &plain).transpose() {
        None => Ok(plain),
        // The plain path may break a limit on slopes.
        Some(outcome) => {
            or_too_far(mesh, outcome, |mesh| (!limits_slope(mesh)).then_some(plain).ok_or(QueryError::TooFar))
        }
    }
}

fn smoothed(mesh: &mut NavMesh, corners: Path, spacing: f64) -> Result<Path> {
    let limit = mesh.context.rules.terrain.filter(Terrain::limits_slope);
    let grid = limit.map(|terrain| TerrainGrid::new(terrain, mesh));
    let mut path = corners.clone();
    let outcome = smooth(mesh, &mut path, spacing, grid).map(|()| path);
    or_too_far(mesh, outcome, |_| Ok(corners))
}

/// The policy for a stage that has run out of `maxTiles`. The status is `tooFar`, and with the option `partial` the
/// waypoints are those of `fallback`, unless that runs out too.
pub(crate) fn or_too_far(
    mesh: &mut NavMesh,
    outcome: Result<Path>,
    fallback: impl FnOnce(&mut NavMesh) -> Result<Path>,
) -> Result<Path> {
    let outcome = match outcome {
        Err(QueryError::TooFar) if mesh.context.rules.partial => {
            fallback(mesh).map(|path| Path { status: Status::TooFar, ..path })
        }
        outcome => outcome,
    };
    match outcome {
        Err(QueryError::TooFar) => Ok(Path::without_waypoints(Status::TooFar)),
        outcome => outcome,
    }
}

pub(crate) fn limits_slope(mesh: &NavMesh) -> bool {
    let rules = &mesh.context.rules;
    rules.mode.walks() && rules.terrain.is_some_and(|terrain| terrain.limits_slope())
}

/// A random reachable place. Under a limit on slopes, places are drawn until one can be reached within it.
pub(crate) fn random_point(mesh: &mut NavMesh, scatter: &Scatter) -> Result<Option<DVec3>> {
    for draw in 0..DRAWS {
        let scatter = Scatter { seed: scatter.seed.wrapping_add(draw << 40), ..scatter.clone() };
        let point = match mesh.context.rules.mode {
            Mode::Walk => walk::random_point::random_point(mesh, &scatter)?,
            Mode::Swim | Mode::Fly | Mode::Aquatic => volume::random_point::random_point(mesh, &scatter)?,
        };
        let Some(to) = point.filter(|_| limits_slope(mesh)).map(Into::into) else { return Ok(point) };
        if arrives(mesh, scatter.from, to)? && (!scatter.returnable || arrives(mesh, to, scatter.from)?) {
            return Ok(point);
        }
    }
    Ok(None)
}

fn arrives(mesh: &mut NavMesh, from: [f64; 3], to: [f64; 3]) -> Result<bool> {
    match reach(mesh, &Trip::new(from, to))?.status {
        Status::TooFar => Err(QueryError::TooFar),
        status => Ok(status == Status::Success),
    }
}

/// The place that a position means.
pub(crate) fn nearest(mesh: &mut NavMesh, position: DVec3) -> Result<Option<DVec3>> {
    match mesh.context.rules.mode {
        Mode::Walk => Ok(mesh.resolve(position)?.map(|place| place.position)),
        Mode::Swim | Mode::Fly | Mode::Aquatic => volume::nearest(mesh, position),
    }
}
