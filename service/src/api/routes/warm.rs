//! `POST /warm`: builds tiles ahead of the queries that need them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::call::{Call, Route};
use crate::api::query::run::{Answered, RunContext};
use crate::error::Problem;
use crate::http::call::Reply;
use crate::scheduler::CancelOnDrop;
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("warm", "warm", "Build the tiles under a box now, in parallel")
            .may_wait()
            .with_body(warm),
    ]
}

/// Tiles have no height limit, so y does not matter.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Warm {
    min: Position,
    max: Position,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Serialize, ToSchema)]
struct Warmed {}

async fn warm(call: Call, body: Warm) -> Result<Reply<Answered<Warmed>>, Problem> {
    let app = call.app;
    let hosted = call.world().await?;
    let options = body.options.resolve(&app.limits)?;
    let cancel = CancelOnDrop::default();
    let deadline = call.received + app.limits.warm_timeout;
    let limits = cancel.limits(deadline);
    let build = move || {
        let snapshot = hosted.snapshot();
        let warmed = RunContext::new(app, &hosted, &snapshot, limits).with_pathfinder(&options, |finder| {
            finder.warm(body.min.0, body.max.0, &|_, _| {})?;
            Ok(Warmed {})
        });
        hosted.log_file_warnings();
        Ok(warmed?)
    };
    call.reply(
        &app.scheduler
            .warming
            .admit()?
            .run(Some(deadline), || app.scheduler.warm_pool.install(build))
            .await?,
    )
}
