//! Finds the [`Support`]s of parts: where they are floor under the body's centre.
//!
//! A cell counts only if all four of its corners are over floor. The corners may be over different parts, so a deck
//! of planks has no cracks where the planks meet.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::lattice::{HALF_CELL, LATTICE};
use super::{Parts, down, inner_bounds, lattice, outer_bounds};
use crate::limits::{BuildBudget, TooComplex};
use crate::obb::Obb;
use crate::stages::rasterize::Support;
use crate::units::{CRACK, FUZZ, Rect, SLOPE_SLACK, UNIT};

/// What looking for one part's top at one point costs, in steps of the budget.
const PROBE_COST: usize = 10;

pub(super) struct Floors<'a> {
    parts: &'a Parts,
    /// The solid parts in each column of blocks that has been looked at.
    columns: FxHashMap<[i32; 2], Vec<&'a Obb>>,
    /// The work done since the budget was last charged.
    spent: usize,
}

impl<'a> Floors<'a> {
    pub fn new(parts: &'a Parts) -> Self {
        Self { parts, columns: FxHashMap::default(), spent: 0 }
    }

    /// The rectangles in which a solid part, alone or with its neighbours, is floor.
    pub fn supports_of(&mut self, obb: &Obb, budget: &mut BuildBudget) -> Result<Vec<Support>, TooComplex> {
        let window = self.parts.window;
        let supports = if obb.upright {
            self.upright_supports(obb)
        } else {
            let pieces = if obb.is_level() {
                self.level_pieces(obb, budget)?
            } else {
                lattice::sample_cells(obb, 0, window, budget, |cell| self.floor_of(cell, obb))?
            };
            pieces.into_iter().map(|(rect, top)| Support { rect, top }).collect()
        };
        budget.spend(std::mem::take(&mut self.spent))?;
        Ok(supports)
    }

    /// The cells that lie within a level part, and those on its outline that a neighbour fills.
    fn level_pieces(&mut self, obb: &Obb, budget: &mut BuildBudget) -> Result<Vec<(Rect, i32)>, TooComplex> {
        let near = outer_bounds(obb, LATTICE, LATTICE);
        let is_neighbour =
            |other: &Obb| !std::ptr::eq(other, obb) && outer_bounds(other, 1, 1).overlaps(near);
        let has_neighbour = self.parts.placed.iter().any(|part| part.solid && is_neighbour(&part.obb));
        self.spent += self.parts.placed.len();
        lattice::by_rows(obb, 0, self.parts.window, budget, |row| {
            let inner_reach = FUZZ / 2.0 - HALF_CELL;
            if !has_neighbour {
                row.fill(row.cells_meeting(inner_reach, 0), down(obb.max.y));
                return Ok(());
            }
            let outer = row.cells_meeting(HALF_CELL - FUZZ, 0);
            let inner = row.cells_meeting(inner_reach, outer.end);
            row.sample(outer.start..inner.start, |cell| self.floor_of(cell, obb))?;
            row.fill(inner.clone(), down(obb.max.y));
            row.sample(inner.end..outer.end, |cell| self.floor_of(cell, obb))
        })
    }

    /// The inner bounds, and the pieces of the fringe round them that a neighbour fills.
    fn upright_supports(&mut self, obb: &Obb) -> Vec<Support> {
        let lattice = self.parts.upright_lattice();
        let outer = outer_bounds(obb, 0, lattice);
        let inner = inner_bounds(obb, 0, lattice);
        let mut supports = Vec::new();
        if (0..2).all(|axis| inner.min[axis] < inner.max[axis]) {
            supports.push(Support { rect: inner, top: down(obb.max.y) });
        }
        for axis in 0..2 {
            let low = outer.min[axis]..inner.min[axis].min(outer.max[axis]);
            let high = inner.max[axis].max(low.end)..outer.max[axis];
            for strip in [low, high].into_iter().filter(|strip| !strip.is_empty()) {
                let mut rect = outer;
                rect.min[axis] = strip.start;
                rect.max[axis] = strip.end;
                self.add_joints(rect, 1 - axis, obb, &mut supports);
            }
        }
        supports
    }

    /// Adds the pieces of a thin strip along `axis` that are floor. None is longer than a crack before merging.
    fn add_joints(&mut self, strip: Rect, axis: usize, obb: &Obb, supports: &mut Vec<Support>) {
        let window = self.parts.window;
        let end = strip.max[axis].min(window.max[axis]);
        let mut at = strip.min[axis].max(window.min[axis]);
        let first = supports.len();
        while at < end && strip.overlaps(window) {
            let mut rect = strip;
            rect.min[axis] = at;
            at = end.min((at.div_euclid(CRACK) + 1) * CRACK);
            rect.max[axis] = at;
            let Some(top) = self.floor_of(rect, obb) else { continue };
            match supports[first..].last_mut() {
                Some(last) if last.rect.max[axis] == rect.min[axis] && last.top == top => {
                    last.rect.max[axis] = at
                }
                _ => supports.push(Support { rect, top }),
            }
        }
    }

    /// The lowest floor under a cell, if each corner is over `obb` or over a floor that continues its top.
    fn floor_of(&mut self, cell: Rect, obb: &Obb) -> Option<i32> {
        let corners = [cell.min, [cell.min[0], cell.max[1]], [cell.max[0], cell.min[1]], cell.max];
        let own = corners.map(|corner| obb.floor_at(IVec2::from(corner).as_dvec2()));
        self.spent += corners.len() * PROBE_COST;
        let level = own.into_iter().flatten().reduce(f64::min).or(obb.upright.then_some(obb.max.y))?;
        let mut lowest = level;
        for (corner, _) in corners.into_iter().zip(own).filter(|(_, top)| top.is_none()) {
            lowest = lowest.min(self.floor_near(corner, level)?);
        }
        Some(down(lowest))
    }

    /// The top of any solid part at a point, if that is floor and near the height `level`.
    fn floor_near(&mut self, point: [i32; 2], level: f64) -> Option<f64> {
        let column = point.map(|v| v.div_euclid(UNIT));
        let obbs = self.columns.entry(column).or_insert_with(|| {
            self.spent += self.parts.placed.len();
            let area = Rect::column(column).grown(1);
            let solids = self.parts.placed.iter().filter(|part| part.solid).map(|part| &part.obb);
            solids.filter(|obb| outer_bounds(obb, 0, 1).overlaps(area)).collect()
        });
        self.spent += obbs.len() * PROBE_COST;
        let mut tops = obbs.iter().filter_map(|obb| obb.floor_at(IVec2::from(point).as_dvec2()));
        tops.find(|top| (top - level).abs() <= SLOPE_SLACK)
    }
}
