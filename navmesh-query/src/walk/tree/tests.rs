//! A tree gives no paths, so a cost that is too low would pass for a good one. This makes the path of each, and has
//! the collision layer check it.

use navmesh_world::World;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::Judge;

use super::{Bounds, Finding, SearchTree, Target};
use crate::api::answer::{Path, Status};
use crate::context::costs::NEVER;
use crate::navmesh::step::Step;
use crate::navmesh::{NavMesh, Place};
use crate::walk::astar::corridor::Corridor;
use crate::walk::straighten::Route;
use crate::{Limits, Navigator, Options};

/// The path along the portals that led to the cheapest node at a place.
fn path_to(mesh: &mut NavMesh, tree: &SearchTree, end: Place) -> Path {
    let branches = &tree.branches;
    let cost = |&index: &u32| branches.cost_to(branches.get(index), end.point).to_bits();
    let mut index = branches.in_polygon(end.polygon).min_by_key(cost).unwrap();
    let mut steps = Vec::new();
    while index != 0 {
        let (parent, portal) = branches.origins[&index];
        steps.insert(0, Step::Portal(portal));
        index = parent;
    }
    let route = Route::through(mesh, Corridor { start: tree.start, steps, end, target: 0 }).unwrap();
    route.into_path(mesh, Status::Success, 0).unwrap()
}

/// Checks the trips from the first place to the others, and counts those that the tree's nodes answer.
fn check(world: &World, options: &Options, places: &[[f64; 3]]) -> usize {
    let mut finder = Navigator::new(64 << 20).pathfinder(world, options, Limits::default()).unwrap();
    let Some(mut tree) = SearchTree::at(&mut finder.mesh, places[0].into()).unwrap() else { return 0 };
    let mut count = 0;
    for &to in &places[1..] {
        let mesh = &mut finder.mesh;
        let Some(place) = mesh.resolve(to.into()).unwrap() else { continue };
        let target = Target { position: to.into(), place: Some(place), within: None, condition: None };
        let finding = tree.search(mesh, &target, Bounds { max_cost: NEVER, steps: usize::MAX }).unwrap();
        if let Finding::Reached { cost, .. } = finding
            && tree.branches.in_polygon(place.polygon).next().is_some()
        {
            let path = path_to(mesh, &tree, place);
            assert!(path.cost <= 1.1 * cost, "{cost} to {to:?} is too low for {path:?}");
            assert_eq!(finder.check_occlusion(&path.waypoints, 0), Ok(None), "{path:?}");
            count += 1;
        }
    }
    count
}

#[test]
fn each_cost_is_that_of_a_path_that_the_body_can_walk() {
    let mut checked = 0;
    // Seeds 35 and 551 have paths that turn by 180° or more at one corner, and 46 has two ladders with a gap between
    // them. In the last three, the cost is furthest under that of `compute` or of its own path.
    for (seed, side) in
        (0..24).map(|seed| (seed, 20)).chain([(35, 20), (46, 20), (551, 20), (160, 40), (193, 40), (225, 40)])
    {
        println!("seed {seed}");
        let mut case = RandomCase::new(seed, side);
        let world = case.sketch.world();
        let mut options = Options { can_climb: case.walker.can_climb, ..Options::default() };
        (options.radius, options.height) = (case.walker.radius, case.walker.height);
        (options.can_open_doors, options.max_drop) = (case.walker.can_open_doors, case.walker.max_drop);
        (options.can_jump, options.jump_height) = (case.walker.can_jump, case.walker.jump_height);
        if seed % 3 == 1 {
            options.costs.extend([("water".to_owned(), 4.0), ("jump".to_owned(), 2.0)]);
        }
        let places = case.places(&Judge::new(&world, &case.walker), 24, 2);
        checked += if places.is_empty() { 0 } else { check(&world, &options, &places) };
    }
    assert!(checked > 100, "only {checked} paths");
}
