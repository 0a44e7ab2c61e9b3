//! Chooses where a path crosses each of four portals at once, and measures the step to it and the heuristic from it.
//!
//! The point is the one nearest to the straight line to the goal. Boxes can be large, so their middles would mislead.

use glam::{Mat4, Vec3A, Vec4};

use crate::derived::int_aabb::IntAabb;
use crate::volume::cell::BoxRef;
use crate::volume::loaded_sections::LoadedSection;

/// The x, y and z of a point in each of four lanes.
type PointsX4 = [Vec4; 3];

/// A flat box in each of four lanes.
pub(super) struct PortalsX4 {
    min: PointsX4,
    max: PointsX4,
}

impl PortalsX4 {
    /// What the box from `min` to `max` shares with each of one to four neighbours in a section.
    #[inline(always)]
    pub fn to_neighbours([min, max]: [Vec3A; 2], section: &LoadedSection, neighbours: &[BoxRef]) -> Self {
        let bounds = |lane: usize| &section.free_box(neighbours[lane.min(neighbours.len() - 1)]).bounds;
        let [x, y, z] = IntAabb::ranges_x4([bounds(0), bounds(1), bounds(2), bounds(3)]);
        let corner = splat(section.corner_f32);
        let (min, max) = (splat(min), splat(max));
        let low = |axis: usize, [low, _]: [Vec4; 2]| (low + corner[axis]).max(min[axis]);
        let high = |axis: usize, [_, high]: [Vec4; 2]| (high + corner[axis]).min(max[axis]);
        Self { min: [low(0, x), low(1, y), low(2, z)], max: [high(0, x), high(1, y), high(2, z)] }
    }

    /// The three faces of the box from `min` to `max` that meet at one of those corners. Each lane has one axis's.
    #[inline(always)]
    pub fn faces_at([min, max]: [Vec3A; 2], corner: Vec3A) -> Self {
        let planes = splat(corner);
        let flattened = |points: PointsX4| {
            let on =
                |axis: usize| Vec4::select(Vec4::AXES[axis].cmpgt(Vec4::ZERO), planes[axis], points[axis]);
            [on(0), on(1), on(2)]
        };
        Self { min: flattened(splat(min)), max: flattened(splat(max)) }
    }
}

/// The straight line from a node to its goal.
pub(super) struct GoalLine {
    from: PointsX4,
    heading: PointsX4,
    pub length: f32,
}

/// A point of a portal, and how far it is from the two ends of a [`GoalLine`].
#[derive(Clone, Copy)]
pub(super) struct PortalPoint {
    pub point: Vec3A,
    pub from_node: f32,
    pub to_goal: f32,
}

impl GoalLine {
    #[inline]
    pub fn new(from: Vec3A, to: Vec3A) -> Self {
        let (heading, length) = (to - from).normalize_and_length();
        Self { from: splat(from), heading: splat(heading), length }
    }

    /// Near enough the point of each portal that is closest to it, by alternating projections on to the two.
    #[inline(always)]
    pub fn closest_points(&self, portals: PortalsX4) -> [PortalPoint; 4] {
        let relative = |[x, y, z]: PointsX4| [x - self.from[0], y - self.from[1], z - self.from[2]];
        let (min, max) = (relative(portals.min), relative(portals.max));
        let length = Vec4::splat(self.length);
        let dot = |a: PointsX4, b: PointsX4| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let on_portal = |along: Vec4| {
            let on = |axis: usize| (self.heading[axis] * along).max(min[axis]).min(max[axis]);
            [on(0), on(1), on(2)]
        };
        let on_line = |point: PointsX4| dot(point, self.heading).max(Vec4::ZERO).min(length);
        let [x, y, z] = on_portal(on_line(on_portal(on_line(on_portal(Vec4::ZERO)))));

        let from_goal =
            [x - self.heading[0] * length, y - self.heading[1] * length, z - self.heading[2] * length];
        let from_node = dot([x, y, z], [x, y, z]).map(f32::sqrt);
        let to_goal = dot(from_goal, from_goal).map(f32::sqrt);
        let points =
            Mat4::from_cols(x + self.from[0], y + self.from[1], z + self.from[2], Vec4::ZERO).transpose();
        let in_lane = |lane: usize| PortalPoint {
            point: Vec3A::from_vec4(points.col(lane)),
            from_node: from_node[lane],
            to_goal: to_goal[lane],
        };
        [in_lane(0), in_lane(1), in_lane(2), in_lane(3)]
    }
}

#[inline(always)]
fn splat(point: Vec3A) -> PointsX4 {
    [Vec4::splat(point.x), Vec4::splat(point.y), Vec4::splat(point.z)]
}
