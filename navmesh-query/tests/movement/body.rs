//! The body's size, its clearance, and the options that describe it.

use navmesh_query::{Limits, Navigator, Options, QueryError, Status, Trip};
use navmesh_world::Write;
use voxnav_fixtures::Scene;

use crate::harness::*;

fn doorway(symbol: char) -> Scene {
    Scene::top_view(&format!("...#... \n .S.{symbol}.G. \n ...#..."))
}

#[test]
fn touching_a_ceiling_is_not_colliding() {
    let tunnel = Scene::side_view(
        "
        ..###..
        .......
        S.....G
        #######",
    );
    let fits = |height| arrives(&tunnel, &sized(0.3, height));
    assert_eq!([1.91, 2.0, 2.0009, 2.002, 2.04].map(fits), [true, true, true, false, false]);
}

#[test]
fn sizes_are_rounded_against_the_body() {
    let body = |radius: f64, height: f64, jump_height: f64, max_drop: f64| {
        let options = with(|o| {
            o.radius = radius;
            o.height = height;
            o.jump_height = jump_height;
            o.max_drop = max_drop;
        });
        let body = options.body().unwrap();
        [body.radius, body.height, body.step, body.drop].map(|size| f64::from(size) / 160.0)
    };
    assert_eq!(body(0.302, 1.81, 1.248, 4.99), [0.35, 1.9, 1.2, 4.0]);
    assert_eq!(body(0.3f32.into(), 2.9f32.into(), 1.15f32.into(), 4.9995), [0.3, 2.9, 1.15, 5.0]);
    assert_eq!(body(0.0999, 16.0005, 0.5999, 16.0005), [0.1, 16.0, 0.6, 16.0]);
}

#[test]
fn a_top_slab_leaves_half_a_block_of_headroom() {
    let tunnel = Scene::side_view(
        "
        ..#..
        ..^..
        S...G
        #####",
    );
    assert_eq!([1.5, 1.6].map(|height| arrives(&tunnel, &sized(0.3, height))), [true, false]);
}

#[test]
fn an_opening_with_an_eighth_to_spare_is_passable() {
    assert!(arrives(&doorway('.'), &sized(0.4, 1.8)));
    assert!(!arrives(&doorway('.'), &sized(0.55, 1.8)));
}

#[test]
fn an_open_door_takes_a_player_but_no_wider_body() {
    assert_eq!([0.3, 0.45].map(|radius| arrives(&doorway('o'), &sized(radius, 1.8))), [true, false]);
}

#[test]
fn the_radius_is_taken_to_the_nearest_twentieth() {
    assert!(arrives(&doorway('o'), &sized(0.32, 1.8)));
    assert!(!arrives(&doorway('o'), &sized(0.43, 1.8)));
}

#[test]
fn a_corner_is_rounded_at_the_whole_radius() {
    let scene = Scene::top_view(
        "
        .......
        .......
        .......
        ####...
        .......
        .......",
    );
    for radius in [0.1, 0.3, 0.7, 1.0] {
        let route = route_between(&scene, &sized(radius, 1.8), [0.5, 1.0, 0.5], [0.5, 1.0, 5.5]);
        let shortest =
            (3.5 + radius).hypot(2.5 - radius) + 1.0 + 2.0 * radius + (3.5 + radius).hypot(1.5 - radius);
        assert_near(route.0.length, shortest, 0.1);
    }
}

#[test]
fn a_wide_body_takes_the_wide_gate() {
    let scene = Scene::top_view(
        "
        ....#....
        .S.....G.
        ....#....
        .........
        .........
        ....#....",
    );
    assert_near(route(&scene, &player()).0.length, 6.0, 1e-9);
    assert!(route(&scene, &sized(0.7, 1.8)).places().iter().any(|place| place[2] >= 3.7 - 1e-6));
    assert!(!arrives(&scene, &sized(1.05, 1.8)));
}

#[test]
fn any_body_crosses_a_bridge_one_block_wide() {
    let bridge = Scene::top_view(
        "
        ...-----...
        .S.......G.
        ...-----...",
    );
    for radius in [0.1, 0.3, 1.0, 4.0] {
        assert!(arrives(&bridge, &sized(radius, 1.8)));
    }
}

#[test]
fn the_body_never_travels_hanging_by_its_rim() {
    let ledge = Scene::top_view(
        "
        ..####..
        S.----.G",
    );
    assert!(!arrives(&ledge, &player()));
    let pit = Scene::top_view("S..--..G");
    assert!(!arrives(&pit, &sized(1.5, 1.8)), "the rims would reach across");
}

#[test]
fn a_wide_body_climbs_a_slope_of_one_in_one() {
    let slope = Scene::side_view(
        "
        .........G.
        .......####
        ......#####
        .....######
        S...#######
        ###########",
    );
    for radius in [0.7, 1.5, 2.5] {
        assert!(arrives(&slope, &sized(radius, 2.0)) && returns(&slope, &sized(radius, 2.0)));
    }
}

#[test]
fn the_tallest_body_needs_all_its_height() {
    let gate = Scene::side_view(&format!("..#..\n{}S...G\n#####", ".....\n".repeat(15)));
    assert!(arrives(&gate, &sized(0.3, 16.0)));
    let lower = Scene::side_view(&format!("..#..\n{}S...G\n#####", ".....\n".repeat(14)));
    assert_eq!(route(&lower, &sized(0.3, 16.0)).0.status, Status::Closest);
}

#[test]
fn an_option_out_of_range_is_refused_by_name() {
    let world = Scene::top_view("S.G").world();
    type Setter = fn(&mut Options, f64);
    let cases: [(&str, Setter, [f64; 2]); 7] = [
        ("radius", |o, v| o.radius = v, [0.05, 4.1]),
        ("height", |o, v| o.height = v, [0.1, 16.1]),
        ("jumpHeight", |o, v| o.jump_height = v, [0.5, 4.1]),
        ("stepHeight", |o, v| o.step_height = v, [-0.1, 2.1]),
        ("maxDrop", |o, v| o.max_drop = v, [0.5, 17.0]),
        ("spacing", |o, v| o.spacing = v, [-1.0, 0.05]),
        ("maxTiles", |o, v| o.max_tiles = v as u32, [0.0, 4097.0]),
    ];
    for (name, set, [low, high]) in cases {
        for value in [low, high, f64::NAN] {
            let navigator = Navigator::new(CACHE_BYTES);
            let refusal = navigator.pathfinder(&world, &with(|o| set(o, value)), Limits::default()).err();
            let is_named =
                matches!(&refusal, Some(QueryError::Invalid { field, .. }) if field.ends_with(name));
            assert!(is_named, "{name} = {value} gives {refusal:?}");
        }
    }
}

#[test]
fn a_body_that_is_whole_blocks_wide_reaches_every_place_on_its_overhang() {
    // The campfire carries the body over the pit. The other blocks only cut the floor there into small cells.
    let harness = built(
        Write::new()
            .fill([-3, 36, 6], [-3, 39, 6], "stone")
            .fill([-2, 36, 7], [-1, 37, 7], "stone")
            .set([-2, 40, 6], "campfire[lit=false]")
            .set([0, 40, 0], "cauldron")
            .set([2, 37, 7], "hopper")
            .set([-6, 37, 7], "lantern")
            .set([-1, 38, 6], "lantern"),
    );
    let options = with(|options| (options.radius, options.height, options.can_jump) = (1.0, 2.0, false));
    for cell in 0..256 {
        let [x, z] = [cell % 16, cell / 16].map(|sixteenths| (f64::from(sixteenths) + 0.5) / 16.0);
        let trip = Trip::new([-2.5, 40.4375, 6.5], [x - 1.0, 40.4375, z + 7.0]);
        assert_eq!(harness.path(&options, &trip).status, Status::Success, "{trip:?}");
    }
}
