//! `explain` for a flyer and a swimmer.

use navmesh_query::{Cause, Explanation, Limits, Mode, Options, Status, Trip};
use navmesh_world::{MissingChunks, World, Write};

use crate::harness::{Harness, NEVER, assert_at, built, with};

const WEST: [f64; 3] = [3.5, 3.0, 3.5];
const EAST: [f64; 3] = [17.5, 3.0, 3.5];
const MEDIA: [(Mode, &str); 2] = [(Mode::Fly, "air"), (Mode::Swim, "water")];

/// A closed hall, split by a wall at x = 10.
fn hall(medium: &str) -> Write {
    let hall = Write::new().fill([-1, -9, -1], [21, 13, 13], "stone").fill([0, -8, 0], [20, 12, 12], medium);
    hall.fill([10, -8, 0], [10, 12, 12], "glass")
}

fn body(mode: Mode, radius: f64, height: f64) -> Options {
    with(|o| {
        o.mode = mode;
        o.radius = radius;
        o.height = height;
    })
}

/// An explanation with this cause and these words, whose remedy works.
#[track_caller]
fn assert_explained(
    harness: &Harness,
    options: &Options,
    [from, to]: [[f64; 3]; 2],
    cause: Cause,
    words: &str,
) -> Explanation {
    let trip = Trip::new(from, to);
    let explanation = harness.navigator.explain(&harness.world, options, Limits::default(), &trip).unwrap();
    assert!(explanation.cause == Some(cause) && explanation.reason.contains(words), "{explanation:?}");
    assert_eq!(explanation.path, harness.compute(options, &trip));
    if let Some(remedy) = &explanation.remedy {
        assert_eq!(harness.any_mode_path(remedy, &trip).status, Status::Success);
    }
    explanation
}

#[test]
fn a_trip_that_arrives_has_no_cause_and_keeps_its_ends() {
    for (mode, medium) in MEDIA {
        let harness = built(hall(medium).fill([10, 8, 8], [10, 9, 8], medium));
        let trip = Trip::new(WEST, EAST);
        let explanation = harness
            .navigator
            .explain(&harness.world, &body(mode, 0.3, 1.8), Limits::default(), &trip)
            .unwrap();
        assert_eq!((explanation.cause, explanation.from, explanation.to), (None, Some(WEST), Some(EAST)));
    }
}

#[test]
fn a_window_high_up_is_too_low_or_too_narrow() {
    for (mode, medium) in MEDIA {
        // The way to it passes under a beam, which has all the room below it that the body needs.
        let beam = hall(medium).fill([5, 2, 0], [5, 12, 12], "stone");
        let harness = built(beam.fill([10, 8, 8], [10, 9, 8], medium));
        let explanation = assert_explained(
            &harness,
            &body(mode, 0.3, 2.5),
            [WEST, EAST],
            Cause::LowCeiling,
            "ceiling 2 is lower",
        );
        assert_eq!((explanation.block.unwrap().0, explanation.remedy.unwrap().height), ([10, 10, 8], 2.0));
        let explanation = assert_explained(
            &harness,
            &body(mode, 0.6, 1.8),
            [WEST, EAST],
            Cause::NarrowOpening,
            "opening 1 is",
        );
        assert_at(explanation.at.unwrap(), [10.0, 8.0, 8.5], 1.5);
        assert_eq!(explanation.remedy.unwrap().radius, 0.45);
    }
}

#[test]
fn a_hatch_is_too_narrow_although_a_walker_could_step_on_its_rim() {
    for (mode, medium) in MEDIA {
        let harness = built(hall(medium).fill([0, 7, 0], [9, 7, 12], "stone_slab").set([6, 7, 6], medium));
        let ends = [WEST, [3.5, 10.0, 3.5]];
        assert_explained(&harness, &body(mode, 0.5, 0.5), ends, Cause::NarrowOpening, "and 0.0125 of play");
    }
}

#[test]
fn a_wall_is_named_and_no_drop_or_step() {
    for (mode, medium) in MEDIA {
        let explanation = assert_explained(
            &built(hall(medium)),
            &body(mode, 0.3, 1.8),
            [WEST, EAST],
            Cause::NotJoined,
            "a solid",
        );
        assert_eq!((explanation.block.unwrap().0, explanation.remedy), ([10, 3, 3], None));
    }
}

#[test]
fn a_door_and_a_forbidden_label_are_named() {
    let door = |half: &str| format!("oak_door[facing=east,half={half},open=false]");
    let harness = built(hall("air").set([10, 8, 8], door("lower")).set([10, 9, 8], door("upper")));
    let mut flyer = body(Mode::Fly, 0.3, 1.8);
    assert!(
        assert_explained(&harness, &flyer, [WEST, EAST], Cause::ClosedDoor, "oak_door")
            .remedy
            .unwrap()
            .can_open_doors
    );
    flyer.costs.insert("hazard".into(), NEVER);
    let harness = built(hall("air").fill([10, 8, 8], [10, 9, 8], "fire"));
    assert_eq!(
        assert_explained(&harness, &flyer, [WEST, EAST], Cause::ForbiddenLabel, "hazard").block.unwrap().0[0],
        10
    );
}

#[test]
fn an_end_is_told_what_it_lacks_which_is_not_a_floor() {
    let flyer = body(Mode::Fly, 0.3, 1.8);
    let harness = built(hall("air").fill([11, -8, 0], [20, 12, 12], "water"));
    assert_explained(&harness, &flyer, [WEST, EAST], Cause::NoStandingPlace, "to is inside a fluid");
    assert_explained(&harness, &flyer, [EAST, WEST], Cause::NoStandingPlace, "from is inside a fluid");
    for (mode, medium) in MEDIA {
        let rock = hall(medium).fill([10, -8, 0], [20, 12, 12], "stone");
        assert_explained(
            &built(rock.clone()),
            &body(mode, 0.3, 1.8),
            [WEST, EAST],
            Cause::NoStandingPlace,
            "inside a solid",
        );
        let shaft = built(rock.fill([17, -8, 3], [17, 12, 3], medium));
        assert_explained(
            &shaft,
            &body(mode, 0.6, 1.8),
            [WEST, EAST],
            Cause::NarrowOpening,
            "at to, opening 1",
        );
    }
}

#[test]
fn water_stops_a_flyer_and_a_high_bank_or_the_air_a_swimmer() {
    let harness = built(hall("air").fill([10, -8, 0], [10, 12, 12], "water"));
    assert_explained(
        &harness,
        &body(Mode::Fly, 0.3, 1.8),
        [WEST, EAST],
        Cause::NotJoined,
        "a fluid is in the way",
    );
    let swimmer = body(Mode::Swim, 0.3, 1.8);
    let pool = hall("air").fill([0, -8, 0], [9, 3, 12], "water").fill([10, -8, 0], [20, 12, 12], "air");
    let bank = built(pool.clone().fill([10, -8, 0], [20, 6, 12], "stone"));
    let explanation =
        assert_explained(&bank, &swimmer, [WEST, [17.5, 7.0, 3.5]], Cause::HighStep, "bank 3 is higher");
    assert_at(explanation.at.unwrap(), [9.7, 3.9, 3.5], 0.1);
    let perch = built(pool.set([4, 9, 3], "stone").set([4, 9, 4], "stone"));
    assert_explained(&perch, &swimmer, [WEST, [4.5, 10.0, 3.5]], Cause::NotJoined, "the water ends");
}

#[test]
fn an_unsent_chunk_is_named() {
    let harness = Harness::new(World::new(MissingChunks::Unknown));
    for (mode, _) in MEDIA {
        assert_explained(&harness, &body(mode, 0.3, 1.8), [WEST, EAST], Cause::UnsentChunk, "chunk 0, 0");
    }
}
