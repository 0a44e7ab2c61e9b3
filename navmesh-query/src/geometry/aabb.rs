//! Axis-aligned bounding boxes, and the tests of a segment against a box, a point and a sphere.

use glam::{DVec2, DVec3, Vec2Swizzles};

/// Rounding error in a point, in blocks.
pub(crate) const POINT_ERROR: f64 = 1e-8;

/// An axis-aligned box, faces included. It may be flat, as a portal between two boxes is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

/// Where the shortest path between two points by way of a flat box touches it.
pub(crate) struct Crossing {
    pub point: DVec3,
    /// Whether the straight line clearly goes through the box there, from one side to the other.
    pub is_straight: bool,
}

impl Aabb {
    pub fn point(at: DVec3) -> Self {
        Self { min: at, max: at }
    }

    pub fn grown(self, by: DVec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// It [is empty](Self::is_empty) if the two do not touch.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    #[inline]
    pub fn nearest(self, point: DVec3) -> DVec3 {
        point.max(self.min).min(self.max)
    }

    #[inline]
    pub fn distance(self, point: DVec3) -> f64 {
        self.nearest(point).distance(point)
    }

    /// To within [`POINT_ERROR`].
    #[inline]
    pub fn contains(self, point: DVec3) -> bool {
        (self.min - POINT_ERROR).cmple(point).all() && (self.max + POINT_ERROR).cmpge(point).all()
    }

    /// The axis on which it is thinnest.
    #[inline]
    pub fn flat_axis(self) -> usize {
        (self.max - self.min).min_position()
    }

    /// The crossing of the shortest path from `a` to `b`, for a box that is flat on `flat_axis`.
    #[inline]
    pub fn crossing(&self, flat_axis: usize, a: DVec3, b: DVec3) -> Crossing {
        let (u, v) = [(1, 2), (2, 0), (0, 1)][flat_axis];
        let in_plane = |point: &DVec3| DVec2::new(point.as_ref()[u], point.as_ref()[v]);
        let plane = self.min.as_ref()[flat_axis];
        // The distances from the plane. They have the same sign if the ends are on opposite sides.
        let (depth_a, depth_b) = (plane - a.as_ref()[flat_axis], b.as_ref()[flat_axis] - plane);
        let (min, max) = (in_plane(&self.min), in_plane(&self.max));
        let (a, b) = (in_plane(&a), in_plane(&b));
        let on_plane = a + (b - a) * (depth_a.abs() / (depth_a.abs() + depth_b.abs() + f64::MIN_POSITIVE));
        let mut clamped = on_plane.max(min).min(max);
        let is_inside = clamped.abs_diff_eq(on_plane, POINT_ERROR);
        if !is_inside {
            // The path bends at one of the two edges through `clamped`, and each lane works on one of them.
            // Unfolding the two legs about an edge makes them one straight line.
            let to_edges = |end: DVec2, depth: f64| {
                ((end - clamped).yx() * (end - clamped).yx() + depth * depth).map(f64::sqrt)
            };
            let (from_a, from_b) = (to_edges(a, depth_a), to_edges(b, depth_b));
            let along = (a + (b - a) * (from_a / (from_a + from_b + f64::MIN_POSITIVE))).max(min).min(max);
            let leg =
                |end: DVec2, apart: DVec2| ((end - along) * (end - along) + apart * apart).map(f64::sqrt);
            let takes_first_edge = clamped.x == on_plane.x
                || clamped.y != on_plane.y && {
                    let lengths = leg(a, from_a) + leg(b, from_b);
                    lengths.x < lengths.y
                };
            clamped = if takes_first_edge { clamped.with_x(along.x) } else { clamped.with_y(along.y) };
        }
        let rotations = [plane, clamped.x, clamped.y, plane, clamped.x];
        Crossing {
            point: DVec3::from_slice(&rotations[(3 - flat_axis) % 3..]),
            is_straight: is_inside && depth_a * depth_b > POINT_ERROR,
        }
    }
}

#[inline]
pub(crate) fn distance_squared_to_segment(point: DVec3, a: DVec3, b: DVec3) -> f64 {
    let fraction = (point - a).dot(b - a) / (a.distance_squared(b) + f64::MIN_POSITIVE);
    (a + (b - a) * fraction.clamp(0.0, 1.0)).distance_squared(point)
}

/// The first point of a segment that is inside a sphere.
pub(crate) fn segment_sphere(a: DVec3, b: DVec3, centre: DVec3, radius: f64) -> Option<DVec3> {
    if a.distance(centre) <= radius {
        return Some(a);
    }
    if distance_squared_to_segment(centre, a, b).sqrt() > radius + POINT_ERROR {
        return None;
    }
    let heading = (b - a).normalize_or_zero();
    let along = (centre - a).dot(heading);
    let half_chord = (radius * radius - (a + heading * along).distance_squared(centre)).max(0.0).sqrt();
    // A little further, so that rounding cannot leave it outside.
    Some(a + heading * (along - half_chord + 1e-5).min(a.distance(b)))
}

/// The slab test: the fractions of a segment between which it is strictly inside a box. They may lie outside 0 to 1.
#[inline]
pub fn segment_aabb<const AXES: usize>(
    from: [f64; AXES],
    to: [f64; AXES],
    min: [f64; AXES],
    max: [f64; AXES],
) -> Option<(f64, f64)> {
    let (mut enter, mut leave) = (f64::NEG_INFINITY, f64::INFINITY);
    for axis in 0..AXES {
        let run = to[axis] - from[axis];
        if run == 0.0 {
            if from[axis] <= min[axis] || from[axis] >= max[axis] {
                return None;
            }
        } else {
            let (a, b) = ((min[axis] - from[axis]) / run, (max[axis] - from[axis]) / run);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
    }
    (enter < leave && enter < 1.0 && leave > 0.0).then_some((enter, leave))
}
