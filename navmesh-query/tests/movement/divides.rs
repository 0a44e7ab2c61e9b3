//! Trips across a wall that halves the world: they are answered without a search, and no answer shows the cache.

use navmesh_query::{Limits, Navigator, Options, Path, QueryError, Reach, Status, Trip};
use navmesh_world::{LinkSpec, MissingChunks, World, Write};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::harness::*;
use crate::seeded::seeds;

/// The world is this many chunks along x and z, and the wall is at this x.
const CHUNKS: [i32; 2] = [20, 10];
const WALL: i32 = 168;
const WEST: [f64; 3] = [40.5, 1.0, 70.5];
const EAST: [f64; 3] = [290.5, 1.0, 20.5];

fn halved(missing_chunks: MissingChunks) -> World {
    let [x, z] = CHUNKS.map(|chunks| 16 * chunks - 1);
    let write = Write::new()
        .fill([0, -1, 0], [x, 0, z], "stone")
        .fill([WALL, 1, 0], [WALL + 1, 8, z], "stone")
        .missing_chunks(missing_chunks);
    World::new(MissingChunks::Air).apply(&write).unwrap().0
}

fn roaming() -> Options {
    with(|o| o.max_tiles = 4096)
}

fn within(mut trip: Trip, distance: f64) -> Trip {
    trip.within = Some(distance);
    trip
}

/// A query's answer, and how many tiles it fetched from the cache.
fn fetching<T>(harness: &Harness, query: impl FnOnce(&mut navmesh_query::Pathfinder) -> T) -> (T, u64) {
    let before = harness.navigator.stats().hits;
    let answer = harness.ask(&roaming(), query);
    (answer, harness.navigator.stats().hits - before)
}

#[track_caller]
fn assert_refused_without_a_search(harness: &Harness, trip: &Trip) {
    let (reach, tiles) = fetching(harness, |finder| finder.reach(trip).unwrap());
    assert!(reach.status == Status::Closest && tiles <= 12, "{reach:?} after {tiles} tiles");
    let (path, tiles) = fetching(harness, |finder| finder.find(trip).unwrap());
    assert!(path.status == Status::Closest && tiles <= 12, "{path:?} after {tiles} tiles");
    assert_eq!(path.missing, reach.missing);
}

fn asked_once() -> Harness {
    let harness = Harness::new(halved(MissingChunks::Unknown));
    harness.ask(&roaming(), |finder| finder.warm([0.0; 3], [319.0, 0.0, 159.0], &|_, _| {})).unwrap();
    let (reach, tiles) = fetching(&harness, |finder| finder.reach(&Trip::new(WEST, EAST)).unwrap());
    assert!(
        reach.status == Status::Closest && !reach.missing.is_empty() && tiles > 40,
        "{reach:?}, {tiles} tiles"
    );
    harness
}

#[test]
fn once_a_wall_has_been_asked_about_no_trip_across_it_is_searched() {
    let harness = asked_once();
    for (from, to) in
        [(WEST, EAST), ([2.5, 1.0, 150.5], [172.5, 1.0, 3.5]), ([166.5, 1.0, 9.5], [318.5, 1.0, 158.5])]
    {
        assert_refused_without_a_search(&harness, &Trip::new(from, to));
    }
    assert_refused_without_a_search(&harness, &within(Trip::new(WEST, EAST), 6.0));
}

#[test]
fn a_wall_is_remembered_through_digging_and_building_until_it_is_opened() {
    let mut harness = asked_once();
    let trip = Trip::new(WEST, EAST);
    for write in [
        Write::new().fill([70, 0, 70], [73, 0, 73], "air"),
        Write::new().fill([200, 1, 47], [209, 2, 48], "oak_fence"),
        Write::new().fill([WALL, 1, 80], [WALL, 2, 80], "air"),
    ] {
        harness.write(write);
        assert_refused_without_a_search(&harness, &trip);
    }
    harness.write(Write::new().fill([WALL + 1, 1, 80], [WALL + 1, 2, 80], "air"));
    assert_eq!(harness.path(&roaming(), &trip).status, Status::Success);
}

#[test]
fn a_link_over_a_remembered_wall_is_taken_unless_it_is_forbidden() {
    let mut harness = asked_once();
    let mut ferry = LinkSpec::new([160.5, 1.0, 5.5], [180.5, 1.0, 5.5]);
    ferry.label = Some("ferry".to_owned());
    harness.write(Write::new().link("ferry", ferry));
    let statuses = [NEVER, 2.0, NEVER].map(|cost| {
        let mut options = roaming();
        options.costs.insert("ferry".to_owned(), cost);
        harness.ask(&options, |finder| finder.reach(&Trip::new(WEST, EAST))).unwrap().status
    });
    assert_eq!(statuses, [Status::Closest, Status::Success, Status::Closest]);
}

/// Edits that make pits, ledges and pens, that cut a side in two, and that open the wall in one direction or both.
fn random_write(random: &mut Pcg64Mcg) -> Write {
    let [x, z] = CHUNKS.map(|chunks| random.random_range(0..16 * chunks - 8));
    let [far_x, far_z] = [x, z].map(|at| at + random.random_range(0..8));
    let write = Write::new();
    match random.random_range(0..24) {
        0..4 => write.fill([x, 0, z], [far_x, 0, far_z], "air"),
        4..8 => write.fill([x, 1, z], [far_x, random.random_range(1..4), far_z], "stone"),
        8..11 => write.fill([x, 1, z], [x + 7, 2, z + 7], "stone").fill(
            [x + 1, 1, z + 1],
            [x + 6, 2, z + 6],
            "air",
        ),
        11 => write.fill([x, 0, z], [far_x, 0, far_z], "gravel"),
        // A strip along the border is shut off, or opened again.
        12..14 => write.fill([0, 1, 19], [20, 4, 19], "stone").fill([20, 1, 0], [20, 4, 19], "stone"),
        14 => write.fill([20, 1, 9], [20, 4, 9], "air"),
        15 => write.fill([140, 1, 0], [140, 4, 159], "stone"),
        16 => write.fill([140, 1, 30], [140, 4, 30], "air"),
        17 => write.fill([WALL, 1, 80], [WALL + 1, 8, 80], "air"),
        18 => write.fill([WALL, 1, 80], [WALL + 1, 2, 80], "stone").set([WALL - 1, 1, 80], "stone"),
        19 => write.fill([WALL, 1, 80], [WALL + 1, 8, 80], "stone"),
        20..22 => write.delete_chunk(x >> 4, z >> 4),
        22 => write
            .link("ferry", LinkSpec::new([60.5, 1.0, 60.5], [f64::from(x) + 0.5, 1.0, f64::from(z) + 0.5])),
        _ => write.fill([59, 1, 59], [61, 2, 61], "stone"),
    }
}

type Counted<T> = (Result<T, QueryError>, usize);

/// The answers of `reach` and `find`, each with its steps.
fn answers(
    navigator: impl Fn() -> Navigator,
    world: &World,
    options: &Options,
    trip: &Trip,
) -> (Counted<Reach>, Counted<Path>) {
    let [mut first, mut second] =
        [(); 2].map(|()| navigator().pathfinder(world, options, Limits::default()).unwrap());
    ((first.reach(trip), first.steps_taken()), (second.find(trip), second.steps_taken()))
}

#[test]
fn after_any_edits_in_any_order_each_answer_beside_a_wall_equals_that_of_an_empty_cache() {
    for seed in seeds(4) {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut options = roaming();
        options.costs.extend((seed % 4 == 3).then(|| ("gravel".to_owned(), NEVER)));
        let shared = Navigator::new(CACHE_BYTES);
        let mut worlds =
            vec![halved([MissingChunks::Air, MissingChunks::Unknown][usize::from(seed % 4 > 0)])];
        for step in 0..12 {
            // Now and then it forks from an earlier snapshot, or is an earlier one again.
            let back = [1, 1, 1, 2, 5][random.random_range(0..5)].min(worlds.len());
            let mut world = worlds[worlds.len() - back].clone();
            for _ in 0..random.random_range(0..3) {
                world = world.apply(&random_write(&mut random)).unwrap().0;
            }
            let mut place = |xs| [random.random_range(xs), 1.0, random.random_range(0.0..160.0)];
            let [west, east] = [place(0.0..168.0), place(170.0..320.0)];
            for trip in [Trip::new(west, east), within(Trip::new(east, west), 3.0), Trip::new(west, WEST)] {
                let cached = answers(|| shared.clone(), &world, &options, &trip);
                let fresh = answers(|| Navigator::new(CACHE_BYTES), &world, &options, &trip);
                assert_eq!(cached, fresh, "seed {seed}, step {step}, {trip:?}");
                // `compute` uses no region.
                let searched = shared.pathfinder(&world, &options, Limits::default()).unwrap().compute(&trip);
                assert_eq!(cached.0.0.unwrap().status, searched.unwrap().status, "seed {seed}, step {step}");
            }
            worlds.push(world);
        }
    }
}
