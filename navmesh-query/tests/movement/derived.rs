//! What flight, swimming and terrain derive outlasts the edits that are not near it, and no answer shows that.

use navmesh_query::{Limits, Mode, Navigator, Options, QueryError, Terrain, Trip};
use navmesh_world::Write;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::Judge;

use crate::harness::*;
use crate::refresh::random_history;
use crate::seeded::seeds;

/// Plays a history of edits, forks and older snapshots on one cache.
fn assert_answers_equal_those_of_an_empty_cache(
    seed: u64,
    case: &mut RandomCase,
    options: &Options,
    lift: f64,
) {
    let navigator = Navigator::new(CACHE_BYTES);
    let worlds = random_history(case, 10);
    let places = case.places(&Judge::new(&worlds[0], &case.walker), 5, 2);
    for (step, world) in worlds.into_iter().enumerate() {
        let fresh = Harness::new(world.clone());
        let edited = Harness { world, navigator: navigator.clone() };
        for pair in places.windows(2) {
            let [x, y, z] = pair[1];
            let trip = Trip::new(pair[0], [x, y + lift, z]);
            let answer = |harness: &Harness| {
                harness.ask(options, |finder| (finder.compute(&trip), finder.steps_taken()))
            };
            assert_eq!(answer(&edited), answer(&fresh), "seed {seed}, step {step}");
        }
    }
}

#[test]
fn after_any_edits_in_any_order_each_flight_and_swim_equals_that_of_an_empty_cache() {
    for seed in seeds(16) {
        let mut case = RandomCase::new(seed, 36);
        let mode = case.pick(&[Mode::Fly, Mode::Fly, Mode::Swim]);
        if mode == Mode::Swim {
            let [x, y, z] = case.origin;
            case.sketch.fill([x + 6, y + 1, z + 6], [x + 29, y + 7, z + 29], "water");
        }
        let options = options_for(&case.walker, mode);
        assert_answers_equal_those_of_an_empty_cache(seed, &mut case, &options, 1.0);
    }
}

#[test]
fn after_any_edits_in_any_order_each_terrain_path_equals_that_of_an_empty_cache() {
    for seed in seeds(12) {
        let mut case = RandomCase::new(seed, 36);
        let mut terrain = Terrain::default();
        terrain.max_slope = case.pick(&[90.0, 90.0, 30.0]);
        terrain.cover_preference = case.pick(&[0.0, 2.0]);
        terrain.ridgeline_radius = case.pick(&[0.0, 0.0, 3.0, 11.5]);
        let mut options = options_of(&case.walker);
        options.terrain = Some(terrain);
        options.costs.extend(case.pick(&[None, Some(3.0)]).map(|cost| ("gravel".to_owned(), cost)));
        assert_answers_equal_those_of_an_empty_cache(seed, &mut case, &options, 0.0);
    }
}

/// Whether a short trip near the origin can still be answered without deriving anything, after a block is set.
fn is_spared(options: &Options, trip: &Trip, edited: [i32; 3]) -> bool {
    let mut harness =
        built(Write::new().fill([-8, 0, -8], [40, 0, 40], "stone").fill([5, 1, 0], [9, 1, 8], "stone"));
    harness.compute(options, trip);
    harness.write(Write::new().set(edited, "stone"));
    let mut limits = Limits::default();
    limits.quick_only = true;
    match harness.navigator.pathfinder(&harness.world, options, limits).unwrap().compute(trip) {
        Err(QueryError::NotQuick) => false,
        answer => answer.map(|_| true).unwrap(),
    }
}

#[test]
fn an_edit_outdates_only_the_sections_in_which_the_body_could_touch_it() {
    let flyer = with(|o| o.mode = Mode::Fly);
    let trip = Trip::new([3.5, 5.0, 4.5], [11.5, 6.0, 4.5]);
    let spared =
        [[8, 9, 9], [16, 5, 4], [8, 17, 4], [18, 5, 4], [8, 20, 4]].map(|at| is_spared(&flyer, &trip, at));
    assert_eq!(spared, [false, false, false, true, true]);
}

#[test]
fn an_edit_outdates_only_the_terrain_near_it() {
    let hiker = with(|o| o.terrain = Some(Terrain::default()));
    let trip = Trip::new([2.5, 1.0, 4.5], [7.5, 2.0, 4.5]);
    assert_eq!([[3, 1, 7], [29, 1, 29]].map(|at| is_spared(&hiker, &trip, at)), [false, true]);
}
