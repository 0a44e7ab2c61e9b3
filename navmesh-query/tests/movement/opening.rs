//! What `can_open_doors` opens: hatches, the names in `opens`, and a game's own doors.

use navmesh_query::{Cause, Mode, Options, Status, Trip};
use navmesh_world::{BlockDefinition, Write};
use voxnav_fixtures::Scene;

use crate::harness::*;

fn by_hand() -> Options {
    with(|o| o.can_open_doors = true)
}

fn opening(names: &[&str]) -> Options {
    with(|o| (o.can_open_doors, o.opens) = (true, Some(names.iter().map(ToString::to_string).collect())))
}

fn doorway(door: &str) -> Scene {
    Scene::side_view(
        "
        #####
        ..d..
        S.d.G
        #####",
    )
    .with('d', &format!("{door}[facing=east]"))
}

fn loft(hatch: &str) -> Scene {
    Scene::side_view(
        "
        G...
        ##h#
        ..]#
        ..]#
        S.]#
        ####",
    )
    .with('h', hatch)
}

#[test]
fn opens_replaces_the_default() {
    let passes = |options: &Options| {
        ["oak_door", "iron_door", "oak_fence_gate"].map(|door| arrives(&doorway(door), options))
    };
    assert_eq!(passes(&by_hand()), [true, false, true]);
    assert_eq!(passes(&opening(&["*_door"])), [true, true, false]);
    assert_eq!(passes(&opening(&["minecraft:iron_door", "oak_*_gate"])), [false, true, true]);
    assert_eq!(passes(&opening(&[])), [false; 3]);
    assert_eq!(passes(&with(|o| o.opens = Some(vec!["*".into()]))), [false; 3]);
    assert_eq!(route(&doorway("iron_door"), &opening(&["*"])).labels(), ["-", "door", "-"]);
}

#[test]
fn bodies_that_open_different_doors_share_no_tile_and_see_a_door_change_its_name() {
    let walls = Write::new().fill([-1, 0, -1], [5, 3, 1], "stone").fill([0, 1, 0], [4, 2, 0], "air");
    let trip = Trip::new([0.5, 1.0, 0.5], [4.5, 1.0, 0.5]);
    for mode in [Mode::Walk, Mode::Fly] {
        let mut harness = built(walls.clone());
        for door in ["oak_door", "birch_door"] {
            harness.write(Write::new().fill([2, 1, 0], [2, 2, 0], format!("{door}[facing=east]")));
            for name in ["oak_door", "birch_door"] {
                let mut options = opening(&[name]);
                options.mode = mode;
                assert_eq!(harness.any_mode_path(&options, &trip).status == Status::Success, name == door);
            }
        }
    }
}

#[test]
fn a_hatch_opens_and_is_climbed_both_ways() {
    let hatch = loft("oak_trapdoor[facing=west,half=top]");
    assert!(arrives(&hatch, &by_hand()) && returns(&hatch, &by_hand()) && !arrives(&hatch, &player()));
    assert!(route(&hatch, &by_hand()).labels().contains(&"door"));
    let iron = loft("iron_trapdoor[facing=west,half=top]");
    assert!(!arrives(&iron, &by_hand()) && arrives(&iron, &opening(&["*_trapdoor"])));
}

#[test]
fn any_other_trapdoor_stays_a_floor() {
    assert!(!arrives(&loft("oak_trapdoor[facing=north,half=top]"), &opening(&["*"])));
    let bridge = Scene::side_view(
        "
        S....G
        #hhhh#",
    );
    let route = route(&bridge.with('h', "oak_trapdoor[half=top]"), &opening(&["*"]));
    assert!(route.arrives() && route.labels() == ["-"]);
}

#[test]
fn a_games_own_door_has_no_boxes_once_it_is_open() {
    let trip = Trip::new([0.5, 1.0, 0.5], [4.5, 1.0, 0.5]);
    for thickness in [0.25, 1.0] {
        let mut definition = BlockDefinition::new([[0.0, 0.0, 0.0, thickness, 1.0, 1.0]]);
        definition.door = true;
        let floor = Write::new().define_block("mod:gate", definition).fill([0, 0, 0], [4, 0, 0], "stone");
        let harness = built(floor.fill([2, 1, 0], [2, 3, 0], "mod:gate"));
        let status = |options: &Options| harness.path(options, &trip).status;
        assert_eq!([by_hand(), opening(&["mod:*"])].each_ref().map(status), [Status::Success; 2]);
        assert_eq!([player(), opening(&["*_door"])].each_ref().map(status), [Status::Closest; 2]);
    }
}

#[test]
fn explain_names_the_door_and_what_would_open_it() {
    let why =
        explained(&doorway("iron_door"), &by_hand(), Cause::ClosedDoor, "canOpenDoors does not open it");
    assert_eq!(why.remedy, Some(opening(&["iron_door"])));
    let why =
        explained(&doorway("oak_door"), &opening(&["*_gate"]), Cause::ClosedDoor, "opens does not name it");
    assert_eq!(why.remedy, Some(opening(&["*_gate", "oak_door"])));
    let why =
        explained(&loft("oak_trapdoor[facing=west,half=top]"), &player(), Cause::ClosedDoor, "oak_trapdoor");
    assert_eq!(why.remedy, Some(by_hand()));
}
