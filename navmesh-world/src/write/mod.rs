//! A write: changes to a world, as data.
//!
//! An edit reaches a tile in these steps:
//! 1. `validate` checks the limits.
//! 2. `apply` clones the snapshot, and `edits` unpacks, fills and packs each section that the edit reaches.
//! 3. `diff` compares the old blocks with the new, and lists the tiles within whose halo something differs.
//! 4. Those tiles get new stamps (`stamps.rs`). Nothing is rebuilt yet: the next query that enters such a tile finds
//!    no cached tile with its stamp, and builds one.
//!
//! `follow` joins at step 3 with the chunks that a game has saved. `export` turns a snapshot back into writes, and
//! `encoding` a write into bytes.

pub(crate) mod apply;
mod diff;
mod edits;
pub(crate) mod encoding;
pub(crate) mod export;
pub(crate) mod follow;
mod section_data;
mod stored_forms;
pub(crate) mod validate;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::block::BlockDefinition;
use crate::chunk::MissingChunks;
use crate::coords::{BlockBox, ChunkCoord};
use crate::snapshot::links::LinkSpec;
use crate::snapshot::parts::{Modifier, Part};
pub use section_data::SectionData;

/// A list of changes that [`World::apply`](crate::World::apply) makes in order, all or none.
///
/// A block is a state string such as `minecraft:oak_stairs[facing=east]`. The namespace is optional, case
/// and spaces do not matter, and absent properties take their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Write {
    pub(crate) changes: Vec<Change>,
}

/// Stored by position: add variants at the end, and change nothing else without a new version in `encoding`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[rustfmt::skip]
pub(crate) enum Change {
    Fill { min: [i32; 3], max: [i32; 3], block: String },
    Chunk { x: i32, z: i32, #[serde(with = "stored_forms")] sections: Vec<SectionData>, tag: Option<String> },
    ChunkNbt { x: i32, z: i32, nbt: Vec<u8>, tag: Option<String> },
    DeleteChunk { x: i32, z: i32 },
    MissingChunks(#[serde(with = "stored_forms")] MissingChunks),
    Define { name: String, #[serde(with = "stored_forms")] definition: BlockDefinition },
    Part { id: String, #[serde(with = "stored_forms")] part: Option<Box<Part>> },
    Model { id: String, #[serde(with = "stored_forms")] modifier: Option<Modifier> },
    Link { id: String, #[serde(with = "stored_forms")] link: Option<Box<LinkSpec>> },
    /// `Define`, for a door.
    DefineDoor { name: String, #[serde(with = "stored_forms::door")] definition: BlockDefinition },
    /// `Link`, with a cost or a teleport.
    PricedLink { id: String, #[serde(with = "stored_forms::priced_link")] link: Box<LinkSpec> },
}

impl Write {
    /// No changes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one block.
    pub fn set(self, at: [i32; 3], block: impl Into<String>) -> Self {
        self.fill(at, at, block)
    }

    /// Sets every block from `min` to `max`, both included.
    pub fn fill(self, min: [i32; 3], max: [i32; 3], block: impl Into<String>) -> Self {
        self.with(Change::Fill { min, max, block: block.into() })
    }

    /// Replaces the 16 × 16 columns from `x * 16`, `z * 16`. Absent sections are air. `tag` is the sender's
    /// name for this version of the chunk, kept until an edit changes it.
    pub fn chunk(self, x: i32, z: i32, sections: Vec<SectionData>, tag: Option<&str>) -> Self {
        self.with(Change::Chunk { x, z, sections, tag: tag.map(str::to_owned) })
    }

    /// Replaces a chunk with its Anvil NBT, plain or compressed with gzip or zlib.
    pub fn chunk_nbt(self, x: i32, z: i32, nbt: Vec<u8>, tag: Option<&str>) -> Self {
        self.with(Change::ChunkNbt { x, z, nbt, tag: tag.map(str::to_owned) })
    }

    /// Makes a chunk unsent, even if the world's file has it.
    pub fn delete_chunk(self, x: i32, z: i32) -> Self {
        self.with(Change::DeleteChunk { x, z })
    }

    /// Sets what unsent chunks are.
    pub fn missing_chunks(self, missing_chunks: MissingChunks) -> Self {
        self.with(Change::MissingChunks(missing_chunks))
    }

    /// Defines a block, also where it has been placed already. A `name` with properties defines that state
    /// alone.
    pub fn define_block(self, name: impl Into<String>, definition: BlockDefinition) -> Self {
        let name = name.into();
        self.with(if definition.door {
            Change::DefineDoor { name, definition }
        } else {
            Change::Define { name, definition }
        })
    }

    /// Adds or replaces a part.
    pub fn part(self, id: impl Into<String>, part: Part) -> Self {
        self.with(Change::Part { id: id.into(), part: Some(Box::new(part)) })
    }

    /// Removes a part, if it is there.
    pub fn delete_part(self, id: impl Into<String>) -> Self {
        self.with(Change::Part { id: id.into(), part: None })
    }

    /// Sets the modifier of every part that names this model.
    pub fn model(self, id: impl Into<String>, modifier: Modifier) -> Self {
        self.with(Change::Model { id: id.into(), modifier: Some(modifier) })
    }

    /// Removes a model's modifier. Its parts stay.
    pub fn delete_model(self, id: impl Into<String>) -> Self {
        self.with(Change::Model { id: id.into(), modifier: None })
    }

    /// Adds or replaces a link.
    pub fn link(self, id: impl Into<String>, link: LinkSpec) -> Self {
        let (id, link) = (id.into(), Box::new(link));
        let is_priced = link.cost.is_some() || link.teleport;
        self.with(if is_priced {
            Change::PricedLink { id, link }
        } else {
            Change::Link { id, link: Some(link) }
        })
    }

    /// Removes a link, if it is there.
    pub fn delete_link(self, id: impl Into<String>) -> Self {
        self.with(Change::Link { id: id.into(), link: None })
    }

    /// Adds another write's changes after these.
    pub fn then(mut self, other: Write) -> Self {
        self.changes.extend(other.changes);
        self
    }

    /// Whether it holds no change.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    fn with(mut self, change: Change) -> Self {
        self.changes.push(change);
        self
    }
}

/// What a write did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Applied {
    /// How many `set` and `fill` changes lay, wholly or partly, in unsent chunks and were skipped there.
    pub skipped: u64,
    /// Unknown blocks and properties, each named once.
    pub warnings: Vec<String>,
    #[doc(hidden)]
    pub changed: Changed,
    /// Where edits were skipped: the edit's number among the write's edits, and the unsent chunk.
    pub(crate) unsent: BTreeSet<(usize, ChunkCoord)>,
}

/// Where a path could tell the new world from the old.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changed {
    /// Round the blocks whose shape or name changed, the old and new bounds of parts, and the blocks that
    /// hold the old and new ends of links. A block's boxes may reach half a block out of its cell.
    Boxes(Vec<BlockBox>),
    Everything,
}
