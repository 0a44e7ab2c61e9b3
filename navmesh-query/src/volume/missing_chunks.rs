//! The `missing` of a failed flight or swim: the unsent chunks that could give it a path.

use std::collections::BTreeSet;

use glam::DVec3;
use navmesh_world::MissingChunks;
use navmesh_world::internal::{BlockBox, ChunkCoord};

use super::cell::Cell;
use super::endpoints::WALL_MARGIN;
use super::nav_volume::NavVolume;
use super::reverse_flood::TwoWaySearch;
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;

impl NavVolume<'_> {
    /// Those beside either side of a failed search. There are none if the side that ran out touches none, since it is
    /// then sealed in for good. `at_targets` has those near the targets that have no location.
    pub fn missing_chunks(
        &mut self,
        failed: Option<&TwoWaySearch>,
        mut at_targets: BTreeSet<ChunkCoord>,
    ) -> Result<BTreeSet<ChunkCoord>> {
        let Some(TwoWaySearch { forward, flood }) = failed else { return Ok(at_targets) };
        let at_start = self.unsent_beside(&forward.seen_cells(self).collect::<Vec<_>>())?;
        if let Some(flood) = flood {
            at_targets.extend(self.unsent_beside(&flood.seen.iter().copied().collect::<Vec<_>>())?);
        }
        let is_sealed = if forward.is_exhausted() { at_start.is_empty() } else { at_targets.is_empty() };
        Ok(if is_sealed { BTreeSet::new() } else { &at_start | &at_targets })
    }

    /// The unsent chunks that the body touches somewhere in these cells, or that a move from the ground could reach.
    fn unsent_beside(&mut self, cells: &[Cell]) -> Result<BTreeSet<ChunkCoord>> {
        let mut unsent = BTreeSet::new();
        if self.mesh.context.world.missing_chunks() == MissingChunks::Air {
            return Ok(unsent);
        }
        self.mesh.context.budget.tick(cells.len())?;
        let radius = self.body_radius();
        let longest_crossing = f64::from(self.mesh.context.rules.body.longest_crossing()) / SCALE;
        let mut near = BTreeSet::new();
        for &cell in cells {
            let crossing = if cell.is_ground() { longest_crossing } else { 0.0 };
            let bounds = self.cell_bounds(cell).grown(DVec3::splat(radius + crossing + 2.0 * WALL_MARGIN));
            near.extend(BlockBox::around(bounds.min + self.origin, bounds.max + self.origin).chunks());
        }
        for at in near {
            if self.mesh.context.blocks.chunk(at, &self.mesh.context.budget)?.is_none() {
                unsent.insert(at);
            }
        }
        Ok(unsent)
    }
}
