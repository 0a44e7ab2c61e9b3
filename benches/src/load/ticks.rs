//! A game's ticks: one batch each, and now and then a query from every NPC at once.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use super::Trial;
use super::client::{Answer, Call, beats};
use super::crowd::{BODIES, Crowd, NPCS, TICKS_A_SECOND};
use crate::findings::Unit;

const TICKS_BETWEEN_BURSTS: usize = 100;

/// What is kept of an answer.
pub struct Outcome {
    pub span: Range<Instant>,
    pub refused: bool,
    /// The queries in a batch that got an error.
    pub errors: usize,
    successes: usize,
    statuses: usize,
}

impl Outcome {
    /// Any failure but a refusal ends the benchmark.
    pub fn of(answer: Answer) -> Result<Self> {
        if !answer.is_ok() && !answer.is_refusal() {
            answer.json()?;
        }
        Ok(Self {
            span: answer.due..answer.arrived,
            refused: answer.is_refusal(),
            errors: answer.occurrences("\"error\""),
            successes: answer.occurrences("\"success\""),
            statuses: answer.occurrences("\"status\""),
        })
    }

    pub fn latency(&self) -> Duration {
        self.span.end - self.span.start
    }

    pub fn overlaps(&self, other: &Range<Instant>) -> bool {
        self.span.start < other.end && other.start < self.span.end
    }
}

pub fn digging(trial: &mut Trial, diggers: usize) -> Result<()> {
    measure(trial, diggers, diggers, ["ticks", "ticksBetweenBursts", "bursts"])
}

pub fn scattered(trial: &mut Trial, diggers: usize) -> Result<()> {
    measure(trial, NPCS, diggers, ["scattered", "scatteredBetween", "scatteredBursts"])
}

fn measure(
    trial: &mut Trial,
    players: usize,
    edits: usize,
    [all, between, burst]: [&'static str; 3],
) -> Result<()> {
    let mut crowd = Crowd::new(&trial.ground, players)?;
    // Every NPC asks a few times first, so that what the server computes on demand is there.
    for _ in 0..5 {
        trial.client.call("/batch", &json!({"queries": crowd.queries(NPCS)}))?;
    }
    let (duration, mut calls, mut is_burst) = (trial.duration(30), Vec::new(), Vec::new());
    for (tick, at) in beats(TICKS_A_SECOND, duration).enumerate() {
        calls.push((at, Call::post("/batch", &crowd.tick(edits))));
        is_burst.push(false);
        if tick % TICKS_BETWEEN_BURSTS == TICKS_BETWEEN_BURSTS / 2 {
            let halfway = at + Duration::from_secs_f64(0.5 / TICKS_A_SECOND);
            calls.push((halfway, Call::post("/batch", &json!({"queries": crowd.queries(NPCS)}))));
            is_burst.push(true);
        }
    }
    let cpu_before = trial.server.cpu_seconds();
    let outcomes = trial.client.on_schedule(calls.into_iter(), Outcome::of)?;
    let cpu = trial.server.cpu_seconds().zip(cpu_before).map(|(after, before)| after - before);
    trial.client.call("/edits", &crowd.clearing())?;
    trial.warm(BODIES.len())?;

    let answered = |wanted: bool| {
        let kind =
            outcomes.iter().zip(&is_burst).filter(move |&(outcome, &is)| is == wanted && !outcome.refused);
        kind.map(|(outcome, _)| outcome)
    };
    let total = |field: fn(&Outcome) -> usize| outcomes.iter().map(field).sum::<usize>();
    let findings = &mut trial.findings;
    findings.percentiles(all, &answered(false).map(Outcome::latency).collect());
    findings.count(all, "refused", total(|outcome| outcome.refused.into()));
    findings.count(all, "errors", total(|outcome| outcome.errors));
    findings.add(all, "found", total(|o| o.successes) as f64 / total(|o| o.statuses) as f64, Unit::Share);
    cpu.inspect(|cpu| findings.add(all, "cores", cpu / duration.as_secs_f64(), Unit::Plain));
    let calm = answered(false).filter(|tick| !answered(true).any(|burst| tick.overlaps(&burst.span)));
    findings.percentiles(between, &calm.map(Outcome::latency).collect());
    findings.percentiles(burst, &answered(true).map(Outcome::latency).collect());
    Ok(())
}
