//! The offers that a node makes through its doors, borders and links.

use std::hint::select_unpredictable;

use glam::DVec2;
use navmesh_build::LANES;
use navmesh_build::units::Side;

use super::AStar;
use super::funnel::Funnel;
use super::heuristic::HeuristicTarget;
use super::heuristic_simd::PortalCostsX4;
use super::node::{Node, Via, toll};
use super::open_set::OpenEntry;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Area, touch};
use crate::navmesh::portal::{PortalRange, PortalRef, WorldPortal};
use crate::navmesh::{NavMesh, PolygonRef, START_ID};
use crate::walk::tuning::{NARROW, ROUGHLY_SMALL, WIDE};

/// A stretch of a door goes into the top bits of its id.
const STRETCH_SHIFT: u32 = 29;

impl AStar<'_> {
    /// Makes offers through some openings, and then through the seams on `sides`.
    #[inline(always)]
    pub(crate) fn follow_doors<'m>(
        &mut self,
        mesh: &'m NavMesh,
        parent: u32,
        node: &Node,
        barred: PolygonRef,
        mut outgoing: PortalRange<'m>,
        mut sides: u8,
    ) {
        let beacon = self.beacon(node).filter(|_| !matches!(node.via, Via::Bend(_)));
        let origin = mesh.slot(node.polygon.slot).origin;
        let outlook = beacon
            .map(|beacon| PortalCostsX4::new(&node.funnel, origin, beacon, self.goal, self.heuristic_weight));
        // On ground that costs more or less than what lies ahead, the best way across a wide door is no straight line.
        let onward = beacon.map_or(self.onward, |beacon| self.onward(node, &beacon));
        let refracts = (node.funnel.weight - onward).abs() > 0.05 * onward && self.goal.cap > 0.0;
        let small = if node.funnel.weight > 1.0 { ROUGHLY_SMALL } else { self.small };
        let widest = if outlook.is_none() {
            i32::MIN
        } else if refracts {
            NARROW
        } else {
            i32::MAX
        };
        loop {
            let PortalRange { portals, next, first_id, .. } = outgoing;
            let (slot, mut estimates) = (mesh.slot(next), [0.0; LANES]);
            for (lane, index) in outgoing.range.clone().enumerate() {
                if lane % LANES == 0
                    && let Some(outlook) = &outlook
                {
                    estimates = outlook.estimates(portals.lanes(index));
                }
                let (portal, polygon) =
                    (portals.packed(index), PolygonRef { slot: next, index: portals.target(index) });
                let hints = portal.hints();
                let is_small = hints.leads_to_small()
                    | (small == i16::MAX
                        || small > 0 && slot.tile.polygon(polygon.index).longest_side() <= small);
                let mut id = select_unpredictable(
                    is_small,
                    slot.first_polygon + polygon.index,
                    first_id + index as u32,
                );
                let (portal, width) = (outgoing.portal(index), portal.high() - portal.low());
                let is_known = width <= widest;
                if !is_known && !is_small && width > WIDE {
                    id ^= self.stretch_of(mesh, node, portal) << STRETCH_SHIFT;
                }
                let (seat, to_beat) = self.frontier.rival(id);
                let is_final =
                    is_known & (hints.is_smooth() | hints.is_alike() & mesh.context.rules.takes_every_fall);
                let mut estimate = estimates[lane % LANES];
                if (select_unpredictable(is_final, estimate, 0.0) >= to_beat) | (polygon == barred) {
                    continue;
                }
                let mut via = Via::Bend(portal);
                if !is_final {
                    (via, estimate) = self.rate_door(mesh, node, portal, is_known.then_some(estimate));
                    if estimate >= to_beat {
                        continue;
                    }
                }
                self.frontier.put(seat, OpenEntry { via, polygon, parent, id }, estimate);
            }
            let Some(across) = mesh.seam_portals(node.polygon, sides.trailing_zeros() as u8) else { return };
            (outgoing, sides) = (across, sides & (sides - 1));
        }
    }

    /// The estimate through any door. `plain` is what it would be if the door were only a line.
    #[inline(never)]
    fn rate_door(&self, mesh: &NavMesh, node: &Node, at: PortalRef, plain: Option<f32>) -> (Via, f32) {
        let portal = mesh.portal(at);
        let weight = mesh.weight(portal.to);
        if weight == NEVER || mesh.traversal_cost(portal.slot, portal.traversal) == NEVER {
            return (Via::Start, f32::INFINITY);
        }
        if portal.traversal.is_climb() {
            return (Via::Climb(at), self.rate_point(node, node.after_climb(mesh, &portal)) as f32);
        }
        let near = (portal.near - mesh.slot(portal.slot).origin[portal.traversal.side.axis()]) as i16;
        let is_open = portal.traversal.is_plain()
            && weight == mesh.weight(node.polygon)
            && mesh.polygon(portal.to).is_entered_at_edge(portal.traversal.side, near);
        let spared = f64::from(portal.traversal.depth) * self.goal.scale;
        let before =
            plain.map_or_else(|| self.rate_crossing(mesh, node, &portal), |plain| f64::from(plain) - spared);
        (if is_open { Via::Open(at) } else { Via::Bend(at) }, (before + toll(mesh, &portal)).max(0.0) as f32)
    }

    /// The cost up to a door, and the bound from beyond it.
    fn rate_crossing(&self, mesh: &NavMesh, node: &Node, portal: &WorldPortal) -> f64 {
        let (beacon, point, cost) = self.crossing(mesh, node, portal);
        cost + self.heuristic_weight * self.goal.bound_by(&beacon, point + portal.across())
    }

    /// The beacon beyond a door, where the path to it crosses the door, and the cost up to there.
    #[inline(always)]
    fn crossing(&self, mesh: &NavMesh, node: &Node, portal: &WorldPortal) -> (HeuristicTarget, DVec2, f64) {
        let ends = portal.ends(&portal.line());
        let beacon = self.beacon(node).unwrap_or_else(|| self.goal.beacon_for(ends));
        let funnel = self.towards_door(mesh, node, ends);
        let (point, cost) = funnel.crossing(ends, beacon.point, self.onward(node, &beacon));
        (beacon, point, cost)
    }

    /// Which stretch of a wide door the path crosses, from 1 up. Where the bound is blunt, the first to come to one end
    /// of such a door says little about the best way to its other end, so each stretch is entered on its own.
    #[cold]
    fn stretch_of(&self, mesh: &NavMesh, node: &Node, at: PortalRef) -> u32 {
        let portal = mesh.portal(at);
        if portal.traversal.is_climb() {
            return 0;
        }
        let along = portal.line().split(self.crossing(mesh, node, &portal).1).1 - portal.low;
        1 + (along / f64::from(WIDE)) as u32
    }

    /// The estimate from a funnel's apex.
    fn rate_point(&self, node: &Node, Funnel { apex, cost, .. }: Funnel) -> f64 {
        let beacon = self.beacon(node);
        cost + self.heuristic_weight
            * beacon.map_or_else(|| self.goal.bound(apex), |beacon| self.goal.bound_by(&beacon, apex))
    }

    pub(crate) fn follow_links(&mut self, mesh: &mut NavMesh, parent: u32, node: &Node) -> Result<()> {
        for end in mesh.links_from(node.polygon)? {
            let Some(hop) = mesh.hop(&end)? else { continue };
            let (estimate, (rival, to_beat)) =
                (self.rate_point(node, node.after_hop(mesh, &hop)) as f32, self.frontier.rival(end.id));
            if estimate < to_beat {
                let via = Via::Link(self.hops.len() as u32);
                self.frontier.put(
                    rival,
                    OpenEntry { via, polygon: hop.to.polygon, parent, id: end.id },
                    estimate,
                );
                self.hops.push(hop);
            }
        }
        Ok(())
    }

    /// Joins the sides whose tiles are at hand, and gives them. The others wait until a path may go that way:
    /// after an edit, fetching a tile means building it.
    #[inline(never)]
    pub(crate) fn open_borders(
        &mut self,
        mesh: &mut NavMesh,
        parent: u32,
        node: &Node,
        mut sides: u8,
    ) -> Result<u8> {
        for side in Side::ALL {
            if sides & side.bit() != 0 && !mesh.has_neighbour(node.polygon.slot, side) {
                sides &= !side.bit();
                let offer = OpenEntry { via: Via::Border(side), polygon: node.polygon, parent, id: START_ID };
                self.frontier.put_unrivalled(offer, self.rate_border(mesh, node, side) as f32);
            }
        }
        mesh.join(node.polygon.slot, sides).map(|()| sides)
    }

    /// A bound under the estimates of the doors on one side. A jump or a climb may start a block inside it.
    fn rate_border(&self, mesh: &NavMesh, node: &Node, side: Side) -> f64 {
        let Area { min, max } = mesh.area(node.polygon).side(side);
        let (apex, beacon) =
            (node.funnel.apex, self.beacon(node).unwrap_or_else(|| self.goal.beacon_for((min, max))));
        let point = touch((min, max), apex, 1.0, beacon.point, 1.0);
        let walked = (apex.distance(point) - 2.0 * SCALE).max(0.0) * self.goal.scale;
        node.funnel.cost + walked + self.heuristic_weight * self.goal.bound_by(&beacon, point)
    }

    #[inline(never)]
    pub(crate) fn cross_border(
        &mut self,
        mesh: &mut NavMesh,
        parent: u32,
        side: Side,
        estimate: f32,
    ) -> Result<Option<&Node>> {
        if self.cost() <= estimate.into() {
            self.frontier.forget_offers();
            return Ok(None);
        }
        let node = self.frontier.closed()[parent as usize];
        mesh.join(node.polygon.slot, side.bit())?;
        if let Some(outgoing) = mesh.seam_portals(node.polygon, side as u8) {
            self.follow_doors(mesh, parent, &node, node.polygon, outgoing, 0);
        }
        Ok(self.frontier.closed().get(parent as usize))
    }
}
