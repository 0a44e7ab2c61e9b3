//! A stretch: the straight part of a path between two waypoints.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::Waypoint;
use navmesh_query::internal::MoveKind;

/// A stretch, with what an agent needs to know of it on every tick.
#[derive(Clone, Copy, Debug)]
pub(in crate::crowd) struct Stretch {
    pub from: DVec3,
    pub to: DVec3,
    pub kind: MoveKind,
    /// Its direction and its length in the xz plane.
    pub heading: DVec2,
    pub length: f64,
    /// The length of the path after it.
    pub beyond: f64,
    /// Whether the body must come to its very end: the goal, or the start of another kind of move.
    pub is_exact: bool,
    pub is_last: bool,
    /// Whether it or the next passes a shut door.
    pub nears_door: bool,
}

impl Stretch {
    /// The stretch that leads to the waypoint `next`.
    pub(super) fn new(waypoints: &[Waypoint], next: usize, beyond: f64) -> Self {
        let end = &waypoints[next];
        let after = waypoints.get(next + 1);
        let (from, to) = (position(&waypoints[next - 1]), position(end));
        let run = (to - from).xz();
        let is_door = |waypoint: &Waypoint| waypoint.labels.iter().any(|label| &**label == "door");
        Self {
            from,
            to,
            kind: MoveKind::of(end),
            heading: run.try_normalize().unwrap_or(DVec2::X),
            length: run.length(),
            beyond,
            is_exact: after.is_none_or(|after| MoveKind::of(after) != MoveKind::Walk),
            is_last: after.is_none(),
            nears_door: is_door(end) || after.is_some_and(is_door),
        }
    }

    /// How far along it, horizontally, the nearest point to `point` is.
    pub fn progress(&self, point: DVec2) -> f64 {
        (point - self.from.xz()).dot(self.heading).clamp(0.0, self.length)
    }

    /// Its nearest point to `point`, in the xz plane.
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        self.from.xz() + self.heading * self.progress(point)
    }

    /// The distance from a point to the straight line between its ends, in three dimensions.
    pub fn distance(&self, point: DVec3) -> f64 {
        let (direction, length) = (self.to - self.from).normalize_and_length();
        let along = (point - self.from).dot(direction).clamp(0.0, length);
        point.distance(self.from + direction * along)
    }
}

pub(super) fn position(waypoint: &Waypoint) -> DVec3 {
    waypoint.position.into()
}

/// Walks and jumps are measured horizontally, and other moves in three dimensions.
pub(super) fn length(from: &Waypoint, to: &Waypoint) -> f64 {
    let run = position(to) - position(from);
    match MoveKind::of(to) {
        MoveKind::Walk | MoveKind::Jump => run.xz().length(),
        MoveKind::Climb | MoveKind::Link | MoveKind::Fly | MoveKind::Swim => run.length(),
    }
}

pub(super) fn total_length(waypoints: &[Waypoint]) -> f64 {
    waypoints.windows(2).map(|pair| length(&pair[0], &pair[1])).sum()
}
