//! What a search aims at, and what it knows of the cells that it has met.

use std::cmp::Reverse;

use glam::{DVec3, Mat4, Vec3A, Vec4};

use super::nav_volume::{Cell, Space, Spot};
use crate::geometry::aabb::FUZZ;

pub(super) const NONE: u32 = u32::MAX;

/// One way to succeed: a place in a cell, or without a cell, any place in a ball.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    pub point: DVec3,
    pub cell: Option<Cell>,
    pub radius: f64,
    pub target: usize,
}

impl Aim {
    pub fn at(spot: Spot, target: usize) -> Self {
        Self { point: spot.point, cell: Some(spot.cell), radius: 0.0, target }
    }

    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        (point.distance(self.point) - self.radius).max(0.0)
    }

    /// Its place in a cell, if it has one.
    #[inline]
    pub fn place_in(&self, space: &Space, cell: Cell) -> Option<DVec3> {
        match self.cell {
            Some(own) => (own == cell).then_some(self.point),
            None => Some(space.nearest(cell, self.point))
                .filter(|place| place.distance(self.point) <= self.radius + FUZZ && !space.forbids(cell)),
        }
    }
}

/// A way into a cell. Single precision is enough to choose one: pulling it taut makes it exact.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub point: Vec3A,
    pub cell: Cell,
    pub cost: f32,
    /// The distance that remains at the least.
    pub rest: f32,
    pub parent: u32,
    /// The index of its [`Entry`]. A step from one nook to another has none.
    pub entry: u32,
    /// Set if it stands for all the nooks beyond this face of its parent's room, which need not be built yet.
    pub face: Option<u8>,
}

impl Node {
    /// Points in one cell are compared without haste, which would favour a dear way to the far side.
    #[inline]
    pub fn whole(&self, trust: f32) -> f32 {
        (self.cost + self.rest * trust).min(f32::MAX)
    }

    /// Its place in the open list, with its index in the low half.
    #[inline]
    pub fn key(&self, haste: f32, index: usize) -> Reverse<u64> {
        Reverse(u64::from((self.cost + haste * self.rest).to_bits()) << 32 | index as u64)
    }
}

/// Exactly where a cell is entered.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub spot: Spot,
    /// Where the body left its last cell, if that was of the other kind.
    pub left: DVec3,
}

/// A cell's node, and the estimate that another must beat to take its place. None beats a closed cell's.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub node: u32,
    pub whole: f32,
}

impl Mark {
    pub const UNSEEN: Self = Self { node: NONE, whole: f32::INFINITY };
}

/// The lowest and highest x, y and z of a box in each of four lanes.
pub(super) type Boxes = [[Vec4; 3]; 2];

/// The straight line to an aim, in each of four lanes.
pub(super) struct Beeline {
    from: [Vec4; 3],
    heading: [Vec4; 3],
    pub length: f32,
}

/// A point in a window, and how far it is from the two ends of a [`Beeline`].
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub point: Vec3A,
    pub before: f32,
    pub after: f32,
}

impl Beeline {
    #[inline]
    pub fn new(from: Vec3A, to: Vec3A) -> Self {
        let (heading, length) = (to - from).normalize_and_length();
        let [from, heading] = [in_lanes(from), in_lanes(heading)];
        Self { from, heading, length }
    }

    /// Near enough the points of four boxes that are closest to it, found by going to and fro between the two.
    #[inline(always)]
    pub fn through(&self, [min, max]: Boxes) -> [Passage; 4] {
        let offsets = |[x, y, z]: [Vec4; 3]| [x - self.from[0], y - self.from[1], z - self.from[2]];
        let (min, max, length) = (offsets(min), offsets(max), Vec4::splat(self.length));
        let dot = |a: [Vec4; 3], b: [Vec4; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let held = |along: Vec4| {
            let on = |axis: usize| (self.heading[axis] * along).max(min[axis]).min(max[axis]);
            [on(0), on(1), on(2)]
        };
        let along = |point: [Vec4; 3]| dot(point, self.heading).max(Vec4::ZERO).min(length);
        let [x, y, z] = held(along(held(along(held(Vec4::ZERO)))));
        let rest = [x - self.heading[0] * length, y - self.heading[1] * length, z - self.heading[2] * length];
        let (before, after) = (dot([x, y, z], [x, y, z]).map(f32::sqrt), dot(rest, rest).map(f32::sqrt));
        let points =
            Mat4::from_cols(x + self.from[0], y + self.from[1], z + self.from[2], Vec4::ZERO).transpose();
        let segment_aabb = |lane: usize| Passage {
            point: Vec3A::from_vec4(points.col(lane)),
            before: before[lane],
            after: after[lane],
        };
        [segment_aabb(0), segment_aabb(1), segment_aabb(2), segment_aabb(3)]
    }
}

#[inline(always)]
pub(super) fn in_lanes(vector: Vec3A) -> [Vec4; 3] {
    [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)]
}
