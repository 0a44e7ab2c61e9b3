//! Gets clusters from the cache, builds those that it lacks, and counts their tiles against `maxTiles`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use glam::DVec2;
use navmesh_build::{CachedCluster, Effort, Refusal, Tile, TileCache, TileRequest};
use navmesh_world::internal::{ChunkCoord, TileCoord};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::NavMesh;
use crate::api::error::{QueryError, Result};
use crate::derived::DerivedCache;
use crate::geometry::xz::{Area, tiles_along};

/// How many tiles along the line to the target are considered for building ahead.
const LOOK_AHEAD: usize = 16;
/// About the steps that refreshing a cluster after an edit takes.
const REFRESH_STEPS: usize = 1000;

/// What to do about a tile that is not in the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoadPolicy {
    /// Build it, or fail with `TooFar` once `maxTiles` have been built.
    Build,
    /// Take it for empty.
    CachedOnly,
}

/// A tile that a query holds, which keeps it in the cache.
struct HeldTile {
    tile: Arc<Tile>,
    /// Whether it is among those that the query has built.
    is_counted: bool,
}

/// One query's access to the caches, and its count of what it has built.
pub(crate) struct TileLoader {
    cache: Arc<TileCache>,
    pub derived: Arc<DerivedCache>,
    held: FxHashMap<TileCoord, HeldTile>,
    /// The tiles in which this query has built sections for flight or swimming.
    pub volume_tiles: FxHashSet<TileCoord>,
    /// The tiles that were built for this query and that it asked for.
    needed: usize,
    /// Those that were built ahead and that it has not asked for yet.
    spare: Vec<TileCoord>,
    /// Where the query is heading, so that idle threads can build ahead of it.
    pub heading: Option<DVec2>,
    policy: LoadPolicy,
    /// Stands for the present, wherever the cache notes when a thing was used.
    pub started: Instant,
}

impl TileLoader {
    pub fn new(cache: Arc<TileCache>, derived: Arc<DerivedCache>) -> Self {
        Self {
            cache,
            derived,
            held: FxHashMap::default(),
            volume_tiles: FxHashSet::default(),
            needed: 0,
            spare: Vec::new(),
            heading: None,
            policy: LoadPolicy::Build,
            started: Instant::now(),
        }
    }

    pub(super) fn release(&mut self) {
        self.held.clear();
    }
}

impl Drop for TileLoader {
    fn drop(&mut self) {
        self.release();
        self.cache.trim();
    }
}

impl NavMesh {
    pub fn tiles_built(&self) -> usize {
        let TileLoader { needed, spare, volume_tiles, .. } = &self.loader;
        let most = self.context.rules.max_tiles.max(*needed);
        (needed + spare.len()).min(most).max(volume_tiles.len())
    }

    /// Runs a search under another policy. It keeps the tiles that are loaded.
    pub fn with_policy<T>(&mut self, policy: LoadPolicy, search: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.loader.policy, policy);
        let outcome = search(self);
        self.loader.policy = outer;
        outcome
    }

    /// Runs a search that fails with `TooFar` at the first tile that it would have to build.
    pub fn without_building<T>(&mut self, search: impl FnOnce(&mut Self) -> T) -> T {
        let max_tiles = std::mem::replace(&mut self.context.rules.max_tiles, self.loader.needed);
        let outcome = search(self);
        self.context.rules.max_tiles = max_tiles;
        outcome
    }

    /// Those of the request's floors that a tile labels.
    pub fn labelled_floors(&self, at: TileCoord) -> Result<Vec<Arc<str>>> {
        let floors = self.loader.cache.labelled_floors(self.request(), at, self.effort());
        floors.map_err(|refusal| self.refusal_error(refusal))
    }

    fn request(&self) -> TileRequest<'_> {
        TileRequest {
            world: &self.context.world,
            body: &self.context.rules.body,
            opens: &self.context.blocks.opens,
            floors: &self.context.costs.floors,
            patterns: &self.context.costs.patterns,
        }
    }

    /// The blocks without boxes, in or near a tile, that the request names.
    pub fn passable_blocks(&self, at: TileCoord) -> Result<SmallVec<[Arc<str>; 2]>> {
        let names = self.loader.cache.passable_blocks(self.request(), at, self.effort());
        names.map_err(|refusal| self.refusal_error(refusal))
    }

    fn effort(&self) -> Effort {
        if self.context.budget.limits.quick_only { Effort::Quick } else { Effort::Full }
    }

    /// A cluster from the cache, which is built if it is not there.
    #[inline]
    pub(super) fn fetch(&mut self, at: ChunkCoord) -> Result<Arc<CachedCluster>> {
        // Which clusters terrain has fetched depends on which of its edges were cached.
        self.context.budget.tick(self.context.rules.terrain.is_none().into())?;
        loop {
            let held = self.loader.held.get(&at.tile());
            if let Some(cluster) = held.and_then(|held| held.tile.cluster(at)) {
                return cluster.clone().map_err(|_| too_complex(at));
            }
            if !(held.is_none() && self.hold_cached(at.tile())? || self.build(at)?) {
                return Ok(CachedCluster::void().clone());
            }
        }
    }

    /// Takes hold of a tile, if the cache has it.
    fn hold_cached(&mut self, at: TileCoord) -> Result<bool> {
        let found = self.loader.cache.find(self.request(), at, self.effort());
        let Some(tile) = found.map_err(|refusal| self.refusal_error(refusal))? else { return Ok(false) };
        let TileLoader { held, spare, needed, .. } = &mut self.loader;
        let built_ahead = spare.iter().position(|&spare| spare == at).map(|index| spare.swap_remove(index));
        if built_ahead.is_some() {
            *needed = (*needed + 1).min(self.context.rules.max_tiles);
        }
        held.insert(at, HeldTile { tile, is_counted: built_ahead.is_some() });
        Ok(true)
    }

    /// Builds a missing cluster and holds its tile. `false` means that it is to be taken for empty instead.
    #[cold]
    fn build(&mut self, at: ChunkCoord) -> Result<bool> {
        let world = &self.context.world;
        if self.loader.policy == LoadPolicy::CachedOnly
            || world.is_void(at.tile(), self.context.rules.body.halo())
        {
            return Ok(false);
        }
        let held = self.loader.held.get(&at.tile());
        let was_counted = held.is_some_and(|held| held.is_counted);
        let edited = held.map(|held| &held.tile).filter(|tile| tile.is_edited()).cloned();
        match edited {
            Some(_) => self.context.budget.before_filling_cache(REFRESH_STEPS)?,
            None => self.context.budget.before_slow_work()?,
        }
        if !was_counted && self.loader.needed >= self.context.rules.max_tiles {
            return Err(QueryError::TooFar);
        }
        let (tile, outcome) = match edited {
            Some(tile) => {
                let outcome =
                    self.loader.cache.complete(&tile, &self.context.world, [at].into_iter(), self.effort());
                (tile, outcome)
            }
            None => self.build_tile_and_ahead(at.tile()),
        };
        let is_built = outcome.map_err(|refusal| self.refusal_error(refusal))?;
        self.loader.needed += usize::from(is_built && !was_counted);
        self.loader.held.insert(at.tile(), HeldTile { tile, is_counted: is_built || was_counted });
        Ok(true)
    }

    /// Builds a whole tile, while idle threads build the next ones.
    fn build_tile_and_ahead(&mut self, at: TileCoord) -> (Arc<Tile>, std::result::Result<bool, Refusal>) {
        let (cache, request) = (&self.loader.cache, self.request());
        let build = |at: TileCoord| {
            let tile = cache.find_or_add(request, at);
            let outcome = cache.complete(&tile, request.world, tile.chunks(), Effort::Full);
            (tile, outcome)
        };
        let ahead = self.ahead_of(at);
        if ahead.is_empty() {
            return build(at);
        }
        let build_ahead =
            || ahead.par_iter().copied().filter(|&at| build(at).1 == Ok(true)).collect::<Vec<_>>();
        let (built, spare) = rayon::join(|| build(at), build_ahead);
        self.loader.spare.extend(spare);
        built
    }

    /// The missing tiles between this one and the target that idle threads could build meanwhile.
    fn ahead_of(&self, at: TileCoord) -> Vec<TileCoord> {
        let TileLoader { cache, held, needed, spare, heading, .. } = &self.loader;
        let room = (self.context.rules.max_tiles / 2).saturating_sub(needed + spare.len() + 1);
        let count = room.min(rayon::current_num_threads().min(cache.idle_builders()).saturating_sub(1));
        let is_roomy = || cache.counts().bytes < cache.capacity() / 4 * 3;
        let Some(heading) = heading.filter(|_| count > 0 && is_roomy()) else { return Vec::new() };
        let is_missing = |at: &TileCoord| {
            !held.contains_key(at)
                && !matches!(cache.find(self.request(), *at, Effort::Quick), Ok(Some(_)))
                && !self.context.world.is_void(*at, self.context.rules.body.halo())
        };
        let line = tiles_along(Area::of_tile(at).nearest_inside(heading), heading).skip(1).take(LOOK_AHEAD);
        line.filter(is_missing).take(count).collect()
    }

    fn refusal_error(&self, refusal: Refusal) -> QueryError {
        let limit = self.loader.cache.capacity();
        let held = || self.loader.held.values().map(|held| held.tile.held_bytes()).sum::<usize>();
        match refusal {
            Refusal::NotQuick => QueryError::NotQuick,
            Refusal::Full { others } if others <= held() => QueryError::CacheTooSmall { limit },
            Refusal::Full { .. } => QueryError::CacheBusy,
        }
    }

    /// Builds tiles in parallel without holding them.
    pub fn warm(&mut self, tiles: &[TileCoord], progress: &(dyn Fn(usize, usize) + Sync)) -> Result<()> {
        self.context.budget.before_slow_work()?;
        let (cache, request, budget) = (&self.loader.cache, self.request(), &self.context.budget);
        let (done, built) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let warm = |at: TileCoord| {
            let tile = cache.find_or_add(request, at);
            if !tile.is_whole() {
                let outcome = cache.complete(&tile, request.world, tile.chunks(), Effort::Full);
                built.fetch_add(
                    outcome.map_err(|refusal| self.refusal_error(refusal))?.into(),
                    Ordering::Relaxed,
                );
            }
            let refused = tile.chunks().find(|&at| matches!(tile.cluster(at), Some(Err(_))));
            refused.map_or(Ok(()), |at| Err(too_complex(at)))
        };
        let outcome = tiles.par_iter().with_max_len(1).try_for_each(|&at| {
            budget.before_slow_work()?;
            if !request.world.is_void(at, request.body.halo()) {
                warm(at)?;
            }
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, tiles.len());
            Ok(())
        });
        self.loader.needed += built.into_inner();
        outcome
    }
}

/// The error names the corner of the cluster's tile.
fn too_complex(at: ChunkCoord) -> QueryError {
    let [x, _, z] = at.tile().blocks(0).min;
    QueryError::TooComplex { x, z }
}
