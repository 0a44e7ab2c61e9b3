//! `raycast` and `line_of_sight`: walking and looking in a straight line.

use navmesh_query::{Options, Ray, Sight};
use navmesh_world::Part;
use voxnav_fixtures::Scene;

use crate::harness::*;

fn ray(scene: &Scene, options: &Options) -> Ray {
    Harness::of(scene).ask(options, |finder| finder.raycast(scene.mark('S'), scene.mark('G'))).unwrap()
}

/// Looks along x at a height.
fn sight(scene: &Scene, y: f64) -> Sight {
    Harness::of(scene).ask(&player(), |finder| finder.line_of_sight([0.5, y, 0.5], [6.5, y, 0.5])).unwrap()
}

#[test]
fn a_ray_is_clear_over_steps_and_falls() {
    let ray = ray(&Scene::side_view("S.#... \n ###... \n ###..G \n ######"), &player());
    assert_eq!((ray.clear, ray.hit), (true, None));
}

#[test]
fn a_ray_stops_where_the_body_meets_a_wall() {
    for radius in [0.3, 0.7] {
        let ray = ray(&Scene::top_view("S...#.G"), &sized(radius, 1.8));
        assert!(!ray.clear);
        assert_at(ray.hit.unwrap(), [4.0 - radius, 1.0, 0.5], 0.05);
    }
}

#[test]
fn a_ray_stops_at_a_gap_and_at_forbidden_ground() {
    assert_at(ray(&Scene::top_view("S..-..G"), &player()).hit.unwrap(), [3.0, 1.0, 0.5], 0.35);
    assert_at(ray(&Scene::top_view("S..%..G"), &player()).hit.unwrap(), [2.7, 1.0, 0.5], 0.05);
    assert!(!ray(&Scene::top_view("S..~..G"), &costing(&[("water", NEVER)])).clear);
}

#[test]
fn a_ray_that_ends_on_another_storey_is_not_clear() {
    assert!(!ray(&Scene::side_view("....G \n ...## \n ..... \n S.... \n #####"), &player()).clear);
}

#[test]
fn sight_meets_a_blocks_real_shape_and_names_it() {
    let scene = Scene::side_view("..._... \n #######");
    let low = sight(&scene, 1.4);
    assert_at(low.hit.unwrap(), [3.0, 1.4, 0.5], 1e-6);
    assert!(low.block.unwrap().starts_with("minecraft:stone_slab"));
    assert_eq!(sight(&scene, 1.6).hit, None);
}

#[test]
fn sight_meets_the_part_of_a_fence_above_its_cell_and_passes_through_water() {
    assert_at(sight(&Scene::side_view("...f... \n #######"), 2.25).hit.unwrap(), [3.375, 2.25, 0.5], 1e-6);
    assert_eq!(sight(&Scene::side_view("..~!x.. \n #######"), 1.5).hit, None);
}

#[test]
fn sight_meets_a_part() {
    let sight = sight(&Scene::top_view(".......").part(Part::new([3.0, 2.0, 0.5], [0.5, 2.0, 2.0])), 1.5);
    assert_at(sight.hit.unwrap(), [2.75, 1.5, 0.5], 1e-6);
    assert!(sight.part.is_some() && sight.block.is_none());
}
