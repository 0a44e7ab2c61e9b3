//! Families: the Minecraft block that an unknown one is shaped like, going by its name and its properties.

use super::State;
use super::table::{BlockType, TABLE};
use super::vanilla;

/// What shows that a block belongs to a family, besides the ending of its name.
#[derive(Clone, Copy)]
enum Evidence {
    /// The ending is enough, and the block may have properties of its own.
    Ending,
    /// It has no property that the family lacks.
    NoOtherProperty,
    /// It has this property. Solid blocks have such names too: a `flower_bed`, a `guard_rail`.
    Property(&'static str),
}

struct Family {
    ending: &'static str,
    /// The block whose shapes the others take.
    model: &'static str,
    evidence: Evidence,
}

const fn family(ending: &'static str, model: &'static str, evidence: Evidence) -> Family {
    Family { ending, model, evidence }
}

/// The first ending that fits decides, so `_wall_sign` comes before `_sign`.
const FAMILIES: &[Family] = &[
    family("_fence", "oak_fence", Evidence::Ending),
    family("_fence_gate", "oak_fence_gate", Evidence::Ending),
    family("_wall", "cobblestone_wall", Evidence::Ending),
    family("_pane", "glass_pane", Evidence::Ending),
    family("_bars", "iron_bars", Evidence::NoOtherProperty),
    family("_stairs", "oak_stairs", Evidence::Ending),
    family("_slab", "oak_slab", Evidence::Ending),
    family("_door", "oak_door", Evidence::Ending),
    family("_trapdoor", "oak_trapdoor", Evidence::Ending),
    family("_carpet", "white_carpet", Evidence::Ending),
    family("_sapling", "oak_sapling", Evidence::Ending),
    family("_button", "oak_button", Evidence::Ending),
    family("_pressure_plate", "oak_pressure_plate", Evidence::Ending),
    family("_wall_hanging_sign", "oak_wall_hanging_sign", Evidence::Ending),
    family("_hanging_sign", "oak_hanging_sign", Evidence::Ending),
    family("_wall_sign", "oak_wall_sign", Evidence::Ending),
    family("_sign", "oak_sign", Evidence::Ending),
    family("_leaves", "oak_leaves", Evidence::Ending),
    family("_wall_torch", "redstone_wall_torch", Evidence::NoOtherProperty),
    family("_torch", "redstone_torch", Evidence::NoOtherProperty),
    family("_wall_banner", "white_wall_banner", Evidence::NoOtherProperty),
    family("_banner", "white_banner", Evidence::NoOtherProperty),
    family("_coral_wall_fan", "tube_coral_wall_fan", Evidence::NoOtherProperty),
    family("_coral_fan", "tube_coral_fan", Evidence::NoOtherProperty),
    family("_magma_block", "magma_block", Evidence::Ending),
    family("_bed", "white_bed", Evidence::Property("part")),
    family("_campfire", "campfire", Evidence::Property("lit")),
    family("_candle", "white_candle", Evidence::Property("candles")),
    family("_chain", "iron_chain", Evidence::Property("axis")),
    family("_chest", "chest", Evidence::Property("type")),
    family("_ladder", "ladder", Evidence::Property("facing")),
    family("_lantern", "lantern", Evidence::Property("hanging")),
    family("_rail", "rail", Evidence::Property("shape")),
    family("_shelf", "oak_shelf", Evidence::Property("side_chain")),
];

/// The block that an unknown one is shaped like. Without one it is a full cube.
pub(super) fn model_of(state: &State) -> Option<&'static BlockType> {
    let name = state.name().rsplit_once(':').map_or(state.name(), |(_, name)| name);
    if name.starts_with("potted_") {
        return TABLE.block_type("flower_pot");
    }
    // An upright slab or carpet is a wall, and its family's shape would be stepped over.
    if name.split('_').any(|word| word == "vertical") {
        return None;
    }
    let family = FAMILIES.iter().find(|family| name.ends_with(family.ending))?;
    let model = TABLE.block_type(family.model)?;
    let is_proven = match family.evidence {
        Evidence::Ending => true,
        Evidence::NoOtherProperty => {
            state.properties().all(|(key, _)| key == "waterlogged" || model.property(key).is_some())
        }
        Evidence::Property(wanted) => state.properties().any(|(key, _)| key == wanted),
    };
    // A value that the family lacks, such as a slab's `type=north`, stands for a shape that it lacks.
    let has_own_shape = state.properties().any(|(key, value)| {
        model.property(key).is_some_and(|property| {
            vanilla::with_value(property, model.default, value).is_none()
                && TABLE.shapes_differ(model, property)
        })
    });
    (is_proven && !has_own_shape).then_some(model)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_family_has_a_model_and_is_hidden_by_no_earlier_one() {
        for (index, family) in FAMILIES.iter().enumerate() {
            let model = TABLE.block_type(family.model).expect(family.model);
            assert!(!FAMILIES[..index].iter().any(|earlier| family.ending.ends_with(earlier.ending)));
            if let Evidence::Property(name) = family.evidence {
                assert!(model.property(name).is_some(), "{}", family.ending);
            }
        }
    }
}
