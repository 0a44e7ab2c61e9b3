//! Cuts the loops out of a corridor: the steps by which it leaves a polygon, only to come back.
//!
//! A weighted heuristic rewards whatever gets nearer to the goal. So a search may touch a campfire at a corner, or a
//! ladder across a seam, and think that it has gained.

use smallvec::SmallVec;

use super::{PathPoint, Role};
use crate::api::answer::Action;
use crate::navmesh::step::Step;
use crate::navmesh::{NavMesh, PolygonRef};
use crate::walk::astar::corridor::Corridor;

/// The most steps in a loop. A longer one costs more than the heuristic can hide.
const LONGEST_LOOP: usize = 16;
/// The most points in a spur: two for each of the portals round a vertex.
const LONGEST_SPUR: usize = 8;

pub(super) fn cut_loops(mesh: &NavMesh, corridor: &mut Corridor) {
    let steps = &mut corridor.steps;
    // The polygon before each step that has been kept, and the one after the last.
    let mut polygons = SmallVec::<[PolygonRef; 64]>::with_capacity(steps.len() + 1);
    polygons.push(corridor.start.polygon);
    while let Some(step) = steps.get(polygons.len() - 1) {
        let (polygon, end) = (step.to(), polygons.len());
        let first = end.saturating_sub(LONGEST_LOOP);
        match polygons[first..].iter().position(|&earlier| earlier == polygon).map(|index| first + index) {
            Some(start) if gains_nothing(mesh, polygon, &steps[start..end]) => {
                steps.drain(start..end);
                polygons.truncate(start + 1);
            }
            _ => polygons.push(polygon),
        }
    }
}

/// Whether a loop costs no less than the straight line across its polygon.
fn gains_nothing(mesh: &NavMesh, polygon: PolygonRef, steps: &[Step]) -> bool {
    let is_node = |polygon: PolygonRef| mesh.polygon(polygon).is_climb_node();
    let own = if is_node(polygon) { 0.0 } else { mesh.unit_cost(polygon) };
    steps.iter().all(|step| match step {
        Step::Portal(portal) => {
            let is_line = portal.traversal.depth == 0 && !portal.traversal.is_point();
            (is_node(portal.to) || mesh.unit_cost(portal.to) >= own)
                && (is_line || mesh.traversal_cost(portal.slot, portal.traversal) >= own)
        }
        Step::Link(_) => false,
    })
}

/// Cuts the walks that end where they began. A shortcut through a vertex may lead back into the polygon just left.
pub(super) fn cut_spurs(points: &mut Vec<PathPoint>) {
    let mut end = 2;
    while end + 1 < points.len() {
        let PathPoint { point, polygon, .. } = points[end];
        let may_go = |&start: &usize| {
            points[start + 1].stretch.action == Action::Walk && points[start + 1].role != Role::Fixed
        };
        let mut starts = (end.saturating_sub(LONGEST_SPUR)..end).rev().take_while(may_go);
        if let Some(start) = starts.find(|&at| points[at].point == point && points[at].polygon == polygon)
            && start + 1 < end
        {
            if points[start].role == Role::Passing {
                points[start].role = Role::Corner;
            }
            points.drain(start + 1..=end);
            end = start;
        }
        end += 1;
    }
}
