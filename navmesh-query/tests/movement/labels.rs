//! Labels, which are Detour's area types by name: where each applies.

use voxnav_fixtures::Scene;

use crate::harness::*;

/// A corridor with one block in the way.
fn through(block: &str) -> Scene {
    Scene::side_view("S..b..G \n #######").with('b', block)
}

/// A corridor with one block in its floor.
fn over(block: &str) -> Scene {
    Scene::side_view("S.....G \n ###b###").with('b', block)
}

fn without_jumps(costs: &[(&str, f64)]) -> navmesh_query::Options {
    let mut options = costing(costs);
    options.costs.insert("jump".to_owned(), NEVER);
    options
}

#[test]
fn water_is_where_the_position_is_in_a_block_that_holds_it() {
    for block in ["water", "kelp", "seagrass", "bubble_column", "stone_slab[waterlogged=true]"] {
        let route = route(&through(block), &player());
        assert_eq!(route.labels(), ["-", "water", "-"], "{block}");
        assert_near(route.under("water"), 1.0, EDGE_TOLERANCE);
    }
}

#[test]
fn water_is_walked_along_the_bottom() {
    let pond = Scene::side_view(
        "
        S.......G
        ##~~~~~##
        ###~~~###
        #########",
    );
    let route = route(&pond, &with(|o| o.spacing = 0.5));
    assert!(route.arrives() && route.places().iter().any(|place| place[1] == 1.0));
}

#[test]
fn water_overhead_labels_nothing() {
    assert_eq!(route(&Scene::side_view("..~.. \n S...G \n #####"), &player()).labels(), ["-"]);
}

#[test]
fn lava_is_where_the_body_overlaps_it_and_is_forbidden_until_it_has_a_cost() {
    let at_head_height = Scene::side_view("...%... \n S.....G \n #######");
    for scene in [through("lava"), at_head_height.clone()] {
        assert!(!arrives(&scene, &player()));
        let route = route(&scene, &costing(&[("lava", 5.0)]));
        assert_near(route.under("lava"), 1.6, EDGE_TOLERANCE);
        assert_near(route.0.cost, 4.4 + 1.6 * 5.0, 4.0 * EDGE_TOLERANCE);
    }
    assert!(arrives(&at_head_height, &sized(0.3, 1.0)));
}

#[test]
fn no_fall_passes_through_lava() {
    let scene = Scene::side_view(
        "
        S....
        ##%%%
        ##...
        ##..G
        #####",
    );
    assert!(!arrives(&scene, &player()));
}

#[test]
fn a_hazard_that_the_body_overlaps_costs_eight() {
    for block in ["fire", "soul_fire", "sweet_berry_bush", "wither_rose", "cobweb", "powder_snow"] {
        let route = route(&through(block), &player());
        assert_eq!(route.labels(), ["-", "hazard", "-"], "{block}");
        assert_near(route.0.cost, 4.4 + 1.6 * 8.0, 7.0 * EDGE_TOLERANCE);
    }
}

#[test]
fn a_cactus_is_a_hazard_in_its_whole_cell() {
    let scene = Scene::top_view("S.... \n ..c.. \n ....G").with('c', "cactus");
    let route = route(&scene, &player());
    assert_eq!(route.labels(), ["-"]);
    assert!(route.places().len() > 2);
}

#[test]
fn standing_on_magma_or_a_lit_campfire_is_a_hazard() {
    for (scene, burns) in [
        (over("magma_block"), true),
        (through("campfire[lit=true]"), true),
        (through("campfire[lit=false]"), false),
    ] {
        assert_eq!(route(&scene, &without_jumps(&[])).under("hazard") >= 1.0 - 1e-6, burns);
        assert_eq!(arrives(&scene, &without_jumps(&[("hazard", NEVER)])), !burns);
    }
}

#[test]
fn a_floor_is_labelled_by_name_only_when_the_costs_name_it() {
    assert_eq!(route(&over("gravel"), &player()).labels(), ["-"]);
    for key in ["gravel", "minecraft:gravel"] {
        let route = route(&over("gravel"), &without_jumps(&[(key, 3.0)]));
        assert_eq!(route.labels(), ["-", "gravel", "-"]);
        assert_near(route.0.cost, 8.0, 2.0 * EDGE_TOLERANCE);
    }
}

#[test]
fn a_block_outside_minecraft_is_labelled_by_its_full_id() {
    let scene = Scene::side_view("S.....G \n #######");
    let mut harness = Harness::of(&scene);
    harness.write(navmesh_world::Write::new().set([3, 0, 0], "mymod:tar"));
    let trip = navmesh_query::Trip::new(scene.mark('S'), scene.mark('G'));
    assert_eq!(
        Route(harness.path(&without_jumps(&[("mymod:tar", 2.0)]), &trip)).labels(),
        ["-", "mymod:tar", "-"]
    );
}

#[test]
fn shut_doors_and_gates_open_only_for_a_body_that_opens_them() {
    let opener = with(|o| o.can_open_doors = true);
    let door = Scene::top_view("..#.. \n S.d.G \n ..#..");
    let gate = Scene::top_view("..#.. \n S.g.G \n ..#..").with('g', "oak_fence_gate[facing=east]");
    for scene in [&door, &gate] {
        assert!(!arrives(scene, &player()));
        assert_eq!(route(scene, &opener).labels(), ["-", "door", "-"]);
    }
    assert!(!arrives(&door.clone().with('d', "iron_door[facing=east]"), &opener));
    assert_eq!(route(&door.clone().with('d', "oak_door[facing=east,open=true]"), &opener).labels(), ["-"]);
    let mut barred = costing(&[("door", NEVER)]);
    barred.can_open_doors = true;
    assert!(!arrives(&door, &barred));
}

#[test]
fn the_costliest_label_comes_first_and_ties_have_a_fixed_order() {
    let ford = Scene::side_view("S~G \n #b#").with('b', "gravel");
    let middle = |costs: &[(&str, f64)]| {
        let route = route(&ford, &without_jumps(costs));
        let both = route.0.waypoints.iter().find(|waypoint| waypoint.labels.len() == 2).expect("two labels");
        (both.labels.join(" "), (route.0.cost * 10.0).round() / 10.0)
    };
    assert_eq!(middle(&[("gravel", 3.0), ("water", 2.0)]), ("gravel water".to_owned(), 4.0));
    assert_eq!(middle(&[("gravel", 2.0), ("water", 2.0)]), ("water gravel".to_owned(), 3.0));
    assert_eq!(middle(&[("gravel", 0.5)]), ("water gravel".to_owned(), 2.0));
}

#[test]
fn there_is_no_limit_of_fifty_eight_labels() {
    let colours = [
        "white",
        "orange",
        "magenta",
        "light_blue",
        "yellow",
        "lime",
        "pink",
        "gray",
        "light_gray",
        "cyan",
        "purple",
        "blue",
        "brown",
        "green",
        "red",
        "black",
    ];
    let kinds = ["wool", "concrete", "terracotta", "stained_glass", "glazed_terracotta"];
    let names: Vec<_> =
        kinds.iter().flat_map(|kind| colours.map(|colour| format!("{colour}_{kind}"))).collect();
    // The floor winds to and fro inside one tile.
    let mut sketch = voxnav_fixtures::Sketch::default();
    sketch.fill([0, 0, 0], [29, 0, 6], "stone");
    sketch.fill([0, 1, 1], [28, 3, 2], "stone");
    sketch.fill([1, 1, 4], [29, 3, 5], "stone");
    for (index, name) in (0..).zip(&names) {
        sketch.set([1 + index % 28, 0, index / 28 * 3], name);
    }
    let costs: Vec<_> = names.iter().map(|name| (name.as_str(), 2.0)).collect();
    let trip = navmesh_query::Trip::new([0.5, 1.0, 0.5], [29.5, 1.0, 6.5]);
    let route = Route(Harness::new(sketch.world()).path(&without_jumps(&costs), &trip));
    assert_eq!(route.labels().into_iter().filter(|&label| label != "-").count(), 80);
}
