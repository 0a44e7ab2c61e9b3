//! Families: the Minecraft block that an unknown one is shaped like, going by its name and its properties.

use super::State;
use super::table::{Kind, TABLE};
use super::vanilla;

/// What shows that a block belongs to a family, besides the ending of its name.
#[derive(Clone, Copy)]
enum Proof {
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
    proof: Proof,
}

const fn family(ending: &'static str, model: &'static str, proof: Proof) -> Family {
    Family { ending, model, proof }
}

/// The first ending that fits decides, so longer ones come before their own ends.
const FAMILIES: &[Family] = &[
    family("_fence", "oak_fence", Proof::Ending),
    family("_fence_gate", "oak_fence_gate", Proof::Ending),
    family("_wall", "cobblestone_wall", Proof::Ending),
    family("_pane", "glass_pane", Proof::Ending),
    family("_bars", "iron_bars", Proof::NoOtherProperty),
    family("_stairs", "oak_stairs", Proof::Ending),
    family("_slab", "oak_slab", Proof::Ending),
    family("_door", "oak_door", Proof::Ending),
    family("_trapdoor", "oak_trapdoor", Proof::Ending),
    family("_carpet", "white_carpet", Proof::Ending),
    family("_sapling", "oak_sapling", Proof::Ending),
    family("_button", "oak_button", Proof::Ending),
    family("_pressure_plate", "oak_pressure_plate", Proof::Ending),
    family("_wall_hanging_sign", "oak_wall_hanging_sign", Proof::Ending),
    family("_hanging_sign", "oak_hanging_sign", Proof::Ending),
    family("_wall_sign", "oak_wall_sign", Proof::Ending),
    family("_sign", "oak_sign", Proof::Ending),
    family("_leaves", "oak_leaves", Proof::Ending),
    family("_wall_torch", "redstone_wall_torch", Proof::NoOtherProperty),
    family("_torch", "redstone_torch", Proof::NoOtherProperty),
    family("_wall_banner", "white_wall_banner", Proof::NoOtherProperty),
    family("_banner", "white_banner", Proof::NoOtherProperty),
    family("_coral_wall_fan", "tube_coral_wall_fan", Proof::NoOtherProperty),
    family("_coral_fan", "tube_coral_fan", Proof::NoOtherProperty),
    family("_magma_block", "magma_block", Proof::Ending),
    family("_bed", "white_bed", Proof::Property("part")),
    family("_campfire", "campfire", Proof::Property("lit")),
    family("_candle", "white_candle", Proof::Property("candles")),
    family("_chain", "iron_chain", Proof::Property("axis")),
    family("_chest", "chest", Proof::Property("type")),
    family("_ladder", "ladder", Proof::Property("facing")),
    family("_lantern", "lantern", Proof::Property("hanging")),
    family("_rail", "rail", Proof::Property("shape")),
    family("_shelf", "oak_shelf", Proof::Property("side_chain")),
];

/// The block that an unknown one is shaped like. Without one it is a full cube.
pub(super) fn model_of(state: &State) -> Option<&'static Kind> {
    let name = state.name().rsplit_once(':').map_or(state.name(), |(_, name)| name);
    if name.starts_with("potted_") {
        return TABLE.kind("flower_pot");
    }
    // An upright slab or carpet is a wall, and its family's shape would be stepped over.
    if name.split('_').any(|word| word == "vertical") {
        return None;
    }
    let family = FAMILIES.iter().find(|family| name.ends_with(family.ending))?;
    let model = TABLE.kind(family.model)?;
    let is_proven = match family.proof {
        Proof::Ending => true,
        Proof::NoOtherProperty => {
            state.properties().all(|(key, _)| key == "waterlogged" || model.property(key).is_some())
        }
        Proof::Property(wanted) => state.properties().any(|(key, _)| key == wanted),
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
            let model = TABLE.kind(family.model).expect(family.model);
            assert!(!FAMILIES[..index].iter().any(|earlier| family.ending.ends_with(earlier.ending)));
            if let Proof::Property(name) = family.proof {
                assert!(model.property(name).is_some(), "{}", family.ending);
            }
        }
    }
}
