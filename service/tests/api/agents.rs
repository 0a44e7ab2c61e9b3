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
    let at_rest = json!({"order": null, "waypoints": []});
    assert_eq!(server.get("agents/npc").ok(), with(answer["agents"][0].clone(), at_rest));
    assert_eq!(server.get("agents").ok()["agents"], answer["agents"]);
    assert_eq!(server.metric("voxnav_agents"), 1.0);
    server.delete("agents/npc").ok();
    server.get("agents/npc").refused(404, "noSuchAgent", "npc");
}

#[test]
fn a_cost_that_names_nothing_is_warned_of_once() {
    let server = with_npc(&[], json!({}));
    let priced = |key: &str| json!({"position": [0.5, 0, 0.5], "options": {"costs": {key: 3}}});
    let warnings =
        json!(["costs has \"watr\", which names no known block or label; the nearest is \"water\""]);
    assert_eq!(server.put("agents/a", priced("water")).ok().get("warnings"), None);
    assert_eq!(server.put("agents/a", priced("watr")).ok()["warnings"], warnings);
    let puts = json!({"agents": {"b": priced("watr"), "c": priced("watr"), "d": priced("lava")}});
    assert_eq!(server.post("tick", puts).ok()["warnings"], warnings);
    let wander = json!({"op": "wander", "radius": 3, "options": {"costs": {"watr": 3}}});
    assert_eq!(order(&server, 0, wander)["warnings"], warnings);
    assert_eq!(server.post("tick", json!({})).ok()["warnings"], json!([]));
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
        (json!({"agent": "npc", "op": "walkTo", "to": [3, 0, 3], "within": 999}), "invalidValue", "within"),
        (json!({"agent": "npc", "op": "walkTo", "to": [3, 0, 3], "inSight": true}), "invalidValue", "within"),
        (json!({"agent": "npc", "op": "walkTo", "to": vec![[3, 0, 3]; 257]}), "invalidValue", "256"),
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

#[test]
fn an_agent_shows_its_order_as_given_and_says_which_target_it_came_to() {
    let server = with_npc(&[], json!({}));
    let command = json!({
        "agent": "npc", "op": "walkTo", "to": [[14.5, 0.5, 0.5], [6.5, 0.5, 6.5]], "within": 2.0, "inSight": true,
        "options": {"canJump": false, "costs": {"water": null}},
    });
    order(&server, 1, command.clone());
    assert_eq!(order(&server, 1, json!({"op": "walkTo", "to": [0, 40, 0]}))["accepted"], json!([false]));
    let agent = server.get("agents/npc").ok();
    assert_eq!(agent["order"], command);
    let events = server.post("tick", json!({"ticks": 100})).ok()["events"].clone();
    let end = &agent["waypoints"].as_array().unwrap().last().unwrap()["position"];
    assert_eq!(events, json!([{"type": "arrived", "agent": "npc", "position": end, "target": 1}]));
    assert_eq!(server.get("agents/npc").ok()["order"], json!(null));
}

fn ids(answer: &Value, list: &str) -> Vec<String> {
    answer[list].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn one_call_writes_then_puts_then_orders() {
    let server = with_npc(&["--max-agents", "2"], json!({}));
    let answer = server
        .post(
            "tick",
            json!({
                "ticks": 200,
                "edits": [{"min": [16, -1, 0], "max": [19, -1, 7], "block": "stone"}, {"at": [0, 5, 0], "block": "no_such"}],
                "parts": {"raft": {"position": [30, -0.5, 4], "size": [4, 1, 4]}},
                "links": {"rope": {"from": [18.5, 0, 4], "to": [29, 0, 4]}},
                "agents": {
                    "a": {"position": [1.5, 0, 4]}, "b": {"position": [1, 0, 1], "walkSpeed": -1},
                    "c": {"position": [1, 0, 1], "pushable": false}, "d": {"position": [3, 0, 1]}, "e": {"place": 1},
                    "ghost": false, "npc": false,
                },
                "commands": [{"agent": "a", "op": "walkTo", "to": [31, 0, 4]}],
            }),
        )
        .ok();
    assert_eq!(
        (ids(&answer, "agents"), &answer["unknown"]),
        (vec!["a".into(), "c".into()], &json!(["ghost"]))
    );
    assert_eq!(
        (&answer["agents"][0]["position"], &answer["revision"]),
        (&json!([31.0, 0.0, 4.0]), &json!(3))
    );
    assert_eq!(answer["warnings"].as_array().unwrap().len(), 1);
    assert_eq!(ids(&answer, "agentErrors"), ["b", "d", "e"]);
    let codes: Vec<_> =
        answer["agentErrors"].as_array().unwrap().iter().map(|error| &error["code"]).collect();
    assert_eq!(codes, ["invalidValue", "tooMany", "unknownField"]);
}

#[test]
fn a_refused_call_neither_writes_nor_moves() {
    let server = with_npc(&[], json!({}));
    let good = json!({
        "edits": [wall(8, "stone")], "agents": {"npc": false, "new": {"position": [1, 0, 1]}},
    });
    let faults = [
        (json!({"edits": [{"at": [0, 99_999, 0], "block": "stone"}]}), "99999"),
        (json!({"parts": {"flat": {"position": [1, 1, 1], "size": [1, 0, 1]}}}), "size"),
        (json!({"ticks": 5000}), "1200"),
        (json!({"positions": {"npc": [0, 9e9, 0]}}), "positions"),
        (json!({"agents": [1]}), "agents"),
    ];
    for (fault, naming) in faults {
        server.post("tick", with(good.clone(), fault)).refused(400, "invalidValue", naming);
    }
    let answer = server.post("tick", json!({})).ok();
    assert_eq!((ids(&answer, "agents"), &answer["revision"]), (vec!["npc".into()], &json!(2)));
}

#[test]
fn changed_only_leaves_out_those_that_read_the_same() {
    let server = with_npc(&[], json!({}));
    let changed = |more| ids(&server.post("tick", with(json!({"changedOnly": true}), more)).ok(), "agents");
    assert_eq!(changed(json!({"agents": {"idler": {"position": [9, 0, 6]}}})), ["npc", "idler"]);
    assert_eq!(changed(json!({})), [""; 0]);
    order(&server, 1, json!({"op": "walkTo", "to": [12.5, 0, 0.5]}));
    assert_eq!(changed(json!({"ticks": 200})), ["npc"]);
    assert_eq!(changed(json!({"ticks": 0, "positions": {"idler": [9, 0, 5]}})), ["idler"]);
}
