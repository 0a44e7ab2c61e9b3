//! Resolving a trip's ends to the nearest standing places, and the statuses of a path.

use navmesh_query::{QueryError, Status, Trip};
use voxnav_fixtures::{Scene, Sketch};

use crate::harness::*;

fn nearest(scene: &Scene, point: [f64; 3]) -> Option<[f64; 3]> {
    Harness::of(scene).ask(&player(), |finder| finder.nearest(point)).unwrap()
}

/// A floor `length` blocks long and three wide.
fn strip(length: i32) -> Sketch {
    let mut sketch = Sketch::default();
    sketch.fill([0, 0, 14], [length - 1, 0, 16], "stone");
    sketch
}

#[test]
fn a_standing_place_resolves_to_itself() {
    let point = [1.234_567, 1.0, 0.765_432];
    assert_eq!(nearest(&Scene::top_view("..."), point), Some(point));
}

#[test]
fn a_point_resolves_to_a_place_up_to_four_below_and_two_above() {
    let deep = Scene::side_view("### \n ### \n ### \n ###");
    let at = |y| nearest(&deep, [1.5, y, 0.5]).map(|place| place[1]);
    assert_eq!([8.1, 7.9, 2.1, 1.9].map(at), [None, Some(4.0), Some(4.0), None]);
}

#[test]
fn a_point_resolves_within_the_radius_and_one_more_horizontally() {
    let floor = Scene::top_view("...");
    assert_at(nearest(&floor, [4.2, 1.0, 0.5]).unwrap(), [3.0, 1.0, 0.5], 0.35);
    assert_eq!(nearest(&floor, [4.7, 1.0, 0.5]), None);
}

#[test]
fn a_point_against_a_wall_is_moved_clear_of_it() {
    assert_at(nearest(&Scene::top_view("..#"), [1.95, 1.0, 0.5]).unwrap(), [1.7, 1.0, 0.5], 0.04);
}

#[test]
fn a_point_never_resolves_through_a_ceiling_a_floor_or_a_wall() {
    let crawlspace = Scene::side_view(
        "
        #######
        .......
        #######
        .......
        .......
        #######",
    );
    assert_eq!(nearest(&crawlspace, [3.5, 4.5, 0.5]), None);
    let behind_a_pane = Scene::side_view(
        "
        ..|..
        ..|..
        ..|..
        ..|..
        ###..",
    );
    assert_eq!(nearest(&behind_a_pane.deep(7), [3.05, 1.5, 3.5]).filter(|place| place[0] < 2.5), None);
}

#[test]
fn a_point_high_in_a_room_resolves_to_its_floor_and_not_the_nearer_roof() {
    let room = Scene::side_view("##### \n ..... \n ..... \n ..... \n #####").deep(5);
    assert_eq!(nearest(&room, [2.5, 3.9, 2.5]), Some([2.5, 1.0, 2.5]));
}

#[test]
fn a_start_that_does_not_resolve_gives_no_path() {
    let scene = Scene::top_view("S.G");
    let route = route_between(&scene, &player(), [0.5, 30.0, 0.5], scene.mark('G'));
    assert_eq!((route.0.status, route.places().len()), (Status::NoPath, 0));
}

#[test]
fn a_trip_to_its_own_start_succeeds() {
    let scene = Scene::top_view("S..");
    let route = route_between(&scene, &player(), scene.mark('S'), scene.mark('S'));
    assert_eq!((route.0.status, route.0.length, route.end()), (Status::Success, 0.0, scene.mark('S')));
}

#[test]
fn the_closest_place_is_the_nearest_in_three_dimensions() {
    let scene = Scene::side_view(
        "
        .........G
        .........#
        ..........
        ..........
        ..........
        .....#....
        ....##....
        ...###....
        S.####....
        ##########",
    );
    let route = route(&scene, &player());
    assert_eq!(route.0.status, Status::Closest);
    assert_at(route.end(), [6.0, 5.0, 0.5], 0.35);
}

#[test]
fn a_target_that_does_not_resolve_gets_the_closest_place() {
    let scene = Scene::top_view("S.....");
    let route = route_between(&scene, &player(), scene.mark('S'), [3.5, 20.0, 0.5]);
    assert_eq!(route.0.status, Status::Closest);
    assert_at(route.end(), [3.5, 1.0, 0.5], 0.01);
}

#[test]
fn a_far_target_gets_the_closest_place_under_the_straight_line() {
    let path =
        Harness::new(strip(100).world()).path(&player(), &Trip::new([0.5, 1.0, 15.5], [900.5, 1.0, 15.5]));
    assert_eq!(path.status, Status::Closest);
    assert_at(Route(path).end(), [100.0, 1.0, 15.5], 0.35);
}

#[test]
fn find_offers_a_closest_path_only_with_partial() {
    let scene = Scene::top_view("S..#G");
    let harness = Harness::of(&scene);
    let trip = Trip::new(scene.mark('S'), scene.mark('G'));
    let find = |partial| harness.ask(&with(|o| o.partial = partial), |finder| finder.find(&trip)).unwrap();
    assert_eq!((find(false).status, find(false).waypoints.len()), (Status::Closest, 0));
    assert_eq!(find(true), harness.compute(&player(), &trip));
}

#[test]
fn too_many_tiles_is_too_far_and_asking_again_gets_further() {
    let harness = Harness::new(strip(320).world());
    let options = with(|o| o.max_tiles = 4);
    let trip = Trip::new([0.5, 1.0, 15.5], [319.5, 1.0, 15.5]);
    let ask = || harness.ask(&options, |finder| (finder.compute(&trip).unwrap(), finder.tiles_built()));
    let (first, built) = ask();
    assert_eq!((first.status, first.waypoints.len()), (Status::TooFar, 0));
    assert!(built <= 4);
    assert!((0..10).any(|_| ask().0.status == Status::Success));
}

#[test]
fn too_far_comes_with_the_best_path_so_far_if_partial() {
    let trip = Trip::new([0.5, 1.0, 15.5], [319.5, 1.0, 15.5]);
    let path = Harness::new(strip(320).world()).compute(
        &with(|o| {
            o.max_tiles = 6;
            o.partial = true;
        }),
        &trip,
    );
    assert_eq!(path.status, Status::TooFar);
    assert!(Route(path).end()[0] > 30.0);
}

#[test]
fn a_position_outside_the_world_is_refused() {
    let harness = Harness::new(strip(3).world());
    for bad in [[f64::NAN, 1.0, 0.0], [3.1e7, 1.0, 0.0], [0.0, 3000.0, 0.0], [0.0, 0.0, f64::NEG_INFINITY]] {
        for trip in [Trip::new(bad, [0.5, 1.0, 15.5]), Trip::new([0.5, 1.0, 15.5], bad)] {
            let answer = harness.ask(&player(), |finder| finder.compute(&trip));
            assert!(matches!(answer, Err(QueryError::Invalid { .. })), "{answer:?}");
        }
    }
}

#[test]
fn a_target_over_a_hole_as_wide_as_the_body_is_moved_on_to_the_rim() {
    let mut sketch = Sketch::default();
    sketch.fill([0, 0, 0], [6, 0, 6], "stone");
    sketch.set([4, 0, 4], "stone_slab");
    let path =
        Harness::new(sketch.world()).path(&sized(0.5, 1.8), &Trip::new([1.5, 1.0, 2.5], [4.5, 1.0, 4.5]));
    let end = path.waypoints.last().unwrap().position;
    assert_at(end, [4.5, 1.0, 4.5], 0.01);
    assert_ne!(end, [4.5, 1.0, 4.5]);
}

#[test]
fn a_start_on_the_edge_of_forbidden_ground_is_on_the_allowed_side() {
    for (gravel, edge) in [(3, 4.0), (4, 4.0), (5, 6.0), (6, 6.0)] {
        let mut sketch = Sketch::default();
        sketch.fill([0, 0, 0], [9, 0, 4], "stone");
        sketch.fill([gravel, 0, 0], [gravel, 0, 1], "gravel");
        let trip = Trip::new([edge, 1.0, 0.5], [0.5, 1.0, 4.5]);
        let path = Harness::new(sketch.world()).path(&costing(&[("gravel", NEVER)]), &trip);
        assert!(path.waypoints.iter().all(|waypoint| waypoint.labels.is_empty()), "{}", listing(&path));
    }
}

#[test]
fn a_body_that_is_trapped_in_forbidden_ground_stays_at_no_cost() {
    let mut sketch = Sketch::default();
    sketch.set([0, 0, 0], "gravel");
    sketch.set([6, 0, 0], "stone");
    let trip = Trip::new([0.5, 1.0, 0.5], [6.5, 1.0, 0.5]);
    let path = Harness::new(sketch.world()).compute(&costing(&[("gravel", NEVER)]), &trip);
    assert_eq!((path.status, path.length, path.cost), (Status::Closest, 0.0, 0.0));
}
