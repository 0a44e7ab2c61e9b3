//! Bodies of many sizes on seeded worlds of mixed shapes.

use std::ops::Range;

use navmesh_agents::{AgentEvent, AgentEventKind, AgentSpec, Order};
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::Judge;

use crate::stage::{Stage, flee, follow, spec};

/// `VOXNAV_SEEDS=100..200` tries others.
fn seeds() -> Range<u64> {
    let text = std::env::var("VOXNAV_SEEDS").unwrap_or("0..60".into());
    let (first, end) = text.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

fn spec_of(case: &RandomCase) -> AgentSpec {
    let walker = case.walker.clone();
    spec(|spec| {
        let options = &mut spec.options;
        options.radius = walker.radius;
        options.height = walker.height;
        options.max_drop = walker.max_drop;
        options.can_jump = walker.can_jump;
        options.jump_height = walker.jump_height;
        options.can_climb = walker.can_climb;
        options.can_open_doors = walker.can_open_doors;
        options.step_height = walker.step_height;
        options.max_gap = walker.max_gap;
        options.can_climb_walls = walker.can_climb_walls;
        options.opens = walker.opens;
        options.costs = walker.costs;
    })
}

/// Sends agents between random places, `together` at a time. Gives the trips taken, and those that failed.
fn travel(seeds: Range<u64>, together: usize) -> (usize, Vec<String>) {
    travel_in(seeds, together, |seed| RandomCase::new(seed, 14))
}

fn travel_in(seeds: Range<u64>, together: usize, case: fn(u64) -> RandomCase) -> (usize, Vec<String>) {
    let mut taken = 0;
    let mut failures = Vec::new();
    for seed in seeds {
        let mut case = case(seed);
        let mut stage = Stage::new(case.sketch.world());
        let walker = case.walker.clone();
        let places = case.places(&Judge::new(&stage.world, &walker), 24, 8);
        let spec = spec_of(&case);
        for trips in places.as_chunks::<2>().0.chunks(together) {
            let mut sent = Vec::new();
            for (id, &[from, to]) in trips.iter().enumerate() {
                stage.put_as(&id.to_string(), from, spec.clone());
                match stage.order(&id.to_string(), Order::WalkTo(to)) {
                    Ok(()) => sent.push((id.to_string(), from, to)),
                    Err(_) => drop(stage.crowd.remove(&id.to_string())),
                }
            }
            stage.watch(1500, |_| {});
            for (id, from, to) in sent {
                let last =
                    stage.events.iter().rfind(|event| *event.agent == id).map(|event| event.kind.name());
                let is_fall = |event: &&AgentEvent| *event.agent == id && event.kind == AgentEventKind::Fell;
                if let Some(fall) = stage.events.iter().find(is_fall) {
                    failures.push(format!("seed {seed}, {from:?} to {to:?}: {fall:?}"));
                }
                if last != Some("arrived") {
                    failures.push(format!("seed {seed}, {from:?} to {to:?}: {last:?} at {}", stage.at(&id)));
                }
                taken += 1;
                stage.crowd.remove(&id);
            }
            stage.events.clear();
        }
    }
    (taken, failures)
}

#[test]
fn every_trip_that_is_accepted_arrives_without_a_long_fall() {
    let (taken, failures) = travel(seeds(), 1);
    assert!(
        taken > 0 && failures.is_empty(),
        "{} of {taken} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

fn mob_case(seed: u64) -> RandomCase {
    let case = RandomCase::new(seed, 14).with_mob();
    if seed.is_multiple_of(2) { case } else { case.with_trenches() }
}

#[test]
fn one_that_jumps_twice_lands_in_between() {
    assert_eq!(travel_in(1468..1469, 1, mob_case).1, Vec::<String>::new());
}

#[test]
fn one_with_no_room_to_get_on_to_scaffolding_walks_into_it() {
    assert_eq!(travel_in(4256..4257, 1, mob_case).1, Vec::<String>::new());
}

#[test]
fn those_of_mobs_too() {
    let (taken, failures) = travel_in(seeds(), 1, mob_case);
    assert!(
        taken > 0 && failures.is_empty(),
        "{} of {taken} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

#[test]
fn in_a_throng_too() {
    let (taken, failures) = travel(seeds(), 12);
    assert!(
        taken > 0 && failures.is_empty(),
        "{} of {taken} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

/// Sends many agents to one random place, and asserts that all arrive without a long fall.
fn converge(seeds: Range<u64>) {
    let mut taken = 0;
    let mut failures = Vec::new();
    for seed in seeds {
        let mut case = RandomCase::new(seed, 14);
        let mut stage = Stage::new(case.sketch.world());
        let walker = case.walker.clone();
        let places = case.places(&Judge::new(&stage.world, &walker), 24, 8);
        let Some((&goal, starts)) = places.split_first() else { continue };
        // One sets out in each tick, so that the later find trails to join. Each leaves when it is there.
        let mut starts = starts.iter().enumerate();
        for _ in 0..3000 {
            if let Some((id, &from)) = starts.next() {
                stage.put_as(&id.to_string(), from, spec_of(&case));
                match stage.order(&id.to_string(), Order::WalkTo(goal)) {
                    Ok(()) => taken += 1,
                    Err(_) => drop(stage.crowd.remove(&id.to_string())),
                }
            } else if stage.crowd.count() == 0 {
                break;
            }
            stage.play(1);
            for event in std::mem::take(&mut stage.events) {
                match event.kind {
                    AgentEventKind::Arrived => drop(stage.crowd.remove(&event.agent)),
                    AgentEventKind::Fell | AgentEventKind::Stuck | AgentEventKind::Stopped => {
                        failures.push(format!("seed {seed}: {event:?}"))
                    }
                    _ => {}
                }
            }
        }
        failures.extend(stage.crowd.agents().map(|agent| format!("seed {seed}, to {goal:?}: {agent:?}")));
    }
    assert!(
        taken > 0 && failures.is_empty(),
        "{} of {taken} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

#[test]
fn in_a_horde_too() {
    converge(seeds());
}

#[test]
fn a_jam_ends_although_those_in_it_are_shoved_to_and_fro() {
    converge(186..187);
}

#[test]
fn one_that_is_shoved_off_its_way_again_and_again_pushes_through() {
    converge(1499..1500);
}

#[test]
fn one_whose_path_winds_round_one_place_is_not_stuck() {
    converge(2187..2188);
}

#[test]
fn one_that_comes_back_to_its_line_on_another_floor_does_not_follow_it_into_a_pit() {
    converge(4589..4590);
}

#[test]
fn two_short_falls_that_end_in_one_tick_are_no_long_one() {
    converge(2768..2769);
}

#[test]
fn one_that_is_held_up_on_a_narrow_ledge_pushes_through_in_the_end() {
    assert_eq!(travel(106..107, 12).1, Vec::<String>::new());
}

#[test]
fn one_that_is_pushed_a_hair_off_the_navmesh_gets_back() {
    for seed in [97, 397] {
        assert_eq!(travel(seed..seed + 1, 12).1, Vec::<String>::new());
    }
}

/// Plays each seed alone, in a throng and in a horde.
fn all_arrive(seeds: &[u64]) {
    for &seed in seeds {
        for together in [1, 12] {
            assert_eq!(travel(seed..seed + 1, together).1, Vec::<String>::new());
        }
        converge(seed..seed + 1);
    }
}

#[test]
fn one_that_strays_on_to_an_islet_of_the_navmesh_gets_off_it() {
    all_arrive(&[55, 479, 489, 596, 804, 920, 1184, 1439]);
}

#[test]
fn one_that_is_put_in_a_slot_that_it_fits_exactly_gets_out_or_is_refused() {
    all_arrive(&[545, 794]);
}

#[test]
fn one_that_cannot_walk_the_line_by_which_it_joins_its_horde_searches() {
    all_arrive(&[90, 467, 540, 700]);
}

#[test]
fn one_that_is_put_where_it_touches_lava_is_not_sent_through_that() {
    assert_eq!(travel(1852..1853, 1).1, Vec::<String>::new());
}

#[test]
fn one_that_cannot_steer_round_a_standing_body_pushes_through() {
    all_arrive(&[1371]);
}

#[test]
fn nobody_is_pushed_between_two_corners_that_it_fits_exactly() {
    all_arrive(&[1203, 1827]);
}

#[test]
fn a_throng_gets_on_to_the_top_of_scaffolding() {
    all_arrive(&[1908]);
}

#[test]
fn a_jump_ends_on_its_landing_place_under_the_top_of_scaffolding() {
    all_arrive(&[498]);
}

#[test]
fn a_step_down_right_after_a_jump_up_is_no_long_fall() {
    all_arrive(&[723, 771]);
}

#[test]
fn one_that_chooses_its_own_goal_can_always_go_back() {
    roam(seeds());
}

#[test]
fn even_if_it_starts_in_harm() {
    roam(363..364);
}

/// Lets agents choose their own goals, and asserts that they keep a way back to their start.
fn roam(seeds: Range<u64>) {
    let mut tried = 0;
    for seed in seeds {
        let mut case = RandomCase::new(seed, 14);
        let mut stage = Stage::new(case.sketch.world());
        let walker = case.walker.clone();
        let places = case.places(&Judge::new(&stage.world, &walker), 6, 8);
        for &[home, other] in places.as_chunks::<2>().0 {
            for order in [Order::Wander(8.0), flee(other, 20.0), follow("other", 0.0)] {
                stage.put_as("npc", home, spec_of(&case));
                stage.put("other", [other[0], other[1] + 30.0, other[2]]);
                // Its start is no standing place that it may return to.
                if stage.order("npc", Order::WalkTo(home)).is_err() {
                    continue;
                }
                stage.order("npc", order.clone()).unwrap();
                let aloft = stage.agent("other").position;
                (0..150).for_each(|_| stage.step_with(&[("other", aloft)]));
                let way_back = stage.order("npc", Order::WalkTo(home));
                assert_eq!(way_back, Ok(()), "seed {seed}, {order:?} from {home:?} to {}", stage.at("npc"));
                stage.crowd.remove("npc");
                tried += 1;
            }
        }
    }
    assert!(tried > 0);
}
