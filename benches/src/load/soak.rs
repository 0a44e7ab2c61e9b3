//! Ticks, with everything else that a world holds coming and going, while memory is watched.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hyper::Method;
use serde_json::{Value, json};

use super::Session;
use super::client::{Call, Client, at_rate};
use super::ticks::Outcome;
use super::workload::{BODIES, NPCS, TICKS_A_SECOND, Workload, options};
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
    let (outcomes, churned, memory) = std::thread::scope(|scope| {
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
        let churned = churn.join().ok().context("the churn panicked")??;
        anyhow::Ok((outcomes, churned, memory.join().ok().context("the sampler panicked")?))
    })?;

    let after_soak = session.cache_bytes()?;
    let afresh = cache_bytes_afresh(session, &workload, &churned)?;

    let findings = &mut session.findings;
    findings.percentiles("soak", &outcomes.iter().map(Outcome::latency).collect());
    findings.count("soak", "refused", outcomes.iter().filter(|outcome| outcome.refused).count());
    findings.count("soak", "errors", outcomes.iter().map(|outcome| outcome.errors).sum());
    let (beside, between): (Vec<_>, Vec<_>) =
        outcomes.iter().partition(|tick| churned.bursts.iter().any(|burst| tick.overlaps(&burst.span)));
    findings.count("soak", "otherRefused", churned.refused);
    findings.count("soak", "otherErrors", churned.errors);
    findings.percentiles("soakBetweenBursts", &between.into_iter().map(Outcome::latency).collect());
    findings.percentiles("soakBesideBursts", &beside.into_iter().map(Outcome::latency).collect());
    findings.add("soakCache", "atEnd", after_soak, Unit::Bytes);
    findings.add("soakCache", "afresh", afresh, Unit::Bytes);
    findings.add("soakCache", "ratio", after_soak / afresh, Unit::Plain);
    for (tenth, &resident) in (1..).zip(&memory) {
        findings.add("soakMemory", &format!("at{:03}Percent", tenth * 100 / PERIODS), resident, Unit::Bytes);
    }
    if let [.., half, _, _, _, _, end] = memory[..] {
        findings.add("soakMemory", "secondHalfGrowth", end / half - 1.0, Unit::Share);
    }
    Ok(())
}

/// The cache of a second server, which is given the world as the soak has left it and then builds it.
fn cache_bytes_afresh(session: &Session, workload: &Workload, churned: &Churned) -> Result<f64> {
    let fresh = Session::cold(session.served)?;
    for edits in workload.replay() {
        fresh.client.call("/edits", &edits)?;
    }
    for write in churned.live.iter().flat_map(|turn| &turn.writes) {
        fresh.client.ask(write.clone())?.json()?;
    }
    fresh.warm(BODIES.len())?;
    fresh.settle(&mut Workload::new(&session.bench, workload.players())?)?;
    for turn in &churned.live {
        fresh.client.call("/compute", &turn.trip)?;
    }
    fresh.cache_bytes()
}

/// What one turn of the churn has added.
struct Turn {
    /// They put a part, a link and a chunk.
    writes: [Call; 3],
    /// The route of its kept path, and that path's trip with its options.
    path: String,
    trip: Value,
}

/// What the churn has done.
#[derive(Default)]
struct Churned {
    /// The turns that have not been taken back.
    live: VecDeque<Turn>,
    bursts: Vec<Outcome>,
    refused: usize,
    errors: usize,
}

impl Churned {
    fn send(&mut self, client: &Client, call: Call) -> Result<Outcome> {
        let outcome = Outcome::of(client.ask(call)?)?;
        self.refused += usize::from(outcome.refused);
        self.errors += if outcome.refused { 0 } else { outcome.errors };
        Ok(outcome)
    }
}

/// Every id is new, so whatever the server forgets to drop adds up.
fn churn(client: &Client, workload: &mut Workload, a_second: u16, duration: Duration) -> Result<Churned> {
    let start = Instant::now();
    let mut churned = Churned::default();
    let mut last_event = json!(0);
    let put = |route: String, body: Value| Call { method: Method::PUT, ..Call::post(&route, &body) };
    for (turn, at) in at_rate(a_second.into(), duration).enumerate() {
        std::thread::sleep(at.saturating_sub(start.elapsed()));
        let (from, to) = (workload.home(turn), workload.place_near(turn, 48.0));
        let writes = [
            put(
                format!("/parts/p{turn}"),
                json!({"position": to, "size": [2, 1, 3], "rotation": [0, 0.3, 0, 1]}),
            ),
            put(format!("/links/l{turn}"), json!({"from": from, "to": to, "label": format!("line{turn}")})),
            // Far from the world, so that no NPC's ground is replaced.
            put(
                format!("/chunks/{}/{}", 100_000 + turn % 1000, 100_000 + turn / 1000),
                json!({"sections": [{"y": 0, "palette": ["stone"]}], "tag": turn.to_string()}),
            ),
        ];
        for write in &writes {
            churned.send(client, write.clone())?;
        }

        let mut options = options(turn);
        options["costs"]["water"] = json!(1 + turn % 7);
        let path = super::watched::new_path(client, &options)?;
        let mut trip = json!({"from": from, "to": workload.place_near(turn, 64.0)});
        churned.send(client, Call::post(&format!("{path}/compute"), &trip))?;
        trip["options"] = options;
        churned.live.push_back(Turn { writes, path, trip });
        if churned.live.len() > LIVE
            && let Some(old) = churned.live.pop_front()
        {
            for route in old.writes.iter().map(|write| &write.route).chain([&old.path]) {
                churned.send(client, Call::bare(Method::DELETE, route))?;
            }
        }
        last_event =
            client.ask(Call::bare(Method::GET, &format!("/events?after={last_event}")))?.json()?["last"]
                .take();
        if (turn + 1) % (SECONDS_BETWEEN_BURSTS * usize::from(a_second)) == 0 {
            let burst =
                churned.send(client, Call::post("/batch", &json!({"queries": workload.queries(NPCS)})))?;
            churned.bursts.push(burst);
        }
    }
    Ok(churned)
}
