//! The encoded write, and a world exported as writes.

use navmesh_world::internal::DecodeError;
use navmesh_world::{
    BlockDefinition, Fluid, LinkSpec, MissingChunks, Modifier, Part, SectionData, World, Write,
};

use crate::{after, block_at, empty, name_at};

/// `every_change()` as version 1 encodes it. Every later release must read it.
pub const VERSION_1: &[u8] = include_bytes!("write-v1.bin");

pub fn every_change() -> Write {
    let palette = || vec!["stone".to_owned(), "mod:moss".to_owned()];
    let mut moss = BlockDefinition::new([[0.0, 0.0, 0.0, 1.0, 0.25, 1.0]]);
    moss.climbable = true;
    moss.fluid = Some(Fluid::Lava);
    let mut part = Part::new([1.0, 2.0, 3.0], [4.0, 5.0, 6.0]);
    part.model = Some("gate".into());
    part.modifier = Modifier::new(Some("toll"), false);
    let mut link = LinkSpec::new([0.5; 3], [9.5; 3]);
    link.label = Some("boat".into());
    link.bidirectional = false;
    let sections = vec![
        SectionData::uniform(-1, "dirt"),
        SectionData::runs(0, palette(), vec![256, 0, 3840, 1]),
        SectionData::indices(1, palette(), (0..4096).map(|cell| cell % 2).collect()),
    ];
    Write::new()
        .missing_chunks(MissingChunks::Air)
        .define_block("mod:moss", moss)
        .chunk(-1, 2, sections, Some("v1"))
        .chunk_nbt(5, 5, b"\x0a\0\0\x08\0\x06Status\0\x04full\0".into(), None)
        .delete_chunk(5, 5)
        .fill([0, -3, 0], [1, -2, 3], "sand")
        .part("door", part)
        .model("gate", Modifier::new(None, true))
        .link("ferry", link)
        .delete_part("gone")
        .delete_model("gone")
        .delete_link("gone")
}

#[test]
fn version_1_is_read() {
    assert_eq!(Write::decode(VERSION_1), Ok(every_change()));
    assert_eq!(Write::decode(&every_change().encode()), Ok(every_change()));
}

#[test]
fn damaged_and_later_encodings_are_refused() {
    assert!((0..VERSION_1.len()).all(|length| Write::decode(&VERSION_1[..length]).is_err()));
    assert!(Write::decode(&[VERSION_1, &[0]].concat()).is_err());
    assert!(Write::decode(&[1, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]).is_err());
    assert_eq!(Write::decode(&[9, 0]), Err(DecodeError::Version { found: 9, known: 1 }));
}

#[test]
fn an_export_rebuilds_the_world() {
    let world = after(&empty(), every_change().fill([0, 50, 0], [2000, 50, 0], "glass"));
    let copy = world.export().fold(World::new(MissingChunks::Unknown), |copy, write| after(&copy, write));
    assert_eq!((copy.parts(), copy.links(), copy.info()), (world.parts(), world.links(), world.info()));
    assert_eq!(copy.written_chunks(), world.written_chunks());
    assert_eq!(block_at(&copy, [-1, 5, 32]), block_at(&world, [-1, 5, 32]));
    assert_eq!((&*name_at(&copy, [2000, 50, 0]), copy.with_revision(77).revision()), ("glass", 77));
}

#[test]
fn doors_and_the_prices_of_links_are_stored_and_exported() {
    let mut door = BlockDefinition::new([[0.0, 0.0, 0.0, 1.0, 1.0, 0.25]]);
    door.door = true;
    let link = |cost, teleport| {
        let mut link = LinkSpec::new([0.5; 3], [9.5; 3]);
        (link.cost, link.teleport) = (cost, teleport);
        link
    };
    let write = every_change()
        .define_block("mod:door", door)
        .set([0, 9, 0], "mod:door")
        .link("toll", link(Some(5.0), false))
        .link("portal", link(None, true));
    assert_eq!(Write::decode(&write.encode()), Ok(write.clone()));
    let world = after(&empty(), write);
    let decoded = world.export().map(|write| Write::decode(&write.encode()).unwrap());
    let copy = decoded.fold(World::new(MissingChunks::Unknown), |copy, write| after(&copy, write));
    assert_eq!(copy.links(), world.links());
    assert!(block_at(&copy, [0, 9, 0]) == block_at(&world, [0, 9, 0]));
    for cost in [-1.0, 1e7, f64::NAN] {
        assert!(world.apply(&Write::new().link("toll", link(Some(cost), false))).is_err(), "{cost}");
    }
}
