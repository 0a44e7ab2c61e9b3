//! A\*'s successors: the polygons that a node leads to, through portals and along off-mesh links, and the f of each.
//!
//! f is g up to the point where the path would cross the portal, plus the cost of crossing, plus the weighted
//! heuristic from the far side.

use std::hint::select_unpredictable;

use glam::DVec2;
use navmesh_build::LANES;
use navmesh_build::units::Side;

use super::funnel::{Funnel, Reached};
use super::heuristic::HeuristicTarget;
use super::heuristic_simd::PortalCostsX4;
use super::node::{Node, Via, crossing_cost, is_passable};
use super::open_set::{Lookup, OpenEntry};
use super::{AStar, Scope};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Area, Ends, cheapest_crossing};
use crate::navmesh::portal::{PortalRange, PortalRef, WorldPortal};
use crate::navmesh::{NavMesh, PolygonRef, START_ID};
use crate::walk::tuning::NARROW_PORTAL;

/// A path is taken to go straight on where the unit cost changes by no more than this share.
const NEGLIGIBLE_COST_CHANGE: f64 = 0.05;
/// How much shorter than by way of a polygon's side a walk may be, since a jump or a climb can start a block inside it.
const SIDE_SLACK: f64 = 2.0 * SCALE;

/// Where a path would cross a portal, and what the heuristic measures to from there.
struct Crossing {
    at: Reached,
    target: HeuristicTarget,
}

impl AStar<'_> {
    /// Opens every successor of the closed node at `parent`, but for those in the polygon `barred`.
    #[inline(always)]
    pub(super) fn expand(
        &mut self,
        mesh: &mut NavMesh,
        parent: u32,
        node: &Node,
        barred: PolygonRef,
    ) -> Result<()> {
        let mut seams = 0;
        if self.scope == Scope::World {
            let exits = mesh.polygon(node.polygon).exits();
            if exits != 0 {
                seams = self.join_or_defer_seams(mesh, parent, node, exits)?;
            }
            if mesh.has_links {
                self.expand_links(mesh, parent, node)?;
            }
        }
        self.expand_portals(mesh, parent, node, barred, mesh.inner_portals(node.polygon), seams);
        Ok(())
    }

    /// Opens the successors behind `outgoing`, and then those across the sides whose bits are in `seams`.
    ///
    /// This is the hottest loop of a query. Most portals are rated four at a time, and are dropped or pushed without
    /// being unpacked. `|` and `&` stand for `||` and `&&` wherever a branch could not be predicted.
    #[inline(always)]
    fn expand_portals<'m>(
        &mut self,
        mesh: &'m NavMesh,
        parent: u32,
        node: &Node,
        barred: PolygonRef,
        mut outgoing: PortalRange<'m>,
        mut seams: u8,
    ) {
        // The vectors need one target and one funnel for all portals.
        let target = self.shared_target(node).filter(|_| !matches!(node.via, Via::Bend(_)));
        let origin = mesh.loaded_cluster(node.polygon.slot).origin;
        let vectors = target.map(|target| {
            PortalCostsX4::new(&node.funnel, origin, target, &self.goal.heuristic, self.heuristic_weight)
        });
        let widest_for_vectors =
            target.map_or(i32::MIN, |target| self.widest_straight_crossing(node, &target));
        let merges_all = self.merges_nodes && node.funnel.unit_cost > 1.0;
        loop {
            let PortalRange { portals, next, first_id, .. } = outgoing;
            let next_cluster = mesh.loaded_cluster(next);
            let mut lanes = [0.0; LANES];
            for (lane, index) in outgoing.range.clone().enumerate() {
                if lane % LANES == 0
                    && let Some(vectors) = &vectors
                {
                    lanes = vectors.f_through(portals.lanes(index));
                }
                let packed = portals.packed(index);
                let hints = packed.hints();
                let width = packed.high() - packed.low();
                let portal = outgoing.portal(index);
                let polygon = PolygonRef { slot: next, index: portals.target(index) };
                let is_lane_valid = width <= widest_for_vectors;

                // Which node this is: the polygon's or the portal's.
                let is_merged = merges_all | self.merges_nodes & hints.leads_to_small();
                let polygon_id = next_cluster.first_polygon + polygon.index;
                let id = select_unpredictable(is_merged, polygon_id, first_id + index as u32);

                // Its f, and whether that beats the best so far.
                let Lookup { bucket, best_f } = self.sets.open.look_up(id);
                let is_lane_final = is_lane_valid
                    & (hints.is_smooth() | hints.is_alike() & mesh.context.rules.takes_every_fall);
                let mut f = lanes[lane % LANES];
                if (select_unpredictable(is_lane_final, f, 0.0) >= best_f) | (polygon == barred) {
                    continue;
                }
                let mut via = Via::Bend(portal);
                if !is_lane_final {
                    let Some(rated) = self.rate_portal(mesh, node, portal, is_lane_valid.then_some(f)) else {
                        continue;
                    };
                    (via, f) = rated;
                    if f >= best_f {
                        continue;
                    }
                }
                self.sets.open.push(bucket, OpenEntry { via, polygon, parent, id }, f);
            }
            let Some(across) = mesh.seam_portals(node.polygon, seams.trailing_zeros() as u8) else { return };
            outgoing = across;
            seams &= seams - 1;
        }
    }

    /// The widest portal that a path to `target` may be taken to cross in a straight line. Where this ground costs
    /// more or less than what lies ahead, the cheapest path refracts.
    #[inline(always)]
    fn widest_straight_crossing(&self, node: &Node, target: &HeuristicTarget) -> i32 {
        let ahead = self.unit_cost_towards(node, target);
        let refracts = (node.funnel.unit_cost - ahead).abs() > NEGLIGIBLE_COST_CHANGE * ahead
            && !self.goal.heuristic.is_zero();
        if refracts { NARROW_PORTAL } else { i32::MAX }
    }

    /// The slow path: how any portal is crossed and the f through it, or `None` if it is forbidden. `f_as_line` is
    /// what f would be if the portal had no depth, where the vectors know that.
    #[inline(never)]
    fn rate_portal(
        &self,
        mesh: &NavMesh,
        node: &Node,
        at: PortalRef,
        f_as_line: Option<f32>,
    ) -> Option<(Via, f32)> {
        let portal = mesh.portal(at);
        if !is_passable(mesh, &portal) {
            return None;
        }
        let traversal = portal.traversal;
        if traversal.is_point() {
            return Some((
                Via::Climb(at),
                self.f_at_apex(node, node.funnel_after_climb(mesh, &portal)) as f32,
            ));
        }
        let near_in_cluster =
            (portal.near - mesh.loaded_cluster(portal.slot).origin[traversal.side.axis()]) as i16;
        let goes_straight = traversal.is_plain()
            && mesh.unit_cost(portal.to) == mesh.unit_cost(node.polygon)
            && mesh.polygon(portal.to).is_entered_at_edge(traversal.side, near_in_cluster);
        let f_without_depth = match f_as_line {
            Some(f) => f64::from(f) - f64::from(traversal.depth) * self.goal.heuristic.least_unit_cost,
            None => {
                let Crossing { at, target } = self.crossing(mesh, node, &portal);
                at.cost + self.weighted_h(&target, at.point + portal.across())
            }
        };
        let via = if goes_straight { Via::Straight(at) } else { Via::Bend(at) };
        Some((via, (f_without_depth + crossing_cost(mesh, &portal)).max(0.0) as f32))
    }

    #[inline(always)]
    fn crossing(&self, mesh: &NavMesh, node: &Node, portal: &WorldPortal) -> Crossing {
        let ends = portal.ends(&portal.line());
        let target = self.target_beyond(node, ends);
        let funnel = self.funnel_towards(mesh, node, ends);
        Crossing { at: funnel.crossing(ends, target.point, self.unit_cost_towards(node, &target)), target }
    }

    fn expand_links(&mut self, mesh: &mut NavMesh, parent: u32, node: &Node) -> Result<()> {
        for end in mesh.links_from(node.polygon)? {
            let Some(link) = mesh.link_from(&end)? else { continue };
            let f = self.f_at_apex(node, node.funnel_after_link(mesh, &link)) as f32;
            let Lookup { bucket, best_f } = self.sets.open.look_up(end.id);
            if f < best_f {
                let via = Via::Link(self.links.len() as u32);
                self.sets.open.push(
                    bucket,
                    OpenEntry { via, polygon: link.to.polygon, parent, id: end.id },
                    f,
                );
                self.links.push(link);
            }
        }
        Ok(())
    }

    /// Joins the seams on those of `sides` whose clusters are loaded, and gives their bits. Each other side goes into the
    /// open set as a whole, until a path may go there: after an edit, loading a cluster means building it.
    #[inline(never)]
    fn join_or_defer_seams(
        &mut self,
        mesh: &mut NavMesh,
        parent: u32,
        node: &Node,
        mut sides: u8,
    ) -> Result<u8> {
        for side in Side::ALL {
            if sides & side.bit() != 0 && !mesh.has_neighbour(node.polygon.slot, side) {
                sides &= !side.bit();
                let entry = OpenEntry { via: Via::Seam(side), polygon: node.polygon, parent, id: START_ID };
                self.sets.open.push_without_id(entry, self.least_f_across(mesh, node, side) as f32);
            }
        }
        mesh.join(node.polygon.slot, sides).map(|()| sides)
    }

    /// A lower bound on the f of the portals on one side of a node's polygon.
    fn least_f_across(&self, mesh: &NavMesh, node: &Node, side: Side) -> f64 {
        let Area { min, max } = mesh.area(node.polygon).side(side);
        let apex = node.funnel.apex;
        let target = self.target_beyond(node, (min, max));
        let point = cheapest_crossing((min, max), apex, 1.0, target.point, 1.0);
        let to_side = (apex.distance(point) - SIDE_SLACK).max(0.0) * self.goal.heuristic.least_unit_cost;
        node.funnel.cost + to_side + self.weighted_h(&target, point)
    }

    /// [`AStar::step`] for a seam that was deferred: loads the cluster behind it, and opens the successors there.
    #[inline(never)]
    pub(super) fn expand_deferred_seam(
        &mut self,
        mesh: &mut NavMesh,
        parent: u32,
        side: Side,
        f: f32,
    ) -> Result<Option<&Node>> {
        if self.best_cost() <= f.into() {
            self.sets.open.clear();
            return Ok(None);
        }
        let node = self.sets.closed[parent as usize];
        mesh.join(node.polygon.slot, side.bit())?;
        if let Some(outgoing) = mesh.seam_portals(node.polygon, side as u8) {
            self.expand_portals(mesh, parent, &node, node.polygon, outgoing, 0);
        }
        Ok(self.sets.closed.get(parent as usize))
    }
}

/// The heuristic as this search applies it, with its weight.
impl AStar<'_> {
    #[inline]
    fn weighted_h(&self, target: &HeuristicTarget, point: DVec2) -> f64 {
        self.heuristic_weight * self.goal.heuristic.estimate_via(target, point)
    }

    /// f at the apex of a funnel that follows `node`.
    fn f_at_apex(&self, node: &Node, Funnel { apex, cost: g, .. }: Funnel) -> f64 {
        g + match self.shared_target(node) {
            Some(target) => self.weighted_h(&target, apex),
            None => self.heuristic_weight * self.goal.heuristic.estimate(apex),
        }
    }

    /// The target for all portals out of a node, unless there are several and each portal has to choose.
    #[inline]
    pub(super) fn shared_target(&self, node: &Node) -> Option<HeuristicTarget> {
        let heuristic = &self.goal.heuristic;
        match heuristic.targets[..] {
            // With nothing to head for, a portal is crossed where it is nearest.
            [_] if heuristic.is_zero() => Some(HeuristicTarget::new(node.funnel.apex, 0.0)),
            [only] => Some(HeuristicTarget { surcharge: self.surcharge, ..only }),
            _ => None,
        }
    }

    /// The target for the portal out of a node that has these ends.
    #[inline(always)]
    pub(super) fn target_beyond(&self, node: &Node, ends: Ends) -> HeuristicTarget {
        self.shared_target(node).unwrap_or_else(|| self.goal.heuristic.best_target(ends))
    }

    /// What a unit of distance is taken to cost between a node and a target.
    #[inline]
    fn unit_cost_towards(&self, node: &Node, target: &HeuristicTarget) -> f64 {
        if node.funnel.apex.distance_squared(target.point) < target.costly_radius * target.costly_radius {
            self.unit_cost_ahead * (1.0 + target.surcharge / self.goal.heuristic.least_unit_cost)
        } else {
            self.unit_cost_ahead
        }
    }
}
