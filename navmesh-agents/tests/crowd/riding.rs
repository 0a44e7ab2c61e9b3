//! Agents on parts that move and turn.

use glam::{DQuat, DVec3};
use navmesh_world::{Part, Write};

use crate::stage::Stage;

/// Puts a deck of 6 by 6 blocks, whose top is at `top`.
fn move_deck(stage: &mut Stage, top: DVec3, degrees: f64) {
    let mut deck = Part::new((top - DVec3::Y * 0.25).into(), [6.0, 0.5, 6.0]);
    deck.rotation = DQuat::from_rotation_y(degrees.to_radians()).to_array();
    stage.write(Write::new().part("deck", deck));
}

/// A rider at `seat` from the middle of a deck that is high above the floor.
fn boarded(seat: DVec3) -> (Stage, DVec3) {
    let mut stage = Stage::floor(40, 40);
    let top = DVec3::new(10.0, 30.0, 10.0);
    move_deck(&mut stage, top, 0.0);
    stage.put("rider", (top + seat).into());
    stage.play(1);
    (stage, top)
}

#[test]
fn a_rider_keeps_its_place_on_a_deck_that_moves_and_turns() {
    let seat = DVec3::new(2.0, 0.0, 0.5);
    let motions = [
        ([0.1, 0.0, 0.05], 0.0),
        ([0.0, 0.7, 0.0], 0.0),
        ([0.0, -0.5, 0.0], 0.0),
        ([0.0; 3], 3.0),
        ([9.0, 0.1, 0.0], -7.0),
    ];
    for (velocity, turn) in motions {
        let (mut stage, start) = boarded(seat);
        for tick in (1..=50).map(f64::from) {
            let top = start + DVec3::from(velocity) * tick;
            move_deck(&mut stage, top, turn * tick);
            stage.play(1);
            let expected = top + DQuat::from_rotation_y((turn * tick).to_radians()) * seat;
            assert!(
                stage.at("rider").distance(expected) < 1e-3,
                "{velocity:?}, {turn}: at {}",
                stage.at("rider")
            );
        }
        let yaw = stage.agent("rider").yaw;
        assert!(((yaw + turn * 50.0).to_radians().cos() - 1.0).abs() < 1e-9, "{turn}: {yaw}");
        assert!(stage.take_events().is_empty());
    }
}

#[test]
fn a_wall_scrapes_a_rider_off() {
    for speed in [0.1, 3.0] {
        let (mut stage, start) = boarded(DVec3::ZERO);
        stage.fill([15, 30, 0], [15, 33, 39], "stone");
        for tick in (1..=150).map(f64::from) {
            move_deck(&mut stage, start + DVec3::X * speed * tick, 0.0);
            stage.play(1);
        }
        assert!(stage.at("rider").distance([14.7, 0.0, 10.0].into()) < 0.05, "at {}", stage.at("rider"));
        assert_eq!(stage.take_events(), ["fell"]);
    }
}

#[test]
fn one_on_the_quay_or_moved_by_the_game_is_left_behind() {
    let (mut stage, start) = boarded(DVec3::ZERO);
    let waver = [6.9, 30.0, 10.0];
    stage.fill([4, 29, 8], [6, 29, 12], "stone");
    stage.put("waver", waver);
    for tick in (0..20).map(f64::from) {
        move_deck(&mut stage, start + DVec3::X * 0.1 * tick, 0.0);
        stage.step_with(&[("rider", start.into())]);
    }
    assert_eq!((stage.agent("waver").position, stage.at("rider")), (waver, start));
}

#[test]
fn a_rider_walks_off_where_the_ferry_lands() {
    let (mut stage, start) = boarded(DVec3::ZERO);
    stage.fill([23, 29, 5], [30, 29, 15], "stone");
    for tick in (1..=100).map(f64::from) {
        move_deck(&mut stage, start + DVec3::X * 0.1 * tick, 0.0);
        stage.play(1);
    }
    stage.send("rider", [28.5, 30.0, 10.0]);
    stage.finish();
    assert_eq!(stage.take_events(), ["arrived"]);
}
