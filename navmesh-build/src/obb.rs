//! The oriented bounding box (OBB): the exact geometry of a part, which may be rotated.
//!
//! The builder samples it to rasterise parts, and the collision layer tests bodies against it.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_world::internal::PlacedPart;
use smallvec::SmallVec;

use crate::units::{FUZZ, UNIT};

/// The least y of a floor's normal: just under the cosine of 50 degrees, Recast's `walkableSlopeAngle`.
const STEEPEST: f64 = 0.642_78;

/// The heights that a part takes up above a rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub bottom: f64,
    /// The highest point of the faces that look down.
    pub underside: f64,
    pub top: f64,
    /// The highest point of the faces that are level enough to stand on.
    pub floor: Option<f64>,
    /// Whether the top is on no face that is level enough to stand on.
    pub steep: bool,
}

#[derive(Clone, Debug)]
struct Face {
    corners: [DVec3; 4],
    /// The y of its outward normal.
    up: f64,
}

/// The strip of the xz plane between two opposite sides of a box whose top is level.
#[derive(Clone, Debug)]
struct Strip {
    normal: DVec2,
    middle: f64,
    half: f64,
}

impl Strip {
    /// The separating axis test against a rectangle, on the strip's normal.
    fn meets(&self, min: DVec2, max: DVec2) -> bool {
        let off = (self.normal.dot(min.midpoint(max)) - self.middle).abs();
        off <= self.half + self.normal.abs().dot(max - min) / 2.0
    }
}

/// The space between two opposite faces.
#[derive(Clone, Debug)]
struct Slab {
    normal: DVec3,
    half: f64,
}

/// A rotated box, in units from an origin.
#[derive(Clone, Debug)]
pub struct Obb {
    /// The faces that are not vertical.
    faces: SmallVec<[Face; 6]>,
    /// Its outline in the xz plane, if its top is level. Most parts are only turned about y, and need no clipping.
    strips: Option<[Strip; 2]>,
    centre: DVec3,
    slabs: [Slab; 3],
    /// The corners of its axis-aligned bounds.
    pub min: DVec3,
    pub max: DVec3,
    /// Whether it is axis-aligned, and so fills its bounds.
    pub upright: bool,
}

impl Obb {
    /// `origin` is in blocks.
    pub fn new(part: &PlacedPart, origin: DVec3) -> Self {
        let centre = (part.centre - origin) * f64::from(UNIT);
        let normals = DVec3::AXES.map(|axis| part.rotation * axis);
        let half_axes: [DVec3; 3] = std::array::from_fn(|i| normals[i] * part.half[i] * f64::from(UNIT));
        let mut faces = SmallVec::new();
        for (i, sign) in [0, 1, 2].into_iter().flat_map(|i| [(i, 1.0), (i, -1.0)]) {
            let middle = centre + half_axes[i] * sign;
            let u = half_axes[(i + 1) % 3];
            let v = half_axes[(i + 2) % 3];
            if normals[i].y.abs() > 1e-6 {
                let corners = [middle + u + v, middle + u - v, middle - u - v, middle - u + v];
                faces.push(Face { corners, up: normals[i].y * sign });
            }
        }
        let reach = half_axes[0].abs() + half_axes[1].abs() + half_axes[2].abs();
        let upright = half_axes.iter().all(|arm| arm.abs().element_sum() - arm.abs().max_element() < FUZZ);
        let is_level =
            |i: usize| half_axes[(i + 1) % 3].y.abs() + half_axes[(i + 2) % 3].y.abs() < FUZZ / 8.0;
        let strip = |i: usize| {
            let normal = normals[i % 3].xz();
            Strip { normal, middle: normal.dot(centre.xz()), half: normal.dot(half_axes[i % 3].xz()) }
        };
        let strips = (0..3).find(|&i| faces.len() == 2 && is_level(i) && normals[i].y.abs() > 0.5);
        let strips = strips.map(|i| [strip(i + 1), strip(i + 2)]);
        let slabs = [0, 1, 2].map(|i| Slab { normal: normals[i], half: part.half[i] * f64::from(UNIT) });
        Self { faces, strips, centre, slabs, min: centre - reach, max: centre + reach, upright }
    }

    /// Whether its top is not level.
    pub fn is_tilted(&self) -> bool {
        !self.upright && self.faces.len() > 2
    }

    /// What it takes up anywhere, if its top is level.
    pub fn whole_extent(&self) -> Extent {
        let Self { min, max, .. } = self;
        Extent { bottom: min.y, underside: min.y, top: max.y, floor: Some(max.y), steep: false }
    }

    /// The height of its top above a point, if that is level enough to stand on. An edge counts.
    pub fn floor_at(&self, point: DVec2) -> Option<f64> {
        let offset = point - self.centre.xz();
        let mut bottom = f64::NEG_INFINITY;
        let mut top = f64::INFINITY;
        let mut floor = f64::INFINITY;
        for Slab { normal, half } in &self.slabs {
            let aside = normal.xz().dot(offset);
            if normal.y.abs() <= 1e-6 {
                if aside.abs() > half + FUZZ {
                    return None;
                }
                continue;
            }
            let middle = -aside / normal.y;
            let reach = half / normal.y.abs();
            let fuzz = FUZZ / normal.y.abs();
            bottom = bottom.max(middle - reach - fuzz);
            if normal.y.abs() >= STEEPEST {
                floor = floor.min(middle + reach);
            } else {
                top = top.min(middle + reach + fuzz);
            }
        }
        (bottom <= floor && floor <= top && floor.is_finite()).then_some(self.centre.y + floor)
    }

    /// The fractions of a segment between which a square centred on it overlaps the part in the xz plane. The
    /// separating axes are x, z and those across the part's edges.
    pub fn overlap_along(&self, from: DVec2, to: DVec2, radius: f64) -> Option<(f64, f64)> {
        let edges = self.slabs.iter().map(|slab| slab.normal.xz().perp());
        let mut enter = f64::NEG_INFINITY;
        let mut leave = f64::INFINITY;
        for axis in edges.filter(|axis| axis.length() > 1e-6).chain([DVec2::X, DVec2::Y]) {
            let own: f64 = self.slabs.iter().map(|slab| slab.normal.xz().dot(axis).abs() * slab.half).sum();
            let reach = own + radius * axis.abs().element_sum();
            let start = axis.dot(from - self.centre.xz());
            let run = axis.dot(to - from);
            if run != 0.0 {
                let [a, b] = [-reach, reach].map(|side| (side - start) / run);
                enter = enter.max(a.min(b));
                leave = leave.min(a.max(b));
            } else if start.abs() >= reach {
                return None;
            }
        }
        (enter < leave).then_some((enter, leave))
    }

    /// The heights that it takes up above a rectangle, if any.
    pub fn extent(&self, min: DVec2, max: DVec2) -> Option<Extent> {
        // Without the margin, rounding could clip a single point away.
        let (min, max) = (min - FUZZ / 8.0, max + FUZZ / 8.0);
        if self.min.xz().cmpgt(max).any() || self.max.xz().cmplt(min).any() {
            return None;
        }
        if let Some(strips) = &self.strips {
            return strips.iter().all(|strip| strip.meets(min, max)).then(|| self.whole_extent());
        }
        let mut bottom = f64::INFINITY;
        let mut top = f64::NEG_INFINITY;
        let mut floor = f64::NEG_INFINITY;
        let mut underside = f64::NEG_INFINITY;
        for face in &self.faces {
            clip(face, min, max, |point| {
                bottom = bottom.min(point.y);
                top = top.max(point.y);
                if face.up >= STEEPEST {
                    floor = floor.max(point.y);
                } else if face.up < 0.0 {
                    underside = underside.max(point.y);
                }
            });
        }
        (bottom <= top).then_some(Extent {
            bottom,
            underside: underside.max(bottom),
            top,
            floor: floor.is_finite().then_some(floor),
            steep: floor < top - FUZZ,
        })
    }

    /// Whether its top is level, so that it has one extent wherever it has any.
    pub(crate) fn is_level(&self) -> bool {
        self.strips.is_some()
    }

    /// For a level box: the least and greatest x of the centre of a square at `z` that meets it. The square reaches `half`
    /// to each side. If that is negative, these are the squares of that size that lie within it.
    pub(crate) fn centres_at(&self, z: f64, half: f64) -> Option<(f64, f64)> {
        let strips = self.strips.as_ref().filter(|_| (self.min.z - half..=self.max.z + half).contains(&z))?;
        let (mut left, mut right) = (self.min.x - half, self.max.x + half);
        for Strip { normal, middle, half: own } in strips {
            let reach = own + normal.abs().element_sum() * half;
            let middle = middle - normal.y * z;
            if reach < 0.0 || normal.x == 0.0 && middle.abs() > reach {
                return None;
            }
            if normal.x != 0.0 {
                left = left.max(middle / normal.x - reach / normal.x.abs());
                right = right.min(middle / normal.x + reach / normal.x.abs());
            }
        }
        (left <= right).then_some((left, right))
    }

    /// The same box, which takes no shortcut for being level.
    #[cfg(test)]
    pub(crate) fn without_strips(self) -> Self {
        Self { strips: None, ..self }
    }

    /// The least and greatest x that it has between two values of z.
    pub(crate) fn width_between(&self, near: f64, far: f64) -> Option<(f64, f64)> {
        let (min, max) = (DVec2::new(f64::MIN, near), DVec2::new(f64::MAX, far));
        let mut left = f64::INFINITY;
        let mut right = f64::NEG_INFINITY;
        for face in &self.faces {
            clip(face, min, max, |point| {
                left = left.min(point.x);
                right = right.max(point.x);
            });
        }
        (left <= right).then_some((left, right))
    }
}

/// Visits the corners of the piece of a face that is above a rectangle: Sutherland-Hodgman clipping.
#[inline]
fn clip(face: &Face, min: DVec2, max: DVec2, visit: impl FnMut(DVec3)) {
    let mut first = SmallVec::<[DVec3; 8]>::from_slice(&face.corners);
    let mut second = SmallVec::new();
    let mut outline = &mut first;
    let mut kept = &mut second;
    for (axis, sign, bound) in [(0, 1.0, min.x), (0, -1.0, max.x), (2, 1.0, min.y), (2, -1.0, max.y)] {
        let inside = |point: DVec3| (point[axis] - bound) * sign;
        let Some(&(mut previous)) = outline.last() else { return };
        kept.clear();
        for &point in outline.iter() {
            let (before, after) = (inside(previous), inside(point));
            if (before < 0.0) != (after < 0.0) {
                kept.push(previous.lerp(point, before / (before - after)));
            }
            if after >= 0.0 {
                kept.push(point);
            }
            previous = point;
        }
        std::mem::swap(&mut outline, &mut kept);
    }
    outline.iter().copied().for_each(visit);
}

#[cfg(test)]
mod tests {
    use glam::DQuat;
    use navmesh_world::{MissingChunks, Part, World, Write};

    use super::*;

    #[test]
    fn a_level_box_takes_up_what_its_clipped_faces_do() {
        let lying = [
            DQuat::IDENTITY,
            DQuat::from_rotation_x(90f64.to_radians()),
            DQuat::from_rotation_z(-90f64.to_radians()),
        ];
        for (lying, degrees) in
            lying.into_iter().flat_map(|lying| [7.0f64, 45.0, 123.0].map(|turn| (lying, turn)))
        {
            let mut part = Part::new([0.3, 2.0, -0.4], [2.0, 0.5, 3.0]);
            part.rotation = (DQuat::from_rotation_y(degrees.to_radians()) * lying).to_array();
            let world = World::new(MissingChunks::Air).apply(&Write::new().part("box", part)).unwrap().0;
            let quick = Obb::new(&world.parts()[0], DVec3::ZERO);
            let slow = quick.clone().without_strips();
            let mut hits = 0;
            assert!(quick.strips.is_some());
            for cell in 0..900 {
                let min = DVec2::new(f64::from(cell % 30), f64::from(cell / 30)) * 23.0 - 350.0;
                let heights = |obb: &Obb| {
                    let extent = obb.extent(min, min + DVec2::new(5.0, 40.0));
                    extent.map(|extent| (extent.bottom.round(), extent.top.round(), extent.steep))
                };
                assert_eq!(heights(&quick), heights(&slow), "{part:?} at {min}", part = world.parts()[0]);
                hits += usize::from(heights(&quick).is_some());
            }
            assert!(hits > 20);
        }
    }
}
