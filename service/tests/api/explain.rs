//! /explain names the cause, the block and a remedy that works.

use serde_json::{Value, json};

use crate::server::{Server, trip, with};

fn fill(min: [i32; 3], max: [i32; 3], block: &str) -> Value {
    json!({"min": min, "max": max, "block": block})
}

/// A wall five high across the floor at x, with a doorway at z = 4.
fn doorway(x: i32) -> Vec<Value> {
    vec![fill([x, 0, 0], [x, 4, 7], "bricks"), fill([x, 0, 4], [x, 1, 4], "air")]
}

fn door(x: i32, kind: &str) -> Vec<Value> {
    [doorway(x), vec![fill([x, 0, 4], [x, 1, 4], &format!("{kind}_door[facing=east]"))]].concat()
}

/// The floor with some edits, and the answer for the usual trip with some fields changed.
struct Case(Server, Value);

impl Case {
    #[track_caller]
    fn new(edits: &[Value], changes: Value) -> Self {
        let server = Server::with_floor(&[]);
        server.post("edits", json!({"edits": edits})).ok();
        Self::on(server, changes)
    }

    /// Checks every remedy by using it.
    #[track_caller]
    fn on(server: Server, changes: Value) -> Self {
        let mut request = with(trip(), changes);
        let answer = server.post("explain", request.clone()).ok();
        assert_eq!(answer["status"], server.post("compute", request.clone()).ok()["status"]);
        for (name, value) in answer["remedy"].as_object().into_iter().flatten() {
            match value.as_object() {
                Some(costs) => {
                    costs.iter().for_each(|(label, cost)| request["options"][name][label] = cost.clone())
                }
                None => request["options"][name] = value.clone(),
            }
        }
        if !answer["remedy"].is_null() {
            assert_eq!(server.post("compute", request).ok()["status"], "success", "{answer}");
        }
        Self(server, answer)
    }

    #[track_caller]
    fn says(self, cause: &str, reason: &str, remedy: Value) -> Self {
        let told = (&self.1["cause"], &self.1["reason"], &self.1["remedy"]);
        assert_eq!(told, (&json!(cause), &json!(reason), &remedy), "{}", self.1);
        self
    }

    /// The block's x and y, and the start of its name. The body is stopped beside it.
    #[track_caller]
    fn blames(self, [x, y]: [i32; 2], name: &str) -> Self {
        let (block, stop) = (&self.1["block"], self.1["at"][0].as_f64().unwrap());
        assert_eq!((&block["at"][0], &block["at"][1]), (&json!(x), &json!(y)), "{}", self.1);
        assert!(block["state"].as_str().unwrap().starts_with(&format!("minecraft:{name}")), "{}", self.1);
        assert!((stop - f64::from(x) - 0.5).abs() < 1.5, "{}", self.1);
        self
    }
}

#[test]
fn a_trip_that_succeeds_has_no_cause_and_shows_its_ends() {
    let Case(server, answer) = Case::new(&[], json!({"from": [0.5, 2, 0.5]}));
    let told = ["cause", "at", "remedy", "from", "to"].map(|field| answer[field].clone());
    assert_eq!(json!(told), json!([null, null, null, [0.5, 0.0, 0.5], [12.5, 0.0, 0.5]]));
    let batch = json!({
        "edits": [fill([6, 0, 0], [6, 1, 7], "stone")],
        "queries": [with(trip(), json!({"op": "explain"}))],
    });
    assert_eq!(server.post("batch", batch).ok()["results"][0]["cause"], "highStep");
}

#[test]
fn a_low_ceiling() {
    let edits = [doorway(6), vec![fill([6, 1, 4], [6, 1, 4], "oak_slab[type=top]")]].concat();
    Case::new(&edits, json!({}))
        .says("lowCeiling", "ceiling 1.5 is lower than height 1.8", json!({"height": 1.5}))
        .blames([6, 1], "oak_slab");
}

#[test]
fn a_narrow_opening() {
    let Case(_, answer) =
        Case::new(&doorway(6), json!({"options": {"radius": 0.7}})).blames([6, 0], "bricks");
    assert_eq!(answer["cause"], "narrowOpening");
    assert_eq!(answer["reason"], "opening 1 is narrower than width 1.4 (radius 0.7)");
    assert!((0.4..=0.5).contains(&answer["remedy"]["radius"].as_f64().unwrap()), "{answer}");
}

#[test]
fn a_high_step() {
    let ledge = |top| [fill([6, 0, 0], [15, top - 1, 7], "stone")];
    Case::new(&ledge(2), json!({"to": [12.5, 2, 0.5]}))
        .says("highStep", "step 2 is higher than jumpHeight 1.2", json!({"jumpHeight": 2.0}))
        .blames([6, 1], "stone");
    Case::new(&ledge(1), json!({"to": [12.5, 1, 0.5], "options": {"canJump": false}}))
        .says("highStep", "step 1 is higher than 0.6, the most without canJump", json!({"canJump": true}))
        .blames([6, 0], "stone");
    Case::new(&[fill([6, 0, 0], [6, 0, 7], "oak_fence[north=true,south=true]")], json!({}))
        .says("highStep", "step 1.5 is higher than jumpHeight 1.2", json!({"jumpHeight": 1.5}))
        .blames([6, 0], "oak_fence");
    Case::new(&ledge(5), json!({"to": [12.5, 5, 0.5]}))
        .says("highStep", "step 5 is higher than jumpHeight 1.2", json!({"canClimbWalls": true}))
        .blames([6, 1], "stone");
}

#[test]
fn a_long_drop() {
    let from = |top| Case::new(&[fill([0, 0, 0], [5, top - 1, 7], "dirt")], json!({"from": [0.5, top, 0.5]}));
    from(6)
        .says("longDrop", "drop 6 is longer than maxDrop 3", json!({"maxDrop": 6.0}))
        .blames([6, -1], "stone");
    let Case(_, answer) =
        from(30).says("longDrop", "drop 30 is longer than maxDrop 3", json!({"canClimbWalls": true}));
    assert_eq!(answer["at"][1], 30.0);
}

#[test]
fn a_closed_door() {
    Case::new(&door(6, "oak"), json!({}))
        .says("closedDoor", "oak_door is closed, and canOpenDoors is off", json!({"canOpenDoors": true}))
        .blames([6, 0], "oak_door");
    Case::new(&door(6, "iron"), json!({"to": [8.5, 0, 4.5], "options": {"canOpenDoors": true}}))
        .says(
            "closedDoor",
            "iron_door is closed, and canOpenDoors does not open it",
            json!({"opens": ["iron_door"]}),
        )
        .blames([6, 0], "iron_door");
}

#[test]
fn a_forbidden_label() {
    let moat = |block| [fill([5, -2, 0], [8, -2, 7], "stone"), fill([5, -1, 0], [8, -1, 7], block)];
    for (block, costs) in [
        ("water", json!({"water": "never", "hazard": "never"})),
        ("lava", json!({})),
        ("soul_sand", json!({"soul_sand": "never"})),
    ] {
        let reason = format!("the way leads over {block}, which costs never");
        Case::new(&moat(block), json!({"options": {"costs": costs, "canJump": true}}))
            .says("forbiddenLabel", &reason, json!({"costs": {block: 16.0}}))
            .blames([5, -1], block);
    }
    let server = Server::with_floor(&[]);
    let zone = json!({"position": [6, 1, 4], "size": [4, 4, 20], "collides": false, "modifier": {"label": "guarded"}});
    server.put("parts/yard", zone).ok();
    let Case(_, answer) = Case::on(server, json!({"options": {"costs": {"guarded": "never"}}}));
    assert_eq!((&answer["cause"], &answer["part"]), (&json!("forbiddenLabel"), &json!("yard")));
}

#[test]
fn an_unsent_chunk() {
    let beyond = |to: f64| {
        let server = Server::with_floor(&[]);
        server.edit(fill([32, -1, 0], [47, -1, 7], "stone"));
        server.put("", json!({"missingChunks": "unknown"})).ok();
        Case::on(server, json!({"to": [to, 0, 0.5]}))
    };
    let Case(_, answer) = beyond(40.5).says("unsentChunk", "chunk 1, 0 has not been sent", json!(null));
    assert_eq!(answer["missing"][0], json!([1, 0]));
    beyond(24.5).says("unsentChunk", "at to, chunk 1, 0 has not been sent", json!(null));
}

#[test]
fn a_gap_and_a_ladder() {
    let gap = |last| [fill([6, -1, 0], [last, -1, 7], "air")];
    let Case(_, answer) = Case::new(&gap(6), json!({"options": {"canJump": false}}));
    assert_eq!((&answer["cause"], &answer["remedy"]), (&json!("gap"), &json!({"canJump": true})));
    Case::new(&gap(8), json!({})).says("gap", "gap 3 is wider than maxGap 1", json!({"maxGap": 3}));
    Case::new(&gap(10), json!({})).says("gap", "a gap of 5 cannot be jumped here", json!(null));
    let cliff = [fill([6, 0, 0], [15, 4, 7], "stone"), fill([5, 0, 2], [5, 4, 2], "ladder[facing=west]")];
    Case::new(&cliff, json!({"to": [12.5, 5, 0.5], "options": {"canClimb": false}}))
        .says(
            "needsClimbing",
            "the way leads over something to climb, and canClimb is off",
            json!({"canClimb": true}),
        )
        .blames([5, 0], "ladder");
}

#[test]
fn an_end_without_a_standing_place() {
    let Case(_, answer) = Case::new(&[], json!({"from": [0.5, 9, 0.5]})).says(
        "noStandingPlace",
        "from is 9 above the floor, and may be at most 4",
        json!(null),
    );
    assert_eq!((&answer["status"], &answer["from"]), (&json!("noPath"), &json!(null)));
    Case::new(&[fill([9, 0, 0], [15, 6, 7], "dirt")], json!({}))
        .says("noStandingPlace", "to is inside a solid, with no standing place near", json!(null))
        .blames([12, 0], "dirt");
}

#[test]
fn two_obstacles_need_two_options_and_the_first_is_named() {
    let edits = [door(4, "oak"), vec![fill([9, 0, 0], [9, 1, 7], "stone")]].concat();
    Case::new(&edits, json!({})).says(
        "closedDoor",
        "oak_door is closed, and canOpenDoors is off",
        json!({"canOpenDoors": true, "jumpHeight": 2.0}),
    );
}

#[test]
fn a_door_that_can_be_walked_round_is_not_blamed() {
    let side_way = vec![fill([3, 0, 7], [3, 1, 7], "air")];
    let edits = [door(3, "birch"), side_way, door(9, "oak")].concat();
    Case::new(&edits, json!({"from": [0.5, 0, 4.5], "to": [12.5, 0, 4.5]})).blames([9, 0], "oak_door");
}

#[test]
fn max_tiles_bounds_all_the_trials() {
    let Case(server, _) = Case::new(&[fill([6, 0, 0], [6, 5, 7], "stone")], json!({"to": [1.5, 0, 0.5]}));
    server.post("compute", trip()).ok();
    let answer = server.post("explain", with(trip(), json!({"options": {"maxTiles": 2}}))).ok();
    assert_eq!((&answer["cause"], &answer["cutShort"]), (&json!("highStep"), &json!(true)), "{answer}");
    assert!((1..=2).contains(&answer["tilesBuilt"].as_u64().unwrap()), "{answer}");
}

#[test]
fn a_slope_that_is_too_steep() {
    let stairs: Vec<_> = (0..6).map(|step| fill([4 + step, step, 0], [15, step, 7], "stone")).collect();
    let request = json!({"to": [12.5, 6, 0.5], "options": {"terrain": {"maxSlope": 2}}});
    let Case(_, answer) = Case::new(&stairs, request);
    assert_eq!(answer["reason"], "every way on is steeper than maxSlope 2");
    assert!(answer["remedy"]["terrain"]["maxSlope"].as_f64().unwrap() <= 46.0, "{answer}");
}

#[test]
fn a_flyer_is_told_of_doors_and_walls_and_not_of_drops() {
    let cell = [fill([9, 9, 1], [15, 14, 7], "glass"), fill([10, 10, 2], [14, 13, 6], "air")];
    let request = json!({"to": [12.5, 11, 4.5], "options": {"mode": "fly"}});
    let sealed = Case::new(&cell, request.clone());
    sealed.says("notJoined", "a solid is in the way, and no flight leads round it", json!(null));
    let hatch = fill([9, 10, 4], [9, 11, 4], "oak_door[facing=east]");
    Case::new(&[&cell[..], &[hatch]].concat(), request)
        .says("closedDoor", "oak_door is closed, and canOpenDoors is off", json!({"canOpenDoors": true}))
        .blames([9, 10], "oak_door");
}
