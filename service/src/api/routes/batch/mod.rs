//! `POST /batch`, meant as a game's one call a tick. It makes its writes as one revision, answers its queries
//! in parallel, and then reads the events.

mod queries;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use navmesh_agents::Watchlist;
use navmesh_world::Write;
use serde::{Deserialize, Serialize};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use self::queries::{BatchResult, BatchRun};
use super::edits::Edit;
use super::events::Event;
use super::parts::{LinkChange, PartChange, add_changes};
use super::{edits, events};
use crate::api::call::{Call, Route};
use crate::api::freshness::Freshness;
use crate::api::query::Query;
use crate::config::ServerLimits;
use crate::error::Problem;
use crate::http::call::Reply;
use crate::scheduler::CancelOnDrop;
use crate::storage::ids::Epoch;
use crate::wire::FromValue;
use crate::wire::document::Value;

/// How long the answer waits for the checks that the batch's own writes call for. Events that come later are
/// in the next batch's answer.
const EVENT_WAIT: Duration = Duration::from_millis(20);

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("batch", "batch", "Writes as one revision, then many queries, then events")
            .number("stateless", "1 refuses eventsAfter and kept paths, so that any replica may answer")
            .with_body(batch),
    ]
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct BatchBody {
    #[serde(default)]
    edits: Vec<Edit>,
    #[serde(default)]
    parts: BTreeMap<String, PartChange>,
    #[serde(default)]
    links: BTreeMap<String, LinkChange>,
    /// They run in parallel, and those on one kept path in order.
    #[serde(default, deserialize_with = "skip_value")]
    #[schema(value_type = Vec<Query>)]
    #[expect(dead_code, reason = "it documents the field")]
    queries: (),
    /// Asks for the events after this one.
    events_after: Option<u64>,
    /// Queries unfinished after this many milliseconds give an error. It cannot exceed the server's own limit.
    #[schema(minimum = 0)]
    deadline_ms: Option<f64>,
    /// The queries see the writes, which are then thrown away: no revision, no event, nothing stored. It refuses
    /// queries with `path`.
    dry_run: Option<bool>,
}

/// The queries are decoded one by one in [`Batch::from_value`], so that a bad one fails alone.
fn skip_value<'de, D: serde::Deserializer<'de>>(from: D) -> Result<(), D::Error> {
    serde::de::IgnoredAny::deserialize(from).map(drop)
}

/// A batch whose writes have been decoded. Each query is kept with its own error, if it has one.
struct Batch {
    write: Write,
    is_dry_run: bool,
    queries: Vec<Result<Query, Problem>>,
    events_after: Option<u64>,
    time: Duration,
    freshness: Freshness,
    /// The first field that needs what lives on one replica.
    stateful: Option<String>,
}

impl FromValue for Batch {
    fn from_value(value: Value<'_>, limits: &ServerLimits) -> Result<Self, Problem> {
        let body: BatchBody = value.read(Freshness::FIELDS)?;
        let queries = value.field("queries").unwrap_or(Value::Null);
        let queries = queries.items().ok_or_else(|| queries.wrong_type("a list").in_field("queries"))?;
        Problem::check_limit("queries", queries.iter().count(), limits.max_batch, "max-batch")?;
        let time = match body.deadline_ms {
            Some(ms) if ms < 0.0 => {
                return Err(Problem::invalid("deadlineMs", format_args!("{ms:?}"), "at least 0"));
            }
            Some(ms) => Duration::from_secs_f64(limits.query_timeout.as_secs_f64().min(ms / 1e3)),
            None => limits.query_timeout,
        };
        let write = add_changes(edits::to_write(body.edits, limits)?, body.parts, body.links, limits)?;
        let mut freshness = Freshness::read(value)?;
        let has_path = |query: Value| !matches!(query.field("path"), None | Some(Value::Null));
        let first_path = queries.iter().position(has_path).map(|index| format!("queries[{index}].path"));
        let is_dry_run = body.dry_run.unwrap_or(false);
        if let Some(field) = first_path.as_ref().filter(|_| is_dry_run) {
            return Err(Problem::invalid(field, "given", "absent with dryRun"));
        }
        let stateful = body.events_after.map(|_| "eventsAfter".to_owned()).or(first_path);
        let read = |(index, query): (usize, Value)| {
            let query = freshness.include(query).and_then(|()| Query::from_batch(query));
            Ok(query.map_err(|error| error.in_item(index).in_field("queries"))?)
        };
        let queries = queries.iter().enumerate().map(read).collect();
        Ok(Self { write, is_dry_run, queries, events_after: body.events_after, time, freshness, stateful })
    }
}

impl PartialSchema for Batch {
    fn schema() -> RefOr<Schema> {
        Freshness::added_to(BatchBody::schema())
    }
}

impl ToSchema for Batch {
    fn schemas(all: &mut Vec<(String, RefOr<Schema>)>) {
        BatchBody::schemas(all);
    }
}

#[derive(Serialize, ToSchema)]
struct BatchAnswer {
    /// The revision that the writes made, and that every query saw. In a dry run, the one that they were tried on.
    revision: u64,
    epoch: Epoch,
    /// One for each query, in order.
    results: Vec<BatchResult>,
    /// The edits that lay, wholly or partly, in unsent chunks and were skipped there.
    skipped: u64,
    /// Unknown blocks and properties.
    warnings: Vec<String>,
    /// Present with `eventsAfter`.
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<Event>>,
    /// The next batch's `eventsAfter`.
    #[serde(skip_serializing_if = "Option::is_none")]
    last: Option<u64>,
}

async fn batch(call: Call, batch: Batch) -> Result<Reply<BatchAnswer>, Problem> {
    let app = call.app;
    let hosted = call.world().await?;
    let cancel = CancelOnDrop::default();
    let deadline = call.received + batch.time;
    match (call.number::<u64>("stateless")?, &batch.stateful) {
        (Some(1), Some(field)) => return Err(Problem::invalid(field, "given", "absent with ?stateless=1")),
        (Some(other @ 2..), _) => return Err(Problem::invalid("stateless", other, "0 or 1")),
        _ => {}
    }
    batch.freshness.wait(&hosted, deadline).await?;
    // Once the writes are made the answer is 200, so the permit is taken first.
    let permit = (batch.queries.len() > queries::MAX_INLINE_QUERIES || call.is_large())
        .then(|| app.scheduler.bulk.admit())
        .transpose()?;
    let changes_paths = batch.queries.iter().flatten().any(Query::is_change);
    if changes_paths {
        app.http.answers.check_any_room()?;
    }
    let wrote = !batch.write.is_empty() && !batch.is_dry_run;
    let mut dry_run = None;
    let mut tried_write = None;
    let (snapshot, skipped, warnings) = if wrote {
        let committed = call.write(&hosted, batch.write).await?;
        (committed.snapshot, committed.applied.skipped, committed.applied.warnings)
    } else if batch.write.is_empty() {
        (hosted.snapshot(), 0, Vec::new())
    } else {
        let (hosted, write) = (hosted.clone(), tried_write.insert(Arc::new(batch.write)).clone());
        let trying = move || hosted.read(|now| hosted.dry_run(now, &write))?;
        let tried = dry_run.insert(app.scheduler.searches.admit()?.run(Some(call.deadline()), trying).await?);
        (tried.snapshot.clone(), tried.applied.skipped, std::mem::take(&mut tried.applied.warnings))
    };
    let limits = cancel.limits(deadline);
    let queries = Arc::new(BatchRun::new(app, hosted.clone(), snapshot, tried_write, limits, batch.queries));
    let queue = if wrote { &app.scheduler.batches } else { &app.scheduler.searches };
    let takes_turn = wrote && permit.is_some();
    let answering = queries.answer(permit, queue, deadline);
    let (results, snapshot) = if takes_turn {
        hosted.runtime.batch_turns.take(call.received + batch.time / 2, answering).await
    } else {
        answering.await
    };
    let revision = snapshot.world.revision();
    let epoch = snapshot.epoch;
    drop((snapshot, dry_run));

    let watched = &hosted.runtime.watched;
    if wrote && batch.events_after.is_some() {
        watched.wait_until(deadline.min(Instant::now() + EVENT_WAIT), Watchlist::is_settled).await;
    }
    let (events, last) = batch.events_after.map(|seen| events::read(watched, seen)).unzip();
    let size = results.iter().map(BatchResult::size).sum::<usize>() + events.as_ref().map_or(0, Vec::len);
    let answer = BatchAnswer { revision, epoch, results, skipped, warnings, events, last };
    let encode = move || {
        if changes_paths {
            call.reply(&answer).map(Reply::must_be_sent)
        } else if wrote {
            acknowledge(&call, answer)
        } else {
            call.reply(&answer)
        }
    };
    match app.scheduler.bulk.admit() {
        Ok(permit) if size > queries::LARGE_ANSWER => permit.run(None, encode).await,
        _ => encode(),
    }
}

/// The answer to a batch that has written. If there is no room to hold it, its queries are refused, unless
/// that takes more room still.
fn acknowledge(call: &Call, mut answer: BatchAnswer) -> Result<Reply<BatchAnswer>, Problem> {
    let reply = call.reply(&answer)?;
    let Err(error) = call.app.http.answers.check_room(reply.size()) else { return Ok(reply.must_be_sent()) };
    answer.results.fill_with(|| BatchResult::Refused { error: error.clone() });
    Ok(std::cmp::min_by_key(reply, call.reply(&answer)?, Reply::size).must_be_sent())
}
