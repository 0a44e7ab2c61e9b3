//! Agents among others.

use glam::DVec3;
use navmesh_agents::{AgentSpec, Order};

use crate::stage::{Stage, spec};

/// Two blocks of agents swap the ends of a floor 30 long. Gives the share of ticks in which any two are
/// nearer than a radius.
fn swap_ends(stage: &mut Stage, lanes: &[f64], rows: usize, mut look: impl FnMut(DVec3)) -> f64 {
    for (row, &z) in (0..rows).flat_map(|row| lanes.iter().map(move |z| (row, z))) {
        let x = 0.75 + 1.25 * row as f64;
        for (from, to) in [(x, 24.0 + x), (30.0 - x, 6.0 - x)] {
            stage.put(&format!("{from} {z}"), [from, 0.0, z]);
            stage.send(&format!("{from} {z}"), [to, 0.0, z]);
        }
    }
    let mut ticks = 0.0;
    let mut merged = 0.0;
    stage.watch(1200, |stage| {
        stage.crowd.agents().for_each(|agent| look(agent.position.into()));
        ticks += 1.0;
        merged += f64::from(stage.closest() < 0.3);
    });
    assert_eq!(stage.arrivals(), stage.crowd.count(), "{:?}", stage.events);
    merged / ticks
}

#[test]
fn two_that_meet_head_on_pass_without_touching() {
    let mut stage = Stage::floor(30, 5);
    for (id, from, to) in [("east", 0.5, 29.5), ("west", 29.5, 0.5)] {
        stage.put(id, [from, 0.0, 2.5]);
        stage.send(id, [to, 0.0, 2.5]);
    }
    assert!(stage.watch(170, |stage| assert!(stage.closest() > 0.59)));
    assert_eq!(stage.arrivals(), 2);
}

#[test]
fn two_crowds_pass_on_a_bridge_and_none_falls() {
    let merged = swap_ends(&mut Stage::floor(30, 3), &[0.5, 1.5, 2.5], 4, |at| assert_eq!(at.y, 0.0));
    assert!(merged < 0.02, "{merged}");
}

#[test]
fn two_crowds_pass_in_a_doorway() {
    for width in [1, 2] {
        let mut stage = Stage::floor(30, 9);
        stage.fill([15, 0, 0], [15, 3, 8], "stone");
        stage.fill([15, 0, 4], [15, 1, 3 + width], "air");
        let merged = swap_ends(&mut stage, &[3.0, 4.5, 6.0], 4, |_| {});
        assert!(merged < 0.1, "width {width}: {merged}");
    }
}

#[test]
fn nobody_is_pushed_into_lava_or_fire() {
    let mut stage = Stage::floor(30, 4);
    stage.fill([0, 0, 0], [29, 0, 0], "lava");
    stage.fill([0, 0, 3], [29, 0, 3], "fire");
    swap_ends(&mut stage, &[1.5, 2.5], 4, |at| assert!((1.2999..2.7001).contains(&at.z), "{at}"));
}

#[test]
fn a_walker_gets_past_one_who_stands_in_a_corridor() {
    let mut stage = Stage::floor(20, 3);
    stage.fill([0, 0, 0], [19, 2, 2], "stone");
    stage.fill([0, 0, 1], [19, 1, 1], "air");
    stage.put("idler", [10.5, 0.0, 1.5]);
    stage.put("npc", [0.5, 0.0, 1.5]);
    stage.send("npc", [19.5, 0.0, 1.5]);
    stage.finish();
    assert!(stage.take_events() == ["arrived"] && stage.at("idler").x < 14.0, "{}", stage.at("idler"));
}

#[test]
fn many_that_start_on_one_spot_and_share_a_goal_all_arrive_and_spread_out() {
    let mut stage = Stage::floor(30, 30);
    for id in (0..20).map(|id| id.to_string()) {
        stage.put(&id, [5.5, 0.0, 15.5]);
        stage.send(&id, [22.5, 0.0, 15.5]);
    }
    stage.finish();
    stage.play(100);
    assert!(
        stage.arrivals() == 20 && stage.closest() > 0.45,
        "{} apart: {:?}",
        stage.closest(),
        stage.events
    );
}

#[test]
fn the_weights_decide_how_far_apart_two_walk() {
    let gap = |spec: AgentSpec, apart: f64| {
        let mut stage = Stage::floor(60, 12);
        for (id, z) in [("a", 2.5), ("b", 2.5 + apart)] {
            stage.put_as(id, [0.5, 0.0, z], spec.clone());
            stage.send(id, [59.5, 0.0, z]);
        }
        stage.play(120);
        stage.closest()
    };
    assert!(gap(AgentSpec::default(), 1.0) > 1.5);
    assert_eq!(gap(spec(|spec| spec.steering.separation = 0.0), 1.0), 1.0);
    assert_eq!(gap(AgentSpec::default(), 7.0), 7.0);
    assert!(gap(spec(|spec| spec.steering.group = Some("herd".into())), 7.0) < 5.0);
}

#[test]
fn a_queue_that_moves_is_neither_stuck_nor_a_heap() {
    let mut stage = Stage::floor(60, 21);
    stage.fill([30, 0, 0], [30, 3, 20], "stone");
    stage.fill([30, 0, 10], [30, 1, 10], "air");
    // So slow that the last wait for far longer than the patience of one that gets nowhere.
    let slow = spec(|spec| spec.walk_speed = 1.0);
    for id in 0..120 {
        let (x, z) = (f64::from(id / 12) * 1.5, 2.0 + f64::from(id % 12) * 1.5);
        stage.put_as(&id.to_string(), [27.0 - x, 0.0, z], slow.clone());
        stage.send(&id.to_string(), [55.0 - x, 0.0, z]);
    }
    let mut closest = f64::INFINITY;
    assert!(stage.watch(8000, |stage| closest = closest.min(stage.closest())));
    assert_eq!(
        stage.take_events().iter().filter(|&&event| event != "replanned").collect::<Vec<_>>(),
        [&"arrived"; 120]
    );
    assert!(closest > 0.2, "{closest}");
}

#[test]
fn one_that_is_not_pushable_stands_its_ground() {
    for pushable in [true, false] {
        let mut stage = Stage::floor(20, 3);
        stage.fill([0, 0, 0], [19, 2, 2], "stone");
        stage.fill([0, 0, 1], [19, 1, 1], "air");
        stage.put_as("sentry", [10.5, 0.0, 1.5], spec(|spec| spec.pushable = pushable));
        stage.put("npc", [0.5, 0.0, 1.5]);
        stage.send("npc", [19.5, 0.0, 1.5]);
        stage.finish();
        assert_eq!(stage.take_events(), ["arrived"]);
        assert_eq!(stage.agent("sentry").position != [10.5, 0.0, 1.5], pushable);
    }
}

#[test]
fn a_walker_goes_round_standing_bodies_on_the_side_that_is_open() {
    let rank = |from: i32, to: i32| (from..=to).map(|z| [15.5, 0.0, f64::from(z) + 0.5]).collect::<Vec<_>>();
    let horns = (12..15).flat_map(|x| [11.5, 19.5].map(|z| [f64::from(x) + 0.5, 0.0, z]));
    let shapes = [rank(15, 15), rank(13, 17), rank(5, 24), [rank(11, 19), horns.collect()].concat()];
    for (posts, radius, has_wall) in shapes.iter().flat_map(|posts| [(posts, 0.3, false), (posts, 0.7, true)])
    {
        let mut stage = Stage::floor(31, 31);
        if has_wall {
            let end = posts.iter().map(|post| post[2] as i32).max().unwrap();
            stage.fill([15, 0, end + 1], [15, 3, 30], "stone");
        }
        for (id, &post) in posts.iter().enumerate() {
            stage.put_as(&id.to_string(), post, spec(|spec| spec.pushable = false));
        }
        stage.put_as("npc", [2.5, 0.0, 15.3], spec(|spec| spec.options.radius = radius));
        stage.order("npc", Order::WalkTo([28.5, 0.0, 15.3])).unwrap();
        let mut gap = f64::INFINITY;
        stage.watch(400, |stage| {
            gap = posts.iter().map(|&post| stage.at("npc").distance(post.into())).fold(gap, f64::min);
        });
        assert_eq!(stage.take_events(), ["arrived"], "{} posts, radius {radius}", posts.len());
        assert!(gap > 0.9 * (radius + 0.3), "{} posts, radius {radius}: {gap}", posts.len());
    }
}
