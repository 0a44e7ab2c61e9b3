//! `POST /batch`.

use serde_json::{Value, json};

use crate::server::{Server, trip, wall, with};

fn op(name: &str, body: Value) -> Value {
    with(body, json!({"op": name}))
}

#[test]
fn each_result_is_what_its_own_route_answers() {
    let server = Server::with_floor(&[]);
    server.edit(json!({"min": [6, 0, 0], "max": [6, 2, 5], "block": "stone"}));
    let waypoints = server.post("compute", trip()).ok()["waypoints"].take();
    let mut asked =
        ["find", "compute", "isReachable", "raycast", "lineOfSight"].map(|name| (name, trip())).to_vec();
    asked.push(("nearest", json!({"position": [3, 1, 3]})));
    asked.push(("checkOcclusion", json!({"waypoints": waypoints})));
    asked.extend(
        (-20..20).map(|seed| ("randomPointNear", json!({"from": [1, 0, 1], "radius": 9, "seed": seed}))),
    );
    let queries: Vec<_> = asked.iter().map(|(name, body)| op(name, body.clone())).collect();
    let answer = server.post("batch", json!({"queries": queries})).ok();
    for (index, (name, body)) in asked.into_iter().enumerate() {
        let [batched, alone] = [answer["results"][index].clone(), server.post(name, body).ok()]
            .map(|answer| with(answer, json!({"tilesBuilt": 0})));
        assert_eq!(batched, alone, "{name}");
    }
}

#[test]
fn writes_are_one_revision_or_none() {
    let server = Server::with_floor(&[]);
    let part = json!({"position": [9, 2, 4], "size": [1, 4, 12]});
    let batch =
        json!({"edits": [wall(3, "stone")], "parts": {"p": part}, "queries": [op("isReachable", trip())]});
    let bad_link = json!({"links": {"l": {"from": [0, 9000, 0], "to": [0, 0, 0]}}});
    server.post("batch", with(batch.clone(), bad_link)).refused(400, "invalidValue", "9000");
    assert!(server.reachable());

    let answer = server.post("batch", batch).ok();
    assert_eq!((&answer["revision"], &answer["results"][0]["reachable"]), (&json!(3), &json!(false)));
    let undo =
        json!({"edits": [wall(3, "air")], "parts": {"p": false}, "links": {"absent": false}, "queries": {}});
    assert_eq!(server.post("batch", undo).ok()["revision"], 4);
    assert!(server.reachable());
    assert_eq!(server.post("batch", json!({"edits": null, "parts": []})).ok()["revision"], 4);
}

#[test]
fn a_bad_query_fails_alone() {
    let server = Server::with_floor(&[]);
    let cases = [
        (json!(7), "queries[0] is 7"),
        (trip(), "queries[1].op is missing"),
        (op("fnid", trip()), "the nearest is find"),
        (op("find", with(trip(), json!({"options": {"height": 99}}))), "height is 99"),
        (op("compute", with(trip(), json!({"path": "gone"}))), "there is no path \"gone\""),
        (op("raycast", with(trip(), json!({"path": "p"}))), "queries[5].path"),
    ];
    let queries: Vec<_> = cases.iter().map(|(query, _)| query.clone()).chain([op("find", trip())]).collect();
    let results = server.post("batch", json!({"queries": queries})).ok()["results"].take();
    for (index, (_, naming)) in cases.iter().enumerate() {
        assert!(results[index]["error"]["detail"].as_str().unwrap().contains(naming), "{}", results[index]);
    }
    assert_eq!(results[6]["status"], "success");
}

#[test]
fn past_its_deadline_a_batch_still_writes_and_answers_200() {
    let server = Server::with_floor(&[]);
    for count in [1, 100] {
        let batch =
            json!({"edits": [wall(3, "stone")], "queries": vec![op("find", trip()); count], "deadlineMs": 0});
        let results = server.post("batch", batch).ok()["results"].take();
        assert!((0..count).all(|index| results[index]["error"]["code"] == "timedOut"), "{results}");
    }
    assert!(!server.reachable());
}

#[test]
fn queries_on_one_kept_path_run_in_order() {
    let server = Server::with_floor(&[]);
    let id = server.post("paths", json!({})).ok()["id"].take();
    let compute = |x: i32| op("compute", json!({"path": id, "from": [0.5, 0, 0.5], "to": [x, 0, 1]}));
    let queries: Vec<_> = (2..15).map(compute).chain([op("checkOcclusion", json!({"path": id}))]).collect();
    assert_eq!(server.post("batch", json!({"queries": queries})).ok()["results"][13]["blocked"], -1);
    assert_eq!(
        server.get(&format!("paths/{}", id.as_str().unwrap())).ok()["waypoints"][1]["position"][0],
        14.0
    );
}
