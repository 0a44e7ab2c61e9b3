//! Costs by label, and choosing the cheapest path.

use navmesh_query::{Limits, Navigator, QueryError, Trip};
use navmesh_world::LinkSpec;
use voxnav_fixtures::{Scene, Sketch};

use crate::harness::*;

fn pond() -> Scene {
    Scene::top_view(
        "
        .........
        ...~~~...
        ...~~~...
        S..~~~..G
        ...~~~...
        ...~~~...
        ...~~~...",
    )
}

#[test]
fn a_cost_multiplies_the_distance_under_its_label() {
    let route = route(&pond(), &costing(&[("water", 1.25)]));
    assert_near(route.0.length, 8.0, 1e-6);
    assert_near(route.0.cost, 8.75, EDGE_TOLERANCE);
}

#[test]
fn costly_ground_is_walked_round_once_that_is_cheaper() {
    for cost in [4.0, 1e9, NEVER] {
        let route = route(&pond(), &costing(&[("water", cost)]));
        assert_eq!(route.labels(), ["-"]);
        assert_near(route.0.cost, 3.0 + 2.0 * 2.5f64.hypot(2.5), 0.1);
    }
}

#[test]
fn forbidden_ground_is_never_crossed_and_costly_ground_is_when_it_must_be() {
    let moat = Scene::top_view("S..~~..G");
    let crosses = |cost| arrives(&moat, &costing(&[("water", cost)]));
    assert_eq!([1e8, 1e9, NEVER].map(crosses), [true, false, false]);
}

#[test]
fn costly_ground_is_crossed_at_the_angle_that_costs_least() {
    let rows = |middle: &str| format!("{middle}\n").repeat(10);
    let river = Scene::top_view(&format!("S...~~~~....\n{}....~~~~...G", rows("....~~~~....")));
    let cost_with = |drift: f64| 4.0 * 4f64.hypot(drift) + 7f64.hypot(11.0 - drift);
    let cheapest = (0..1100).map(|step| cost_with(f64::from(step) / 100.0)).fold(NEVER, f64::min);
    assert!(route(&river, &costing(&[("water", 4.0)])).0.cost <= cheapest * 1.1);
}

#[test]
fn a_cost_below_a_hundredth_counts_as_a_hundredth() {
    for cost in [0.0, 0.001] {
        assert_near(
            route(&Scene::top_view("S~~~~G"), &costing(&[("water", cost)])).0.cost,
            1.04,
            EDGE_TOLERANCE,
        );
    }
}

#[test]
fn a_cheap_road_is_taken_although_it_starts_off_the_wrong_way() {
    for length in [24, 200] {
        let mut sketch = Sketch::default();
        sketch.fill([-8, 0, -8], [length + 8, 0, 8], "grass_block");
        sketch.fill([-3, 0, -7], [length + 3, 0, -7], "gravel");
        sketch.fill([-3, 0, -7], [-3, 0, 0], "gravel");
        sketch.fill([length + 3, 0, -7], [length + 3, 0, 0], "gravel");
        let trip = Trip::new([-1.5, 1.0, 0.5], [f64::from(length) + 2.5, 1.0, 0.5]);
        let path = Harness::new(sketch.world()).path(&costing(&[("gravel", 0.2)]), &trip);
        let by_road = 1.0 + 0.2 * (13.0 + f64::from(length + 5));
        assert!(path.cost <= by_road * 1.1, "{}", listing(&path));
    }
}

#[test]
fn a_start_in_forbidden_ground_walks_out_by_the_shortest_path() {
    let scene = Scene::top_view(
        "
        .........
        .~~~~~~..
        .~~~~~~..
        .~~~~~~.G
        .~~~~~~..
        .~~~~~~..
        .~~~~~~..",
    );
    let trip = Trip::new([2.5, 1.0, 4.5], scene.mark('G'));
    let route = Route(Harness::of(&scene).compute(&costing(&[("water", NEVER)]), &trip));
    assert!(route.arrives() && route.0.cost.is_finite(), "{}", listing(&route.0));
    assert_eq!(route.labels(), ["water", "-"]);
    assert_near(route.under("water"), 1.5, 0.1);
}

#[test]
fn a_target_in_forbidden_ground_is_not_reached() {
    let scene = Scene::top_view("S..~~~~~");
    let route = route_between(&scene, &costing(&[("water", NEVER)]), scene.mark('S'), [6.5, 1.0, 0.5]);
    assert!(!route.arrives());
    assert_at(route.end(), [3.0, 1.0, 0.5], 0.1);
}

#[test]
fn a_cost_that_is_not_a_number_is_refused() {
    let navigator = Navigator::new(CACHE_BYTES);
    let world = pond().world();
    let refusal = navigator.pathfinder(&world, &costing(&[("water", f64::NAN)]), Limits::default()).err();
    assert!(matches!(refusal, Some(QueryError::Invalid { .. })), "{refusal:?}");
}

/// Mud bricks from x = 0 on, and grass before it. `shift` moves all of it on z.
fn marsh(shift: i32) -> Sketch {
    let mut sketch = Sketch::default();
    sketch.fill([-40, 0, shift - 40], [-1, 0, shift + 40], "grass_block");
    sketch.fill([0, 0, shift - 40], [70, 0, shift + 40], "mud_bricks");
    sketch
}

#[test]
fn a_place_in_costly_ground_is_reached_by_the_causeway_or_link_that_ends_nearest() {
    // With a shift of 28, the causeway ends on the border between two tiles.
    for (shift, is_link) in [(0, false), (28, false), (0, true), (28, true)] {
        let mut sketch = marsh(shift);
        let z = f64::from(shift);
        if is_link {
            sketch.link(LinkSpec::new([-0.5, 1.0, z + 20.5], [24.5, 1.0, z + 4.5]));
        } else {
            sketch.fill([0, 0, shift + 20], [24, 0, shift + 20], "grass_block");
            sketch.fill([24, 0, shift + 4], [24, 0, shift + 20], "grass_block");
        }
        let trip = Trip::new([-0.5, 1.0, z + 0.5], [24.5, 1.0, z + 0.5]);
        let path = Harness::new(sketch.world()).path(&costing(&[("mud_bricks", 4.0)]), &trip);
        assert_near(path.cost, if is_link { 65.7 } else { 73.6 }, 1.0);
    }
}

#[test]
fn the_heuristic_keeps_a_search_into_costly_ground_from_flooding_the_land_behind_it() {
    let mut sketch = marsh(0);
    for (x, z) in (1..13).flat_map(|x| (-13..13).map(move |z| (-3 * x, 3 * z + x % 3))) {
        sketch.fill([x, 1, z], [x, 3, z], "stone");
    }
    let harness = Harness::new(sketch.world());
    let options = costing(&[("mud_bricks", 4.0)]);
    let steps = |within: Option<f64>| {
        let mut trip = Trip::new([-12.5, 1.0, 0.5], [20.5, 1.0, 4.5]);
        trip.within = within;
        harness.ask(&options, |finder| finder.compute(&trip).map(|_| finder.steps_taken()).unwrap())
    };
    // The heuristic is not sharpened for a ball.
    let [sharpened, plain] = [None, Some(0.1)].map(steps);
    assert!(2 * sharpened < plain, "{sharpened} against {plain}");
}
