//! The navmesh as shapes to draw: see [`Pathfinder::outline`](crate::Pathfinder::outline).
//!
//! How the floor is cut into rectangles may change in any release. Lengths are in blocks.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use navmesh_build::TraversalKind;
use navmesh_world::internal::TileCoord;

use crate::api::error::Result;
use crate::context::costs::{LabelSet, NEVER};
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;
use crate::navmesh::direction::Direction;
use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{NavMesh, PolygonRef};

/// What one tile holds for one body.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// The kinds of ground that the floors have.
    pub surfaces: Vec<Surface>,
    /// Where the body stands.
    pub floors: Vec<Floor>,
    /// The moves that start in the tile, other than walks.
    pub crossings: Vec<Crossing>,
}

/// A kind of ground.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Its labels, the costliest first. Plain ground has none.
    pub labels: Vec<Arc<str>>,
    /// Whether the request's costs forbid it.
    pub is_forbidden: bool,
}

/// A level rectangle in which the body's centre may be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Floor {
    /// Its least x and z.
    pub min: [f64; 2],
    /// Its greatest x and z.
    pub max: [f64; 2],
    /// Its height.
    pub y: f64,
    /// An index into [`Outline::surfaces`].
    pub surface: usize,
}

/// A move that the body may make. One that may start anywhere along a ledge is shown at the ledge's middle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// What the body does.
    pub kind: CrossingKind,
    /// Where it starts.
    pub from: [f64; 3],
    /// Where it ends.
    pub to: [f64; 3],
}

/// The kind of a [`Crossing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CrossingKind {
    /// Across a gap.
    Jump,
    /// A fall that is higher than a step.
    Drop,
    /// Along a ladder or a wall, or on to it or off it.
    Climb,
    /// Across a link.
    Link,
}

impl CrossingKind {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jump => "jump",
            Self::Drop => "drop",
            Self::Climb => "climb",
            Self::Link => "link",
        }
    }
}

pub(crate) fn outline(mesh: &mut NavMesh, at: TileCoord) -> Result<Outline> {
    let mut outline = Outline::default();
    let mut tags = Vec::new();
    for at in at.blocks(0).chunks() {
        let slot = mesh.load(at)?;
        add_cluster(mesh, slot, &mut outline, &mut tags)?;
    }
    Ok(outline)
}

/// `tags` has the tag of each of the outline's surfaces.
fn add_cluster(mesh: &mut NavMesh, slot: u32, outline: &mut Outline, tags: &mut Vec<LabelSet>) -> Result<()> {
    for index in 0..mesh.loaded_cluster(slot).cluster.polygon_count() as u32 {
        let polygon = PolygonRef { slot, index };
        mesh.open(polygon)?;
        mesh.portals(polygon, |portal| outline.crossings.extend(crossing(mesh, polygon, &portal)));
        if mesh.polygon(polygon).is_climb_node() {
            continue;
        }
        let tag = mesh.context.costs.shown(mesh.tag(polygon));
        let surface = tags.iter().position(|&known| known == tag).unwrap_or_else(|| {
            let is_forbidden = mesh.unit_cost(polygon) == NEVER;
            outline.surfaces.push(Surface { labels: mesh.context.costs.names(tag, None), is_forbidden });
            tags.push(tag);
            tags.len() - 1
        });
        outline.floors.extend(mesh.loaded_cluster(slot).cluster.patches(index).map(|patch| {
            let Area { min, max } = Area::new(patch.rect, mesh.loaded_cluster(slot).origin);
            Floor {
                min: (min / SCALE).into(),
                max: (max / SCALE).into(),
                y: f64::from(patch.y) / SCALE,
                surface,
            }
        }));
    }
    for end in mesh.link_ends(slot)?.to_vec().iter().filter(|end| end.leads(Direction::Forward)) {
        outline.crossings.extend(mesh.link_from(end)?.map(|link| Crossing {
            kind: CrossingKind::Link,
            from: link.from.position.into(),
            to: link.to.position.into(),
        }));
    }
    Ok(())
}

/// `None` for a walk, and for a move that the request forbids.
fn crossing(mesh: &NavMesh, from: PolygonRef, portal: &WorldPortal) -> Option<Crossing> {
    if mesh.traversal_cost(portal.slot, portal.traversal) == NEVER {
        return None;
    }
    let kind = match portal.traversal.kind {
        TraversalKind::ClimbOn | TraversalKind::Climb | TraversalKind::ClimbOff => CrossingKind::Climb,
        TraversalKind::Jump | TraversalKind::CornerJump => CrossingKind::Jump,
        TraversalKind::Walk | TraversalKind::Mount if portal.traversal.fall > 0 => CrossingKind::Drop,
        TraversalKind::Walk | TraversalKind::Mount | TraversalKind::TakeOff => return None,
    };
    let end = |polygon: PolygonRef, on_line: DVec2| {
        let point = if !portal.traversal.is_point() {
            mesh.area(polygon).nearest_inside(on_line)
        } else if mesh.polygon(polygon).is_climb_node() {
            mesh.climb_node_point(polygon)
        } else {
            portal.foot()
        };
        (DVec3::new(point.x, mesh.height(polygon, point), point.y) / SCALE).into()
    };
    let middle = f64::midpoint(portal.low, portal.high);
    Some(Crossing {
        kind,
        from: end(from, portal.line().point(middle)),
        to: end(portal.to, portal.far_line().point(middle)),
    })
}
