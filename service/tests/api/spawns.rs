//! `voxnav spawns`: the forms of file that it reads, and those that it refuses.

use serde_json::{Value, json};

use crate::cli::run;

/// What `voxnav spawns --json` makes of a file, over a floor whose top is y = 1.
fn spawns(content: &[u8], flags: &[&str]) -> Result<Vec<(Value, Value)>, String> {
    let folder = tempfile::tempdir().unwrap();
    let [map, file] = ["room.map", "spawns"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&map, "type octile\nheight 1\nwidth 3\nmap\n..@\n").unwrap();
    std::fs::write(&file, content).unwrap();
    let printed = run(&[&["spawns", &map, &file, "--json"], flags].concat());
    assert_eq!(std::fs::read(&file).unwrap(), content);
    let answer: Value = serde_json::from_str(&printed?).unwrap();
    Ok(answer["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| (entry["verdict"].clone(), entry["position"].clone()))
        .collect())
}

#[test]
fn a_null_or_blank_name_is_no_name() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("spawns.json").display().to_string();
    let entries = [json!(null), json!(""), json!(" wolf "), json!(7)]
        .map(|name| json!({"name": name, "pos": [0, 99, 0]}));
    std::fs::write(&file, json!(entries).to_string()).unwrap();
    let answer: Value = serde_json::from_str(&run(&["spawns", "demo", &file, "--json"]).unwrap()).unwrap();
    let names: Vec<_> = answer["entries"].as_array().unwrap().iter().map(|entry| &entry["name"]).collect();
    assert_eq!(json!(names), json!([null, null, "wolf", "7"]));
}

#[test]
fn spawn_files_are_read_as_people_save_them() {
    let expected =
        [(json!("buried"), json!([0.5, 1.0, 0.5])), (json!("airborne"), json!([1.5, 1200.5, 0.5]))];
    let wide: Vec<u8> = "\u{feff}x\ty\tz\r\n0.5\t0.25\t0.5\r\n1.5\t1200.5\t0.5"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for content in [
        &b"name,x,y,z\nwolf,0.5,0.25,0.5\nbear,1.5,\"1,200.5\",0.5\nTotal,2,1200.75,1\n"[..],
        b"Spawns of the north\r\n\r\nName;Pos X;Pos Y;Pos Z\r\nB\xe4r;0,5;0,25;0,5\r\n;;;\r\nowl;1,5;1.200,5;0,5\r\n",
        &wide,
        "```json\n[[0.5, 0.25, 0.5], [1.5, \"１２００．５\", 0.5]]\n```".as_bytes(),
        br#"[{"UnitId": 3, "Position": {"X": 0.5, "Y": 0.25, "Z": 0.5}}, /* a ship */ {"pos": [1.5, 1200.5, 0.5]},]"#,
        br#"{"version": 1, "spawns": [{"x": "0.5", "y": 0.25, "z": 0.5}, [1.5, 1200.5, 0.5]]}"#,
        b"{\"x\": 0.5, \"y\": 0.25, \"z\": 0.5}\n{\"x\": 1.5, \"y\": 1200.5, \"z\": 0.5}\n",
    ] {
        assert_eq!(spawns(content, &[]).as_deref(), Ok(&expected[..]), "{}", String::from_utf8_lossy(content));
    }
    assert_eq!(
        spawns(b"x,y,z\n0.5,0.5,0.25", &["--z-up"]),
        Ok(vec![(json!("buried"), json!([0.5, 0.5, 1.0]))])
    );
}

#[test]
fn an_unclear_spawn_file_is_refused_with_its_line() {
    for (content, naming) in [
        ("x;y;z\n\n1;1,250;0", "line 3: y is \"1,250\", which may be 1250 or 1.25"),
        ("x,y,z\n1,high,0", "line 2: y is \"high\", not a number"),
        ("x,y,z\n0,5,1,0,5", "5 cells"),
        ("{\"x\": 1, \"y\": 1, \"z\": 0}\n{\"x\": NaN, \"y\": 1, \"z\": 0}", "at line 2"),
        ("[[1 200, 64]]", "not valid JSON"),
        ("a,b,c\n1,2,3", "x, y and z"),
        ("[{\"x\": 1, \"y\": 1, \"z\": 0}, {\"name\": \"owl\"}]", "entry [1]: x is missing"),
    ] {
        let complaint = spawns(content.as_bytes(), &[]).unwrap_err();
        assert!(complaint.contains(naming), "{complaint}");
    }
}
