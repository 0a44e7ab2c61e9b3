//! Finds the keys of `costs` that name nothing in a world, and so do nothing yet.

use navmesh_world::World;
use navmesh_world::internal::{block_label, fits_pattern, minecraft_names};

use super::costs::Costs;
use crate::api::options::Options;

impl Options {
    /// The keys of [`costs`](Self::costs) that name no known block, no built-in label, and no label that a part or a
    /// link of this world has had. They are allowed, since a part may come later, but are often misspelt.
    pub fn unknown_costs<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a str> {
        self.costs.keys().map(String::as_str).filter(|key| !is_known(key, world))
    }
}

fn is_known(key: &str, world: &World) -> bool {
    let label = block_label(key);
    if label.contains('*') {
        // A mod's block may lie in a chunk that has not been read.
        world.may_name_block(&label)
            || minecraft_names().any(|name| fits_pattern(name, &label))
            || world.own_names().iter().any(|name| fits_pattern(name, &label))
    } else {
        world.may_name_block(&label)
            || Costs::built_in_names().any(|name| name == label)
            || world.may_have_label(key)
    }
}
