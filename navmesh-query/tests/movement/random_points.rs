//! `random_point`.

use navmesh_query::Scatter;
use voxnav_fixtures::Scene;
use voxnav_fixtures::oracle::{Judge, Walker, distance};

use crate::harness::*;

fn points(scene: &Scene, radius: f64, returnable: bool, count: u64) -> Vec<[f64; 3]> {
    let harness = Harness::of(scene);
    let judge = Judge::new(&harness.world, &Walker::default());
    let point = |seed| {
        let mut scatter = Scatter::new(scene.mark('S'), radius, seed);
        scatter.returnable = returnable;
        let point = harness.ask(&player(), |finder| finder.random_point(&scatter)).unwrap().expect("a point");
        assert!(judge.stands(point) && distance(point, scatter.from) <= radius, "{point:?}");
        point
    };
    (0..count).map(point).collect()
}

#[test]
fn a_seed_gives_one_point_and_seeds_differ() {
    let scene = Scene::top_view("......... \n ....S.... \n .........");
    let first = points(&scene, 3.0, false, 20);
    assert_eq!(first, points(&scene, 3.0, false, 20));
    assert!(first.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn points_are_reachable_and_off_forbidden_ground() {
    let scene = Scene::top_view("...#..S..%%..");
    assert!(points(&scene, 10.0, false, 200).iter().all(|point| (4.3..=8.7).contains(&point[0])));
}

#[test]
fn returnable_points_are_not_below_a_drop() {
    let scene = Scene::side_view("S..... \n ###... \n ###... \n ######");
    let any_below = |returnable| points(&scene, 10.0, returnable, 100).iter().any(|point| point[1] == 1.0);
    assert_eq!([false, true].map(any_below), [true, false]);
}

#[test]
fn points_are_uniform_by_area_however_the_ground_is_cut_up() {
    let half_wet = "..........~.~.~.~.~.\n...........~.~.~.~.~\n".repeat(3);
    let scene = Scene::top_view(&half_wet.replacen('.', "S", 1));
    let on_the_right = points(&scene, 30.0, false, 1000).iter().filter(|point| point[0] >= 10.0).count();
    assert!((440..=560).contains(&on_the_right), "{on_the_right} of 1000");
}

#[test]
fn a_start_that_does_not_resolve_gives_no_point() {
    let scatter = Scatter::new([0.5, 30.0, 0.5], 50.0, 1);
    assert_eq!(
        Harness::of(&Scene::top_view("...")).ask(&player(), |finder| finder.random_point(&scatter)),
        Ok(None)
    );
}
