//! Runs a query for a request. It is tried on the HTTP worker first, since most queries take less time than a
//! hand-over to another thread. One that must build tiles or search long runs again in the search queue.

use std::sync::Arc;

use navmesh_query::{Limits, Navigator, Options, Pathfinder, QueryError};
use serde::Serialize;
use utoipa::openapi::schema::AllOfBuilder;
use utoipa::openapi::{Ref, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::{Query, QueryEndpoint, warnings};
use crate::api::call::{Call, Route};
use crate::api::freshness::{Freshness, WithFreshness};
use crate::app::App;
use crate::config::ServerLimits;
use crate::error::Problem;
use crate::http::call::Reply;
use crate::scheduler::CancelOnDrop;
use crate::storage::ids::Epoch;
use crate::wire::Format;
use crate::worlds::hosted::{HostedWorld, Snapshot};

/// What a query runs against.
pub struct RunContext<'a> {
    pub navigator: &'a Navigator,
    pub server_limits: &'a ServerLimits,
    pub snapshot: &'a Snapshot,
    /// `None` on the command line.
    pub hosted: Option<&'a HostedWorld>,
    pub limits: Limits,
}

/// Why a query gave no answer.
pub enum NoAnswer {
    /// It needs more than the HTTP worker may spend, and must be run again in a work queue.
    NotQuick,
    Refused(Problem),
}

/// An answer, with the revision that it is true of.
#[derive(Serialize)]
pub struct Answered<A> {
    #[serde(flatten)]
    pub answer: A,
    #[serde(flatten)]
    stamp: Stamp,
}

/// What every query answers.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Stamp {
    /// The one revision that the query saw.
    revision: u64,
    epoch: Epoch,
    /// The tiles that it had to build.
    tiles_built: usize,
    /// One for each key of `costs` that names no known block or label. The wording may change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    warnings: Vec<String>,
}

/// The query would build more than `maxTiles` tiles, so its answer is `null`. Asking again gets further.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum TooFar {
    TooFar,
}

/// Makes running out of tiles an answer: no value, and a status.
pub fn or_too_far<T>(outcome: Result<T, QueryError>) -> Result<(Option<T>, Option<TooFar>), QueryError> {
    match outcome {
        Ok(value) => Ok((Some(value), None)),
        Err(QueryError::TooFar) => Ok((None, Some(TooFar::TooFar))),
        Err(error) => Err(error),
    }
}

impl<'a> RunContext<'a> {
    pub fn new(app: &'a App, hosted: &'a HostedWorld, snapshot: &'a Snapshot, limits: Limits) -> Self {
        Self { navigator: &app.navigator, server_limits: &app.limits, snapshot, hosted: Some(hosted), limits }
    }

    /// Runs `answer` with a pathfinder for `options`.
    pub fn with_pathfinder<A>(
        &self,
        options: &Options,
        answer: impl FnOnce(&mut Pathfinder) -> Result<A, NoAnswer>,
    ) -> Result<Answered<A>, NoAnswer> {
        let Snapshot { world, epoch } = self.snapshot;
        let mut finder = self.navigator.pathfinder(world, options, self.limits.clone())?;
        let answer = answer(&mut finder)?;
        Ok(Answered {
            answer,
            stamp: Stamp {
                revision: world.revision(),
                epoch: *epoch,
                tiles_built: finder.tiles_built(),
                warnings: warnings::of_costs(options, world),
            },
        })
    }
}

impl<A> Answered<A> {
    pub fn warnings(&self) -> &[String] {
        &self.stamp.warnings
    }

    pub(super) fn add_tiles_built(mut self, other_tiles: fn(&A) -> usize) -> Self {
        self.stamp.tiles_built += other_tiles(&self.answer);
        self
    }

    pub(super) fn map<B>(self, change: impl FnOnce(A) -> B) -> Answered<B> {
        Answered { answer: change(self.answer), stamp: self.stamp }
    }
}

impl<A: ToSchema> PartialSchema for Answered<A> {
    fn schema() -> RefOr<Schema> {
        AllOfBuilder::new()
            .item(Ref::from_schema_name(A::name()))
            .item(Ref::from_schema_name(Stamp::name()))
            .into()
    }
}

impl<A: ToSchema> ToSchema for Answered<A> {
    fn name() -> std::borrow::Cow<'static, str> {
        format!("Stamped{}", A::name()).into()
    }

    fn schemas(all: &mut Vec<(String, RefOr<Schema>)>) {
        all.extend([(A::name().into(), A::schema()), (Stamp::name().into(), Stamp::schema())]);
        A::schemas(all);
        Stamp::schemas(all);
    }
}

impl From<Problem> for NoAnswer {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

impl From<QueryError> for NoAnswer {
    fn from(error: QueryError) -> Self {
        if error == QueryError::NotQuick { Self::NotQuick } else { Self::Refused(error.into()) }
    }
}

impl From<NoAnswer> for Problem {
    fn from(stop: NoAnswer) -> Self {
        match stop {
            NoAnswer::NotQuick => QueryError::NotQuick.into(),
            NoAnswer::Refused(problem) => problem,
        }
    }
}

/// The route of one kind of query.
pub(super) fn route<Q: QueryEndpoint>() -> Route {
    Route::post(Q::OP, Q::OP, Q::SUMMARY).with_body(
        |call, WithFreshness(body, freshness): WithFreshness<Q>| {
            body.into().serve::<Q::Answer>(call, freshness)
        },
    )
}

impl Query {
    /// Answers a request with this query. `A` only documents the answer.
    pub async fn serve<A>(self, call: Call, freshness: Freshness) -> Result<Reply<Answered<A>>, Problem> {
        let hosted = call.world().await?;
        freshness.wait(&hosted, call.deadline()).await?;
        let format = call.format();
        let is_change = self.is_change();
        if is_change {
            call.app.http.answers.check_any_room()?;
        }
        let reply =
            Reply::other(format.media_type(), self.run_and_encode(&call, hosted, format).await?.into());
        Ok(if is_change { reply.must_be_sent() } else { reply })
    }

    async fn run_and_encode(
        self,
        call: &Call,
        hosted: Arc<HostedWorld>,
        format: Format,
    ) -> Result<Vec<u8>, Problem> {
        let app = call.app;
        app.metrics.count_queries(self.op(), 1);
        if !call.is_large() {
            let mut quick = Limits::default();
            quick.quick_only = true;
            let snapshot = hosted.snapshot();
            match self.run(&RunContext::new(app, &hosted, &snapshot, quick)) {
                // The game overwrote a chunk of the save that the query read, so the answer is void.
                _ if snapshot.world.is_overtaken() => {}
                Ok(answer) => return format.encode(&answer),
                Err(NoAnswer::Refused(problem)) => return Err(problem),
                Err(NoAnswer::NotQuick) => {}
            }
        }
        let cancel = CancelOnDrop::default();
        let limits = cancel.limits(call.deadline());
        let search = move || {
            let answer =
                hosted.read(|snapshot| self.run(&RunContext::new(app, &hosted, snapshot, limits.clone())));
            hosted.log_file_warnings();
            format.encode(&answer??)
        };
        app.scheduler.searches.admit()?.run(Some(call.deadline()), search).await
    }
}
