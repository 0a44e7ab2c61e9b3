//! Flying and swimming.

use navmesh_agents::{Order, Phase};

use crate::stage::{Stage, follow, spec};

fn with_owl() -> Stage {
    let mut stage = Stage::floor(60, 5);
    stage.put_as("owl", [2.5, 0.0, 2.5], spec(|spec| spec.can_fly = true));
    stage
}

/// The phases of a trip, which must arrive.
fn phases(stage: &mut Stage, id: &str, to: [f64; 3]) -> Vec<&'static str> {
    stage.send(id, to);
    let mut phases = Vec::new();
    stage.watch(600, |stage| phases.push(stage.agent(id).phase.name()));
    phases.dedup();
    assert!(
        stage.take_events() == ["arrived"] && stage.at(id).distance(to.into()) < 0.05,
        "{phases:?} to {}",
        stage.at(id)
    );
    phases
}

#[test]
fn a_flyer_takes_off_for_what_is_distant_airborne_or_out_of_reach() {
    let mut stage = with_owl();
    let flight = ["takingOff", "flying", "gliding", "ground"];
    stage.fill([40, 9, 0], [42, 9, 4], "stone");
    assert_eq!(phases(&mut stage, "owl", [12.5, 0.0, 2.5]), ["ground"]);
    assert_eq!(phases(&mut stage, "owl", [55.5, 0.0, 2.5]), flight);
    assert_eq!(phases(&mut stage, "owl", [41.5, 10.0, 2.5]), flight);
    assert_eq!(phases(&mut stage, "owl", [41.5, 5.0, 2.5]), ["takingOff", "flying", "hovering"]);
    stage.play(40);
    assert_eq!(stage.at("owl").y, 5.0);
    assert_eq!(phases(&mut stage, "owl", [41.5, 0.0, 2.5]), flight[1..]);
}

#[test]
fn a_flyer_goes_round_a_new_wall_and_hovers_when_stopped() {
    let mut stage = with_owl();
    stage.send("owl", [58.5, 0.0, 2.5]);
    stage.play(20);
    stage.fill([30, -3, -5], [30, 6, 9], "stone");
    stage.play(50);
    assert_eq!(stage.take_events(), ["replanned"]);
    stage.order("owl", Order::Stop).unwrap();
    stage.play(40);
    assert_eq!((stage.agent("owl").phase, stage.agent("owl").velocity), (Phase::Hovering, [0.0; 3]));
}

#[test]
fn a_flyer_escorts_at_its_target_s_height_and_lands_when_that_does() {
    let mut stage = with_owl();
    stage.put("player", [6.5, 12.0, 2.5]);
    stage.order("owl", follow("player", 3.0)).unwrap();
    (0..260)
        .for_each(|tick| stage.step_with(&[("player", [6.5 + f64::from(tick.min(200)) * 0.2, 12.0, 2.5])]));
    assert_eq!(stage.agent("owl").phase, Phase::Hovering);
    assert!(
        (stage.at("owl").y - 12.0).abs() < 0.1 && (2.0..4.6).contains(&stage.closest()),
        "{}",
        stage.at("owl")
    );
    (0..150).for_each(|_| stage.step_with(&[("player", [46.5, 0.0, 2.5])]));
    assert_eq!((stage.agent("owl").phase, stage.at("owl").y), (Phase::Ground, 0.0));
    assert!((2.0..4.6).contains(&stage.closest()));
}

#[test]
fn a_swimmer_crosses_a_deep_pool_and_floats_where_a_walker_cannot_go() {
    let mut stage = Stage::floor(30, 3);
    stage.fill([0, -9, 0], [29, -1, 2], "stone");
    stage.fill([8, -8, 0], [21, -1, 2], "water");
    stage.put("cow", [0.5, 0.0, 0.5]);
    stage.put_as("otter", [2.5, 0.0, 1.5], spec(|spec| spec.can_swim = true));
    assert!(stage.order("cow", Order::WalkTo([27.5, 0.0, 1.5])).is_err());
    assert_eq!(phases(&mut stage, "otter", [27.5, 0.0, 1.5]), ["ground", "swimming", "ground"]);
    assert_eq!(phases(&mut stage, "otter", [14.5, -3.0, 1.5]), ["ground", "swimming"]);
    stage.play(40);
    assert_eq!((stage.at("otter").y, stage.agent("otter").phase), (-3.0, Phase::Swimming));
}
