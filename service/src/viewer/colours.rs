//! A colour for each block, guessed from the words in its name, so that a game's own blocks get one too.

use navmesh_world::internal::{Block, flag};

pub type Colour = [u8; 3];

pub const WATER: Colour = [52, 104, 196];
pub const LAVA: Colour = [240, 110, 20];
pub const HAZARD: Colour = [200, 60, 110];
const OTHER: Colour = [150, 142, 134];

/// The first row with one of the name's words wins.
const BY_WORD: &[(&[&str], Colour)] = &[
    (&["leaves", "azalea", "vine", "cactus"], [58, 112, 48]),
    (&["grass", "moss", "lime", "green"], [112, 166, 78]),
    (&["snow", "white", "quartz", "calcite"], [236, 240, 244]),
    (&["ice", "glass", "blue", "cyan"], [164, 200, 232]),
    (&["door", "gate", "trapdoor", "ladder", "scaffolding"], [214, 160, 70]),
    (&["path", "hay", "yellow"], [176, 150, 88]),
    (&["sand", "sandstone", "end"], [218, 206, 160]),
    (&["dirt", "farmland", "mud", "podzol", "brown"], [128, 94, 64]),
    (&["log", "wood", "fence", "tree"], [104, 80, 48]),
    (&["planks", "oak", "spruce", "birch", "jungle", "acacia"], [168, 132, 82]),
    (&["deepslate", "bedrock", "obsidian", "basalt", "blackstone", "black"], [72, 72, 78]),
    (&["stone", "cobblestone", "andesite", "gravel", "ore", "tuff", "clay", "gray"], [136, 136, 138]),
    (&["brick", "bricks", "terracotta", "netherrack", "granite", "red", "orange"], [160, 88, 68]),
];

pub fn of(block: &Block) -> Colour {
    if block.lava().is_some() {
        return LAVA;
    }
    if block.flags & (flag::HAZARD | flag::HOT_FLOOR) != 0 {
        return HAZARD;
    }
    let has = |words: &[&str]| block.name.split(['_', ':']).any(|word| words.contains(&word));
    BY_WORD.iter().find(|(words, _)| has(words)).map_or(OTHER, |(_, colour)| *colour)
}
