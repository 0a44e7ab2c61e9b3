//! Sponge schematics, litematics and structures.

use navmesh_world::MissingChunks;
use navmesh_world::internal::BlockBox;

use crate::nbt_writer::*;
use crate::{assert_says, block_at, name_at, open_bytes};

fn sponge(version: i32, size: [u16; 3], palette: Nbt, data: &[u8]) -> Vec<u8> {
    let mut members = vec![("Version", int(version)), ("Offset", list([5, 6, 7].map(int)))];
    members.extend(["Width", "Height", "Length"].into_iter().zip(size.map(short)));
    if version >= 3 {
        members.push(("Blocks", compound([("Palette", palette), ("Data", bytes(data))])));
        return compound([("Schematic", compound(members))]).document();
    }
    members.extend([("Palette", palette), ("BlockData", bytes(data))]);
    compound(members).document()
}

fn sponge_palette() -> Nbt {
    compound([
        ("minecraft:air", int(1)),
        ("minecraft:stone", int(0)),
        ("minecraft:oak_slab[type=top]", int(300)),
    ])
}

fn litematic(regions: Vec<(&str, Nbt)>) -> Vec<u8> {
    compound([("Version", int(6)), ("MinecraftDataVersion", int(3465)), ("Regions", compound(regions))])
        .document()
}

fn region(position: [i32; 3], size: [i32; 3], palette: &[&str], bits: usize, indices: &[usize]) -> Nbt {
    let xyz = |triple: [i32; 3]| compound(["x", "y", "z"].into_iter().zip(triple.map(int)));
    compound([
        ("Position", xyz(position)),
        ("Size", xyz(size)),
        ("BlockStatePalette", list(palette.iter().map(|block| state(block)))),
        ("BlockStates", packed(indices, bits, false)),
    ])
}

fn structure(palette: (&str, Nbt), at: [i32; 3], index: i32) -> Vec<u8> {
    let blocks = list([compound([("pos", list(at.map(int))), ("state", int(index))])]);
    compound([("size", list([3, 4, 20].map(int))), palette, ("blocks", blocks), ("DataVersion", int(3465))])
        .document()
}

#[test]
fn sponge_schematics_start_at_the_origin_with_x_fastest() {
    for version in 1..=3 {
        let file = sponge(version, [3, 2, 2], sponge_palette(), &[1, 1, 0, 1, 1, 1, 1, 1, 1, 0xac, 2, 1, 1]);
        for file in [gzip(&file), zlib(&file), file] {
            let world = open_bytes(&file).unwrap();
            assert_eq!(
                [[2, 0, 0], [0, 1, 1], [0, 1, 0]].map(|at| name_at(&world, at)),
                ["stone", "oak_slab", "air"]
            );
            assert_eq!(block_at(&world, [0, 1, 1]).unwrap().boxes[0].min[1], 80);
            assert_eq!(world.bounds(), Some(BlockBox { min: [0; 3], max: [2, 1, 1] }));
            assert_eq!(world.missing_chunks(), MissingChunks::Air);
        }
    }
}

#[test]
fn a_sponge_schematics_sides_are_unsigned() {
    let world = open_bytes(&sponge(2, [40_000, 1, 1], sponge_palette(), &[0; 40_000])).unwrap();
    assert_eq!(name_at(&world, [39_999, 0, 0]), "stone");
}

#[test]
fn a_litematics_regions_share_one_origin_and_air_does_not_erase() {
    let palette = ["air", "stone", "dirt", "sand", "gravel"];
    let indices: Vec<usize> = (0..30).map(|cell| cell % 5).collect();
    let backwards = region([9, -3, 2], [-5, -2, -3], &palette, 3, &indices);
    let overlapping = region([6, -4, 0], [2, 1, 1], &["air", "glass"], 2, &[0, 1]);
    let world = open_bytes(&gzip(&litematic(vec![("a", backwards), ("b", overlapping)]))).unwrap();
    for (cell, index) in (0..).zip(indices) {
        let expected = if cell == 2 { "glass" } else { palette[index] };
        assert_eq!(name_at(&world, [cell % 5, cell / 15, cell / 5 % 3]), expected);
    }
}

#[test]
fn a_structure_takes_its_only_or_first_palette() {
    let of = |block| list([state("air"), state(block)]);
    for palette in [("palette", of("oak_planks")), ("palettes", list([of("oak_planks"), of("birch_planks")]))]
    {
        let world = open_bytes(&gzip(&structure(palette, [2, 3, 19], 1))).unwrap();
        assert_eq!([[2, 3, 19], [0; 3]].map(|at| name_at(&world, at)), ["oak_planks", "air"]);
    }
}

#[test]
fn schematics_that_contradict_themselves_are_refused() {
    let stone = || ("palette", list([state("stone")]));
    let lone = |position, size| region(position, size, &["air", "stone"], 2, &[1]);
    let cases = [
        (sponge(4, [1; 3], sponge_palette(), &[0]), "version 4"),
        (sponge(2, [2; 3], sponge_palette(), &[0]), "only 1 bytes"),
        (sponge(2, [1; 3], sponge_palette(), &[0, 0]), "1 more bytes"),
        (sponge(2, [1; 3], sponge_palette(), &[7]), "index 7"),
        (sponge(2, [1; 3], sponge_palette(), &[0xff; 9]), "damaged"),
        (sponge(3, [1, 3000, 1], sponge_palette(), &[0; 3000]), "2048"),
        (sponge(3, [65_535, 2000, 65_535], sponge_palette(), &[0]), "268435456"),
        (litematic(vec![("a", lone([0; 3], [50; 3]))]), "longs"),
        (litematic(vec![("a", lone([0; 3], [i32::MIN; 3]))]), "30000000"),
        (litematic(vec![("a", lone([i32::MIN; 3], [1; 3])), ("b", lone([i32::MAX; 3], [1; 3]))]), "30000000"),
        (litematic(vec![("a", region([0; 3], [1; 3], &["air"], 2, &[3]))]), "index 3"),
        (structure(stone(), [3, 0, 0], 0), "outside its size"),
        (structure(stone(), [0; 3], -1), "not in its palette"),
    ];
    for (file, cause) in cases {
        assert_says(open_bytes(&file).unwrap_err(), &[cause]);
    }
}

#[test]
fn no_part_of_a_file_passes_for_the_whole() {
    let plain = sponge(3, [1; 3], sponge_palette(), &[0]);
    for file in [gzip(&plain), zlib(&plain), plain] {
        assert!((0..file.len()).all(|length| open_bytes(&file[..length]).is_err()));
    }
}
