//! A\*'s g: the cost of the string-pulled path so far, kept up to date by the funnel algorithm, a portal at a time.
//!
//! This funnel remembers only one corner a side, so that a node stays small. It only ranks corridors:
//! `straighten/string_pull.rs` pulls the winner exactly.

use glam::DVec2;

use crate::geometry::xz::{Ends, cheapest_crossing, turn};

/// Whatever lies between the rays from `apex` through `left` and `right` can be walked to straight from `apex`.
#[derive(Clone, Copy)]
pub(crate) struct Funnel {
    /// The path's last bend.
    pub apex: DVec2,
    pub left: DVec2,
    pub right: DVec2,
    /// g at the apex.
    pub cost: f64,
    /// The cost of a unit of distance from there on.
    pub unit_cost: f64,
}

/// A point, and g there.
#[derive(Clone, Copy)]
pub(crate) struct Reached {
    pub point: DVec2,
    pub cost: f64,
}

impl Funnel {
    /// A funnel that is open in every direction.
    #[inline]
    pub fn at(apex: DVec2, cost: f64, unit_cost: f64) -> Self {
        Self { apex, left: apex, right: apex, cost, unit_cost }
    }

    /// The funnel after one more portal. If that lies wholly past one side, the corner there is the new apex.
    #[inline]
    pub fn through(&self, (left, right): Ends) -> Self {
        let is_past_right = turn(self.apex, self.right, left) < 0.0;
        let is_past_left = turn(self.apex, self.left, right) > 0.0;
        if is_past_right | is_past_left {
            return Self {
                left,
                right,
                ..self.moved_to([self.left, self.right][usize::from(is_past_right)])
            };
        }
        // Each side only narrows. Indexing chooses without a branch.
        Self {
            left: [left, self.left][usize::from(turn(self.apex, self.left, left) > 0.0)],
            right: [right, self.right][usize::from(turn(self.apex, self.right, right) < 0.0)],
            ..*self
        }
    }

    /// g at a point.
    #[inline]
    pub fn cost_to(&self, point: DVec2) -> f64 {
        self.facing(point).straight_to(point).cost
    }

    /// The point of an axis-aligned segment that is reached soonest, or nearly so.
    #[inline(always)]
    pub fn nearest(&self, min: DVec2, max: DVec2) -> Reached {
        let clamped = |point: DVec2| {
            let raised = DVec2::select(point.cmpgt(min), point, min);
            DVec2::select(raised.cmplt(max), raised, max)
        };
        let last = self.facing(clamped(self.apex));
        last.straight_to(clamped(last.apex))
    }

    /// Where the cheapest path to `aim` crosses a portal, if a unit of distance beyond it costs `unit_cost_beyond`.
    #[inline(always)]
    pub fn crossing(&self, ends: Ends, aim: DVec2, unit_cost_beyond: f64) -> Reached {
        let mut last = *self;
        let mut point = cheapest_crossing(ends, self.apex, self.unit_cost, aim, unit_cost_beyond);
        if let Some(corner) = self.corner_before(point) {
            last = self.moved_to(corner);
            point = cheapest_crossing(ends, corner, self.unit_cost, aim, unit_cost_beyond);
        }
        last.straight_to(point)
    }

    /// The corner that the path to a point bends round, if any.
    #[inline]
    fn corner_before(&self, point: DVec2) -> Option<DVec2> {
        let is_left = turn(self.apex, self.left, point) > 0.0;
        let is_right = turn(self.apex, self.right, point) < 0.0;
        (is_left | is_right).then(|| [self.right, self.left][usize::from(is_left)])
    }

    /// The funnel from whose apex a point is in sight.
    #[inline(always)]
    fn facing(&self, point: DVec2) -> Self {
        self.corner_before(point).map_or(*self, |corner| self.moved_to(corner))
    }

    #[inline]
    fn moved_to(&self, corner: DVec2) -> Self {
        Self::at(corner, self.straight_to(corner).cost, self.unit_cost)
    }

    #[inline(always)]
    fn straight_to(&self, point: DVec2) -> Reached {
        Reached { point, cost: self.cost + self.unit_cost * self.apex.distance(point) }
    }
}
