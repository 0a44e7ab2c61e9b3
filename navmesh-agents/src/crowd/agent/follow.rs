//! Following: when to plan, how fast to close in, and when to rest.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::Action;

use super::task::Task;
use super::{Agent, PathRequest, TickContext};
use crate::crowd::profile::Profile;
use crate::crowd::report::Phase;
use crate::crowd::spatial_hash::AgentSnapshot;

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
pub(in crate::crowd) struct FollowState {
    pub target: Arc<str>,
    pub distance: f64,
    /// The target as last seen.
    pub seen: AgentSnapshot,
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

impl FollowState {
    pub fn new(target: Arc<str>, seen: AgentSnapshot, distance: f64) -> Self {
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

    /// Whether the target is out of sight. That it is not may be as many as `allowed_approach` ticks old.
    fn is_hidden(
        &mut self,
        context: &TickContext,
        body: &Profile,
        from: DVec3,
        allowed_approach: u64,
    ) -> bool {
        let revision = context.search.world.revision();
        let holds = |look: &Look| {
            look.from == from && look.target == self.seen.at && look.revision == revision
                || !look.is_blocked && context.now < look.tick + allowed_approach
        };
        if let Some(look) = self.last_look.filter(holds) {
            return look.is_blocked;
        }
        let Ok(can_see) = context.search.can_see(body, from, &self.seen) else { return false };
        self.last_look =
            Some(Look { from, target: self.seen.at, revision, tick: context.now, is_blocked: !can_see });
        !can_see
    }
}

impl Agent {
    /// Decides whether to hold or to plan, and gives the speed at which it keeps its distance.
    pub(super) fn follow(&mut self, context: &TickContext) -> f64 {
        let is_aloft = self.is_aloft();
        let Task::Follow(follow) = &mut self.task else { return f64::INFINITY };
        let target = follow.seen;
        let revision = context.search.world.revision();
        let way = target.at - self.stance.at;
        let gap = way.length() - follow.distance;
        let toward = way.xz().normalize_or_zero();
        let receding = target.velocity.as_dvec2().dot(toward).max(0.0);
        let escorts = self.profile.flies && target.is_airborne;

        let closes_in = !escorts
            && self.cursor.as_ref().is_some_and(|cursor| {
                matches!(cursor.stretch.action, Action::Walk | Action::Swim)
                    && cursor.committed_traversal().is_none()
            });
        let most = if closes_in { receding + self.profile.speed_before(0.0, gap) } else { f64::INFINITY };
        let would_rest = closes_in && gap < 0.05 && (receding < STILL || gap < -0.5);
        // Sight matters only where the distance alone would slow or hold it.
        let is_supported =
            most < self.profile.sprint || would_rest || self.cursor.is_none() && gap <= follow.margin;
        let allowed_approach = if would_rest { 0 } else { LOOK_EVERY };
        let is_hidden =
            is_supported && follow.is_hidden(context, &self.profile, self.stance.at, allowed_approach);

        let has_moved = follow.planned_for.is_none_or(|(place, _)| place.distance(target.at) > MOVED);
        let wants_plan = match &self.cursor {
            // A descent is the end of the trip unless the target has left.
            Some(_) if self.phase == Phase::Gliding => has_moved && target.is_airborne,
            Some(_) => has_moved,
            None => {
                let is_apart =
                    gap > follow.margin || is_hidden || escorts && way.y.abs() > 1.0 || is_aloft && !escorts;
                let may_differ =
                    follow.planned_for.is_some_and(|planned| planned.1 != revision || is_aloft != escorts);
                let is_left_behind = gap > RESTART || is_hidden && way.length() > MOVED;
                is_apart && (has_moved || may_differ || follow.is_complete && is_left_behind)
            }
        };
        if wants_plan && context.now >= follow.due {
            (follow.planned_for, follow.due) = (Some((target.at, revision)), context.now + PLAN_EVERY);
            self.path_request = self.path_request.or(Some(PathRequest::New));
        }
        if is_hidden {
            return f64::INFINITY;
        }
        if would_rest {
            follow.planned_for = None;
            follow.come_to_rest();
            (self.cursor, self.path_request) = (None, None);
            self.motion.speed = self.motion.speed.min(self.profile.braking);
        } else if self.cursor.is_none() && is_aloft && toward != DVec2::ZERO {
            self.turn(toward);
        }
        most
    }
}
