//! The navmesh as swimming and terrain see it: positions in blocks, and polygons as opaque cells.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_build::units::CLEARANCE;
use navmesh_build::{Labels, TraversalKind};

use super::step::Step;
use super::{NavMesh, Place, PolygonRef};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;

/// A move out of a polygon.
pub(crate) struct Exit {
    pub step: Step,
    pub departure: DVec3,
    pub arrival: DVec3,
    /// The cost between the two.
    pub crossing_cost: f64,
}

fn in_blocks(point: DVec2, y: f64) -> DVec3 {
    DVec3::new(point.x, y, point.y) / SCALE
}

impl NavMesh {
    /// The lowest and the highest corner of a polygon's standing places.
    pub fn extent(&self, polygon: PolygonRef) -> [DVec3; 2] {
        let (area, heights) = (self.area(polygon), self.polygon(polygon));
        [in_blocks(area.min, heights.low.into()), in_blocks(area.max, heights.high().into())]
    }

    /// The same for each of its level pieces.
    pub fn levels(&self, polygon: PolygonRef) -> impl Iterator<Item = [DVec3; 2]> {
        let slot = self.loaded_cluster(polygon.slot);
        slot.cluster.patches(polygon.index).map(|patch| {
            let area = Area::new(patch.rect, slot.origin);
            [area.min, area.max].map(|corner| in_blocks(corner, patch.y.into()))
        })
    }

    /// Whether the feet are in water there.
    pub fn is_wet(&self, polygon: PolygonRef) -> bool {
        self.polygon(polygon).labels.has(Labels::WATER)
    }

    /// The standing place in a polygon that is nearest to a position. A climb node has none.
    pub fn nearest_on(&self, polygon: PolygonRef, position: DVec3) -> DVec3 {
        if self.polygon(polygon).is_climb_node() {
            return DVec3::splat(f64::INFINITY);
        }
        let (point, _) = self.nearest_in(polygon, position * SCALE);
        in_blocks(point, self.height(polygon, point))
    }

    /// The polygons that may have standing places in a box.
    pub fn floors_in(&mut self, min: DVec3, max: DVec3) -> Result<Vec<PolygonRef>> {
        let area = Area { min: min.xz() * SCALE, max: max.xz() * SCALE };
        let mut floors = Vec::new();
        for at in area.clusters() {
            let slot = self.load(at)?;
            let (origin, cluster) = (self.loaded_cluster(slot).origin, &self.loaded_cluster(slot).cluster);
            let heights = (min.y * SCALE).floor() as i32..=(max.y * SCALE).ceil() as i32;
            cluster.for_each_polygon_in(area.local(origin), heights, |index| {
                floors
                    .extend((!cluster.polygon(index).is_climb_node()).then_some(PolygonRef { slot, index }));
            });
        }
        Ok(floors)
    }

    /// The standing places straight above a position, up to a height. The lowest comes first.
    pub fn places_between(&mut self, bottom: DVec3, top: f64) -> Result<Vec<Place>> {
        let point = bottom.xz() * SCALE;
        let mut places = Vec::new();
        for polygon in self.floors_in(bottom, bottom.with_y(top))? {
            if self.area(polygon).distance(point) < 1e-3 {
                // On the very edge of a step the height depends on which way the body came.
                let inside = self.area(polygon).nearest_inside(point);
                let heights = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
                    .map(|aside| self.height(polygon, inside + DVec2::from(aside) * CLEARANCE));
                places.push(self.place(
                    polygon,
                    if heights == [heights[0]; 4] { inside } else { inside.floor() + 0.5 },
                )?);
            }
        }
        places.retain(|place| (bottom.y..=top).contains(&place.position.y));
        places.sort_by(|a, b| a.position.y.total_cmp(&b.position.y));
        places.dedup_by(|a, b| a.position.y == b.position.y);
        Ok(places)
    }

    /// The standing place at a position, if that is one.
    pub fn place_exactly(&mut self, position: DVec3) -> Result<Option<Place>> {
        let place = self.resolve(position)?.filter(|place| place.position.distance(position) < 1e-6);
        Ok(place.map(|place| Place { position, ..place }))
    }

    /// Every move out of a polygon, each made where a trip from `from` to `towards` would make it.
    pub fn exits(&mut self, polygon: PolygonRef, from: DVec3, towards: DVec3) -> Result<Vec<Exit>> {
        self.open(polygon)?;
        let (a, b) = (from.xz() * SCALE, towards.xz() * SCALE);
        let mut exits = Vec::new();
        self.portals(polygon, |portal| {
            if portal.traversal.fall > self.context.rules.max_fall {
                return;
            }
            let (near, far) = match portal.traversal.kind {
                TraversalKind::ClimbOn | TraversalKind::TakeOff => {
                    (portal.foot(), self.climb_node_point(portal.to))
                }
                TraversalKind::Climb | TraversalKind::ClimbOff | TraversalKind::CornerJump => {
                    (a, portal.foot())
                }
                TraversalKind::Walk | TraversalKind::Mount | TraversalKind::Jump => {
                    let along = portal.line().cheapest_crossing(a, 1.0, b, 1.0);
                    (portal.line().point(along), portal.far_line().point(along))
                }
            };
            let departure = in_blocks(near, self.height(polygon, near));
            let arrival = in_blocks(far, self.height(portal.to, far));
            let crossing_cost =
                departure.distance(arrival).max(1e-9) * self.traversal_cost(portal.slot, portal.traversal);
            exits.push(Exit { step: Step::Portal(portal), departure, arrival, crossing_cost });
        });
        if self.has_links {
            for end in self.links_from(polygon)? {
                exits.extend(self.link_from(&end)?.map(|link_from| Exit {
                    departure: link_from.from.position,
                    arrival: link_from.to.position,
                    crossing_cost: link_from.cost() / SCALE,
                    step: Step::Link(Box::new(link_from)),
                }));
            }
        }
        Ok(exits)
    }
}
