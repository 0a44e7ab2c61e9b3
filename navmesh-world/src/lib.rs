//! Voxel worlds: block shapes, chunks, parts, links, edits and snapshots.
//!
//! A [`World`] never changes. A [`Write`] makes the next one, which shares all that it left alone.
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

mod base;
mod block;
mod byte_lru;
mod chunk;
mod chunk_cache;
mod coords;
mod digest;
mod error;
mod history;
mod import;
mod links;
mod overlay;
mod parts;
mod section;
mod stamps;
mod summary;
mod world;
mod write;

pub use block::{BlockDefinition, Fluid};
pub use error::{OpenError, WriteError};
pub use links::LinkSpec;
pub use parts::{Modifier, Part};
pub use world::{MissingChunks, World};
pub use write::{Applied, SectionData, Write};

/// What voxnav's other crates read. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::block::{Block, Cuboid, Shift, UNIT, block_label, definition_key, flag};
    pub use crate::byte_lru::ByteLru;
    pub use crate::chunk::Chunk;
    pub use crate::coords::{BlockBox, ChunkCoord, MAX_HALO, MAX_XZ, MAX_Y, MIN_Y, TileCoord};
    pub use crate::error::DecodeError;
    #[cfg(fuzzing)]
    pub use crate::import::fuzzing;
    pub use crate::links::Link;
    pub use crate::parts::PlacedPart;
    pub use crate::section::{ColumnMasks, Section};
    pub use crate::stamps::Stamps;
    pub use crate::summary::{Counts, FileInfo, Info};
    pub use crate::world::Presence;
    pub use crate::write::{Changed, Rewrites};
}

/// Persistent maps: a copy is free, and a change copies one path of the tree.
type HashTrie<K, V> = rpds::HashTrieMap<K, V, archery::ArcTK, rustc_hash::FxBuildHasher>;
type Sorted<K, V> = rpds::RedBlackTreeMapSync<K, V>;
