//! Watched paths: the time from an edit to its event, and the cost of a world at rest.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hyper::Method;
use serde_json::{Value, json};

use super::Session;
use super::client::{Call, Client, at_rate};
use crate::bench_world::block_at;
use crate::findings::Unit;
use crate::timing::Times;

const PATHS: usize = 5000;
const EDITS_A_SECOND: f64 = 200.0;
/// How many pillars stand at a time.
const PILLARS: usize = 50;
const IDLE: Duration = Duration::from_secs(5);

struct Watched {
    route: String,
    /// The block of a waypoint in its middle.
    middle: [i32; 3],
}

struct Event {
    is_blocked: bool,
    revision: u64,
    arrived: Instant,
}

/// Creates a kept path, and returns its route.
pub fn new_path(client: &Client, options: &Value) -> Result<String> {
    let created = client.call("/paths", &json!({"options": options}))?;
    Ok(format!("/paths/{}", created["id"].as_str().context("a kept path has no id")?))
}

pub fn measure(session: &mut Session) -> Result<()> {
    eprintln!("computing {PATHS} paths");
    let paths = keep_paths(session)?;
    session.findings.count("watching", "paths", paths.len());
    session.note_memory("watching");

    // Even edits put a pillar on the next path, and odd ones take an earlier pillar away.
    let duration = session.duration(30);
    let target =
        |edit: usize| &paths[(edit / 2 + if edit.is_multiple_of(2) { PILLARS } else { 0 }) % paths.len()];
    let edits = at_rate(EDITS_A_SECOND, duration).enumerate().map(|(edit, at)| {
        let min = target(edit).middle;
        let block = if edit % 2 == 0 { "stone" } else { "air" };
        let max = [min[0], min[1] + 3, min[2]];
        (at, Call::post("/edits", &json!({"edits": [{"min": min, "max": max, "block": block}]})))
    });
    let client = &session.client;
    let is_over = AtomicBool::new(false);
    let cpu_before = session.server.cpu_seconds();
    let (answers, events) = std::thread::scope(|scope| {
        let listener = scope.spawn(|| listen(client, &is_over));
        let answers = client.open_loop(edits, Ok);
        std::thread::sleep(Duration::from_secs(1));
        is_over.store(true, Ordering::Relaxed);
        anyhow::Ok((answers?, listener.join().ok().context("the listener panicked")??))
    })?;
    let cpu_after = session.server.cpu_seconds();

    let mut delays = Times::default();
    let mut missed = 0;
    for (edit, answer) in answers.iter().enumerate().step_by(2) {
        let revision = answer.json()?["revision"].as_u64().context("an edit's answer has no revision")?;
        let history = events.get(&target(edit).route).map_or(&[][..], Vec::as_slice);
        let (before, after) = history.split_at(history.partition_point(|event| event.revision < revision));
        // A path that another pillar blocks already need not send anything.
        if !before.last().is_some_and(|event| event.is_blocked) {
            match after.first() {
                Some(event) => delays.push(event.arrived - answer.due),
                None => missed += 1,
            }
        }
    }
    let findings = &mut session.findings;
    findings.percentiles("editToEvent", &delays);
    findings.count("editToEvent", "missed", missed);
    findings.count("editToEvent", "allEvents", events.values().map(Vec::len).sum());
    findings.percentiles("editToAnswer", &answers.iter().map(|answer| answer.latency()).collect());
    std::thread::sleep(IDLE);
    if let (Some(before), Some(after), Some(rested)) = (cpu_before, cpu_after, session.server.cpu_seconds()) {
        findings.add("cores", "editing", (after - before) / duration.as_secs_f64(), Unit::Share);
        findings.add("cores", "idle", (rested - after) / IDLE.as_secs_f64(), Unit::Share);
    }
    Ok(())
}

fn keep_paths(session: &Session) -> Result<Vec<Watched>> {
    let keep = |[from, to]: [[f64; 3]; 2]| {
        let route = new_path(&session.client, &json!({}))?;
        let path = session.client.call(&format!("{route}/compute"), &json!({"from": from, "to": to}))?;
        ensure!(path["status"] == "success", "the server finds no path from {from:?} to {to:?}");
        let middle = path["waypoints"].as_array().map_or(0, Vec::len) / 2;
        let middle = serde_json::from_value(path["waypoints"][middle]["position"].clone())?;
        Ok(Watched { route, middle: block_at(middle) })
    };
    session.pairs(64, PATHS, |_| true)?.into_iter().map(keep).collect()
}

/// Long-polls until told to stop. Returns each path's events by its route.
fn listen(client: &Client, is_over: &AtomicBool) -> Result<HashMap<String, Vec<Event>>> {
    let mut events = HashMap::<_, Vec<_>>::new();
    let mut last = json!(0);
    while !is_over.load(Ordering::Relaxed) {
        let answer = client.ask(Call::bare(Method::GET, &format!("/events?after={last}&wait=200")))?;
        let mut page = answer.json()?;
        last = page["last"].take();
        for event in page["events"].as_array().into_iter().flatten() {
            let (path, revision) =
                event["path"].as_str().zip(event["revision"].as_u64()).context("events were lost")?;
            let event = Event { is_blocked: event["type"] == "blocked", revision, arrived: answer.arrived };
            events.entry(format!("/paths/{path}")).or_default().push(event);
        }
    }
    Ok(events)
}
