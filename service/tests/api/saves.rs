//! `--world` on a save that a game is writing.

use std::fs;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::sample_world::version;
use crate::server::{Server, eventually, with};

/// A row of chunks along x. Each is one block from y = 0 to 15.
struct Save(TempDir);

fn named(kind: u8, name: &str, payload: &[u8]) -> Vec<u8> {
    [&[kind][..], &text(name), payload].concat()
}

fn text(value: &str) -> Vec<u8> {
    [&(value.len() as u16).to_be_bytes(), value.as_bytes()].concat()
}

/// A list of one compound.
fn list_of(name: &str, members: &[Vec<u8>]) -> Vec<u8> {
    named(9, name, &[&[10, 0, 0, 0, 1][..], &members.concat(), &[0]].concat())
}

fn chunk(x: usize, block: &str, status: &str) -> Vec<u8> {
    let palette = list_of("palette", &[named(8, "Name", &text(block))]);
    let section = [named(1, "Y", &[0]), named(10, "block_states", &[palette, vec![0]].concat())];
    let place = [named(3, "xPos", &(x as i32).to_be_bytes()), named(3, "zPos", &[0; 4])].concat();
    named(
        10,
        "",
        &[place, named(8, "Status", &text(status)), list_of("sections", &section), vec![0]].concat(),
    )
}

impl Save {
    fn new(blocks: &[&str]) -> Self {
        let save = Self(tempdir().unwrap());
        save.write(blocks, 1);
        save
    }

    fn write(&self, blocks: &[&str], time: u8) {
        self.write_with_status(blocks, time, "minecraft:full");
    }

    fn write_with_status(&self, blocks: &[&str], time: u8, status: &str) {
        let mut file = vec![0; 8192];
        for (x, block) in blocks.iter().enumerate() {
            file[4 * x + 2..][..2].copy_from_slice(&[2 + x as u8, 1]);
            file[4096 + 4 * x + 3] = time;
            let nbt = chunk(x, block, status);
            file.extend([&(nbt.len() as u32 + 1).to_be_bytes()[..], &[3], &nbt].concat());
            file.resize(file.len().next_multiple_of(4096), 0);
        }
        // In one step, so that each save is one revision.
        fs::write(self.0.path().join("draft"), file).unwrap();
        fs::rename(self.0.path().join("draft"), self.0.path().join("r.0.0.mca")).unwrap();
    }

    /// Writes, and waits for the server's revision of that.
    fn autosave(&self, server: &Server, blocks: &[&str], time: u8) {
        let before = version(server);
        self.write(blocks, time);
        eventually("the save is taken in", || version(server) != before);
        assert_eq!(version(server).0, before.0, "the epoch changed");
    }

    fn flag(&self) -> String {
        format!("--world=w={}", self.0.path().display())
    }
}

fn trip_to(x: f64) -> Value {
    json!({"from": [1.5, 16, 8.5], "to": [x, 16, 8.5]})
}

fn ray_down(x: i32) -> Value {
    json!({"from": [f64::from(x) + 0.5, 20, 1.5], "to": [f64::from(x) + 0.5, 10, 1.5]})
}

fn top_block(server: &Server, x: i32) -> String {
    let seen = server.post("lineOfSight", ray_down(x)).ok();
    seen["block"].as_str().unwrap_or("none").replace("minecraft:", "")
}

#[test]
fn an_autosave_is_a_revision_that_outdates_only_what_it_changed() {
    let mut row = ["stone"; 16];
    let save = Save::new(&row);
    let server = Server::start(&[&save.flag()]);
    let warm =
        || server.post("warm", json!({"min": [0, 0, 0], "max": [255, 0, 15]})).ok()["tilesBuilt"].clone();
    assert_eq!(warm(), 8);
    save.autosave(&server, &row, 2);
    assert_eq!(warm(), 0);
    row[9] = "lava";
    save.autosave(&server, &row, 3);
    assert_eq!((warm(), version(&server).1), (json!(2), json!(2)));
    assert_eq!(server.post("compute", trip_to(250.5)).ok()["status"], "closest");
}

#[test]
fn a_reader_that_only_waits_for_events_hears_of_an_autosave() {
    let save = Save::new(&["stone"; 3]);
    let server = Server::start(&[&save.flag()]);
    let path = server.post("paths", json!({})).ok()["id"].as_str().unwrap().to_owned();
    assert_eq!(server.post(&format!("paths/{path}/compute"), trip_to(40.5)).ok()["status"], "success");
    for (after, (middle, kind)) in [("air", "blocked"), ("dirt", "unblocked")].into_iter().enumerate() {
        let mut waiting = server.request("GET", &format!("events?after={after}&wait=50000")).begin();
        // Past the poll that the request itself brings about.
        std::thread::sleep(std::time::Duration::from_millis(700));
        save.write(&["stone", middle, "stone"], 2);
        assert_eq!(waiting.answer().ok()["events"][0]["type"], kind);
    }
}

#[test]
fn an_agent_stops_where_the_game_has_put_lava_across_its_path() {
    let save = Save::new(&["stone"; 3]);
    let server = Server::start(&[&save.flag()]);
    server.put("agents/a", json!({"position": [1.5, 16, 8.5]})).ok();
    let order = json!({"agent": "a", "op": "walkTo", "to": [40.5, 16, 8.5]});
    server.post("tick", json!({"ticks": 5, "commands": [order]})).ok();
    save.autosave(&server, &["stone", "lava", "stone"], 2);
    (0..10).for_each(|_| drop(server.post("tick", json!({"ticks": 30})).ok()));
    let position = server.get("agents/a").ok()["position"].clone();
    assert!(position[0].as_f64().unwrap() < 16.3 && position[1] == 16.0, "{position}");
}

#[test]
fn an_answer_never_has_blocks_that_its_revision_lacks() {
    let save = Save::new(&["stone"]);
    let server = Server::start(&[&save.flag(), "--chunk-cache-size=1"]);
    let mut revision = server.post("lineOfSight", ray_down(0)).ok()["revision"].as_u64();
    for (round, block) in ["dirt", "sand", "glass"].repeat(2).into_iter().enumerate() {
        save.write(&[block], 1);
        let answer = if round % 2 == 0 {
            server.post("lineOfSight", ray_down(0)).ok()
        } else {
            let batch = server
                .post("batch", json!({"queries": [with(ray_down(0), json!({"op": "lineOfSight"}))]}))
                .ok();
            assert_eq!(batch["revision"], batch["results"][0]["revision"]);
            batch["results"][0].clone()
        };
        assert_eq!(answer["block"], format!("minecraft:{block}"));
        assert!(answer["revision"].as_u64() > revision, "round {round}: {answer}");
        revision = answer["revision"].as_u64();
    }
}

#[test]
fn a_followed_save_keeps_its_epoch_and_its_edits_across_restarts() {
    for checkpoint_after in ["--checkpoint-after=1", "--checkpoint-after=1GiB"] {
        let (save, data) = (Save::new(&["stone"; 2]), tempdir().unwrap());
        let start = |save: &Save| {
            Server::start(&[&save.flag(), "--data", data.path().to_str().unwrap(), checkpoint_after])
        };
        let server = start(&save);
        server.put("chunks/1/0", json!({"sections": [{"y": 0, "palette": ["glass"]}]})).ok();
        let edits = [(0, "bricks"), (1, "stone"), (32, "bricks")]
            .map(|(x, block)| json!({"at": [x, 15, 1], "block": block}));
        assert_eq!(server.post("edits", json!({"edits": edits})).ok()["skipped"], 1);
        let checkpoints = || server.metric("voxnav_log_checkpoints_total");
        let before = checkpoints();
        save.autosave(&server, &["dirt"; 3], 2);
        eventually("the edits are in a checkpoint", || {
            server.put("models/m", json!({"modifier": {}})).ok();
            checkpoint_after.ends_with("GiB") || checkpoints() > before + 1.0
        });
        let blocks = |server: &Server| [0, 1, 2, 16, 32].map(|x| top_block(server, x));
        assert_eq!(blocks(&server), ["bricks", "stone", "dirt", "glass", "dirt"]);
        let first = version(&server);
        drop(server);

        let server = start(&save);
        assert_eq!(version(&server), first);
        assert_eq!(blocks(&server), ["bricks", "stone", "dirt", "glass", "dirt"]);
        drop(server);

        let moved = Save(tempdir().unwrap());
        moved.write(&["dirt"; 3], 2);
        assert_eq!(version(&start(&moved)), first);
        moved.write(&["sand"; 3], 3);
        let server = start(&moved);
        assert_eq!(version(&server), (first.0.clone(), json!(first.1.as_u64().unwrap() + 1)));
        assert_eq!(blocks(&server), ["bricks", "stone", "sand", "glass", "sand"]);
        drop(server);

        assert_ne!(version(&start(&Save::new(&["clay"]))).0, first.0, "another save kept the epoch");
    }
}

#[test]
fn a_save_that_only_the_game_wrote_to_is_forgotten_when_it_is_no_longer_named() {
    let (save, data) = (Save::new(&["stone"]), tempdir().unwrap());
    let data = data.path().to_str().unwrap();
    save.autosave(&Server::start(&[&save.flag(), "--data", data]), &["dirt"], 2);
    drop(save);
    Server::start(&["--data", data]).get("").refused(404, "noSuchWorld", "");
}

#[test]
fn a_save_with_no_finished_chunk_says_so_and_is_served_once_it_has_one() {
    let save = Save(tempdir().unwrap());
    save.write_with_status(&["stone"], 1, "minecraft:features");
    let server = Server::start(&[&save.flag()]);
    eventually("the reason is logged", || server.log().contains("no usable chunk"));
    assert!(server.log().contains("minecraft:features"), "{}", server.log());
    assert_ne!(top_block(&server, 0), "stone");
    save.autosave(&server, &["stone"], 2);
    assert_eq!(top_block(&server, 0), "stone");
}
