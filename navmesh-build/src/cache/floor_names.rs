//! Which blocks each tile has that could be floors. A request that costs a block by name needs a labelled tile of its
//! own only where that block is. Everywhere else it shares the unlabelled tile.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use navmesh_world::World;
use navmesh_world::internal::{Chunk, ChunkCoord, TileCoord, flag};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// How many tiles' names are remembered.
const REMEMBERED_TILES: NonZeroUsize = NonZeroUsize::new(8192).expect("not zero");

/// The names of blocks, sorted.
pub(super) type Names = Arc<[Arc<str>]>;

struct Stamped {
    stamp: u64,
    names: Names,
}

/// The floor names of the latest tiles, by lineage and tile.
pub(super) struct FloorNames(Mutex<LruCache<(u64, TileCoord), Stamped, FxBuildHasher>>);

impl FloorNames {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::with_hasher(REMEMBERED_TILES, FxBuildHasher)))
    }

    /// A tile's names. Unless they are remembered for this stamp, they are read from the chunks that `chunk` gives. That
    /// gives `None` if it may not read one, and so does this.
    pub fn of_tile(
        &self,
        world: &World,
        at: TileCoord,
        stamp: u64,
        chunk: impl Fn(ChunkCoord) -> Option<Option<Arc<Chunk>>>,
    ) -> Option<Names> {
        let key = (world.lineage(), at);
        if let Some(known) = self.0.lock().get(&key).filter(|known| known.stamp == stamp) {
            return Some(known.names.clone());
        }
        let chunks: Vec<_> = at.blocks(0).chunks().map(chunk).collect::<Option<_>>()?;
        let sections = chunks.iter().flatten().flat_map(|chunk| chunk.sections());
        let blocks = sections.flat_map(|(_, section)| section.palette());
        let floors = blocks.filter(|block| !block.boxes.is_empty() || block.flags & flag::PLATFORM != 0);
        let distinct: FxHashSet<&Arc<str>> = floors.map(|block| &block.name).collect();
        let mut names: Vec<Arc<str>> = distinct.into_iter().cloned().collect();
        names.sort_unstable();
        let names = Names::from(names);
        self.0.lock().put(key, Stamped { stamp, names: names.clone() });
        Some(names)
    }
}
