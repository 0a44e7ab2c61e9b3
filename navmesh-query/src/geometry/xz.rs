//! Geometry on the ground plan. Points are in units from the world's origin; `y` is the world's z.

use glam::DVec2;
use navmesh_build::units::{CLEARANCE, Rect, Side, TILE};
use navmesh_world::internal::TileCoord;

pub(crate) const TILE_SIDE: f64 = TILE as f64;

/// An upright rectangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    #[inline]
    pub fn new(rect: Rect, origin: DVec2) -> Self {
        let [min, max] = [rect.min, rect.max].map(|[x, z]| origin + DVec2::new(x.into(), z.into()));
        Self { min, max }
    }

    pub fn around(centre: DVec2, reach: f64) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    #[inline]
    pub fn of_tile(at: TileCoord) -> Self {
        let min = DVec2::new(at.x.into(), at.z.into()) * TILE_SIDE;
        Self { min, max: min + TILE_SIDE }
    }

    #[inline]
    pub fn nearest(self, point: DVec2) -> DVec2 {
        point.max(self.min).min(self.max)
    }

    /// The nearest point that a path may use.
    #[inline]
    pub fn nearest_inside(self, point: DVec2) -> DVec2 {
        point.max(self.min + CLEARANCE).min(self.max - CLEARANCE)
    }

    #[inline]
    pub fn distance(self, point: DVec2) -> f64 {
        self.nearest(point).distance(point)
    }

    /// One of its sides.
    #[inline]
    pub fn side(self, side: Side) -> Self {
        let (Self { mut min, mut max }, axis) = (self, side.axis());
        (min[axis], max[axis]) =
            if side.is_forward() { (max[axis], max[axis]) } else { (min[axis], min[axis]) };
        Self { min, max }
    }

    /// The whole units that cover it, from a tile's origin and no further than just outside the tile.
    pub fn local(self, origin: DVec2) -> Rect {
        let bounded = |corner: DVec2| {
            corner.clamp(DVec2::splat(-1.0), DVec2::splat(TILE_SIDE + 1.0)).as_ivec2().to_array()
        };
        Rect { min: bounded((self.min - origin).floor()), max: bounded((self.max - origin).ceil()) }
    }

    pub fn tiles(self) -> impl Iterator<Item = TileCoord> {
        let (first, last) = (tile_at(self.min), tile_at(self.max));
        (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| TileCoord { x, z }))
    }
}

#[inline]
pub(crate) fn tile_at(point: DVec2) -> TileCoord {
    let tile = (point / TILE_SIDE).floor();
    TileCoord { x: tile.x as i32, z: tile.y as i32 }
}

/// The tiles under a straight line, in order.
pub(crate) fn tiles_along(from: DVec2, to: DVec2) -> impl Iterator<Item = TileCoord> {
    let (last, heading) = (tile_at(to), to - from);
    std::iter::successors(Some(tile_at(from)), move |&at| {
        let area = Area::of_tile(at);
        let exit = (DVec2::select(heading.cmpgt(DVec2::ZERO), area.max, area.min) - from) / heading;
        if at.x != last.x && (at.z == last.z || exit.x <= exit.y) {
            Some(TileCoord { x: at.x + (last.x - at.x).signum(), ..at })
        } else {
            (at.z != last.z).then(|| TileCoord { z: at.z + (last.z - at.z).signum(), ..at })
        }
    })
}

/// An interval from `low` to `high` on the line where the coordinate on `axis` is `at`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub axis: usize,
    pub at: f64,
    pub low: f64,
    pub high: f64,
}

impl Line {
    #[inline]
    pub fn point(&self, along: f64) -> DVec2 {
        if self.axis == 0 { DVec2::new(self.at, along) } else { DVec2::new(along, self.at) }
    }

    /// A point's coordinate across the line, from the line, and its coordinate along it.
    #[inline]
    pub fn split(&self, point: DVec2) -> (f64, f64) {
        if self.axis == 0 { (point.x - self.at, point.y) } else { (point.y - self.at, point.x) }
    }

    #[inline]
    pub fn clamp(&self, along: f64) -> f64 {
        if along < self.low {
            self.low
        } else if along > self.high {
            self.high
        } else {
            along
        }
    }

    /// Where along it [`touch`] is.
    pub fn touch(&self, a: DVec2, cost_a: f64, b: DVec2, cost_b: f64) -> f64 {
        self.clamp(self.split(touch((self.point(self.low), self.point(self.high)), a, cost_a, b, cost_b)).1)
    }
}

/// The left and the right end of a door.
pub(crate) type Ends = (DVec2, DVec2);

/// Where the cheapest way from `a` to `b` by way of a segment touches it. Each leg has its own cost.
#[inline(always)]
pub(crate) fn touch((first, last): Ends, a: DVec2, cost_a: f64, b: DVec2, cost_b: f64) -> DVec2 {
    let (run, a, b) = (last - first, a - first, b - first);
    // Each is a distance off the segment or along it, times its length.
    let (off_a, off_b) = (run.perp_dot(a).abs() + 1e-9, run.perp_dot(b).abs());
    let (along_a, along_b, whole) = (run.dot(a), run.dot(b), run.length_squared());
    let share = if cost_a == cost_b {
        (along_a * off_b + along_b * off_a) / ((off_a + off_b) * whole)
    } else {
        refract([(off_a, along_a, cost_a), (off_b, along_b, cost_b)], whole) / whole
    };
    let share = if share > 0.0 { share } else { 0.0 };
    first + run * if share < 1.0 { share } else { 1.0 }
}

/// Snell's law, by halving: the slope of the cost rises along the segment. It is as [`touch`] measures.
#[inline(never)]
fn refract(legs: [(f64, f64, f64); 2], whole: f64) -> f64 {
    const PRECISION: f64 = 4.0;
    let pull = |(off, along, cost): (f64, f64, f64), x: f64| {
        cost * (x - along) / ((x - along).powi(2) + off * off + f64::MIN_POSITIVE).sqrt()
    };
    let is_past = |x: f64| pull(legs[0], x) + pull(legs[1], x) > 0.0;
    let [mut low, mut high] =
        [legs[0].1.min(legs[1].1), legs[0].1.max(legs[1].1)].map(|x| x.clamp(0.0, whole));
    if low == high || is_past(low) {
        return low;
    }
    if !is_past(high) {
        return high;
    }
    while (high - low).powi(2) > PRECISION * PRECISION * whole {
        let middle = f64::midpoint(low, high);
        *(if is_past(middle) { &mut high } else { &mut low }) = middle;
    }
    f64::midpoint(low, high)
}

/// Positive if `b` is to the left of the ray from `apex` through `a`, taking +z as left of +x.
#[inline]
pub(crate) fn turn(apex: DVec2, a: DVec2, b: DVec2) -> f64 {
    (a - apex).perp_dot(b - apex)
}
