//! A request as its handler sees it, and the handler's answer.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::body::{Body, HttpBody};
use axum::extract::RawPathParams;
use axum::http::header::{ACCEPT, AsHeaderName, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use bytes::Bytes;
use navmesh_world::Write;
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use serde::Serialize;

use super::body;
use super::budget::{MustBeSent, Reservation};
use crate::app::App;
use crate::error::{Code, Problem};
use crate::wire::decode_error::excerpt;
use crate::wire::document::Document;
use crate::wire::{Format, FromValue};
use crate::worlds::hosted::{Committed, HostedWorld};

/// Work on a body longer than this leaves the HTTP worker.
const LARGE_BODY: usize = 48 * 1024;
/// Each of a [`Document`]'s items counts as this many bytes, against `--max-body` and `--max-buffered`. Without that,
/// a body of tiny strings would take many times what one of numbers does once it is read.
const BYTES_PER_ITEM: usize = 16;
/// The longest body that the slow-query log quotes.
const MAX_LOGGED_BODY: usize = 1024;

pub struct Call {
    pub app: &'static App,
    /// When the last byte of the request came.
    pub received: Instant,
    head: Parts,
    parameters: RawPathParams,
    /// Behind a lock only because a handler's future, which borrows the call, must be `Send`.
    body: Mutex<Body>,
    is_large: bool,
    reservation: Option<Arc<Reservation>>,
    logged_body: Arc<OnceLock<Bytes>>,
}

/// An encoded answer, which remembers its type for the OpenAPI document.
pub struct Reply<A>(Response, PhantomData<fn() -> A>);

impl<A> Reply<A> {
    pub fn new(format: Format, answer: &A) -> Result<Self, Problem>
    where
        A: Serialize,
    {
        Ok(Self::other(format.media_type(), format.encode(answer)?.into()))
    }

    /// The answer in another media type.
    pub fn other(media_type: &'static str, body: Body) -> Self {
        let mut response = Response::new(body);
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        Self(response, PhantomData)
    }

    pub(super) fn into_response(mut self, status: StatusCode) -> Response {
        *self.0.status_mut() = status;
        self.0
    }

    /// Marks the answer to a request that has changed something, which is sent even if answers fill their budget.
    pub fn must_be_sent(mut self) -> Self {
        self.0.extensions_mut().insert(MustBeSent);
        self
    }

    /// Its length, or 0 for a stream.
    pub fn size(&self) -> usize {
        self.0.body().size_hint().lower() as usize
    }

    pub fn response_mut(&mut self) -> &mut Response {
        &mut self.0
    }
}

impl Call {
    pub(super) fn new(
        app: &'static App,
        (head, body): (Parts, Body),
        parameters: RawPathParams,
        received: Instant,
        logged_body: Arc<OnceLock<Bytes>>,
    ) -> Self {
        Self {
            app,
            received,
            head,
            parameters,
            body: Mutex::new(body),
            is_large: false,
            reservation: None,
            logged_body,
        }
    }

    /// When a query's time is up.
    pub fn deadline(&self) -> Instant {
        self.received + self.app.limits.query_timeout
    }

    /// A `{name}` of the route's path, decoded.
    pub fn segment(&self, name: &str) -> &str {
        self.parameters.iter().find(|(known, _)| *known == name).map_or("", |(_, value)| value)
    }

    /// A parameter of the query string, decoded.
    pub fn parameter(&self, name: &str) -> Option<Cow<'_, str>> {
        let (_, value) = query_pairs(self.head.uri.query()).find(|(known, _)| *known == name)?;
        Some(match value.contains('+') {
            true => percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy().into_owned().into(),
            false => percent_decode_str(value).decode_utf8_lossy(),
        })
    }

    /// A whole number in the query string.
    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.parameter(name).map(|text| Self::whole_number(name, &text)).transpose()
    }

    /// Lua prints a whole number as `3.0`.
    pub fn whole_number<T: FromStr>(name: &str, text: &str) -> Result<T, Problem> {
        let digits = text.strip_suffix(".0").unwrap_or(text);
        digits.parse().map_err(|_| Problem::invalid(name, excerpt(text), "a whole number in range"))
    }

    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.head.headers.get(name)?.to_str().ok()
    }

    /// Whether a header names a media type, given by the end of its name.
    pub fn header_contains(&self, header: impl AsHeaderName, media_type: &str) -> bool {
        self.header(header).is_some_and(|value| {
            value
                .as_bytes()
                .windows(media_type.len())
                .any(|part| part.eq_ignore_ascii_case(media_type.as_bytes()))
        })
    }

    /// The encoding of the answer: the one asked for, or else the request's.
    pub fn format(&self) -> Format {
        if self.header_contains(ACCEPT, "msgpack") {
            Format::MessagePack
        } else if self.header_contains(ACCEPT, "json") {
            Format::Json
        } else {
            self.body_format()
        }
    }

    fn body_format(&self) -> Format {
        if self.header_contains(CONTENT_TYPE, "msgpack") { Format::MessagePack } else { Format::Json }
    }

    pub fn reply<A: Serialize>(&self, answer: &A) -> Result<Reply<A>, Problem> {
        Reply::new(self.format(), answer)
    }

    /// The body, decompressed.
    pub async fn bytes(&mut self) -> Result<Bytes, Problem> {
        let (bytes, reservation) =
            body::read(self.app, &self.head.headers, std::mem::take(self.body.get_mut())).await?;
        if bytes.len() <= MAX_LOGGED_BODY {
            self.logged_body.get_or_init(|| bytes.clone());
        }
        self.is_large = bytes.len() > LARGE_BODY;
        self.reservation = reservation.map(Arc::new);
        self.received = Instant::now();
        Ok(bytes)
    }

    /// The body, parsed.
    pub async fn read<B: FromValue + Send + 'static>(&mut self) -> Result<B, Problem> {
        let (bytes, format, limits) = (self.bytes().await?, self.body_format(), &self.app.limits);
        let reservation = self.reservation.clone();
        self.run_sized(move || {
            let document =
                Document::parse(&bytes, format, (limits.max_body / BYTES_PER_ITEM).max(LARGE_BODY))?;
            drop(bytes);
            reservation.map_or(Ok(()), |reservation| {
                reservation.grow_to((document.items * BYTES_PER_ITEM).min(limits.max_body))
            })?;
            B::from_value(document.root(), limits)
        })
        .await
    }

    /// Whether the body was too long to work through on the HTTP worker.
    pub fn is_large(&self) -> bool {
        self.is_large
    }

    /// Runs work whose time grows with the body: here if that was short, and else in the bulk lane.
    pub async fn run_sized<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        if !self.is_large {
            return work();
        }
        let reservation = self.reservation.clone();
        self.app.scheduler.bulk.admit()?.run(None, move || (work(), reservation).0).await
    }

    /// The world that the path names.
    pub async fn world(&self) -> Result<Arc<HostedWorld>, Problem> {
        let (store, name) = (&self.app.worlds, self.segment("world"));
        let hosted = match store.get(name) {
            Err(problem) if problem.code == Code::NoSuchWorld && store.is_replica() => {
                let name = name.to_owned();
                self.app
                    .scheduler
                    .lookups
                    .admit()?
                    .run(Some(self.deadline()), move || store.discover(&name))
                    .await?
            }
            found => found?,
        };
        hosted.poll_file(self.received).await;
        Ok(hosted)
    }

    /// Makes a write that this request carried. It happens even if the connection closes first.
    pub async fn write(&self, hosted: &Arc<HostedWorld>, write: Write) -> Result<Committed, Problem> {
        hosted.write(write, Box::new(self.reservation.clone())).await
    }
}

pub(super) fn query_pairs(query: Option<&str>) -> impl Iterator<Item = (&str, &str)> {
    let pairs = query.into_iter().flat_map(|query| query.split('&')).filter(|pair| !pair.is_empty());
    pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")))
}
