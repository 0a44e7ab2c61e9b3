//! Builds a [`VolumeSection`] from the blocks and parts in and around it.
//!
//! Obstacles are grown by the body (a Minkowski sum), so that the body is a point, at its feet, in what is left.

mod carve;
mod cubes;
mod rasterize;
mod rasterize_parts;
mod section;
mod shapes;

use glam::IVec3;
use navmesh_build::Labels;

use self::carve::carve;
use self::rasterize::rasterize;
use self::section::assemble;
use crate::api::error::{QueryError, Result};
use crate::api::options::Mode;
use crate::context::QueryContext;
use crate::derived::keys::SectionKey;
use crate::derived::volume_section::VolumeSection;

/// How far a swimmer's feet stay under the surface, in blocks.
pub(super) const SWIM_DEPTH: f64 = 0.1;

/// `at` is in sections.
pub(super) fn build_section(
    context: &mut QueryContext,
    at: IVec3,
    key: &SectionKey,
) -> Result<VolumeSection> {
    let shapes = rasterize(context, at, key)?;
    let Some(free_space) = carve(&shapes, &mut context.budget)? else {
        // The error names the corner of the tile.
        return Err(QueryError::TooComplex { x: at.x >> 1 << 5, z: at.z >> 1 << 5 });
    };
    let medium = if context.rules.mode == Mode::Swim { Labels::WATER } else { Labels::NONE };
    Ok(assemble(&free_space, medium, &shapes))
}
