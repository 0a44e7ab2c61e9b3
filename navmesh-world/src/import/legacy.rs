//! Recognising a schematic from 1.12 or older that does not say which release wrote it.
//!
//! Such a file spells its blocks as later ones do, but means others by them: `grass` was the full block, and
//! `stone_slab[half=top]` would be read as a lower slab.

use super::nbt::Tag;

/// Properties that no block of Minecraft has had since 1.13.
const PROPERTIES: [&str; 10] = [
    "check_decay",
    "color",
    "contents",
    "damage",
    "decayable",
    "explode",
    "legacy_data",
    "nodrop",
    "seamless",
    "variant",
];

/// Blocks that 1.13 renamed, and that have none of those properties.
const NAMES: [&str; 25] = [
    "bed",
    "brick_block",
    "deadbush",
    "end_bricks",
    "fence",
    "fence_gate",
    "flowing_lava",
    "flowing_water",
    "golden_rail",
    "hardened_clay",
    "lit_furnace",
    "lit_pumpkin",
    "magma",
    "melon_block",
    "mob_spawner",
    "noteblock",
    "reeds",
    "sapling",
    "snow_layer",
    "standing_sign",
    "tallgrass",
    "trapdoor",
    "waterlily",
    "web",
    "wooden_door",
];

/// Whether any palette of a Sponge schematic, a structure or a litematic has a block that 1.13 did away with.
pub(super) fn has_legacy_block(root: Tag) -> bool {
    let [sponge, blocks, structure, variants, regions] =
        root.fields(["Palette", "Blocks", "palette", "palettes", "Regions"]);
    let sponge = sponge.or_else(|| blocks?.get("Palette"));
    let mut states = sponge.into_iter().flat_map(Tag::entries).map(|(state, _)| state);

    let regions = regions.into_iter().flat_map(Tag::entries);
    let lists = regions.filter_map(|(_, region)| region.get("BlockStatePalette"));
    let lists = lists.chain(structure).chain(variants.and_then(Tag::items).into_iter().flatten());
    states.any(is_legacy_state) || lists.filter_map(Tag::items).flatten().any(is_legacy_entry)
}

/// `name[property=value,…]`.
fn is_legacy_state(state: &[u8]) -> bool {
    let state = String::from_utf8_lossy(state);
    let (name, pairs) = state.split_once('[').unwrap_or((&state, ""));
    is_legacy(name, pairs.split(',').filter_map(|pair| Some(pair.split_once('=')?.0)))
}

/// `{Name, Properties}`.
fn is_legacy_entry(entry: Tag) -> bool {
    let [name, properties] = entry.fields(["Name", "Properties"]);
    let properties = properties.into_iter().flat_map(Tag::entries);
    let properties = properties.filter_map(|(property, _)| std::str::from_utf8(property).ok());
    name.and_then(Tag::text).is_some_and(|name| is_legacy(name, properties))
}

fn is_legacy<'a>(name: &str, mut properties: impl Iterator<Item = &'a str>) -> bool {
    let Some(name) = name.strip_prefix("minecraft:") else { return false };
    NAMES.contains(&name)
        || properties.any(|property| PROPERTIES.contains(&property) || name == "grass" && property == "snowy")
}
