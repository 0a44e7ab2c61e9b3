//! `--data`: what survives a restart, and which stores are refused.

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::sample_world::{assert_has_sample, crosses_the_map, map, refusal, version, write_sample};
use crate::server::{Server, eventually, trip, voxnav, wall, with};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/data-v1.redb.gz");

struct Data(TempDir);

impl Data {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn sample() -> Self {
        let (data, mut bytes) = (Self::new(), Vec::new());
        flate2::read::GzDecoder::new(fs::File::open(SAMPLE).unwrap()).read_to_end(&mut bytes).unwrap();
        fs::write(data.file(), bytes).unwrap();
        data
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("voxnav.redb")
    }

    fn serve(&self, flags: &[&str]) -> std::process::Command {
        let mut command = voxnav();
        command.args(["serve", "--listen", "127.0.0.1:0", "--data"]).arg(self.0.path()).args(flags);
        command
    }

    fn start(&self, flags: &[&str]) -> Server {
        Server::spawn(&mut self.serve(flags))
    }

    #[track_caller]
    fn assert_refused_untouched(&self, naming: &str) {
        let before = fs::read(self.file()).unwrap();
        let said = refusal(&mut self.serve(&[]));
        assert!(said.contains(naming) && said.contains(self.0.path().to_str().unwrap()), "{said}");
        assert!(fs::read(self.file()).unwrap() == before, "the file was changed");
        assert_eq!(fs::read_dir(self.0.path()).unwrap().count(), 1);
    }

    fn change(&self, change: impl FnOnce(&redb::WriteTransaction)) {
        let database = redb::Database::open(self.file()).unwrap();
        let tables = database.begin_write().unwrap();
        change(&tables);
        tables.commit().unwrap();
    }
}

fn names(server: &Server) -> Value {
    server.get("/v1/worlds").ok()["worlds"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["name"].clone())
        .collect()
}

/// A chunk that does not compress.
fn noise(seed: u64) -> Value {
    use rand::{RngExt, SeedableRng};
    let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
    let runs: Vec<_> = (0..4096).flat_map(|_| [1, random.random_range(0..4)]).collect();
    json!({"sections": [{"y": 0, "palette": ["air", "stone", "dirt", "sand"], "runs": runs}]})
}

#[test]
fn everything_but_kept_paths_survives_a_restart() {
    let data = Data::new();
    let mut server = data.start(&["--checkpoint-after", "1KiB"]);
    write_sample(&server);
    server.put("/v1/worlds/gone", json!({})).ok();
    server.delete("/v1/worlds/gone").ok();
    let (before, path) = (version(&server), server.post("paths", json!({})).ok()["id"].clone());
    drop(server);
    server = data.start(&[]);
    assert_has_sample(&server);
    assert_eq!((version(&server), names(&server)), (before, json!(["w"])));
    server.get(&format!("paths/{}", path.as_str().unwrap())).refused(404, "noSuchPath", "");
    drop(server);

    if std::env::var_os("WRITE_SAMPLES").is_some() && !fs::exists(SAMPLE).unwrap() {
        redb::Database::open(data.file()).unwrap().compact(redb::CompactionMode::Maximum).unwrap();
        let mut sample = flate2::write::GzEncoder::new(fs::File::create(SAMPLE).unwrap(), Default::default());
        sample.write_all(&fs::read(data.file()).unwrap()).unwrap();
    }
}

#[test]
fn the_sample_of_format_1_opens_and_takes_writes() {
    let data = Data::sample();
    let server = data.start(&[]);
    assert_has_sample(&server);
    assert_eq!(server.edit(wall(3, "stone"))["revision"], 8);
    drop(server);
    assert!(!data.start(&[]).reachable());
}

#[test]
fn without_data_each_start_has_a_new_epoch() {
    let [first, second] = [(); 2].map(|()| version(&Server::with_floor(&[])));
    assert_ne!(first.0, second.0);
}

#[test]
fn a_demo_that_was_written_to_stays() {
    let data = Data::new();
    let server = data.start(&[]);
    let written = server.post("/v1/worlds/demo/edits", json!({"edits": [wall(3, "stone")]})).ok();
    server.put("", json!({})).ok();
    drop(server);
    let demo = data.start(&[]).get("/v1/worlds/demo").ok();
    assert_eq!((&demo["epoch"], &demo["revision"]), (&written["epoch"], &written["revision"]));
}

#[test]
fn edits_over_a_file_are_kept_and_a_changed_file_changes_the_epoch() {
    let (data, files) = (Data::new(), tempfile::tempdir().unwrap());
    let file = files.path().join("floor.map");
    fs::write(&file, map(false)).unwrap();
    let [w, idle] = ["w", "idle"].map(|name| format!("--world={name}={}", file.display()));
    let server = data.start(&[&w, &idle]);
    assert!(crosses_the_map(&server));
    server.edit(json!({"min": [6, 1, 0], "max": [6, 3, 7], "block": "stone"}));
    let first = version(&server);
    drop(server);
    assert_eq!(fs::read_to_string(&file).unwrap(), map(false));

    for flags in [&[&*w][..], &[]] {
        let server = data.start(flags);
        assert_eq!((version(&server), names(&server)), (first.clone(), json!(["w"])));
        assert!(!crosses_the_map(&server));
    }

    fs::remove_file(&file).unwrap();
    data.assert_refused_untouched("--world NAME=PATH");
    fs::write(&file, map(true)).unwrap();
    let server = data.start(&[&w]);
    let second = version(&server);
    assert!(second.0 != first.0 && second.1 == 2);
    let wall_seen = json!({"from": [5.5, 2, 0.5], "to": [7.5, 2, 0.5]});
    assert_eq!(server.post("lineOfSight", wall_seen.clone()).ok()["clear"], false);

    fs::write(&file, map(false) + "\n").unwrap();
    eventually("the change is seen", || version(&server).0 != second.0);
    let third = version(&server);
    drop(server);
    let server = data.start(&[&w]);
    assert_eq!(version(&server), third);
    assert_eq!(server.post("lineOfSight", wall_seen).ok()["clear"], false);
}

#[test]
fn checkpoints_bound_the_file() {
    let data = Data::new();
    let server = data.start(&["--checkpoint-after", "32KiB"]);
    server.put("", json!({})).ok();
    (0..60).for_each(|round| drop(server.put("chunks/0/0", noise(round)).ok()));
    drop(server);
    use redb::{ReadableDatabase, ReadableTableMetadata};
    let database = redb::Database::open(data.file()).unwrap();
    let tables = database.begin_read().unwrap();
    let rows = |name| tables.open_untyped_table(redb::TableDefinition::<(), ()>::new(name)).unwrap().len();
    let (writes, pieces) = (rows("writes").unwrap(), rows("pieces").unwrap());
    // Three pieces are the demo's, and the kill may have left two of an unfinished checkpoint.
    assert!(writes < 30 && pieces <= 7, "{writes} writes and {pieces} pieces");
}

#[test]
fn a_second_process_is_refused() {
    let data = Data::sample();
    let server = data.start(&[]);
    data.assert_refused_untouched("in use by another voxnav process");
    server.edit(wall(3, "stone"));
}

#[test]
fn a_newer_store_is_refused_untouched() {
    let data = Data::sample();
    let meta = redb::TableDefinition::<&str, u64>::new("meta");
    data.change(|tables| drop(tables.open_table(meta).unwrap().insert("format", 2).unwrap()));
    data.assert_refused_untouched("format version 2, from a newer voxnav");

    let data = Data::sample();
    let writes = redb::TableDefinition::<(&str, u64), (u64, u64, &[u8])>::new("writes");
    data.change(|tables| {
        let mut table = tables.open_table(writes).unwrap();
        let (previous, mark, _) =
            table.remove(("w", 7)).unwrap().map(|row| (row.value().0, row.value().1, ())).unwrap();
        table.insert(("w", 7), (previous, mark, &[9u8][..])).unwrap();
    });
    data.assert_refused_untouched("format version 9, from a newer voxnav");
}

#[test]
fn a_damaged_store_is_refused_untouched() {
    let data = Data::sample();
    let sound = fs::read(data.file()).unwrap();
    let mut flipped = sound.clone();
    for at in (0..sound.len()).filter(|&at| sound[at..].starts_with(b"lift")) {
        flipped[at] ^= 1;
    }
    let headless = [&[0; 512], &sound[512..]].concat();
    let gutted = [&sound[..4096], &vec![0xA5; sound.len() - 4096]].concat();
    for damaged in [&flipped[..], &headless, &gutted, &sound[..sound.len() / 2], &sound[..100], b"notes", b""]
    {
        fs::write(data.file(), damaged).unwrap();
        data.assert_refused_untouched("is damaged");
    }
}

/// A limit on the size of the server's files stands in for the disk.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_refuses_writes_answers_queries_and_recovers() {
    let data = Data::sample();
    let server = data.start(&[]);
    let limit = |bytes| {
        let limits = Some((bytes, rlimit::INFINITY));
        rlimit::prlimit(server.id() as i32, rlimit::Resource::FSIZE, limits, None).unwrap();
    };
    limit(fs::metadata(data.file()).unwrap().len());
    let put = |x: u64| server.put(&format!("chunks/{x}/9"), noise(x));
    let (kept, refused) = (0..5000).map(|x| (x, put(x))).find(|(_, answer)| answer.status != 200).unwrap();
    refused.refused(503, "storageUnavailable", "the disk is full");
    assert!(server.reachable());
    assert_eq!((version(&server).1, server.metric("voxnav_log_up")), (json!(7 + kept), 0.0));
    server.get("/readyz").ok();

    limit(rlimit::INFINITY);
    eventually("a write is taken", || put(kept).status == 200);
    let before = version(&server);
    drop(server);
    let server = data.start(&[]);
    assert_eq!((version(&server), &server.get("").ok()["chunks"]), (before, &json!(3 + kept)));
}

#[test]
fn a_query_can_demand_a_revision_and_an_epoch() {
    let server = Server::with_floor(&[]);
    let (epoch, _) = version(&server);
    let demand = with(trip(), json!({"minRevision": 3, "epoch": epoch}));
    let mut waiting = server.request("POST", "isReachable").json(&demand).begin();
    server.edit(wall(6, "stone"));
    assert_eq!(waiting.answer().ok()["reachable"], false);

    server.post("find", with(trip(), json!({"epoch": "old"}))).refused(409, "wrongEpoch", "\"old\"");
    server.post("find", with(trip(), json!({"minRevision": -1}))).refused(400, "invalidValue", "minRevision");
    let late = json!({"edits": [wall(6, "air")], "deadlineMs": 20, "queries": [with(trip(), json!({"op": "find", "minRevision": 9}))]});
    server.post("batch", late).refused(503, "timedOut", "minRevision is 9");
    assert_eq!(version(&server).1, 3);
}

#[test]
fn a_stateless_batch_refuses_what_lives_on_one_replica() {
    let server = Server::with_floor(&[]);
    let batch = |body| server.post("batch?stateless=1", with(json!({"edits": [wall(6, "stone")]}), body));
    batch(json!({"eventsAfter": 0})).refused(400, "invalidValue", "eventsAfter");
    batch(json!({"queries": [{"op": "checkOcclusion", "path": "p"}]})).refused(
        400,
        "invalidValue",
        "queries[0].path",
    );
    assert_eq!(batch(json!({"queries": [with(trip(), json!({"op": "find"}))]})).ok()["revision"], 3);
}
