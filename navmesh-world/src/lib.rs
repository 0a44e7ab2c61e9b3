//! Voxel worlds: block shapes, chunks, parts, links, edits and snapshots.
//!
//! A [`World`] never changes. A [`Write`] makes the next one, which shares all that it left alone.
//! [`World::block`] and [`World::blocks_in`] read blocks back, and
//! [`World::save`] and [`World::load`] keep a world between runs.
//!
//! ```
//! use navmesh_world::{MissingChunks, World, Write};
//!
//! let empty = World::new(MissingChunks::Air);
//! let write = Write::new().fill([0, 0, 0], [15, 0, 15], "stone").set([4, 1, 4], "oak_slab[type=top]");
//! let (world, applied) = empty.apply(&write)?;
//! assert_eq!((empty.revision(), world.revision()), (0, 1));
//! assert!(applied.warnings.is_empty());
//! # Ok::<(), navmesh_world::WriteError>(())
//! ```

// By layer: each module uses only those in the groups above it.
mod byte_lru;
mod coords;
mod error;
mod persistent;

mod block;
mod stamps;

mod changes;
mod chunk;

mod import;

mod file;

mod snapshot;

mod write;

mod world;

#[doc(hidden)]
pub mod internal;

pub use block::{BlockDefinition, Fluid};
pub use chunk::MissingChunks;
pub use error::{LoadError, OpenError, WriteError};
pub use snapshot::links::LinkSpec;
pub use snapshot::parts::{Modifier, Part};
pub use snapshot::scan::BlockFilter;
pub use world::World;
pub use write::{Applied, SectionData, Write};
