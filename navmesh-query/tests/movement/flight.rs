//! `mode: fly`.

use std::collections::HashSet;

use glam::{DVec3, IVec3};
use navmesh_query::{Cancel, Limits, Mode, Navigator, Options, QueryError, Scatter, Status, Trip};
use navmesh_world::{MissingChunks, Modifier, Part, World, Write};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::distance;

use crate::harness::{Harness, NEVER, assert_at, assert_near, built, end_of, options_for, with};
use crate::seeded::seeds;
use crate::volume_judge::VolumeJudge;

const WEST: [f64; 3] = [3.5, 3.0, 3.5];
const EAST: [f64; 3] = [17.5, 3.0, 3.5];

fn flyer(radius: f64, height: f64) -> Options {
    with(|o| {
        o.mode = Mode::Fly;
        o.radius = radius;
        o.height = height;
    })
}

fn hall() -> Write {
    Write::new().fill([0, 0, 0], [20, 12, 12], "stone").fill([1, 1, 1], [19, 11, 11], "air")
}

fn two_rooms() -> Write {
    hall().fill([10, 1, 1], [10, 11, 11], "stone")
}

#[test]
fn a_clear_line_has_two_waypoints_and_keeps_its_ends() {
    let trip = Trip::new([1.3, 1.0, 1.3], [19.123, 10.2, 7.77]);
    let path = built(hall()).any_mode_path(&flyer(0.3, 1.8), &trip);
    assert_eq!(path.waypoints.iter().map(|w| w.position).collect::<Vec<_>>(), [trip.from, trip.to[0]]);
}

#[test]
fn an_end_that_is_a_hair_inside_a_wall_is_moved_out() {
    let path = built(hall()).any_mode_path(&flyer(0.3, 1.8), &Trip::new(WEST, [19.7003, 5.0, 5.0]));
    assert_at(end_of(&path), [19.697, 5.0, 5.0], 0.001);
}

#[test]
fn a_window_is_passed_by_the_shortest_path_and_only_by_a_body_that_fits() {
    let harness = built(two_rooms().fill([10, 8, 8], [10, 9, 8], "air"));
    let trip = Trip::new(WEST, EAST);
    let path = harness.any_mode_path(&flyer(0.3, 1.8), &trip);
    assert_eq!(path.waypoints.len(), 4);
    assert_near(path.length, 1.6 + distance(WEST, [9.7, 8.0, 8.3]) + distance([11.3, 8.0, 8.3], EAST), 0.02);
    for (radius, height, status) in
        [(0.45, 2.0, Status::Success), (0.55, 1.0, Status::Closest), (0.3, 2.1, Status::Closest)]
    {
        assert_eq!(harness.any_mode_path(&flyer(radius, height), &trip).status, status);
    }
}

#[test]
fn hardly_a_corner_of_a_flight_through_scattered_blocks_can_be_left_out() {
    let mut random = Pcg64Mcg::seed_from_u64(7);
    let mut cell = || [(); 3].map(|()| random.random_range(-20..20));
    let harness = built((0..6000).fold(Write::new(), |write, _| write.set(cell(), "stone")));
    let options = flyer(0.3, 0.9);
    let mut corners = 0;
    let mut needless = 0;
    for _ in 0..20 {
        let [from, to] = [cell(), cell()].map(|at| at.map(|v| f64::from(v) + 0.5));
        for three in harness.any_mode_path(&options, &Trip::new(from, to)).waypoints.windows(3) {
            let shortcut = [three[0].clone(), three[2].clone()];
            let blocked = harness.ask(&options, |finder| finder.check_occlusion(&shortcut, 0)).unwrap();
            corners += 1;
            needless += usize::from(blocked.is_none());
        }
    }
    assert!(corners > 60 && needless * 5 < corners, "{needless} of {corners}");
}

#[test]
fn volume_sections_are_counted_apart_from_tiles_and_keep_to_their_share() {
    let mut harness = built(two_rooms());
    let trip = Trip::new([-60.0, 5.0, 5.0], [90.0, 5.0, 5.0]);
    assert_eq!(harness.navigator.stats().derived_bytes, 0);
    let path = harness.compute(&flyer(0.3, 1.8), &trip);
    let stats = harness.navigator.stats();
    assert!(stats.derived_bytes > 4096 && stats.bytes == 0, "{stats:?}");
    harness.navigator.forget(&harness.world);
    assert_eq!(harness.navigator.stats().derived_bytes, 0);
    harness.navigator = Navigator::new(2 * stats.derived_bytes);
    assert_eq!(harness.compute(&flyer(0.3, 1.8), &trip), path);
    assert!((1..=stats.derived_bytes / 2).contains(&harness.navigator.stats().derived_bytes));
}

#[test]
fn shapes_doors_and_fluids_decide_what_is_open() {
    for (block, height, opens, status) in [
        ("stone_slab", 0.5, false, Status::Success),
        ("stone_slab", 0.6, false, Status::Closest),
        ("oak_door[facing=east,open=true]", 1.0, false, Status::Success),
        ("oak_door[facing=east]", 1.0, false, Status::Closest),
        ("oak_door[facing=east]", 1.0, true, Status::Success),
        ("water", 0.5, false, Status::Closest),
        ("lava", 0.5, false, Status::Closest),
    ] {
        let mut options = flyer(0.3, height);
        options.can_open_doors = opens;
        let path = built(two_rooms().set([10, 5, 5], block)).any_mode_path(&options, &Trip::new(WEST, EAST));
        assert_eq!(path.status, status, "{block}");
        assert_eq!(path.waypoints.iter().any(|w| w.label() == Some("door")), opens, "{block}");
    }
}

#[test]
fn the_largest_body_finds_the_one_hole_that_fits_it() {
    let shell =
        Write::new().fill([-20, 0, -20], [20, 30, 20], "stone").fill([-19, 1, -19], [19, 29, 19], "air");
    let harness = built(shell.fill([20, 3, -17], [20, 18, -9], "air").fill([20, 3, 0], [20, 17, 12], "air"));
    let path = harness.any_mode_path(&flyer(4.0, 16.0), &Trip::new([0.0, 5.0, 5.0], [40.0, 5.0, 5.0]));
    assert!(path.status == Status::Success && path.waypoints[1].position[2] < -12.0);
}

#[test]
fn a_sealed_target_is_refused_with_little_work_and_closest_is_outside_the_wall() {
    let harness = built(hall().fill([-300, -1, -300], [300, -1, 300], "stone"));
    let trip = Trip::new([-100.0, 30.0, 6.0], [18.0, 5.0, 6.0]);
    let (reach, tiles) =
        harness.ask(&flyer(0.3, 1.8), |finder| (finder.reach(&trip).unwrap(), finder.tiles_built()));
    assert!(reach.status == Status::Closest && tiles < 40, "{tiles} tiles");
    assert_at(end_of(&harness.any_mode_path(&flyer(0.3, 1.8), &trip)), [21.3, 5.0, 6.0], 0.01);
    let mut near = trip.clone();
    near.within = Some(4.0);
    assert_eq!(harness.any_mode_path(&flyer(0.3, 1.8), &near).status, Status::Success);
    near.within = Some(1.0);
    assert_eq!(harness.any_mode_path(&flyer(0.3, 1.8), &near).status, Status::Closest);
}

#[test]
fn the_cheapest_target_wins_and_within_stops_short() {
    let harness = built(two_rooms().fill([10, 9, 10], [10, 11, 11], "air"));
    let mut trip = Trip::to_any([9.0, 3.0, 3.5], vec![[12.0, 3.0, 3.5], [2.0, 3.0, 3.5]]);
    assert_eq!(harness.any_mode_path(&flyer(0.3, 1.8), &trip).target, Some(1));
    trip.within = Some(2.0);
    assert_at(end_of(&harness.any_mode_path(&flyer(0.3, 1.8), &trip)), [4.0, 3.0, 3.5], 1e-3);
}

#[test]
fn a_costly_zone_is_paid_for_avoided_or_left() {
    let mut zone = Part::new([10.0, 5.0, 3.0], [4.0, 20.0, 6.0]);
    zone.collides = false;
    zone.modifier = Modifier::new(Some("smoke"), false);
    let harness = built(hall().part("zone", zone));
    let fly = |cost: f64, from| {
        let mut options = flyer(0.3, 1.8);
        options.costs.insert("smoke".into(), cost);
        let path = harness.any_mode_path(&options, &Trip::new(from, EAST));
        (path.waypoints.iter().skip(1).filter(|w| w.label() == Some("smoke")).count(), path)
    };
    let (smoky, through) = fly(1.1, WEST);
    assert_eq!(smoky, 1);
    assert_near(through.cost, 14.4, 0.01);
    for cost in [5.0, NEVER] {
        let (smoky, round) = fly(cost, WEST);
        assert_eq!(smoky, 0);
        assert_near(round.cost, 4.0 + 4.5f64.hypot(2.5) + 5.5f64.hypot(2.5), 0.02);
    }
    let (smoky, escape) = fly(NEVER, [8.5, 3.0, 3.5]);
    assert_eq!((smoky, escape.status), (1, Status::Success));
    assert_at(escape.waypoints[1].position, [8.0, 3.0, 3.5], 0.1);
}

#[test]
fn an_edit_blocks_a_flight_and_the_next_goes_round() {
    let mut harness = built(hall());
    let options = flyer(0.3, 1.8);
    let trip = Trip::new(WEST, EAST);
    let line = harness.any_mode_path(&options, &trip);
    harness.write(Write::new().set([10, 4, 3], "water"));
    assert_eq!(harness.ask(&options, |finder| finder.check_occlusion(&line.waypoints, 0)), Ok(Some(1)));
    assert!(harness.any_mode_path(&options, &trip).waypoints.len() > 2);
}

#[test]
fn unsent_chunks_stop_a_flight_and_are_named() {
    let islands = [0, 2].into_iter().fold(Write::new(), |write, x| write.chunk(x, 0, Vec::new(), None));
    let harness = Harness::new(World::new(MissingChunks::Unknown).apply(&islands).unwrap().0);
    let path = harness.compute(&flyer(0.3, 1.8), &Trip::new([8.0, 70.0, 8.0], [40.0, 70.0, 8.0]));
    assert_eq!((path.status, path.missing[0]), (Status::Closest, [1, 0]));
    assert_at(end_of(&path), [15.7, 70.0, 8.0], 0.01);
}

#[test]
fn limits_hold() {
    let harness = built(Write::new().fill([0, 0, 0], [400, 0, 3], "stone"));
    let mut options = flyer(0.3, 1.8);
    let trip = Trip::new([1.0, 5.0, 1.0], [399.0, 5.0, 1.0]);
    let limited =
        |limits| harness.navigator.pathfinder(&harness.world, &options, limits).unwrap().compute(&trip);
    let mut quick = Limits::default();
    let mut cancelled = Limits::default();
    let switch = Cancel::default();
    switch.cancel();
    quick.quick_only = true;
    cancelled.cancel = Some(switch);
    assert_eq!((limited(quick), limited(cancelled)), (Err(QueryError::NotQuick), Err(QueryError::Cancelled)));
    options.max_tiles = 5;
    options.partial = true;
    let tries: Vec<_> = (0..3).map(|_| harness.compute(&options, &trip)).collect();
    assert_eq!(
        tries.iter().map(|path| path.status).collect::<Vec<_>>(),
        [Status::TooFar, Status::TooFar, Status::Success]
    );
    assert!(tries.iter().all(|path| end_of(path)[0] > 150.0), "{tries:?}");
}

#[test]
fn random_points_fill_the_room_that_the_flyer_is_in() {
    let harness = built(two_rooms());
    let options = flyer(0.3, 1.8);
    let draw = |seed| {
        harness.ask(&options, |finder| finder.random_point(&Scatter::new(WEST, 60.0, seed))).unwrap().unwrap()
    };
    let points: Vec<DVec3> = (0..100).map(|seed| draw(seed).into()).collect();
    assert!(
        points
            .iter()
            .all(|point| point.cmpgt(DVec3::ONE).all() && point.cmplt(DVec3::new(9.7, 10.3, 11.7)).all())
    );
    assert_at((points.iter().sum::<DVec3>() / 100.0).into(), [5.5, 5.6, 6.5], 1.0);
    assert_eq!(draw(7), draw(7));
}

#[test]
fn flights_over_random_worlds_overlap_nothing() {
    let mut bent = 0;
    for seed in seeds(60) {
        let case = RandomCase::new(seed, 14).with_parts(if seed % 4 == 0 { 4 } else { 0 });
        let harness = Harness::new(case.sketch.world());
        let mut options = options_for(&case.walker, Mode::Fly);
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut point = || {
            (IVec3::from(case.origin).as_dvec3()
                + DVec3::from(random.random::<[f64; 3]>()) * DVec3::new(14.0, 6.0, 14.0))
            .into()
        };
        for index in 0..6 {
            options.smooth = index == 0;
            let trip = Trip::new(point(), point());
            let volume_judge = VolumeJudge::new(&harness.world, &options);
            let path = harness.any_mode_path(&options, &trip);
            bent += usize::from(path.waypoints.len() > 2);
            if seed % 4 != 0 && volume_judge.flies_at(trip.from.into()) {
                assert_eq!(path.waypoints[0].position, trip.from, "seed {seed}");
            }
        }
    }
    assert!(bent > 100, "only {bent} flights had a corner");
}

/// The oracle is a breadth-first search of a lattice of quarter blocks, with a body that has the promised clearance.
#[test]
fn every_path_through_random_rubble_is_found() {
    const RUBBLE: [&str; 6] =
        ["stone", "stone", "stone", "stone_slab", "oak_stairs[facing=east]", "oak_fence[north=true]"];
    let mut found = 0;
    for seed in 0..12 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut write =
            Write::new().fill([-5, -5, -5], [4, 4, 4], "stone").fill([-4, -4, -4], [3, 3, 3], "air");
        for _ in 0..if seed % 2 == 0 { 420 } else { 200 } {
            write =
                write.set([(); 3].map(|()| random.random_range(-4..4)), RUBBLE[random.random_range(0..6)]);
        }
        let harness = built(write);
        let options = if seed % 2 == 0 { flyer(0.15, 0.5) } else { flyer(0.4, 1.5) };
        let mut volume_judge = VolumeJudge::new(&harness.world, &options);
        volume_judge.walker.radius += 0.0625;
        let place = |at: IVec3| at.as_dvec3() / 4.0;
        let mut spots =
            std::iter::repeat_with(|| IVec3::from([(); 3].map(|()| random.random_range(-16..16))));
        let start = spots.find(|&at| volume_judge.flies_at(place(at))).unwrap();
        let mut reached = vec![start];
        let mut seen = HashSet::from([start]);
        let mut next = 0;
        while let Some(&at) = reached.get(next) {
            let around = IVec3::AXES.into_iter().flat_map(|axis| [at + axis, at - axis]);
            reached.extend(around.filter(|&to| seen.insert(to) && volume_judge.flies_at(place(to))));
            next += 1;
        }
        for &to in reached.iter().rev().step_by(reached.len().div_ceil(12)) {
            let path = harness.any_mode_path(&options, &Trip::new(place(start).into(), place(to).into()));
            assert_eq!((path.status, end_of(&path)), (Status::Success, place(to).into()), "seed {seed}");
            found += usize::from(path.waypoints.len() > 3);
        }
    }
    assert!(found > 40, "only {found} flights had two corners");
}
