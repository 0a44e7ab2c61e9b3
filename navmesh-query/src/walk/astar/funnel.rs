//! The cost of a corridor so far, kept as a funnel of one corner a side.

use glam::DVec2;

use crate::geometry::xz::{Ends, touch, turn};

/// Whatever lies between the rays from `apex` through `left` and `right` is in plain sight of `apex`.
#[derive(Clone, Copy)]
pub(crate) struct Funnel {
    pub apex: DVec2,
    pub left: DVec2,
    pub right: DVec2,
    /// Of the way to the apex.
    pub cost: f64,
    /// Of a unit of distance from there on.
    pub weight: f64,
}

impl Funnel {
    /// One that sees everything.
    #[inline]
    pub fn at(apex: DVec2, cost: f64, weight: f64) -> Self {
        Self { apex, left: apex, right: apex, cost, weight }
    }

    /// The corner that the way to a point bends round, if any.
    #[inline]
    fn corner_for(&self, point: DVec2) -> Option<DVec2> {
        let (is_left, is_right) =
            (turn(self.apex, self.left, point) > 0.0, turn(self.apex, self.right, point) < 0.0);
        (is_left | is_right).then(|| [self.right, self.left][usize::from(is_left)])
    }

    #[inline]
    fn moved_to(&self, corner: DVec2) -> Self {
        Self::at(corner, self.cost + self.weight * self.apex.distance(corner), self.weight)
    }

    #[inline]
    pub fn cost_to(&self, point: DVec2) -> f64 {
        let last = self.corner_for(point).map_or(*self, |corner| self.moved_to(corner));
        last.cost + self.weight * last.apex.distance(point)
    }

    /// The point of an upright segment that is reached soonest, or nearly, and the cost to it.
    #[inline(always)]
    pub fn nearest(&self, min: DVec2, max: DVec2) -> (DVec2, f64) {
        let clamped = |point: DVec2| {
            let raised = DVec2::select(point.cmpgt(min), point, min);
            DVec2::select(raised.cmplt(max), raised, max)
        };
        let last = self.corner_for(clamped(self.apex)).map_or(*self, |corner| self.moved_to(corner));
        (clamped(last.apex), last.cost + self.weight * last.apex.distance(clamped(last.apex)))
    }

    /// The funnel after passing between two more points.
    #[inline]
    pub fn through(&self, (left, right): Ends) -> Self {
        let (past_right, past_left) =
            (turn(self.apex, self.right, left) < 0.0, turn(self.apex, self.left, right) > 0.0);
        if past_right | past_left {
            return Self { left, right, ..self.moved_to([self.left, self.right][usize::from(past_right)]) };
        }
        Self {
            left: [left, self.left][usize::from(turn(self.apex, self.left, left) > 0.0)],
            right: [right, self.right][usize::from(turn(self.apex, self.right, right) < 0.0)],
            ..*self
        }
    }

    /// Where to pass a door on the way to `aim`, with ground of weight `beyond` after it, and the cost to there.
    #[inline(always)]
    pub fn crossing(&self, ends: Ends, aim: DVec2, beyond: f64) -> (DVec2, f64) {
        let (mut last, mut cost) = (self.apex, self.cost);
        let mut point = touch(ends, last, self.weight, aim, beyond);
        if let Some(corner) = self.corner_for(point) {
            (last, cost) = (corner, cost + self.weight * last.distance(corner));
            point = touch(ends, corner, self.weight, aim, beyond);
        }
        (point, cost + self.weight * last.distance(point))
    }
}
