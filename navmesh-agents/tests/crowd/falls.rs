//! The check before a take-off, and the `fell` event.

use navmesh_agents::Order;
use navmesh_query::Options;
use navmesh_world::{LinkSpec, Write};
use voxnav_fixtures::Scene;

use crate::stage::{Stage, spec};

const START: [f64; 3] = [0.5, 0.0, 0.5];
const GOAL: [f64; 3] = [11.5, 0.0, 0.5];

#[test]
fn nobody_takes_off_for_a_landing_that_is_gone() {
    for is_link in [false, true] {
        for is_kept_path in [false, true] {
            for moment in 0.. {
                let mut stage = Stage::floor(12, 1);
                stage.fill([4, -1, 0], [4 + i32::from(is_link), -1, 0], "air");
                if is_link {
                    stage.write(Write::new().link("rope", LinkSpec::new([3.5, 0.0, 0.5], [6.5, 0.0, 0.5])));
                }
                stage.put("npc", START);
                let path = stage.keep_path(&Options::default(), START, GOAL);
                stage
                    .order("npc", if is_kept_path { Order::WalkAlong(path) } else { Order::WalkTo(GOAL) })
                    .unwrap();
                stage.play(moment);
                if stage.at("npc").y > 0.0 || !stage.events.is_empty() {
                    break;
                }
                stage.fill([5, -1, 0], [8, -1, 0], "air");
                stage.play(200);
                let expected = if is_kept_path { "stuck" } else { "stopped" };
                assert_eq!(
                    (stage.at("npc").y, stage.take_events()),
                    (0.0, vec![expected]),
                    "at tick {moment}"
                );
            }
        }
    }
}

#[test]
fn a_jump_goes_on_when_its_take_off_is_gone() {
    // Each start meets the periodic check at another tick of the jump.
    for delay in 0..5 {
        let mut stage = Stage::floor(12, 1);
        stage.fill([4, -1, 0], [4, -1, 0], "air");
        stage.put("npc", START);
        stage.play(delay);
        stage.send("npc", GOAL);
        while !stage.agent("npc").jump {
            stage.play(1);
        }
        stage.fill([0, -1, 0], [3, -1, 0], "air");
        stage.finish();
        assert_eq!(stage.agent("npc").position, GOAL);
    }
}

#[test]
fn a_fall_is_told_once_as_soon_as_it_is_longer_than_max_drop() {
    for (max_drop, height) in [(3.0, 3.0), (3.0, 3.1), (3.0, 40.0), (8.0, 8.0), (8.0, 9.0), (2.0, 2.5)] {
        let mut stage = Stage::floor(1, 1);
        stage.put_as("npc", [0.5, height, 0.5], spec(|spec| spec.options.max_drop = max_drop));
        for _ in 0..60 {
            stage.play(1);
            let is_long = height - stage.at("npc").y > max_drop;
            assert_eq!(stage.events.len(), usize::from(is_long), "from {height}, at {}", stage.at("npc"));
        }
        assert!(stage.take_events().iter().all(|&event| event == "fell"));
    }
}

#[test]
fn each_of_two_falls_is_told() {
    let mut stage = Stage::floor(1, 1);
    stage.put("npc", [0.5, 5.0, 0.5]);
    stage.play(30);
    stage.fill([0, -1, 0], [0, -1, 0], "air");
    stage.play(100);
    assert_eq!(stage.take_events(), ["fell", "fell"]);
}

#[test]
fn a_reported_body_falls_through_air_but_not_down_a_ladder_through_water_or_by_teleport() {
    for (column, step, expected) in
        [("air", 0.5, &["fell"][..]), ("vine[east=true]", 0.5, &[]), ("water", 0.5, &[]), ("air", 12.0, &[])]
    {
        let mut stage = Stage::floor(1, 1);
        stage.fill([0, 0, 0], [0, 11, 0], column);
        stage.put("player", [0.5, 12.0, 0.5]);
        for tick in 0..30 {
            stage.step_with(&[("player", [0.5, (12.0 - f64::from(tick) * step).max(0.0), 0.5])]);
        }
        assert_eq!(stage.take_events(), expected, "{column}");
    }
}

#[test]
fn a_swimmer_s_fall_ends_at_the_surface() {
    let scene = Scene::side_view("S\n.\n.\n.\n~\n~\n~\n~\n#");
    let mut stage = Stage::new(scene.world());
    stage.put_as("otter", scene.mark('S'), spec(|spec| spec.can_swim = true));
    stage.play(40);
    assert!(stage.at("otter").y < 5.0 && stage.take_events().is_empty());
}
