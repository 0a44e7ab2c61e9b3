//! The scale between blocks and a tile's units, and the tolerances that queries share.

use navmesh_build::units::{HEIGHT_SLACK, TOUCH, UNIT};

/// Units in a block.
pub(crate) const SCALE: f64 = UNIT as f64;
/// How much smaller than the body a checked box is, so that touching is not colliding. In blocks.
pub(crate) const SKIN: f64 = TOUCH / SCALE;
/// How far a waypoint may be above or below its floor, in blocks.
pub(crate) const HEIGHT_TOLERANCE: f64 = HEIGHT_SLACK / SCALE;
