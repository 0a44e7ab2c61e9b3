//! Kept paths and their events: by long poll, as a stream and in a batch.

use serde_json::{Value, json};

use crate::client::Pending;
use crate::server::{Server, eventually, trip, wall};

/// With waypoints at x = 0.5, 4.5, 8.5 and 12.5.
fn keep(server: &Server) -> String {
    let made = server.post("paths", json!({"options": {"spacing": 4}}));
    assert_eq!((made.status, &made.ok()["status"]), (201, &json!("notComputed")));
    let id = made.ok()["id"].as_str().unwrap().to_owned();
    server.post(&format!("paths/{id}/compute"), trip()).ok();
    id
}

fn next_message(stream: &mut Pending) -> (String, Value) {
    let mut field = |name: &str| loop {
        let line = stream.line();
        assert!(!line.is_empty(), "the stream ended");
        if let Some(value) = line.strip_prefix(name) {
            break value.trim().to_owned();
        }
    };
    (field("id:"), serde_json::from_str(&field("data:")).unwrap())
}

#[test]
fn a_long_poll_returns_with_the_event() {
    let server = Server::with_floor(&[]);
    let id = keep(&server);
    let mut poll = server.request("GET", "events?after=0&wait=50000").begin();
    let revision = server.edit(wall(6, "stone"))["revision"].take();
    assert_eq!(server.get(&format!("paths/{id}")).ok()["blocked"], 2, "a read after the write sees it");
    let answer = poll.answer().ok();
    assert_eq!(
        answer["events"],
        json!([{"seq": 1, "type": "blocked", "path": id, "index": 2, "revision": revision}])
    );
    assert_eq!(server.get("events?after=1.0&wait=20").ok()["events"], json!([]));
    assert_eq!(server.get("events?after=9&wait=50000").ok()["events"][0]["type"], "reset");
}

#[test]
fn a_stream_resumes_after_its_last_event_and_ends_with_its_world() {
    let server = Server::with_floor(&[]);
    keep(&server);
    let open = |last: &str| {
        let request = server.request("GET", "events").header("accept", "text/event-stream");
        let mut stream = request.header("last-event-id", last).header("connection", "close").begin();
        assert_eq!(stream.answer().header("content-type"), Some("text/event-stream"));
        stream
    };
    let mut stream = open("0");
    for (block, id, kind) in [("stone", "1", "blocked"), ("air", "2", "unblocked")] {
        server.edit(wall(6, block));
        let (got, event) = next_message(&mut stream);
        assert_eq!((got.as_str(), &event["type"]), (id, &json!(kind)));
    }
    assert_eq!(next_message(&mut open("1")).0, "2");
    server.delete("").ok();
    eventually("the stream ends", || stream.line().is_empty());
}

#[test]
fn a_batch_carries_each_event_once() {
    let server = Server::with_floor(&[]);
    keep(&server);
    let mut answer = server.post("batch", json!({"edits": [wall(10, "stone")], "eventsAfter": 0})).ok();
    eventually("the event comes", || {
        answer["last"] == 1 || {
            answer = server.post("batch", json!({"eventsAfter": 0})).ok();
            false
        }
    });
    assert_eq!(answer["events"][0]["index"], 3);
    assert_eq!(server.post("batch", json!({"eventsAfter": 1})).ok()["events"], json!([]));
}

#[test]
fn an_untouched_path_expires() {
    let server = Server::with_floor(&["--path-lifetime", "50ms"]);
    let id = server.post("paths", json!(null)).ok()["id"].take();
    let event = server.get("events?wait=50000").ok()["events"][0].take();
    assert_eq!((&event["type"], &event["path"]), (&json!("expired"), &id));
    server.get(&format!("paths/{}", id.as_str().unwrap())).refused(404, "noSuchPath", "expired");
}

#[test]
fn bad_calls_leave_a_path_as_it_was() {
    let server = Server::with_floor(&[]);
    server.post("paths", json!({"options": {"radius": 9}})).refused(400, "invalidValue", "radius");
    let id = keep(&server);
    let before = server.get(&format!("paths/{id}")).ok();
    server.post(&format!("paths/{id}/progress"), json!({"index": 4})).refused(
        400,
        "invalidValue",
        "4 waypoints",
    );
    server.post(&format!("paths/{id}/compute"), json!({"from": [0, 0, 0], "to": [0, 1e9, 0]})).refused(
        400,
        "invalidValue",
        "to",
    );
    assert_eq!(server.get(&format!("paths/{id}")).ok(), before);

    server.post("/v1/worlds/demo/paths", json!({})).ok();
    server.get(&format!("/v1/worlds/demo/paths/{id}")).refused(404, "noSuchPath", &id);
}
