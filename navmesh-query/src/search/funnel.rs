//! The cost of a corridor so far, kept as a funnel of one corner a side.

use glam::DVec2;

use crate::plan::{Line, turn};

/// Whatever lies between the rays from `apex` through `left` and `right` is in plain sight of `apex`.
#[derive(Clone, Copy)]
pub(crate) struct Funnel {
    pub apex: DVec2,
    left: DVec2,
    right: DVec2,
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
        if turn(self.apex, self.left, point) > 0.0 {
            Some(self.left)
        } else if turn(self.apex, self.right, point) < 0.0 {
            Some(self.right)
        } else {
            None
        }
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

    /// The funnel after passing between two more points.
    #[inline]
    pub fn through(&self, (left, right): (DVec2, DVec2)) -> Self {
        if turn(self.apex, self.right, left) < 0.0 {
            Self { left, right, ..self.moved_to(self.right) }
        } else if turn(self.apex, self.left, right) > 0.0 {
            Self { left, right, ..self.moved_to(self.left) }
        } else {
            Self {
                left: if turn(self.apex, self.left, left) > 0.0 { self.left } else { left },
                right: if turn(self.apex, self.right, right) < 0.0 { self.right } else { right },
                ..*self
            }
        }
    }

    /// Where on a line to pass on the way to `aim`, with ground of weight `beyond` after it, and the cost to there.
    #[inline]
    pub fn crossing(&self, line: &Line, aim: DVec2, beyond: f64) -> (DVec2, f64) {
        let mut last = *self;
        let mut point = line.point(line.touch(self.apex, self.weight, aim, beyond));
        if let Some(corner) = self.corner_for(point) {
            last = self.moved_to(corner);
            point = line.point(line.touch(corner, self.weight, aim, beyond));
        }
        (point, last.cost + self.weight * last.apex.distance(point))
    }
}
