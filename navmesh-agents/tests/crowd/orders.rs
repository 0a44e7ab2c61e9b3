//! Following, kept paths, fleeing, wandering and stopping.

use glam::DVec3;
use navmesh_agents::{Command, CrowdError, Gait, Order, PathId, Threat};
use navmesh_query::{Limits, Mode, Options, Trip};
use voxnav_fixtures::Scene;

use crate::stage::{Stage, follow, spec};

#[test]
fn a_follower_sprints_keeps_pace_holds_and_sets_off_again() {
    let mut stage = Stage::floor(120, 5);
    stage.put("player", [20.5, 0.0, 2.5]);
    stage.put("dog", [0.5, 0.0, 2.5]);
    stage.order("dog", follow("player", 3.0)).unwrap();
    let mut gaits = Vec::new();
    for tick in 0..500 {
        stage.step_with(&[("player", [20.5 + f64::from(tick.min(400)) * 0.15, 0.0, 2.5])]);
        gaits.push(stage.agent("dog").gait);
        assert!(stage.closest() > 2.0);
    }
    gaits.dedup();
    assert_eq!(gaits, [Gait::Hold, Gait::Walk, Gait::Sprint, Gait::Walk, Gait::Hold]);
    let rest = stage.at("dog");
    assert!((stage.closest() - 3.0).abs() < 0.5);
    (0..40).for_each(|_| stage.step_with(&[("player", [rest.x + 4.4, 0.0, 2.5])]));
    assert_eq!(stage.at("dog"), rest, "the target is within the margin");
    (0..40).for_each(|_| stage.step_with(&[("player", [rest.x + 4.6, 0.0, 2.5])]));
    assert!((stage.closest() - 3.0).abs() < 0.5);
    stage.crowd.remove("player");
    stage.play(1);
    assert_eq!(stage.take_events(), ["reached", "reached", "stopped"]);
}

#[test]
fn a_follower_gets_as_close_as_it_can_and_stays_on_the_floor() {
    let mut stage = Stage::floor(30, 3);
    stage.fill([15, 0, 0], [15, 3, 2], "stone");
    stage.put("player", [25.5, 0.0, 1.5]);
    stage.put("dog", [0.5, 0.0, 1.5]);
    stage.order("dog", follow("player", 2.0)).unwrap();
    stage.play(150);
    assert!(stage.at("dog").distance([14.7, 0.0, 1.5].into()) < 0.1 && !stage.agent("dog").walking);
    stage.fill([15, 0, 0], [15, 3, 2], "air");
    stage.play(100);
    assert!(stage.closest() < 2.5);
    (0..150).for_each(|_| stage.step_with(&[("player", [5.5, 9.0, 1.5])]));
    assert!(stage.at("dog").distance([5.5, 0.0, 1.5].into()) < 0.1);
    assert_eq!(stage.take_events(), ["unreachable", "reached", "unreachable"]);
}

fn compute(stage: &Stage, id: PathId, from: [f64; 3], to: [f64; 3]) {
    let mut pathfinder =
        stage.navigator.pathfinder(&stage.world, &Options::default(), Limits::default()).unwrap();
    stage.paths.keep(id, &pathfinder.compute(&Trip::new(from, to)).unwrap(), stage.world.revision()).unwrap();
}

#[test]
fn a_kept_path_is_walked_without_planning_and_swapped_when_computed_again() {
    let mut stage = Stage::floor(30, 9);
    let goal = [29.5, 0.0, 4.5];
    let id = stage.paths.create(Options::default()).unwrap();
    stage.put("npc", [3.5, 0.0, 0.5]);
    assert!(matches!(stage.order("npc", Order::WalkAlong(id)), Err(CrowdError::NoWay { .. })));
    compute(&stage, id, [0.5, 0.0, 4.5], goal);
    stage.order("npc", Order::WalkAlong(id)).unwrap();
    stage.play(10);
    stage.fill([20, 0, 0], [20, 2, 7], "stone");
    stage.play(400);
    assert_eq!(stage.take_events(), ["stuck"]);
    assert!((19.0..20.0).contains(&stage.at("npc").x));
    compute(&stage, id, stage.agent("npc").position, goal);
    stage.finish();
    assert_eq!((stage.take_events(), stage.agent("npc").position), (vec!["arrived"], goal));
}

#[test]
fn a_flyer_or_a_swimmer_joins_a_kept_path_at_its_nearest_stretch() {
    for mode in [Mode::Fly, Mode::Swim] {
        let mut stage = Stage::floor(40, 9);
        if mode == Mode::Swim {
            stage.fill([0, 0, 0], [39, 5, 8], "water");
        }
        let spec = spec(|spec| spec.options.mode = mode);
        let goal = [38.5, 3.0, 4.5];
        let id = stage.keep_path(&spec.options, [1.5, 3.0, 4.5], goal);
        stage.put_as("npc", [20.5, 3.0, 5.5], spec);
        stage.order("npc", Order::WalkAlong(id)).unwrap();
        assert!(stage.watch(400, |stage| assert!(stage.at("npc").x > 20.0, "{mode:?}: it went back")));
        assert!(stage.at("npc").distance(goal.into()) < 0.5);
        assert_eq!(stage.take_events(), ["arrived"]);
    }
}

#[test]
fn a_fleeing_agent_runs_until_it_is_far_enough_even_along_a_wall() {
    for start in [[20.5, 0.0, 20.5], [38.5, 0.0, 20.5]] {
        let mut stage = Stage::floor(40, 40);
        stage.put("hare", start);
        stage.put("fox", [start[0] - 2.0, 0.0, start[2]]);
        stage.order("hare", Order::Flee { from: Threat::Agent("fox".into()), distance: 12.0 }).unwrap();
        let mut has_sprinted = false;
        for _ in 0..300 {
            stage.play(1);
            has_sprinted |= stage.agent("hare").gait == Gait::Sprint;
        }
        assert!(has_sprinted && stage.closest() >= 12.0 && stage.take_events() == ["arrived"]);
    }
}

#[test]
fn a_wanderer_roams_within_its_radius_until_it_is_stopped() {
    let mut stage = Stage::floor(40, 40);
    let home = DVec3::new(20.5, 0.0, 20.5);
    stage.put("cow", home.into());
    stage.order("cow", Order::Wander(6.0)).unwrap();
    let mut rests = Vec::new();
    for _ in 0..1000 {
        stage.play(1);
        assert!(stage.at("cow").distance(home) < 6.5);
        rests.extend((!stage.agent("cow").walking).then(|| stage.at("cow")));
    }
    rests.dedup();
    assert!(rests.len() > 8);
    stage.order("cow", Order::Stop).unwrap();
    stage.play(10);
    let rest = stage.at("cow");
    stage.play(100);
    assert!(stage.at("cow") == rest && stage.take_events().is_empty());
}

#[test]
fn a_new_order_waits_for_the_end_of_a_ladder() {
    let scene = Scene::side_view(&format!("....G\n{}S.]##\n#####", "..]##\n".repeat(12)));
    let mut stage = Stage::new(scene.world());
    stage.put("npc", scene.mark('S'));
    stage.send("npc", scene.mark('G'));
    stage.play(90);
    assert!((6.0..12.0).contains(&stage.at("npc").y));
    stage.send("npc", scene.mark('S'));
    assert!(stage.watch(400, |stage| assert!(
        stage.agent("npc").velocity[1].abs() < 2.2 || stage.at("npc").y < 4.0,
        "it fell"
    )));
    assert_eq!((stage.take_events(), stage.agent("npc").position), (vec!["arrived"], scene.mark('S')));
}

#[test]
fn a_command_s_options_hold_for_its_order_alone() {
    let mut stage = Stage::floor(20, 3);
    let beyond = [19.5, 0.0, 1.5];
    stage.fill([10, 0, 0], [10, 3, 2], "stone");
    stage.put("npc", [0.5, 0.0, 1.5]);
    let mut command = Command::new("npc", Order::WalkTo(beyond));
    command.options = Some(spec(|spec| spec.options.partial = true).options);
    assert_eq!(stage.call(|tick| tick.commands.push(command)).accepted, [Ok(())]);
    assert!(stage.order("npc", Order::WalkTo(beyond)).is_err());
    stage.finish();
    assert!(stage.at("npc").x > 9.5 && stage.take_events() == ["arrived"]);
}
