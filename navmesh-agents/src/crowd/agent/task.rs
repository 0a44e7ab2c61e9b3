//! An order in progress: when it needs a path, how fast it goes, and when it is done.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::{Action, Mode, Waypoint};
use navmesh_world::World;

use super::follow::FollowState;
use super::replan::starting_at;
use super::{Agent, PathRequest, TickContext};
use crate::crowd::path_cursor::PathCursor;
use crate::crowd::planning::Plan;
use crate::crowd::profile::Profile;
use crate::crowd::report::AgentEventKind;
use crate::crowd::spatial_hash::AgentSnapshot;
use crate::{KeptPath, PathId};

/// A fugitive plans again, at most this many ticks apart, if the threat has moved `THREAT_MOVED`.
const FLEE_EVERY: u64 = 10;
pub(super) const THREAT_MOVED: f64 = 2.0;
/// The ticks after which a cornered agent looks for a way again, and the least that a wanderer lingers.
const PAUSE: u64 = 20;

/// A place, or an agent wherever it is.
#[derive(Clone, Debug)]
pub(in crate::crowd) enum ThreatSource {
    Place(DVec3),
    Agent(Arc<str>),
}

#[derive(Clone)]
pub(in crate::crowd) enum Task {
    Idle,
    WalkTo {
        to: DVec3,
    },
    Follow(Box<FollowState>),
    /// A path is fresh until the agent has joined it.
    WalkAlong {
        id: PathId,
        path: Box<KeptPath>,
        is_fresh: bool,
    },
    /// `seen` is where the threat was for the last plan. It is cornered from saying so until it finds a way.
    Flee {
        from: ThreatSource,
        distance: f64,
        seen: DVec3,
        due: u64,
        is_cornered: bool,
    },
    Wander {
        home: DVec3,
        radius: f64,
        due: u64,
    },
}

/// How an errand wants the agent to move in this tick, in blocks a tick.
pub(super) struct Pace {
    pub speed: f64,
    /// The speed beyond which it would overshoot.
    pub most: f64,
    pub threat: Option<DVec2>,
}

impl TickContext<'_> {
    fn snapshot(&self, id: &str) -> Option<&AgentSnapshot> {
        self.slots.get(id).map(|&slot| &self.snapshots[slot])
    }
}

impl Agent {
    pub(super) fn end_task(&mut self) {
        (self.task, self.cursor, self.path_request) = (Task::Idle, None, None);
    }

    fn stop(&mut self) {
        self.cursor = self.cursor.take().and_then(PathCursor::truncated);
        (self.task, self.path_request) = (Task::Idle, None);
        self.emit(AgentEventKind::Stopped);
    }

    /// Takes the outcome of its search.
    pub fn accept_plan(&mut self, plan: Option<Plan>, world: &World, now: u64) {
        let path_request = self.path_request.take();
        let Some(Plan { waypoints, mode, lands, is_complete }) = plan else {
            self.cursor = self.cursor.take().and_then(PathCursor::truncated);
            return match &mut self.task {
                Task::WalkTo { .. } => self.stop(),
                Task::Follow(follow) => follow.is_complete = false,
                Task::Flee { distance, seen, due, is_cornered, .. } => {
                    *due = now + PAUSE;
                    let is_at_bay = self.cursor.is_none() && self.stance.at.distance(*seen) < *distance;
                    if is_at_bay && !std::mem::replace(is_cornered, true) {
                        self.emit(AgentEventKind::Stuck);
                    }
                }
                Task::Wander { due, .. } => *due = now + PAUSE,
                Task::Idle | Task::WalkAlong { .. } => {}
            };
        };
        let waypoints = starting_at(self.departure(), waypoints, mode);
        let mut cursor = PathCursor::after(self.cursor.as_ref(), waypoints, mode, self.profile.radius, world);
        cursor.lands = lands;
        (self.cursor, self.stuck.needs_repair) = (Some(cursor), false);
        match &mut self.task {
            Task::Follow(follow) => follow.is_complete = is_complete,
            Task::Flee { is_cornered, .. } => *is_cornered = false,
            Task::Idle | Task::WalkTo { .. } | Task::WalkAlong { .. } | Task::Wander { .. } => {}
        }
        if path_request == Some(PathRequest::Replan) {
            self.emit(AgentEventKind::Replanned);
        }
    }

    /// It has come to the last waypoint.
    pub(super) fn finish_path(&mut self) {
        self.cursor = None;
        if self.path_request.is_some() {
            return;
        }
        match &mut self.task {
            Task::WalkTo { .. } | Task::WalkAlong { is_fresh: false, .. } => {
                self.end_task();
                self.emit(AgentEventKind::Arrived);
            }
            Task::Follow(follow) => follow.come_to_rest(),
            Task::Wander { due, .. } => *due = u64::MAX,
            Task::Idle | Task::WalkAlong { .. } | Task::Flee { .. } => {}
        }
        (self.motion.speed, self.motion.effort) = (0.0, 0.0);
    }

    /// Looks after its errand for a tick.
    pub(super) fn pursue(&mut self, context: &TickContext) -> Pace {
        let (mut most, mut threat) = (f64::INFINITY, None);
        let (at, is_idle) = (self.stance.at, self.cursor.is_none() && self.path_request.is_none());
        let mut chase = None;
        match &mut self.task {
            Task::Idle => {}
            Task::WalkTo { to } => {
                let (range, distance) = (self.profile.spec.movement.sprint_range, at.distance(*to));
                chase = (range > 0.0 && distance >= range).then_some((distance, 0.0, true));
            }
            Task::Follow(follow) => match context.snapshot(&follow.target) {
                Some(target) => {
                    (follow.seen, chase) = (*target, Some((at.distance(target.at), follow.distance, false)));
                    most = self.follow(context);
                }
                None => self.stop(),
            },
            Task::WalkAlong { is_fresh: true, .. } => self.join_path(context.search.world),
            Task::WalkAlong { .. } => {}
            Task::Flee { from, distance, seen, due, .. } => {
                let danger = match from {
                    ThreatSource::Place(place) => Some(*place),
                    ThreatSource::Agent(id) => context.snapshot(id).map(|snapshot| snapshot.at),
                };
                match danger {
                    None => self.stop(),
                    Some(danger) if is_idle && at.distance(danger) >= *distance => {
                        self.end_task();
                        self.emit(AgentEventKind::Arrived);
                    }
                    Some(danger) => {
                        let is_near = at.distance(danger) < *distance;
                        if context.now >= *due
                            && (is_idle || is_near && danger.distance(*seen) > THREAT_MOVED)
                        {
                            (*seen, *due) = (danger, context.now + FLEE_EVERY);
                            self.path_request = self.path_request.or(Some(PathRequest::New));
                        }
                        threat = Some(danger.xz());
                        chase = self.cursor.as_ref().map(|cursor| (cursor.remaining(at), 0.0, true));
                    }
                }
            }
            Task::Wander { due: due @ u64::MAX, .. } => {
                *due =
                    context.now + PAUSE + crate::crowd::planning::seed(&self.id, context.now) % (2 * PAUSE);
            }
            Task::Wander { due, .. } => {
                if is_idle && context.now >= *due {
                    self.path_request = Some(PathRequest::New);
                }
            }
        }
        match chase.filter(|_| self.cursor.is_some()) {
            Some((distance, hold, is_urgent)) => self.gait.pursue(distance, hold, is_urgent),
            None => self.gait.relax(),
        }
        let Profile { walk, sprint, .. } = *self.profile;
        Pace { speed: walk + (sprint - walk) * self.gait.demand, most, threat }
    }

    /// Steps on to a kept path that is new to it.
    fn join_path(&mut self, world: &World) {
        if self.is_falling()
            || self.cursor.as_ref().is_some_and(|cursor| cursor.committed_traversal().is_some())
        {
            return;
        }
        let from = self.departure();
        let Task::WalkAlong { path, is_fresh, .. } = &mut self.task else { return };
        let Some(first) = path.waypoints.first() else { return self.stop() };
        let mode = path.options.mode;
        let approach =
            Waypoint::new(first.position, if mode == Mode::Fly { Action::Fly } else { Action::Walk });
        let rest = path.waypoints[1..].iter().cloned();
        let waypoints = [approach.clone(), approach].into_iter().chain(rest).collect();
        let mut cursor = PathCursor::new(waypoints, mode, self.profile.radius, world);
        cursor.join(from);
        (self.cursor, *is_fresh) = (Some(cursor), false);
    }
}
