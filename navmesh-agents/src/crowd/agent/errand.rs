//! An order in progress: when it needs a path, how fast it goes, and when it is done.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::{Action, Mode, Waypoint};
use navmesh_world::World;

use super::repair::{Trouble, starting_at};
use super::{Agent, Need, Setting};
use crate::crowd::course::Course;
use crate::crowd::grid::Presence;
use crate::crowd::planning::Plan;
use crate::crowd::profile::Profile;
use crate::crowd::report::{AgentEventKind, Phase};
use crate::{KeptPath, PathId};

/// A follower plans this many ticks apart, if its target has moved `MOVED`.
const FOLLOW_EVERY: u64 = 10;
const MOVED: f64 = 0.5;
/// A follower at rest sets off once its target is this much further than its distance.
const RESTART: f64 = 1.5;
/// A target that recedes by less in a tick is at rest.
const STILL: f64 = 0.02;
/// The ticks after which a cornered agent looks for a way again, and the least that a wanderer lingers.
const PAUSE: u64 = 20;

/// A place, or an agent wherever it is.
#[derive(Clone, Debug)]
pub(in crate::crowd) enum Mark {
    Place(DVec3),
    Agent(Arc<str>),
}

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
    is_complete: bool,
    due: u64,
    /// How much further than its distance the target must be for the agent to set off.
    margin: f64,
}

impl Pursuit {
    pub fn new(target: Arc<str>, distance: f64) -> Self {
        let seen = Presence::default();
        Self { target, distance, seen, planned_for: None, is_complete: true, due: 0, margin: 0.1 }
    }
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
    /// `seen` is where the threat was for the last plan.
    Flee {
        from: Mark,
        distance: f64,
        seen: DVec3,
        due: u64,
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
    /// Takes an order. A jump, a climb or a link that it has begun is finished first.
    pub fn take_on(&mut self, errand: Errand, profile: Arc<Profile>) {
        self.wear(profile);
        self.course = self.course.take().and_then(Course::cut_short);
        self.need = matches!(errand, Errand::WalkTo { .. } | Errand::Flee { .. }).then_some(Need::Path);
        self.trouble = Trouble::default();
        self.errand = errand;
    }

    /// Goes on with another agent's order, as a new body in a new place.
    pub fn inherit(&mut self, old: Self) {
        (self.errand, self.is_queued, self.motion.facing) = (old.errand, old.is_queued, old.motion.facing);
        if old.course.is_some() || old.need.is_some() {
            self.lose_course();
        }
    }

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
                Errand::Flee { due, .. } | Errand::Wander { due, .. } => *due = now + PAUSE,
                Errand::Idle | Errand::Along { .. } => {}
            };
        };
        let mut waypoints = starting_at(self.departure(), waypoints, mode);
        let commitment =
            self.course.as_ref().and_then(|course| Some((course.commitment()?, course.is_under_way)));
        if let Some((rest, _)) = commitment {
            waypoints.splice(..1, rest.iter().cloned());
        }
        let mut course = Course::new(waypoints, mode, self.profile.radius, world);
        (course.lands, course.is_under_way) = (lands, commitment.is_some_and(|commitment| commitment.1));
        (self.course, self.trouble.is_lost) = (Some(course), false);
        if let Errand::Follow(pursuit) = &mut self.errand {
            pursuit.is_complete = is_complete;
        }
        if need == Some(Need::Detour) {
            self.tell(AgentEventKind::Replanned);
        }
    }

    /// It has come to the last waypoint.
    pub(super) fn finish_course(&mut self) {
        if self.course.take().is_some_and(|course| course.lands) {
            self.motion.aloft = None;
        }
        if self.need.is_some() {
            return;
        }
        match &mut self.errand {
            Errand::WalkTo { .. } | Errand::Along { is_fresh: false, .. } => {
                self.end_errand();
                self.tell(AgentEventKind::Arrived);
            }
            Errand::Follow(pursuit) => pursuit.margin = RESTART,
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
            Errand::Flee { from, distance, seen, due } => {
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
                        if setting.now >= *due && (is_idle || is_near && danger.distance(*seen) > 2.0) {
                            (*seen, *due) = (danger, setting.now + FOLLOW_EVERY);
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

    /// Decides whether to hold or to plan, and gives the speed at which it keeps its distance.
    fn follow(&mut self, setting: &Setting) -> f64 {
        let is_aloft = self.is_aloft();
        let Errand::Follow(pursuit) = &mut self.errand else { return f64::INFINITY };
        let (target, revision) = (pursuit.seen, setting.land.world.revision());
        let way = target.at - self.stance.at;
        let (gap, toward) = (way.length() - pursuit.distance, way.xz().normalize_or_zero());
        let receding = target.velocity.as_dvec2().dot(toward).max(0.0);
        let escorts = self.profile.flies && target.is_airborne;
        let is_due = setting.now >= pursuit.due;
        let has_moved = pursuit.planned_for.is_none_or(|(place, _)| place.distance(target.at) > MOVED);
        let (mut most, plans) = (
            f64::INFINITY,
            match &self.course {
                // A descent is finished unless the target has left.
                Some(_) if self.phase == Phase::Gliding => is_due && has_moved && target.is_airborne,
                Some(_) => is_due && has_moved,
                None => {
                    let is_apart =
                        gap > pursuit.margin || escorts && way.y.abs() > 1.0 || is_aloft && !escorts;
                    let may_differ = pursuit
                        .planned_for
                        .is_some_and(|planned| planned.1 != revision || is_aloft != escorts);
                    is_apart && is_due && (has_moved || may_differ || pursuit.is_complete && gap > RESTART)
                }
            },
        );
        if plans {
            (pursuit.planned_for, pursuit.due) = (Some((target.at, revision)), setting.now + FOLLOW_EVERY);
            self.need = self.need.or(Some(Need::Path));
        }
        match self.course.as_ref().map(|course| course.stretch.action) {
            Some(Action::Walk | Action::Swim) if !escorts => {
                most = receding + self.profile.speed_before(0.0, gap);
                if gap < 0.05
                    && (receding < STILL || gap < -0.5)
                    && self.course.as_ref().is_some_and(|course| course.commitment().is_none())
                {
                    (pursuit.planned_for, pursuit.margin) = (None, RESTART);
                    (self.course, self.need) = (None, None);
                    self.motion.speed = self.motion.speed.min(self.profile.braking);
                }
            }
            None if is_aloft && toward != DVec2::ZERO => drop(self.turn(toward)),
            _ => {}
        }
        most
    }

    /// Steps on to a kept path that is new to it.
    fn join_path(&mut self, world: &World) {
        let Errand::Along { path, is_fresh, .. } = &mut self.errand else { return };
        if self.course.as_ref().is_some_and(|course| course.commitment().is_some()) {
            return;
        }
        let Some(first) = path.waypoints.first() else { return self.stop() };
        let mode = path.options.mode;
        let approach =
            Waypoint::new(first.position, if mode == Mode::Fly { Action::Fly } else { Action::Walk });
        let rest = path.waypoints[1..].iter().cloned();
        let waypoints = [approach.clone(), approach].into_iter().chain(rest).collect();
        let mut course = Course::new(waypoints, mode, self.profile.radius, world);
        course.join(self.stance.at);
        (self.course, *is_fresh) = (Some(course), false);
    }
}
