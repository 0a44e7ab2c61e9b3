//! Adds the waypoints that the options `spacing` and `steps` ask for, along the walks of a finished path.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::units::{AUTO_STEP_HEIGHT, UNIT};

use crate::api::answer::{Action, Path, Waypoint, check_count};
use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::collision::walk::Level;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;
use crate::walk::straighten::waypoints::SAME_POINT;

/// How far before and after a step its waypoints are, where there is room. In blocks.
const STEP_MARGIN: f64 = 0.05;
/// How far a waypoint that falls on an edge is moved on. In blocks.
const OFF_EDGE: f64 = 1e-3;
/// A walk that stays on one level for less than this passes the very corner of a step. In blocks.
const BRIEF_LEVEL: f64 = 0.02;
/// How many waypoints in a row may have to go for the sake of the next.
const MOST_DROPPED: usize = 3;

/// With a `spacing` of 0, only the steps get waypoints.
pub(crate) fn subdivide(mesh: &mut NavMesh, path: &mut Path, spacing: f64) -> Result<()> {
    if spacing == 0.0 && !mesh.context.rules.steps {
        return Ok(());
    }
    for corner in std::mem::take(&mut path.waypoints) {
        if corner.action == Action::Walk && !path.waypoints.is_empty() {
            divide(mesh, &mut path.waypoints, &corner, spacing)?;
        }
        path.waypoints.push(corner);
    }
    check_count(path.waypoints.len() as f64)
}

/// Appends the waypoints that lie before the end of a walk.
fn divide(mesh: &mut NavMesh, waypoints: &mut Vec<Waypoint>, end: &Waypoint, spacing: f64) -> Result<()> {
    let (from, to) = (DVec3::from(waypoints[waypoints.len() - 1].position), DVec3::from(end.position));
    let length = from.xz().distance(to.xz());
    if !mesh.context.rules.steps && length <= spacing {
        return Ok(());
    }
    let levels = BodySweep::new(&mut mesh.context).levels(from, to)?;
    let start = waypoints.len() - 1;
    let mut stops = vec![0.0];
    if mesh.context.rules.steps {
        stops.extend(
            around_steps(&levels, length).filter(|at| (SAME_POINT..length - SAME_POINT).contains(at)),
        );
        stops.dedup_by(|a, b| *a - *b < SAME_POINT);
    }
    stops.push(length);
    for pair in stops.windows(2) {
        let parts =
            if spacing > 0.0 { ((pair[1] - pair[0]) / spacing - SAME_POINT).ceil().max(1.0) } else { 1.0 };
        check_count(waypoints.len() as f64 + parts)?;
        let skips_end = usize::from(pair[1] == length);
        for part in 1..=parts as usize - skips_end {
            let at = pair[0] + (pair[1] - pair[0]) * part as f64 / parts;
            // On the very edge of a step, the body would stand by exact contact.
            let edge = levels.get(levels.partition_point(|level| level.from <= at - SAME_POINT));
            let edge = edge.filter(|edge| edge.from < at + SAME_POINT);
            let at = edge.map_or(at, |edge| edge.from + OFF_EDGE.min((length - edge.from) / 2.0));
            let place = |at: f64| {
                let y = levels[levels.partition_point(|level| level.from <= at).max(1) - 1].y;
                from.lerp(to, at / length).with_y(y)
            };
            // A walk crosses a hole that is exactly as wide as the body, but cannot stop over it.
            let is_over_hole = edge.is_none()
                && 2 * mesh.context.rules.body.radius % UNIT == 0
                && mesh.firm_position(place(at))? != place(at);
            let at = if is_over_hole { at + OFF_EDGE.min((length - at) / 2.0) } else { at };
            let position = mesh.settle(place(at))?;
            waypoints.push(Waypoint { position: position.into(), ..end.clone() });
        }
    }
    let ends = levels.iter().skip(1).map(|level| level.from).chain([length]);
    let is_delicate = mesh.context.rules.body.is_whole_blocks_wide()
        || levels.iter().zip(ends).any(|(level, end)| end - level.from < BRIEF_LEVEL);
    if is_delicate { drop_unsound(mesh, waypoints, start, to) } else { Ok(()) }
}

/// Takes out the waypoints after `start` from which, or to which, the body cannot walk on its way to `end`. That happens
/// by a hair, where the line passes a corner or a hole that the body fits exactly.
fn drop_unsound(mesh: &mut NavMesh, waypoints: &mut Vec<Waypoint>, start: usize, end: DVec3) -> Result<()> {
    let mut sweep = BodySweep::new(&mut mesh.context).ignoring_costs();
    let added = waypoints.split_off(start + 1);
    let stops = added.into_iter().map(|stop| (stop.position.into(), Some(stop))).chain([(end, None)]);
    for (position, stop) in stops {
        // The latest that leads there. One that none leads to is left out.
        for index in (start..waypoints.len()).rev().take(MOST_DROPPED + 1) {
            if sweep.walk(waypoints[index].position.into(), position)?.is_none() {
                waypoints.truncate(index + 1);
                waypoints.extend(stop);
                break;
            }
        }
    }
    Ok(())
}

/// The distances just before and after each high step.
fn around_steps(levels: &[Level], length: f64) -> impl Iterator<Item = f64> {
    let is_high = |&index: &usize| {
        (levels[index].y - levels[index - 1].y).abs() > f64::from(AUTO_STEP_HEIGHT) / SCALE + SAME_POINT
    };
    (1..levels.len()).filter(is_high).flat_map(move |index| {
        let (before, at) = (levels[index - 1].from, levels[index].from);
        let after = levels.get(index + 1).map_or(length, |level| level.from);
        [at - STEP_MARGIN.min((at - before) / 2.0), at + STEP_MARGIN.min((after - at) / 2.0)]
    })
}
