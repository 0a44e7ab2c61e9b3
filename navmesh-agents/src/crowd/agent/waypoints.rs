//! A walker and its path's line: moving exactly along it, passing its waypoints, and braking for its corners.

use glam::{DVec3, Vec3Swizzles};

use navmesh_query::internal::MoveKind;
use navmesh_world::World;

use super::Agent;
use crate::crowd::controller::{Blocked, StepRules};
use crate::crowd::neighbours::Neighbours;
use crate::crowd::path_cursor::Stretch;

/// How near its line a body counts as on it.
const ON_LINE: f64 = 0.04;
/// The same for a body that the game moves, whose physics is less exact.
pub(super) const ON_LINE_REPORTED: f64 = 0.25;
/// Within this distance of its goal, a body that touches another has arrived.
const NEAR_ENOUGH: f64 = 0.4;
/// How far its floor may be from the height of a waypoint that it stands on.
const WAYPOINT_HEIGHT_SLACK: f64 = 0.3;
/// The share of its speed with which it takes the sharpest corner.
const CORNERING: f64 = 0.3;

impl Agent {
    pub(super) fn line_tolerance(&self) -> f64 {
        if self.reported.is_some() { ON_LINE_REPORTED } else { ON_LINE }
    }

    pub(super) fn walking_stretch(&self) -> Option<Stretch> {
        Some(self.cursor.as_ref()?.stretch).filter(|stretch| stretch.kind == MoveKind::Walk)
    }

    fn on_path_rules(&self, stretch: &Stretch) -> StepRules {
        StepRules { is_on_path: true, ..self.off_path_rules(stretch) }
    }

    /// Goes a distance exactly along the path, from on or right beside it.
    pub(super) fn follow_line(&mut self, world: &World, mut distance: f64) -> Option<Blocked> {
        let mut stretch = self.walking_stretch()?;
        let here = self.stance.at.xz();
        let aside = (stretch.nearest(here) - here).clamp_length_max(ON_LINE.max(0.7 * distance));
        if aside.length_squared() > 1e-14 {
            if let wait @ Some(Blocked::MustJump(_) | Blocked::MustFall) =
                self.move_by(world, aside, self.on_path_rules(&stretch))
            {
                return wait;
            }
            distance = (distance * distance - aside.length_squared()).max(0.0).sqrt();
        }
        loop {
            let rest = stretch.to.xz() - self.stance.at.xz();
            let blocked =
                self.move_by(world, rest.clamp_length_max(distance.max(0.0)), self.on_path_rules(&stretch));
            distance -= rest.length();
            if blocked.is_some() || distance < 0.0 || stretch.is_exact {
                return blocked;
            }
            self.leave_waypoint(
                WAYPOINT_HEIGHT_SLACK + if self.reported.is_some() { self.profile.step } else { 0.0 },
            );
            stretch = self.walking_stretch()?;
        }
    }

    /// Goes on to the next stretch. If the body is not at the waypoint's height, the path needs repair.
    fn leave_waypoint(&mut self, slack: f64) {
        if let Some(cursor) = &mut self.cursor {
            self.stuck.needs_repair |= (self.stance.floor - cursor.stretch.to.y).abs() > slack;
            cursor.advance();
        }
    }

    /// Advances the cursor past the waypoints that the body has reached or passed.
    pub(super) fn pass_waypoints(&mut self, neighbours: &Neighbours) {
        while let Some(stretch) = self.walking_stretch() {
            let here = self.stance.at.xz();
            let left = here.distance(stretch.to.xz());
            if !stretch.is_exact {
                if stretch.progress(here) < stretch.length
                    || left > self.motion.lane.off_path()
                    || self.is_rounding_corner(&stretch)
                {
                    return;
                }
                self.leave_waypoint(self.profile.step + WAYPOINT_HEIGHT_SLACK);
                continue;
            }
            let near = match self.reported {
                _ if stretch.is_last && neighbours.is_within(0.1) => NEAR_ENOUGH,
                Some(_) => ON_LINE_REPORTED,
                None => 1e-6,
            };
            if left > near || !self.stance.is_grounded() {
                return;
            }
            if (self.stance.floor - stretch.to.y).abs() <= WAYPOINT_HEIGHT_SLACK {
                return self.finish_stretch();
            }
            self.stuck.needs_repair |= left < ON_LINE;
            return;
        }
    }

    /// The speed at which it can still slow down for the waypoints ahead, the first of which is `left` away.
    pub(super) fn safe_speed(&self, mut left: f64) -> f64 {
        let body = &self.profile;
        let mut safe = f64::INFINITY;
        let Some(cursor) = &self.cursor else { return safe };
        let ahead = cursor.ahead();
        let mut heading = cursor.stretch.heading;
        for (index, waypoint) in ahead.iter().enumerate().take(body.spec.movement.look_ahead as usize) {
            if body.speed_before(0.0, left) > 1.25 * body.sprint {
                break;
            }
            let Some(after) = ahead.get(index + 1) else { return safe.min(body.speed_before(0.0, left)) };
            let run = (DVec3::from(after.position) - DVec3::from(waypoint.position)).xz();
            let onward = run.try_normalize().unwrap_or(heading);
            // A climb is the sharpest of corners.
            let share = match MoveKind::of(after) {
                MoveKind::Climb => 0.0,
                MoveKind::Walk | MoveKind::Jump | MoveKind::Link | MoveKind::Fly | MoveKind::Swim => {
                    1.25 * heading.dot(onward)
                }
            };
            safe = safe.min(body.speed_before(body.sprint * share.max(CORNERING), left));
            heading = onward;
            left += run.length();
        }
        safe
    }
}
