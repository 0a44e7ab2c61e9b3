//! Which blocks each tile has, in it or in its halo. A request that costs a block by name needs a labelled tile of its
//! own only where that block is. Everywhere else it shares the unlabelled tile.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use navmesh_world::World;
use navmesh_world::internal::{Block, TileCoord};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Effort;

/// How many tiles' names are remembered.
const REMEMBERED_TILES: NonZeroUsize = NonZeroUsize::new(8192).expect("not zero");

/// The names of the blocks near a tile. Each list is sorted.
pub(super) struct Names {
    stamp: u64,
    /// Of those that a body can stand on or be inside.
    pub all: Box<[Arc<str>]>,
    /// Of those that it can be inside.
    pub passable: Box<[Arc<str>]>,
}

/// The names of the latest tiles, by lineage, tile and halo.
pub(super) struct BlockNames(Mutex<LruCache<(u64, TileCoord, i32), Arc<Names>, FxBuildHasher>>);

impl BlockNames {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::with_hasher(REMEMBERED_TILES, FxBuildHasher)))
    }

    /// A tile's names. Unless they are remembered they are read from its chunks, and `None` if that is too much effort.
    pub fn of_tile(&self, world: &World, at: TileCoord, halo: i32, effort: Effort) -> Option<Arc<Names>> {
        let key = (world.lineage(), at, halo);
        let stamp = world.stamps(at, halo).names;
        if let Some(known) = self.0.lock().get(&key).filter(|known| known.stamp == stamp) {
            return Some(known.clone());
        }
        let chunks = at.blocks(halo).chunks().map(|at| match effort {
            Effort::Quick => world.chunk_if_ready(at),
            Effort::Full => Some(world.chunk(at)),
        });
        let chunks: Vec<_> = chunks.collect::<Option<_>>()?;
        let sections = chunks.iter().flatten().flat_map(|chunk| chunk.sections());
        // Sections share their blocks, and an address is quicker to hash than a name.
        let mut seen = FxHashSet::with_capacity_and_hasher(256, FxBuildHasher);
        let blocks = sections.flat_map(|(_, section)| section.palette());
        let blocks: Vec<_> = blocks.filter(|block| seen.insert(Arc::as_ptr(block))).collect();
        let names_of = |is_wanted: fn(&Block) -> bool| {
            let mut names: Vec<_> =
                blocks.iter().filter(|block| is_wanted(block)).map(|block| &block.name).collect();
            names.sort_unstable();
            names.dedup();
            names.into_iter().cloned().collect()
        };
        let names = Arc::new(Names {
            stamp,
            all: names_of(|block| !block.boxes.is_empty() || block.is_passable()),
            passable: names_of(Block::is_passable),
        });
        self.0.lock().put(key, names.clone());
        Some(names)
    }
}
