//! `check_occlusion`: checking a path against a world that has changed.

use navmesh_query::{Action, Options, Style, Trip, Waypoint};
use navmesh_world::{LinkSpec, Part, Write};
use voxnav_fixtures::{RandomCase, Scene, Sketch};

use crate::harness::*;

fn check(
    scene: &Scene,
    write: Write,
    options: &Options,
    waypoints: &[Waypoint],
    start: usize,
) -> Option<usize> {
    let mut harness = Harness::of(scene);
    harness.write(write);
    harness.ask(options, |finder| finder.check_occlusion(waypoints, start)).unwrap()
}

/// The first blocked waypoint of a walk along a corridor, which has one every three blocks.
fn corridor_after(write: Write, start: usize) -> Option<usize> {
    let waypoints = [0.5, 3.5, 6.5, 9.5].map(|x| Waypoint::new([x, 1.0, 0.5], Action::Walk));
    check(&Scene::top_view(".........."), write, &player(), &waypoints, start)
}

/// The action of the first blocked waypoint of the path from `S` to `G`.
fn blocked_move(scene: &Scene, write: Write) -> Option<Action> {
    let path = Harness::of(scene).path(&player(), &Trip::new(scene.mark('S'), scene.mark('G')));
    check(scene, write, &player(), &path.waypoints, 0).map(|index| path.waypoints[index].action)
}

fn wall_at(x: i32) -> Write {
    Write::new().fill([x, 1, 0], [x, 2, 0], "stone")
}

#[test]
fn the_first_blocked_waypoint_from_the_start_on_is_given() {
    let both = || wall_at(2).then(wall_at(8));
    assert_eq!([0, 1, 2, 3].map(|start| corridor_after(both(), start)), [Some(1), Some(3), Some(3), None]);
}

#[test]
fn a_hole_a_low_ceiling_lava_or_a_part_blocks_a_walk() {
    for write in [
        Write::new().set([5, 0, 0], "air"),
        Write::new().set([5, 2, 0], "stone"),
        Write::new().set([5, 1, 0], "lava"),
        Write::new().part("crate", Part::new([5.0, 2.0, 0.5], [0.5, 2.0, 0.5])),
    ] {
        assert_eq!(corridor_after(write, 0), Some(2));
    }
}

#[test]
fn a_change_that_can_still_be_walked_blocks_nothing() {
    for (at, block) in
        [([5, 1, 0], "stone_slab"), ([5, 1, 0], "water"), ([5, 1, 1], "stone"), ([5, 3, 0], "stone")]
    {
        assert_eq!(corridor_after(Write::new().set(at, block), 0), None, "{block} at {at:?}");
    }
}

#[test]
fn ground_that_the_costs_forbid_blocks() {
    let waypoints = [0.5, 4.5].map(|x| Waypoint::new([x, 1.0, 0.5], Action::Walk));
    for (at, block) in [([2, 1, 0], "water"), ([2, 0, 0], "gravel")] {
        let options = costing(&[(block, NEVER)]);
        assert_eq!(
            check(&Scene::top_view("....."), Write::new().set(at, block), &options, &waypoints, 0),
            Some(1)
        );
    }
}

#[test]
fn a_jump_is_blocked_by_a_beam() {
    let gap = Scene::side_view("S.....G \n ###.###");
    assert!(blocked_move(&gap, Write::new().set([3, 2, 0], "oak_fence")).is_some());
    assert_eq!(blocked_move(&gap, Write::new().set([3, -3, 0], "stone")), None);
}

#[test]
fn a_climb_is_blocked_when_a_rung_goes() {
    let tower = Scene::side_view("...G \n .]## \n .]## \n .]## \n .]## \n S]## \n ####");
    assert_eq!(blocked_move(&tower, Write::new().set([1, 3, 0], "air")), Some(Action::Climb));
}

#[test]
fn a_link_is_blocked_when_it_goes() {
    let scene = Scene::top_view("S.A----B.G");
    let mut harness = Harness::of(&scene);
    harness.write(Write::new().link("ferry", LinkSpec::new(scene.mark('A'), scene.mark('B'))));
    let path = harness.path(&player(), &Trip::new(scene.mark('S'), scene.mark('G')));
    harness.write(Write::new().delete_link("ferry"));
    assert_eq!(harness.ask(&player(), |finder| finder.check_occlusion(&path.waypoints, 0)), Ok(Some(2)));
}

#[test]
fn a_path_out_of_lava_that_steps_up_on_to_a_hazard_is_not_blocked() {
    let mut sketch = Sketch::default();
    sketch.fill([0, 0, 0], [3, 0, 0], "stone");
    sketch.set([0, 1, 0], "lava");
    sketch.fill([1, 1, 0], [3, 1, 0], "magma_block");
    let harness = Harness::new(sketch.world());
    let path = harness.compute(&player(), &Trip::new([0.5, 1.0, 0.5], [3.5, 2.0, 0.5]));
    assert_eq!(path.waypoints.last().unwrap().position, [3.5, 2.0, 0.5]);
    assert_eq!(harness.ask(&player(), |finder| finder.check_occlusion(&path.waypoints, 0)), Ok(None));
}

/// Two turn back on to scaffolding that they have walked through, and two leave lava for a hazard.
#[test]
fn an_escape_that_jumps_from_one_piece_of_forbidden_ground_to_the_next_is_not_blocked() {
    let islets = Write::new().set([0, -1, 0], "sand").fill([2, -1, 0], [3, -1, 0], "sand");
    let world = built(islets.set([4, -1, 0], "stone"));
    let options = with(|o| o.costs.extend([("sand".into(), NEVER)]));
    let path = world.compute(&options, &Trip::new([0.5, 0.0, 0.5], [4.5, 0.0, 0.5]));
    assert_eq!(end_of(&path), [4.5, 0.0, 0.5]);
    assert_eq!(world.ask(&options, |finder| finder.check_occlusion(&path.waypoints, 0)), Ok(None));
}

#[test]
fn fresh_paths_with_hairpins_and_escapes_are_not_blocked() {
    for (seed, from, to) in [
        (5, [29_998_977.5, 1038.0, -29_998_970.5], [29_998_970.0, 1041.0, -29_998_978.5]),
        (175, [-29_998_972.5, -2038.0, 29_998_979.0], [-29_998_977.5, -2035.0, 29_998_976.0]),
        (1068, [11.0, 61.0, 12.5], [8.5, 62.0, 8.6971875]),
        (1072, [14.0, 63.0, 10.7028125], [17.5, 62.0, 10.5]),
    ] {
        let harness = Harness::new(RandomCase::new(seed, 12).sketch.world());
        let path = harness.compute(&player(), &Trip::new(from, to));
        let blocked = harness.ask(&player(), |finder| finder.check_occlusion(&path.waypoints, 0));
        assert!(path.waypoints.len() > 2 && blocked == Ok(None), "{}", listing(&path));
    }
}

#[test]
fn a_fresh_path_that_passes_an_edge_by_a_hair_is_not_blocked() {
    let mob = |seed| RandomCase::new(seed, 14).with_mob();
    let spaced: fn(&mut Options) = |o| o.spacing = 1.0;
    let stepped: fn(&mut Options) = |o| o.steps = true;
    let natural: fn(&mut Options) = |o| (o.style, o.margin) = (Style::Natural, 1.0);
    let default: fn(&mut Options) = |o| o.style = Style::Natural;
    let cases = [
        (
            RandomCase::new(21376, 14),
            [29998978.0, 1039.5, -29998977.0],
            [29998976.5, 1038.5, -29998969.0],
            default,
        ),
        (mob(281), [17.5, 61.5, 12.0], [15.0, 62.0, 20.0], spaced),
        (mob(737), [-37.0, 239.5, 35.5], [-27.0, 241.5, 34.5], stepped),
        (mob(1471).with_trenches(), [-33.0, 241.5, 33.5], [-33.0, 238.0, 35.0], natural),
    ];
    let blocked = cases.map(|(case, from, to, change)| {
        let (world, mut options) = (Harness::new(case.sketch.world()), options_of(&case.walker));
        change(&mut options);
        let path = world.compute(&options, &Trip::new(from, to));
        assert!(path.length > 1.0);
        world.ask(&options, |finder| finder.check_occlusion(&path.waypoints, 0)).unwrap()
    });
    assert_eq!(blocked, [None; 4]);
}

#[test]
fn a_link_does_not_end_where_the_body_only_touches_the_floor() {
    let floor = Write::new().fill([0, -2, 0], [9, -2, 2], "stone").set([7, -1, 1], "stone");
    let link = LinkSpec::new([0.5, -1.0, 1.5], [6.5, 0.0, 1.5]);
    let options = with(|o| (o.radius, o.can_jump) = (0.5, false));
    let path = built(floor.link("up", link)).path(&options, &Trip::new([0.5, -1.0, 1.5], [7.5, 0.0, 1.5]));
    let landing = path.waypoints.iter().find(|waypoint| waypoint.action == Action::Custom).unwrap();
    assert!(landing.position[0] > 6.5, "{path:?}");
}
