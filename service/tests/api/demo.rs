//! `serve --demo-agents`. A test beside the demo's game plays through its whole day.

use serde_json::json;

use crate::cli::run;
use crate::server::{Server, eventually};

#[test]
fn the_agents_move_by_themselves_and_leave_the_world_as_it_is() {
    let server = Server::start(&["--demo-agents"]);
    let position = |id: &str| server.get(&format!("/v1/worlds/demo/agents/{id}")).ok()["position"].clone();
    server.delete("/v1/worlds/demo/agents/shepherd").ok();
    for id in ["farmer", "golem", "parrot"] {
        let start = position(id);
        eventually(&format!("the {id} moves"), || position(id) != start);
    }
    assert_eq!(server.get("/v1/worlds/demo").ok()["revision"], 1);

    server.delete("/v1/worlds/demo").ok();
    server.put("/v1/worlds/demo", json!({})).ok();
    assert_eq!(server.get("/v1/worlds/demo/viewer/agents").ok(), json!({"agents": [], "minute": null}));
}

#[test]
fn the_demo_is_served_beside_other_worlds_but_takes_the_place_of_none() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("data").display().to_string();
    Server::with_floor(&["--data", &data]);
    let names = |flags: &[&str]| {
        let listed = Server::start(&[&["--data", &data], flags].concat()).get("/v1/worlds").ok();
        listed["worlds"].as_array().unwrap().iter().map(|world| world["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(names(&["--demo-agents"]), ["demo", "w"]);
    assert_eq!(names(&[]), ["w"]);

    let map = folder.path().join("demo.map").display().to_string();
    std::fs::write(&map, "type octile\nheight 1\nwidth 1\nmap\n.\n").unwrap();
    let complaint = run(&["serve", "--listen", "127.0.0.1:0", "--demo-agents", "--world", &map]).unwrap_err();
    assert!(complaint.contains("needs the built-in world"), "{complaint}");
}
