//! Following: when to plan, how fast to close in, and when to rest.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::Action;

use super::errand::Errand;
use super::{Agent, Need, Setting};
use crate::crowd::grid::Presence;
use crate::crowd::profile::Profile;
use crate::crowd::report::Phase;

/// A follower plans this many ticks apart, if its target has moved `MOVED`.
const PLAN_EVERY: u64 = 10;
const MOVED: f64 = 0.5;
/// How much further than its distance the target must be for it to set off: on a new order, and after a rest.
const START: f64 = 0.1;
const RESTART: f64 = 1.5;
/// A target that recedes by less in a tick is at rest.
const STILL: f64 = 0.02;
/// A target that was in sight is taken to stay so for this many ticks.
const LOOK_EVERY: u64 = 5;

/// The state of following.
#[derive(Clone)]
pub(in crate::crowd) struct Pursuit {
    pub target: Arc<str>,
    pub distance: f64,
    /// The target as last seen.
    pub seen: Presence,
    /// Where the target was for the last plan, and the world's revision.
    planned_for: Option<(DVec3, u64)>,
    /// Whether that plan reaches it.
    pub(super) is_complete: bool,
    due: u64,
    /// How much further than its distance the target must be for the agent to set off.
    margin: f64,
    last_look: Option<Look>,
}

/// A ray that was cast from a follower to its target.
#[derive(Clone, Copy)]
struct Look {
    from: DVec3,
    target: DVec3,
    revision: u64,
    tick: u64,
    is_blocked: bool,
}

impl Pursuit {
    pub fn new(target: Arc<str>, seen: Presence, distance: f64) -> Self {
        Self {
            target,
            distance,
            seen,
            planned_for: None,
            is_complete: true,
            due: 0,
            margin: START,
            last_look: None,
        }
    }

    /// Makes it plan afresh, as soon as that is due.
    pub(super) fn reconsider(&mut self) {
        (self.planned_for, self.margin) = (None, START);
    }

    pub(super) fn come_to_rest(&mut self) {
        self.margin = RESTART;
    }

    /// Whether the target is out of sight. That it is not may be as many as `leeway` ticks old.
    fn is_hidden(&mut self, setting: &Setting, body: &Profile, from: DVec3, leeway: u64) -> bool {
        let revision = setting.land.world.revision();
        let holds = |look: &Look| {
            look.from == from && look.target == self.seen.at && look.revision == revision
                || !look.is_blocked && setting.now < look.tick + leeway
        };
        if let Some(look) = self.last_look.filter(holds) {
            return look.is_blocked;
        }
        let Ok(can_see) = setting.land.can_see(body, from, &self.seen) else { return false };
        self.last_look =
            Some(Look { from, target: self.seen.at, revision, tick: setting.now, is_blocked: !can_see });
        !can_see
    }
}

impl Agent {
    /// Decides whether to hold or to plan, and gives the speed at which it keeps its distance.
    pub(super) fn follow(&mut self, setting: &Setting) -> f64 {
        let is_aloft = self.is_aloft();
        let Errand::Follow(pursuit) = &mut self.errand else { return f64::INFINITY };
        let target = pursuit.seen;
        let revision = setting.land.world.revision();
        let way = target.at - self.stance.at;
        let gap = way.length() - pursuit.distance;
        let toward = way.xz().normalize_or_zero();
        let receding = target.velocity.as_dvec2().dot(toward).max(0.0);
        let escorts = self.profile.flies && target.is_airborne;

        let closes_in = !escorts
            && self.course.as_ref().is_some_and(|course| {
                matches!(course.stretch.action, Action::Walk | Action::Swim) && course.commitment().is_none()
            });
        let most = if closes_in { receding + self.profile.speed_before(0.0, gap) } else { f64::INFINITY };
        let would_rest = closes_in && gap < 0.05 && (receding < STILL || gap < -0.5);
        // Sight matters only where the distance alone would slow or hold it.
        let is_held =
            most < self.profile.sprint || would_rest || self.course.is_none() && gap <= pursuit.margin;
        let leeway = if would_rest { 0 } else { LOOK_EVERY };
        let is_hidden = is_held && pursuit.is_hidden(setting, &self.profile, self.stance.at, leeway);

        let has_moved = pursuit.planned_for.is_none_or(|(place, _)| place.distance(target.at) > MOVED);
        let wants_plan = match &self.course {
            // A descent is the end of the trip unless the target has left.
            Some(_) if self.phase == Phase::Gliding => has_moved && target.is_airborne,
            Some(_) => has_moved,
            None => {
                let is_apart =
                    gap > pursuit.margin || is_hidden || escorts && way.y.abs() > 1.0 || is_aloft && !escorts;
                let may_differ =
                    pursuit.planned_for.is_some_and(|planned| planned.1 != revision || is_aloft != escorts);
                let is_left_behind = gap > RESTART || is_hidden && way.length() > MOVED;
                is_apart && (has_moved || may_differ || pursuit.is_complete && is_left_behind)
            }
        };
        if wants_plan && setting.now >= pursuit.due {
            (pursuit.planned_for, pursuit.due) = (Some((target.at, revision)), setting.now + PLAN_EVERY);
            self.need = self.need.or(Some(Need::Path));
        }
        if is_hidden {
            return f64::INFINITY;
        }
        if would_rest {
            pursuit.planned_for = None;
            pursuit.come_to_rest();
            (self.course, self.need) = (None, None);
            self.motion.speed = self.motion.speed.min(self.profile.braking);
        } else if self.course.is_none() && is_aloft && toward != DVec2::ZERO {
            self.turn(toward);
        }
        most
    }
}
