//! Tokens, origins and host names.

use serde_json::json;

use crate::server::{Server, eventually, voxnav};

#[test]
fn tokens_rotate_without_a_restart_and_stay_out_of_the_log() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\u{feff}old-secret\r\n# the next one\r\nnew-secret\r\n").unwrap();
    let server = Server::start(&["--token-file", file.path().to_str().unwrap(), "--log-level", "debug"]);
    let ask =
        |credentials: &str| server.request("GET", "/v1/worlds").header("authorization", credentials).send();
    ask("Bearer old-secret").ok();
    ask("bearer new-secret").ok();
    for wrong in ["Bearer old-secre", "Bearer ", "Basic old-secret", "old-secret", "Bearer # the next one"] {
        ask(wrong).refused(401, "unauthorized", "earer");
    }
    server.get("/v1/nothing?token=old-secret").refused(401, "unauthorized", "Authorization");
    assert_eq!(server.get("/v1/worlds").header("www-authenticate"), Some("Bearer"));
    server.get("/readyz").ok();

    std::fs::write(&file, "").unwrap();
    eventually("the empty file is noticed", || {
        ask("Bearer old-secret").status == 200 && server.log().contains("holds no token")
    });
    std::fs::write(&file, "new-secret").unwrap();
    eventually("the old token stops working", || ask("Bearer old-secret").status == 401);
    ask("Bearer new-secret").ok();
    assert!(!server.log().contains("-secre"), "{}", server.log());
}

#[test]
fn listening_beyond_loopback_needs_a_token_or_consent() {
    let refused = voxnav().args(["serve", "--listen", "0.0.0.0:0"]).output().unwrap();
    assert!(!refused.status.success());
    assert!(String::from_utf8_lossy(&refused.stderr).contains("--allow-anonymous"));
}

#[test]
fn only_allowed_pages_may_call() {
    let server = Server::start(&["--allow-origin", "https://map.example/"]);
    let put = |origin: &str| server.request("PUT", "").header("origin", origin).json(&json!({})).send();
    for stranger in ["https://map.example.evil", "null", "http://127.0.0.1:1"] {
        put(stranger).refused(403, "foreignOrigin", stranger);
        assert_eq!(put(stranger).header("access-control-allow-origin"), None);
    }
    server.request("GET", "/v1/worlds").header("sec-fetch-site", "cross-site").send().refused(
        403,
        "foreignOrigin",
        "site",
    );
    server.get("").refused(404, "noSuchWorld", "w");

    put(&format!("http://{}", server.address)).ok();
    assert_eq!(put("https://map.example").header("access-control-allow-origin"), Some("https://map.example"));
    let preflight = server.request("OPTIONS", "find").header("origin", "https://map.example").send();
    assert_eq!(preflight.status, 204);
    assert!(preflight.header("access-control-allow-headers").unwrap().contains("authorization"));
}

#[test]
fn an_open_loopback_port_answers_only_to_its_own_names() {
    let server = Server::start(&["--allow-host", "nav.internal"]);
    let ask = |host: &str| server.request("GET", "/v1/worlds").header("host", host).send();
    for own in ["localhost:7450", "LOCALHOST", "[::1]:7450", "127.0.0.1", "nav.internal:80"] {
        ask(own).ok();
    }
    for foreign in ["rebound.example:7450", "localhost.example", "127.0.0.1.example"] {
        ask(foreign).refused(403, "foreignHost", foreign);
    }
}
