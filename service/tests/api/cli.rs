//! The subcommands other than `serve`.

use serde_json::{Value, json};

use crate::server::{Server, voxnav, with};

/// The output, or else the complaint.
pub fn run(arguments: &[&str]) -> Result<String, String> {
    let output = voxnav().args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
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

    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(picture).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    assert!(
        pixels.chunks(3).filter(|pixel| *pixel == [240, 50, 50]).count() > 100,
        "the path is drawn in red"
    );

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
    let cases: [(&[&str], &str); 5] = [
        (&["inspect", "no/such/save"], "no/such/save"),
        (&["find", "demo", "--from", "1,2", "--to", "1,2,3"], "three numbers"),
        (&["find", "demo", "--from", "1,2,3", "--to", "1,2,3", "--height", "40"], "height is 40"),
        (&["serve", "--world", "save"], "NAME=PATH"),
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
