//! The shut doors and gates that a body is about to enter: the `door` event, and waiting before them.
//!
//! They are read from the world in each tick. A path's labels would miss a door that was shut after the search.

use glam::{DVec3, IVec3, Vec3Swizzles};
use navmesh_query::internal::MoveKind;
use navmesh_world::World;
use smallvec::SmallVec;

use super::Agent;
use super::task::Pace;
use crate::crowd::controller::{door_leaf, is_shut_door};
use crate::crowd::report::AgentEventKind;

/// It looks this many blocks ahead, or as far as it goes in so many ticks if that is more.
const NOTICE: f64 = 1.0;
const NOTICE_TICKS: f64 = 2.0;
/// A door is left behind once the body misses it by this much, so that a sway does not announce it twice.
const SWAY: f64 = 0.1;
/// A longer move in one tick is a teleport to the far end of a link, which passes nothing.
const LONGEST_MOVE: f64 = 5.0;

/// One that waits at doors comes up to one at this speed, and stands this far before it.
const CREEP: f64 = 0.15;
const WAITING_GAP: f64 = 0.3;

type Polyline = SmallVec<[DVec3; 6]>;

impl Agent {
    /// `start` is where this tick's move along its path began, if it made one.
    pub(super) fn announce_doors(&mut self, world: &World, start: Option<DVec3>) {
        let at = self.stance.at;
        let moved_from = start.filter(|start| start.distance(at) < LONGEST_MOVE).unwrap_or(at);
        let line = self.line_ahead(moved_from, self.notice());
        if !self.doors.is_empty() {
            // Without a path it may only be waiting for the next one, through the same door.
            let near =
                self.leaves_along(world, &line, if self.cursor.is_some() { SWAY } else { NOTICE + SWAY });
            self.doors.retain(|leaf| near.contains(leaf) && is_shut_door(world, *leaf));
        }
        if start.is_none() {
            return;
        }
        for leaf in self.leaves_along(world, &line, 0.0) {
            if !self.doors.contains(&leaf) {
                self.doors.push(leaf);
                self.emit_at(AgentEventKind::Door, leaf.as_dvec3(), None);
            }
        }
    }

    /// Slows a body that waits at doors as it nears a shut one, and holds it there. Says whether it stands.
    pub(super) fn waits_at_door(&mut self, world: &World, pace: &mut Pace) -> bool {
        let spec = &self.profile.spec;
        let Some(cursor) =
            self.cursor.as_ref().filter(|_| spec.waits_at_doors && spec.options.can_open_doors)
        else {
            return false;
        };
        let (gap, is_suspended) = match cursor.stretch.kind {
            MoveKind::Jump if cursor.has_begun => return false,
            MoveKind::Jump => (self.notice(), false),
            MoveKind::Walk => (WAITING_GAP, false),
            MoveKind::Fly | MoveKind::Swim => (WAITING_GAP, true),
            // These are made at a speed of their own.
            MoveKind::Climb | MoveKind::Link => (WAITING_GAP.max(self.profile.walk), true),
        };
        if !self.meets_door_within(world, self.notice().max(gap)) {
            return false;
        }
        pace.most = pace.most.min(CREEP);
        if !self.meets_door_within(world, gap) {
            return false;
        }
        pace.most = 0.0;
        self.stuck.stalled_ticks = 0;
        self.motion.halt();
        if !is_suspended {
            self.wait(world);
        }
        true
    }

    /// Whether it enters a shut door within a distance. One that was shut on the body does not hold it.
    fn meets_door_within(&mut self, world: &World, distance: f64) -> bool {
        let at = self.stance.at;
        let ahead = self.leaves_along(world, &self.line_ahead(at, distance), 0.0);
        !ahead.is_empty() && {
            let entered = self.leaves_along(world, &Polyline::from_slice(&[at, at]), 0.0);
            ahead.iter().any(|leaf| !entered.contains(leaf))
        }
    }

    /// How far ahead it looks for doors. One that waits at them cannot do so in the middle of a jump.
    fn notice(&self) -> f64 {
        let stretch = self.cursor.as_ref().map(|cursor| &cursor.stretch);
        let jump =
            stretch.filter(|stretch| stretch.kind == MoveKind::Jump && self.profile.spec.waits_at_doors);
        NOTICE.max(NOTICE_TICKS * self.motion.speed).max(jump.map_or(0.0, |jump| jump.length))
    }

    /// The line that the body takes from `start`, through where it is, to `left` further along its path.
    fn line_ahead(&self, start: DVec3, mut left: f64) -> Polyline {
        let mut line = Polyline::from_slice(&[start, self.stance.at]);
        let Some(cursor) = &self.cursor else { return line };
        let mut from = self.stance.at;
        if cursor.stretch.kind == MoveKind::Walk {
            line.push(self.stance.ground_point());
            let nearest = cursor.stretch.nearest(from.xz());
            // Far off its line, it will not go the way that the line does.
            if nearest.distance(from.xz()) > NOTICE {
                return line;
            }
            from = DVec3::new(nearest.x, self.stance.ground_point().y, nearest.y);
        }
        for waypoint in cursor.ahead() {
            let to = DVec3::from(waypoint.position);
            let run =
                if MoveKind::of(waypoint) == MoveKind::Walk { (to - from).with_y(0.0) } else { to - from };
            from += run.clamp_length_max(left);
            line.push(from);
            left -= run.length();
            if left <= 0.0 {
                break;
            }
        }
        line
    }

    /// The leaves of the shut doors and gates that the body, widened by `margin`, meets along a line.
    fn leaves_along(&mut self, world: &World, line: &Polyline, margin: f64) -> SmallVec<[IVec3; 4]> {
        let low = line.iter().copied().fold(DVec3::INFINITY, DVec3::min);
        let high = line.iter().copied().fold(DVec3::NEG_INFINITY, DVec3::max);
        let controller = self.colliders.controller(world, &self.profile, low - margin, high + margin);
        let blocks = line.windows(2).flat_map(|ends| controller.doors_along(ends[0], ends[1], margin));
        blocks.map(|block| door_leaf(world, block)).collect()
    }
}
