//! Reading a world, for the tile builder and the queries.

use std::sync::{Arc, Weak};

use crate::changes::RecentChanges;
use crate::chunk::{Chunk, MissingChunks};
use crate::coords::{ChunkCoord, TileCoord};
use crate::snapshot::Snapshot;
use crate::snapshot::links::Link;
use crate::snapshot::parts::PlacedPart;
use crate::stamps::Stamps;
use crate::world::World;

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
        let sent = match (self.0.written.get(&at), &self.0.file) {
            (Some(written), _) => self.0.visible_chunk(written),
            (None, Some(file)) => file.chunk_if_ready(at)?,
            (None, None) => None,
        };
        Some(self.0.or_missing(sent))
    }

    /// A weak reference to this snapshot.
    pub fn presence(&self) -> Presence {
        Presence(Arc::downgrade(&self.0))
    }

    /// The same snapshot, with a [presence](Self::presence) of its own.
    pub fn twin(&self) -> Self {
        Self(Arc::new(Snapshot::clone(&self.0)))
    }

    /// The version of all within `halo` (1 to `MAX_HALO`) columns of a tile.
    #[inline]
    pub fn stamps(&self, tile: TileCoord, halo: i32) -> Stamps {
        self.0.stamps.get(tile, halo)
    }

    /// Where the latest writes changed something within `MAX_HALO` of a tile.
    pub fn recent_changes(&self, tile: TileCoord) -> RecentChanges {
        self.0.stamps.recent_changes(tile)
    }

    /// Whether it is known, without decoding a chunk, that no block or part is within `halo` of a tile.
    pub fn is_void(&self, tile: TileCoord, halo: i32) -> bool {
        let may_have_blocks = |at: ChunkCoord| match self.0.written.get(&at) {
            Some(written) => written.chunk.as_ref().is_some_and(|chunk| !chunk.sections().is_empty()),
            None => self.0.file.as_ref().is_some_and(|file| file.may_have_blocks(at)),
        };
        !tile.blocks(halo).chunks().any(may_have_blocks) && !self.0.parts.any_within(tile, halo)
    }

    /// The parts within `MAX_HALO` of a tile, by id. Those that neither collide nor label are left out.
    pub fn parts_near(&self, tile: TileCoord) -> Vec<Arc<PlacedPart>> {
        self.0.parts.near(tile)
    }

    /// The part with this id, if it collides or labels.
    pub fn placed_part(&self, id: &str) -> Option<Arc<PlacedPart>> {
        self.0.parts.placed.get(id).cloned()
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

    /// Whether any link has a cost of its own.
    pub fn has_priced_links(&self) -> bool {
        self.0.links.priced > 0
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

    /// False if no part, model or link of this world has ever had the label.
    pub fn may_have_label(&self, label: &str) -> bool {
        self.0.seen_labels.may_hold(label)
    }

    /// The labels of its parts, models and links, and the names of its own blocks, as far as they are known.
    pub fn own_names(&self) -> Vec<Arc<str>> {
        let mut names = [self.0.seen_labels.sorted(), self.0.seen.sorted()].concat();
        names.extend(self.0.file.iter().flat_map(|file| file.shared.seen.sorted()));
        names.extend(self.0.definitions.iter().map(|(key, _)| key.into()));
        names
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

/// Tells whether anybody still holds a snapshot, without holding it.
pub struct Presence(Weak<Snapshot>);

impl Presence {
    #[inline]
    pub fn is_held(&self) -> bool {
        self.0.strong_count() > 0
    }
}
