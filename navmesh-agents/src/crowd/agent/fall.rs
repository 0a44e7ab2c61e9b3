//! Gravity: jumps and falls, where a body in the air will land, and when its fall is long enough for an event.

use glam::DVec3;
use navmesh_query::internal::MoveKind;
use navmesh_world::World;
use navmesh_world::internal::MIN_Y;

use super::Agent;
use crate::crowd::controller::{AIRBORNE, ColliderCache, Stance, breaks_fall, holds_water};
use crate::crowd::report::{AgentEventKind, Phase};

/// Minecraft's gravity and terminal velocity, in blocks and ticks.
pub(super) const GRAVITY: f64 = 0.08;
pub(super) const FASTEST_FALL: f64 = 3.9;
/// How much higher than it must a body jumps.
const JUMP_CLEARANCE: f64 = 0.15;
/// How much of the shaft under a body is read at once.
const PROBE_DEPTH: f64 = 32.0;
/// How deep a swimmer is taken to sink into the water that it falls in.
const PLUNGE: f64 = 0.5;
/// A body that rises this much higher than it can step was thrown, and has not jumped.
const THROWN: f64 = 0.6;
/// How high a long jump on to a higher floor goes.
const HIGHEST_LEAP: f64 = 2.0;

/// What a body has done since something last held it up.
pub(super) struct Fall {
    /// The height at which it was last held.
    from: f64,
    /// The greatest height since.
    peak: f64,
    /// Whether it has been seen in the air.
    has_begun: bool,
    /// Whether this fall has had its event.
    has_emitted: bool,
    /// Whether it began as a jump across a gap, whose rise is the body's own.
    is_leap: bool,
    /// If gravity has moved it in this tick, the floor that it had last stood on by then.
    last_floor: Option<f64>,
}

impl Fall {
    pub fn from_height(height: f64) -> Self {
        Self {
            from: height,
            peak: height,
            has_begun: false,
            has_emitted: false,
            is_leap: false,
            last_floor: None,
        }
    }

    /// Notes that what it left has carried it up or down.
    pub fn shift(&mut self, rise: f64) {
        self.from += rise;
        self.peak += rise;
    }
}

impl Agent {
    /// Starts a jump whose top is a little over `height`.
    pub(super) fn start_jump(&mut self, height: f64) {
        self.motion.rise = (2.0 * GRAVITY * (height + JUMP_CLEARANCE).max(0.0)).sqrt() + GRAVITY;
        self.motion.jumps = true;
    }

    /// Ends a jump across a gap, with the body over its landing place.
    pub(super) fn come_down_on(&mut self, world: &World, landing: DVec3) {
        let at = self.stance.at;
        let controller = self.colliders.controller(world, &self.profile, at, landing);
        // It sinks through the top of scaffolding that its rim is over.
        let floor = controller.floor_under(landing);
        if floor.is_finite() && floor < self.stance.floor && controller.is_clear(at, landing) {
            self.stance.floor = floor;
        }
        // It may walk on before it has touched down, and a fall then counts from here.
        self.stance.last_floor = self.stance.last_floor.max(self.stance.floor);
    }

    /// A tick of gravity.
    pub(super) fn fall(&mut self, world: &World) {
        let stance = &mut self.stance;
        let motion = &mut self.motion;
        if motion.jumps || !stance.is_grounded() {
            self.fall.last_floor = Some(stance.last_floor);
            motion.rise = (motion.rise - GRAVITY).max(-FASTEST_FALL);
            let at = stance.at;
            let to = stance.at + DVec3::Y * motion.rise;
            stance.at.y = to.y;
            if motion.rise > 0.0 {
                let highest = self.colliders.controller(world, &self.profile, at, to).headroom(at);
                if to.y >= highest {
                    stance.at.y = highest;
                    motion.rise = 0.0;
                }
            } else if !stance.floor.is_finite() {
                stance.floor = self.colliders.controller(world, &self.profile, at, to).floor_under(at);
                if to.y <= f64::from(MIN_Y) {
                    stance.floor = stance.floor.max(MIN_Y.into());
                }
            }
        }
        if stance.is_grounded() {
            stance.at.y = stance.floor;
            stance.last_floor = stance.floor;
            motion.rise = 0.0;
        }
    }

    /// Whether it is in free fall, with no telling from what is near where it will end.
    pub fn is_falling(&self) -> bool {
        let height = self.stance.at.y - self.stance.floor;
        // Water may stop a swimmer above the floor.
        (height.is_infinite() || self.profile.swims && height > AIRBORNE)
            && self.phase == Phase::Ground
            && !self.profile.flies
            && !self.is_buried
            && !self.is_holding
            && !self.is_committed()
    }

    /// Where a fall straight down ends. Over the void, that is where the body is.
    pub fn landing_place(&self, world: &World) -> DVec3 {
        let mut colliders = ColliderCache::default();
        let mut at = self.stance.at;
        while at.y > f64::from(MIN_Y) {
            let below = at - DVec3::Y * PROBE_DEPTH;
            let controller = colliders.controller(world, &self.profile, at, below);
            let water = if self.profile.swims { controller.water_under(at) } else { f64::NEG_INFINITY };
            let end = controller.floor_under(at).max((water - PLUNGE).min(at.y));
            if end.is_finite() {
                return at.with_y(end);
            }
            at = below;
        }
        self.stance.at
    }

    /// Emits `fell` once a fall is longer than `max_drop`. The tick began at `start`, and `made` is its move.
    pub(super) fn detect_long_fall(&mut self, world: &World, start: Stance, made: Option<MoveKind>) {
        let is_reported = self.reported.is_some();
        let stance = if is_reported { start } else { self.stance };
        let is_carried = self.is_aloft()
            || self.is_buried
            || self.is_holding && self.profile.climbs_walls
            || is_reported && self.profile.flies
            || match made {
                Some(MoveKind::Link) => true,
                // A dive is a fall that the path means.
                Some(MoveKind::Swim) => !is_reported || self.is_committed(),
                Some(MoveKind::Climb | MoveKind::Fly) => !is_reported,
                Some(MoveKind::Walk | MoveKind::Jump) | None => false,
            };
        if is_carried || stance.is_grounded() && !self.fall.has_begun {
            self.fall = Fall::from_height(stance.at.y);
            return;
        }
        let last_floor = self.fall.last_floor.take().or((!stance.is_grounded()).then_some(stance.last_floor));
        if let Some(floor) = last_floor.filter(|&floor| !is_reported && floor != start.last_floor) {
            // It touched a floor on its way through this tick.
            self.fall = Fall::from_height(floor);
        }
        // A body that the crowd moves climbs only along its path, and sinks unless it swims.
        let catches = |feet: DVec3| match is_reported {
            true => breaks_fall(world, feet),
            false => self.profile.swims && holds_water(world, feet),
        };
        let cells = (0..=FASTEST_FALL.ceil() as u32).map(|rise| stance.at + DVec3::Y * f64::from(rise));
        let caught_at = cells.take_while(|&feet| catches(feet)).last().map(|feet| feet.y.floor() + 1.0);

        let fall = &mut self.fall;
        fall.has_begun = true;
        fall.peak = fall.peak.max(stance.at.y);
        fall.is_leap |= made == Some(MoveKind::Jump);
        let own_rise = if fall.is_leap { self.profile.step.max(HIGHEST_LEAP) } else { self.profile.step };
        let top = if fall.peak > fall.from + own_rise + THROWN { fall.peak } else { fall.from };
        let excess = top - caught_at.unwrap_or(stance.at.y) - self.profile.drop;
        if excess > 0.0
            && !fall.has_emitted
            && excess > self.colliders.controller(world, &self.profile, stance.at, stance.at).height_slack()
        {
            self.fall.has_emitted = true;
            self.emit(AgentEventKind::Fell);
        }
        if stance.is_grounded() || caught_at.is_some() {
            self.fall = Fall::from_height(stance.at.y);
        }
    }
}
