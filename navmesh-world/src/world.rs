//! A snapshot of a world: a file, and all that has been written over it.

use std::fmt;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use crate::base::Base;
use crate::block::{self, Definitions, SeenNames};
use crate::chunk::Chunk;
use crate::coords::{ChunkCoord, TileCoord};
use crate::import::Source;
use crate::links::{Link, Links};
use crate::overlay::Overlay;
use crate::parts::{Parts, PlacedPart};
use crate::stamps::{self, MAX_TOUCHED, StampMap, Stamps};
use crate::{HashTrie, OpenError};

/// What a chunk is until it has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MissingChunks {
    /// Impassable. Edits there are skipped.
    #[default]
    Unknown,
    /// Empty. Edits there create it.
    Air,
}

/// A world at one revision. It never changes, and is cheap to clone and to share between threads.
#[derive(Clone)]
pub struct World(pub(crate) Arc<Snapshot>);

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub revision: u64,
    pub lineage: u64,
    pub missing: MissingChunks,
    pub base: Option<Arc<Base>>,
    pub written: HashTrie<ChunkCoord, Written>,
    /// How many of `written` hold a chunk, and the memory that they all take.
    pub written_chunks: usize,
    pub written_bytes: usize,
    pub definitions: Definitions,
    pub seen: Arc<SeenNames>,
    pub parts: Parts,
    pub links: Links,
    pub stamps: StampMap,
}

/// A chunk that was sent or edited, or (`None`) a file's chunk that was deleted.
#[derive(Clone)]
pub(crate) struct Written {
    pub chunk: Option<Arc<Chunk>>,
    pub tag: Option<Arc<str>>,
    /// Present if only edits have written the chunk, over a file.
    pub overlay: Option<Overlay>,
}

impl Written {
    fn bytes(&self) -> usize {
        128 + self.chunk.as_deref().map_or(0, Chunk::bytes)
            + self.tag.as_deref().map_or(0, str::len)
            + self.overlay.as_ref().map_or(0, Overlay::bytes)
    }
}

impl Snapshot {
    fn new(missing: MissingChunks, base: Option<Base>) -> Self {
        Self {
            revision: 0,
            lineage: stamps::fresh(),
            missing,
            base: base.map(Arc::new),
            written: HashTrie::default(),
            written_chunks: 0,
            written_bytes: 0,
            definitions: Definitions::default(),
            seen: Arc::default(),
            parts: Parts::default(),
            links: Links::default(),
            stamps: StampMap::new(),
        }
    }

    /// The chunk that was written or is in the file.
    pub fn sent(&self, at: ChunkCoord) -> Option<Arc<Chunk>> {
        match self.written.get(&at) {
            Some(written) => self.shown(written),
            None => self.base.as_ref()?.chunk(at),
        }
    }

    /// Edits over a chunk that a save lacks wait for it, unless such a chunk counts as air.
    fn shown(&self, written: &Written) -> Option<Arc<Chunk>> {
        let lacks_ground = written.overlay.as_ref().is_some_and(|overlay| overlay.lacks_ground);
        written.chunk.clone().filter(|_| !lacks_ground || self.missing == MissingChunks::Air)
    }

    /// Stamps outlive what was deleted or moved away. Starting afresh bounds them, at the price of a rebuild.
    pub fn bound_stamps(&mut self) {
        if self.stamps.len() > 4 * (MAX_TOUCHED + self.written.size() + self.parts.placed.size()) {
            self.stamps = StampMap::new();
        }
    }

    /// What a reader finds, given what was sent.
    pub fn or_missing(&self, sent: Option<Arc<Chunk>>) -> Option<Arc<Chunk>> {
        sent.or_else(|| (self.missing == MissingChunks::Air).then(|| Chunk::empty().clone()))
    }

    pub fn store(&mut self, at: ChunkCoord, new: Written) {
        if let Some(old) = self.written.get(&at) {
            self.written_chunks -= usize::from(old.chunk.is_some());
            self.written_bytes -= old.bytes();
        }
        if new.chunk.is_none() && self.base.is_none() {
            self.written.remove_mut(&at);
            return;
        }
        self.written_chunks += usize::from(new.chunk.is_some());
        self.written_bytes += new.bytes();
        self.written.insert_mut(at, new);
    }

    pub fn may_name_block(&self, label: &str) -> bool {
        // A mod's block may lie in a chunk that has not been decoded, and answers must not depend on that.
        let in_file =
            |base: &Arc<Base>| base.is_on_demand() && label.contains(':') || base.file.seen.may_hold(label);
        block::is_minecraft_name(label)
            || self.seen.may_hold(label)
            || self.base.as_ref().is_some_and(in_file)
    }
}

impl World {
    /// An empty world, at revision 0.
    pub fn new(missing_chunks: MissingChunks) -> Self {
        Self(Arc::new(Snapshot::new(missing_chunks, None)))
    }

    /// Opens a save folder, a region folder or file, or any other supported file, recognised by content.
    /// The file is never written. A save's chunks are read when they are first needed, and those that it
    /// lacks are [`MissingChunks::Unknown`]; all round any other file is [`MissingChunks::Air`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let base = Base::new(Source::open(path.as_ref())?);
        let missing = if base.is_on_demand() { MissingChunks::Unknown } else { MissingChunks::Air };
        Ok(Self(Arc::new(Snapshot::new(missing, Some(base)))))
    }

    /// How many writes have been applied.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }
}

/// Reading, for the builder and the queries.
#[doc(hidden)]
impl World {
    pub fn missing_chunks(&self) -> MissingChunks {
        self.0.missing
    }

    /// A number that this snapshot shares with all that are derived from it, and with no other world.
    pub fn lineage(&self) -> u64 {
        self.0.lineage
    }

    /// `None` is unsent. A save's chunk is decoded if need be.
    pub fn chunk(&self, at: ChunkCoord) -> Option<Arc<Chunk>> {
        self.0.or_missing(self.0.sent(at))
    }

    /// What [`World::chunk`] gives, or `None` if that would read a file.
    pub fn chunk_if_ready(&self, at: ChunkCoord) -> Option<Option<Arc<Chunk>>> {
        let sent = match (self.0.written.get(&at), &self.0.base) {
            (Some(written), _) => self.0.shown(written),
            (None, Some(base)) => base.chunk_if_ready(at)?,
            (None, None) => None,
        };
        Some(self.0.or_missing(sent))
    }

    pub fn presence(&self) -> Presence {
        Presence(Arc::downgrade(&self.0))
    }

    /// The version of all within `halo` (1 to `MAX_HALO`) columns of a tile.
    #[inline]
    pub fn stamps(&self, tile: TileCoord, halo: i32) -> Stamps {
        self.0.stamps.get(tile, halo)
    }

    /// Whether it is known, without decoding a chunk, that no block or part is within `halo` of a tile.
    pub fn is_void(&self, tile: TileCoord, halo: i32) -> bool {
        let may_have_blocks = |at: ChunkCoord| match self.0.written.get(&at) {
            Some(written) => written.chunk.as_ref().is_some_and(|chunk| !chunk.sections().is_empty()),
            None => self.0.base.as_ref().is_some_and(|base| base.may_have_blocks(at)),
        };
        !tile.blocks(halo).chunks().any(may_have_blocks) && !self.0.parts.any_within(tile, halo)
    }

    /// The parts within `MAX_HALO` of a tile, by id. Those that neither collide nor label are left out.
    pub fn parts_near(&self, tile: TileCoord) -> Vec<Arc<PlacedPart>> {
        self.0.parts.near(tile)
    }

    pub fn has_parts(&self) -> bool {
        !self.0.parts.placed.is_empty()
    }

    /// Every part that collides or labels, by id.
    pub fn parts(&self) -> Vec<Arc<PlacedPart>> {
        self.0.parts.placed.values().cloned().collect()
    }

    /// The links with an end within `MAX_HALO` of a tile, by id.
    pub fn links_near(&self, tile: TileCoord) -> Vec<Arc<Link>> {
        self.0.links.near(tile)
    }

    pub fn link_count(&self) -> usize {
        self.0.links.all.size()
    }

    /// Every link, by id.
    pub fn links(&self) -> Vec<Arc<Link>> {
        self.0.links.all.values().cloned().collect()
    }

    /// The version of the set of links. A value means one set in the whole process.
    pub fn links_stamp(&self) -> u64 {
        self.0.links.stamp
    }

    /// False if no block of this world has the label, which `block_label` has normalised.
    pub fn may_name_block(&self, label: &str) -> bool {
        self.0.may_name_block(label) || self.0.definitions.has(label)
    }

    pub fn has_part(&self, id: &str) -> bool {
        self.0.parts.given.contains_key(id)
    }

    pub fn has_model(&self, id: &str) -> bool {
        self.0.parts.models.contains_key(id)
    }

    pub fn has_link(&self, id: &str) -> bool {
        self.0.links.all.contains_key(id)
    }
}

/// The file and the revision, for storage and replicas.
#[doc(hidden)]
impl World {
    /// The same content under another revision.
    pub fn with_revision(&self, revision: u64) -> Self {
        Self(Arc::new(Snapshot { revision, ..Snapshot::clone(&self.0) }))
    }

    /// The path that was opened.
    pub fn path(&self) -> Option<&Path> {
        Some(self.0.base.as_ref()?.source.path())
    }

    /// A hash of the file's content (for a save, of its regions' sizes and indexes), the same for a copy
    /// on another machine.
    pub fn fingerprint(&self) -> Option<u64> {
        Some(self.0.base.as_ref()?.source.fingerprint())
    }

    /// Whether the names, sizes or times of the files differ from when they were opened, or a read failed
    /// for want of file descriptors. Either way the file should be opened again.
    pub fn file_has_changed(&self) -> bool {
        self.0.base.as_ref().is_some_and(|base| base.source.has_changed())
    }

    /// All that was written over this world, over `opened`'s file instead, at the next revision.
    pub fn rebased_on(&self, opened: &World) -> Self {
        let mut next = Snapshot::clone(&self.0);
        next.base = opened.0.base.as_ref().map(|new| Arc::new(new.view(&next.definitions)));
        if let (Some(old), Some(new)) = (&self.0.base, &next.base) {
            new.file.cache_limit.store(old.file.cache_limit.load(Ordering::Relaxed), Ordering::Relaxed);
        }
        next.lay_edits_again();
        next.stamps = StampMap::new();
        next.revision += 1;
        Self(Arc::new(next))
    }

    /// Bounds the memory of a save's decoded chunks, for every snapshot over it. The default is 256 MiB.
    pub fn set_chunk_cache_bytes(&self, bytes: usize) {
        if let Some(base) = &self.0.base {
            base.file.cache_limit.store(bytes, Ordering::Relaxed);
        }
    }

    /// Warnings about the file that have not been taken yet: why a save has no usable chunk, and each damaged chunk.
    pub fn take_warnings(&self) -> Vec<String> {
        self.0.base.as_ref().map_or_else(Vec::new, |base| base.take_warnings())
    }
}

impl fmt::Debug for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("World")
            .field("revision", &self.0.revision)
            .field("path", &self.path())
            .finish_non_exhaustive()
    }
}

/// Tells whether anybody still holds a snapshot, without holding it.
pub struct Presence(Weak<Snapshot>);

impl Presence {
    #[inline]
    pub fn is_held(&self) -> bool {
        self.0.strong_count() > 0
    }
}
