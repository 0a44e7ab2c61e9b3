//! Many agents with one target.

use glam::DVec3;
use navmesh_agents::{AgentEventKind, AgentSpec, Command, Crowd, CrowdLimits, Order};
use voxnav_fixtures::{DEMO_TRIPS, demo_world};

use crate::stage::{Stage, follow, spec};

const PLAYER: [f64; 3] = [55.5, 0.0, 15.5];

/// Puts agents in rows of ten from a corner, and gives them all one order.
fn muster(stage: &mut Stage, count: u32, corner: [f64; 3], spec: &AgentSpec, order: &Order) {
    let mut commands = Vec::new();
    for id in 0..count {
        let place = DVec3::from(corner) + DVec3::new((id / 10).into(), 0.0, (id % 10).into());
        stage.put_as(&id.to_string(), place.into(), spec.clone());
        commands.push(Command::new(id.to_string(), order.clone()));
    }
    let report = stage.call(|tick| (tick.ticks, tick.commands) = (0, commands));
    assert!(report.accepted.iter().all(Result::is_ok));
}

/// A floor with a wall to go round, and a player beyond that.
fn yard() -> Stage {
    let mut stage = Stage::floor(70, 31);
    stage.fill([30, 0, 0], [30, 3, 22], "stone");
    stage.put_as("player", PLAYER, spec(|spec| spec.pushable = false));
    stage
}

fn furthest(stage: &Stage) -> f64 {
    let player = stage.at("player").with_y(0.0);
    stage
        .crowd
        .agents()
        .map(|agent| player.distance(DVec3::from(agent.position).with_y(0.0)))
        .fold(0.0, f64::max)
}

fn count(stage: &Stage, kind: AgentEventKind) -> usize {
    stage.events.iter().filter(|event| event.kind == kind).count()
}

/// How often a search has read a tile.
fn tile_reads(stage: &Stage) -> u64 {
    let stats = stage.navigator.stats();
    stats.hits + stats.misses
}

#[test]
fn five_times_the_followers_do_not_search_twice_as_much() {
    for height in [0, 5] {
        let reads = |count: u32| {
            let mut stage = yard();
            stage.fill([70, -1, 0], [150, -1, 30], "stone");
            stage.fill([140, -1, 5], [148, height - 1, 25], "stone");
            stage.put("player", [144.5, height.into(), 15.5]);
            muster(&mut stage, count, [1.5, 0.0, 1.5], &AgentSpec::default(), &follow("player", 2.0));
            for tick in (0..100).map(f64::from) {
                stage.step_with(&[("player", [144.5, height.into(), 15.5 + 7.0 * (tick / 20.0).sin()])]);
            }
            assert!(stage.crowd.agents().skip(1).all(|agent| agent.walking));
            assert_eq!(
                self::count(&stage, AgentEventKind::Unreachable),
                if height > 0 { count as usize } else { 0 }
            );
            tile_reads(&stage)
        };
        let (few, many) = (reads(40), reads(200));
        assert!(many < 2 * few, "height {height}: {few} and {many}");
    }
}

#[test]
fn flyers_and_swimmers_keep_up_on_a_budget_that_is_too_small_for_a_search_each() {
    for flies in [true, false] {
        let mut stage = Stage::floor(120, 31);
        stage.fill([30, 0, 0], [30, 9, 22], "stone");
        if !flies {
            stage.fill([0, 0, 0], [29, 4, 30], "water");
            stage.fill([30, 0, 23], [30, 4, 30], "water");
            stage.fill([31, 0, 0], [119, 4, 30], "water");
        }
        let mut limits = CrowdLimits::default();
        limits.search_steps = 1;
        stage.crowd = Crowd::new(limits);
        let player = |tick: u32| [110.5, 3.0, 15.5 + 7.0 * (f64::from(tick.min(150)) / 20.0).sin()];
        stage.put("player", player(0));
        let spec = spec(|spec| (spec.can_fly, spec.can_swim) = (flies, !flies));
        muster(&mut stage, 200, [1.5, 3.0, 1.5], &spec, &follow("player", 3.0));
        for now in 0..1300 {
            let waiting = stage.call(|tick| tick.positions.push(("player".into(), player(now)))).waiting;
            assert!(waiting == 0 || !(60..120).contains(&now), "flies {flies}: {waiting} wait in tick {now}");
        }
        assert!(furthest(&stage) < 12.0, "flies {flies}: {}", furthest(&stage));
    }
}

#[test]
fn a_horde_gathers_in_a_disc_falls_still_and_closes_up_when_its_front_is_gone() {
    let mut stage = yard();
    muster(&mut stage, 150, [1.5, 0.0, 1.5], &AgentSpec::default(), &follow("player", 1.5));
    stage.play(900);
    assert!(stage.closest() > 0.55 && furthest(&stage) < 7.0, "{} to {}", stage.closest(), furthest(&stage));
    assert_eq!((stage.crowd.changed().count(), count(&stage, AgentEventKind::Stuck)), (0, 0));
    let is_in_front = |id: &String| stage.at(id).distance(PLAYER.into()) < 3.0;
    for id in (0..150).map(|id| id.to_string()).filter(is_in_front).collect::<Vec<_>>() {
        stage.crowd.remove(&id);
    }
    stage.events.clear();
    stage.play(200);
    assert!(count(&stage, AgentEventKind::Reached) >= 5, "{:?}", stage.events);
}

#[test]
fn a_horde_follows_a_target_that_moves_away_and_a_way_that_changes() {
    let mut stage = yard();
    muster(&mut stage, 60, [1.5, 0.0, 1.5], &AgentSpec::default(), &follow("player", 2.0));
    stage.play(40);
    stage.fill([30, 0, 23], [30, 3, 30], "stone");
    stage.play(300);
    assert_eq!(count(&stage, AgentEventKind::Unreachable), 60);
    stage.fill([30, 0, 0], [30, 3, 4], "air");
    stage.play(500);
    assert!(furthest(&stage) < 7.0, "{}", furthest(&stage));
    (0..600).for_each(|_| stage.step_with(&[("player", [10.5, 0.0, 20.5])]));
    assert!(furthest(&stage) < 7.0, "{}", furthest(&stage));
    assert_eq!(count(&stage, AgentEventKind::Stuck), 0);
}

#[test]
fn joining_a_trail_takes_nobody_through_fire_or_down_a_one_way_drop() {
    let mut stage = yard();
    muster(&mut stage, 100, [1.5, 0.0, 10.5], &AgentSpec::default(), &follow("player", 2.0));
    stage.fill([14, 0, 3], [22, 0, 27], "fire");
    stage.watch(400, |stage| {
        let is_burnt = |[x, _, z]: [f64; 3]| (13.71..23.29).contains(&x) && (2.71..28.29).contains(&z);
        assert_eq!(stage.crowd.agents().find(|agent| is_burnt(agent.position)), None);
    });

    // The target is out of reach of all. Half start on a terrace beside the others' way, with no way back up.
    let mut stage = yard();
    stage.fill([0, 0, 0], [25, 1, 5], "stone");
    stage.fill([30, 0, 23], [30, 3, 30], "stone");
    muster(&mut stage, 40, [1.5, 0.0, 6.5], &AgentSpec::default(), &follow("player", 2.0));
    stage.play(5);
    for x in 0..10 {
        let id = format!("high{x}");
        stage.put(&id, [f64::from(x) + 1.5, 2.0, 5.5]);
        stage.order(&id, follow("player", 2.0)).unwrap();
    }
    stage.play(300);
    assert!((0..10).all(|x| stage.at(&format!("high{x}")).y == 2.0));
}

#[test]
fn walkers_with_one_goal_all_arrive_over_real_ground() {
    for trip in DEMO_TRIPS {
        let mut stage = Stage::new(demo_world());
        for id in (0..24).map(|id| id.to_string()) {
            stage.put(&id, trip.from);
            let _ = stage.order(&id, Order::WalkTo(trip.to));
        }
        let sent = stage.crowd.agents().filter(|agent| agent.walking).count();
        stage.watch(4000, |stage| {
            let end = |id| stage.crowd.waypoints(id).last().map(|waypoint| DVec3::from(waypoint.position));
            assert!(end("23").is_none_or(|end| end.distance(trip.to.into()) < 3.0));
        });
        assert_eq!(stage.arrivals(), sent, "{:?} to {:?}: {:?}", trip.from, trip.to, stage.take_events());
    }
}

#[test]
fn a_horde_s_answers_depend_on_neither_threads_nor_how_ticks_are_grouped() {
    let run = |threads: usize, ticks: u32| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut stage = yard();
            stage.crowd = Crowd::new(CrowdLimits::default());
            stage.put("player", [2.5, 0.0, 28.5]);
            stage.send("player", PLAYER);
            muster(&mut stage, 280, [1.5, 0.0, 1.5], &AgentSpec::default(), &follow("player", 2.0));
            for x in 35..45 {
                stage.fill([x, 0, x - 20], [x, 2, x - 16], "stone");
                (0..20 / ticks).for_each(|_| drop(stage.call(|tick| tick.ticks = ticks)));
            }
            format!("{:?} {:?}", stage.crowd.agents().collect::<Vec<_>>(), stage.events)
        })
    };
    assert!(run(1, 1) == run(3, 20));
}

#[test]
fn a_horde_goes_round_a_pit_that_opens_in_its_way_and_ignores_a_distant_cart() {
    for order in [follow("player", 2.0), Order::WalkTo([60.5, 0.0, 15.5])] {
        let mut stage = yard();
        stage.fill([30, 0, 0], [30, 3, 22], "air");
        stage.fill([0, -4, 0], [69, -2, 30], "stone");
        muster(&mut stage, 40, [1.5, 0.0, 10.5], &AgentSpec::default(), &order);
        stage.play(20);
        stage.fill([45, 0, 0], [45, 3, 30], "stone");
        stage.play(25);
        stage.fill([45, 0, 0], [45, 3, 30], "air");
        stage.play(60);
        assert_eq!(count(&stage, AgentEventKind::Unreachable) + count(&stage, AgentEventKind::Stopped), 0);

        // It is shallow enough to drop into, and too deep to get out of.
        let front = stage.crowd.agents().skip(1).map(|agent| agent.position[0] as i32).max().unwrap();
        stage.fill([front + 6, -3, 5], [front + 10, -1, 25], "air");
        stage.watch(900, |stage| {
            assert!(stage.crowd.agents().all(|agent| agent.position[1] == 0.0), "{order:?}")
        });
        assert!(furthest(&stage) < 9.0, "{order:?}: {}", furthest(&stage));
    }
}

#[test]
fn a_horde_rounds_a_corner_sooner_through_a_wide_gap() {
    let ticks_through = |gap: i32| {
        let mut stage = Stage::floor(70, 23 + gap);
        stage.fill([30, 0, 0], [30, 3, 22], "stone");
        muster(&mut stage, 250, [1.5, 0.0, 1.5], &AgentSpec::default(), &Order::WalkTo([65.5, 0.0, 3.5]));
        let all_are_through = |_: &u32| {
            stage.call(|_| {});
            let through = stage.crowd.agents().filter(|agent| agent.position[0] > 42.0);
            for id in through.map(|agent| agent.id.to_owned()).collect::<Vec<_>>() {
                stage.crowd.remove(&id);
            }
            stage.crowd.count() == 0
        };
        f64::from((0..2000).find(all_are_through).unwrap())
    };
    let (narrow, wide) = (ticks_through(2), ticks_through(8));
    assert!(wide < 0.85 * narrow, "{wide} ticks against {narrow}");
}
