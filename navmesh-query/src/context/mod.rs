//! What one query knows apart from the navmesh: the world, the body's rules, the costs and the work that is left.

pub mod blocks;
pub mod budget;
pub mod costs;
pub mod path_query;
pub mod rules;
mod unknown_keys;

use navmesh_world::World;

use self::blocks::BlockReader;
use self::budget::WorkBudget;
use self::costs::Costs;
use self::rules::Rules;
use crate::api::error::Result;
use crate::api::options::Options;
use crate::api::request::Limits;

/// One snapshot of a world, as one request sees it. The collision layer needs nothing else.
pub(crate) struct QueryContext {
    pub world: World,
    pub rules: Rules,
    pub costs: Costs,
    pub budget: WorkBudget,
    pub blocks: BlockReader,
}

impl QueryContext {
    /// Refuses options that are out of range.
    pub fn new(world: &World, options: &Options, limits: Limits) -> Result<Self> {
        let rules = Rules::new(options)?;
        let mut blocks = BlockReader::new(world, rules.body.opens_doors);
        blocks.opens = options.opened();
        Ok(Self {
            world: world.clone(),
            rules,
            costs: Costs::new(options, world),
            budget: WorkBudget::new(limits),
            blocks,
        })
    }
}
