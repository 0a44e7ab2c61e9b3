//! Builds and caches voxnav's navmesh tiles.
//!
//! This crate has no stable API: use it through `navmesh-query`. `docs/architecture.md` describes the stages.

mod body;
mod budget;
mod buffer;
mod cache;
mod cached;
mod components;
mod crossings;
mod drafts;
mod entrances;
mod field;
mod floor_names;
mod gaps;
mod grid;
mod joins;
mod labels;
mod mend;
#[doc(hidden)]
pub mod movement;
mod moves;
mod obb;
mod parts;
mod pipeline;
mod polygon;
mod portal;
mod portals;
mod rectangles;
mod ropes;
mod rows;
mod seam;
mod span;
mod survey;
mod tile;
mod turnstile;
#[doc(hidden)]
pub mod units;
mod versions;

#[doc(hidden)]
pub use {
    body::Body,
    budget::TooComplex,
    cache::{CacheCounts, Refusal, TileCache, TileRequest},
    cached::CachedTile,
    components::{Component, Edge, Edges},
    entrances::Entrance,
    labels::{Labels, Named},
    obb::{Extent, Obb},
    pipeline::build_tile,
    polygon::Polygon,
    portal::{Hints, LANES, Packed, Portal, Portals},
    seam::Seam,
    survey::is_climbable,
    tile::{Patch, Tile, Traversal, TraversalKind},
};
