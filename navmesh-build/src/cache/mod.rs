//! The tile cache: one LRU cache, bounded in bytes, for every world and body. It builds the tiles that it lacks.
//!
//! A tile carries the stamp of the blocks that it was built from, so nothing is ever invalidated. This is how an edit
//! reaches a tile: the new snapshot has another stamp there, misses, and builds its own version.

pub mod build_states;
pub mod cached_tile;
pub mod floor_names;
pub mod permits;
pub mod versions;

use std::collections::BTreeMap;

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
use self::floor_names::{FloorNames, Names};
use self::permits::BuildPermits;
use self::versions::{Build, Versions};
use crate::body::Body;
use crate::limits::TooComplex;
use crate::stages::build_tile;
use crate::stages::incremental::{BuildState, rebuild_incremental};
use crate::tile::Tile;

/// Which navmesh a tile is wanted from: that of one snapshot, for one body.
#[derive(Clone, Copy)]
pub struct TileRequest<'a> {
    pub world: &'a World,
    pub body: &'a Body,
    /// The names of the blocks whose tops are to be labelled. Sorted.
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
    /// The builds that were incremental.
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
    /// Those of the request's floors that occur in the tile.
    floors: Vec<Arc<str>>,
}

/// One version of a tile.
struct Address {
    key: Key,
    stamp: u64,
}

impl Address {
    /// `floor_names` gives the names of the tile's floors at a stamp. It is called only if the request names floors.
    fn of(
        request: TileRequest,
        at: TileCoord,
        floor_names: impl FnOnce(u64) -> Option<Names>,
    ) -> Option<Self> {
        let TileRequest { world, body, floors } = request;
        let stamps = world.stamps(at, body.halo());
        let mut key = Key { lineage: world.lineage(), at, body: *body, floors: Vec::new() };
        if !floors.is_empty() {
            let names = floor_names(stamps.names)?;
            key.floors.extend(names.iter().filter(|name| floors.binary_search(name).is_ok()).cloned());
        }
        // Without named floors, a block that is replaced by another of its shape changes nothing.
        let stamp = if key.floors.is_empty() { stamps.shape } else { stamps.names };
        Some(Self { key, stamp })
    }
}

/// A place in the cache for one version of a tile, built or not.
struct Claim {
    build: Build,
    build_lock: Arc<Mutex<()>>,
    /// Whether the cache already had a version of the tile.
    is_edited: bool,
}

/// What the cache's lock guards.
struct Inner {
    entries: LruCache<Key, Versions, FxBuildHasher>,
    states: BuildStates,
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
    /// The bytes of every tile that is alive, in the cache or only in a query's hands.
    live_bytes: Arc<AtomicUsize>,
    inner: Mutex<Inner>,
    floor_names: FloorNames,
    build_nanoseconds: AtomicU64,
    permits: BuildPermits,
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
            floor_names: FloorNames::new(),
            build_nanoseconds: AtomicU64::new(0),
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

    /// The tile, if it can be had without building or waiting.
    pub fn ready(&self, request: TileRequest, at: TileCoord) -> Option<Arc<CachedTile>> {
        let cached = self.known_address(request, at).and_then(|Address { key, stamp }| {
            let mut inner = self.inner.lock();
            let tile = inner.entries.get_mut(&key)?.ready(stamp, request.world)?;
            inner.counts.hits += 1;
            Some(tile)
        });
        cached.or_else(|| request.world.is_void(at, request.body.halo()).then(CachedTile::void))
    }

    /// Like [`Self::ready`], but it may read the tile's blocks to learn which named floors it has.
    pub fn built(&self, request: TileRequest, at: TileCoord) -> Option<Arc<CachedTile>> {
        self.ready(request, at).or_else(|| {
            (!request.floors.is_empty()).then(|| self.address(request, at))?;
            self.ready(request, at)
        })
    }

    /// The tile, and whether this call built it.
    pub fn build(&self, request: TileRequest, at: TileCoord) -> Result<(Arc<CachedTile>, bool), Refusal> {
        let Address { key, stamp } = self.address(request, at);
        let claim = self.claim(&key, stamp, request.world);
        let mut built = false;
        let outcome = claim.build.get_or_init(|| {
            built = true;
            let tile = self.run_build(&key, &claim, request.world)?;
            Ok(CachedTile::new(tile, self.live_bytes.clone()))
        });
        let tile = outcome.clone().map_err(|_| Refusal::TooComplex)?;
        let mut inner = self.inner.lock();
        inner.counts.builds += u64::from(built);
        if built && !self.make_room(&mut inner) {
            if let Some(mut versions) = inner.entries.pop(&key) {
                versions.remove(stamp);
                inner.put_back(key, versions);
            }
            return Err(Refusal::Full);
        }
        Ok((tile, built))
    }

    /// Evicts what has outgrown the capacity since the last build: tiles gain their seams and memos later.
    pub fn trim(&self) {
        if self.live_bytes.load(Relaxed) > self.capacity {
            self.make_room(&mut self.inner.lock());
        }
    }

    /// Runs the pipeline, when it is this build's turn.
    fn run_build(&self, key: &Key, claim: &Claim, world: &World) -> Result<Tile, TooComplex> {
        let _guard = claim.build_lock.lock();
        let _permit = self.permits.acquire();
        let started = Instant::now();
        let earlier = self.inner.lock().states.take(key);
        // A tile that has been edited is likely to be edited again, so only such a one keeps its build state.
        let outcome = if claim.is_edited {
            rebuild_incremental(earlier, world, key.at, &key.body, &key.floors)
                .map(|(tile, state)| (tile, Some(state)))
        } else {
            build_tile(world, key.at, &key.body, &key.floors).map(|tile| (tile, None))
        };
        self.build_nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        let (tile, state) = outcome?;
        if let Some(mut state) = state.filter(BuildState::is_reusable) {
            state.trim();
            let mut inner = self.inner.lock();
            inner.counts.mends += u64::from(state.is_incremental);
            inner.states.keep(key, state);
        }
        Ok(tile)
    }

    /// The version that a request means. It may have to read the tile's blocks for the names of their floors.
    fn address(&self, request: TileRequest, at: TileCoord) -> Address {
        Address::of(request, at, |stamp| Some(self.floor_names.read(request.world, at, stamp)))
            .expect("the names have been read")
    }

    /// The same, if that takes no reading.
    fn known_address(&self, request: TileRequest, at: TileCoord) -> Option<Address> {
        Address::of(request, at, |stamp| self.floor_names.known(request.world, at, stamp))
    }

    /// Counts a miss, and finds or adds the version's place.
    fn claim(&self, key: &Key, stamp: u64, world: &World) -> Claim {
        let mut inner = self.inner.lock();
        inner.counts.misses += 1;
        let versions = inner.entries.get_or_insert_mut(key.clone(), Versions::default);
        let is_edited = !versions.is_empty();
        Claim { build: versions.claim(stamp, world), build_lock: versions.build_lock.clone(), is_edited }
    }

    /// Evicts build states and then tiles until the rest fit, and tells whether they do. A tile that a query holds
    /// stays, since evicting it would free nothing.
    fn make_room(&self, inner: &mut Inner) -> bool {
        while self.live_bytes.load(Relaxed) > self.capacity && inner.states.drop_oldest() {}
        for _ in 0..inner.entries.len() {
            if self.live_bytes.load(Relaxed) <= self.capacity {
                break;
            }
            let Some((key, mut versions)) = inner.entries.pop_lru() else { break };
            inner.counts.evictions += versions.evict() as u64;
            inner.put_back(key, versions);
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
        for key in &keys {
            entries.pop(key);
            states.take(key);
        }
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
                *tiles += 1;
                *bytes += tile.held_bytes();
            }
        }
        usage
    }
}
