//! Ticks, with everything else that a world holds coming and going, while memory is watched.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hyper::Method;
use serde_json::{Value, json};

use super::Session;
use super::client::{Call, Client, at_rate};
use super::ticks::Outcome;
use super::workload::{NPCS, TICKS_A_SECOND, Workload, options};
use crate::findings::Unit;

/// How many parts, links, kept paths and chunks each there are at a time.
const LIVE: usize = 100;
const SECONDS_BETWEEN_BURSTS: usize = 10;
const PERIODS: u32 = 10;
/// A burst raises the memory for some seconds, so each period gets the median of many samples.
const SAMPLES_A_PERIOD: u32 = 60;

pub fn measure(session: &mut Session, diggers: usize, churns: u16) -> Result<()> {
    let duration = session.duration(600);
    let mut workload = Workload::new(&session.bench, diggers)?;
    let mut others = Workload::new(&session.bench, 1)?;
    let client = &session.client;
    let server = &session.server;
    let (outcomes, memory) = std::thread::scope(|scope| {
        let churn = scope.spawn(|| churn(client, &mut others, churns, duration));
        let memory = scope.spawn(|| {
            let sample = |_| {
                std::thread::sleep(duration / (PERIODS * SAMPLES_A_PERIOD));
                server.resident_bytes()
            };
            let median = |_| {
                let mut samples: Vec<f64> = (0..SAMPLES_A_PERIOD).filter_map(sample).collect();
                samples.sort_by(f64::total_cmp);
                samples.get(samples.len() / 2).copied()
            };
            (0..PERIODS).filter_map(median).collect::<Vec<_>>()
        });
        let ticks =
            at_rate(TICKS_A_SECOND, duration).map(|at| (at, Call::post("/batch", &workload.tick(diggers))));
        let outcomes = client.open_loop(ticks, Outcome::of)?;
        churn.join().ok().context("the churn panicked")??;
        anyhow::Ok((outcomes, memory.join().ok().context("the sampler panicked")?))
    })?;

    let findings = &mut session.findings;
    findings.percentiles("soak", &outcomes.iter().map(Outcome::latency).collect());
    findings.count("soak", "refused", outcomes.iter().filter(|outcome| outcome.refused).count());
    findings.count("soak", "errors", outcomes.iter().map(|outcome| outcome.errors).sum());
    for (tenth, &resident) in (1..).zip(&memory) {
        findings.add("soakMemory", &format!("at{:03}Percent", tenth * 100 / PERIODS), resident, Unit::Bytes);
    }
    if let [.., half, _, _, _, _, end] = memory[..] {
        findings.add("soakMemory", "secondHalfGrowth", end / half - 1.0, Unit::Share);
    }
    Ok(())
}

/// Every id is new, so whatever the server forgets to drop adds up. A refusal is no failure.
fn churn(client: &Client, workload: &mut Workload, a_second: u16, duration: Duration) -> Result<()> {
    let start = Instant::now();
    let mut paths = VecDeque::new();
    let mut last_event = json!(0);
    let send = |method: Method, route: &str, body: Value| {
        client.ask(Call { method, ..Call::post(route, &body) }).and_then(Outcome::of)
    };
    let delete = |route: &str| client.ask(Call::bare(Method::DELETE, route)).and_then(Outcome::of);
    // Far from the world, so that no NPC's ground is replaced.
    let chunk = |turn: usize| format!("/chunks/{}/{}", 100_000 + turn % 1000, 100_000 + turn / 1000);
    for (turn, at) in at_rate(a_second.into(), duration).enumerate() {
        std::thread::sleep(at.saturating_sub(start.elapsed()));
        let (from, to) = (workload.home(turn), workload.place_near(turn, 48.0));
        send(
            Method::PUT,
            &format!("/parts/p{turn}"),
            json!({"position": to, "size": [2, 1, 3], "rotation": [0, 0.3, 0, 1]}),
        )?;
        send(
            Method::PUT,
            &format!("/links/l{turn}"),
            json!({"from": from, "to": to, "label": format!("line{turn}")}),
        )?;
        send(
            Method::PUT,
            &chunk(turn),
            json!({"sections": [{"y": 0, "palette": ["stone"]}], "tag": turn.to_string()}),
        )?;

        let mut options = options(turn);
        options["costs"] = json!({"water": 1 + turn % 7});
        let path = super::watched::new_path(client, &options)?;
        send(
            Method::POST,
            &format!("{path}/compute"),
            json!({"from": from, "to": workload.place_near(turn, 64.0)}),
        )?;
        paths.push_back(path);
        if let Some(old) = turn.checked_sub(LIVE) {
            let routes = [format!("/parts/p{old}"), format!("/links/l{old}"), chunk(old)];
            routes.into_iter().chain(paths.pop_front()).try_for_each(|route| delete(&route).map(drop))?;
        }
        last_event =
            client.ask(Call::bare(Method::GET, &format!("/events?after={last_event}")))?.json()?["last"]
                .take();
        if (turn + 1) % (SECONDS_BETWEEN_BURSTS * usize::from(a_second)) == 0 {
            Outcome::of(client.ask(Call::post("/batch", &json!({"queries": workload.queries(NPCS)})))?)?;
        }
    }
    Ok(())
}
