//! Parts the corners that lie so close together that a follower would take them for one.
//!
//! Making room merges nearly all of those. What is left lies where a path threads between two steps, so this tries the
//! places round each in turn.

use glam::DVec2;

use super::super::PathPoint;
use super::{SHORTEST_WALK, Scratch, as_corner, bend_after, bend_before, walk_on};
use crate::api::error::Result;
use crate::navmesh::NavMesh;

const DIRECTIONS: [[f64; 2]; 8] =
    [[1., 0.], [0., 1.], [-1., 0.], [0., -1.], [1., 1.], [-1., 1.], [-1., -1.], [1., -1.]];
/// How far a corner is moved, in shortest walks.
const DISTANCES: [f64; 2] = [1.2, 2.5];

pub(super) fn part_close_corners(
    mesh: &mut NavMesh,
    scratch: &mut Scratch,
    points: &mut Vec<PathPoint>,
) -> Result<()> {
    let mut first = 0;
    while let Some(second) = bend_after(points, first) {
        let is_short = points[first].point.distance(points[second].point) < SHORTEST_WALK;
        if is_short && move_corner(mesh, scratch, points, second)? {
            continue;
        }
        let before = bend_before(points, first);
        first = match before {
            Some(before) if is_short && move_corner(mesh, scratch, points, first)? => before,
            _ => second,
        };
    }
    Ok(())
}

/// Drops a corner, or moves it clear of both its neighbours, and tells whether either could be done.
fn move_corner(
    mesh: &mut NavMesh,
    scratch: &mut Scratch,
    points: &mut Vec<PathPoint>,
    index: usize,
) -> Result<bool> {
    let Some((before, after)) = bend_before(points, index).zip(bend_after(points, index)) else {
        return Ok(false);
    };
    let [from, corner, to] = [before, index, after].map(|index| points[index]);
    let offsets = DISTANCES
        .into_iter()
        .flat_map(|by| DIRECTIONS.map(|direction| DVec2::from(direction) * by * SHORTEST_WALK));
    let places = offsets.map(|offset| as_corner(corner.point + offset));
    let places =
        places.filter(|place| place.distance(from.point).min(place.distance(to.point)) >= SHORTEST_WALK);
    for place in std::iter::once(None).chain(places.map(Some)) {
        let mut line = vec![from];
        if walk_on(mesh, &mut scratch.raycast, &mut line, place.as_slice(), Some(to))?
            && super::is_on_same_ground(&line, &points[before..=after])
        {
            points.splice(before..=after, line);
            return Ok(true);
        }
    }
    Ok(false)
}
