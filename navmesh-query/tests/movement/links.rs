//! Off-mesh links.

use navmesh_query::{Action, Scatter, Status, Trip};
use navmesh_world::{LinkSpec, Write};
use voxnav_fixtures::oracle::distance;
use voxnav_fixtures::{DEMO_TRIPS, Scene, Sketch, demo_world};

use crate::harness::*;

fn link(from: [f64; 3], to: [f64; 3], label: &str, bidirectional: bool) -> LinkSpec {
    let mut link = LinkSpec::new(from, to);
    link.label = Some(label.to_owned());
    link.bidirectional = bidirectional;
    link
}

fn islands() -> Scene {
    Scene::side_view(
        "
        ......B.G
        ......###
        .........
        S.A......
        ###......",
    )
}

fn ferry(bidirectional: bool) -> Scene {
    islands().link(link(islands().mark('A'), islands().mark('B'), "ferry", bidirectional))
}

#[test]
fn a_link_is_a_custom_stretch_with_its_label_and_its_straight_length() {
    let route = route(&ferry(true), &costing(&[("ferry", 2.0)]));
    assert_eq!(route.labels(), ["-", "ferry", "-"]);
    assert_eq!(route.0.waypoints[2].action, Action::Custom);
    assert_eq!((route.0.length, route.0.cost), (9.0, 14.0));
}

#[test]
fn a_link_leads_back_only_if_it_is_bidirectional() {
    assert!(returns(&ferry(true), &player()));
    assert!(arrives(&ferry(false), &player()) && !returns(&ferry(false), &player()));
}

#[test]
fn a_link_without_a_label_is_plain_and_a_forbidden_one_is_not_taken() {
    let plain = route(&islands().link(LinkSpec::new(islands().mark('A'), islands().mark('B'))), &player());
    assert!(plain.arrives() && plain.labels() == ["-"]);
    assert!(!arrives(&ferry(true), &costing(&[("ferry", NEVER)])));
}

#[test]
fn each_end_must_lie_near_a_standing_place_of_that_body() {
    let lifted = |by: f64| islands().link(LinkSpec::new([2.5, 1.0 + by, 0.5], islands().mark('B')));
    assert!(arrives(&lifted(0.55), &player()));
    assert!(!arrives(&lifted(0.65), &player()));
    assert!(arrives(&lifted(0.65), &sized(0.5, 1.8)));
}

#[test]
fn links_chain_across_any_distance_without_building_what_lies_between() {
    let mut sketch = Sketch::default();
    let island_xs = [0, 5_000, -20_000_000];
    for x in island_xs {
        sketch.fill([x, 0, 10], [x + 4, 0, 14], "stone");
    }
    let place = |island: usize, offset: f64| [f64::from(island_xs[island]) + offset, 1.0, 12.5];
    sketch.link(link(place(0, 4.5), place(1, 0.5), "warp", false));
    sketch.link(link(place(1, 4.5), place(2, 0.5), "warp", false));
    let harness = Harness::new(sketch.world());
    let trip = Trip::new(place(0, 0.5), place(2, 4.5));
    let route = Route(harness.path(&with(|o| o.max_tiles = 40), &trip));
    assert_eq!((route.0.status, route.labels()), (Status::Success, vec!["-", "warp", "-", "warp", "-"]));
}

#[test]
fn a_cheap_link_is_taken_although_it_starts_off_the_wrong_way() {
    for length in [30, 300] {
        let mut sketch = Sketch::default();
        sketch.fill([-10, 0, 0], [length + 10, 0, 4], "stone");
        let end = f64::from(length);
        sketch.link(link([-5.5, 1.0, 2.5], [end + 6.5, 1.0, 2.5], "teleporter", false));
        let harness = Harness::new(sketch.world());
        let trip = Trip::new([0.5, 1.0, 2.5], [end + 0.5, 1.0, 2.5]);
        assert!(!Route(harness.path(&player(), &trip)).uses(Action::Custom));
        assert_near(
            harness.path(&costing(&[("teleporter", 0.01)]), &trip).cost,
            12.0 + (end + 12.0) * 0.01,
            0.01,
        );
    }
}

#[test]
fn adding_and_removing_a_link_changes_the_next_answer() {
    let scene = islands();
    let mut harness = Harness::of(&scene);
    let trip = Trip::new(scene.mark('S'), scene.mark('G'));
    assert_eq!(harness.path(&player(), &trip).status, Status::Closest);
    harness.write(Write::new().link("ferry", LinkSpec::new(scene.mark('A'), scene.mark('B'))));
    assert_eq!(harness.path(&player(), &trip).status, Status::Success);
    harness.write(Write::new().delete_link("ferry"));
    assert_eq!(harness.path(&player(), &trip).status, Status::Closest);
}

/// A field with a wall across it at x = 150, and a gate at its far end.
fn walled_field() -> Sketch {
    let mut sketch = Sketch::default();
    sketch.fill([0, 0, 0], [299, 0, 127], "stone");
    sketch.fill([150, 1, 0], [150, 4, 125], "stone");
    sketch
}

#[test]
fn the_hierarchy_takes_a_link_from_a_recess_and_follows_it_when_it_moves() {
    let mut sketch = walled_field();
    sketch.fill([140, 1, 9], [141, 4, 11], "stone");
    sketch.fill([140, 1, 10], [140, 4, 10], "air");
    let mut harness = Harness::new(sketch.world());
    let trip = Trip::new([0.5, 1.0, 10.5], [299.5, 1.0, 10.5]);
    let round = harness.path(&player(), &trip).cost;
    for (from, to) in [([140.5, 1.0, 10.5], [155.5, 1.0, 10.5]), ([145.5, 1.0, 28.5], [158.5, 1.0, 20.5])] {
        harness.write(Write::new().link("hatch", link(from, to, "hatch", false)));
        let over = distance(trip.from, from) + distance(from, to) + distance(to, trip.to[0]);
        assert_near(harness.path(&player(), &trip).cost, over, 0.01);
        harness.write(Write::new().link("hatch", link(to, from, "hatch", false)));
        assert_near(harness.path(&player(), &trip).cost, round, 0.01);
    }
}

#[test]
fn a_link_that_is_of_no_use_does_not_make_the_hierarchy_search_more() {
    let mut sketch = walled_field();
    for (x, z) in (0..75).flat_map(|x| (0..31).map(move |z| (4 * x + z % 2, 4 * z + 1))) {
        sketch.fill([x, 1, z], [x, 3, z], "stone");
    }
    let mut harness = Harness::new(sketch.world());
    let trip = Trip::new([2.5, 1.0, 10.5], [298.5, 1.0, 10.5]);
    let steps = |harness: &Harness| {
        harness.ask(&player(), |finder| finder.compute(&trip).map(|_| finder.steps_taken()).unwrap())
    };
    let without = steps(&harness);
    harness.write(Write::new().link("idle", LinkSpec::new([3.5, 1.0, 3.5], [7.5, 1.0, 3.5])));
    assert!(steps(&harness) < without + without / 10, "{} against {without}", steps(&harness));
}

#[test]
fn a_trip_among_many_links_costs_what_its_best_chain_of_walks_and_links_does() {
    const LINKS: usize = 6;
    let bare = Harness::new(demo_world());
    let spot = |seed| {
        bare.ask(&player(), |finder| finder.random_point(&Scatter::new(DEMO_TRIPS[0].from, 200.0, seed)))
    };
    let spots: Vec<[f64; 3]> = (0..2 * LINKS as u64 + 8).map(|seed| spot(seed).unwrap().unwrap()).collect();
    let walk = |from, to| {
        Some(bare.compute(&player(), &Trip::new(from, to))).filter(|path| path.status == Status::Success)
    };
    let walks: Vec<Vec<f64>> = spots
        .iter()
        .map(|&from| spots.iter().map(|&to| walk(from, to).map_or(NEVER, |path| path.cost)).collect())
        .collect();

    for multiplier in [0.01, 0.4, 1.0] {
        let mut harness = Harness::new(demo_world());
        let mut best = walks.clone();
        let options = costing(&[("line", multiplier)]);
        for (from, to) in (0..LINKS).map(|index| (2 * index, 2 * index + 1)) {
            let both_ways = from % 4 == 0;
            let cost = multiplier * distance(spots[from], spots[to]);
            harness
                .write(Write::new().link(from.to_string(), link(spots[from], spots[to], "line", both_ways)));
            best[from][to] = best[from][to].min(cost);
            best[to][from] = best[to][from].min(if both_ways { cost } else { NEVER });
        }
        let pairs = || (0..spots.len()).flat_map(|from| (0..spots.len()).map(move |to| (from, to)));
        // Floyd-Warshall, through the links' ends.
        for (via, (from, to)) in (0..2 * LINKS).flat_map(|via| pairs().map(move |pair| (via, pair))) {
            best[from][to] = best[from][to].min(best[from][via] + best[via][to]);
        }
        let trips =
            pairs().filter(|&(from, to)| from.min(to) >= 2 * LINKS && from != to && best[from][to] < NEVER);
        let excess: Vec<f64> = trips
            .map(|(from, to)| {
                harness.path(&options, &Trip::new(spots[from], spots[to])).cost / best[from][to] - 1.0
            })
            .collect();
        assert!(excess.len() > 30 && excess.iter().all(|&over| over < 0.1), "{multiplier}: {excess:.3?}");
        assert!(excess.iter().sum::<f64>() < 0.02 * excess.len() as f64, "{multiplier}: {excess:.3?}");
    }
}

#[test]
fn a_links_own_cost_replaces_its_length_and_its_label_multiplies_that() {
    let mut toll = link(islands().mark('A'), islands().mark('B'), "toll", true);
    toll.cost = Some(20.0);
    let scene = islands().link(toll);
    for (options, cost) in
        [(player(), 24.0), (costing(&[("toll", 0.5)]), 14.0), (with(|o| o.smooth = true), 24.0)]
    {
        let path = Harness::of(&scene).compute(&options, &Trip::new(scene.mark('S'), scene.mark('G')));
        assert_near(path.cost, cost, 1e-6);
        assert_near(path.length, 9.0, 1e-6);
    }
}

#[test]
fn a_cheap_link_is_taken_although_it_starts_the_wrong_way_and_a_costly_one_is_not() {
    let trip = Trip::new([0.5, 1.0, 0.5], [199.5, 1.0, 0.5]);
    for (price, cost) in [(0.0, 13.0), (5.0, 18.0), (500.0, 199.0)] {
        let mut portal = LinkSpec::new([-8.5, 1.0, 0.5], [195.5, 1.0, 0.5]);
        portal.cost = Some(price);
        let harness = built(Write::new().fill([-10, 0, 0], [199, 0, 3], "stone").link("portal", portal));
        let terrain = with(|o| o.terrain = Some(navmesh_query::Terrain::default()));
        for options in [player(), with(|o| o.mode = navmesh_query::Mode::Swim), terrain] {
            assert_near(harness.compute(&options, &trip).cost, cost, 0.05);
        }
    }
}
