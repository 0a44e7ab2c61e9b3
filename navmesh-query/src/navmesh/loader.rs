//! Gets tiles from the cache, builds those that it lacks, and counts them against `maxTiles`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec2;
use navmesh_build::{CachedTile, Refusal, TileCache, TileRequest};
use navmesh_world::internal::TileCoord;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::NavMesh;
use crate::api::error::{QueryError, Result};
use crate::derived::DerivedCache;
use crate::geometry::xz::{Area, tiles_along};

/// How many tiles along the line to the target are considered for building ahead.
const LOOK_AHEAD: usize = 16;

/// What to do about a tile that is not in the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoadPolicy {
    /// Build it, or fail with `TooFar` once `maxTiles` have been built.
    Build,
    /// Take it for empty.
    CachedOnly,
}

/// One query's access to the caches, and its count of what it has built.
pub(crate) struct TileLoader {
    cache: Arc<TileCache>,
    pub derived: Arc<DerivedCache>,
    /// The tiles in which this query has built sections for flight or swimming.
    pub volume_tiles: FxHashSet<TileCoord>,
    /// The tiles that were built for this query and that it asked for.
    needed: usize,
    /// Those that were built ahead and that it has not asked for yet.
    spare: Vec<TileCoord>,
    /// Where the query is heading, so that idle threads can build ahead of it.
    pub heading: Option<DVec2>,
    policy: LoadPolicy,
}

impl TileLoader {
    pub fn new(cache: Arc<TileCache>, derived: Arc<DerivedCache>) -> Self {
        Self {
            cache,
            derived,
            volume_tiles: FxHashSet::default(),
            needed: 0,
            spare: Vec::new(),
            heading: None,
            policy: LoadPolicy::Build,
        }
    }
}

impl Drop for TileLoader {
    fn drop(&mut self) {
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

    fn request(&self) -> TileRequest<'_> {
        TileRequest {
            world: &self.context.world,
            body: &self.context.rules.body,
            floors: &self.context.costs.floors,
        }
    }

    /// A tile from the cache, which is built if it is not there.
    pub(super) fn fetch(&mut self, at: TileCoord) -> Result<Arc<CachedTile>> {
        self.context.budget.tick(4)?;
        let cache = &self.loader.cache;
        let mut known = cache.ready(self.request(), at);
        if known.is_none() {
            self.context.budget.before_slow_work()?;
            known = cache.built(self.request(), at);
        }
        if let Some(tile) = known {
            if let Some(index) = self.loader.spare.iter().position(|&spare| spare == at) {
                self.loader.spare.swap_remove(index);
                self.loader.needed = (self.loader.needed + 1).min(self.context.rules.max_tiles);
            }
            return Ok(tile);
        }
        if self.loader.policy == LoadPolicy::CachedOnly {
            return Ok(CachedTile::void());
        }
        if self.loader.needed >= self.context.rules.max_tiles {
            return Err(QueryError::TooFar);
        }
        let (ahead, request) = (self.ahead_of(at), self.request());
        let build_ahead =
            || ahead.par_iter().copied().filter(|&at| matches!(cache.build(request, at), Ok((_, true))));
        let (outcome, spare) = if ahead.is_empty() {
            (cache.build(request, at), Vec::new())
        } else {
            rayon::join(|| cache.build(request, at), || build_ahead().collect())
        };
        self.loader.spare.extend(spare);
        let (tile, built) = outcome.map_err(|refusal| self.refusal_error(refusal, at))?;
        self.loader.needed += usize::from(built);
        Ok(tile)
    }

    /// The missing tiles between this one and the target that idle threads could build meanwhile.
    fn ahead_of(&self, at: TileCoord) -> Vec<TileCoord> {
        let TileLoader { cache, needed, spare, heading, .. } = &self.loader;
        let room = (self.context.rules.max_tiles / 2).saturating_sub(needed + spare.len() + 1);
        let count = room.min(rayon::current_num_threads().min(cache.idle_builders()).saturating_sub(1));
        let is_roomy = || cache.counts().bytes < cache.capacity() / 4 * 3;
        let Some(heading) = heading.filter(|_| count > 0 && is_roomy()) else { return Vec::new() };
        let line = tiles_along(Area::of_tile(at).nearest_inside(heading), heading).skip(1).take(LOOK_AHEAD);
        line.filter(|&at| self.loaded(at).is_none() && cache.ready(self.request(), at).is_none())
            .take(count)
            .collect()
    }

    /// The error for a tile that the cache would not build.
    fn refusal_error(&self, refusal: Refusal, at: TileCoord) -> QueryError {
        let limit = self.loader.cache.capacity();
        let held: usize = self.slots.iter().map(|slot| slot.tile.held_bytes()).sum();
        match refusal {
            Refusal::TooComplex => QueryError::TooComplex { x: at.x * 32, z: at.z * 32 },
            Refusal::Full if self.loader.cache.counts().bytes <= held => QueryError::CacheTooSmall { limit },
            Refusal::Full => QueryError::CacheBusy,
        }
    }

    /// Builds tiles in parallel without holding them.
    pub fn warm(&mut self, tiles: &[TileCoord], progress: &(dyn Fn(usize, usize) + Sync)) -> Result<()> {
        self.context.budget.before_slow_work()?;
        let (cache, request, budget) = (&self.loader.cache, self.request(), &self.context.budget);
        let (done, built) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let outcome = tiles.par_iter().with_max_len(1).try_for_each(|&at| {
            budget.before_slow_work()?;
            if cache.built(request, at).is_none() {
                let (_, fresh) =
                    cache.build(request, at).map_err(|refusal| self.refusal_error(refusal, at))?;
                built.fetch_add(fresh.into(), Ordering::Relaxed);
            }
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, tiles.len());
            Ok(())
        });
        self.loader.needed += built.into_inner();
        outcome
    }
}
