//! The scale between blocks and a tile's units, and the tolerances that queries share.

use navmesh_build::units::UNIT;

/// Units in a block.
pub(crate) const SCALE: f64 = UNIT as f64;
