//! Removes the corners that a corridor forces on a path but the ground does not.

use super::straight_line::walk_straight;
use super::{PathPoint, Role, cost_of};
use crate::api::answer::Action;
use crate::api::error::Result;
use crate::navmesh::NavMesh;

/// Corners this close together are tried as one. In units.
const HUDDLE: f64 = 320.0;
/// A shortcut may cost this much more, in units: fewer waypoints are worth a hair.
const INDULGENCE: f64 = 1.0;

pub(crate) fn shorten(mesh: &mut NavMesh, marks: Vec<PathPoint>) -> Result<Vec<PathPoint>> {
    let mut done = Vec::with_capacity(marks.len());
    done.push(marks[0]);
    let mut line = Vec::new();
    // `done` holds the marks up to `marks[read]`, and goes straight from `done[anchor]` on.
    let (mut anchor, mut read) = (0, 0);
    let next_bend = |after: usize| (after + 1..marks.len()).find(|&index| marks[index].role != Role::Passing);
    while let Some(next) = next_bend(read) {
        let is_huddled =
            marks[read].point.distance(marks[next].point) < HUDDLE && marks[next].role == Role::Corner;
        let targets = [Some(next), next_bend(next).filter(|_| is_huddled)];
        let mut reached = None;
        for target in targets.into_iter().flatten().filter(|_| marks[read].role == Role::Corner) {
            let skipped = done[anchor + 1..].iter().chain(&marks[read + 1..=target]);
            if skipped.clone().any(|mark| mark.stretch.action != Action::Walk) {
                break;
            }
            line.clear();
            line.push(done[anchor]);
            let cost = cost_of(&done[anchor..]) + cost_of(&marks[read..=target]);
            if walk_straight(mesh, &done[anchor], &marks[target], &mut line)?
                && cost_of(&line) <= cost + INDULGENCE
            {
                reached = Some(target);
                break;
            }
        }
        if reached.is_some() {
            done.truncate(anchor);
            done.extend_from_slice(&line);
        } else {
            anchor = done.len() - 1;
            done.extend_from_slice(&marks[read + 1..=next]);
        }
        read = reached.unwrap_or(next);
    }
    Ok(done)
}
