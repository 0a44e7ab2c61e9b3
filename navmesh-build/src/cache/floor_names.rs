//! Which blocks are floors in each tile. A request that costs a block by name needs a labelled tile of its own only
//! where that block is a floor. Everywhere else it shares the unlabelled tile.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use navmesh_world::World;
use navmesh_world::internal::{Chunk, TileCoord, flag};
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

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

    /// A tile's names, if they are remembered for this stamp.
    pub fn known(&self, world: &World, at: TileCoord, stamp: u64) -> Option<Names> {
        let mut tiles = self.0.lock();
        tiles
            .get(&(world.lineage(), at))
            .filter(|known| known.stamp == stamp)
            .map(|known| known.names.clone())
    }

    /// A tile's names, which are read from its blocks unless they are remembered.
    pub fn read(&self, world: &World, at: TileCoord, stamp: u64) -> Names {
        self.known(world, at, stamp).unwrap_or_else(|| {
            let names = scan(world, at);
            self.0.lock().put((world.lineage(), at), Stamped { stamp, names: names.clone() });
            names
        })
    }
}

/// The names of the blocks that have a top with no full cube on it.
fn scan(world: &World, at: TileCoord) -> Names {
    let mut names = BTreeSet::new();
    for chunk in at.blocks(0).chunks().filter_map(|coord| world.chunk(coord)) {
        add_floors(&chunk, &mut names);
    }
    names.into_iter().collect()
}

fn add_floors(chunk: &Chunk, names: &mut BTreeSet<Arc<str>>) {
    for (y, section) in chunk.sections() {
        let masks = section.masks();
        let above = chunk.section(y + 1).map(|section| section.masks());
        let mut exposed = vec![false; section.palette().len()];
        for column in 0..256 {
            let covered = masks.solid[column] >> 1 | above.map_or(0, |above| above.solid[column] << 15);
            let mut tops = (masks.solid[column] | masks.special[column]) & !covered;
            while tops != 0 {
                exposed[section.palette_index(column % 16, tops.trailing_zeros() as usize, column / 16)] =
                    true;
                tops &= tops - 1;
            }
        }
        for (block, _) in section.palette().iter().zip(exposed).filter(|(_, exposed)| *exposed) {
            if !block.boxes.is_empty() || block.flags & flag::PLATFORM != 0 {
                names.insert(block.name.clone());
            }
        }
    }
}
