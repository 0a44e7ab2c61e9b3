//! The goal of a search: the places at which a path may end, with the heuristic that leads to them.

use std::cell::RefCell;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_build::units::CLEARANCE;
use smallvec::SmallVec;

use super::costly_region::distance_to_cheaper;
use super::heuristic::{Heuristic, HeuristicTarget};
use crate::api::error::Result;
use crate::context::costs::{Costs, NEVER};
use crate::geometry::xz::Area;
use crate::navmesh::direction::Direction;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::tuning::MAX_COSTLY_RADIUS;

/// The standing place that one of the request's targets means.
#[derive(Clone, Copy)]
pub(crate) struct GoalPlace {
    pub place: Place,
    /// An index into the request's targets.
    pub target: usize,
}

/// Nearly every goal has one.
pub(crate) type GoalPlaces = SmallVec<[GoalPlace; 1]>;

pub(crate) struct Goal {
    pub places: GoalPlaces,
    pub balls: Vec<Ball>,
    /// Makes a goal of all ground that these costs do not forbid. They learn new sets of labels as clusters are loaded.
    allowed_by: Option<Box<RefCell<Costs>>>,
    pub heuristic: Heuristic,
}

impl Goal {
    /// Any of some places and balls, for a search from `start`.
    pub fn new(mesh: &NavMesh, start: DVec2, places: GoalPlaces, balls: Vec<Ball>) -> Self {
        let mut goal = Self::on_foot(mesh, places, balls);
        if goal.is_empty() {
            goal.heuristic = Heuristic::zero(start, mesh.context.costs.least_unit_cost);
        } else {
            goal.heuristic.allow_for_links(mesh, start);
        }
        goal
    }

    /// One place, for a search from `start`.
    pub fn place(mesh: &NavMesh, start: DVec2, place: GoalPlace) -> Self {
        Self::new(mesh, start, [place].into(), Vec::new())
    }

    /// Any ground that `costs` do not forbid, for a search from `start` that runs with more lenient ones.
    pub fn allowed_ground(mesh: &NavMesh, start: DVec2, costs: Costs) -> Self {
        let allowed_by = Some(Box::new(RefCell::new(costs)));
        Self { allowed_by, ..Self::new(mesh, start, GoalPlaces::new(), Vec::new()) }
    }

    fn on_foot(mesh: &NavMesh, places: GoalPlaces, balls: Vec<Ball>) -> Self {
        let least_unit_cost = mesh.context.costs.least_unit_cost;
        let of_places = places.iter().map(|end| HeuristicTarget::new(end.place.point, 0.0));
        let of_balls =
            balls.iter().map(|ball| HeuristicTarget::new(ball.centre.xz(), -ball.radius * least_unit_cost));
        let heuristic = Heuristic::straight_line(of_places.chain(of_balls).collect(), least_unit_cost);
        Self { places, balls, allowed_by: None, heuristic }
    }

    /// The same places and balls, for a search that need take no link.
    pub fn without_links(&self) -> Self {
        let own_targets = &self.heuristic.targets[..self.places.len() + self.balls.len()];
        Self {
            places: self.places.clone(),
            balls: self.balls.clone(),
            allowed_by: None,
            heuristic: Heuristic::straight_line(own_targets.into(), self.heuristic.least_unit_cost),
        }
    }

    /// If the goal is one place on costly ground, lets the heuristic count that ground in. This may build clusters.
    pub fn sharpen_heuristic(&mut self, mesh: &mut NavMesh, start: DVec2) -> Result<()> {
        let Heuristic { targets, cap, least_unit_cost } = &mut self.heuristic;
        if let [GoalPlace { place, .. }] = self.places[..]
            && let [target] = &mut targets[..]
            && *cap == NEVER
            && mesh.unit_cost(place.polygon) > *least_unit_cost
        {
            let limit = start.distance(place.point).min(MAX_COSTLY_RADIUS);
            target.costly_radius = distance_to_cheaper(mesh, place, Direction::Backward, limit)?;
            target.surcharge = mesh.unit_cost(place.polygon) - *least_unit_cost;
        }
        Ok(())
    }

    /// Whether it has neither a place nor a ball.
    pub fn is_empty(&self) -> bool {
        self.places.is_empty() && self.balls.is_empty()
    }

    /// A lower bound on the unit cost of the ground that a path ends on.
    pub fn least_unit_cost(&self, mesh: &NavMesh) -> f64 {
        let of_places = self.places.iter().map(|end| mesh.unit_cost(end.place.polygon)).reduce(f64::min);
        of_places.filter(|_| self.balls.is_empty()).unwrap_or(self.heuristic.least_unit_cost)
    }

    /// How many ends of a trip are under water, if its path seeks air. Where the request has a cost under 1 it is 0,
    /// since a search that hurries for them would miss the cheap road.
    pub fn submerged_ends(&self, mesh: &NavMesh, start: Place) -> usize {
        let costs = &mesh.context.costs;
        if !costs.seeks_air() || costs.least_unit_cost < 1.0 {
            return 0;
        }
        let is_submerged = |place: Place| costs.aversion(mesh.tag(place.polygon)) > 1.0;
        let ends_submerged = self.balls.is_empty() && self.places.iter().all(|end| is_submerged(end.place));
        usize::from(is_submerged(start)) + usize::from(ends_submerged)
    }

    /// Whether a path might end in a cluster.
    pub fn touches_cluster(&self, mesh: &NavMesh, slot: u32) -> bool {
        let is_near = |ball: &Ball| {
            Area::of_cluster(mesh.loaded_cluster(slot).at).distance(ball.centre.xz()) <= ball.radius
        };
        self.places.iter().any(|end| end.place.polygon.slot == slot) || self.balls.iter().any(is_near)
    }

    /// Whether a path may end anywhere in a polygon. Only [`Goal::allowed_ground`] accepts any.
    #[inline]
    pub fn accepts_all_of(&self, mesh: &NavMesh, polygon: PolygonRef) -> bool {
        self.allowed_by.as_ref().is_some_and(|strict| {
            let mut strict = strict.borrow_mut();
            strict.adopt_sets(&mesh.context.costs);
            strict.walk(mesh.tag(polygon)) != NEVER && !mesh.polygon(polygon).is_climb_node()
        })
    }
}

/// Every standing place within a radius of a target, as the request's `within` accepts. In units.
#[derive(Clone, Copy)]
pub(crate) struct Ball {
    pub centre: DVec3,
    pub radius: f64,
    /// An index into the request's targets.
    pub target: usize,
}

impl Ball {
    /// The point of a polygon inside the ball that is nearest to `from`, or nearly so.
    pub fn point_in(&self, mesh: &NavMesh, polygon: PolygonRef, from: DVec2) -> Option<DVec2> {
        if mesh.polygon(polygon).is_climb_node() || mesh.least_distance(polygon, self.centre) > self.radius {
            return None;
        }
        let loaded = mesh.loaded_cluster(polygon.slot);
        // Each patch of a polygon is level, so it cuts the ball in a disc.
        let points = loaded.cluster.patches(polygon.index).filter_map(|patch| {
            let disc_radius = (self.radius.powi(2) - (f64::from(patch.y) - self.centre.y).powi(2)).sqrt();
            point_in_disc(Area::new(patch.rect, loaded.origin), self.centre.xz(), disc_radius, from)
        });
        points.min_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))
    }
}

/// The point of a rectangle inside a disc that is nearest to `from`, or nearly so. A radius of NaN gives none.
fn point_in_disc(area: Area, centre: DVec2, radius: f64, from: DVec2) -> Option<DVec2> {
    let is_inside = |point: &DVec2| point.distance(centre) <= radius;
    let innermost = Some(area.nearest_inside(centre)).filter(is_inside)?;
    let on_rim = centre + (from - centre).clamp_length_max((radius - CLEARANCE).max(0.0));
    let by_rim = area.nearest_inside(on_rim);
    [area.nearest_inside(from), by_rim].into_iter().find(is_inside).or_else(|| {
        // Where the ray from the innermost point towards `by_rim` leaves the disc.
        let offset = innermost - centre;
        let heading = (by_rim - innermost).normalize_or_zero();
        let lead = offset.dot(heading);
        let to_rim = (lead * lead + radius * radius - offset.length_squared()).max(0.0).sqrt() - lead;
        Some(innermost + heading * to_rim)
    })
}
