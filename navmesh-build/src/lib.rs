//! Builds and caches voxnav's navmesh.
//!
//! This crate has no stable API: use it through `navmesh-query`.
//!
//! | Unit | Size in blocks | Job |
//! |---|---|---|
//! | brick | 8 × 8 × 32 | what is built, and rebuilt after an edit |
//! | cluster | 16 × 16, full height | what a query reads, and a node of the hierarchy |
//! | tile | 32 × 32, full height | what is cached, first built and counted |
//!
//! | Where | What | Start at |
//! |---|---|---|
//! | `cluster/` | the finished navmesh data, which queries read | `Cluster` |
//! | `stages/` | the pipeline that makes a brick from blocks | `build_brick` |
//! | `builder.rs` | a cluster from its bricks, afresh or after an edit | `build_cluster` |
//! | `cache/` | the tiles of every world and body, built on demand | `TileCache` |
//!
//! Each imports only from those above it. The other files serve them all.

mod body;
mod brick;
mod builder;
mod cache;
mod cluster;
mod doors;
mod limits;
mod obb;
mod stages;

// All that follows is for voxnav's other crates, and may change in any release.
#[doc(hidden)]
pub mod movement;
#[doc(hidden)]
pub mod units;

#[doc(hidden)]
pub use {
    body::Body,
    builder::build_cluster,
    cache::{
        CacheCounts, Effort, Refusal, TileCache, TileRequest,
        cached_cluster::{CachedCluster, MemoKey},
        meter::Charge,
        tile::Tile,
    },
    cluster::{
        Cluster, Patch,
        components::{Component, Edge, Edges},
        entrances::Entrance,
        labels::{Labels, Named},
        polygon::Polygon,
        portal::{Hints, LANES, Packed, Portal, Portals},
        seam::Seam,
        traversal::{Traversal, TraversalKind},
    },
    doors::{Opens, is_climbable},
    limits::TooComplex,
    obb::{Extent, Obb},
};
