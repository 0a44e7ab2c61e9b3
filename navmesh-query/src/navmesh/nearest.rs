//! Finds the standing place that a position means, as Detour's `findNearestPoly` does, but never through a wall.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_build::Body;
use navmesh_build::movement::LINK_REACH;
use navmesh_build::units::HEIGHT_SLACK;
use navmesh_world::internal::ChunkCoord;

use super::{LoadedCluster, NavMesh, Place, PolygonRef};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Area, cluster_at};

/// How far from a position its standing place may be, in units.
#[derive(Clone, Copy)]
pub(crate) struct SearchExtent {
    /// Horizontally.
    across: f64,
    above: f64,
    below: f64,
    /// In three dimensions.
    straight: f64,
}

impl SearchExtent {
    /// For the start or the target of a trip.
    pub fn of_end(body: &Body) -> Self {
        Self {
            across: f64::from(body.radius) + SCALE,
            above: 2.0 * SCALE,
            below: 4.0 * SCALE,
            straight: f64::INFINITY,
        }
    }

    /// For an end of an off-mesh link.
    pub fn of_link(body: &Body) -> Self {
        let reach = f64::from(body.radius + LINK_REACH);
        Self { across: reach, above: reach, below: reach, straight: reach }
    }

    pub fn area(self, position: DVec3) -> Area {
        Area::around(position.xz() * SCALE, self.across)
    }

    fn holds(self, offset: DVec3) -> bool {
        const ROUNDING: f64 = 1e-4;
        (-self.below - ROUNDING..=self.above + ROUNDING).contains(&offset.y)
            && offset.xz().length() <= self.across + ROUNDING
            && offset.length() <= self.straight + ROUNDING
    }
}

/// The place on a level piece of a polygon that is nearest to some position.
#[derive(Clone, Copy)]
struct Candidate {
    polygon: PolygonRef,
    patch: Area,
    y: f64,
    distance: f64,
}

impl NavMesh {
    /// The standing place that an end of a trip means.
    pub fn resolve(&mut self, position: DVec3) -> Result<Option<Place>> {
        self.resolve_within(position, SearchExtent::of_end(&self.context.rules.body))
    }

    /// The [nearest place](Self::nearest_place), moved by a hair if the body would not rest there.
    pub fn resolve_within(&mut self, position: DVec3, reach: SearchExtent) -> Result<Option<Place>> {
        let place = self.nearest_place(position, reach)?;
        // The body may only touch a floor at the border of its polygon, one that it was lifted or lowered to, or the rim
        // of a hole that is exactly as wide.
        let is_whole_blocks = self.context.rules.body.is_whole_blocks_wide();
        let may_only_touch = |place: &Place| {
            is_whole_blocks
                || place.point != position.xz() * SCALE
                || (place.position.y - position.y).abs() > HEIGHT_SLACK / SCALE
        };
        match place.filter(may_only_touch) {
            Some(place) => Ok(self.firm_place(place)?.or(Some(place))),
            None => Ok(place),
        }
    }

    /// The nearest standing place that is within reach of a position, with no solid between them.
    fn nearest_place(&mut self, position: DVec3, reach: SearchExtent) -> Result<Option<Place>> {
        if let Some(place) = self.already_standing(position)? {
            return Ok(Some(place));
        }
        let target = position * SCALE;
        let area = reach.area(position);
        let heights = (target.y - reach.below).floor() as i32..=(target.y + reach.above).ceil() as i32;
        let mut candidates = Vec::new();
        for at in area.clusters() {
            let slot = self.load(at)?;
            let LoadedCluster { origin, cluster, .. } = self.loaded_cluster(slot);
            let origin = *origin;
            cluster.for_each_polygon_in(area.local(origin), heights.clone(), |index| {
                for patch in cluster.patches(index).filter(|_| !cluster.polygon(index).is_climb_node()) {
                    let y = f64::from(patch.y);
                    let patch = Area::new(patch.rect, origin);
                    let nearest = patch.nearest(target.xz());
                    let offset = DVec3::new(nearest.x, y, nearest.y) - target;
                    if reach.holds(offset) {
                        candidates.push(Candidate {
                            polygon: PolygonRef { slot, index },
                            patch,
                            y,
                            distance: offset.length(),
                        });
                    }
                }
            });
        }
        // A position on the very edge of forbidden ground means the allowed side.
        let is_forbidden = |candidate: &Candidate| self.unit_cost(candidate.polygon) == NEVER;
        candidates.sort_by(|a, b| {
            a.distance.total_cmp(&b.distance).then_with(|| is_forbidden(a).cmp(&is_forbidden(b)))
        });
        for Candidate { polygon, patch, y, .. } in candidates {
            let point = patch.nearest_inside(target.xz());
            let is_over = patch.nearest(target.xz()) == target.xz();
            let shown = if is_over { position.xz() } else { point / SCALE };
            let standing = DVec3::new(shown.x, y / SCALE, shown.y);
            if self.context.blocks.is_open_between(position, standing, &mut self.context.budget)? {
                return Ok(Some(Place { polygon, point, position: self.settle(standing)? }));
            }
        }
        Ok(None)
    }

    /// The unsent chunks in which a position might have found its standing place.
    pub fn unsent_near(&mut self, position: DVec3) -> Result<BTreeSet<ChunkCoord>> {
        let area = SearchExtent::of_end(&self.context.rules.body).area(position);
        let mut unsent = BTreeSet::new();
        for corner in [area.min, area.max, area.min.with_x(area.max.x), area.max.with_x(area.min.x)] {
            let block = (corner / SCALE).floor().as_ivec2();
            let at = ChunkCoord::of_block(block.x, block.y);
            if self.context.blocks.chunk(at, &self.context.budget)?.is_none() {
                unsent.insert(at);
            }
        }
        Ok(unsent)
    }

    /// The usual case, in which no block need be read.
    fn already_standing(&mut self, position: DVec3) -> Result<Option<Place>> {
        let point = position.xz() * SCALE;
        let y = position.y * SCALE;
        let slot = self.load(cluster_at(point))?;
        let (origin, cluster) = (self.loaded_cluster(slot).origin, &self.loaded_cluster(slot).cluster);
        let heights = (y - HEIGHT_SLACK) as i32 - 1..=(y + HEIGHT_SLACK) as i32 + 1;
        // The nearest height counts, as on scaffolding over a part. On the line between two polygons it means the one to
        // the south or east, as it does between clusters.
        let mut found = None;
        let mut least = (HEIGHT_SLACK, true);
        cluster.for_each_polygon_in(Area { min: point, max: point }.local(origin), heights, |index| {
            let polygon = PolygonRef { slot, index };
            let area = self.area(polygon);
            if area.nearest(point) == point && !self.polygon(polygon).is_climb_node() {
                let height = self.height(polygon, point);
                let miss = ((height - y).abs(), point.cmpeq(area.max).any());
                if miss <= least {
                    (found, least) = (Some((polygon, height)), miss);
                }
            }
        });
        let Some((polygon, y)) = found else { return Ok(None) };
        let inside = self.area(polygon).nearest_inside(point);
        if inside != point && self.unit_cost(polygon) == NEVER {
            return Ok(None);
        }
        Ok(Some(Place { polygon, point: inside, position: self.settle(position.with_y(y / SCALE))? }))
    }

    /// The point of a polygon that is nearest to a target in three dimensions, and the distance. All in units.
    pub fn nearest_in(&self, polygon: PolygonRef, target: DVec3) -> (DVec2, f64) {
        let slot = self.loaded_cluster(polygon.slot);
        let points = slot.cluster.patches(polygon.index).map(|patch| {
            let point = Area::new(patch.rect, slot.origin).nearest_inside(target.xz());
            (point, DVec3::new(point.x, patch.y.into(), point.y).distance(target))
        });
        points.fold((target.xz(), f64::INFINITY), |(best, least), (point, distance)| {
            if distance < least { (point, distance) } else { (best, least) }
        })
    }

    /// A lower bound on the distance of [`NavMesh::nearest_in`].
    #[inline]
    pub fn least_distance(&self, polygon: PolygonRef, target: DVec3) -> f64 {
        let (bounds, point) = (self.polygon(polygon), self.area(polygon).nearest(target.xz()));
        DVec3::new(point.x, target.y.clamp(bounds.low.into(), bounds.high().into()), point.y).distance(target)
    }
}
