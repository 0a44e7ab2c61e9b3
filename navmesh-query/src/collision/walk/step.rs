//! The rules of one step of a walk: the floor that the body rises or falls to at the next point, and whether it may.

use glam::DVec2;

use super::trace::WalkState;
use crate::api::error::Result;
use crate::collision::body_sweep::{BodySweep, highest};
use crate::collision::colliders::{Collider, Kind};
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, ROTATED_SAMPLE, SKIN, in_blocks};

/// How much the steepest floor rises between two samples.
const SAMPLE_RISE: f64 = 1.7 * ROTATED_SAMPLE;

impl BodySweep<'_> {
    /// The body at the next point, at the height of the floor there. `None` if it cannot go there.
    pub(super) fn step_to(&mut self, state: WalkState, point: DVec2) -> Result<Option<WalkState>> {
        let y = state.y;
        self.near.focus(point, self.radius);
        let under = self.floor_from(point, y);
        let is_steep = under.is_some_and(|collider| collider.kind == Kind::Steep);
        let floor = under.map(|collider| collider.max.y);
        let bridges = self.bridges(point, y, floor);
        self.scratch.could_bridge |= bridges;
        let floor = if self.scratch.may_bridge && bridges { Some(y) } else { floor };
        self.fork_at_platforms(state, point);

        let tolerance = if self.near.rotated.is_empty() { SKIN } else { SAMPLE_RISE };
        // A steep face is no foothold: a step or a fall across it counts from the floor before it.
        let [low, high] = state.on_steep.unwrap_or([y; 2]);
        let is_in_reach =
            |floor: &f64| floor - low <= self.step + tolerance && high - floor <= self.drop + tolerance;
        let Some(floor) = floor.filter(is_in_reach) else { return Ok(None) };
        if self.falls_on_spike(point, y, floor) {
            return Ok(None);
        }
        let rises = floor > y + HEIGHT_TOLERANCE;
        if rises && (!self.has_headroom(state, floor) || self.touches_forbidden(state.behind, y, floor)) {
            return Ok(None);
        }
        self.near.focus(point, self.radius);
        if self.touches_forbidden(point, floor, y.max(floor))
            || self.is_in_forbidden(point, floor)
            || self.is_on_forbidden(point, floor)?
        {
            return Ok(None);
        }
        let on_steep = is_steep.then_some([low.min(floor), high.max(floor)]);
        Ok(Some(WalkState { y: floor, behind: point, on_steep, ..state }))
    }

    /// Notes a fork for each platform that the body enters at a point, and could step on to instead. So it does for one
    /// whose top is as good as level with its feet.
    fn fork_at_platforms(&mut self, state: WalkState, point: DVec2) {
        let is_entered = |collider: &&Collider| {
            collider.kind == Kind::Platform
                && (collider.max.y <= state.y + HEIGHT_TOLERANCE
                    || !collider.is_over(state.behind, self.radius))
        };
        let fits = |&top: &f64| {
            state.y + SKIN < top && top <= state.y + self.step + SKIN && self.in_the_way(point, top).is_none()
        };
        let entered = self.near.over(point, self.radius).filter(is_entered);
        let tops: Vec<f64> = entered.map(|collider| collider.max.y).filter(fits).collect();
        for top in tops {
            if self.has_headroom(state, top) {
                self.scratch.forks.push(WalkState { y: top, behind: point, on_steep: None, ..state });
            }
        }
    }

    /// The highest solid that a body overlaps with its feet at a height.
    fn in_the_way(&self, point: DVec2, feet: f64) -> Option<&Collider> {
        highest(
            self.near
                .over(point, self.radius)
                .filter(|collider| collider.is_solid() && collider.is_between(feet, feet + self.height)),
        )
    }

    /// The collider that a body at the height `y` rises or falls on to at a point.
    fn floor_from(&self, point: DVec2, y: f64) -> Option<&Collider> {
        let raised = std::iter::successors(self.in_the_way(point, y), |collider| {
            self.in_the_way(point, collider.max.y)
        })
        .last();
        let fallen =
            || highest(self.near.over(point, self.radius).filter(|collider| collider.holds_feet_at(y)));
        raised.or_else(fallen)
    }

    /// Whether the floor `below` is only that of a hole as wide as the body, which it is over for no distance.
    fn bridges(&self, point: DVec2, y: f64, below: Option<f64>) -> bool {
        let below = below.unwrap_or(f64::NEG_INFINITY) + HEIGHT_TOLERANCE;
        let has_top = |point: DVec2, low: f64, high: f64| {
            self.near
                .over(point, self.radius)
                .any(|collider| collider.is_floor() && (low..=high).contains(&collider.max.y))
        };
        let skin = in_blocks(self.context.rules.body.radius) - self.radius;
        below < y
            && [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y].into_iter().any(|side| {
                let shift = side * 2.0 * skin;
                has_top(point - shift, y - HEIGHT_TOLERANCE, y + HEIGHT_TOLERANCE)
                    && has_top(point + shift, below, y + self.step)
            })
    }

    /// Whether the body can rise to the height `top` where it is, before it moves on.
    fn has_headroom(&mut self, state: WalkState, top: f64) -> bool {
        self.near.focus(state.behind, self.radius);
        !self.collides(state.behind, state.y, top)
    }

    /// Whether a fall between two heights is higher than a step, and ends on the point of a stalagmite.
    pub(in crate::collision) fn falls_on_spike(&self, point: DVec2, from: f64, to: f64) -> bool {
        from - to > self.step + SKIN && self.near.spike_under(point, self.radius, to).is_some()
    }
}
