//! Log servers with other settings than the recommended ones: without fsync, with standbys, with commands
//! forbidden, with an idle timeout, and those that cannot hold a log.

use serde_json::{Value, json};

use crate::redis_server::{PASSWORD, Redis, free_port, signal};
use crate::sample_world::{refusal, version};
use crate::server::{Server, eventually, voxnav, wall};

const SNAPSHOTS_ONLY: &[&str] = &["--appendonly", "no"];
const NO_CONFIG: &[&str] = &["--rename-command", "CONFIG", ""];
const NO_INFO: &[&str] = &["--rename-command", "INFO", ""];

fn with_floor(redis: &Redis) -> Server {
    Server::with_floor(&["--log", &redis.url(), "--log-timeout", "30s"])
}

fn epoch(replica: &Server) -> Value {
    version(replica).0
}

/// Whether the epoch outlasts a restart of the replica and of the log's server, after `between` has run.
fn epoch_survives(flags: &[&str], between: impl FnOnce(&mut Redis)) -> bool {
    let mut redis = Redis::with(flags);
    let before = version(&with_floor(&redis));
    assert_eq!(version(&redis.replica(&[])), before, "a replica's own restart changes nothing");
    redis.ask::<()>(&["SAVE"]);
    between(&mut redis);
    redis.restart();
    let after = version(&redis.replica(&[]));
    assert_eq!(version(&redis.replica(&[])), after, "the epoch changes once at most");
    after.0 == before.0
}

#[test]
fn a_restart_of_everything_keeps_the_epoch_only_if_every_write_was_synced() {
    assert!(epoch_survives(&[], |_| {}));
    for flags in [
        SNAPSHOTS_ONLY,
        &["--appendfsync", "everysec"],
        &["--no-appendfsync-on-rewrite", "yes"],
        NO_CONFIG,
        NO_INFO,
    ] {
        assert!(!epoch_survives(flags, |_| {}), "{flags:?}");
    }
}

#[test]
fn the_settings_before_a_restart_count_as_much_as_those_after_it() {
    assert!(!epoch_survives(&["--appendfsync", "everysec"], |redis| redis.flags.clear()));
    assert!(!epoch_survives(&[], |redis| redis.flags = vec!["--appendonly".into(), "no".into()]));
}

#[test]
fn a_setting_that_changes_under_a_running_replica_counts() {
    let mut redis = Redis::start();
    let replica = with_floor(&redis);
    let before = epoch(&replica);
    redis.ask::<()>(&["CONFIG", "SET", "appendfsync", "no"]);
    eventually("the stamp changes", || {
        redis.ask::<String>(&["GET", "voxnav:server"]).contains("\"durable\":false")
    });
    assert_eq!(replica.edit(wall(6, "stone"))["epoch"], before);
    drop(replica);
    redis.restart();
    assert_ne!(epoch(&redis.replica(&[])), before);
}

#[test]
fn what_a_snapshot_holds_is_served_under_the_new_epoch() {
    let mut redis = Redis::with(SNAPSHOTS_ONLY);
    let first = with_floor(&redis);
    redis.ask::<()>(&["SAVE"]);
    let lost = first.edit(wall(6, "stone"));
    drop(first);
    redis.restart();
    let [one, two] = [(); 2].map(|()| redis.replica(&[]));
    assert!(epoch(&one) != lost["epoch"] && one.reachable());
    assert_eq!(one.edit(wall(6, "stone"))["epoch"], epoch(&two));
    eventually("the write arrives", || !two.reachable());
}

#[test]
fn a_replica_that_stays_up_brings_back_lost_writes_even_if_a_new_one_is_first() {
    let mut redis = Redis::with(SNAPSHOTS_ONLY);
    let survivor = with_floor(&redis);
    redis.ask::<()>(&["SAVE"]);
    let lost = survivor.edit(wall(6, "stone"));
    signal(survivor.id(), "STOP");
    redis.restart();
    let newcomer = redis.replica(&[]);
    assert_ne!(epoch(&newcomer), lost["epoch"]);
    signal(survivor.id(), "CONT");
    eventually("the wall is back", || !newcomer.reachable() && version(&newcomer) == version(&survivor));
    assert_ne!(epoch(&survivor), lost["epoch"]);
}

#[test]
fn a_replica_that_stays_up_takes_no_write_under_an_epoch_that_lost_anothers() {
    let mut redis = Redis::with(SNAPSHOTS_ONLY);
    let writer = with_floor(&redis);
    let unaware = redis.replica(&[]);
    redis.ask::<()>(&["SAVE"]);
    signal(unaware.id(), "STOP");
    let lost = writer.edit(wall(6, "stone"));
    drop(writer);
    redis.restart();
    signal(unaware.id(), "CONT");
    eventually("a write is taken", || {
        let answer = unaware.post("edits", json!({"edits": [wall(3, "air")]}));
        let is_taken = answer.status == 200;
        assert!(!is_taken || answer.ok()["epoch"] != lost["epoch"]);
        is_taken
    });
}

/// Has `standby` follow `primary`, and waits until it has all that is there.
fn follow(standby: &Redis, primary: &Redis) {
    primary.ask::<()>(&["CONFIG", "SET", "repl-diskless-sync-delay", "0"]);
    standby.ask::<()>(&["CONFIG", "SET", "masterauth", PASSWORD]);
    standby.ask::<()>(&["REPLICAOF", "127.0.0.1", &primary.port.to_string()]);
    eventually("the standby follows", || {
        let info: String = standby.ask(&["INFO"]);
        ["master_link_status:up", "aof_rewrite_in_progress:0", "aof_rewrite_scheduled:0"]
            .iter()
            .all(|line| info.contains(line))
    });
}

fn promote(standby: &Redis) {
    standby.ask::<()>(&["REPLICAOF", "NO", "ONE"]);
}

#[test]
fn a_failover_changes_the_epoch_although_both_servers_sync_every_write() {
    let (primary, standby) = (Redis::start(), Redis::start());
    let replica = with_floor(&primary);
    let before = epoch(&replica);
    follow(&standby, &primary);
    promote(&standby);
    assert_eq!(replica.edit(wall(6, "stone"))["epoch"], before, "a standby alone changes nothing");
    drop(replica);
    assert_ne!(epoch(&standby.replica(&[])), before);
}

#[test]
fn a_failover_is_noticed_although_the_new_primary_has_restarted_since() {
    let (primary, mut standby) = (Redis::start(), Redis::start());
    follow(&standby, &primary);
    let replica = with_floor(&primary);
    eventually("the floor is copied", || standby.ask::<usize>(&["XLEN", "voxnav:writes:w"]) == 1);
    promote(&standby);
    let lost = replica.edit(wall(6, "stone"));
    standby.restart();
    assert_ne!(epoch(&standby.replica(&[])), lost["epoch"]);
}

#[test]
fn a_failover_there_and_back_is_noticed_although_the_process_is_the_same() {
    let (primary, standby) = (Redis::start(), Redis::start());
    let replica = with_floor(&primary);
    follow(&standby, &primary);
    promote(&standby);
    let lost = replica.edit(wall(6, "stone"));
    drop(replica);
    follow(&primary, &standby);
    promote(&primary);
    let replica = primary.replica(&[]);
    assert!(replica.reachable() && epoch(&replica) != lost["epoch"]);
}

#[test]
fn a_user_without_dangerous_commands_notices_a_restart() {
    let mut redis = Redis::with(SNAPSHOTS_ONLY);
    let url = format!("redis://npc:word@127.0.0.1:{}", redis.port);
    let add_user = |redis: &Redis| {
        redis.ask::<()>(&["ACL", "SETUSER", "npc", "on", ">word", "~voxnav:*", "+@all", "-@dangerous"]);
    };
    add_user(&redis);
    let before = epoch(&Server::with_floor(&["--log", &url]));
    // Replicas with different rights must not take each other's stamps for restarts.
    assert_eq!(epoch(&redis.replica(&[])), before);
    assert_eq!(epoch(&Server::start(&["--log", &url])), before);
    redis.ask::<()>(&["SAVE"]);
    redis.restart();
    add_user(&redis);
    assert_ne!(epoch(&Server::start(&["--log", &url])), before);
}

#[test]
fn a_log_without_a_stamp_keeps_its_epochs_on_a_server_that_syncs_every_write() {
    let remove_stamp = |redis: &mut Redis| redis.ask::<()>(&["DEL", "voxnav:server"]);
    assert!(epoch_survives(&[], remove_stamp));
    assert!(!epoch_survives(&["--appendfsync", "everysec"], remove_stamp));
}

#[test]
fn a_server_that_is_full_after_a_restart_still_lets_a_world_be_deleted() {
    let mut redis = Redis::with(SNAPSHOTS_ONLY);
    let before = epoch(&with_floor(&redis));
    redis.ask::<()>(&["SAVE"]);
    redis.flags.extend(["--maxmemory".into(), "1".into()]);
    redis.restart();
    let replica = redis.replica(&[]);
    assert_ne!(epoch(&replica), before);
    replica.delete("").ok();
}

#[test]
fn an_idle_timeout_fails_no_write() {
    let redis = Redis::with(&["--timeout", "1"]);
    let replica = with_floor(&redis);
    let before = epoch(&replica);
    for _ in 0..3 {
        // What stays is the connection that reads the change feed, and this one.
        eventually("the writer's connection is closed", || {
            redis.ask::<String>(&["CLIENT", "LIST"]).lines().count() <= 2
        });
        assert_eq!(replica.edit(wall(6, "stone"))["epoch"], before);
    }
}

#[test]
fn a_server_that_evicts_keys_is_refused() {
    for forbidden in [&[], NO_CONFIG, NO_INFO] {
        for policy in ["allkeys-lru", "volatile-ttl"] {
            let redis = Redis::with(&[forbidden, &["--maxmemory-policy", policy]].concat());
            let said = refusal(&mut redis.serve(&[]));
            assert!(said.contains(policy) && said.contains("noeviction"), "{said}");
            assert_eq!(redis.ask::<usize>(&["DBSIZE"]), 0);
        }
    }
}

#[test]
fn a_server_that_starts_to_evict_takes_no_writes_until_that_is_undone() {
    let redis = Redis::start();
    let replica = with_floor(&redis);
    let write = || replica.post("edits", json!({"edits": [wall(6, "air")]}));
    redis.ask::<()>(&["CONFIG", "SET", "maxmemory-policy", "allkeys-lru"]);
    eventually("a write is refused", || write().status != 200);
    write().refused(503, "storageUnavailable", "noeviction");
    redis.ask::<()>(&["CONFIG", "SET", "maxmemory-policy", "noeviction"]);
    eventually("a write is taken", || write().status == 200);
}

#[test]
fn a_cluster_is_refused() {
    let assert_refused = |url: &str| {
        let said = refusal(voxnav().args(["serve", "--listen", "127.0.0.1:0", "--log", url]));
        assert!(said.contains("part of a Cluster"), "{said}");
    };
    for forbidden in [&[], NO_INFO] {
        let bus = free_port().to_string();
        let redis = Redis::with(&[forbidden, &["--cluster-enabled", "yes", "--cluster-port", &bus]].concat());
        for database in ["", "/2"] {
            assert_refused(&(redis.url() + database));
        }
        // With every slot its own, it takes commands on one key.
        redis.ask::<()>(&["CLUSTER", "ADDSLOTSRANGE", "0", "16383"]);
        eventually("the Cluster is up", || redis.ask::<String>(&["CLUSTER", "INFO"]).contains("state:ok"));
        assert_refused(&redis.url());
    }
}
