//! Paths, reachability and rays for a body's box in a voxel world.
//!
//! ```
//! use navmesh_query::{Limits, Navigator, Options, Status, Trip};
//! use navmesh_world::{MissingChunks, World, Write};
//!
//! let yard = Write::new().fill([0, 0, 0], [15, 0, 15], "stone").fill([8, 1, 0], [8, 3, 11], "bricks");
//! let (world, _) = World::new(MissingChunks::Air).apply(&yard)?;
//!
//! let navigator = Navigator::new(64 << 20);
//! let mut pathfinder = navigator.pathfinder(&world, &Options::default(), Limits::default())?;
//! let path = pathfinder.compute(&Trip::new([2.5, 1.0, 2.5], [13.5, 1.0, 2.5]))?;
//! assert_eq!((path.status, path.waypoints.len()), (Status::Success, 4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To read the source, start at `pathfinder.rs`, then `pipeline.rs` and `walk/search.rs`.

mod api;
mod collision;
mod context;
mod derived;
mod distances;
mod explain;
mod geometry;
#[doc(hidden)]
pub mod internal;
mod navigator;
mod navmesh;
pub mod outline;
mod pathfinder;
mod pipeline;
mod placement;
mod sight;
mod smooth;
mod subdivide;
mod terrain;
mod volume;
mod walk;

pub use api::answer::{Action, Path, Ray, Reach, Sight, Status, Waypoint};
pub use api::error::QueryError;
pub use api::options::{Mode, Options, Style, Terrain};
pub use api::request::{Cancel, Limits, Scatter, Trip};
pub use explain::Explanation;
pub use explain::obstacle::Cause;
pub use navigator::{CacheStats, Navigator};
pub use pathfinder::Pathfinder;
pub use placement::{Snap, Verdict};
pub use terrain::ground::{Ground, TerrainClass};
