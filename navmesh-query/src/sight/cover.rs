//! The cheapest path to a place that a threat does not see.

use glam::DVec3;

use super::eyes::{Condition, Eyes};
use super::samples::{Sample, Samples};
use super::zone::Zone;
use super::{cheapest_path, search_round};
use crate::api::answer::{Path, Status};
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::context::path_query::PathQuery;
use crate::navmesh::NavMesh;
use crate::pipeline::nearest;
use crate::walk;
use crate::walk::start::Start;
use crate::walk::tree::{Bounds, Finding, SearchTree, Target};

/// A walker first floods as far as so many radii, and so many blocks more.
const FLOODED_RADII: f64 = 1.25;
const FLOOD_MARGIN: f64 = 4.0;

/// The path has only its corners. Without any cover it is `closest`, and has no waypoints.
pub(crate) fn path_to_cover(mesh: &mut NavMesh, from: DVec3, threat: DVec3, radius: f64) -> Result<Path> {
    let query = PathQuery { from, targets: vec![from], within: None, in_sight: false };
    let start = match nearest(mesh, from)? {
        None if mesh.context.rules.mode == Mode::Walk => {
            Start::at(mesh, from)?.map(|start| start.place.position)
        }
        start => start,
    };
    let Some(start) = start else { return walk::no_path(mesh, &query) };
    let zones = [Zone { centre: from, radius, condition: Condition::HiddenFrom(threat) }];
    let mut samples = Samples::new(mesh.context.rules.mode, start, &zones, Eyes::new(&mesh.context));

    let here = Sample { position: start, zone: 0 };
    let mut quick = Vec::new();
    if start.distance(from) <= radius && samples.passes(mesh, here)? {
        quick.push(here);
    } else {
        quick.extend(by_tree(mesh, zones[0])?.map(|position| Sample { position, zone: 0 }));
    }
    let mut path = search_round(mesh, from, &mut samples, &mut quick)?;
    if path.status != Status::Success {
        path = cheapest_path(mesh, &query, samples, 0.0)?;
    }
    Ok(Path { target: None, ..path })
}

/// The cover that is cheapest to walk to, if there is any nearby. In a straight line, the nearest is often in a cave
/// under the body's feet, and a search for that would go far.
fn by_tree(mesh: &mut NavMesh, zone: Zone) -> Result<Option<DVec3>> {
    let Some(mut tree) = SearchTree::at(mesh, zone.centre)? else { return Ok(None) };
    let target = Target {
        position: zone.centre,
        place: None,
        within: Some(zone.radius),
        condition: Some(zone.condition),
    };
    let max_cost = (FLOODED_RADII * zone.radius + FLOOD_MARGIN) * tree.unit_cost();
    Ok(match tree.search(mesh, &target, Bounds { max_cost, steps: usize::MAX })? {
        Finding::Reached { position, .. } => {
            Some(position).filter(|at| at.distance(zone.centre) <= zone.radius)
        }
        Finding::OutOfReach | Finding::Unknown => None,
    })
}
