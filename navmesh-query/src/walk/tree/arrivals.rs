//! The places at which the closed nodes of a search tree could reach one target, the cheapest first.
//!
//! A place waits here until the search has passed its cost. So no ray is cast from one that is not the cheapest left.
//! Costs are in units, and positions in blocks.

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::Target;
use super::branches::{Branches, Cone};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::aabb::Aabb;
use crate::geometry::open_list::OpenList;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;
use crate::navmesh::NavMesh;
use crate::sight::eyes::Eyes;
use crate::sight::zone::{Content, Zone};

/// The polygons in a ball up to this radius are looked up. For a larger one that would build tiles that no path needs,
/// so every closed node is tried instead.
const SMALL_BALL: f64 = 8.0;

#[derive(Clone, Copy)]
enum Spot {
    /// The target's own place, or a sample of its zone.
    Place(DVec3),
    /// The nearest place of the target's ball in some polygon. Only the cheapest of these is tried, as by a path query.
    Rim(DVec3),
    /// A level piece of the polygon of the node with this index, which has yet to be cut into samples.
    Piece(Aabb, u32),
}

pub(super) struct Arrivals<'a> {
    target: &'a Target,
    zone: Option<Zone>,
    /// With their costs. That of a piece is a lower bound.
    spots: Vec<(Spot, f64)>,
    /// Indices into `spots`.
    queue: OpenList,
    has_tried_rim: bool,
    /// The bits of the places that have been tried, since a polygon may have several nodes.
    tried: FxHashSet<[u64; 3]>,
}

impl<'a> Arrivals<'a> {
    /// Those of the nodes that are closed already.
    pub fn among(mesh: &mut NavMesh, branches: &Branches, target: &'a Target) -> Result<Self> {
        let zone = target.within.zip(target.condition);
        let mut arrivals = Self {
            target,
            zone: zone.map(|(radius, condition)| Zone { centre: target.position, radius, condition }),
            spots: Vec::new(),
            queue: OpenList::default(),
            has_tried_rim: false,
            tried: FxHashSet::default(),
        };
        let mut polygons = match target.within {
            None => Vec::new(),
            Some(within @ ..=SMALL_BALL) => {
                mesh.floors_in(target.position - within, target.position + within)?
            }
            Some(_) => (0..branches.count() as u32).map(|index| branches.get(index).polygon).collect(),
        };
        polygons.extend(target.place.map(|place| place.polygon));
        polygons.sort_unstable();
        polygons.dedup();
        mesh.context.budget.tick(polygons.len() / 4)?;
        for index in polygons.into_iter().flat_map(|polygon| branches.in_polygon(polygon)) {
            arrivals.add(mesh, branches, index);
        }
        Ok(arrivals)
    }

    /// How many there have been.
    pub fn count(&self) -> usize {
        self.spots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    #[inline]
    pub fn least_cost(&self) -> f64 {
        self.queue.peek().map_or(NEVER, |head| self.spots[head.index].1)
    }

    /// Adds those of the closed node with this index.
    #[inline]
    pub fn add(&mut self, mesh: &NavMesh, branches: &Branches, index: u32) {
        let branch = branches.get(index);
        if let Some(place) = self.target.place.filter(|place| place.polygon == branch.polygon) {
            self.push(Spot::Place(place.position), branches.cost_to(branch, place.point));
        }
        let Some(ball) = self.target.ball() else { return };
        let Some(point) = ball.point_in(mesh, branch.polygon, branches.cone(mesh, branch).apex.point) else {
            return;
        };
        let position = DVec3::new(point.x, mesh.height(branch.polygon, point), point.y) / SCALE;
        self.push(Spot::Rim(position), branches.cost_to(branch, point));
        if let Some(zone) = self.zone {
            for [min, max] in mesh.levels(branch.polygon) {
                self.push_piece(mesh, branches, Aabb { min, max }.intersection(zone.bounds()), index);
            }
        }
    }

    fn push(&mut self, spot: Spot, cost: f64) {
        self.queue.push(cost as f32, self.spots.len());
        self.spots.push((spot, cost));
    }

    fn push_piece(&mut self, mesh: &NavMesh, branches: &Branches, bounds: Aabb, index: u32) {
        if self.zone.is_some_and(|zone| zone.touches(bounds)) {
            let Cone { apex, unit_cost } = branches.cone(mesh, branches.get(index));
            let area = Area { min: bounds.min.xz() * SCALE, max: bounds.max.xz() * SCALE };
            self.push(Spot::Piece(bounds, index), apex.cost + unit_cost * area.distance(apex.point));
        }
    }

    /// Takes out the cheapest, and gives its position if the target is reached there. A piece gives way to its parts.
    pub fn try_next(
        &mut self,
        mesh: &mut NavMesh,
        branches: &Branches,
        eyes: &mut Eyes,
    ) -> Result<Option<DVec3>> {
        let Some(head) = self.queue.pop() else { return Ok(None) };
        let (position, is_new) = match (self.spots[head.index].0, self.target.condition) {
            (Spot::Place(position) | Spot::Rim(position), None) => return Ok(Some(position)),
            (Spot::Place(position), _) => {
                (position, self.tried.insert(position.to_array().map(f64::to_bits)))
            }
            (Spot::Rim(position), _) => (position, !std::mem::replace(&mut self.has_tried_rim, true)),
            (Spot::Piece(bounds, index), _) => {
                self.cut(mesh, branches, bounds, index);
                return Ok(None);
            }
        };
        let Some(condition) = self.target.condition.filter(|_| is_new) else { return Ok(None) };
        let position = mesh.settle(position)?;
        Ok(eyes.satisfy(condition, position, &mut mesh.context.budget)?.then_some(position))
    }

    /// Cuts a piece where [`crate::sight::samples`] would, so that both try the same places.
    fn cut(&mut self, mesh: &NavMesh, branches: &Branches, bounds: Aabb, index: u32) {
        let Some(zone) = self.zone else { return };
        let halves =
            zone.halves(bounds, Content::UnreadFloors).or_else(|| zone.halves(bounds, Content::Floor));
        if let Some(halves) = halves {
            halves.into_iter().for_each(|half| self.push_piece(mesh, branches, half, index));
        } else if let Some(position) = zone.point_in(bounds) {
            self.push(Spot::Place(position), branches.cost_to(branches.get(index), position.xz() * SCALE));
        }
    }
}
