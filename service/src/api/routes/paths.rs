//! The routes of kept paths: paths that the server remembers, and watches for edits that block them.

use navmesh_agents::{KeptPath, PathId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::call::{Call, Route};
use crate::api::freshness::WithFreshness;
use crate::api::query::Query;
use crate::api::query::occlusion::{Occlusion, blocked_index};
use crate::api::query::paths::Computed;
use crate::error::Problem;
use crate::http::call::Reply;
use crate::storage::ids::Epoch;
use crate::wire::options::OptionsBody;
use crate::wire::waypoints::WaypointBody;
use crate::worlds::hosted::HostedWorld;

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("paths", "createPath", "Keep a path, to be computed and watched")
            .creates()
            .with_body(create),
        Route::get("paths/{id}", "getPath", "A kept path, and its first blocked waypoint").to(get),
        Route::delete("paths/{id}", "deletePath", "Forget a kept path, and give it as it was").to(delete),
        Route::post("paths/{id}/compute", "computePath", "Compute a kept path, and start its watch over")
            .with_body(|call, WithFreshness(trip, freshness)| {
                Query::ComputeKept(call.segment("id").into(), trip).serve::<Computed>(call, freshness)
            }),
        Route::post("paths/{id}/checkOcclusion", "checkPath", "The first blocked waypoint of a kept path")
            .with_body(|call, WithFreshness(check, freshness)| {
                Query::CheckKept(call.segment("id").into(), check).serve::<Occlusion>(call, freshness)
            }),
        Route::post("paths/{id}/progress", "progress", "Watch only the stretches from a waypoint on")
            .with_body(progress),
    ]
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPath {
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Progress {
    /// The last waypoint that the body has reached.
    index: u32,
}

#[derive(Serialize, ToSchema)]
struct PathState {
    /// Opaque, and never used again.
    id: String,
    /// `notComputed`, or the status of the last `compute`.
    status: &'static str,
    /// The first blocked waypoint after `progress`, or -1.
    blocked: i64,
    /// The waypoint from which the path is watched.
    progress: usize,
    revision: u64,
    epoch: Epoch,
}

#[derive(Serialize, ToSchema)]
#[schema(as = KeptPath)]
struct WholePath {
    #[serde(flatten)]
    state: PathState,
    waypoints: Vec<WaypointBody>,
}

impl PathState {
    /// Waits for the check that earlier writes call for, so that `blocked` is true of `revision`.
    async fn checked(call: &Call, hosted: &HostedWorld, id: PathId) -> Result<(Self, KeptPath), Problem> {
        let watched = &hosted.runtime.watched;
        let snapshot = hosted.snapshot();
        watched.wait_until(call.deadline(), |paths| paths.is_current(id)).await;
        let path = watched.paths.get(id)?;
        let state = Self {
            id: watched.name(id),
            status: path.status.map_or("notComputed", |status| status.name()),
            blocked: blocked_index(path.blocked),
            progress: path.progress,
            revision: snapshot.world.revision(),
            epoch: snapshot.epoch,
        };
        Ok((state, path))
    }
}

impl WholePath {
    async fn checked(call: &Call, hosted: &HostedWorld, id: PathId) -> Result<Self, Problem> {
        let (state, path) = PathState::checked(call, hosted, id).await?;
        Ok(Self { state, waypoints: path.waypoints.iter().cloned().map(Into::into).collect() })
    }
}

async fn create(call: Call, body: NewPath) -> Result<Reply<PathState>, Problem> {
    let hosted = call.world().await?;
    let options = body.options.resolve(&call.app.limits)?;
    options.validate()?;
    let id = hosted.runtime.watched.create(options)?;
    call.reply(&PathState::checked(&call, &hosted, id).await?.0)
}

async fn get(call: Call) -> Result<Reply<WholePath>, Problem> {
    let hosted = call.world().await?;
    let id = hosted.runtime.watched.find(call.segment("id"))?;
    call.reply(&WholePath::checked(&call, &hosted, id).await?)
}

async fn delete(call: Call) -> Result<Reply<WholePath>, Problem> {
    let hosted = call.world().await?;
    let id = hosted.runtime.watched.find(call.segment("id"))?;
    let path = WholePath::checked(&call, &hosted, id).await?;
    hosted.runtime.watched.paths.remove(id)?;
    call.reply(&path)
}

async fn progress(call: Call, body: Progress) -> Result<Reply<PathState>, Problem> {
    let hosted = call.world().await?;
    let watched = &hosted.runtime.watched;
    let id = watched.find(call.segment("id"))?;
    watched.paths.progress(id, body.index as usize)?;
    watched.wake_if_needed();
    call.reply(&PathState::checked(&call, &hosted, id).await?.0)
}
