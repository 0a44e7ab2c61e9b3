//! Wall climbers.

use navmesh_query::{Action, Cause, Options, Status, Trip};
use navmesh_world::{MissingChunks, Part, SectionData, World, Write};
use voxnav_fixtures::Scene;

use crate::harness::*;

fn climber(radius: f64, height: f64) -> Options {
    with(|o| (o.radius, o.height, o.can_climb_walls) = (radius, height, true))
}

fn spider() -> Options {
    climber(0.7, 0.9)
}

fn cliff() -> Scene {
    Scene::side_view(
        "
        .....G.
        ....###
        ....###
        ....###
        ....###
        .S..###
        #######",
    )
}

#[test]
fn a_wall_is_climbed_both_ways() {
    for options in [spider(), climber(0.3, 1.8), climber(0.1, 0.2), climber(1.3, 3.0)] {
        let route = route(&cliff(), &options);
        assert!(route.arrives() && route.uses(Action::Climb) && returns(&cliff(), &options));
    }
    assert!(!arrives(&cliff(), &sized(0.7, 0.9)));
    assert!(!arrives(&cliff(), &with(|o| (o.can_climb_walls, o.can_climb) = (true, false))));
}

#[test]
fn an_overhang_stops_it() {
    let scene = Scene::side_view(
        "
        .....G.
        ..#####
        ....###
        ....###
        ....###
        .S..###
        #######",
    );
    assert!(!arrives(&scene, &spider()));
    assert_eq!(blocked_by(&cliff(), &spider(), [3, 4, 0], "stone"), Some(Action::Climb));
}

#[test]
fn a_hole_in_the_wall_blocks_the_climb_if_the_body_fits_into_it() {
    assert_eq!(blocked_by(&cliff(), &climber(0.3, 0.5), [4, 3, 0], "air"), Some(Action::Climb));
    assert_eq!(blocked_by(&cliff(), &climber(0.3, 1.8), [4, 3, 0], "air"), None);
}

#[test]
fn panes_and_upright_parts_are_walls() {
    let panes = Scene::side_view(
        "
        ..|..
        ..|..
        ..|..
        S.|.G
        #####",
    );
    assert!(arrives(&panes, &climber(0.3, 0.9)) && !arrives(&panes, &sized(0.3, 0.9)));
    let part = panes.with('|', "air").part(Part::new([2.513, 3.0, 0.5], [0.77, 4.0, 5.0]));
    assert!(arrives(&part, &climber(0.3, 0.9)) && !arrives(&part, &sized(0.3, 0.9)));
}

#[test]
fn a_tower_is_climbed_through_many_layers_and_left_at_a_balcony() {
    let ground = Write::new().fill([10, -1, 10], [22, -1, 22], "stone");
    let harness =
        built(ground.fill([16, 0, 14], [18, 119, 18], "stone").fill([14, 60, 18], [15, 60, 18], "stone"));
    for to in [[17.5, 120.0, 16.5], [14.5, 61.0, 18.5]] {
        for trip in [Trip::new([11.5, 0.0, 16.5], to), Trip::new(to, [11.5, 0.0, 16.5])] {
            let path = harness.path(&spider(), &trip);
            assert!(path.status == Status::Success && path.length < to[1] + 8.0, "{}", listing(&path));
        }
    }
}

#[test]
fn a_shaft_that_is_only_just_wide_enough_is_climbed() {
    for (width, radius) in [(1, 0.4), (2, 0.7), (2, 0.9), (3, 1.3)] {
        let harness = built(Write::new().fill([0, -1, 0], [8, 9, 8], "stone").fill(
            [3, 0, 3],
            [2 + width, 9, 2 + width],
            "air",
        ));
        let middle = 3.0 + f64::from(width) / 2.0;
        let path = harness.path(&climber(radius, 0.9), &Trip::new([middle, 0.0, middle], [0.5, 10.0, 0.5]));
        assert_eq!(path.status, Status::Success, "{width}, {radius}");
    }
}

#[test]
fn an_unsent_chunk_is_no_wall() {
    let chunk = Write::new().chunk(0, 0, vec![SectionData::uniform(-1, "stone")], None).fill(
        [13, 9, 3],
        [14, 9, 5],
        "stone",
    );
    let harness = Harness::new(World::new(MissingChunks::Unknown).apply(&chunk).unwrap().0);
    let path = harness.path(&climber(0.3, 0.9), &Trip::new([8.5, 0.0, 4.5], [14.5, 10.0, 4.5]));
    assert_eq!(path.status, Status::Closest);
}

#[test]
fn explain_offers_it_when_nothing_else_helps() {
    let why = explained(&cliff(), &player(), Cause::HighStep, "step 5 is higher than jumpHeight 1.2");
    assert_eq!(why.remedy, Some(climber(0.3, 1.8)));
}
