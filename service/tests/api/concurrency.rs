//! Writers and readers at once: each answer must be right for the revision that it reports.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use serde_json::{Value, json};

use crate::server::Server;

const WRITERS: usize = 3;
const WRITES: usize = 60;

/// Each writer owns a wall with a doorway, on a tile's edge, and moves the doorway with one write: half of
/// such a write would show as no doorway or two.
fn wall_x(writer: usize) -> usize {
    32 * (writer + 1)
}

fn move_doorway(writer: usize, z: usize) -> Value {
    let x = wall_x(writer);
    json!([{"min": [x, 0, 0], "max": [x, 2, 39], "block": "stone"}, {"min": [x, 0, z], "max": [x, 2, z], "block": "air"}])
}

/// The z at which a path passes each wall.
fn doorways_used(answer: &Value) -> [usize; WRITERS] {
    assert_eq!(answer["status"], "success", "{answer}");
    let position = |waypoint: &Value| serde_json::from_value(waypoint["position"].clone()).unwrap();
    let points: Vec<[f64; 3]> = answer["waypoints"].as_array().unwrap().iter().map(position).collect();
    std::array::from_fn(|writer| {
        let x = wall_x(writer) as f64 + 0.5;
        let pair = points.windows(2).find(|pair| pair[0][0] < x && x <= pair[1][0]).unwrap();
        (pair[0][2] + (pair[1][2] - pair[0][2]) * (x - pair[0][0]) / (pair[1][0] - pair[0][0])) as usize
    })
}

#[test]
fn each_answer_is_right_for_its_revision() {
    let server = Server::with_floor(&["--query-timeout", "1m"]);
    server.edit(json!({"min": [0, -1, 0], "max": [127, -1, 39], "block": "stone"}));
    let revision = |answer: &Value| answer["revision"].as_u64().unwrap();
    let first = (0..WRITERS)
        .map(|writer| revision(&server.post("edits", json!({"edits": move_doorway(writer, 0)})).ok()))
        .max()
        .unwrap();
    let trip = json!({"from": [1.5, 0, 20.5], "to": [126.5, 0, 20.5]});
    let query = crate::server::with(trip.clone(), json!({"op": "compute"}));
    let (acknowledged, done) = (AtomicU64::new(first), AtomicBool::new(false));

    let write = |writer: usize| {
        let (mut made, mut seen) = (Vec::new(), Vec::new());
        for turn in 1..=WRITES {
            let z = turn * (7 + 4 * writer) % 40;
            let queries = vec![&query; turn % 2];
            let answer =
                server.post("batch", json!({"edits": move_doorway(writer, z), "queries": queries})).ok();
            acknowledged.fetch_max(revision(&answer), Ordering::SeqCst);
            made.push((revision(&answer), (writer, z)));
            seen.extend(answer["results"].get(0).map(|result| (revision(&answer), doorways_used(result))));
        }
        (made, seen)
    };
    let read = |batched: bool| {
        let mut seen = Vec::new();
        while !done.load(Ordering::SeqCst) {
            let least = acknowledged.load(Ordering::SeqCst);
            let answer = match batched {
                true => server.post("batch", json!({"queries": vec![&query; 10]})).ok(),
                false => server.post("compute", trip.clone()).ok(),
            };
            assert!(revision(&answer) >= least, "an acknowledged write was not seen");
            let results = answer["results"].as_array().map_or(std::slice::from_ref(&answer), Vec::as_slice);
            seen.extend(results.iter().map(|result| (revision(&answer), doorways_used(result))));
        }
        seen
    };
    let (mut history, mut seen) = (BTreeMap::new(), Vec::new());
    std::thread::scope(|scope| {
        let readers = [false, false, true].map(|batched| scope.spawn(move || read(batched)));
        let writers: [_; WRITERS] = std::array::from_fn(|writer| scope.spawn(move || write(writer)));
        let written = writers.map(|writer| writer.join());
        done.store(true, Ordering::SeqCst);
        for (made, own) in written.map(Result::unwrap) {
            history.extend(made);
            seen.extend(own);
        }
        seen.extend(readers.into_iter().flat_map(|reader| reader.join().unwrap()));
    });

    assert!(
        history.keys().copied().eq(first + 1..=first + (WRITERS * WRITES) as u64),
        "each write has a revision of its own"
    );
    for (revision, used) in seen {
        let mut doorways = [0; WRITERS];
        history.range(..=revision).for_each(|(_, &(writer, z))| doorways[writer] = z);
        assert_eq!(used, doorways, "at revision {revision}");
    }
}
