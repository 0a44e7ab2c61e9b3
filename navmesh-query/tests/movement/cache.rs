//! The tile cache: what is built when, and that the cache never decides an answer.

use std::time::Instant;

use navmesh_query::{Cancel, Limits, Navigator, Options, Path, QueryError, Status, Trip};
use navmesh_world::{Part, Write};
use voxnav_fixtures::{DEMO_MAX, DEMO_MIN, DEMO_TRIPS, Sketch, demo_world};

use crate::harness::*;

const PLAIN: [[f64; 3]; 2] = [[0.0; 3], [95.0, 10.0, 95.0]];

/// Three tiles by three, all built for a player.
fn warm_plain() -> Harness {
    let mut sketch = Sketch::default();
    sketch.fill([0, 0, 0], [95, 0, 95], "stone");
    sketch.set([40, 1, 40], "wheat[age=1]");
    let harness = Harness::new(sketch.world());
    assert_eq!(builds(&harness, &player()), 9);
    harness
}

/// How many of the plain's tiles are missing for these options.
fn builds(harness: &Harness, options: &Options) -> u64 {
    let before = harness.navigator.stats().builds;
    harness.ask(options, |finder| finder.warm(PLAIN[0], PLAIN[1], &|_, _| {})).unwrap();
    harness.navigator.stats().builds - before
}

fn builds_after(write: Write) -> u64 {
    let mut harness = warm_plain();
    harness.write(write);
    builds(&harness, &player())
}

/// Every trip between the demo's places.
fn demo_trips() -> Vec<Trip> {
    let places = || DEMO_TRIPS.iter().map(|trip| trip.to).chain([[54.5, 66.0, 92.5], [5.5, 200.0, 150.5]]);
    places().flat_map(|from| places().map(move |to| Trip::new(from, to))).collect()
}

fn answers(harness: &Harness, trips: impl Iterator<Item = Trip>) -> Vec<Path> {
    trips.map(|trip| harness.compute(&player(), &trip)).collect()
}

#[test]
fn an_edit_rebuilds_only_the_tiles_that_it_can_change() {
    assert_eq!(builds_after(Write::new().set([48, 1, 48], "stone")), 1);
    assert_eq!(builds_after(Write::new().set([32, 1, 48], "stone")), 2);
    assert_eq!(builds_after(Write::new().set([32, 1, 32], "stone")), 4);
    assert_eq!(builds_after(Write::new().part("crate", Part::new([48.0, 1.5, 48.0], [1.0; 3]))), 1);
}

#[test]
fn an_edit_that_keeps_shape_and_labels_rebuilds_nothing() {
    for (at, block) in [([40, 1, 40], "wheat[age=7]"), ([48, 0, 48], "dirt"), ([48, 0, 48], "stone")] {
        assert_eq!(builds_after(Write::new().set(at, block)), 0, "{block}");
    }
}

#[test]
fn a_tile_is_kept_for_an_older_snapshot_for_as_long_as_that_is_held() {
    let mut harness = warm_plain();
    let older = Harness { world: harness.world.clone(), navigator: harness.navigator.clone() };
    for x in 44..54 {
        harness.write(Write::new().set([x, 1, 48], "stone"));
        assert_eq!(
            (builds(&harness, &player()), builds(&older, &player()), builds(&harness, &player())),
            (1, 0, 0)
        );
    }
    let versions = |harness: &Harness| harness.navigator.navmeshes(&harness.world)[0].tiles;
    assert_eq!(versions(&harness), 10);
    drop(older);
    assert_eq!((builds(&harness, &player()), versions(&harness)), (0, 9));
}

#[test]
fn only_the_body_chooses_the_navmesh() {
    let harness = warm_plain();
    let same = [
        sized(0.26, 1.74),
        costing(&[("water", 3.0)]),
        with(|o| {
            o.can_climb = false;
            o.spacing = 1.0;
        }),
    ];
    for options in same {
        assert_eq!(builds(&harness, &options), 0, "{options:?}");
    }
    for options in [sized(0.35, 1.8), sized(0.3, 1.9), with(|o| o.can_jump = false)] {
        assert_eq!(builds(&harness, &options), 9, "{options:?}");
    }
    assert_eq!(builds(&harness, &player()), 0);
}

#[test]
fn a_named_floor_builds_only_the_tiles_that_have_it_and_others_never_see_them() {
    let mut harness = warm_plain();
    harness.write(Write::new().set([48, 0, 48], "gravel"));
    let named = costing(&[("gravel", 1.0)]);
    let trip = Trip::new([46.5, 1.0, 48.5], [50.5, 1.0, 48.5]);
    assert!(builds(&harness, &named) <= 1);
    assert_eq!(Route(harness.path(&named, &trip)).labels(), ["-", "gravel", "-"]);
    assert_eq!(Route(harness.path(&player(), &trip)).labels(), ["-"]);
    harness.write(Write::new().set([48, 0, 48], "sand"));
    assert_eq!(Route(harness.path(&named, &trip)).labels(), ["-"]);
}

#[test]
fn an_old_snapshot_keeps_its_answer() {
    let mut harness = warm_plain();
    let old = harness.world.clone();
    let trip = Trip::new([10.5, 1.0, 48.5], [80.5, 1.0, 48.5]);
    harness.write(Write::new().fill([48, 1, 0], [48, 3, 95], "stone"));
    assert_eq!(harness.path(&player(), &trip).status, Status::Closest);
    harness.world = old;
    assert_eq!(harness.path(&player(), &trip).status, Status::Success);
}

#[test]
fn answers_do_not_depend_on_what_is_cached() {
    let world = demo_world();
    let expected = answers(&Harness::new(world.clone()), demo_trips().into_iter());

    let mut backwards = answers(&Harness::new(world.clone()), demo_trips().into_iter().rev());
    backwards.reverse();
    assert_eq!(backwards, expected);

    let warm = Harness::new(world);
    let [min, max] = [DEMO_MIN, DEMO_MAX].map(|corner| corner.map(f64::from));
    warm.ask(&player(), |finder| finder.prepare_long_trips(min, max)).unwrap();
    assert_eq!(answers(&warm, demo_trips().into_iter()), expected);
}

#[test]
fn eviction_changes_no_answer_and_keeps_the_cache_under_its_size() {
    let mut sketch = Sketch::default();
    sketch.fill([0, 0, 0], [2047, 0, 31], "stone");
    (0..2048).step_by(5).for_each(|x| sketch.fill([x, 1, x % 23], [x, 3, x % 23 + 6], "stone"));
    let trips = || {
        (0..64)
            .map(|index| f64::from(index % 32 * 60))
            .map(|x| Trip::new([x + 2.5, 1.0, 9.5], [x + 42.5, 1.0, 20.5]))
    };
    let ample = Harness::new(sketch.world());
    let expected = answers(&ample, trips());

    let size = ample.navigator.stats().bytes / 4;
    let tight = Harness { world: ample.world.clone(), navigator: Navigator::new(size) };
    assert_eq!(answers(&tight, trips()), expected);
    assert!(tight.navigator.stats().bytes <= size);
    assert!(tight.navigator.stats().builds > ample.navigator.stats().builds);
}

#[test]
fn queries_at_once_build_each_tile_once() {
    let harness = Harness::new(warm_plain().world);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                harness.ask(&player(), |finder| finder.warm(PLAIN[0], PLAIN[1], &|_, _| {})).unwrap()
            });
        }
    });
    assert_eq!(harness.navigator.stats().builds, 9);
}

#[test]
fn one_thread_and_two_give_the_same_answers() {
    let world = demo_world();
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| answers(&Harness::new(world.clone()), demo_trips().into_iter()))
    });
    assert_eq!(one, two);
}

#[test]
fn limits_stop_a_query_and_say_which() {
    let world = demo_world();
    let trip = Trip::new(DEMO_TRIPS[1].from, DEMO_TRIPS[1].to);
    let stopped = |cache_bytes, set: &dyn Fn(&mut Limits)| {
        let navigator = Navigator::new(cache_bytes);
        let mut limits = Limits::default();
        set(&mut limits);
        navigator.pathfinder(&world, &player(), limits).and_then(|mut finder| finder.compute(&trip)).err()
    };
    let cancel = Cancel::default();
    cancel.cancel();
    assert_eq!(
        stopped(CACHE_BYTES, &|limits| limits.cancel = Some(cancel.clone())),
        Some(QueryError::Cancelled)
    );
    assert_eq!(
        stopped(CACHE_BYTES, &|limits| limits.deadline = Some(Instant::now())),
        Some(QueryError::TimedOut)
    );
    assert_eq!(stopped(CACHE_BYTES, &|limits| limits.quick_only = true), Some(QueryError::NotQuick));
    assert!(matches!(stopped(1000, &|_| {}), Some(QueryError::CacheTooSmall { .. })));
}
