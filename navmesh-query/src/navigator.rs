//! The cache that all queries share.

use std::sync::Arc;

use navmesh_build::TileCache;
use navmesh_world::World;

use crate::api::error::QueryError;
use crate::api::options::Options;
use crate::api::request::Limits;
use crate::context::QueryContext;
use crate::derived::DerivedCache;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::TileLoader;
use crate::pathfinder::Pathfinder;

/// Builds tiles as queries need them, and keeps them for every world and body. Clones share one cache.
#[derive(Clone)]
pub struct Navigator {
    pub(crate) cache: Arc<TileCache>,
    derived: Arc<DerivedCache>,
}

/// What a [`Navigator`]'s cache has done since it was made, and what it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CacheStats {
    /// Tiles that were there when asked for.
    pub hits: u64,
    /// Tiles that had to be built or waited for.
    pub misses: u64,
    /// Tiles built.
    pub builds: u64,
    /// Those of them that reused pieces of an earlier build after an edit, which is far quicker.
    pub mends: u64,
    /// Tiles dropped to make room.
    pub evictions: u64,
    /// The time spent building, over all threads.
    pub build_seconds: f64,
    /// The memory of the tiles, with those that only running queries hold.
    pub bytes: usize,
    /// The most that `bytes` may be.
    pub capacity: usize,
    /// Tiles in the cache.
    pub tiles: usize,
    /// The memory of what flight, swimming, terrain and reachability have derived. It is not part of `bytes`, and is at
    /// most a quarter of `capacity`.
    pub derived_bytes: usize,
}

impl Navigator {
    /// A navigator whose tiles take at most `cache_bytes`. One of real terrain takes about 150 KB.
    /// What flight, swimming, terrain and reachability derive takes at most a quarter as much again.
    pub fn new(cache_bytes: usize) -> Self {
        Self {
            cache: Arc::new(TileCache::new(cache_bytes)),
            derived: Arc::new(DerivedCache::new(cache_bytes)),
        }
    }

    /// Asks about one snapshot for one body. It is cheap: make one for each query.
    pub fn pathfinder(
        &self,
        world: &World,
        options: &Options,
        limits: Limits,
    ) -> Result<Pathfinder, QueryError> {
        let context = QueryContext::new(world, options, limits)?;
        let loader = TileLoader::new(self.cache.clone(), self.derived.clone());
        Ok(Pathfinder::new(NavMesh::new(context, loader)))
    }

    /// The cache's counters.
    pub fn stats(&self) -> CacheStats {
        let counts = self.cache.counts();
        CacheStats {
            hits: counts.hits,
            misses: counts.misses,
            builds: counts.builds,
            mends: counts.mends,
            evictions: counts.evictions,
            build_seconds: counts.build_nanoseconds as f64 / 1e9,
            bytes: counts.bytes,
            capacity: self.cache.capacity(),
            tiles: counts.tiles,
            derived_bytes: self.derived.bytes(),
        }
    }

    /// Drops a world's tiles at once, rather than when their room is needed.
    pub fn forget(&self, world: &World) {
        self.cache.forget(world);
        self.derived.forget(world.lineage());
    }
}
