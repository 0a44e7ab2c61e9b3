//! Answers a batch's queries in two passes: first all that are quick, so that no slow one holds them up, and
//! then the rest.
//!
//! Queries on one kept path form a chain, which one thread answers in order. Chains run in parallel.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use navmesh_query::{Cancel, Limits, QueryError};
use navmesh_world::Write;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;

use crate::api::query::run::{Answered, NoAnswer, RunContext};
use crate::api::query::{Answer, Query};
use crate::app::App;
use crate::error::Problem;
use crate::scheduler::parallel::{on_pool, on_threads};
use crate::scheduler::queue::{Permit, WorkQueue};
use crate::wire::schema::{Schemas, schema};
use crate::worlds::hosted::{HostedWorld, Snapshot};

/// Up to this many queries are tried on the HTTP worker: handing them over would take as long.
pub const MAX_INLINE_QUERIES: usize = 8;
/// An answer with more results and waypoints than this is encoded off the HTTP worker.
pub const LARGE_ANSWER: usize = 2048;
/// A batch's answer may hold this many times the waypoints of one path.
const MAX_PATHS_PER_ANSWER: usize = 16;

#[derive(Serialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "the large variant is the usual one")]
pub enum BatchResult {
    Answered(Answered<Answer>),
    Refused { error: Problem },
}

schema!(
    BatchResult,
    json!({
        "description": "What the query's own route answers, or its error.",
        "anyOf": [
            <Answer as utoipa::PartialSchema>::schema(),
            {"type": "object", "properties": {"error": Schemas::reference::<Problem>()}, "required": ["error"]},
        ],
    })
);

impl BatchResult {
    /// A measure of the work of encoding it.
    pub fn size(&self) -> usize {
        match self {
            Self::Answered(answered) => 1 + answered.answer.waypoints(),
            Self::Refused { .. } => 1,
        }
    }
}

/// A batch's queries while they are being answered.
pub struct BatchRun {
    app: &'static App,
    hosted: Arc<HostedWorld>,
    /// A later one takes its place if a game overwrites a chunk that a query needs.
    snapshot: Mutex<Snapshot>,
    /// The write of a dry run, which such a later snapshot lacks.
    tried_write: Option<Arc<Write>>,
    limits: Limits,
    members: Vec<Member>,
    /// The members that start a chain, which one thread answers in order.
    chains: Vec<usize>,
    /// The waypoints in the answers so far.
    waypoints: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Quick,
    Slow,
}

struct Member {
    /// `None` if it could not be read; `result` then says why.
    query: Option<Query>,
    /// The next member that acts on the same kept path.
    next: Option<usize>,
    result: Mutex<Option<BatchResult>>,
}

impl BatchRun {
    pub fn new(
        app: &'static App,
        hosted: Arc<HostedWorld>,
        snapshot: Snapshot,
        tried_write: Option<Arc<Write>>,
        limits: Limits,
        queries: Vec<Result<Query, Problem>>,
    ) -> Self {
        let mut next = vec![None; queries.len()];
        let mut chains = Vec::new();
        // The last member so far on each kept path.
        let mut latest = BTreeMap::new();
        let mut counts = BTreeMap::new();
        for (index, query) in
            queries.iter().enumerate().filter_map(|(index, query)| Some((index, query.as_ref().ok()?)))
        {
            *counts.entry(query.op()).or_insert(0) += 1;
            match query.kept_path().and_then(|path| latest.insert(path, index)) {
                Some(earlier) => next[earlier] = Some(index),
                None => chains.push(index),
            }
        }
        counts.into_iter().for_each(|(op, times)| app.metrics.count_queries(op, times));
        let members = queries.into_iter().zip(next).map(|(query, next)| match query {
            Ok(query) => Member { query: Some(query), next, result: Mutex::new(None) },
            Err(error) => {
                Member { query: None, next, result: Mutex::new(Some(BatchResult::Refused { error })) }
            }
        });
        Self {
            app,
            hosted,
            snapshot: Mutex::new(snapshot),
            tried_write,
            limits,
            members: members.collect(),
            chains,
            waypoints: AtomicUsize::new(0),
        }
    }

    /// Gives the results, and the snapshot that they all saw. The quick pass runs under `permit`, or without
    /// one on this thread. The slow pass runs in `queue`.
    pub async fn answer(
        self: Arc<Self>,
        permit: Option<Permit>,
        queue: &'static WorkQueue,
        deadline: Instant,
    ) -> (Vec<BatchResult>, Snapshot) {
        let mut outcome = match permit {
            Some(permit) => permit.run(Some(deadline), self.clone().quick_pass()).await,
            None => {
                self.chains.iter().for_each(|&first| self.answer_chain(first, Pass::Quick));
                Ok(())
            }
        };
        let remaining: Vec<_> =
            self.chains.iter().copied().filter(|&first| self.unanswered(first).next().is_some()).collect();
        let mut is_consistent = !self.is_overtaken();
        if outcome.is_ok() && !(remaining.is_empty() && is_consistent) {
            let searching =
                async { queue.admit()?.run(Some(deadline), self.clone().slow_pass(remaining)).await };
            outcome = searching.await;
            is_consistent = outcome.is_ok() || !self.is_overtaken();
        }
        if !is_consistent {
            self.forget_answers();
        }
        let error = outcome.err().unwrap_or_else(|| QueryError::NotQuick.into());
        let result = |member: &Member| {
            member.result.lock().take().unwrap_or_else(|| BatchResult::Refused { error: error.clone() })
        };
        (self.members.iter().map(result).collect(), self.snapshot.lock().clone())
    }

    fn quick_pass(self: Arc<Self>) -> impl FnOnce() -> Result<(), Problem> {
        move || {
            on_pool(&self.app.scheduler.batch_pool, self.chains.len(), move |chain| {
                self.answer_chain(self.chains[chain], Pass::Quick)
            });
            Ok(())
        }
    }

    fn slow_pass(self: Arc<Self>, chains: Vec<usize>) -> impl FnOnce() -> Result<(), Problem> {
        move || {
            on_threads(chains.len(), |chain| self.answer_chain(chains[chain], Pass::Slow));
            // The game overwrote a chunk that was needed. All answers must be of one revision, so all start over.
            if self.is_overtaken() {
                self.hosted.read(|snapshot| {
                    self.forget_answers();
                    let tried = self
                        .tried_write
                        .as_ref()
                        .map(|write| self.hosted.dry_run(snapshot, write))
                        .transpose()?;
                    *self.snapshot.lock() = tried.as_ref().map_or(snapshot, |tried| &tried.snapshot).clone();
                    on_threads(self.chains.len(), |chain| self.answer_chain(self.chains[chain], Pass::Slow));
                    Ok::<(), Problem>(())
                })??;
            }
            self.hosted.log_file_warnings();
            Ok(())
        }
    }

    fn is_overtaken(&self) -> bool {
        self.snapshot.lock().world.is_overtaken()
    }

    fn forget_answers(&self) {
        self.members
            .iter()
            .filter(|member| member.query.is_some())
            .for_each(|member| *member.result.lock() = None);
        self.waypoints.store(0, Ordering::Relaxed);
    }

    fn unanswered(&self, first: usize) -> impl Iterator<Item = &Member> {
        let chain =
            std::iter::successors(Some(&self.members[first]), |member| Some(&self.members[member.next?]));
        chain.filter(|member| member.result.lock().is_none())
    }

    /// Answers a chain. The quick pass stops at its first query that is not quick.
    fn answer_chain(&self, first: usize, pass: Pass) {
        let snapshot = self.snapshot.lock().clone();
        let mut context = RunContext::new(self.app, &self.hosted, &snapshot, self.limits.clone());
        context.limits.quick_only = pass == Pass::Quick;
        // All that a query has done is lost if it has to start again.
        context.limits.is_patient = self.members.len() > MAX_INLINE_QUERIES;
        for member in self.unanswered(first) {
            *member.result.lock() = match member.query.as_ref().map(|query| self.run(query, &context)) {
                Some(Ok(answered)) => Some(BatchResult::Answered(answered)),
                Some(Err(NoAnswer::Refused(error))) => Some(BatchResult::Refused { error }),
                Some(Err(NoAnswer::NotQuick)) | None => return,
            };
        }
    }

    fn run(&self, query: &Query, context: &RunContext) -> Result<Answered<Answer>, NoAnswer> {
        let cancelled = self.limits.cancel.as_ref().is_some_and(Cancel::is_cancelled);
        if cancelled || self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(QueryError::TimedOut.into());
        }
        let answered = query.run(context)?;
        if let added @ 1.. = answered.answer.waypoints() {
            let total = self.waypoints.fetch_add(added, Ordering::Relaxed) + added;
            let limit = self.app.limits.max_waypoints.saturating_mul(MAX_PATHS_PER_ANSWER);
            Problem::check_limit(
                "waypoints, costs and blocks in this batch's answer",
                total,
                limit,
                "max-waypoints",
            )?;
        }
        Ok(answered)
    }
}
