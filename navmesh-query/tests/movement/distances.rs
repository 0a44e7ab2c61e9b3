//! The costs to many targets at once.

use std::ops::RangeInclusive;

use navmesh_query::{Mode, Options, QueryError, Status, Terrain, Trip};
use navmesh_world::{LinkSpec, Write};
use voxnav_fixtures::oracle::{Judge, LatticeDijkstra};
use voxnav_fixtures::{RandomCase, Scene};

use crate::harness::*;
use crate::seeded::seeds;

/// Costs that are each within a tenth of a path's, and absent exactly where there is no path.
#[track_caller]
fn distances(harness: &Harness, options: &Options, trip: &Trip) -> Vec<Option<f64>> {
    distances_between(harness, options, trip, 0.9..=1.1)
}

/// The same, with each cost in a range of multiples of the path's.
#[track_caller]
fn distances_between(
    harness: &Harness,
    options: &Options,
    trip: &Trip,
    multiples: RangeInclusive<f64>,
) -> Vec<Option<f64>> {
    let costs = harness.ask(options, |finder| finder.distances(trip, None)).unwrap();
    assert_eq!(costs.len(), trip.to.len());
    for (&to, cost) in trip.to.iter().zip(&costs) {
        let mut alone = trip.clone();
        alone.to = vec![to];
        let path = harness.compute(options, &alone);
        let agrees = match cost {
            Some(cost) => {
                path.status == Status::Success
                    && (multiples.start() * path.cost..=multiples.end() * path.cost).contains(cost)
            }
            None => path.status != Status::Success,
        };
        assert!(agrees, "{cost:?} for {alone:?}\n{options:?}\n{}", listing(&path));
    }
    costs
}

fn farm() -> (Scene, Trip) {
    let scene = Scene::top_view(
        "
        S.A.......#..........B
        ..........#...###.....
        ....~~~~..#...#C#.....
        ....~~~~..#...###.....
        ....~~~~..#........#..
        ......D...............
        ..........#.....E..#F.",
    );
    let trip = Trip::to_any(scene.mark('S'), "ABCDEFS".chars().map(|mark| scene.mark(mark)).collect());
    (scene, trip)
}

fn reached(costs: &[Option<f64>]) -> String {
    "ABCDEFS".chars().zip(costs).filter_map(|(mark, cost)| cost.map(|_| mark)).collect()
}

#[test]
fn each_target_has_the_cost_of_its_path_for_every_body() {
    let (scene, trip) = farm();
    let harness = Harness::of(&scene);
    let costs = distances(&harness, &player(), &trip);
    assert_eq!((reached(&costs).as_str(), costs[0], costs[6]), ("ABDEFS", Some(2.0), Some(0.0)));
    assert_eq!(reached(&distances(&harness, &sized(0.6, 1.8), &trip)), "ADS");
    assert_eq!(reached(&distances(&harness, &with(|o| o.mode = Mode::Fly), &trip)), "ABCDEFS");
    for options in [
        costing(&[("water", 9.0)]),
        with(|o| o.mode = Mode::Swim),
        with(|o| o.terrain = Some(Terrain::default())),
    ] {
        assert_eq!(reached(&distances(&harness, &options, &trip)), "ABDEFS");
    }
}

#[test]
fn within_and_in_sight_hold_for_each_target() {
    let (scene, mut trip) = farm();
    let harness = Harness::of(&scene);
    trip.within = Some(2.5);
    let near = distances(&harness, &player(), &trip);
    trip.in_sight = true;
    let seeing = distances(&harness, &player(), &trip);
    assert_eq!([reached(&near), reached(&seeing)], ["ABCDEFS", "ABDEFS"]);
    assert!(seeing[5].unwrap() > near[5].unwrap() + 1.0, "F is behind a wall");
}

#[test]
fn max_cost_leaves_out_the_costlier_and_builds_nothing_near_the_far() {
    let (scene, mut trip) = farm();
    trip.to.push([5000.5, 1.0, 0.5]);
    let ask = |max_cost| {
        let mut harness = Harness::of(&scene);
        harness.write(Write::new().set([5000, 0, 0], "stone"));
        harness.ask(&player(), |finder| (finder.distances(&trip, max_cost).unwrap(), finder.tiles_built()))
    };
    assert_eq!([0.0, 3.0, 20.0].map(|most| reached(&ask(Some(most)).0)), ["S", "AS", "ADES"]);
    assert!(ask(Some(100.0)).1 < ask(None).1);
}

#[test]
fn links_drops_and_forbidden_starts_count() {
    let (scene, trip) = farm();
    let mut link = LinkSpec::new(scene.mark('D'), scene.mark('C'));
    link.label = Some("portal".into());
    let mut harness = Harness::of(&scene.clone().link(link));
    let cheap = costing(&[("portal", 0.1)]);
    assert_near(distances(&harness, &cheap, &trip)[2].unwrap(), 8.8, 0.1);
    assert!(harness.ask(&cheap, |finder| finder.distances(&trip, Some(9.0))).unwrap()[2].is_some());

    harness.write(Write::new().fill([0, 0, 0], [1, 0, 1], "gravel").set([21, 0, 0], "gravel"));
    assert_eq!(reached(&distances(&harness, &costing(&[("gravel", NEVER)]), &trip)), "ACDEF");
}

#[test]
fn a_far_straggler_does_not_flood_the_world() {
    let harness = built(Write::new().fill([-600, 0, -600], [600, 0, 600], "stone"));
    let mut targets: Vec<_> = (0..8).map(|x| [f64::from(x) + 10.5, 1.0, 16.5]).collect();
    targets.push([590.5, 1.0, 16.5]);
    let trip = Trip::to_any([16.5, 1.0, 16.5], targets);
    let (costs, tiles) =
        harness.ask(&player(), |finder| (finder.distances(&trip, None), finder.tiles_built()));
    assert_eq!(costs.unwrap()[8], Some(574.0));
    assert!(tiles < 64, "{tiles} tiles");
}

#[test]
fn limits_and_bad_input() {
    let (scene, mut trip) = farm();
    let harness = Harness::of(&scene);
    let ask = |trip: &Trip, max_cost| harness.ask(&player(), |finder| finder.distances(trip, max_cost));
    for max_cost in [-1.0, f64::NAN] {
        assert!(matches!(ask(&trip, Some(max_cost)), Err(QueryError::Invalid { .. })));
    }
    assert_eq!(ask(&Trip::to_any([0.5, 50.0, 0.5], trip.to.clone()), None), Ok(vec![None; 7]));
    for (count, is_allowed) in [(0, true), (1024, true), (1025, false)] {
        trip.to = vec![scene.mark('B'); count];
        assert_eq!(
            ask(&trip, None).ok().map(|costs| costs.iter().flatten().count()),
            is_allowed.then_some(count)
        );
    }
    let road = built(Write::new().fill([0, 0, 0], [200, 0, 0], "stone"));
    trip.to = vec![[9.5, 1.0, 0.5], [200.5, 1.0, 0.5]];
    let few_tiles = with(|o| o.max_tiles = 2);
    assert_eq!(road.ask(&few_tiles, |finder| finder.distances(&trip, None)), Err(QueryError::TooFar));
}

/// On rough ground a path can miss a way that the tree finds. The tree's own test shows that such a way is real.
#[test]
fn in_random_worlds_no_cost_is_much_over_that_of_a_path() {
    for seed in seeds(16) {
        let mut case = RandomCase::new(seed, 40).with_parts(if seed % 5 == 4 { 6 } else { 0 });
        if seed % 4 == 3 {
            for label in ["water", "jump", "climb", "soul_sand"] {
                let cost = case.pick(&[0.5, 2.0, 5.0, NEVER]);
                case.walker.costs.insert(label.to_owned(), cost);
            }
        }
        let harness = Harness::new(case.sketch.world());
        let places = case.places(&Judge::new(&harness.world, &case.walker), 24, 2);
        let Some((&from, to)) = places.split_first() else { continue };
        let mut trip = Trip::to_any(from, to.to_vec());
        println!("seed {seed}");
        for (within, in_sight) in [(None, false), (Some(3.0), false), (Some(3.0), true)] {
            (trip.within, trip.in_sight) = (within, in_sight);
            distances_between(&harness, &options_of(&case.walker), &trip, 0.0..=1.1);
        }
    }
}

#[test]
fn in_random_worlds_each_place_of_the_lattice_is_reached_for_little_more() {
    let mut compared = 0;
    for seed in seeds(8) {
        let mut case = RandomCase::new(seed, 20);
        let harness = Harness::new(case.sketch.world());
        let Some(&from) = case.places(&Judge::new(&harness.world, &case.walker), 1, 1).first() else {
            continue;
        };
        let lattice = LatticeDijkstra::new(&harness.world, &case.walker, from, 2);
        let trip = Trip::to_any(from, lattice.places().iter().step_by(16).copied().collect());
        let costs = harness.ask(&options_of(&case.walker), |finder| finder.distances(&trip, None)).unwrap();
        for (&to, cost) in trip.to.iter().zip(costs) {
            // The lattice makes a few moves that the navmesh does not.
            let both = [
                lattice.cost(to).unwrap(),
                harness.compute(&options_of(&case.walker), &Trip::new(from, to)).cost,
            ];

            assert!(
                cost.is_some_and(|cost| cost <= 1.1 * both[0].max(both[1])),
                "seed {seed}, {to:?}: {cost:?} for {both:?}"
            );
            compared += 1;
        }
    }
    assert!(compared > 50 || std::env::var("VOXNAV_SEEDS").is_ok(), "the lattice reached next to nothing");
}
