//! `max_gap`: long jumps, low landings, and jumps from corner to corner.

use navmesh_query::outline::CrossingKind;
use navmesh_query::{Action, Cause, Options, Status, Trip};
use navmesh_world::Write;
use voxnav_fixtures::Scene;

use crate::harness::*;

fn leaping(max_gap: u32) -> Options {
    with(|o| o.max_gap = max_gap)
}

/// Two floors with a gap between them. The second is `rise` higher.
fn gap(width: usize, rise: i32) -> Scene {
    let row = |y: i32| {
        let side = |floor: i32, mark: char| {
            if y == floor {
                "###".into()
            } else if y == floor + 1 {
                format!(".{mark}.")
            } else {
                "...".to_owned()
            }
        };
        format!("{}{}{}\n", side(0, 'S'), ".".repeat(width), side(rise, 'G'))
    };
    Scene::side_view(&(rise.min(0)..=rise.max(0) + 1).rev().map(row).collect::<String>())
}

#[test]
fn a_gap_is_jumped_up_to_max_gap() {
    for (width, max_gap) in (1..=5).flat_map(|width| (0..=4).map(move |max_gap| (width, max_gap))) {
        assert_eq!(
            arrives(&gap(width, 0), &leaping(max_gap)),
            width <= max_gap as usize,
            "{width} by {max_gap}"
        );
    }
    assert!(!arrives(&gap(2, 0), &with(|o| (o.max_gap, o.can_jump) = (4, false))));
}

#[test]
fn a_gap_may_be_a_quarter_wider() {
    let scene = Scene::side_view(
        "
        S...G
        c.c.c",
    );
    let [from, to] = [[0.5, 0.875, 0.5], [4.5, 0.875, 0.5]];
    assert!(route_between(&scene.clone().with('c', "chest"), &player(), from, to).arrives());
    let [from, to] = [[0.5, 0.375, 0.5], [4.5, 0.375, 0.5]];
    assert!(!route_between(&scene.with('c', "flower_pot"), &player(), from, to).arrives());
}

#[test]
fn a_jump_lands_higher_only_over_a_gap_of_two_and_lower_by_max_drop() {
    assert!(
        arrives(&gap(2, 1), &leaping(4))
            && !arrives(&gap(3, 1), &leaping(4))
            && !arrives(&gap(2, 2), &leaping(4))
    );
    for width in [1, 3] {
        assert!(arrives(&gap(width, -3), &leaping(3)) && !arrives(&gap(width, -4), &leaping(3)));
        assert!(!arrives(&gap(width, -3), &with(|o| (o.max_gap, o.max_drop) = (3, 2.0))));
        assert!(arrives(&gap(width, -16), &with(|o| (o.max_gap, o.max_drop) = (3, 16.0))));
    }
    assert!(!arrives(&gap(1, -2), &player()));
}

#[test]
fn a_long_jump_needs_a_block_of_headroom() {
    assert_eq!(blocked_by(&gap(3, 0), &leaping(3), [4, 3, 0], "stone"), Some(Action::Jump));
    assert_eq!(blocked_by(&gap(3, 0), &leaping(3), [4, 4, 0], "stone"), None);
    assert_eq!(blocked_by(&gap(1, 0), &leaping(3), [3, 3, 0], "stone"), None);
    let low = Scene::side_view(
        "
        ...#...
        .......
        S.....G
        ##...##",
    );
    assert!(!arrives(&low, &leaping(3)) && arrives(&low, &with(|o| (o.max_gap, o.height) = (3, 1.0))));
}

#[test]
fn a_low_floor_in_the_gap_does_not_hide_the_far_side() {
    let scene = Scene::side_view(
        "
        S.....G
        ##...##
        .......
        ...#...",
    );
    assert!(arrives(&scene, &leaping(3)));
    assert!(route_between(&scene, &leaping(3), scene.mark('S'), [3.5, 1.0, 0.5]).arrives());
}

fn corners() -> Scene {
    Scene::top_view(
        "
        S.-----
        ..-----
        -------
        ----...
        ----..G",
    )
}

#[test]
fn from_a_max_gap_of_two_a_jump_goes_from_corner_to_corner() {
    let route = route(&corners(), &leaping(2));
    assert!(route.arrives() && route.uses(Action::Jump) && route.0.waypoints.len() == 4);
    assert!(returns(&corners(), &leaping(2)) && !arrives(&corners(), &player()));
    assert!(!arrives(&corners(), &with(|o| (o.max_gap, o.costs) = (2, [("jump".into(), NEVER)].into()))));
    assert_eq!(blocked_by(&corners(), &leaping(2), [3, 2, 2], "stone"), Some(Action::Jump));
}

#[test]
fn a_corner_jump_is_found_in_every_direction_wherever_the_corner_of_a_cluster_lies() {
    let offsets = (-4..=1).flat_map(|x| (-4..=1).map(move |z| [x, z]));
    for ([x, z], [sx, sz]) in
        offsets.flat_map(|at| [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(|signs| (at, signs)))
    {
        // The two are in different layers too.
        let [from, to] = [[x * sx, 15, z * sz], [(x + 3) * sx, 14, (z + 2) * sz]];
        let harness = built(Write::new().set(from, "stone").set(to, "stone"));
        let [from, to] =
            [from, to].map(|[x, y, z]| [f64::from(x) + 0.5, f64::from(y + 1), f64::from(z) + 0.5]);
        for trip in [Trip::new(from, to), Trip::new(to, from)] {
            let path = harness.path(&leaping(2), &trip);
            assert!(path.status == Status::Success && path.length < 3.75, "{trip:?}: {}", listing(&path));
        }
        let tiles = [[0, 0], [0, -1], [-1, 0], [-1, -1]];
        let drawn = tiles
            .into_iter()
            .flat_map(|tile| harness.ask(&leaping(2), |finder| finder.outline(tile)).unwrap().crossings);
        let drawn: Vec<_> = drawn.collect();
        assert!(drawn.len() == 2 && drawn.iter().all(|jump| jump.kind == CrossingKind::Jump), "{drawn:?}");
        assert!(drawn[0].from == drawn[1].to && drawn[0].to == drawn[1].from, "{drawn:?}");
    }
}

#[test]
fn a_long_trip_hops_along_a_diagonal_of_pillars() {
    let pillars =
        (0..=60).fold(Write::new(), |write, index| write.set([3 * index, 0, 3 * index + 1], "stone"));
    let path = built(pillars).path(&leaping(2), &Trip::new([0.5, 1.0, 1.5], [180.5, 1.0, 181.5]));
    assert_eq!(path.waypoints.iter().filter(|waypoint| waypoint.action == Action::Jump).count(), 60);
}

#[test]
fn explain_names_the_gap_and_the_least_max_gap() {
    let why = explained(&gap(3, 0), &player(), Cause::Gap, "gap 3 is wider than maxGap 1");
    assert_eq!(why.remedy, Some(leaping(3)));
    let touching = Scene::top_view(
        "
        S.--
        --.G",
    );
    assert_eq!(explained(&touching, &player(), Cause::Gap, "corner to corner").remedy, Some(leaping(2)));
}
