//! `mode: swim`.

use navmesh_query::{Action, Mode, Options, Path, Scatter, Status, Style, Trip};
use navmesh_world::{LinkSpec, Write};
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::Judge;

use crate::harness::{
    Harness, NEVER, assert_at, assert_near, built, end_of, in_style, listing, options_for, player, with,
};
use crate::seeded::{Faults, seeds_and};
use crate::volume_judge::VolumeJudge;

const WEST: [f64; 3] = [-8.5, 0.0, 0.5];
const EAST: [f64; 3] = [18.5, 0.0, 0.5];

fn swimmer() -> Options {
    with(|o| o.mode = Mode::Swim)
}

/// A channel eight deep, whose surface is at a height.
fn channel(surface: i32) -> Write {
    let land = Write::new().fill([-10, -12, -4], [20, -1, 8], "stone").fill([2, -10, -4], [8, -1, 8], "air");
    land.fill([2, -10, -4], [8, surface - 1, 8], "water")
}

fn actions(path: &Path) -> Vec<Action> {
    let mut actions: Vec<_> = path.waypoints[1..].iter().map(|waypoint| waypoint.action).collect();
    actions.dedup();
    actions
}

#[test]
fn a_bank_one_block_above_the_surface_is_the_highest() {
    for surface in [0, -1] {
        let harness = built(channel(surface));
        assert_eq!(harness.compute(&player(), &Trip::new(WEST, EAST)).status, Status::Closest);
        let path = harness.any_mode_path(&swimmer(), &Trip::new(WEST, EAST));
        assert_eq!(actions(&path), [Action::Walk, Action::Swim, Action::Walk]);
        assert_near(path.length, 27.2 - 2.0 * f64::from(surface), 0.05);
    }
    assert_eq!(
        built(channel(-2)).any_mode_path(&swimmer(), &Trip::new([5.0, -5.0, 0.5], EAST)).status,
        Status::Closest
    );
}

#[test]
fn a_swimmer_dives_under_a_wall_and_a_clear_line_has_two_waypoints() {
    let harness = built(channel(0).fill([5, -5, -4], [5, 4, 8], "stone"));
    let path = harness.any_mode_path(&swimmer(), &Trip::new(WEST, EAST));
    assert_eq!(path.status, Status::Success);
    assert!(path.waypoints.iter().any(|w| w.position[1] < -6.7 && w.label() == Some("water")));
    assert_eq!(
        harness.any_mode_path(&swimmer(), &Trip::new([2.5, -9.0, -3.0], [8.5, -8.0, 7.0])).waypoints.len(),
        2
    );
}

#[test]
fn the_cost_of_water_chooses_between_the_channel_and_a_bridge() {
    let harness = built(channel(0).fill([2, -1, 8], [8, -1, 8], "oak_planks"));
    for (cost, swims) in [(1.0, true), (4.0, false), (NEVER, false)] {
        let mut options = swimmer();
        options.costs.insert("water".into(), cost);
        let path = harness.any_mode_path(&options, &Trip::new(WEST, EAST));
        assert_eq!((path.status, actions(&path).contains(&Action::Swim)), (Status::Success, swims), "{cost}");
        assert_eq!(
            harness.any_mode_path(&options, &Trip::new([3.0, -4.0, 0.5], WEST)).status,
            Status::Success,
            "{cost}"
        );
    }
}

#[test]
fn a_swimmer_also_climbs_and_takes_links() {
    let tower =
        channel(0).fill([17, 0, -1], [20, 5, 2], "stone").fill([16, 0, 0], [16, 5, 0], "ladder[facing=west]");
    let island =
        tower.set([60, 5, 0], "stone").link("ferry", LinkSpec::new([19.5, 6.0, 0.5], [60.5, 6.0, 0.5]));
    let path = built(island).any_mode_path(&swimmer(), &Trip::new(WEST, [60.5, 6.0, 0.5]));
    assert!(
        [Action::Swim, Action::Climb, Action::Custom].iter().all(|action| actions(&path).contains(action))
    );
}

#[test]
fn a_sealed_tank_is_refused_without_searching_the_sea() {
    let sea = Write::new().fill([-400, -9, -400], [400, -9, 400], "stone").fill(
        [-400, -8, -400],
        [400, -1, 400],
        "water",
    );
    let harness = built(sea.fill([0, -8, 0], [6, -2, 6], "glass").fill([1, -8, 1], [5, -3, 5], "water"));
    let mut options = swimmer();
    options.max_tiles = 60;
    let path = harness.any_mode_path(&options, &Trip::new([-40.0, -3.0, 3.0], [1.5, -7.0, 3.5]));
    assert_eq!(path.status, Status::Closest);
    assert_at(end_of(&path), [-0.3, -7.0, 3.5], 0.01);
}

#[test]
fn random_points_lie_in_the_water_and_on_both_banks() {
    let harness = built(channel(0));
    let draw = |seed| {
        harness.ask(&swimmer(), |finder| finder.random_point(&Scatter::new([5.0, -2.0, 2.0], 12.0, seed)))
    };
    let sides: Vec<f64> = (0..60).map(|seed| draw(seed).unwrap().unwrap()[0]).collect();
    assert!([-7.0..2.0, 2.0..9.0, 9.0..17.0].iter().all(|side| sides.iter().any(|x| side.contains(x))));
}

#[test]
fn a_walk_does_not_end_on_the_rim_of_a_hole_as_wide_as_the_body() {
    let harness = built(Write::new().fill([0, -2, 0], [6, -1, 6], "stone").set([3, -1, 3], "stone_slab"));
    let mut options = swimmer();
    options.radius = 0.5;
    let path = harness.any_mode_path(&options, &Trip::new([0.5, 0.0, 0.5], [3.5, -0.5, 3.5]));
    assert_at(end_of(&path), [3.5, 0.0, 3.5], 0.01);
}

/// A random world, in which the low air beyond the first four rows is water.
fn flooded(seed: u64) -> RandomCase {
    let mut case = RandomCase::new(seed, 12);
    let dry = case.sketch.world();
    let [x, y, z] = case.origin;
    for at in (0..12 * 12 * 4).map(|n| [x + n % 12, y + n / 144, z + n / 12 % 12]).filter(|at| at[0] > x + 3)
    {
        if dry.block(at).unwrap() == "minecraft:air" {
            case.sketch.set(at, "water");
        }
    }
    case
}

#[test]
fn a_swimmer_crosses_the_forbidden_ground_that_it_starts_on_to_get_to_the_water() {
    // The nearest ground that is allowed is one block of stone in the middle of the gravel.
    let harness = built(channel(0).fill([-10, -1, -4], [1, -1, 8], "gravel").set([-7, -1, 0], "stone"));
    let mut options = swimmer();
    options.costs.insert("gravel".into(), NEVER);
    let path = harness.compute(&options, &Trip::new(WEST, EAST));
    assert_eq!(
        (path.status, actions(&path)),
        (Status::Success, vec![Action::Walk, Action::Swim, Action::Walk])
    );
    assert_eq!(harness.ask(&options, |finder| finder.check_occlusion(&path.waypoints, 0)), Ok(None));
}

#[test]
fn from_forbidden_ground_every_random_point_is_reached() {
    let mut faults = Faults::default();
    for seed in seeds_and(40, &[63, 1489]) {
        let mut case = flooded(seed);
        let harness = Harness::new(case.sketch.world());
        let places = case.places(&Judge::new(&harness.world, &case.walker), 6, 2);
        // The judge knows no way out of forbidden ground, so it is told of none.
        let mut lenient = options_for(&case.walker, Mode::Swim);
        lenient.costs.insert("lava".into(), 1.0);
        for _ in 0..2 {
            let label = case.pick(&["stone", "water", "hazard", "jump", "climb"]);
            case.walker.costs.insert(label.into(), NEVER);
        }
        let options =
            in_style(&options_for(&case.walker, Mode::Swim), case.pick(&[Style::Shortest, Style::Natural]));
        for from in places {
            let fault_on = |harness: &Harness| {
                let point =
                    harness.ask(&options, |finder| finder.random_point(&Scatter::new(from, 12.0, seed)));
                let Some(to) = point.unwrap() else { return Ok(()) };
                let path = harness.compute(&options, &Trip::new(from, to));
                let fault = match harness
                    .ask(&options, |finder| finder.check_occlusion(&path.waypoints, 0))
                    .unwrap()
                {
                    _ if path.status != Status::Success => Err(format!("it does not get to {to:?}")),
                    Some(index) if path.length > 0.0 => Err(format!("the fresh path is blocked at {index}")),
                    _ => VolumeJudge::new(&harness.world, &lenient).check(&path),
                };
                fault.map_err(|fault| format!("{fault}\n{}", listing(&path)))
            };
            if let Err(fault) = fault_on(&harness) {
                faults.add(seed, &case, &Trip::new(from, from), fault, |sketch| {
                    fault_on(&Harness::new(sketch.world()))
                });
            }
        }
    }
    faults.assert_none();
}

#[test]
fn swims_through_flooded_random_worlds_overlap_nothing_and_lose_no_walk() {
    let mut swum = 0;
    let mut faults = Faults::default();
    for seed in seeds_and(60, &[100, 116, 144, 703, 909, 1024, 1030, 1090, 1121]) {
        let mut case = flooded(seed);
        let options = options_for(&case.walker, Mode::Swim);
        let harness = Harness::new(case.sketch.world());
        let places = case.places(&Judge::new(&harness.world, &case.walker), 6, 2);
        for pair in places.windows(2) {
            let trip = Trip::new(pair[0], pair[1]);
            if [pair[0], pair[1]]
                .iter()
                .any(|&at| Judge::new(&harness.world, &case.walker).labels(at).contains(&"lava".to_owned()))
            {
                continue;
            }
            let path = harness.any_mode_path_in_case(&mut faults, (seed, &case), &options, &trip);
            swum += usize::from(path.status != Status::NoPath && actions(&path).contains(&Action::Swim));
            let walk = harness.compute(&options_for(&case.walker, Mode::Walk), &trip);
            let is_lost = walk.status == Status::Success && path.status != Status::Success;
            assert!(!is_lost, "seed {seed}: {trip:?}\n{}\n{}", listing(&path), listing(&walk));
            let afloat = [pair[1][0], pair[1][1] + 0.4, pair[1][2]];
            if path.status == Status::Success
                && VolumeJudge::new(&harness.world, &options).floats_at(afloat.into())
            {
                let mut smooth = options.clone();
                smooth.smooth = true;
                harness.any_mode_path_in_case(
                    &mut faults,
                    (seed, &case),
                    &smooth,
                    &Trip::new(pair[0], afloat),
                );
            }
        }
    }
    faults.assert_none();
    assert!(swum > 60, "only {swum} paths swam");
}
