//! Line-of-sight shortcuts: removes the corners that a corridor forces on a path but the ground does not.
//!
//! At each corner, a ray is cast from the bend before it to the bend after it.

use super::straight_line::walk_straight;
use super::{PathPoint, Role, horizontal_cost};
use crate::api::answer::Action;
use crate::api::error::Result;
use crate::navmesh::NavMesh;
use crate::navmesh::raycast::Raycast;

/// Two corners this close together are also tried as one. In units.
const CLOSE_CORNERS: f64 = 320.0;
/// A shortcut may cost this much more than what it replaces, since it saves a waypoint. In units.
const SHORTCUT_BONUS: f64 = 1.0;

pub(super) fn take_shortcuts(mesh: &mut NavMesh, points: &[PathPoint]) -> Result<Vec<PathPoint>> {
    // `done` is the new path up to `points[read]`. It goes straight from `done[anchor]` on.
    let mut done = Vec::with_capacity(points.len());
    done.push(points[0]);
    let mut anchor = 0;
    let mut read = 0;
    let mut line = Vec::new();
    let next_bend =
        |after: usize| (after + 1..points.len()).find(|&index| points[index].role != Role::Passing);
    while let Some(next) = next_bend(read) {
        let mut reached = None;
        if points[read].role == Role::Corner {
            let is_next_close = points[next].role == Role::Corner
                && points[read].point.distance(points[next].point) < CLOSE_CORNERS;
            let past_next = if is_next_close { next_bend(next) } else { None };
            for target in std::iter::once(next).chain(past_next) {
                if find_shortcut(mesh, &done[anchor..], &points[read..=target], &mut line)? {
                    reached = Some(target);
                    break;
                }
            }
        }
        if let Some(target) = reached {
            done.truncate(anchor);
            done.extend_from_slice(&line);
            read = target;
        } else {
            anchor = done.len() - 1;
            done.extend_from_slice(&points[read + 1..=next]);
            read = next;
        }
    }
    Ok(done)
}

/// Whether a straight line may replace the points `before` a corner and those `after` it. Both include the corner. If
/// it may, `line` holds its points.
fn find_shortcut(
    mesh: &mut NavMesh,
    before: &[PathPoint],
    after: &[PathPoint],
    line: &mut Vec<PathPoint>,
) -> Result<bool> {
    let only_walks = before[1..].iter().chain(&after[1..]).all(|point| point.stretch.action == Action::Walk);
    line.clear();
    line.push(before[0]);
    let raycast = &mut Raycast::default();
    Ok(only_walks
        && walk_straight(mesh, raycast, &before[0], &after[after.len() - 1], line)?
        && !raycast.is_priced
        && horizontal_cost(line) <= horizontal_cost(before) + horizontal_cost(after) + SHORTCUT_BONUS)
}
