//! Bamboo and speleothems, which stand elsewhere in every column.

use navmesh_query::{Mode, Status, Trip};
use navmesh_world::Write;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::harness::*;

/// The game has this column's bamboo from x = 3.5229 to 3.7104, and from z = 7.4562 to 7.6437.
const STALK: [i32; 3] = [3, 0, 7];
const WEST_FACE: f64 = 3.0 + 5.0 / 32.0 + 11.0 / 30.0;

fn one_stalk() -> Harness {
    built(Write::new().fill([0, -1, 0], [9, -1, 15], "stone").fill(STALK, [3, 3, 7], "bamboo"))
}

/// A floor from -8 to 39 with a pile of blocks on a share of its columns, over some storeys of caves.
fn forest(share: f64, pile: &[&str]) -> Harness {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut write = Write::new();
    for y in [-1, -5, -9, -13] {
        write = write.fill([-8, y, -8], [39, y, 39], "stone");
    }
    for (x, z) in (-6..38).flat_map(|x| (-8..40).map(move |z| (x, z))) {
        if random.random_bool(share) {
            write = (0..).zip(pile).fold(write, |write, (y, block)| write.set([x, y, z], *block));
        }
    }
    built(write)
}

#[test]
fn sight_meets_a_stalk_where_the_game_has_it() {
    let harness = one_stalk();
    let hit =
        |z| harness.ask(&player(), |finder| finder.line_of_sight([0.5, 1.0, z], [9.5, 1.0, z])).unwrap().hit;
    assert_at(hit(7.55).unwrap(), [WEST_FACE, 1.0, 7.55], 1e-6);
    assert_eq!([7.25, 7.456, 7.644].map(hit), [None; 3]);
}

#[test]
fn a_walker_and_a_flyer_go_round_a_stalk_and_straight_past_it() {
    let harness = one_stalk();
    let flyer = with(|o| o.mode = Mode::Fly);
    for (z, is_straight) in [(7.1, true), (7.8, false)] {
        let trip = Trip::new([0.5, 0.0, z], [9.5, 0.0, z]);
        for path in [harness.path(&player(), &trip), harness.any_mode_path(&flyer, &trip)] {
            assert_eq!((path.status, path.waypoints.len() == 2), (Status::Success, is_straight), "z = {z}");
        }
    }
}

#[test]
fn the_densest_forest_is_built_and_crossed() {
    let harness = forest(1.0, &["bamboo"; 12]);
    let trip = Trip::new([2.0, 0.0, 16.0], [30.0, 0.0, 17.0]);
    assert_eq!(harness.path(&sized(0.1, 1.8), &trip).status, Status::Success);
    let flyer = with(|o| {
        o.mode = Mode::Fly;
        o.radius = 0.1;
    });
    assert_eq!(harness.any_mode_path(&flyer, &trip).status, Status::Success);
}

#[test]
fn storeys_of_speleothems_are_built_for_any_body() {
    for (radius, share) in [(0.1, 1.0), (0.7, 0.4), (1.35, 1.0), (2.5, 0.25), (4.0, 0.4), (4.0, 1.0)] {
        let place = storeys(share).ask(&sized(radius, 1.0), |finder| finder.nearest([4.5, 3.0, 4.5]));
        assert!(place.is_ok(), "{radius}: {place:?}");
    }
}

/// Two caves with stalagmites of all heights on a share of their columns.
fn storeys(share: f64) -> Harness {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut write = Write::new();
    for floor in [-7, -1] {
        write = write.fill([-5, floor, -5], [12, floor, 12], "stone");
        for (x, z) in (-5..13).flat_map(|x| (-5..13).map(move |z| (x, z))) {
            let pile = &["base", "middle", "frustum", "tip"][random.random_range(0..4)..];
            for (y, part) in (floor + 1..).zip(if random.random_bool(share) { pile } else { &[] }) {
                write = write.set([x, y, z], format!("pointed_dripstone[thickness={part}]"));
            }
        }
    }
    built(write)
}

#[test]
fn a_cave_full_of_stalagmites_is_built_and_crossed() {
    let pile =
        ["base", "middle", "frustum", "tip"].map(|part| format!("pointed_dripstone[thickness={part}]"));
    let harness = forest(0.25, &pile.each_ref().map(String::as_str));
    let path = harness.path(&player(), &Trip::new([-7.5, 0.0, 16.5], [39.5, 0.0, 16.5]));
    assert_eq!(path.status, Status::Success);
}
