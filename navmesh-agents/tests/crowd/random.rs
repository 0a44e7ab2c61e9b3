//! Bodies of many sizes on seeded worlds of mixed shapes.

use navmesh_agents::Order;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::Judge;

use crate::stage::{Stage, spec};

/// `VOXNAV_SEEDS=100..200` tries others.
fn seeds() -> std::ops::Range<u64> {
    let text = std::env::var("VOXNAV_SEEDS").unwrap_or("0..60".into());
    let (first, end) = text.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// Sends agents between random places, `together` at a time. Gives the trips taken, and those that failed.
fn travel(together: usize) -> (usize, Vec<String>) {
    let (mut taken, mut failures) = (0, Vec::new());
    for seed in seeds() {
        let mut case = RandomCase::new(seed, 14);
        let (mut stage, walker) = (Stage::new(case.sketch.world()), case.walker.clone());
        let places = case.places(&Judge::new(&stage.world, &walker), 24, 8);
        let spec = spec(|spec| {
            let options = &mut spec.options;
            (options.radius, options.height, options.max_drop) =
                (walker.radius, walker.height, walker.max_drop);
            (options.can_jump, options.jump_height) = (walker.can_jump, walker.jump_height);
            (options.can_climb, options.can_open_doors) = (walker.can_climb, walker.can_open_doors);
            options.costs = walker.costs;
        });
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
fn every_trip_that_is_accepted_arrives() {
    let (taken, failures) = travel(1);
    assert!(
        taken > 0 && failures.is_empty(),
        "{} of {taken} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

#[test]
fn in_a_throng_too() {
    let (taken, failures) = travel(12);
    assert!(
        taken > 0 && failures.is_empty(),
        "{} of {taken} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}
