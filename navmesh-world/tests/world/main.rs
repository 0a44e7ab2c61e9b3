//! Worlds, writes and files, in one binary to keep linking short. The tests write their own input files.

mod anvil;
mod bad_files;
mod blocks;
mod families;
mod following;
mod grids;
mod nbt_writer;
mod parts;
mod random_writes;
mod reading_back;
mod save_writer;
mod saving;
mod schematics;
mod stored;
mod upgraded;
mod vox;
mod writes;

use navmesh_world::internal::{Block, ChunkCoord};
use navmesh_world::{MissingChunks, World, Write};

fn empty() -> World {
    World::new(MissingChunks::Air)
}

fn after(world: &World, write: Write) -> World {
    world.apply(&write).unwrap().0
}

/// `None` where the chunk is unsent.
fn block_at(world: &World, [x, y, z]: [i32; 3]) -> Option<Block> {
    Some(world.chunk(ChunkCoord::of_block(x, z))?.block((x & 15) as usize, y, (z & 15) as usize).clone())
}

fn name_at(world: &World, at: [i32; 3]) -> String {
    block_at(world, at).map_or("unsent".into(), |block| block.name.to_string())
}

/// Opens bytes under a name that says nothing of their format.
fn open_bytes(bytes: &[u8]) -> Result<World, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    World::open(&file).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_says(message: impl ToString, words: &[&str]) {
    let message = message.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
