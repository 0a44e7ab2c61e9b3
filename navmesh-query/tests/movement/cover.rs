//! Paths to cover from a threat.

use navmesh_query::{Mode, Options, Path, QueryError, Status, Trip};
use navmesh_world::{MissingChunks, Part, SectionData, World, Write};
use voxnav_fixtures::Scene;
use voxnav_fixtures::oracle::{Judge, Spotter, distance};

use crate::harness::*;
use crate::places::{GRAZE, above, allowance, cheapest_by_brute_force, mixed_case};
use crate::seeded::seeds;
use crate::volume_judge::VolumeJudge;

/// A path that the body can make.
#[track_caller]
fn cover(harness: &Harness, options: &Options, from: [f64; 3], threat: [f64; 3], radius: f64) -> Path {
    let path = harness.ask(options, |finder| finder.cover(from, threat, radius)).unwrap();
    assert_eq!(VolumeJudge::new(&harness.world, options).check(&path), Ok(()), "{}", listing(&path));
    assert_eq!(path.waypoints.is_empty(), path.status != Status::Success);
    path
}

/// From `S`, with a player's eyes at `T`.
#[track_caller]
fn cover_in(scene: &Scene, options: &Options, radius: f64) -> Path {
    cover(&Harness::of(scene), options, scene.mark('S'), above(scene.mark('T'), 0.9, &player()), radius)
}

fn yard(wall: char) -> Scene {
    let drawing = "
        ..S.........T
        .............
        .............
        ....?........
        ....?........
        ....?........";
    Scene::top_view(&drawing.replace('?', &wall.to_string()))
}

#[test]
fn cover_is_at_the_near_edge_of_a_walls_shadow() {
    let path = cover_in(&yard('#'), &player(), 6.0);
    assert_at(end_of(&path), [3.3, 1.0, 3.6], 0.6);
    assert_eq!(cover_in(&yard('#'), &player(), 2.5).status, Status::Closest);
    assert_eq!(cover_in(&yard('.'), &player(), 6.0).status, Status::Closest);
}

#[test]
fn a_low_wall_hides_only_a_short_body() {
    assert_eq!(cover_in(&yard('1'), &player(), 6.0).status, Status::Closest);
    assert_eq!(cover_in(&yard('1'), &sized(0.3, 0.5), 6.0).status, Status::Success);
}

#[test]
fn a_beam_that_hides_only_the_eyes_is_no_cover() {
    let beam = |y, height| yard('.').part(Part::new([4.5, y, 4.5], [1.0, height, 3.0]));
    assert_eq!(cover_in(&beam(3.2, 1.6), &player(), 6.0).status, Status::Closest);
    assert_eq!(cover_in(&beam(2.7, 2.6), &player(), 6.0).status, Status::Success);
}

#[test]
fn a_body_that_is_hidden_stays() {
    let path = cover_in(&Scene::top_view("S.#..T"), &player(), 0.0);
    assert_eq!((path.status, path.length, path.waypoints.len()), (Status::Success, 0.0, 2));
}

#[test]
fn the_cheapest_cover_wins_and_not_the_nearest() {
    let scene = Scene::top_view(
        "
        ...#........
        ------------
        ------------
        ..S........T
        ............
        ............
        ............
        ............
        ...#........
        ............",
    );
    assert!(end_of(&cover_in(&scene, &player(), 9.0))[2] > 8.0);
}

#[test]
fn cover_may_be_a_long_way_round() {
    let scene = Scene::top_view(
        "
        .#..................
        ----------------....
        ----------------....
        ----------------....
        S..................T",
    );
    let path = cover_in(&scene, &player(), 4.5);
    assert_eq!(path.status, Status::Closest, "the wall closes the only way");
    let mut harness = Harness::of(&scene);
    harness.write(Write::new().fill([0, 0, -1], [3, 0, -1], "stone"));
    let path = cover(&harness, &player(), scene.mark('S'), [19.5, 2.6, 4.5], 4.5);
    assert!(path.status == Status::Success && path.length > 30.0, "{}", listing(&path));
}

#[test]
fn cover_behind_a_door_is_clear_of_the_door() {
    let scene = Scene::top_view(
        "
        ####....
        #..d.S.T
        ####....",
    );
    let path = cover_in(&scene, &with(|o| o.can_open_doors = true), 4.0);
    assert!(end_of(&path)[0] <= 2.7, "{}", listing(&path));
}

#[test]
fn cover_takes_spacing_and_keeps_off_forbidden_ground() {
    assert!(cover_in(&yard('#'), &with(|o| o.spacing = 0.5), 6.0).waypoints.len() > 6);
    let mut harness = Harness::of(&yard('#'));
    harness.write(Write::new().fill([0, 0, 3], [3, 0, 5], "gravel"));
    let path = cover(&harness, &costing(&[("gravel", NEVER)]), [2.5, 1.0, 0.5], [12.5, 2.6, 0.5], 6.0);
    assert_eq!(path.status, Status::Closest);
}

#[test]
fn a_flyer_and_a_swimmer_rise_behind_a_screen() {
    for (mode, medium) in [(Mode::Fly, "air"), (Mode::Swim, "water")] {
        let screen =
            Write::new().fill([-9, -9, -9], [20, 12, 9], medium).fill([3, 4, -2], [3, 8, 2], "stone");
        let path = cover(&built(screen), &with(|o| o.mode = mode), [0.5, 0.0, 0.5], [18.5, 4.0, 0.5], 6.0);
        assert_at(end_of(&path), [0.5, 3.3, 0.5], 0.7);
    }
}

#[test]
fn failures_are_as_for_a_path() {
    let chunk = Write::new().chunk(0, 0, vec![SectionData::uniform(0, "stone")], None);
    let harness = Harness::new(World::new(MissingChunks::Unknown).apply(&chunk).unwrap().0);
    let threat = [2.5, 17.6, 8.5];
    assert_eq!(cover(&harness, &player(), [13.5, 16.0, 8.5], threat, 4.0).missing, [[1, 0]]);
    assert_eq!(cover(&harness, &player(), [8.5, 40.0, 8.5], threat, 4.0).status, Status::NoPath);
    for (threat, radius) in [(threat, -1.0), (threat, f64::NAN), (threat, 257.0), ([2000.0, 0.0, 0.0], 4.0)] {
        let refusal = harness.ask(&player(), |finder| finder.cover([8.5, 16.0, 8.5], threat, radius));
        assert!(matches!(refusal, Err(QueryError::Invalid { .. })));
    }
    let plain = built(Write::new().fill([-99, 0, -99], [99, 0, 99], "stone"));
    let path = cover(&plain, &with(|o| o.max_tiles = 2), [0.5, 1.0, 0.5], [3.5, 2.6, 0.5], 90.0);
    assert_eq!(path.status, Status::TooFar);
}

#[test]
fn in_random_worlds_the_end_is_hidden_and_none_is_much_cheaper() {
    let mut moves = 0;
    for seed in seeds(32) {
        let (mut case, options) = mixed_case(seed);
        let harness = Harness::new(case.sketch.world());
        let spotter = Spotter::new(&harness.world);
        for pair in case.places(&Judge::new(&harness.world, &case.walker), 6, 1).chunks_exact(2) {
            let [x, y, z] = pair[1];
            let (from, threat, radius) = (pair[0], [x + 0.13, y + 1.62, z - 0.21], case.pick(&[2.0, 4.0]));
            let is_hidden = |feet, margin| {
                [0.9, 0.5]
                    .iter()
                    .all(|&share| !spotter.is_clear(threat, above(feet, share, &options), margin))
            };
            let path = cover(&harness, &options, from, threat, radius);
            let shown =
                format!("seed {seed}: {from:?}, {threat:?}, {radius}\n{options:?}\n{}", listing(&path));
            if path.status == Status::Success {
                assert!(distance(end_of(&path), from) <= radius + 0.01, "too far; {shown}");
                assert!(is_hidden(end_of(&path), GRAZE), "seen; {shown}");
                let plain = harness.compute(&options, &Trip::new(from, end_of(&path)));
                assert!(path.cost <= allowance(&options, plain.cost), "a detour; {shown}");
                moves += usize::from(path.length > 0.0);
            }
            // The body must fit there with the doors shut.
            let shut = VolumeJudge::new(
                &harness.world,
                &with(|o| (o.radius, o.height) = (options.radius, options.height)),
            );
            let holds =
                |at: [f64; 3]| is_hidden(at, -GRAZE) && (!options.can_open_doors || shut.fits(at.into()));
            if let Some(least) = cheapest_by_brute_force(&harness, &options, from, (from, radius), holds) {
                assert_eq!(path.status, Status::Success, "missed a path of {least}; {shown}");
                assert!(path.cost <= allowance(&options, least), "{least} would do; {shown}");
            }
        }
    }
    assert!(moves > 0 || std::env::var("VOXNAV_SEEDS").is_ok(), "no body had to move");
}
