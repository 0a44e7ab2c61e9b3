//! A tile as shapes to draw. Its form follows the tiles', so it may change in any release.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use navmesh_build::TraversalKind;
use navmesh_world::internal::TileCoord;

use crate::api::error::Result;
use crate::context::costs::{NEVER, Tag};
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;
use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{NavMesh, PolygonRef};

/// What one tile holds for one body. Lengths are in blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// The kinds of ground that `floors` index.
    pub grounds: Vec<Ground>,
    pub floors: Vec<Floor>,
    pub crossings: Vec<Crossing>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ground {
    /// Dearest first.
    pub labels: Vec<Arc<str>>,
    pub is_forbidden: bool,
}

/// A level rectangle in which the body's centre may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor {
    /// On x and z.
    pub min: [f64; 2],
    pub max: [f64; 2],
    pub y: f64,
    pub ground: usize,
}

/// A move that the body may make, other than a walk.
#[derive(Clone, Debug, PartialEq)]
pub struct Crossing {
    /// `jump`, `drop`, `climb` or `link`.
    pub kind: &'static str,
    pub from: [f64; 3],
    pub to: [f64; 3],
}

pub(crate) fn outline(mesh: &mut NavMesh, at: TileCoord) -> Result<Outline> {
    let (slot, mut outline, mut tags) = (mesh.load(at)?, Outline::default(), Vec::<Tag>::new());
    for index in 0..mesh.slot(slot).tile.polygon_count() as u32 {
        let polygon = PolygonRef { slot, index };
        mesh.open(polygon)?;
        mesh.portals(polygon, |portal| outline.crossings.extend(crossing(mesh, polygon, &portal)));
        if mesh.polygon(polygon).is_climb_node() {
            continue;
        }
        let tag = mesh.tag(polygon);
        let ground = tags.iter().position(|&known| known == tag).unwrap_or_else(|| {
            let is_forbidden = mesh.weight(polygon) == NEVER;
            outline.grounds.push(Ground { labels: mesh.context.costs.names(tag, None), is_forbidden });
            tags.push(tag);
            tags.len() - 1
        });
        outline.floors.extend(mesh.slot(slot).tile.patches(index).map(|patch| {
            let Area { min, max } = Area::new(patch.rect, mesh.slot(slot).origin);
            let (min, max) = ((min / SCALE).into(), (max / SCALE).into());
            Floor { min, max, y: f64::from(patch.y) / SCALE, ground }
        }));
    }
    for end in mesh.link_ends(slot)?.to_vec().iter().filter(|end| end.leads(true)) {
        outline.crossings.extend(mesh.hop(end)?.map(|hop| Crossing {
            kind: "link",
            from: hop.from.position.into(),
            to: hop.to.position.into(),
        }));
    }
    Ok(outline)
}

fn crossing(mesh: &NavMesh, from: PolygonRef, portal: &WorldPortal) -> Option<Crossing> {
    let kind = match portal.traversal.kind {
        _ if mesh.traversal_cost(portal.slot, portal.traversal) == NEVER => return None,
        _ if portal.traversal.is_climb() => "climb",
        TraversalKind::Jump => "jump",
        _ if portal.traversal.fall > 0 => "drop",
        _ => return None,
    };
    let middle = f64::midpoint(portal.low, portal.high);
    let end = |polygon: PolygonRef, on_line: DVec2| {
        let point = match (portal.traversal.is_climb(), mesh.polygon(polygon).is_climb_node()) {
            (true, true) => mesh.climb_node_point(polygon),
            (true, false) => portal.foot(),
            (false, _) => mesh.area(polygon).nearest_inside(on_line),
        };
        (DVec3::new(point.x, mesh.height(polygon, point), point.y) / SCALE).into()
    };
    let (from, to) =
        (end(from, portal.line().point(middle)), end(portal.to, portal.far_line().point(middle)));
    Some(Crossing { kind, from, to })
}
