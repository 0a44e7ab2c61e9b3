//! What a body must not drop on to or into: the points of stalagmites, and lava cauldrons.

use navmesh_query::{Cause, Limits, Options, Trip};
use navmesh_world::Write;
use voxnav_fixtures::Scene;
use voxnav_fixtures::oracle::{Judge, Rule};

use crate::harness::*;

const POINT: &str = "pointed_dripstone[thickness=tip,vertical_direction=up]";

fn trip_of(scene: &Scene) -> Trip {
    Trip::new(scene.mark('S'), scene.mark('G'))
}

fn cliff(foot: &str) -> Scene {
    Scene::side_view("S..... \n ##.... \n ##.... \n ##i..G \n ######").with('i', foot)
}

/// A path that was found before a block was set, and whether it is blocked afterwards.
fn is_blocked_by(scene: &Scene, options: &Options, at: [i32; 3], block: &str) -> bool {
    let mut harness = Harness::of(scene);
    let path = harness.path(options, &trip_of(scene));
    harness.write(Write::new().set(at, block));
    let is_blocked =
        harness.ask(options, |finder| finder.check_occlusion(&path.waypoints, 0)).unwrap().is_some();
    let violation = Judge::new(&harness.world, &walker_of(options)).check(&judged_waypoints(&path)).err();
    assert_eq!(violation.map(|violation| violation.rule), is_blocked.then_some(Rule::Fall));
    is_blocked
}

#[test]
fn no_fall_higher_than_a_step_ends_on_a_point() {
    let wide = sized(0.45, 1.8);
    assert!(!arrives(&cliff(POINT), &wide));
    assert!(arrives(&cliff("pointed_dripstone[thickness=frustum]"), &wide));
    assert!(is_blocked_by(&cliff("air"), &player(), [2, 1, 0], POINT));
    assert!(!is_blocked_by(&cliff("air"), &player(), [2, 1, 0], "pointed_dripstone[thickness=frustum]"));
}

#[test]
fn a_step_on_to_a_point_is_allowed() {
    let scene = Scene::side_view("S..... \n ##i..G \n ######").with('i', POINT);
    assert!(arrives(&scene, &player()) && returns(&scene, &player()));
}

#[test]
fn a_drop_goes_beside_the_points() {
    let scene = Scene::top_view("3ii... \n 3ii... \n 3ii... \n 3..... \n 3.....").with('i', POINT);
    let route = route_between(&scene, &with(|o| o.steps = true), [0.5, 4.0, 0.5], [5.5, 1.0, 0.5]);
    assert!(route.arrives());
    assert_eq!(route.places().iter().map(|place| place[1]).find(|&y| y < 4.0), Some(1.0));
}

#[test]
fn explain_names_the_point() {
    let scene = cliff(POINT);
    let harness = Harness::of(&scene);
    let options = with(|o| {
        o.radius = 0.45;
        o.can_jump = false;
    });
    let explanation =
        harness.navigator.explain(&harness.world, &options, Limits::default(), &trip_of(&scene)).unwrap();
    assert!(
        explanation.cause == Some(Cause::LongDrop) && explanation.reason.contains("stalagmite"),
        "{explanation:?}"
    );
    assert_eq!(explanation.block.unwrap().0, [2, 1, 0]);
}

#[test]
fn a_body_in_a_lava_cauldron_is_in_lava() {
    let scene = Scene::top_view("....... \n S..c..G \n .......");
    let inside = [3.5, 1.25, 1.5];
    let ends_inside = |block: &str, options: &Options| {
        let route = route_between(&scene.clone().with('c', block), options, scene.mark('S'), inside);
        (route.end()[1] == inside[1]).then(|| route.labels().last().map(ToString::to_string)).flatten()
    };
    assert_eq!(ends_inside("water_cauldron", &player()).as_deref(), Some("-"));
    assert_eq!(ends_inside("lava_cauldron", &player()), None);
    assert_eq!(ends_inside("lava_cauldron", &costing(&[("lava", 2.0)])).as_deref(), Some("lava"));
}

#[test]
fn a_path_through_a_cauldron_is_blocked_once_it_holds_lava() {
    let scene = Scene::top_view("S..c..G").with('c', "cauldron");
    let mut harness = Harness::of(&scene);
    let through = harness.path(&player(), &trip_of(&scene));
    harness.write(Write::new().set([3, 1, 0], "lava_cauldron"));
    assert_eq!(
        harness.ask(&player(), |finder| finder.check_occlusion(&through.waypoints, 0)).unwrap(),
        Some(1)
    );
    assert!(arrives(&scene.with('c', "lava_cauldron"), &player()), "the rim is floor");
}
