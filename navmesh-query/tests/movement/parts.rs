//! Parts, their models and their modifiers.

use navmesh_query::{Action, Options, Status, Trip, Waypoint};
use navmesh_world::{Modifier, Part, Write};
use voxnav_fixtures::oracle::{Judge, xz_distance};
use voxnav_fixtures::{Scene, Sketch};

use crate::harness::*;

fn hall() -> Scene {
    Scene::top_view(
        "
        .........
        .........
        S.......G
        .........
        .........",
    )
}

fn part(position: [f64; 3], size: [f64; 3], change: impl FnOnce(&mut Part)) -> Part {
    let mut part = Part::new(position, size);
    change(&mut part);
    part
}

/// A wall right across the hall.
fn wall(change: impl FnOnce(&mut Part)) -> Part {
    part([4.5, 3.0, 2.5], [1.0, 4.0, 7.0], change)
}

fn turned(axis: usize, degrees: f64) -> [f64; 4] {
    let mut rotation = [0.0, 0.0, 0.0, 1.0];
    rotation[axis] = (degrees / 2.0).to_radians().tan();
    rotation
}

#[test]
fn a_part_is_walked_round_at_its_exact_size() {
    let route = route(&hall().part(Part::new([4.5, 3.0, 2.5], [1.3, 4.0, 1.3])), &player());
    assert_near(route.0.length, 2.0 * 3.05f64.hypot(0.95) + 1.9, 0.1);
}

#[test]
fn a_turned_part_collides_as_its_own_box_and_not_its_bounds() {
    let screen = |x| part([x, 3.0, 2.5], [0.2, 4.0, 9.0], |part| part.rotation = turned(1, 45.0));
    assert!(!arrives(&hall().part(screen(4.5)), &player()));
    let lane = hall().part(screen(3.0)).part(screen(6.0));
    let route = route_between(&lane, &player(), [3.0, 1.0, 1.0], [6.0, 1.0, 4.0]);
    assert!(route.arrives());
    assert_near(route.0.length, 18f64.sqrt(), 0.05);
}

#[test]
fn a_part_is_a_floor() {
    let chasm = Scene::top_view("S.----.G");
    assert!(arrives(&chasm.part(Part::new([4.0, 1.1, 0.5], [5.0, 0.3, 1.0])), &player()));
}

#[test]
fn a_face_up_to_fifty_degrees_from_level_is_floor() {
    let climbs = |degrees: f64| {
        let (rise, run) = (5.0, 5.0 / degrees.to_radians().tan());
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let centre = [9.0 - run / 2.0 + 0.1 * sine, 1.0 + rise / 2.0 - 0.1 * cosine, 1.5];
        let ramp = part(centre, [run.hypot(rise), 0.2, 3.0], |part| part.rotation = turned(2, degrees));
        let cliff = format!("..........G\n{}S........##\n###########", ".........##\n".repeat(4));
        arrives(&Scene::side_view(&cliff).deep(3).part(ramp), &with(|o| o.can_jump = false))
    };
    assert_eq!([35.0, 49.0, 52.0, 70.0].map(climbs), [true, true, false, false]);
}

#[test]
fn a_part_that_does_not_collide_or_is_passed_through_is_not_in_the_way() {
    assert!(!arrives(&hall().part(wall(|_| {})), &player()));
    for ghost in [wall(|part| part.collides = false), wall(|part| part.modifier.pass_through = true)] {
        assert_eq!(route(&hall().part(ghost), &player()).places().len(), 2);
    }
}

#[test]
fn a_modifier_labels_the_ground_where_the_feet_are_inside_it() {
    let mud = |bottom: f64| {
        let marker = part([4.5, bottom + 0.5, 2.5], [3.0, 1.0, 7.0], |part| {
            part.collides = false;
            part.modifier = Modifier::new(Some("mud"), false);
        });
        hall().part(marker)
    };
    let covered = |bottom| route(&mud(bottom), &player()).under("mud").round();
    assert_eq!([-0.3, -0.2, 0.5, 1.2, 1.3].map(covered), [0.0, 3.0, 3.0, 3.0, 0.0]);
    assert_near(route(&mud(0.5), &costing(&[("mud", 3.0)])).0.cost, 14.0, 0.1);
    assert!(!arrives(&mud(0.5), &costing(&[("mud", NEVER)])));
}

#[test]
fn a_colliding_part_carries_its_label_on_top() {
    let label = |part: &mut Part| part.modifier.label = Some("deck".to_owned());
    assert!(!arrives(&hall().part(wall(label)), &player()));
    let deck = hall().part(part([4.5, 1.25, 2.5], [3.0, 0.5, 7.0], label));
    assert_eq!(route(&deck, &player()).labels(), ["-", "deck", "-"]);
}

#[test]
fn overlapping_modifiers_of_one_cost_go_by_name_and_before_water() {
    let marker = |label| {
        part([4.5, 1.0, 0.5], [1.0, 1.0, 3.0], |part| {
            part.collides = false;
            part.modifier = Modifier::new(Some(label), false);
        })
    };
    let scene = Scene::top_view("S...~...G").part(marker("zone")).part(marker("area"));
    let route = route(&scene, &player());
    assert!(route.0.waypoints.iter().any(|waypoint| waypoint.labels.join(" ") == "area zone water"));
}

#[test]
fn a_models_modifier_applies_to_its_parts_whenever_it_comes() {
    let scene = hall().part(wall(|part| part.model = Some("gate".to_owned())));
    let mut harness = Harness::of(&scene);
    let trip = Trip::new(scene.mark('S'), scene.mark('G'));
    assert_eq!(harness.path(&player(), &trip).status, Status::Closest);
    harness.write(Write::new().model("gate", Modifier::new(None, true)));
    assert_eq!(harness.path(&player(), &trip).status, Status::Success);
    harness.write(Write::new().delete_model("gate"));
    assert_eq!(harness.path(&player(), &trip).status, Status::Closest);
}

#[test]
fn a_world_of_parts_alone_is_walked_across_tiles() {
    let mut sketch = Sketch::default();
    sketch.part(part([0.0, 10.0, 0.0], [200.0, 1.0, 4.0], |part| part.rotation = turned(1, -30.0)));
    let along = |distance: f64| [distance * 30f64.to_radians().cos(), 10.5, distance / 2.0];
    let path = Harness::new(sketch.world()).path(&player(), &Trip::new(along(-95.0), along(95.0)));
    assert_eq!((path.status, path.waypoints.len()), (Status::Success, 2));
}

fn field_with(parts: impl IntoIterator<Item = Part>) -> Harness {
    let mut sketch = Sketch::default();
    sketch.fill([0, -1, 0], [15, -1, 15], "stone");
    for part in parts {
        sketch.part(part);
    }
    Harness::new(sketch.world())
}

/// The length of a path that has to arrive, and to be sound.
#[track_caller]
fn length(harness: &Harness, options: &Options, from: [f64; 3], to: [f64; 3]) -> f64 {
    let path = harness.path(options, &Trip::new(from, to));
    assert_eq!(path.status, Status::Success, "{}", listing(&path));
    path.length
}

#[test]
fn a_low_tilted_slab_is_stepped_over_from_any_side() {
    for (lean, heading) in
        [5.0, 15.0, 25.0].into_iter().flat_map(|lean| [0.0f64, 20.0, 45.0, 110.0].map(|to| (lean, to)))
    {
        let (sine, cosine) = heading.to_radians().sin_cos();
        let [tilt, _, _, w] = turned(0, lean);
        let slab = part([8.0, 0.2, 8.0], [2.0, 0.6, 2.0], |part| {
            part.rotation = [tilt * cosine, 0.0, tilt * sine, w]
        });
        let harness = field_with([slab]);
        for (a, b) in [([8.2, 0.0, 2.5], [7.7, 0.0, 13.5]), ([2.5, 0.0, 7.8], [13.5, 0.0, 8.3])] {
            assert_near(length(&harness, &player(), a, b), 11.0, 0.15);
            assert_near(length(&harness, &player(), b, a), 11.0, 0.15);
        }
    }
}

#[test]
fn the_steep_end_of_a_ramp_is_a_step() {
    for start in 0..8 {
        let x = 8.0 + f64::from(start) / 64.0;
        let harness =
            field_with([part([x, 1.2, 8.0], [4.0, 0.4, 20.0], |part| part.rotation = turned(2, 30.0))]);
        let on_ramp = harness.ask(&player(), |finder| finder.nearest([9.0, 2.2, 8.0])).unwrap().unwrap();
        assert!(on_ramp[1] > 2.0);
        assert_near(length(&harness, &player(), [2.0, 0.0, 8.0], on_ramp), 7.0, 0.15);
    }
}

#[test]
fn a_turned_platform_is_dropped_off_at_any_side() {
    for degrees in [0.0, 10.0, 30.0, 45.0, 77.0] {
        let harness =
            field_with([part([8.0, 2.0, 8.0], [6.0, 1.0, 6.0], |part| part.rotation = turned(1, degrees))]);
        for to in [[14.0, 0.0, 8.0], [13.0, 0.0, 13.0], [3.0, 0.0, 12.0]] {
            let from = [8.0, 2.5, 8.0];
            assert_near(length(&harness, &player(), from, to), xz_distance(from, to), 0.4);
        }
    }
}

#[test]
fn a_deck_of_parts_has_no_cracks() {
    for degrees in [0.0f64, 30.0] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let at = |u: f64, v: f64, y: f64| [8.013 + u * cosine + v * sine, y, 8.027 - u * sine + v * cosine];
        let plank = |i: i32| {
            let centre = at(f64::from(i % 5 - 2) * 1.37, f64::from(i / 5 - 2) * 1.37, 5.0);
            part(centre, [1.37, 0.333, 1.37], |part| part.rotation = turned(1, degrees))
        };
        let harness = field_with((0..25).map(plank));
        for [u, v] in [[3.0, 3.0], [3.0, 0.685], [0.7, 3.0]] {
            let path = harness.path(&player(), &Trip::new(at(-u, -v, 5.1665), at(u, v, 5.1665)));
            assert_eq!((path.status, path.waypoints.len()), (Status::Success, 2), "{}", listing(&path));
        }
    }
}

#[test]
fn a_gap_between_tilted_parts_is_jumped() {
    let raft = |x: f64| part([x, 6.0, 8.0], [3.0, 0.3, 3.0], |part| part.rotation = turned(0, 15.0));
    let harness = field_with([raft(6.0), raft(9.8)]);
    let path = Route(harness.path(&player(), &Trip::new([6.0, 6.3, 8.0], [9.8, 6.3, 8.0])));
    assert!(path.arrives() && path.uses(Action::Jump));
}

#[test]
fn a_steep_face_is_neither_climbed_nor_crossed_along() {
    let harness =
        field_with([part([8.0, 2.0, 8.0], [8.0, 0.4, 12.0], |part| part.rotation = turned(2, 60.0))]);
    let judge = Judge::new(&harness.world, &walker_of(&player()));
    let on_face = |x: f64, z: f64| [x, judge.standing_heights(x, z).into_iter().fold(0.0, f64::max), z];
    for (from, to) in [([3.0, 0.0, 8.0], on_face(8.5, 8.0)), (on_face(8.0, 5.0), on_face(8.0, 11.0))] {
        assert!(to[1] > 2.0);
        let waypoints = [from, to].map(|at| Waypoint::new(at, Action::Walk));
        assert_eq!(harness.ask(&player(), |finder| finder.check_occlusion(&waypoints, 0)), Ok(Some(1)));
    }
}
