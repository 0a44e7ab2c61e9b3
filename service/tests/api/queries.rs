//! Flight, terrain, spawn heights and schedules over HTTP.

use serde_json::{Value, json};

use crate::server::{Server, with};

/// A road whose top is y = 0, from x = 0 to 61.
fn road() -> Server {
    let server = Server::start(&[]);
    server.put("/v1/worlds/w", json!({"missingChunks": "air"})).ok();
    server.edit(json!({"min": [0, -3, 0], "max": [60, -1, 2], "block": "stone"}));
    server
}

fn day(more: Value) -> Value {
    let blocks = json!([
        {"id": "work", "startMinute": 480, "location": "shop", "activity": "bake"},
        {"id": "sleep", "startMinute": 5, "location": "home"},
    ]);
    let locations = json!({"home": [0.5, 0, 0.5], "shop": [60.5, 0, 0.5]});
    let schedule = json!({"id": "baker", "blocks": blocks});
    with(
        json!({"schedule": schedule, "locations": locations, "minute": 0, "at": "home", "blocksPerMinute": 6, "bufferMinutes": 5}),
        more,
    )
}

#[test]
fn a_batch_takes_every_query() {
    let queries = json!([
        {"op": "snap", "position": [4.5, -1.5, 1.5]},
        {"op": "landingPad", "near": [4.5, 6, 3.5]},
        {"op": "terrain", "position": [4.5, 0, 1.5], "toward": [9, 0, 1.5]},
        {"op": "compute", "from": [4.5, 0, 1.5], "to": [4.5, -9, 1.5], "options": {"mode": "fly"}},
        {"op": "compute", "from": [4.5, 0, 1.5], "to": [6.5, 0, 1.5], "options": {"terrain": [], "smooth": true}},
        with(day(json!({})), json!({"op": "schedule"})),
    ]);
    let results = road().post("batch", json!({"queries": queries})).ok()["results"].clone();
    assert_eq!(
        (&results[0]["verdict"], &results[0]["position"]),
        (&json!("buried"), &json!([4.5, 0.0, 1.5]))
    );
    assert_eq!((&results[1]["point"], &results[2]["class"]), (&json!([4.5, 0.0, 2.5]), &json!("flat")));
    assert_eq!(
        (&results[3]["status"], &results[3]["waypoints"][1]["action"]),
        (&json!("success"), &json!("fly"))
    );
    assert_eq!(
        (results[4]["waypoints"].as_array().unwrap().len(), &results[5]["state"]),
        (5, &json!("atLocation"))
    );
}

#[test]
fn a_schedule_leaves_in_time_and_wraps_at_midnight() {
    let server = road();
    for (more, expected) in [
        (json!({"minute": 464}), json!(["atLocation", null, null, null])),
        (json!({"minute": 465}), json!(["toNext", "baker:work", 475, 5])),
        (json!({"minute": 478}), json!(["toNext", "baker:work", 488, 0])),
        (json!({"minute": 478, "at": "shop"}), json!(["atLocation", null, null, null])),
        (json!({"minute": 478, "planNext": false}), json!(["atLocation", null, null, null])),
        (json!({"minute": 480}), json!(["toCurrent", "baker:work", 490, 0])),
        (json!({"minute": 1432, "at": "shop"}), json!(["toNext", "baker:sleep", 2, 3])),
        (json!({"minute": 440, "travelMinutes": 35}), json!(["toNext", "baker:work", 475, 5])),
    ] {
        let answer = server.post("schedule", day(more.clone())).ok();
        let command = &answer["command"];
        assert_eq!(
            json!([answer["state"], command["id"], command["arrivalMinute"], command["waitMinutes"]]),
            expected,
            "{more}"
        );
        assert_eq!(answer["waypoints"].is_array(), command.is_object() && more["travelMinutes"].is_null());
    }
    server.edit(json!({"min": [30, 0, 0], "max": [30, 3, 2], "block": "stone"}));
    let states = [470, 600]
        .map(|minute| server.post("schedule", day(json!({"minute": minute}))).ok()["state"].clone());
    assert_eq!(states, ["atLocation", "unreachable"]);
}

#[test]
fn an_interrupted_npc_goes_on_from_its_position() {
    let server = road();
    let ask = |more: Value| server.post("schedule", day(with(json!({"minute": 490}), more)));
    let answer = ask(json!({"at": {"x": 30.5, "y": 0, "z": 0.5}})).ok();
    let command = &answer["command"];
    assert_eq!(
        json!([
            answer["state"],
            command["source"],
            command["arrivalMinute"],
            answer["waypoints"][0]["position"]
        ]),
        json!(["toCurrent", [30.5, 0.0, 0.5], 495, [30.5, 0.0, 0.5]])
    );
    let high_shop = json!({"home": [0.5, 0, 0.5], "shop": [60.5, 3, 0.5]});
    for (more, state) in [
        (json!({"at": [60, 0, 1]}), "atLocation"),
        (json!({"at": [60, 0, 1], "travelMinutes": 9}), "atLocation"),
        (json!({"at": [60, 0, 1], "locations": high_shop}), "atLocation"),
        (json!({"at": [58, 0, 1], "travelMinutes": 9}), "toCurrent"),
        (json!({"at": [30.5, 0, 0.5], "minute": 470}), "toNext"),
        (json!({"at": [30, 50, 1]}), "unreachable"),
    ] {
        assert_eq!(ask(more.clone()).ok()["state"], state, "{more}");
    }
    ask(json!({"at": [0, 9000, 0]})).refused(400, "invalidValue", "at.y");
    ask(json!({"at": 7})).refused(400, "invalidValue", "a location, or a position");
}

#[test]
fn bad_schedules_and_options_are_named() {
    let server = road();
    let block = |id: &str, minute: u32, location: &str| json!({"id": id, "startMinute": minute, "location": location});
    for (blocks, naming) in [
        (json!([]), "schedule.blocks"),
        (json!([block("a", 1, "home"), block("b", 2, "inn")]), "blocks[1].location of \"b\" is \"inn\""),
        (json!([block("a", 7, "home"), block("b", 7, "shop")]), "blocks[0], \"a\""),
        (json!([block("a", 1440, "home")]), "1439"),
    ] {
        server.post("schedule", day(json!({"schedule": {"id": "s", "blocks": blocks}}))).refused(
            400,
            "invalidValue",
            naming,
        );
    }
    server.post("schedule", day(json!({"at": "moon"}))).refused(400, "invalidValue", "moon");
    server.post("schedule", day(json!({"blocksPerMinute": 0}))).refused(
        400,
        "invalidValue",
        "blocksPerMinute",
    );
    let trip = |options: Value| json!({"from": [1, 0, 1], "to": [2, 0, 1], "options": options});
    server.post("find", trip(json!({"mode": "hover"}))).refused(400, "invalidValue", "mode");
    server.post("find", trip(json!({"terrain": {"maxSlope": 91}}))).refused(400, "invalidValue", "maxSlope");
}

#[test]
fn a_key_that_names_nothing_gets_a_warning_with_the_nearest_name() {
    let server = road();
    let ask = |route: &str, options: Value| {
        server.post(route, json!({"from": [0.5, 0, 0.5], "to": [9.5, 0, 0.5], "options": options}))
    };
    for route in ["compute", "find", "explain"] {
        let warnings = &ask(route, json!({"costs": {"watr": 4, "gravel": 2}})).ok()["warnings"];
        assert_eq!(
            warnings,
            &json!(["costs has \"watr\", which names no known block or label; the nearest is \"water\""])
        );
    }
    assert_eq!(ask("compute", json!({"costs": {"*_leaves": 4}})).ok().get("warnings"), None);
    let many: Value = (0..20).map(|index| (format!("zone{index}"), 2)).collect();
    assert_eq!(
        ask("find", json!({"costs": many})).ok()["warnings"][8],
        "12 more keys of costs name no known block or label"
    );
}

#[test]
fn a_bad_style_margin_or_pattern_is_refused_by_name() {
    let server = road();
    let cases = [
        (json!({"style": "pretty"}), "shortest"),
        (json!({"margin": 3}), "options.margin"),
        (json!({"costs": {"*a*a*a*a*a*a*a*a*a": 2}}), "pattern"),
    ];
    for (options, naming) in cases {
        let answer =
            server.post("find", json!({"from": [0.5, 0, 0.5], "to": [9.5, 0, 0.5], "options": options}));
        assert!(answer.status == 400 && answer.text().contains(naming), "{}", answer.text());
    }
}
