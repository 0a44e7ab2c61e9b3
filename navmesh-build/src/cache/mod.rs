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

use self::build_states::Drafts;
use self::cached_tile::CachedTile;
use self::floor_names::floor_names;
use self::permits::Turnstile;
use self::versions::{Build, Versions};
use crate::body::Body;
use crate::stages::build_on;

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

struct Shelf {
    entries: LruCache<Key, Versions, FxBuildHasher>,
    drafts: Drafts,
    counts: CacheCounts,
}

impl Shelf {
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
    ledger: Arc<AtomicUsize>,
    shelf: Mutex<Shelf>,
    names: Mutex<FloorNames>,
    build_nanoseconds: AtomicU64,
    builds: Turnstile,
}

impl TileCache {
    pub fn new(capacity: usize) -> Self {
        let ledger = Arc::<AtomicUsize>::default();
        Self {
            capacity,
            shelf: Mutex::new(Shelf {
                entries: LruCache::unbounded_with_hasher(FxBuildHasher),
                drafts: Drafts::new(capacity, ledger.clone()),
                counts: CacheCounts::default(),
            }),
            ledger,
            names: Mutex::new(LruCache::with_hasher(NAMED_TILES, FxBuildHasher)),
            build_nanoseconds: AtomicU64::new(0),
            builds: Turnstile::new(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many more builds could start at once.
    pub fn idle_builders(&self) -> usize {
        self.builds.vacancies()
    }

    /// The tile, if it can be had without building or waiting.
    pub fn ready(&self, fetch: TileRequest, at: TileCoord) -> Option<Arc<CachedTile>> {
        let cached = self.key(fetch, at, false).and_then(|(key, stamp)| {
            let mut shelf = self.shelf.lock();
            let tile = shelf.entries.get_mut(&key)?.ready(stamp, fetch.world)?;
            shelf.counts.hits += 1;
            Some(tile)
        });
        cached.or_else(|| fetch.world.is_void(at, fetch.body.halo()).then(CachedTile::void))
    }

    /// The same, reading the tile's blocks if it takes that to tell which entry is meant.
    pub fn built(&self, fetch: TileRequest, at: TileCoord) -> Option<Arc<CachedTile>> {
        self.ready(fetch, at).or_else(|| {
            (!fetch.floors.is_empty()).then(|| self.key(fetch, at, true))?;
            self.ready(fetch, at)
        })
    }

    /// The tile, and whether this call built it.
    pub fn build(&self, fetch: TileRequest, at: TileCoord) -> Result<(Arc<CachedTile>, bool), Refusal> {
        let (key, stamp) = self.key(fetch, at, true).expect("names are read when asked for");
        let (build, turn, is_edited) = self.claim(&key, stamp, fetch.world);
        let mut built = false;
        let outcome = build.get_or_init(|| {
            built = true;
            let _turn = turn.lock();
            let (_pass, started) = (self.builds.enter(), Instant::now());
            let earlier = self.shelf.lock().drafts.take(&key);
            let outcome = build_on(earlier, fetch.world, at, fetch.body, &key.floors);
            self.build_nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
            let (tile, mut draft) = outcome?;
            // A tile that has been edited is likely to be edited again.
            if is_edited && draft.can_be_mended() {
                draft.trim();
                let shelf = &mut *self.shelf.lock();
                shelf.counts.mends += u64::from(draft.is_mended);
                shelf.drafts.keep(&key, draft);
            }
            Ok(CachedTile::new(tile, self.ledger.clone()))
        });
        let tile = outcome.clone().map_err(|_| Refusal::TooComplex)?;
        let mut shelf = self.shelf.lock();
        shelf.counts.builds += u64::from(built);
        if built && !self.make_room(&mut shelf) {
            if let Some(mut versions) = shelf.entries.pop(&key) {
                versions.remove(stamp);
                shelf.keep(key, versions);
            }
            return Err(Refusal::Full);
        }
        Ok((tile, built))
    }

    /// Evicts what has outgrown the capacity since the last build: seams and memos come later.
    pub fn trim(&self) {
        if self.ledger.load(Relaxed) > self.capacity {
            self.make_room(&mut self.shelf.lock());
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
        let mut shelf = self.shelf.lock();
        shelf.counts.misses += 1;
        let versions = shelf.entries.get_or_insert_mut(key.clone(), Versions::default);
        let is_edited = !versions.is_empty();
        (versions.claim(stamp, world), versions.turn.clone(), is_edited)
    }

    /// Evicts until the tiles fit, and tells whether they do. Evicting a held tile would free nothing.
    fn make_room(&self, shelf: &mut Shelf) -> bool {
        while self.ledger.load(Relaxed) > self.capacity && shelf.drafts.drop_oldest() {}
        for _ in 0..shelf.entries.len() {
            if self.ledger.load(Relaxed) <= self.capacity {
                break;
            }
            let Some((key, mut versions)) = shelf.entries.pop_lru() else { break };
            shelf.counts.evictions += versions.evict() as u64;
            shelf.keep(key, versions);
        }
        self.ledger.load(Relaxed) <= self.capacity
    }

    /// Drops the tiles of a world that is gone.
    pub fn forget(&self, world: &World) {
        let Shelf { entries, drafts, .. } = &mut *self.shelf.lock();
        let keys: Vec<Key> = entries
            .iter()
            .map(|(key, _)| key)
            .filter(|key| key.lineage == world.lineage())
            .cloned()
            .collect();
        keys.iter().for_each(|key| drop((entries.pop(key), drafts.take(key))));
    }

    pub fn counts(&self) -> CacheCounts {
        let shelf = self.shelf.lock();
        CacheCounts {
            build_nanoseconds: self.build_nanoseconds.load(Relaxed),
            bytes: self.ledger.load(Relaxed),
            tiles: shelf.entries.len(),
            ..shelf.counts
        }
    }

    /// The number of a world's tiles and their bytes, for each body.
    pub fn usage(&self, world: &World) -> BTreeMap<Body, (usize, usize)> {
        let mut usage = BTreeMap::<Body, (usize, usize)>::new();
        for (key, entry) in self.shelf.lock().entries.iter().filter(|(key, _)| key.lineage == world.lineage())
        {
            for tile in entry.tiles() {
                let (tiles, bytes) = usage.entry(key.body).or_default();
                (*tiles, *bytes) = (*tiles + 1, *bytes + tile.held_bytes());
            }
        }
        usage
    }
}
