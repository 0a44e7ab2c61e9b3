//! The viewer's files and routes. `viewer/test` drives the page itself in a browser.

use serde_json::{Value, json};

use crate::server::Server;

fn unpack(packet: &[u8]) -> (Value, &[u8]) {
    let (length, rest) = packet.split_first_chunk().unwrap();
    let (head, numbers) = rest.split_at(u32::from_le_bytes(*length) as usize);
    (serde_json::from_slice(head).unwrap(), numbers)
}

#[test]
fn every_script_is_served_under_a_strict_policy() {
    let server = Server::start(&[]);
    let scripts = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/viewer/src")).unwrap();
    let scripts = scripts.map(|entry| format!("/viewer/{}", entry.unwrap().file_name().display()));
    for path in scripts.chain(["/", "/viewer/style.css", "/viewer/icon.svg"].map(String::from)) {
        let answer = server.get(&path);
        let policy = answer.header("content-security-policy").unwrap_or_default();
        assert!(
            answer.status == 200 && policy.starts_with("default-src 'none'") && !policy.contains("unsafe"),
            "{path}"
        );
    }
    server.get("/viewer/other.js").refused(404, "noSuchRoute", "other.js");
}

#[test]
fn the_page_is_open_and_its_data_needs_the_token() {
    let tokens = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&tokens, "sesame\n").unwrap();
    let server = Server::start(&["--token-file", tokens.path().to_str().unwrap()]);
    assert_eq!(server.get("/").status, 200);
    for route in ["home", "agents"] {
        assert_eq!(server.get(&format!("/v1/worlds/demo/viewer/{route}")).status, 401);
    }
    for route in ["edit", "blocks", "navmesh", "versions"] {
        assert_eq!(server.post(&format!("/v1/worlds/demo/viewer/{route}"), json!({})).status, 401);
    }
}

#[test]
fn a_tall_tile_is_cut_to_the_layers_near_a_height() {
    let server = Server::with_floor(&[]);
    server.edit(json!({"at": [3, 2000, 3], "block": "gold_block"}));
    for (y, state, blocks) in [(0, "minecraft:stone", 128), (i32::MAX, "minecraft:gold_block", 1)] {
        let answer = server.post("viewer/blocks", json!({"tile": [0, 0], "y": y}));
        let (head, numbers) = unpack(&answer.body);
        let runs = numbers
            .chunks(4)
            .map(|run| [0, 2].map(|i| usize::from(u16::from_le_bytes([run[i], run[i + 1]]))));
        assert_eq!(runs.clone().map(|[count, _]| count).sum::<usize>(), 34 * 34 * 512);
        let named = runs.filter(|&[_, index]| head["palette"][index]["state"] == state);
        assert_eq!(named.map(|[count, _]| count).sum::<usize>(), blocks);
    }
    server.post("viewer/blocks", json!({"tile": [i32::MIN, 0], "y": 0})).refused(400, "invalidValue", "tile");
}

#[test]
fn an_edit_changes_the_version_and_the_navmesh_of_its_tile_alone() {
    let server = Server::with_floor(&[]);
    let versions =
        || server.post("viewer/versions", json!({"tiles": [[0, 0], [5, 5]]})).ok()["versions"].clone();
    let before = versions();
    server.edit(json!({"at": [3, 0, 3], "block": "water"}));
    let after = versions();
    assert!(before[0] != after[0] && before[1] == after[1]);

    let answer =
        server.post("viewer/navmesh", json!({"tile": [0, 0], "options": {"costs": {"water": "never"}}}));
    let (head, _) = unpack(&answer.body);
    assert_eq!(head["version"], after[0]);
    assert!(head["grounds"].as_array().unwrap().contains(&json!({"label": "water", "forbidden": true})));
    server.post("viewer/versions", json!({"tiles": vec![[0, 0]; 1025]})).refused(400, "invalidValue", "1024");
}

#[test]
fn shifted_blocks_come_with_their_shift_in_each_column() {
    let server = Server::with_floor(&[]);
    server.edit(json!({"at": [3, 0, 7], "block": "bamboo"}));
    let (head, _) = unpack(&server.post("viewer/blocks", json!({"tile": [0, 0], "y": 0})).body);
    let kind = head["palette"].as_array().unwrap().iter().find_map(|block| block["shift"].as_str()).unwrap();
    let shift = [0, 1].map(|axis| (head["shifts"][kind][7 * 32 + 3][axis].as_f64().unwrap() * 30.0).round());
    assert_eq!(shift, [11.0, 9.0]);
}

#[test]
fn an_undo_is_made_only_over_what_the_edit_left() {
    let server = Server::with_floor(&[]);
    let made = server.post("viewer/edit", json!({"at": [3, -1, 3], "block": "bricks"})).ok();
    assert_eq!([&made["before"], &made["after"]], ["minecraft:stone", "minecraft:bricks"]);
    let undo = |epoch: &Value| {
        let expected = json!({"block": made["after"], "epoch": epoch});
        let body = json!({"at": [3, -1, 3], "block": made["before"], "expected": expected});
        server.post("viewer/edit", body).ok()["isMade"].clone()
    };
    assert_eq!([undo(&json!("other")), undo(&made["epoch"]), undo(&made["epoch"])], [false, true, false]);
    assert_eq!(server.get("").ok()["revision"], 4);
}
