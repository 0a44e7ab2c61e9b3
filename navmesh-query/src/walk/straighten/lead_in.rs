//! The route from a position on a ladder or a wall to where the navmesh takes over.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::TraversalKind;

use super::portals::stretch_of_traversal;
use super::{PathPoint, Role, Route, Stretch};
use crate::api::answer::Action;
use crate::context::costs::{LabelSet, NEVER};
use crate::geometry::tolerances::SCALE;
use crate::navmesh::{NavMesh, Place};

impl Route {
    /// From a position, level on to the vertical line through `end`, and along that line.
    pub fn climbing(mesh: &NavMesh, from: DVec3, end: Place) -> Self {
        let tag = mesh.tag(end.polygon);
        let unit_cost = mesh.context.costs.of_move(TraversalKind::Climb, tag);
        let mut stretch = Stretch { action: Action::Climb, tag, unit_cost };
        // The climb that leaves a node towards the position has the labels of what lies between them.
        for index in mesh.inner_portals(end.polygon).range {
            let portal = mesh.inner_portal(end.polygon.slot, index);
            let rise = f64::from(mesh.polygon(portal.to).low) / SCALE - end.position.y;
            let along = stretch_of_traversal(mesh, &portal);
            if portal.traversal.kind == TraversalKind::Climb
                && rise * (from.y - end.position.y) > 0.0
                && along.unit_cost != NEVER
            {
                stretch = along;
            }
        }
        let point = |position: DVec3, stretch: Stretch| PathPoint {
            point: position.xz() * SCALE,
            polygon: end.polygon,
            stretch,
            role: Role::Fixed,
            position: Some(position),
        };
        let start = point(from, Stretch { action: Action::Walk, tag: LabelSet::PLAIN, unit_cost: 1.0 });
        let points = vec![start, point(end.position.with_y(from.y), stretch), point(end.position, stretch)];
        Self { points, links: Vec::new() }
    }
}
