//! Paths that end where something can be seen, or where the body cannot be.
//!
//! No cell of a navmesh or a volume says what is visible from it. So [`samples`] tries places one by one, the nearest
//! first, and [`eyes`] casts their rays. Those that pass become the targets of an ordinary search, whatever the mode.
//! This goes on until no place that is left could be cheaper.

pub mod cover;
pub mod eyes;
pub mod samples;
pub mod zone;

use std::collections::BTreeSet;

use glam::DVec3;
use navmesh_world::internal::ChunkCoord;

use self::eyes::{Condition, Eyes};
use self::samples::{Sample, Samples};
use self::zone::Zone;
use crate::api::answer::{Path, Status};
use crate::api::error::{QueryError, Result};
use crate::api::request::OnFailure;
use crate::context::costs::NEVER;
use crate::context::path_query::PathQuery;
use crate::navmesh::NavMesh;
use crate::pipeline::{corners, limits_slope, nearest, or_too_far};
use crate::terrain;

/// How many places the first search gets as targets, and the most that one does. Each gets twice those of the last.
const FIRST_ROUND: usize = 16;
const LARGEST_ROUND: usize = 512;
/// A place is tried only if the best so far could cost this many times as much.
const WORTHWHILE: f64 = 1.03;

/// The cheapest path, with only its corners, to a place `within` a distance of a target that sees it.
pub(crate) fn path_into_sight(
    mesh: &mut NavMesh,
    query: &PathQuery,
    within: f64,
    on_failure: OnFailure,
) -> Result<Path> {
    let near = corners(mesh, &PathQuery { within: Some(within), ..query.exactly() }, on_failure)?;
    if near.status != Status::Success {
        return Ok(near);
    }
    let mut eyes = Eyes::new(&mesh.context);
    let target = query.targets[near.target.unwrap_or(0)];
    if eyes.satisfy(Condition::Sees(target), end_of(&near), &mut mesh.context.budget)? {
        return Ok(near);
    }
    let outcome = look_further(mesh, query, within, &near, eyes).and_then(|path| {
        if path.status == Status::Success || on_failure == OnFailure::StatusOnly {
            return Ok(path);
        }
        match corners(mesh, &query.exactly(), OnFailure::Closest)? {
            closest if closest.status == Status::TooFar => Err(QueryError::TooFar),
            closest => Ok(Path { status: Status::Closest, missing: path.missing, ..closest }),
        }
    });
    or_too_far(mesh, outcome, |_| Ok(near))
}

/// The search for a trip whose path to the nearest place `within` the distance, `near`, ends out of sight.
fn look_further(mesh: &mut NavMesh, query: &PathQuery, within: f64, near: &Path, eyes: Eyes) -> Result<Path> {
    let zone = |&centre: &DVec3| Zone { centre, radius: within, condition: Condition::Sees(centre) };
    let zones: Vec<Zone> = query.targets.iter().map(zone).collect();
    let mut samples = Samples::new(mesh.context.rules.mode, near.waypoints[0].position.into(), &zones, eyes);
    // The place that a target means is a success however small `within` is.
    for (zone, &target) in query.targets.iter().enumerate() {
        if let Some(position) = nearest(mesh, target)? {
            samples.offer(Sample { position, zone });
        }
    }
    cheapest_path(mesh, query, samples, near.cost)
}

/// The cheapest path to any of the samples, or `closest` without waypoints. None costs less than `least_cost`.
fn cheapest_path(
    mesh: &mut NavMesh,
    query: &PathQuery,
    mut samples: Samples,
    least_cost: f64,
) -> Result<Path> {
    let least_per_block = least_cost_per_block(mesh);
    // Among slopes, a target beyond those that compete could be missed.
    let largest_round = if limits_slope(mesh) { terrain::MAX_TARGETS } else { LARGEST_ROUND };
    let mut round_size = FIRST_ROUND.min(largest_round);
    let mut best: Option<Path> = None;
    let mut round: Vec<Sample> = Vec::new();
    let mut unsent = BTreeSet::new();
    loop {
        let to_beat = best.as_ref().map_or(NEVER, |path| path.cost / WORTHWHILE);
        // The winner stays in each round, so that no search goes further than to it.
        let carried = round.len();
        while round.len() < round_size
            && to_beat > least_cost
            && let Some(sample) = samples.next(mesh, to_beat / least_per_block)?
        {
            round.push(sample);
        }
        if round.len() == carried {
            break;
        }
        let path = search_round(mesh, query.from, &mut samples, &mut round)?;
        unsent.extend(path.missing.iter().map(|&[x, z]| ChunkCoord { x, z }));
        match path.target.filter(|_| path.status == Status::Success && path.cost < to_beat * WORTHWHILE) {
            Some(index) => {
                round = vec![round[index]];
                best = Some(Path { target: Some(round[0].zone), ..path });
            }
            None => round.truncate(carried),
        }
        round_size = (2 * round_size).min(largest_round);
    }
    Ok(best.unwrap_or_else(|| {
        unsent.append(&mut samples.unsent);
        Path { missing: query.most_promising(unsent), ..Path::without_waypoints(Status::Closest) }
    }))
}

/// The cheapest path to any sample of a round. A search may end a hair from its target, and a sample whose ray that
/// spoils is taken out.
fn search_round(
    mesh: &mut NavMesh,
    from: DVec3,
    samples: &mut Samples,
    round: &mut Vec<Sample>,
) -> Result<Path> {
    while !round.is_empty() {
        let targets = round.iter().map(|sample| sample.position).collect();
        let query = PathQuery { from, targets, within: None, in_sight: false };
        let path = corners(mesh, &query, OnFailure::StatusOnly)?;
        let index = match path.status {
            Status::Success => path.target.unwrap_or(0),
            Status::Closest | Status::NoPath => return Ok(path),
            Status::TooFar => return Err(QueryError::TooFar),
        };
        if samples.passes(mesh, Sample { position: end_of(&path), ..round[index] })? {
            return Ok(path);
        }
        round.remove(index);
    }
    Ok(Path::without_waypoints(Status::Closest))
}

/// A lower bound on the cost of getting one block further from the start.
pub(crate) fn least_cost_per_block(mesh: &NavMesh) -> f64 {
    if mesh.has_links { mesh.least_link_cost() } else { mesh.context.costs.least_unit_cost }
}

/// Of a path that has waypoints.
fn end_of(path: &Path) -> DVec3 {
    path.waypoints[path.waypoints.len() - 1].position.into()
}
