//! The viewer's route for agents: where they are and how large, and what the demo's are doing.

use axum::response::Response;
use navmesh_agents::AgentState;
use serde::Serialize;

use crate::api::call::Call;
use crate::error::Problem;

#[derive(Serialize)]
struct Agents<'a> {
    agents: Vec<Agent<'a>>,
    /// The demo's time of day.
    minute: Option<u64>,
}

#[derive(Serialize)]
struct Agent<'a> {
    id: &'a str,
    position: [f64; 3],
    yaw: f64,
    radius: f64,
    height: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<String>,
}

pub async fn agents(call: Call) -> Result<Response, Problem> {
    let app = call.app;
    let hosted = call.world().await?;
    let crowd = hosted.runtime.crowd.lock(call.deadline()).await?;
    let list = move || {
        let village = app.demo.as_ref().and_then(|game| game.village_in(&hosted));
        let agents = crowd.agents().filter_map(|AgentState { id, position, yaw, .. }| {
            let body = &crowd.spec(id)?.options;
            let activity = village.as_ref().and_then(|village| village.activity(id));
            Some(Agent { id, position, yaw, radius: body.radius, height: body.height, activity })
        });
        super::json(&Agents { agents: agents.collect(), minute: village.map(|village| village.minute()) })
    };
    app.scheduler.bulk.admit()?.run(None, list).await
}
