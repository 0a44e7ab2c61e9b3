//! Paths that end only where the target is in sight.

use navmesh_query::{Cause, Limits, Mode, Options, QueryError, Status, Terrain, Trip};
use navmesh_world::{MissingChunks, SectionData, World, Write};
use voxnav_fixtures::Scene;
use voxnav_fixtures::oracle::{Judge, Spotter, distance};

use crate::harness::*;
use crate::places::{GRAZE, above, allowance, cheapest_by_brute_force, mixed_case};
use crate::seeded::seeds;

fn hut(doorway: char) -> Scene {
    let drawing = "
        ...........
        ....#####..
        ....#...#..
        S...#C..?..
        ....#...#..
        ....#####..
        ...........";
    Scene::top_view(&drawing.replace('?', &doorway.to_string())).with('C', "chest")
}

fn in_sight(from: [f64; 3], to: [f64; 3], within: f64) -> Trip {
    let mut trip = Trip::new(from, to);
    trip.within = Some(within);
    trip.in_sight = true;
    trip
}

fn to_chest(scene: &Scene, within: f64) -> Trip {
    in_sight(scene.mark('S'), scene.mark('C'), within)
}

#[test]
fn a_chest_is_used_from_inside_the_hut() {
    let scene = hut('.');
    let harness = Harness::of(&scene);
    let mut trip = to_chest(&scene, 2.5);
    let path = harness.path(&player(), &trip);
    assert_eq!(path.status, Status::Success);
    assert_at(end_of(&path), [7.9, 1.0, 3.4], 0.5);
    trip.in_sight = false;
    assert!(end_of(&harness.path(&player(), &trip))[0] < 4.0);
}

#[test]
fn a_place_to_shoot_from_is_outside_the_doorway() {
    let scene = hut('.');
    let path = Harness::of(&scene).path(&player(), &to_chest(&scene, 30.0));
    assert!(path.status == Status::Success && end_of(&path)[0] > 9.0, "{}", listing(&path));
}

#[test]
fn terrain_and_smoothing_keep_the_end_in_sight() {
    let scene = hut('.');
    let mut harness = Harness::of(&scene);
    harness.write(Write::new().set([2, 1, 2], "stone").set([5, 1, 0], "stone"));
    let mut terrain = Terrain::default();
    terrain.max_slope = 60.0;
    terrain.cover_preference = 1.0;
    for options in [with(|o| o.terrain = Some(terrain)), with(|o| o.smooth = true)] {
        let path = harness.compute(&options, &to_chest(&scene, 2.5));
        assert!(path.status == Status::Success && end_of(&path)[0] > 7.0, "{}", listing(&path));
    }
}

#[test]
fn a_target_that_is_seen_at_once_changes_nothing() {
    let scene = Scene::top_view("S.........F").with('F', "oak_fence");
    let harness = Harness::of(&scene);
    let mut trip = in_sight(scene.mark('S'), scene.mark('F'), 3.0);
    let seeing = harness.path(&player(), &trip);
    trip.in_sight = false;
    assert_eq!(seeing, harness.path(&player(), &trip));
}

#[test]
fn a_short_body_does_not_see_over_a_wall() {
    let scene = Scene::top_view(
        "
        ...1....
        S..1...C
        ...1....
        ........",
    );
    let harness = Harness::of(&scene);
    let trip = in_sight(scene.mark('S'), [7.5, 1.9, 1.5], 8.0);
    assert_eq!(harness.path(&player(), &trip).length, 0.0);
    assert!(harness.path(&sized(0.3, 0.5), &trip).length > 2.0);
}

#[test]
fn a_shut_door_hides_the_target_even_from_a_body_that_opens_doors() {
    let scene = hut('d');
    let harness = Harness::of(&scene);
    let trip = to_chest(&scene, 6.0);
    let path = harness.path(&with(|o| o.can_open_doors = true), &trip);
    assert!(path.status == Status::Success && end_of(&path)[0] < 8.0, "{}", listing(&path));

    let explained = harness.navigator.explain(&harness.world, &player(), Limits::default(), &trip).unwrap();
    assert_eq!(explained.cause, Some(Cause::ClosedDoor));
    assert!(explained.remedy.unwrap().can_open_doors);
}

#[test]
fn a_walled_in_target_gives_the_closest_place_and_names_the_wall() {
    let scene = hut('#');
    let mut harness = Harness::of(&scene);
    // Without a roof, a higher jump would be a remedy.
    harness.write(Write::new().fill([4, 3, 1], [8, 3, 5], "stone"));
    let trip = to_chest(&scene, 4.0);
    let path = harness.path(&player(), &trip);
    assert_eq!((path.status, path.missing.len()), (Status::Closest, 0));
    assert_at(end_of(&path), [3.7, 1.0, 3.5], EDGE_TOLERANCE);
    assert!(harness.ask(&player(), |finder| finder.find(&trip)).unwrap().waypoints.is_empty());

    let explained = harness.navigator.explain(&harness.world, &player(), Limits::default(), &trip).unwrap();
    assert_eq!(explained.cause, Some(Cause::NotInSight));
    assert_eq!(explained.block, Some(([4, 2, 3], "minecraft:stone".to_owned())));
}

#[test]
fn of_several_targets_the_cheapest_to_see_wins() {
    let scene = hut('.');
    let mut trip = to_chest(&scene, 2.0);
    trip.to.push([8.5, 1.0, 0.5]);
    assert_eq!(Harness::of(&scene).path(&player(), &trip).target, Some(1));
}

#[test]
fn flyers_and_swimmers_go_through_the_hole_in_a_wall() {
    for (mode, medium) in [(Mode::Fly, "air"), (Mode::Swim, "water")] {
        let hall = Write::new().fill([-1, -1, -1], [21, 13, 7], "stone").fill([0, 0, 0], [20, 12, 6], medium);
        let mut harness = built(hall.fill([10, 0, 0], [10, 12, 6], "stone"));
        let options = with(|o| o.mode = mode);
        let trip = in_sight([2.5, 1.0, 3.5], [11.5, 1.5, 3.5], 4.0);
        assert_eq!(harness.any_mode_path(&options, &trip).status, Status::Closest);
        harness.write(Write::new().fill([10, 9, 2], [10, 11, 4], medium));
        let path = harness.any_mode_path(&options, &trip);
        assert_eq!(path.status, Status::Success);
        assert_at(end_of(&path), [11.5, 5.4, 3.5], 0.7);
    }
}

#[test]
fn an_unsent_chunk_that_might_give_a_view_is_missing() {
    let chunk = Write::new().chunk(0, 0, vec![SectionData::uniform(0, "stone")], None);
    let alcove = chunk.fill([13, 16, 4], [15, 20, 8], "stone").set([15, 16, 6], "air");
    let harness = Harness::new(World::new(MissingChunks::Unknown).apply(&alcove).unwrap().0);
    let path = harness.path(&player(), &in_sight([2.5, 16.0, 6.5], [15.5, 16.5, 6.5], 4.0));
    assert_eq!((path.status, path.missing), (Status::Closest, vec![[1, 0]]));
}

#[test]
fn in_sight_needs_within() {
    let scene = hut('.');
    let mut trip = to_chest(&scene, 1.0);
    trip.within = None;
    let refusal = Harness::of(&scene).ask(&Options::default(), |finder| finder.compute(&trip));
    assert!(matches!(refusal, Err(QueryError::Invalid { field, .. }) if field == "within"));
}

#[test]
fn in_random_worlds_the_end_sees_the_target_and_none_is_much_cheaper() {
    let mut detours = 0;
    for seed in seeds(48) {
        let (mut case, options) = mixed_case(seed);
        let harness = Harness::new(case.sketch.world());
        let spotter = Spotter::new(&harness.world);
        for pair in case.places(&Judge::new(&harness.world, &case.walker), 8, 1).chunks_exact(2) {
            let [x, y, z] = pair[1];
            let (to, within) = ([x, y + case.pick(&[-0.4, 0.3, 1.2]), z], case.pick(&[2.0, 3.0, 4.0]));
            let mut trip = in_sight(pair[0], to, within);
            let sees = |feet, margin| spotter.sees(above(feet, 0.9, &options), to, margin);
            let path = harness.any_mode_path(&options, &trip);
            let shown = format!("seed {seed}: {trip:?}\n{options:?}\n{}", listing(&path));
            trip.in_sight = false;
            let near = harness.compute(&options, &trip);
            if path.status == Status::Success {
                let own_place = harness.ask(&options, |finder| finder.nearest(to)).unwrap();
                let is_own = own_place.is_some_and(|place| distance(place, end_of(&path)) < 0.01);
                assert!(
                    path == near || is_own || distance(end_of(&path), to) <= within + 0.01,
                    "too far; {shown}"
                );
                assert!(sees(end_of(&path), -GRAZE), "out of sight; {shown}");
            }
            let brute =
                cheapest_by_brute_force(&harness, &options, pair[0], (to, within), |at| sees(at, GRAZE));
            if let Some(least) = brute {
                assert_eq!(path.status, Status::Success, "missed a path of {least}; {shown}");
                assert!(path == near || path.cost <= allowance(&options, least), "{least} would do; {shown}");
                detours += usize::from(path != near);
            }
        }
    }
    assert!(detours > 0 || std::env::var("VOXNAV_SEEDS").is_ok(), "no trip had to look further");
}
