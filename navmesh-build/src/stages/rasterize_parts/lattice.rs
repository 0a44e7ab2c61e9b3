//! Samples a rotated part on a lattice of square cells, and merges the cells that agree into rectangles.

use glam::{DVec2, IVec2};

use super::{down, multiple_below, outer_bounds, up};
use crate::limits::{BuildBudget, TooComplex};
use crate::obb::Obb;
use crate::units::{FUZZ, Rect};

/// The side of a cell for a part whose top is level, and for a tilted one.
pub(super) const LATTICE: i32 = 10;
const TILTED_LATTICE: i32 = 20;
/// What sampling one cell costs, in steps of the budget.
const CELL_COST: usize = 200;

/// A square of the xz plane.
pub(super) struct Square {
    pub min: DVec2,
    pub max: DVec2,
}

/// What the body's footprint covers at any position in a cell, and what it covers at every position in it. Both are
/// slightly small, since touching is not colliding.
pub(super) fn footprints(cell: Rect, radius: i32) -> [Square; 2] {
    let [min, max] = [cell.min, cell.max].map(|corner| IVec2::from(corner).as_dvec2());
    let reach = f64::from(radius) - FUZZ;
    [Square { min: min - reach, max: max + reach }, Square { min: max - reach, max: min + reach }]
}

/// Samples the cells of `window` that are within `radius` of a box, and merges equal neighbours: first along each
/// row, then whole rows.
pub(super) fn sample_cells<T: PartialEq>(
    obb: &Obb,
    radius: i32,
    window: Rect,
    budget: &mut BuildBudget,
    mut sample: impl FnMut(Rect) -> Option<T>,
) -> Result<Vec<(Rect, T)>, TooComplex> {
    let side = if obb.is_tilted() { TILTED_LATTICE } else { LATTICE };
    let all = outer_bounds(obb, radius, side);
    let cells = |axis: usize, low: i32, high: i32| {
        (multiple_below(low.max(window.min[axis]), side)..high.min(window.max[axis])).step_by(side as usize)
    };
    let reach = f64::from(radius) - FUZZ;
    let mut pieces: Vec<(Rect, T)> = Vec::new();
    let mut last_row = 0;
    for z in cells(1, all.min[1], all.max[1]) {
        let width = obb.width_between(f64::from(z) - reach, f64::from(z + side) + reach);
        let row = pieces.len();
        for x in width.into_iter().flat_map(|(left, right)| cells(0, down(left) - radius, up(right) + radius))
        {
            budget.spend(CELL_COST)?;
            let cell = Rect { min: [x, z], max: [x + side, z + side] };
            let Some(value) = sample(cell) else { continue };
            match pieces[row..].last_mut() {
                Some((rect, last)) if rect.max[0] == x && *last == value => rect.max[0] = x + side,
                _ => pieces.push((cell, value)),
            }
        }
        if repeats(&pieces[last_row..row], &pieces[row..]) {
            pieces.truncate(row);
            pieces[last_row..].iter_mut().for_each(|(rect, _)| rect.max[1] = z + side);
        } else {
            last_row = row;
        }
    }
    Ok(pieces)
}

/// Whether a row of pieces continues the row before it.
fn repeats<T: PartialEq>(before: &[(Rect, T)], row: &[(Rect, T)]) -> bool {
    let continues = |((a, first), (b, second)): (&(Rect, T), &(Rect, T))| {
        a.min[0] == b.min[0] && a.max[0] == b.max[0] && first == second
    };
    before.len() == row.len() && before.iter().zip(row).all(continues)
}
