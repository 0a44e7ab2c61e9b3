//! The subcommands other than `serve`.

use serde_json::{Value, json};

use crate::server::{Server, voxnav, with};

/// The output, or else the complaint.
pub fn run(arguments: &[&str]) -> Result<String, String> {
    let output = voxnav().args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

struct Picture {
    rows: Vec<Vec<[u8; 3]>>,
}

impl Picture {
    fn read(file: &str) -> Self {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(std::fs::read(file).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { rows: bytes.as_chunks().0.chunks(width).map(<[_]>::to_vec).collect() }
    }

    fn count(&self, colour: [u8; 3]) -> usize {
        self.rows.iter().flatten().filter(|pixel| **pixel == colour).count()
    }

    /// The lengths of the runs of one colour.
    fn runs(&self, colour: [u8; 3]) -> impl Iterator<Item = usize> {
        let runs = self.rows.iter().flat_map(|row| row.chunk_by(|a, b| a == b));
        runs.filter(move |run| run[0] == colour).map(<[_]>::len)
    }
}

#[test]
fn find_prints_what_compute_answers_and_draws_it() {
    let folder = tempfile::tempdir().unwrap();
    let [map, picture] = ["room.map", "room.png"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&map, "type octile\nheight 2\nwidth 5\nmap\n..@..\n.....\n").unwrap();
    let flags = [
        "--from",
        "-0.2,1,0.5",
        "--to",
        "4.5 1 0.5",
        "--radius",
        "0.2",
        "--can-jump",
        "false",
        "--costs",
        "stone=2,water=never",
    ];
    let printed: Value =
        serde_json::from_str(&run(&[&["find", &map, "--png", &picture], &flags[..]].concat()).unwrap())
            .unwrap();

    let options = json!({"radius": 0.2, "canJump": false, "costs": {"stone": 2, "water": "never"}});
    let server = Server::start(&["--world", &format!("w={map}")]);
    let answered =
        server.post("compute", json!({"from": [-0.2, 1, 0.5], "to": [4.5, 1, 0.5], "options": options})).ok();
    assert_eq!(printed["status"], "success");
    let [printed, answered] =
        [printed, answered].map(|answer| with(answer, json!({"epoch": "", "tilesBuilt": 0})));
    assert_eq!(printed, answered);

    let picture = Picture::read(&picture);
    assert!(picture.count([240, 50, 50]) > 100, "the path is drawn in red");

    let report: Value = serde_json::from_str(&run(&["inspect", &map, "--json"]).unwrap()).unwrap();
    assert_eq!((&report["blocks"], &report["usableChunks"]), (&json!({"stone": 13}), &json!(1)));
}

#[test]
fn inspect_offers_a_place_that_find_accepts() {
    let report = run(&["inspect", "demo"]).unwrap();
    let surface = report.lines().find_map(|line| line.strip_prefix("surface")).unwrap().trim();
    assert!(run(&["find", "demo", "--from", surface, "--to", surface]).unwrap().contains("\"success\""));
}

#[test]
fn a_failure_names_its_cause() {
    let cases: [(&[&str], &str); 9] = [
        (&["inspect", "no/such/save"], "no/such/save"),
        (&["find", "demo", "--from", "1,2", "--to", "1,2,3"], "three numbers"),
        (&["find", "demo", "--from", "1,2,3", "--to", "1,2,3", "--height", "40"], "height is 40"),
        (&["serve", "--world", "a/save", "--world", "b/save"], "NAME=PATH"),
        (&["serve", "--log", "debug"], "--log-level"),
        (&["serve", "--threads", "0"], "1..=1024"),
        (&["serve", "--listen", "127.0.0.1:0", "--demo-agents", "--max-agents", "3"], "--max-agents"),
        (&["find", "demo", "--from", "1 / 2 / 3", "--to", "1 / 2"], "--to"),
        (&["serve", "--query-timeout", "5"], "unit"),
    ];
    for (arguments, naming) in cases {
        let complaint = run(arguments).unwrap_err();
        assert!(complaint.contains(naming), "{complaint}");
    }
}

#[test]
fn healthcheck_tells_a_ready_server_from_a_silent_one() {
    let server = Server::start(&[]);
    assert_eq!(run(&["healthcheck", "--listen", &server.address]).unwrap(), "ready\n");
    assert!(run(&["serve", "--listen", &server.address]).unwrap_err().contains("cannot listen"));
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    assert!(
        run(&["healthcheck", "--listen", &address, "--timeout", "50ms"]).unwrap_err().contains("no answer")
    );
}

#[test]
fn in_sight_is_a_flag_that_a_repro_file_keeps() {
    let folder = tempfile::tempdir().unwrap();
    let [map, repro] = ["wall.map", "wall.repro"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&map, "type octile\nheight 3\nwidth 5\nmap\n..@..\n..@..\n.....\n").unwrap();
    let length = |arguments: &[&str]| {
        serde_json::from_str::<Value>(&run(arguments).unwrap()).unwrap()["length"].as_f64().unwrap()
    };
    let trip = ["--from", "0.5,1,0.5", "--to", "3.5,1,0.5", "--within", "4"];
    assert_eq!(length(&[&["find", &map], &trip[..]].concat()), 0.0);
    let seeing = length(&[&["find", &map, "--in-sight"], &trip[..]].concat());
    assert!(seeing > 2.0);
    run(&[&["repro", &map, "--in-sight", "-o", &repro], &trip[..]].concat()).unwrap();
    assert_eq!(length(&["find", &repro]), seeing);
}

#[test]
fn the_picture_has_a_true_scale_and_a_legend_of_what_it_shows() {
    let folder = tempfile::tempdir().unwrap();
    let [map, file] = ["lane.map", "lane.png"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&map, format!("type octile\nheight 1\nwidth 41\nmap\n{}\n", ".".repeat(41))).unwrap();
    run(&["find", &map, "--from", "0.5,1,0.5", "--to", "40.5,1,0.5", "--png", &file]).unwrap();
    let mut map = Picture::read(&file);
    let strip = map.rows.iter().position(|row| row[0] == [21, 27, 38]).expect("there is a strip");
    let legend = Picture { rows: map.rows.split_off(strip) };
    // The map has the lane's 41 blocks, and 12 more at each end.
    let pixels_per_block = map.rows[0].len() / 65;
    assert_eq!(legend.runs([233, 238, 246]).max(), Some(10 * pixels_per_block));
    let [start, walk, jump] =
        [[60, 220, 90], [240, 50, 50], [255, 215, 40]].map(|colour| legend.count(colour) > 0);
    assert!(start && walk && !jump);
}

#[test]
fn a_find_that_fails_hints_at_explain() {
    let notes = |to| {
        let output = voxnav().args(["find", "demo", "--from", "44.5,66,80.5", "--to", to]).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(notes("54.5,66,92.5").contains("voxnav explain"));
    assert_eq!(notes("44.5,66,84.5"), "");
}

#[test]
fn the_colours_of_a_vox_file_are_not_unknown_and_the_file_names_its_world() {
    let chunk = |id: &str, content: &[u8], children: &[u8]| {
        let lengths = [content, children].map(|part| (part.len() as u32).to_le_bytes());
        [id.as_bytes(), lengths.as_flattened(), content, children].concat()
    };
    let size = chunk("SIZE", [1_u32; 3].map(u32::to_le_bytes).as_flattened(), &[]);
    let model = [size, chunk("XYZI", &[1, 0, 0, 0, 0, 0, 0, 17], &[])].concat();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("w.vox").display().to_string();
    std::fs::write(&file, [b"VOX \x96\0\0\0".as_slice(), &chunk("MAIN", &[], &model)].concat()).unwrap();
    let report = run(&["inspect", &file]).unwrap();
    assert!(report.contains("vox:17 1") && !report.contains("unknown"), "{report}");

    let server = Server::start(&["--world", &file]);
    server.edit(json!({"at": [0, 1, 0], "block": "mod:bench"}));
    assert_eq!(server.get("").ok()["unknownBlocks"], json!(["mod:bench"]));
}

#[test]
fn the_help_of_serve_starts_with_the_everyday_flags() {
    let help = run(&["serve", "--help"]).unwrap();
    let order = [
        "Everyday:",
        "--world",
        "--listen",
        "--threads",
        "Access:",
        "Memory:",
        "Timeouts:",
        "--idle-timeout",
    ];
    assert!(order.map(|text| help.find(text).expect(text)).is_sorted(), "{help}");
}

#[cfg(target_os = "linux")]
#[test]
fn threads_sets_the_size_of_the_pools() {
    for threads in [1, 3] {
        let server = Server::with_floor(&["--threads", &threads.to_string()]);
        assert!(server.reachable());
        crate::server::eventually("each pool has that many threads", || {
            let tasks = std::fs::read_dir(format!("/proc/{}/task", server.id())).unwrap();
            let names: Vec<String> = tasks
                .filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("comm")).ok())
                .collect();
            ["batch-", "warm-"].map(|pool| names.iter().filter(|name| name.starts_with(pool)).count())
                == [threads; 2]
        });
    }
}

#[test]
fn the_picture_marks_where_the_head_is_under_water() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("river.png").display().to_string();
    let pixels_under_water = |style: &str| {
        let trip = ["--from", "62.5,66,72.5", "--to", "100.5,70,66.5", "--within", "8"];
        run(&[&["find", "demo", "--style", style, "--png", &file], &trip[..]].concat()).unwrap();
        Picture::read(&file).count([120, 255, 200])
    };
    assert!(pixels_under_water("shortest") > 200);
    assert_eq!(pixels_under_water("natural"), 0);
}
