//! Limits, deadlines, shedding and clients that misbehave.

use std::io::Write;

use serde_json::{Value, json};

use crate::server::{Server, eventually, trip, wall, with};

const BUILDS: &str = "voxnav_tile_builds_total";

/// Adds tilted plates over 65,536 tiles, far more than a test lives to see built.
fn add_vast_ground(server: &Server) {
    let plate = |n: i32| {
        let position = [1536 + n % 8 * 1024, 0, 512 + n / 8 * 1024];
        (
            format!("plate{n}"),
            json!({"position": position, "size": [1024, 1, 1024], "rotation": [0.0001, 0, 0.0001, 1]}),
        )
    };
    server.post("batch", json!({"parts": (0..64).map(plate).collect::<Value>()})).ok();
}

fn long_trip() -> Value {
    json!({"from": [1100, 1, 100], "to": [9100, 1, 8100], "options": {"maxTiles": 4096}})
}

#[test]
fn each_count_has_a_flag_that_its_refusal_names() {
    let flags = "--max-worlds 2 --max-chunks 1 --max-parts 1 --max-links 1 --max-paths 1 --max-batch 2 \
                 --max-labels 1 --max-waypoints 10 --max-edit-blocks 200 --max-part-side 8 --max-random-radius 5";
    let server = Server::with_floor(&flags.split(' ').collect::<Vec<_>>());
    let part = json!({"position": [3, 9, 3], "size": [1, 1, 8]});
    server.post("paths", json!({})).ok();
    let cases = [
        ("PUT", "/v1/worlds/third", json!({}), "max-worlds"),
        ("PUT", "chunks/5/5", json!({"sections": []}), "max-chunks"),
        ("POST", "batch", json!({"parts": {"a": part, "b": part}}), "max-parts"),
        ("POST", "batch", json!({"links": {"a": trip(), "b": trip()}}), "max-links"),
        ("POST", "paths", json!({}), "max-paths"),
        ("POST", "batch", json!({"queries": [{}, {}, {}]}), "max-batch"),
        ("POST", "find", with(trip(), json!({"options": {"costs": {"a": 1, "b": 1}}})), "max-labels"),
        ("POST", "compute", with(trip(), json!({"options": {"spacing": 1}})), "max-waypoints"),
        ("POST", "edits", json!({"edits": vec![wall(3, "stone"); 9]}), "max-edit-blocks"),
    ];
    for (method, path, body, flag) in cases {
        server.request(method, path).json(&body).send().refused(413, "tooMany", &format!("--{flag}"));
    }
    server.put("parts/a", with(part, json!({"size": [1, 9, 1]}))).refused(400, "invalidValue", "at most 8");
    server.post("randomPointNear", json!({"from": [1, 0, 1], "radius": 6})).refused(
        400,
        "invalidValue",
        "at most 5",
    );
    assert_eq!(server.get("").ok()["revision"], 2);
}

#[test]
fn a_client_that_sends_too_much_still_gets_to_read_why() {
    let server = Server::with_floor(&["--max-body", "100kB"]);
    server.request("POST", "edits").body(vec![b' '; 20 << 20]).send().refused(413, "bodyTooLarge", "100000");
    let mut unsized_body = server.request("POST", "edits").header("transfer-encoding", "chunked").begin();
    write!(unsized_body.0.get_mut(), "{:x}\r\n{}\r\n", 200_000, " ".repeat(200_000)).unwrap();
    unsized_body.answer().refused(413, "bodyTooLarge", "100000");
}

#[test]
fn a_body_of_tiny_strings_is_refused_before_they_are_allocated() {
    let server = Server::with_floor(&["--max-body", "1MiB"]);
    let body = json!({"sections": [{"y": 0, "palette": vec![""; 70_000]}]});
    server.put("chunks/0/0", body).refused(413, "tooMany", "70004 strings, lists and objects");
}

#[test]
fn uploads_share_a_budget_that_short_queries_do_not_need() {
    let server = Server::with_floor(&["--max-body", "1MB", "--max-buffered", "1MB"]);
    let upload = || server.request("POST", "edits").body(" ".repeat(899_988) + r#"{"edits":[]}"#);
    let stalled = upload().header("content-length", "900001").begin();
    eventually("the upload is counted", || server.metric("voxnav_buffered_bytes") == 900_000.0);
    upload().send().refused(503, "busy", "--max-buffered");
    assert!(server.reachable());
    drop(stalled);
    eventually("the upload is forgotten", || server.metric("voxnav_buffered_bytes") == 0.0);
    upload().send().ok();
}

#[test]
fn slow_clients_are_cut_off() {
    let server = Server::start(&["--client-timeout", "100ms", "--idle-timeout", "1s"]);
    server.request("PUT", "").body("{").header("content-length", "2").send().refused(
        408,
        "slowClient",
        "100ms",
    );
    let mut idle = server.request("GET", "/healthz").begin();
    idle.answer().ok();
    idle.0.get_mut().write_all(b"GET /healthz HTTP/1.1\r\nHost: loc").unwrap();
    assert_eq!(idle.line(), "");

    let mut deaf = server.request("GET", "/docs/swagger-ui-bundle.js").begin();
    deaf.0
        .get_mut()
        .write_all("GET /docs/swagger-ui-bundle.js HTTP/1.1\r\n\r\n".repeat(100).as_bytes())
        .unwrap();
    assert!(deaf.line().contains("200"));
    eventually("only the scrape is connected", || server.metric("voxnav_connections") == 1.0);
}

#[test]
fn a_connection_over_the_limit_is_told_so() {
    let server = Server::start(&["--max-connections", "1"]);
    let mut first = server.request("GET", "/healthz").begin();
    first.answer().ok();
    server.get("/healthz").refused(503, "busy", "--max-connections");
    drop(first);
    eventually("there is room again", || server.get("/healthz").status == 200);
}

#[test]
fn a_full_queue_sheds_while_other_work_goes_on_and_hanging_up_cancels() {
    let server = Server::with_floor(&["--max-queue", "1", "--query-timeout", "1m"]);
    add_vast_ground(&server);
    let depth = || server.metric("voxnav_queue_depth{queue=\"warming\"}");
    let warm = || server.request("POST", "warm").json(&json!({"min": [1024, 0, 0], "max": [9215, 0, 8191]}));
    let waiting = [warm().begin(), warm().begin()];
    eventually("both are admitted", || depth() == 2.0 && server.metric(BUILDS) > 0.0);
    warm().send().refused(503, "busy", "--max-queue");

    assert!(server.reachable());
    let batch =
        json!({"edits": [wall(3, "stone")], "queries": vec![with(trip(), json!({"op": "find"})); 50]});
    assert_eq!(server.post("batch", batch).ok()["results"][49]["status"], "closest");
    assert_eq!(depth(), 2.0);

    drop(waiting);
    eventually("the work stops", || depth() == 0.0);
    assert!(server.metric(BUILDS) < 65_536.0);
}

#[test]
fn a_query_stops_at_its_deadline() {
    let server = Server::with_floor(&["--query-timeout", "10ms"]);
    add_vast_ground(&server);
    server.post("compute", long_trip()).refused(503, "timedOut", "time");
    assert_eq!(server.metric("voxnav_queue_depth{queue=\"searches\"}"), 0.0);
}

#[test]
fn running_out_of_tiles_is_an_answer() {
    let server = Server::with_floor(&[]);
    add_vast_ground(&server);
    let few = json!({"options": {"maxTiles": 1}});
    let answer = server.post("isReachable", with(long_trip(), few.clone())).ok();
    assert_eq!((&answer["status"], answer.get("reachable")), (&json!("tooFar"), Some(&Value::Null)));
    let answer =
        server.post("randomPointNear", with(json!({"from": [3000, 1, 3000], "radius": 200}), few)).ok();
    assert_eq!((&answer["status"], answer.get("point")), (&json!("tooFar"), Some(&Value::Null)));
}
