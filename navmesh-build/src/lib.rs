//! Builds and caches voxnav's navmesh tiles.
//!
//! This crate has no stable API: use it through `navmesh-query`. `docs/architecture.md` describes the stages.

mod body;
mod cache;
mod limits;
#[doc(hidden)]
pub mod movement;
mod obb;
mod stages;
mod tile;
#[doc(hidden)]
pub mod units;

#[doc(hidden)]
pub use body::Body;
#[doc(hidden)]
pub use cache::cached_tile::CachedTile;
#[doc(hidden)]
pub use cache::{CacheCounts, Refusal, TileCache, TileRequest};
#[doc(hidden)]
pub use limits::TooComplex;
#[doc(hidden)]
pub use obb::{Extent, Obb};
#[doc(hidden)]
pub use stages::build_tile;
#[doc(hidden)]
pub use stages::rasterize::reader::is_climbable;
#[doc(hidden)]
pub use tile::components::{Component, Edge, Edges};
#[doc(hidden)]
pub use tile::entrances::Entrance;
#[doc(hidden)]
pub use tile::labels::{Labels, Named};
#[doc(hidden)]
pub use tile::polygon::Polygon;
#[doc(hidden)]
pub use tile::portal::{Hints, LANES, Packed, Portal, Portals};
#[doc(hidden)]
pub use tile::seam::Seam;
#[doc(hidden)]
pub use tile::{Patch, Tile, Traversal, TraversalKind};
