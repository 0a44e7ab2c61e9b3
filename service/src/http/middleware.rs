//! The middleware stack: all that a request passes through, in order.
//!
//! On the way in: the method override, the router, the origin and token checks, the check of the query
//! string, and the handler. On the way out: the problem document, the headers, the metrics and the log.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::response::Response;
use axum::routing::MethodRouter;
use bytes::Bytes;

use super::call::{Call, query_pairs};
use super::logging::{FinishedRequest, REQUEST_ID};
use super::route::{Operation, Route};
use super::state::HttpState;
use crate::error::{Code, Problem, excerpt, nearest_name};
use crate::metrics::RouteMetrics;
use crate::wire::Format;
use crate::wire::decode_error::DecodeError;

/// nginx's status for a client that left before its answer. It appears only in metrics and the log.
const CLIENT_LEFT: u16 = 499;

/// Where the router sends a request.
struct Endpoint<S: 'static> {
    http: &'static HttpState,
    app: &'static S,
    target: Target<S>,
    metrics: RouteMetrics,
}

enum Target<S: 'static> {
    Route(Route<S>),
    /// The path is known, with these methods.
    OtherMethod(String),
    /// The path is none of these.
    NotFound(Vec<&'static str>),
}

pub fn router<S: Sync>(http: &'static HttpState, app: &'static S, routes: Vec<Route<S>>) -> Router {
    let handler = |target, method, path| {
        let endpoint: &_ =
            Box::leak(Box::new(Endpoint { http, app, target, metrics: RouteMetrics::new(method, path) }));
        move |request: Request| endpoint.answer(request)
    };
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    routes.into_iter().for_each(|route| by_path.entry(route.operation.path).or_default().push(route));
    let not_found = handler(Target::NotFound(by_path.keys().copied().collect()), "other", "unmatched");
    by_path
        .into_iter()
        .fold(Router::new().fallback(not_found), |router, (path, routes)| {
            let allowed: Vec<_> = routes.iter().map(|route| route.operation.method).collect();
            let methods =
                MethodRouter::new().fallback(handler(Target::OtherMethod(allowed.join(", ")), "other", path));
            let methods = routes.into_iter().fold(methods, |methods, route| {
                let Operation { method, filter, .. } = route.operation;
                methods.on(filter, handler(Target::Route(route), method, path))
            });
            router.route(path, methods)
        })
        // This makes each handler's service once, and not on every request.
        .with_state(())
}

/// Makes `POST …?_method=PUT` a `PUT`, for clients that can send only `GET` and `POST`.
pub fn override_method<B>(request: &mut axum::http::Request<B>) {
    let named = query_pairs(request.uri()).find(|(name, _)| name == "_method").map(|(_, value)| value);
    let is_named =
        |method: &Method| named.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(method.as_str()));
    let overriding = [Method::PUT, Method::DELETE].into_iter().find(is_named);
    if let Some(method) = overriding.filter(|_| request.method() == Method::POST) {
        *request.method_mut() = method;
    }
}

impl<S: Sync> Endpoint<S> {
    async fn answer(&'static self, request: Request) -> Response {
        let mut record = RequestRecord::new(self, &request);
        let mut origin = None;
        let mut response = self.handle(request, &record, &mut origin).await.unwrap_or_else(|mut problem| {
            problem.request_id = record.id.to_str().ok().map(str::to_owned);
            problem_response(record.problem.insert(problem))
        });
        record.status = Some(response.status());
        let headers = response.headers_mut();
        headers.insert(REQUEST_ID, record.id.clone());
        if let Some(origin) = origin {
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            headers.insert(
                header::ACCESS_CONTROL_EXPOSE_HEADERS,
                HeaderValue::from_static("retry-after, x-request-id"),
            );
            headers.append(header::VARY, HeaderValue::from_static("origin"));
        }
        response
    }

    /// Sets `origin` if the answer, even a refusal, needs CORS headers.
    async fn handle(
        &self,
        request: Request,
        record: &RequestRecord<S>,
        origin: &mut Option<HeaderValue>,
    ) -> Result<Response, Problem> {
        let (mut head, body) = request.into_parts();
        let path = record.uri.path();
        let is_api = path.starts_with("/v1");
        *origin = self.http.access.check_origin(&head.headers, is_api)?;
        if head.method == Method::OPTIONS && origin.is_some() {
            return Ok(preflight());
        }
        if is_api {
            self.http.access.check_token(&head.headers, record.started)?;
        }
        let route = match &self.target {
            Target::Route(route) => route,
            Target::OtherMethod(allowed) => {
                check_method_parameter(&head.method, &head.uri)?;
                let detail = format!("{} takes {allowed}, not {}", excerpt(path), head.method);
                return Err(Problem::new(Code::MethodNotAllowed, detail));
            }
            Target::NotFound(known) => return Err(no_such_route(path, known)),
        };
        if is_api && head.uri.query().is_some() {
            check_method_parameter(&head.method, &head.uri)?;
            check_parameters(&route.operation, &head.uri)?;
        }
        let segments = RawPathParams::from_request_parts(&mut head, &()).await;
        let segments =
            segments.map_err(|_| Problem::invalid("the path", excerpt(path), "percent-encoded UTF-8"))?;
        let is_change = matches!(head.method, Method::PUT | Method::DELETE);
        let call = Call::new(self.http, self.app, head, body, segments, record.started, record.body.clone());
        let response = (route.handler)(call).await?;
        if is_api { self.http.answers.hold(response, is_change).await } else { Ok(response) }
    }
}

fn check_method_parameter(method: &Method, uri: &Uri) -> Result<(), Problem> {
    match query_pairs(uri)
        .find(|(name, value)| name == "_method" && !value.eq_ignore_ascii_case(method.as_str()))
    {
        Some((_, value)) => Err(Problem::invalid("_method", excerpt(&value), "PUT or DELETE, on a POST")),
        None => Ok(()),
    }
}

/// Refuses a query parameter that the route has not declared. `_` is the usual cache buster.
fn check_parameters(operation: &Operation, uri: &Uri) -> Result<(), Problem> {
    let known = || operation.parameters.iter().map(|parameter| parameter.name).chain(["_method"]);
    match query_pairs(uri).find(|(name, _)| name != "_" && known().all(|known| name != known)) {
        Some((name, _)) => {
            let detail = format!("in the query string, {}", DecodeError::unknown(&name, known()));
            Err(Problem::new(Code::UnknownField, detail))
        }
        None => Ok(()),
    }
}

fn no_such_route(path: &str, known: &[&'static str]) -> Problem {
    const WORLD: &str = "/v1/worlds/{world}/";
    let in_world = path.strip_prefix("/v1/worlds/").and_then(|rest| rest.split_once('/'));
    let nearest = match in_world {
        Some((_, rest)) => nearest_name(rest, known.iter().filter_map(|route| route.strip_prefix(WORLD)))
            .map(|rest| format!("{WORLD}{rest}")),
        None => nearest_name(path, known.iter().copied()).map(str::to_owned),
    };
    let nearest = nearest.map(|route| format!("the nearest is {route}, and ")).unwrap_or_default();
    Problem::new(Code::NoSuchRoute, format!("there is no route {}; {nearest}/docs lists all", excerpt(path)))
}

/// The answer to a CORS preflight request.
fn preflight() -> Response {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = StatusCode::NO_CONTENT;
    let allowed = "authorization, content-type, content-encoding, last-event-id, x-request-id";
    let headers: [(HeaderName, _); 3] = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, DELETE"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, allowed),
        (header::ACCESS_CONTROL_MAX_AGE, "600"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn problem_response(problem: &Problem) -> Response {
    let mut response = Response::new(Format::Json.encode(problem).unwrap_or_default().into());
    *response.status_mut() = problem.code.status();
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/problem+json"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if let Some(seconds) = problem.retry_after {
        headers.insert(header::RETRY_AFTER, seconds.into());
    }
    if problem.code == Code::Unauthorized {
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// Records a request when it is dropped, so that one whose client left is counted too.
struct RequestRecord<S: 'static> {
    endpoint: &'static Endpoint<S>,
    id: HeaderValue,
    method: Method,
    uri: Uri,
    started: Instant,
    body: Arc<OnceLock<Bytes>>,
    status: Option<StatusCode>,
    problem: Option<Problem>,
}

impl<S> RequestRecord<S> {
    fn new(endpoint: &'static Endpoint<S>, request: &Request) -> Self {
        Self {
            endpoint,
            id: endpoint.http.request_log.id(request.headers()),
            method: request.method().clone(),
            uri: request.uri().clone(),
            started: Instant::now(),
            body: Arc::default(),
            status: None,
            problem: None,
        }
    }
}

impl<S> Drop for RequestRecord<S> {
    fn drop(&mut self) {
        let Endpoint { http, target, metrics, .. } = self.endpoint;
        let status = self.status.or_else(|| StatusCode::from_u16(CLIENT_LEFT).ok()).unwrap_or_default();
        let took = self.started.elapsed();
        http.metrics.observe_request(metrics, status, took);
        http.request_log.record(&FinishedRequest {
            id: &self.id,
            method: self.method.as_str(),
            uri: &self.uri,
            status,
            took,
            may_wait: matches!(target, Target::Route(route) if route.operation.may_wait),
            problem: self.problem.as_ref(),
            body: self.body.get().map(|body| &body[..]),
        });
    }
}
