//! Anvil saves: their layouts, their damage, and the cache of their chunks.

use navmesh_world::internal::{ChunkCoord, TileCoord, flag};
use navmesh_world::{BlockDefinition, MissingChunks, World, Write};
use tempfile::{TempDir, tempdir};

use crate::nbt_writer::*;
use crate::save_writer::*;
use crate::{after, assert_says, block_at, empty, name_at, open_bytes};

const ORIGIN: ChunkCoord = ChunkCoord { x: 0, z: 0 };

fn save(region: &[u8]) -> (TempDir, World) {
    let folder = tempdir().unwrap();
    put(folder.path(), "region/r.0.0.mca", region);
    let world = World::open(&folder).unwrap();
    (folder, world)
}

#[test]
fn every_layout_and_index_width_gives_the_same_blocks() {
    for (version, status) in [
        (1519, "postprocessed"),
        (1631, "fullchunk"),
        (2230, "full"),
        (2586, "full"),
        (4700, "minecraft:full"),
    ] {
        for kinds in [1, 2, 3, 16, 17, 40, 100, 200, 300, 1100, 4096] {
            let palette = (0..kinds).map(|kind| state(&format!("mod:b{kind}"))).collect();
            let indices: Vec<usize> = (0..4096).map(|cell| (cell * 7 + cell / 256) % kinds).collect();
            let nbt = chunk(version, status, [-1, -2, 3], palette, &indices);
            let chunk = after(&empty(), Write::new().chunk_nbt(-1, 3, nbt, None))
                .chunk(ChunkCoord { x: -1, z: 3 })
                .unwrap();
            for (cell, index) in indices.iter().enumerate() {
                let name = &chunk.block(cell & 15, (cell >> 8) as i32 - 32, cell >> 4 & 15).name;
                assert_eq!(**name, format!("mod:b{index}"), "version {version}, {kinds} kinds, cell {cell}");
            }
        }
    }
}

#[test]
fn palette_entries_may_take_each_known_form() {
    let top = compound([("type", text("top")), ("waterlogged", text("true"))]);
    let compounds = vec![
        compound([("", text("minecraft:dirt"))]),
        compound([("id", text("oak_slab")), ("properties", top)]),
    ];
    for palette in [compounds, vec![text("dirt"), text("minecraft:oak_slab[type=top,waterlogged=true]")]] {
        let indices: Vec<usize> = (0..4096).map(|cell| cell % 2).collect();
        let nbt = gzip(&chunk(5000, "full", [0; 3], palette, &indices));
        let world = after(&empty(), Write::new().chunk_nbt(0, 0, nbt, None));
        let slab = block_at(&world, [1, 0, 0]).unwrap();
        assert_eq!(
            (&*name_at(&world, [0, 0, 0]), slab.boxes[0].min[1], slab.flags),
            ("dirt", 80, flag::WATER)
        );
    }
}

#[test]
fn every_compression_is_read_in_place_and_from_an_overflow_file() {
    let forms = [gzip, zlib, <[u8]>::to_vec, lz4];
    let mut chunks = Vec::new();
    let folder = tempdir().unwrap();
    for ((x, method), compress) in (-4..).zip(1..).zip(forms) {
        put(folder.path(), &format!("c.{x}.33.mcc"), &compress(&floor(x, 33, "sand")));
        chunks.extend([(x, 32, method, compress(&floor(x, 32, "sand"))), (x, 33, method | 0x80, Vec::new())]);
    }
    put(folder.path(), "r.-1.1.mca", &region(&chunks));
    let world = World::open(&folder).unwrap();
    for (x, z, method, _) in chunks {
        assert_eq!(name_at(&world, [x * 16, 0, z * 16]), "sand", "method {method}");
    }
    assert_eq!(world.take_warnings(), [""; 0]);
}

#[test]
fn a_chunk_of_over_255_sectors_is_read_in_place() {
    let mut nbt = floor(0, 0, "sand");
    nbt.splice(3..3, [&[7][..], &text("padding").1, &bytes(&vec![0; 1 << 20]).1].concat());
    assert_eq!(name_at(&save(&region(&[(0, 0, 3, nbt)])).1, [0; 3]), "sand");
}

#[test]
fn a_save_opens_by_any_of_its_paths_in_both_layouts() {
    let modern = ["overworld", "the_nether", "the_end"].map(|name| format!("dimensions/minecraft/{name}"));
    for dimensions in [[".", "DIM-1", "DIM1"].map(String::from), modern] {
        let folder = tempdir().unwrap();
        put(folder.path(), "level.dat", &gzip(&compound([("Data", compound([]))]).document()));
        let first = |path: &str| name_at(&World::open(folder.path().join(path)).unwrap(), [0; 3]);
        for (dimension, block) in dimensions.iter().zip(["dirt", "netherrack", "end_stone"]) {
            put(folder.path(), &format!("{dimension}/region/r.0.0.mca"), &floor_region(block));
            for below in ["", "/region", "/region/r.0.0.mca"] {
                assert_eq!(first(&format!("{dimension}{below}")), block);
            }
        }
        assert_eq!([first(""), first("level.dat")], ["dirt", "dirt"]);
        let file = World::open(&folder).unwrap().info().file.unwrap();
        assert_eq!((file.other_dimensions.len(), file.chunks, file.data_version), (2, 1, Some(3955)));
    }
}

#[test]
fn a_renamed_region_lies_where_its_chunks_say() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, region(&[(-33, 70, ZLIB, zlib(&floor(-33, 70, "sand")))])).unwrap();
    assert_eq!(name_at(&World::open(&file).unwrap(), [-33 * 16, 0, 70 * 16]), "sand");
    assert_says(open_bytes(&[[0, 0, 2, 1]; 4096].concat()).unwrap_err(), &["not an Anvil save"]);
}

#[test]
fn unfinished_chunks_and_empty_regions_are_unsent_and_not_damaged() {
    let unfinished = chunk(3955, "minecraft:features", [0; 3], vec![state("stone")], &[]);
    for region in [region(&[(0, 0, ZLIB, zlib(&unfinished))]), region(&[]), Vec::new()] {
        let (folder, world) = save(&region);
        for world in [world, World::open(folder.path().join("region/r.0.0.mca")).unwrap()] {
            assert_eq!(
                (world.missing_chunks(), &*name_at(&world, [0; 3])),
                (MissingChunks::Unknown, "unsent")
            );
            let [warning] = &world.take_warnings()[..] else { panic!("not one warning") };
            assert_says(warning, &["no usable chunk"]);
        }
    }
    let (_, applied) = empty().apply(&Write::new().chunk_nbt(0, 0, unfinished, None)).unwrap();
    assert_says(&applied.warnings[0], &["chunk 0, 0", "unsent"]);
}

#[test]
fn a_damaged_chunk_is_named_once_and_costs_no_other() {
    let good = floor(0, 0, "sand");
    let flipped = |mut data: Vec<u8>| {
        data[30] ^= 0xff;
        data
    };
    let two = || vec![state("air"), state("stone")];
    let faults = [
        (2, flipped(zlib(&good)), "zlib"),
        (2, zlib(&good)[..40].into(), "cut short"),
        (4, flipped(lz4(&good)), "LZ4"),
        (127, good.clone(), "compression is 127"),
        (0x82, Vec::new(), "c.5.0.mcc"),
        (3, good[..good.len() / 2].into(), "NBT"),
        (3, chunk(3955, "full", [0; 3], two(), &[9; 4096]), "index 9"),
        (3, chunk(3955, "full", [0; 3], two(), &[1; 100]), "longs"),
        (3, chunk(3955, "full", [0; 3], Vec::new(), &[]), "palette is empty"),
        (3, chunk(1343, "full", [0; 3], two(), &[1; 4096]), "1.12"),
        (2, zlib(&vec![0; 33 << 20]), "33554432"),
        (3, good.clone(), "its place holds chunk 0, 0"),
    ];
    let mut chunks = vec![(0, 0, 3, good)];
    chunks.extend((1..).zip(&faults).map(|(x, (method, data, _))| (x, 0, *method, data.clone())));
    let (_folder, world) = save(&region(&chunks));
    world.set_chunk_cache_bytes(0);
    for (x, (_, _, cause)) in (1..).zip(faults) {
        assert_eq!(name_at(&world, [x * 16, 0, 0]), "unsent");
        assert_says(world.take_warnings().concat(), &[&format!("chunk {x}, 0"), cause, "r.0.0.mca"]);
        assert_eq!((&*name_at(&world, [x * 16, 0, 0]), world.take_warnings().len()), ("unsent", 0));
    }
    assert_eq!(name_at(&world, [0; 3]), "sand");
}

#[test]
fn a_region_that_is_cut_short_warns_unless_only_padding_is_lost() {
    let whole = floor_region("sand");
    for (length, cause) in [(100, "inside its index"), (8192, "beyond the end"), (8200, "its length")] {
        let (_folder, world) = save(&whole[..length]);
        assert_eq!(name_at(&world, [0; 3]), "unsent");
        assert_says(world.take_warnings().concat(), &[cause]);
    }
    assert_eq!(name_at(&save(&whole[..whole.len() - 1000]).1, [0; 3]), "sand");
}

#[test]
fn chunks_are_decoded_on_demand_into_a_bounded_cache() {
    let chunks: Vec<_> =
        (0..256).map(|n| (n % 16, n / 16, ZLIB, zlib(&floor(n % 16, n / 16, "sand")))).collect();
    let (_folder, world) = save(&region(&chunks));
    assert!(world.chunk_if_ready(ORIGIN).is_none());
    assert!(matches!(world.chunk_if_ready(ChunkCoord { x: 99, z: 0 }), Some(None)));
    assert!(world.is_void(TileCoord { x: 9, z: 0 }, 9) && !world.is_void(TileCoord { x: 8, z: 0 }, 1));
    assert_eq!(world.decoded_bytes(), 0);
    world.set_chunk_cache_bytes(100_000);
    let read_all = || world.chunk_coords().into_iter().filter_map(|at| world.chunk(at)).count();
    std::thread::scope(|scope| {
        let threads = [scope.spawn(read_all), scope.spawn(read_all)];
        assert_eq!(threads.map(|thread| thread.join().unwrap()), [256; 2]);
    });
    assert!((50_000..=100_000).contains(&world.decoded_bytes()));
    assert!(matches!(world.chunk_if_ready(ChunkCoord { x: 15, z: 15 }), Some(Some(_))));
}

#[test]
fn definitions_reshape_a_saves_blocks_whether_or_not_they_were_decoded() {
    let (_folder, world) = save(&floor_region("mod:rug"));
    assert!(world.may_name_block("mod:rug") && !world.may_name_block("danger"));
    let define = |world| after(world, Write::new().define_block("mod:rug", BlockDefinition::new([])));
    let unread = define(&world);
    assert!(block_at(&world, [0; 3]).unwrap().is_solid());
    assert_eq!(world.info().unknown_blocks, ["mod:rug".into()]);
    for defined in [unread, define(&world)] {
        assert_eq!(defined.chunk(ORIGIN).unwrap().section(0).unwrap().masks().solid, [0; 256]);
        assert_ne!(defined.stamps(TileCoord { x: 0, z: 0 }, 1), world.stamps(TileCoord { x: 0, z: 0 }, 1));
    }
}

#[test]
fn what_was_written_survives_a_changed_file() {
    let three = |block| region(&[0, 1, 2].map(|x| (x, 0, 3, floor(x, 0, block))));
    let (folder, opened) = save(&three("sand"));
    let world =
        after(&opened, Write::new().set([0, 1, 0], "stone").set([32, 0, 0], "sand").delete_chunk(1, 0));
    assert_eq!(world.written_chunks(), [(ORIGIN, None), (ChunkCoord { x: 2, z: 0 }, None)]);
    assert!(!world.file_has_changed());
    assert_eq!(world.fingerprint(), save(&three("sand")).1.fingerprint());

    put(folder.path(), "region/r.0.0.mca", &[three("gravel"), vec![0; 4096]].concat());
    assert!(world.file_has_changed());
    let reopened = World::open(&folder).unwrap();
    assert_ne!(world.fingerprint(), reopened.fingerprint());
    let rebased = world.rebased_on(&reopened);
    for world in [world.export().fold(reopened, |world, write| after(&world, write)), rebased.clone()] {
        let names = [[0, 1, 0], [0, 0, 0], [16, 0, 0], [32, 0, 0], [33, 0, 0]].map(|at| name_at(&world, at));
        assert_eq!(names, ["stone", "gravel", "unsent", "sand", "gravel"]);
    }
    assert_eq!((rebased.revision(), rebased.file_has_changed()), (2, false));
    put(folder.path(), "region/r.5.5.mca", &[]);
    assert!(rebased.file_has_changed());
}
