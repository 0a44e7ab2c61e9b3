//! Healthy replicas give the same answers, and act on the writes of the others.

use std::collections::BTreeSet;
use std::fs;

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::redis_server::{Redis, signal};
use crate::sample_world::{assert_has_sample, refusal, version, write_sample};
use crate::server::{Server, eventually, trip, wall, with};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/log-v1.resp");

/// A batch of every kind of answer, without the one field that depends on the cache.
fn answers(replica: &Server, min_revision: u64) -> Value {
    let queries = (0..8).flat_map(|row| {
        let (from, to) = (json!([0.5, 0, 4 * row + 2]), json!([31.5, 0, 30 - 4 * row]));
        let trips = ["compute", "raycast", "lineOfSight"].map(|op| json!({"op": op, "from": from, "to": to}));
        trips.into_iter().chain([json!({"op": "randomPointNear", "from": from, "radius": 20, "seed": row})])
    });
    let body = json!({"minRevision": min_revision, "queries": queries.collect::<Vec<_>>()});
    let mut answer = replica.post("batch?stateless=1", body).ok();
    for result in answer["results"].as_array_mut().unwrap() {
        assert!(result.as_object_mut().unwrap().remove("tilesBuilt").is_some(), "{result}");
    }
    answer
}

#[test]
fn three_replicas_under_concurrent_writes_give_identical_answers() {
    let redis = Redis::start();
    let flags = ["--checkpoint-after", "16KiB", "--query-timeout", "60s", "--log-timeout", "30s"];
    let replicas = [(); 3].map(|()| redis.replica(&flags));
    replicas[0].put("", json!({"missingChunks": "air"})).ok();
    replicas[1].edit(json!({"min": [0, -1, 0], "max": [31, -1, 31], "block": "stone"}));

    let (mut revisions, mut seen) = (BTreeSet::new(), Vec::new());
    for round in 0..6 {
        // The writes overlap in the world, so their order shows in the answers.
        let write = |writer: u64| {
            let mut random = rand_pcg::Pcg32::seed_from_u64(10 * round + writer);
            let replica = &replicas[writer as usize % 3];
            let one = |_| {
                let [x, z] = [(); 2].map(|()| random.random_range(2..26));
                let block = ["air", "air", "stone", "oak_slab", "water"][random.random_range(0..5)];
                let edit = json!({"min": [x, 0, z], "max": [x + 3, 1, z + 3], "block": block});
                let cart = json!({"position": [z, 1, x], "size": [2, 2, 3]});
                let answer = replica.post("batch", json!({"edits": [edit], "parts": {"cart": cart}})).ok();
                answer["revision"].as_u64().unwrap()
            };
            (0..10).map(one).collect::<Vec<_>>()
        };
        std::thread::scope(|scope| {
            let writers = [0, 1, 2, 3, 4, 5].map(|writer| scope.spawn(move || write(writer)));
            seen.extend(replicas.iter().map(|replica| answers(replica, 2)));
            revisions.extend(writers.into_iter().flat_map(|writer| writer.join().unwrap()));
        });
        let last = *revisions.last().unwrap();
        let settled = replicas.each_ref().map(|replica| answers(replica, last));
        assert!(settled.iter().all(|answer| answer["revision"] == last));
        seen.extend(settled);
    }
    assert!(revisions.iter().copied().eq(3..363), "each write has a revision of its own");
    seen.push(answers(&redis.replica(&flags), 362));
    for answer in &seen {
        assert_eq!(answer, seen.iter().find(|first| first["revision"] == answer["revision"]).unwrap());
    }
    let lengths: BTreeSet<_> = seen.iter().map(|answer| answer["results"][0]["length"].to_string()).collect();
    assert!(lengths.len() > 2, "the writes change the answers");
}

#[test]
fn what_one_replica_acknowledges_the_next_acts_on() {
    let redis = Redis::start();
    let [one, two] = [(); 2].map(|()| redis.replica(&[]));
    for _ in 0..5 {
        let epoch = one.put("", json!({"missingChunks": "air"})).ok()["epoch"].clone();
        two.edit(json!({"min": [0, -1, 0], "max": [15, -1, 7], "block": "stone"}));
        one.put("parts/gate", json!({"position": [9, 1, 4], "size": [1, 4, 12]})).ok();
        assert_eq!(two.delete("parts/gate").ok()["revision"], 4);
        let found = one.post("find", with(trip(), json!({"minRevision": 4, "epoch": epoch}))).ok();
        assert_eq!(found["status"], "success");
        two.delete("").ok();
        one.post("find", with(trip(), json!({"epoch": "other"}))).refused(404, "noSuchWorld", "\"w\"");
    }
    assert_eq!(one.metric("voxnav_log_losses_total") + two.metric("voxnav_log_losses_total"), 0.0);
    two.post("/v1/worlds/demo/find", with(trip(), json!({"epoch": "old"}))).refused(409, "wrongEpoch", "old");
}

#[test]
fn a_kept_path_hears_of_another_replicas_edit() {
    let redis = Redis::start();
    let (one, two) = (Server::with_floor(&["--log", &redis.url()]), redis.replica(&[]));
    let path = two.post("paths", json!({})).ok()["id"].as_str().unwrap().to_owned();
    two.post(&format!("paths/{path}/compute"), trip()).ok();
    one.edit(wall(6, "stone"));
    let event = two.get("events?after=0&wait=20000").ok()["events"][0].clone();
    assert_eq!((&event["type"], &event["revision"]), (&json!("blocked"), &json!(3)));
}

#[test]
fn the_stream_stays_short_and_a_replica_that_slept_through_it_catches_up() {
    let redis = Redis::start();
    let writer = Server::with_floor(&["--log", &redis.url(), "--checkpoint-after", "4KiB"]);
    let sleeper = redis.replica(&[]);
    signal(sleeper.id(), "STOP");
    (0..301).for_each(|turn| drop(writer.edit(wall(6, ["stone", "air"][turn % 2]))));
    assert!(redis.ask::<usize>(&["XLEN", "voxnav:writes:w"]) < 150);
    // Two of this world, one being written, and the demo's.
    assert!(redis.ask::<Vec<String>>(&["KEYS", "voxnav:checkpoint:*"]).len() <= 4);
    signal(sleeper.id(), "CONT");
    let demand = with(trip(), json!({"minRevision": 303, "epoch": version(&writer).0}));
    assert_eq!(sleeper.post("isReachable", demand).ok()["reachable"], false);
    assert_eq!(version(&redis.replica(&[])), version(&writer));
}

#[test]
fn prefixes_keep_deployments_apart() {
    let redis = Redis::start();
    let _first = Server::with_floor(&["--log", &redis.url()]);
    redis.replica(&["--log-prefix", "staging"]).get("").refused(404, "noSuchWorld", "\"w\"");
}

#[test]
fn everything_reaches_a_new_replica() {
    let redis = Redis::start();
    let first = redis.replica(&["--checkpoint-after", "1KiB"]);
    first.delete("/v1/worlds/demo").ok();
    write_sample(&first);
    assert_has_sample(&redis.replica(&[]));

    if std::env::var_os("WRITE_SAMPLES").is_some() && !fs::exists(SAMPLE).unwrap() {
        let restore = |key: String| {
            redis::cmd("RESTORE")
                .arg(&key)
                .arg(0)
                .arg(redis.ask::<Vec<u8>>(&["DUMP", &key]))
                .get_packed_command()
        };
        let keys: Vec<String> = redis.ask(&["KEYS", "*"]);
        fs::write(SAMPLE, keys.into_iter().flat_map(restore).collect::<Vec<_>>()).unwrap();
    }
}

/// The sample is a list of `RESTORE` commands.
fn with_sample() -> Redis {
    let (redis, commands) = (Redis::start(), fs::read(SAMPLE).unwrap());
    let mut connection = redis.connect().unwrap();
    connection.send_packed_command(&commands).unwrap();
    for _ in commands.windows(7).filter(|word| word == b"RESTORE") {
        assert_eq!(connection.recv_response().unwrap(), redis::Value::Okay);
    }
    redis
}

#[test]
fn the_sample_of_format_1_opens_and_takes_writes() {
    let redis = with_sample();
    let [one, two] = [(); 2].map(|()| redis.replica(&[]));
    assert_has_sample(&one);
    one.edit(wall(3, "stone"));
    eventually("the write arrives", || !two.reachable());
}

#[test]
fn a_running_replica_refuses_a_newer_world_and_follows_the_others() {
    let redis = with_sample();
    let [one, two] = [(); 2].map(|()| redis.replica(&[]));
    one.put("/v1/worlds/other", json!({})).ok();
    two.get("/v1/worlds/other").ok();
    let head: String = redis.ask(&["HGET", "voxnav:heads", "w"]);
    redis.ask::<()>(&["HSET", "voxnav:heads", "w", &head.replace("\"format\":1", "\"format\":2")]);
    eventually("it is not ready", || two.get("/readyz").status == 503);
    two.get("").refused(503, "storageUnavailable", "newer voxnav");
    one.put("/v1/worlds/other", json!({})).ok();
    eventually("the write arrives", || two.get("/v1/worlds/other").ok()["revision"] == 2);
}

#[test]
fn a_newer_or_damaged_log_is_refused() {
    let redis = with_sample();
    let head: String = redis.ask(&["HGET", "voxnav:heads", "w"]);
    redis.ask::<()>(&["HSET", "voxnav:heads", "w", &head.replace("\"format\":1", "\"format\":2")]);
    assert!(refusal(&mut redis.serve(&[])).contains("format version 2, from a newer voxnav"));
    redis.ask::<()>(&["HSET", "voxnav:heads", "w", &head]);
    redis.ask::<()>(&["XDEL", "voxnav:writes:w", "6-0"]);
    assert!(refusal(&mut redis.serve(&[])).contains("lacks revision 6"));
}
