//! The page and its scripts, which are compiled in as they are written.

use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};

use crate::api::call::Call;
use crate::error::{Code, Problem, excerpt};

pub const HTML: &str = "text/html; charset=utf-8";
/// Nothing inline, nothing from elsewhere, and nobody may frame it.
const POLICY: &str = "default-src 'none'; script-src 'self'; worker-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! scripts {
    ($($name:ident)*) => {
        &[$((concat!(stringify!($name), ".js"), include_str!(concat!("../../viewer/src/", stringify!($name), ".js"))),)*]
    };
}

const SCRIPTS: &[(&str, &str)] = scripts!(
    agents api blocks camera colours controls costs dom editor gl main mesher navmesh opening panel pick renderer report shaders
    shapes state tiles trip vector worker
);

pub async fn page(_: Call) -> Result<Response, Problem> {
    Ok(respond(HTML, include_str!("../../viewer/index.html")))
}

pub async fn file(call: Call) -> Result<Response, Problem> {
    match call.segment("file") {
        "style.css" => Ok(respond("text/css; charset=utf-8", include_str!("../../viewer/style.css"))),
        "icon.svg" => Ok(respond("image/svg+xml", include_str!("../../viewer/icon.svg"))),
        name => match SCRIPTS.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => Ok(respond("text/javascript; charset=utf-8", text)),
            None => Err(Problem::new(Code::NoSuchRoute, format!("the viewer has no file {}", excerpt(name)))),
        },
    }
}

fn respond(media_type: &'static str, text: &'static str) -> Response {
    let headers = [
        (CONTENT_TYPE, media_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        // The scripts must match the private routes, also after an upgrade.
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, text).into_response()
}
