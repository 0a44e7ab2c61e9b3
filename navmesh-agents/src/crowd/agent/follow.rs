//! The follow task: when to plan, how fast to close in, and when to rest.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::internal::MoveKind;

use super::gather::Circling;
use super::task::Task;
use super::{Agent, PathRequest};
use crate::crowd::context::TickContext;
use crate::crowd::horde::serves;
use crate::crowd::path_cursor::PathCursor;
use crate::crowd::profile::Profile;
use crate::crowd::report::{AgentEventKind, Phase};
use crate::crowd::snapshot::{AgentSnapshot, Gathered};

/// A follower plans this many ticks apart, if its target has moved `MOVED`.
const PLAN_EVERY: u64 = 10;
const MOVED: f64 = 0.5;
/// How much further than its distance the target must be for it to set off once it has reached it.
const RESTART: f64 = 1.5;
/// It brakes for a place this far inside its distance, so that it does come within that.
const INSIDE: f64 = 0.05;
/// A distance at which the bodies would be nearer to touching than this counts as that.
const LEAST_GAP: f64 = 0.15;
/// A shorter path does not end its rest.
const SHUFFLE: f64 = 1.0;
/// A target that recedes by less in a tick is at rest.
const STILL: f64 = 0.02;
/// A target that was in sight is taken to stay so for this many ticks.
const SIGHT_CHECK_EVERY: u64 = 5;

/// The state of following.
#[derive(Clone)]
pub(in crate::crowd) struct FollowState {
    pub target: Arc<str>,
    /// How near it is to keep.
    pub distance: f64,
    /// The target as last seen.
    pub seen: AgentSnapshot,
    /// Where the target was for the last plan, and the world's revision.
    pub(super) planned_for: Option<(DVec3, u64)>,
    /// Whether that plan reaches it.
    is_complete: bool,
    contact: Contact,
    pub(super) rest: Option<Rest>,
    /// Present once it has met those that have gathered.
    pub(super) circling: Option<Circling>,
    /// The tick from which it may plan again.
    due: u64,
    /// How much further than its distance the target must be for the agent to set off.
    margin: f64,
    last_sight_check: Option<SightCheck>,
}

/// How a follower stands to its target. A change to either of the last two is an event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contact {
    Closing,
    Reached,
    Unreachable,
}

/// Where a follower has come to rest.
#[derive(Clone, Copy)]
pub(super) struct Rest {
    /// 0 if it is as near as it is to get; or else it stands behind others.
    pub rank: u16,
    /// Where the target was then.
    pub target_at: DVec3,
}

/// A ray that was cast from a follower to its target.
#[derive(Clone, Copy)]
struct SightCheck {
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
            contact: Contact::Closing,
            rest: None,
            circling: None,
            due: 0,
            margin: 0.0,
            last_sight_check: None,
        }
    }

    /// Makes it plan afresh, as soon as that is due.
    pub(super) fn reconsider(&mut self) {
        self.planned_for = None;
        self.margin = 0.0;
        self.rest = None;
        self.circling = None;
    }

    pub(super) fn come_to_rest(&mut self) {
        self.circling = None;
        self.rest = Some(Rest { rank: 0, target_at: self.seen.at });
    }

    /// What the others would see of it at rest with a rank.
    pub(super) fn gathered(&self, rank: u16) -> Gathered {
        Gathered { target: self.seen.slot, distance: self.distance as f32, rank, has_way: self.is_complete }
    }

    /// Whether the target is out of sight. An answer of "in sight" may be up to `max_age` ticks old.
    fn is_hidden(&mut self, context: &TickContext, body: &Profile, from: DVec3, max_age: u64) -> bool {
        let revision = context.search.world.revision();
        let holds = |check: &SightCheck| {
            check.from == from && check.target == self.seen.at && check.revision == revision
                || !check.is_blocked && context.now < check.tick + max_age
        };
        if let Some(check) = self.last_sight_check.filter(holds) {
            return check.is_blocked;
        }
        let Ok(can_see) = context.search.can_see(body, from, &self.seen) else { return false };
        self.last_sight_check = Some(SightCheck {
            from,
            target: self.seen.at,
            revision,
            tick: context.now,
            is_blocked: !can_see,
        });
        !can_see
    }
}

impl Agent {
    /// Notes how a follower stands to its target, and tells of a change.
    pub(super) fn note_contact(&mut self, contact: Contact) {
        let Task::Follow(follow) = &mut self.task else { return };
        let is_news = std::mem::replace(&mut follow.contact, contact) != contact;
        match contact {
            Contact::Closing => follow.is_complete = true,
            Contact::Unreachable => follow.is_complete = false,
            Contact::Reached => {}
        }
        follow.margin = if contact == Contact::Reached { RESTART } else { 0.0 };
        match contact {
            Contact::Reached if is_news => self.emit(AgentEventKind::Reached),
            Contact::Unreachable if is_news => self.emit(AgentEventKind::Unreachable),
            Contact::Closing | Contact::Reached | Contact::Unreachable => {}
        }
    }

    /// Decides whether to hold or to plan, and gives the speed at which it keeps its distance.
    pub(super) fn follow(&mut self, context: &TickContext, me: &AgentSnapshot) -> f64 {
        let is_aloft = self.is_aloft();
        let Task::Follow(follow) = &mut self.task else { return f64::INFINITY };
        let target = follow.seen;
        let offset = target.at - self.stance.at;
        let gap = offset.length() - follow.distance.max(f64::from(me.radius + target.radius) + LEAST_GAP);
        let toward = offset.xz().normalize_or_zero();
        let receding = target.velocity.as_dvec2().dot(toward).max(0.0);
        // A flyer escorts an airborne target: it keeps station beside it.
        let escorts = self.profile.flies && target.is_airborne;

        let can_pause = match self.cursor.as_ref().map(|cursor| cursor.stretch.kind) {
            Some(MoveKind::Walk | MoveKind::Swim) => {
                self.cursor.as_ref().and_then(PathCursor::committed_traversal).is_none()
            }
            Some(MoveKind::Jump | MoveKind::Climb | MoveKind::Link | MoveKind::Fly) | None => false,
        };
        let closes_in = !escorts && can_pause;
        let most =
            if closes_in { receding + self.profile.speed_before(0.0, gap + INSIDE) } else { f64::INFINITY };
        let would_rest = closes_in && gap <= 0.0 && (receding < STILL || gap < -0.5);
        // Sight matters only where the distance alone would slow or hold it.
        let is_slowed =
            most < self.profile.sprint || would_rest || self.cursor.is_none() && gap <= follow.margin;
        let would_reach = self.cursor.is_none() && gap <= 0.0 && follow.contact != Contact::Reached;
        let max_age = if would_rest || would_reach { 0 } else { SIGHT_CHECK_EVERY };
        let is_hidden = is_slowed && follow.is_hidden(context, &self.profile, self.stance.at, max_age);

        if would_rest && !is_hidden {
            follow.planned_for = None;
            follow.come_to_rest();
            self.cursor = None;
            self.path_request = None;
            self.motion.speed = self.motion.speed.min(self.profile.braking);
            self.note_contact(Contact::Reached);
            return most;
        }
        let is_content = self.request_follow_path(context, me, Sighting { gap, is_hidden, escorts });
        if would_reach && !is_hidden && is_content && self.path_request.is_none() {
            if let Task::Follow(follow) = &mut self.task {
                follow.come_to_rest();
            }
            self.note_contact(Contact::Reached);
        }
        if is_hidden {
            return f64::INFINITY;
        }
        if self.cursor.is_none() && is_aloft && toward != DVec2::ZERO {
            self.turn(toward);
        }
        most
    }

    /// Asks for a path if it needs one and that is due. Says whether it is known to need none.
    fn request_follow_path(&mut self, context: &TickContext, me: &AgentSnapshot, sighting: Sighting) -> bool {
        let is_aloft = self.is_aloft();
        let Task::Follow(follow) = &mut self.task else { return true };
        let Sighting { gap, is_hidden, escorts } = sighting;
        let target = follow.seen;
        let revision = context.search.world.revision();
        let offset = target.at - self.stance.at;
        if let Some(Rest { rank: 1.., target_at }) = follow.rest {
            if target_at.distance(target.at) <= RESTART {
                return true;
            }
            follow.reconsider();
        }
        // A trail goes out of date for all on it at once, so each waits for a tick of its own.
        let is_its_turn = match self.last_trail {
            Some(_) => (context.now + u64::from(me.slot)).is_multiple_of(PLAN_EVERY),
            None => context.now >= follow.due,
        };
        if !is_its_turn && self.cursor.is_some() && follow.rest.is_none() {
            return false;
        }
        let has_moved = follow.planned_for.is_none_or(|(place, _)| place.distance(target.at) > MOVED);
        let wants_plan = match &self.cursor {
            // A descent is the end of the trip unless the target has left.
            Some(_) if self.phase == Phase::Gliding => has_moved && target.is_airborne,
            Some(cursor) => {
                let remaining = cursor.remaining(self.stance.at);
                follow.rest = follow.rest.filter(|_| remaining < SHUFFLE);
                match &cursor.onward {
                    Some(onward) => !serves(&onward.trail, remaining, target.at, context.now, revision),
                    None => has_moved,
                }
            }
            None => {
                let is_apart = gap > follow.margin
                    || is_hidden
                    || escorts && offset.y.abs() > 1.0
                    || is_aloft && !escorts;
                let may_differ = follow
                    .planned_for
                    .is_some_and(|(_, planned_in)| planned_in != revision || is_aloft != escorts);
                let is_left_behind = gap > RESTART || is_hidden && offset.length() > MOVED;
                is_apart && (has_moved || may_differ || follow.is_complete && is_left_behind)
            }
        };
        if wants_plan && is_its_turn {
            follow.planned_for = Some((target.at, revision));
            follow.due = context.now + PLAN_EVERY;
            self.path_request.get_or_insert(PathRequest::New);
        }
        !wants_plan
    }
}

/// What a follower sees of its target in this tick.
#[derive(Clone, Copy)]
struct Sighting {
    /// How much further it is than the follower's distance.
    gap: f64,
    is_hidden: bool,
    /// Whether the follower flies, and the target is airborne.
    escorts: bool,
}
