//! Five times the load that the server can take, and its recovery.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytes::Bytes;
use serde_json::json;

use super::Trial;
use super::client::{Answer, Call, beats};
use super::crowd::Crowd;
use crate::findings::Unit;
use crate::timing::Times;

const FACTOR: f64 = 5.0;
/// Requests must cost the server far more than the client, which shares its cores.
const QUERIES_A_BATCH: usize = 200;
const PROBES: usize = 20;

pub fn measure(trial: &mut Trial) -> Result<()> {
    let mut crowd = Crowd::new(&trial.ground, 1)?;
    let batch = |_| Call::post("/batch", &json!({"queries": crowd.queries(QUERIES_A_BATCH)}));
    let batches: Vec<_> = (0..PROBES).map(batch).collect();
    let duration = trial.duration(30);
    let probe = |trial: &Trial| -> Result<Times> {
        let latency = |call: &Call| {
            let answer = trial.client.ask(call.clone())?;
            answer.json().map(|_| answer.latency())
        };
        batches.iter().map(latency).collect()
    };
    probe(trial)?;
    let before = probe(trial)?;
    let cores = std::thread::available_parallelism()?.get();
    let capacity = trial.client.flat_out(&batches, 2 * cores, duration / 6)?;

    let flood = beats(capacity * FACTOR, duration).zip(batches.iter().cloned().cycle());
    let digest =
        |answer: Answer| Ok((answer.occurrences("\"error\""), Answer { body: Bytes::new(), ..answer }));
    let answers = trial.client.on_schedule(flood, digest)?;
    let (first_due, last_due) = (answers[0].1.due, answers[answers.len() - 1].1.due);
    let drained = Instant::now() - last_due;
    let after = probe(trial)?;
    let odd =
        answers.iter().find(|(_, answer)| !(answer.is_ok() || answer.is_refusal() && answer.has_retry_after));
    ensure!(
        odd.is_none(),
        "an answer of {:?} is neither a success nor a refusal with Retry-After",
        odd.map(|a| a.1.status)
    );

    let served = || answers.iter().filter(|(_, answer)| answer.is_ok());
    let whole = served().filter(|(errors, _)| *errors == 0).count();
    let span = (last_due - first_due + drained).max(Duration::from_millis(1)).as_secs_f64();
    let findings = &mut trial.findings;
    findings.add("overload", "capacityPerSecond", capacity, Unit::Count);
    findings.add("overload", "offeredPerSecond", capacity * FACTOR, Unit::Count);
    findings.add("overload", "servedPerSecond", whole as f64 / span, Unit::Count);
    findings.count("overload", "servedInPart", served().count() - whole);
    findings.percentiles("overloadServed", &served().map(|(_, answer)| answer.latency()).collect());
    let refused = answers.iter().filter(|(_, answer)| answer.is_refusal());
    findings.percentiles("overloadRefused", &refused.map(|(_, answer)| answer.latency()).collect());
    findings.add("recovery", "drained", drained.as_secs_f64(), Unit::Seconds);
    findings.add("recovery", "batchBefore", before.median(), Unit::Seconds);
    findings.add("recovery", "batchAfter", after.median(), Unit::Seconds);
    trial.note_memory("recovery");
    Ok(())
}
