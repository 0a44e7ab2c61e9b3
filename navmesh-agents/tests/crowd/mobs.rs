//! Bodies and moves other than a player's.

use glam::DVec3;
use navmesh_agents::{AgentEventKind, AgentSpec, Order, Phase};
use navmesh_query::Mode;
use navmesh_world::{LinkSpec, Write};

use crate::stage::{Stage, spec};

const START: [f64; 3] = [0.5, 0.0, 2.5];

/// Sends an agent, and gives its position after each tick, and its events.
fn trip(stage: &mut Stage, from: [f64; 3], to: [f64; 3], spec: AgentSpec) -> (Vec<DVec3>, Vec<&'static str>) {
    stage.put_as("npc", from, spec);
    stage.send("npc", to);
    let mut trail = vec![from.into()];
    stage.watch(600, |stage| trail.push(stage.at("npc")));
    assert!(stage.at("npc").distance(to.into()) < 0.1, "{:?}\n{trail:?}", stage.events);
    (trail, stage.take_events())
}

#[test]
fn a_horse_walks_up_a_block_that_a_player_jumps_on_to() {
    for (step_height, jumps) in [(1.0, false), (0.6, true)] {
        let mut stage = Stage::floor(12, 5);
        stage.fill([5, 0, 0], [11, 0, 4], "stone");
        stage.put_as("npc", START, spec(|spec| spec.options.step_height = step_height));
        stage.send("npc", [10.5, 1.0, 2.5]);
        let mut has_jumped = false;
        stage.watch(200, |stage| has_jumped |= stage.agent("npc").jump);
        assert_eq!((has_jumped, stage.arrivals()), (jumps, 1));
    }
}

#[test]
fn it_makes_long_low_and_diagonal_jumps() {
    let mut stage = Stage::floor(3, 5);
    for pillar in [[6, -1, 2], [10, -4, 2], [13, -3, 5], [16, -6, 8]] {
        stage.fill(pillar, pillar, "stone");
    }
    let (trail, events) = trip(&mut stage, START, [16.5, -5.0, 8.5], spec(|spec| spec.options.max_gap = 3));
    assert_eq!(events, ["arrived"]);
    assert!(trail.iter().any(|at| at.y > 0.8), "a long jump is a high one");
}

fn cliff() -> Stage {
    let mut stage = Stage::floor(12, 5);
    stage.fill([6, 0, 0], [11, 11, 4], "stone");
    stage
}

fn spider() -> AgentSpec {
    spec(|spec| (spec.options.radius, spec.options.height, spec.options.can_climb_walls) = (0.7, 0.9, true))
}

#[test]
fn a_spider_goes_up_a_wall_and_down_again() {
    let top = [9.5, 12.0, 2.5];
    assert_eq!(trip(&mut cliff(), START, top, spider()).1, ["arrived"]);
    assert_eq!(trip(&mut cliff(), top, START, spider()).1, ["arrived"]);
}

#[test]
fn one_that_is_put_on_a_ladder_or_a_wall_hangs_there_and_climbs_on() {
    for (at, spec) in [([5.5, 8.0, 0.5], AgentSpec::default()), ([5.28, 8.0, 3.0], spider())] {
        let mut stage = cliff();
        stage.fill([5, 0, 0], [5, 11, 0], "ladder[facing=west]");
        stage.put_as("npc", at, spec.clone());
        stage.play(10);
        assert_eq!(stage.agent("npc").position, at);
        let (trail, events) = trip(&mut stage, at, [9.5, 12.0, 2.5], spec);
        assert!(events == ["arrived"] && trail.iter().all(|at| at.y >= 8.0), "{events:?} {trail:?}");
    }
}

#[test]
fn a_spider_that_the_game_lowers_along_a_wall_has_not_fallen() {
    let mut stage = cliff();
    stage.put_as("npc", [5.28, 11.0, 2.5], spider());
    (0..40).for_each(|tick| stage.step_with(&[("npc", [5.28, 11.0 - f64::from(tick) / 4.0, 2.5])]));
    assert_eq!(stage.take_events(), [""; 0]);
}

#[test]
fn a_hatch_and_an_iron_door_are_announced() {
    let mut stage = Stage::floor(12, 1);
    stage.fill([2, 0, 0], [2, 1, 0], "iron_door[facing=east]");
    stage.fill([0, 4, 0], [11, 4, 0], "stone");
    stage.fill([5, 0, 0], [5, 3, 0], "ladder[facing=west]");
    stage.fill([5, 4, 0], [5, 4, 0], "oak_trapdoor[facing=west,half=top]");
    let opener =
        spec(|spec| (spec.options.can_open_doors, spec.options.opens) = (true, Some(vec!["*door".into()])));
    stage.put_as("npc", [0.5, 0.0, 0.5], opener);
    stage.send("npc", [9.5, 5.0, 0.5]);
    stage.finish();
    let doors =
        stage.events.iter().filter(|event| event.kind == AgentEventKind::Door).map(|event| event.position);
    assert_eq!((doors.collect::<Vec<_>>(), stage.arrivals()), (vec![[2.0, 0.0, 0.0], [5.0, 4.0, 0.0]], 1));
}

#[test]
fn a_fish_wanders_in_its_pond_and_refuses_the_bank() {
    let mut stage = Stage::floor(12, 12);
    stage.fill([0, -4, 0], [11, -2, 11], "stone");
    stage.fill([2, -3, 2], [8, -1, 8], "water");
    let fish = spec(|spec| {
        (spec.options.mode, spec.options.radius, spec.options.height) = (Mode::Aquatic, 0.25, 0.3)
    });
    stage.put_as("npc", [4.5, -3.0, 4.5], fish);
    assert!(stage.order("npc", Order::WalkTo([11.5, 0.0, 11.5])).is_err());
    stage.order("npc", Order::Wander(12.0)).unwrap();
    let mut swum = 0.0;
    for _ in 0..600 {
        let before = stage.at("npc");
        stage.play(1);
        swum += stage.at("npc").distance(before);
        assert!(
            stage.at("npc").y < 0.0 && stage.agent("npc").phase == Phase::Swimming,
            "{:?}",
            stage.agent("npc")
        );
    }
    assert!(swum > 10.0, "{swum}");
}

#[test]
fn a_diver_falls_into_the_water_and_that_is_no_long_fall() {
    let mut stage = Stage::floor(3, 5);
    stage.fill([3, -15, 0], [12, -13, 4], "water");
    let (trail, events) = trip(&mut stage, START, [9.5, -12.5, 2.5], spec(|spec| spec.can_swim = true));
    assert_eq!(events, ["arrived"]);
    assert!(trail.iter().filter(|at| (-12.0..-0.1).contains(&at.y)).count() < 20, "{trail:?}");
}

#[test]
fn a_teleport_takes_one_tick() {
    let mut stage = Stage::floor(200, 5);
    let mut portal = LinkSpec::new([3.5, 0.0, 2.5], [195.5, 0.0, 2.5]);
    (portal.cost, portal.teleport) = (Some(1.0), true);
    stage.write(Write::new().link("portal", portal));
    stage.put("npc", START);
    stage.send("npc", [198.5, 0.0, 2.5]);
    let is_calm = |stage: &Stage| DVec3::from(stage.agent("npc").velocity).length() < 6.0;
    assert!(stage.watch(80, |stage| assert!(is_calm(stage) && !(4.0..195.0).contains(&stage.at("npc").x))));
    assert_eq!(stage.take_events(), ["link", "arrived"]);
}
