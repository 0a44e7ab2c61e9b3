//! The reachable standing place that is nearest to a target, where a trip that cannot arrive goes instead.
//!
//! This is branch and bound: clusters, and the polygons in each, are tried in the order of their least distance, and
//! reachability is asked only about one that would beat the best so far.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_world::internal::ChunkCoord;

use super::reachability::{Reachability, is_connected_to_all};
use super::start::Start;
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Area, TILE_SIDE, tiles_along};
use crate::navmesh::direction::Direction;
use crate::navmesh::{NavMesh, Place, PolygonRef};

/// Within this distance of the target every cluster is looked at. Beyond it, only the tiles on the line to the start are.
const SCAN_RADIUS: f64 = 64.0 * SCALE;
/// That line is followed until its tiles are this much further from the target than the best place is.
const LINE_MARGIN: f64 = 2.0 * TILE_SIDE;

pub(super) struct Closest {
    pub place: Place,
    /// From the target, in units.
    pub distance: f64,
}

/// The nearest place to `target`, in units, that is connected to the anchor of each of `reaches`.
pub(super) fn closest_place(
    mesh: &mut NavMesh,
    reaches: &mut [Reachability],
    start: Place,
    target: DVec3,
) -> Result<Closest> {
    let mut best = Candidate {
        polygon: start.polygon,
        point: start.point,
        // No path ends on a ladder.
        distance: if mesh.polygon(start.polygon).is_climb_node() {
            f64::MAX
        } else {
            (start.position * SCALE).distance(target)
        },
    };
    let least_distance = |at: ChunkCoord| Area::of_cluster(at).distance(target.xz());
    let mut near: Vec<ChunkCoord> = Area::around(target.xz(), SCAN_RADIUS).clusters().collect();
    near.sort_by(|&a, &b| least_distance(a).total_cmp(&least_distance(b)));
    for at in near {
        if least_distance(at) <= best.distance.min(SCAN_RADIUS) {
            scan_cluster(mesh, reaches, at, target, SCAN_RADIUS, &mut best)?;
        }
    }
    if best.distance > SCAN_RADIUS {
        for tile in tiles_along(target.xz(), start.point) {
            if Area::of_tile(tile).distance(target.xz()) > best.distance + LINE_MARGIN {
                break;
            }
            mesh.context.budget.tick(1)?;
            for at in tile.blocks(0).chunks() {
                scan_cluster(mesh, reaches, at, target, f64::INFINITY, &mut best)?;
            }
        }
    }
    let stays = best.polygon == start.polygon && best.point == start.point;
    let place = if stays { start } else { mesh.place(best.polygon, best.point)? };
    Ok(Closest { place, distance: best.distance })
}

/// The place nearest to `target` that a body at `from` can both get to and come back from. All are in blocks.
pub(crate) fn closest_returnable(mesh: &mut NavMesh, from: DVec3, target: DVec3) -> Result<Option<DVec3>> {
    let Some(start) = Start::at(mesh, from)?.filter(|start| !start.is_trapped(mesh)) else { return Ok(None) };
    let target = target * SCALE;
    let mut reaches = [Direction::Forward, Direction::Backward]
        .map(|direction| Reachability::new(mesh, start.place, direction, target.xz()));
    Ok(Some(closest_place(mesh, &mut reaches, start.place, target)?.place.position))
}

/// A place whose height has not been worked out yet.
#[derive(Clone, Copy)]
struct Candidate {
    polygon: PolygonRef,
    point: DVec2,
    distance: f64,
}

/// Improves `best` with the places of one cluster that are within `limit` of the target.
fn scan_cluster(
    mesh: &mut NavMesh,
    reaches: &mut [Reachability],
    at: ChunkCoord,
    target: DVec3,
    limit: f64,
    best: &mut Candidate,
) -> Result<()> {
    // A complete search has loaded every cluster that holds anything connected.
    let is_complete = reaches.iter().any(Reachability::is_complete);
    if mesh.loaded(at).is_none()
        && (is_complete || mesh.context.world.is_void(at.tile(), mesh.context.rules.body.halo()))
    {
        return Ok(());
    }
    let slot = mesh.load(at)?;
    let count = mesh.loaded_cluster(slot).cluster.polygon_count();
    mesh.context.budget.tick(count / 8)?;
    // Few polygons are popped, so a heap is quicker than sorting. The bits of a distance sort as its value does.
    let mut nearest_first: BinaryHeap<_> = (0..count as u32)
        .map(|index| PolygonRef { slot, index })
        .filter(|&polygon| !mesh.polygon(polygon).is_climb_node())
        .map(|polygon| (mesh.least_distance(polygon, target), polygon))
        .filter(|&(least_distance, _)| least_distance < best.distance.min(limit))
        .map(|(least_distance, polygon)| Reverse((least_distance.to_bits(), polygon)))
        .collect();
    while let Some(Reverse((least_distance, polygon))) = nearest_first.pop() {
        if f64::from_bits(least_distance) >= best.distance {
            break;
        }
        if reaches.iter_mut().any(|reach| reach.rules_out(mesh, polygon)) {
            continue;
        }
        let (point, distance) = mesh.nearest_in(polygon, target);
        if distance < best.distance && distance <= limit && is_connected_to_all(mesh, reaches, polygon)? {
            *best = Candidate { polygon, point, distance };
        }
    }
    Ok(())
}
