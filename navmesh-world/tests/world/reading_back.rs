//! Reading back blocks, parts, models and links.

use navmesh_world::{BlockFilter, LinkSpec, MissingChunks, Modifier, Part, SectionData, World, Write};

use crate::{after, empty};

#[test]
fn a_box_lists_what_each_block_reads_as() {
    let write = Write::new().fill([-18, -3, 14], [2, 17, 17], "oak_slab").fill(
        [-17, -1, 15],
        [0, 16, 16],
        "cave_air",
    );
    let world = after(&empty(), write);
    let mut listed: Vec<_> = world.blocks_in([-17, -20, 15], [20, 16, 40], &BlockFilter::not_air()).collect();
    listed.sort();
    let all = (-17..=20).flat_map(|x| (-20..=16).flat_map(move |y| (15..=40).map(move |z| [x, y, z])));
    let read = all.map(|at| (at, world.block(at).unwrap())).filter(|(_, state)| state != "minecraft:air");
    assert_eq!(listed, read.collect::<Vec<_>>());
    assert!(listed.len() > 400);
}

#[test]
fn a_star_stands_for_any_run_of_a_name() {
    let names = ["chest", "trapped_chest", "oak_door", "iron_door", "mod:aba", "air"];
    let world =
        after(&empty(), (0..).zip(names).fold(Write::new(), |write, (x, name)| write.set([x, 0, 0], name)));
    let cases: [(&[&str], &[i32]); 10] = [
        (&["*chest"], &[0, 1]),
        (&["Minecraft:Chest", "iron_*"], &[0, 3]),
        (&["*o*o*o*r"], &[2, 3]),
        (&["mod:*"], &[4]),
        (&["mod:ab*ba"], &[]),
        (&["mod:a**a"], &[4]),
        (&["air"], &[5]),
        (&["*"], &[0, 1, 2, 3, 4, 5]),
        (&["hest", ""], &[]),
        (&[], &[]),
    ];
    for (patterns, expected) in cases {
        let filter = BlockFilter::named(patterns);
        let found: Vec<_> = world.blocks_in([0; 3], [5, 0, 0], &filter).map(|([x, ..], _)| x).collect();
        assert_eq!(found, expected, "{patterns:?}");
    }
}

#[test]
fn unsent_chunks_empty_boxes_and_the_outside_have_no_blocks() {
    let write = Write::new().chunk(0, 0, vec![SectionData::uniform(0, "stone")], None);
    let world = after(&World::new(MissingChunks::Unknown), write);
    let count = |min, max| world.blocks_in(min, max, &BlockFilter::named(["*"])).count();
    assert_eq!(count([15, 15, 15], [16, 16, 16]), 2);
    assert_eq!(count([3, 3, 3], [2, 3, 3]), 0);
    assert_eq!(count([0, i32::MIN, 0], [0, i32::MAX, 0]), 4096);
}

#[test]
fn parts_models_and_links_read_back_as_they_were_written() {
    let mut ghost = Part::new([1.0, 2.0, 3.0], [1.0, 1.0, 2.0]);
    ghost.rotation = [0.0, 2.0, 0.0, 2.0];
    ghost.collides = false;
    let modifier = Modifier::new(Some("mud"), true);
    let link = LinkSpec::new([0.0; 3], [9.0; 3]);
    let write = Write::new().part("b", ghost.clone()).part("a", ghost.clone());
    let world = after(&empty(), write.model("m", modifier.clone()).link("l", link.clone()));
    assert_eq!(
        (world.part("b"), world.model("m"), world.link("l")),
        (Some(ghost), Some(modifier), Some(link))
    );
    let world = after(&world, Write::new().delete_link("l"));
    assert_eq!(world.part_ids().chain(world.model_ids()).chain(world.link_ids()).collect::<String>(), "abm");
    assert_eq!((world.part("m"), world.link("l")), (None, None));
}
