//! Which blocks are floors in a tile, so that a cost for any other block needs no tile of its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::{Chunk, TileCoord, flag};

/// The sorted names of the blocks that have a top with no full cube on it.
pub(crate) fn floor_names(world: &World, at: TileCoord) -> Arc<[Arc<str>]> {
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
