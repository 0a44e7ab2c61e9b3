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

mod annex;
mod answer;
mod beyond;
mod clock;
mod error;
mod explain;
mod footing;
mod journey;
mod mesh;
mod navigator;
mod options;
#[doc(hidden)]
pub mod outline;
mod pathfinder;
mod placing;
mod plan;
mod prices;
mod request;
mod resolve;
mod route;
mod rules;
mod scatter;
mod search;
mod smooth;
mod terrain;
mod volume;
mod voxels;

pub use answer::{Action, Path, Ray, Reach, Sight, Status, Waypoint};
pub use error::QueryError;
pub use explain::{Cause, Explanation};
#[doc(hidden)]
pub use navigator::Navmesh;
pub use navigator::{CacheStats, Navigator};
pub use options::{Mode, Options, Terrain};
pub use pathfinder::Pathfinder;
pub use placing::{Snap, Verdict};
pub use request::{Cancel, Limits, Scatter, Trip};
#[doc(hidden)]
pub use rules::check_position;
pub use terrain::{Ground, TerrainClass};
