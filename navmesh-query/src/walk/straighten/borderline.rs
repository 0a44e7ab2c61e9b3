//! The walks to and from a position on the very border of a polygon, such as one where the body touches a wall.
//!
//! A route is planned from a point just inside the polygon, but the answer has the position as it was given. The line
//! from there is a hair beside the planned one, and may clip a corner that this clears.

use glam::{DVec2, Vec3Swizzles};

use super::PathPoint;
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;
use crate::navmesh::raycast::Raycast;

/// A ray from a position on a border starts this far inside it, in units.
const NUDGE: f64 = 1e-4;

/// The planned points by way of which a walk has to go, if the line between its true ends is not clear.
pub(super) fn planned_ends(mesh: &mut NavMesh, ends: [&PathPoint; 2]) -> Result<[Option<PathPoint>; 2]> {
    let [from, to] = ends;
    let given = ends.map(true_point);
    if given == [None; 2] {
        return Ok([None; 2]);
    }
    let mut is_clear = |a, b| Ok(Raycast::default().cast(mesh, from.polygon, a, b)? == Some(to.polygon));
    if is_clear(given[0].unwrap_or(from.point), given[1].unwrap_or(to.point))?
        || !is_clear(from.point, to.point)?
    {
        return Ok([None; 2]);
    }
    Ok([0, 1].map(|end| given[end].map(|_| PathPoint { position: None, ..*ends[end] })))
}

/// Where a point really is, if not where it was planned.
fn true_point(at: &PathPoint) -> Option<DVec2> {
    let given = at.position?.xz() * SCALE;
    let inward = at.point - given;
    (inward.abs().max_element() > NUDGE)
        .then(|| given + inward.clamp(DVec2::splat(-NUDGE), DVec2::splat(NUDGE)))
}
