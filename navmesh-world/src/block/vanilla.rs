//! The rules that Minecraft's shape table leaves out: old names, fluids, climbing, doors and hazards.

use std::sync::Arc;

use super::table::{BlockType, Property, TABLE};
use super::{Block, ParsedBlock, State, flag};
use crate::error::quoted;

/// Today's name for a block that had another since 1.13. The three kinds of air are one.
pub(super) fn current_name(name: &str) -> &str {
    match name {
        "grass" => "short_grass",
        "grass_path" => "dirt_path",
        "chain" => "iron_chain",
        "sign" => "oak_sign",
        "wall_sign" => "oak_wall_sign",
        "cave_air" | "void_air" => "air",
        _ => name,
    }
}

/// Properties that some release since 1.13 had. None of them changed a shape.
fn has_vanished(block: &str, property: &str) -> bool {
    matches!(
        (block, property),
        ("cauldron", "level") | ("jigsaw", "facing") | ("creaking_heart", "creaking" | "active")
    )
}

/// The properties of a fence, a wall, a pane or bars that join it to its neighbours.
pub(super) const SIDES: [&str; 4] = ["north", "east", "south", "west"];

/// Whether a block is a fence, a wall, a pane or bars, and these properties name none of its sides.
pub(super) fn lacks_sides(block_type: &BlockType, given: &State) -> bool {
    ["_fence", "_wall", "_pane", "_bars"].iter().any(|ending| block_type.name.ends_with(ending))
        && !given.properties().any(|(key, _)| SIDES.contains(&key))
}

/// The state that differs from `state` in one property. The sides of walls were booleans before 1.16.
pub(super) fn with_value(property: &Property, state: usize, value: &str) -> Option<usize> {
    property.set(state, value).or_else(|| match value {
        "true" => property.set(state, "low"),
        "false" if property.values.contains(&"low") => property.set(state, "none"),
        _ => None,
    })
}

/// The state of one of Minecraft's blocks that has the given properties.
pub(super) fn read(block_type: &BlockType, given: &State) -> ParsedBlock {
    let name = &*block_type.name;
    // Its neighbours are not known here, and a row of bare posts would be walked through.
    let joined = SIDES.map(|side| (side, "true")).into_iter().filter(|_| lacks_sides(block_type, given));
    let mut state = block_type.default;
    let mut ignored = None;
    for (key, value) in given.properties().chain(joined) {
        let Some(property) = block_type.property(key) else {
            if !has_vanished(name, key) {
                ignored.get_or_insert_with(|| format!("{name} has no property {}", quoted(key)));
            }
            continue;
        };
        match with_value(property, state, value) {
            Some(next) => state = next,
            None => {
                ignored.get_or_insert_with(|| {
                    format!("{name}'s {key} is one of {}, not {}", property.values.join(", "), quoted(value))
                });
            }
        }
    }
    let block = block_type.states[state].get_or_init(|| Arc::new(build_block(block_type, state))).clone();
    ParsedBlock { block, known: true, ignored }
}

/// The block for one numbered state.
fn build_block(block_type: &BlockType, state: usize) -> Block {
    let flags = flags(block_type, state);
    let boxes = if flags & flag::PLATFORM == 0 { TABLE.boxes(block_type, state) } else { &[] };
    let opened = block_type
        .property("open")
        .filter(|_| flags & flag::SHUT != 0)
        .and_then(|open| open.set(state, "true"));
    let facing = block_type
        .property("facing")
        .filter(|_| flags & (flag::LADDER | flag::OPEN_TRAPDOOR | flag::SHUT_TRAPDOOR) != 0)
        .and_then(|facing| {
            ["north", "south", "west", "east"].iter().position(|direction| *direction == facing.value(state))
        });
    let pairs: Vec<String> =
        block_type.properties.iter().map(|p| format!("{}={}", p.name, p.value(state))).collect();
    let properties = if pairs.is_empty() { String::new() } else { format!("[{}]", pairs.join(",")) };
    Block {
        state: format!("minecraft:{}{properties}", block_type.name).into(),
        name: block_type.name.clone(),
        boxes: boxes.into(),
        open_boxes: opened.map_or(boxes, |opened| TABLE.boxes(block_type, opened)).into(),
        flags,
        facing: facing.map_or(0, |direction| direction as u8 + 1),
    }
}

fn flags(block_type: &BlockType, state: usize) -> u16 {
    let has =
        |name: &str, value: &str| block_type.property(name).is_some_and(|own| own.value(state) == value);
    let is = |name: &str| has(name, "true");
    let name = &*block_type.name;
    let own = match name {
        "water" | "bubble_column" | "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass" => flag::WATER,
        "lava" => flag::LAVA,
        "lava_cauldron" => flag::LAVA_CAULDRON,
        "bamboo" => flag::STALK,
        "pointed_dripstone" | "sulfur_spike" => {
            let is_point = has("thickness", "tip") && has("vertical_direction", "up");
            flag::SPELEOTHEM | if is_point { flag::SPIKE } else { 0 }
        }
        "fire" | "soul_fire" | "sweet_berry_bush" | "wither_rose" | "cobweb" | "powder_snow" | "cactus" => {
            flag::HAZARD
        }
        "magma_block" => flag::HOT_FLOOR,
        "campfire" | "soul_campfire" if is("lit") => flag::HOT_FLOOR,
        "ladder" => flag::CLIMBABLE | flag::LADDER,
        "scaffolding" => flag::CLIMBABLE | flag::PLATFORM,
        "vine"
        | "weeping_vines"
        | "weeping_vines_plant"
        | "twisting_vines"
        | "twisting_vines_plant"
        | "cave_vines"
        | "cave_vines_plant" => flag::CLIMBABLE,
        "iron_door" if !is("open") => flag::NEEDS_POWER,
        "iron_trapdoor" if !is("open") => flag::NEEDS_POWER | flag::SHUT_TRAPDOOR,
        _ if (name.ends_with("_door") || name.ends_with("_fence_gate")) && !is("open") => flag::DOOR,
        _ if name.ends_with("_trapdoor") && is("open") => flag::OPEN_TRAPDOOR,
        _ if name.ends_with("_trapdoor") => flag::SHUT_TRAPDOOR,
        _ => 0,
    };
    own | if is("waterlogged") { flag::WATER } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_state_reads_back_as_itself_and_stays_near_its_cell() {
        let mut count = 0;
        for block_type in TABLE.block_types().filter(|block_type| current_name(&block_type.name) != "air") {
            for state in 0..block_type.states.len() {
                let block = build_block(block_type, state);
                let parsed = Block::read(&State::parse(&block.state).unwrap());
                assert_eq!((&*parsed.block, parsed.ignored), (&block, None));
                for cuboid in &block.boxes {
                    assert!(cuboid.min.iter().all(|&side| side >= -40), "{block:?}");
                    assert!(
                        cuboid.max[0] <= 200 && cuboid.max[1] <= 240 && cuboid.max[2] <= 200,
                        "{block:?}"
                    );
                }
                count += 1;
            }
        }
        assert_eq!(count, 35_720);
    }
}
