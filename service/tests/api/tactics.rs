//! The questions of a game's AI over HTTP.

use serde_json::{Value, json};

use crate::server::{Server, with};

/// Walls from x 4 to 8 and z 1 to 5, with a doorway on the far side and a chest against the near wall.
fn hut(flags: &[&str]) -> Server {
    let server = Server::start(flags);
    server.put("/v1/worlds/w", json!({"missingChunks": "air"})).ok();
    let edits = json!([
        {"min": [0, -1, 0], "max": [11, -1, 6], "block": "stone"},
        {"min": [4, 0, 1], "max": [8, 3, 5], "block": "stone"},
        {"min": [5, 0, 2], "max": [7, 3, 4], "block": "air"},
        {"min": [8, 0, 3], "max": [8, 1, 3], "block": "air"},
        {"at": [5, 0, 3], "block": "chest"},
    ]);
    server.post("edits", json!({"edits": edits})).ok();
    server
}

fn to_chest() -> Value {
    json!({"from": [0.5, 0, 3.5], "to": [5.5, 0.5, 3.5], "within": 2.5, "inSight": true})
}

fn last_x(answer: &Value) -> f64 {
    answer["waypoints"].as_array().unwrap().last().unwrap()["position"][0].as_f64().unwrap()
}

#[test]
fn every_query_with_within_takes_in_sight() {
    let server = hut(&[]);
    let id = server.post("paths", json!({})).ok()["id"].take();
    for route in ["compute", &format!("paths/{}/compute", id.as_str().unwrap())] {
        assert!(last_x(&server.post(route, to_chest()).ok()) > 7.0);
        assert!(last_x(&server.post(route, with(to_chest(), json!({"inSight": null}))).ok()) < 4.0);
    }
    server.edit(json!({"min": [8, 0, 3], "max": [8, 1, 3], "block": "stone"}));
    assert_eq!(server.post("find", to_chest()).ok()["corners"], Value::Null);
    assert_eq!(server.post("isReachable", to_chest()).ok()["reachable"], false);
    assert_eq!(server.post("explain", to_chest()).ok()["cause"], "notInSight");
    for route in ["find", "repro"] {
        server.post(route, with(to_chest(), json!({"within": null}))).refused(400, "invalidValue", "inSight");
    }
}
