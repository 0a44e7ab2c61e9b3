//! Samples a rotated part on a lattice of square cells, and merges the cells that agree into rectangles.
//!
//! A level part is alike all over, so the cells of a row that it covers are worked out from its outline instead.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::{down, multiple_above, multiple_below, outer_bounds, up};
use crate::limits::{BuildBudget, TooComplex};
use crate::obb::Obb;
use crate::units::{FUZZ, Rect};

/// The side of a cell for a part whose top is level, and for a tilted one.
pub(super) const LATTICE: i32 = 10;
const TILTED_LATTICE: i32 = 20;
/// From the centre of a level part's cell to its side.
pub(super) const HALF_CELL: f64 = LATTICE as f64 / 2.0;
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

/// One row of the lattice within a window. Cells are added from west to east, and equal neighbours merge.
pub(super) struct Row<'a, T> {
    obb: &'a Obb,
    z: i32,
    side: i32,
    /// Where its cells start and end.
    xs: Range<i32>,
    pieces: &'a mut Vec<(Rect, T)>,
    /// The index of its own first piece.
    first: usize,
    budget: &'a mut BuildBudget,
}

impl<T: PartialEq> Row<'_, T> {
    /// The cells round whose centres a square that reaches `half` to each side meets a level part: see
    /// [`Obb::centres_at`]. If there are none, the range is empty and lies at `otherwise`.
    pub fn cells_meeting(&self, half: f64, otherwise: i32) -> Range<i32> {
        let side = f64::from(self.side);
        let cells = self.obb.centres_at(f64::from(self.z) + side / 2.0, half).map(|(left, right)| {
            let [start, end] =
                [(left / side - 0.5).ceil(), (right / side + 0.5).floor()].map(|cell| cell * side);
            (start as i32).max(self.xs.start)..(end as i32).min(self.xs.end)
        });
        cells.filter(|cells| !cells.is_empty()).unwrap_or(otherwise..otherwise)
    }

    /// Gives some cells one value.
    pub fn fill(&mut self, xs: Range<i32>, value: T) {
        match self.pieces[self.first..].last_mut() {
            _ if xs.is_empty() => {}
            Some((rect, last)) if rect.max[0] == xs.start && *last == value => rect.max[0] = xs.end,
            _ => {
                self.pieces.push((Rect { min: [xs.start, self.z], max: [xs.end, self.z + self.side] }, value))
            }
        }
    }

    /// Gives each of some cells its own value, if it has one.
    pub fn sample(
        &mut self,
        xs: Range<i32>,
        mut sample: impl FnMut(Rect) -> Option<T>,
    ) -> Result<(), TooComplex> {
        for x in xs.step_by(self.side as usize) {
            self.budget.spend(CELL_COST)?;
            if let Some(value) = sample(Rect { min: [x, self.z], max: [x + self.side, self.z + self.side] }) {
                self.fill(x..x + self.side, value);
            }
        }
        Ok(())
    }
}

/// How far from a cell's centre the two squares of [`footprints`] reach, for a level part.
pub(super) fn footprint_reaches(radius: i32) -> [f64; 2] {
    let reach = f64::from(radius) - FUZZ;
    // The second has the margin that `Obb::extent` gives it.
    [reach + HALF_CELL, reach - HALF_CELL + FUZZ / 8.0]
}

/// Samples the cells of `window` that are within `radius` of a box.
pub(super) fn sample_cells<T: PartialEq>(
    obb: &Obb,
    radius: i32,
    window: Rect,
    budget: &mut BuildBudget,
    mut sample: impl FnMut(Rect) -> Option<T>,
) -> Result<Vec<(Rect, T)>, TooComplex> {
    let reach = f64::from(radius) - FUZZ;
    by_rows(obb, radius, window, budget, |row| {
        let width = obb.width_between(f64::from(row.z) - reach, f64::from(row.z + row.side) + reach);
        let Some((left, right)) = width else { return Ok(()) };
        let start = multiple_below((down(left) - radius).max(row.xs.start), row.side);
        row.sample(start..(up(right) + radius).min(row.xs.end), &mut sample)
    })
}

/// Has each row of `window` that is within `radius` of a box filled in, and merges those that are alike.
pub(super) fn by_rows<T: PartialEq>(
    obb: &Obb,
    radius: i32,
    window: Rect,
    budget: &mut BuildBudget,
    mut fill: impl FnMut(&mut Row<T>) -> Result<(), TooComplex>,
) -> Result<Vec<(Rect, T)>, TooComplex> {
    let side = if obb.is_tilted() { TILTED_LATTICE } else { LATTICE };
    let all = outer_bounds(obb, radius, side);
    let zs = multiple_below(all.min[1].max(window.min[1]), side)..all.max[1].min(window.max[1]);
    let xs = multiple_below(window.min[0], side)..multiple_above(window.max[0], side);
    let mut pieces: Vec<(Rect, T)> = Vec::new();
    let mut last_row = 0;
    for z in zs.step_by(side as usize) {
        budget.spend(CELL_COST)?;
        let first = pieces.len();
        fill(&mut Row { obb, z, side, xs: xs.clone(), pieces: &mut pieces, first, budget })?;
        if repeats(&pieces[last_row..first], &pieces[first..]) {
            pieces.truncate(first);
            pieces[last_row..].iter_mut().for_each(|(rect, _)| rect.max[1] = z + side);
        } else {
            last_row = first;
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
