//! Mounts: steps on to scaffolding, which stage 10 adds to the polygon graph.
//!
//! Scaffolding obstructs nothing, so a body that walks on goes into it. Stepping on top instead is a choice, and may
//! start anywhere inside a polygon.

use super::grid::Cell;
use super::heightfield::{Heightfield, NONE};
use super::raw_portal::{RawPortal, Target};
use super::rectangles::RectMesh;
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
use crate::tile::labels::Labels;
use crate::tile::traversal::{Traversal, TraversalKind};
use crate::units::Side;

pub(super) fn find_mounts(heightfield: &Heightfield, mesh: &RectMesh) -> Result<Vec<RawPortal>, TooComplex> {
    let mut mounts = Vec::new();
    if !heightfield.has_platforms {
        return Ok(mounts);
    }
    let [xs, zs] = &heightfield.grid.axes;
    for z in zs.inner.clone() {
        for cell in xs.inner.clone().map(|x| [x, z]) {
            for span in heightfield.range(cell).filter(|&span| mesh.owner(span) != NONE) {
                mounts.extend(
                    Side::ALL.into_iter().filter_map(|side| mount(heightfield, mesh, cell, span, side)),
                );
            }
        }
        at_most(mounts.len(), MAX_ITEMS)?;
    }
    Ok(mounts)
}

/// The step from a span on to scaffolding in the next cell, if the body could also walk into it.
fn mount(
    heightfield: &Heightfield,
    mesh: &RectMesh,
    cell: Cell,
    span: usize,
    side: Side,
) -> Option<RawPortal> {
    let Heightfield { body, grid, spans, .. } = heightfield;
    let from = &spans[span];
    let next = grid.neighbour(cell, side)?;
    let inside = heightfield.holding(next, from.floor)?;
    let above = inside + 1;
    if above >= heightfield.range(next).end {
        return None;
    }
    let top = &spans[above];
    let is_platform = top.ceiling == spans[inside].ceiling;
    let fits = top.floor - from.min_floor() <= body.step && top.floor + body.height <= from.ceiling;
    if !(is_platform && fits && top.is_standing_place(body)) {
        return None;
    }
    let starts_here = spans[heightfield.range(cell)].iter().all(|span| span.floor != top.floor);
    let is_clear = heightfield.labels_passed(from, cell, top, next) == Labels::NONE;
    let traversal = Traversal { kind: TraversalKind::Mount, ..Traversal::plain(side) };
    let target = Target::of(heightfield, mesh, next, above);
    (starts_here && is_clear).then(|| RawPortal::from_cell(grid, mesh.owner(span), cell, traversal, target))
}
