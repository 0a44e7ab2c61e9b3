//! Files as older releases, and the game's upgrades of them, leave them.

use navmesh_world::{World, Write};
use tempfile::tempdir;

use crate::nbt_writer::*;
use crate::save_writer::*;
use crate::{after, assert_says, name_at, open_bytes};

/// A chunk of stone at `x`, 0, with these members for its status.
fn stone(x: i32, status: &[(&str, Nbt)]) -> Vec<u8> {
    let states = compound([("palette", list([state("stone")]))]);
    let sections = list([compound([("Y", byte(0)), ("block_states", states)])]);
    let members = [("xPos", int(x)), ("zPos", int(0)), ("sections", sections)];
    compound(members.into_iter().chain(status.iter().cloned())).document()
}

fn open_save(chunks: impl IntoIterator<Item = Vec<u8>>, look: impl FnOnce(&World)) {
    let folder = tempdir().unwrap();
    let placed =
        (0..).zip(chunks).map(|(local_index, nbt)| (local_index % 32, local_index / 32, ZLIB, zlib(&nbt)));
    put(folder.path(), "r.0.0.mca", &region(&placed.collect::<Vec<_>>()));
    look(&World::open(&folder).unwrap());
}

#[test]
fn a_chunk_is_finished_by_its_status_or_by_the_one_that_an_upgrade_put_aside() {
    let finished = ["full", "fullchunk", "postprocessed", "spawn", "mobs_spawned", "heightmaps", "finalized"];
    let unfinished = ["empty", "structure_starts", "noise_biomes", "carvers", "features", "decorated"];
    let cases = finished.map(|status| (status, "stone")).into_iter();
    for (status, expected) in cases.chain(unfinished.map(|status| (status, "unsent"))) {
        for status in [status.to_owned(), format!("minecraft:{status}")] {
            let target = || compound([("target_status", text(&status))]);
            let spellings = [
                vec![("Status", text(&status))],
                vec![("status", text(&status))],
                vec![("Status", text("empty")), ("below_zero_retrogen", target())],
                vec![("status", text("minecraft:noise_biomes")), ("retrogen", target())],
            ];
            for (spelling, members) in spellings.iter().enumerate() {
                let check = |world: &World| {
                    assert_eq!(name_at(world, [0; 3]), expected, "{status} in spelling {spelling}");
                };
                let sent = Write::new().chunk_nbt(0, 0, stone(0, members), None);
                check(&after(&World::new(Default::default()), sent));
                open_save([stone(0, members)], check);
            }
        }
    }
}

#[test]
fn a_save_without_a_usable_chunk_says_why() {
    let with_status = |x, status| stone(x, &[("Status", text(status))]);
    let useless = [with_status(0, "features"), with_status(1, "features"), with_status(2, "odd"), vec![7]];
    open_save(useless, |world| {
        let reasons = ["no usable chunk", "\"features\" (2)", "\"odd\" (1)", "damaged (1)", "not NBT"];
        assert_says(world.take_warnings().concat(), &reasons);
    });
    open_save([], |world| assert_says(world.take_warnings().concat(), &["no usable chunk", "list none"]));

    let one_in_many = (0..32).map(|x| with_status(x, if x == 1 { "full" } else { "features" }));
    open_save(one_in_many, |world| assert_eq!(world.take_warnings(), [""; 0]));
}

#[test]
fn indices_may_be_wider_than_the_palette_needs() {
    for (version, padded) in [(1631, false), (2230, false), (2586, true)] {
        for kinds in [2, 16, 17, 70] {
            for bits in (4..=16).filter(|bits| kinds <= 1 << bits) {
                let indices: Vec<usize> = (0..4096).map(|cell| (cell * 7 + cell / 256) % kinds).collect();
                let section = compound([
                    ("Y", byte(0)),
                    ("Palette", list((0..kinds).map(|kind| state(&format!("mod:b{kind}"))))),
                    ("BlockStates", packed(&indices, bits, padded)),
                ]);
                let level = compound([("Status", text("full")), ("Sections", list([section]))]);
                let nbt = compound([("DataVersion", int(version)), ("Level", level)]).document();
                let world = after(&World::new(Default::default()), Write::new().chunk_nbt(0, 0, nbt, None));
                for (cell, index) in (0..).zip(&indices) {
                    let name = name_at(&world, [cell & 15, cell >> 8, cell >> 4 & 15]);
                    assert_eq!(
                        name,
                        format!("mod:b{index}"),
                        "version {version}, {kinds} kinds, {bits} bits"
                    );
                }
            }
        }
    }
}

/// A file of one block in each schematic format.
fn schematics(block: &str, data_version: Option<i32>) -> Vec<Vec<u8>> {
    let sides = ["Width", "Height", "Length"].map(|side| (side, short(1)));
    let palette = ("Palette", compound([(block, int(0))]));
    let sponge =
        |version, blocks: &[(&'static str, Nbt)]| [&[("Version", int(version))], &sides[..], blocks].concat();
    let xyz = |value| compound(["x", "y", "z"].map(|axis| (axis, int(value))));
    let region = compound([
        ("Position", xyz(0)),
        ("Size", xyz(1)),
        ("BlockStatePalette", list([state(block)])),
        ("BlockStates", packed(&[0], 2, false)),
    ]);
    let structure = |palette| {
        let blocks = list([compound([("pos", list([0; 3].map(int))), ("state", int(0))])]);
        vec![("size", list([1; 3].map(int))), ("blocks", blocks), palette]
    };
    let formats = [
        ("DataVersion", sponge(1, &[palette.clone(), ("BlockData", bytes(&[0]))])),
        ("DataVersion", sponge(2, &[palette.clone(), ("BlockData", bytes(&[0]))])),
        ("DataVersion", sponge(3, &[("Blocks", compound([palette, ("Data", bytes(&[0]))]))])),
        ("DataVersion", structure(("palette", list([state(block)])))),
        ("DataVersion", structure(("palettes", list([list([state(block)])])))),
        ("MinecraftDataVersion", vec![("Regions", compound([("a", region)]))]),
    ];
    let file = |(key, members): (&str, Vec<(&str, Nbt)>)| {
        compound(members.into_iter().chain(data_version.map(|version| (key, int(version))))).document()
    };
    formats.map(file).into()
}

#[test]
fn a_schematic_from_before_block_states_is_refused_in_every_format() {
    let old = [
        ("minecraft:dirt", Some(1343)),
        ("minecraft:stone[variant=granite]", None),
        ("minecraft:grass[snowy=false]", None),
        ("minecraft:wooden_door[half=lower]", None),
    ];
    for file in old.into_iter().flat_map(|(block, version)| schematics(block, version)) {
        assert_says(open_bytes(&file).unwrap_err(), &["1.12 or older", "save it again"]);
    }
    let later = [("dirt", "", Some(1519)), ("dirt", "", None), ("mod:log", "[variant=teak]", None)];
    for (name, properties, version) in later {
        for file in schematics(&format!("{name}{properties}"), version) {
            assert_eq!(name_at(&open_bytes(&file).unwrap(), [0; 3]), name);
        }
    }
}
