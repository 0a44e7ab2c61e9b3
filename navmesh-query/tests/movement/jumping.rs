//! Jumps across gaps.

use navmesh_query::Action;
use voxnav_fixtures::Scene;

use crate::harness::*;

fn gap() -> Scene {
    Scene::side_view("S...G \n ##.##")
}

#[test]
fn a_gap_of_one_block_is_jumped_both_ways() {
    let route = route(&gap(), &player());
    assert!(route.arrives() && route.uses(Action::Jump) && returns(&gap(), &player()));
    assert_eq!(route.labels().into_iter().filter(|&label| label != "-").collect::<Vec<_>>(), ["jump"]);
    assert_near(route.0.length, 4.0, 0.01);
}

#[test]
fn a_gap_of_two_blocks_is_not() {
    assert!(!arrives(&Scene::side_view("S....G \n ##..##"), &player()));
}

#[test]
fn a_body_that_does_not_jump_stops_at_the_edge() {
    for options in [with(|o| o.can_jump = false), costing(&[("jump", NEVER)])] {
        let route = route(&gap(), &options);
        assert!(!route.arrives());
        assert_at(route.end(), [2.0, 1.0, 0.5], 0.35);
    }
}

#[test]
fn the_landing_may_be_a_block_higher_or_lower_whatever_the_jump_height() {
    let one_up = Scene::side_view(
        "
        ....G
        S..##
        ##...",
    );
    let weak = with(|o| o.jump_height = 0.6);
    assert!(arrives(&one_up, &weak) && returns(&one_up, &weak));
    let two_up = Scene::side_view(
        "
        ....G
        ...##
        S..##
        ##...",
    );
    let strong = with(|o| o.jump_height = 2.0);
    assert!(!arrives(&two_up, &strong) && !returns(&two_up, &strong));
}

#[test]
fn the_body_must_be_clear_all_the_way_across() {
    let beam = Scene::side_view(
        "
        ..#..
        S...G
        ##.##",
    );
    assert_eq!([1.0, 1.8].map(|height| arrives(&beam, &sized(0.3, height))), [true, false]);
    let low_roof = Scene::side_view(
        "
        ##...
        ....G
        S..##
        ##...",
    );
    assert!(!arrives(&low_roof, &player()), "there is no room to rise");
}

#[test]
fn stepping_stones_are_jumped_in_a_row() {
    let stones = Scene::top_view(
        "
        S-.-.
        -----
        ----.
        -----
        ----G",
    );
    let route = route(&stones, &player());
    assert!(route.arrives());
    assert_eq!(route.0.waypoints.iter().filter(|waypoint| waypoint.action == Action::Jump).count(), 4);
}

#[test]
fn small_and_wide_bodies_jump_too() {
    let scene = Scene::side_view("S.......G \n ####.####").deep(5);
    for radius in [0.1, 0.45, 0.7, 1.5] {
        assert!(arrives(&scene, &sized(radius, 1.8)));
    }
}

#[test]
fn a_trench_is_jumped_where_the_line_crosses_it() {
    let trench = Scene::top_view(
        "
        S...-....
        ....-....
        ....-....
        ....-...G",
    );
    let route = route(&trench, &player());
    assert!(route.arrives() && route.0.length < 8f64.hypot(3.0) * 1.02);
}

#[test]
fn a_costly_jump_is_walked_round() {
    let scene = Scene::top_view(
        "
        S.-.G
        ..-..
        .....",
    );
    assert!(route(&scene, &player()).uses(Action::Jump));
    assert!(!route(&scene, &costing(&[("jump", 10.0)])).uses(Action::Jump));
}

#[test]
fn a_jump_does_not_pass_through_lava() {
    assert!(!arrives(&Scene::side_view("S.%.G \n ##.##"), &player()));
}
