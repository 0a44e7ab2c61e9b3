//! The routes for operators: probes, metrics and the API's own documentation.

use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use serde::Serialize;
use utoipa::ToSchema;
use utoipa_swagger_ui::Config;

use crate::api::call::{Call, Route};
use crate::api::scrape::readings;
use crate::error::{Code, Problem, excerpt};
use crate::http::call::Reply;

const PROMETHEUS: &str = "text/plain; version=0.0.4; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";
/// The page may load nothing from elsewhere, and nobody may frame it.
const DOCS_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";
/// Addresses are relative, so that the page works under a proxy's prefix.
const DOCS_PAGE: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>voxnav API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="page"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
"#;
const DOCS_SCRIPT: &str = include_str!("../docs.js");

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/healthz", "health", "Whether the process is alive").to(health),
        Route::get("/readyz", "readiness", "Whether it takes requests").to(readiness),
        Route::get("/metrics", "metrics", "Prometheus metrics").raw(PROMETHEUS, metrics),
        Route::get("/openapi.json", "openapi", "This document").raw("application/json", openapi),
        Route::get("/docs", "docs", "This document as a page").raw(HTML, docs),
        Route::get("/docs/{file}", "docsFile", "A file of that page").raw("*/*", docs_file),
    ]
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// `ok`.
    status: &'static str,
    /// The release of voxnav.
    version: &'static str,
}

async fn health(call: Call) -> Result<Reply<Health>, Problem> {
    call.reply(&Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

async fn readiness(call: Call) -> Result<Reply<Health>, Problem> {
    if call.app.http.is_stopping() {
        return Err(Problem::new(Code::ShuttingDown, "the server is stopping"));
    }
    call.app.worlds.check_ready()?;
    health(call).await
}

async fn metrics(call: Call) -> Result<Response, Problem> {
    let text = readings(call.app)
        .and_then(|readings| call.app.metrics.render(&readings))
        .map_err(Problem::internal)?;
    Ok(([(CONTENT_TYPE, PROMETHEUS)], text).into_response())
}

async fn openapi(call: Call) -> Result<Response, Problem> {
    Ok(([(CONTENT_TYPE, "application/json")], call.app.openapi.clone()).into_response())
}

async fn docs(_: Call) -> Result<Response, Problem> {
    Ok(([(CONTENT_TYPE, HTML), (CONTENT_SECURITY_POLICY, DOCS_POLICY)], DOCS_PAGE).into_response())
}

async fn docs_file(call: Call) -> Result<Response, Problem> {
    let name = call.segment("file");
    let embedded = || utoipa_swagger_ui::serve(name, Arc::new(Config::default())).ok().flatten();
    let file = match name {
        "start.js" => Some(("text/javascript", Body::from(DOCS_SCRIPT))),
        "swagger-ui-bundle.js" => {
            embedded().map(|file| ("text/javascript; charset=utf-8", file.bytes.into()))
        }
        "swagger-ui.css" => embedded().map(|file| ("text/css; charset=utf-8", file.bytes.into())),
        _ => None,
    };
    let (media_type, body) =
        file.ok_or_else(|| Problem::new(Code::NoSuchRoute, format!("/docs has no file {}", excerpt(name))))?;
    Ok(([(CONTENT_TYPE, media_type)], body).into_response())
}
