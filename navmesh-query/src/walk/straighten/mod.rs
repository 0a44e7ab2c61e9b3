//! From a corridor of polygons to waypoints.

pub mod double_steps;
pub mod portals;
pub mod shortcut;
pub mod straight_line;
pub mod string_pull;
pub mod waypoints;

use glam::{DVec2, DVec3};

use super::astar::corridor::Corridor;
use crate::api::answer::Action;
use crate::api::error::Result;
use crate::context::costs::Tag;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::{NavMesh, Place, PolygonRef};

/// How a part of a path is covered, and at what price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    pub action: Action,
    pub tag: Tag,
    pub weight: f64,
}

impl Stretch {
    #[inline]
    fn walking(mesh: &NavMesh, polygon: PolygonRef) -> Self {
        let tag = mesh.tag(polygon);
        Self { action: Action::Walk, tag, weight: mesh.context.costs.walk(tag) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// On a straight line: only the labels change here.
    Passing,
    /// A bend that a shortcut may remove.
    Corner,
    /// A point that the path must visit.
    Fixed,
}

/// A waypoint on the mesh, with the stretch that leads to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PathPoint {
    point: DVec2,
    polygon: PolygonRef,
    stretch: Stretch,
    role: Role,
    /// Its position in blocks, where that is given and not read from the polygon.
    position: Option<DVec3>,
}

impl PathPoint {
    fn at(place: Place, stretch: Stretch) -> Self {
        Self {
            point: place.point,
            polygon: place.polygon,
            stretch,
            role: Role::Fixed,
            position: Some(place.position),
        }
    }
}

/// A taut path.
pub(crate) struct Route {
    marks: Vec<PathPoint>,
    /// One for each custom stretch, in order.
    hops: Vec<OffMeshLink>,
}

impl Route {
    pub fn through(mesh: &mut NavMesh, corridor: &Corridor) -> Result<Self> {
        let (mut gates, hops) = portals::of_corridor(mesh, corridor);
        mesh.context.budget.tick(gates.list.len() / 4)?;
        string_pull::tighten(&mut gates, mesh.context.rules.body.radius);
        Ok(Self { marks: shortcut::shorten(mesh, gates.marks())?, hops })
    }

    /// A route of no length.
    pub fn staying(mesh: &NavMesh, place: Place) -> Self {
        Self { marks: vec![PathPoint::at(place, Stretch::walking(mesh, place.polygon)); 2], hops: Vec::new() }
    }

    /// Appends a route that starts where this one ends.
    pub fn extend(&mut self, next: Self) {
        self.marks.extend_from_slice(&next.marks[1..]);
        self.hops.extend(next.hops);
    }

    /// The cost of a route that only walks, in units.
    pub fn walking_cost(&self) -> f64 {
        cost_of(&self.marks)
    }
}

/// The cost of some marks on the ground plan.
fn cost_of(marks: &[PathPoint]) -> f64 {
    marks.windows(2).map(|pair| pair[0].point.distance(pair[1].point) * pair[1].stretch.weight).sum()
}
