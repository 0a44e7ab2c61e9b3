//! Turns a route into the waypoints of an answer: in blocks, with their heights and labels.

use glam::{DVec3, Vec3Swizzles};

use super::borderline::planned_ends;
use super::double_steps::sidestep;
use super::{PathPoint, Role, Route, Stretch};
use crate::api::answer::{Action, Path, Status, Waypoint, check_count};
use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::context::costs::OwnLabel;
use crate::geometry::tolerances::{SCALE, SKIN};
use crate::navmesh::NavMesh;

/// Points nearer together than this are one. In blocks.
pub(crate) const SAME_POINT: f64 = 1e-6;

impl Route {
    /// `target` is the index of the request's target that it leads to.
    pub fn into_path(self, mesh: &mut NavMesh, status: Status, target: usize) -> Result<Path> {
        let mut path = Path::without_waypoints(status);
        path.target = Some(target);
        path.waypoints.reserve(self.points.len());
        let mut links = self.links.into_iter();
        let mut previous = &self.points[0];
        for (index, point) in self.points.iter().enumerate() {
            let Stretch { action, tag, unit_cost } = point.stretch;
            let next = self.points.get(index + 1);
            // A line that only dips the head needs no waypoint.
            let costs = &mesh.context.costs;
            let goes_on = |next: &PathPoint| {
                next.stretch.action == action && costs.shown(next.stretch.tag) == costs.shown(tag)
            };
            if index > 0 && action == Action::Walk && point.role == Role::Passing && next.is_some_and(goes_on)
            {
                continue;
            }
            let unit_cost = unit_cost / costs.aversion(tag);
            let position = position(mesh, point, next)?;
            let own_label = match action {
                Action::Walk => None,
                Action::Custom => links.next().and_then(|link| link.label).map(OwnLabel::Link),
                Action::Jump | Action::Climb | Action::Fly | Action::Swim => {
                    Some(OwnLabel::Move(action.name().into()))
                }
            };
            let labels = mesh.context.costs.names(tag, own_label);
            let waypoint = Waypoint { position: position.into(), action, labels };
            // Even a path of no length has two waypoints.
            let is_needed_as_end = next.is_none() && path.waypoints.len() == 1;
            if index == 0 {
                path.waypoints.push(waypoint);
            } else if position.distance(last_position(&path)) > SAME_POINT || is_needed_as_end {
                if action == Action::Walk {
                    for planned in planned_ends(mesh, [previous, point])?.into_iter().flatten() {
                        let position = self::position(mesh, &planned, None)?.into();
                        append_walk(mesh, &mut path, Waypoint { position, ..waypoint.clone() }, unit_cost)?;
                    }
                    append_walk(mesh, &mut path, waypoint, unit_cost)?;
                } else {
                    append(&mut path, waypoint, unit_cost)?;
                    merge_climbs(mesh, &mut path.waypoints)?;
                }
            }
            previous = point;
        }
        Ok(path)
    }
}

/// A point's position in blocks. It is lowered on to the true floor, unless a climb starts or ends there.
fn position(mesh: &mut NavMesh, at: &PathPoint, next: Option<&PathPoint>) -> Result<DVec3> {
    if let Some(position) = at.position {
        return Ok(position);
    }
    let position = DVec3::new(at.point.x, mesh.height(at.polygon, at.point), at.point.y) / SCALE;
    let is_climb = |point: &PathPoint| point.stretch.action == Action::Climb;
    if is_climb(at) || next.is_some_and(is_climb) { Ok(position) } else { mesh.settle(position) }
}

/// Appends a waypoint that is walked to, after any that it takes to get there.
fn append_walk(mesh: &mut NavMesh, path: &mut Path, waypoint: Waypoint, unit_cost: f64) -> Result<()> {
    for bend in sidestep(mesh, last_position(path), waypoint.position.into())?.into_iter().flatten() {
        append(path, Waypoint { position: bend.into(), ..waypoint.clone() }, unit_cost)?;
    }
    append(path, waypoint, unit_cost)
}

/// Where a path that has a waypoint ends.
pub(crate) fn last_position(path: &Path) -> DVec3 {
    path.waypoints[path.waypoints.len() - 1].position.into()
}

/// Appends a waypoint to a path that has one at least, and adds its stretch to the path's length and cost.
fn append(path: &mut Path, waypoint: Waypoint, unit_cost: f64) -> Result<()> {
    let length = waypoint.distance_from(&path.waypoints[path.waypoints.len() - 1]);
    path.length += length;
    // A body that is trapped in forbidden ground stays where it is, at no cost.
    path.cost += if length > 0.0 { length * unit_cost } else { 0.0 };
    path.waypoints.push(waypoint);
    check_count(path.waypoints.len() as f64)
}

/// Drops the last waypoint but one, if it lies in the middle of one climb. It stays where nothing is there to hold: from
/// that floor the body steps up to the next ladder.
fn merge_climbs(mesh: &mut NavMesh, waypoints: &mut Vec<Waypoint>) -> Result<()> {
    if let [.., start, middle, end] = &waypoints[..]
        && is_one_climb(start, middle, end)
        && BodySweep::new(&mut mesh.context).has_hold(DVec3::from(middle.position) + DVec3::Y * SKIN)?
    {
        waypoints.swap_remove(waypoints.len() - 2);
    }
    Ok(())
}

/// Whether the stretches to `middle` and to `end` climb one line in one direction, with the same labels.
fn is_one_climb(start: &Waypoint, middle: &Waypoint, end: &Waypoint) -> bool {
    let [a, b, c] = [start.position, middle.position, end.position].map(DVec3::from);
    let goes_on = a.xz() == c.xz() && b.xz() == c.xz() && (b.y - a.y) * (c.y - b.y) > 0.0;
    goes_on && middle.action == Action::Climb && end.action == Action::Climb && middle.labels == end.labels
}
