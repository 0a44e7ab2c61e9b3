//! MagicaVoxel files.

use navmesh_world::World;

use crate::{assert_says, name_at, open_bytes};

fn ints(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn record(id: &str, content: &[&[u8]]) -> Vec<u8> {
    [id.as_bytes(), &ints(&[content.concat().len() as i32, 0]), &content.concat()].concat()
}

fn dictionary(pairs: &[(&str, &str)]) -> Vec<u8> {
    let string = |text: &str| [&ints(&[text.len() as i32]), text.as_bytes()].concat();
    let entries = pairs.iter().flat_map(|(key, value)| [string(key), string(value)].concat());
    ints(&[pairs.len() as i32]).into_iter().chain(entries).collect()
}

fn transform(number: i32, child: i32, layer: i32, frame: &[(&str, &str)]) -> Vec<u8> {
    record("nTRN", &[&ints(&[number, 0, child, -1, layer, 1]), &dictionary(frame)])
}

fn group(number: i32, children: &[i32]) -> Vec<u8> {
    record("nGRP", &[&ints(&[number, 0, children.len() as i32]), &ints(children)])
}

fn shape(number: i32) -> Vec<u8> {
    record("nSHP", &[&ints(&[number, 0, 1, 0, 0])])
}

/// One model of 4 × 2 × 2, with colour 1 at its origin, 2 at the end of x, 3 along y and 4 on top.
fn file(scene: &[Vec<u8>]) -> Vec<u8> {
    let voxels = [[0, 0, 0, 1], [3, 0, 0, 2], [0, 1, 0, 3], [0, 0, 1, 4]];
    let model = [record("SIZE", &[&ints(&[4, 2, 2])]), record("XYZI", &[&ints(&[4]), voxels.as_flattened()])];
    let children = [model.concat(), scene.concat(), record("RGBA", &[&[0; 1024]])].concat();
    [b"VOX ", &ints(&[150])[..], b"MAIN", &ints(&[0, children.len() as i32]), &children].concat()
}

#[track_caller]
fn assert_colours(world: &World, places: [[i32; 3]; 4]) {
    assert_eq!(places.map(|at| name_at(world, at)), ["vox:1", "vox:2", "vox:3", "vox:4"]);
}

#[test]
fn z_is_up_and_nothing_is_mirrored() {
    assert_colours(&open_bytes(&file(&[])).unwrap(), [[0, 0, 1], [3, 0, 1], [0, 0, 0], [0, 1, 1]]);
}

#[test]
fn the_scene_moves_turns_and_hides_models() {
    // 17 is a quarter turn about the vertical: x goes to y, and y to -x.
    let scene = [
        transform(0, 1, -1, &[]),
        group(1, &[2, 3, 4]),
        transform(2, 9, 0, &[]),
        transform(3, 5, 0, &[("_r", "17"), ("_t", "10 0 5")]),
        transform(5, 9, 0, &[("_t", "-3 0 0")]),
        transform(4, 9, 7, &[("_t", "-100 0 0")]),
        shape(9),
        record("LAYR", &[&ints(&[7]), &dictionary(&[("_hidden", "1")]), &ints(&[-1])]),
    ];
    let world = open_bytes(&file(&scene)).unwrap();
    assert_colours(&world, [[0, 0, 1], [3, 0, 1], [0, 0, 0], [0, 1, 1]]);
    assert_colours(&world, [[12, 5, 5], [12, 5, 2], [11, 5, 5], [12, 6, 5]]);
}

#[test]
fn scenes_that_loop_or_explode_are_refused() {
    let doubling = (0..40).map(|number| group(number, &[number + 1; 2])).chain([shape(40)]).collect();
    let cases = [
        (vec![transform(0, 0, 0, &[])], "loops"),
        (doubling, "262144 nodes"),
        (vec![group(0, &[5])], "no node 5"),
        (vec![transform(0, 1, 0, &[("_r", "0")]), shape(1)], "nTRN record is damaged"),
        (
            vec![record("SIZE", &[&ints(&[1; 3])]), record("XYZI", &[&ints(&[i32::MAX])])],
            "XYZI record is damaged",
        ),
    ];
    for (scene, cause) in cases {
        assert_says(open_bytes(&file(&scene)).unwrap_err(), &[cause]);
    }
    assert_says(open_bytes(&file(&[])[..50]).unwrap_err(), &["cut short"]);
}
