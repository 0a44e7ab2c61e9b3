//! Five times the load that the server can take, and its recovery.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytes::Bytes;
use serde_json::json;

use super::Session;
use super::client::{Answer, Call, at_rate};
use super::workload::Workload;
use crate::findings::Unit;
use crate::timing::Times;

const FACTOR: f64 = 5.0;
/// Requests must cost the server far more than the client, which shares its cores.
const QUERIES_A_BATCH: usize = 200;
const PROBES: usize = 20;

/// An answer without its body, and how many of its queries got an error.
struct Counted {
    answer: Answer,
    errors: usize,
}

pub fn measure(session: &mut Session) -> Result<()> {
    let mut workload = Workload::new(&session.bench, 1)?;
    let batch = |_| Call::post("/batch", &json!({"queries": workload.queries(QUERIES_A_BATCH)}));
    let batches: Vec<_> = (0..PROBES).map(batch).collect();
    let duration = session.duration(30);
    let probe = |session: &Session| -> Result<Times> {
        let latency = |call: &Call| {
            let answer = session.client.ask(call.clone())?;
            answer.json().map(|_| answer.latency())
        };
        batches.iter().map(latency).collect()
    };
    probe(session)?;
    let before = probe(session)?;
    let cores = std::thread::available_parallelism()?.get();
    let capacity = session.client.closed_loop(&batches, 2 * cores, duration / 6)?;

    let flood = at_rate(capacity * FACTOR, duration).zip(batches.iter().cloned().cycle());
    let summarize = |answer: Answer| {
        Ok(Counted {
            errors: answer.occurrences("\"error\""),
            answer: Answer { body: Bytes::new(), ..answer },
        })
    };
    let answers = session.client.open_loop(flood, summarize)?;
    let first_due = answers[0].answer.due;
    let last_due = answers[answers.len() - 1].answer.due;
    let drained = Instant::now() - last_due;
    let after = probe(session)?;
    let odd = answers
        .iter()
        .find(|Counted { answer, .. }| !(answer.is_ok() || answer.is_refusal() && answer.has_retry_after));
    ensure!(
        odd.is_none(),
        "an answer of {:?} is neither a success nor a refusal with Retry-After",
        odd.map(|counted| counted.answer.status)
    );

    let served = || answers.iter().filter(|Counted { answer, .. }| answer.is_ok());
    let whole = served().filter(|counted| counted.errors == 0).count();
    let span = (last_due - first_due + drained).max(Duration::from_millis(1)).as_secs_f64();
    let findings = &mut session.findings;
    findings.add("overload", "capacityPerSecond", capacity, Unit::Count);
    findings.add("overload", "offeredPerSecond", capacity * FACTOR, Unit::Count);
    findings.add("overload", "servedPerSecond", whole as f64 / span, Unit::Count);
    findings.count("overload", "servedInPart", served().count() - whole);
    findings
        .percentiles("overloadServed", &served().map(|Counted { answer, .. }| answer.latency()).collect());
    let refused = answers.iter().filter(|Counted { answer, .. }| answer.is_refusal());
    findings
        .percentiles("overloadRefused", &refused.map(|Counted { answer, .. }| answer.latency()).collect());
    findings.add("recovery", "drained", drained.as_secs_f64(), Unit::Seconds);
    findings.add("recovery", "batchBefore", before.median(), Unit::Seconds);
    findings.add("recovery", "batchAfter", after.median(), Unit::Seconds);
    session.note_memory("recovery");
    Ok(())
}
