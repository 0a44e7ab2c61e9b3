//! A game's ticks: one batch each, and now and then a query from every NPC at once.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use super::Session;
use super::client::{Answer, Call, at_rate};
use super::workload::{BODIES, NPCS, TICKS_A_SECOND, Workload};
use crate::findings::Unit;

const TICKS_BETWEEN_BURSTS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Batch {
    Tick,
    /// A query from every NPC.
    Burst,
}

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

/// The groups of a phase's figures.
struct Groups {
    all_ticks: &'static str,
    between_bursts: &'static str,
    beside_bursts: &'static str,
    bursts: &'static str,
}

pub fn digging(session: &mut Session, diggers: usize) -> Result<()> {
    let groups = Groups {
        all_ticks: "ticks",
        between_bursts: "ticksBetweenBursts",
        beside_bursts: "ticksBesideBursts",
        bursts: "bursts",
    };
    measure(session, diggers, diggers, groups)
}

pub fn scattered(session: &mut Session, diggers: usize) -> Result<()> {
    let groups = Groups {
        all_ticks: "scattered",
        between_bursts: "scatteredBetween",
        beside_bursts: "scatteredBeside",
        bursts: "scatteredBursts",
    };
    measure(session, NPCS, diggers, groups)
}

fn measure(session: &mut Session, players: usize, edits: usize, groups: Groups) -> Result<()> {
    let mut workload = Workload::new(&session.bench, players)?;
    session.settle(&mut workload)?;
    let duration = session.duration(30);
    let mut calls = Vec::new();
    let mut kinds = Vec::new();
    for (tick, at) in at_rate(TICKS_A_SECOND, duration).enumerate() {
        calls.push((at, Call::post("/batch", &workload.tick(edits))));
        kinds.push(Batch::Tick);
        if tick % TICKS_BETWEEN_BURSTS == TICKS_BETWEEN_BURSTS / 2 {
            let halfway = at + Duration::from_secs_f64(0.5 / TICKS_A_SECOND);
            calls.push((halfway, Call::post("/batch", &json!({"queries": workload.queries(NPCS)}))));
            kinds.push(Batch::Burst);
        }
    }
    let cpu_before = session.server.cpu_seconds();
    let outcomes = session.client.open_loop(calls.into_iter(), Outcome::of)?;
    let cpu = session.server.cpu_seconds().zip(cpu_before).map(|(after, before)| after - before);
    for edits in workload.clearing() {
        session.client.call("/edits", &edits)?;
    }
    session.warm(BODIES.len())?;

    let answered = |wanted: Batch| {
        let kind =
            outcomes.iter().zip(&kinds).filter(move |&(outcome, &is)| is == wanted && !outcome.refused);
        kind.map(|(outcome, _)| outcome)
    };
    let total = |field: fn(&Outcome) -> usize| outcomes.iter().map(field).sum::<usize>();
    let all = groups.all_ticks;
    let findings = &mut session.findings;
    findings.percentiles(all, &answered(Batch::Tick).map(Outcome::latency).collect());
    findings.count(all, "refused", total(|outcome| outcome.refused.into()));
    findings.count(all, "errors", total(|outcome| outcome.errors));
    findings.add(all, "found", total(|o| o.successes) as f64 / total(|o| o.statuses) as f64, Unit::Share);
    cpu.inspect(|cpu| findings.add(all, "cores", cpu / duration.as_secs_f64(), Unit::Plain));
    let (beside, between): (Vec<_>, Vec<_>) = answered(Batch::Tick)
        .partition(|tick| answered(Batch::Burst).any(|burst| tick.overlaps(&burst.span)));
    findings.percentiles(groups.between_bursts, &between.into_iter().map(Outcome::latency).collect());
    findings.percentiles(groups.beside_bursts, &beside.into_iter().map(Outcome::latency).collect());
    findings.percentiles(groups.bursts, &answered(Batch::Burst).map(Outcome::latency).collect());
    Ok(())
}
