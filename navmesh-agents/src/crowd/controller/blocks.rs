//! Questions about single blocks, which need no collider cache.

use glam::{DVec3, IVec3};
use navmesh_build::{Opens, is_climbable};
use navmesh_world::World;
use navmesh_world::internal::{Block, ChunkCoord, flag};

/// Whether a block and the one below it pass a test. In an unsent chunk they do not.
fn test(world: &World, at: IVec3, passes: impl FnOnce(&Block, &Block) -> bool) -> bool {
    world.chunk(ChunkCoord::of_block(at.x, at.z)).is_some_and(|chunk| {
        let block = |y: i32| chunk.block((at.x & 15) as usize, y, (at.z & 15) as usize);
        passes(block(at.y), block(at.y - 1))
    })
}

/// Whether the feet are in a block that holds water.
pub(in crate::crowd) fn holds_water(world: &World, feet: DVec3) -> bool {
    test(world, feet.floor().as_ivec3(), |block, _| block.flags & flag::WATER != 0)
}

/// Whether the feet are in water or in something to climb.
pub(in crate::crowd) fn breaks_fall(world: &World, feet: DVec3) -> bool {
    holds_water(world, feet) || is_on_ladder(world, feet, None)
}

/// Whether the feet are in something to climb, for a body that `opens` some hatches.
pub(in crate::crowd) fn is_on_ladder(world: &World, feet: DVec3, opens: Option<&Opens>) -> bool {
    test(world, feet.floor().as_ivec3(), |block, below| is_climbable(block, || below, opens))
}

/// Whether a block is a shut door, gate or trapdoor.
pub(in crate::crowd) fn is_shut_door(world: &World, at: IVec3) -> bool {
    test(world, at, |block, _| block.flags & flag::SHUT != 0)
}

/// The block that stands for all that opens with this one: a door's lower half, or a gate or a hatch itself.
pub(in crate::crowd) fn door_leaf(world: &World, at: IVec3) -> IVec3 {
    let is_upper_half = |block: &Block, below: &Block| {
        block.name.ends_with("door")
            && below.name == block.name
            && below.flags & flag::SHUT != 0
            && !below.state.contains("half=upper")
    };
    if test(world, at, is_upper_half) { at - IVec3::Y } else { at }
}
