//! A zone, and how it is cut into the places that are tried with rays. Lengths are in blocks.

use glam::DVec3;
use navmesh_world::internal::{MAX_XZ, MAX_Y, MIN_Y};

use super::eyes::Condition;
use crate::derived::volume_section::SECTION_BLOCKS;
use crate::geometry::aabb::{Aabb, segment_sphere};

/// How far apart places are tried near a zone's centre.
const FINEST_PITCH: f64 = 0.5;
/// Further out, the pitch is this share of the distance from the centre: on floors, and in air or water.
const FLOOR_PITCH: f64 = 1.0 / 32.0;
const VOLUME_PITCH: f64 = 1.0 / 8.0;
/// How far samples keep from the border of a floor or a free box.
pub(super) const INSET: f64 = 0.01;

/// A sphere in which a path may end, wherever a condition holds.
#[derive(Clone, Copy)]
pub(crate) struct Zone {
    pub centre: DVec3,
    pub radius: f64,
    pub condition: Condition,
}

/// What fills a piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Floors that have not been read yet.
    UnreadFloors,
    /// The same for air or water.
    UnreadVolume,
    /// It is a level part of one polygon.
    Floor,
    /// It is a part of one free box.
    Volume,
    /// It is one place, which need not be in the zone's sphere.
    Offered,
}

impl Zone {
    pub fn bounds(&self) -> Aabb {
        let edge = f64::from(MAX_XZ);
        let world = Aabb {
            min: DVec3::new(-edge, MIN_Y.into(), -edge),
            max: DVec3::new(edge, f64::from(MAX_Y) + 1.0, edge),
        };
        Aabb::point(self.centre).grown(DVec3::splat(self.radius)).intersection(world)
    }

    pub fn touches(&self, bounds: Aabb) -> bool {
        !bounds.is_empty() && bounds.distance(self.centre) <= self.radius
    }

    /// The two parts of a piece, or `None` if it is small enough to be read, or to be tried at one place.
    pub fn halves(&self, bounds: Aabb, content: Content) -> Option<[Aabb; 2]> {
        let share = match content {
            Content::UnreadFloors | Content::UnreadVolume => return unread_halves(bounds, content),
            Content::Floor => FLOOR_PITCH,
            Content::Volume => VOLUME_PITCH,
            Content::Offered => return None,
        };
        let pitch = (bounds.distance(self.centre) * share).max(FINEST_PITCH);
        let size = bounds.max - bounds.min;
        let axis = size.max_position();
        let steps = (size[axis] / pitch - 1e-6).ceil();
        (steps > 1.0)
            .then(|| cut(bounds, axis, bounds.min[axis] + size[axis] * (steps / 2.0).floor() / steps))
    }

    /// The place that stands for a small piece: its middle, or from there the nearest that is in the sphere.
    pub fn point_in(&self, bounds: Aabb) -> Option<DVec3> {
        let inner = bounds.grown(-((bounds.max - bounds.min) / 2.0).min(DVec3::splat(INSET)));
        segment_sphere(bounds.min.midpoint(bounds.max), inner.nearest(self.centre), self.centre, self.radius)
    }
}

fn cut(bounds: Aabb, axis: usize, at: f64) -> [Aabb; 2] {
    let [mut low, mut high] = [bounds; 2];
    low.max[axis] = at;
    high.min[axis] = at;
    [low, high]
}

/// The two parts of a box that spans several chunks, or in a volume several sections. The cut lies between two.
fn unread_halves(bounds: Aabb, content: Content) -> Option<[Aabb; 2]> {
    let first = (bounds.min / SECTION_BLOCKS).floor();
    let mut counts = (bounds.max / SECTION_BLOCKS).ceil() - first;
    if content == Content::UnreadFloors {
        counts.y = 1.0;
    }
    let axis = counts.max_position();
    (counts[axis] > 1.0)
        .then(|| cut(bounds, axis, (first[axis] + (counts[axis] / 2.0).floor()) * SECTION_BLOCKS))
}
