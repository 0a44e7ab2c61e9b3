//! Walking a stretch, and standing about.
//!
//! The path's own line is known to be walkable, however near it passes to a wall or an edge. So an agent has two
//! ways to move: exactly along that line, and freely, with momentum and steering but only in ways that it can
//! undo. It takes the first whenever the second is barred, and mends its path if it is too far off for that.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::Action;
use navmesh_world::World;

use super::errand::Pace;
use super::{Agent, Setting};
use crate::crowd::course::Stretch;
use crate::crowd::grid::Presence;
use crate::crowd::ground::{Care, Halt};
use crate::crowd::steering::{self, Neighbours};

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
const HEIGHT_PLAY: f64 = 0.3;
/// Steering weaker than this share of seeking does not take it off its line.
const CALM: f64 = 0.12;
/// The share of its speed with which it takes the sharpest corner.
const CORNERING: f64 = 0.3;
/// Up to this share of its walking speed it can step in any direction, whichever way it faces.
const PIVOT: f64 = 0.75;
/// It swerves from a threat within this distance.
const FRIGHT: f64 = 6.0;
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
        Some(self.course.as_ref()?.stretch).filter(|stretch| stretch.action == Action::Walk)
    }

    /// One tick on a walking stretch. Gives the part of its step that waits for a jump.
    pub(super) fn walk(&mut self, setting: &Setting, me: &Presence, pace: &Pace) -> DVec2 {
        let world = setting.land.world;
        let neighbours = Neighbours::of(me, setting.grid, &self.profile.spec.steering, true);
        self.pass_waypoints(&neighbours);
        let Some(stretch) = self.walking_stretch().filter(|_| self.stance.floor.is_finite()) else {
            return DVec2::ZERO;
        };
        let (before, here) = (self.stance, self.stance.at.xz());
        let (along, foot) = stretch.foot(here);
        let (off, left) = (here.distance(foot), here.distance(stretch.to.xz()));
        let is_on_line = off <= self.line_tolerance();
        let is_homing = stretch.is_exact && left < HOMING;
        let ahead = along + LEAD.0 + LEAD.1 * off;
        let aim = stretch.from.xz()
            + stretch.heading * if stretch.is_exact { ahead.min(stretch.length) } else { ahead };
        let seek =
            (if is_homing { stretch.to.xz() } else { aim } - here).try_normalize().unwrap_or(stretch.heading);

        let is_strict = is_homing || self.trouble.strict > 0;
        let push =
            if is_strict { DVec2::ZERO } else { self.steer(setting, me, &neighbours, seek, pace, &stretch) };
        let is_calm = push.length_squared() < CALM * CALM;
        // Steering turns it aside, but never back.
        let wanted = if is_calm { seek } else { (seek + push - seek * push.dot(seek).min(0.0)).normalize() };
        let facing = self.turn(wanted);
        let is_aligned = facing == wanted;
        self.trouble.strict = self.trouble.strict.saturating_sub(is_aligned.into());

        let slope = if self.profile.spec.movement.slope_speed { slope_share(self.motion.grade) } else { 1.0 };
        let effort = pace.speed * slope * facing.dot(wanted).max(0.0).powi(2);
        let speed =
            self.drive(effort, pace.most.min(self.safe_speed(left)).min(LONGEST_STEP), self.profile.walk);
        let impatience = self.trouble.impatience;
        let room = neighbours.room_ahead(stretch.heading, speed, impatience);

        let reach = seek * speed;
        let ground = self.window.over(
            world,
            &self.profile,
            before.footing(),
            before.at + DVec3::new(reach.x, 0.0, reach.y),
        );
        // It has slowed for a sharp corner, and takes that on the spot rather than swing wide.
        let pivots = speed <= PIVOT * self.profile.walk;
        let keeps_line = is_on_line
            && (is_strict
                || is_calm && (is_aligned || pivots) && room >= speed
                || !ground.is_held(here, before.floor));
        let (halt, offered) = if keeps_line {
            (self.follow_line(world, room), room)
        } else {
            let free = if is_strict { seek * speed.min(left) } else { facing * speed };
            let step = neighbours.deflect(free, stretch.heading, impatience);
            let mut halt = self.shift(world, step, self.care(false, &stretch));
            // Sliding along a wall, or giving way to one, may have led into another.
            let (way, length) = (self.stance.at.xz() - here).normalize_and_length();
            let allowed = neighbours.room_ahead(way, length, impatience);
            if allowed < length - 1e-3 {
                self.stance = before;
                halt = self.shift(world, way * allowed, self.care(false, &stretch));
            }
            let gain = (self.stance.at.xz() - here).dot(seek);
            if halt == Some(Halt::Barred) && gain < 0.7 * room && off <= speed.max(self.line_tolerance()) {
                let slid = std::mem::replace(&mut self.stance, before);
                if is_on_line || self.shift(world, foot - here, self.care(false, &stretch)).is_none() {
                    halt = self.follow_line(world, if is_on_line { room } else { room - off });
                } else {
                    self.stance = slid;
                }
            }
            (
                halt,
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
        let is_barred = halt == Some(Halt::Barred) && moved.dot(seek) < 0.5 * speed;
        let is_hemmed_in = is_barred && neighbours.room_ahead(seek, speed, impatience) < 0.5 * speed;
        self.trouble.note_step(is_hemmed_in || offered < 0.4 * speed, is_barred && !is_hemmed_in);
        self.motion.grade +=
            (self.stance.floor - before.floor - self.motion.grade * moved.length()) / SLOPE_RUN;
        let Some(Halt::Below(top)) = halt else { return DVec2::ZERO };
        if self.stance.is_grounded() {
            self.spring(top - self.stance.at.y);
        }
        seek * (speed - moved.length()).max(0.0)
    }

    /// The sum of the steering behaviours but seeking, as a share of that.
    fn steer(
        &self,
        setting: &Setting,
        me: &Presence,
        neighbours: &Neighbours,
        seek: DVec2,
        pace: &Pace,
        stretch: &Stretch,
    ) -> DVec2 {
        let weights = &self.profile.spec.steering;
        let mut social = DVec2::ZERO;
        let mut urgent =
            pace.threat.map_or(DVec2::ZERO, |threat| steering::flight(me, threat, FRIGHT) * weights.flee);
        if !neighbours.is_empty() {
            social += neighbours.separation(weights.separation_distance) * weights.separation;
            urgent += neighbours.avoidance(seek * pace.speed) * weights.obstacle_avoidance;
        }
        if me.group != 0 && weights.cohesion > 0.0 {
            social += steering::cohesion(me, setting.herds, weights.cohesion_distance) * weights.cohesion;
        }
        // Company must not keep it from a place that it has to reach.
        let left = if stretch.is_exact { me.at.xz().distance(stretch.to.xz()) } else { f64::INFINITY };
        let fade = ((left - HOMING) / (2.0 * HOMING)).clamp(0.0, 1.0);
        ((social * fade + urgent) / weights.seek).clamp_length_max(2.0)
    }

    /// The speed at which it can still slow down for the waypoints ahead, the first of which is `left` away.
    fn safe_speed(&self, mut left: f64) -> f64 {
        let (body, mut safe) = (&self.profile, f64::INFINITY);
        let Some(course) = &self.course else { return safe };
        let (ahead, mut heading) = (course.ahead(), course.stretch.heading);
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

    fn care(&self, is_on_path: bool, stretch: &Stretch) -> Care {
        Care {
            is_on_path,
            may_pass_doors: stretch.nears_door || !self.doors.is_empty(),
            bound_for: stretch.to.y,
        }
    }

    fn shift(&mut self, world: &World, step: DVec2, care: Care) -> Option<Halt> {
        let end = self.stance.at + DVec3::new(step.x, 0.0, step.y);
        self.window.over(world, &self.profile, self.stance.footing(), end).slide(&mut self.stance, step, care)
    }

    /// Goes a distance exactly along the path, from on or right beside it.
    fn follow_line(&mut self, world: &World, mut distance: f64) -> Option<Halt> {
        let mut stretch = self.walking_stretch()?;
        let here = self.stance.at.xz();
        let aside = (stretch.foot(here).1 - here).clamp_length_max(ON_LINE.max(0.7 * distance));
        if aside.length_squared() > 1e-14 {
            if let wait @ Some(Halt::Below(_) | Halt::Above) =
                self.shift(world, aside, self.care(true, &stretch))
            {
                return wait;
            }
            distance = (distance * distance - aside.length_squared()).max(0.0).sqrt();
        }
        loop {
            let rest = stretch.to.xz() - self.stance.at.xz();
            let halt = self.shift(world, rest.clamp_length_max(distance.max(0.0)), self.care(true, &stretch));
            distance -= rest.length();
            if halt.is_some() || distance < 0.0 || stretch.is_exact {
                return halt;
            }
            self.leave_waypoint(HEIGHT_PLAY + if self.reported.is_some() { self.profile.step } else { 0.0 });
            stretch = self.walking_stretch()?;
        }
    }

    /// Goes on to the next stretch. If the body is not at the waypoint's height, the path needs mending.
    fn leave_waypoint(&mut self, play: f64) {
        if let Some(course) = &mut self.course {
            self.trouble.is_lost |= (self.stance.floor - course.stretch.to.y).abs() > play;
            course.advance();
        }
    }

    fn pass_waypoints(&mut self, neighbours: &Neighbours) {
        while let Some(stretch) = self.walking_stretch() {
            let here = self.stance.at.xz();
            let left = here.distance(stretch.to.xz());
            if !stretch.is_exact {
                if stretch.foot(here).0 < stretch.length || left > super::repair::ASTRAY {
                    return;
                }
                self.leave_waypoint(self.profile.step + HEIGHT_PLAY);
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
            if (self.stance.floor - stretch.to.y).abs() <= HEIGHT_PLAY {
                return self.finish_stretch();
            }
            self.trouble.is_lost |= left < ON_LINE;
            return;
        }
    }

    /// One tick without a path: it brakes, and makes room for those that press into it.
    pub(super) fn rest(&mut self, setting: &Setting, me: &Presence) {
        let (world, body) = (setting.land.world, &self.profile);
        self.motion.effort = 0.0;
        self.motion.speed = (self.motion.speed - body.walk * body.spec.movement.deceleration).max(0.0);
        if self.stance.is_grounded() || !body.flies {
            self.motion.aloft = None;
        }
        if self.reported.is_some() {
            return;
        }
        let coast = self.motion.facing.unwrap_or_default() * self.motion.speed;
        let step = coast + Neighbours::of(me, setting.grid, &body.spec.steering, false).jostle();
        if self.is_aloft() || self.is_afloat(world) {
            self.motion.rise = 0.0;
            if step != DVec2::ZERO {
                self.drift_by(world, DVec3::new(step.x, 0.0, step.y));
            }
            return;
        }
        if step != DVec2::ZERO && self.stance.floor.is_finite() {
            self.shift(
                world,
                step,
                Care { is_on_path: false, may_pass_doors: false, bound_for: self.stance.floor },
            );
        }
        self.fall(world);
    }
}
