//! The exact geometry of a rotated part.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_world::raw::PlacedPart;
use smallvec::SmallVec;

use crate::units::{FUZZ, UNIT};

/// The cosine of 50 degrees, a hair under: the steepest floor.
const STEEPEST: f64 = 0.642_78;

/// The heights that a part takes up above a rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub bottom: f64,
    pub top: f64,
    /// Whether the top is on no face that is level enough to stand on.
    pub steep: bool,
}

#[derive(Clone, Debug)]
struct Face {
    corners: [DVec3; 4],
    /// The y of its outward normal.
    up: f64,
}

/// A rotated box, in units from an origin.
#[derive(Clone, Debug)]
pub struct Prism {
    /// Those that are not vertical.
    faces: SmallVec<[Face; 6]>,
    pub min: DVec3,
    pub max: DVec3,
    /// Whether it fills its bounds.
    pub upright: bool,
}

impl Prism {
    /// `origin` is in blocks.
    pub fn new(part: &PlacedPart, origin: DVec3) -> Self {
        let centre = (part.centre - origin) * f64::from(UNIT);
        let normals = DVec3::AXES.map(|axis| part.rotation * axis);
        let arms: [DVec3; 3] = std::array::from_fn(|i| normals[i] * part.half[i] * f64::from(UNIT));
        let mut faces = SmallVec::new();
        for (i, sign) in [0, 1, 2].into_iter().flat_map(|i| [(i, 1.0), (i, -1.0)]) {
            let (middle, u, v) = (centre + arms[i] * sign, arms[(i + 1) % 3], arms[(i + 2) % 3]);
            if normals[i].y.abs() > 1e-6 {
                let corners = [middle + u + v, middle + u - v, middle - u - v, middle - u + v];
                faces.push(Face { corners, up: normals[i].y * sign });
            }
        }
        let reach = arms[0].abs() + arms[1].abs() + arms[2].abs();
        let upright = arms.iter().all(|arm| arm.abs().element_sum() - arm.abs().max_element() < FUZZ);
        Self { faces, min: centre - reach, max: centre + reach, upright }
    }

    /// Whether its top is not level.
    pub fn is_tilted(&self) -> bool {
        !self.upright && self.faces.len() > 2
    }

    /// What it takes up above a rectangle, if anything.
    pub fn extent(&self, min: DVec2, max: DVec2) -> Option<Extent> {
        // Without the hair, rounding could clip a single point away.
        let (min, max) = (min - FUZZ / 8.0, max + FUZZ / 8.0);
        if self.min.xz().cmpgt(max).any() || self.max.xz().cmplt(min).any() {
            return None;
        }
        let (mut bottom, mut top, mut floor) = (f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);
        for face in &self.faces {
            for point in clip(face, min, max) {
                (bottom, top) = (bottom.min(point.y), top.max(point.y));
                if face.up >= STEEPEST {
                    floor = floor.max(point.y);
                }
            }
        }
        (bottom <= top).then_some(Extent { bottom, top, steep: floor < top - FUZZ })
    }

    /// The least and greatest x that it has between two values of z.
    pub(crate) fn width_between(&self, near: f64, far: f64) -> Option<(f64, f64)> {
        let (min, max) = (DVec2::new(f64::MIN, near), DVec2::new(f64::MAX, far));
        let xs = self.faces.iter().flat_map(|face| clip(face, min, max)).map(|point| (point.x, point.x));
        xs.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}

/// The part of a face above a rectangle.
fn clip(face: &Face, min: DVec2, max: DVec2) -> SmallVec<[DVec3; 8]> {
    let mut outline = SmallVec::from_slice(&face.corners);
    for (axis, sign, bound) in [(0, 1.0, min.x), (0, -1.0, max.x), (2, 1.0, min.y), (2, -1.0, max.y)] {
        let inside = |point: DVec3| (point[axis] - bound) * sign;
        let Some(&(mut previous)) = outline.last() else { break };
        let mut kept: SmallVec<[DVec3; 8]> = SmallVec::new();
        for &point in &outline {
            let (before, after) = (inside(previous), inside(point));
            if (before < 0.0) != (after < 0.0) {
                kept.push(previous.lerp(point, before / (before - after)));
            }
            if after >= 0.0 {
                kept.push(point);
            }
            previous = point;
        }
        outline = kept;
    }
    outline
}
