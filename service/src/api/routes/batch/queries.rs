//! Answering a batch's queries: first all that are quick, so that no slow one holds them up, then the rest.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use navmesh_query::{Cancel, Limits, QueryError};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;

use crate::api::query::run::{Answered, Context, Stop};
use crate::api::query::{Answer, Query};
use crate::app::App;
use crate::error::Problem;
use crate::http::openapi::{Schemas, schema};
use crate::scheduler::parallel::{on_pool, on_threads};
use crate::scheduler::queue::{Lane, Ticket};
use crate::worlds::hosted::{Hosted, Snapshot};

/// Up to this many queries are tried on the HTTP worker: handing them over would take as long.
pub const FEW: usize = 8;
/// An answer with more results and waypoints than this is encoded off the HTTP worker.
pub const LARGE_ANSWER: usize = 2048;
/// A batch's answer may hold this many times the waypoints of one path.
const PATHS_WORTH: usize = 16;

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

pub struct Queries {
    app: &'static App,
    hosted: Arc<Hosted>,
    /// A later one takes its place if a game overwrites a chunk that a query needs.
    snapshot: Mutex<Snapshot>,
    limits: Limits,
    members: Vec<Member>,
    /// The members that start a chain, which one thread answers in order.
    chains: Vec<usize>,
    waypoints: AtomicUsize,
}

struct Member {
    /// `None` if it could not be read; `result` then says why.
    query: Option<Query>,
    /// The next member that acts on the same kept path.
    next: Option<usize>,
    result: Mutex<Option<BatchResult>>,
}

impl Queries {
    pub fn new(
        app: &'static App,
        hosted: Arc<Hosted>,
        snapshot: Snapshot,
        limits: Limits,
        queries: Vec<Result<Query, Problem>>,
    ) -> Self {
        let mut next = vec![None; queries.len()];
        let (mut chains, mut latest, mut asked) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for (index, query) in
            queries.iter().enumerate().filter_map(|(index, query)| Some((index, query.as_ref().ok()?)))
        {
            *asked.entry(query.op()).or_insert(0) += 1;
            match query.kept_path().and_then(|path| latest.insert(path, index)) {
                Some(earlier) => next[earlier] = Some(index),
                None => chains.push(index),
            }
        }
        asked.into_iter().for_each(|(op, times)| app.metrics.asked(op, times));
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
            limits,
            members: members.collect(),
            chains,
            waypoints: AtomicUsize::new(0),
        }
    }

    /// Without a ticket for the bulk lane, the quick queries run here. The others run in `lane`. It also gives the
    /// snapshot that they all saw.
    pub async fn answer(
        self: Arc<Self>,
        ticket: Option<Ticket>,
        lane: &'static Lane,
        deadline: Instant,
    ) -> (Vec<BatchResult>, Snapshot) {
        let mut outcome = match ticket {
            Some(ticket) => ticket.run(Some(deadline), self.clone().quick_pass()).await,
            None => {
                self.chains.iter().for_each(|&first| self.follow(first, true));
                Ok(())
            }
        };
        let left: Vec<_> =
            self.chains.iter().copied().filter(|&first| self.unanswered(first).next().is_some()).collect();
        let mut is_sound = !self.is_overtaken();
        if outcome.is_ok() && !(left.is_empty() && is_sound) {
            let searching = async { lane.admit()?.run(Some(deadline), self.clone().slow_pass(left)).await };
            outcome = searching.await;
            is_sound = outcome.is_ok() || !self.is_overtaken();
        }
        if !is_sound {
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
            on_pool(&self.app.work.batch_pool, self.chains.len(), move |chain| {
                self.follow(self.chains[chain], true)
            });
            Ok(())
        }
    }

    fn slow_pass(self: Arc<Self>, chains: Vec<usize>) -> impl FnOnce() -> Result<(), Problem> {
        move || {
            on_threads(chains.len(), |chain| self.follow(chains[chain], false));
            if self.is_overtaken() {
                self.hosted.read(|snapshot| {
                    *self.snapshot.lock() = snapshot.clone();
                    self.forget_answers();
                    on_threads(self.chains.len(), |chain| self.follow(self.chains[chain], false));
                })?;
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

    /// Answers a chain, up to its first query that is not quick enough.
    fn follow(&self, first: usize, quick_only: bool) {
        let snapshot = self.snapshot.lock().clone();
        let mut context = Context::new(self.app, &self.hosted, &snapshot, self.limits.clone());
        context.limits.quick_only = quick_only;
        for member in self.unanswered(first) {
            *member.result.lock() = match member.query.as_ref().map(|query| self.run(query, &context)) {
                Some(Ok(answered)) => Some(BatchResult::Answered(answered)),
                Some(Err(Stop::Refused(error))) => Some(BatchResult::Refused { error }),
                Some(Err(Stop::NotQuick)) | None => return,
            };
        }
    }

    fn run(&self, query: &Query, context: &Context) -> Result<Answered<Answer>, Stop> {
        let cancelled = self.limits.cancel.as_ref().is_some_and(Cancel::is_cancelled);
        if cancelled || self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(QueryError::TimedOut.into());
        }
        let answered = query.run(context)?;
        if let added @ 1.. = answered.answer.waypoints() {
            let total = self.waypoints.fetch_add(added, Ordering::Relaxed) + added;
            let limit = self.app.bounds.max_waypoints.saturating_mul(PATHS_WORTH);
            Problem::unless_within("waypoints in this batch's answer", total, limit, "max-waypoints")?;
        }
        Ok(answered)
    }
}
