//! The places that `wander` and `flee` choose.

use glam::{DVec3, Vec3Swizzles};
use navmesh_agents::{Order, Phase};
use voxnav_fixtures::Scene;

use crate::stage::{Stage, flee, spec};

#[test]
fn neither_ends_in_a_hazard_or_a_pit() {
    let traps = [("fire", 0..=0), ("sweet_berry_bush", 0..=0), ("magma_block", -1..=-1), ("air", -3..=-1)];
    for (block, heights) in traps {
        for order in [Order::Wander(9.0), flee([8.5, 0.0, 15.5], 9.0)] {
            let mut stage = Stage::floor(30, 30);
            stage.fill([0, -4, 0], [29, -1, 29], "stone");
            stage.fill([13, *heights.start(), 12], [21, *heights.end(), 18], block);
            stage.put("hen", [10.5, 0.0, 15.5]);
            stage.order("hen", order.clone()).unwrap();
            for _ in 0..800 {
                stage.play(1);
                let at = stage.at("hen");
                let is_over = (13.3..21.7).contains(&at.x) && (12.3..18.7).contains(&at.z);
                assert!(!is_over, "{order:?} led to {block} at {at}");
            }
            assert_eq!(stage.arrivals(), usize::from(order != Order::Wander(9.0)), "{block}");
        }
    }
}

#[test]
fn one_that_stands_in_fire_gets_out() {
    for order in [Order::Wander(9.0), flee([8.5, 0.0, 15.5], 9.0)] {
        let mut stage = Stage::floor(30, 30);
        stage.fill([9, 0, 14], [11, 0, 16], "fire");
        stage.put("hen", [10.5, 0.0, 15.5]);
        stage.order("hen", order.clone()).unwrap();
        stage.play(100);
        assert!((stage.at("hen").xz() - glam::dvec2(10.5, 15.5)).abs().max_element() > 1.8, "{order:?}");
    }
}

#[test]
fn one_that_stands_in_fire_at_a_ledge_leaves_it_on_the_side_with_a_way_back() {
    let scene = Scene::side_view("T.....!!!....\n#########....\n#########....\n#########....\n#############");
    for order in [Order::Wander(8.0), flee(scene.mark('T'), 16.0)] {
        let mut stage = Stage::new(scene.world());
        stage.put("hen", [8.5, 4.0, 0.5]);
        stage.order("hen", order.clone()).unwrap();
        stage.play(300);
        assert!(stage.at("hen").y == 4.0 && stage.at("hen").x < 5.71, "{order:?} at {}", stage.at("hen"));
    }
}

#[test]
fn a_cornered_agent_goes_as_far_as_it_can_says_stuck_and_runs_on_when_it_can() {
    let dead_ends = [
        "............\n.########...\n.#G....S.T..\n.########...\n............",
        "###......\n#G#......\n#.#......\n#.#######\n#.....S.T\n#########",
        "#######\n#G....#\n#.....#\n#..S..#\n#...T.#\n#######",
        "----G..S.T",
        "..!!G..S.T",
    ];
    for scene in dead_ends.map(Scene::top_view) {
        let mut stage = Stage::new(scene.world());
        stage.put("hen", scene.mark('S'));
        stage.order("hen", flee(scene.mark('T'), 16.0)).unwrap();
        stage.play(400);
        let at = stage.at("hen");
        let picture = scene.picture(&[at.into()]);
        assert!(at.distance(scene.mark('G').into()) < 0.8, "at {at}\n{picture}");
        assert_eq!(stage.take_events(), ["stuck"], "{picture}");
        stage.fill([-30, 0, -30], [30, 0, 30], "stone");
        stage.fill([-30, 1, -30], [30, 4, 30], "air");
        stage.play(200);
        assert_eq!(stage.take_events(), ["arrived"]);
    }
}

#[test]
fn a_fleeing_agent_that_is_far_enough_stays_where_it_is() {
    let mut stage = Stage::floor(40, 3);
    stage.put("hen", [20.5, 0.0, 1.5]);
    stage.order("hen", flee([0.5, 0.0, 1.5], 16.0)).unwrap();
    stage.play(40);
    assert_eq!((stage.at("hen").x, stage.take_events()), (20.5, vec!["arrived"]));
}

#[test]
fn a_flyer_wanders_in_the_air_or_on_the_ground_as_it_began() {
    for height in [0.0, 3.0, 30.0] {
        let home = DVec3::new(10.5, height, 10.5);
        let mut stage = Stage::floor(21, 21);
        stage.put_as("bee", home.into(), spec(|spec| spec.can_fly = true));
        stage.order("bee", Order::Wander(6.0)).unwrap();
        let mut furthest: f64 = 0.0;
        for _ in 0..600 {
            stage.play(1);
            furthest = furthest.max(stage.at("bee").distance(home));
            assert_eq!(stage.agent("bee").phase == Phase::Ground, height == 0.0);
        }
        assert!((3.0..6.5).contains(&furthest), "{furthest} from a height of {height}");
    }
}
