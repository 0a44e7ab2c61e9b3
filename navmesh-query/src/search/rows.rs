//! The overlay of a tile: the cost from each entrance into it to each entrance out of it.
//!
//! A row is worked out when a search first needs it, and kept with the tile under a key of all that it depends
//! on. So it is the same whoever computes it, and no answer depends on what is cached.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};

use navmesh_build::units::Side;
use rustc_hash::FxBuildHasher;

use super::gateway::{self, Gateway};
use super::spread::Spread;
use crate::error::Result;
use crate::mesh::Mesh;
use crate::prices::NEVER;

/// A cost in 16 bits: a float with 5 bits of exponent and 11 of fraction, from 1 up.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Packed(u16);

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

/// The rows of the entrances that come in over one seam.
pub(super) struct Rows {
    width: usize,
    ready: Box<[AtomicBool]>,
    costs: Box<[AtomicU16]>,
}

impl Rows {
    /// Those that follow a gateway.
    pub fn behind(mesh: &Mesh, gateway: &Gateway) -> Arc<Self> {
        let (side, next) = (gateway.door.way.side, mesh.slot(gateway.door.to.slot));
        let entrances =
            mesh.slot(gateway.door.slot).seams[side as usize].as_ref().map(|joined| &joined.seam.entrances);
        let mut key = FxBuildHasher.build_hasher();
        key.write_u64(entrances.map_or(0, |entrances| entrances.signatures[1]) ^ side as u64);
        for side in Side::ALL.into_iter().filter(|side| next.tile.exit_sides & side.bit() != 0) {
            key.write_u64(
                next.seams[side as usize].as_ref().map_or(0, |joined| joined.seam.entrances.signatures[0]),
            );
        }
        mesh.hash_costs(gateway.door.to.slot, &mut key);
        next.tile.memo(key.finish(), || {
            let (count, width) =
                (entrances.map_or(0, |entrances| entrances.list.len()), gateway::count(next));
            let ready = (0..count).map(|_| AtomicBool::new(false)).collect();
            let costs = (0..count * width).map(|_| AtomicU16::new(0)).collect();
            (Self { width, ready, costs }, size_of::<Self>() + count * (2 * width + 1))
        })
    }

    /// The cost from a gateway to each gateway out of the tile that it leads into.
    #[inline]
    pub fn row(
        &self,
        mesh: &mut Mesh,
        gateway: &Gateway,
        spread: &mut Spread,
    ) -> Result<impl Iterator<Item = Packed> + use<'_>> {
        let index = gateway.index;
        let row = &self.costs[index * self.width..][..self.width];
        if !self.ready[index].load(Ordering::Acquire) {
            mesh.clock.before_slow_work()?;
            // Work that the cache may spare a query does not count among its steps.
            let steps = mesh.clock.steps;
            let costs = spread.costs_from(mesh, gateway.arrival(mesh))?;
            mesh.clock.rewind(steps);
            row.iter().zip(costs).for_each(|(cell, cost)| cell.store(Packed::new(cost).0, Ordering::Relaxed));
            self.ready[index].store(true, Ordering::Release);
        }
        Ok(row.iter().map(|cell| Packed(cell.load(Ordering::Relaxed))))
    }
}
