//! `terrain`, as an option and as a query.

use navmesh_query::{Action, Options, Status, Terrain, TerrainClass, Trip};
use navmesh_world::Write;

use crate::harness::{Harness, assert_near, built, end_of, player, with};

const WEST: [f64; 3] = [-20.5, 0.0, 0.5];
const EAST: [f64; 3] = [20.5, 0.0, 0.5];
const TOP: [f64; 3] = [0.5, 6.0, 0.5];

fn plain() -> Write {
    Write::new().fill([-30, -1, -30], [30, -1, 30], "stone")
}

/// A pyramid that rises 1 in 2.
fn hill() -> Harness {
    built((0..6).fold(plain(), |write, y| {
        let side = 12 - 2 * y;
        write.fill([-side - 1, y, -side - 1], [side + 1, y, side + 1], "stone_slab").fill(
            [-side, y, -side],
            [side, y, side],
            "stone",
        )
    }))
}

fn with_terrain(change: impl FnOnce(&mut Terrain)) -> Options {
    let mut terrain = Terrain::default();
    change(&mut terrain);
    with(|o| {
        o.terrain = Some(terrain);
        o.spacing = 1.0;
    })
}

fn highest(path: &navmesh_query::Path) -> f64 {
    path.waypoints.iter().map(|waypoint| waypoint.position[1]).fold(f64::MIN, f64::max)
}

#[test]
fn slope_costs_by_the_degree() {
    let harness = hill();
    let round = harness.any_mode_path(&with_terrain(|_| {}), &Trip::new(WEST, EAST));
    assert!(highest(&round) <= 1.0 && round.length < 62.0, "{}", round.length);
    assert_near(
        harness.any_mode_path(&with_terrain(|t| t.slope_cost = 0.0), &Trip::new(WEST, EAST)).cost,
        41.0,
        1e-6,
    );
    let up = harness.any_mode_path(&with_terrain(|_| {}), &Trip::new([-10.5, 1.5, 0.5], [-4.5, 4.5, 0.5]));
    assert_near(up.cost, 6.0 * (1.0 + 0.15 * 0.5f64.atan().to_degrees()), 0.1);
}

#[test]
fn a_limit_gives_switchbacks_up_a_ramp() {
    let harness = built((0..8).fold(Write::new().fill([-4, -1, 0], [20, -1, 11], "stone"), |write, y| {
        write.fill([2 * y, y, 0], [20, y, 11], "stone_slab").fill([2 * y + 1, y, 0], [20, y, 11], "stone")
    }));
    let trip = Trip::new([-2.5, 0.0, 5.5], [18.5, 8.0, 5.5]);
    let mut options = with_terrain(|t| t.max_slope = 15.0);
    options.spacing = 0.0;
    let path = harness.any_mode_path(&options, &trip);
    assert_eq!(path.status, Status::Success);
    let legs: Vec<_> = path
        .waypoints
        .windows(2)
        .map(|pair| [0, 1, 2].map(|axis| pair[1].position[axis] - pair[0].position[axis]))
        .collect();
    assert!(
        legs.iter().all(|leg| leg[1].atan2(leg[0].hypot(leg[2]).max(4.0)).to_degrees() <= 16.5),
        "{legs:?}"
    );
    let turns = legs.windows(2).filter(|pair| pair[0][2] * pair[1][2] < 0.0).count();
    assert!((2..=4).contains(&turns) && path.length > 30.0, "{legs:?}");
    let stuck = harness.any_mode_path(&with_terrain(|t| t.max_slope = 2.0), &trip);
    assert!(stuck.status == Status::Closest && end_of(&stuck)[1] < 1.0);
}

#[test]
fn exposure_costs_only_when_asked() {
    let arcade = built(plain().fill([-20, 3, 4], [20, 3, 6], "stone"));
    let is_sheltered =
        |options| arcade.any_mode_path(&options, &Trip::new(WEST, EAST)).waypoints[20].position[2] >= 4.0;
    assert!(!is_sheltered(with_terrain(|_| {})));
    assert!(
        is_sheltered(with_terrain(|t| t.cover_preference = 2.0))
            && is_sheltered(with_terrain(|t| t.open_ground_penalty = 1.5))
    );
    let over = |radius| {
        highest(&hill().any_mode_path(
            &with_terrain(|t| {
                t.slope_cost = 0.0;
                t.ridgeline_radius = radius;
            }),
            &Trip::new(WEST, EAST),
        ))
    };
    assert!(over(0.0) == 6.0 && over(8.0) <= 5.0, "{}", over(8.0));
}

#[test]
fn the_terrain_chooses_among_targets_and_keeps_ladders() {
    let trip = Trip::to_any([-14.5, 0.0, 0.5], vec![TOP, [-14.5, 0.0, 25.5]]);
    assert_eq!(
        (
            hill().any_mode_path(&player(), &trip).target,
            hill().any_mode_path(&with_terrain(|_| {}), &trip).target
        ),
        (Some(0), Some(1))
    );
    let mut harness = hill();
    harness.write(Write::new().fill([19, 0, -1], [21, 5, 1], "stone").fill(
        [18, 0, 0],
        [18, 5, 0],
        "ladder[facing=west]",
    ));
    let path = harness.any_mode_path(&with_terrain(|_| {}), &Trip::new(WEST, [20.5, 6.0, 0.5]));
    assert!(
        path.status == Status::Success
            && path.length > 50.0
            && path.waypoints.iter().any(|w| w.action == Action::Climb)
    );
}

#[test]
fn an_edit_changes_the_terrain() {
    let mut harness = hill();
    let trip = Trip::new(WEST, EAST);
    assert!(harness.any_mode_path(&with_terrain(|_| {}), &trip).length > 48.0);
    harness.write(Write::new().fill([-14, 0, -4], [14, 6, 4], "air"));
    assert_near(harness.any_mode_path(&with_terrain(|_| {}), &trip).cost, 41.0, 1e-6);
}

#[test]
fn ground_is_classed() {
    let mut harness = hill();
    harness.write(
        Write::new()
            .set([20, 0, 20], "water")
            .set([22, -1, 20], "magma_block")
            .fill([-28, 0, -28], [-24, 3, -24], "stone")
            .fill([-27, 0, -27], [-25, 1, -25], "air"),
    );
    let ground = |at, toward| harness.ask(&player(), |finder| finder.terrain(at, toward)).unwrap();
    let flank = [-7.5, 3.0, 0.5];
    assert_near(ground(flank, None).slope, 26.565, 1e-3);
    for (at, toward, class) in [
        (flank, Some(TOP), TerrainClass::SteepSlope),
        (flank, Some([-7.5, 3.0, 9.0]), TerrainClass::Flat),
        (flank, Some([-2.5, 3.0, 5.5]), TerrainClass::GentleSlope),
        ([-22.5, 0.0, -27.5], None, TerrainClass::Cliff),
        ([20.5, 0.0, 20.5], None, TerrainClass::Water),
        ([22.5, 0.0, 20.5], None, TerrainClass::Hazard),
        ([30.5, 0.0, 0.5], Some([40.0, 0.0, 0.5]), TerrainClass::Hazard),
    ] {
        assert_eq!(ground(at, toward).class, class, "{at:?} {toward:?}");
    }
    assert_eq!([TOP, flank, WEST].map(|at| ground(at, None).ridgeline), [true, false, false]);
    assert_eq!([WEST, [-25.5, 0.0, -25.5]].map(|at| ground(at, None).cover), [0.0, 1.0]);
}

#[test]
fn a_path_that_need_only_come_near_does_not_end_on_a_ladder() {
    let slope = (0..4).fold(Write::new().fill([0, -1, -2], [12, -1, 2], "stone"), |slope, step| {
        slope.fill([2 + step, step, -2], [12, step, 2], "stone")
    });
    let cliff = slope.fill([9, 4, -2], [12, 9, 2], "stone").fill([8, 4, 0], [8, 9, 0], "ladder[facing=west]");
    let mut trip = Trip::new([0.5, 0.0, 0.5], [10.5, 10.0, 0.5]);
    trip.within = Some(2.5);
    let path = built(cliff).any_mode_path(&with(|o| o.terrain = Some(Terrain::default())), &trip);
    assert!(end_of(&path)[0] > 8.7, "{path:?}");
}
