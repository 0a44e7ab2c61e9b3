//! A polygon that a search has entered, and the cost of getting anywhere in it.

use glam::DVec2;
use navmesh_build::WayKind;
use navmesh_build::units::Side;

use super::funnel::Funnel;
use crate::navmesh::off_mesh_links::Hop;
use crate::navmesh::portal::{Door, DoorRef};
use crate::navmesh::{Mesh, PolygonRef};

/// Added for a jump, a climb or a link, so that a walk of the same cost wins. In units.
pub(crate) const RELUCTANCE: f64 = 2.0;
pub(crate) const NO_NODE: u32 = u32::MAX;

/// How a polygon is entered.
#[derive(Clone, Copy)]
pub(crate) enum Via {
    Start,
    /// The funnel goes on through the door.
    Open(DoorRef),
    /// The path may bend in the door, at a point that depends on where it goes next. The funnel leads up to it.
    Bend(DoorRef),
    /// The same in a door so narrow that the point was chosen at once. The funnel starts past it.
    Bent(DoorRef),
    /// The funnel starts where the climb ends.
    Climb(DoorRef),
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
    pub fn inside(&self, mesh: &Mesh, aim: impl FnOnce() -> DVec2) -> Funnel {
        let Via::Bend(door) = self.via else { return self.funnel };
        self.after_bend(mesh, &mesh.door(door), aim())
    }

    #[inline(never)]
    pub fn after_bend(&self, mesh: &Mesh, door: &Door, aim: DVec2) -> Funnel {
        let (across, weight) = (door.across(), mesh.weight(self.polygon));
        let (point, cost) = self.funnel.crossing(door.ends(&door.line()), aim - across, weight);
        Funnel::at(point + across, cost + toll(mesh, door), weight)
    }

    /// The cost to a point of the polygon.
    pub fn cost_to(&self, mesh: &Mesh, point: DVec2) -> f64 {
        self.inside(mesh, || point).cost_to(point)
    }

    /// The funnel after a climb out of the polygon.
    pub fn after_climb(&self, mesh: &Mesh, door: &Door) -> Funnel {
        let (foot, stop) = (door.foot(), mesh.stop_point(door.to));
        let (before, point, distance) = match door.way.kind {
            WayKind::Board => (self.cost_to(mesh, foot) + RELUCTANCE, stop, stop.distance(foot)),
            WayKind::Alight => (self.funnel.cost, foot, self.funnel.apex.distance(foot)),
            _ => (
                self.funnel.cost,
                stop,
                f64::from(mesh.polygon(door.to).low - mesh.polygon(self.polygon).low).abs(),
            ),
        };
        Funnel::at(point, before + distance * mesh.way_weight(door.slot, door.way), mesh.weight(door.to))
    }

    /// The funnel after a link out of the polygon.
    pub fn after_hop(&self, mesh: &Mesh, hop: &Hop) -> Funnel {
        Funnel::at(
            hop.to.point,
            self.cost_to(mesh, hop.from.point) + hop.cost() + RELUCTANCE,
            mesh.weight(hop.to.polygon),
        )
    }

    /// The point at which the polygon is reached soonest.
    pub fn entry(&self, mesh: &Mesh) -> DVec2 {
        let (Via::Open(door) | Via::Bend(door)) = self.via else { return self.funnel.apex };
        let line = mesh.door(door).far_line();
        line.point(line.clamp(line.split(self.funnel.apex).1))
    }
}

/// The cost of crossing a door at a right angle.
#[inline]
pub(crate) fn toll(mesh: &Mesh, door: &Door) -> f64 {
    let reluctance = if door.way.kind == WayKind::Walk { 0.0 } else { RELUCTANCE };
    f64::from(door.way.depth) * mesh.way_weight(door.slot, door.way) + reluctance
}
