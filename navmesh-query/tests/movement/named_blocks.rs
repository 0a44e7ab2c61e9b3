//! Costs on more than floors: blocks that the body passes through, patterns, rims and `submerged`.

use navmesh_query::{Mode, Options, Status, Trip};
use navmesh_world::{Modifier, Part, Write};

use crate::harness::*;

fn yard() -> Write {
    Write::new().fill([-4, -4, -8], [16, -1, 12], "stone")
}

fn across() -> Trip {
    Trip::new([0.5, 0.0, 0.5], [12.5, 0.0, 0.5])
}

#[test]
fn a_block_without_boxes_labels_the_body_that_overlaps_it() {
    let field = built(yard().fill([4, 0, -8], [6, 0, 2], "wheat"));
    assert_near(
        Route(field.path(&costing(&[("wheat", 1.01)]), &across())).under("wheat"),
        3.6,
        EDGE_TOLERANCE,
    );
    let spared = field.path(&costing(&[("wheat", NEVER)]), &across());
    assert_near(spared.waypoints[1].position[2], 3.3, EDGE_TOLERANCE);

    let trampled = field.path(&player(), &across());
    let blocked =
        field.ask(&costing(&[("wheat", NEVER)]), |finder| finder.check_occlusion(&trampled.waypoints, 0));
    assert_eq!(blocked, Ok(Some(1)));
}

#[test]
fn so_does_one_in_the_next_tile_or_one_that_is_planted_later() {
    let mut field = built(yard());
    let options = costing(&[("wheat", NEVER)]);
    let beside = Trip::new([0.5, 0.0, 0.1], [12.5, 0.0, 0.1]);
    assert_eq!(field.path(&options, &beside).waypoints.len(), 2);
    field.write(Write::new().set([6, 0, -1], "wheat"));
    assert!(field.path(&options, &beside).waypoints.len() > 2);
}

#[test]
fn so_does_one_that_the_head_only_meets_in_a_step() {
    let terrace = yard().fill([6, 0, -8], [16, 0, 12], "stone").fill([5, 2, -8], [5, 2, 12], "nether_portal");
    let trip = Trip::new([0.5, 0.0, 0.5], [12.5, 1.0, 0.5]);
    assert_eq!(built(terrace).path(&costing(&[("nether_portal", NEVER)]), &trip).status, Status::Closest);
}

#[test]
fn a_flyer_keeps_out_of_a_forbidden_portal() {
    let world = built(yard().fill([6, 0, -1], [6, 5, 2], "nether_portal"));
    let flying = |cost: f64| {
        let mut options = costing(&[("nether_portal", cost)]);
        options.mode = Mode::Fly;
        options
    };
    let trip = Trip::new([0.5, 1.0, 0.5], [12.5, 1.0, 0.5]);
    let through = world.compute(&flying(1.001), &trip);
    assert_near(Route(through.clone()).under("nether_portal"), 1.6, EDGE_TOLERANCE);
    assert!(world.compute(&flying(NEVER), &trip).length > 12.4);
    assert_eq!(
        world.ask(&flying(NEVER), |finder| finder.check_occlusion(&through.waypoints[..2], 0)),
        Ok(None)
    );
    let line = [through.waypoints[0].clone(), through.waypoints[3].clone()];
    assert_eq!(world.ask(&flying(NEVER), |finder| finder.check_occlusion(&line, 0)), Ok(Some(1)));
}

#[test]
fn a_name_wins_over_a_pattern_and_among_patterns_the_most_costly() {
    let strips = ["birch_leaves", "oak_leaves", "oak_planks"].into_iter().zip([2, 4, 6]);
    let world =
        built(strips.fold(yard(), |write, (block, x)| write.fill([x, -1, -8], [x + 1, -1, 12], block)));
    let check = |costs: &[(&str, f64)], labels: &[&str], cost: f64| {
        let route = Route(world.compute(&costing(costs), &across()));
        assert_eq!(route.labels(), labels);
        assert_near(route.0.cost, cost, 0.05);
    };
    check(&[("minecraft:*_leaves", 2.0)], &["-", "*_leaves", "-"], 16.0);
    check(&[("*_leaves", 2.0), ("oak_*", 3.0)], &["-", "*_leaves", "oak_*", "-"], 22.0);
    check(&[("*_leaves", 3.0), ("oak_leaves", 2.0)], &["-", "*_leaves", "oak_leaves", "-"], 18.0);
    assert_eq!(world.compute(&costing(&[("*_leaves", NEVER)]), &across()).status, Status::Closest);
}

#[test]
fn patterns_that_would_take_long_are_refused() {
    let refusal = |options: Options| options.validate().unwrap_err().to_string();
    assert!(refusal(costing(&[(&"*a".repeat(9), 2.0)])).contains("from 0 to 8"));
    let many = with(|o| o.costs = (0..65).map(|index| (format!("*{index}"), 2.0)).collect());
    assert!(refusal(many).contains("from 0 to 64"));
}

#[test]
fn on_a_rim_the_name_is_that_of_the_block_underfoot() {
    for (block, width) in [("cobblestone", 2.6), ("chest", 2.475)] {
        let world = built(yard().fill([5, 0, -8], [6, 0, 12], block));
        assert_near(Route(world.path(&costing(&[(block, 1.001)]), &across())).under(block), width, 0.02);
    }
}

#[test]
fn submerged_is_where_the_top_of_the_body_is_in_water() {
    let mut river = built(yard().fill([3, -1, -8], [9, -1, 12], "water"));
    assert_eq!(river.path(&costing(&[("submerged", NEVER)]), &across()).status, Status::Success);
    river.write(Write::new().fill([5, -2, -8], [7, -2, 12], "water"));
    assert_eq!(river.path(&costing(&[("submerged", NEVER)]), &across()).status, Status::Closest);
    let path = river.path(&costing(&[("submerged", 2.0)]), &across());
    assert_near(Route(path).under("submerged"), 2.4, 0.02);

    let mut swimmer = costing(&[("submerged", NEVER)]);
    swimmer.mode = Mode::Swim;
    let path = river.compute(&swimmer, &across());
    assert_eq!(path.status, Status::Success);
    assert_eq!(river.ask(&swimmer, |finder| finder.check_occlusion(&path.waypoints, 0)), Ok(None));
}

#[test]
fn the_keys_that_name_nothing_are_listed() {
    let mut zone = Part::new([0.0; 3], [1.0; 3]);
    zone.modifier = Modifier::new(Some("Danger"), true);
    let world = built(yard().part("zone", zone)).world;
    let keys =
        ["watr", "water", "minecraft:gravel", "*_leaves", "*_levaes", "Danger", "submerged", "jump", "safe"];
    let options = costing(&keys.map(|key| (key, 2.0)));
    assert_eq!(options.unknown_costs(&world).collect::<Vec<_>>(), ["*_levaes", "safe", "watr"]);
}
