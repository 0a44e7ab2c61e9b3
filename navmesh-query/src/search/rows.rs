//! The overlay of a tile: the cost from each entrance into it to each entrance out of it.
//!
//! A row is worked out when a search first needs it, and kept with the tile under a key of all that it depends
//! on. So it is the same whoever computes it, and no answer depends on what is cached.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};

use glam::DVec2;
use navmesh_build::units::Side;
use rustc_hash::FxBuildHasher;

use super::fine::Search;
use super::goal::Goal;
use super::node::Node;
use crate::error::Result;
use crate::mesh::{Door, Mesh, Place, PolygonRef};
use crate::prices::NEVER;

/// The most entrances out of a tile that has an overlay. Real terrain has some 60.
pub(super) const MOST_ENTRANCES: usize = 1024;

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

/// An entrance out of a tile.
#[derive(Clone, Copy)]
pub(super) struct Gateway {
    pub from: PolygonRef,
    pub door: Door,
    /// On the door's near line.
    pub point: DVec2,
    /// Its index on its seam.
    pub index: u32,
}

impl Gateway {
    /// Where it enters the next tile. The height is left out, which no search needs.
    pub fn arrival(&self, mesh: &Mesh) -> Place {
        let point = self.point + self.door.across();
        let point = if mesh.polygon(self.door.to).is_stop() {
            mesh.stop_point(self.door.to)
        } else {
            mesh.area(self.door.to).nearest_inside(point)
        };
        Place { polygon: self.door.to, point, position: glam::DVec3::NAN }
    }
}

/// Loads a tile's neighbours, and lists the entrances into them.
pub(super) fn gateways(mesh: &mut Mesh, slot: u32, list: &mut Vec<Gateway>) -> Result<()> {
    mesh.join(slot, mesh.slot(slot).tile.exit_sides)?;
    let own = mesh.slot(slot);
    for joined in own.seams.iter().flatten() {
        list.extend((0..).zip(&joined.seam.entrances.list).map(|(index, entrance)| {
            let door = Door::on_seam(own, slot, joined, entrance.portal as usize);
            let along = own.origin[1 - door.way.side.axis()] + f64::from(entrance.along);
            let point = if door.way.is_climb() { door.foot() } else { door.line().point(along) };
            Gateway {
                from: PolygonRef { slot, index: joined.seam.start_of(entrance.portal as usize) },
                door,
                point,
                index,
            }
        }));
    }
    Ok(())
}

/// The index of each gateway out of a node's polygon, and the cost to it.
#[inline]
pub(super) fn exits_of<'a>(
    mesh: &'a Mesh,
    node: &'a Node,
    gateways: &'a [Gateway],
) -> impl Iterator<Item = (usize, f64)> {
    let gateways = if mesh.polygon(node.polygon).exits() == 0 { &[] } else { gateways };
    let own = gateways.iter().enumerate().filter(|(_, gateway)| gateway.from == node.polygon);
    own.map(|(index, gateway)| (index, node.cost_to(mesh, gateway.point)))
}

/// The cost from a place to each of its tile's gateways.
fn costs_from(mesh: &mut Mesh, start: Place, gateways: &[Gateway]) -> Result<Vec<f64>> {
    let everywhere = Goal::default().bounded(mesh, start.point);
    let (mut search, mut costs) = (Search::confined(start, &everywhere), vec![NEVER; gateways.len()]);
    while let Some(node) = search.step(mesh)? {
        exits_of(mesh, node, gateways).for_each(|(index, cost)| costs[index] = costs[index].min(cost));
    }
    Ok(costs)
}

/// The rows of the entrances that come in over one seam.
pub(super) struct Rows {
    width: usize,
    ready: Box<[AtomicBool]>,
    costs: Box<[AtomicU16]>,
}

impl Rows {
    /// Those that follow a gateway. `width` is the number of gateways out of the tile that it leads into.
    pub fn behind(mesh: &Mesh, gateway: &Gateway, width: usize) -> Arc<Self> {
        let (side, next) = (gateway.door.way.side, mesh.slot(gateway.door.to.slot));
        let entrances =
            mesh.slot(gateway.from.slot).seams[side as usize].as_ref().map(|joined| &joined.seam.entrances);
        let mut key = FxBuildHasher.build_hasher();
        key.write_u64(entrances.map_or(0, |entrances| entrances.signatures[1]) ^ side as u64);
        for side in Side::ALL.into_iter().filter(|side| next.tile.exit_sides & side.bit() != 0) {
            key.write_u64(
                next.seams[side as usize].as_ref().map_or(0, |joined| joined.seam.entrances.signatures[0]),
            );
        }
        mesh.hash_costs(gateway.door.to.slot, &mut key);
        next.tile.memo(key.finish(), || {
            let count = entrances.map_or(0, |entrances| entrances.list.len());
            let ready = (0..count).map(|_| AtomicBool::new(false)).collect();
            let costs = (0..count * width).map(|_| AtomicU16::new(0)).collect();
            (Self { width, ready, costs }, size_of::<Self>() + count * (2 * width + 1))
        })
    }

    /// The cost from a gateway to each of the `next`.
    #[inline]
    pub fn row(
        &self,
        mesh: &mut Mesh,
        gateway: &Gateway,
        next: &[Gateway],
    ) -> Result<impl Iterator<Item = Packed> + use<'_>> {
        let index = gateway.index as usize;
        let row = &self.costs[index * self.width..][..self.width];
        if !self.ready[index].load(Ordering::Acquire) {
            mesh.clock.before_slow_work()?;
            // Work that the cache may spare a query does not count among its steps.
            let steps = mesh.clock.steps;
            let costs = costs_from(mesh, gateway.arrival(mesh), next)?;
            mesh.clock.rewind(steps);
            row.iter().zip(costs).for_each(|(cell, cost)| cell.store(Packed::new(cost).0, Ordering::Relaxed));
            self.ready[index].store(true, Ordering::Release);
        }
        Ok(row.iter().map(|cell| Packed(cell.load(Ordering::Relaxed))))
    }
}
