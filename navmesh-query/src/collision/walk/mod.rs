//! Walks the swept box along the ground in a straight line, by the rules of `docs/movement.md`.
//!
//! - This file makes the attempts: a walk is good if any choice that a body has on the way gets it there.
//! - [`trace`] follows the line for one attempt, a block at a time.
//! - [`step`] finds the body's height at the next point, among any colliders.
//! - [`cubes`] is a fast path for both of those, where only full cubes are near.

mod cubes;
mod step;
mod trace;

use glam::{DVec2, DVec3, Vec3Swizzles};

use self::cubes::CubeMasks;
use self::trace::WalkState;
use super::body_sweep::BodySweep;
use super::colliders::Collider;
use crate::api::error::Result;
use crate::geometry::tolerances::SKIN;

/// One step of a walk's height profile: the body is at height `y` from the distance `from` on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    pub from: f64,
    pub y: f64,
}

/// At what height a walk has to end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    /// At the waypoint's.
    Level,
    /// Or lower, if the waypoint is on the very edge of a step and has the height of its top.
    OrOnEdge,
}

/// What a [`BodySweep`] keeps during a walk.
#[derive(Default)]
pub(super) struct WalkScratch {
    /// Turns the fast path off. The tests use the general path as its oracle.
    pub skips_fast_path: bool,
    cubes: CubeMasks,
    /// Whether the body stays up over a hole that is exactly as wide as it is.
    may_bridge: bool,
    /// Whether it has met such a hole.
    could_bridge: bool,
    /// The height profile of the current attempt.
    levels: Vec<Level>,
    /// Attempts still to be made. A body can walk into scaffolding or step on to it, so each such place is a fork.
    forks: Vec<WalkState>,
}

impl BodySweep<'_> {
    /// The height profile of a walk that is known to be good.
    pub fn levels(mut self, from: DVec3, to: DVec3) -> Result<Vec<Level>> {
        self.respects_forbidden = false;
        self.radius = self.full_radius();
        self.scratch.may_bridge = true;
        if self.try_forks(from, to, Arrival::Level)?.is_some()
            && self.try_forks(from, to, Arrival::OrOnEdge)?.is_some()
        {
            // The last fall is at the very end, where no attempt sees it. The walk that takes no fork is the right one.
            self.scratch.levels = vec![Level { from: 0.0, y: from.y }];
            self.trace(from.xz(), to.xz(), WalkState::at_start(from))?;
        }
        // A hole that the body fits exactly is no level.
        self.scratch.levels.dedup_by(|later, earlier| {
            let is_instant = later.from - earlier.from < 1e-5;
            earlier.y = if is_instant { later.y } else { earlier.y };
            is_instant
        });
        Ok(self.scratch.levels)
    }

    /// The height of the body, at its full width, after a straight walk to a point. `None` if it does not get there.
    pub fn height_after(mut self, from: DVec3, to: DVec2) -> Result<Option<f64>> {
        self.respects_forbidden = false;
        self.radius = self.full_radius();
        let end = self.trace(from.xz(), to, WalkState::at_start(from))?;
        Ok(end.is_complete.then_some(end.position.y))
    }

    /// Where the body stops on a straight walk to `to`, or `None` if it arrives there.
    ///
    /// The skin makes the box thinner than the body, so it can fall where the body would not. A walk that stops is
    /// therefore tried again in two ways.
    pub fn walk(&mut self, from: DVec3, to: DVec3) -> Result<Option<DVec3>> {
        self.scratch.may_bridge = false;
        self.scratch.could_bridge = false;
        let stop = self.try_forks(from, to, Arrival::OrOnEdge)?;
        if stop.is_none() {
            return Ok(None);
        }
        // The box may have dropped into a hole whose sides the body touches.
        self.scratch.may_bridge = true;
        if self.scratch.could_bridge && self.try_forks(from, to, Arrival::OrOnEdge)?.is_none() {
            return Ok(None);
        }
        // Or off a ledge that the body overlaps by less than the skin. Or it has missed such a step, and ends too low.
        let has_dropped = self.scratch.levels.windows(2).any(|pair| pair[1].y < pair[0].y);
        let ends_low = stop.is_some_and(|stop| stop.xz() == to.xz() && stop.y < to.y);
        // Or it has slipped into a doorway that is exactly as wide, where the body steps on to the wall.
        if !(has_dropped || ends_low || self.context.rules.body.is_whole_blocks_wide()) {
            return Ok(stop);
        }
        let thin_radius = self.radius;
        self.radius = self.full_radius();
        let full_stop = self.try_forks(from, to, Arrival::OrOnEdge);
        self.radius = thin_radius;
        Ok(full_stop?.and(stop))
    }

    /// A depth-first search of the forks. Gives where the first attempt stopped, or `None` if any arrives.
    fn try_forks(&mut self, from: DVec3, to: DVec3, arrival: Arrival) -> Result<Option<DVec3>> {
        self.scratch.levels.clear();
        self.scratch.levels.push(Level { from: 0.0, y: from.y });
        self.scratch.forks.clear();
        self.scratch.forks.push(WalkState::at_start(from));
        let mut first_stop = None;
        let mut tried = Vec::new();
        while let Some(fork) = self.scratch.forks.pop() {
            if tried.contains(&(fork.at, fork.y)) {
                continue;
            }
            self.scratch.levels.retain(|level| level.from <= fork.at);
            self.scratch.levels.push(Level { from: fork.at, y: fork.y });
            let end = self.trace(from.xz(), to.xz(), fork)?;
            if end.is_complete && self.arrives(end.position.y, to, arrival)? {
                return Ok(None);
            }
            tried.push((fork.at, fork.y));
            first_stop = first_stop.or(Some(end.position));
        }
        Ok(first_stop)
    }

    /// Whether a body that ends its walk at the height `y` is at the waypoint `to`.
    fn arrives(&mut self, y: f64, to: DVec3, arrival: Arrival) -> Result<bool> {
        if (y - to.y).abs() <= self.height_tolerance() {
            return Ok(true);
        }
        if arrival == Arrival::Level || y > to.y || !self.stands(to)? {
            return Ok(false);
        }
        let is_level = |collider: &&Collider| {
            collider.is_floor() && (collider.max.y - to.y).abs() <= self.height_tolerance()
        };
        let floors = || self.near.over(to.xz(), self.radius + 2.0 * SKIN).filter(is_level);
        // Scaffolding that it walked into may be level with the step.
        let is_under = |collider: &Collider| collider.is_over(to.xz(), self.radius);
        let is_on_edge =
            !floors().all(is_under) && !floors().any(|collider| collider.is_solid() && is_under(collider));
        Ok(is_on_edge || !self.has_floor(to, self.radius))
    }
}
