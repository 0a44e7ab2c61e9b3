//! Several targets, and targets that need only be approached.

use navmesh_query::{Status, Trip};
use voxnav_fixtures::Scene;
use voxnav_fixtures::oracle::distance;

use crate::harness::*;

fn yard() -> Scene {
    Scene::top_view(
        "
        ###.........
        #C#.S#A.....
        ###..#......
        .....#......
        .....#......
        ....B#......
        ............",
    )
}

#[test]
fn the_cheapest_target_wins_and_not_the_nearest() {
    let scene = yard();
    let mut harness = Harness::of(&yard());
    let trip = Trip::to_any(scene.mark('S'), ['C', 'A', 'B'].map(|mark| scene.mark(mark)).to_vec());
    let best = |harness: &Harness| harness.path(&player(), &trip);
    assert_eq!(best(&harness).target, Some(1));

    harness.write(navmesh_world::Write::new().fill([5, 1, 0], [5, 4, 0], "stone"));
    assert_eq!(best(&harness).target, Some(2));
    assert_eq!(Route(best(&harness)).end(), scene.mark('B'));
    assert_eq!(harness.ask(&player(), |finder| finder.reach(&trip)).unwrap().target, Some(2));
}

#[test]
fn a_target_that_does_not_resolve_is_passed_over() {
    let scene = yard();
    let trip = Trip::to_any(scene.mark('S'), vec![[4.5, 40.0, 1.5], scene.mark('B')]);
    let path = Harness::of(&scene).path(&player(), &trip);
    assert_eq!((path.status, path.target), (Status::Success, Some(1)));
}

#[test]
fn within_stops_as_soon_as_the_target_is_near_enough() {
    let scene = Scene::top_view("S.........G");
    let mut trip = Trip::new(scene.mark('S'), scene.mark('G'));
    for (within, length) in [(3.0, 7.0), (20.0, 0.0)] {
        trip.within = Some(within);
        let path = Harness::of(&scene).path(&player(), &trip);
        assert_eq!(path.status, Status::Success);
        assert_near(path.length, length, 0.1);
    }
}

#[test]
fn within_needs_no_standing_place_at_the_target() {
    let scene = yard();
    let harness = Harness::of(&yard());
    for (target, too_little, enough) in [(scene.mark('C'), 1.5, 2.0), ([9.5, 9.0, 3.5], 4.0, 8.5)] {
        let mut trip = Trip::new(scene.mark('S'), target);
        trip.within = Some(too_little);
        assert_eq!(harness.path(&player(), &trip).status, Status::Closest);
        trip.within = Some(enough);
        let route = Route(harness.path(&player(), &trip));
        assert!(route.arrives() && distance(route.end(), target) <= enough + 1e-6);
    }
}
