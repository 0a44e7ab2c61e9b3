//! Axis-aligned boxes in the integer coordinates of a volume section, and tests of them that fit in one word.
//!
//! Coordinates are halves of the tiles' units, from the section's lowest corner. Obstacles are grown by the body, and
//! on x and z by one more half, so that no path grazes a wall. On y an odd value stands for [`ODD_Y_LIFT`] above the
//! even one below it, which gives a body that exactly fits under a ceiling a box to be in.

use glam::{DVec3, IVec4, Vec3A, Vec4};
use navmesh_build::units::UNIT;

use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;

/// In blocks.
const ODD_Y_LIFT: f64 = 1e-7;
/// One step of a coordinate, in blocks.
const HALF_UNIT: f64 = 0.5 / SCALE;
/// The top bit of each of four 16-bit lanes. Subtracting keeps it in just those lanes that do not go below zero, so
/// one subtraction makes four comparisons.
const GUARD_BITS: u64 = 0x8000_8000_8000_8000;

/// The points from `min` up to, but without, `max`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IntAabb {
    pub min: [i16; 3],
    pub max: [i16; 3],
}

impl IntAabb {
    pub const BLOCK_SIDE: i16 = 2 * UNIT as i16;
    pub const SECTION_SIDE: i16 = 16 * Self::BLOCK_SIDE;
    pub const SECTION: Self = Self { min: [0; 3], max: [Self::SECTION_SIDE; 3] };

    pub fn intersection(self, other: Self) -> Option<Self> {
        let min = [0, 1, 2].map(|axis| self.min[axis].max(other.min[axis]));
        let max = [0, 1, 2].map(|axis| self.max[axis].min(other.max[axis]));
        (0..3).all(|axis| min[axis] < max[axis]).then_some(Self { min, max })
    }

    /// In blocks, given the section's lowest corner.
    #[inline]
    pub fn to_blocks(self, corner: DVec3) -> Aabb {
        let point = |[x, y, z]: [i16; 3]| {
            corner
                + DVec3::new(x.into(), (y & !1).into(), z.into()) * HALF_UNIT
                + DVec3::Y * (f64::from(y & 1) * ODD_Y_LIFT)
        };
        Aabb { min: point(self.min), max: point(self.max) }
    }

    /// Its lowest and highest corner in single precision, in blocks from the section's lowest.
    #[inline]
    pub fn corners_f32(&self) -> [Vec3A; 2] {
        [self.min, self.max].map(|[x, y, z]| {
            Vec3A::from_vec4(Vec4::from_array([x, y, z, 0].map(f32::from))) * HALF_UNIT as f32
        })
    }

    /// The same for four boxes, one in each lane: where they begin and end on each axis.
    #[inline(always)]
    pub fn ranges_x4([a, b, c, d]: [&Self; 4]) -> [[Vec4; 2]; 3] {
        let lanes = |a: i16, b: i16, c: i16, d: i16| {
            IVec4::new(a.into(), b.into(), c.into(), d.into()).as_vec4() * HALF_UNIT as f32
        };
        let range = |i: usize| {
            [lanes(a.min[i], b.min[i], c.min[i], d.min[i]), lanes(a.max[i], b.max[i], c.max[i], d.max[i])]
        };
        [range(0), range(1), range(2)]
    }

    /// A quick, conservative test of whether a box touches the one from `min` to `max`. Those are in blocks from the
    /// section's lowest corner.
    #[inline]
    pub fn may_touch(min: DVec3, max: DVec3) -> impl Fn(&Self) -> bool {
        let packed = |[x, y, z]: [i16; 3]| pack([x, y, z, 0]);
        let quantized = |point: DVec3, slack: f64| {
            let at =
                (point * (2.0 * SCALE) + slack).max(DVec3::ZERO).min(DVec3::splat(Self::SECTION_SIDE.into()));
            packed(at.to_array().map(|at| at as i16))
        };
        let low = quantized(min, -1.0);
        let high = quantized(max, 2.0) | GUARD_BITS;
        move |other| {
            (high - packed(other.min)) & ((packed(other.max) | GUARD_BITS) - low) & GUARD_BITS == GUARD_BITS
        }
    }

    /// The rectangle that it covers when seen along an axis.
    #[inline]
    pub fn projection(&self, axis: usize) -> Projection {
        let (u, v) = (usize::from(axis == 0), 2 - usize::from(axis == 2));
        let side = Self::SECTION_SIDE;
        Projection(pack([self.min[u], self.min[v], side - self.max[u], side - self.max[v]]))
    }
}

/// A rectangle, as its distances from the four edges of a section's face, in the lanes of one word.
#[derive(Clone, Copy, Default)]
pub(crate) struct Projection(u64);

impl Projection {
    /// Two share some area if, on all four sides, their distances from opposite edges add up to less than the face.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        let remaining = (pack([IntAabb::SECTION_SIDE - 1; 4]) | GUARD_BITS) - self.0.rotate_left(32);
        (remaining - other.0) & GUARD_BITS == GUARD_BITS
    }
}

#[inline]
fn pack([a, b, c, d]: [i16; 4]) -> u64 {
    let lane = |value: i16, index: u32| u64::from(value as u16) << (16 * index);
    lane(a, 0) | lane(b, 1) | lane(c, 2) | lane(d, 3)
}
