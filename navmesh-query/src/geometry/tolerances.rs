//! The scale between blocks and a tile's units, and the tolerances of collision tests. Lengths are in blocks.

use navmesh_build::units::{HEIGHT_SLACK, MODIFIER_REACH, SLOPE_SLACK, TOUCH, UNIT};

/// Units in a block.
pub const SCALE: f64 = UNIT as f64;

/// The skin width: how much smaller than the body a checked box is, so that touching is not colliding.
pub const SKIN: f64 = TOUCH / SCALE;
/// How far a waypoint may be above or below its floor.
pub const HEIGHT_TOLERANCE: f64 = HEIGHT_SLACK / SCALE;
/// The same near a rotated part, whose slope tiles hold as small steps.
pub const SLOPE_TOLERANCE: f64 = SLOPE_SLACK / SCALE;
/// How far apart a moving body samples a rotated part.
pub const ROTATED_SAMPLE: f64 = 1.0 / 16.0;
/// How far a modifier's label reaches above and below its part.
pub const MODIFIER_MARGIN: f64 = in_blocks(MODIFIER_REACH);

/// An agent's skin width. It is far less than [`SKIN`], since a game shows an agent where it is.
pub const AGENT_SKIN: f64 = 1e-6;
/// Heights this close are level to an agent.
pub const AGENT_HEIGHT_TOLERANCE: f64 = 1e-4;

/// A length in a tile's units, in blocks.
pub const fn in_blocks(units: i32) -> f64 {
    units as f64 / SCALE
}
