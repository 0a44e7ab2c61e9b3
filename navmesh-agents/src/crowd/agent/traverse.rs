//! The moves that leave the floor: jumps across gaps, climbs, off-mesh links, flight and swimming.

use glam::{DVec3, Vec3Swizzles};
use navmesh_query::internal::tolerances::{AGENT_HEIGHT_TOLERANCE, AGENT_SKIN};
use navmesh_query::internal::{MoveKind, links_of_stretch};
use navmesh_world::World;

use super::fall::{FASTEST_FALL, GRAVITY};
use super::task::Pace;
use super::waypoints::ON_LINE_REPORTED;
use super::{Agent, horizontal};
use crate::crowd::context::TickContext;
use crate::crowd::controller::holds_water;
use crate::crowd::cost_class::CostClass;
use crate::crowd::neighbours::Neighbours;
use crate::crowd::path_cursor::Stretch;
use crate::crowd::profile::TICKS_A_SECOND;
use crate::crowd::report::AgentEventKind;
use crate::crowd::snapshot::AgentSnapshot;

/// The shape of a jump across a gap.
struct Arc {
    /// How far it rises above its higher end.
    height: f64,
    /// The most ticks that it takes to cross.
    ticks: f64,
}

const SHORT_JUMP: Arc = Arc { height: 0.35, ticks: 7.0 };
/// It uses the block of headroom that a long jump has.
const LONG_JUMP: Arc = Arc { height: 0.85, ticks: 10.0 };
/// A jump whose ends are further apart than this on x or z is a long one.
const LONG_JUMP_FROM: f64 = 1.5;
/// A reported body this far below both ends of its jump has fallen into the gap.
const MISSED_JUMP: f64 = 0.6;
/// The speed that a flyer or a swimmer sheds in a tick on arrival.
const TAPER: f64 = 0.02;
/// A descent's speed is this share of the height that is left, between two bounds.
const DESCENT_SHARE: f64 = 0.2;
const SLOWEST_DESCENT: f64 = 0.035;
const FASTEST_DESCENT: f64 = 0.2;
/// A flyer or a swimmer no longer steers round others this near its waypoint.
const STEERING_ENDS: f64 = 1.5;
/// A game that carries an agent over a link puts it down within this distance of the far end.
const LINK_END: f64 = 1.5;
/// A descent that ends higher than this above the floor has lost its landing place, and the flyer hovers.
const TOUCHDOWN: f64 = 0.5;

/// Whether a move is through open air or water, where a body may swerve and need not pause at waypoints.
fn is_free_move(kind: MoveKind) -> bool {
    match kind {
        MoveKind::Fly | MoveKind::Swim => true,
        MoveKind::Walk | MoveKind::Jump | MoveKind::Climb | MoveKind::Link => false,
    }
}

impl Agent {
    /// Marks the stretch as begun. Gives it, and whether this is its first tick.
    fn begin(&mut self) -> Option<(Stretch, bool)> {
        let cursor = self.cursor.as_mut()?;
        Some((cursor.stretch, !std::mem::replace(&mut cursor.has_begun, true)))
    }

    /// One tick at the start of a traversal that cannot be made.
    pub(super) fn wait(&mut self, world: &World) {
        self.motion.halt();
        if self.reported.is_none() && !self.is_holding && !self.is_afloat(world) {
            self.fall(world);
        }
    }

    fn face_along(&mut self, offset: DVec3) {
        if offset.xz().length() > 0.05 {
            self.turn(offset.xz().normalize());
        }
    }

    /// One tick of a jump across a gap. Under a low ceiling the arc flattens to the height of the higher end,
    /// which the path knows to be clear.
    pub(super) fn jump_gap(&mut self, world: &World) {
        let Some((stretch, is_new)) = self.begin() else { return };
        let top = stretch.from.y.max(stretch.to.y);
        let at = self.stance.at;
        let is_long = (stretch.to - stretch.from).xz().abs().max_element() > LONG_JUMP_FROM;
        let arc = if is_long { LONG_JUMP } else { SHORT_JUMP };
        if is_new {
            self.start_jump(top - at.y + arc.height);
        }
        let offset = (stretch.to - at).with_y(0.0);
        // Far above its landing, or with another jump to make from there, it comes down before it goes on.
        let next = self.cursor.as_ref().and_then(|cursor| cursor.ahead().get(1)).map(MoveKind::of);
        let must_land = top - stretch.to.y > 1.0 + AGENT_HEIGHT_TOLERANCE || next == Some(MoveKind::Jump);
        if must_land && offset.length() < AGENT_SKIN && self.reported.is_none() {
            self.fall(world);
            if self.stance.is_grounded() {
                self.finish_stretch();
            }
            return;
        }
        let step = offset.clamp_length_max(self.motion.speed.max(stretch.length / arc.ticks));
        self.face_along(offset);
        self.motion.rise -= GRAVITY;
        if self.reported.is_some() {
            let is_down = !is_new && self.stance.is_grounded() && offset.length() < stretch.length / 2.0;
            if offset.length() < ON_LINE_REPORTED && !must_land || is_down {
                self.finish_stretch();
            } else if at.y < stretch.from.y.min(stretch.to.y) - MISSED_JUMP {
                self.drop_path();
            } else if !is_new && self.stance.is_grounded() {
                self.start_jump(top - at.y + arc.height);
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
        if can_cross && step == offset {
            self.come_down_on(world, stretch.to);
        }
        if can_cross && step == offset && !must_land {
            self.finish_stretch();
        } else if !can_cross && is_level {
            self.drop_path();
        }
    }

    /// Moves the body through the air or the water, if nothing obstructs it and it stays in that element.
    pub(super) fn try_float_by(&mut self, world: &World, step: DVec3) -> bool {
        let at = self.stance.at;
        let end = at + step;
        let is_aloft = self.is_aloft();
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

    fn cruising_speed(&mut self, stretch: &Stretch, pace: &Pace) -> f64 {
        let body = &self.profile;
        let left = self.stance.at.distance(stretch.to);
        let cruise = match stretch.kind {
            MoveKind::Fly if self.is_descending() => {
                self.motion.speed = 0.0;
                return (left * DESCENT_SHARE).clamp(SLOWEST_DESCENT, FASTEST_DESCENT);
            }
            MoveKind::Fly => body.spec.movement.fly_speed / TICKS_A_SECOND,
            MoveKind::Swim => body.spec.movement.swim_speed / TICKS_A_SECOND,
            MoveKind::Climb => {
                self.motion.speed = body.walk / 2.0;
                return self.motion.speed;
            }
            MoveKind::Walk | MoveKind::Jump | MoveKind::Link => {
                self.motion.speed = body.walk;
                return self.motion.speed;
            }
        };
        let taper = (2.0 * TAPER * (left + stretch.beyond)).sqrt();
        self.accelerate(cruise, taper.min(pace.most), cruise)
    }

    /// One tick of a straight move in three dimensions.
    pub(super) fn move_in_3d(&mut self, context: &TickContext, me: &AgentSnapshot, pace: &Pace) {
        let world = context.search.world;
        let Some((mut stretch, is_new)) = self.begin() else { return };
        let kind = stretch.kind;
        self.motion.ticks_aloft =
            if kind == MoveKind::Fly { self.motion.ticks_aloft.or(Some(0)) } else { None };
        self.motion.rise = 0.0;
        if is_new && kind == MoveKind::Link {
            let label = self.cursor.as_ref().and_then(|cursor| cursor.ahead()[0].labels.first().cloned());
            let mut links =
                links_of_stretch(world, self.profile.radius, stretch.from, stretch.to, label.as_deref());
            let teleports = links.any(|link| link.teleport);
            self.emit_at(AgentEventKind::Link, stretch.to, label.clone());
            // A game that moves the body has to put it there itself.
            if teleports && self.reported.is_none() {
                return self.teleport(world, stretch.to);
            }
        }
        let mut distance =
            if self.is_diving(world, &stretch) { self.plunge() } else { self.cruising_speed(&stretch, pace) };
        if is_free_move(kind) && self.stance.at.distance(stretch.to) > STEERING_ENDS {
            self.swerve(context, me, &stretch, distance);
        }
        self.face_along(stretch.to - self.stance.at);
        if self.reported.is_some() {
            return self.steer_reported_body(&stretch, distance);
        }
        while self.move_along(world, &stretch, &mut distance) {
            self.finish_stretch();
            // A traversal begins in a tick of its own, after its check, and so does a flight after a landing.
            let has_landed = kind == MoveKind::Fly && !self.is_aloft();
            let Some(cursor) = &self.cursor else { break };
            if !is_free_move(kind)
                || has_landed
                || cursor.stretch.kind != kind
                || cursor.traversal().is_some()
            {
                break;
            }
            stretch = cursor.stretch;
        }
        self.stance.last_floor = self.stance.at.y;
    }

    fn teleport(&mut self, world: &World, to: DVec3) {
        self.motion.halt();
        self.stance.at = to;
        self.settle(world);
        self.finish_stretch();
    }

    /// Whether it is in the air, on a swim that goes straight down.
    fn is_diving(&self, world: &World, stretch: &Stretch) -> bool {
        stretch.kind == MoveKind::Swim
            && stretch.to.y < stretch.from.y
            && stretch.from.xz().distance(stretch.to.xz()) < AGENT_SKIN
            && !holds_water(world, self.stance.at)
    }

    /// Gains the speed of a fall, and gives the distance of this tick. The water stops it.
    fn plunge(&mut self) -> f64 {
        let to_water = self.cursor.as_ref().map_or(0.0, |cursor| self.stance.at.distance(cursor.stretch.to));
        let speed = (self.motion.speed + GRAVITY).min(FASTEST_FALL);
        self.motion.speed = if speed < to_water { speed } else { 0.0 };
        speed.min(to_water)
    }

    /// Moves a flyer or a swimmer sideways, away from its neighbours, by up to half of its `speed`.
    fn swerve(&mut self, context: &TickContext, me: &AgentSnapshot, stretch: &Stretch, speed: f64) {
        let steering = &self.profile.spec.steering;
        let neighbours = Neighbours::in_sight(me, context, steering);
        if neighbours.is_within(1.0) {
            let push = neighbours.separation(steering.separation_distance) * steering.separation
                + neighbours.avoidance(stretch.heading * speed) * steering.obstacle_avoidance;
            let aside = push.reject_from(stretch.heading).clamp_length_max(1.0) * speed / 2.0;
            self.try_float_by(context.search.world, horizontal(aside));
        }
    }

    /// Spends some of `distance` on the way to the stretch's end, and says whether the body is there.
    fn move_along(&mut self, world: &World, stretch: &Stretch, distance: &mut f64) -> bool {
        let at = self.stance.at;
        let left = self.stance.at.distance(stretch.to);
        let end = if left <= *distance { stretch.to } else { at.lerp(stretch.to, *distance / left) };
        *distance -= left;
        if self.colliders.controller(world, &self.profile, at, end).is_clear(at, end) {
            self.stance.at = end;
            self.find_floor(world);
            return end == stretch.to;
        }
        // A link may lead through rock, and a waypoint on a tilted part may be a little inside it.
        if stretch.kind == MoveKind::Link || left < 0.3 && stretch.kind == MoveKind::Climb {
            self.stance.at = stretch.to;
            self.settle(world);
            return true;
        }
        if self.is_committed() {
            self.drop_path();
        } else {
            self.stuck.needs_repair = true;
        }
        false
    }

    /// The same for a body that the game moves. The game does the collision, so only the velocity is worked out.
    fn steer_reported_body(&mut self, stretch: &Stretch, distance: f64) {
        let offset = stretch.to - self.stance.at;
        let is_there = match stretch.kind {
            MoveKind::Link => offset.length() < LINK_END,
            MoveKind::Climb => {
                offset.xz().length() < ON_LINE_REPORTED / 2.0 && (-ON_LINE_REPORTED..0.02).contains(&offset.y)
            }
            MoveKind::Walk | MoveKind::Jump | MoveKind::Fly | MoveKind::Swim => {
                offset.length() < ON_LINE_REPORTED
            }
        };
        if is_there {
            self.finish_stretch();
        }
        self.stance.at += offset.clamp_length_max(distance);
    }

    /// Goes on to the next stretch, or ends the path.
    pub(super) fn finish_stretch(&mut self) {
        let is_down = self.stance.at.y - self.stance.floor < TOUCHDOWN;
        if is_down && self.is_descending() {
            self.motion.ticks_aloft = None;
        }
        match &mut self.cursor {
            Some(cursor) if !cursor.stretch.is_last => cursor.advance(),
            _ => self.finish_path(),
        }
    }
}
