//! Moves a walk slightly aside where it would meet two steps at one point. All lengths are in blocks.
//!
//! A polygon may rise along both x and z. A line that passes exactly through the corner of two such steps would take
//! both at once, which is too high for the body. Lines between the middles of blocks often do.

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};
use smallvec::SmallVec;

use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;

/// How far aside the walk goes. It is less than the clearance that every path keeps.
const ASIDE: f64 = 0.3 / SCALE;
/// How far before the first corner it leaves its line, and after the last one it comes back.
const LEAD: f64 = 0.11;
/// Steps nearer together than this are met at once.
const AT_ONCE: f64 = 1e-4;
/// A smaller difference is rounding.
const ROUNDING: f64 = 1e-6;
/// The edges of whole blocks and of stairs lie on multiples of this.
const HALF: f64 = 0.5;
/// Those of other blocks lie on multiples of this.
const SIXTEENTH: f64 = 1.0 / 16.0;

/// The two positions by way of which a walk has to go, if it cannot go straight.
pub(super) fn sidestep(mesh: &mut NavMesh, from: DVec3, to: DVec3) -> Result<Option<[DVec3; 2]>> {
    let radius = f64::from(mesh.context.rules.body.radius) / SCALE;
    let Some([first, last]) = corners_met(from.xz(), to.xz(), radius) else { return Ok(None) };
    let length = from.xz().distance(to.xz());
    let heading = (to - from).xz() / length;
    // A line that runs almost along one edge enters its step too slowly for the sweep to see the two as one. So the
    // trial goes through each corner on the diagonal.
    let diagonal = heading.signum() * ASIDE;
    let [first_corner, last_corner] =
        [first, last].map(|distance| (from.xz() + heading * distance).map(|at| on_edge(at, radius)));
    let trial =
        [first_corner - diagonal, first_corner + diagonal, last_corner - diagonal, last_corner + diagonal];
    let trial = &trial[..if last - first > AT_ONCE { 4 } else { 2 }];
    if walk_by(mesh, from, &[to.xz()])?.is_some() && walk_by(mesh, from, trial)?.is_some() {
        return Ok(None);
    }
    let distances = [(first - LEAD).max(first / 2.0), (last + LEAD).min(last.midpoint(length))];
    for aside in [ASIDE, -ASIDE] {
        let [a, b] = distances.map(|distance| from.xz() + heading * distance + heading.perp() * aside);
        if let Some(&[a, b, _]) = walk_by(mesh, from, &[a, b, to.xz()])?.as_deref() {
            return Ok(Some([mesh.settle(a)?, mesh.settle(b)?]));
        }
    }
    Ok(None)
}

/// The coordinate at which a side of the body is exactly on the edge that it is as good as on.
fn on_edge(at: f64, radius: f64) -> f64 {
    let edges = [radius, -radius].map(|side| ((at + side) / SIXTEENTH).round() * SIXTEENTH - side);
    edges.into_iter().find(|edge| (edge - at).abs() < AT_ONCE).unwrap_or(at)
}

/// Where the body stands at each of some points, if it can walk from one to the next.
fn walk_by(mesh: &mut NavMesh, from: DVec3, points: &[DVec2]) -> Result<Option<SmallVec<[DVec3; 4]>>> {
    let mut places = SmallVec::<[DVec3; 4]>::new();
    for &point in points {
        let before = places.last().copied().unwrap_or(from);
        let Some(y) = BodySweep::new(&mut mesh.context).height_after(before, point)? else { return Ok(None) };
        places.push(DVec3::new(point.x, y, point.y));
    }
    Ok(Some(places))
}

/// The least and greatest distance along a line at which the body's leading or trailing corner is on an edge along x
/// and on one along z. Most lines have none.
fn corners_met(from: DVec2, to: DVec2, radius: f64) -> Option<[f64; 2]> {
    let run = to - from;
    if run.abs().min_element() < ROUNDING {
        return None;
    }
    let is_diagonal = (run.x.abs() - run.y.abs()).abs() < AT_ONCE;
    // The distance between the edges that are tried.
    let pitch = if is_diagonal { SIXTEENTH } else { HALF };
    // In pitches, and mirrored so that both coordinates rise. The first axis is the one with fewer edges to meet.
    let order = |v: DVec2| if run.x.abs() < run.y.abs() { v } else { v.yx() };
    let start = order(from * run.signum()) / pitch;
    let span = order(run.abs()) / pitch;
    let slope = span.y / span.x;
    let mut met: Option<[f64; 2]> = None;
    for side in [radius, -radius] {
        let corner = (start + side / pitch).fract_gl();
        for edge in 1..=(corner.x + span.x) as u32 {
            let along = f64::from(edge) - corner.x;
            // The other coordinate there, plus a half so that the cast below rounds it.
            let other = corner.y + along * slope + 0.5;
            let is_on_edge = (other - f64::from(other as u32) - 0.5).abs() * pitch < AT_ONCE;
            if is_on_edge && (ROUNDING..span.x - ROUNDING).contains(&along) {
                let distance = along / span.x * run.length();
                met = Some(
                    met.map_or([distance; 2], |[first, last]| [first.min(distance), last.max(distance)]),
                );
            }
        }
    }
    met
}
