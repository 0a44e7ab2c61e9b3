//! The `door` event.

use navmesh_agents::{AgentEventKind, AgentSpec, Order};

use crate::stage::{Stage, spec};

const WEST: [f64; 3] = [0.5, 0.0, 2.5];
const EAST: [f64; 3] = [11.5, 0.0, 2.5];

fn opener() -> AgentSpec {
    spec(|spec| spec.options.can_open_doors = true)
}

/// Two closed rooms, with a wall at x = 6.
fn rooms() -> Stage {
    let mut stage = Stage::floor(1, 1);
    stage.fill([-1, -1, -1], [12, 7, 6], "stone");
    stage.fill([0, 0, 0], [5, 6, 5], "air");
    stage.fill([7, 0, 0], [11, 6, 5], "air");
    stage
}

fn hang_door(stage: &mut Stage, z: i32, state: &str) {
    for (y, half) in [(0, "lower"), (1, "upper")] {
        stage.fill([6, y, z], [6, y, z], &format!("oak_door[facing=east,half={half},{state}]"));
    }
}

/// Plays to the end of a trip, and gives the doors that were told of, each before the body got to it.
fn doors_of_trip(stage: &mut Stage) -> Vec<[f64; 3]> {
    let radius = stage.crowd.spec("npc").unwrap().options.radius;
    let mut seen = stage.events.len();
    stage.watch(600, |stage| {
        if stage.events[seen..].iter().any(|event| event.kind == AgentEventKind::Door) {
            assert!(
                !(6.0 - radius..6.1 + radius).contains(&stage.at("npc").x),
                "told late at {}",
                stage.at("npc")
            );
        }
        seen = stage.events.len();
    });
    assert_eq!(stage.arrivals(), 1, "{:?}", stage.events);
    let doors = stage.events.drain(..).filter(|event| event.kind == AgentEventKind::Door);
    doors.map(|event| event.position).collect()
}

#[test]
fn each_leaf_and_gate_that_the_body_enters_is_told() {
    let mut stage = rooms();
    hang_door(&mut stage, 2, "hinge=left");
    hang_door(&mut stage, 3, "hinge=right");
    stage.put_as("npc", WEST, opener());
    stage.send("npc", EAST);
    assert_eq!(doors_of_trip(&mut stage), [[6.0, 0.0, 2.0]]);

    let mut wide = opener();
    wide.options.radius = 0.7;
    stage.put_as("npc", [1.5, 0.0, 3.0], wide);
    stage.send("npc", [10.5, 0.0, 3.0]);
    assert_eq!(doors_of_trip(&mut stage), [[6.0, 0.0, 2.0], [6.0, 0.0, 3.0]]);

    let mut stage = rooms();
    stage.fill([6, 0, 2], [6, 1, 2], "oak_fence_gate[facing=east]");
    stage.put_as("npc", WEST, opener());
    stage.send("npc", EAST);
    assert_eq!(doors_of_trip(&mut stage), [[6.0, 0.0, 2.0], [6.0, 1.0, 2.0]]);
}

#[test]
fn doors_are_told_from_the_world_as_it_is_then() {
    for is_kept_path in [false, true] {
        for (at_first, later, count) in [("open=true", "open=false", 1), ("open=false", "open=true", 0)] {
            let mut stage = rooms();
            hang_door(&mut stage, 2, at_first);
            stage.put_as("npc", WEST, opener());
            let path = stage.keep_path(&opener().options, WEST, EAST);
            stage
                .order("npc", if is_kept_path { Order::WalkAlong(path) } else { Order::WalkTo(EAST) })
                .unwrap();
            stage.play(5);
            hang_door(&mut stage, 2, later);
            assert_eq!(doors_of_trip(&mut stage).len(), count);
        }
    }
}

#[test]
fn a_door_is_told_again_when_it_is_shut_again_or_passed_again() {
    let mut stage = rooms();
    hang_door(&mut stage, 2, "open=false");
    stage.put_as("npc", WEST, opener());
    stage.send("npc", [7.0, 0.0, 2.5]);
    while stage.events.is_empty() {
        stage.play(1);
    }
    hang_door(&mut stage, 2, "open=true");
    stage.play(1);
    hang_door(&mut stage, 2, "open=false");
    assert_eq!(doors_of_trip(&mut stage).len(), 2);
    stage.send("npc", WEST);
    assert_eq!(doors_of_trip(&mut stage).len(), 1);
}

#[test]
fn a_flyer_and_a_sprinter_tell_of_doors() {
    let mut imp = opener();
    imp.can_fly = true;
    imp.options.height = 0.5;
    let mut sprinter = opener();
    sprinter.walk_speed = 40.0;
    for (spec, height) in [(imp, 5.0), (sprinter, 0.0)] {
        let mut stage = rooms();
        hang_door(&mut stage, 2, "open=false");
        stage.put_as("npc", [0.5, height, 2.5], spec);
        stage.send("npc", [11.5, height, 2.5]);
        assert_eq!(doors_of_trip(&mut stage), [[6.0, 0.0, 2.0]]);
    }
}
