//! A block state string. Whatever is accepted must be stored in a form that reads back the same.
#![no_main]

use navmesh_world::internal::{Block, ChunkCoord};
use navmesh_world::{MissingChunks, World, Write};

fn read(state: &str) -> Option<Block> {
    let (world, _) = World::new(MissingChunks::Air).apply(&Write::new().set([0; 3], state)).ok()?;
    Some(world.chunk(ChunkCoord { x: 0, z: 0 })?.block(0, 0, 0).clone())
}

libfuzzer_sys::fuzz_target!(|state: &str| {
    if let Some(block) = read(state) {
        assert_eq!(read(&block.state), Some(block));
    }
});
