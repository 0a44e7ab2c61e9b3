//! The routes of agents: those on one agent are here, and `POST /tick` is in `tick`.

mod commands;
mod roster;
mod spec;
mod tick;

use navmesh_agents::{AgentState, Crowd};
use serde::Serialize;
use utoipa::ToSchema;

use self::spec::AgentBody;
use crate::api::call::{Call, Route};
use crate::api::query::warnings;
use crate::error::{Code, Problem, excerpt};
use crate::http::call::Reply;
use crate::wire::commands::CommandBody;
use crate::wire::position::Position;
use crate::wire::waypoints::WaypointBody;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("agents", "listAgents", "Every agent, as the last tick left it").to(list),
        Route::put("agents/{id}", "putAgent", "Add an agent, or give one a new place and body")
            .with_body(put),
        Route::get("agents/{id}", "getAgent", "An agent, with its order and its waypoints").to(get),
        Route::delete("agents/{id}", "deleteAgent", "Remove an agent, and give it as it was").to(delete),
        Route::post("tick", "tick", "Take writes, agents, positions and commands, and move every agent")
            .with_body(tick::tick),
    ]
}

#[derive(Serialize, ToSchema)]
struct Agent {
    id: String,
    /// The centre of its underside.
    position: Position,
    /// In blocks a second: how it moved, or how the game should move it if its position was reported.
    #[schema(value_type = Vec<f64>, min_items = 3, max_items = 3)]
    velocity: [f64; 3],
    /// In degrees: 0 faces +z, and 90 faces -x.
    yaw: f64,
    /// Whether it leaves the ground in this tick.
    jump: bool,
    /// Whether it is on its way, or waiting for a path.
    walking: bool,
    /// `hold`, `walk` or `sprint`.
    gait: &'static str,
    /// `ground`, `takingOff`, `flying`, `gliding`, `hovering` or `swimming`.
    phase: &'static str,
    /// In the answer to a `PUT`: one for each key of `costs` that names no known block or label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    warnings: Vec<String>,
}

impl From<AgentState<'_>> for Agent {
    fn from(state: AgentState) -> Self {
        let AgentState { velocity, yaw, jump, walking, .. } = state;
        let id = state.id.into();
        let position = Position(state.position);
        Self {
            id,
            position,
            velocity,
            yaw,
            jump,
            walking,
            gait: state.gait.name(),
            phase: state.phase.name(),
            warnings: Vec::new(),
        }
    }
}

/// An agent, and where it is going.
#[derive(Serialize, ToSchema)]
struct AgentDetail {
    #[serde(flatten)]
    agent: Agent,
    /// The command that it is carrying out, as it was given; `null` once that is over.
    #[schema(required, value_type = Option<CommandBody>)]
    order: Option<serde_json::Value>,
    /// Those that it has yet to reach.
    waypoints: Vec<WaypointBody>,
}

#[derive(Serialize, ToSchema)]
struct AgentList {
    agents: Vec<Agent>,
}

fn find(crowd: &Crowd, id: &str) -> Result<Agent, Problem> {
    crowd.get(id).map(Agent::from).ok_or_else(|| {
        Problem::new(Code::NoSuchAgent, format!("there is no agent {}; none outlives a restart", excerpt(id)))
    })
}

async fn list(call: Call) -> Result<Reply<AgentList>, Problem> {
    let crowd = call.world().await?.runtime.crowd.lock(call.deadline()).await?;
    let permit = call.app.scheduler.bulk.admit()?;
    permit
        .run(None, move || call.reply(&AgentList { agents: crowd.agents().map(Agent::from).collect() }))
        .await
}

async fn put(call: Call, body: AgentBody) -> Result<Reply<Agent>, Problem> {
    let hosted = call.world().await?;
    let (position, spec) = body.resolve(&call.app.limits)?;
    let mut crowd = hosted.runtime.crowd.lock(call.deadline()).await?;
    let warnings = warnings::of_costs(&spec.options, &hosted.snapshot().world);
    call.reply(&Agent { warnings, ..crowd.put(call.segment("id"), position.0, spec)?.into() })
}

async fn get(call: Call) -> Result<Reply<AgentDetail>, Problem> {
    let crowd = call.world().await?.runtime.crowd.lock(call.deadline()).await?;
    let id = call.segment("id");
    call.reply(&AgentDetail {
        agent: find(&crowd, id)?,
        order: crowd.command(id).map(CommandBody::as_given).transpose().map_err(Problem::internal)?,
        waypoints: crowd.waypoints(id).cloned().map(Into::into).collect(),
    })
}

async fn delete(call: Call) -> Result<Reply<Agent>, Problem> {
    let mut crowd = call.world().await?.runtime.crowd.lock(call.deadline()).await?;
    let agent = find(&crowd, call.segment("id"))?;
    crowd.delete(&agent.id);
    call.reply(&agent)
}
