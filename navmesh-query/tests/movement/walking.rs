//! Steps, falls and the shapes of blocks.

use navmesh_query::{Action, Status, Trip};
use navmesh_world::{BlockDefinition, MissingChunks, World, Write};
use voxnav_fixtures::{DEMO_TRIPS, Scene, demo_world};

use crate::harness::*;

fn cliff(height: usize) -> Scene {
    Scene::side_view(&format!("S....\n{}##..G\n#####", "##...\n".repeat(height - 1)))
}

#[test]
fn open_ground_is_crossed_in_one_straight_stretch() {
    let scene = Scene::top_view(
        "
        S........
        ...11....
        ....1....
        ........G",
    );
    assert_eq!(route(&scene, &player()).places(), [scene.mark('S'), scene.mark('G')]);
}

#[test]
fn a_block_is_a_step_only_for_a_body_that_jumps() {
    let scene = Scene::side_view("S.#.G \n #####");
    assert!(!route(&scene, &player()).uses(Action::Jump));
    assert!(arrives(&scene, &player()));
    assert!(!arrives(&scene, &with(|o| o.can_jump = false)));
}

#[test]
fn slabs_and_stairs_need_no_jump() {
    let scene = Scene::side_view(
        "
        .......G
        ....../#
        ...../##
        S._#####
        ########",
    );
    let no_jump = with(|o| o.can_jump = false);
    assert!(arrives(&scene, &no_jump) && returns(&scene, &no_jump));
}

#[test]
fn a_fence_is_too_high_unless_the_body_jumps_that_high() {
    let scene = Scene::side_view("S..f..G \n #######");
    let clears = |height| arrives(&scene, &with(|o| o.jump_height = height));
    assert_eq!([1.2, 1.48, 1.5, 2.0].map(clears), [false, false, true, true]);
}

#[test]
fn a_whole_block_is_stepped_on_from_farmland_and_soul_sand() {
    for low in ["farmland", "soul_sand"] {
        let scene = Scene::side_view("....G \n S..## \n sss##").with('s', low);
        assert!(arrives(&scene, &player()));
        assert!(!arrives(&scene, &with(|o| o.jump_height = 1.0)));
    }
}

#[test]
fn a_step_needs_room_to_rise_before_it() {
    let low_roof = Scene::side_view(
        "
        ###...
        .....G
        S..###
        ######",
    );
    assert!(!arrives(&low_roof, &player()));
    assert!(!returns(&low_roof, &player()));
    assert!(arrives(&low_roof, &sized(0.3, 1.0)));
}

#[test]
fn a_short_body_goes_under_a_shelf_that_a_taller_one_steps_on() {
    let shelf = Scene::side_view("S.^^^.G \n #######");
    let highest = |height| {
        let route = route(
            &shelf,
            &with(|o| {
                o.height = height;
                o.spacing = 1.0;
            }),
        );
        assert!(route.arrives());
        route.places().iter().map(|place| place[1]).fold(0.0, f64::max)
    };
    assert_eq!([0.5, 0.6].map(highest), [1.0, 2.0]);
}

#[test]
fn a_fall_goes_one_way_and_no_further_than_max_drop() {
    assert!(arrives(&cliff(3), &player()) && !returns(&cliff(3), &player()));
    assert!(!arrives(&cliff(4), &player()));
    assert_eq!([3.9, 4.0].map(|drop| arrives(&cliff(4), &with(|o| o.max_drop = drop))), [false, true]);
    assert!(arrives(&cliff(16), &with(|o| o.max_drop = 16.0)));
    assert!(!arrives(&cliff(2), &with(|o| o.max_drop = 1.0)));
}

#[test]
fn a_fall_no_higher_than_a_step_is_always_allowed() {
    assert!(arrives(
        &cliff(2),
        &with(|o| {
            o.max_drop = 1.0;
            o.jump_height = 2.0;
        })
    ));
}

#[test]
fn a_fall_needs_a_shaft_as_wide_as_the_body() {
    let well = Scene::side_view(
        "
        S....
        ##.##
        ##...
        ##..G
        #####",
    );
    assert_eq!([0.3, 0.55].map(|radius| arrives(&well, &sized(radius, 1.8))), [true, false]);
}

#[test]
fn a_fall_may_double_back_under_its_ledge() {
    let scene = Scene::side_view(
        "
        S......
        ####...
        .......
        G......
        #######",
    );
    let route = route(&scene, &player());
    assert!(route.arrives());
    assert_near(route.0.length, 7.6, 0.2);
}

#[test]
fn nothing_is_joined_through_a_single_point() {
    assert!(!arrives(&Scene::top_view("S.# \n ..# \n ##G"), &sized(0.1, 1.8)));
    assert!(!arrives(&Scene::top_view("S- \n -G"), &with(|o| o.can_jump = false)));
}

#[test]
fn a_fence_with_no_sides_given_bars_the_way() {
    for fence in ["oak_fence", "poplar_fence", "cobblestone_wall"] {
        assert!(!arrives(&Scene::top_view("..p.. \n S.p.G \n ..p..").with('p', fence), &player()), "{fence}");
    }
}

#[test]
fn a_pane_is_a_wall() {
    assert!(!arrives(&Scene::side_view("..|.. \n S.|.G \n #####"), &player()));
}

#[test]
fn a_thin_body_slips_between_posts() {
    let posts = Scene::top_view("..#.. \n S.p.. \n ..p.G \n ..#..").with('p', "oak_fence[north=false]");
    assert_eq!([0.3, 0.4].map(|radius| arrives(&posts, &sized(radius, 1.8))), [true, false]);
}

#[test]
fn a_waypoint_is_at_the_height_of_the_highest_box_under_the_footprint() {
    for (block, top) in
        [("snow[layers=4]", 1.375), ("white_carpet", 1.0625), ("chest", 1.875), ("poppy", 1.0)]
    {
        let scene = Scene::side_view("S.G \n ###").with('G', block);
        assert_eq!(route_between(&scene, &player(), scene.mark('S'), [2.5, top, 0.5]).end(), [2.5, top, 0.5]);
    }
    let slab = Scene::side_view("S._ \n ###");
    assert_eq!(route_between(&slab, &player(), slab.mark('S'), [1.75, 1.5, 0.5]).end(), [1.75, 1.5, 0.5]);
}

#[test]
fn a_games_own_block_collides_by_its_boxes() {
    let scene = Scene::side_view("S...G \n #####");
    let trip = Trip::new(scene.mark('S'), scene.mark('G'));
    let mut harness = Harness::of(&scene);
    harness.write(Write::new().set([2, 1, 0], "mymod:bench"));
    let no_jump = with(|o| o.can_jump = false);
    assert_eq!(harness.path(&no_jump, &trip).status, Status::Closest, "an unknown block is a cube");
    harness.write(
        Write::new().define_block("mymod:bench", BlockDefinition::new(vec![[0.0, 0.0, 0.0, 1.0, 0.5, 1.0]])),
    );
    assert_eq!(harness.path(&no_jump, &trip).status, Status::Success);
}

#[test]
fn no_body_overlaps_an_unsent_chunk() {
    let floor = (0..3).flat_map(|x| [(x, 0), (x, 1)]).filter(|&chunk| chunk != (1, 0));
    let sent = floor.fold(Write::new(), |write, (x, z)| write.chunk(x, z, Vec::new(), None));
    let mut harness = Harness::new(World::new(MissingChunks::Unknown));
    harness.write(sent.fill([0, 0, 0], [47, 0, 31], "stone"));
    let trip = Trip::new([8.5, 1.0, 8.5], [40.5, 1.0, 8.5]);
    let round = harness.path(&player(), &trip);
    assert_near(round.length, 7.2f64.hypot(7.8) + 16.6 + 8.2f64.hypot(7.8), 0.1);

    harness.write(Write::new().delete_chunk(1, 1));
    let cut_off = harness.path(&player(), &trip);
    assert_eq!((cut_off.status, cut_off.missing.first()), (Status::Closest, Some(&[1, 0])));
}

#[test]
fn a_sealed_target_lists_no_missing_chunk() {
    let mut harness = Harness::new(World::new(MissingChunks::Unknown));
    let sent = Write::new().chunk(0, 0, Vec::new(), None).fill([0, 0, 0], [15, 0, 15], "stone");
    harness.write(sent.fill([6, 1, 6], [10, 4, 10], "stone").fill([7, 1, 7], [9, 3, 9], "air"));
    let path = harness.path(&player(), &Trip::new([1.5, 1.0, 1.5], [8.5, 1.0, 8.5]));
    assert_eq!((path.status, path.missing), (Status::Closest, Vec::new()));
}

#[test]
fn a_path_may_span_the_worlds_whole_height() {
    let mut harness = Harness::new(World::new(MissingChunks::Air));
    let shaft = Write::new().fill([1, -2048, 0], [1, 2040, 0], "stone").set([0, -2048, 0], "stone");
    harness.write(shaft.fill([0, -2047, 0], [0, 2040, 0], "ladder[facing=west]"));
    let path = harness.path(&player(), &Trip::new([0.5, -2047.0, 0.5], [1.5, 2041.0, 0.5]));
    assert_eq!(path.status, Status::Success);
    assert_near(path.length, 4089.0, 0.5);
}

#[test]
fn the_demo_worlds_trips_can_be_made() {
    let harness = Harness::new(demo_world());
    for trip in DEMO_TRIPS {
        assert_eq!(
            harness.path(&player(), &Trip::new(trip.from, trip.to)).status,
            Status::Success,
            "{trip:?}"
        );
    }
    let into_shed = Trip::new(DEMO_TRIPS[0].from, [54.5, 66.0, 92.5]);
    let status = |opens| harness.path(&with(|o| o.can_open_doors = opens), &into_shed).status;
    assert_eq!([false, true].map(status), [Status::Closest, Status::Success]);
}

/// On a diagonal, the body meets a step along x and one along z at the same point.
#[test]
fn a_line_that_misses_the_corner_of_two_steps_by_a_hair_goes_aside_too() {
    let floor = Write::new().fill([-4, -1, -4], [12, -1, 12], "stone");
    let steps = floor.fill([4, 0, -4], [12, 0, 12], "stone").fill([-4, 0, 4], [12, 0, 12], "stone");
    let world = built(steps.fill([4, 1, 4], [12, 1, 12], "stone"));
    for hair in [-9e-5, -2e-5, 2e-5, 9e-5] {
        let path = world.path(&player(), &Trip::new([0.5, 0.0, 0.5], [8.5, 2.0, 8.5 + hair]));
        assert!(path.waypoints.len() > 2, "{hair}");
    }
}

#[test]
fn a_diagonal_takes_two_steps_one_at_a_time() {
    for (run, radius) in
        [1, 2, 3, 5].into_iter().flat_map(|run| [0.1, 0.3, 0.5, 0.7, 1.0].map(|radius| (run, radius)))
    {
        let mut sketch = voxnav_fixtures::Sketch::default();
        for (x, z) in (0..16).flat_map(|x| (0..16).map(move |z| (x, z))) {
            sketch.fill([x, 0, z], [x, x / run + z / run, z], "stone");
        }
        let harness = Harness::new(sketch.world());
        let options = with(|o| {
            o.radius = radius;
            o.max_drop = 1.0;
        });
        let judge = voxnav_fixtures::oracle::Judge::new(&harness.world, &walker_of(&options));
        // The line between the last two runs almost along an edge, and crosses it at a corner.
        let (edge, hair) = (6.0 - radius, 0.003);
        let ends = [
            [1.5, 1.5],
            [2.25, 2.25],
            [6.5, 6.5],
            [6.5, 11.5],
            [13.5, 13.5],
            [13.5, 8.5],
            [edge - hair, edge - 1.0],
            [edge + hair, edge + 1.0],
        ];
        let ends = ends.map(|[x, z]| judge.standing_heights(x, z).last().map(|&y| [x, y, z]));
        for (from, to) in
            ends.iter().flatten().flat_map(|from| ends.iter().flatten().map(move |to| (from, to)))
        {
            harness.path(&options, &navmesh_query::Trip::new(*from, *to));
        }
    }
}
