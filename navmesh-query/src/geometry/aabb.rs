//! Upright boxes, and the shortest ways by them.

use glam::{DVec2, DVec3, Vec2Swizzles};

/// Rounding error in a point, in blocks.
pub(crate) const FUZZ: f64 = 1e-8;

/// An upright box, faces included. It may be flat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    pub fn point(at: DVec3) -> Self {
        Self { min: at, max: at }
    }

    pub fn grown(self, by: DVec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// What both hold. It [is empty](Self::is_empty) if that is nothing.
    #[inline]
    pub fn shared(self, other: Self) -> Self {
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

    #[inline]
    pub fn holds(self, point: DVec3) -> bool {
        (self.min - FUZZ).cmple(point).all() && (self.max + FUZZ).cmpge(point).all()
    }

    /// The point of a flat box that the shortest way from `a` to `b` by way of it touches.
    pub fn touch(self, a: DVec3, b: DVec3) -> DVec3 {
        self.pass(self.flat_axis(), a, b).0
    }

    #[inline]
    pub fn flat_axis(self) -> usize {
        (self.max - self.min).min_position()
    }

    /// [`Self::touch`], and whether the straight line clearly goes through the box there.
    #[inline]
    pub fn pass(&self, across: usize, a: DVec3, b: DVec3) -> (DVec3, bool) {
        let (u, v) = [(1, 2), (2, 0), (0, 1)][across];
        let turned = |point: &DVec3| DVec2::new(point.as_ref()[u], point.as_ref()[v]);
        let plane = self.min.as_ref()[across];
        let (off_a, off_b) = (plane - a.as_ref()[across], b.as_ref()[across] - plane);
        let (min, max, a, b) = (turned(&self.min), turned(&self.max), turned(&a), turned(&b));
        let share = |off_a: f64, off_b: f64| off_a / (off_a + off_b + f64::MIN_POSITIVE);
        let free = a + (b - a) * share(off_a.abs(), off_b.abs());
        let mut held = free.max(min).min(max);
        let is_inside = held.abs_diff_eq(free, FUZZ);
        if !is_inside {
            // Unfolding the two legs about an edge makes them one straight line. Each lane has one edge.
            let off =
                |end: DVec2, off: f64| ((end - held).yx() * (end - held).yx() + off * off).map(f64::sqrt);
            let (off_a, off_b) = (off(a, off_a), off(b, off_b));
            let along = (a + (b - a) * (off_a / (off_a + off_b + f64::MIN_POSITIVE))).max(min).min(max);
            let leg = |end: DVec2, off: DVec2| ((end - along) * (end - along) + off * off).map(f64::sqrt);
            let is_first = held.x == free.x
                || held.y != free.y && {
                    let lengths = leg(a, off_a) + leg(b, off_b);
                    lengths.x < lengths.y
                };
            held = if is_first { held.with_x(along.x) } else { held.with_y(along.y) };
        }
        let point = [plane, held.x, held.y, plane, held.x];
        (DVec3::from_slice(&point[(3 - across) % 3..]), is_inside && off_a * off_b > FUZZ)
    }
}

/// The distance from a point to a segment, squared.
#[inline]
pub(crate) fn off_line(point: DVec3, a: DVec3, b: DVec3) -> f64 {
    let share = (point - a).dot(b - a) / (a.distance_squared(b) + f64::MIN_POSITIVE);
    (a + (b - a) * share.clamp(0.0, 1.0)).distance_squared(point)
}

/// The first point of a segment that is in a ball.
pub(crate) fn entry(a: DVec3, b: DVec3, centre: DVec3, radius: f64) -> Option<DVec3> {
    if a.distance(centre) <= radius {
        return Some(a);
    }
    if off_line(centre, a, b).sqrt() > radius + FUZZ {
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
