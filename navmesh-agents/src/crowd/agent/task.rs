//! A task is an order in progress. It decides when the agent needs a path, how fast it goes, and when it is done.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::{Action, Mode, Waypoint};
use navmesh_world::World;

use super::follow::FollowState;
use super::{Agent, PathRequest};
use crate::crowd::context::TickContext;
use crate::crowd::gait::Chase;
use crate::crowd::path_cursor::PathCursor;
use crate::crowd::planning::{KnownWay, seed};
use crate::crowd::profile::Profile;
use crate::crowd::report::AgentEventKind;
use crate::crowd::snapshot::AgentSnapshot;
use crate::{KeptPath, PathId};

/// A fleeing agent plans again, at least this many ticks apart, if the threat has moved [`THREAT_MOVED`].
const FLEE_EVERY: u64 = 10;
pub(super) const THREAT_MOVED: f64 = 2.0;
/// The ticks after which a cornered agent searches again, and the least that a wanderer lingers.
pub(super) const PAUSE: u64 = 20;

#[derive(Clone)]
pub(in crate::crowd) enum Task {
    Idle,
    WalkTo {
        to: DVec3,
        /// For an order with a destination, the index of `to` among its targets.
        choice: Option<usize>,
        /// The tick from which it has had no way.
        blocked_since: Option<u64>,
    },
    Follow(Box<FollowState>),
    WalkAlong {
        id: PathId,
        path: Box<KeptPath>,
        /// Whether the agent has yet to join this version of the path.
        must_join: bool,
    },
    Flee(FleeState),
    Wander {
        home: DVec3,
        radius: f64,
        pause: WanderPause,
    },
}

/// A place, or an agent wherever it is.
#[derive(Clone, Debug)]
pub(in crate::crowd) enum ThreatSource {
    Place(DVec3),
    Agent(Arc<str>),
}

#[derive(Clone)]
pub(in crate::crowd) struct FleeState {
    pub(super) from: ThreatSource,
    /// How far is far enough.
    pub(super) distance: f64,
    /// Where the threat was for the last plan.
    pub(super) seen: DVec3,
    /// The tick from which it may plan again.
    pub(super) due: u64,
    /// Set from its `stuck` event until it finds a path.
    pub(super) is_cornered: bool,
}

impl FleeState {
    pub fn new(from: ThreatSource, distance: f64, seen: DVec3) -> Self {
        Self { from, distance, seen, due: 0, is_cornered: false }
    }
}

/// How long a wanderer lingers.
#[derive(Clone, Copy)]
pub(in crate::crowd) enum WanderPause {
    /// It has just arrived, and the next tick draws the time.
    Undecided,
    Until(u64),
}

/// How a task wants the agent to move in this tick, in blocks a tick.
pub(super) struct Pace {
    pub speed: f64,
    /// The speed beyond which it would overshoot.
    pub most: f64,
    /// What it is to swerve from.
    pub threat: Option<DVec2>,
}

impl Agent {
    pub(super) fn end_task(&mut self) {
        self.task = Task::Idle;
        self.cursor = None;
        self.path_request = None;
    }

    /// Gives up its path, but for a traversal that it has begun.
    pub(super) fn truncate_path(&mut self) {
        self.cursor = self.cursor.take().and_then(PathCursor::truncated);
    }

    pub(super) fn stop(&mut self) {
        self.truncate_path();
        self.task = Task::Idle;
        self.path_request = None;
        self.emit(AgentEventKind::Stopped);
    }

    fn arrive(&mut self) {
        self.emit(AgentEventKind::Arrived);
        if let (Task::WalkTo { choice, .. }, Some(event)) = (&self.task, self.events.last_mut()) {
            event.target = *choice;
        }
        self.end_task();
    }

    /// Call when it has come to the last waypoint.
    pub(super) fn finish_path(&mut self) {
        // It has outrun its leg, and takes the next in the next tick.
        if self
            .cursor
            .as_ref()
            .and_then(|cursor| cursor.onward.as_ref())
            .is_some_and(|on| !on.rest().is_empty())
        {
            return;
        }
        self.cursor = None;
        if self.path_request.is_some() {
            return;
        }
        match &mut self.task {
            Task::WalkTo { .. } | Task::WalkAlong { must_join: false, .. } => self.arrive(),
            Task::Follow(follow) => follow.come_to_rest(),
            Task::Wander { pause, .. } => *pause = WanderPause::Undecided,
            Task::Idle | Task::WalkAlong { .. } | Task::Flee(_) => {}
        }
        self.motion.halt();
    }

    /// One tick of its task.
    pub(super) fn run_task(&mut self, context: &TickContext, me: &AgentSnapshot) -> Pace {
        let at = self.stance.at;
        let is_idle = !self.is_on_its_way();
        let mut most = f64::INFINITY;
        let mut threat = None;
        let mut chase = None;
        match &mut self.task {
            Task::Idle | Task::WalkAlong { must_join: false, .. } => {}
            Task::WalkTo { to, .. } => {
                let range = self.profile.spec.movement.sprint_range;
                let distance = at.distance(*to);
                chase = (range > 0.0 && distance >= range).then_some(Chase::urgent(distance));
            }
            Task::Follow(follow) => match context.snapshot(&follow.target) {
                Some(target) => {
                    follow.seen = *target;
                    chase = Some(Chase {
                        distance: at.distance(target.at),
                        hold: follow.distance,
                        is_urgent: false,
                    });
                    most = self.follow(context, me);
                }
                None => self.stop(),
            },
            Task::WalkAlong { must_join: true, .. } => self.join_path(context.search.world),
            Task::Flee(_) => {
                threat = self.flee(context);
                chase = threat.and(self.cursor.as_ref()).map(|cursor| Chase::urgent(cursor.remaining(at)));
            }
            Task::Wander { pause, .. } => match *pause {
                WanderPause::Undecided => {
                    *pause =
                        WanderPause::Until(context.now + PAUSE + seed(&self.id, context.now) % (2 * PAUSE));
                }
                WanderPause::Until(due) if is_idle && context.now >= due => {
                    self.path_request = Some(PathRequest::New)
                }
                WanderPause::Until(_) => {}
            },
        }
        match chase.filter(|_| self.cursor.is_some()) {
            Some(chase) => self.gait.pursue(chase),
            None => self.gait.relax(),
        }
        let Profile { walk, sprint, .. } = *self.profile;
        Pace { speed: walk + (sprint - walk) * self.gait.demand, most, threat }
    }

    /// One tick of fleeing. Gives where the threat is, unless the task is over.
    fn flee(&mut self, context: &TickContext) -> Option<DVec2> {
        let is_idle = !self.is_on_its_way();
        let Task::Flee(flee) = &mut self.task else { return None };
        let threat = match &flee.from {
            ThreatSource::Place(place) => Some(*place),
            ThreatSource::Agent(id) => context.snapshot(id).map(|other| other.at),
        };
        let Some(threat) = threat else {
            self.stop();
            return None;
        };
        let is_near = self.stance.at.distance(threat) < flee.distance;
        if is_idle && !is_near {
            self.arrive();
            return None;
        }
        if context.now >= flee.due && (is_idle || is_near && threat.distance(flee.seen) > THREAT_MOVED) {
            flee.seen = threat;
            flee.due = context.now + FLEE_EVERY;
            self.path_request.get_or_insert(PathRequest::New);
        }
        Some(threat.xz())
    }

    /// Gets on to a kept path that is new to it.
    fn join_path(&mut self, world: &World) {
        if self.is_falling() || self.is_committed() {
            return;
        }
        let from = self.departure();
        let Task::WalkAlong { path, must_join, .. } = &mut self.task else { return };
        let Some(first) = path.waypoints.first() else { return self.stop() };
        let mode = path.options.mode;
        // A first stretch of no length, which takes the agent to the path's start.
        let approach =
            Waypoint::new(first.position, if mode == Mode::Fly { Action::Fly } else { Action::Walk });
        let rest = path.waypoints[1..].iter().cloned();
        let waypoints = [approach.clone(), approach].into_iter().chain(rest).collect();
        let mut cursor = PathCursor::new(waypoints, mode, self.profile.radius, world);
        cursor.join(from, world);
        self.known_way = Some(KnownWay { start: cursor.stretch.from, end: cursor.end() });
        self.cursor = Some(cursor);
        *must_join = false;
    }
}
