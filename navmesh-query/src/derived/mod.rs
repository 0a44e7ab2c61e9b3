//! The derived cache: what flight, swimming and terrain compute from a world, kept beside the cache of tiles.
//!
//! This folder holds the finished data and its keys. `volume` and `terrain` build the data, and import it from here.

pub mod int_aabb;
pub mod keys;
pub mod terrain_tile;
pub mod volume_section;

use std::sync::Arc;

use navmesh_world::internal::ByteLru;
use parking_lot::Mutex;

use self::keys::{SectionKey, TerrainKey};
use self::terrain_tile::TerrainTile;
use self::volume_section::VolumeSection;

/// The tile cache is this many times as large as the derived cache.
const TILE_CACHE_RATIO: usize = 4;
/// What an entry takes apart from its value.
const ENTRY_BYTES: usize = 192;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Section(SectionKey),
    Terrain(TerrainKey),
}

#[derive(Clone)]
enum Value {
    Section(Arc<VolumeSection>),
    Terrain(Arc<TerrainTile>),
}

struct Entry {
    /// Identifies the blocks that the value was derived from. An edit changes it, so nothing needs invalidating.
    stamp: u64,
    value: Value,
}

/// Volume sections and terrain tiles, under one limit and in one least-recently-used order.
pub(crate) struct DerivedCache {
    /// The most derived data that one query may hold, in bytes. It is the size of the tile cache.
    pub query_limit: usize,
    entries: Mutex<ByteLru<Key, Entry>>,
}

impl DerivedCache {
    pub fn new(tile_cache_bytes: usize) -> Self {
        Self { query_limit: tile_cache_bytes, entries: Mutex::default() }
    }

    pub fn section(&self, key: SectionKey, stamp: u64) -> Option<Arc<VolumeSection>> {
        match self.get(&Key::Section(key), stamp)? {
            Value::Section(section) => Some(section),
            Value::Terrain(_) => None,
        }
    }

    pub fn insert_section(&self, key: SectionKey, stamp: u64, section: Arc<VolumeSection>) {
        let bytes = section.bytes();
        self.insert(Key::Section(key), Entry { stamp, value: Value::Section(section) }, bytes);
    }

    pub fn terrain_tile(&self, key: TerrainKey, stamp: u64) -> Option<Arc<TerrainTile>> {
        match self.get(&Key::Terrain(key), stamp)? {
            Value::Terrain(tile) => Some(tile),
            Value::Section(_) => None,
        }
    }

    /// A terrain tile grows as it is used. Inserting it again records its new size.
    pub fn insert_terrain_tile(&self, key: TerrainKey, stamp: u64, tile: Arc<TerrainTile>) {
        let bytes = tile.bytes() + key.options.bytes();
        self.insert(Key::Terrain(key), Entry { stamp, value: Value::Terrain(tile) }, bytes);
    }

    pub fn bytes(&self) -> usize {
        self.entries.lock().bytes()
    }

    /// Drops all that was derived from the snapshots of one world.
    pub fn forget(&self, lineage: u64) {
        self.entries.lock().retain(|key| match key {
            Key::Section(key) => key.lineage != lineage,
            Key::Terrain(key) => key.lineage != lineage,
        });
    }

    fn get(&self, key: &Key, stamp: u64) -> Option<Value> {
        self.entries.lock().get(key).filter(|entry| entry.stamp == stamp).map(|entry| entry.value.clone())
    }

    fn insert(&self, key: Key, entry: Entry, bytes: usize) {
        let mut entries = self.entries.lock();
        entries.insert(key, entry, bytes + ENTRY_BYTES);
        entries.shrink_to(self.query_limit / TILE_CACHE_RATIO);
    }
}
