//! Starts that are off the ground: on a ladder, on a wall, and afloat.

use navmesh_query::{Action, Mode, Scatter, Status, Terrain, Trip};
use navmesh_world::Write;

use crate::harness::*;

const FOOT: [f64; 3] = [0.5, 0.0, 0.5];
const TOP: [f64; 3] = [8.5, 50.0, 0.5];

fn cliff() -> Write {
    Write::new().fill([0, -1, -2], [9, -1, 2], "stone").fill([6, 0, -2], [9, 49, 2], "stone")
}

fn ladder(top: i32) -> Harness {
    built(cliff().fill([5, 0, 0], [5, top, 0], "ladder[facing=west]"))
}

#[test]
fn a_body_on_a_ladder_climbs_on_from_there_and_never_turns_back() {
    let harness = ladder(49);
    for y in [0.3, 8.0, 16.0, 16.2, 47.9, 49.5] {
        for (to, length) in [(TOP, 53.0 - y), (FOOT, 5.0 + y)] {
            let path = harness.path(&player(), &Trip::new([5.4, y, 0.45], to));
            assert_eq!((path.status, path.waypoints[0].position), (Status::Success, [5.4, y, 0.45]));
            assert_eq!(path.waypoints[1].action, Action::Climb);
            assert_near(path.length, length, 0.2);
        }
    }
}

#[test]
fn the_other_queries_start_there_too() {
    let harness = ladder(49);
    let from = [5.5, 30.0, 0.5];
    let swimmer = with(|o| o.mode = Mode::Swim);
    for options in [swimmer, with(|o| o.terrain = Some(Terrain::default())), with(|o| o.smooth = true)] {
        let path = harness.any_mode_path(&options, &Trip::new(from, TOP));
        assert_eq!((path.status, path.waypoints[0].position), (Status::Success, from));
        assert_near(path.length, 23.0, 0.2);
    }
    let closest = harness.path(&player(), &Trip::new(from, [4.0, 20.0, 0.5]));
    assert_eq!((closest.status, end_of(&closest)[1]), (Status::Closest, 0.0));
    let point = harness.ask(&player(), |finder| finder.random_point(&Scatter::new(from, 25.0, 1))).unwrap();
    assert_eq!(point.map(|point| point[1]), Some(50.0));
}

#[test]
fn a_ladder_that_leads_nowhere_is_climbed_down() {
    let path = ladder(12).path(&player(), &Trip::new([5.5, 10.0, 0.5], FOOT));
    assert_eq!(path.status, Status::Success);
    assert_near(path.length, 15.0, 0.01);
}

#[test]
fn a_body_that_does_not_climb_has_no_start_there() {
    let path = ladder(49).path(&with(|o| o.can_climb = false), &Trip::new([5.5, 20.0, 0.5], TOP));
    assert_eq!(path.status, Status::NoPath);
}

#[test]
fn a_wall_climber_starts_on_its_wall() {
    let harness = built(cliff());
    let spider = with(|o| (o.radius, o.height, o.can_climb_walls) = (0.7, 0.9, true));
    for to in [TOP, FOOT] {
        let path = harness.path(&spider, &Trip::new([5.3, 20.0, 0.3], to));
        assert_eq!((path.status, path.waypoints[0].position), (Status::Success, [5.3, 20.0, 0.3]));
    }
    assert_eq!(harness.path(&spider, &Trip::new([5.2, 20.0, 0.3], TOP)).status, Status::NoPath);
}

#[test]
fn a_walker_afloat_starts_on_the_bed() {
    let harness =
        built(Write::new().fill([0, -91, 0], [9, -91, 9], "sand").fill([0, -90, 0], [9, -1, 9], "water"));
    for y in [0.0, -0.6, -40.0] {
        let path = harness.path(&player(), &Trip::new([4.5, y, 4.5], [8.5, -90.0, 4.5]));
        assert_eq!((path.status, path.waypoints[0].position), (Status::Success, [4.5, -90.0, 4.5]));
    }
    assert_eq!(
        harness.path(&player(), &Trip::new([4.5, 1.0, 4.5], [8.5, -90.0, 4.5])).status,
        Status::NoPath
    );
}

#[test]
fn a_body_on_a_vine_that_leads_to_no_floor_stays_where_it_is() {
    let world = built(Write::new().fill([0, 14, 0], [0, 17, 0], "vine[east=true]"));
    let trip = Trip::new([0.5, 15.5, 0.0], [7.0, 16.0, -3.0]);
    for mode in [Mode::Walk, Mode::Swim] {
        let path = world.compute(&with(|o| o.mode = mode), &trip);
        assert_eq!((path.status, path.length, end_of(&path)), (Status::Closest, 0.0, trip.from), "{mode:?}");
    }
}

#[test]
fn a_swimmer_on_a_ladder_that_leads_nowhere_starts_on_the_floor() {
    let floor = Write::new().fill([-6, -3, 7], [-5, -3, 7], "stone");
    let world = built(floor.fill([-3, -1, 8], [-3, 3, 8], "ladder[facing=west]"));
    let path =
        world.any_mode_path(&with(|o| o.mode = Mode::Swim), &Trip::new([-3.0, -0.5, 8.0], [-6.0, -2.0, 8.0]));
    assert_eq!(path.waypoints[0].position[1], -2.0);
}

#[test]
fn a_body_that_only_touches_its_floor_is_moved_on_to_it() {
    let post =
        Write::new().fill([0, -1, -1], [0, -1, 0], "stone").set([0, 0, 0], "cobblestone_wall[east=low]");
    let pillar = Write::new().fill([-1, -3, -1], [1, -3, 0], "stone").set([0, -1, 0], "stone");
    let cases = [
        (post.clone(), 0.25, [0.5, 1.5, 0.0], [0.1, 1.5, 0.9]),
        (post, 0.25, [0.0, 3.0, 1.0], [0.9, 1.5, 0.5]),
        (pillar, 1.0, [-1.0, 0.0, 1.0], [0.9, 0.0, -0.9]),
    ];
    for (write, radius, from, to) in cases {
        let options = with(|o| (o.radius, o.max_drop, o.can_jump) = (radius, 1.0, false));
        assert_eq!(built(write).path(&options, &Trip::new(from, to)).status, Status::Success, "{from:?}");
    }
}
