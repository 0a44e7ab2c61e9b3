//! Agents and ticks.

use serde_json::{Value, json};

use crate::server::{Server, wall, with};

fn with_npc(flags: &[&str], more: Value) -> Server {
    let server = Server::with_floor(flags);
    server.put("agents/npc", with(json!({"position": [0.5, 0, 0.5]}), more)).ok();
    server
}

fn order(server: &Server, ticks: u32, command: Value) -> Value {
    server.post("tick", json!({"ticks": ticks, "commands": [with(json!({"agent": "npc"}), command)]})).ok()
}

#[test]
fn an_agent_is_put_sent_somewhere_read_and_deleted() {
    let server = with_npc(&[], json!({"walkSpeed": 8, "movement": {"maxTurn": 20}, "steering": []}));
    let answer = order(&server, 50, json!({"op": "walkTo", "to": [12.5, 0, 0.5]}));
    assert_eq!(answer["events"], json!([{"type": "arrived", "agent": "npc", "position": [12.5, 0.0, 0.5]}]));
    assert_eq!(server.get("agents/npc").ok(), answer["agents"][0]);
    assert_eq!(server.get("agents").ok()["agents"], answer["agents"]);
    assert_eq!(server.metric("voxnav_agents"), 1.0);
    server.delete("agents/npc").ok();
    server.get("agents/npc").refused(404, "noSuchAgent", "npc");
}

#[test]
fn a_reported_agent_stays_put_and_is_told_its_velocity() {
    let server = with_npc(&[], json!({}));
    order(&server, 0, json!({"op": "walkTo", "to": [12.5, 0, 0.5]}));
    let answer = server
        .post("tick", json!({"positions": {"npc": {"x": 1.5, "y": 0, "z": 0.5}, "gone": [0, 0, 0]}}))
        .ok();
    assert_eq!(
        (&answer["agents"][0]["position"], &answer["unknown"]),
        (&json!([1.5, 0.0, 0.5]), &json!(["gone"]))
    );
    assert!(answer["agents"][0]["velocity"][0].as_f64().unwrap() > 0.0);
}

#[test]
fn bad_commands_are_refused_one_by_one() {
    let server = with_npc(&[], json!({}));
    let cases = [
        (json!({"agent": "npc", "op": "walkto"}), "invalidValue", "the nearest is walkTo"),
        (json!({"agent": "npc", "op": "walkTo", "to": [0, 40, 0]}), "noWay", "no way"),
        (json!({"agent": "npc", "op": "flee", "from": {"x": 1, "y": 0, "z": 1}}), "", ""),
        (json!({"agent": "npc", "op": "wander", "radios": 3}), "unknownField", "radius"),
        (
            json!({"agent": "npc", "op": "wander", "radius": 3, "options": {"height": 99}}),
            "invalidValue",
            "height",
        ),
        (json!({"agent": "npc", "op": "flee", "from": "wolf"}), "noSuchAgent", "wolf"),
        (json!({"agent": "npc", "op": "flee", "from": [1, 2]}), "invalidValue", "from"),
        (
            json!({"agent": "npc", "op": "flee", "from": 7}),
            "invalidValue",
            "must be a position or an agent's id",
        ),
        (json!({"agent": "npc", "op": "walkAlong", "path": "p1"}), "noSuchPath", "p1"),
        (json!(7), "invalidValue", "commands[9]"),
    ];
    let answer =
        server.post("tick", json!({"commands": cases.iter().map(|case| &case.0).collect::<Vec<_>>()})).ok();
    assert_eq!(answer["accepted"], json!(cases.iter().map(|case| case.1.is_empty()).collect::<Vec<_>>()));
    assert_eq!(answer["errors"].as_array().unwrap().len(), cases.len() - 1);
    for error in answer["errors"].as_array().unwrap() {
        let (_, code, words) = &cases[error["index"].as_u64().unwrap() as usize];
        assert!(error["code"] == *code && error["detail"].as_str().unwrap().contains(words), "{error}");
    }
}

#[test]
fn a_commands_options_override_the_agents() {
    let server = with_npc(&[], json!({"options": {"canJump": false}}));
    server.edit(json!({"min": [8, 0, 0], "max": [8, 0, 7], "block": "stone"}));
    let with_options =
        |options| order(&server, 0, json!({"op": "walkTo", "to": [12.5, 0, 0.5], "options": options}));
    assert_eq!(with_options(json!({"canClimb": false}))["accepted"], json!([false]));
    assert_eq!(with_options(json!({"canJump": true}))["accepted"], json!([true]));
}

#[test]
fn an_agent_switches_when_its_kept_path_is_computed_again() {
    let server = with_npc(&[], json!({}));
    let id = server.post("paths", json!({})).ok()["id"].clone();
    let compute = |to| {
        server.post(
            &format!("paths/{}/compute", id.as_str().unwrap()),
            json!({"from": [0.5, 0, 0.5], "to": to}),
        )
    };
    assert_eq!(order(&server, 1, json!({"op": "walkAlong", "path": id}))["accepted"], json!([false]));
    compute(json!([12.5, 0, 0.5])).ok();
    order(&server, 10, json!({"op": "walkAlong", "path": id}));
    server.edit(wall(8, "stone"));
    compute(json!([4.5, 0, 6.5])).ok();
    assert_eq!(
        server.post("tick", json!({"ticks": 100})).ok()["agents"][0]["position"],
        json!([4.5, 0.0, 6.5])
    );
}

#[test]
fn limits_and_ranges_are_named() {
    let server = with_npc(&["--max-agents", "1"], json!({}));
    server.put("agents/b", json!({"position": [1, 0, 1]})).refused(413, "tooMany", "--max-agents");
    server.put("agents/npc", json!({"position": [1, 0, 1], "walkSpeed": 0})).refused(
        400,
        "invalidValue",
        "walkSpeed",
    );
    let standstill = json!({"position": [1, 0, 1], "sprintSpeed": 0});
    server.put("agents/npc", standstill).refused(400, "invalidValue", "sprintSpeed");
    server.post("tick", json!({"ticks": 5000})).refused(400, "invalidValue", "1200");
    server.post("tick", json!({"positions": {"npc": [0, 9e9, 0]}})).refused(400, "invalidValue", "positions");
}
