//! `POST /repro`: one query and the blocks that it needs, as a file.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::api::call::{Call, Route};
use crate::error::Problem;
use crate::repro::{PathRequest, capture};
use crate::scheduler::CancelOnDrop;
use crate::wire::options::OptionsBody;
use crate::wire::position::{Position, Targets};

const GZIP: &str = "application/gzip";

pub fn routes() -> Vec<Route> {
    let summary = "A file with one trip and the blocks that it needs, which `voxnav find` replays";
    vec![Route::post("repro", "repro", summary).takes::<ReproBody>().raw(GZIP, repro)]
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Repro)]
struct ReproBody {
    from: Position,
    to: Targets,
    /// Makes any standing place within this distance of `to` a success.
    #[schema(minimum = 0)]
    within: Option<f64>,
    /// Beside `within`: the path ends only where the body's eyes see `to`, or the block that holds it.
    #[serde(rename = "inSight")]
    in_sight: Option<bool>,
    #[serde(default)]
    options: OptionsBody,
    /// The least number of blocks to keep beside and below the path; 16 if absent.
    #[schema(minimum = 1, maximum = 256)]
    margin: Option<u32>,
}

async fn repro(mut call: Call) -> Result<Response, Problem> {
    let ReproBody { from, to, within, in_sight, options, margin } = call.read().await?;
    let app = call.app;
    let hosted = call.world().await?;
    let cancel = CancelOnDrop::default();
    let limits = cancel.limits(call.deadline());
    let cut = move || {
        let query = PathRequest { from, to, within, in_sight, options };
        let repro = hosted
            .read(|now| capture(&app.navigator, &app.limits, &now.world, query.clone(), margin, &limits));
        hosted.log_file_warnings();
        repro??.to_bytes().map_err(Problem::internal)
    };
    let bytes = app.scheduler.searches.admit()?.run(Some(call.deadline()), cut).await?;
    Ok(([(CONTENT_TYPE, GZIP), (CONTENT_DISPOSITION, "attachment; filename=\"trip.repro\"")], bytes)
        .into_response())
}
