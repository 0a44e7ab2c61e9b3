//! The estimates through four portals at once, in vectors and without a branch.
//!
//! This is [`Funnel::crossing`] for ground of one weight, in single precision. Portals lie along the axes, so
//! each lane swaps its coordinates to run across its portal and along it.

use glam::{BVec4A, DVec2, Vec2, Vec4};
use navmesh_build::{LANES, Packed};

use super::funnel::Funnel;
use super::heuristic::{Goal, HeuristicTarget};

/// A point for each lane.
#[derive(Clone, Copy)]
struct Points(Vec4, Vec4);

impl Points {
    #[inline(always)]
    fn splat(point: Vec2) -> Self {
        Self(Vec4::splat(point.x), Vec4::splat(point.y))
    }

    #[inline(always)]
    fn swapped(self, lanes: BVec4A) -> Self {
        Self(Vec4::select(lanes, self.1, self.0), Vec4::select(lanes, self.0, self.1))
    }

    #[inline(always)]
    fn turn_to(self, other: Self) -> Vec4 {
        self.0 * other.1 - self.1 * other.0
    }

    #[inline(always)]
    fn distance(self, other: Self) -> Vec4 {
        let (x, y) = (self.0 - other.0, self.1 - other.1);
        (x * x + y * y).sqrt()
    }
}

/// What is seen from a node. Points count from the apex of its funnel.
pub(crate) struct PortalCostsX4 {
    /// The corner of the node's tile.
    origin: Points,
    /// The funnel's corners, and how far they are.
    left: (Points, Vec4),
    right: (Points, Vec4),
    beacon: Points,
    cost: f32,
    weight: f32,
    /// The terms of the bound, stretched by the haste.
    scale: f32,
    beyond: f32,
    cap: f32,
    surcharge: f32,
    offshore: f32,
}

impl PortalCostsX4 {
    #[inline]
    pub fn new(
        funnel: &Funnel,
        origin: DVec2,
        beacon: HeuristicTarget,
        goal: &Goal,
        heuristic_weight: f64,
    ) -> Self {
        let near = |point: DVec2| (point - funnel.apex).as_vec2();
        let corner = |point: DVec2| (Points::splat(near(point)), Vec4::splat(near(point).length()));
        Self {
            origin: Points::splat(near(origin)),
            left: corner(funnel.left),
            right: corner(funnel.right),
            beacon: Points::splat(near(beacon.point)),
            cost: funnel.cost as f32,
            weight: funnel.weight as f32,
            scale: (heuristic_weight * goal.scale) as f32,
            beyond: (heuristic_weight * beacon.beyond) as f32,
            cap: (heuristic_weight * goal.cap) as f32,
            surcharge: (heuristic_weight * beacon.surcharge) as f32,
            offshore: beacon.offshore as f32,
        }
    }

    /// The cost up to each portal, and the bound from there.
    #[inline(always)]
    pub fn estimates(&self, portals: &[Packed; LANES]) -> [f32; LANES] {
        let field = |read: fn(Packed) -> i32| Vec4::from_array(portals.map(|portal| read(portal) as f32));
        let on_z = field(Packed::axis).cmpgt(Vec4::ZERO);
        let (origin, beacon) = (self.origin.swapped(on_z), self.beacon.swapped(on_z));
        let near = field(Packed::near) + origin.0;
        let (low, high) = (field(Packed::low) + origin.1, field(Packed::high) + origin.1);
        let touch = |from: Points| {
            let (before, after) = ((from.0 - near).abs() + 1e-3, (beacon.0 - near).abs());
            Points(near, (from.1 + (beacon.1 - from.1) * before / (before + after)).max(low).min(high))
        };
        let direct = touch(Points::splat(Vec2::ZERO)).swapped(on_z);
        let is_left = self.left.0.turn_to(direct).cmpgt(Vec4::ZERO);
        let is_right = self.right.0.turn_to(direct).cmplt(Vec4::ZERO);
        let choose = |left, right| Vec4::select(is_left, left, Vec4::select(is_right, right, Vec4::ZERO));
        let (left, right) = (self.left.0, self.right.0);
        let corner = Points(choose(left.0, right.0), choose(left.1, right.1)).swapped(on_z);
        let point = touch(corner);
        let walked = choose(self.left.1, self.right.1) + corner.distance(point);
        let distance = point.distance(beacon);
        let dear = distance.min(Vec4::splat(self.offshore)) * self.surcharge;
        let bound = (distance * self.scale + self.beyond + dear).min(Vec4::splat(self.cap));
        (walked * self.weight + self.cost + bound.max(Vec4::ZERO)).to_array()
    }
}
