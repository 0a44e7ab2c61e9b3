//! The rules that Minecraft's shape table leaves out: old names, fluids, climbing, doors and hazards.

use std::sync::Arc;

use super::table::{Kind, TABLE};
use super::{Block, Reading, flag};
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

/// The block for a current name without its namespace, if Minecraft has it.
pub(super) fn read<'a>(name: &str, properties: impl Iterator<Item = (&'a str, &'a str)>) -> Option<Reading> {
    if name == "air" {
        return Some(Reading { block: Block::air().clone(), known: true, ignored: None });
    }
    let kind = TABLE.kind(name)?;
    let (mut state, mut ignored) = (kind.default, None);
    for (key, value) in properties {
        let Some(property) = kind.property(key) else {
            if !has_vanished(name, key) {
                ignored.get_or_insert_with(|| format!("{name} has no property {}", quoted(key)));
            }
            continue;
        };
        // The sides of walls were booleans before 1.16.
        let old_wall = || match value {
            "true" => property.set(state, "low"),
            "false" if property.values.contains(&"low") => property.set(state, "none"),
            _ => None,
        };
        match property.set(state, value).or_else(old_wall) {
            Some(next) => state = next,
            None => {
                ignored.get_or_insert_with(|| {
                    format!("{name}'s {key} is one of {}, not {}", property.values.join(", "), quoted(value))
                });
            }
        }
    }
    let block = kind.states[state].get_or_init(|| Arc::new(make(kind, state))).clone();
    Some(Reading { block, known: true, ignored })
}

fn make(kind: &Kind, state: usize) -> Block {
    let flags = flags(kind, state);
    let boxes = if flags & flag::PLATFORM == 0 { TABLE.boxes(kind, state) } else { &[] };
    let opened =
        kind.property("open").filter(|_| flags & flag::DOOR != 0).and_then(|open| open.set(state, "true"));
    let facing =
        kind.property("facing").filter(|_| flags & (flag::LADDER | flag::OPEN_TRAPDOOR) != 0).and_then(
            |facing| ["north", "south", "west", "east"].iter().position(|way| *way == facing.value(state)),
        );
    let pairs: Vec<String> =
        kind.properties.iter().map(|p| format!("{}={}", p.name, p.value(state))).collect();
    let properties = if pairs.is_empty() { String::new() } else { format!("[{}]", pairs.join(",")) };
    Block {
        state: format!("minecraft:{}{properties}", kind.name).into(),
        name: kind.name.clone(),
        boxes: boxes.into(),
        open_boxes: opened.map_or(boxes, |opened| TABLE.boxes(kind, opened)).into(),
        flags,
        facing: facing.map_or(0, |way| way as u8 + 1),
    }
}

fn flags(kind: &Kind, state: usize) -> u16 {
    let is = |name: &str| kind.property(name).is_some_and(|property| property.value(state) == "true");
    let name = &*kind.name;
    let own = match name {
        "water" | "bubble_column" | "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass" => flag::WATER,
        "lava" => flag::LAVA,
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
        "iron_door" => 0,
        _ if (name.ends_with("_door") || name.ends_with("_fence_gate")) && !is("open") => flag::DOOR,
        _ if name.ends_with("_trapdoor") && is("open") => flag::OPEN_TRAPDOOR,
        _ => 0,
    };
    own | if is("waterlogged") { flag::WATER } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::block::State;

    #[test]
    fn every_state_reads_back_as_itself_and_stays_near_its_cell() {
        let mut count = 0;
        for kind in TABLE.kinds().filter(|kind| current_name(&kind.name) != "air") {
            for state in 0..kind.states.len() {
                let block = make(kind, state);
                let reading = Block::read(&State::parse(&block.state).unwrap());
                assert_eq!((&*reading.block, reading.ignored), (&block, None));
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
        assert_eq!(count, 29_870);
    }
}
