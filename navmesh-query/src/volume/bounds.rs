//! Upright boxes, and the shortest ways by them.

use glam::DVec3;

/// Rounding error in a point, in blocks.
pub(crate) const FUZZ: f64 = 1e-8;

/// An upright box, faces included. It may be flat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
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
    #[inline]
    pub fn touch(self, a: DVec3, b: DVec3) -> DVec3 {
        let across = (self.max - self.min).min_position();
        let between = |off_a: f64, off_b: f64| a + (b - a) * (off_a / (off_a + off_b + f64::MIN_POSITIVE));
        let mut free = between((a[across] - self.min[across]).abs(), (b[across] - self.min[across]).abs());
        free[across] = self.min[across];
        let held = self.nearest(free);
        // Unfolding the two legs about an edge makes them one straight line.
        let on_edge = |along: usize| {
            let off = |mut end: DVec3| {
                end[along] = held[along];
                end.distance(held)
            };
            let mut point = held;
            point[along] = between(off(a), off(b))[along].max(self.min[along]).min(self.max[along]);
            point
        };
        let (u, v) = ((across + 1) % 3, (across + 2) % 3);
        match (held[u] == free[u], held[v] == free[v]) {
            (true, true) => held,
            (true, false) => on_edge(u),
            (false, true) => on_edge(v),
            (false, false) => {
                let (one, other) = (on_edge(u), on_edge(v));
                if one.distance(a) + one.distance(b) < other.distance(a) + other.distance(b) {
                    one
                } else {
                    other
                }
            }
        }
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
