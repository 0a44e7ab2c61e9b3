//! The overlay of a tile: the cost from each way into it to each way out of it.
//!
//! A row is worked out when a search first needs it, and kept with the tile under a key of all that it depends
//! on. So it is the same whoever computes it, and no answer depends on what is cached.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};

use navmesh_build::units::Side;
use rustc_hash::FxBuildHasher;

use super::dijkstra::TileDijkstra;
use super::entrances;
use super::entrances::WorldEntrance;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::{Joined, NavMesh, Place};

/// A cost in 16 bits: a float with 5 bits of exponent and 11 of fraction, from 1 up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Packed(u16);

impl Packed {
    pub const NEVER: Self = Self(u16::MAX);

    fn new(cost: f64) -> Self {
        let bits = ((cost.max(1.0) as f32).to_bits() - 1f32.to_bits()) >> 12;
        if cost == NEVER { Self::NEVER } else { Self(bits.min(u32::from(u16::MAX) - 1) as u16) }
    }

    #[inline]
    pub fn cost(self) -> f64 {
        f32::from_bits((u32::from(self.0) << 12) + 1f32.to_bits()).into()
    }
}

/// The rows of the entrances that come in over one seam, or those of the links' ends.
pub(crate) struct CostTable {
    width: usize,
    ready: Box<[AtomicBool]>,
    costs: Box<[AtomicU16]>,
}

impl CostTable {
    /// Those that follow a gateway.
    pub fn behind(mesh: &NavMesh, gateway: &WorldEntrance) -> Arc<Self> {
        let (side, slot) = (gateway.portal.traversal.side, gateway.portal.to.slot);
        let joined = mesh.slot(gateway.portal.slot).seams[side as usize].as_ref();
        let (signature, count) = joined
            .map_or((0, 0), |Joined { seam, .. }| (seam.entrances.signatures[1], seam.entrances.list.len()));
        Self::kept(mesh, slot, signature ^ side as u64, count)
    }

    /// Those that start at the ends of a tile's links.
    pub fn after_links(mesh: &NavMesh, slot: u32) -> Arc<Self> {
        Self::kept(mesh, slot, u64::MAX, mesh.slot(slot).link_ends().len())
    }

    /// `starts` stands for where the `count` rows start.
    fn kept(mesh: &NavMesh, slot: u32, starts: u64, count: usize) -> Arc<Self> {
        let (own, mut key) = (mesh.slot(slot), FxBuildHasher.build_hasher());
        key.write_u64(starts);
        for side in Side::ALL.into_iter().filter(|side| own.tile.exit_sides & side.bit() != 0) {
            key.write_u64(
                own.seams[side as usize].as_ref().map_or(0, |joined| joined.seam.entrances.signatures[0]),
            );
        }
        for end in own.link_ends() {
            key.write_u64(u64::from(end.place.polygon.index) << 1 | u64::from(end.leads(true)));
            end.place.point.to_array().iter().for_each(|at| key.write_u64(at.to_bits().rotate_left(32)));
        }
        mesh.hash_costs(slot, &mut key);
        own.tile.memo(key.finish(), || {
            let width = entrances::count(own);
            let ready = (0..count).map(|_| AtomicBool::new(false)).collect();
            let costs = (0..count * width).map(|_| AtomicU16::new(0)).collect();
            (Self { width, ready, costs }, size_of::<Self>() + count * (2 * width + 1))
        })
    }

    /// The cost from a way in to each way out. `arrival` gives the place that the way in leads to.
    #[inline]
    pub fn row<A: FnOnce(&NavMesh) -> Place>(
        &self,
        mesh: &mut NavMesh,
        index: usize,
        arrival: A,
        spread: &mut TileDijkstra,
    ) -> Result<impl Iterator<Item = Packed> + use<'_, A>> {
        let row = &self.costs[index * self.width..][..self.width];
        if !self.ready[index].load(Ordering::Acquire) {
            mesh.context.budget.before_slow_work()?;
            // Work that the cache may spare a query does not count among its steps.
            let steps = mesh.context.budget.steps;
            let costs = spread.costs_from(mesh, arrival(mesh))?;
            mesh.context.budget.rewind(steps);
            row.iter().zip(costs).for_each(|(cell, cost)| cell.store(Packed::new(cost).0, Ordering::Relaxed));
            self.ready[index].store(true, Ordering::Release);
        }
        Ok(row.iter().map(|cell| Packed(cell.load(Ordering::Relaxed))))
    }
}
