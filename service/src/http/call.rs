//! [`Call`], a request as its handler sees it, and [`Reply`], the handler's encoded answer.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::body::{Body, HttpBody};
use axum::extract::RawPathParams;
use axum::http::header::{ACCEPT, AsHeaderName, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::response::Response;
use bytes::Bytes;

use parking_lot::Mutex;

use serde::Serialize;

use super::body;
use super::budget::{MustBeSent, Reservation};
use super::state::HttpState;
use crate::error::{Problem, excerpt};
use crate::wire::document::Document;
use crate::wire::{Format, FromValue};

/// Work on a body longer than this leaves the HTTP worker.
const LARGE_BODY: usize = 48 * 1024;
/// Each of a [`Document`]'s items counts as this many bytes, against `--max-body` and `--max-buffered`.
/// Without that, a body of tiny strings would take many times what one of numbers does once it is read.
const BYTES_PER_ITEM: usize = 16;
/// The longest body that the slow-query log quotes.
const MAX_LOGGED_BODY: usize = 1024;

/// `S` is the application's state.
pub struct Call<S: 'static> {
    pub app: &'static S,
    /// When the last byte of the request came.
    pub received: Instant,
    http: &'static HttpState,
    head: Parts,
    parameters: RawPathParams,
    /// Behind a lock only because a handler's future, which borrows the call, must be `Send`.
    body: Mutex<Body>,
    /// Whether the body is over [`LARGE_BODY`].
    is_large: bool,
    reservation: Option<Arc<Reservation>>,
    /// Gets a short body, for the request log to quote.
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

impl<S> Call<S> {
    pub(super) fn new(
        http: &'static HttpState,
        app: &'static S,
        head: Parts,
        body: Body,
        parameters: RawPathParams,
        received: Instant,
        logged_body: Arc<OnceLock<Bytes>>,
    ) -> Self {
        Self {
            app,
            received,
            http,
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
        self.received + self.http.limits.query_timeout
    }

    /// A `{name}` of the route's path, decoded.
    pub fn segment(&self, name: &str) -> &str {
        self.parameters.iter().find(|(known, _)| *known == name).map_or("", |(_, value)| value)
    }

    /// A parameter of the query string, decoded.
    pub fn parameter(&self, name: &str) -> Option<Cow<'_, str>> {
        query_pairs(&self.head.uri).find(|(known, _)| known == name).map(|(_, value)| value)
    }

    /// A whole number in the query string.
    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.parameter(name).map(|text| whole_number(name, &text)).transpose()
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
            body::read(self.http, &self.head.headers, std::mem::take(self.body.get_mut())).await?;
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
        let bytes = self.bytes().await?;
        let format = self.body_format();
        let limits = &self.http.limits;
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

    /// Runs work whose time grows with the body's size: on the HTTP worker for a small body, and else in the
    /// bulk queue.
    pub async fn run_sized<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        if !self.is_large {
            return work();
        }
        let reservation = self.reservation.clone();
        let holding_reservation = move || {
            let _held = reservation;
            work()
        };
        self.http.bulk.admit()?.run(None, holding_reservation).await
    }

    /// Keeps the body counted against its budget, for work that may outlive the request.
    pub fn body_reservation(&self) -> Option<Arc<Reservation>> {
        self.reservation.clone()
    }
}

/// Parses a whole number in a URL or a header. It may end in `.0`, as Lua prints it.
pub fn whole_number<T: FromStr>(name: &str, text: &str) -> Result<T, Problem> {
    let digits = text.strip_suffix(".0").unwrap_or(text);
    digits.parse().map_err(|_| Problem::invalid(name, excerpt(text), "a whole number in range"))
}

/// The names and values in a query string, decoded.
pub(super) fn query_pairs(uri: &Uri) -> form_urlencoded::Parse<'_> {
    form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
}
