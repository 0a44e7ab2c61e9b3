//! `GET /events`: the events of a world's kept paths, at once, by long poll, or as Server-Sent Events.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::HeaderValue;
use axum::http::header::{ACCEPT, CACHE_CONTROL};
use futures_util::stream::{self, StreamExt};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::api::call::{Call, Route};
use crate::error::Problem;
use crate::http::call::{Reply, whole_number};
use crate::storage::ids::Epoch;
use crate::worlds::hosted::HostedWorld;
use crate::worlds::watched_paths::WatchedPaths;

const STREAM: &str = "text/event-stream";
const MAX_WAIT: Duration = Duration::from_secs(60);
/// A quiet stream gets a comment this often, so that proxies keep it open and a dead reader is found.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("events", "events", "The events of kept paths, waiting for one if asked")
            .number("after", "The `last` of the previous answer; 0 if absent. `Last-Event-ID` overrides it")
            .number("wait", "Milliseconds to wait for an event, up to 60000; 0 if absent")
            .or_answers(STREAM)
            .may_wait()
            .to(events),
    ]
}

/// Something that happened to a kept path.
#[derive(Serialize, ToSchema)]
pub struct Event {
    /// Counts from 1 in each world.
    seq: u64,
    /// `blocked`, `unblocked`, `expired` or `reset`. Ignore a type that you do not know.
    r#type: &'static str,
    /// `null` for `reset`, after which every path should be looked at afresh.
    #[schema(required)]
    path: Option<String>,
    /// The waypoint that is blocked or unblocked.
    #[schema(required)]
    index: Option<usize>,
    /// The revision in which it was seen.
    revision: u64,
}

#[derive(Serialize, ToSchema)]
struct EventList {
    events: Vec<Event>,
    /// What to read after, next time.
    last: u64,
    epoch: Epoch,
}

/// The events after `seen`, and the number of the latest.
pub fn read(watched: &WatchedPaths, seen: u64) -> (Vec<Event>, u64) {
    let unseen = watched.paths.events(seen);
    let events = unseen.events.iter().map(|event| Event {
        seq: event.seq,
        r#type: event.kind.name(),
        path: event.path.map(|id| watched.name(id)),
        index: event.index,
        revision: event.revision,
    });
    (events.collect(), unseen.last)
}

/// Waits for an event after `seen`. A game that writes the world's save may cause one, so the save is polled
/// meanwhile.
async fn wait_for_events(hosted: &Arc<HostedWorld>, seen: u64, timeout: Duration) {
    if !timeout.is_zero() {
        tokio::select! {
            () = hosted.runtime.watched.wait_until(Instant::now() + timeout, |paths| paths.last_event() != seen) => {}
            never = hosted.keep_polling_file() => match never {},
        }
    }
}

async fn events(call: Call) -> Result<Reply<EventList>, Problem> {
    let hosted = call.world().await?;
    let watched = &hosted.runtime.watched;
    let resumed = call.header("last-event-id").filter(|id| !id.is_empty());
    let resumed = resumed.map(|id| whole_number("Last-Event-ID", id)).transpose()?;
    let seen = resumed.or(call.number("after")?).unwrap_or(0);
    let wait = Duration::from_millis(call.number("wait")?.unwrap_or(0));
    if call.header_contains(ACCEPT, STREAM) {
        return Ok(event_stream(hosted, seen));
    }
    wait_for_events(&hosted, seen, wait.min(MAX_WAIT)).await;
    let (events, last) = read(watched, seen);
    call.reply(&EventList { events, last, epoch: hosted.snapshot().epoch })
}

/// Events have no `event:` line, so that a browser's `onmessage` gets them all.
fn event_stream(hosted: Arc<HostedWorld>, seen: u64) -> Reply<EventList> {
    let messages = stream::unfold((hosted, seen), |(hosted, seen)| async move {
        wait_for_events(&hosted, seen, HEARTBEAT).await;
        let watched = &hosted.runtime.watched;
        let (events, last) = read(watched, seen);
        let text = match events.is_empty() {
            true if watched.is_closed() => return None,
            true => ":\n\n".to_owned(),
            false => {
                events.iter().map(|event| format!("id: {}\ndata: {}\n\n", event.seq, json!(event))).collect()
            }
        };
        Some((text, (hosted, last)))
    });
    // Some clients and proxies hold back the headers until the first byte of the body.
    let messages = stream::iter([":\n\n".to_owned()]).chain(messages);
    let mut reply = Reply::other(STREAM, Body::from_stream(messages.map(Ok::<_, Infallible>)));
    let headers = reply.response_mut().headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    reply
}
