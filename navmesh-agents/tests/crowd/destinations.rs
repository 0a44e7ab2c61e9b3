//! Walks to any of several targets or to near one, what an agent shows of its way, and ways that are blocked a while.

use navmesh_agents::{AgentSpec, Destination, Order};

use crate::stage::{Stage, spec};

fn any(to: &[[f64; 3]], within: Option<f64>, in_sight: bool) -> Order {
    let mut destination = Destination::new(to.to_vec());
    destination.within = within;
    destination.in_sight = in_sight;
    Order::WalkToAny(destination)
}

#[test]
fn the_cheapest_target_wins_and_another_when_that_is_cut_off() {
    let targets = [[0.5, 0.0, 1.5], [14.5, 0.0, 1.5]];
    let flyer = spec(|spec| (spec.can_fly, spec.movement.takeoff_range) = (true, 0.0));
    for (spec, is_cut_off) in
        [AgentSpec::default(), flyer].iter().flat_map(|spec| [(spec, false), (spec, true)])
    {
        let mut stage = Stage::floor(1, 1);
        stage.fill([-1, -1, -1], [20, 6, 3], "stone");
        stage.fill([0, 0, 0], [19, 5, 2], "air");
        stage.put_as("npc", [9.5, 0.0, 1.5], spec.clone());
        stage.order("npc", any(&targets, None, false)).unwrap();
        stage.play(2);
        if is_cut_off {
            stage.fill([13, 0, 0], [13, 5, 2], "stone");
        }
        stage.finish();
        let winner = usize::from(!is_cut_off);
        assert_eq!(stage.events.last().unwrap().target, Some(winner));
        assert_eq!(stage.agent("npc").position, targets[winner]);
    }
}

#[test]
fn within_ends_the_walk_early_and_in_sight_takes_it_round_the_wall() {
    let chest = [11.5, 0.5, 4.5];
    for in_sight in [false, true] {
        let mut stage = Stage::floor(20, 9);
        stage.fill([11, 0, 4], [11, 0, 4], "chest");
        stage.fill([10, 0, 1], [10, 3, 7], "stone");
        stage.put("npc", [0.5, 0.0, 4.5]);
        stage.order("npc", any(&[chest], Some(3.0), in_sight)).unwrap();
        stage.finish();
        let at = stage.at("npc");
        assert!(at.distance(chest.into()) < 3.01 && (at.x > 10.0) == in_sight, "{in_sight}: at {at}");
        assert_eq!(stage.take_events(), ["arrived"]);
    }
}

#[test]
fn the_order_and_the_waypoints_last_as_long_as_the_walk() {
    let mut stage = Stage::floor(20, 9);
    let goal = [19.5, 0.0, 0.5];
    stage.fill([10, 0, 0], [10, 3, 6], "stone");
    stage.put("npc", [0.5, 0.0, 0.5]);
    stage.send("npc", goal);
    let mut counts = Vec::new();
    stage.watch(300, |stage| {
        let end = stage.crowd.waypoints("npc").last().map(|waypoint| waypoint.position);
        assert_eq!(end.map(Order::WalkTo).as_ref(), stage.crowd.order("npc"));
        counts.push(stage.crowd.waypoints("npc").count());
    });
    counts.dedup();
    assert_eq!(counts, [3, 2, 1, 0]);
}

#[test]
fn a_way_that_is_blocked_for_under_two_seconds_is_waited_for() {
    for (ticks, events) in
        [(8, &["replanned", "arrived"][..]), (39, &["replanned", "arrived"]), (50, &["stopped"])]
    {
        let mut stage = Stage::floor(20, 1);
        stage.put("npc", [0.5, 0.0, 0.5]);
        stage.send("npc", [19.5, 0.0, 0.5]);
        stage.play(5);
        stage.fill([10, 0, 0], [10, 3, 0], "stone");
        stage.play(ticks);
        stage.fill([10, 0, 0], [10, 3, 0], "air");
        stage.finish();
        assert_eq!(stage.take_events(), events, "blocked for {ticks} ticks");
    }
}
