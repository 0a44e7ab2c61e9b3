//! Where a follower rests, and how fast it goes.

use navmesh_agents::AgentSpec;
use voxnav_fixtures::Scene;

use crate::stage::{Stage, follow, spec};

fn chase(scene: &Scene, spec: AgentSpec, distance: f64) -> Stage {
    let mut stage = Stage::new(scene.world());
    stage.put("player", scene.mark('G'));
    stage.put_as("dog", scene.mark('S'), spec);
    stage.order("dog", follow("player", distance)).unwrap();
    stage
}

#[test]
fn a_follower_rests_only_in_sight() {
    let beside = ".......\n...#...\n...#...\n..S#G..\n...#...\n...#...";
    let afar = ".......\n...#...\n...#...\nS..#G..\n...#...\n...#...";
    let flyer = spec(|spec| (spec.can_fly, spec.movement.takeoff_range) = (true, 0.0));
    for scene in [beside, afar].map(Scene::top_view) {
        for spec in [AgentSpec::default(), flyer.clone()] {
            let mut stage = chase(&scene, spec, 3.0);
            stage.play(300);
            assert!(stage.at("dog").x > 3.8 && !stage.agent("dog").walking, "at {}", stage.at("dog"));
            assert_eq!(stage.take_events(), ["reached"]);
        }
    }
}

#[test]
fn a_follower_at_rest_sets_off_when_a_wall_or_a_door_hides_its_target() {
    for block in ["stone", "oak_door[facing=east]"] {
        let scene = Scene::top_view(".....\n.S.G.\n.....");
        let mut stage = chase(&scene, spec(|spec| spec.options.can_open_doors = true), 3.0);
        stage.play(40);
        assert_eq!(stage.agent("dog").position, scene.mark('S'));
        stage.fill([2, 1, 1], [2, 2, 1], block);
        stage.play(100);
        assert!(stage.at("dog").x > 1.6 && !stage.agent("dog").walking, "{block}: at {}", stage.at("dog"));
    }
}

#[test]
fn an_escort_keeps_to_its_target_s_side_of_a_wall() {
    let mut stage = Stage::floor(20, 9);
    stage.fill([10, 0, 0], [10, 12, 8], "stone");
    stage.put("player", [11.5, 8.0, 4.5]);
    stage.put_as("owl", [2.5, 8.0, 4.5], spec(|spec| spec.can_fly = true));
    stage.order("owl", follow("player", 4.0)).unwrap();
    (0..200).for_each(|_| stage.step_with(&[("player", [11.5, 8.0, 4.5])]));
    assert!(stage.at("owl").x > 11.0 && !stage.agent("owl").walking, "at {}", stage.at("owl"));
}

#[test]
fn a_follower_stops_at_a_drop_from_which_there_is_no_way_back() {
    let moat = Scene::side_view("S.........G\n####....###\n####....###\n####....###\n###########");
    for spec in [AgentSpec::default(), spec(|spec| spec.can_swim = true)] {
        let mut stage = chase(&moat, spec, 1.0);
        stage.play(200);
        let at = stage.at("dog");
        assert!(at.y == 4.0 && at.x > 3.5 && !stage.agent("dog").walking, "at {at}");
    }
}

#[test]
fn a_follower_gets_as_close_as_a_way_back_allows() {
    // The ground at the foot of the pillar is nearer to its top, but only the pier has a way back.
    let pier = Scene::top_view("3333333......\n3............\n3..........4.");
    let mut stage = Stage::new(pier.world());
    stage.put("player", [11.5, 5.0, 2.5]);
    stage.put("dog", [0.5, 4.0, 2.5]);
    stage.order("dog", follow("player", 1.0)).unwrap();
    stage.play(200);
    assert!(stage.at("dog").y == 4.0 && stage.at("dog").x > 6.5, "at {}", stage.at("dog"));
}

#[test]
fn a_follower_drops_to_a_target_that_it_can_reach() {
    let mut stage = chase(
        &Scene::side_view("S........\n###......\n###......\n###.....G\n#########"),
        AgentSpec::default(),
        1.0,
    );
    stage.play(200);
    assert!(stage.closest() < 1.5);
}

#[test]
fn the_sprinting_speed_goes_by_the_walking_speed_unless_it_is_given() {
    let slow = spec(|spec| spec.walk_speed = 1.0);
    let given = spec(|spec| (spec.walk_speed, spec.sprint_speed) = (1.0, 3.0));
    for (spec, expected) in [(slow, 1.3), (given, 3.0)] {
        let mut stage = chase(&Scene::top_view(&format!("S{}G", ".".repeat(60))), spec, 1.0);
        stage.play(150);
        let speed = stage.agent("dog").velocity[0];
        assert!((speed - expected).abs() < 0.01, "{speed}");
    }
}

#[test]
fn reached_and_unreachable_each_come_once_until_the_state_changes() {
    let mut stage = Stage::floor(30, 9);
    stage.fill([20, 0, 7], [20, 4, 7], "stone");
    stage.put("player", [10.5, 0.0, 1.5]);
    stage.put("zombie", [0.5, 0.0, 1.5]);
    stage.order("zombie", follow("player", 2.0)).unwrap();
    let stays: [([f64; 3], &[&str]); 6] = [
        ([10.5, 0.0, 1.5], &["reached"]),
        ([11.0, 0.0, 1.5], &[]),
        ([20.5, 0.0, 1.5], &["reached"]),
        ([20.5, 5.0, 7.5], &["unreachable"]),
        ([20.5, 0.0, 5.5], &["reached"]),
        ([20.5, 5.0, 7.5], &["unreachable"]),
    ];
    for (tick, (place, events)) in (0..).step_by(150).zip(stays) {
        for tick in tick..tick + 150 {
            // Edits make it search again, which is no news.
            stage.fill([0, 5, 0], [0, 5, 0], ["stone", "air"][tick % 2]);
            stage.step_with(&[("player", place)]);
        }
        assert_eq!(stage.take_events(), events, "at {place:?}");
        assert!(events != ["reached"] || stage.closest() <= 2.0);
    }
}

#[test]
fn a_distance_too_short_for_the_bodies_is_reached_on_contact() {
    let mut stage = chase(&Scene::top_view("S......G"), AgentSpec::default(), 0.0);
    stage.play(200);
    assert!(stage.take_events() == ["reached"] && (0.6..0.8).contains(&stage.closest()));
}
