//! Turns a route into waypoints, with their heights and labels.

use glam::{DVec3, Vec3Swizzles};

use super::double_steps::sidestep;
use super::{PathPoint, Route};
use crate::api::answer::check_count;
use crate::api::answer::{Action, Path, Status, Waypoint};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;

/// Points nearer than this are one. In blocks.
pub(crate) const SAME: f64 = 1e-6;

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
            let labels = mesh.context.costs.names(mark.stretch.tag, own);
            let waypoint = Waypoint { position: position.into(), action, labels };
            if index == 0 {
                path.waypoints.push(waypoint);
            } else if position.distance(last) > SAME || next.is_none() && path.waypoints.len() == 1 {
                let bends = if action == Action::Walk { sidestep(mesh, last, position)? } else { None };
                for bend in bends.into_iter().flatten() {
                    path.append(Waypoint { position: bend.into(), ..waypoint.clone() }, mark.stretch.weight)?;
                }
                path.append(waypoint, mark.stretch.weight)?;
            }
            last = position;
        }
        Ok(path)
    }
}

impl Path {
    fn append(&mut self, waypoint: Waypoint, weight: f64) -> Result<()> {
        let length = waypoint.distance_from(&self.waypoints[self.waypoints.len() - 1]);
        self.length += length;
        self.cost += length * weight;
        push(&mut self.waypoints, waypoint)
    }
}

fn position(mesh: &mut NavMesh, mark: &PathPoint, next: Option<&PathPoint>) -> Result<DVec3> {
    if let Some(position) = mark.position {
        return Ok(position);
    }
    let position = DVec3::new(mark.point.x, mesh.height(mark.polygon, mark.point), mark.point.y) / SCALE;
    let climbs = [Some(mark), next].into_iter().flatten().any(|mark| mark.stretch.action == Action::Climb);
    if climbs { Ok(position) } else { mesh.settle(position) }
}

/// Appends a waypoint. A climb that goes on in the same direction stays one stretch.
fn push(waypoints: &mut Vec<Waypoint>, waypoint: Waypoint) -> Result<()> {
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
    waypoints.push(waypoint);
    check_count(waypoints.len() as f64)
}
