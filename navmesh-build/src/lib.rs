//! Builds and caches voxnav's navmesh tiles.
//!
//! This crate has no stable API: use it through `navmesh-query`.
//!
//! | Folder | Holds | Start at |
//! |---|---|---|
//! | `tile/` | the finished navmesh data, which queries read | `Tile` |
//! | `stages/` | the pipeline that makes a tile from blocks | `build_tile` |
//! | `cache/` | the tiles of every world and body, built on demand | `TileCache` |
//!
//! Each folder imports only from those above it. The files beside this one serve all three.

mod body;
mod cache;
mod limits;
mod obb;
mod stages;
mod tile;

// All that follows is for voxnav's other crates, and may change in any release.
#[doc(hidden)]
pub mod movement;
#[doc(hidden)]
pub mod units;

#[doc(hidden)]
pub use {
    body::Body,
    cache::{CacheCounts, Refusal, TileCache, TileRequest, cached_tile::CachedTile},
    limits::TooComplex,
    obb::{Extent, Obb},
    stages::{build_tile, rasterize::reader::is_climbable},
    tile::{
        Patch, Tile,
        components::{Component, Edge, Edges},
        entrances::Entrance,
        labels::{Labels, Named},
        polygon::Polygon,
        portal::{Hints, LANES, Packed, Portal, Portals},
        seam::Seam,
        traversal::{Traversal, TraversalKind},
    },
};
