//! A* over polygons. A node carries a funnel, so costs are those of the taut path.

pub mod corridor;
pub mod costly_region;
pub mod expand;
pub mod funnel;
pub mod heuristic;
pub mod heuristic_simd;
pub mod node;
pub mod open_set;

use glam::{DVec2, DVec3};

use self::corridor::Corridor;
use self::funnel::Funnel;
use self::heuristic::{Goal, HeuristicTarget};
use self::node::{NO_NODE, Node, Via};
use self::open_set::{Frontier, OpenEntry};
use super::hierarchy::refine::Refiner;
use super::tuning::{
    GUIDED_HASTE, HASTE, NARROW, OVERLAY_HASTE, PRICED_GUIDED_HASTE, PRICED_HASTE, ROUGHLY_SMALL,
};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::xz::{Ends, touch};
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::{NavMesh, Place, PolygonRef, START_ID};

pub(crate) enum Outcome {
    Found(Corridor),
    Exhausted,
    /// The search has used its steps, and may be run on.
    Paused,
}

impl Outcome {
    pub fn is_paused(&self) -> bool {
        matches!(self, Self::Paused)
    }
}

/// The cheapest end found so far.
#[derive(Clone, Copy)]
struct Arrival {
    node: u32,
    cost: f64,
    point: DVec2,
    /// An index into the goal's places, if it is one.
    place: Option<usize>,
    target: usize,
}

pub(crate) struct AStar<'a> {
    goal: &'a Goal,
    start: Place,
    frontier: Frontier,
    hops: Vec<OffMeshLink>,
    best: Option<Arrival>,
    guide: Option<Refiner>,
    /// Whether it keeps to the start's tile.
    is_confined: bool,
    /// The longest side of a polygon that it enters only once, besides those that every search does.
    small: i16,
    heuristic_weight: f64,
    /// What a unit of distance ahead is taken to cost.
    onward: f64,
    /// The part of the goal's surcharge that `heuristic_weight` does not stand for.
    surcharge: f64,
}

impl<'a> AStar<'a> {
    pub fn new(start: Place, goal: &'a Goal) -> Self {
        let mut frontier = Frontier::new();
        let offer = OpenEntry { via: Via::Start, polygon: start.polygon, parent: NO_NODE, id: START_ID };
        frontier.put(frontier.rival(START_ID).0, offer, 0.0);
        Self {
            goal,
            start,
            frontier,
            hops: Vec::new(),
            best: None,
            guide: None,
            is_confined: false,
            small: 0,
            heuristic_weight: HASTE,
            onward: goal.scale,
            surcharge: goal.beacons[0].surcharge,
        }
    }

    /// A search that follows a plan.
    pub fn guided(mesh: &NavMesh, start: Place, goal: &'a Goal, guide: Refiner) -> Self {
        let small = if mesh.context.costs.are_uneven { ROUGHLY_SMALL } else { i16::MAX };
        let mut search = Self { guide: Some(guide), small, ..Self::new(start, goal) };
        search.take_aim(mesh);
        search
    }

    /// One without a plan. Between two places on dear ground, it goes half of the way to taking all ground for dear.
    pub fn between(mesh: &NavMesh, start: Place, goal: &'a Goal) -> Self {
        let (mut search, weight) =
            (Self::new(start, goal), mesh.weight(start.polygon).min(goal.least_weight(mesh)));
        search
            .expect(if mesh.context.costs.are_uneven { PRICED_HASTE } else { HASTE }, weight.max(1.0).sqrt());
        search
    }

    fn take_aim(&mut self, mesh: &NavMesh) {
        let heuristic_weight = if mesh.context.costs.are_uneven { PRICED_GUIDED_HASTE } else { GUIDED_HASTE };
        self.expect(heuristic_weight, self.guide.as_ref().map_or(1.0, Refiner::dearness));
    }

    /// Takes the ground ahead for this many times dearer than the cheapest.
    pub(crate) fn expect(&mut self, heuristic_weight: f64, dearness: f64) {
        (self.heuristic_weight, self.onward) = (heuristic_weight * dearness, self.goal.scale * dearness);
        self.surcharge =
            ((self.goal.scale + self.goal.beacons[0].surcharge) / dearness - self.goal.scale).max(0.0);
    }

    /// A rough search inside the start's tile, without links.
    pub(crate) fn confined(start: Place, goal: &'a Goal) -> Self {
        Self {
            is_confined: true,
            small: ROUGHLY_SMALL,
            heuristic_weight: OVERLAY_HASTE,
            ..Self::new(start, goal)
        }
    }

    /// Of the cheapest end found so far.
    pub(crate) fn cost(&self) -> f64 {
        self.best.map_or(NEVER, |best| best.cost)
    }

    /// A bound under the estimate of the next node.
    pub(crate) fn least(&self) -> f32 {
        self.frontier.least()
    }

    /// Expands up to `steps` nodes.
    pub fn run(&mut self, mesh: &mut NavMesh, steps: usize) -> Result<Outcome> {
        for _ in 0..steps {
            if self.step(mesh)?.is_none() {
                let found = self.best.map(|arrival| self.corridor(mesh, arrival)).transpose()?;
                return Ok(found.map_or(Outcome::Exhausted, Outcome::Found));
            }
        }
        Ok(Outcome::Paused)
    }

    /// Expands a node, unless none is left that could beat the best end.
    pub(crate) fn step(&mut self, mesh: &mut NavMesh) -> Result<Option<&Node>> {
        let Some((offer, estimate)) = self.frontier.take() else { return Ok(None) };
        mesh.context.budget.tick(1)?;
        if let Via::Border(side) = offer.via {
            return self.cross_border(mesh, offer.parent, side, estimate);
        }
        let node = self.enter(mesh, &offer);
        let index = self.frontier.close(node);
        let commits = self.guide.as_mut().is_some_and(|guide| guide.advance(mesh, &node));
        if commits {
            self.take_aim(mesh);
            self.frontier.forget_offers();
        }
        self.look_for_goal(mesh, index, &node);
        if self.cost() <= estimate.into() {
            self.frontier.forget_offers();
            return Ok(None);
        }
        let mut sides = 0;
        if !self.is_confined {
            let exits = mesh.polygon(node.polygon).exits();
            sides = if exits == 0 { 0 } else { self.open_borders(mesh, index, &node, exits)? };
            if mesh.has_links {
                self.follow_links(mesh, index, &node)?;
            }
        }
        // Turning straight back never pays, unless the offers that it would repeat have been forgotten.
        let turns_back = commits || !matches!(node.via, Via::Open(_));
        let barred =
            if turns_back { node.polygon } else { self.frontier.closed()[node.parent as usize].polygon };
        self.follow_doors(mesh, index, &node, barred, mesh.inner_portals(node.polygon), sides);
        Ok(self.frontier.closed().last())
    }

    /// The beacon for all doors out of a node, unless each has to choose.
    #[inline]
    fn beacon(&self, node: &Node) -> Option<HeuristicTarget> {
        self.guide.as_ref().and_then(Refiner::beacon).or_else(|| match self.goal.beacons[..] {
            [_] if self.goal.cap == 0.0 => Some(HeuristicTarget::new(node.funnel.apex, 0.0)),
            [only] => Some(HeuristicTarget { surcharge: self.surcharge, ..only }),
            _ => None,
        })
    }

    /// What a unit of distance is taken to cost on the way from a node to a beacon.
    #[inline]
    fn onward(&self, node: &Node, beacon: &HeuristicTarget) -> f64 {
        let is_offshore = node.funnel.apex.distance_squared(beacon.point) < beacon.offshore * beacon.offshore;
        if is_offshore { self.onward * (1.0 + beacon.surcharge / self.goal.scale) } else { self.onward }
    }

    /// The funnel inside a node's polygon, for a path that leaves by a door.
    #[inline(always)]
    fn towards_door(&self, mesh: &NavMesh, node: &Node, ends: Ends) -> Funnel {
        let beacon = || self.beacon(node).unwrap_or_else(|| self.goal.beacon_for(ends));
        node.inside(mesh, || touch(ends, node.funnel.apex, 1.0, beacon().point, 1.0))
    }

    #[inline]
    fn enter(&self, mesh: &NavMesh, offer: &OpenEntry) -> Node {
        let parent = || &self.frontier.closed()[offer.parent as usize];
        let mut via = offer.via;
        let funnel = match via {
            Via::Start | Via::Border(_) => Funnel::at(self.start.point, 0.0, mesh.weight(offer.polygon)),
            Via::Open(portal) | Via::Bend(portal) | Via::Bent(portal) => {
                let (ends, hints) = mesh.portal_ends(portal);
                // Offers are made without telling these apart.
                via = if hints.is_smooth() { Via::Open(portal) } else { via };
                self.towards_door(mesh, parent(), ends).through(ends)
            }
            Via::Climb(portal) => parent().after_climb(mesh, &mesh.portal(portal)),
            Via::Link(hop) => parent().after_hop(mesh, &self.hops[hop as usize]),
        };
        let node = Node { funnel, via, polygon: offer.polygon, parent: offer.parent };
        if let Via::Bend(at) = via
            && let (portal, Some(beacon)) = (mesh.portal(at), self.beacon(&node))
            && portal.high - portal.low <= NARROW.into()
        {
            return Node { funnel: node.after_bend(mesh, &portal, beacon.point), via: Via::Bent(at), ..node };
        }
        node
    }

    #[inline]
    fn look_for_goal(&mut self, mesh: &NavMesh, index: u32, node: &Node) {
        let mut consider = |point: DVec2, place: Option<usize>, target: usize| {
            let cost = node.cost_to(mesh, point);
            if self.best.is_none_or(|best| cost < best.cost) {
                self.best = Some(Arrival { node: index, cost, point, place, target });
            }
        };
        for (at, (place, target)) in self.goal.places.iter().enumerate() {
            if place.polygon == node.polygon {
                consider(place.point, Some(at), *target);
            }
        }
        for ball in &self.goal.balls {
            if let Some(point) = ball.point_in(mesh, node.polygon, node.funnel.apex) {
                consider(point, None, ball.target);
            }
        }
        if self.goal.allows(mesh, node.polygon) {
            consider(mesh.area(node.polygon).nearest_inside(node.entry(mesh)), None, 0);
        }
    }

    /// The corridor to the place, among the polygons reached, that is nearest to a target given in units.
    pub fn towards(&self, mesh: &mut NavMesh, target: DVec3, index: usize) -> Result<Corridor> {
        let mut best = (f64::INFINITY, 0, self.start.point);
        for (at, node) in (0..).zip(self.frontier.closed()) {
            if !mesh.polygon(node.polygon).is_climb_node()
                && mesh.least_distance(node.polygon, target) < best.0
            {
                let (point, distance) = mesh.nearest_in(node.polygon, target);
                best = if distance < best.0 { (distance, at, point) } else { best };
            }
        }
        self.corridor(mesh, Arrival { node: best.1, cost: 0.0, point: best.2, place: None, target: index })
    }

    fn corridor(&self, mesh: &mut NavMesh, arrival: Arrival) -> Result<Corridor> {
        let polygon: PolygonRef = self.frontier.closed()[arrival.node as usize].polygon;
        let end = match arrival.place {
            Some(place) => self.goal.places[place].0,
            None if (polygon, arrival.point) == (self.start.polygon, self.start.point) => self.start,
            None => mesh.place(polygon, arrival.point)?,
        };
        let steps = corridor::trace(mesh, self.frontier.closed(), arrival.node, &self.hops);
        Ok(Corridor { start: self.start, steps, end, target: arrival.target })
    }
}
