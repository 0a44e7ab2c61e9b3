//! A node of A\*: a polygon that the search has entered, with the cost g of getting to any point in it.
//!
//! The costs of moves between polygons are here too. The hierarchy shares them.

use glam::DVec2;
use navmesh_build::units::Side;
use navmesh_build::{Labels, TraversalKind};

use super::funnel::Funnel;
use crate::context::costs::NEVER;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::portal::{PortalRef, WorldPortal};
use crate::navmesh::{NavMesh, PolygonRef};

/// Added for a jump, a mount, a climb or an off-mesh link, so that a walk of the same cost wins. In units.
pub(crate) const TIE_BREAK: f64 = 2.0;
/// Added for a step into costly harm, so that no path touches it for a gain that is only the heuristic's. In units.
const HARM_TOLL: f64 = 40.0;
/// The parent of a search's first node.
pub(crate) const NO_NODE: u32 = u32::MAX;

/// How a polygon is entered.
#[derive(Clone, Copy)]
pub(crate) enum Via {
    Start,
    /// Through a portal that is only a line on even ground. The funnel goes on through it.
    Straight(PortalRef),
    /// Through a portal in which the path may bend, since it has depth or the cost changes there. The point depends on
    /// where the path goes next, so the funnel only leads up to the portal.
    Bend(PortalRef),
    /// The same in a portal so narrow that the point was chosen at once. The funnel starts past it.
    FixedBend(PortalRef),
    /// On to, along or off a climb line. The funnel starts where that move ends.
    Climb(PortalRef),
    /// Along an off-mesh link, given as an index into the search's list of them.
    Link(u32),
    /// Only in the open set: all the parent's portals on this side, whose next cluster has not been loaded yet.
    Seam(Side),
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// Holds g.
    pub funnel: Funnel,
    pub via: Via,
    pub polygon: PolygonRef,
    /// An index into the closed set.
    pub parent: u32,
}

impl Node {
    /// g at a point of the polygon.
    pub fn cost_to(&self, mesh: &NavMesh, point: DVec2) -> f64 {
        self.funnel_inside(mesh, || point).cost_to(point)
    }

    /// The point at which the polygon is reached soonest.
    pub fn entry_point(&self, mesh: &NavMesh) -> DVec2 {
        let (Via::Straight(portal) | Via::Bend(portal)) = self.via else { return self.funnel.apex };
        let line = mesh.portal(portal).far_line();
        line.point(line.clamp(line.along(self.funnel.apex)))
    }

    /// The funnel inside the polygon, for a path that is heading for `aim`. Only a bend needs to know where that is.
    #[inline(always)]
    pub fn funnel_inside(&self, mesh: &NavMesh, aim: impl FnOnce() -> DVec2) -> Funnel {
        let Via::Bend(portal) = self.via else { return self.funnel };
        self.funnel_after_bend(mesh, &mesh.portal(portal), aim())
    }

    /// The funnel past the portal into the polygon, which is crossed where a path to `aim` is cheapest.
    #[inline(never)]
    pub fn funnel_after_bend(&self, mesh: &NavMesh, portal: &WorldPortal, aim: DVec2) -> Funnel {
        let across = portal.across();
        let unit_cost = mesh.unit_cost(self.polygon);
        let bend = self.funnel.crossing(portal.ends(&portal.line()), aim - across, unit_cost);
        Funnel::at(bend.point + across, bend.cost + crossing_cost(mesh, portal), unit_cost)
    }

    /// The funnel after a portal that is a point: a piece of a climb, or of a corner jump.
    pub fn funnel_after_climb(&self, mesh: &NavMesh, portal: &WorldPortal) -> Funnel {
        let foot = portal.foot();
        let climb_node = mesh.climb_node_point(portal.to);
        let arrive = |point: DVec2, cost_before: f64, distance: f64| {
            let cost = cost_before + distance * mesh.traversal_cost(portal.slot, portal.traversal);
            Funnel::at(point, cost + mesh.context.costs.price(portal.traversal), mesh.unit_cost(portal.to))
        };
        match portal.traversal.kind {
            TraversalKind::ClimbOn | TraversalKind::TakeOff => {
                arrive(climb_node, self.cost_to(mesh, foot) + TIE_BREAK, climb_node.distance(foot))
            }
            TraversalKind::Climb => {
                let rise = mesh.polygon(portal.to).low - mesh.polygon(self.polygon).low;
                arrive(
                    climb_node,
                    self.funnel.cost,
                    f64::from(rise).abs() + self.funnel.apex.distance(climb_node),
                )
            }
            TraversalKind::ClimbOff | TraversalKind::CornerJump => {
                arrive(foot, self.funnel.cost, self.funnel.apex.distance(foot))
            }
            TraversalKind::Walk | TraversalKind::Mount | TraversalKind::Jump => unreachable!("not a point"),
        }
    }

    /// The funnel after an off-mesh link out of the polygon.
    pub fn funnel_after_link(&self, mesh: &NavMesh, link: &OffMeshLink) -> Funnel {
        let cost = self.cost_to(mesh, link.from.point) + link.cost() + TIE_BREAK;
        Funnel::at(link.to.point, cost, mesh.unit_cost(link.to.polygon))
    }
}

/// Whether the request allows both a portal and the polygon behind it.
#[inline]
pub(crate) fn is_passable(mesh: &NavMesh, portal: &WorldPortal) -> bool {
    mesh.unit_cost(portal.to) != NEVER && mesh.traversal_cost(portal.slot, portal.traversal) != NEVER
}

/// The cost of crossing a portal at a right angle, from its near line to its far one.
#[inline]
pub(crate) fn crossing_cost(mesh: &NavMesh, portal: &WorldPortal) -> f64 {
    let WorldPortal { slot, traversal, .. } = *portal;
    let tie_break = if traversal.kind.is_walk() { 0.0 } else { TIE_BREAK };
    let is_harm = mesh.polygon(portal.to).labels.has(Labels::HAZARD.with(Labels::LAVA));
    let toll = if is_harm && mesh.unit_cost(portal.to) > 1.0 { HARM_TOLL } else { 0.0 };
    f64::from(traversal.depth) * mesh.traversal_cost(slot, traversal)
        + mesh.context.costs.price(traversal)
        + tie_break
        + toll
}
