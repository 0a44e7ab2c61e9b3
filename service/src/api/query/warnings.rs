//! Warns of the keys of `costs` that name nothing, each with the known name that is nearest to it.

use navmesh_query::Options;
use navmesh_query::internal::Costs;
use navmesh_world::World;
use navmesh_world::internal::{block_label, minecraft_names};

use crate::error::excerpt;

/// So many keys get a warning of their own. One more counts the rest.
const MOST_NAMED: usize = 8;
/// The most keys of many agents that are looked up.
const MOST_CHECKED: usize = 1024;
/// The characters of a key or a name that are compared.
const COMPARED: usize = 64;

pub fn of_costs(options: &Options, world: &World) -> Vec<String> {
    let mut unknown = options.unknown_costs(world);
    let mut warnings: Vec<_> = unknown.by_ref().take(MOST_NAMED).map(|key| warning(key, world)).collect();
    let rest = unknown.count();
    warnings.extend((rest > 0).then(|| format!("{rest} more keys of costs name no known block or label")));
    warnings
}

/// The same for the options of many agents, with each key once.
pub fn of_all_costs<'a>(all: impl Iterator<Item = &'a Options>, world: &World) -> Vec<String> {
    let mut merged = Options::default();
    for (key, &cost) in all.flat_map(|options| &options.costs) {
        if merged.costs.len() < MOST_CHECKED && !merged.costs.contains_key(key) {
            merged.costs.insert(key.clone(), cost);
        }
    }
    of_costs(&merged, world)
}

fn warning(key: &str, world: &World) -> String {
    let own = world.own_names();
    let known = Costs::built_in_names().chain(minecraft_names()).map(|name| -> &str { name });
    let nearest = nearest(&block_label(key), known.chain(own.iter().map(|name| &**name)));
    format!(
        "costs has {}, which names no known block or label; the nearest is {}",
        excerpt(key),
        excerpt(nearest)
    )
}

/// By edit distance, and among equals the first in the alphabet. A key may come with every query, so most names are ruled
/// out by their lengths and letters alone.
fn nearest<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    let head = |text: &'_ str| text.char_indices().nth(COMPARED).map_or(text.len(), |(at, _)| at);
    let letters = |text: &str| text.bytes().fold(0u32, |set, byte| set | 1 << (byte % 32));
    let key = &key[..head(key)];
    let own = letters(key);
    let mut best = (usize::MAX, "");
    for name in known {
        let start = &name[..head(name)];
        let lacking = |other: u32| (own & !other).count_ones().max((other & !own).count_ones()) as usize;
        if key.len().abs_diff(start.len()) <= best.0 && lacking(letters(start)) <= best.0 {
            best = best.min((strsim::osa_distance(key, start), name));
        }
    }
    best.1
}
