//! Replicas and log servers that die, hang and forget.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use serde_json::json;

use crate::ledger::{Ledger, StopOnDrop};
use crate::redis_server::{PASSWORD, Redis, signal};
use crate::sample_world::{refusal, version};
use crate::server::{Server, eventually, trip, voxnav, wall, with};

fn pair(redis: &Redis) -> [Server; 2] {
    [Server::with_floor(&["--log", &redis.url()]), redis.replica(&[])]
}

fn takes(replica: &Server, x: i32, block: &str) -> bool {
    replica.post("edits", json!({"edits": [wall(x, block)]})).status == 200
}

#[test]
fn killing_a_replica_adding_one_and_restarting_the_log_lose_no_acknowledged_write() {
    let mut redis = Redis::start();
    let flags = ["--checkpoint-after", "8KiB", "--query-timeout", "60s"];
    let mut replicas: Vec<_> = (0..3).map(|_| redis.replica(&flags)).collect();
    let epoch = replicas[0].put("", json!({"missingChunks": "air"})).ok()["epoch"].clone();
    let mut ledgers: Vec<_> = (0..8).map(|writer| Ledger::new("w", writer)).collect();
    let stop = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let (stop, mut idle) = (StopOnDrop(&stop), ledgers.iter_mut());
        let mut load = |replica: &Server| {
            for ledger in idle.by_ref().take(2) {
                let (address, stop) = (replica.address.clone(), stop.0);
                scope.spawn(move || ledger.write_until(&address, stop));
            }
        };
        let all_write_more = |replicas: &[Server]| {
            let written = |replica: &Server| replica.metric("voxnav_log_writes_total");
            for (replica, before) in replicas.iter().map(|one| (one, written(one))).collect::<Vec<_>>() {
                eventually("a replica takes writes", || written(replica) > before + 15.0);
            }
        };
        replicas.iter().for_each(&mut load);
        all_write_more(&replicas);
        drop(replicas.remove(0));
        all_write_more(&replicas);
        replicas.push(redis.replica(&flags));
        load(&replicas[2]);
        for _ in 0..3 {
            all_write_more(&replicas);
            redis.kill();
            redis.revive();
        }
        all_write_more(&replicas);
    });

    let acknowledged: Vec<_> = ledgers.iter().flat_map(Ledger::acknowledged).collect();
    assert_eq!(acknowledged.iter().collect::<BTreeSet<_>>().len(), acknowledged.len());
    replicas.push(redis.replica(&flags));
    let last = version(&replicas[3]).1.as_u64().unwrap();
    for replica in &replicas {
        let there: usize = ledgers.iter_mut().map(|ledger| ledger.audit(&replica.address, 0, last)).sum();
        assert_eq!(version(replica), (epoch.clone(), json!(1 + there)));
    }
}

#[test]
fn with_the_log_down_queries_are_answered_and_writes_refused() {
    let mut redis = Redis::start();
    let [one, two] = pair(&redis);
    let before = version(&one);
    redis.kill();
    one.post("edits", json!({"edits": [wall(6, "stone")]})).refused(503, "storageUnavailable", "unavailable");
    one.delete("").refused(503, "storageUnavailable", "unavailable");
    one.put("/v1/worlds/new", json!({})).refused(503, "storageUnavailable", "unavailable");
    assert!(one.reachable() && two.reachable());
    eventually("the outage shows", || two.metric("voxnav_log_up") == 0.0);
    two.get("/readyz").ok();

    let late = redis.replica(&["--log-level", "debug"]);
    late.get("/healthz").ok();
    late.get("/readyz").refused(503, "notReady", "caught up");
    late.post("find", trip()).refused(503, "notReady", "caught up");
    redis.revive();
    eventually("the new replica is ready", || late.get("/readyz").status == 200);
    assert_eq!(version(&late), before);
    eventually("a write is taken", || takes(&one, 6, "stone"));
    eventually("it arrives", || !two.reachable() && !late.reachable());
    assert_eq!(version(&two).0, before.0);
    assert!([one, two, late].iter().all(|replica| !replica.log().contains(PASSWORD)));
}

#[test]
fn a_log_that_hangs_or_is_full_refuses_writes_too() {
    let redis = Redis::start();
    let replica = Server::with_floor(&["--log", &redis.url(), "--log-timeout", "1s"]);
    let write = || replica.post("edits", json!({"edits": [wall(6, "air")]}));
    redis.signal("STOP");
    write().refused(503, "storageUnavailable", "timed out");
    assert!(replica.reachable());
    redis.signal("CONT");
    eventually("a write is taken", || write().status == 200);

    redis.ask::<()>(&["CONFIG", "SET", "maxmemory", "1"]);
    write().refused(503, "storageUnavailable", "maxmemory");
    replica.delete("/v1/worlds/demo").ok();
    redis.ask::<()>(&["CONFIG", "SET", "maxmemory", "0"]);
    eventually("a write is taken", || write().status == 200);
}

/// Waits until all have one epoch that is not `old`, and a wall at x = 6.
#[track_caller]
fn assert_restored(redis: &Redis, replicas: &[&Server], old: &serde_json::Value) {
    eventually("the replicas agree on a new epoch", || {
        let first = version(replicas[0]);
        first.0 != *old && replicas.iter().all(|replica| version(replica) == first)
    });
    let new = redis.replica(&[]);
    assert_eq!(version(&new), version(replicas[0]));
    for replica in replicas.iter().chain([&&new]) {
        assert!(!replica.reachable());
        replica.post("find", with(trip(), json!({"epoch": old}))).refused(409, "wrongEpoch", "send");
    }
}

#[test]
fn a_log_that_lost_writes_or_everything_changes_the_epoch() {
    let mut redis = Redis::start();
    let [one, two] = pair(&redis);
    let (first_epoch, before_the_wall) = (version(&one).0, redis.backup());
    one.edit(wall(6, "stone"));
    eventually("the wall arrives", || !two.reachable());
    let with_the_wall = redis.backup();
    redis.go_back_to(before_the_wall);
    assert_restored(&redis, &[&one, &two], &first_epoch);

    // An earlier epoch must not come back either.
    let second_epoch = version(&one).0;
    redis.go_back_to(with_the_wall);
    assert_restored(&redis, &[&one, &two], &second_epoch);
    let third_epoch = version(&one).0;
    assert_ne!(third_epoch, first_epoch);

    redis.ask::<()>(&["FLUSHALL"]);
    assert_restored(&redis, &[&one, &two], &third_epoch);
}

#[test]
fn a_loss_is_noticed_although_other_writes_took_its_revisions() {
    for later_writes in [1, 3] {
        let mut redis = Redis::start();
        let witness = Server::with_floor(&["--log", &redis.url()]);
        let (epoch, backup) = (version(&witness).0, redis.backup());
        witness.edit(wall(6, "stone"));
        signal(witness.id(), "STOP");
        redis.go_back_to(backup);
        let unaware = redis.replica(&[]);
        (0..later_writes).for_each(|_| assert!(takes(&unaware, 3, "air")));
        signal(witness.id(), "CONT");
        assert_restored(&redis, &[&witness, &unaware], &epoch);
    }
}

#[test]
fn a_password_may_come_from_a_file_and_is_never_shown() {
    let (redis, file) = (Redis::start(), tempfile::NamedTempFile::new().unwrap());
    let url = |secret: &str| format!("redis://{secret}127.0.0.1:{}", redis.port);
    for url in [url(":not-the-secret@"), url("")] {
        let said = refusal(voxnav().args(["serve", "--listen", "127.0.0.1:0"]).env("VOXNAV_LOG", url));
        assert!(said.contains("another user or password") && !said.contains("secret"), "{said}");
    }
    for flags in [&["--help"][..], &["--data", "both"]] {
        let output = voxnav().arg("serve").args(flags).env("VOXNAV_LOG", redis.url()).output().unwrap();
        assert!(!String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains(PASSWORD));
    }
    std::fs::write(&file, format!("{PASSWORD}\n")).unwrap();
    Server::with_floor(&["--log", &url(""), "--log-password-file", file.path().to_str().unwrap()]);
}
