//! From a corridor of polygons to waypoints, the counterpart of Detour's `findStraightPath`.
//!
//! 1. [`loops`] shortens the corridor, and [`tighten`] moves it off the corners that no obstacle makes.
//! 2. [`portals`] lists the segments that the path has to pass.
//! 3. [`string_pull`] pulls the path taut through them, with the funnel algorithm.
//! 4. [`shortcut`] casts rays with [`straight_line`], and so finds where the other side of an obstacle is shorter.
//! 5. In the style `natural`, [`natural`] gives the path room, and leads it round bumps.
//! 6. [`waypoints`] adds heights and labels. [`double_steps`] keeps the path off the corners of steps, and [`borderline`]
//!    off those that it would clip from an end that touches a wall.
//!
//! The first five make a [`Route`], and the last makes the `Path` that a query answers.

mod borderline;
mod double_steps;
mod lead_in;
mod loops;
pub mod natural;
mod portals;
mod shortcut;
pub mod straight_line;
mod string_pull;
mod tighten;
pub mod waypoints;

use glam::{DVec2, DVec3};

use self::portals::Channel;
use super::astar::corridor::Corridor;
use crate::api::answer::Action;
use crate::api::error::Result;
use crate::context::costs::LabelSet;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::{NavMesh, Place, PolygonRef};

/// A string-pulled path on the navmesh.
#[derive(Clone)]
pub(crate) struct Route {
    /// At least two.
    points: Vec<PathPoint>,
    /// One for each stretch whose action is [`Action::Custom`], in order.
    links: Vec<OffMeshLink>,
}

impl Route {
    pub fn through(mesh: &mut NavMesh, mut corridor: Corridor) -> Result<Self> {
        loops::cut_loops(mesh, &mut corridor);
        tighten::tighten(mesh, &mut corridor)?;
        let mut channel = Channel::of_corridor(mesh, &corridor);
        mesh.context.budget.tick(channel.portals.len() / 4)?;
        string_pull::string_pull(&mut channel, mesh.context.rules.body.radius);
        let mut points = shortcut::take_shortcuts(mesh, &channel.path_points())?;
        loops::cut_spurs(&mut points);
        Ok(Self { points, links: corridor.links() })
    }

    /// The taut route that never leaves a corridor's polygons.
    pub fn within(mesh: &NavMesh, corridor: &Corridor) -> Self {
        let mut channel = Channel::of_corridor(mesh, corridor);
        string_pull::string_pull(&mut channel, mesh.context.rules.body.radius);
        Self { points: channel.path_points(), links: corridor.links() }
    }

    /// A route of no length.
    pub fn staying(mesh: &NavMesh, place: Place) -> Self {
        Self { points: vec![PathPoint::walking_to(mesh, place); 2], links: Vec::new() }
    }

    /// Appends a route that starts where this one ends.
    pub fn extend(&mut self, next: Self) {
        self.points.extend_from_slice(&next.points[1..]);
        self.links.extend(next.links);
    }

    /// The cost of a route that only walks, in units.
    pub fn walking_cost(&self) -> f64 {
        horizontal_cost(&self.points)
    }
}

/// A point of a route, with the stretch that leads to it.
#[derive(Clone, Copy, Debug)]
struct PathPoint {
    point: DVec2,
    polygon: PolygonRef,
    stretch: Stretch,
    role: Role,
    /// Its position in blocks, where that is given and not read from the polygon.
    position: Option<DVec3>,
}

impl PathPoint {
    /// A standing place that the path must visit.
    fn at(place: Place, stretch: Stretch) -> Self {
        let Place { polygon, point, position } = place;
        Self { point, polygon, stretch, role: Role::Fixed, position: Some(position) }
    }

    /// The same, reached on foot.
    fn walking_to(mesh: &NavMesh, place: Place) -> Self {
        Self::at(place, Stretch::walking(mesh, place.polygon))
    }

    /// The cost of the stretch that leads here from `previous`, measured horizontally.
    fn cost_from(&self, previous: &Self) -> f64 {
        previous.point.distance(self.point) * self.stretch.unit_cost
    }
}

fn horizontal_cost(points: &[PathPoint]) -> f64 {
    points.windows(2).map(|pair| pair[1].cost_from(&pair[0])).sum()
}

/// Why a path has a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// It lies on a straight line, and at most the stretch changes here.
    Passing,
    /// A bend that a shortcut may remove.
    Corner,
    /// The path must visit it: an end of the path, of a link, of a climb or of a mount.
    Fixed,
}

/// How the part of a path between two points is covered.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stretch {
    action: Action,
    /// Its labels.
    tag: LabelSet,
    /// The cost of a unit of distance.
    unit_cost: f64,
}

impl Stretch {
    #[inline]
    fn walking(mesh: &NavMesh, polygon: PolygonRef) -> Self {
        let tag = mesh.tag(polygon);
        Self { action: Action::Walk, tag, unit_cost: mesh.context.costs.walk(tag) }
    }
}
