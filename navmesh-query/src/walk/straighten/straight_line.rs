//! Walks a straight line from polygon to polygon.

use glam::DVec2;

use super::portals::Channel;
use super::{PathPoint, Route, Stretch, string_pull};
use crate::api::error::Result;
use crate::navmesh::raycast::{GRAZE, Trace};
use crate::navmesh::{NavMesh, Place};

/// The straight route between two places, if it can be walked.
pub(crate) fn straight_route(mesh: &mut NavMesh, start: Place, end: Place) -> Result<Option<Route>> {
    let [start, end] = [start, end].map(|place| PathPoint::at(place, Stretch::walking(mesh, place.polygon)));
    let mut marks = vec![start];
    Ok(walk_straight(mesh, &start, &end, &mut marks)?.then_some(Route { marks, hops: Vec::new() }))
}

/// If the line can be walked, appends its marks after `start`.
pub(crate) fn walk_straight(
    mesh: &mut NavMesh,
    start: &PathPoint,
    end: &PathPoint,
    marks: &mut Vec<PathPoint>,
) -> Result<bool> {
    let mut trace = Trace::default();
    let mut arrives = |mesh: &mut NavMesh, shift: DVec2| -> Result<(bool, bool)> {
        let arrival = trace.cast(mesh, start.polygon, start.point + shift, end.point + shift)?;
        Ok((arrival == Some(end.polygon), trace.grazed))
    };
    let (mut is_clear, grazed) = arrives(mesh, DVec2::ZERO)?;
    if grazed {
        let aside = (end.point - start.point).perp().signum() * GRAZE;
        is_clear = arrives(mesh, aside)?.0 && arrives(mesh, -aside)?.0;
    }
    if !is_clear {
        return Ok(false);
    }
    let end = PathPoint { stretch: Stretch::walking(mesh, end.polygon), ..*end };
    if trace.varied {
        let mut gates = Channel::starting(*start, trace.portals.len());
        trace.portals.iter().for_each(|&portal| gates.push_portal(mesh, portal));
        gates.push_point(end);
        string_pull::pass_straight(&mut gates.list);
        marks.extend_from_slice(&gates.marks()[1..]);
    } else {
        marks.push(end);
    }
    Ok(true)
}
