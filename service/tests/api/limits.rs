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
    server.put("chunks/0/0", body).refused(413, "tooMany", "65536 strings, lists and objects");
}

#[test]
fn a_table_of_many_keys_is_refused_before_it_is_read() {
    let server = Server::with_floor(&["--max-body", "1MiB"]);
    let deletions =
        |count: i32| json!({"parts": (0..count).map(|id| (id.to_string(), false)).collect::<Value>()});
    server.post("batch", deletions(8000)).ok();
    server.post("batch", deletions(9000)).refused(413, "tooMany", "each key of an object");
}

#[test]
fn a_body_counts_against_the_budget_by_what_it_is_read_as() {
    let server = Server::with_floor(&["--max-body", "1MB", "--max-buffered", "1MB"]);
    let stalled =
        server.request("POST", "edits").body(" ".repeat(500_000)).header("content-length", "500001").begin();
    eventually("the upload is counted", || server.metric("voxnav_buffered_bytes") == 500_000.0);
    let deletions = json!({"parts": (0..7000).map(|id| (id.to_string(), false)).collect::<Value>()});
    server.post("batch", deletions.clone()).refused(503, "busy", "--max-buffered");
    drop(stalled);
    eventually("there is room again", || server.post("batch", deletions.clone()).status == 200);
}

#[test]
fn a_write_that_is_too_much_by_itself_is_refused_before_it_is_looked_at() {
    let server = Server::with_floor(&["--max-links", "1"]);
    let astray = json!({"from": [0, 0, 0], "to": [0, 9999, 0]});
    server.post("batch", json!({"links": {"a": trip(), "b": astray}})).refused(413, "tooMany", "--max-links");
    let names: Vec<_> = (0..140_000).map(|n| n.to_string()).collect();
    let sections: Vec<_> =
        names.chunks(4000).map(|palette| json!({"y": 0, "palette": palette, "runs": [4096, 0]})).collect();
    server.put("chunks/0/0", json!({"sections": sections})).refused(413, "tooMany", "different block states");
}

#[test]
fn all_worlds_together_hold_no_more_than_their_limit() {
    let server = Server::start(&["--max-written", "8MB"]);
    let line = json!({"edits": [{"min": [0, 0, 0], "max": [32767, 0, 0], "block": "stone"}]});
    let fill = |world: &str| {
        server.put(&format!("/v1/worlds/{world}"), json!({"missingChunks": "air"})).ok();
        server.post(&format!("/v1/worlds/{world}/edits"), line.clone())
    };
    fill("first").ok();
    fill("second").refused(413, "tooMany", "--max-written");
    server.request("DELETE", "/v1/worlds/first").send().ok();
    fill("second").ok();
}

#[test]
fn unread_answers_share_a_budget_and_a_write_is_still_acknowledged() {
    let server = Server::with_floor(&["--max-buffered", "1MB"]);
    let dotted = with(trip(), json!({"op": "compute", "options": {"spacing": 0.1}}));
    let batch = |count: usize| json!({"queries": vec![dotted.clone(); count]});
    let deaf = server.request("POST", "batch").json(&batch(2000)).begin();
    eventually("its answer waits", || server.metric("voxnav_unread_bytes") > 1e6);

    server.post("batch", batch(100)).refused(503, "busy", "have not read");
    assert!(server.reachable());
    let kept = format!("paths/{}", server.post("paths", json!({})).ok()["id"].as_str().unwrap());
    server.post(&format!("{kept}/compute"), trip()).refused(503, "busy", "have not read");
    assert_eq!(server.get(&kept).ok()["status"], "notComputed");
    let answer = server.post("batch", with(batch(100), json!({"edits": [wall(3, "air")]}))).ok();
    assert_eq!((&answer["revision"], &answer["results"][99]["error"]["code"]), (&json!(3), &json!("busy")));

    drop(deaf);
    eventually("its answer is dropped", || server.metric("voxnav_unread_bytes") == 0.0);
    assert_eq!(server.post("batch", batch(100)).ok()["results"][99]["status"], "success");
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
