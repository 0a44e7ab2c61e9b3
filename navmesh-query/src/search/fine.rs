//! A* over polygons. A node carries a funnel, so costs are those of the taut path.

use std::hint::select_unpredictable;

use glam::{DVec2, DVec3};
use navmesh_build::LANES;

use super::corridor::Corridor;
use super::frontier::{Frontier, Offer};
use super::funnel::Funnel;
use super::goal::{Beacon, Goal};
use super::guide::Guide;
use super::node::{NO_NODE, Node, Via, toll};
use super::outlook::Outlook;
use super::tuning::{GUIDED_HASTE, HASTE, NARROW, OVERLAY_HASTE, ROUGHLY_SMALL};
use crate::error::Result;
use crate::mesh::{Door, DoorRef, Hop, LinkEnd, Mesh, Openings, Place, PolygonRef, START_ID};
use crate::plan::{Ends, touch};
use crate::prices::NEVER;

pub(crate) enum Outcome {
    Found(Corridor),
    Exhausted,
    /// The search has used its steps, and may be run on.
    Paused,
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

pub(crate) struct Search<'a> {
    goal: &'a Goal,
    start: Place,
    frontier: Frontier,
    hops: Vec<Hop>,
    best: Option<Arrival>,
    guide: Option<Guide>,
    /// Whether it keeps to the start's tile.
    is_confined: bool,
    haste: f64,
}

impl<'a> Search<'a> {
    pub fn new(start: Place, goal: &'a Goal) -> Self {
        let mut frontier = Frontier::new();
        let offer = Offer { via: Via::Start, polygon: start.polygon, parent: NO_NODE, id: START_ID };
        frontier.put(frontier.rival(START_ID).0, offer, 0.0);
        Self {
            goal,
            start,
            frontier,
            hops: Vec::new(),
            best: None,
            guide: None,
            is_confined: false,
            haste: HASTE,
        }
    }

    /// A search that follows a plan.
    pub fn guided(start: Place, goal: &'a Goal, guide: Guide) -> Self {
        Self { guide: Some(guide), haste: GUIDED_HASTE, ..Self::new(start, goal) }
    }

    /// A rough search inside the start's tile, without links.
    pub(super) fn confined(start: Place, goal: &'a Goal) -> Self {
        Self { is_confined: true, haste: OVERLAY_HASTE, ..Self::new(start, goal) }
    }

    /// Of the cheapest end found so far.
    pub(super) fn cost(&self) -> f64 {
        self.best.map_or(NEVER, |best| best.cost)
    }

    /// A bound under the estimate of the next node.
    pub(super) fn least(&self) -> f32 {
        self.frontier.least()
    }

    /// Expands up to `steps` nodes.
    pub fn run(&mut self, mesh: &mut Mesh, steps: usize) -> Result<Outcome> {
        for _ in 0..steps {
            if self.step(mesh)?.is_none() {
                let found = self.best.map(|arrival| self.corridor(mesh, arrival)).transpose()?;
                return Ok(found.map_or(Outcome::Exhausted, Outcome::Found));
            }
        }
        Ok(Outcome::Paused)
    }

    /// Expands a node, unless none is left that could beat the best end.
    pub(super) fn step(&mut self, mesh: &mut Mesh) -> Result<Option<&Node>> {
        let Some((offer, estimate)) = self.frontier.take() else { return Ok(None) };
        mesh.clock.tick(1)?;
        let node = self.enter(mesh, &offer);
        let index = self.frontier.close(node);
        let commits = self.guide.as_mut().is_some_and(|guide| guide.advance(mesh, &node));
        if commits {
            self.frontier.forget_offers();
        }
        self.look_for_goal(mesh, index, &node);
        if self.cost() <= estimate.into() {
            self.frontier.forget_offers();
            return Ok(None);
        }
        if !self.is_confined {
            mesh.open(node.polygon)?;
            if mesh.has_links {
                self.follow_links(mesh, index, &node)?;
            }
        }
        // Turning straight back never pays, unless the offers that it would repeat have been forgotten.
        let turns_back = commits || !matches!(node.via, Via::Open(_));
        let barred =
            if turns_back { node.polygon } else { self.frontier.closed()[node.parent as usize].polygon };
        self.follow_doors(mesh, index, &node, barred);
        Ok(self.frontier.closed().last())
    }

    /// The beacon for all doors out of a node, unless each has to choose.
    #[inline]
    fn beacon(&self, node: &Node) -> Option<Beacon> {
        self.guide.as_ref().and_then(Guide::beacon).or_else(|| match self.goal.beacons[..] {
            [_] if self.goal.cap == 0.0 => Some(Beacon { point: node.funnel.apex, beyond: 0.0 }),
            [only] => Some(only),
            _ => None,
        })
    }

    /// The funnel inside a node's polygon, for a path that leaves by a door.
    #[inline(always)]
    fn towards_door(&self, mesh: &Mesh, node: &Node, ends: Ends) -> Funnel {
        let beacon = || self.beacon(node).unwrap_or_else(|| self.goal.beacon_for(ends));
        node.inside(mesh, || touch(ends, node.funnel.apex, 1.0, beacon().point, 1.0))
    }

    #[inline]
    fn enter(&self, mesh: &Mesh, offer: &Offer) -> Node {
        let parent = || &self.frontier.closed()[offer.parent as usize];
        let mut via = offer.via;
        let funnel = match via {
            Via::Start => Funnel::at(self.start.point, 0.0, mesh.weight(offer.polygon)),
            Via::Open(door) | Via::Bend(door) | Via::Bent(door) => {
                let (ends, hints) = mesh.door_ends(door);
                // Offers are made without telling these apart.
                via = if hints.is_smooth() { Via::Open(door) } else { via };
                self.towards_door(mesh, parent(), ends).through(ends)
            }
            Via::Climb(door) => parent().after_climb(mesh, &mesh.door(door)),
            Via::Link(hop) => parent().after_hop(mesh, &self.hops[hop as usize]),
        };
        let node = Node { funnel, via, polygon: offer.polygon, parent: offer.parent };
        if let Via::Bend(at) = via
            && let (door, Some(beacon)) = (mesh.door(at), self.beacon(&node))
            && door.high - door.low <= NARROW.into()
        {
            return Node { funnel: node.after_bend(mesh, &door, beacon.point), via: Via::Bent(at), ..node };
        }
        node
    }

    #[inline]
    fn follow_doors(&mut self, mesh: &Mesh, parent: u32, node: &Node, barred: PolygonRef) {
        let beacon = self.beacon(node).filter(|_| !matches!(node.via, Via::Bend(_)));
        let origin = mesh.slot(node.polygon.slot).origin;
        let outlook = beacon.map(|beacon| Outlook::new(&node.funnel, origin, beacon, self.goal, self.haste));
        // On ground that is dearer than the bound's, the best way across a wide door is no straight line.
        let refracts = node.funnel.weight != self.goal.scale && self.goal.cap > 0.0;
        let widest = if outlook.is_none() {
            i32::MIN
        } else if refracts {
            NARROW
        } else {
            i32::MAX
        };
        let mut sides = if self.is_confined { 0 } else { mesh.polygon(node.polygon).exits() };
        let mut openings = mesh.inner_openings(node.polygon);
        loop {
            let Openings { portals, next, first_id, .. } = openings;
            let (slot, mut estimates) = (mesh.slot(next), [0.0; LANES]);
            for (lane, index) in openings.range.clone().enumerate() {
                if lane % LANES == 0
                    && let Some(outlook) = &outlook
                {
                    estimates = outlook.estimates(portals.lanes(index));
                }
                let (portal, polygon) =
                    (portals.packed(index), PolygonRef { slot: next, index: portals.target(index) });
                let hints = portal.hints();
                let is_small = hints.leads_to_small()
                    | (self.is_confined && slot.tile.polygon(polygon.index).longest_side() <= ROUGHLY_SMALL);
                let id = select_unpredictable(
                    is_small,
                    slot.first_polygon + polygon.index,
                    first_id + index as u32,
                );
                let (seat, to_beat) = self.frontier.rival(id);
                let door = openings.door(index);
                let is_known = portal.high() - portal.low() <= widest;
                let is_final =
                    is_known & (hints.is_smooth() | hints.is_alike() & mesh.rules.takes_every_fall);
                let mut estimate = estimates[lane % LANES];
                if (select_unpredictable(is_final, estimate, 0.0) >= to_beat) | (polygon == barred) {
                    continue;
                }
                let mut via = Via::Bend(door);
                if !is_final {
                    (via, estimate) = self.rate_door(mesh, node, door, is_known.then_some(estimate));
                    if estimate >= to_beat {
                        continue;
                    }
                }
                self.frontier.put(seat, Offer { via, polygon, parent, id }, estimate);
            }
            let Some(across) = mesh.seam_openings(node.polygon, sides.trailing_zeros() as u8) else { return };
            (openings, sides) = (across, sides & (sides - 1));
        }
    }

    /// The estimate through any door. `plain` is what it would be if the door were only a line.
    #[inline(never)]
    fn rate_door(&self, mesh: &Mesh, node: &Node, at: DoorRef, plain: Option<f32>) -> (Via, f32) {
        let door = mesh.door(at);
        let weight = mesh.weight(door.to);
        if weight == NEVER || mesh.way_weight(door.slot, door.way) == NEVER {
            return (Via::Start, f32::INFINITY);
        }
        if door.way.is_climb() {
            return (Via::Climb(at), self.rate_point(node.after_climb(mesh, &door)) as f32);
        }
        let near = (door.near - mesh.slot(door.slot).origin[door.way.side.axis()]) as i16;
        let is_open = door.way.is_plain()
            && weight == mesh.weight(node.polygon)
            && mesh.polygon(door.to).is_entered_at_edge(door.way.side, near);
        let spared = f64::from(door.way.depth) * self.goal.scale;
        let before =
            plain.map_or_else(|| self.rate_crossing(mesh, node, &door), |plain| f64::from(plain) - spared);
        (if is_open { Via::Open(at) } else { Via::Bend(at) }, (before + toll(mesh, &door)).max(0.0) as f32)
    }

    /// The cost up to a door, and the bound from beyond it.
    fn rate_crossing(&self, mesh: &Mesh, node: &Node, door: &Door) -> f64 {
        let ends = door.ends(&door.line());
        let beacon = self.beacon(node).unwrap_or_else(|| self.goal.beacon_for(ends));
        let (point, cost) = self.towards_door(mesh, node, ends).crossing(ends, beacon.point, self.goal.scale);
        cost + self.haste * self.goal.bound_by(&beacon, point + door.across())
    }

    /// The estimate from a funnel's apex.
    fn rate_point(&self, Funnel { apex, cost, .. }: Funnel) -> f64 {
        let beacon = self.guide.as_ref().and_then(Guide::beacon);
        cost + self.haste
            * beacon.map_or_else(|| self.goal.bound(apex), |beacon| self.goal.bound_by(&beacon, apex))
    }

    fn follow_links(&mut self, mesh: &mut Mesh, parent: u32, node: &Node) -> Result<()> {
        let here = |end: &&LinkEnd| end.place.polygon == node.polygon && end.leads(true);
        let ends: Vec<LinkEnd> = mesh.link_ends(node.polygon.slot)?.iter().filter(here).cloned().collect();
        for end in ends {
            let Some(hop) = mesh.hop(&end)? else { continue };
            let (estimate, (rival, to_beat)) =
                (self.rate_point(node.after_hop(mesh, &hop)) as f32, self.frontier.rival(end.id));
            if estimate < to_beat {
                let via = Via::Link(self.hops.len() as u32);
                self.frontier.put(
                    rival,
                    Offer { via, polygon: hop.to.polygon, parent, id: end.id },
                    estimate,
                );
                self.hops.push(hop);
            }
        }
        Ok(())
    }

    #[inline]
    fn look_for_goal(&mut self, mesh: &Mesh, index: u32, node: &Node) {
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
    pub fn towards(&self, mesh: &mut Mesh, target: DVec3, index: usize) -> Result<Corridor> {
        let mut best = (f64::INFINITY, 0, self.start.point);
        for (at, node) in (0..).zip(self.frontier.closed()) {
            if !mesh.polygon(node.polygon).is_stop() && mesh.least_distance(node.polygon, target) < best.0 {
                let (point, distance) = mesh.nearest_in(node.polygon, target);
                best = if distance < best.0 { (distance, at, point) } else { best };
            }
        }
        self.corridor(mesh, Arrival { node: best.1, cost: 0.0, point: best.2, place: None, target: index })
    }

    fn corridor(&self, mesh: &mut Mesh, arrival: Arrival) -> Result<Corridor> {
        let polygon: PolygonRef = self.frontier.closed()[arrival.node as usize].polygon;
        let end = match arrival.place {
            Some(place) => self.goal.places[place].0,
            None if (polygon, arrival.point) == (self.start.polygon, self.start.point) => self.start,
            None => mesh.place(polygon, arrival.point)?,
        };
        let steps = super::corridor::trace(mesh, self.frontier.closed(), arrival.node, &self.hops);
        Ok(Corridor { start: self.start, steps, end, target: arrival.target })
    }
}
