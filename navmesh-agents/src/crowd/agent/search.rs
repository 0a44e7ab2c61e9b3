//! An agent's requests for a path: it joins a trail of its horde or searches, and takes what comes of that.

use glam::DVec3;
use navmesh_query::{Mode, QueryError};
use navmesh_world::World;

use super::follow::Contact;
use super::replan::starting_at;
use super::task::{PAUSE, Task, WanderPause};
use super::{Agent, PathRequest};
use crate::crowd::context::{SearchContext, TickContext};
use crate::crowd::controller::holds_water;
use crate::crowd::horde::{Horde, Hordes, Joiner, Medium, SPACING, Target, ticks_to_search};
use crate::crowd::order::Order;
use crate::crowd::path_cursor::{Origin, PathCursor};
use crate::crowd::planning::{KnownWay, Plan, Planner, seed};
use crate::crowd::profile::Profile;
use crate::crowd::report::{AgentEventKind, Phase};

/// A blocked way is waited for this many ticks, and searched again this often meanwhile.
const BLOCKED_TICKS: u64 = 40;
const RETRY_EVERY: u8 = 10;
/// It keeps exactly to a way back for as long as it takes to walk this far for each of its waypoints.
const STRICT_RUN: f64 = 0.75;

/// What came of a queued request.
pub(in crate::crowd) struct Searched {
    /// `None` if there is no way.
    pub plan: Result<Option<Plan>, QueryError>,
    pub source: PlanSource,
    /// The work that it took.
    pub steps: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::crowd) enum PlanSource {
    /// A search of an agent that is in no horde.
    Alone,
    /// A search that is to become a trail.
    ForHorde,
    Joined,
}

impl Agent {
    /// A planner for searches that start where its next path does.
    pub fn planner<'a>(&self, search: SearchContext<'a>, body: &'a Profile) -> Planner<'a> {
        let from = if self.is_falling() { self.landing_place(search.world) } else { self.departure() };
        let mut planner = Planner::new(search, body, from, self.departs_aloft());
        // A game moves a body by rules of its own.
        let walks =
            self.reported.is_none() && !body.flies && !(body.swims && holds_water(search.world, from));
        planner.known_way = walks.then(|| self.known_way.unwrap_or(KnownWay::at(from)));
        planner
    }

    /// What it may have in common with others, and where that is.
    pub fn horde_target(&self) -> Option<(Target, DVec3)> {
        match &self.task {
            Task::Follow(follow) => Some((Target::Agent(follow.target.clone()), follow.seen.at)),
            Task::WalkTo { to, choice: None, .. } => {
                Some((Target::Place(to.to_array().map(f64::to_bits)), *to))
            }
            Task::Idle
            | Task::WalkTo { .. }
            | Task::WalkAlong { .. }
            | Task::Flee(_)
            | Task::Wander { .. } => None,
        }
    }

    /// Its horde, if it has one, and what that needs to know of it.
    fn horde<'a>(&self, hordes: &'a Hordes, now: u64) -> Option<(&'a Horde, Joiner)> {
        let (target, goal) =
            (!hordes.is_empty() && !self.stuck.must_search()).then(|| self.horde_target())??;
        let horde = hordes.get(target, &self.profile)?;
        let from = self.departure();
        let spec = &self.profile.spec;
        let takes_off = spec.options.mode == Mode::Fly
            || self.profile.flies && from.distance(goal) > spec.movement.takeoff_range;
        let medium = match self.phase {
            _ if takes_off || self.departs_aloft() => Medium::Air,
            Phase::Swimming => Medium::Water,
            _ => Medium::Ground,
        };
        let shuns_last = self.path_request == Some(PathRequest::Replan) && self.cursor.is_none();
        Some((horde, Joiner { from, medium, goal, last: self.last_trail, shuns_last, now }))
    }

    /// A plan that leads on to a trail of its horde, if one is near.
    pub(super) fn join_horde(&self, context: &TickContext) -> Option<Plan> {
        let (horde, joiner) = self.horde(context.hordes, context.now)?;
        horde.join(context.search, &joiner, &mut 0).ok()?
    }

    /// Meets its request with a trail of its horde, or else holds that back until the horde next searches.
    pub(super) fn ask_horde(&mut self, context: &TickContext) {
        if let plan @ Some(_) = self.join_horde(context) {
            self.accept_plan(plan, context.search.world, context.now);
        } else if self.last_trail.is_some() {
            // The queue runs in the tick after it is joined.
            self.search_delay = ticks_to_search(context.now + 1) as u8;
        }
    }

    /// Finds the path that its task needs.
    pub fn search(&self, search: SearchContext, hordes: &Hordes, now: u64) -> Searched {
        let mut planner = self.planner(search, &self.profile);
        let mut source = PlanSource::Alone;
        if let Some((horde, joiner)) = self.horde(hordes, now) {
            let joiner = Joiner { from: planner.from, ..joiner };
            if let Ok(plan @ Some(_)) = horde.join(search, &joiner, &mut planner.steps) {
                return Searched { plan: Ok(plan), source: PlanSource::Joined, steps: planner.steps };
            }
            planner.spacing = SPACING;
            source = PlanSource::ForHorde;
        }
        let attempt = |planner: &mut Planner| match (&self.task, self.order.as_deref()) {
            (Task::Idle | Task::WalkAlong { .. }, _) => Ok(None),
            (Task::WalkTo { .. }, Some(Order::WalkToAny(destination))) => planner.walk_to_any(destination),
            (Task::WalkTo { to, .. }, _) => planner.walk_to(*to),
            (Task::Follow(follow), _) => planner.follow(&follow.seen, follow.distance),
            (Task::Flee(flee), _) => planner.flee(flee.seen, flee.distance, seed(&self.id, now)),
            (Task::Wander { home, radius, .. }, _) => planner.wander(*home, *radius, seed(&self.id, now)),
        };
        // One that chooses its own goal would find one on an islet, too.
        let roams = matches!(self.task, Task::Flee(_) | Task::Wander { .. });
        let plan = planner.plan(attempt, |plan| plan.is_complete && !roams);
        if matches!(&plan, Ok(Some(plan)) if plan.way_back > 0) {
            source = PlanSource::Alone;
        }
        Searched { plan, source, steps: planner.steps }
    }

    /// Takes the outcome of its search.
    pub fn accept_plan(&mut self, plan: Option<Plan>, world: &World, now: u64) {
        let request = self.path_request.take();
        let Some(plan) = plan else { return self.accept_no_path(now) };
        match &mut self.task {
            Task::Follow(follow) => {
                if let Some(Origin { goal, revision, .. }) =
                    plan.onward.as_ref().map(|onward| onward.trail.origin)
                {
                    follow.planned_for = Some((goal, revision));
                    self.stuck.forget_setbacks();
                }
                self.note_contact(if plan.is_complete { Contact::Closing } else { Contact::Unreachable });
            }
            Task::WalkTo { to, choice, blocked_since } => {
                *blocked_since = None;
                if let Some(Order::WalkToAny(destination)) = self.order.as_deref() {
                    *choice = Some(plan.target);
                    *to = destination.to[plan.target].into();
                }
            }
            Task::Flee(flee) => flee.is_cornered = false,
            Task::Idle | Task::WalkAlong { .. } | Task::Wander { .. } => {}
        }
        self.take_path(plan, world, now);
        self.stuck.remaining_at_anchor = None;
        if request == Some(PathRequest::Replan) {
            self.emit(AgentEventKind::Replanned);
        }
    }

    /// Sets out along a plan, once it has finished the traversal that it is in.
    pub(super) fn take_path(&mut self, plan: Plan, world: &World, now: u64) {
        self.keep_to_way_back(&plan);
        // Neither a way back nor the line on to a trail is known to be on the navmesh.
        let first = if plan.onward.is_some() { plan.waypoints.len() - 1 } else { plan.way_back };
        let start = plan.waypoints[first].position.into();
        let Plan { waypoints, mode, lands, onward, .. } = plan;
        let waypoints = starting_at(self.departure(), waypoints, mode);
        let mut cursor = PathCursor::after(self.cursor.as_ref(), waypoints, mode, self.profile.radius, world);
        cursor.lands = lands && onward.as_ref().is_none_or(|onward| onward.rest().is_empty());
        self.last_trail = onward.as_ref().map(|onward| onward.trail.origin);
        self.lead_checked = now;
        cursor.onward = onward;
        cursor.extend_leg(world);
        self.known_way = Some(KnownWay { start, end: cursor.end() });
        self.cursor = Some(cursor);
        self.stuck.needs_repair = false;
    }

    /// Keeps it from cutting the corners of a plan's way back, if that has one.
    pub(super) fn keep_to_way_back(&mut self, plan: &Plan) {
        let ticks = (plan.way_back as f64 * STRICT_RUN / self.profile.walk).ceil() as u32;
        self.stuck.strict_ticks = self.stuck.strict_ticks.max(ticks);
    }

    fn accept_no_path(&mut self, now: u64) {
        self.truncate_path();
        // The search has looked for a way back, and the next need not.
        self.known_way = None;
        match &mut self.task {
            Task::WalkTo { blocked_since, .. } => {
                if now >= *blocked_since.get_or_insert(now) + BLOCKED_TICKS {
                    return self.stop();
                }
                self.path_request = Some(PathRequest::Replan);
                self.search_delay = RETRY_EVERY;
            }
            Task::Follow(_) => self.note_contact(Contact::Unreachable),
            Task::Flee(flee) => {
                flee.due = now + PAUSE;
                let is_trapped = self.cursor.is_none() && self.stance.at.distance(flee.seen) < flee.distance;
                if is_trapped && !std::mem::replace(&mut flee.is_cornered, true) {
                    self.emit(AgentEventKind::Stuck);
                }
            }
            Task::Wander { pause, .. } => *pause = WanderPause::Until(now + PAUSE),
            Task::Idle | Task::WalkAlong { .. } => {}
        }
    }
}
