//! The tile cache: one LRU cache, bounded in bytes, for every world and body. It builds the tiles that it lacks.
//!
//! A tile carries the stamp of the blocks that it was built from, so nothing is ever invalidated. This is how an edit
//! reaches a tile: the new snapshot has another stamp there, and gets a version of its own, which shares all that it can
//! with the one before. See [`tile`].

mod block_names;
pub mod cached_cluster;
pub mod meter;
mod permits;
pub mod tile;
mod versions;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use lru::LruCache;
use navmesh_world::World;
use navmesh_world::internal::{ChunkCoord, TileCoord};
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use self::block_names::{BlockNames, Wanted};
use self::meter::Meter;
use self::permits::BuildPermits;
use self::tile::Tile;
use self::versions::Versions;
use crate::body::Body;
use crate::doors::Opens;

/// Which navmesh a tile is wanted from: that of one snapshot, for one body.
#[derive(Clone, Copy)]
pub struct TileRequest<'a> {
    pub world: &'a World,
    pub body: &'a Body,
    /// What the body opens, if it opens doors.
    pub opens: &'a Opens,
    /// The names of the blocks that are to label their tops, or their cells if they have no boxes. Sorted.
    pub floors: &'a [Arc<str>],
    /// Patterns of more such names.
    pub patterns: &'a [Arc<str>],
}

impl TileRequest<'_> {
    #[inline]
    fn names_blocks(&self) -> bool {
        !(self.floors.is_empty() && self.patterns.is_empty())
    }
}

/// How much a call may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// It may rebuild a few bricks. It reads no file, and waits for no other build.
    Quick,
    Full,
}

/// Why a call did not do as it was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It takes more than [`Effort::Quick`].
    NotQuick,
    /// The tiles that running queries hold fill the cache.
    Full {
        /// The bytes of all but the one that did not fit.
        others: usize,
    },
}

/// What a cache has done since it was made, and what it holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheCounts {
    pub hits: u64,
    pub misses: u64,
    pub builds: u64,
    /// The builds that started from an earlier version of their tile.
    pub mends: u64,
    pub evictions: u64,
    pub build_nanoseconds: u64,
    pub bytes: usize,
    pub tiles: usize,
}

/// Everything that a tile depends on but its stamp, which chooses among the key's [`Versions`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// The same for all snapshots of one world.
    lineage: u64,
    at: TileCoord,
    body: Body,
    opens: Opens,
    /// The blocks in or near the tile that the request names.
    floors: SmallVec<[Arc<str>; 2]>,
}

/// What the cache's lock guards.
struct Inner {
    entries: LruCache<Key, Versions, FxBuildHasher>,
    counts: CacheCounts,
}

impl Inner {
    /// Puts back an entry that was taken out, unless nothing is left of it.
    fn put_back(&mut self, key: Key, versions: Versions) {
        if !versions.is_empty() {
            self.entries.put(key, versions);
        }
    }
}

pub struct TileCache {
    /// In bytes.
    capacity: usize,
    /// The bytes of every cluster that is alive, in the cache or only in a query's hands.
    live: Arc<Meter>,
    inner: Mutex<Inner>,
    block_names: BlockNames,
    permits: BuildPermits,
}

impl TileCache {
    pub fn new(capacity: usize) -> Self {
        let entries = LruCache::unbounded_with_hasher(FxBuildHasher);
        Self {
            capacity,
            live: Arc::default(),
            inner: Mutex::new(Inner { entries, counts: CacheCounts::default() }),
            block_names: BlockNames::new(),
            permits: BuildPermits::new(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many more builds could start at once.
    pub fn idle_builders(&self) -> usize {
        self.permits.available()
    }

    /// The version of a tile that a request means, if the cache has any version of that tile. This builds nothing, so
    /// some of its clusters may be missing.
    #[inline]
    pub fn find(
        &self,
        request: TileRequest,
        at: TileCoord,
        effort: Effort,
    ) -> Result<Option<Arc<Tile>>, Refusal> {
        let (key, stamp) = self.address(request, at, effort).ok_or(Refusal::NotQuick)?;
        let Inner { entries, counts } = &mut *self.inner.lock();
        let tile = entries.get_mut(&key).map(|versions| versions.get_or_add(&key, stamp, request.world));
        counts.hits += u64::from(tile.as_ref().is_some_and(|tile| tile.is_whole()));
        Ok(tile)
    }

    /// The same, which is added without any cluster if the cache has no version.
    pub fn find_or_add(&self, request: TileRequest, at: TileCoord) -> Arc<Tile> {
        let (key, stamp) = self.address(request, at, Effort::Full).expect("a full effort reads any chunk");
        let mut inner = self.inner.lock();
        inner.entries.get_or_insert_mut(key.clone(), Versions::default).get_or_add(&key, stamp, request.world)
    }

    /// Makes sure that a tile has some of its clusters, and tells whether this call built anything. `world` is a
    /// snapshot that the tile was found for.
    pub fn complete(
        &self,
        tile: &Tile,
        world: &World,
        clusters: impl Iterator<Item = ChunkCoord>,
        effort: Effort,
    ) -> Result<bool, Refusal> {
        let permit = (effort == Effort::Full).then(|| self.permits.acquire());
        let started = Instant::now();
        let mut built = false;
        for at in clusters {
            built |= tile.complete(world, at, effort, &self.live).ok_or(Refusal::NotQuick)?;
        }
        drop(permit);
        let mut inner = self.inner.lock();
        inner.counts.misses += 1;
        if !built {
            return Ok(false);
        }
        inner.counts.build_nanoseconds += started.elapsed().as_nanos() as u64;
        if tile.count_once() {
            inner.counts.builds += 1;
            inner.counts.mends += u64::from(tile.is_edited());
        }
        if !self.make_room(&mut inner) {
            if let Some(mut versions) = inner.entries.pop(&tile.key) {
                versions.remove(tile);
                inner.put_back(tile.key.clone(), versions);
            }
            // No other tile is to blame if this one does not fit by itself.
            let own = tile.held_bytes();
            let others = if own > self.capacity { 0 } else { self.live.bytes().saturating_sub(own) };
            return Err(Refusal::Full { others });
        }
        Ok(true)
    }

    /// The blocks without boxes, in or near a tile, that a request names. Sorted.
    pub fn passable_blocks(
        &self,
        request: TileRequest,
        at: TileCoord,
        effort: Effort,
    ) -> Result<SmallVec<[Arc<str>; 2]>, Refusal> {
        if !request.names_blocks() {
            return Ok(SmallVec::new());
        }
        let names = self.block_names.of_tile(request.world, at, request.body.halo(), effort);
        names
            .and_then(|names| names.asked_for(request, at, Wanted::Passable, effort))
            .ok_or(Refusal::NotQuick)
    }

    /// Evicts what has outgrown the capacity since the last build: clusters gain their seams and memos later.
    pub fn trim(&self) {
        if self.live.bytes() > self.capacity {
            self.make_room(&mut self.inner.lock());
        }
    }

    /// Those of a request's floors that a tile has, and so labels.
    pub fn labelled_floors(
        &self,
        request: TileRequest,
        at: TileCoord,
        effort: Effort,
    ) -> Result<Vec<Arc<str>>, Refusal> {
        Ok(self.address(request, at, effort).ok_or(Refusal::NotQuick)?.0.floors.into_vec())
    }

    /// The key and the stamp that a request means. `None` if it takes more than `effort` to learn which of its named
    /// floors the tile has.
    #[inline]
    fn address(&self, request: TileRequest, at: TileCoord, effort: Effort) -> Option<(Key, u64)> {
        let TileRequest { world, body, opens, .. } = request;
        let stamps = world.stamps(at, body.halo());
        let mut key =
            Key { lineage: world.lineage(), at, body: *body, opens: opens.clone(), floors: SmallVec::new() };
        if request.names_blocks() {
            let names = self.block_names.of_tile(world, at, body.halo(), effort)?;
            key.floors = names.asked_for(request, at, Wanted::All, effort)?;
        }
        // Without named floors, a block that is replaced by another of its shape changes nothing.
        let stamp = if key.floors.is_empty() { stamps.shape } else { stamps.names };
        Some((key, stamp))
    }

    /// Evicts tiles until the rest fit, and tells whether they do. A tile that a query holds stays, since evicting it
    /// would free nothing.
    fn make_room(&self, inner: &mut Inner) -> bool {
        for _ in 0..inner.entries.len() {
            if self.live.bytes() <= self.capacity {
                break;
            }
            let Some((key, mut versions)) = inner.entries.pop_lru() else { break };
            inner.counts.evictions += versions.evict() as u64;
            inner.put_back(key, versions);
        }
        self.live.bytes() <= self.capacity
    }

    /// Drops the tiles of a world that is gone.
    pub fn forget(&self, world: &World) {
        let entries = &mut self.inner.lock().entries;
        let keys = entries.iter().map(|(key, _)| key).filter(|key| key.lineage == world.lineage());
        for key in keys.cloned().collect::<Vec<_>>() {
            entries.pop(&key);
        }
    }

    pub fn counts(&self) -> CacheCounts {
        let inner = self.inner.lock();
        CacheCounts { bytes: self.live.bytes(), tiles: inner.entries.len(), ..inner.counts }
    }

    /// The number of a world's tiles and their bytes, for each body.
    pub fn usage(&self, world: &World) -> BTreeMap<Body, (usize, usize)> {
        let mut usage = BTreeMap::<Body, (usize, usize)>::new();
        for (key, entry) in self.inner.lock().entries.iter().filter(|(key, _)| key.lineage == world.lineage())
        {
            for tile in entry.tiles() {
                let (tiles, bytes) = usage.entry(key.body).or_default();
                *tiles += 1;
                *bytes += tile.held_bytes();
            }
        }
        usage
    }
}
