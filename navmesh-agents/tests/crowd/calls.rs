//! Bad input, limits, the search budget and determinism.

use navmesh_agents::{AgentSpec, Command, Crowd, CrowdError, CrowdLimits, Order, Threat, Tick};
use navmesh_query::Cancel;
use voxnav_fixtures::{DEMO_TRIPS, demo_world};

use crate::stage::{Stage, follow, spec};

#[test]
fn bad_commands_are_refused_one_by_one_and_leave_the_order_alone() {
    let mut stage = Stage::floor(10, 3);
    stage.put("npc", [0.5, 0.0, 1.5]);
    let cases = [
        ("npc", Order::WalkTo([9.5, 0.0, 1.5]), ""),
        ("ghost", Order::Stop, "no agent \"ghost\""),
        ("npc", Order::WalkTo([0.5, 40.0, 0.5]), "no way"),
        ("npc", Order::WalkTo([f64::NAN, 0.0, 0.0]), "to.x"),
        ("npc", follow("npc", 2.0), "its own target"),
        ("npc", follow("ghost", 2.0), "no agent"),
        ("npc", follow("npc", -1.0), "distance is -1"),
        ("npc", Order::Wander(1e9), "from 1 to 256"),
        ("npc", Order::Flee { from: Threat::Position([0.0, 1e5, 0.0]), distance: 5.0 }, "from.y"),
    ];
    let report = stage.call(|tick| {
        tick.commands = cases.iter().map(|(id, order, _)| Command::new(*id, order.clone())).collect();
        tick.positions.push(("ghost".into(), [0.0; 3]));
    });
    for (outcome, (.., words)) in report.accepted.iter().zip(&cases) {
        let message = outcome.as_ref().err().map_or(String::new(), ToString::to_string);
        assert!(
            message.contains(words) && message.is_empty() == words.is_empty(),
            "{message:?} lacks {words:?}"
        );
    }
    assert_eq!(report.unknown, ["ghost"]);
    stage.finish();
    assert_eq!(stage.take_events(), ["arrived"]);
}

#[test]
fn bad_agents_and_calls_change_nothing() {
    let stage = Stage::floor(3, 3);
    let mut limits = CrowdLimits::default();
    limits.agents = 1;
    let mut crowd = Crowd::new(limits);
    assert!(crowd.put("", [0.0; 3], AgentSpec::default()).is_err());
    assert!(crowd.put("a", [0.0; 3], spec(|spec| spec.walk_speed = f64::NAN)).is_err());
    assert!(crowd.put("a", [0.0; 3], spec(|spec| spec.options.radius = 9.0)).is_err());
    crowd.put("a", [0.0; 3], AgentSpec::default()).unwrap();
    assert!(matches!(crowd.put("b", [0.0; 3], AgentSpec::default()), Err(CrowdError::Full { limit: 1, .. })));
    crowd.put("a", [1.0, 5.0, 1.0], AgentSpec::default()).unwrap();
    let mut tick = Tick::default();
    tick.positions = vec![("a".into(), [2.0; 3]), ("a".into(), [f64::INFINITY; 3])];
    assert!(crowd.tick(&stage.navigator, &stage.world, tick).is_err());
    assert_eq!((crowd.count(), crowd.get("a").unwrap().position), (1, [1.0, 5.0, 1.0]));
}

/// Sixty agents on the demo's trips, with a small budget.
fn rush() -> Stage {
    let mut stage = Stage::new(demo_world());
    let mut limits = CrowdLimits::default();
    limits.search_steps = 2000;
    stage.crowd = Crowd::new(limits);
    for (id, trip) in DEMO_TRIPS.iter().cycle().take(60).enumerate() {
        stage.put(&id.to_string(), trip.from);
        let _ = stage.order(&id.to_string(), Order::WalkTo(trip.to));
    }
    stage
}

#[test]
fn searches_are_spread_over_ticks_and_outlast_a_cancelled_call() {
    let mut stage = rush();
    let cancel = Cancel::default();
    cancel.cancel();
    let all = stage.call(|tick| tick.limits.cancel = Some(cancel)).waiting;
    let first = stage.call(|_| {}).waiting;
    assert!(0 < first && first < all, "{first} of {all}");
    stage.crowd.remove("41");
    stage.crowd.remove("40");
    stage.put("40", DEMO_TRIPS[0].from);
    assert_eq!(stage.call(|tick| tick.ticks = 0).waiting, first - 2);
    assert_eq!(stage.call(|tick| tick.ticks = 10).waiting, 0);
    assert!(stage.take_events().iter().all(|&event| event != "stopped"));
}

#[test]
fn the_answers_depend_on_neither_threads_nor_cache_nor_how_ticks_are_grouped() {
    let run = |threads: usize, ticks: u32, is_forgetful: bool| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut stage = rush();
            for id in (60..300).map(|id| id.to_string()) {
                stage.put(&id, DEMO_TRIPS[id.len() % DEMO_TRIPS.len()].from);
                stage.order(&id, Order::Wander(8.0)).unwrap();
            }
            if is_forgetful {
                stage.navigator.forget(&stage.world);
            }
            (0..100 / ticks).for_each(|_| drop(stage.call(|tick| tick.ticks = ticks)));
            format!("{:?} {:?}", stage.crowd.agents().collect::<Vec<_>>(), stage.events)
        })
    };
    assert!(run(1, 1, false) == run(3, 20, true));
}
