//! The corners of a search tree's paths, and the funnel algorithm on them. Points and costs are in units.
//!
//! A\*'s own funnel remembers one corner a side, so it cuts corners on a winding path, and string pulling has the last
//! word. Here g is the answer. So each corner points to the one before it, and a funnel is two such chains.

use glam::DVec2;

use crate::geometry::xz::{Ends, Line, cheapest_crossing, turn};
use crate::navmesh::portal::WorldPortal;
use crate::walk::astar::funnel::Reached;

/// Far less than the narrowest portal, and far more than the rounding of a coordinate.
const HAIR: f64 = 1.0 / 16.0;

/// A point at which paths may bend.
#[derive(Clone, Copy)]
struct Corner {
    point: DVec2,
    cost: f64,
    /// The index of the corner before it, which is lower than its own.
    before: u32,
}

/// The indices of the ends of the last portal, and of the corner at which their chains meet.
#[derive(Clone, Copy)]
pub(super) struct Funnel {
    apex: u32,
    left: u32,
    right: u32,
    /// The cost of a unit of distance from the apex on.
    pub unit_cost: f64,
}

/// A straight last stretch to a point.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    pub end: Reached,
    /// The corner that it starts at.
    corner: u32,
    chain: Chain,
}

/// Where in a funnel a corner is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Chain {
    Apex,
    Left,
    Right,
}

/// The ends of a portal, each moved in by a hair. Portals that fan out from one corner then end at different points, so
/// a path round it never turns by 180° or more at once, which no test of sides would see.
#[inline(always)]
pub(super) fn inner_ends(portal: &WorldPortal) -> Ends {
    let line = portal.line();
    portal.ends(&Line { low: line.low + HAIR, high: line.high - HAIR, ..line })
}

pub(super) struct Corners(Vec<Corner>);

impl Corners {
    pub fn new() -> Self {
        Self(Vec::with_capacity(2048))
    }

    /// A funnel that is open in every direction.
    #[inline]
    pub fn funnel_at(&mut self, at: Reached, unit_cost: f64) -> Funnel {
        let apex = self.push(at, 0);
        Funnel { apex, left: apex, right: apex, unit_cost }
    }

    #[inline]
    pub fn apex(&self, funnel: &Funnel) -> Reached {
        let Corner { point, cost, .. } = self.0[funnel.apex as usize];
        Reached { point, cost }
    }

    /// The end of the taut path to a point beyond a funnel's last portal.
    #[inline(always)]
    pub fn approach(&self, funnel: &Funnel, point: DVec2) -> Approach {
        let (corner, chain) = self.last_corner(funnel, point);
        let from = &self.0[corner as usize];
        let cost = from.cost + funnel.unit_cost * from.point.distance(point);
        Approach { end: Reached { point, cost }, corner, chain }
    }

    #[inline(always)]
    fn last_corner(&self, funnel: &Funnel, point: DVec2) -> (u32, Chain) {
        let turn_at = |corner: &Corner| turn(self.0[corner.before as usize].point, corner.point, point);
        let mut index = funnel.left;
        while index > funnel.apex {
            let corner = &self.0[index as usize];
            if turn_at(corner) > 0.0 {
                return (index, Chain::Left);
            }
            index = corner.before;
        }
        index = funnel.right;
        while index > funnel.apex {
            let corner = &self.0[index as usize];
            if turn_at(corner) < 0.0 {
                return (index, Chain::Right);
            }
            index = corner.before;
        }
        (funnel.apex, Chain::Apex)
    }

    /// The funnel after one more portal, given the approaches to its ends.
    #[inline]
    pub fn through(&mut self, funnel: &Funnel, left: Approach, right: Approach) -> Funnel {
        let apex = match (left.chain, right.chain) {
            (Chain::Left, Chain::Left) | (Chain::Right, Chain::Right) => left.corner.min(right.corner),
            _ => funnel.apex,
        };
        let [left, right] = [self.push(left.end, left.corner), self.push(right.end, right.corner)];
        Funnel { apex, left, right, unit_cost: funnel.unit_cost }
    }

    /// Where the cheapest path to `aim` crosses a portal, if a unit of distance beyond it costs `unit_cost_beyond`.
    #[inline]
    pub fn crossing(&self, funnel: &Funnel, ends: Ends, aim: DVec2, unit_cost_beyond: f64) -> Reached {
        let seen_from = |corner: u32| {
            cheapest_crossing(ends, self.0[corner as usize].point, funnel.unit_cost, aim, unit_cost_beyond)
        };
        let approach = self.approach(funnel, seen_from(funnel.apex));
        if approach.chain == Chain::Apex {
            approach
        } else {
            self.approach(funnel, seen_from(approach.corner))
        }
        .end
    }

    #[inline(always)]
    fn push(&mut self, Reached { point, cost }: Reached, before: u32) -> u32 {
        self.0.push(Corner { point, cost, before });
        self.0.len() as u32 - 1
    }
}
