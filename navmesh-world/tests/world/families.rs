//! Unknown blocks that are shaped like their family, and fences that are given without sides.

use navmesh_world::internal::{Block, Cuboid};
use navmesh_world::{BlockDefinition, Write};

use crate::blocks::{known, read};
use crate::nbt_writer::{compound, text};
use crate::save_writer::chunk;
use crate::{after, assert_says, block_at, empty};

const ALL_SIDES: &str = "north=true,east=true,south=true,west=true";

fn shape(block: &Block) -> (&[Cuboid], &[Cuboid], u16, u8) {
    (&block.boxes, &block.open_boxes, block.flags, block.facing)
}

#[test]
fn an_unknown_block_is_shaped_like_its_family_and_named_in_a_warning() {
    let pairs = [
        ("mod:elm_fence[north=true,mossy=true]", "oak_fence[north=true]"),
        ("mod:elm_fence", "oak_fence"),
        ("mod:elm_fence_gate[facing=east]", "oak_fence_gate[facing=east]"),
        ("mod:marble_wall[east=tall]", "cobblestone_wall[east=tall]"),
        ("mod:marble_stairs[facing=east,half=top]", "oak_stairs[facing=east,half=top]"),
        ("future_slab[type=top,waterlogged=true]", "oak_slab[type=top,waterlogged=true]"),
        ("mod:elm_door[hinge=right]", "oak_door[hinge=right]"),
        ("mod:elm_trapdoor[open=true,facing=west]", "oak_trapdoor[open=true,facing=west]"),
        ("mod:paper_pane", "glass_pane"),
        ("mod:gold_bars[west=true]", "iron_bars[west=true]"),
        ("mod:leaf_carpet", "white_carpet"),
        ("mod:elm_sapling[stage=3]", "oak_sapling"),
        ("mod:potted_elm_sapling", "flower_pot"),
        ("mod:elm_button", "oak_button"),
        ("mod:elm_pressure_plate", "oak_pressure_plate"),
        ("mod:elm_wall_sign[facing=east]", "oak_wall_sign"),
        ("mod:elm_wall_hanging_sign[facing=east]", "oak_wall_hanging_sign[facing=east]"),
        ("mod:elm_leaves[distance=12,waterlogged=true]", "oak_leaves[waterlogged=true]"),
        ("mod:ender_torch", "torch"),
        ("mod:teal_bed[part=head]", "white_bed[part=head]"),
        ("mod:elm_ladder[facing=east]", "ladder[facing=east]"),
        ("mod:ender_campfire[lit=true]", "campfire"),
    ];
    for (unknown, model) in pairs {
        let (block, warnings) = read(unknown);
        assert_eq!(shape(&block), shape(&known(model)), "{unknown}");
        assert_eq!(&*block.name, unknown.split('[').next().unwrap());
        assert_eq!(warnings.len(), 1);
        assert_says(&warnings[0], &[&block.name, "unknown block, shaped like"]);
    }
}

#[test]
fn a_block_that_only_sounds_like_a_family_is_a_cube() {
    let strangers = [
        "mod:flower_bed",
        "mod:guard_rail[facing=east]",
        "mod:paper_lantern",
        "mod:blow_torch[fuel=3]",
        "mod:oak_vertical_slab",
        "mod:upright_slab[type=north]",
        "mod_fence:stone",
    ];
    for stranger in strangers {
        let (block, warnings) = read(stranger);
        assert!(block.is_solid() && block.flags == 0, "{stranger}");
        assert_says(&warnings[0], &["full cube"]);
    }
}

#[test]
fn a_fence_wall_pane_or_bars_with_no_side_given_is_joined_on_all_four() {
    for name in ["oak_fence", "cobblestone_wall", "red_stained_glass_pane", "iron_bars"] {
        let joined = known(&format!("{name}[waterlogged=true,{ALL_SIDES}]"));
        assert_eq!(known(&format!("{name}[waterlogged=true]")), joined);
        assert_eq!(known(&format!("{name}[north=false]")).boxes.len(), 1, "{name}");
    }
    assert!(!known("vine").state.contains("true") && !known("chorus_plant").state.contains("true"));
}

#[test]
fn a_palette_that_leaves_out_defaults_means_a_lone_post() {
    for name in ["minecraft:oak_fence", "mod:elm_fence"] {
        let boxes_of = |entry| {
            let nbt = chunk(5000, "full", [0; 3], vec![entry], &[0; 4096]);
            block_at(&after(&empty(), Write::new().chunk_nbt(0, 0, nbt, None)), [0; 3]).unwrap().boxes
        };
        for entry in [text(name), compound([("", text(name))]), compound([("id", text(name))])] {
            assert_eq!(boxes_of(entry), known("oak_fence[north=false]").boxes);
        }
        assert_eq!(boxes_of(compound([("Name", text(name))])), known("oak_fence").boxes);
    }
}

#[test]
fn posts_families_and_their_definitions_come_back_from_storage_as_they_were() {
    let states = [
        "oak_fence",
        "oak_fence[north=false]",
        "oak_fence[waterlogged=true]",
        "mod:elm_fence",
        "mod:elm_fence[north=false,mossy=true]",
        "mod:elm_door[open=true]",
    ];
    let defined = Write::new().define_block("oak_fence[waterlogged=true]", BlockDefinition::new([]));
    let world =
        after(&empty(), (0..).zip(states).fold(defined, |write, (x, state)| write.set([x, 0, 0], state)));
    let copy =
        world.export().fold(empty(), |copy, write| after(&copy, Write::decode(&write.encode()).unwrap()));
    for x in 0..states.len() as i32 {
        assert_eq!(block_at(&copy, [x, 0, 0]), block_at(&world, [x, 0, 0]));
    }
    assert!(block_at(&copy, [2, 0, 0]).unwrap().boxes.is_empty());
    assert_eq!(&*block_at(&copy, [4, 0, 0]).unwrap().state, "mod:elm_fence[mossy=true,north=false]");
}
