//! An order in progress: when it needs a path, how fast it goes, and when it is done.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::{Action, Mode, Waypoint};
use navmesh_world::World;

use super::following::Pursuit;
use super::repair::starting_at;
use super::{Agent, Need, Setting};
use crate::crowd::course::Course;
use crate::crowd::grid::Presence;
use crate::crowd::planning::Plan;
use crate::crowd::profile::Profile;
use crate::crowd::report::AgentEventKind;
use crate::{KeptPath, PathId};

/// A fugitive plans again, at most this many ticks apart, if the threat has moved `THREAT_MOVED`.
const FLEE_EVERY: u64 = 10;
pub(super) const THREAT_MOVED: f64 = 2.0;
/// The ticks after which a cornered agent looks for a way again, and the least that a wanderer lingers.
const PAUSE: u64 = 20;

/// A place, or an agent wherever it is.
#[derive(Clone, Debug)]
pub(in crate::crowd) enum Mark {
    Place(DVec3),
    Agent(Arc<str>),
}

#[derive(Clone)]
pub(in crate::crowd) enum Errand {
    Idle,
    WalkTo {
        to: DVec3,
    },
    Follow(Box<Pursuit>),
    /// A path is fresh until the agent has joined it.
    Along {
        id: PathId,
        path: Box<KeptPath>,
        is_fresh: bool,
    },
    /// `seen` is where the threat was for the last plan. It is cornered from saying so until it finds a way.
    Flee {
        from: Mark,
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

impl Setting<'_> {
    fn presence(&self, id: &str) -> Option<&Presence> {
        self.slots.get(id).map(|&slot| &self.presences[slot])
    }
}

impl Agent {
    pub(super) fn end_errand(&mut self) {
        (self.errand, self.course, self.need) = (Errand::Idle, None, None);
    }

    fn stop(&mut self) {
        self.course = self.course.take().and_then(Course::cut_short);
        (self.errand, self.need) = (Errand::Idle, None);
        self.tell(AgentEventKind::Stopped);
    }

    /// Takes the outcome of its search.
    pub fn adopt(&mut self, plan: Option<Plan>, world: &World, now: u64) {
        let need = self.need.take();
        let Some(Plan { waypoints, mode, lands, is_complete }) = plan else {
            self.course = self.course.take().and_then(Course::cut_short);
            return match &mut self.errand {
                Errand::WalkTo { .. } => self.stop(),
                Errand::Follow(pursuit) => pursuit.is_complete = false,
                Errand::Flee { distance, seen, due, is_cornered, .. } => {
                    *due = now + PAUSE;
                    let is_at_bay = self.course.is_none() && self.stance.at.distance(*seen) < *distance;
                    if is_at_bay && !std::mem::replace(is_cornered, true) {
                        self.tell(AgentEventKind::Stuck);
                    }
                }
                Errand::Wander { due, .. } => *due = now + PAUSE,
                Errand::Idle | Errand::Along { .. } => {}
            };
        };
        let waypoints = starting_at(self.departure(), waypoints, mode);
        let mut course = Course::after(self.course.as_ref(), waypoints, mode, self.profile.radius, world);
        course.lands = lands;
        (self.course, self.trouble.is_lost) = (Some(course), false);
        match &mut self.errand {
            Errand::Follow(pursuit) => pursuit.is_complete = is_complete,
            Errand::Flee { is_cornered, .. } => *is_cornered = false,
            Errand::Idle | Errand::WalkTo { .. } | Errand::Along { .. } | Errand::Wander { .. } => {}
        }
        if need == Some(Need::Detour) {
            self.tell(AgentEventKind::Replanned);
        }
    }

    /// It has come to the last waypoint.
    pub(super) fn finish_course(&mut self) {
        self.course = None;
        if self.need.is_some() {
            return;
        }
        match &mut self.errand {
            Errand::WalkTo { .. } | Errand::Along { is_fresh: false, .. } => {
                self.end_errand();
                self.tell(AgentEventKind::Arrived);
            }
            Errand::Follow(pursuit) => pursuit.come_to_rest(),
            Errand::Wander { due, .. } => *due = u64::MAX,
            Errand::Idle | Errand::Along { .. } | Errand::Flee { .. } => {}
        }
        (self.motion.speed, self.motion.effort) = (0.0, 0.0);
    }

    /// Looks after its errand for a tick.
    pub(super) fn pursue(&mut self, setting: &Setting) -> Pace {
        let (mut most, mut threat) = (f64::INFINITY, None);
        let (at, is_idle) = (self.stance.at, self.course.is_none() && self.need.is_none());
        let mut chase = None;
        match &mut self.errand {
            Errand::Idle => {}
            Errand::WalkTo { to } => {
                let (range, distance) = (self.profile.spec.movement.sprint_range, at.distance(*to));
                chase = (range > 0.0 && distance >= range).then_some((distance, 0.0, true));
            }
            Errand::Follow(pursuit) => match setting.presence(&pursuit.target) {
                Some(target) => {
                    (pursuit.seen, chase) =
                        (*target, Some((at.distance(target.at), pursuit.distance, false)));
                    most = self.follow(setting);
                }
                None => self.stop(),
            },
            Errand::Along { is_fresh: true, .. } => self.join_path(setting.land.world),
            Errand::Along { .. } => {}
            Errand::Flee { from, distance, seen, due, .. } => {
                let danger = match from {
                    Mark::Place(place) => Some(*place),
                    Mark::Agent(id) => setting.presence(id).map(|presence| presence.at),
                };
                match danger {
                    None => self.stop(),
                    Some(danger) if is_idle && at.distance(danger) >= *distance => {
                        self.end_errand();
                        self.tell(AgentEventKind::Arrived);
                    }
                    Some(danger) => {
                        let is_near = at.distance(danger) < *distance;
                        if setting.now >= *due
                            && (is_idle || is_near && danger.distance(*seen) > THREAT_MOVED)
                        {
                            (*seen, *due) = (danger, setting.now + FLEE_EVERY);
                            self.need = self.need.or(Some(Need::Path));
                        }
                        threat = Some(danger.xz());
                        chase = self.course.as_ref().map(|course| (course.remaining(at), 0.0, true));
                    }
                }
            }
            Errand::Wander { due: due @ u64::MAX, .. } => {
                *due =
                    setting.now + PAUSE + crate::crowd::planning::seed(&self.id, setting.now) % (2 * PAUSE);
            }
            Errand::Wander { due, .. } => {
                if is_idle && setting.now >= *due {
                    self.need = Some(Need::Path);
                }
            }
        }
        match chase.filter(|_| self.course.is_some()) {
            Some((distance, hold, is_urgent)) => self.gait.pursue(distance, hold, is_urgent),
            None => self.gait.relax(),
        }
        let Profile { walk, sprint, .. } = *self.profile;
        Pace { speed: walk + (sprint - walk) * self.gait.demand, most, threat }
    }

    /// Steps on to a kept path that is new to it.
    fn join_path(&mut self, world: &World) {
        if self.is_falling() || self.course.as_ref().is_some_and(|course| course.commitment().is_some()) {
            return;
        }
        let from = self.departure();
        let Errand::Along { path, is_fresh, .. } = &mut self.errand else { return };
        let Some(first) = path.waypoints.first() else { return self.stop() };
        let mode = path.options.mode;
        let approach =
            Waypoint::new(first.position, if mode == Mode::Fly { Action::Fly } else { Action::Walk });
        let rest = path.waypoints[1..].iter().cloned();
        let waypoints = [approach.clone(), approach].into_iter().chain(rest).collect();
        let mut course = Course::new(waypoints, mode, self.profile.radius, world);
        course.join(from);
        (self.course, *is_fresh) = (Some(course), false);
    }
}
