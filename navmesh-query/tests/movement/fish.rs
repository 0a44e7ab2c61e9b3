//! The mode `Aquatic`, and a swimmer's dives.

use navmesh_query::{Action, Cause, Limits, Mode, Options, Scatter, Status, Trip};
use navmesh_world::Write;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::Judge;

use crate::harness::*;
use crate::seeded::{Faults, seeds_and};
use crate::volume_judge::VolumeJudge;

const WEST: [f64; 3] = [0.5, -2.0, 0.5];
const EAST: [f64; 3] = [10.5, -2.0, 0.5];

fn fish() -> Options {
    with(|o| (o.mode, o.radius, o.height) = (Mode::Aquatic, 0.25, 0.3))
}

fn swimmer() -> Options {
    with(|o| o.mode = Mode::Swim)
}

fn ponds() -> Write {
    let ground = Write::new().fill([-2, -5, -4], [12, -1, 8], "stone");
    ground.fill([0, -4, -2], [3, -1, 6], "water").fill([7, -4, -2], [11, -1, 6], "water")
}

#[test]
fn a_fish_does_not_cross_land() {
    let mut harness = built(ponds());
    let trip = Trip::new(WEST, EAST);
    assert_eq!(harness.any_mode_path(&fish(), &trip).status, Status::Closest);
    let overland = harness.any_mode_path(&swimmer(), &trip);
    assert!(harness.ask(&fish(), |finder| finder.check_occlusion(&overland.waypoints, 0)).unwrap().is_some());
    for seed in 0..20 {
        let point =
            harness.ask(&fish(), |finder| finder.random_point(&Scatter::new(WEST, 20.0, seed))).unwrap();
        assert!(point.is_some_and(|[x, y, _]| x < 4.0 && y < 0.0), "{point:?}");
    }
    harness.write(Write::new().fill([4, -4, 5], [6, -4, 5], "water"));
    let path = harness.any_mode_path(&fish(), &trip);
    assert!(path.status == Status::Success && path.waypoints[1..].iter().all(|w| w.action == Action::Swim));
}

#[test]
fn explain_says_that_a_fish_is_out_of_water() {
    let harness = built(ponds());
    let explain = |from| {
        harness.navigator.explain(&harness.world, &fish(), Limits::default(), &Trip::new(from, EAST)).unwrap()
    };
    let ashore = explain([5.5, 0.0, 0.5]);
    assert!(ashore.cause == Some(Cause::NoStandingPlace) && ashore.reason.contains("no water"), "{ashore:?}");
    let apart = explain(WEST);
    assert!(apart.cause == Some(Cause::NotJoined) && apart.remedy.is_none(), "{apart:?}");
}

/// A pier that is `height` above a pool.
fn pier(height: i32, depth: i32) -> Harness {
    let pool = Write::new().fill([0, -depth, -4], [12, -1, 4], "water");
    built(pool.fill([-3, height - 1, 0], [4, height - 1, 0], "oak_planks"))
}

fn dive(harness: &Harness, height: i32) -> navmesh_query::Path {
    harness.any_mode_path(&swimmer(), &Trip::new([-2.5, height.into(), 0.5], [10.5, -0.5, 0.5]))
}

#[test]
fn a_swimmer_dives_up_to_sixteen_into_water_that_is_two_deep() {
    for height in [2, 9, 16] {
        let path = dive(&pier(height, 2), height);
        assert_eq!(path.status, Status::Success, "{height}");
        let first = path.waypoints.iter().position(|w| w.action == Action::Swim).unwrap();
        let [bank, out, down] = [first - 1, first, first + 1].map(|index| path.waypoints[index].position);
        assert!(
            bank[1] == out[1] && [out[0], out[2]] == [down[0], down[2]] && down[1] < 0.0,
            "{}",
            listing(&path)
        );
    }
    assert_eq!(dive(&pier(17, 2), 17).status, Status::Closest);
    assert_eq!(dive(&pier(9, 1), 9).status, Status::Closest);
}

#[test]
fn a_dive_is_one_way_and_is_blocked_once_the_water_is_shallow() {
    let mut harness = pier(9, 2);
    let back = harness.any_mode_path(&swimmer(), &Trip::new([10.5, -0.5, 0.5], [-2.5, 9.0, 0.5]));
    assert_eq!(back.status, Status::Closest);
    let path = dive(&harness, 9);
    harness.write(Write::new().fill([0, -2, -4], [12, -2, 4], "sand"));
    assert!(harness.ask(&swimmer(), |finder| finder.check_occlusion(&path.waypoints, 0)).unwrap().is_some());
}

#[test]
fn fish_and_divers_in_flooded_random_worlds_go_only_where_they_may() {
    let mut faults = Faults::default();
    let (mut swum, mut dived) = (0, 0);
    for seed in seeds_and(40, &[1063]) {
        let mut case = RandomCase::new(seed, 12).with_mob();
        let dry = case.sketch.world();
        let [x, y, z] = case.origin;
        for at in (0..12 * 12 * 5).map(|n| [x + n % 12, y + n / 144, z + n / 12 % 12]) {
            if dry.block(at).unwrap() == "minecraft:air" {
                case.sketch.set(at, "water");
            }
        }
        case.sketch.fill([x + 4, y + 9, z + 4], [x + 6, y + 9, z + 5], "stone");
        let harness = Harness::new(case.sketch.world());
        let [fish, swimmer] = [Mode::Aquatic, Mode::Swim].map(|mode| options_for(&case.walker, mode));
        let judge = Judge::new(&harness.world, &case.walker);
        let mut places = case.places(&judge, 8, 2);
        places.retain(|&at| {
            VolumeJudge::new(&harness.world, &fish).floats_at(at.into())
                && !judge.labels(at).contains(&"lava".into())
        });
        let board = [f64::from(x) + 5.5, f64::from(y + 10), f64::from(z) + 5.0];
        for pair in places.windows(2) {
            let mut arrives = |options, from| {
                let path = harness.any_mode_path_in_case(
                    &mut faults,
                    (seed, &case),
                    options,
                    &Trip::new(from, pair[1]),
                );
                usize::from(path.status == Status::Success)
            };
            swum += arrives(&fish, pair[0]);
            dived += arrives(&swimmer, board);
        }
    }
    faults.assert_none();
    assert!(swum > 50 && dived > 50, "only {swum} swims and {dived} dives");
}
