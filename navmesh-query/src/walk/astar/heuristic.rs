//! Where a search may end, and a bound on the cost of getting there.

use std::cell::RefCell;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_build::units::CLEARANCE;
use smallvec::SmallVec;

use crate::api::error::Result;
use crate::context::costs::{Costs, NEVER};
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Area, Ends};
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::tuning::FAR_OFFSHORE;

/// How many cheap links the bound tells apart. The others share one floor.
const LINK_BEACONS: usize = 8;

/// A point that the bound measures to, and the least that remains from there.
#[derive(Clone, Copy)]
pub(crate) struct HeuristicTarget {
    pub point: DVec2,
    pub beyond: f64,
    /// The last stretch to it is at least this long, and each unit of that costs `surcharge` more than the least.
    pub offshore: f64,
    pub surcharge: f64,
}

impl HeuristicTarget {
    #[inline]
    pub fn new(point: DVec2, beyond: f64) -> Self {
        Self { point, beyond, offshore: 0.0, surcharge: 0.0 }
    }
}

/// Every standing place within a radius of a centre. In units.
#[derive(Clone, Copy)]
pub(crate) struct Ball {
    pub centre: DVec3,
    pub radius: f64,
    pub target: usize,
}

impl Ball {
    /// The point of a polygon inside the ball that is nearest to `from`, or nearly so.
    pub fn point_in(&self, mesh: &NavMesh, polygon: PolygonRef, from: DVec2) -> Option<DVec2> {
        if mesh.polygon(polygon).is_climb_node() || mesh.least_distance(polygon, self.centre) > self.radius {
            return None;
        }
        let (slot, centre) = (mesh.slot(polygon.slot), self.centre.xz());
        let points = slot.tile.patches(polygon.index).filter_map(|patch| {
            let reach = (self.radius.powi(2) - (f64::from(patch.y) - self.centre.y).powi(2)).sqrt();
            let area = Area::new(patch.rect, slot.origin);
            let inner = Some(area.nearest_inside(centre)).filter(|inner| inner.distance(centre) <= reach)?;
            let on_rim = centre + (from - centre).clamp_length_max((reach - CLEARANCE).max(0.0));
            let tries = [area.nearest_inside(from), area.nearest_inside(on_rim)];
            tries.into_iter().find(|point| point.distance(centre) <= reach).or_else(|| {
                // From the point nearest the centre towards the best try, as far as the rim.
                let (offset, heading) = (inner - centre, (tries[1] - inner).normalize_or_zero());
                let lead = offset.dot(heading);
                Some(
                    inner
                        + heading
                            * ((lead * lead + reach * reach - offset.length_squared()).max(0.0).sqrt()
                                - lead),
                )
            })
        });
        points.min_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))
    }
}

#[derive(Default)]
pub(crate) struct Goal {
    /// Each with the index of its target.
    pub places: SmallVec<[(Place, usize); 1]>,
    pub balls: Vec<Ball>,
    /// Makes every place that these prices allow a goal.
    pub allowed_by: Option<Box<RefCell<Costs>>>,
    pub beacons: SmallVec<[HeuristicTarget; 1]>,
    /// No bound is higher: a link that has no beacon might be this good.
    pub cap: f64,
    /// The least cost of a unit of distance.
    pub scale: f64,
}

impl Goal {
    pub fn place(mesh: &NavMesh, from: DVec2, place: Place, target: usize) -> Self {
        Self { places: [(place, target)].into(), ..Self::default() }.bounded(mesh, from)
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty() && self.balls.is_empty()
    }

    /// A bound under the weight of the ground that it ends on.
    pub fn least_weight(&self, mesh: &NavMesh) -> f64 {
        let weights = self.places.iter().map(|(place, _)| mesh.weight(place.polygon));
        weights.reduce(f64::min).filter(|_| self.balls.is_empty()).unwrap_or(self.scale)
    }

    /// Whether it may have a place in a tile.
    pub fn touches(&self, mesh: &NavMesh, slot: u32) -> bool {
        let is_near =
            |ball: &Ball| Area::of_tile(mesh.slot(slot).at).distance(ball.centre.xz()) <= ball.radius;
        self.places.iter().any(|(place, _)| place.polygon.slot == slot) || self.balls.iter().any(is_near)
    }

    /// Whether a polygon is a goal by [`Goal::allowed_by`].
    #[inline]
    pub fn allows(&self, mesh: &NavMesh, polygon: PolygonRef) -> bool {
        self.allowed_by.as_ref().is_some_and(|strict| {
            let mut strict = strict.borrow_mut();
            strict.adopt_sets(&mesh.context.costs);
            strict.walk(mesh.tag(polygon)) != NEVER && !mesh.polygon(polygon).is_climb_node()
        })
    }

    /// Sets the bound for a search that starts at `from`.
    pub fn bounded(self, mesh: &NavMesh, from: DVec2) -> Self {
        let mut goal = self.bounded_on_foot(mesh);
        if goal.beacons.is_empty() {
            goal.cap = 0.0;
            goal.beacons.push(HeuristicTarget::new(from, 0.0));
        } else if mesh.has_links && mesh.context.costs.cheapest_asked() < goal.scale {
            goal.bound_through_links(mesh, from);
        }
        goal
    }

    /// The same places and balls, for a search that need take no link.
    pub fn on_foot(&self) -> Self {
        let (places, balls) = (self.places.clone(), self.balls.clone());
        let beacons = self.beacons[..places.len() + balls.len()].into();
        Self { places, balls, allowed_by: None, beacons, cap: NEVER, scale: self.scale }
    }

    /// Raises the bound of a single place on dear ground, for a search from `from`.
    pub fn count_last_stretch(&mut self, mesh: &mut NavMesh, from: DVec2) -> Result<()> {
        if let ([(place, _)], [beacon], NEVER) = (&self.places[..], &mut self.beacons[..], self.cap)
            && mesh.weight(place.polygon) > self.scale
        {
            beacon.offshore = mesh.offshore(*place, false, from.distance(place.point).min(FAR_OFFSHORE))?;
            beacon.surcharge = mesh.weight(place.polygon) - self.scale;
        }
        Ok(())
    }

    /// One place, for such a search.
    pub fn place_on_foot(mesh: &NavMesh, place: Place) -> Self {
        Self { places: [(place, 0)].into(), ..Self::default() }.bounded_on_foot(mesh)
    }

    fn bounded_on_foot(mut self, mesh: &NavMesh) -> Self {
        (self.scale, self.cap) = (mesh.context.costs.cheapest, NEVER);
        self.beacons.extend(self.places.iter().map(|(place, _)| HeuristicTarget::new(place.point, 0.0)));
        self.beacons.extend(
            self.balls.iter().map(|ball| HeuristicTarget::new(ball.centre.xz(), -ball.radius * self.scale)),
        );
        self
    }

    /// Only a link that is cheaper than all ground can beat the straight line.
    fn bound_through_links(&mut self, mesh: &NavMesh, from: DVec2) {
        // Each end's standing place may be this far from it.
        let play = 2.0 * (f64::from(mesh.context.rules.body.radius) + 0.3 * SCALE) * self.scale;
        let mut hops = Vec::new();
        for link in mesh.context.world.links() {
            let weight = mesh.context.costs.link(link.label.as_deref());
            if weight < self.scale {
                let (a, b) = (link.from.xz() * SCALE, link.to.xz() * SCALE);
                let cost = (link.from.distance(link.to) * SCALE * weight - play).max(0.0);
                hops.push((a, cost, self.bound(b)));
                hops.extend(link.bidirectional.then(|| (b, cost, self.bound(a))));
            }
        }
        // After a link comes either ground alone, or at least one more link and the ground after it.
        let by_last_link = hops.iter().map(|(_, cost, after)| cost + after).fold(NEVER, f64::min);
        let beacons = hops
            .iter()
            .map(|&(point, cost, after)| HeuristicTarget::new(point, cost + after.min(by_last_link)));
        let mut beacons: Vec<HeuristicTarget> =
            beacons.filter(|beacon| beacon.beyond < self.bound(beacon.point)).collect();
        let promise = |beacon: &HeuristicTarget| beacon.point.distance(from) * self.scale + beacon.beyond;
        let direct = self.bound(from);
        beacons.sort_by(|a, b| promise(a).total_cmp(&promise(b)));
        // One so far off that walking to it costs many direct trips is left out rather than flatten the bound.
        let rest = beacons.iter().skip(LINK_BEACONS).filter(|beacon| promise(beacon) < 8.0 * direct);
        self.cap = rest.map(|beacon| beacon.beyond).fold(NEVER, f64::min);
        self.beacons.extend(beacons.into_iter().take(LINK_BEACONS));
    }

    #[inline]
    pub fn bound_by(&self, beacon: &HeuristicTarget, point: DVec2) -> f64 {
        let distance = point.distance(beacon.point);
        let dear = if distance < beacon.offshore { distance } else { beacon.offshore };
        let bound = distance * self.scale + beacon.beyond + dear * beacon.surcharge;
        let bound = if bound < self.cap { bound } else { self.cap };
        if bound > 0.0 { bound } else { 0.0 }
    }

    /// The least cost from a point.
    #[inline]
    pub fn bound(&self, point: DVec2) -> f64 {
        if let [only] = &self.beacons[..] {
            return self.bound_by(only, point);
        }
        self.beacons.iter().map(|beacon| self.bound_by(beacon, point)).fold(NEVER, f64::min)
    }

    /// The beacon that promises most from a door.
    #[inline(never)]
    pub fn beacon_for(&self, (left, right): Ends) -> HeuristicTarget {
        let area = Area { min: left.min(right), max: left.max(right) };
        let promise = |beacon: &HeuristicTarget| area.distance(beacon.point) * self.scale + beacon.beyond;
        let promises = self.beacons.iter().map(|beacon| (promise(beacon), beacon));
        *promises.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(&self.beacons[0], |best| best.1)
    }
}
