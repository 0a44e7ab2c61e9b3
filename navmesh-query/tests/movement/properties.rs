//! Property tests: seeded random worlds and bodies against the slow oracles.

use std::ops::Range;

use navmesh_query::{Options, Status, Style, Trip};
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::{Judge, LatticeDijkstra, Walker, distance};

use crate::harness::*;
use crate::seeded::{Faults, seeds, seeds_and};

/// Whether a place is clear of forbidden ground. Among parts, a tile knows the body's position only to a cell of its
/// lattice, and its height at a part's edge only to a step.
fn is_allowed(judge: &Judge, case: &RandomCase, [x, y, z]: [f64; 3]) -> bool {
    let is_clear = |place| case.walker.highest_cost(&judge.possible_labels(place)).is_finite();
    let is_clear_below = |[x, z]: [f64; 2]| {
        let sixteenths = ((y - case.walker.step()) * 16.0) as i32..=(y * 16.0 + 4.0) as i32;
        sixteenths.map(|y| [x, f64::from(y) / 16.0, z]).all(is_clear)
    };
    let mut corners = [-0.125, 0.125].into_iter().flat_map(|dx| [-0.125, 0.125].map(|dz| [x + dx, z + dz]));
    is_clear([x, y, z]) && (!case.sketch.has_parts() || corners.all(is_clear_below))
}

/// Audits paths between random standing places, reachable or not. Returns how many.
fn audit_paths(faults: &mut Faults, seed: u64, mut case: RandomCase, options: &Options) -> usize {
    let harness = Harness::new(case.sketch.world());
    let judge = Judge::new(&harness.world, &case.walker);
    let mut places = case.places(&judge, 16, 20);
    // A start on or by forbidden ground is allowed to leave it, which the judge does not know.
    let cautious =
        Judge::new(&harness.world, &Walker { radius: case.walker.radius + 0.05, ..case.walker.clone() });
    let resolved = |place| harness.ask(options, |finder| finder.nearest(place)).unwrap().unwrap_or(place);
    places.retain(|&place| [place, resolved(place)].iter().all(|&at| is_allowed(&cautious, &case, at)));
    for trip in places.windows(2).map(|pair| Trip::new(pair[0], pair[1])) {
        let fault_on = |harness: &Harness| {
            let path = harness.compute(options, &trip);
            harness.audit(options, &trip, &path).map_err(|fault| format!("{fault}\n{}", listing(&path)))
        };
        if let Err(fault) = fault_on(&harness) {
            faults.add(seed, &case, &trip, fault, |sketch| {
                let harness = Harness::new(sketch.world());
                let judge = Judge::new(&harness.world, &case.walker);
                let is_fair = judge.stands(trip.from) && is_allowed(&judge, &case, trip.from);
                if is_fair { fault_on(&harness) } else { Ok(()) }
            });
        }
    }
    places.len().saturating_sub(1)
}

/// Asks for paths to places that the lattice Dijkstra reaches. Returns each one's cost over Dijkstra's.
fn compare_with_dijkstra(faults: &mut Faults, seed: u64, mut case: RandomCase, per_block: u32) -> Vec<f64> {
    let harness = Harness::new(case.sketch.world());
    let options = options_of(&case.walker);
    let starts = case.places(&Judge::new(&harness.world, &case.walker), 4, 1);
    let mut lattices =
        starts.iter().map(|&from| LatticeDijkstra::new(&harness.world, &case.walker, from, per_block));
    let Some(lattice) = lattices.find(|lattice| lattice.places().len() > 100) else { return Vec::new() };
    let places = lattice.places();
    let mut ratios = Vec::new();
    for &to in places.iter().rev().step_by(places.len() / 24) {
        let trip = Trip::new(places[0], to);
        let fault_on = |harness: &Harness, bound: f64| {
            let path = harness.compute(&options, &trip);
            let end = path.waypoints.last().map(|waypoint| waypoint.position);
            if path.status != Status::Success || end.is_none_or(|end| distance(end, to) > 1e-6) {
                return Err(format!("missed a path that costs {bound:.3}\n{}", listing(&path)));
            }
            Ok(path.cost / bound)
        };
        let bound = lattice.cost(to).expect("a place that was reached has a cost");
        match fault_on(&harness, bound) {
            Ok(ratio) => ratios.extend((bound > 3.0).then_some(ratio)),
            Err(fault) => faults.add(seed, &case, &trip, fault, |sketch| {
                let harness = Harness::new(sketch.world());
                let bound = LatticeDijkstra::new(&harness.world, &case.walker, trip.from, per_block).cost(to);
                bound.map_or(Ok(()), |bound| fault_on(&harness, bound).map(drop))
            }),
        }
    }
    ratios
}

/// Dijkstra's costs are no lower than the cheapest, so what may exceed the cheapest by `mean` and `tail`
/// exceeds them by no more.
fn assert_near_dijkstra(
    seeds: Range<u64>,
    case: fn(u64) -> RandomCase,
    per_block: u32,
    [mean, tail]: [f64; 2],
) {
    let mut faults = Faults::default();
    let mut ratios: Vec<_> =
        seeds.flat_map(|seed| compare_with_dijkstra(&mut faults, seed, case(seed), per_block)).collect();
    faults.assert_none();
    if ratios.len() < 20 {
        return assert!(std::env::var("VOXNAV_SEEDS").is_ok(), "Dijkstra reached next to nothing");
    }
    ratios.sort_by(f64::total_cmp);
    let measured_mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    let measured_tail = ratios[ratios.len() * 99 / 100];
    println!("{} paths: mean {measured_mean}, 99th percentile {measured_tail}", ratios.len());
    assert!(measured_mean <= mean && measured_tail <= tail);
}

fn with_costs(mut case: RandomCase) -> RandomCase {
    for label in ["water", "hazard", "soul_sand", "jump", "climb", "door"] {
        let cost = case.pick(&[0.5, 1.0, 2.0, 5.0, NEVER]);
        case.walker.costs.insert(label.to_owned(), cost);
    }
    let lava = case.pick(&[3.0, NEVER]);
    case.walker.costs.insert("lava".to_owned(), lava);
    case
}

#[test]
fn every_path_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds_and(200, &[212, 262, 665, 1139, 1565, 1683]) {
        let case = RandomCase::new(seed, 14);
        let options = options_of(&case.walker);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn every_long_path_through_the_hierarchy_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds(2) {
        let case = RandomCase::new(seed, 140);
        let options = options_of(&case.walker);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn every_path_with_costs_and_added_waypoints_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds_and(150, &[1202, 1505, 2010, 3625, 5636]) {
        let mut case = with_costs(RandomCase::new(seed, 14));
        let mut options = options_of(&case.walker);
        options.spacing = case.pick(&[0.0, 0.3, 1.0]);
        options.steps = case.pick(&[false, true]);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn every_natural_path_with_any_margin_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds(100) {
        let mut case = RandomCase::new(seed, 20);
        let mut options = in_style(&options_of(&case.walker), Style::Natural);
        options.margin = case.pick(&[0.0, 0.05, 0.5, 1.0, 2.0]);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn every_path_with_costs_on_more_than_floors_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds_and(100, &[2663]) {
        let mut case = RandomCase::new(seed, 14);
        for label in ["submerged", "cobweb", "vine", "soul_sand", "oak_slab"] {
            let cost = case.pick(&[0.5, 3.0, NEVER]);
            case.walker.costs.insert(label.to_owned(), cost);
        }
        let options = options_of(&case.walker);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn every_path_among_heaped_parts_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds_and(40, &[225, 725, 2210, 2394]) {
        let case = RandomCase::new(seed, 12).with_parts(4);
        let options = options_of(&case.walker);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

/// With this many, upright parts are rounded to the lattice too.
#[test]
fn every_path_through_a_tile_full_of_parts_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds(2) {
        let case = RandomCase::new(seed, 22).with_parts(90);
        let options = options_of(&case.walker);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn every_path_among_heaped_parts_with_costs_and_added_waypoints_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds_and(20, &[85, 289, 369, 432, 533, 819, 931, 1099, 2259, 2482]) {
        let mut case = with_costs(RandomCase::new(seed, 9).with_parts(7));
        let mut options = options_of(&case.walker);
        options.spacing = case.pick(&[0.0, 0.3, 1.0]);
        options.steps = case.pick(&[false, true]);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn whatever_dijkstra_reaches_through_narrow_openings_is_reached_about_as_cheaply() {
    assert_near_dijkstra(seeds(8), |seed| RandomCase::new(seed, 9), 8, [1.01, 1.05]);
}

#[test]
fn whatever_dijkstra_reaches_is_reached_about_as_cheaply() {
    assert_near_dijkstra(seeds(10), |seed| RandomCase::new(seed, 18), 4, [1.01, 1.05]);
}

#[test]
fn whatever_dijkstra_reaches_with_costs_is_reached_about_as_cheaply() {
    assert_near_dijkstra(seeds(12), |seed| with_costs(RandomCase::new(seed, 14)), 4, [1.02, 1.1]);
}

#[test]
fn whatever_dijkstra_reaches_far_away_is_reached_by_the_hierarchy_about_as_cheaply() {
    assert_near_dijkstra(seeds(2), |seed| RandomCase::new(seed, 80), 2, [1.01, 1.05]);
}

#[test]
fn every_path_through_a_thicket_can_be_walked() {
    let mut faults = Faults::default();
    for seed in seeds_and(40, &[46, 61, 141, 224, 226, 302, 316, 386, 404, 432, 720, 841, 872, 1350, 5208]) {
        let mut case = with_costs(RandomCase::new(seed, 10).with_thicket(24));
        let cost = case.pick(&[1.0, 3.0, NEVER]);
        case.walker.costs.extend((cost > 1.0).then(|| ("pointed_dripstone".to_owned(), cost)));
        let mut options = options_of(&case.walker);
        options.steps = case.pick(&[false, true]);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn whatever_dijkstra_reaches_in_a_thicket_is_reached_about_as_cheaply() {
    // These are the bounds for ground that all costs the same.
    let case = |seed| {
        let mut case = RandomCase::new(seed, 9).with_thicket(16);
        case.walker.costs.insert("hazard".to_owned(), 1.0);
        case
    };
    assert_near_dijkstra(seeds(8), case, 4, [1.01, 1.05]);
}

/// A mob, in a world that every other seed cuts into islands.
fn mob_case(seed: u64, side: i32) -> RandomCase {
    let case = RandomCase::new(seed, side).with_mob();
    if seed.is_multiple_of(2) { case } else { case.with_trenches() }
}

#[test]
fn every_path_of_a_mob_can_be_made() {
    let mut faults = Faults::default();
    for seed in seeds_and(200, &[2334, 2712, 3004, 3541, 3794, 5396]) {
        let case = mob_case(seed, 14);
        let mut case = if seed % 3 == 0 { with_costs(case) } else { case };
        let mut options = options_of(&case.walker);
        options.spacing = case.pick(&[0.0, 0.0, 1.0]);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn every_path_of_a_mob_among_parts_and_thickets_can_be_made() {
    let mut faults = Faults::default();
    for seed in seeds_and(40, &[2336]) {
        let case = mob_case(seed, 12);
        let case = if seed % 4 < 2 { case.with_parts(4) } else { case.with_thicket(16) };
        let options = options_of(&case.walker);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn every_long_path_of_a_mob_can_be_made() {
    let mut faults = Faults::default();
    for seed in seeds(4) {
        let mut case = mob_case(seed, 100);
        case.walker.max_gap = case.pick(&[2, 3, 4]);
        let options = options_of(&case.walker);
        audit_paths(&mut faults, seed, case, &options);
    }
    faults.assert_none();
}

#[test]
fn whatever_dijkstra_reaches_as_a_mob_is_reached_about_as_cheaply() {
    assert_near_dijkstra(seeds(30), |seed| mob_case(seed, 18), 4, [1.01, 1.1]);
}
