//! One cache of tiles, bounded in bytes, for every world and body.
//!
//! A tile carries the stamp of the blocks that it was built from, so nothing is ever invalidated: a snapshot
//! with another stamp misses, and builds its own version.

pub mod build_states;
pub mod cached_tile;
pub mod floor_names;
pub mod permits;
pub mod versions;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use lru::LruCache;
use navmesh_world::World;
use navmesh_world::internal::TileCoord;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use self::build_states::BuildStates;
use self::cached_tile::CachedTile;
use self::floor_names::floor_names;
use self::permits::BuildPermits;
use self::versions::{Build, Versions};
use crate::body::Body;
use crate::stages::rebuild_incremental;

/// The tiles whose floors' names are remembered.
const NAMED_TILES: NonZeroUsize = NonZeroUsize::new(8192).expect("not zero");

/// The navmesh of one snapshot for one body.
#[derive(Clone, Copy)]
pub struct TileRequest<'a> {
    pub world: &'a World,
    pub body: &'a Body,
    /// The blocks whose tops are labelled. Sorted.
    pub floors: &'a [Arc<str>],
}

/// Why there is no tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooComplex,
    /// The tiles that running queries hold fill the cache.
    Full,
}

/// What a cache has done since it was made, and what it holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheCounts {
    pub hits: u64,
    pub misses: u64,
    pub builds: u64,
    /// The builds that mended a draft.
    pub mends: u64,
    pub evictions: u64,
    pub build_nanoseconds: u64,
    pub bytes: usize,
    pub tiles: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    lineage: u64,
    at: TileCoord,
    body: Body,
    floors: Vec<Arc<str>>,
}

struct Inner {
    entries: LruCache<Key, Versions, FxBuildHasher>,
    states: BuildStates,
    counts: CacheCounts,
}

impl Inner {
    fn keep(&mut self, key: Key, versions: Versions) {
        if !versions.is_empty() {
            self.entries.put(key, versions);
        }
    }
}

/// The names of a tile's floors, by lineage, tile and stamp.
type FloorNames = LruCache<(u64, TileCoord), (u64, Arc<[Arc<str>]>), FxBuildHasher>;

pub struct TileCache {
    capacity: usize,
    /// The bytes of every tile that is alive, in the cache or only in a query's hands.
    live_bytes: Arc<AtomicUsize>,
    inner: Mutex<Inner>,
    names: Mutex<FloorNames>,
    build_nanoseconds: AtomicU64,
    builds: BuildPermits,
}

impl TileCache {
    pub fn new(capacity: usize) -> Self {
        let live_bytes = Arc::<AtomicUsize>::default();
        Self {
            capacity,
            inner: Mutex::new(Inner {
                entries: LruCache::unbounded_with_hasher(FxBuildHasher),
                states: BuildStates::new(capacity, live_bytes.clone()),
                counts: CacheCounts::default(),
            }),
            live_bytes,
            names: Mutex::new(LruCache::with_hasher(NAMED_TILES, FxBuildHasher)),
            build_nanoseconds: AtomicU64::new(0),
            builds: BuildPermits::new(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many more builds could start at once.
    pub fn idle_builders(&self) -> usize {
        self.builds.available()
    }

    /// The tile, if it can be had without building or waiting.
    pub fn ready(&self, request: TileRequest, at: TileCoord) -> Option<Arc<CachedTile>> {
        let cached = self.key(request, at, false).and_then(|(key, stamp)| {
            let mut inner = self.inner.lock();
            let tile = inner.entries.get_mut(&key)?.ready(stamp, request.world)?;
            inner.counts.hits += 1;
            Some(tile)
        });
        cached.or_else(|| request.world.is_void(at, request.body.halo()).then(CachedTile::void))
    }

    /// The same, reading the tile's blocks if it takes that to tell which entry is meant.
    pub fn built(&self, request: TileRequest, at: TileCoord) -> Option<Arc<CachedTile>> {
        self.ready(request, at).or_else(|| {
            (!request.floors.is_empty()).then(|| self.key(request, at, true))?;
            self.ready(request, at)
        })
    }

    /// The tile, and whether this call built it.
    pub fn build(&self, request: TileRequest, at: TileCoord) -> Result<(Arc<CachedTile>, bool), Refusal> {
        let (key, stamp) = self.key(request, at, true).expect("names are read when asked for");
        let (build, build_lock, is_edited) = self.claim(&key, stamp, request.world);
        let mut built = false;
        let outcome = build.get_or_init(|| {
            built = true;
            let _guard = build_lock.lock();
            let _permit = self.builds.acquire();
            let started = Instant::now();
            let earlier = self.inner.lock().states.take(&key);
            let outcome = rebuild_incremental(earlier, request.world, at, request.body, &key.floors);
            self.build_nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
            let (tile, mut state) = outcome?;
            // A tile that has been edited is likely to be edited again.
            if is_edited && state.is_reusable() {
                state.trim();
                let inner = &mut *self.inner.lock();
                inner.counts.mends += u64::from(state.is_incremental);
                inner.states.keep(&key, state);
            }
            Ok(CachedTile::new(tile, self.live_bytes.clone()))
        });
        let tile = outcome.clone().map_err(|_| Refusal::TooComplex)?;
        let mut inner = self.inner.lock();
        inner.counts.builds += u64::from(built);
        if built && !self.make_room(&mut inner) {
            if let Some(mut versions) = inner.entries.pop(&key) {
                versions.remove(stamp);
                inner.keep(key, versions);
            }
            return Err(Refusal::Full);
        }
        Ok((tile, built))
    }

    /// Evicts what has outgrown the capacity since the last build: seams and memos come later.
    pub fn trim(&self) {
        if self.live_bytes.load(Relaxed) > self.capacity {
            self.make_room(&mut self.inner.lock());
        }
    }

    fn key(
        &self,
        TileRequest { world, body, floors }: TileRequest,
        at: TileCoord,
        may_read: bool,
    ) -> Option<(Key, u64)> {
        let stamps = world.stamps(at, body.halo());
        let mut key = Key { lineage: world.lineage(), at, body: *body, floors: Vec::new() };
        if !floors.is_empty() {
            let slot = (key.lineage, at);
            let known = self
                .names
                .lock()
                .get(&slot)
                .filter(|entry| entry.0 == stamps.names)
                .map(|entry| entry.1.clone());
            let names = known.or_else(|| {
                let names = may_read.then(|| floor_names(world, at))?;
                self.names.lock().put(slot, (stamps.names, names.clone()));
                Some(names)
            })?;
            key.floors.extend(names.iter().filter(|name| floors.binary_search(name).is_ok()).cloned());
        }
        let stamp = if key.floors.is_empty() { stamps.shape } else { stamps.names };
        Some((key, stamp))
    }

    /// A version's build, the tile's lock, and whether the cache has another version.
    fn claim(&self, key: &Key, stamp: u64, world: &World) -> (Build, Arc<Mutex<()>>, bool) {
        let mut inner = self.inner.lock();
        inner.counts.misses += 1;
        let versions = inner.entries.get_or_insert_mut(key.clone(), Versions::default);
        let is_edited = !versions.is_empty();
        (versions.claim(stamp, world), versions.build_lock.clone(), is_edited)
    }

    /// Evicts until the tiles fit, and tells whether they do. Evicting a held tile would free nothing.
    fn make_room(&self, inner: &mut Inner) -> bool {
        while self.live_bytes.load(Relaxed) > self.capacity && inner.states.drop_oldest() {}
        for _ in 0..inner.entries.len() {
            if self.live_bytes.load(Relaxed) <= self.capacity {
                break;
            }
            let Some((key, mut versions)) = inner.entries.pop_lru() else { break };
            inner.counts.evictions += versions.evict() as u64;
            inner.keep(key, versions);
        }
        self.live_bytes.load(Relaxed) <= self.capacity
    }

    /// Drops the tiles of a world that is gone.
    pub fn forget(&self, world: &World) {
        let Inner { entries, states, .. } = &mut *self.inner.lock();
        let keys: Vec<Key> = entries
            .iter()
            .map(|(key, _)| key)
            .filter(|key| key.lineage == world.lineage())
            .cloned()
            .collect();
        keys.iter().for_each(|key| drop((entries.pop(key), states.take(key))));
    }

    pub fn counts(&self) -> CacheCounts {
        let inner = self.inner.lock();
        CacheCounts {
            build_nanoseconds: self.build_nanoseconds.load(Relaxed),
            bytes: self.live_bytes.load(Relaxed),
            tiles: inner.entries.len(),
            ..inner.counts
        }
    }

    /// The number of a world's tiles and their bytes, for each body.
    pub fn usage(&self, world: &World) -> BTreeMap<Body, (usize, usize)> {
        let mut usage = BTreeMap::<Body, (usize, usize)>::new();
        for (key, entry) in self.inner.lock().entries.iter().filter(|(key, _)| key.lineage == world.lineage())
        {
            for tile in entry.tiles() {
                let (tiles, bytes) = usage.entry(key.body).or_default();
                *tiles = *tiles + 1;
                *bytes = *bytes + tile.held_bytes();
            }
        }
        usage
    }
}
