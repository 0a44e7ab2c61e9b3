//! Where a swimmer gets into the water and out of it: the edges between the navmesh's polygons and the free boxes.
//!
//! They are not stored. A search looks for them when it expands a cell.

use glam::DVec3;
use navmesh_build::units::CLEARANCE;

use super::build::SWIM_DEPTH;
use super::cell::{BoxRef, Cell};
use super::nav_volume::NavVolume;
use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::collision::colliders::Kind;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::PolygonRef;

/// The highest bank, above the highest feet in the water. In blocks.
pub(super) const MAX_BANK_HEIGHT: f64 = 1.0 + SWIM_DEPTH + 1e-6;
/// How much further than the body's radius the water may be from a standing place. In blocks.
pub(super) const MAX_BANK_GAP: f64 = 0.1;

/// A polygon and a box of water that are near enough to have entries between them.
#[derive(Clone, Copy)]
pub(super) struct Shore {
    pub land: PolygonRef,
    pub water: BoxRef,
}

impl Shore {
    /// Given one of its two cells, the other.
    pub fn across_from(self, cell: Cell) -> Cell {
        match cell {
            Cell::Free(_) => Cell::Ground(self.land),
            Cell::Ground(_) => Cell::Free(self.water),
        }
    }
}

/// A standing place, and the place in the water that is level with it or below it. It is crossed both ways, unless it is
/// a dive.
#[derive(Clone, Copy, Debug)]
pub(super) struct WaterEntry {
    pub land: DVec3,
    pub water: DVec3,
}

impl WaterEntry {
    /// The body rises to here before it moves on to the bank.
    pub fn corner(self) -> DVec3 {
        self.water.with_y(self.land.y.max(self.water.y))
    }
}

impl NavVolume<'_> {
    pub fn shores_of(&mut self, cell: Cell) -> Result<Vec<Shore>> {
        Ok(match cell {
            Cell::Free(water) => {
                let polygons = self.polygons_in(self.shore_reach(cell))?;
                polygons.into_iter().map(|land| Shore { land, water }).collect()
            }
            Cell::Ground(land) => {
                let boxes = self.boxes_in(self.shore_reach(cell))?;
                boxes.into_iter().map(|water| Shore { land, water }).collect()
            }
        })
    }

    /// A cell's bounds, grown to take in the banks above its water, or the water below its ground.
    fn shore_reach(&self, cell: Cell) -> Aabb {
        let gap = self.body_radius() + MAX_BANK_GAP;
        let wide = self.cell_bounds(cell).grown(DVec3::new(gap, 1e-6, gap));
        let rise = DVec3::Y * if cell.is_ground() { -MAX_BANK_HEIGHT } else { MAX_BANK_HEIGHT };
        Aabb { min: wide.min.min(wide.min + rise), max: wide.max.max(wide.max + rise) }
    }

    /// The level parts of a shore's polygon that are within reach of its water.
    pub fn banks(&self, shore: Shore) -> impl Iterator<Item = Aabb> {
        let reach = self.shore_reach(Cell::Free(shore.water));
        let inset = DVec3::new(1.0, 0.0, 1.0) * CLEARANCE / SCALE;
        let levels = self
            .mesh
            .levels(shore.land)
            .map(|[min, max]| Aabb { min: min - self.origin, max: max - self.origin });
        levels.map(move |level| level.grown(-inset).intersection(reach)).filter(|bank| !bank.is_empty())
    }

    /// The entries to try on a shore, the best for a trip from `a` to `b` first.
    pub fn candidate_entries(&self, shore: Shore, a: DVec3, b: DVec3) -> Vec<WaterEntry> {
        let water = self.box_bounds(shore.water);
        let mut entries = Vec::new();
        for bank in self.banks(shore) {
            // Right at the water's edge, where the bank has one.
            let edge = Aabb { min: bank.nearest(water.min), max: bank.nearest(water.max) };
            let above_bank = |point: DVec3| point.with_y(bank.min.y + 1.0);
            let shortest = edge.crossing(edge.flat_axis(), above_bank(a), above_bank(b)).point;
            let lands = [shortest, edge.min.midpoint(edge.max), edge.min, edge.max];
            entries.extend(lands.map(|land| WaterEntry { land, water: water.nearest(land) }));
        }
        let length = |entry: &WaterEntry| entry.land.distance(a) + entry.land.distance(b);
        entries.sort_by(|x, y| length(x).total_cmp(&length(y)));
        entries
    }

    /// The entry with its standing place on the true floor, if a body that comes from a cell can cross it.
    pub fn validated_entry(&mut self, entry: WaterEntry, from: Cell) -> Result<Option<WaterEntry>> {
        let is_escaping = self.forbids(from);
        let land = self.mesh.settle(entry.land + self.origin)?;
        let entry = WaterEntry { land: self.mesh.firm_position(land)? - self.origin, ..entry };
        let [land, corner, water] =
            [entry.land, entry.corner(), entry.water].map(|point| point + self.origin);
        let sweep = BodySweep::new(&mut self.mesh.context);
        let mut sweep = if is_escaping { sweep.ignoring_costs() } else { sweep };
        let is_solid = |kind| matches!(kind, Kind::Solid | Kind::Hot);
        // The way in may be a dive, which is no way out.
        let [first, last] = if from.is_ground() { [land, water] } else { [water, land] };
        let is_clear = land == water
            || sweep.can_swim(first, corner)?
                && sweep.can_swim(corner, last)?
                && !self.mesh.context.grazes(land, corner, is_solid)?
                && !self.mesh.context.grazes(corner, water, is_solid)?;
        Ok(is_clear.then_some(entry))
    }
}
