//! Checks a dive: a swimmer goes level from a bank until it is over deep water, and then straight down into it.

use glam::{DVec3, IVec3, Vec3Swizzles};
use navmesh_build::movement::HIGHEST_DIVE;
use navmesh_build::units::UNIT;
use navmesh_world::internal::{Block, flag};

use super::body_sweep::BodySweep;
use crate::api::error::Result;
use crate::context::QueryContext;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SKIN, in_blocks};

/// How much longer than the body is wide the level stretch may be.
const RUN_OUT: f64 = 1.5;

impl QueryContext {
    /// The surface under a position, if a dive reaches it: there is only air above it, and it is at least 2 deep.
    pub fn deep_water_under(&mut self, at: DVec3) -> Result<Option<f64>> {
        let is_air = |block: &Block| {
            block.boxes.is_empty() && block.flags & (flag::WATER | flag::LAVA | flag::PLATFORM) == 0
        };
        let is_water = |block: &Block| block.boxes.is_empty() && block.flags & flag::WATER != 0;
        let IVec3 { x, y: top, z } = at.floor().as_ivec3();
        let lowest = (at.y - in_blocks(HIGHEST_DIVE) - SKIN).ceil() as i32 - 1;
        for y in (lowest..=top).rev() {
            let is_deep =
                |block: &Block, below: &Block| (!is_air(block)).then(|| is_water(block) && is_water(below));
            match self.blocks.read(IVec3::new(x, y, z), &self.budget, is_deep)? {
                Some(None) => {}
                Some(Some(true)) => {
                    // A fence or a wall on the bed reaches into the cell above it.
                    let is_clear = |_: &Block, bed: &Block| {
                        bed.boxes.iter().all(|cuboid| i32::from(cuboid.max[1]) <= UNIT)
                    };
                    let is_clear = self.blocks.read(IVec3::new(x, y - 1, z), &self.budget, is_clear)?;
                    return Ok((is_clear == Some(true)).then_some(f64::from(y + 1)));
                }
                Some(Some(false)) | None => break,
            }
        }
        Ok(None)
    }
}

impl BodySweep<'_> {
    /// Whether a line along which the body is free is either stretch of a dive.
    pub(super) fn is_dive(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let length = from.xz().distance(to.xz());
        let is_upright = length <= SKIN && to.y < from.y;
        let is_level = (from.y - to.y).abs() <= HEIGHT_TOLERANCE && length <= 2.0 * self.radius + RUN_OUT;
        if !(is_upright || is_level) {
            return Ok(false);
        }
        let Some(surface) = self.context.deep_water_under(to.with_y(from.y))? else { return Ok(false) };
        if is_upright { Ok((surface - 2.0..=surface).contains(&to.y)) } else { self.stands(from) }
    }
}
