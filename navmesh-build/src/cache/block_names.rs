//! Which blocks each tile has, in it or in its halo. A request that costs a block by name needs a labelled tile of its
//! own only where that block is. Everywhere else it shares the unlabelled tile.

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use lru::LruCache;
use navmesh_world::World;
use navmesh_world::internal::{BlockBox, Chunk, ChunkCoord, TileCoord, fits_pattern};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::{Effort, TileRequest};

/// How many tiles' names are remembered.
const REMEMBERED_TILES: NonZeroUsize = NonZeroUsize::new(8192).expect("not zero");

/// The name of a block that a body can stand on or be inside.
struct Name {
    name: Arc<str>,
    is_passable: bool,
    /// Whether it is in the tile or its halo. For a block that only the chunks round the tile have, that takes a scan,
    /// which waits until a request names it.
    is_near: OnceLock<bool>,
}

/// The names of the blocks in the chunks that a tile is built from.
pub(super) struct Names {
    stamp: u64,
    /// Sorted.
    list: Box<[Name]>,
}

impl Names {
    /// Those in or near the tile that a request asks for, sorted. `None` if finding out is too much effort.
    pub fn asked_for(
        &self,
        request: TileRequest,
        at: TileCoord,
        wanted: Wanted,
        effort: Effort,
    ) -> Option<SmallVec<[Arc<str>; 2]>> {
        let mut asked = SmallVec::<[&Name; 4]>::new();
        if request.patterns.is_empty() && request.floors.len() < self.list.len() {
            let find = |name: &Arc<str>| self.list.binary_search_by(|known| known.name.cmp(name)).ok();
            asked.extend(request.floors.iter().filter_map(find).map(|index| &self.list[index]));
        } else {
            asked.extend(self.list.iter().filter(|known| {
                request.floors.binary_search(&known.name).is_ok()
                    || request.patterns.iter().any(|pattern| fits_pattern(&known.name, pattern))
            }));
        }
        let mut near = SmallVec::new();
        for known in asked.into_iter().filter(|known| known.is_passable || wanted == Wanted::All) {
            if known.is_near.get().is_none() {
                let blocks = at.blocks(request.body.halo());
                let chunks = chunks_of(request.world, blocks, effort)?;
                known
                    .is_near
                    .get_or_init(|| chunks.iter().any(|(at, chunk)| holds(chunk, *at, blocks, &known.name)));
            }
            near.extend((known.is_near.get() == Some(&true)).then(|| known.name.clone()));
        }
        Some(near)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    All,
    /// Those without boxes.
    Passable,
}

/// The chunks under a box that have been sent. `None` if reading one is too much effort.
fn chunks_of(world: &World, blocks: BlockBox, effort: Effort) -> Option<Vec<(ChunkCoord, Arc<Chunk>)>> {
    let mut chunks = Vec::new();
    for at in blocks.chunks() {
        let chunk = match effort {
            Effort::Quick => world.chunk_if_ready(at)?,
            Effort::Full => world.chunk(at),
        };
        chunks.extend(chunk.map(|chunk| (at, chunk)));
    }
    Some(chunks)
}

/// Whether a chunk has a block of some name in the columns of a box.
fn holds(chunk: &Chunk, at: ChunkCoord, blocks: BlockBox, name: &str) -> bool {
    let own = at.blocks();
    let [xs, zs] = [0, 2].map(|i| {
        (own.min[i].max(blocks.min[i]) & 15) as usize..=(own.max[i].min(blocks.max[i]) & 15) as usize
    });
    chunk.sections().iter().any(|(_, section)| {
        section.palette().iter().any(|block| *block.name == *name)
            && zs.clone().any(|z| xs.clone().any(|x| (0..16).any(|y| *section.block(x, y, z).name == *name)))
    })
}

/// A lineage, a tile and a halo.
type NamesKey = (u64, TileCoord, i32);

/// The names of the latest tiles.
pub(super) struct BlockNames(Mutex<LruCache<NamesKey, Arc<Names>, FxBuildHasher>>);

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
        let mut chunks = chunks_of(world, at.blocks(halo), effort)?;
        chunks.sort_by_key(|(chunk, _)| chunk.tile() != at);
        // Sections share their blocks, and an address is quicker to hash than a name.
        let mut seen = FxHashSet::with_capacity_and_hasher(256, FxBuildHasher);
        let mut list = Vec::<Name>::new();
        for (place, chunk) in &chunks {
            for block in chunk.sections().iter().flat_map(|(_, section)| section.palette()) {
                if seen.insert(Arc::as_ptr(block)) && (!block.boxes.is_empty() || block.is_passable()) {
                    let is_near = if place.tile() == at { true.into() } else { OnceLock::new() };
                    list.push(Name { name: block.name.clone(), is_passable: block.is_passable(), is_near });
                }
            }
        }
        // The sort is stable, so of a block's states, one in the tile itself comes first and stays.
        list.sort_by(|a, b| a.name.cmp(&b.name));
        list.dedup_by(|later, first| {
            let is_same = later.name == first.name;
            first.is_passable |= is_same && later.is_passable;
            is_same
        });
        let names = Arc::new(Names { stamp, list: list.into() });
        self.0.lock().put(key, names.clone());
        Some(names)
    }
}
