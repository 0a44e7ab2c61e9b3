//! A corridor as the list of intervals that the path passes.
//!
//! Each door gives two gates, one just inside each of its polygons and both a little short of its ends. A path
//! through them keeps its clearance from every corner and never runs along a border.

use glam::DVec2;
use navmesh_build::TraversalKind;
use navmesh_build::units::CLEARANCE;

use super::{PathPoint, Role, Stretch};
use crate::api::answer::Action;
use crate::context::costs::Tag;
use crate::geometry::xz::Line;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{NavMesh, PolygonRef};
use crate::walk::astar::corridor::{Corridor, Step};

#[derive(Clone, Copy)]
pub(crate) struct FunnelPortal {
    pub left: DVec2,
    pub right: DVec2,
    /// Where the path passes, once that is known.
    pub mark: PathPoint,
    /// Whether the path has to pass at the mark's point.
    pub held: bool,
}

/// The two gates of a door: `first` and the one after it.
pub(crate) struct Pair {
    pub first: usize,
    pub portal: WorldPortal,
    pub lines: [Line; 2],
}

pub(crate) struct Channel {
    pub list: Vec<FunnelPortal>,
    pub pairs: Vec<Pair>,
}

impl Channel {
    pub fn starting(start: PathPoint, portals: usize) -> Self {
        let mut gates =
            Self { list: Vec::with_capacity(2 * portals + 2), pairs: Vec::with_capacity(portals) };
        gates.push_point(start);
        gates
    }

    fn polygon(&self) -> PolygonRef {
        self.list[self.list.len() - 1].mark.polygon
    }

    pub fn push_point(&mut self, mark: PathPoint) {
        self.list.push(FunnelPortal { left: mark.point, right: mark.point, mark, held: true });
    }

    pub fn push_portal(&mut self, mesh: &NavMesh, portal: WorldPortal) {
        let from = self.polygon();
        let (before, after) = (Stretch::walking(mesh, from), Stretch::walking(mesh, portal.to));
        let across = if portal.traversal.depth > 0 {
            special(mesh, &portal)
        } else if mesh.context.costs.are_lenient {
            // What is pardoned is the dearer side, whatever it costs for the time being.
            before
        } else if after.weight > before.weight || before.tag == Tag::PLAIN && after.weight == before.weight {
            // The hair between the gates goes to the dearer side, so that the other's stretch stays out of it.
            after
        } else {
            before
        };
        let inset = |line: Line, by: f64| Line {
            at: line.at + by,
            low: line.low + CLEARANCE,
            high: line.high - CLEARANCE,
            ..line
        };
        let lines = [
            inset(portal.line(), -portal.sign() * CLEARANCE),
            inset(portal.far_line(), portal.sign() * CLEARANCE),
        ];
        self.pairs.push(Pair { first: self.list.len(), portal, lines });
        for (line, polygon, stretch) in [(lines[0], from, before), (lines[1], portal.to, across)] {
            let (left, right) = portal.ends(&line);
            let mark = PathPoint {
                point: left.midpoint(right),
                polygon,
                stretch,
                role: Role::Passing,
                position: None,
            };
            self.list.push(FunnelPortal { left, right, mark, held: false });
        }
    }

    fn push_climb(&mut self, mesh: &NavMesh, portal: WorldPortal) {
        let from = self.polygon();
        let mut push = |point, polygon, stretch| {
            self.push_point(PathPoint { point, polygon, stretch, role: Role::Fixed, position: None })
        };
        if portal.traversal.kind == TraversalKind::ClimbOn {
            push(portal.foot(), from, Stretch::walking(mesh, from));
        }
        let point = if portal.traversal.kind == TraversalKind::ClimbOff {
            portal.foot()
        } else {
            mesh.climb_node_point(portal.to)
        };
        push(point, portal.to, special(mesh, &portal));
    }

    /// The gates at which the path bends or its stretch changes.
    pub fn marks(&self) -> Vec<PathPoint> {
        let is_needed = |(index, gate): &(usize, &FunnelPortal)| {
            gate.mark.role != Role::Passing || self.list[index + 1].mark.stretch != gate.mark.stretch
        };
        self.list.iter().enumerate().filter(is_needed).map(|(_, gate)| gate.mark).collect()
    }
}

/// The stretch across a door that is more than a line.
fn special(mesh: &NavMesh, portal: &WorldPortal) -> Stretch {
    let action = match portal.traversal.kind {
        TraversalKind::Walk | TraversalKind::Mount => Action::Walk,
        TraversalKind::Jump => Action::Jump,
        TraversalKind::ClimbOn | TraversalKind::Climb | TraversalKind::ClimbOff => Action::Climb,
    };
    Stretch {
        action,
        tag: mesh.slot(portal.slot).tag(portal.traversal.labels),
        weight: mesh.traversal_cost(portal.slot, portal.traversal),
    }
}

pub(crate) fn of_corridor(mesh: &NavMesh, corridor: &Corridor) -> (Channel, Vec<OffMeshLink>) {
    let walk_to = |place| PathPoint::at(place, Stretch::walking(mesh, place.polygon));
    let (mut gates, mut hops) =
        (Channel::starting(walk_to(corridor.start), corridor.steps.len()), Vec::new());
    for step in &corridor.steps {
        match step {
            Step::Portal(portal) if portal.traversal.is_climb() => gates.push_climb(mesh, *portal),
            Step::Portal(portal) => gates.push_portal(mesh, *portal),
            Step::Link(hop) => {
                gates.push_point(walk_to(hop.from));
                gates.push_point(PathPoint::at(
                    hop.to,
                    Stretch { action: Action::Custom, tag: Tag::PLAIN, weight: hop.weight },
                ));
                hops.push((**hop).clone());
            }
        }
    }
    gates.push_point(walk_to(corridor.end));
    (gates, hops)
}
