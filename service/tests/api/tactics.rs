//! The questions of a game's AI over HTTP.

use serde_json::{Value, json};

use crate::server::{Server, with};

/// Walls from x 4 to 8 and z 1 to 5, with a doorway on the far side and a chest against the near wall.
fn hut(flags: &[&str]) -> Server {
    let server = Server::start(flags);
    server.put("/v1/worlds/w", json!({"missingChunks": "air"})).ok();
    let edits = json!([
        {"min": [0, -1, 0], "max": [11, -1, 6], "block": "stone"},
        {"min": [4, 0, 1], "max": [8, 5, 5], "block": "stone"},
        {"min": [5, 0, 2], "max": [7, 5, 4], "block": "air"},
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

fn questions() -> [(&'static str, Value); 3] {
    let targets = json!([[2.5, 0, 3.5], [6.5, 0, 3.5], [6.5, 30, 3.5], {"x": 10.5, "y": 0, "z": 3.5}]);
    [
        ("distances", json!({"from": [0.5, 0, 3.5], "to": targets})),
        ("cover", json!({"from": [0.5, 0, 0.5], "threat": [11.5, 1.6, 0.5], "radius": 4})),
        ("blocks", json!({"min": [0, 0, 0], "max": [11, 3, 6], "match": ["*chest"]})),
    ]
}

#[test]
fn the_questions_are_answered_alike_alone_and_in_a_batch() {
    let server = hut(&[]);
    let queries = questions().map(|(op, body)| with(body, json!({"op": op})));
    let results = server.post("batch", json!({"queries": queries})).ok()["results"].take();
    for (index, (op, body)) in questions().into_iter().enumerate() {
        assert_eq!(
            with(results[index].clone(), json!({"tilesBuilt": 0})),
            server.post(op, body.clone()).ok()
        );
        server.post(op, with(body, json!({"epoch": "other"}))).refused(409, "wrongEpoch", "other");
    }
    let costs = &results[0]["costs"];
    assert!(costs[0] == 2.0 && costs[1].as_f64() > Some(14.0) && costs[2].is_null(), "{costs}");
    assert!(results[1]["status"] == "success" && results[1]["target"].is_null(), "{}", results[1]);
    assert_eq!(results[2]["blocks"][0]["at"], json!([5, 0, 3]));

    let late = server.post("batch", json!({"queries": queries, "deadlineMs": 0})).ok()["results"].take();
    assert!((0..3).all(|index| late[index]["error"]["code"] == "timedOut"), "{late}");
}

#[test]
fn the_questions_refuse_bad_input_and_mind_max_tiles() {
    let server = hut(&[]);
    let [distances, cover, blocks] = questions();
    server.edit(json!({"min": [0, -1, 0], "max": [200, -1, 0], "block": "stone"}));
    let far = json!({"to": [[100, 0, 0.5], [200, 0, 0.5]], "options": {"maxTiles": 1}});
    let answer = server.post("distances", with(distances.1.clone(), far)).ok();
    assert_eq!((&answer["status"], answer.get("costs")), (&json!("tooFar"), Some(&Value::Null)));
    for ((op, body), more, naming) in [
        (&distances, json!({"to": vec![[1, 0, 1]; 1025]}), "1024"),
        (&distances, json!({"maxCost": -1}), "maxCost"),
        (&distances, json!({"inSight": true}), "within"),
        (&cover, json!({"radius": 300}), "radius"),
        (&cover, json!({"threat": [0, 9000, 0]}), "threat.y"),
        (&blocks, json!({"max": [11, -1, 6]}), "max.y"),
        (&blocks, json!({"min": [i32::MIN, 0, 0]}), "min.x"),
        (&blocks, json!({"match": ["stone", "chest[facing=north]"]}), "match[1]"),
        (&blocks, json!({"match": vec!["a"; 1025]}), "1024"),
    ] {
        server.post(op, with(body.clone(), more)).refused(400, "invalidValue", naming);
    }
}

#[test]
fn blocks_are_listed_in_order_and_within_limits() {
    let server = hut(&["--max-edit-blocks", "100000"]);
    let ask = |min: [i32; 3], max: [i32; 3]| server.post("blocks", json!({"min": min, "max": max}));
    let found = ask([4, -1, 3], [5, 0, 3]).ok()["blocks"].take();
    let places: Vec<_> = found.as_array().unwrap().iter().map(|block| &block["at"]).collect();
    assert_eq!(json!(places), json!([[4, -1, 3], [5, -1, 3], [4, 0, 3], [5, 0, 3]]));
    assert!(found[3]["block"].as_str().unwrap().starts_with("minecraft:chest["));

    server.edit(json!({"min": [0, 16, 0], "max": [63, 32, 63], "block": "stone"}));
    assert_eq!(ask([0, 16, 0], [63, 31, 63]).ok()["blocks"].as_array().unwrap().len(), 65_536);
    ask([0, 16, 0], [63, 32, 63]).refused(413, "tooMany", "65536");
    ask([-30_000_000, -2048, -30_000_000], [30_000_000, 2047, 30_000_000]).refused(
        413,
        "tooMany",
        "max-edit-blocks",
    );

    server.put("/v1/worlds/w", json!({"missingChunks": "unknown"})).ok();
    assert_eq!(ask([-1, 0, 0], [0, 40, 0]).ok()["missing"], json!([[-1, 0]]));
}

#[test]
fn parts_models_and_links_read_back_as_they_were_put() {
    let server = hut(&[]);
    let modifier = json!({"label": "mud", "passThrough": true});
    let part = json!({"position": [1.0, 0.5, 6.0], "size": [1.0, 1.0, 2.0]});
    let link = json!({"from": [0.5, 0.0, 0.5], "to": [9.5, 0.0, 0.5]});
    let more =
        json!({"rotation": [0.0, 1.0, 0.0, 3.0], "collides": false, "model": "m", "modifier": modifier});
    for (kind, plain, full) in [
        ("parts", part.clone(), with(part, more)),
        ("models", json!({"modifier": {}}), json!({"modifier": modifier})),
        ("links", link.clone(), with(link, json!({"label": "rope", "bidirectional": false}))),
    ] {
        assert_eq!(server.get(kind).ok()[kind], json!({}));
        server.get(&format!("{kind}/a")).refused(404, "noSuchItem", "\"a\"");
        server.put(&format!("{kind}/a"), plain.clone()).ok();
        let revision = server.put(&format!("{kind}/b%2F%20c"), full.clone()).ok()["revision"].take();
        assert_eq!(server.get(&format!("{kind}/b%2F%20c")).ok(), full);
        let list = server.get(kind).ok();
        assert_eq!((&list[kind], &list["revision"]), (&json!({"a": plain, "b/ c": full}), &revision));
    }
}

#[test]
fn a_dry_run_is_seen_by_its_queries_alone() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--data", folder.path().to_str().unwrap()];
    let server = hut(&flags);
    let revision = server.get("/v1/worlds/w").ok()["revision"].take();
    let path = server.post("paths", json!({})).ok()["id"].take();
    server.post(&format!("paths/{}/compute", path.as_str().unwrap()), to_chest()).ok();

    let ask = with(to_chest(), json!({"op": "isReachable"}));
    let wall = json!({"min": [8, 0, 3], "max": [8, 1, 3], "block": "mod:wall"});
    let plug = json!({"position": [8.5, 1, 3.5], "size": [1, 2, 1]});
    for writes in [json!({"edits": [wall]}), json!({"parts": {"plug": plug}})] {
        let batch = with(writes, json!({"queries": [ask], "dryRun": true, "eventsAfter": 0}));
        let answer = server.post("batch?stateless=0", batch).ok();
        let result = &answer["results"][0];
        assert_eq!(json!([result["reachable"], answer["events"]]), json!([false, []]));
        assert_eq!([&answer["revision"], &result["revision"]], [&revision; 2]);
        assert_eq!(server.post("isReachable", to_chest()).ok()["reachable"], true);
    }
    assert_eq!(server.get("events?after=0&wait=100").ok()["events"], json!([]));
    assert_eq!(server.get("/v1/worlds/w").ok()["unknownBlocks"], json!([]));

    let kept = json!({"op": "checkOcclusion", "path": path});
    server.post("batch", json!({"queries": [ask, kept], "dryRun": true})).refused(
        400,
        "invalidValue",
        "queries[1].path",
    );
    let bad = json!({"edits": [{"at": [0, 9000, 0], "block": "stone"}], "dryRun": true});
    server.post("batch", bad).refused(400, "invalidValue", "9000");

    drop(server);
    let server = Server::start(&flags);
    assert_eq!(server.get("/v1/worlds/w").ok()["revision"], revision);
    assert_eq!(server.post("isReachable", to_chest()).ok()["reachable"], true);
}

#[test]
fn a_dry_run_has_the_quota_of_a_write_and_gives_it_back() {
    let server = Server::start(&["--max-written", "4MiB"]);
    server.put("/v1/worlds/w", json!({})).ok();
    let parts = |count: usize| -> Value {
        (0..count).map(|id| (id.to_string(), json!({"position": [1, 9, 1], "size": [1, 1, 1]}))).collect()
    };
    server.post("batch", json!({"parts": parts(5000), "dryRun": true})).refused(
        413,
        "tooMany",
        "max-written",
    );
    for dry_run in [true, true, true, false] {
        server.post("batch", json!({"parts": parts(2500), "dryRun": dry_run})).ok();
    }
}
