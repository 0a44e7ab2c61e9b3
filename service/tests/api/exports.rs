//! The files that leave voxnav: navmeshes and repros.

use std::io::{Read, Write};

use base64::Engine;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cli::run;
use crate::server::{Server, trip, wall, with};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/shed-v1.repro");

fn file(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).display().to_string()
}

fn answer(arguments: &[&str]) -> Value {
    serde_json::from_str(&run(arguments).unwrap()).unwrap()
}

/// The area of upward triangles in the xz plane.
fn area([a, b, c]: [[f64; 3]; 3]) -> f64 {
    ((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])) / 2.0
}

fn gltf_area(document: &Value, data: &[u8]) -> f64 {
    let whole = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let words = |accessor: &Value| {
        let accessor = &document["accessors"][whole(accessor)];
        let view = &document["bufferViews"][whole(&accessor["bufferView"])];
        (
            data[whole(&view["byteOffset"]) + whole(&accessor["byteOffset"])..].as_chunks::<4>().0,
            whole(&accessor["count"]),
        )
    };
    let primitives =
        document["meshes"].as_array().unwrap().iter().flat_map(|mesh| mesh["primitives"].as_array().unwrap());
    let of = |primitive: &Value| {
        let ((points, _), (indices, count)) =
            (words(&primitive["attributes"]["POSITION"]), words(&primitive["indices"]));
        let point = |index| {
            [0, 1, 2].map(|i| f32::from_le_bytes(points[3 * u32::from_le_bytes(index) as usize + i]).into())
        };
        indices[..count].as_chunks::<3>().0.iter().map(|corners| area(corners.map(point))).sum::<f64>()
    };
    primitives.filter(|primitive| primitive["mode"] == 4).map(of).sum()
}

#[test]
fn every_format_holds_the_whole_floor_facing_up() {
    let folder = tempfile::tempdir().unwrap();
    let map = file(&folder, "hall.map");
    std::fs::write(
        &map,
        format!("type octile\nheight 3\nwidth 40\nmap\n{}", format!("{}\n", ".".repeat(40)).repeat(3)),
    )
    .unwrap();
    let export = |name: &str| {
        run(&["export", &map, "-o", &file(&folder, name), "--min", "2,0,1", "--max", "38,9,2"]).unwrap();
        std::fs::read(file(&folder, name)).unwrap()
    };

    let text = String::from_utf8(export("hall.obj")).unwrap();
    let numbers = |kind: &'static str| {
        let rows = text.lines().filter_map(move |line| line.strip_prefix(kind));
        rows.map(|row| row.split(' ').map(|word| word.parse::<f64>().unwrap()).collect::<Vec<_>>())
    };
    let points: Vec<[f64; 3]> = numbers("v ").map(|point| point.try_into().unwrap()).collect();
    let faces = numbers("f ").map(|face| 2.0 * area([0, 1, 2].map(|i| points[face[i] as usize - 1])));
    assert_eq!(faces.sum::<f64>(), 36.0);
    assert!(points.iter().all(|point| point[1] == 1.0) && points.contains(&[38.0, 1.0, 2.0]));

    let document: Value = serde_json::from_slice(&export("hall.gltf")).unwrap();
    let (_, encoded) = document["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap();
    assert_eq!(
        gltf_area(&document, &base64::engine::general_purpose::STANDARD.decode(encoded).unwrap()),
        36.0
    );
    assert_eq!(document["nodes"][1]["translation"], json!([32.0, 0.0, 0.0]));

    let binary = export("hall.GLB");
    let word = |at: usize| u32::from_le_bytes(binary[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!((&binary[..4], word(8)), (&b"glTF"[..], binary.len()));
    let document = serde_json::from_slice(&binary[20..20 + word(12)]).unwrap();
    assert_eq!(gltf_area(&document, &binary[28 + word(12)..]), 36.0);

    assert!(run(&["export", &map, "-o", &file(&folder, "hall.stl")]).unwrap_err().contains("--format"));
    assert!(run(&["export", &map, "-o", &map, "--format", "obj"]).unwrap_err().contains("own file"));
}

#[test]
fn a_repro_replays_with_its_options_parts_links_and_own_blocks() {
    let (server, folder) = (Server::with_floor(&[]), tempfile::tempdir().unwrap());
    server.put("", json!({"blocks": {"mod:mat": {"boxes": [[0, 0, 0, 1, 0.25, 1]]}}})).ok();
    server.edit(wall(6, "stone"));
    server.edit(json!({"at": [12, 0, 0], "block": "mod:mat"}));
    server.edit(json!({"at": [900, 0, 0], "block": "gold_block"}));
    server.put("links/hatch", json!({"from": [4.5, 0, 6.5], "to": [8.5, 0, 6.5], "label": "hatch"})).ok();
    server.put("parts/crate", json!({"position": [10.5, 2, 3.5], "size": [1, 4, 1]})).ok();
    let request = with(trip(), json!({"options": {"radius": 0.4, "costs": {"hatch": 3, "water": "never"}}}));
    let repro = file(&folder, "trip.repro");
    std::fs::write(&repro, server.post("repro", request.clone()).body).unwrap();

    let (replayed, original) = (answer(&["find", &repro]), server.post("compute", request).ok());
    assert_eq!(original["status"], "success");
    assert_eq!((&replayed["waypoints"], &replayed["cost"]), (&original["waypoints"], &original["cost"]));
    assert_eq!(answer(&["find", &repro, "--cost", "hatch=never"])["status"], "closest");
    assert!(answer(&["inspect", &repro, "--json"])["blocks"]["gold_block"].is_null());
    server.post("repro", with(trip(), json!({"margin": 0}))).refused(400, "invalidValue", "margin");
    server
        .post("repro", with(trip(), json!({"to": [2e7, 0, 0], "options": {"maxTiles": 1}})))
        .refused(413, "tooMany", "chunks");
}

#[test]
fn a_repro_of_version_1_opens_and_is_cut_again() {
    let folder = tempfile::tempdir().unwrap();
    let again = file(&folder, "again.repro");
    run(&["repro", SAMPLE, "-o", &again]).unwrap();
    for repro in [SAMPLE, &again] {
        assert_eq!(answer(&["find", repro])["status"], "closest");
        assert_eq!(answer(&["explain", repro])["remedy"], json!({"canOpenDoors": true}));
        assert_eq!(answer(&["find", repro, "--can-open-doors"])["status"], "success");
    }
    assert!(run(&["find", "demo", "--to", "1,2,3"]).unwrap_err().contains("--from"));
}

#[test]
fn a_damaged_or_later_repro_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let (path, packed, mut content) =
        (file(&folder, "bad.repro"), std::fs::read(SAMPLE).unwrap(), Vec::new());
    std::fs::write(&path, &packed[..packed.len() / 2]).unwrap();
    assert!(run(&["find", &path]).unwrap_err().contains("bad.repro is damaged"));

    flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut content).unwrap();
    content[r#"{"voxnavRepro":"#.len()] = b'2';
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&content).unwrap();
    std::fs::write(&path, packer.finish().unwrap()).unwrap();
    assert!(run(&["find", &path]).unwrap_err().contains("has version 2"));
}
