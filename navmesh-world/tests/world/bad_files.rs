//! Files that cannot be opened, and what the refusal says.

use navmesh_world::{OpenError, World, Write};
use tempfile::tempdir;

use crate::nbt_writer::*;
use crate::save_writer::*;
use crate::{assert_says, empty, open_bytes};

fn refusal(files: &[(&str, &[u8])], path: &str) -> String {
    let folder = tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| put(folder.path(), name, bytes));
    World::open(folder.path().join(path)).unwrap_err().to_string()
}

#[test]
fn an_old_save_is_told_how_to_upgrade() {
    let sections = list([compound([("Y", byte(0)), ("Blocks", bytes(&[1; 4096]))])]);
    let anvil = compound([("Level", compound([("Sections", sections)]))]);
    let mcregion = compound([("Level", compound([("Blocks", bytes(&[1; 32768]))]))]);
    for (name, chunk) in [("region/r.0.0.mca", anvil), ("region/r.0.0.mcr", mcregion)] {
        let region = region(&[(0, 0, ZLIB, zlib(&chunk.document()))]);
        for path in ["", "region", name] {
            assert_says(refusal(&[(name, &region)], path), &["1.12 or older", "--forceUpgrade"]);
        }
    }
}

#[test]
fn other_games_files_are_named() {
    let bedrock: [(&str, &[u8]); 2] = [("db/CURRENT", b""), ("level.dat", b"\x0a\0\0\0\x04\0\0\0\x0a\0\0\0")];
    assert_says(refusal(&bedrock, ""), &["Bedrock", "Chunker"]);
    assert_says(refusal(&bedrock, "level.dat"), &["Bedrock", "Chunker"]);
    assert_says(refusal(&[("world.mt", b"")], ""), &["Luanti"]);
    assert_says(refusal(&[("region/r.0.0.linear", b"")], ""), &["Linear"]);
    assert_says(refusal(&[], ""), &["no region files"]);
    assert_says(open_bytes(b"PK\x03\x04....").unwrap_err(), &["zip", "unpack"]);
    assert_says(open_bytes(b"").unwrap_err(), &["empty"]);
    assert_says(open_bytes(b"{}").unwrap_err(), &["not an Anvil save"]);
    assert!(matches!(World::open("no/such/world"), Err(OpenError::Io { .. })));
}

#[test]
fn the_entities_folder_is_not_taken_for_an_empty_world() {
    let entities = compound([("DataVersion", int(3955)), ("Entities", list([]))]).document();
    assert_says(
        refusal(&[("r.0.0.mca", &region(&[(0, 0, 3, entities)]))], ""),
        &["entities", "region folder"],
    );
}

#[test]
fn an_old_schematic_is_told_how_to_upgrade() {
    let mcedit = compound([("Width", short(1)), ("Blocks", bytes(&[1])), ("Data", bytes(&[0]))]);
    let litematic =
        compound([("Version", int(4)), ("MinecraftDataVersion", int(1343)), ("Regions", compound([]))]);
    for file in [mcedit, litematic] {
        assert_says(open_bytes(&gzip(&file.document())).unwrap_err(), &["1.12 or older", "save it again"]);
    }
}

#[test]
fn nesting_and_declared_lengths_are_refused() {
    let deep = Nbt(9, [9, 0, 0, 0, 1].repeat(100_000));
    let cases = [
        (deep, "limit of 512"),
        (Nbt(12, int(i32::MAX).1), "needs"),
        (Nbt(7, int(-1).1), "length of -1"),
        (Nbt(9, [vec![0], int(i32::MAX).1].concat()), "unknown type 0"),
        (Nbt(9, [vec![10], int(i32::MAX).1].concat()), "needs"),
        (Nbt(13, Vec::new()), "unknown type 13"),
    ];
    for (value, cause) in cases {
        let document = compound([("a", value)]).document();
        assert_says(open_bytes(&document).unwrap_err(), &[cause]);
        assert_says(
            empty().apply(&Write::new().chunk_nbt(0, 0, document, None)).unwrap_err(),
            &["nbt", cause],
        );
    }
}

#[test]
fn files_and_their_decompression_are_bounded() {
    assert_says(
        open_bytes(&gzip(&vec![0; 1 << 20]).repeat(300)).unwrap_err(),
        &["decompresses", "268435456"],
    );
    let mut sparse = tempfile::NamedTempFile::new().unwrap();
    std::io::Write::write_all(&mut sparse, b"VOX ").unwrap();
    sparse.as_file().set_len(257 << 20).unwrap();
    assert_says(World::open(&sparse).unwrap_err(), &["larger", "268435456"]);
}
