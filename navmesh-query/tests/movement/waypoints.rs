//! The options that add waypoints.

use navmesh_query::{Mode, Style, Trip};
use voxnav_fixtures::oracle::xz_distance;
use voxnav_fixtures::{RandomCase, Scene};

use crate::harness::*;

#[test]
fn spacing_cuts_a_stretch_into_the_fewest_equal_parts_that_fit() {
    let scene = Scene::top_view("S.........G");
    for (spacing, parts) in [(0.0, 1), (10.0, 1), (4.0, 3), (2.5, 4), (0.1, 100)] {
        let places = route(&scene, &with(|o| o.spacing = spacing)).places();
        assert_eq!(places.len(), parts + 1);
        for pair in places.windows(2) {
            assert_near(xz_distance(pair[0], pair[1]), 10.0 / parts as f64, 1e-6);
        }
    }
}

#[test]
fn added_waypoints_follow_the_floor() {
    let scene = Scene::side_view("S._#_.G \n #######");
    let heights: Vec<_> =
        route(&scene, &with(|o| o.spacing = 1.0)).places().iter().map(|place| place[1]).collect();
    assert_eq!(heights, [1.0, 1.0, 1.5, 2.0, 1.5, 1.0, 1.0]);
}

#[test]
fn spacing_leaves_jumps_and_climbs_whole() {
    let scene = Scene::side_view(
        "
        ......G
        ..]#.##
        ..]#...
        S.]#...
        ####...",
    );
    let other_moves = |spacing| {
        let waypoints = route(&scene, &with(|o| o.spacing = spacing)).0.waypoints;
        waypoints.iter().filter(|waypoint| waypoint.action != navmesh_query::Action::Walk).count()
    };
    assert_eq!(other_moves(0.1), other_moves(0.0));
}

#[test]
fn steps_adds_a_waypoint_on_each_side_of_a_rise_or_fall_over_a_slabs_height() {
    let scene = Scene::side_view("S.._...###...G \n ##############");
    assert_eq!(route(&scene, &player()).places().len(), 2);
    let places = route(&scene, &with(|o| o.steps = true)).places();
    assert_eq!(places.iter().map(|place| place[1]).collect::<Vec<_>>(), [1.0, 1.0, 2.0, 2.0, 1.0, 1.0]);
    for (place, edge) in places[1..5].iter().zip([6.7, 6.7, 10.3, 10.3]) {
        assert_near(place[0], edge, 0.5);
    }
}

#[test]
fn a_walk_along_the_very_edge_of_a_step_is_divided_in_the_end() {
    let case = RandomCase::new(12729, 14).with_mob();
    let mut options = in_style(&options_for(&case.walker, Mode::Swim), Style::Natural);
    (options.margin, options.spacing) = (0.0, 1.0);
    let trip = Trip::new([-29998969.5, -2036.5, 29998980.0], [-29998976.5, -2038.5, 29998972.0]);
    assert!(Harness::new(case.sketch.world()).any_mode_path(&options, &trip).waypoints.len() > 8);
}
