//! `World::block`, `World::save` and `World::load`.

use navmesh_world::{BlockDefinition, LoadError, MissingChunks, SectionData, World, Write};
use tempfile::tempdir;

use crate::nbt_writer::state;
use crate::save_writer::{chunk, floor, put, region};
use crate::stored::{VERSION_1, every_change};
use crate::{after, assert_says, block_at, empty, name_at, open_bytes};

/// A region's code for a chunk that is not compressed.
const PLAIN: u8 = 3;

fn reloaded(world: &World) -> World {
    World::load(&world.save()).unwrap()
}

#[test]
fn a_block_reads_as_a_state_that_sets_the_same_block() {
    let at = [-17, -1, -1];
    for (given, read) in [
        ("Stone", "minecraft:stone"),
        ("cave_air", "minecraft:air"),
        ("ladder[facing=east]", "minecraft:ladder[facing=east,waterlogged=false]"),
        ("Mod:Bench[b=1, a=2]", "mod:bench[a=2,b=1]"),
    ] {
        let [first, second] = [given, read].map(|state| after(&empty(), Write::new().set(at, state)));
        assert_eq!(first.block(at).as_deref(), Some(read));
        assert_eq!(block_at(&first, at), block_at(&second, at));
    }
}

#[test]
fn no_block_is_read_in_an_unsent_chunk_or_outside_the_world() {
    assert_eq!(World::new(MissingChunks::Unknown).block([0; 3]), None);
    for inside in [[30_000_000, 2047, -30_000_000], [-30_000_000, -2048, 30_000_000]] {
        assert_eq!(empty().block(inside).as_deref(), Some("minecraft:air"));
    }
    for outside in [[30_000_001, 0, 0], [0, 2048, 0], [0, -2049, 0], [0, 0, -30_000_001], [i32::MIN; 3]] {
        assert_eq!(empty().block(outside), None, "{outside:?}");
    }
}

#[test]
fn a_loaded_world_has_all_that_the_saved_one_had() {
    for missing in [MissingChunks::Air, MissingChunks::Unknown] {
        let world = after(&empty(), every_change().chunk(9, 9, Vec::new(), None).missing_chunks(missing));
        let loaded = reloaded(&world);
        assert!(loaded.export().eq(world.export()));
        assert_eq!(
            (loaded.parts(), loaded.links(), loaded.info()),
            (world.parts(), world.links(), world.info())
        );
        assert_eq!(block_at(&loaded, [-1, 5, 32]), block_at(&world, [-1, 5, 32]));
        assert_eq!(loaded.revision(), 0);
        assert_ne!(loaded.lineage(), world.lineage());
    }
}

#[test]
fn version_1_is_loaded() {
    assert_eq!(World::load(VERSION_1).unwrap().save(), after(&empty(), every_change()).save());
}

#[test]
fn a_world_over_a_minecraft_save_is_saved_with_its_blocks() {
    let mut chunks: Vec<_> = (0..3).map(|x| (x, 0, PLAIN, floor(x, 0, "mod:rug"))).collect();
    chunks.push((3, 0, PLAIN, chunk(3955, "features", [3, 0, 0], vec![state("stone")], &[])));
    chunks.push((4, 0, PLAIN, b"damaged".into()));
    let folder = tempdir().unwrap();
    put(folder.path(), "r.0.0.mca", &region(&chunks));
    let beyond_the_edge = 1_875_001;
    put(
        folder.path(),
        "r.58593.0.mca",
        &region(&[(beyond_the_edge, 0, PLAIN, floor(beyond_the_edge, 0, "sand"))]),
    );
    let write = Write::new().define_block("mod:rug", BlockDefinition::new([])).set([16, 0, 0], "glass");
    let bytes = after(&World::open(&folder).unwrap(), write.delete_chunk(2, 0)).save();
    drop(folder);

    let loaded = World::load(&bytes).unwrap();
    let names = [0, 16, 17, 32, 48, 64].map(|x| name_at(&loaded, [x, 0, 0]));
    assert_eq!(names, ["mod:rug", "glass", "mod:rug", "unsent", "unsent", "unsent"]);
    assert!(block_at(&loaded, [0; 3]).unwrap().boxes.is_empty());
    assert_eq!(loaded.path(), None);
}

#[test]
fn a_world_over_any_other_file_is_saved_with_its_blocks() {
    let loaded = reloaded(&open_bytes(b"voxel 4 5 20\n3 4 19\n").unwrap());
    assert_eq!([[3, 4, 19], [99, 0, 0]].map(|at| name_at(&loaded, at)), ["stone", "air"]);
}

#[test]
fn a_world_of_more_sections_than_one_write_may_send_is_loaded() {
    let section = |y| SectionData::runs(y, vec!["stone".into(), "dirt".into()], vec![1, 0, 4095, 1]);
    let column = |write: Write, x| write.chunk(x, 0, (-128..128).map(section).collect(), None);
    // What `save` gives for 513 × 256 mixed sections, without the time that it takes to make them twice.
    let bytes = (0..513).fold(Write::new(), column).encode();
    assert_eq!(name_at(&World::load(&bytes).unwrap(), [512 * 16, 2032, 0]), "stone");
}

#[test]
fn bytes_that_are_no_saved_world_are_refused() {
    let bytes = after(&empty(), every_change()).save();
    for length in 0..bytes.len() {
        assert!(matches!(World::load(&bytes[..length]), Err(LoadError::Damaged { .. })), "{length}");
    }
    assert!(matches!(World::load(&[9, 0]), Err(LoadError::Version { found: 9, known: 1, .. })));
    assert_says(World::load(b"VOX ").unwrap_err(), &["not from World::save"]);
    let too_high = Write::new().chunk(0, 0, vec![SectionData::uniform(128, "stone")], None);
    assert_says(World::load(&too_high.encode()).unwrap_err(), &["damaged", "sections[0].y"]);
}
