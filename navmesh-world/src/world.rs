//! [`World`], with every method that a game may rely on. Those for voxnav's other crates are in `internal/`.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::chunk::MissingChunks;
use crate::coords::{self, BlockBox, ChunkCoord};
use crate::error::{LoadError, OpenError, WriteError};
use crate::file::BackingFile;
use crate::import::Source;
use crate::snapshot::Snapshot;
use crate::snapshot::links::LinkSpec;
use crate::snapshot::parts::{Modifier, Part};
use crate::snapshot::scan::{BlockFilter, scan};
use crate::write::{Applied, Write, apply, encoding, export};

/// A world at one revision. It never changes, and is cheap to clone and to share between threads.
#[derive(Clone)]
pub struct World(pub(crate) Arc<Snapshot>);

impl World {
    /// An empty world, at revision 0.
    pub fn new(missing_chunks: MissingChunks) -> Self {
        Self(Arc::new(Snapshot::new(missing_chunks, None)))
    }

    /// Opens a save folder, a region folder or file, or any other supported file, recognised by content.
    /// The file is never written. A save's chunks are read when they are first needed, and those that it
    /// lacks are [`MissingChunks::Unknown`]; all round any other file is [`MissingChunks::Air`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let file = BackingFile::new(Source::open(path.as_ref())?);
        let missing = if file.is_on_demand() { MissingChunks::Unknown } else { MissingChunks::Air };
        Ok(Self(Arc::new(Snapshot::new(missing, Some(file)))))
    }

    /// The world after a write, one revision on. This world stays as it is, and the two share whatever the
    /// write left alone.
    pub fn apply(&self, write: &Write) -> Result<(World, Applied), WriteError> {
        let (next, applied) = apply::apply(&self.0, write)?;
        Ok((Self(Arc::new(next)), applied))
    }

    /// How many writes have been applied.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }

    /// The state string of the block at `[x, y, z]`, which a [`Write`] takes back as the same block. One of
    /// Minecraft's has its namespace and all its properties; any other is as it was given, in lower case and with
    /// its properties sorted.
    ///
    /// `None` means that the block is outside the world, or that its chunk is unsent. With [`MissingChunks::Air`]
    /// an unsent chunk is air instead. Over a Minecraft save, this may read a chunk from disk.
    ///
    /// ```
    /// use navmesh_world::{MissingChunks, SectionData, World, Write};
    ///
    /// let write = Write::new()
    ///     .chunk(0, 0, vec![SectionData::uniform(0, "stone")], None)
    ///     .set([3, 16, 3], "oak_slab[type=top]");
    /// let (world, _) = World::new(MissingChunks::Unknown).apply(&write)?;
    ///
    /// assert_eq!(world.block([3, 15, 3]).unwrap(), "minecraft:stone");
    /// assert_eq!(world.block([3, 16, 3]).unwrap(), "minecraft:oak_slab[type=top,waterlogged=false]");
    /// assert_eq!(world.block([3, 17, 3]).unwrap(), "minecraft:air");
    /// assert_eq!(world.block([16, 15, 3]), None);
    /// # Ok::<(), navmesh_world::WriteError>(())
    /// ```
    pub fn block(&self, at: [i32; 3]) -> Option<String> {
        if !coords::is_in_world(at) {
            return None;
        }
        let [x, y, z] = at;
        let chunk = self.0.or_missing(self.0.sent(ChunkCoord::of_block(x, z)))?;
        Some(chunk.block((x & 15) as usize, y, (z & 15) as usize).state.to_string())
    }

    /// The blocks from `min` to `max`, both included, that a filter accepts, each with its state string. They come a
    /// section of 16 × 16 × 16 at a time, which is read only then. Unsent chunks have none.
    ///
    /// ```
    /// use navmesh_world::{BlockFilter, MissingChunks, World, Write};
    ///
    /// let write = Write::new().fill([0, 0, 0], [9, 0, 9], "stone").set([4, 1, 2], "trapped_chest");
    /// let (world, _) = World::new(MissingChunks::Air).apply(&write)?;
    ///
    /// let filter = BlockFilter::named(["*chest", "barrel"]);
    /// let chests: Vec<_> = world.blocks_in([0, 0, 0], [9, 9, 9], &filter).map(|(at, _)| at).collect();
    /// assert_eq!(chests, [[4, 1, 2]]);
    /// # Ok::<(), navmesh_world::WriteError>(())
    /// ```
    pub fn blocks_in(
        &self,
        min: [i32; 3],
        max: [i32; 3],
        filter: &BlockFilter,
    ) -> impl Iterator<Item = ([i32; 3], String)> {
        BlockBox { min, max }.by_section().flat_map(|piece| {
            let chunk = self.0.or_missing(self.0.sent(ChunkCoord::of_block(piece.min[0], piece.min[2])));
            chunk.map_or_else(Vec::new, |chunk| scan(&chunk, piece, filter))
        })
    }

    /// A part, as it was written.
    pub fn part(&self, id: &str) -> Option<Part> {
        self.0.parts.given.get(id).cloned()
    }

    /// The id of every part, sorted.
    pub fn part_ids(&self) -> impl Iterator<Item = &str> {
        self.0.parts.given.keys().map(|id| &**id)
    }

    /// A model's modifier.
    pub fn model(&self, id: &str) -> Option<Modifier> {
        self.0.parts.models.get(id).cloned()
    }

    /// The id of every model that has a modifier, sorted.
    pub fn model_ids(&self) -> impl Iterator<Item = &str> {
        self.0.parts.models.keys().map(|id| &**id)
    }

    /// A link, as it was written.
    pub fn link(&self, id: &str) -> Option<LinkSpec> {
        self.0.links.all.get(id).map(|link| link.spec())
    }

    /// The id of every link, sorted.
    pub fn link_ids(&self) -> impl Iterator<Item = &str> {
        self.0.links.all.keys().map(|id| &**id)
    }

    /// The whole world as bytes for [`World::load`]: its blocks, chunk tags, block definitions, parts, models, links
    /// and [`MissingChunks`]. Later releases read them too. They are not compressed, and have no checksum.
    ///
    /// A world from [`World::open`] is saved with all of its file's blocks, so the bytes need no file. That reads
    /// every chunk of a Minecraft save, and takes memory in proportion. Chunks that are unfinished or damaged there
    /// are saved as unsent.
    ///
    /// ```
    /// use navmesh_world::{MissingChunks, World, Write};
    ///
    /// let (world, _) = World::new(MissingChunks::Air).apply(&Write::new().set([1, 2, 3], "mygame:crate"))?;
    /// let bytes = world.save();
    ///
    /// let loaded = World::load(&bytes)?;
    /// assert_eq!(loaded.block([1, 2, 3]).unwrap(), "mygame:crate");
    /// assert!(World::load(&bytes[..bytes.len() - 1]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Vec<u8> {
        encoding::encode(&export::whole_world(&self.0))
    }

    /// The world that [`World::save`] gave these bytes for. It is a new world: it is at revision 0, has no file, and
    /// shares no built tiles with the one that was saved.
    pub fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        let write = encoding::decode(bytes).map_err(LoadError::undecodable)?;
        let snapshot =
            apply::restore(&write).map_err(|error| LoadError::Damaged { reason: error.to_string() })?;
        Ok(Self(Arc::new(snapshot)))
    }
}

impl fmt::Debug for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("World")
            .field("revision", &self.0.revision)
            .field("path", &self.0.file.as_ref().map(|file| file.source.path()))
            .finish_non_exhaustive()
    }
}
