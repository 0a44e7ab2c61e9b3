//! A polygon that a search has entered, and the cost of getting anywhere in it.

use glam::DVec2;
use navmesh_build::TraversalKind;
use navmesh_build::units::Side;

use super::funnel::Funnel;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::portal::{PortalRef, WorldPortal};
use crate::navmesh::{NavMesh, PolygonRef};

/// Added for a jump, a climb or a link, so that a walk of the same cost wins. In units.
pub(crate) const TIE_BREAK: f64 = 2.0;
pub(crate) const NO_NODE: u32 = u32::MAX;

/// How a polygon is entered.
#[derive(Clone, Copy)]
pub(crate) enum Via {
    Start,
    /// The funnel goes on through the door.
    Open(PortalRef),
    /// The path may bend in the door, at a point that depends on where it goes next. The funnel leads up to it.
    Bend(PortalRef),
    /// The same in a door so narrow that the point was chosen at once. The funnel starts past it.
    Bent(PortalRef),
    /// The funnel starts where the climb ends.
    Climb(PortalRef),
    /// An index into the search's hops.
    Link(u32),
    /// No way in, but the parent's doors on this side, which lead into a tile that has not been fetched yet.
    Border(Side),
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub funnel: Funnel,
    pub via: Via,
    pub polygon: PolygonRef,
    pub parent: u32,
}

impl Node {
    /// The funnel inside the polygon for a path that is heading for `aim`.
    #[inline(always)]
    pub fn inside(&self, mesh: &NavMesh, aim: impl FnOnce() -> DVec2) -> Funnel {
        let Via::Bend(portal) = self.via else { return self.funnel };
        self.after_bend(mesh, &mesh.portal(portal), aim())
    }

    #[inline(never)]
    pub fn after_bend(&self, mesh: &NavMesh, portal: &WorldPortal, aim: DVec2) -> Funnel {
        let (across, weight) = (portal.across(), mesh.weight(self.polygon));
        let (point, cost) = self.funnel.crossing(portal.ends(&portal.line()), aim - across, weight);
        Funnel::at(point + across, cost + toll(mesh, portal), weight)
    }

    /// The cost to a point of the polygon.
    pub fn cost_to(&self, mesh: &NavMesh, point: DVec2) -> f64 {
        self.inside(mesh, || point).cost_to(point)
    }

    /// The funnel after a climb out of the polygon.
    pub fn after_climb(&self, mesh: &NavMesh, portal: &WorldPortal) -> Funnel {
        let (foot, stop) = (portal.foot(), mesh.climb_node_point(portal.to));
        let (before, point, distance) = match portal.traversal.kind {
            TraversalKind::ClimbOn => (self.cost_to(mesh, foot) + TIE_BREAK, stop, stop.distance(foot)),
            TraversalKind::ClimbOff => (self.funnel.cost, foot, self.funnel.apex.distance(foot)),
            _ => (
                self.funnel.cost,
                stop,
                f64::from(mesh.polygon(portal.to).low - mesh.polygon(self.polygon).low).abs(),
            ),
        };
        Funnel::at(
            point,
            before + distance * mesh.traversal_cost(portal.slot, portal.traversal),
            mesh.weight(portal.to),
        )
    }

    /// The funnel after a link out of the polygon.
    pub fn after_hop(&self, mesh: &NavMesh, hop: &OffMeshLink) -> Funnel {
        Funnel::at(
            hop.to.point,
            self.cost_to(mesh, hop.from.point) + hop.cost() + TIE_BREAK,
            mesh.weight(hop.to.polygon),
        )
    }

    /// The point at which the polygon is reached soonest.
    pub fn entry(&self, mesh: &NavMesh) -> DVec2 {
        let (Via::Open(portal) | Via::Bend(portal)) = self.via else { return self.funnel.apex };
        let line = mesh.portal(portal).far_line();
        line.point(line.clamp(line.split(self.funnel.apex).1))
    }
}

/// The cost of crossing a door at a right angle.
#[inline]
pub(crate) fn toll(mesh: &NavMesh, portal: &WorldPortal) -> f64 {
    let reluctance = if portal.traversal.kind == TraversalKind::Walk { 0.0 } else { TIE_BREAK };
    f64::from(portal.traversal.depth) * mesh.traversal_cost(portal.slot, portal.traversal) + reluctance
}
