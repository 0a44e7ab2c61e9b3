//! The reachable standing place that is nearest to a target.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_world::internal::TileCoord;

use super::reachability::Reachability;
use super::start::Start;
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Area, TILE_SIDE, tiles_along};
use crate::navmesh::{NavMesh, Place, PolygonRef};

/// How far round the target every tile is looked at.
const SCAN: f64 = 64.0 * SCALE;

#[derive(Clone, Copy)]
struct Nearest {
    polygon: PolygonRef,
    point: DVec2,
    distance: f64,
}

/// The nearest place that each of `reaches` joins, and its distance. `target` and the distance are in units.
pub(crate) fn closest_place(
    mesh: &mut NavMesh,
    reaches: &mut [Reachability],
    start: Place,
    target: DVec3,
) -> Result<(Place, f64)> {
    let mut best = Nearest {
        polygon: start.polygon,
        point: start.point,
        distance: (start.position * SCALE).distance(target),
    };
    let gap = |at: TileCoord| Area::of_tile(at).distance(target.xz());
    let mut near: Vec<TileCoord> = Area::around(target.xz(), SCAN).tiles().collect();
    near.sort_by(|&a, &b| gap(a).total_cmp(&gap(b)));
    for at in near {
        if gap(at) <= best.distance.min(SCAN) {
            scan(mesh, reaches, at, target, SCAN, &mut best)?;
        }
    }
    if best.distance > SCAN {
        for at in tiles_along(target.xz(), start.point) {
            if gap(at) > best.distance + 2.0 * TILE_SIDE {
                break;
            }
            mesh.context.budget.tick(1)?;
            scan(mesh, reaches, at, target, f64::INFINITY, &mut best)?;
        }
    }
    let stays = best.polygon == start.polygon && best.point == start.point;
    Ok((if stays { start } else { mesh.place(best.polygon, best.point)? }, best.distance))
}

/// The place nearest to `target` that a body at `from` can both get to and come back from.
pub(crate) fn closest_returnable(mesh: &mut NavMesh, from: DVec3, target: DVec3) -> Result<Option<DVec3>> {
    let Some(start) = Start::at(mesh, from)?.filter(|start| !start.is_trapped(mesh)) else { return Ok(None) };
    let target = target * SCALE;
    let mut reaches = [true, false].map(|forward| Reachability::new(mesh, start.place, forward, target.xz()));
    Ok(Some(closest_place(mesh, &mut reaches, start.place, target)?.0.position))
}

fn all_join(mesh: &mut NavMesh, reaches: &mut [Reachability], polygon: PolygonRef) -> Result<bool> {
    for reach in reaches {
        if !reach.joins(mesh, polygon)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Improves `best` with the places of one tile that are within `limit`.
fn scan(
    mesh: &mut NavMesh,
    reaches: &mut [Reachability],
    at: TileCoord,
    target: DVec3,
    limit: f64,
    best: &mut Nearest,
) -> Result<()> {
    let is_complete = reaches.iter().any(Reachability::is_complete);
    if mesh.loaded(at).is_none()
        && (is_complete || mesh.context.world.is_void(at, mesh.context.rules.body.halo()))
    {
        return Ok(());
    }
    let slot = mesh.load(at)?;
    let count = mesh.slot(slot).tile.polygon_count();
    mesh.context.budget.tick(count / 8)?;
    let polygons = (0..count as u32)
        .map(|index| PolygonRef { slot, index })
        .filter(|&polygon| !mesh.polygon(polygon).is_climb_node());
    let bounds = polygons.map(|polygon| (mesh.least_distance(polygon, target), polygon));
    let mut queue: BinaryHeap<_> = bounds
        .filter(|bound| bound.0 < best.distance.min(limit))
        .map(|(bound, polygon)| Reverse((bound.to_bits(), polygon)))
        .collect();
    while let Some(Reverse((bound, polygon))) = queue.pop() {
        if f64::from_bits(bound) >= best.distance {
            break;
        }
        if reaches.iter_mut().any(|reach| reach.rules_out(mesh, polygon)) {
            continue;
        }
        let (point, distance) = mesh.nearest_in(polygon, target);
        if distance < best.distance && distance <= limit && all_join(mesh, reaches, polygon)? {
            *best = Nearest { polygon, point, distance };
        }
    }
    Ok(())
}
