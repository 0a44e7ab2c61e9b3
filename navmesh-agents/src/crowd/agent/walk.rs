//! Path following on foot: one tick on a walking stretch.
//!
//! The path's own line is known to be walkable, however near it passes to a wall or a ledge. So an agent has two
//! ways to move: exactly along that line, and freely, with momentum and steering but only in ways that it can
//! undo. It takes the first whenever the second is obstructed, and repairs its path if it is too far off for that.

use glam::{DVec2, Vec3Swizzles};
use navmesh_world::World;

use super::task::Pace;
use super::{Agent, horizontal};
use crate::crowd::avoidance::{self, Squeeze};
use crate::crowd::context::TickContext;
use crate::crowd::controller::{Blocked, StepRules};
use crate::crowd::neighbours::Neighbours;
use crate::crowd::path_cursor::Stretch;
use crate::crowd::right_of_way::{self, Claim};
use crate::crowd::snapshot::AgentSnapshot;

/// Pure pursuit: it makes for the point of its line this far ahead, plus a share of its distance from the line.
const LEAD: f64 = 0.9;
const LEAD_PER_BLOCK_OFF: f64 = 0.7;
/// Within this distance of a waypoint that it must hit, it goes straight there.
const HOMING: f64 = 1.2;
/// Steering weaker than this share of seeking does not take it off its line.
const WEAK_STEERING: f64 = 0.12;
/// Up to this share of its walking speed it can step in any direction, whichever way it faces.
const PIVOT: f64 = 0.75;
/// It claims the right of way once it has been held up for this many ticks.
const PRESSING_TICKS: u32 = 6;
/// The share of its walking speed at which it makes way.
const RETREAT: f64 = 0.6;
/// It swerves from a threat within this distance.
const FLEE_RANGE: f64 = 6.0;
/// The longest single move, which bounds how many colliders are read at once.
const LONGEST_STEP: f64 = 2.5;
/// The run over which a slope is judged.
const SLOPE_RUN: f64 = 4.0;
/// The grades of 20 and 30 degrees.
const GENTLE: f64 = 0.364;
const STEEP: f64 = 0.577;

/// The share of its speed that a body has on a grade.
fn slope_share(grade: f64) -> f64 {
    match -grade {
        descent @ ..0.0 => 1.0 - 0.3 * (-descent / STEEP).min(1.0),
        descent @ ..GENTLE => 1.0 + 0.2 * descent / GENTLE,
        descent => 1.0 + 0.2 * ((STEEP - descent) / (STEEP - GENTLE)).max(0.0),
    }
}

/// The step that an agent means to take in this tick.
struct Intent {
    /// The direction in which its path leads it, and the one that it faces.
    seek: DVec2,
    facing: DVec2,
    speed: f64,
    /// How far its neighbours let it go along its line.
    room: f64,
    squeeze: Squeeze,
    /// Whether it must go straight where it seeks, without steering.
    is_strict: bool,
    /// Whether it would keep to its line, if it were on it.
    prefers_line: bool,
}

/// What came of a step.
struct StepOutcome {
    blocked: Option<Blocked>,
    /// How far its neighbours let it go.
    allowed: f64,
}

impl Agent {
    /// One tick on a walking stretch. Gives the part of its step that waits for a jump.
    pub(super) fn walk(&mut self, context: &TickContext, me: &AgentSnapshot, pace: &Pace) -> DVec2 {
        if self.coast(context, pace.most) {
            return DVec2::ZERO;
        }
        let world = context.search.world;
        let neighbours =
            Neighbours::listed(&mut self.neighbour_list, me, context, &self.profile.spec.steering);
        if self.stance.floor.is_finite() {
            self.avoid_standing_bodies(context, &neighbours);
        }
        self.pass_waypoints(&neighbours);
        let Some(stretch) = self.walking_stretch().filter(|_| self.stance.floor.is_finite()) else {
            return DVec2::ZERO;
        };
        let before = self.stance;
        let here = before.at.xz();
        let off = here.distance(stretch.nearest(here));
        let intent = self.choose_step(context, me, &neighbours, pace, &stretch, off);
        let Intent { seek, speed, room, squeeze, .. } = intent;
        let retreat = self.claim_way(context.now, me, &neighbours, seek);
        let along_edge = self.circle(context, &neighbours).map(|direction| direction * speed);
        let sidestep = retreat.map(|direction| direction * RETREAT * self.profile.walk).or(along_edge);

        let is_on_line = off <= self.line_tolerance();
        let end = before.at + horizontal(seek * speed);
        let controller = self.colliders.controller(world, &self.profile, before.ground_point(), end);
        // With its centre over a ledge, only the line is safe.
        let is_supported = || controller.is_supported(here, before.floor);
        let outcome = if let Some(step) = sidestep.filter(|_| is_supported()) {
            self.move_by(world, neighbours.deflect(step, step, squeeze), self.off_path_rules(&stretch));
            let allowed = if retreat.is_some() { 0.0 } else { self.stance.at.xz().distance(here) };
            StepOutcome { blocked: None, allowed }
        } else if is_on_line && (intent.prefers_line || !is_supported()) {
            StepOutcome { blocked: self.follow_line(world, room), allowed: room }
        } else {
            self.step_freely(world, &neighbours, &stretch, &intent, off)
        };

        self.stuck.has_strayed |= !is_on_line;
        if self.has_dropped_astray(context, &before, &stretch) {
            self.stance = before;
            self.stuck.needs_repair = true;
        }

        let moved = self.stance.at.xz() - here;
        let is_obstructed = outcome.blocked == Some(Blocked::Obstacle) && moved.dot(seek) < 0.5 * speed;
        if is_obstructed {
            self.motion.lane.bar();
        }
        let is_hemmed_in = is_obstructed && neighbours.room_ahead(seek, speed, squeeze) < 0.5 * speed;
        let is_held_up = is_hemmed_in || outcome.allowed < 0.4 * speed;
        self.stuck.note_crowding(is_held_up, context.now);
        if is_held_up {
            self.stuck.wait_behind(&neighbours, seek);
        }
        self.join_gathering(&neighbours);
        // It may be hemmed in on every other tick, which says nothing about the obstacle.
        if !is_hemmed_in {
            self.stuck.note_obstruction(is_obstructed);
        }
        if !intent.prefers_line && sidestep.is_none() && outcome.blocked.is_none() {
            self.begin_coasting(context.now, me, &neighbours, moved, is_held_up);
        }
        self.motion.grade +=
            (self.stance.floor - before.floor - self.motion.grade * moved.length()) / SLOPE_RUN;
        let Some(Blocked::MustJump(top)) = outcome.blocked else { return DVec2::ZERO };
        if self.stance.is_grounded() {
            self.start_jump(top - self.stance.at.y);
        }
        seek * (speed - moved.length()).max(0.0)
    }

    /// Presses its claim to go first against those that it is in contact with. Gives the direction in which it must
    /// make way, if it must.
    fn claim_way(
        &mut self,
        now: u64,
        me: &AgentSnapshot,
        neighbours: &Neighbours,
        seek: DVec2,
    ) -> Option<DVec2> {
        if self.stuck.impatience == 0 {
            return None;
        }
        let is_pushable = self.profile.spec.pushable;
        let own = Claim::new(if is_pushable { self.stuck.held_since(now) } else { 0 }, me.slot, seek);
        let verdict = right_of_way::settle(me.slot, own, neighbours);
        let is_pressing = self.stuck.impatience >= PRESSING_TICKS || verdict.claim.is_inherited();
        self.stuck.claim = is_pressing.then_some(verdict.claim);
        verdict.retreat.filter(|_| is_pushable)
    }

    /// Seeks, steers, turns and accelerates. `off` is its distance from its line.
    fn choose_step(
        &mut self,
        context: &TickContext,
        me: &AgentSnapshot,
        neighbours: &Neighbours,
        pace: &Pace,
        stretch: &Stretch,
        off: f64,
    ) -> Intent {
        let here = self.stance.at.xz();
        let left = here.distance(stretch.to.xz());
        let is_homing = stretch.is_exact && left < HOMING;
        let is_strict = is_homing || self.stuck.strict_ticks > 0 || self.stuck.is_dithering();
        let lane = self.choose_lane(neighbours, stretch);
        let aim = if is_homing {
            stretch.to.xz()
        } else if !is_strict && lane != DVec2::ZERO {
            stretch.from.xz()
                + stretch.heading * ((here - stretch.from.xz()).dot(stretch.heading) + LEAD)
                + lane
        } else {
            let ahead = stretch.progress(here) + LEAD + LEAD_PER_BLOCK_OFF * off;
            stretch.from.xz()
                + stretch.heading * if stretch.is_exact { ahead.min(stretch.length) } else { ahead }
        };
        let seek = (aim - here).try_normalize().unwrap_or(stretch.heading);

        let push =
            if is_strict { DVec2::ZERO } else { self.steer(context, me, neighbours, seek, pace, stretch) };
        let is_steering_weak = push.length_squared() < WEAK_STEERING * WEAK_STEERING;
        // Steering turns it aside, but never back.
        let wanted =
            if is_steering_weak { seek } else { (seek + push - seek * push.dot(seek).min(0.0)).normalize() };
        let facing = self.turn(wanted);
        let is_aligned = facing == wanted;
        self.stuck.strict_ticks = self.stuck.strict_ticks.saturating_sub(is_aligned.into());

        let slope = if self.profile.spec.movement.slope_speed { slope_share(self.motion.grade) } else { 1.0 };
        let effort = pace.speed * slope * facing.dot(wanted).max(0.0).powi(2);
        let most = pace.most.min(self.safe_speed(left)).min(LONGEST_STEP);
        let speed = self.accelerate(effort, most, self.profile.walk);
        let squeeze = self.stuck.squeeze();
        let room = neighbours.room_ahead(stretch.heading, speed, squeeze);
        // It has slowed for a sharp corner, and takes that on the spot rather than swing wide.
        let pivots = speed <= PIVOT * self.profile.walk;
        let prefers_line = is_strict || is_steering_weak && (is_aligned || pivots) && room >= speed;
        Intent { seek, facing, speed, room, squeeze, is_strict, prefers_line }
    }

    /// Steps off its line, round its neighbours. If an obstacle stops that, it falls back on the line.
    fn step_freely(
        &mut self,
        world: &World,
        neighbours: &Neighbours,
        stretch: &Stretch,
        intent: &Intent,
        off: f64,
    ) -> StepOutcome {
        let Intent { seek, facing, speed, room, squeeze, is_strict, .. } = *intent;
        let before = self.stance;
        let here = before.at.xz();
        let rules = self.off_path_rules(stretch);
        let wanted =
            if is_strict { seek * speed.min(here.distance(stretch.to.xz())) } else { facing * speed };
        let step = neighbours.deflect(wanted, stretch.heading, squeeze);
        let mut blocked = self.move_by(world, step, rules);

        // Sliding along a wall, or giving way to one neighbour, may have led into another.
        let (direction, length) = (self.stance.at.xz() - here).normalize_and_length();
        let clear_length = neighbours.room_ahead(direction, length, squeeze);
        let is_cut_short = clear_length < length - 1e-3;
        if is_cut_short {
            self.stance = before;
            blocked = self.move_by(world, direction * clear_length, rules);
        }

        let gain = (self.stance.at.xz() - here).dot(seek);
        if blocked == Some(Blocked::Obstacle) && gain < 0.7 * room && off <= speed.max(self.line_tolerance())
        {
            let slid = std::mem::replace(&mut self.stance, before);
            let is_on_line = off <= self.line_tolerance();
            if is_on_line || self.move_by(world, stretch.nearest(here) - here, rules).is_none() {
                // Only the room on the line counts now. Otherwise a neighbour that blocks the line would
                // never make it impatient.
                let blocked = self.follow_line(world, if is_on_line { room } else { room - off });
                return StepOutcome { blocked, allowed: room };
            }
            self.stance = slid;
        }
        let allowed = if neighbours.is_empty() {
            speed
        } else if is_cut_short {
            clear_length
        } else {
            step.dot(wanted.normalize_or_zero())
        };
        StepOutcome { blocked, allowed }
    }

    /// The weighted sum of the steering behaviours other than seeking, relative to the weight of seeking.
    fn steer(
        &self,
        context: &TickContext,
        me: &AgentSnapshot,
        neighbours: &Neighbours,
        seek: DVec2,
        pace: &Pace,
        stretch: &Stretch,
    ) -> DVec2 {
        let weights = &self.profile.spec.steering;
        let mut social = DVec2::ZERO;
        let mut urgent =
            pace.threat.map_or(DVec2::ZERO, |threat| avoidance::flee(me, threat, FLEE_RANGE) * weights.flee);
        if !neighbours.is_empty() {
            social += neighbours.separation(weights.separation_distance) * weights.separation;
            urgent += neighbours.avoidance(seek * pace.speed) * weights.obstacle_avoidance;
        }
        if me.group != 0 && weights.cohesion > 0.0 {
            social += avoidance::cohesion(me, context, weights.cohesion_distance) * weights.cohesion;
        }
        // The others must not keep it from a place that it has to reach.
        let left = if stretch.is_exact { me.at.xz().distance(stretch.to.xz()) } else { f64::INFINITY };
        let fade = ((left - HOMING) / (2.0 * HOMING)).clamp(0.0, 1.0);
        ((social * fade + urgent) / weights.seek).clamp_length_max(2.0)
    }

    pub(super) fn off_path_rules(&self, stretch: &Stretch) -> StepRules {
        StepRules {
            is_on_path: false,
            may_pass_doors: !self.profile.spec.waits_at_doors
                && (stretch.nears_door || !self.doors.is_empty()),
            target_height: stretch.to.y,
        }
    }

    /// Moves the body along the ground, sliding along what obstructs it.
    pub(super) fn move_by(&mut self, world: &World, step: DVec2, rules: StepRules) -> Option<Blocked> {
        let end = self.stance.at + horizontal(step);
        let controller = self.colliders.controller(world, &self.profile, self.stance.ground_point(), end);
        controller.move_and_slide(&mut self.stance, step, rules)
    }
}
