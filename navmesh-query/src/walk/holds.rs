//! Starts that are off the ground: on a ladder or a wall, or afloat.

use glam::{DVec3, IVec3, Vec3Swizzles};
use navmesh_build::movement::LONGEST_LEVEL_CLIMB;
use navmesh_world::internal::{Block, MIN_Y, flag};
use smallvec::SmallVec;

use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SCALE, SKIN};
use crate::geometry::xz::Area;
use crate::navmesh::{NavMesh, Place, PolygonRef};

/// A climb line has a node in each layer of bricks, so one is within this many blocks above and below.
const NODE_RANGE: f64 = 33.0;
/// How many nodes are tried in each direction.
const TRIES: usize = 8;

/// Whether a body at a position hangs on something that it climbs. `standing` is the place that the position resolves to.
pub(crate) fn is_climbing(mesh: &mut NavMesh, position: DVec3, standing: Option<Place>) -> Result<bool> {
    let is_on_ground =
        standing.is_some_and(|place| (place.position.y - position.y).abs() <= HEIGHT_TOLERANCE);
    if is_on_ground || mesh.context.costs.climb == NEVER {
        return Ok(false);
    }
    let mut sweep = BodySweep::new(&mut mesh.context);
    Ok(sweep.has_hold(position + DVec3::Y * SKIN)? && sweep.can_climb(position, position)?)
}

/// The nearest nodes that a body gets to from where it [is climbing](is_climbing): one below it and one above. A ladder
/// that leads nowhere has none, and then it is the floor at its foot.
pub(super) fn ends_of_climb(mesh: &mut NavMesh, position: DVec3) -> Result<SmallVec<[Place; 2]>> {
    let mut nodes = nodes_near(mesh, position)?;
    let length =
        |node: &Place| node.position.xz().distance(position.xz()) + (node.position.y - position.y).abs();
    nodes.sort_by(|a, b| length(a).total_cmp(&length(b)));
    let mut ends = SmallVec::new();
    for is_above in [false, true] {
        let on_side = nodes.iter().filter(|node| (node.position.y > position.y) == is_above);
        ends.extend(first_climbed_to(mesh, position, on_side.copied().take(TRIES))?);
    }
    if ends.is_empty() {
        let mut floors = mesh.places_between(position - DVec3::Y * NODE_RANGE, position.y)?;
        floors.retain(|floor| mesh.unit_cost(floor.polygon) != NEVER);
        ends.extend(first_climbed_to(mesh, position, floors.into_iter().next_back().into_iter())?);
    }
    Ok(ends)
}

fn first_climbed_to(
    mesh: &mut NavMesh,
    from: DVec3,
    places: impl Iterator<Item = Place>,
) -> Result<Option<Place>> {
    let mut sweep = BodySweep::new(&mut mesh.context);
    for place in places {
        let on_line = place.position.with_y(from.y);
        // The check of a climb forgives a brush with a tilted part, which the sweep does not.
        if sweep.can_climb(from, on_line)?
            && sweep.sweeps(from, on_line, |_| false)?
            && sweep.can_climb(on_line, place.position)?
        {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

/// The nodes of the climb lines that are within a level climb of a position.
fn nodes_near(mesh: &mut NavMesh, position: DVec3) -> Result<Vec<Place>> {
    let area = Area::around(position.xz() * SCALE, LONGEST_LEVEL_CLIMB.into());
    let [low, high] = [-NODE_RANGE, NODE_RANGE].map(|by| ((position.y + by) * SCALE) as i32);
    let mut nodes = Vec::new();
    for at in area.clusters() {
        let slot = mesh.load(at)?;
        let loaded = mesh.loaded_cluster(slot);
        loaded.cluster.for_each_polygon_in(area.local(loaded.origin), low..=high, |index| {
            let polygon = PolygonRef { slot, index };
            if mesh.polygon(polygon).is_climb_node() && !mesh.polygon(polygon).is_take_off() {
                let point = mesh.climb_node_point(polygon);
                let position = DVec3::new(point.x, mesh.polygon(polygon).low.into(), point.y) / SCALE;
                nodes.push(Place { polygon, point, position });
            }
        });
    }
    Ok(nodes)
}

/// The standing place on the bed under a body that is afloat, however deep that is.
pub(super) fn bed_under(mesh: &mut NavMesh, position: DVec3) -> Result<Option<Place>> {
    let is_water = |block: &Block, _: &Block| block.flags & flag::WATER != 0 && block.boxes.is_empty();
    let IVec3 { x, y: top, z } = (position - DVec3::Y * HEIGHT_TOLERANCE).floor().as_ivec3();
    let mut y = top;
    while y >= MIN_Y
        && mesh.context.blocks.read(IVec3::new(x, y, z), &mesh.context.budget, is_water)? == Some(true)
    {
        y -= 1;
    }
    mesh.context.budget.tick((top - y) as usize / 4)?;
    if y == top { Ok(None) } else { mesh.resolve(position.with_y(f64::from(y + 1))) }
}
