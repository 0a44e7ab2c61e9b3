//! The height profile of a straight walk, read off the navmesh: the steps on it that are too high to take in one's
//! stride. All lengths are in units.

use glam::{DVec2, IVec2};
use navmesh_build::units::{Rect, UNIT};

use crate::api::error::Result;
use crate::navmesh::raycast::{Passage, Raycast};
use crate::navmesh::{LoadedCluster, NavMesh, PolygonRef};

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

/// A straight walk, as a part of its run.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// The one that it starts in.
    pub polygon: PolygonRef,
    pub from: DVec2,
    pub to: DVec2,
    /// The distance of its start from that of the run.
    pub along: f64,
}

/// Appends the steps of a line, as far as it can be walked. It is given up once the list holds `too_many`.
pub(super) fn follow(
    mesh: &mut NavMesh,
    raycast: &mut Raycast,
    Stride { polygon, from, to, along }: Stride,
    steps: &mut Vec<Step>,
    too_many: usize,
) -> Result<Walked> {
    let length = from.distance(to).max(PAST_EDGE);
    let heading = (to - from) / length;
    let is_forward = heading.cmpge(DVec2::ZERO);
    let pace = heading.abs().recip().min(DVec2::splat(1e12));
    let step_height = mesh.context.rules.step_height;
    let mut y = None;
    let mut cost = 0.0;
    let mut covered = 0.0;
    let read_heights = |mesh: &NavMesh, Passage { polygon, enters, leaves, mut axis }: Passage| {
        let LoadedCluster { cluster, origin, .. } = mesh.loaded_cluster(polygon.slot);
        let whole = cluster.polygon(polygon.index);
        let (mut at, exit) = (enters * length, leaves * length);
        cost += (exit - std::mem::replace(&mut covered, exit)) * mesh.unit_cost(polygon);
        let start = from - *origin;
        // From patch to patch.
        loop {
            let point = start + heading * (at + PAST_EDGE);
            let is_level = whole.high() - whole.low <= NEARLY_LEVEL.min(step_height);
            let patch = (!is_level).then(|| cluster.patch_at(polygon.index, point.as_ivec2().into()));
            let next_y = patch.map_or(whole.low, |patch| patch.y);
            let rise = next_y - y.replace(next_y).unwrap_or(next_y);
            if rise.abs() > step_height {
                let point = *origin + point;
                steps.push(Step {
                    along: along + at,
                    point,
                    polygon,
                    axis,
                    is_up: rise > 0,
                    was_tried: false,
                });
            }
            let Some(Rect { min, max }) = patch.map(|patch| patch.rect) else { break };
            let [min, max] = [min, max].map(|corner| IVec2::from(corner).as_dvec2());
            let edges = DVec2::select(is_forward, max - start, start - min) * pace;
            axis = usize::from(edges.y < edges.x);
            if edges[axis] >= exit - PAST_EDGE || edges[axis] <= at {
                break;
            }
            at = edges[axis];
        }
        steps.len() < too_many
    };
    let polygon = raycast.cast_while(mesh, polygon, [from, to], read_heights)?;
    Ok(Walked { polygon, cost })
}
