//! The derived cache: what flight, swimming, terrain and reachability compute from a world, kept beside the cache of tiles.
//!
//! This folder holds the finished data and its keys. `volume`, `terrain` and `walk` build the data, and import it from
//! here. Nothing is ever invalidated: an entry knows its [`source`], and a query takes from it what no edit has come near.

pub mod int_aabb;
pub mod keys;
pub mod region;
pub mod source;
pub mod terrain_tile;
pub mod volume_section;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use navmesh_world::internal::{BlockBox, ByteLru};
use parking_lot::Mutex;

use self::keys::{RegionsKey, SectionKey, TerrainKey};
use self::region::Region;
use self::source::{Source, Version};
use self::terrain_tile::TerrainTile;
use self::volume_section::VolumeSection;

/// The tile cache is this many times as large as the derived cache.
const TILE_CACHE_RATIO: usize = 4;
/// What an entry takes apart from its value.
const ENTRY_BYTES: usize = 256;
/// The most regions under one key. They take at most half of the cache.
const MAX_REGIONS: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Section(SectionKey),
    Terrain(TerrainKey),
    Regions(RegionsKey),
}

#[derive(Clone)]
enum Entry {
    Section(Arc<VolumeSection>, Version),
    Terrain(Arc<TerrainTile>, Version),
    /// The newest first.
    Regions(Arc<[Arc<Region>]>),
}

/// A value from the cache.
pub(crate) enum Cached<T> {
    Current(Arc<T>),
    /// It was derived from another snapshot, which differs only in these boxes.
    Edited(Arc<T>, Vec<BlockBox>),
}

/// Volume sections, terrain tiles and regions, under one limit and in one least-recently-used order.
pub(crate) struct DerivedCache {
    /// The most derived data that one query may hold, in bytes. It is the size of the tile cache.
    pub query_limit: usize,
    entries: Mutex<ByteLru<Key, Entry>>,
    /// Until it is set, a trip need not take the lock to look for regions.
    has_had_regions: AtomicBool,
}

impl DerivedCache {
    pub fn new(tile_cache_bytes: usize) -> Self {
        Self { query_limit: tile_cache_bytes, entries: Mutex::default(), has_had_regions: false.into() }
    }

    pub fn section(&self, key: SectionKey, source: Source) -> Option<Cached<VolumeSection>> {
        self.get(&Key::Section(key), source, |entry| match entry {
            Entry::Section(section, version) => Some((section, version)),
            Entry::Terrain(..) | Entry::Regions(_) => None,
        })
    }

    pub fn insert_section(&self, key: SectionKey, source: Source, section: Arc<VolumeSection>) {
        let version = source.version();
        let bytes = section.bytes() + version.bytes();
        self.insert(&mut self.entries.lock(), Key::Section(key), Entry::Section(section, version), bytes);
    }

    pub fn terrain_tile(&self, key: TerrainKey, source: Source) -> Option<Cached<TerrainTile>> {
        self.get(&Key::Terrain(key), source, |entry| match entry {
            Entry::Terrain(tile, version) => Some((tile, version)),
            Entry::Section(..) | Entry::Regions(_) => None,
        })
    }

    /// A terrain tile grows as it is used. Inserting it again records its new size.
    pub fn insert_terrain_tile(&self, key: TerrainKey, source: Source, tile: Arc<TerrainTile>) {
        let version = source.version();
        let bytes = tile.bytes() + key.bytes() + version.bytes();
        self.insert(&mut self.entries.lock(), Key::Terrain(key), Entry::Terrain(tile, version), bytes);
    }

    /// Each may describe any snapshot of the world.
    #[inline]
    pub fn regions(&self, key: impl FnOnce() -> RegionsKey) -> Option<Arc<[Arc<Region>]>> {
        let key = self.has_had_regions.load(Relaxed).then(key)?;
        regions_of(&mut self.entries.lock(), &Key::Regions(key))
    }

    /// Drops some of a key's regions, and may add one. The oldest go if there are then too many.
    pub fn replace_regions(&self, key: RegionsKey, dropped: &[Arc<Region>], added: Option<Arc<Region>>) {
        self.has_had_regions.store(true, Relaxed);
        let mut bytes = key.bytes();
        let key = Key::Regions(key);
        let mut entries = self.entries.lock();
        let known = regions_of(&mut entries, &key).unwrap_or_default();
        let kept = known.iter().filter(|known| !dropped.iter().any(|dropped| Arc::ptr_eq(known, dropped)));
        let fits = |region: &&Arc<Region>| {
            let fits = bytes + region.bytes <= self.capacity() / 2;
            bytes += if fits { region.bytes } else { 0 };
            fits
        };
        let regions = added.iter().chain(kept).take(MAX_REGIONS).filter(fits).cloned().collect();
        self.insert(&mut entries, key, Entry::Regions(regions), bytes);
    }

    pub fn bytes(&self) -> usize {
        self.entries.lock().bytes()
    }

    /// Drops all that was derived from the snapshots of one world.
    pub fn forget(&self, lineage: u64) {
        self.entries.lock().retain(|key| match key {
            Key::Section(key) => key.lineage != lineage,
            Key::Terrain(key) => key.lineage != lineage,
            Key::Regions(key) => key.lineage != lineage,
        });
    }

    fn capacity(&self) -> usize {
        self.query_limit / TILE_CACHE_RATIO
    }

    fn get<T>(
        &self,
        key: &Key,
        source: Source,
        unpack: impl FnOnce(&Entry) -> Option<(&Arc<T>, &Version)>,
    ) -> Option<Cached<T>> {
        let stamp = source.stamp();
        let (value, version) = match unpack(self.entries.lock().get(key)?)? {
            (value, version) if version.stamp == stamp => return Some(Cached::Current(value.clone())),
            (value, version) => (value.clone(), version.clone()),
        };
        Some(Cached::Edited(value, source.differences(&version)?))
    }

    fn insert(&self, entries: &mut ByteLru<Key, Entry>, key: Key, entry: Entry, bytes: usize) {
        entries.insert(key, entry, bytes + ENTRY_BYTES);
        entries.shrink_to(self.capacity());
    }
}

fn regions_of(entries: &mut ByteLru<Key, Entry>, key: &Key) -> Option<Arc<[Arc<Region>]>> {
    match entries.get(key)? {
        Entry::Regions(regions) => Some(regions.clone()),
        Entry::Section(..) | Entry::Terrain(..) => None,
    }
}
