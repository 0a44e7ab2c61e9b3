//! Parts, their models and their modifiers.

use navmesh_query::{Status, Trip};
use navmesh_world::{Modifier, Part, Write};
use voxnav_fixtures::Scene;

use crate::stage::*;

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
            (part.collides, part.modifier) = (false, Modifier::new(Some("mud"), false));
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
            (part.collides, part.modifier) = (false, Modifier::new(Some(label), false));
        })
    };
    let scene = Scene::top_view("S...~...G").part(marker("zone")).part(marker("area"));
    let route = route(&scene, &player());
    assert!(route.0.waypoints.iter().any(|waypoint| waypoint.labels.join(" ") == "area zone water"));
}

#[test]
fn a_models_modifier_applies_to_its_parts_whenever_it_comes() {
    let scene = hall().part(wall(|part| part.model = Some("gate".to_owned())));
    let (mut stage, trip) = (Stage::of(&scene), Trip::new(scene.mark('S'), scene.mark('G')));
    assert_eq!(stage.path(&player(), &trip).status, Status::Closest);
    stage.write(Write::new().model("gate", Modifier::new(None, true)));
    assert_eq!(stage.path(&player(), &trip).status, Status::Success);
    stage.write(Write::new().delete_model("gate"));
    assert_eq!(stage.path(&player(), &trip).status, Status::Closest);
}

#[test]
fn a_world_of_parts_alone_is_walked_across_tiles() {
    let mut sketch = voxnav_fixtures::Sketch::default();
    sketch.part(part([0.0, 10.0, 0.0], [200.0, 1.0, 4.0], |part| part.rotation = turned(1, -30.0)));
    let along = |distance: f64| [distance * 30f64.to_radians().cos(), 10.5, distance / 2.0];
    let path = Stage::new(sketch.world()).path(&player(), &Trip::new(along(-95.0), along(95.0)));
    assert_eq!((path.status, path.waypoints.len()), (Status::Success, 2));
}
