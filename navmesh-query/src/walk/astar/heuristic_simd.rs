//! A\*'s f through four portals at once, in SIMD vectors and without a branch.
//!
//! This is [`Funnel::crossing`] plus [`Heuristic::estimate_via`], in single precision and for ground of one cost.
//! Portals lie along the axes, so each lane swaps its coordinates to run across its portal and along it.

use glam::{BVec4A, DVec2, Vec2, Vec4};
use navmesh_build::{LANES, Packed};

use super::funnel::Funnel;
use super::heuristic::{Heuristic, HeuristicTarget};

/// Keeps a divisor above zero where both ends of a path lie on the portal's line. In units.
const OFF_LINE: f32 = 1e-3;

/// A point for each lane. Once swapped, `x` runs across the lane's portal and `y` along it.
#[derive(Clone, Copy)]
struct PointX4 {
    x: Vec4,
    y: Vec4,
}

impl PointX4 {
    #[inline(always)]
    fn splat(point: Vec2) -> Self {
        Self { x: Vec4::splat(point.x), y: Vec4::splat(point.y) }
    }

    #[inline(always)]
    fn swapped(self, lanes: BVec4A) -> Self {
        Self { x: Vec4::select(lanes, self.y, self.x), y: Vec4::select(lanes, self.x, self.y) }
    }

    /// Positive where `other` is to the left of the ray from the origin through this.
    #[inline(always)]
    fn turn_to(self, other: Self) -> Vec4 {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    fn distance(self, other: Self) -> Vec4 {
        let (x, y) = (self.x - other.x, self.y - other.y);
        (x * x + y * y).sqrt()
    }
}

/// The corner on one side of a funnel, and its distance from the apex.
struct Corner {
    point: PointX4,
    distance: Vec4,
}

/// All that is needed to rate the portals out of one node. Points count from the apex of its funnel, which keeps them
/// small enough for single precision.
pub(super) struct PortalCostsX4 {
    /// The origin of the node's cluster, which packed portals count from.
    origin: PointX4,
    left: Corner,
    right: Corner,
    target: PointX4,
    /// g at the apex, and the cost of a unit of distance from there.
    g: f32,
    unit_cost: f32,
    // The terms of h. All but the radius are multiplied by the heuristic's weight.
    least_unit_cost: f32,
    remaining: f32,
    cap: f32,
    surcharge: f32,
    costly_radius: f32,
}

impl PortalCostsX4 {
    #[inline]
    pub fn new(
        funnel: &Funnel,
        origin: DVec2,
        target: HeuristicTarget,
        heuristic: &Heuristic,
        heuristic_weight: f64,
    ) -> Self {
        let from_apex = |point: DVec2| (point - funnel.apex).as_vec2();
        let corner =
            |point: Vec2| Corner { point: PointX4::splat(point), distance: Vec4::splat(point.length()) };
        Self {
            origin: PointX4::splat(from_apex(origin)),
            left: corner(from_apex(funnel.left)),
            right: corner(from_apex(funnel.right)),
            target: PointX4::splat(from_apex(target.point)),
            g: funnel.cost as f32,
            unit_cost: funnel.unit_cost as f32,
            least_unit_cost: (heuristic_weight * heuristic.least_unit_cost) as f32,
            remaining: (heuristic_weight * target.remaining) as f32,
            cap: (heuristic_weight * heuristic.cap) as f32,
            surcharge: (heuristic_weight * target.surcharge) as f32,
            costly_radius: target.costly_radius as f32,
        }
    }

    /// For each portal, g up to it plus the weighted h from there.
    #[inline(always)]
    pub fn f_through(&self, portals: &[Packed; LANES]) -> [f32; LANES] {
        let field = |read: fn(Packed) -> i32| Vec4::from_array(portals.map(|portal| read(portal) as f32));
        let on_z = field(Packed::axis).cmpgt(Vec4::ZERO);
        let origin = self.origin.swapped(on_z);
        let target = self.target.swapped(on_z);
        let near = field(Packed::near) + origin.x;
        let low = field(Packed::low) + origin.y;
        let high = field(Packed::high) + origin.y;
        // Where the shortest path from a point to the target by way of the portal touches it.
        let crossing = |from: PointX4| {
            let before = (from.x - near).abs() + OFF_LINE;
            let after = (target.x - near).abs();
            PointX4 {
                x: near,
                y: (from.y + (target.y - from.y) * before / (before + after)).max(low).min(high),
            }
        };

        // If the crossing from the apex is outside the funnel, the path first bends round the corner on that side.
        let direct = crossing(PointX4::splat(Vec2::ZERO)).swapped(on_z);
        let (left, right) = (self.left.point, self.right.point);
        let is_left = left.turn_to(direct).cmpgt(Vec4::ZERO);
        let is_right = right.turn_to(direct).cmplt(Vec4::ZERO);
        let choose = |left, right| Vec4::select(is_left, left, Vec4::select(is_right, right, Vec4::ZERO));
        let last_bend = PointX4 { x: choose(left.x, right.x), y: choose(left.y, right.y) }.swapped(on_z);
        let point = crossing(last_bend);
        let walked = choose(self.left.distance, self.right.distance) + last_bend.distance(point);
        let g = walked * self.unit_cost + self.g;

        let distance = point.distance(target);
        let surcharge = distance.min(Vec4::splat(self.costly_radius)) * self.surcharge;
        let h = (distance * self.least_unit_cost + self.remaining + surcharge).min(Vec4::splat(self.cap));
        (g + h.max(Vec4::ZERO)).to_array()
    }
}
