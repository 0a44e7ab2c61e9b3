//! One agent, and its part of a tick. It reads the others only through their [`AgentSnapshot`].

mod doors;
mod fall;
mod follow;
mod reassign;
mod replan;
mod task;
mod traverse;
mod walk;

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_query::{Action, Limits, Mode, Navigator, Options, Pathfinder, QueryError};
use navmesh_world::World;
use rustc_hash::FxHashMap;

pub(super) use follow::FollowState;
pub(super) use task::{Task, ThreatSource};

use super::controller::{ColliderCache, MAX_DEPENETRATION, Stance};
use super::gait::GaitSolver;
use super::order::Order;
use super::path_cursor::PathCursor;
use super::profile::{Profile, TICKS_A_SECOND};
use super::report::{AgentEvent, AgentEventKind, AgentState, Phase};
use super::spatial_hash::{AgentSnapshot, SpatialHash};

/// Minecraft's, in blocks and ticks.
const GRAVITY: f64 = 0.08;
const FASTEST_FALL: f64 = 3.9;
/// A body is airborne this far above a floor: higher than any jump takes it.
pub(super) const AIRBORNE: f64 = 1.5;
/// A game may keep a standing body this far above its floor.
const RESTING: f64 = 0.03;
const TAKEOFF_TICKS: u32 = 10;
/// The weight of a new sample of a reported agent's velocity, and the step beyond which it was teleported.
const VELOCITY_FILTER: f64 = 0.35;
const TELEPORT: f64 = 8.0;
/// The height of the eyes, as a share of the body's.
const EYES: f64 = 0.9;

/// The world of a call, and the means to search it.
#[derive(Clone, Copy)]
pub(super) struct SearchContext<'a> {
    pub world: &'a World,
    pub navigator: &'a Navigator,
    pub limits: &'a Limits,
}

impl SearchContext<'_> {
    pub fn pathfinder(&self, body: &Profile, mode: Mode) -> Result<Pathfinder, QueryError> {
        self.navigator.pathfinder(self.world, &body.options(mode), self.limits.clone())
    }

    /// Whether a body at `from` can look another in the eye.
    pub fn can_see(&self, body: &Profile, from: DVec3, other: &AgentSnapshot) -> Result<bool, QueryError> {
        let eyes = from + DVec3::Y * EYES * body.height;
        let other_eyes = other.at + DVec3::Y * EYES * f64::from(other.height);
        // Not the body's own options: a shut door hides what is behind it, even from one who could open it.
        let mut pathfinder =
            self.navigator.pathfinder(self.world, &Options::default(), self.limits.clone())?;
        Ok(pathfinder.line_of_sight(eyes.into(), other_eyes.into())?.hit.is_none())
    }
}

/// All that an agent may read in a tick.
pub(super) struct TickContext<'a> {
    pub search: SearchContext<'a>,
    pub now: u64,
    pub slots: &'a FxHashMap<Arc<str>, usize>,
    pub snapshots: &'a [AgentSnapshot],
    pub spatial_hash: &'a SpatialHash,
    pub group_hash: &'a SpatialHash,
}

/// Why an agent waits for a path search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PathRequest {
    New,
    /// It had one, which failed.
    Replan,
}

/// What moves it, in blocks and ticks.
#[derive(Default)]
struct Motion {
    /// `None` until it first moves, when it need not turn.
    facing: Option<DVec2>,
    /// The speed that its legs try for, and the one that it has.
    effort: f64,
    speed: f64,
    rise: f64,
    /// The rise of the last few blocks over their run.
    grade: f64,
    /// How it moved, or is to be moved, in the last tick.
    step: DVec3,
    /// How others see it move.
    observed_velocity: DVec2,
    jumps: bool,
    /// The ticks since it took off.
    ticks_aloft: Option<u32>,
}

pub(super) struct Agent {
    pub id: Arc<str>,
    pub own_profile: Arc<Profile>,
    /// That of its order.
    pub profile: Arc<Profile>,
    pub stance: Stance,
    /// Where the game has it during this call. Its stance is then only a sketch of the next tick.
    pub reported: Option<DVec3>,
    position: DVec3,
    motion: Motion,
    colliders: ColliderCache,
    is_settled: bool,
    is_buried: bool,
    /// The last that it took, as it was given.
    order: Option<Box<Order>>,
    pub task: Task,
    pub cursor: Option<PathCursor>,
    pub path_request: Option<PathRequest>,
    pub is_queued: bool,
    stuck: replan::StuckState,
    gait: GaitSolver,
    phase: Phase,
    fall: fall::Fall,
    /// The shut leaves and gates that it has told of and not yet left behind.
    doors: Vec<IVec3>,
    pub events: Vec<AgentEvent>,
}

impl Agent {
    pub fn new(id: Arc<str>, at: DVec3, profile: Arc<Profile>) -> Self {
        Self {
            id,
            own_profile: profile.clone(),
            stance: Stance { at, floor: f64::NEG_INFINITY, last_floor: at.y },
            reported: None,
            position: at,
            // A flyer that is put in the air stays there; one that is put on a floor has landed at once.
            motion: Motion { ticks_aloft: profile.flies.then_some(TAKEOFF_TICKS), ..Motion::default() },
            profile,
            colliders: ColliderCache::default(),
            is_settled: false,
            is_buried: false,
            order: None,
            task: Task::Idle,
            cursor: None,
            path_request: None,
            is_queued: false,
            stuck: replan::StuckState::default(),
            gait: GaitSolver::new(),
            phase: Phase::Ground,
            fall: fall::Fall::from_height(at.y),
            doors: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn state(&self) -> AgentState<'_> {
        AgentState {
            id: &self.id,
            position: self.position.into(),
            velocity: (self.motion.step * TICKS_A_SECOND).into(),
            yaw: self.motion.facing.map_or(0.0, |facing| (0.0 - facing.x).atan2(facing.y).to_degrees()),
            jump: self.motion.jumps,
            walking: self.cursor.is_some() || self.path_request.is_some(),
            gait: self.gait.gait,
            phase: self.phase,
        }
    }

    pub fn is_aloft(&self) -> bool {
        self.motion.ticks_aloft.is_some()
    }

    /// Whether its next path starts in flight.
    pub fn departs_aloft(&self) -> bool {
        self.is_aloft() && !self.cursor.as_ref().is_some_and(PathCursor::is_descending)
    }

    /// Where its next path starts, unless it [is falling](Self::is_falling).
    pub fn departure(&self) -> DVec3 {
        match self.cursor.as_ref().and_then(PathCursor::committed_traversal) {
            Some([.., end]) => end.position.into(),
            _ if self.is_aloft() || self.phase == Phase::Swimming => self.stance.at,
            _ => self.stance.ground_point(),
        }
    }

    /// Whether a search is to be queued. One in free fall waits until it knows where it will land.
    pub fn wants_search(&self) -> bool {
        self.path_request.is_some() && !self.is_queued && !(self.cursor.is_none() && self.is_falling())
    }

    fn emit(&mut self, kind: AgentEventKind) {
        self.emit_at(kind, self.reported.unwrap_or(self.stance.at), None);
    }

    fn emit_at(&mut self, kind: AgentEventKind, position: DVec3, label: Option<Arc<str>>) {
        self.events.push(AgentEvent { kind, agent: self.id.clone(), position: position.into(), label });
    }

    /// Takes the game's word for where it is, `ticks` after the last.
    pub fn report(&mut self, at: DVec3, ticks: u32) {
        let moved = (at - self.position).xz();
        self.motion.observed_velocity = match moved.length() < TELEPORT {
            true => self.motion.observed_velocity.lerp(moved / f64::from(ticks.max(1)), VELOCITY_FILTER),
            false => DVec2::ZERO,
        };
        let longest_fall = FASTEST_FALL * f64::from(ticks.max(1));
        if moved.length() >= TELEPORT || (at.y - self.position.y).abs() > longest_fall + AIRBORNE {
            self.fall = fall::Fall::from_height(at.y);
        }
        (self.reported, self.position) = (Some(at), at);
    }

    /// Finds its feet before a tick. `is_edited` says that the world may have changed since the last.
    pub fn observe(&mut self, world: &World, is_edited: bool, slot: usize) -> AgentSnapshot {
        if is_edited && self.colliders.is_stale(world) {
            self.colliders.forget();
            self.is_settled = false;
        }
        if !self.is_settled || self.reported.is_some() {
            self.stance.at = self.position;
            self.settle(world);
        }
        AgentSnapshot {
            at: self.position,
            velocity: self.motion.observed_velocity.as_vec2(),
            desired_heading: self
                .cursor
                .as_ref()
                .map_or(DVec2::ZERO, |cursor| cursor.stretch.heading)
                .as_vec2(),
            radius: self.profile.radius as f32,
            height: self.profile.height as f32,
            group: self.profile.group,
            slot: slot as u32,
            is_airborne: self.stance.at.y - self.stance.floor > AIRBORNE
                && self.phase != Phase::Swimming
                && (self.is_aloft() || self.reported.is_some() && self.cursor.is_none()),
        }
    }

    /// Frees the body if it is inside something, and finds the floor under it.
    fn settle(&mut self, world: &World) {
        let (at, was_buried) = (self.stance.at, self.is_buried);
        self.is_buried = false;
        if !self.colliders.controller(world, &self.profile, at, at).fits(at) {
            let depenetrate = self
                .colliders
                .controller(world, &self.profile, at - MAX_DEPENETRATION, at + MAX_DEPENETRATION)
                .depenetrate(at);
            (self.stance.at, self.is_buried) = (depenetrate.unwrap_or(at), depenetrate.is_none());
        }
        self.find_floor(world);
        self.is_settled = true;
        if self.reported.is_some() && self.stance.at.y - self.stance.floor < RESTING {
            (self.stance.at.y, self.stance.last_floor, self.motion.rise) =
                (self.stance.floor, self.stance.floor, 0.0);
        }
        if self.stance.is_grounded() && self.cursor.as_ref().is_none_or(|cursor| cursor.mode != Mode::Fly) {
            self.motion.ticks_aloft = None;
        }
        if self.cursor.is_none() && !self.stance.is_grounded() {
            if self.is_afloat(world) && !self.is_aloft() {
                self.phase = Phase::Swimming;
            } else if self.reported.is_some()
                && self.profile.flies
                && self.stance.at.y - self.stance.floor > AIRBORNE
            {
                // The game has flown it there.
                self.motion.ticks_aloft = self.motion.ticks_aloft.or(Some(TAKEOFF_TICKS));
            }
        }
        if self.is_buried && !was_buried {
            self.give_up();
        }
    }

    fn find_floor(&mut self, world: &World) {
        let at = self.stance.at;
        self.stance.floor = self.colliders.controller(world, &self.profile, at, at).floor_under(at);
        // It may have been told to jump from here, with no report since.
        let is_taking_off = self.motion.jumps && self.reported.is_none();
        if self.stance.is_grounded() && !is_taking_off {
            (self.stance.last_floor, self.motion.rise) = (self.stance.floor, 0.0);
        }
    }

    pub fn tick(&mut self, context: &TickContext, me: &AgentSnapshot) {
        let world = context.search.world;
        let start = self.stance;
        let mut action = None;
        self.motion.jumps = false;
        let mut held_back = DVec2::ZERO;
        if self.is_buried {
            self.lie_buried();
        } else {
            self.maintain_path(context, me);
            let pace = self.pursue(context);
            action = self.cursor.as_ref().map(|cursor| cursor.stretch.action);
            match action {
                None => self.rest(context, me),
                Some(Action::Walk) => {
                    self.motion.ticks_aloft = None;
                    held_back = self.walk(context, me, &pace);
                    self.fall(world);
                }
                Some(_) if !self.may_take_off(context) => self.wait(world),
                Some(Action::Jump) => self.jump_gap(world),
                Some(action) => self.move_in_3d(context, me, action, &pace),
            }
            self.detect_stuck(context.now, &pace);
        }
        self.detect_long_fall(world, start, action);
        if self.profile.spec.options.can_open_doors {
            self.announce_doors(world, action.map(|_| start.at));
        }
        self.motion.step = self.stance.at - start.at;
        if self.reported.is_some() {
            // The game's body must lean on a step to get on to it.
            self.motion.step += DVec3::new(held_back.x, 0.0, held_back.y);
            self.is_settled = false;
        } else {
            (self.position, self.motion.observed_velocity) = (self.stance.at, self.motion.step.xz());
        }
        self.gait.update_gait(self.cursor.is_some());
        self.update_phase(world);
    }

    fn update_phase(&mut self, world: &World) {
        let stretch = self.cursor.as_ref().map(|cursor| (cursor.stretch.action, cursor.is_descending()));
        self.motion.ticks_aloft = self.motion.ticks_aloft.map(|ticks| ticks.saturating_add(1));
        self.phase = match (stretch, self.motion.ticks_aloft) {
            (Some((Action::Swim, _)), _) => Phase::Swimming,
            (Some((Action::Fly, true)), Some(_)) => Phase::Gliding,
            (Some((Action::Fly, _)), Some(..=TAKEOFF_TICKS)) => Phase::TakingOff,
            (Some((Action::Fly, _)), Some(_)) => Phase::Flying,
            (None, Some(_)) => Phase::Hovering,
            (None, None) if self.is_afloat(world) => Phase::Swimming,
            _ => Phase::Ground,
        };
    }

    fn is_afloat(&mut self, world: &World) -> bool {
        let at = self.stance.at;
        self.profile.swims
            && !self.stance.is_grounded()
            && self.colliders.controller(world, &self.profile, at, at).is_wet(at)
    }

    /// Turns towards a direction by no more than the limit, and gives the new facing.
    fn turn(&mut self, toward: DVec2) -> DVec2 {
        let (facing, limit) = (self.motion.facing.unwrap_or(toward), self.profile.turn);
        let turned = match facing.dot(toward) >= limit.x {
            true => toward,
            false => facing.rotate(limit.with_y(limit.y.copysign(facing.perp_dot(toward)))),
        };
        *self.motion.facing.insert(turned)
    }

    /// Lets its speed follow its effort, and that follow `wanted`; but it is never quicker than `most`.
    fn accelerate(&mut self, wanted: f64, most: f64, scale: f64) -> f64 {
        let (movement, motion) = (&self.profile.spec.movement, &mut self.motion);
        motion.effort +=
            (wanted - motion.effort).clamp(-movement.deceleration * scale, movement.acceleration * scale);
        motion.speed = (motion.effort + (motion.speed - motion.effort) * movement.momentum).min(most);
        motion.speed
    }
}
