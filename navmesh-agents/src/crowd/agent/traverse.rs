//! The moves that leave the floor: jumps across gaps, climbs, links, flight and swimming.

use glam::{DVec3, Vec3Swizzles};
use navmesh_query::Action;
use navmesh_world::World;

use super::task::Pace;
use super::walk::ON_LINE_REPORTED;
use super::{Agent, GRAVITY, TickContext};
use crate::crowd::avoidance::Neighbours;
use crate::crowd::controller::AGENT_HEIGHT_TOLERANCE;
use crate::crowd::path_cursor::{PathCursor, Stretch};
use crate::crowd::profile::{CostClass, TICKS_A_SECOND};
use crate::crowd::report::AgentEventKind;
use crate::crowd::spatial_hash::AgentSnapshot;

/// How far a jump across a gap rises above its higher end, and the most ticks that it takes to cross.
const ARC: f64 = 0.35;
const LEAP_TICKS: f64 = 7.0;
/// The speed that a flyer or a swimmer sheds in a tick on arrival.
const TAPER: f64 = 0.02;
/// A descent's speed is a share of the height that is left, between two bounds.
const DESCENT: (f64, f64, f64) = (0.2, 0.035, 0.2);
/// A game that carries an agent over a link puts it down within this distance of the far end.
const LINK_END: f64 = 1.5;
/// A descent that ends higher than this above the floor has lost its landing place, and the flyer hovers.
const TOUCHDOWN: f64 = 0.5;

impl Agent {
    /// Begins the stretch if need be, and says whether it did.
    fn begin(&mut self) -> Option<(Stretch, bool)> {
        let cursor = self.cursor.as_mut()?;
        Some((cursor.stretch, !std::mem::replace(&mut cursor.has_begun, true)))
    }

    /// One tick at the start of a manoeuvre that cannot be made.
    pub(super) fn wait(&mut self, world: &World) {
        (self.motion.speed, self.motion.effort) = (0.0, 0.0);
        if self.reported.is_none() && !self.is_afloat(world) {
            self.fall(world);
        }
    }

    fn face_along(&mut self, way: DVec3) {
        if way.xz().length() > 0.05 {
            self.turn(way.xz().normalize());
        }
    }

    /// One tick of a jump across a gap. Under a low ceiling the arc flattens to the height of the higher end,
    /// which the path knows to be clear.
    pub(super) fn jump_gap(&mut self, world: &World) {
        let Some((stretch, is_new)) = self.begin() else { return };
        let (top, at) = (stretch.from.y.max(stretch.to.y), self.stance.at);
        if is_new {
            self.start_jump(top - at.y + ARC);
        }
        let way = (stretch.to - at).with_y(0.0);
        let step = way.clamp_length_max(self.motion.speed.max(stretch.length / LEAP_TICKS));
        self.face_along(way);
        self.motion.rise -= GRAVITY;
        if self.reported.is_some() {
            let is_down = !is_new && self.stance.is_grounded() && way.length() < stretch.length / 2.0;
            if way.length() < ON_LINE_REPORTED || is_down {
                self.finish_stretch();
            } else if at.y < stretch.from.y.min(stretch.to.y) - 0.6 {
                self.drop_path();
            } else if !is_new && self.stance.is_grounded() {
                self.start_jump(top - at.y + ARC);
            }
            self.stance.at += step.with_y(if self.motion.jumps { self.motion.rise } else { 0.0 });
            return;
        }
        let controller =
            self.colliders.controller(world, &self.profile, at, at + step + DVec3::Y * self.motion.rise);
        let (lowest, highest) = (top.min(at.y).max(controller.floor_under(at)), controller.headroom(at));
        let at = at.with_y((at.y + self.motion.rise).max(lowest).min(highest));
        let is_level = at.y <= lowest + AGENT_HEIGHT_TOLERANCE && self.motion.rise <= 0.0;
        if at.y >= highest || is_level {
            self.motion.rise = 0.0;
        }
        let can_cross = at.y >= top - AGENT_HEIGHT_TOLERANCE && controller.is_clear(at, at + step);
        self.stance.at = if can_cross { at + step } else { at };
        self.find_floor(world);
        if can_cross && step == way {
            self.finish_stretch();
        } else if !can_cross && is_level {
            self.drop_path();
        }
    }

    /// Moves the body through the air or the water, if nothing is in the way and it stays in its element.
    pub(super) fn try_float_by(&mut self, world: &World, step: DVec3) -> bool {
        let (at, end, is_aloft) = (self.stance.at, self.stance.at + step, self.is_aloft());
        let controller = self.colliders.controller(world, &self.profile, at, end);
        let suits = if is_aloft { !controller.touches_water(end) } else { controller.is_wet(end) };
        let can =
            suits && controller.is_clear(at, end) && controller.cost_class(end, false) == CostClass::Plain;
        if can {
            self.stance.at = end;
            self.find_floor(world);
        }
        can
    }

    fn cruising_speed(&mut self, action: Action, stretch: &Stretch, pace: &Pace) -> f64 {
        let (body, left) = (&self.profile, self.stance.at.distance(stretch.to));
        let is_descending = self.cursor.as_ref().is_some_and(PathCursor::is_descending);
        let cruise = match action {
            Action::Fly if is_descending => {
                self.motion.speed = 0.0;
                return (left * DESCENT.0).clamp(DESCENT.1, DESCENT.2);
            }
            Action::Fly => body.spec.movement.fly_speed / TICKS_A_SECOND,
            Action::Swim => body.spec.movement.swim_speed / TICKS_A_SECOND,
            _ => {
                self.motion.speed = if action == Action::Climb { body.walk / 2.0 } else { body.walk };
                return self.motion.speed;
            }
        };
        let taper = (2.0 * TAPER * (left + stretch.beyond)).sqrt();
        self.accelerate(cruise, taper.min(pace.most), cruise)
    }

    /// One tick of a straight move in three dimensions.
    pub(super) fn move_in_3d(
        &mut self,
        context: &TickContext,
        me: &AgentSnapshot,
        action: Action,
        pace: &Pace,
    ) {
        let world = context.search.world;
        let Some((mut stretch, is_new)) = self.begin() else { return };
        self.motion.ticks_aloft =
            if action == Action::Fly { self.motion.ticks_aloft.or(Some(0)) } else { None };
        self.motion.rise = 0.0;
        if is_new && action == Action::Custom {
            let label = self.cursor.as_ref().and_then(|cursor| cursor.ahead()[0].labels.first().cloned());
            self.emit_at(AgentEventKind::Link, stretch.to, label);
        }
        let mut distance = self.cruising_speed(action, &stretch, pace);
        let is_free = matches!(action, Action::Fly | Action::Swim);
        if is_free && self.stance.at.distance(stretch.to) > 1.5 {
            let steering = &self.profile.spec.steering;
            let neighbours = Neighbours::of(me, context.spatial_hash, steering, true);
            if neighbours.is_within(1.0) {
                let push = neighbours.separation(steering.separation_distance) * steering.separation
                    + neighbours.avoidance(stretch.heading * distance) * steering.obstacle_avoidance;
                let aside = push.reject_from(stretch.heading).clamp_length_max(1.0) * distance / 2.0;
                self.try_float_by(world, DVec3::new(aside.x, 0.0, aside.y));
            }
        }
        self.face_along(stretch.to - self.stance.at);
        if self.reported.is_some() {
            return self.steer_reported_body(&stretch, distance);
        }
        while self.move_along(world, &stretch, &mut distance) {
            self.finish_stretch();
            // A manoeuvre begins in a tick of its own, after its check, and so does a flight after a landing.
            let has_landed = action == Action::Fly && !self.is_aloft();
            match &self.cursor {
                Some(cursor)
                    if is_free
                        && !has_landed
                        && cursor.stretch.action == action
                        && cursor.traversal().is_none() =>
                {
                    stretch = cursor.stretch;
                }
                _ => break,
            }
        }
        self.stance.last_floor = self.stance.at.y;
    }

    /// Spends some of `distance` on the way to the stretch's end, and says whether the body is there.
    fn move_along(&mut self, world: &World, stretch: &Stretch, distance: &mut f64) -> bool {
        let (at, left) = (self.stance.at, self.stance.at.distance(stretch.to));
        let end = if left <= *distance { stretch.to } else { at.lerp(stretch.to, *distance / left) };
        *distance -= left;
        if self.colliders.controller(world, &self.profile, at, end).is_clear(at, end) {
            self.stance.at = end;
            self.find_floor(world);
            return end == stretch.to;
        }
        // A link may lead through rock, and a waypoint on a tilted part may be a little inside it.
        if stretch.action == Action::Custom || left < 0.3 && stretch.action == Action::Climb {
            self.stance.at = stretch.to;
            self.settle(world);
            return true;
        }
        if self.cursor.as_ref().is_some_and(|cursor| cursor.committed_traversal().is_some()) {
            self.drop_path();
        } else {
            self.stuck.needs_repair = true;
        }
        false
    }

    /// The same for a body that the game moves, against its own collision.
    fn steer_reported_body(&mut self, stretch: &Stretch, distance: f64) {
        let way = stretch.to - self.stance.at;
        let is_there = match stretch.action {
            Action::Custom => way.length() < LINK_END,
            Action::Climb => {
                way.xz().length() < ON_LINE_REPORTED / 2.0 && (-ON_LINE_REPORTED..0.02).contains(&way.y)
            }
            _ => way.length() < ON_LINE_REPORTED,
        };
        if is_there {
            self.finish_stretch();
        }
        self.stance.at += way.clamp_length_max(distance);
    }

    /// Goes on to the next stretch, or ends the course.
    pub(super) fn finish_stretch(&mut self) {
        let is_down = self.stance.at.y - self.stance.floor < TOUCHDOWN;
        if is_down && self.cursor.as_ref().is_some_and(PathCursor::is_descending) {
            self.motion.ticks_aloft = None;
        }
        match &mut self.cursor {
            Some(cursor) if !cursor.stretch.is_last => cursor.advance(),
            _ => self.finish_path(),
        }
    }
}
