//! Agents among others.

use glam::DVec3;
use navmesh_agents::AgentSpec;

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
        // One block is narrower than two bodies, so there they have to squeeze through each other.
        assert!(width == 1 || merged < 0.25, "{merged}");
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
