//! `smooth`.

use navmesh_query::{Mode, Status, Trip};
use navmesh_world::Write;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::{Judge, xz_distance};

use crate::harness::{Harness, built, end_of, options_for, with};
use crate::seeded::{Faults, seeds_and};

#[test]
fn corners_are_rounded_at_the_spacing() {
    let harness =
        built(Write::new().fill([-2, -1, -4], [12, -1, 8], "stone").fill([3, 0, -4], [3, 2, 3], "stone"));
    for (spacing, longest, sharpest) in [(0.0, 0.5, 45.0), (0.25, 0.25, 25.0)] {
        let path = harness.path(
            &with(|o| {
                o.smooth = true;
                o.spacing = spacing;
            }),
            &Trip::new([0.5, 0.0, 0.5], [6.5, 0.0, 0.5]),
        );
        let steps: Vec<_> =
            path.waypoints.windows(2).map(|pair| (pair[0].position, pair[1].position)).collect();
        assert!(steps.iter().all(|&(a, b)| (longest / 2.0..=longest + 1e-6).contains(&xz_distance(a, b))));
        let headings: Vec<f64> =
            steps.iter().map(|(a, b)| (b[2] - a[2]).atan2(b[0] - a[0]).to_degrees()).collect();
        assert!(headings.windows(2).all(|pair| (pair[1] - pair[0]).abs() < sharpest), "{headings:?}");
    }
}

#[test]
fn smoothed_and_terrain_aware_paths_in_random_worlds_can_be_walked() {
    let mut changed = 0;
    let mut faults = Faults::default();
    for seed in seeds_and(60, &[62, 2794]) {
        let mut case = RandomCase::new(seed, 14);
        let harness = Harness::new(case.sketch.world());
        let plain = options_for(&case.walker, Mode::Walk);
        let judge = Judge::new(&harness.world, &case.walker);
        let mut places = case.places(&judge, 5, 4);
        places.retain(|&at| !judge.labels(at).contains(&"lava".to_owned()));
        for pair in places.windows(2) {
            let trip = Trip::new(pair[0], pair[1]);
            let mut options = plain.clone();
            let corners = harness.compute(&plain, &trip);
            // The plain path has tests of its own.
            if corners.status == Status::NoPath || harness.audit(&plain, &trip, &corners).is_err() {
                continue;
            }
            options.smooth = true;
            let path = harness.any_mode_path_in_case(&mut faults, (seed, &case), &options, &trip);
            assert_eq!((path.status, end_of(&path)), (corners.status, end_of(&corners)), "seed {seed}");
            changed += usize::from(path.length > corners.length + 0.01);

            options.smooth = seed % 2 == 0;
            options.terrain = Some(Default::default());
            let path = harness.any_mode_path_in_case(&mut faults, (seed, &case), &options, &trip);
            assert_eq!((path.status, end_of(&path)), (corners.status, end_of(&corners)), "seed {seed}");
            options.terrain.iter_mut().for_each(|terrain| terrain.max_slope = 25.0);
            let path = harness.any_mode_path_in_case(&mut faults, (seed, &case), &options, &trip);
            assert!(path.status != Status::Success || corners.status == Status::Success, "seed {seed}");
        }
    }
    faults.assert_none();
    assert!(changed > 40, "only {changed} paths were rounded");
}
