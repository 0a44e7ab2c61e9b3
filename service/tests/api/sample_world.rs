//! A world with one of everything that is stored. The committed samples hold it.

use std::process::Command;

use serde_json::{Value, json};

use crate::server::{Server, eventually, trip, wall};

/// Needs `--checkpoint-after 1KiB`, and leaves some of the content in a checkpoint and some in later writes.
pub fn write_sample(server: &Server) {
    server.put("", json!({"missingChunks": "air", "blocks": {"mod:curtain": {"boxes": []}}})).ok();
    server.edit(json!({"min": [0, -1, 0], "max": [15, -1, 7], "block": "stone"}));
    server.put("chunks/5/5", json!({"tag": "v7", "sections": [{"y": 0, "palette": ["dirt"]}]})).ok();
    server.put("parts/gate", json!({"position": [9, 1, 4], "size": [1, 4, 12], "model": "ghosts"})).ok();
    server.put("models/ghosts", json!({"modifier": {"passThrough": true}})).ok();
    eventually("there is a checkpoint", || server.metric("voxnav_log_checkpoints_total") == 1.0);
    server.put("links/lift", json!({"from": [0.5, 0, 7.5], "to": [85.5, 16, 85.5], "label": "lift"})).ok();
    server.edit(wall(6, "mod:curtain"));
}

#[track_caller]
pub fn assert_has_sample(server: &Server) {
    let world = server.get("").ok();
    let figures = ["revision", "chunks", "parts", "models", "links", "blockDefinitions", "missingChunks"];
    assert_eq!(json!(figures.map(|name| &world[name])), json!([7, 2, 1, 1, 1, 1, "air"]));
    let chunks = server.get("chunks").ok()["chunks"].clone();
    assert!(chunks.as_array().unwrap().contains(&json!({"x": 5, "z": 5, "tag": "v7"})), "{chunks}");
    assert_eq!(server.post("find", trip()).ok()["status"], "success");
    let lift = server.post("compute", json!({"from": [0.5, 0, 0.5], "to": [86.5, 16, 86.5]})).ok();
    assert!(lift["waypoints"].as_array().unwrap().iter().any(|point| point["label"] == "lift"), "{lift}");
}

/// The epoch and the revision.
pub fn version(server: &Server) -> (Value, Value) {
    let world = server.get("").ok();
    (world["epoch"].clone(), world["revision"].clone())
}

/// A Moving AI map of the floor that `trip` crosses, with or without a wall across it.
pub fn map(walled: bool) -> String {
    let row = if walled { "...@............\n" } else { "................\n" };
    format!("type octile\nheight 8\nwidth 16\nmap\n{}", row.repeat(8))
}

pub fn crosses_the_map(server: &Server) -> bool {
    server.post("isReachable", json!({"from": [0.5, 1, 0.5], "to": [12.5, 1, 0.5]})).ok()["reachable"] == true
}

/// What a server says as it refuses to start.
#[track_caller]
pub fn refusal(serve: &mut Command) -> String {
    let output = serve.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::piped()).spawn();
    let mut child = output.unwrap();
    let started = std::time::Instant::now();
    eventually("the server exits", || {
        started.elapsed().as_secs() > 20 || child.try_wait().unwrap().is_some()
    });
    child.kill().ok();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(1), "{said}");
    said
}
