//! State strings, and the shapes and flags of their blocks.

use navmesh_world::internal::{Block, Cuboid, block_label, flag};
use navmesh_world::{BlockDefinition, Fluid, Write};

use crate::{after, assert_says, block_at, empty};

pub fn read(state: &str) -> (Block, Vec<String>) {
    let (world, applied) = empty().apply(&Write::new().set([0; 3], state)).unwrap();
    (block_at(&world, [0; 3]).unwrap(), applied.warnings)
}

pub fn known(state: &str) -> Block {
    let (block, warnings) = read(state);
    assert_eq!(warnings, [""; 0]);
    block
}

#[test]
fn blocks_collide_by_their_shape() {
    let tops = [
        ("stone", 160),
        ("oak_slab", 80),
        ("oak_fence", 240),
        ("soul_sand", 140),
        ("farmland", 150),
        ("poplar_fence", 240),
        ("red_wool_slab", 80),
        ("straw_bed", 40),
        ("snow[layers=3]", 40),
    ];
    for (state, top) in tops {
        assert_eq!(known(state).boxes.iter().map(|cuboid| cuboid.max[1]).max(), Some(top), "{state}");
    }
    assert!(
        ["scaffolding", "powder_snow", "wheat", "water"].iter().all(|state| known(state).boxes.is_empty())
    );
}

#[test]
fn flags_follow_names_and_properties() {
    let cases = [
        ("kelp_plant", flag::WATER),
        ("oak_leaves[waterlogged=true]", flag::WATER),
        ("lava", flag::LAVA),
        ("lava_cauldron", flag::LAVA_CAULDRON),
        ("pointed_dripstone", flag::SPELEOTHEM | flag::SPIKE),
        ("sulfur_spike[vertical_direction=down]", flag::SPELEOTHEM),
        ("cactus", flag::HAZARD),
        ("campfire", flag::HOT_FLOOR),
        ("campfire[lit=false]", 0),
        ("ladder[waterlogged=true]", flag::LADDER | flag::CLIMBABLE | flag::WATER),
        ("scaffolding", flag::CLIMBABLE | flag::PLATFORM),
        ("copper_door", flag::DOOR),
        ("oak_fence_gate", flag::DOOR),
        ("oak_door[open=true]", 0),
        ("iron_door", flag::NEEDS_POWER),
        ("iron_trapdoor", flag::NEEDS_POWER | flag::SHUT_TRAPDOOR),
        ("oak_trapdoor", flag::SHUT_TRAPDOOR),
        ("oak_trapdoor[open=true]", flag::OPEN_TRAPDOOR),
    ];
    for (state, flags) in cases {
        assert_eq!(known(state).flags, flags, "{state}");
    }
    assert_eq!(known("oak_door[hinge=right]").open_boxes, known("oak_door[hinge=right,open=true]").boxes);
    assert_eq!(known("iron_door").open_boxes, known("iron_door[open=true]").boxes);
    assert_eq!(known("ladder[facing=east]").facing, known("oak_trapdoor[facing=east,open=true]").facing);
    assert_ne!(known("ladder[facing=east]").facing, known("ladder[facing=west]").facing);
}

#[test]
fn old_and_sloppy_spellings_are_the_same_block() {
    let pairs = [
        (" Minecraft:Oak_Slab[ TYPE = top, ] ", "oak_slab[waterlogged=false,type=top]"),
        ("grass", "short_grass"),
        ("minecraft:chain[axis=x]", "iron_chain[axis=x]"),
        ("cobblestone_wall[north=true,east=false]", "cobblestone_wall[north=low,east=none]"),
        ("cauldron[level=2]", "cauldron[]"),
        ("cave_air", "air"),
    ];
    for (spelt, plain) in pairs {
        assert_eq!(known(spelt), known(plain));
    }
    assert_eq!(["Minecraft:Grass_Path", "mod:Road"].map(block_label), ["dirt_path", "mod:road"]);
}

#[test]
fn what_is_not_understood_is_named() {
    let (block, warnings) = read("mod:bench[b=1,a=2]");
    assert_eq!((block.is_solid(), &*block.state, &*block.name), (true, "mod:bench[a=2,b=1]", "mod:bench"));
    assert_says(&warnings[0], &["mod:bench", "full cube"]);
    assert_says(&read("oak_slab[type=upper]").1[0], &["upper", "top, bottom, double"]);
    assert_says(&read("oak_slab[half=top]").1[0], &["no property \"half\""]);
    for state in
        ["", "minecraft:", "stone[", "stone[a]", "stone[a=1]x", "stone[a=1,a=2]", "a\0b", &"x".repeat(513)]
    {
        assert_says(empty().apply(&Write::new().set([0; 3], state)).unwrap_err(), &["edits[0].block"]);
    }
}

#[test]
fn a_definition_reshapes_blocks_already_placed() {
    let placed =
        after(&empty(), Write::new().set([0; 3], "mod:bench[turn=1]").set([1, 0, 0], "mod:bench[turn=2]"));
    let mut low = BlockDefinition::new([
        [0.001, 0.0, 0.0, 1.0, f64::from(0.1f32), 0.501],
        [0.0, 0.5, 0.0, 1.0, 0.5, 1.0],
    ]);
    low.fluid = Some(Fluid::Water);
    let write = Write::new()
        .define_block("Mod:Bench[turn=2]", BlockDefinition::new([]))
        .define_block("mod:bench", low);
    let (world, applied) = placed.apply(&write.set([2, 0, 0], "mod:bench")).unwrap();
    for x in [0, 2] {
        let bench = block_at(&world, [x, 0, 0]).unwrap();
        assert_eq!(
            (&*bench.boxes, bench.flags),
            (&[Cuboid { min: [0; 3], max: [160, 16, 81] }][..], flag::WATER)
        );
    }
    assert!(block_at(&world, [1, 0, 0]).unwrap().boxes.is_empty() && applied.warnings.is_empty());
    assert!(block_at(&placed, [0; 3]).unwrap().is_solid());
    assert!(
        world.may_name_block("mod:bench")
            && world.may_name_block("sand")
            && !world.may_name_block("mod:other")
    );
}

#[test]
fn the_names_that_a_world_lists_are_bounded() {
    let many = (0..70_000).fold(Write::new(), |write, n| write.set([n & 15, 0, 0], format!("mod:b{n}")));
    let (world, applied) = empty().apply(&many).unwrap();
    assert_eq!((applied.warnings.len(), world.info().unknown_blocks.len()), (100, 16_384));
    assert!(world.may_name_block("mod:b69999"));
    assert_eq!(&*block_at(&world, [15, 0, 0]).unwrap().name, "mod:b69999");
}

#[test]
fn bamboo_and_speleothems_are_shifted_by_their_column() {
    // In 1/480 block: bamboo on x and z, then dripstone.
    let columns = [
        ([0, 0], [0, 0, 0, 0]),
        ([1, 0], [176, 112, 116, 52]),
        ([-5, 12], [80, 224, 20, 120]),
        ([1000, -2000], [240, 112, 120, 52]),
        ([29_999_000, -29_999_000], [0, 80, 0, 20]),
    ];
    for ([x, z], expected) in columns {
        let shifts = ["bamboo", "pointed_dripstone"].map(|state| known(state).shift(x, z).in_blocks());
        assert_eq!(shifts.as_flattened(), expected.map(|part| f64::from(part) / 480.0));
    }
    let bamboo = known("bamboo");
    let shift = bamboo.shift(1, 0);
    assert_eq!(shift.outer(&bamboo.boxes[0]), Cuboid { min: [83, 0, 62], max: [114, 160, 93] });
    assert_eq!(shift.inner(&bamboo.boxes[0]), Cuboid { min: [84, 0, 63], max: [113, 160, 92] });
    assert_eq!(shift.nearest(&bamboo.boxes[0]), Cuboid { min: [84, 0, 62], max: [114, 160, 92] });
}

#[test]
fn a_definition_of_bamboo_stands_where_it_says() {
    let write = Write::new().define_block("bamboo", BlockDefinition::new([[0.4, 0.0, 0.4, 0.6, 1.0, 0.6]]));
    let world = after(&empty(), write.set([1, 0, 0], "bamboo"));
    assert_eq!(block_at(&world, [1, 0, 0]).unwrap().shift(1, 0).in_blocks(), [0.0; 2]);
}
