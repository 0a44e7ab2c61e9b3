//! Rasterises the blocks without boxes that a request names, such as crops and portals. They label a body that overlaps
//! their cells.
//!
//! No mask lists them, so the sections whose palettes have one are read block by block.

use navmesh_world::internal::Block;

use super::reader::Reader;
use super::{Effect, Zone};
use crate::limits::{BuildBudget, TooComplex};
use crate::units::{Rect, UNIT};

impl Reader<'_> {
    pub(super) fn read_passable_blocks(&mut self, budget: &mut BuildBudget) -> Result<(), TooComplex> {
        let source = self.source;
        let window = self.columns.window.clone();
        let [first_x, first_z] = window.first_column;
        let width = window.width as i32;
        let heights = window.base..window.base + window.levels;
        let is_named =
            |block: &Block| block.is_passable() && source.floors.binary_search(&block.name).is_ok();
        for (index, chunk) in (0..).zip(&source.chunks) {
            let [west, north] = [index % 3 * 16 - 16, index / 3 * 16 - 16];
            let xs = west.max(first_x)..(west + 16).min(first_x + width);
            let zs = north.max(first_z)..(north + 16).min(first_z + width);
            let Some(chunk) = chunk.as_ref().filter(|_| !xs.is_empty() && !zs.is_empty()) else { continue };
            for layer in heights.start >> 4..=(heights.end - 1) >> 4 {
                let Some(section) = chunk.section(layer) else { continue };
                if !section.palette().iter().any(|block| is_named(block)) {
                    continue;
                }
                let named: Vec<bool> = section.palette().iter().map(|block| is_named(block)).collect();
                let ys = heights.start.max(layer * 16)..heights.end.min(layer * 16 + 16);
                budget.spend(xs.len() * zs.len() * ys.len())?;
                for column in zs.clone().flat_map(|z| xs.clone().map(move |x| [x, z])) {
                    for y in ys.clone() {
                        let [x, level, z] = [column[0], y, column[1]].map(|at| (at & 15) as usize);
                        if named[section.palette_index(x, level, z)] {
                            let effect =
                                Effect::Overlap(self.labels.block(&section.block(x, level, z).name)?);
                            let rect = Rect::column(column).grown(source.body.radius);
                            let low = y * UNIT - source.body.height + 1;
                            self.push_zone(Zone { rect, low, high: (y + 1) * UNIT - 1, effect });
                        }
                    }
                }
            }
        }
        self.columns.details.check_size()
    }
}
