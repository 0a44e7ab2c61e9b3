//! HPA\*'s intra-cluster costs: from each point at which a tile is entered to each of its exits.
//!
//! A row is worked out when a search first needs it. Its table is cached with the tile, under a key of all that it
//! depends on. So a row is the same whoever computes it, and no answer depends on what is cached.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};

use navmesh_build::units::Side;
use rustc_hash::FxBuildHasher;

use super::dijkstra::TileDijkstra;
use super::entrances::{WorldEntrance, exit_count};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::direction::Direction;
use crate::navmesh::{NavMesh, Place};

/// The costs after the entrances of one seam, or after the links that end in the tile. It has a row for each of those,
/// and a column for each exit.
///
/// Queries share it without a lock. Two that fill a row at once store the same values.
pub(super) struct CostTable {
    width: usize,
    is_row_filled: Box<[AtomicBool]>,
    /// Row by row, as [`pack`] gives them.
    cells: Box<[AtomicU16]>,
}

impl CostTable {
    /// The table of the tile that an entrance leads into, for all entrances on that seam.
    pub fn after_seam(mesh: &NavMesh, entrance: &WorldEntrance) -> Arc<Self> {
        let portal = &entrance.portal;
        let side = portal.traversal.side;
        let (arrivals_hash, rows) =
            mesh.loaded_tile(portal.slot).seams[side as usize].as_ref().map_or((0, 0), |joined| {
                let [_, arrivals_hash] = joined.seam.entrances.signatures;
                (arrivals_hash, joined.seam.entrances.list.len())
            });
        Self::cached(mesh, portal.to.slot, arrivals_hash ^ side as u64, rows)
    }

    /// The table whose rows start at the ends of a tile's links.
    pub fn after_links(mesh: &NavMesh, slot: u32) -> Arc<Self> {
        // The ends are among the exits, which are in the key anyway.
        Self::cached(mesh, slot, u64::MAX, mesh.loaded_tile(slot).link_ends().len())
    }

    /// The key is made of where the rows start, which `starts_hash` stands for, where the exits are, and the costs.
    fn cached(mesh: &NavMesh, slot: u32, starts_hash: u64, rows: usize) -> Arc<Self> {
        let loaded = mesh.loaded_tile(slot);
        let mut key = FxBuildHasher.build_hasher();
        key.write_u64(starts_hash);
        for side in Side::ALL.into_iter().filter(|side| loaded.tile.exit_sides & side.bit() != 0) {
            let seam = loaded.seams[side as usize].as_ref();
            let [departures_hash, _] = seam.map_or([0; 2], |joined| joined.seam.entrances.signatures);
            key.write_u64(departures_hash);
        }
        for end in loaded.link_ends() {
            key.write_u64(u64::from(end.place.polygon.index) << 1 | u64::from(end.leads(Direction::Forward)));
            end.place.point.to_array().iter().for_each(|at| key.write_u64(at.to_bits().rotate_left(32)));
        }
        mesh.hash_costs(slot, &mut key);
        loaded.tile.memo(key.finish(), || {
            let width = exit_count(loaded);
            let is_row_filled = (0..rows).map(|_| AtomicBool::new(false)).collect();
            let cells = (0..rows * width).map(|_| AtomicU16::new(0)).collect();
            let row_bytes = width * size_of::<AtomicU16>() + size_of::<AtomicBool>();
            (Self { width, is_row_filled, cells }, size_of::<Self>() + rows * row_bytes)
        })
    }

    /// One row. If no query has filled it yet, this searches the tile from the place that `start` gives.
    #[inline]
    pub fn row(
        self: &Arc<Self>,
        mesh: &mut NavMesh,
        index: usize,
        start: impl FnOnce(&NavMesh) -> Place,
        dijkstra: &mut TileDijkstra,
    ) -> Result<CostRow> {
        if !self.is_row_filled[index].load(Ordering::Acquire) {
            mesh.context.budget.before_slow_work()?;
            // Work that the cache may spare a query does not count among its steps.
            let steps = mesh.context.budget.steps;
            let costs = dijkstra.costs_to_exits(mesh, start(mesh))?;
            mesh.context.budget.rewind(steps);
            for (cell, cost) in self.cells_of(index).iter().zip(costs) {
                cell.store(pack(cost), Ordering::Relaxed);
            }
            self.is_row_filled[index].store(true, Ordering::Release);
        }
        Ok(CostRow { table: self.clone(), index })
    }

    #[inline]
    fn cells_of(&self, row: usize) -> &[AtomicU16] {
        &self.cells[row * self.width..][..self.width]
    }
}

/// A row that has been filled.
pub(super) struct CostRow {
    table: Arc<CostTable>,
    index: usize,
}

impl CostRow {
    /// The cost to each exit in the order of their numbers, or `None` where no path inside the tile leads there.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Option<f64>> {
        self.table.cells_of(self.index).iter().map(|cell| unpack(cell.load(Ordering::Relaxed)))
    }
}

const NO_PATH: u16 = u16::MAX;
/// How many of the 23 bits of an `f32`'s fraction a cell drops.
const DROPPED_BITS: u32 = 12;

/// A cost in 16 bits: a float from 1 up, with 5 bits of exponent and 11 of fraction.
fn pack(cost: f64) -> u16 {
    if cost == NEVER {
        return NO_PATH;
    }
    let bits = ((cost.max(1.0) as f32).to_bits() - 1f32.to_bits()) >> DROPPED_BITS;
    bits.min(u32::from(NO_PATH) - 1) as u16
}

#[inline]
fn unpack(cell: u16) -> Option<f64> {
    (cell != NO_PATH).then(|| f32::from_bits((u32::from(cell) << DROPPED_BITS) + 1f32.to_bits()).into())
}
