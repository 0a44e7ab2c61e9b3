//! The height profile of a straight walk, read off the navmesh: the steps on it that are too high to take in one's
//! stride. All lengths are in units.

use glam::DVec2;
use navmesh_build::units::{AUTO_STEP_HEIGHT, UNIT};

use crate::api::error::Result;
use crate::geometry::xz::Area;
use crate::navmesh::raycast::Raycast;
use crate::navmesh::{NavMesh, PolygonRef};

/// How far past an edge the next height is read.
const PAST_EDGE: f64 = 1e-2;
/// A polygon whose floors differ by no more is taken for level.
const NEARLY_LEVEL: i32 = UNIT / 8;

/// A rise that needs a jump, or a fall that is as high.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The distance from the start of the run.
    pub along: f64,
    /// Just past its edge.
    pub point: DVec2,
    pub polygon: PolygonRef,
    /// The axis on which the edge is crossed.
    pub axis: usize,
    pub is_up: bool,
    /// Whether a way round it and the next step has been looked for.
    pub was_tried: bool,
}

/// How a walk ended.
pub(super) struct Walked {
    /// `None` if something stopped it.
    pub polygon: Option<PolygonRef>,
    /// Its length times the costs of its ground.
    pub cost: f64,
}

/// Appends the steps of a line, as far as it can be walked. It starts in `polygon`, at the distance `along` of its run.
pub(super) fn follow(
    mesh: &mut NavMesh,
    raycast: &mut Raycast,
    mut polygon: PolygonRef,
    [from, to]: [DVec2; 2],
    along: f64,
    steps: &mut Vec<Step>,
) -> Result<Walked> {
    let end = raycast.cast(mesh, polygon, from, to)?;
    let length = from.distance(to);
    if length < PAST_EDGE {
        return Ok(Walked { polygon: end, cost: 0.0 });
    }
    let heading = (to - from) / length;
    let is_forward = heading.cmpge(DVec2::ZERO);
    let pace = heading.abs().recip().min(DVec2::splat(1e12));
    let mut y = mesh.height(polygon, from) as i32;
    // The distance covered, and the axis of the last edge.
    let mut at = 0.0;
    let mut axis = 0;
    let mut cost = 0.0;
    for index in 0..=raycast.portals.len() {
        let portal = raycast.portals.get(index).map(|&portal| mesh.portal(portal));
        let distance_to = |line: f64, axis: usize| (line - from[axis]).abs() * pace[axis];
        let exit = portal.map_or(length, |portal| distance_to(portal.near, portal.traversal.side.axis()));
        let entry = at;
        let loaded = mesh.loaded_cluster(polygon.slot);
        let whole = loaded.cluster.polygon(polygon.index);
        let is_level = whole.high() - whole.low <= NEARLY_LEVEL;
        // From patch to patch.
        loop {
            let point = from + heading * (at + PAST_EDGE);
            let patch = (!is_level)
                .then(|| loaded.cluster.patch_at(polygon.index, (point - loaded.origin).as_ivec2().into()));
            let next_y = patch.map_or(whole.low, |patch| patch.y);
            if (next_y - y).abs() > AUTO_STEP_HEIGHT {
                steps.push(Step {
                    along: along + at,
                    point,
                    polygon,
                    axis,
                    is_up: next_y > y,
                    was_tried: false,
                });
            }
            y = next_y;
            let Some(area) = patch.map(|patch| Area::new(patch.rect, loaded.origin)) else { break };
            let edges = DVec2::select(is_forward, area.max - from, from - area.min) * pace;
            axis = usize::from(edges.y < edges.x);
            if edges[axis] >= exit - PAST_EDGE || edges[axis] <= at {
                break;
            }
            at = edges[axis];
        }
        at = exit;
        let unit_cost = mesh.unit_cost(polygon);
        if let Some(portal) = portal {
            axis = portal.traversal.side.axis();
            at += f64::from(portal.traversal.depth) * pace[axis];
            polygon = portal.to;
        }
        cost += (at - entry) * unit_cost;
    }
    Ok(Walked { polygon: end, cost })
}
