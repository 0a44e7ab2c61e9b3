//! The route along a straight line, where a ray over the navmesh shows that it can be walked.

use glam::DVec2;
use smallvec::SmallVec;

use super::portals::Channel;
use super::string_pull::cross_straight;
use super::{PathPoint, Route, Stretch};
use crate::api::error::Result;
use crate::context::costs::LabelSet;
use crate::navmesh::raycast::{GRAZE, Raycast};
use crate::navmesh::{NavMesh, Place};

/// The share of [`GRAZE`] that takes a line off a corner which it meets exactly.
const OFF_CORNER: f64 = 1e-3;
/// A ray that clips the corner of some ground is on it for no longer than this, unless the angle is flat. In units.
const SLIVER: f64 = 8.0;

/// The straight route between two places, if it can be walked.
pub(crate) fn straight_route(mesh: &mut NavMesh, start: Place, end: Place) -> Result<Option<Route>> {
    cast_route(mesh, &mut Raycast::default(), start, end)
}

/// The same, which leaves in `raycast` what the line meets.
pub(crate) fn cast_route(
    mesh: &mut NavMesh,
    raycast: &mut Raycast,
    start: Place,
    end: Place,
) -> Result<Option<Route>> {
    let [start, end] = [start, end].map(|place| PathPoint::walking_to(mesh, place));
    let mut points = vec![start];
    Ok(walk_straight(mesh, raycast, &start, &end, &mut points)?
        .then_some(Route { points, links: Vec::new() }))
}

/// Whether the line can be walked. If so, this appends its points after `start`: one wherever the labels change, and
/// then `end`.
pub(super) fn walk_straight(
    mesh: &mut NavMesh,
    raycast: &mut Raycast,
    start: &PathPoint,
    end: &PathPoint,
    points: &mut Vec<PathPoint>,
) -> Result<bool> {
    let end = &PathPoint { stretch: Stretch::walking(mesh, end.polygon), ..*end };
    let mut is_clear = arrives(mesh, raycast, [start, end], DVec2::ZERO)?;
    let mut on_sides = SmallVec::<[Labelling; 2]>::new();
    if raycast.grazed {
        // Rounding could put the line on either side of the corner that it grazes, so both sides have to be clear.
        let aside = (end.point - start.point).perp().signum() * GRAZE;
        // So does the middle: at a flat angle to an edge, the two sides cross it far apart.
        is_clear = is_clear || arrives(mesh, raycast, [start, end], aside * OFF_CORNER)?;
        let side = &mut Raycast::default();
        for shift in [aside, -aside] {
            is_clear = is_clear && arrives(mesh, side, [start, end], shift)?;
            on_sides.extend(is_clear.then(|| labelling(&points_along(mesh, side, [start, end]))));
        }
    }
    if !is_clear {
        return Ok(false);
    }
    let line = points_along(mesh, raycast, [start, end]);
    // One side may lead over a floor and the other under it, across different ground.
    let is_certain = on_sides.iter().all(|side| *side == labelling(&line));
    points.extend_from_slice(if is_certain { &line[1..] } else { &[] });
    Ok(is_certain)
}

/// Casts a ray beside a line, and tells whether it gets to the polygon of the line's end.
#[inline]
fn arrives(
    mesh: &mut NavMesh,
    raycast: &mut Raycast,
    [start, end]: [&PathPoint; 2],
    shift: DVec2,
) -> Result<bool> {
    Ok(raycast.cast(mesh, start.polygon, start.point + shift, end.point + shift)? == Some(end.polygon))
}

/// The ends of a line, and between them a point wherever the labels change on the way that a ray took.
#[inline]
fn points_along(
    mesh: &NavMesh,
    raycast: &Raycast,
    [start, end]: [&PathPoint; 2],
) -> SmallVec<[PathPoint; 2]> {
    if !raycast.labels_changed {
        return SmallVec::from_buf([*start, *end]);
    }
    let mut channel = Channel::starting(*start, raycast.portals.len());
    raycast.portals.iter().for_each(|&portal| channel.push_portal(mesh, mesh.portal(portal)));
    channel.push_point(*end);
    cross_straight(&mut channel.portals);
    channel.path_points().into()
}

/// The labels of a line's stretches in order, without those of slivers.
type Labelling = SmallVec<[LabelSet; 4]>;

fn labelling(points: &[PathPoint]) -> Labelling {
    let stretches = points.windows(2).filter(|pair| pair[0].point.distance(pair[1].point) > SLIVER);
    let mut tags: Labelling = stretches.map(|pair| pair[1].stretch.tag).collect();
    tags.dedup();
    tags
}
