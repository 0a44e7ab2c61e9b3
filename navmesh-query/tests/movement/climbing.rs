//! Climb lines: ladders, vines and scaffolding.

use navmesh_query::{Action, Status, Trip};
use navmesh_world::{Part, Write};
use voxnav_fixtures::{Scene, Sketch};

use crate::harness::*;

fn tower(climbable: char) -> Scene {
    let drawing = "
        ....G
        ..c##
        ..c##
        ..c##
        S.c##
        #####";
    Scene::side_view(&drawing.replace('c', &climbable.to_string()))
}

#[test]
fn ladders_vines_and_scaffolding_join_floors_both_ways() {
    for climbable in [']', 'v', 'x'] {
        let scene = tower(climbable);
        let no_jump = with(|o| o.can_jump = false);
        let route = route(&scene, &no_jump);
        assert!(route.arrives() && route.uses(Action::Climb) && returns(&scene, &no_jump));
        assert!(route.labels().contains(&"climb"));
        assert_near(route.0.length, 8.0, 0.2);
    }
}

#[test]
fn a_body_that_does_not_climb_stays_below() {
    assert!(!arrives(&tower(']'), &with(|o| o.can_climb = false)));
    assert!(!arrives(&tower(']'), &costing(&[("climb", NEVER)])));
}

#[test]
fn a_climb_line_joins_every_floor_beside_it() {
    let scene = Scene::side_view(
        "
        ....G
        ..v##
        ..v..
        A.v..
        ##v..
        ..v..
        ..v.B
        ..v##
        ..v..
        S.v..
        #####",
    );
    let options = with(|o| {
        o.max_drop = 1.0;
        o.can_jump = false;
    });
    for (from, to) in [('S', 'A'), ('S', 'B'), ('A', 'G'), ('G', 'B'), ('B', 'A'), ('A', 'S')] {
        assert!(route_between(&scene, &options, scene.mark(from), scene.mark(to)).arrives());
    }
}

#[test]
fn a_ladder_reaches_no_higher_than_its_top() {
    let short = Scene::side_view(
        "
        ....G
        ...##
        ..]##
        ..]##
        S.]##
        #####",
    );
    assert!(!arrives(&short, &with(|o| o.can_jump = false)));
}

#[test]
fn a_ladder_may_begin_a_step_above_the_floor() {
    let hanging = |gap: usize| {
        Scene::side_view(&format!("....G\n{}{}S..##\n#####", "..]##\n".repeat(4), "...##\n".repeat(gap - 1)))
    };
    assert!(arrives(&hanging(1), &player()));
    assert!(!arrives(&hanging(1), &with(|o| o.can_jump = false)));
    assert!(!arrives(&hanging(2), &player()));
}

#[test]
fn a_ladder_in_a_shaft_takes_a_player_but_no_wider_body() {
    let mut layers = vec!["#####\n#####\n#####", "..###\nS.]##\n..###", "..###\n..]##\n..###"];
    layers.extend(["#####\n##]##\n#####"; 3]);
    layers.push(".....\n....G\n.....");
    let shaft = Scene::layers(&layers);
    assert_eq!([0.3, 0.45].map(|radius| arrives(&shaft, &sized(radius, 1.8))), [true, false]);
}

#[test]
fn an_open_trapdoor_continues_a_ladder_that_faces_the_same_way() {
    let hatch = |trapdoor| {
        let drawing = "
            ....G
            ..t##
            ..]##
            ..]##
            S.]##
            #####";
        arrives(&Scene::side_view(drawing).with('t', trapdoor), &with(|o| o.can_jump = false))
    };
    assert!(hatch("oak_trapdoor[facing=west,open=true]"));
    assert!(!hatch("oak_trapdoor[facing=north,open=true]"));
    assert!(!hatch("oak_trapdoor[facing=west,open=false]"));
}

#[test]
fn a_ceiling_stops_a_climb() {
    let capped = Scene::side_view(
        "
        ..#..
        ....G
        ..]##
        ..]##
        S.]##
        #####",
    );
    assert_eq!([1.0, 1.8].map(|height| arrives(&capped, &sized(0.3, height))), [true, false]);
}

#[test]
fn scaffolding_never_obstructs_and_its_top_is_a_floor() {
    let through = Scene::side_view("..x.. \n S.x.G \n #####");
    let earthbound = with(|o| {
        o.can_climb = false;
        o.can_jump = false;
    });
    assert_eq!(route(&through, &earthbound).places().len(), 2);
    assert!(arrives(&Scene::side_view("S.....G \n ##xxx##"), &earthbound));
}

#[test]
fn a_costly_climb_is_left_for_the_stairs() {
    let scene = Scene::layers(&[
        "######## \n ########",
        "S]###### \n ....####",
        ".]###### \n .....###",
        ".]###### \n ......##",
        "..G..... \n ........",
    ]);
    assert!(route(&scene, &player()).uses(Action::Climb));
    let by_stairs = route(&scene, &costing(&[("climb", 20.0)]));
    assert!(by_stairs.arrives() && !by_stairs.uses(Action::Climb));
}

#[test]
fn a_step_on_to_scaffolding_starts_outside_it_even_after_walking_through_it() {
    let mut sketch = Sketch::default();
    sketch.fill([0, 0, 0], [8, 0, 8], "stone");
    sketch.set([5, 1, 5], "scaffolding");
    // These cut the floor along the line from which the scaffolding is mounted.
    sketch.set([3, 1, 3], "fire");
    sketch.set([3, 1, 7], "fire");
    sketch.fill([0, 1, 4], [3, 3, 6], "stone");
    let harness = Harness::new(sketch.world());
    let options = with(|o| o.can_climb = false);
    for z in [4.75, 5.0, 5.5, 6.25] {
        let path = harness.path(&options, &Trip::new([8.5, 1.0, 8.0], [4.7028125, 2.0, z]));
        assert_eq!(path.status, Status::Success);
    }
}

/// The ladder crosses the face between two layers of bricks at every point of its height, and a post at its foot or its
/// top keeps the body off the middle of its column.
#[test]
fn a_long_ladder_is_climbed_both_ways_wherever_the_layers_cut_it() {
    for (floor, post) in (-28..18).flat_map(|floor| [None, Some(2), Some(39)].map(|post| (floor, post))) {
        let mut write = Write::new()
            .fill([0, floor - 1, 0], [3, floor - 1, 0], "stone")
            .fill([4, floor, 0], [5, floor + 40, 0], "stone")
            .fill([3, floor + 1, 0], [3, floor + 40, 0], "ladder[facing=west]");
        if let Some(up) = post {
            write = write.part("post", Part::new([3.5, f64::from(floor + up), 0.0], [1.0, 1.0, 0.5]));
        }
        let harness = built(write);
        let ends = [[0.5, floor.into(), 0.5], [5.5, f64::from(floor + 41), 0.5]];
        for [from, to] in [ends, [ends[1], ends[0]]] {
            let path = harness.path(&player(), &Trip::new(from, to));
            assert_eq!(path.status, Status::Success, "from y = {floor}, with a post at {post:?}");
            assert!(path.length < 46.5, "{}", listing(&path));
        }
    }
}
