//! The funnel algorithm's input: a corridor as a *channel*, the list of segments that the path has to pass.
//!
//! Each portal of the navmesh gives two funnel portals, one just inside each of its polygons, and both a little short
//! of its ends. A path through them keeps its clearance from every corner, and never runs along a polygon's border.

use glam::DVec2;
use navmesh_build::TraversalKind;
use navmesh_build::units::CLEARANCE;

use super::{PathPoint, Role, Stretch};
use crate::api::answer::Action;
use crate::context::costs::LabelSet;
use crate::geometry::xz::Line;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::portal::WorldPortal;
use crate::navmesh::step::Step;
use crate::navmesh::{NavMesh, PolygonRef};
use crate::walk::astar::corridor::Corridor;

/// A segment that the path passes. A point that it must visit is one of no width.
#[derive(Clone, Copy)]
pub(super) struct FunnelPortal {
    pub left: DVec2,
    pub right: DVec2,
    /// Where the path passes, as far as that is known.
    pub crossing: PathPoint,
    /// Whether the funnel algorithm has to leave `crossing` where it is.
    pub is_pinned: bool,
}

/// The two funnel portals of one portal of the navmesh.
pub(super) struct PortalPair {
    /// The index of the near one. The far one follows it.
    pub first: usize,
    pub portal: WorldPortal,
    pub near: Line,
    pub far: Line,
}

pub(super) struct Channel {
    /// The first and the last are the path's ends.
    pub portals: Vec<FunnelPortal>,
    pub pairs: Vec<PortalPair>,
}

impl Channel {
    pub fn of_corridor(mesh: &NavMesh, corridor: &Corridor) -> Self {
        let mut channel = Self::starting(PathPoint::walking_to(mesh, corridor.start), corridor.steps.len());
        for step in &corridor.steps {
            match step {
                Step::Portal(portal) => channel.push_portal(mesh, *portal),
                Step::Link(link) => channel.push_link(mesh, link),
            }
        }
        channel.push_point(PathPoint::walking_to(mesh, corridor.end));
        channel
    }

    /// One with room for this many portals of the navmesh.
    pub fn starting(start: PathPoint, portals: usize) -> Self {
        let mut channel =
            Self { portals: Vec::with_capacity(2 * portals + 2), pairs: Vec::with_capacity(portals) };
        channel.push_point(start);
        channel
    }

    /// The crossings at which the path bends or its stretch changes.
    pub fn path_points(&self) -> Vec<PathPoint> {
        let crossings = self.portals.iter().map(|portal| portal.crossing).enumerate();
        let needed = crossings.filter(|(index, crossing)| {
            crossing.role != Role::Passing || self.portals[index + 1].crossing.stretch != crossing.stretch
        });
        needed.map(|(_, crossing)| crossing).collect()
    }

    /// Adds a point that the path must visit.
    pub fn push_point(&mut self, crossing: PathPoint) {
        self.portals.push(FunnelPortal {
            left: crossing.point,
            right: crossing.point,
            crossing,
            is_pinned: true,
        });
    }

    /// Adds a portal out of the last polygon.
    pub fn push_portal(&mut self, mesh: &NavMesh, portal: WorldPortal) {
        let from = self.portals[self.portals.len() - 1].crossing.polygon;
        let mut push_fixed = |point, polygon, stretch| {
            self.push_point(PathPoint { point, polygon, stretch, role: Role::Fixed, position: None });
        };
        let to_climb_node = || mesh.climb_node_point(portal.to);
        match portal.traversal.kind {
            TraversalKind::Walk | TraversalKind::Mount | TraversalKind::Jump => {
                self.push_pair(mesh, from, portal)
            }
            TraversalKind::ClimbOn => {
                push_fixed(portal.foot(), from, Stretch::walking(mesh, from));
                push_fixed(to_climb_node(), portal.to, stretch_of_traversal(mesh, &portal));
            }
            TraversalKind::Climb => {
                push_fixed(to_climb_node(), portal.to, stretch_of_traversal(mesh, &portal))
            }
            TraversalKind::TakeOff => push_fixed(portal.foot(), from, Stretch::walking(mesh, from)),
            TraversalKind::ClimbOff | TraversalKind::CornerJump => {
                push_fixed(portal.foot(), portal.to, stretch_of_traversal(mesh, &portal))
            }
        }
    }

    fn push_pair(&mut self, mesh: &NavMesh, from: PolygonRef, portal: WorldPortal) {
        let inset = |line: Line, by: f64| Line {
            at: line.at + by,
            low: line.low + CLEARANCE,
            high: line.high - CLEARANCE,
            ..line
        };
        let near = inset(portal.line(), -portal.sign() * CLEARANCE);
        let far = inset(portal.far_line(), portal.sign() * CLEARANCE);
        self.pairs.push(PortalPair { first: self.portals.len(), portal, near, far });

        let before = Stretch::walking(mesh, from);
        let across = stretch_across(mesh, &portal, before);
        for (line, polygon, stretch) in [(near, from, before), (far, portal.to, across)] {
            let (left, right) = portal.ends(&line);
            let crossing = PathPoint {
                point: left.midpoint(right),
                polygon,
                stretch,
                role: Role::Passing,
                position: None,
            };
            self.portals.push(FunnelPortal { left, right, crossing, is_pinned: false });
        }
    }

    fn push_link(&mut self, mesh: &NavMesh, link: &OffMeshLink) {
        let stretch = Stretch { action: Action::Custom, tag: LabelSet::PLAIN, unit_cost: link.unit_cost };
        self.push_point(PathPoint::walking_to(mesh, link.from));
        self.push_point(PathPoint::at(link.to, stretch));
    }
}

/// The stretch from the near funnel portal of a pair to the far one, which follows the stretch `before`.
fn stretch_across(mesh: &NavMesh, portal: &WorldPortal, before: Stretch) -> Stretch {
    if portal.traversal.depth > 0 {
        return stretch_of_traversal(mesh, portal);
    }
    // The sliver between the two goes to the costlier side, so that the other side's stretch stays out of it. On a
    // path out of forbidden ground that is the side before, whatever it costs for the time being.
    let after = Stretch::walking(mesh, portal.to);
    let costs = &mesh.context.costs;
    let [cost_before, cost_after] = [before, after].map(|side| side.unit_cost / costs.aversion(side.tag));
    let is_after_costlier =
        cost_after > cost_before || cost_after == cost_before && costs.shown(before.tag) == LabelSet::PLAIN;
    // The ground before a mount goes on under the scaffolding, so its labels hold up to the step.
    let stays = costs.allows_forbidden || portal.traversal.kind == TraversalKind::Mount;
    if is_after_costlier && !stays { after } else { before }
}

/// The stretch across a portal that is more than a line.
pub(super) fn stretch_of_traversal(mesh: &NavMesh, portal: &WorldPortal) -> Stretch {
    let action = match portal.traversal.kind {
        TraversalKind::Walk | TraversalKind::Mount => Action::Walk,
        TraversalKind::Jump | TraversalKind::TakeOff | TraversalKind::CornerJump => Action::Jump,
        TraversalKind::ClimbOn | TraversalKind::Climb | TraversalKind::ClimbOff => Action::Climb,
    };
    Stretch {
        action,
        tag: mesh.loaded_cluster(portal.slot).tag(portal.traversal.labels),
        unit_cost: mesh.traversal_cost(portal.slot, portal.traversal),
    }
}
