//! Walking a stretch, and standing about.
//!
//! The path's own line is known to be walkable, however near it passes to a wall or an edge. So an agent has two
//! ways to move: exactly along that line, and freely, with momentum and steering but only in ways that it can
//! undo. It takes the first whenever the second is barred, and mends its path if it is too far off for that.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::Action;
use navmesh_world::World;

use super::task::Pace;
use super::{Agent, TickContext};
use crate::crowd::avoidance::{self, Neighbours};
use crate::crowd::controller::{Blocked, StepRules};
use crate::crowd::path_cursor::Stretch;
use crate::crowd::spatial_hash::AgentSnapshot;

/// How near its line a body counts as on it. A game's physics is less exact than ours.
const ON_LINE: f64 = 0.04;
pub(super) const ON_LINE_REPORTED: f64 = 0.25;
/// It makes for the point of its line this far ahead, plus a share of its distance from the line.
const LEAD: (f64, f64) = (0.9, 0.7);
/// Within this distance of a waypoint that it must hit, it goes straight there.
const HOMING: f64 = 1.2;
/// Within this distance of its goal, a body that touches another has arrived.
const NEAR_ENOUGH: f64 = 0.4;
/// How far its floor may be from the height of a waypoint that it stands on.
const WAYPOINT_HEIGHT_SLACK: f64 = 0.3;
/// Steering weaker than this share of seeking does not take it off its line.
const WEAK_STEERING: f64 = 0.12;
/// The share of its speed with which it takes the sharpest corner.
const CORNERING: f64 = 0.3;
/// Up to this share of its walking speed it can step in any direction, whichever way it faces.
const PIVOT: f64 = 0.75;
/// It swerves from a threat within this distance.
const FLEE_RANGE: f64 = 6.0;
/// The longest single move, which bounds how much ground is read at once.
const LONGEST_STEP: f64 = 2.5;
/// The run over which a slope is judged, and the grades of 20 and 30 degrees.
const SLOPE_RUN: f64 = 4.0;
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

impl Agent {
    pub(super) fn line_tolerance(&self) -> f64 {
        if self.reported.is_some() { ON_LINE_REPORTED } else { ON_LINE }
    }

    fn walking_stretch(&self) -> Option<Stretch> {
        Some(self.cursor.as_ref()?.stretch).filter(|stretch| stretch.action == Action::Walk)
    }

    /// One tick on a walking stretch. Gives the part of its step that waits for a jump.
    pub(super) fn walk(&mut self, context: &TickContext, me: &AgentSnapshot, pace: &Pace) -> DVec2 {
        let world = context.search.world;
        let neighbours = Neighbours::of(me, context.spatial_hash, &self.profile.spec.steering, true);
        self.pass_waypoints(&neighbours);
        let Some(stretch) = self.walking_stretch().filter(|_| self.stance.floor.is_finite()) else {
            return DVec2::ZERO;
        };
        let (before, here) = (self.stance, self.stance.at.xz());
        let (along, project) = stretch.project(here);
        let (off, left) = (here.distance(project), here.distance(stretch.to.xz()));
        let is_on_line = off <= self.line_tolerance();
        let is_homing = stretch.is_exact && left < HOMING;
        let ahead = along + LEAD.0 + LEAD.1 * off;
        let aim = stretch.from.xz()
            + stretch.heading * if stretch.is_exact { ahead.min(stretch.length) } else { ahead };
        let seek =
            (if is_homing { stretch.to.xz() } else { aim } - here).try_normalize().unwrap_or(stretch.heading);

        let is_strict = is_homing || self.stuck.strict_ticks > 0;
        let push =
            if is_strict { DVec2::ZERO } else { self.steer(context, me, &neighbours, seek, pace, &stretch) };
        let is_steering_weak = push.length_squared() < WEAK_STEERING * WEAK_STEERING;
        // Steering turns it aside, but never back.
        let wanted =
            if is_steering_weak { seek } else { (seek + push - seek * push.dot(seek).min(0.0)).normalize() };
        let facing = self.turn(wanted);
        let is_aligned = facing == wanted;
        self.stuck.strict_ticks = self.stuck.strict_ticks.saturating_sub(is_aligned.into());

        let slope = if self.profile.spec.movement.slope_speed { slope_share(self.motion.grade) } else { 1.0 };
        let effort = pace.speed * slope * facing.dot(wanted).max(0.0).powi(2);
        let speed = self.accelerate(
            effort,
            pace.most.min(self.safe_speed(left)).min(LONGEST_STEP),
            self.profile.walk,
        );
        let impatience = self.stuck.impatience;
        let room = neighbours.room_ahead(stretch.heading, speed, impatience);

        let reach = seek * speed;
        let controller = self.colliders.controller(
            world,
            &self.profile,
            before.ground_point(),
            before.at + DVec3::new(reach.x, 0.0, reach.y),
        );
        // It has slowed for a sharp corner, and takes that on the spot rather than swing wide.
        let pivots = speed <= PIVOT * self.profile.walk;
        let keeps_line = is_on_line
            && (is_strict
                || is_steering_weak && (is_aligned || pivots) && room >= speed
                || !controller.is_supported(here, before.floor));
        let (blocked, offered) = if keeps_line {
            (self.follow_line(world, room), room)
        } else {
            let free = if is_strict { seek * speed.min(left) } else { facing * speed };
            let step = neighbours.deflect(free, stretch.heading, impatience);
            let mut blocked = self.move_by(world, step, self.rules(false, &stretch));
            // Sliding along a wall, or giving way to one, may have led into another.
            let (way, length) = (self.stance.at.xz() - here).normalize_and_length();
            let allowed = neighbours.room_ahead(way, length, impatience);
            if allowed < length - 1e-3 {
                self.stance = before;
                blocked = self.move_by(world, way * allowed, self.rules(false, &stretch));
            }
            let gain = (self.stance.at.xz() - here).dot(seek);
            if blocked == Some(Blocked::Obstacle)
                && gain < 0.7 * room
                && off <= speed.max(self.line_tolerance())
            {
                let slid = std::mem::replace(&mut self.stance, before);
                if is_on_line || self.move_by(world, project - here, self.rules(false, &stretch)).is_none() {
                    blocked = self.follow_line(world, if is_on_line { room } else { room - off });
                } else {
                    self.stance = slid;
                }
            }
            (
                blocked,
                if neighbours.is_empty() {
                    speed
                } else if allowed < length - 1e-3 {
                    allowed
                } else {
                    step.dot(free.normalize_or_zero())
                },
            )
        };

        let moved = self.stance.at.xz() - here;
        let is_obstructed = blocked == Some(Blocked::Obstacle) && moved.dot(seek) < 0.5 * speed;
        let is_hemmed_in = is_obstructed && neighbours.room_ahead(seek, speed, impatience) < 0.5 * speed;
        self.stuck.note_step(is_hemmed_in || offered < 0.4 * speed, is_obstructed && !is_hemmed_in);
        self.motion.grade +=
            (self.stance.floor - before.floor - self.motion.grade * moved.length()) / SLOPE_RUN;
        let Some(Blocked::MustJump(top)) = blocked else { return DVec2::ZERO };
        if self.stance.is_grounded() {
            self.start_jump(top - self.stance.at.y);
        }
        seek * (speed - moved.length()).max(0.0)
    }

    /// The sum of the steering behaviours but seeking, as a share of that.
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
            social +=
                avoidance::cohesion(me, context.group_hash, weights.cohesion_distance) * weights.cohesion;
        }
        // Company must not keep it from a place that it has to reach.
        let left = if stretch.is_exact { me.at.xz().distance(stretch.to.xz()) } else { f64::INFINITY };
        let fade = ((left - HOMING) / (2.0 * HOMING)).clamp(0.0, 1.0);
        ((social * fade + urgent) / weights.seek).clamp_length_max(2.0)
    }

    /// The speed at which it can still slow down for the waypoints ahead, the first of which is `left` away.
    fn safe_speed(&self, mut left: f64) -> f64 {
        let (body, mut safe) = (&self.profile, f64::INFINITY);
        let Some(cursor) = &self.cursor else { return safe };
        let (ahead, mut heading) = (cursor.ahead(), cursor.stretch.heading);
        for (index, waypoint) in ahead.iter().enumerate().take(body.spec.movement.look_ahead as usize) {
            if body.speed_before(0.0, left) > 1.25 * body.sprint {
                break;
            }
            let Some(after) = ahead.get(index + 1) else { return safe.min(body.speed_before(0.0, left)) };
            let run = (DVec3::from(after.position) - DVec3::from(waypoint.position)).xz();
            let onward = run.try_normalize().unwrap_or(heading);
            let share = if after.action == Action::Climb { 0.0 } else { 1.25 * heading.dot(onward) };
            safe = safe.min(body.speed_before(body.sprint * share.max(CORNERING), left));
            (heading, left) = (onward, left + run.length());
        }
        safe
    }

    fn rules(&self, is_on_path: bool, stretch: &Stretch) -> StepRules {
        StepRules {
            is_on_path,
            may_pass_doors: stretch.nears_door || !self.doors.is_empty(),
            target_height: stretch.to.y,
        }
    }

    fn move_by(&mut self, world: &World, step: DVec2, rules: StepRules) -> Option<Blocked> {
        let end = self.stance.at + DVec3::new(step.x, 0.0, step.y);
        self.colliders.controller(world, &self.profile, self.stance.ground_point(), end).move_and_slide(
            &mut self.stance,
            step,
            rules,
        )
    }

    /// Goes a distance exactly along the path, from on or right beside it.
    fn follow_line(&mut self, world: &World, mut distance: f64) -> Option<Blocked> {
        let mut stretch = self.walking_stretch()?;
        let here = self.stance.at.xz();
        let aside = (stretch.project(here).1 - here).clamp_length_max(ON_LINE.max(0.7 * distance));
        if aside.length_squared() > 1e-14 {
            if let wait @ Some(Blocked::MustJump(_) | Blocked::MustFall) =
                self.move_by(world, aside, self.rules(true, &stretch))
            {
                return wait;
            }
            distance = (distance * distance - aside.length_squared()).max(0.0).sqrt();
        }
        loop {
            let rest = stretch.to.xz() - self.stance.at.xz();
            let blocked =
                self.move_by(world, rest.clamp_length_max(distance.max(0.0)), self.rules(true, &stretch));
            distance -= rest.length();
            if blocked.is_some() || distance < 0.0 || stretch.is_exact {
                return blocked;
            }
            self.leave_waypoint(
                WAYPOINT_HEIGHT_SLACK + if self.reported.is_some() { self.profile.step } else { 0.0 },
            );
            stretch = self.walking_stretch()?;
        }
    }

    /// Goes on to the next stretch. If the body is not at the waypoint's height, the path needs mending.
    fn leave_waypoint(&mut self, play: f64) {
        if let Some(cursor) = &mut self.cursor {
            self.stuck.needs_repair |= (self.stance.floor - cursor.stretch.to.y).abs() > play;
            cursor.advance();
        }
    }

    fn pass_waypoints(&mut self, neighbours: &Neighbours) {
        while let Some(stretch) = self.walking_stretch() {
            let here = self.stance.at.xz();
            let left = here.distance(stretch.to.xz());
            if !stretch.is_exact {
                if stretch.project(here).0 < stretch.length || left > super::replan::OFF_PATH {
                    return;
                }
                self.leave_waypoint(self.profile.step + WAYPOINT_HEIGHT_SLACK);
                continue;
            }
            let near = match self.reported {
                _ if stretch.is_last && neighbours.is_within(0.1) => NEAR_ENOUGH,
                Some(_) => ON_LINE_REPORTED,
                None => 1e-6,
            };
            if left > near || !self.stance.is_grounded() {
                return;
            }
            if (self.stance.floor - stretch.to.y).abs() <= WAYPOINT_HEIGHT_SLACK {
                return self.finish_stretch();
            }
            self.stuck.needs_repair |= left < ON_LINE;
            return;
        }
    }

    /// One tick without a path: it brakes, and makes room for those that press into it.
    pub(super) fn rest(&mut self, context: &TickContext, me: &AgentSnapshot) {
        let (world, body) = (context.search.world, &self.profile);
        self.motion.effort = 0.0;
        self.motion.speed = (self.motion.speed - body.walk * body.spec.movement.deceleration).max(0.0);
        if self.stance.is_grounded() || !body.flies {
            self.motion.ticks_aloft = None;
        }
        if self.reported.is_some() {
            return;
        }
        let coast = self.motion.facing.unwrap_or_default() * self.motion.speed;
        let step = coast + Neighbours::of(me, context.spatial_hash, &body.spec.steering, false).make_room();
        if self.is_aloft() || self.is_afloat(world) {
            self.motion.rise = 0.0;
            if step != DVec2::ZERO {
                self.try_float_by(world, DVec3::new(step.x, 0.0, step.y));
            }
            return;
        }
        if step != DVec2::ZERO && self.stance.floor.is_finite() {
            self.move_by(
                world,
                step,
                StepRules { is_on_path: false, may_pass_doors: false, target_height: self.stance.floor },
            );
        }
        self.fall(world);
    }
}
