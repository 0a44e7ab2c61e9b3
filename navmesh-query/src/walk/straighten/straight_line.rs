//! The route along a straight line, where a ray over the navmesh shows that it can be walked.

use glam::DVec2;

use super::portals::Channel;
use super::string_pull::cross_straight;
use super::{PathPoint, Route, Stretch};
use crate::api::error::Result;
use crate::navmesh::raycast::{GRAZE, Raycast};
use crate::navmesh::{NavMesh, Place};

/// The share of [`GRAZE`] that takes a line off a corner which it meets exactly.
const OFF_CORNER: f64 = 1e-3;

/// The straight route between two places, if it can be walked.
pub(crate) fn straight_route(mesh: &mut NavMesh, start: Place, end: Place) -> Result<Option<Route>> {
    let [start, end] = [start, end].map(|place| PathPoint::walking_to(mesh, place));
    let mut points = vec![start];
    Ok(walk_straight(mesh, &start, &end, &mut points)?.then_some(Route { points, links: Vec::new() }))
}

/// Whether the line can be walked. If so, this appends its points after `start`: one wherever the labels change, and
/// then `end`.
pub(super) fn walk_straight(
    mesh: &mut NavMesh,
    start: &PathPoint,
    end: &PathPoint,
    points: &mut Vec<PathPoint>,
) -> Result<bool> {
    let mut raycast = Raycast::default();
    let mut arrives = |raycast: &mut Raycast, shift: DVec2| -> Result<bool> {
        Ok(raycast.cast(mesh, start.polygon, start.point + shift, end.point + shift)? == Some(end.polygon))
    };
    let mut is_clear = arrives(&mut raycast, DVec2::ZERO)?;
    if raycast.grazed {
        // Rounding could put the line on either side of the corner that it grazes, so both sides have to be clear.
        let aside = (end.point - start.point).perp().signum() * GRAZE;
        // So does the middle: at a flat angle to an edge, the two sides cross it far apart.
        is_clear = (is_clear || arrives(&mut raycast, aside * OFF_CORNER)?)
            && arrives(&mut raycast, aside)?
            && arrives(&mut raycast, -aside)?;
    }
    if !is_clear {
        return Ok(false);
    }
    let end = PathPoint { stretch: Stretch::walking(mesh, end.polygon), ..*end };
    if raycast.labels_changed {
        let mut channel = Channel::starting(*start, raycast.portals.len());
        raycast.portals.iter().for_each(|&portal| channel.push_portal(mesh, mesh.portal(portal)));
        channel.push_point(end);
        cross_straight(&mut channel.portals);
        points.extend_from_slice(&channel.path_points()[1..]);
    } else {
        points.push(end);
    }
    Ok(true)
}
