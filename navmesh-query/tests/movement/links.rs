//! Links.

use navmesh_query::{Action, Status, Trip};
use navmesh_world::{LinkSpec, Write};
use voxnav_fixtures::{Scene, Sketch};

use crate::stage::*;

fn link(from: [f64; 3], to: [f64; 3], label: &str, bidirectional: bool) -> LinkSpec {
    let mut link = LinkSpec::new(from, to);
    (link.label, link.bidirectional) = (Some(label.to_owned()), bidirectional);
    link
}

fn islands() -> Scene {
    Scene::side_view(
        "
        ......B.G
        ......###
        .........
        S.A......
        ###......",
    )
}

fn ferry(bidirectional: bool) -> Scene {
    islands().link(link(islands().mark('A'), islands().mark('B'), "ferry", bidirectional))
}

#[test]
fn a_link_is_a_custom_stretch_with_its_label_and_its_straight_length() {
    let route = route(&ferry(true), &costing(&[("ferry", 2.0)]));
    assert_eq!(route.labels(), ["-", "ferry", "-"]);
    assert_eq!(route.0.waypoints[2].action, Action::Custom);
    assert_eq!((route.0.length, route.0.cost), (9.0, 14.0));
}

#[test]
fn a_link_leads_back_only_if_it_is_bidirectional() {
    assert!(returns(&ferry(true), &player()));
    assert!(arrives(&ferry(false), &player()) && !returns(&ferry(false), &player()));
}

#[test]
fn a_link_without_a_label_is_plain_and_a_forbidden_one_is_not_taken() {
    let plain = route(&islands().link(LinkSpec::new(islands().mark('A'), islands().mark('B'))), &player());
    assert!(plain.arrives() && plain.labels() == ["-"]);
    assert!(!arrives(&ferry(true), &costing(&[("ferry", NEVER)])));
}

#[test]
fn each_end_must_lie_near_a_standing_place_of_that_body() {
    let lifted = |by: f64| islands().link(LinkSpec::new([2.5, 1.0 + by, 0.5], islands().mark('B')));
    assert!(arrives(&lifted(0.55), &player()));
    assert!(!arrives(&lifted(0.65), &player()));
    assert!(arrives(&lifted(0.65), &sized(0.5, 1.8)));
}

#[test]
fn links_chain_across_any_distance_without_building_what_lies_between() {
    let mut sketch = Sketch::default();
    let stops = [0, 5_000, -20_000_000];
    for x in stops {
        sketch.fill([x, 0, 10], [x + 4, 0, 14], "stone");
    }
    let place = |island: usize, offset: f64| [f64::from(stops[island]) + offset, 1.0, 12.5];
    sketch.link(link(place(0, 4.5), place(1, 0.5), "portal", false));
    sketch.link(link(place(1, 4.5), place(2, 0.5), "portal", false));
    let (stage, trip) = (Stage::new(sketch.world()), Trip::new(place(0, 0.5), place(2, 4.5)));
    let route = Route(stage.path(&with(|o| o.max_tiles = 40), &trip));
    assert_eq!((route.0.status, route.labels()), (Status::Success, vec!["-", "portal", "-", "portal", "-"]));
}

#[test]
fn a_cheap_link_is_taken_although_it_starts_off_the_wrong_way() {
    for length in [30, 300] {
        let mut sketch = Sketch::default();
        sketch.fill([-10, 0, 0], [length + 10, 0, 4], "stone");
        let end = f64::from(length);
        sketch.link(link([-5.5, 1.0, 2.5], [end + 6.5, 1.0, 2.5], "teleporter", false));
        let (stage, trip) = (Stage::new(sketch.world()), Trip::new([0.5, 1.0, 2.5], [end + 0.5, 1.0, 2.5]));
        assert!(!Route(stage.path(&player(), &trip)).uses(Action::Custom));
        assert_near(
            stage.path(&costing(&[("teleporter", 0.01)]), &trip).cost,
            12.0 + (end + 12.0) * 0.01,
            0.01,
        );
    }
}

#[test]
fn adding_and_removing_a_link_changes_the_next_answer() {
    let scene = islands();
    let (mut stage, trip) = (Stage::of(&scene), Trip::new(scene.mark('S'), scene.mark('G')));
    assert_eq!(stage.path(&player(), &trip).status, Status::Closest);
    stage.write(Write::new().link("rope", LinkSpec::new(scene.mark('A'), scene.mark('B'))));
    assert_eq!(stage.path(&player(), &trip).status, Status::Success);
    stage.write(Write::new().delete_link("rope"));
    assert_eq!(stage.path(&player(), &trip).status, Status::Closest);
}
