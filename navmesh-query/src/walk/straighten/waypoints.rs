//! Gives a route its heights and labels, and the waypoints that `spacing` and `steps` ask for.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::units::{AUTO_STEP_HEIGHT, UNIT};

use super::double_steps::sidestep;
use super::{Mark, Route};
use crate::api::answer::{Action, Path, Status, Waypoint};
use crate::api::error::{QueryError, Result};
use crate::collision::walk::{BodySweep, Level};
use crate::context::rules::SCALE;
use crate::navmesh::NavMesh;

/// The most waypoints of one path.
pub const MOST_WAYPOINTS: usize = 100_000;
/// Points nearer than this are one. In blocks.
const SAME: f64 = 1e-6;
/// How far before and after a step its waypoints are, where there is room. In blocks.
const STEP_MARGIN: f64 = 0.05;
/// How far a waypoint that falls on an edge is moved on. In blocks.
const OFF_EDGE: f64 = 1e-3;

impl Route {
    pub fn into_path(self, mesh: &mut NavMesh, status: Status, target: usize) -> Result<Path> {
        let mut path = Path::without_waypoints(status);
        path.target = Some(target);
        path.waypoints.reserve(self.marks.len());
        let mut hops = self.hops.into_iter();
        let mut last = DVec3::NAN;
        for (index, mark) in self.marks.iter().enumerate() {
            let action = mark.stretch.action;
            let next = self.marks.get(index + 1);
            let position = position(mesh, mark, next)?;
            let own = match action {
                Action::Walk => None,
                Action::Custom => hops.next().and_then(|hop| hop.label).map(|label| (label, true)),
                _ => Some((action.name().into(), false)),
            };
            let labels = mesh.costs.names(mark.stretch.tag, own);
            let waypoint = Waypoint { position: position.into(), action, labels };
            if index == 0 {
                path.waypoints.push(waypoint);
            } else if position.distance(last) > SAME || next.is_none() && path.waypoints.len() == 1 {
                let bends = if action == Action::Walk { sidestep(mesh, last, position)? } else { None };
                for bend in bends.into_iter().flatten() {
                    path.append(
                        mesh,
                        Waypoint { position: bend.into(), ..waypoint.clone() },
                        mark.stretch.weight,
                    )?;
                }
                path.append(mesh, waypoint, mark.stretch.weight)?;
            }
            last = position;
        }
        Ok(path)
    }
}

impl Path {
    fn append(&mut self, mesh: &mut NavMesh, waypoint: Waypoint, weight: f64) -> Result<()> {
        let length = waypoint.distance_from(&self.waypoints[self.waypoints.len() - 1]);
        self.length += length;
        self.cost += length * weight;
        push(mesh, &mut self.waypoints, waypoint)
    }
}

fn position(mesh: &mut NavMesh, mark: &Mark, next: Option<&Mark>) -> Result<DVec3> {
    if let Some(position) = mark.position {
        return Ok(position);
    }
    let position = DVec3::new(mark.point.x, mesh.height(mark.polygon, mark.point), mark.point.y) / SCALE;
    let climbs = [Some(mark), next].into_iter().flatten().any(|mark| mark.stretch.action == Action::Climb);
    if climbs { Ok(position) } else { mesh.settle(position) }
}

/// Appends a waypoint, after those that `spacing` and `steps` put before it.
pub(crate) fn push(mesh: &mut NavMesh, waypoints: &mut Vec<Waypoint>, waypoint: Waypoint) -> Result<()> {
    if let [.., before, last] = &mut waypoints[..] {
        let [a, b, c] = [before.position, last.position, waypoint.position].map(DVec3::from);
        let goes_on = a.xz() == c.xz() && b.xz() == c.xz() && (b.y - a.y) * (c.y - b.y) > 0.0;
        if goes_on
            && (last.action, waypoint.action) == (Action::Climb, Action::Climb)
            && last.labels == waypoint.labels
        {
            *last = waypoint;
            return Ok(());
        }
    }
    if waypoint.action == Action::Walk && (mesh.rules.steps || mesh.rules.spacing > 0.0) {
        divide(mesh, waypoints, &waypoint)?;
    }
    waypoints.push(waypoint);
    check_count(waypoints.len() as f64)
}

fn check_count(count: f64) -> Result<()> {
    if count > MOST_WAYPOINTS as f64 {
        Err(QueryError::TooManyWaypoints { limit: MOST_WAYPOINTS })
    } else {
        Ok(())
    }
}

/// Appends the waypoints that lie before the end of a walk.
fn divide(mesh: &mut NavMesh, waypoints: &mut Vec<Waypoint>, end: &Waypoint) -> Result<()> {
    let (from, to) = (DVec3::from(waypoints[waypoints.len() - 1].position), DVec3::from(end.position));
    let (length, spacing) = (from.xz().distance(to.xz()), mesh.rules.spacing);
    if !mesh.rules.steps && length <= spacing {
        return Ok(());
    }
    let levels = BodySweep::new(mesh).levels(from, to)?;
    let mut stops = vec![0.0];
    if mesh.rules.steps {
        stops.extend(around_steps(&levels, length).filter(|at| (SAME..length - SAME).contains(at)));
        stops.dedup_by(|a, b| *a - *b < SAME);
    }
    stops.push(length);
    for pair in stops.windows(2) {
        let parts = if spacing > 0.0 { ((pair[1] - pair[0]) / spacing - SAME).ceil().max(1.0) } else { 1.0 };
        check_count(waypoints.len() as f64 + parts)?;
        let skips_end = usize::from(pair[1] == length);
        for part in 1..=parts as usize - skips_end {
            let at = pair[0] + (pair[1] - pair[0]) * part as f64 / parts;
            // On the very edge of a step, the body would stand by exact contact.
            let edge = levels.get(levels.partition_point(|level| level.from <= at - SAME));
            let edge = edge.filter(|edge| edge.from < at + SAME);
            let at = edge.map_or(at, |edge| edge.from + OFF_EDGE.min((length - edge.from) / 2.0));
            let place = |at: f64| {
                let y = levels[levels.partition_point(|level| level.from <= at).max(1) - 1].y;
                from.lerp(to, at / length).with_y(y)
            };
            // A walk crosses a hole that is exactly as wide as the body, but cannot stop over it.
            let is_over_hole =
                2 * mesh.rules.body.radius % UNIT == 0 && mesh.firm_position(place(at))? != place(at);
            let at = if is_over_hole { at + OFF_EDGE.min((length - at) / 2.0) } else { at };
            let position = mesh.settle(place(at))?;
            waypoints.push(Waypoint { position: position.into(), ..end.clone() });
        }
    }
    Ok(())
}

/// The distances just before and after each high step.
fn around_steps(levels: &[Level], length: f64) -> impl Iterator<Item = f64> {
    let is_high = |&index: &usize| {
        (levels[index].y - levels[index - 1].y).abs() > f64::from(AUTO_STEP_HEIGHT) / SCALE + SAME
    };
    (1..levels.len()).filter(is_high).flat_map(move |index| {
        let (before, at) = (levels[index - 1].from, levels[index].from);
        let after = levels.get(index + 1).map_or(length, |level| level.from);
        [at - STEP_MARGIN.min((at - before) / 2.0), at + STEP_MARGIN.min((after - at) / 2.0)]
    })
}
