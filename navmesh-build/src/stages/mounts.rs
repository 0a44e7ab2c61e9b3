//! Stage 9, mounts: steps on to scaffolding.
//!
//! Scaffolding obstructs nothing, so a body that walks on goes into it. Stepping on top instead is a choice, and may
//! start anywhere inside a polygon.

use super::grid::Cell;
use super::heightfield::Heightfield;
use super::rasterize::Surface;
use super::raw_portal::RawPortal;
use super::rectangles::RectMesh;
use crate::cluster::traversal::{Traversal, TraversalKind};
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::units::Side;

/// What trying one standing place costs, in steps of the budget.
const PLACE_COST: usize = 10;

pub(super) fn find_mounts(mesh: &RectMesh, budget: &mut BuildBudget) -> Result<Vec<RawPortal>, TooComplex> {
    let Heightfield { columns, grid, own, .. } = mesh.heightfield;
    let mut mounts = Vec::new();
    if columns.details.obstacles.iter().all(|obstacle| obstacle.surface != Surface::Platform) {
        return Ok(mounts);
    }
    let numbers = mesh.heightfield.stack_numbers();
    for z in grid.axes[1].inner.clone() {
        for (cell, side) in grid.axes[0].inner.clone().flat_map(|x| Side::ALL.map(|side| ([x, z], side))) {
            let [here, next] = [cell, side.step_from(cell)].map(|cell| numbers[grid.index(cell)]);
            let mut places = if next != 0 && next != here { own[grid.index(cell)] } else { 0 };
            while places != 0 {
                budget.spend(PLACE_COST)?;
                let bit = places & places.wrapping_neg();
                places ^= bit;
                mounts.extend(mount(mesh, cell, bit, side));
            }
        }
        at_most(mounts.len(), MAX_ITEMS)?;
    }
    mounts.sort_unstable_by_key(RawPortal::sort_key);
    mounts.dedup_by(|next, strip| strip.absorb(next));
    Ok(mounts)
}

/// The step from a standing place on to scaffolding in the next cell, if the body could also walk into it.
fn mount(mesh: &RectMesh, cell: Cell, bit: u64, side: Side) -> Option<RawPortal> {
    let heightfield = mesh.heightfield;
    let Heightfield { body, grid, .. } = heightfield;
    let from = heightfield.place(cell, bit);
    let next = side.step_from(cell);
    let inside = heightfield.holding(next, from.floor)?;
    let top = heightfield.spans_from(next, from.floor).find(|span| span.floor > from.floor)?;
    let is_platform = top.ceiling == inside.ceiling;
    let fits = top.floor - from.min_floor() <= body.step && top.floor + body.height <= from.ceiling;
    if !(is_platform && fits && top.is_standing_place(body)) {
        return None;
    }
    let starts_here = heightfield.at_or_above(cell, top.floor).floor != top.floor;
    let is_clear = heightfield.passes_no_label(&from, cell, &top, next);
    let traversal = Traversal { kind: TraversalKind::Mount, ..Traversal::plain(side) };
    let target = mesh.target(grid.index(next), top.bit, || top.floor);
    let owner = mesh.owner(grid.index(cell), bit);
    (starts_here && is_clear).then(|| RawPortal::from_cell(grid, owner, cell, traversal, target))
}
