//! The HAProxy configuration that is shipped, with its addresses given by variables.

use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::client::Request;
use crate::redis_server::{Redis, free_port};
use crate::server::{Server, eventually, trip, wall, with};

struct Balancer {
    address: String,
    child: Child,
}

impl Balancer {
    fn start(replicas: &[Server]) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let shipped = concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy/haproxy.cfg");
        let mut haproxy = Command::new("haproxy");
        haproxy.args(["-db", "-f", shipped]).env("BIND", &address).stderr(Stdio::null());
        haproxy.envs((1..).zip(replicas).map(|(id, replica)| (format!("REPLICA{id}"), &replica.address)));
        let balancer = Self { address, child: haproxy.spawn().expect("haproxy must be installed") };
        eventually("haproxy listens", || TcpStream::connect(&balancer.address).is_ok());
        balancer
    }

    #[track_caller]
    fn send(&self, method: &str, path: &str, body: Value) -> Value {
        Request::new(&self.address, method, &format!("/v1/worlds/{path}")).json(&body).send().ok()
    }
}

impl Drop for Balancer {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[test]
fn queries_are_spread_and_kept_paths_pinned() {
    let redis = Redis::start();
    let mut replicas =
        vec![Server::with_floor(&["--log", &redis.url()]), redis.replica(&[]), redis.replica(&[])];
    let balancer = Balancer::start(&replicas);
    let asked = |replicas: &[Server], op: &str| {
        let series = format!("voxnav_queries_total{{op=\"{op}\"}}");
        replicas.iter().map(|replica| replica.metric(&series) > 0.0).collect::<Vec<_>>()
    };
    let batch = |op: &str| json!({"queries": [with(trip(), json!({"op": op}))]});

    let path = balancer.send("POST", "w/paths", json!({}))["id"].as_str().unwrap().to_owned();
    for _ in 0..12 {
        balancer.send("POST", "w/find", trip());
    }
    let from = trip()["from"].take();
    for (op, body) in [
        ("distances", json!({"from": from, "to": [from]})),
        ("cover", json!({"from": from, "threat": from, "radius": 1})),
        ("blocks", json!({"min": [0, 0, 0], "max": [0, 0, 0]})),
    ] {
        for _ in 0..12 {
            balancer.send("POST", &format!("w/{op}"), with(body.clone(), json!({"minRevision": 2})));
        }
        assert_eq!(asked(&replicas, op), [true; 3], "{op}");
    }
    for _ in 0..12 {
        let reach = with(trip(), json!({"op": "isReachable", "minRevision": 2}));
        let dry_run = json!({"edits": [wall(6, "stone")], "queries": [reach], "dryRun": true});
        let answer = balancer.send("POST", "w/batch?stateless=1", dry_run);
        assert_eq!(json!([answer["revision"], answer["results"][0]["reachable"]]), json!([2, false]));
    }
    for _ in 0..12 {
        balancer.send("POST", "w/batch?stateless=1", batch("raycast"));
        balancer.send("POST", "w/batch", batch("lineOfSight"));
        balancer.send("POST", &format!("%77/paths/{path}/compute"), trip());
    }
    assert_eq!([asked(&replicas, "find"), asked(&replicas, "raycast")], [[true; 3]; 2]);
    let pinned = asked(&replicas, "compute");
    assert_eq!((pinned.iter().filter(|&&one| one).count(), &asked(&replicas, "lineOfSight")), (1, &pinned));
    balancer.send("POST", "w/edits", json!({"edits": [wall(6, "stone")]}));
    assert_eq!(
        balancer.send("GET", "w/events?after=0&wait=20000", json!(null))["events"][0]["type"],
        "blocked"
    );

    for world in 0..24 {
        balancer.send("PUT", &format!("world{world}"), json!({}));
        balancer.send("POST", &format!("world{world}/paths"), json!({}));
    }
    assert!(replicas.iter().all(|replica| replica.metric("voxnav_kept_paths") > 1.0), "worlds are spread");

    drop(replicas.remove(pinned.iter().position(|&one| one).unwrap()));
    for _ in 0..6 {
        assert_eq!(
            balancer.send("POST", "w/isReachable", with(trip(), json!({"minRevision": 3})))["reachable"],
            false
        );
    }
    let events = || Request::new(&balancer.address, "GET", "/v1/worlds/w/events?after=1").send();
    eventually("the world moves", || events().status == 200);
    assert_eq!(events().ok()["events"][0]["type"], "reset");
}
