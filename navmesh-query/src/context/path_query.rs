//! A trip whose input has been checked.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};
use navmesh_world::internal::ChunkCoord;

use super::costs::NEVER;
use super::rules::{in_range, position};
use crate::api::error::{Result, invalid};
use crate::api::request::Trip;

const MOST_TARGETS: usize = 1024;
const WIDEST_WITHIN: f64 = 256.0;
const MOST_MISSING: usize = 16;

/// The ends of a trip, in blocks.
pub(crate) struct PathQuery {
    pub from: DVec3,
    pub targets: Vec<DVec3>,
    pub within: Option<f64>,
    /// Only with `within`. The pipeline sees to it, and gives the searches queries without it.
    pub in_sight: bool,
}

impl PathQuery {
    pub fn new(trip: &Trip) -> Result<Self> {
        in_range("the number of positions in to", trip.to.len() as f64, 1.0, MOST_TARGETS as f64)?;
        Self::of_any_count(trip)
    }

    /// The same, but it may have no target. No search takes such a query.
    pub fn of_any_count(trip: &Trip) -> Result<Self> {
        in_range("the number of positions in to", trip.to.len() as f64, 0.0, MOST_TARGETS as f64)?;
        if trip.in_sight && trip.within.is_none() {
            return Err(invalid("within", "absent", "given beside inSight"));
        }
        Ok(Self {
            from: position("from", trip.from)?,
            targets: trip.to.iter().map(|&target| position("to", target)).collect::<Result<_>>()?,
            within: trip.within.map(|within| in_range("within", within, 0.0, WIDEST_WITHIN)).transpose()?,
            in_sight: trip.in_sight,
        })
    }

    /// The trip to the targets themselves.
    pub fn exactly(&self) -> Self {
        Self { from: self.from, targets: self.targets.clone(), within: None, in_sight: false }
    }

    /// Orders chunks by the length of the trip by way of each.
    pub fn most_promising(&self, chunks: BTreeSet<ChunkCoord>) -> Vec<[i32; 2]> {
        let mut chunks: Vec<[i32; 2]> = chunks.into_iter().map(|at| [at.x, at.z]).collect();
        chunks.sort_by_cached_key(|&chunk| {
            let centre = glam::IVec2::from(chunk).as_dvec2() * 16.0 + 8.0;
            let onward = self.targets.iter().map(|target| target.xz().distance(centre)).fold(NEVER, f64::min);
            (self.from.xz().distance(centre) + onward).to_bits()
        });
        chunks.truncate(MOST_MISSING);
        chunks
    }
}
