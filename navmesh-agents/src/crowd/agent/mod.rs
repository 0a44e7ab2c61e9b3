//! One agent, and its part of a tick. It reads the others only through their [`AgentSnapshot`]s.
//!
//! Before a tick it [`observe`]s where it is, and may [`ride`] a part. [`Agent::tick`] then checks its path
//! ([`replan`]), runs its [`task`], which may call for a [`search`], and makes one move: it [`walk`]s, [`traverse`]s or
//! [`rest`]s, and may [`fall`].

mod coast;
mod detour;
mod doors;
mod fall;
mod follow;
mod gather;
mod lane;
mod motion;
mod observe;
mod prefetch;
mod reassign;
mod replan;
mod rest;
mod ride;
mod search;
mod stuck;
mod task;
mod traverse;
mod walk;
mod waypoints;

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_query::Waypoint;
use navmesh_query::internal::MoveKind;
use navmesh_world::World;

use fall::Fall;
pub(super) use follow::FollowState;
use motion::Motion;
pub(super) use search::{PlanSource, Searched};
use stuck::StuckState;
use task::Pace;
pub(super) use task::{FleeState, Task, ThreatSource, WanderPause};

use super::context::TickContext;
use super::controller::{ColliderCache, Stance};
use super::gait::GaitSolver;
use super::neighbours::NeighbourList;
use super::order::Order;
use super::path_cursor::{Onward, Origin, PathCursor};
use super::planning::KnownWay;
use super::profile::{Profile, TICKS_A_SECOND};
use super::report::{AgentEvent, AgentEventKind, AgentState, Gait, Phase};
use super::snapshot::AgentSnapshot;

/// The ticks for which a flyer shows that it is taking off.
const TAKEOFF_TICKS: u32 = 10;

/// Why an agent waits for a path search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PathRequest {
    /// Its task wants a path.
    New,
    /// It had one, which failed.
    Replan,
}

/// All that an [`AgentState`] is made from.
#[derive(Clone, Copy, PartialEq)]
struct Reading {
    position: DVec3,
    step: DVec3,
    facing: DVec2,
    jumps: bool,
    is_walking: bool,
    gait: Gait,
    phase: Phase,
}

pub(super) struct Agent {
    pub id: Arc<str>,
    /// The profile that it was put with.
    pub own_profile: Arc<Profile>,
    /// The profile for its order, which may have other options.
    pub profile: Arc<Profile>,
    pub stance: Stance,
    /// Where the game has it during this call. Its stance then only predicts the next tick.
    pub reported: Option<DVec3>,
    /// The position that callers see.
    position: DVec3,
    motion: Motion,
    colliders: ColliderCache,
    /// Whether its stance is known to hold in the current world.
    is_settled: bool,
    /// Whether it is too deep in a solid to be pushed out.
    is_buried: bool,
    /// Whether it hangs on a ladder or a wall where it was put or reported.
    is_holding: bool,
    /// Whether a part has moved it since the last tick.
    was_carried: bool,
    /// The last order that it took, as it was given.
    order: Option<Box<Order>>,
    pub task: Task,
    pub cursor: Option<PathCursor>,
    pub path_request: Option<PathRequest>,
    /// Whether the crowd's search queue lists it.
    pub is_queued: bool,
    /// The ticks for which its request waits before it is queued.
    search_delay: u8,
    /// That of the trail that it had last.
    last_trail: Option<Origin>,
    /// The tick in which its way on to that trail was last known to be clear.
    lead_checked: u64,
    /// That of its last path, unless that is of no use for telling whether it has strayed.
    known_way: Option<KnownWay>,
    neighbour_list: NeighbourList,
    stuck: StuckState,
    gait: GaitSolver,
    phase: Phase,
    fall: Fall,
    /// The shut doors and gates that it has announced and not yet left behind.
    doors: Vec<IVec3>,
    /// Its events of this tick, until the crowd collects them.
    pub events: Vec<AgentEvent>,
    /// Its state after the last call, and whether that differs from the one before.
    last_reading: Option<Reading>,
    pub has_changed: bool,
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
            is_holding: false,
            was_carried: false,
            order: None,
            task: Task::Idle,
            cursor: None,
            path_request: None,
            is_queued: false,
            search_delay: 0,
            last_trail: None,
            lead_checked: 0,
            known_way: Some(KnownWay::at(at)),
            neighbour_list: NeighbourList::default(),
            stuck: StuckState::default(),
            gait: GaitSolver::new(),
            phase: Phase::Ground,
            fall: Fall::from_height(at.y),
            doors: Vec::new(),
            events: Vec::new(),
            last_reading: None,
            has_changed: true,
        }
    }

    pub fn state(&self) -> AgentState<'_> {
        AgentState {
            id: &self.id,
            position: self.position.into(),
            velocity: (self.motion.step * TICKS_A_SECOND).into(),
            yaw: self.motion.facing.map_or(0.0, |facing| (0.0 - facing.x).atan2(facing.y).to_degrees()),
            jump: self.motion.jumps,
            walking: self.is_on_its_way(),
            gait: self.gait.gait,
            phase: self.phase,
        }
    }

    /// Notes whether its state differs from that after the call before.
    pub fn end_call(&mut self) {
        let reading = Some(Reading {
            position: self.position,
            step: self.motion.step,
            facing: self.motion.facing.unwrap_or(DVec2::Y),
            jumps: self.motion.jumps,
            is_walking: self.is_on_its_way(),
            gait: self.gait.gait,
            phase: self.phase,
        });
        self.has_changed = reading != self.last_reading;
        self.last_reading = reading;
    }

    /// The order that it is carrying out.
    pub fn order(&self) -> Option<&Order> {
        self.order.as_deref().filter(|_| !matches!(self.task, Task::Idle))
    }

    /// The waypoints that it has yet to reach.
    pub fn waypoints(&self) -> impl Iterator<Item = &Waypoint> {
        let later = self.cursor.iter().filter_map(|cursor| cursor.onward.as_ref()).flat_map(Onward::rest);
        self.cursor.iter().flat_map(PathCursor::ahead).chain(later)
    }

    /// Whether it flies or hovers.
    pub fn is_aloft(&self) -> bool {
        self.motion.ticks_aloft.is_some()
    }

    /// Whether its next path starts in flight.
    pub fn departs_aloft(&self) -> bool {
        self.is_aloft() && !self.is_descending()
    }

    /// Where its next path starts, unless it [is falling](Self::is_falling).
    pub fn departure(&self) -> DVec3 {
        match self.cursor.as_ref().and_then(PathCursor::committed_traversal) {
            Some([.., end]) => end.position.into(),
            _ if self.is_aloft() || self.is_holding || self.phase == Phase::Swimming => self.stance.at,
            _ => self.stance.ground_point(),
        }
    }

    /// Whether a search is to be queued. One in free fall waits until it knows where it will land.
    pub fn wants_search(&self) -> bool {
        self.path_request.is_some()
            && !self.is_queued
            && self.search_delay == 0
            && !(self.cursor.is_none() && self.is_falling())
    }

    /// Records an event at its own position.
    fn emit(&mut self, kind: AgentEventKind) {
        self.emit_at(kind, self.reported.unwrap_or(self.stance.at), None);
    }

    fn emit_at(&mut self, kind: AgentEventKind, position: DVec3, label: Option<Arc<str>>) {
        let agent = self.id.clone();
        self.events.push(AgentEvent { kind, agent, position: position.into(), label, target: None });
    }

    /// Whether it has a path, or waits for one.
    fn is_on_its_way(&self) -> bool {
        self.cursor.is_some() || self.path_request.is_some()
    }

    /// The move of the stretch that it is on.
    fn current_move(&self) -> Option<MoveKind> {
        self.cursor.as_ref().map(|cursor| cursor.stretch.kind)
    }

    /// Lets one tick pass. `me` is its own snapshot.
    pub fn tick(&mut self, context: &TickContext, me: &AgentSnapshot) {
        let world = context.search.world;
        let start = self.stance;
        let mut made = None;
        let mut held_back = DVec2::ZERO;
        self.motion.jumps = false;
        if context.now >= self.motion.coast.until {
            self.stuck.claim = None;
        }
        let was_delayed = self.search_delay > 0;
        self.search_delay = self.search_delay.saturating_sub(1);
        if self.is_buried {
            self.lie_buried();
        } else {
            self.maintain_path(context, me);
            self.close_up(context, me);
            let mut pace = self.run_task(context, me);
            if self.wants_search() && !was_delayed {
                self.ask_horde(context);
            }
            made = self.current_move();
            if !self.waits_at_door(world, &mut pace) {
                held_back = self.make_move(context, me, &pace);
            }
            self.detect_stuck(context.now, &pace);
        }
        self.was_carried = false;
        self.detect_long_fall(world, start, made);
        if self.profile.spec.options.can_open_doors {
            self.announce_doors(world, made.map(|_| start.at));
        }
        self.is_holding &= self.stance.at == start.at;
        // A body that has crossed a link at no speed was teleported, and has no velocity.
        let is_teleported = made == Some(MoveKind::Link) && self.motion.speed == 0.0;
        self.motion.step = if is_teleported { DVec3::ZERO } else { self.stance.at - start.at };
        if self.reported.is_some() {
            // The game's body must lean on a step to get on to it.
            self.motion.step += horizontal(held_back);
            self.is_settled = false;
        } else {
            self.position = self.stance.at;
            self.motion.observed_velocity = self.motion.step.xz();
        }
        self.gait.update_gait(self.cursor.is_some());
        self.update_phase(world);
    }

    /// Moves as its stretch says. Gives the part of a walker's step that waits for a jump.
    fn make_move(&mut self, context: &TickContext, me: &AgentSnapshot, pace: &Pace) -> DVec2 {
        let world = context.search.world;
        match self.current_move() {
            None => self.rest(context, me),
            Some(MoveKind::Walk) => {
                self.motion.ticks_aloft = None;
                let held_back = self.walk(context, me, pace);
                self.fall(world);
                return held_back;
            }
            Some(_) if !self.may_take_off(context) => self.wait(world),
            Some(MoveKind::Jump) => self.jump_gap(world),
            Some(MoveKind::Climb | MoveKind::Link | MoveKind::Fly | MoveKind::Swim) => {
                self.move_in_3d(context, me, pace)
            }
        }
        DVec2::ZERO
    }

    fn update_phase(&mut self, world: &World) {
        self.motion.ticks_aloft = self.motion.ticks_aloft.map(|ticks| ticks.saturating_add(1));
        self.phase = match self.current_move() {
            Some(MoveKind::Walk | MoveKind::Jump | MoveKind::Climb | MoveKind::Link) => Phase::Ground,
            Some(MoveKind::Swim) => Phase::Swimming,
            Some(MoveKind::Fly) => match self.motion.ticks_aloft {
                None => Phase::Ground,
                Some(_) if self.is_descending() => Phase::Gliding,
                Some(..=TAKEOFF_TICKS) => Phase::TakingOff,
                Some(_) => Phase::Flying,
            },
            None if self.is_aloft() => Phase::Hovering,
            None if self.is_afloat(world) => Phase::Swimming,
            None => Phase::Ground,
        };
    }

    /// Whether it is a flyer on its descent to a landing place.
    fn is_descending(&self) -> bool {
        self.cursor.as_ref().is_some_and(PathCursor::is_descending)
    }

    /// Whether it has begun a traversal, which it must finish.
    fn is_committed(&self) -> bool {
        self.cursor.as_ref().and_then(PathCursor::committed_traversal).is_some()
    }

    /// Whether it is a swimmer, in water and off the floor. A fish never stands.
    fn is_afloat(&mut self, world: &World) -> bool {
        let at = self.stance.at;
        self.profile.swims
            && (!self.stance.is_grounded() || self.profile.is_aquatic())
            && self.colliders.controller(world, &self.profile, at, at).is_wet(at)
    }
}

/// A vector of the xz plane, in three dimensions.
fn horizontal(vector: DVec2) -> DVec3 {
    DVec3::new(vector.x, 0.0, vector.y)
}
