//! 2-D geometry in the xz plane, in which walks are measured.
//!
//! Points are in units from the world's origin. A point's `y` is the world's z.

use glam::DVec2;
use navmesh_build::units::{CLEARANCE, CLUSTER, Rect, Side, TILE};
use navmesh_world::internal::{ChunkCoord, TileCoord};

/// In units.
pub(crate) const TILE_SIDE: f64 = TILE as f64;
pub(crate) const CLUSTER_SIDE: f64 = CLUSTER as f64;
/// Keeps a divisor above zero where both ends of a path lie on the line of the segment that it crosses.
const OFF_LINE: f64 = 1e-9;
/// How closely [`refract`] finds its point, in units.
const REFRACTION_PRECISION: f64 = 4.0;

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    /// A rectangle of the cluster whose origin is `origin`.
    #[inline]
    pub fn new(rect: Rect, origin: DVec2) -> Self {
        let [min, max] = [rect.min, rect.max].map(|[x, z]| origin + DVec2::new(x.into(), z.into()));
        Self { min, max }
    }

    /// The square that reaches this far to each side of a point.
    pub fn around(centre: DVec2, reach: f64) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    #[inline]
    pub fn of_tile(at: TileCoord) -> Self {
        let min = DVec2::new(at.x.into(), at.z.into()) * TILE_SIDE;
        Self { min, max: min + TILE_SIDE }
    }

    #[inline]
    pub fn of_cluster(at: ChunkCoord) -> Self {
        let min = DVec2::new(at.x.into(), at.z.into()) * CLUSTER_SIDE;
        Self { min, max: min + CLUSTER_SIDE }
    }

    #[inline]
    pub fn nearest(self, point: DVec2) -> DVec2 {
        point.max(self.min).min(self.max)
    }

    /// The nearest point that a path may use, which keeps its clearance from the border.
    #[inline]
    pub fn nearest_inside(self, point: DVec2) -> DVec2 {
        point.max(self.min + CLEARANCE).min(self.max - CLEARANCE)
    }

    #[inline]
    pub fn distance(self, point: DVec2) -> f64 {
        self.nearest(point).distance(point)
    }

    /// One of its sides, as a rectangle of no width.
    #[inline]
    pub fn side(self, side: Side) -> Self {
        let Self { mut min, mut max } = self;
        let axis = side.axis();
        if side.is_forward() {
            min[axis] = max[axis];
        } else {
            max[axis] = min[axis];
        }
        Self { min, max }
    }

    /// The whole units that cover it, from a cluster's origin and no further than just outside the cluster.
    pub fn local(self, origin: DVec2) -> Rect {
        let bounded = |corner: DVec2| {
            corner.clamp(DVec2::splat(-1.0), DVec2::splat(CLUSTER_SIDE + 1.0)).as_ivec2().to_array()
        };
        Rect { min: bounded((self.min - origin).floor()), max: bounded((self.max - origin).ceil()) }
    }

    /// The tiles that it touches, row by row.
    pub fn tiles(self) -> impl Iterator<Item = TileCoord> {
        let (first, last) = (tile_at(self.min), tile_at(self.max));
        (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| TileCoord { x, z }))
    }

    /// The clusters that it touches, row by row.
    pub fn clusters(self) -> impl Iterator<Item = ChunkCoord> {
        let (first, last) = (cluster_at(self.min), cluster_at(self.max));
        (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| ChunkCoord { x, z }))
    }
}

#[inline]
pub(crate) fn cluster_at(point: DVec2) -> ChunkCoord {
    let [x, z] = (point / CLUSTER_SIDE).to_array().map(floor);
    ChunkCoord { x, z }
}

#[inline]
pub(crate) fn tile_at(point: DVec2) -> TileCoord {
    cluster_at(point).tile()
}

/// Rounds down without the library call that `f64::floor` is on a plain x86-64.
#[inline]
pub(crate) fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub(i32::from(f64::from(whole) > value))
}

/// The tiles under a straight line, in order: a grid traversal (DDA).
pub(crate) fn tiles_along(from: DVec2, to: DVec2) -> impl Iterator<Item = TileCoord> {
    let last = tile_at(to);
    let heading = to - from;
    std::iter::successors(Some(tile_at(from)), move |&at| {
        let area = Area::of_tile(at);
        // The share of the line at which it leaves the tile, on each axis.
        let exit = (DVec2::select(heading.cmpgt(DVec2::ZERO), area.max, area.min) - from) / heading;
        if at.x != last.x && (at.z == last.z || exit.x <= exit.y) {
            Some(TileCoord { x: at.x + (last.x - at.x).signum(), ..at })
        } else {
            (at.z != last.z).then(|| TileCoord { z: at.z + (last.z - at.z).signum(), ..at })
        }
    })
}

/// An axis-aligned segment, as a portal is: the interval from `low` to `high` on the line where the coordinate on
/// `axis` is `at`.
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

    /// A point's coordinate along the line.
    #[inline]
    pub fn along(&self, point: DVec2) -> f64 {
        if self.axis == 0 { point.y } else { point.x }
    }

    /// A point's signed distance from the line.
    #[inline]
    pub fn offset(&self, point: DVec2) -> f64 {
        if self.axis == 0 { point.x - self.at } else { point.y - self.at }
    }

    /// The nearest coordinate in the interval. Unlike `f64::clamp`, it accepts an empty one.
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

    /// The coordinate along it of the [`cheapest_crossing`].
    pub fn cheapest_crossing(&self, a: DVec2, cost_a: f64, b: DVec2, cost_b: f64) -> f64 {
        let ends = (self.point(self.low), self.point(self.high));
        self.clamp(self.along(cheapest_crossing(ends, a, cost_a, b, cost_b)))
    }
}

/// The left and the right end of a portal, as one who crosses it sees them.
pub(crate) type Ends = (DVec2, DVec2);

/// Where the cheapest path from `a` to `b` by way of a segment touches it. Each leg has its own cost for a unit of
/// distance. If `a` and `b` are on one side of the segment, the path is reflected.
#[inline(always)]
pub(crate) fn cheapest_crossing((first, last): Ends, a: DVec2, cost_a: f64, b: DVec2, cost_b: f64) -> DVec2 {
    let run = last - first;
    let (a, b) = (a - first, b - first);
    let a = Leg { off: run.perp_dot(a).abs() + OFF_LINE, along: run.dot(a), unit_cost: cost_a };
    let b = Leg { off: run.perp_dot(b).abs(), along: run.dot(b), unit_cost: cost_b };
    let whole = run.length_squared();
    let share = if cost_a == cost_b {
        (a.along * b.off + b.along * a.off) / ((a.off + b.off) * whole)
    } else {
        refract(a, b, whole) / whole
    };
    // Unlike `clamp`, this turns the NaN of a segment of no length into 0.
    let share = if share > 0.0 { share } else { 0.0 };
    first + run * if share < 1.0 { share } else { 1.0 }
}

/// One leg of a path by way of a segment. Its distances are multiplied by the segment's length, which spares a root.
#[derive(Clone, Copy)]
struct Leg {
    /// How far its outer end is off the segment's line.
    off: f64,
    /// How far along that line its outer end is.
    along: f64,
    unit_cost: f64,
}

impl Leg {
    /// The derivative of its cost, where it meets the segment at `x`.
    #[inline]
    fn slope(self, x: f64) -> f64 {
        let run = x - self.along;
        self.unit_cost * run / (run.powi(2) + self.off * self.off + f64::MIN_POSITIVE).sqrt()
    }
}

/// Snell's law, by bisection: the `x` from 0 to `whole` at which two legs cost least. Their slope rises with `x`.
#[inline(never)]
fn refract(a: Leg, b: Leg, whole: f64) -> f64 {
    let is_past = |x: f64| a.slope(x) + b.slope(x) > 0.0;
    let [mut low, mut high] = [a.along.min(b.along), a.along.max(b.along)].map(|x| x.clamp(0.0, whole));
    if low == high || is_past(low) {
        return low;
    }
    if !is_past(high) {
        return high;
    }
    while (high - low).powi(2) > REFRACTION_PRECISION * REFRACTION_PRECISION * whole {
        let middle = f64::midpoint(low, high);
        if is_past(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    f64::midpoint(low, high)
}

/// Positive if `b` is to the left of the ray from `apex` through `a`, taking +z as left of +x. It is twice the signed
/// area of their triangle.
#[inline]
pub(crate) fn turn(apex: DVec2, a: DVec2, b: DVec2) -> f64 {
    (a - apex).perp_dot(b - apex)
}
