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
use navmesh_build::{Body, Labels};
use navmesh_world::internal::BlockBox;

use self::carve::carve;
use self::rasterize::{blocks_above, blocks_beside, rasterize};
use self::section::assemble;
use crate::api::error::{QueryError, Result};
use crate::api::options::Mode;
use crate::context::QueryContext;
use crate::derived::keys::SectionKey;
use crate::derived::volume_section::VolumeSection;

/// How far a swimmer's feet stay under the surface, in blocks.
pub(super) const SWIM_DEPTH: f64 = 0.1;

/// The blocks that a section depends on, with any part that touches them. `at` is in sections.
pub(super) fn blocks_read(at: IVec3, body: &Body) -> BlockBox {
    let corner = at * 16;
    let top = corner + 15 + IVec3::Y * blocks_above(body);
    // One more above, for the label of a part that hangs there.
    BlockBox { min: (corner - IVec3::Y).into(), max: (top + IVec3::Y).into() }.widened(blocks_beside(body))
}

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
    let medium = if context.rules.mode == Mode::Fly { Labels::NONE } else { Labels::WATER };
    Ok(assemble(&free_space, medium, &shapes))
}
