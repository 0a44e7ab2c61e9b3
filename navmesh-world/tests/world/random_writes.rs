//! Random writes against a plain map of blocks.

use std::collections::{BTreeMap, BTreeSet};

use navmesh_world::internal::{Block, BlockBox, Changed, ChunkCoord, MAX_HALO, flag};
use navmesh_world::{MissingChunks, SectionData, World, Write};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::{after, block_at, empty};

const STATES: [&str; 11] = [
    "air",
    "stone",
    "dirt",
    "wheat[age=1]",
    "wheat[age=2]",
    "water",
    "oak_slab",
    "magma_block",
    "oak_leaves[waterlogged=true]",
    "oak_door",
    "mod:thing",
];
const AREA: BlockBox = BlockBox { min: [-32, -16, -16], max: [15, 15, 15] };

/// For each sent chunk, the states that have been set in it.
type Oracle = BTreeMap<ChunkCoord, BTreeMap<[i32; 3], usize>>;

fn places(blocks: BlockBox) -> impl Iterator<Item = [i32; 3]> {
    let span = move |axis: usize| blocks.min[axis]..=blocks.max[axis];
    span(0).flat_map(move |x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])))
}

fn state(oracle: &Oracle, at: [i32; 3]) -> Option<usize> {
    Some(oracle.get(&ChunkCoord::of_block(at[0], at[2]))?.get(&at).copied().unwrap_or(0))
}

/// One change of any kind, made to the oracle too.
fn random_change(rng: &mut Pcg64, oracle: &mut Oracle) -> Write {
    let min: [i32; 3] = std::array::from_fn(|axis| rng.random_range(AREA.min[axis]..=AREA.max[axis]));
    let chunk = ChunkCoord::of_block(min[0], min[2]);
    let kind = rng.random_range(0..STATES.len());
    match rng.random_range(0..12) {
        0 => {
            oracle.remove(&chunk);
            Write::new().delete_chunk(chunk.x, chunk.z)
        }
        1..=3 => {
            let indices: Vec<u16> = (0..4096).map(|_| rng.random_range(kind / 2..=kind) as u16).collect();
            let place = |cell: i32| {
                [chunk.x * 16 + (cell & 15), (min[1] & !15) + (cell >> 8), chunk.z * 16 + (cell >> 4 & 15)]
            };
            oracle.insert(chunk, (0..).map(place).zip(indices.iter().map(|&index| index.into())).collect());
            let section = SectionData::indices(min[1] >> 4, STATES.map(String::from).into(), indices);
            Write::new().chunk(chunk.x, chunk.z, vec![section], None)
        }
        size => {
            let max = std::array::from_fn(|axis| {
                (min[axis] + rng.random_range(0..=(size - 7).max(0) * 3)).min(AREA.max[axis])
            });
            for at in places(BlockBox { min, max }) {
                oracle.get_mut(&ChunkCoord::of_block(at[0], at[2])).map(|blocks| blocks.insert(at, kind));
            }
            Write::new().fill(min, max, STATES[kind])
        }
    }
}

fn assert_matches(world: &World, oracle: &Oracle, blocks: &[Block]) {
    for at in AREA.chunks() {
        assert_eq!(world.chunk(at).is_some(), oracle.contains_key(&at));
        let Some(chunk) = world.chunk(at) else { continue };
        assert!(
            chunk.sections().iter().all(|(_, section)| section.palette().iter().any(|block| !block.is_air()))
        );
        for [x, y, z] in places(BlockBox { min: [0, -16, 0], max: [15; 3] }) {
            let expected = &blocks[state(oracle, [at.x * 16 + x, y, at.z * 16 + z]).unwrap()];
            assert_eq!(chunk.block(x as usize, y, z as usize), expected);
            let bits = chunk.section(y >> 4).map_or([false; 3], |section| {
                let masks = section.masks();
                [&masks.solid, &masks.water, &masks.special]
                    .map(|mask| mask[(z * 16 + x) as usize] >> (y & 15) & 1 == 1)
            });
            assert_eq!(bits, [expected.is_solid(), expected.flags & flag::WATER != 0, expected.is_special()]);
        }
    }
}

#[test]
fn blocks_masks_stamps_and_changed_boxes_agree_with_a_plain_map() {
    let blocks =
        STATES.map(|state| block_at(&after(&empty(), Write::new().set([0; 3], state)), [0; 3]).unwrap());
    let shape = |state: Option<usize>| state.map(|state| (&blocks[state].boxes, blocks[state].flags));
    let name = |state: Option<usize>| state.map(|state| &blocks[state].name);
    let mut rng = Pcg64::seed_from_u64(1);
    let mut world = World::new(MissingChunks::Unknown);
    let mut oracle = Oracle::new();
    for step in 0..150 {
        let before = oracle.clone();
        let (next, applied) = world.apply(&random_change(&mut rng, &mut oracle)).unwrap();
        let Changed::Boxes(boxes) = applied.changed else { panic!("step {step} changed everything") };
        let mut reshaped = BTreeSet::new();
        let mut renamed = BTreeSet::new();
        for at in places(AREA) {
            let (old, new) = (state(&before, at), state(&oracle, at));
            if shape(old) != shape(new) {
                reshaped.insert([at[0], at[2]]);
            }
            if shape(old) != shape(new) || name(old) != name(new) {
                renamed.insert([at[0], at[2]]);
                assert!(
                    boxes.iter().any(|changed| changed.union(BlockBox::at(at)) == *changed),
                    "step {step}"
                );
            }
        }
        assert_eq!(boxes.is_empty(), renamed.is_empty(), "step {step}");
        for (tile, halo) in AREA.tiles(40).flat_map(|tile| (1..=MAX_HALO).map(move |halo| (tile, halo))) {
            let reach = tile.blocks(halo);
            let within = |columns: &BTreeSet<[i32; 2]>| {
                columns.iter().any(|&[x, z]| reach.union(BlockBox::at([x, 0, z])) == reach)
            };
            let (old, new) = (world.stamps(tile, halo), next.stamps(tile, halo));
            assert_eq!(
                [old.shape != new.shape, old.names != new.names],
                [within(&reshaped), within(&renamed)],
                "step {step}"
            );
        }
        world = next;
    }
    assert_matches(&world, &oracle, &blocks);
}

#[test]
fn long_writes_and_their_export_agree_with_a_plain_map() {
    let blocks =
        STATES.map(|state| block_at(&after(&empty(), Write::new().set([0; 3], state)), [0; 3]).unwrap());
    for seed in 0..10 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut oracle = Oracle::new();
        let write = (0..60).fold(Write::new(), |write, _| write.then(random_change(&mut rng, &mut oracle)));
        let world = after(&World::new(MissingChunks::Unknown), write);
        assert_matches(&world, &oracle, &blocks);
        let copy =
            world.export().fold(empty(), |copy, write| after(&copy, Write::decode(&write.encode()).unwrap()));
        assert_matches(&copy, &oracle, &blocks);
        assert_eq!(copy.counts(), world.counts());
    }
}
