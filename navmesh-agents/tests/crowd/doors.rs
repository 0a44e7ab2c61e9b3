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

#[test]
fn one_that_waits_at_doors_stands_until_the_door_is_open_or_gone() {
    let waiter = |change: fn(&mut AgentSpec)| {
        let mut spec = opener();
        spec.waits_at_doors = true;
        change(&mut spec);
        spec
    };
    let cases = [
        (waiter(|_| {}), WEST),
        (waiter(|_| {}), [5.69, 0.0, 2.5]),
        (waiter(|spec| spec.walk_speed = 40.0), WEST),
        (waiter(|spec| (spec.can_fly, spec.options.height) = (true, 0.9)), [0.5, 4.0, 2.5]),
    ];
    for ((spec, start), is_broken) in cases.iter().flat_map(|case| [(case, true), (case, false)]) {
        let mut stage = rooms();
        hang_door(&mut stage, 2, "open=false");
        stage.put_as("npc", *start, spec.clone());
        stage.send("npc", EAST);
        stage.play(800);
        assert_eq!(stage.take_events(), ["door"], "from {start:?}");
        assert!((5.0..=5.7).contains(&stage.at("npc").x), "at {}", stage.at("npc"));
        if is_broken {
            stage.fill([6, 0, 2], [6, 1, 2], "air");
        } else {
            hang_door(&mut stage, 2, "open=true");
        }
        stage.finish();
        assert_eq!(stage.take_events(), ["arrived"], "from {start:?}");
    }
}

#[test]
fn those_behind_one_that_waits_at_a_door_are_not_stuck() {
    let mut stage = rooms();
    hang_door(&mut stage, 2, "open=false");
    for id in 0..12 {
        let place = [f64::from(id / 4) + 0.5, 0.0, f64::from(id % 4) + 1.0];
        stage.put_as(
            &id.to_string(),
            place,
            spec(|spec| (spec.options, spec.waits_at_doors) = (opener().options, true)),
        );
        stage.send(&id.to_string(), [place[0] + 8.5, 0.0, place[2]]);
    }
    stage.play(900);
    assert!(stage.crowd.agents().all(|agent| agent.position[0] <= 5.7) && stage.closest() > 0.3);
    assert!(stage.take_events().iter().all(|&event| event == "door"));
    stage.fill([6, 0, 2], [6, 1, 2], "air");
    stage.finish();
    assert_eq!(stage.arrivals(), 12);
}
