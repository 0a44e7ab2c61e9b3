//! Worlds and what is written to them.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde_json::json;

use crate::server::{Server, eventually, trip, wall, with};

#[test]
fn the_demo_world_gives_each_of_its_trips() {
    let server = Server::start(&[]);
    assert_eq!(server.get("/v1/worlds").ok()["worlds"][0]["name"], "demo");
    for trip in voxnav_fixtures::DEMO_TRIPS {
        let found = server.post("/v1/worlds/demo/find", json!({"from": trip.from, "to": trip.to})).ok();
        assert_eq!(
            found["corners"].as_array().and_then(|corners| corners.last()),
            Some(&json!(trip.to)),
            "{}",
            trip.name
        );
    }
    assert_eq!(server.get("/v1/worlds/demo").ok()["navmeshes"][0]["radius"], 0.3);
}

#[test]
fn settings_merge_and_content_stays() {
    let server = Server::with_floor(&[]);
    let before = server.get("").ok();
    assert!(server.edit(wall(6, "mymod:curtain"))["warnings"][0].as_str().unwrap().contains("mymod:curtain"));
    assert!(!server.reachable());
    server.put("", json!({"blocks": {"mymod:curtain": {"boxes": []}}})).ok();
    server.put("", json!({"blocks": {"mymod:other": {"hazard": true}}})).ok();
    assert!(server.reachable());
    let after = server.get("").ok();
    assert_eq!((&after["epoch"], &after["missingChunks"]), (&before["epoch"], &json!("air")));
    assert_eq!((&after["revision"], &after["blockDefinitions"]), (&json!(5), &json!(2)));
}

#[test]
fn two_spellings_of_one_block_cannot_have_different_definitions() {
    let server = Server::with_floor(&[]);
    let solid = json!({"boxes": [[0, 0, 0, 1, 1, 1]]});
    for [one, other] in
        [["mod:Mat", "mod:mat"], ["grass", "minecraft:short_grass"], ["m:a[b=1,c=2]", "m:a[c=2,b=1]"]]
    {
        server.put("", json!({"blocks": {one: solid, other: {}}})).refused(400, "invalidValue", one);
        server.put("", json!({"blocks": {one: solid, other: solid}})).ok();
    }
    server.put("", json!({"blocks": {"mod:Mat[capitals=5]": solid, "mod:mat": {}}})).ok();
    server.edit(wall(6, "mod:mat"));
    assert!(server.reachable());
    server.edit(wall(6, "mod:Mat[capitals=5]"));
    assert!(!server.reachable());
}

#[test]
fn a_deleted_world_comes_back_empty_under_a_new_epoch() {
    let server = Server::with_floor(&[]);
    assert!(server.reachable());
    let old = server.delete("").ok();
    assert_eq!(server.metric("voxnav_tile_cache_tiles"), 0.0);
    server.post("find", trip()).refused(404, "noSuchWorld", "\"w\"");
    assert_ne!(server.put("", json!({})).ok()["epoch"], old["epoch"]);
    assert_eq!(server.post("find", trip()).ok()["status"], "noPath");
}

#[test]
fn a_refused_first_write_creates_no_world() {
    let server = Server::start(&[]);
    server.put("", json!({"blocks": {"a:b": {"boxes": [[0, 0, 0, 9, 1, 1]]}}})).refused(
        400,
        "invalidValue",
        "a:b",
    );
    server.get("").refused(404, "noSuchWorld", "GET /v1/worlds lists them");
    server.get("/v1/worlds/deom").refused(404, "noSuchWorld", "the nearest is \"demo\"");
    server.put("/v1/worlds/a%0Ab", json!({})).refused(400, "invalidValue", "name");
    assert_eq!(server.put("/v1/worlds/mc:the%20end", json!({})).ok()["name"], "mc:the end");
}

#[test]
fn every_form_of_a_section_gives_the_same_floor() {
    let server = Server::start(&[]);
    server.put("", json!({})).ok();
    let bytes: Vec<u8> = (0..4096).flat_map(|cell| u16::from(cell < 512).to_le_bytes()).collect();
    let forms = [
        json!({"runs": [512.0, 1, 3584, 0]}),
        json!({"data": STANDARD.encode(&bytes)}),
        json!({"data": STANDARD_NO_PAD.encode(&bytes)}),
    ];
    for form in forms {
        let section = with(json!({"y": -1, "palette": ["air", "stone"]}), form);
        server.put("chunks/-1/0", json!({"sections": [section], "tag": "v1"})).ok();
        assert_eq!(
            server.post("nearest", json!({"position": [-3.5, -13, 2.5]})).ok()["point"],
            json!([-3.5, -14.0, 2.5])
        );
        assert_eq!(server.get("chunks").ok()["chunks"], json!([{"x": -1, "z": 0, "tag": "v1"}]));
        server.request("POST", "chunks/-1/0?_method=delete").send().ok();
    }
    server.put("chunks/0/0", json!({"sections": null})).ok();
    server.put("chunks/0/0", json!({})).refused(400, "missingField", "sections");
    let short =
        json!({"chunks": [{"x": 0, "z": 0, "sections": [{"y": 0, "palette": ["air"], "data": "AAAA"}]}]});
    server.post("chunks", short).refused(400, "invalidValue", "chunks[0].sections[0].data is 3 bytes");
    server.put("chunks/east/0", json!({"sections": []})).refused(400, "invalidValue", "cx");
}

#[test]
fn parts_models_and_links_come_and_go() {
    let server = Server::with_floor(&[]);
    server.put("parts/gate%2F1", json!({"position": [6, 2, 4], "size": [1, 4, 12], "model": "gate"})).ok();
    assert!(!server.reachable());
    let sight = server.post("lineOfSight", json!({"from": [0.5, 1, 0.5], "to": [12.5, 1, 0.5]})).ok();
    assert_eq!((&sight["part"], &sight["hit"][0]), (&json!("gate/1"), &json!(5.5)));
    for (path, body) in [("models/gate", json!({"modifier": {"passThrough": true}})), ("links/lift", trip())]
    {
        server.put(path, body).ok();
        assert!(server.reachable());
        server.delete(path).ok();
        assert!(!server.reachable());
        server.delete(path).refused(404, "noSuchItem", "there is no");
    }
}

#[test]
fn the_tiles_of_a_file_go_once_they_are_outdated() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("room.map");
    std::fs::write(&file, "type octile\nheight 1\nwidth 5\nmap\n.....\n").unwrap();
    let server = Server::start(&["--world", &format!("w={}", file.display())]);
    let tiles_after_trip = || {
        server.post("isReachable", json!({"from": [2.5, 1, 0.5], "to": [4.5, 1, 0.5]})).ok();
        server.get("/v1/worlds/w").ok()["navmeshes"][0]["tiles"].as_u64().unwrap()
    };
    let before = tiles_after_trip();
    server.edit(json!({"at": [3, 1, 0], "block": "oak_slab"}));
    eventually("only the new version is left", || tiles_after_trip() == before);
}

#[test]
fn a_changed_file_is_opened_again_under_what_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("room.map");
    let save = |row: &str| {
        std::fs::write(&file, format!("type octile\nheight 1\nwidth {}\nmap\n{row}\n", row.len())).unwrap()
    };
    save("..@..");
    let server = Server::start(&["--world", &format!("w={}", file.display())]);
    let ask = || server.post("isReachable", json!({"from": [0.5, 1, 0.5], "to": [4.5, 1, 0.5]})).ok();
    server.edit(json!({"at": [19, 9, 9], "block": "gold_block"}));
    let before = ask();
    assert_eq!(before["reachable"], false);

    std::fs::write(&file, "half of a file").unwrap();
    eventually("the bad file is noticed", || {
        ask()["epoch"] == before["epoch"] && server.log().contains("cannot be opened")
    });
    save("......");
    eventually("the epoch changes", || ask()["epoch"] != before["epoch"]);
    assert_eq!(ask()["reachable"], true);
    assert_eq!(
        server.post("nearest", json!({"position": [19.5, 10, 9.5]})).ok()["point"],
        json!([19.5, 10.0, 9.5])
    );
}
