//! One agent on its way.

use glam::{DQuat, DVec3};
use navmesh_agents::{AgentEventKind, AgentSpec};
use navmesh_world::{LinkSpec, Modifier, Part, Write};
use voxnav_fixtures::Scene;

use crate::stage::{Stage, spec};

const STEPS: &str = "
    .......##.........
    ......####...._...
    S._/#######..###.G
    ##################";
const GAPS: &str = "
    .........G
    S...##...#
    ###.##.###";
const CORNERS: &str = "
    S.#...#..
    #.#.#.#.#
    #...#...G";

/// Walks from S to G, and gives the events.
fn cross(scene: &Scene, spec: AgentSpec) -> Vec<&'static str> {
    let mut stage = Stage::new(scene.world());
    let goal = scene.to_world(scene.mark('G'));
    stage.put_as("npc", scene.to_world(scene.mark('S')), spec);
    stage.send("npc", goal);
    let mut trace = Vec::new();
    stage.watch(600, |stage| trace.push(scene.to_drawing(stage.agent("npc").position)));
    assert!(stage.at("npc").distance(goal.into()) < 0.05, "{:?}\n{}", stage.events, scene.picture(&trace));
    stage.take_events()
}

#[test]
fn it_steps_drops_jumps_and_climbs_anywhere_and_at_any_speed() {
    let side_views = [
        STEPS,
        GAPS,
        "S......\n##.....\n##.....\n##.....\n###.#.G\n....###",
        "########\n........\nS......G\n###.####",
        "....G\n..]##\n..]##\n..]##\n..]##\nS.]##\n#####",
        "S....\n##[..\n##[..\n##[..\n##[..\n##[.G\n#####",
        "...G\n..x#\n..x#\n..x#\nS.x#\n####",
    ];
    for scene in side_views.map(Scene::side_view).into_iter().chain([Scene::top_view(CORNERS)]) {
        for scene in [scene.clone(), scene.transposed().at([29_998_000, 300, -29_998_000])] {
            for speed in [1.5, 4.3, 30.0] {
                assert_eq!(cross(&scene, spec(|spec| spec.walk_speed = speed)), ["arrived"]);
            }
        }
    }
}

#[test]
fn a_game_that_moves_the_body_itself_is_steered_to_the_goal() {
    for scene in [Scene::side_view(STEPS).deep(3), Scene::side_view(GAPS), Scene::top_view(CORNERS)] {
        let mut stage = Stage::new(scene.world());
        let mut at = scene.mark('S').into();
        let mut velocity = DVec3::ZERO;
        stage.put("npc", scene.mark('S'));
        stage.send("npc", scene.mark('G'));
        let mut trace = Vec::new();
        for _ in 0..300 {
            stage.step_in_game("npc", &mut at, &mut velocity);
            trace.push(at.into());
        }
        assert_eq!(stage.take_events(), ["arrived"], "at {at}\n{}", scene.picture(&trace));
        assert!(at.distance(scene.mark('G').into()) < 0.5);
    }
}

#[test]
fn it_gathers_speed_turns_by_ten_degrees_and_brakes() {
    let mut stage = Stage::floor(40, 9);
    stage.put("npc", [10.5, 0.0, 4.5]);
    stage.send("npc", [39.5, 0.0, 4.5]);
    let speed = |stage: &Stage| DVec3::from(stage.agent("npc").velocity).length();
    stage.play(2);
    assert!(speed(&stage) < 1.0);
    stage.play(50);
    assert!((speed(&stage) - 4.3).abs() < 0.01 && stage.agent("npc").yaw == -90.0);
    stage.send("npc", [0.5, 0.0, 4.5]);
    let mut trace = vec![(speed(&stage), -90.0)];
    assert!(stage.watch(300, |stage| trace.push((speed(stage), stage.agent("npc").yaw))));
    for pair in trace.windows(2) {
        assert!((pair[1].0 - pair[0].0).abs() < 1.0, "{pair:?}");
        assert!(((pair[1].1 - pair[0].1 + 540.0) % 360.0 - 180.0).abs() < 10.001, "{pair:?}");
    }
    assert_eq!(stage.at("npc"), DVec3::new(0.5, 0.0, 4.5));
}

#[test]
fn it_is_slower_uphill_and_quicker_down_a_gentle_slope() {
    let mut stage = Stage::floor(40, 1);
    for half in 1..20 {
        stage.fill(
            [2 * half, (half - 1) / 2, 0],
            [39, (half - 1) / 2, 0],
            ["stone", "stone_slab"][half as usize % 2],
        );
    }
    stage.put("npc", [0.5, 0.0, 0.5]);
    let [up, down] = [[39.5, 9.5, 0.5], [0.5, 0.0, 0.5]].map(|goal| {
        stage.send("npc", goal);
        stage.play(60);
        let start = stage.at("npc").x;
        stage.play(60);
        let speed = (stage.at("npc").x - start).abs() / 3.0;
        stage.finish();
        speed / 4.3
    });
    assert!((0.7..0.95).contains(&up) && (1.1..1.2).contains(&down), "{up} up, {down} down");
}

#[test]
fn it_tells_of_each_door_once() {
    let scene = Scene::top_view("..#...#..\nS.d...#..\n..#...d.G");
    assert_eq!(cross(&scene, spec(|spec| spec.options.can_open_doors = true)), ["door", "door", "arrived"]);
}

#[test]
fn it_crosses_a_link_even_through_rock() {
    let mut stage = Stage::floor(20, 1);
    stage.fill([8, 0, 0], [11, 9, 0], "stone");
    let mut link = LinkSpec::new([3.5, 0.0, 0.5], [15.5, 0.0, 0.5]);
    link.label = Some("portal".into());
    stage.write(Write::new().link("a", link));
    stage.put("npc", [0.5, 0.0, 0.5]);
    stage.send("npc", [19.5, 0.0, 0.5]);
    stage.finish();
    assert_eq!(
        (stage.events[0].label.as_deref(), stage.events[0].position),
        (Some("portal"), [15.5, 0.0, 0.5])
    );
    assert_eq!(stage.take_events(), ["link", "arrived"]);
}

#[test]
fn it_walks_up_a_tilted_part_and_round_a_forbidden_one() {
    let mut stage = Stage::floor(20, 7);
    stage.fill([14, 0, 0], [19, 2, 6], "stone");
    let mut ramp = Part::new([11.0, 1.3, 3.5], [7.0, 0.2, 3.0]);
    ramp.rotation = DQuat::from_rotation_z(0.5f64.atan()).into();
    let mut zone = Part::new([4.0, 0.5, 3.5], [2.0, 1.0, 3.0]);
    zone.collides = false;
    zone.modifier = Modifier::new(Some("bed"), false);
    stage.write(Write::new().part("ramp", ramp).part("zone", zone));
    stage.put_as(
        "npc",
        [0.5, 0.0, 3.5],
        spec(|spec| spec.options.costs = [("bed".into(), f64::INFINITY)].into()),
    );
    stage.send("npc", [18.5, 3.0, 3.5]);
    stage.watch(400, |stage| {
        let at = stage.at("npc");
        assert!((at.x - 4.0).abs() >= 1.0 || (at.z - 3.5).abs() >= 1.5, "in the zone at {at}");
        assert!(!(9.0..13.0).contains(&at.x) || at.y >= 1.3 + (at.x - 11.0) / 2.0, "in the ramp at {at}");
    });
    assert_eq!(stage.take_events(), ["arrived"]);
}

fn on_its_way() -> Stage {
    let mut stage = Stage::floor(30, 9);
    stage.put("npc", [0.5, 0.0, 4.5]);
    stage.send("npc", [29.5, 0.0, 4.5]);
    stage.play(20);
    stage
}

#[test]
fn it_goes_round_what_is_built_in_its_way_and_stops_when_no_way_is_left() {
    let mut stage = on_its_way();
    stage.fill([0, 0, 0], [0, 2, 8], "stone");
    stage.play(6);
    assert!(stage.take_events().is_empty(), "what is behind it does not matter");
    stage.fill([20, 0, 0], [20, 2, 6], "stone");
    stage.play(6);
    assert_eq!(stage.take_events(), ["replanned"]);
    stage.fill([20, 0, 7], [21, 0, 8], "lava");
    stage.play(46);
    assert_eq!(stage.take_events(), ["stopped"]);
    assert!(!stage.agent("npc").walking);
}

#[test]
fn it_recovers_from_a_push_a_teleport_a_block_at_its_feet_and_a_hole_under_them() {
    let upsets: [fn(&mut Stage, [i32; 3]); 4] = [
        |stage, _| stage.step_with(&[("npc", [4.5, 0.0, 7.5])]),
        |stage, _| stage.step_with(&[("npc", [25.5, 6.0, 0.5])]),
        |stage, [x, y, z]| stage.fill([x - 1, y, z - 1], [x + 1, y, z + 1], "stone"),
        |stage, [x, y, z]| {
            stage.fill([x - 1, y - 2, z - 1], [x + 1, y - 2, z + 1], "stone");
            stage.fill([x - 1, y - 1, z - 1], [x + 1, y - 1, z + 1], "air");
        },
    ];
    for upset in upsets {
        let mut stage = on_its_way();
        let block = stage.at("npc").floor().as_ivec3();
        upset(&mut stage, block.into());
        stage.finish();
        assert_eq!(stage.take_events().last(), Some(&"arrived"));
    }
}

#[test]
fn it_says_stuck_once_when_it_is_buried_or_the_game_does_not_move_it() {
    let mut stage = on_its_way();
    stage.fill([0, 0, 0], [9, 5, 8], "stone");
    stage.call(|tick| tick.ticks = 50);
    assert_eq!(stage.take_events(), ["stuck"]);

    let mut stage = on_its_way();
    let held = stage.agent("npc").position;
    (0..200).for_each(|_| stage.step_with(&[("npc", held)]));
    assert_eq!(stage.events.iter().map(|event| event.kind).collect::<Vec<_>>(), [AgentEventKind::Stuck]);
    assert!(!stage.agent("npc").walking);
}

#[test]
fn one_that_is_put_in_the_air_falls_to_the_floor() {
    let mut stage = Stage::floor(2, 2);
    stage.put("npc", [0.5, 200.0, 0.5]);
    stage.put("lost", [9.5, 0.0, 0.5]);
    stage.call(|tick| tick.ticks = 700);
    assert_eq!((stage.at("npc").y, stage.at("lost").y), (0.0, -2048.0));
}
