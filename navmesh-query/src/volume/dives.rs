//! Dives: the edges from the navmesh's polygons into water that is too far below to climb out of. They are one way.
//!
//! Like the [entries](super::water_entry) on low banks they are not stored.

use glam::DVec3;
use navmesh_build::movement::HIGHEST_DIVE;
use navmesh_build::units::{CLEARANCE, LEDGE_MARGIN};

use super::build::SWIM_DEPTH;
use super::cell::{BoxRef, Cell};
use super::nav_volume::NavVolume;
use super::water_entry::{MAX_BANK_GAP, MAX_BANK_HEIGHT, Shore, WaterEntry};
use crate::api::error::Result;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::{SCALE, in_blocks};

/// The highest bank, above the highest feet in the water. In blocks.
const MAX_DIVE_HEIGHT: f64 = in_blocks(HIGHEST_DIVE) + SWIM_DEPTH + 1e-6;
/// How far a diver keeps from the bank.
const BANK_CLEARANCE: f64 = in_blocks(LEDGE_MARGIN);

impl NavVolume<'_> {
    /// The shores with dives that leave a polygon, or that lead into a box.
    pub fn high_shores_of(&mut self, cell: Cell) -> Result<Vec<Shore>> {
        let gap = self.body_radius() + MAX_BANK_GAP;
        let Aabb { min, max } = self.cell_bounds(cell).grown(DVec3::new(gap, 0.0, gap));
        Ok(match cell {
            Cell::Free(water) if self.is_at_surface(water) => {
                let above = Aabb {
                    min: min.with_y(max.y + MAX_BANK_HEIGHT),
                    max: max.with_y(max.y + MAX_DIVE_HEIGHT),
                };
                self.polygons_in(above)?.into_iter().map(|land| Shore { land, water }).collect()
            }
            Cell::Free(_) => Vec::new(),
            Cell::Ground(land) => {
                let below = Aabb {
                    min: min.with_y(min.y - MAX_DIVE_HEIGHT),
                    max: max.with_y(max.y - MAX_BANK_HEIGHT),
                };
                let boxes = self.boxes_in(below)?.into_iter().filter(|&water| self.is_at_surface(water));
                boxes.map(|water| Shore { land, water }).collect()
            }
        })
    }

    fn is_at_surface(&self, water: BoxRef) -> bool {
        let surface = self.box_bounds(water).max.y + SWIM_DEPTH;
        (surface - surface.round()).abs() < 1e-3
    }

    /// The dives on a shore that have deep water under them, the best for a trip from `a` to `b` first.
    pub fn candidate_dives(&mut self, shore: Shore, a: DVec3, b: DVec3) -> Result<Vec<WaterEntry>> {
        let water = self.box_bounds(shore.water);
        let inset = DVec3::new(1.0, 0.0, 1.0) * CLEARANCE / SCALE;
        let mut dives = Vec::new();
        for [min, max] in self.mesh.levels(shore.land) {
            let bank = Aabb { min: min - self.origin, max: max - self.origin }.grown(-inset);
            if (MAX_BANK_HEIGHT..=MAX_DIVE_HEIGHT).contains(&(bank.min.y - water.max.y)) {
                self.add_dives(bank, water, [a, b], &mut dives);
            }
        }
        let mut open = Vec::new();
        for dive in dives {
            self.mesh.context.budget.tick(1)?;
            let surface = self.mesh.context.deep_water_under(dive.corner() + self.origin)?;
            open.extend(
                surface.filter(|surface| (surface - SWIM_DEPTH - water.max.y).abs() < 1e-3).map(|_| dive),
            );
        }
        let length = |dive: &WaterEntry| dive.land.distance(a) + dive.water.distance(b);
        open.sort_by(|x, y| length(x).total_cmp(&length(y)));
        Ok(open)
    }

    /// Adds dives off each side of a level bank that has the water before it.
    fn add_dives(&self, bank: Aabb, water: Aabb, [a, b]: [DVec3; 2], dives: &mut Vec<WaterEntry>) {
        let run_out = self.body_radius() + BANK_CLEARANCE;
        for (axis, along) in [(0, 2), (2, 0)] {
            let (low, high) = (bank.min[along].max(water.min[along]), bank.max[along].min(water.max[along]));
            for (edge, out) in [(bank.min[axis], -run_out), (bank.max[axis], run_out)] {
                if low > high || !(water.min[axis]..=water.max[axis]).contains(&(edge + out)) {
                    continue;
                }
                // Where a line from `a` to `b` crosses the edge, if both are laid flat.
                let [before, after] = [a, b].map(|end| (end[axis] - edge).abs());
                let crossing = a[along] + (b[along] - a[along]) * before / (before + after).max(1e-9);
                for at in [crossing.clamp(low, high), low.midpoint(high), low, high] {
                    let mut land = bank.min;
                    (land[axis], land[along]) = (edge, at);
                    dives.push(WaterEntry {
                        land,
                        water: (land + DVec3::AXES[axis] * out).with_y(water.max.y),
                    });
                }
            }
        }
    }
}
