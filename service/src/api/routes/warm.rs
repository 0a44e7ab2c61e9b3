//! Building tiles ahead of the queries that need them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::query::run::{Answered, Context};
use crate::error::Problem;
use crate::http::call::{Call, Reply};
use crate::http::route::Route;
use crate::scheduler::CancelOnDrop;
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;

pub fn routes() -> Vec<Route> {
    vec![Route::post("warm", "warm", "Build the tiles under a box now, in parallel").waits().with_body(warm)]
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
    let (app, hosted) = (call.app, call.world().await?);
    let options = body.options.resolve(&app.bounds)?;
    let (cancel, deadline) = (CancelOnDrop::default(), call.received + app.bounds.warm_timeout);
    let limits = cancel.limits(deadline);
    let build = move || {
        let snapshot = hosted.now();
        let warmed = Context::new(app, &hosted, &snapshot, limits).ask(&options, |finder| {
            finder.warm(body.min.0, body.max.0, &|_, _| {})?;
            Ok(Warmed {})
        });
        hosted.log_file_warnings();
        Ok(warmed?)
    };
    call.reply(&app.work.warming.admit()?.run(Some(deadline), || app.work.warm_pool.install(build)).await?)
}
