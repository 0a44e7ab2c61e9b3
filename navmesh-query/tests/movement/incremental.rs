//! Incremental rebuilds: a tile that is rebuilt in part after an edit equals a fresh build.

use navmesh_build::{Body, TileCache, TileRequest, build_tile};
use navmesh_world::internal::TileCoord;
use navmesh_world::{Part, World, Write};
use voxnav_fixtures::{RandomCase, Sketch};

use crate::harness::*;
use crate::seeded::seeds;

/// Applies each write in turn and compares the cache's tile with a fresh one.
#[track_caller]
fn assert_rebuilds_equal_fresh_builds(
    cache: &TileCache,
    mut world: World,
    at: TileCoord,
    body: &Body,
    writes: impl Iterator<Item = Write>,
) {
    for write in writes {
        world = world.apply(&write).unwrap().0;
        let (cached, _) = cache.build(TileRequest { world: &world, body, floors: &[] }, at).unwrap();
        assert!(**cached == build_tile(&world, at, body, &[]).unwrap(), "{body:?} after {write:?}");
    }
}

fn plain() -> World {
    let mut sketch = Sketch::default();
    sketch.fill([-4, 0, -4], [35, 0, 35], "stone");
    sketch.world()
}

const ORIGIN: TileCoord = TileCoord { x: 0, z: 0 };

#[test]
fn incremental_rebuilds_after_random_edits_give_the_fresh_tile() {
    let cache = TileCache::new(CACHE_BYTES);
    for seed in seeds(24) {
        let mut case = RandomCase::new(seed, 24);
        let world = case.sketch.world();
        let body = options_of(&case.walker).body().unwrap();
        let at = TileCoord::of_block(case.origin[0] + 12, case.origin[2] + 12);
        let write = |_| {
            let (place, block) = case.edit();
            let block = case.pick(&[block.as_str(), "stone", "air"]).to_owned();
            Write::new().fill(place, place.map(|v| v + case.pick(&[0, 0, 1])), block)
        };
        assert_rebuilds_equal_fresh_builds(&cache, world, at, &body, (0..16).map(write));
    }
    let counts = cache.counts();
    assert!(
        counts.mends > counts.builds / 3,
        "only {} of {} builds were incremental",
        counts.mends,
        counts.builds
    );
}

#[test]
fn surfaces_may_be_split_and_joined_in_any_row() {
    let cache = TileCache::new(CACHE_BYTES);
    let body = player().body().unwrap();
    let wall = |z, block| Write::new().fill([-4, 1, z], [35, 2, z], block);
    let writes = [-1, 0, 1, 15, 30, 31, 32].into_iter().flat_map(|z| [wall(z, "stone"), wall(z, "air")]);
    assert_rebuilds_equal_fresh_builds(&cache, plain(), ORIGIN, &body, writes);
    assert_eq!(cache.counts().mends, 12);
}

#[test]
fn a_tile_with_named_labels_or_moved_grid_lines_is_not_rebuilt_incrementally() {
    let cache = TileCache::new(CACHE_BYTES);
    let body = player().body().unwrap();
    let mut zone = Part::new([8.0, 2.0, 8.0], [4.0; 3]);
    zone.collides = false;
    zone.modifier.label = Some("mud".to_owned());
    let set = |x, block| Write::new().set([x, 1, 20], block);
    let writes = [
        set(1, "stone"),
        set(3, "stone"),
        set(5, "oak_fence"),
        Write::new().part("zone", zone),
        set(7, "stone"),
    ];
    assert_rebuilds_equal_fresh_builds(&cache, plain(), ORIGIN, &body, writes.into_iter());
    assert_eq!(cache.counts().mends, 0);
}

#[test]
fn build_states_count_against_the_cache_and_take_at_most_half_of_it() {
    const CAPACITY: usize = 16 << 20;
    let cache = TileCache::new(CAPACITY);
    let mut world = plain();
    let bodies = (5..45).map(|tenths| sized(0.3, f64::from(tenths) / 10.0).body().unwrap());
    for x in 0..3 {
        world = world.apply(&Write::new().set([x, 1, 9], "stone")).unwrap().0;
        for body in bodies.clone() {
            cache.build(TileRequest { world: &world, body: &body, floors: &[] }, ORIGIN).unwrap();
        }
    }
    let tiles: usize = cache.usage(&world).values().map(|usage| usage.1).sum();
    assert!((CAPACITY / 4..=CAPACITY / 2).contains(&(cache.counts().bytes - tiles)));
    cache.forget(&world);
    assert_eq!(cache.counts().bytes, 0);
}
