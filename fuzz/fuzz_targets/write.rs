//! An encoded write. A world that accepts it must be rebuilt by its own export, and by saving and loading it.
#![no_main]

use navmesh_world::{MissingChunks, World, Write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Large fills are legal, and would take up all the fuzzer's time.
    let Some(write) = Write::decode(bytes).ok().filter(|write| write.block_count() < 5000) else { return };
    let Ok((world, _)) = World::new(MissingChunks::Air).apply(&write) else { return };
    let apply = |copy: World, write| copy.apply(&write).expect("an export is valid").0;
    let copy = world.export().fold(World::new(MissingChunks::Air), apply);
    assert!(copy.export().eq(world.export()));
    assert_eq!(copy.parts(), world.parts());
    let saved = world.save();
    assert_eq!(World::load(&saved).expect("a saved world loads").save(), saved);
});
