//! Bodies other than a player's: `step_height`, short bodies and high jumps.

use navmesh_query::{Cause, Options, QueryError};
use voxnav_fixtures::Scene;

use crate::harness::*;

fn stepping(step_height: f64) -> Options {
    with(|o| (o.can_jump, o.step_height) = (false, step_height))
}

fn slab() -> Scene {
    Scene::side_view(
        "
        S._.G
        #####",
    )
}

#[test]
fn a_horse_steps_up_a_block_without_jumping() {
    let block = slab().with('_', "stone");
    assert!(arrives(&block, &stepping(1.0)) && !arrives(&block, &stepping(0.95)));
    assert!(arrives(&block, &with(|o| (o.jump_height, o.step_height) = (0.6, 1.0))));
}

#[test]
fn a_cart_goes_down_a_slab_but_not_up() {
    assert!(!arrives(&slab(), &stepping(0.0)) && arrives(&slab(), &stepping(0.5)));
    assert!(route_between(&slab(), &stepping(0.0), [2.5, 1.5, 0.5], slab().mark('G')).arrives());
    let why = explained(&slab(), &stepping(0.0), Cause::HighStep, "step 0.5 is higher than stepHeight 0");
    assert_eq!(why.remedy, Some(stepping(0.5)));
}

#[test]
fn a_high_jumper_comes_back_down_whatever_its_max_drop() {
    let scene = Scene::side_view(
        "
        ...G
        ..##
        ..##
        ..##
        S.##
        ####",
    );
    let jumping = |height| with(|o| (o.jump_height, o.max_drop) = (height, 1.0));
    assert!(arrives(&scene, &jumping(4.0)) && returns(&scene, &jumping(4.0)));
    assert!(!arrives(&scene, &jumping(3.95)) && !returns(&scene, &jumping(3.95)));
}

#[test]
fn a_silverfish_passes_under_a_slab() {
    let scene = Scene::side_view(
        "
        ..#..
        ..#..
        S.^.G
        #####",
    )
    .with('^', "stone_slab[type=top]");
    assert!(
        arrives(&scene, &sized(0.2, 0.2))
            && arrives(&scene, &sized(0.2, 0.5))
            && !arrives(&scene, &sized(0.2, 0.6))
    );
}

#[test]
fn values_out_of_range_are_refused_by_name() {
    let refused = [
        ("options.height", sized(0.3, 0.1)),
        ("options.jumpHeight", with(|o| o.jump_height = 4.1)),
        ("options.stepHeight", stepping(2.1)),
        ("options.stepHeight", stepping(f64::NAN)),
        ("options.maxGap", with(|o| o.max_gap = 260)),
        ("the number of options.opens", with(|o| o.opens = Some(vec!["*".into(); 65]))),
        ("the length of a name in options.opens", with(|o| o.opens = Some(vec!["*".repeat(257)]))),
    ];
    for (name, options) in refused {
        assert!(
            matches!(options.validate(), Err(QueryError::Invalid { field, .. }) if field == name),
            "{name}"
        );
    }
}
