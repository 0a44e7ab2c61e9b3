//! Rebuilding in pieces: whatever was cached before, each cluster equals a fresh build, and so does each answer.

use std::sync::Arc;

use navmesh_build::{Body, CachedCluster, Effort, Opens, TileCache, TileRequest, build_cluster};
use navmesh_query::{Limits, Navigator, QueryError, Trip};
use navmesh_world::internal::{BlockBox, ChunkCoord};
use navmesh_world::{Part, World, Write};
use voxnav_fixtures::oracle::Judge;
use voxnav_fixtures::{RandomCase, Sketch};

use crate::harness::*;
use crate::seeded::seeds;

const ORIGIN: ChunkCoord = ChunkCoord { x: 0, z: 0 };

fn cached(cache: &TileCache, request: TileRequest, at: ChunkCoord) -> Arc<CachedCluster> {
    let tile = cache.find_or_add(request, at.tile());
    cache.complete(&tile, request.world, [at].into_iter(), Effort::Full).unwrap();
    tile.cluster(at).unwrap().clone().unwrap()
}

/// A write of any kind: blocks, a box of them, a ladder through several layers, or a part that comes, moves or goes.
fn random_write(case: &mut RandomCase) -> Write {
    let (at, block) = case.edit();
    let middle = at.map(|v| f64::from(v) + 0.3);
    match case.pick(&[0, 0, 0, 0, 1, 1, 2, 3, 4, 5, 6]) {
        0 => Write::new().set(at, block),
        1 => (0..4).map(|_| case.edit()).fold(Write::new(), |write, (at, block)| write.set(at, block)),
        2 => Write::new().fill(
            at,
            at.map(|v| v + case.pick(&[0, 1, 3])),
            case.pick(&["stone", "air", "gravel", "water"]),
        ),
        3 => Write::new().fill(at, [at[0], at[1] + 7, at[2]], case.pick(&["ladder", "scaffolding", "air"])),
        4 => Write::new().set([at[0], case.origin[1] + 1, at[2]], case.pick(&["gravel", "sand", "stone"])),
        5 => {
            let mut part = Part::new(middle, [2.0, 0.5, 1.5]);
            part.rotation = [0.0, case.pick(&[0.0, 0.3]), 0.0, 1.0];
            part.collides = case.pick(&[true, false]);
            part.modifier.label = case.pick(&[None, Some("mud"), Some("ice")]).map(str::to_owned);
            Write::new().part(case.pick(&["a", "b"]), part)
        }
        _ => Write::new().delete_part("a"),
    }
}

/// Snapshots that mostly follow each other. Some are forks of an earlier one, and some are an earlier one again.
pub fn random_history(case: &mut RandomCase, length: usize) -> Vec<World> {
    let mut worlds = vec![case.sketch.world()];
    while worlds.len() < length {
        let back = case.pick(&[1, 1, 1, 1, 1, 2, 5]).min(worlds.len());
        let mut world = worlds[worlds.len() - back].clone();
        for _ in 0..case.pick(&[0, 1, 1, 1, 3]) {
            world = world.apply(&random_write(case)).unwrap().0;
        }
        worlds.push(world);
    }
    worlds
}

#[test]
fn after_any_edits_in_any_order_each_cluster_equals_a_fresh_build() {
    let cache = TileCache::new(CACHE_BYTES);
    for seed in seeds(40) {
        let case = RandomCase::new(seed, 20);
        let mut case = match seed % 4 {
            0 | 1 => case,
            2 => case.with_mob(),
            _ => case.with_mob().with_trenches(),
        };
        let body = options_of(&case.walker).body().unwrap();
        let floors: &[Arc<str>] =
            &["gravel".into(), "sand".into(), "stone_slab".into()][..case.pick(&[0, 0, 3])];
        let area = BlockBox { min: case.origin, max: case.origin.map(|v| v + case.side) };
        for (step, world) in random_history(&mut case, 20).iter().enumerate() {
            // A cluster that no query enters falls behind.
            for at in area.chunks().filter(|_| case.pick(&[true, true, false])) {
                let request =
                    TileRequest { world, body: &body, opens: Opens::BY_HAND, floors, patterns: &[] };
                let cluster = cached(&cache, request, at);
                // A tile labels only the floors that are in it or beside it.
                let own = cache.labelled_floors(request, at.tile(), Effort::Full).unwrap();
                assert!(
                    **cluster == build_cluster(world, at, &body, &own).unwrap(),
                    "seed {seed}, step {step}, {at:?}"
                );
            }
        }
    }
    let counts = cache.counts();
    assert!(
        counts.mends > counts.builds / 2,
        "only {} of {} builds reused pieces",
        counts.mends,
        counts.builds
    );
}

#[test]
fn after_any_edits_in_any_order_each_answer_equals_that_of_an_empty_cache() {
    for seed in seeds(8) {
        let case = RandomCase::new(seed, 52);
        let mut case = if seed % 2 == 0 { case } else { case.with_mob() };
        let mut options = options_of(&case.walker);
        options.costs.extend(
            case.pick(&[None, Some(("soul_sand", 3.0))]).map(|(label, cost)| (label.to_owned(), cost)),
        );
        let navigator = Navigator::new(CACHE_BYTES);
        let worlds = random_history(&mut case, 10);
        let places = case.places(&Judge::new(&worlds[0], &case.walker), 7, 2);
        for world in worlds {
            let fresh = Harness::new(world.clone());
            let edited = Harness { world, navigator: navigator.clone() };
            for trip in places.windows(2).map(|pair| Trip::new(pair[0], pair[1])) {
                let answer = |harness: &Harness| {
                    harness.ask(&options, |finder| (finder.compute(&trip), finder.steps_taken()))
                };
                assert_eq!(answer(&edited), answer(&fresh), "seed {seed}");
            }
        }
    }
}

fn plain() -> World {
    let mut sketch = Sketch::default();
    sketch.fill([-4, -8, -4], [35, 0, 35], "stone");
    sketch.world()
}

fn ids(cache: &TileCache, world: &World, body: &Body) -> Vec<u64> {
    let chunks = ORIGIN.tile().blocks(0).chunks();
    chunks
        .map(|at| {
            cached(cache, TileRequest { world, body, opens: Opens::BY_HAND, floors: &[], patterns: &[] }, at)
                .id()
        })
        .collect()
}

#[test]
fn a_cluster_that_an_edit_leaves_as_it_was_is_kept() {
    let cache = TileCache::new(CACHE_BYTES);
    let body = player().body().unwrap();
    let world = plain();
    let before = ids(&cache, &world, &body);
    let replaced = |write: Write| -> Vec<bool> {
        let after = ids(&cache, &world.apply(&write).unwrap().0, &body);
        ids(&cache, &world, &body);
        before.iter().zip(after).map(|(&before, after)| before != after).collect()
    };
    assert_eq!(replaced(Write::new().set([15, -4, 15], "air")), [false; 4], "nobody fits into that hole");
    assert_eq!(replaced(Write::new().set([20, 1, 4], "stone")), [false, true, false, false]);
}

#[test]
fn a_block_that_sticks_into_a_window_counts_and_is_followed() {
    let cache = TileCache::new(CACHE_BYTES);
    let body = with(|options| options.radius = 0.7).body().unwrap();
    // The widest jump lands on the post. The rod of a piston's head, from beyond the window, is in its way.
    let post =
        Write::new().fill([16, -8, -4], [17, 0, 35], "air").set([17, -1, 8], "cobblestone_wall[north=none]");
    let mut world = plain().apply(&post).unwrap().0;
    let [before, with_rod, after] = ["air", "piston_head[facing=east]", "air"].map(|block| {
        world = world.apply(&Write::new().set([18, 2, 8], block)).unwrap().0;
        let request =
            TileRequest { world: &world, body: &body, opens: Opens::BY_HAND, floors: &[], patterns: &[] };
        let cluster = cached(&cache, request, ORIGIN);
        assert!(**cluster == build_cluster(&world, ORIGIN, &body, &[]).unwrap(), "{block}");
        cluster
    });
    assert!(**before != **with_rod && **before == **after);
}

#[test]
fn more_edits_than_a_tile_remembers_rebuild_it_whole() {
    let cache = TileCache::new(CACHE_BYTES);
    let body = player().body().unwrap();
    let mut world = plain();
    ids(&cache, &world, &body);
    world = world.apply(&Write::new().set([4, 1, 4], "stone")).unwrap().0;
    for step in 0..300 {
        world = world.apply(&Write::new().set([28, 1, 28], ["stone", "air"][step % 2])).unwrap().0;
    }
    let cluster = cached(
        &cache,
        TileRequest { world: &world, body: &body, opens: Opens::BY_HAND, floors: &[], patterns: &[] },
        ORIGIN,
    );
    assert!(**cluster == build_cluster(&world, ORIGIN, &body, &[]).unwrap());
}

#[test]
fn a_quick_query_rebuilds_a_few_bricks_but_no_tile() {
    let mut harness = Harness::new(plain());
    let trip = Trip::new([2.5, 1.0, 4.5], [12.5, 1.0, 4.5]);
    let quickly = |harness: &Harness| {
        let mut limits = Limits::default();
        limits.quick_only = true;
        let mut finder = harness.navigator.pathfinder(&harness.world, &player(), limits).unwrap();
        finder.compute(&trip).map(|path| (path.waypoints.len() > 2, finder.tiles_built()))
    };
    assert_eq!(quickly(&harness), Err(QueryError::NotQuick));
    harness.compute(&player(), &trip);
    harness.write(Write::new().fill([7, 1, 4], [7, 2, 4], "stone"));
    assert_eq!([quickly(&harness), quickly(&harness)], [Ok((true, 1)), Ok((true, 0))]);
}

#[test]
fn digging_leaves_no_more_in_the_cache_than_a_fresh_build() {
    let mut case = RandomCase::new(3, 60);
    let mut dug = Harness::new(case.sketch.world());
    let [min, max] = [0, case.side].map(|by| case.origin.map(|v| f64::from(v + by)));
    let prepare =
        |harness: &Harness| harness.ask(&player(), |finder| finder.prepare_long_trips(min, max)).unwrap();
    for _ in 0..60 {
        let (at, block) = case.edit();
        dug.write(Write::new().set(at, block));
        prepare(&dug);
    }
    let fresh = Harness::new(dug.world.clone());
    prepare(&fresh);
    let [after_digging, afresh] = [&dug, &fresh].map(|harness| harness.navigator.stats().bytes);
    assert!(after_digging <= afresh + afresh / 20, "{after_digging} bytes against {afresh}");
    dug.navigator.forget(&dug.world);
    assert_eq!(dug.navigator.stats().bytes, 0);
}
