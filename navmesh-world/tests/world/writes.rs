//! Applying a write: what it skips, shares and refuses.

use std::sync::Arc;

use navmesh_world::internal::{BlockBox, Changed, ChunkCoord, TileCoord};
use navmesh_world::{BlockDefinition, LinkSpec, MissingChunks, Part, SectionData, World, Write, WriteError};

use crate::{after, assert_says, empty, name_at};

fn palette() -> Vec<String> {
    vec!["stone".into(), "air".into()]
}

#[test]
fn edits_skip_unsent_chunks_and_clear_the_tag_of_those_they_change() {
    let floor = || vec![SectionData::runs(0, palette(), vec![256, 0, 3840, 1])];
    let sent = Write::new().chunk(0, 0, floor(), Some("a")).chunk(2, 0, floor(), Some("b"));
    let edits =
        Write::new().fill([15, 1, 0], [16, 1, 0], "dirt").set([20, 0, 0], "dirt").set([32, 0, 0], "stone");
    let (world, applied) = World::new(MissingChunks::Unknown).apply(&sent.then(edits)).unwrap();
    assert_eq!((applied.skipped, world.revision()), (2, 1));
    assert_eq!([15, 16].map(|x| name_at(&world, [x, 1, 0])), ["dirt", "unsent"]);
    assert_eq!(
        world.written_chunks(),
        [(ChunkCoord { x: 0, z: 0 }, None), (ChunkCoord { x: 2, z: 0 }, Some("b".into()))]
    );
    let cleared = after(&world, Write::new().delete_chunk(0, 0).delete_chunk(2, 0).delete_chunk(9, 9));
    assert_eq!(cleared.counts(), Default::default());
}

#[test]
fn a_write_shares_what_it_leaves_alone() {
    let old = after(&empty(), Write::new().fill([0; 3], [31, 31, 0], "stone"));
    let (new, applied) = old.apply(&Write::new().set([3, 20, 0], "air")).unwrap();
    let section = |world: &World, x, index: usize| {
        world.chunk(ChunkCoord { x, z: 0 }).unwrap().sections()[index].1.clone()
    };
    let shared =
        [(0, 0), (0, 1), (1, 1)].map(|(x, y)| Arc::ptr_eq(&section(&old, x, y), &section(&new, x, y)));
    assert_eq!(shared, [true, false, true]);
    assert_eq!(applied.changed, Changed::Boxes(vec![BlockBox::at([3, 20, 0])]));
    assert_eq!((&*name_at(&old, [3, 20, 0]), old.lineage()), ("stone", new.lineage()));
}

#[test]
fn forks_and_other_worlds_never_share_a_stamp_for_different_content() {
    let stamp = |world: &World| world.stamps(TileCoord { x: 0, z: 0 }, 1).shape;
    let root = empty();
    let other = World::new(MissingChunks::Unknown);
    let forks = ["stone", "oak_slab"].map(|block| after(&root, Write::new().set([5; 3], block)));
    let (unknown, applied) = root.apply(&Write::new().missing_chunks(MissingChunks::Unknown)).unwrap();
    let stamps = std::collections::BTreeSet::from([&root, &other, &forks[0], &forks[1], &unknown].map(stamp));
    assert_eq!((stamps.len(), applied.changed), (5, Changed::Everything));
    assert_ne!(root.lineage(), other.lineage());
}

#[test]
fn the_edges_of_the_world_hold_blocks() {
    let corners = [[30_000_000, 2047, -30_000_000], [-30_000_000, -2048, 30_000_000]];
    let world = after(&empty(), Write::new().set(corners[0], "stone").set(corners[1], "stone"));
    assert_eq!(corners.map(|at| name_at(&world, at)), ["stone", "stone"]);
}

#[test]
fn errors_name_the_field_the_value_and_the_limit() {
    let section = |data| Write::new().chunk(0, 0, vec![SectionData::uniform(0, "stone"), data], None);
    let part = |change: fn(&mut Part)| {
        let mut part = Part::new([0.0; 3], [1.0; 3]);
        change(&mut part);
        Write::new().part("p", part)
    };
    let define = |name, boxes: &[[f64; 6]]| Write::new().define_block(name, BlockDefinition::new(boxes));
    let cases: Vec<(Write, &[&str])> = vec![
        (Write::new().set([0; 3], "air").set([0, 2048, 0], "air"), &["edits[1].at", "2048", "2047"]),
        (
            Write::new().fill([i32::MIN; 3], [i32::MAX; 3], "air"),
            &["edits[0].min", "-2147483648", "30000000"],
        ),
        (Write::new().fill([0, 5, 0], [0, 4, 0], "air"), &["edits[0].max", "y is 4", "5"]),
        (Write::new().chunk(i32::MIN, 0, vec![], None), &["chunks[0].x", "1875000"]),
        (Write::new().chunk(0, 0, vec![], Some(&"t".repeat(257))), &["tag", "257", "256"]),
        (section(SectionData::uniform(128, "air")), &["chunks[0].sections[1].y", "128", "127"]),
        (section(SectionData::uniform(0, "air")), &["sections[1].y", "earlier"]),
        (section(SectionData::runs(1, vec![], vec![])), &["palette", "0 blocks"]),
        (section(SectionData::runs(1, palette(), vec![4096, 65_536])), &["runs", "65536"]),
        (section(SectionData::runs(1, palette(), vec![u32::MAX, 0, 4097, 1])), &["runs", "4096"]),
        (section(SectionData::runs(1, palette(), vec![4096])), &["runs", "pairs"]),
        (section(SectionData::indices(1, palette(), vec![0; 10])), &["data", "10", "4096"]),
        (section(SectionData::indices(1, palette(), vec![2; 4096])), &["data", "index 2"]),
        (part(|part| part.position[0] = f64::NAN), &["parts[\"p\"].position", "NaN"]),
        (part(|part| part.size[1] = 0.0), &["size", "above 0"]),
        (part(|part| part.rotation = [0.0; 4]), &["rotation", "quaternion"]),
        (Write::new().link("l", LinkSpec::new([0.0; 3], [1e300; 3])), &["links[\"l\"].to", "1e300"]),
        (define("a:b", &[[0.0, 0.0, 0.0, 16.0, 1.0, 1.0]]), &["blocks[\"a:b\"].boxes[0]", "16", "1.25"]),
        (define("air", &[[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]]), &["air cannot"]),
    ];
    for (write, words) in cases {
        assert_says(empty().apply(&write).unwrap_err(), words);
    }
}

#[test]
fn a_long_thin_fill_is_too_large() {
    let write = Write::new().fill([0; 3], [16_000_000, 0, 0], "stone");
    assert_eq!(write.block_count(), 16_000_001);
    assert!(matches!(empty().apply(&write), Err(WriteError::TooLarge { limit: 131_072, .. })));
}
