//! What voxnav's other crates use. It may change in any release.
//!
//! The files here add the hidden methods of [`World`](crate::World) and [`Write`](crate::Write), by who calls them.
//! The one hidden item elsewhere is the field `Applied::changed`.

mod backing_file;
mod excerpt;
mod reading;
mod replay;
mod storage;
mod summary;
mod tally;

pub use self::reading::Presence;
pub use self::summary::{Counts, Info};
pub use crate::block::{
    Block, Cuboid, NamePattern, Shift, UNIT, block_label, definition_key, fits_pattern, flag, minecraft_names,
};
pub use crate::byte_lru::ByteLru;
pub use crate::changes::{ChangedBox, RecentChanges};
pub use crate::chunk::Chunk;
pub use crate::chunk::masks::ColumnMasks;
pub use crate::chunk::section::Section;
pub use crate::coords::{BlockBox, ChunkCoord, MAX_HALO, MAX_XZ, MAX_Y, MIN_Y, TileCoord};
pub use crate::error::DecodeError;
pub use crate::import::FileInfo;
#[cfg(fuzzing)]
pub use crate::import::fuzzing;
pub use crate::snapshot::links::Link;
pub use crate::snapshot::parts::PlacedPart;
pub use crate::stamps::Stamps;
pub use crate::write::Changed;
pub use crate::write::follow::Rewrites;
