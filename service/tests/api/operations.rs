//! Metrics, the log, the OpenAPI document and stopping.

use std::path::Path;

use serde_json::{Value, json};

use crate::server::{Server, eventually, trip, voxnav, with};

#[test]
fn metrics_count_by_route_and_hold_no_callers_text() {
    let server = Server::with_floor(&[]);
    server.post("find", trip()).ok();
    server.post("batch", json!({"queries": vec![with(trip(), json!({"op": "find"})); 2]})).ok();
    assert_eq!(server.post("/v1/worlds/stranger/find", trip()).status, 404);
    assert_eq!(server.get("/stranger").status, 404);
    assert_eq!(server.request("STRANGER", "find").send().status, 405);
    for status in [200, 404] {
        let labels = format!(r#"method="POST",route="/v1/worlds/{{world}}/find",status="{status}""#);
        assert_eq!(server.metric(&format!("voxnav_request_duration_seconds_count{{{labels}}}")), 1.0);
    }
    assert_eq!(server.metric(r#"voxnav_queries_total{op="find"}"#), 3.0);
    assert!(
        server.metric("voxnav_tile_builds_total") >= 1.0 && server.metric("voxnav_tile_cache_bytes") > 0.0
    );
    assert!(!server.get("/metrics").text().to_lowercase().contains("stranger"));
}

#[test]
fn the_log_has_refused_and_slow_requests_under_their_ids() {
    let mut command = voxnav();
    command.arg("serve").envs([
        ("VOXNAV_LISTEN", "127.0.0.1:0"),
        ("VOXNAV_LOG_FORMAT", "json"),
        ("VOXNAV_SLOW_QUERY", "1ms"),
    ]);
    let server = Server::spawn(&mut command);
    let line_of = |id: &str| {
        let lines: Vec<Value> =
            server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        lines.into_iter().find(|line| line["request_id"] == id).unwrap()
    };
    let refused = server.request("GET", "/v1/worlds/x").header("x-request-id", "not plain\"").send();
    let id = refused.header("x-request-id").unwrap();
    assert!(refused.text().contains(id) && !id.contains("plain"));
    assert_eq!(line_of(id)["status"], 404);

    let cold = voxnav_fixtures::DEMO_TRIPS.iter().map(|trip| trip.to).collect::<Vec<_>>();
    let body = json!({"from": voxnav_fixtures::DEMO_TRIPS[0].from, "to": cold});
    server.request("POST", "/v1/worlds/demo/find").header("x-request-id", "tick-7").json(&body).send().ok();
    let line = line_of("tick-7");
    assert_eq!((&line["message"], &line["body"]), (&json!("slow request"), &json!(body.to_string())));
}

#[test]
fn ordinary_requests_log_nothing() {
    let server = Server::with_floor(&["--slow-query", "1m"]);
    let before = server.log();
    assert!(server.reachable());
    assert_eq!(server.log(), before);
}

fn references<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    found.extend(value["$ref"].as_str());
    let members = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|map| map.values()));
    members.for_each(|member| references(member, found));
}

#[test]
fn the_openapi_document_is_whole_and_is_the_committed_one() {
    let served = Server::start(&[]).get("/openapi.json");
    let (document, mut found) = (served.ok(), Vec::new());
    references(&document, &mut found);
    found.retain(|reference| document.pointer(&reference[1..]).is_none());
    assert_eq!(found, [""; 0], "these lead nowhere");

    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("openapi.json");
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(&file, &served.body).unwrap();
    }
    let committed: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert!(
        committed == document,
        "the API changed: run UPDATE_OPENAPI=1 cargo test -p voxnav openapi, and read the diff"
    );
}

#[test]
fn the_docs_page_needs_only_this_server() {
    let server = Server::start(&[]);
    let page = server.get("/docs").text();
    let files: Vec<_> = page.split('"').filter(|part| part.starts_with("docs/")).collect();
    assert!(files.len() == 3 && !page.contains("//"), "{page}");
    assert!(files.iter().all(|file| server.get(&format!("/{file}")).status == 200));
}

#[cfg(unix)]
#[test]
fn sigterm_finishes_what_has_begun_and_releases_what_waits() {
    use std::io::Write;

    let mut server = Server::with_floor(&["--shutdown-timeout", "1m"]);
    let body = trip().to_string();
    let mut poll = server.request("GET", "events?wait=60000").begin();
    let mut begun = server
        .request("POST", "find")
        .header("expect", "100-continue")
        .header("content-length", &body.len().to_string())
        .begin();
    assert_eq!(begun.answer().status, 100);
    let mut idle = server.request("GET", "/healthz").begin();
    idle.answer().ok();

    server.terminate();
    assert_eq!(poll.answer().ok()["events"], json!([]));
    assert_eq!(idle.line(), "");
    eventually("the port closes", || std::net::TcpStream::connect(&server.address).is_err());
    begun.0.get_mut().write_all(body.as_bytes()).unwrap();
    assert_eq!(begun.answer().ok()["status"], "success");
    assert!(server.exit_status().success());
}
