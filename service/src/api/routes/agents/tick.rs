//! `POST /tick`, which a game calls once a tick. It takes positions and commands, and answers with every
//! agent and its events.

use std::collections::BTreeMap;
use std::sync::Arc;

use navmesh_agents::{AgentEvent, Crowd, Tick};
use navmesh_query::Limits;
use serde::{Deserialize, Serialize};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::Agent;
use super::commands::CommandBody;
use crate::api::call::Call;
use crate::app::App;
use crate::config::ServerLimits;
use crate::error::{Code, Problem};
use crate::http::call::Reply;
use crate::storage::ids::Epoch;
use crate::wire::FromValue;
use crate::wire::document::Value;
use crate::wire::position::Position;
use crate::worlds::hosted::HostedWorld;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TickBody {
    /// How many ticks of 50 ms pass; 1 if absent. With 0, commands are taken and nothing moves.
    #[schema(minimum = 0, maximum = 1200)]
    ticks: Option<u32>,
    /// Where the game has the agents that it moves itself, by id. The server moves all others.
    #[serde(default)]
    positions: BTreeMap<String, Position>,
    #[serde(default)]
    #[schema(value_type = Vec<CommandBody>)]
    #[expect(dead_code, reason = "it documents the field")]
    commands: serde::de::IgnoredAny,
}

/// A tick whose commands are each kept with their own error, if they have one.
pub struct TickRequest {
    ticks: u32,
    positions: BTreeMap<String, Position>,
    commands: Vec<Result<CommandBody, Problem>>,
}

impl FromValue for TickRequest {
    fn from_value(value: Value<'_>, limits: &ServerLimits) -> Result<Self, Problem> {
        let TickBody { ticks, positions, .. } = value.read(&[])?;
        let commands = value.field("commands").unwrap_or(Value::Null);
        let commands = commands.items().ok_or_else(|| commands.wrong_type("a list").in_field("commands"))?;
        let limit = limits.max_agents.max(limits.max_batch);
        Problem::check_limit("commands", commands.iter().count(), limit, "max-agents")?;
        Problem::check_limit("positions", positions.len(), limit, "max-agents")?;
        let read = |(index, command)| {
            Ok(CommandBody::read(command).map_err(|error| error.in_item(index).in_field("commands"))?)
        };
        Ok(Self {
            ticks: ticks.unwrap_or(1),
            positions,
            commands: commands.iter().enumerate().map(read).collect(),
        })
    }
}

impl PartialSchema for TickRequest {
    fn schema() -> RefOr<Schema> {
        TickBody::schema()
    }
}

impl ToSchema for TickRequest {
    fn schemas(all: &mut Vec<(String, RefOr<Schema>)>) {
        TickBody::schemas(all);
    }
}

#[derive(Serialize, ToSchema)]
pub struct TickAnswer {
    /// For each command, whether it was taken.
    accepted: Vec<bool>,
    /// Why each of the others was not.
    errors: Vec<Refusal>,
    agents: Vec<Agent>,
    events: Vec<AgentEventBody>,
    /// The ids in `positions` that name no agent, as after a restart.
    unknown: Vec<String>,
    /// How many agents still wait for a path search.
    waiting: usize,
    revision: u64,
    epoch: Epoch,
}

#[derive(Serialize, ToSchema)]
struct Refusal {
    /// The command's place in `commands`, from 0.
    index: usize,
    code: Code,
    detail: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = AgentEvent)]
struct AgentEventBody {
    /// `arrived`, `replanned`, `stopped`, `stuck`, `link`, `door` or `fell`. A later release may add types.
    r#type: &'static str,
    agent: String,
    /// A link's far end, a door's block, or else where the agent was.
    position: Position,
    /// A link's label.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
}

impl From<AgentEvent> for AgentEventBody {
    fn from(event: AgentEvent) -> Self {
        Self {
            r#type: event.kind.name(),
            agent: event.agent.to_string(),
            position: Position(event.position),
            label: event.label.map(|label| label.to_string()),
        }
    }
}

pub async fn tick(call: Call, request: TickRequest) -> Result<Reply<TickAnswer>, Problem> {
    let app = call.app;
    let hosted = call.world().await?;
    let deadline = call.deadline();
    let permit = app.scheduler.searches.admit()?;
    let mut crowd = hosted.runtime.crowd.lock(deadline).await?;
    app.http.answers.check_any_room()?;
    // A closed connection cancels nothing: a tick that has begun is the same whether or not anybody hears of it.
    let mut limits = Limits::default();
    limits.deadline = Some(deadline);
    let run = move || {
        let answer = request.run(app, &hosted, &mut crowd, limits);
        drop(crowd);
        hosted.log_file_warnings();
        call.reply(&answer?).map(Reply::must_be_sent)
    };
    permit.run(Some(deadline), run).await
}

impl TickRequest {
    fn run(
        self,
        app: &App,
        hosted: &Arc<HostedWorld>,
        crowd: &mut Crowd,
        limits: Limits,
    ) -> Result<TickAnswer, Problem> {
        let snapshot = hosted.consistent_snapshot()?;
        let watched = &hosted.runtime.watched;
        let mut tick = Tick::default();
        tick.ticks = self.ticks;
        tick.limits = limits;
        tick.paths = Some(&watched.paths);
        tick.positions = self.positions.into_iter().map(|(id, position)| (id, position.0)).collect();
        let submit = |command: Result<CommandBody, Problem>| {
            command?.resolve(crowd, watched, &app.limits).map(|command| tick.commands.push(command))
        };
        let mut outcomes: Vec<_> = self.commands.into_iter().map(submit).collect();

        let report = crowd.tick(&app.navigator, &snapshot.world, tick)?;
        for (outcome, verdict) in outcomes.iter_mut().filter(|outcome| outcome.is_ok()).zip(report.accepted) {
            *outcome = verdict.map_err(Problem::from);
        }
        let refusal = |(index, outcome): (usize, Result<(), Problem>)| {
            outcome.err().map(|Problem { code, detail, .. }| Refusal { index, code, detail })
        };
        Ok(TickAnswer {
            accepted: outcomes.iter().map(Result::is_ok).collect(),
            errors: outcomes.into_iter().enumerate().filter_map(refusal).collect(),
            agents: crowd.agents().map(Agent::from).collect(),
            events: report.events.into_iter().map(AgentEventBody::from).collect(),
            unknown: report.unknown,
            waiting: report.waiting,
            revision: snapshot.world.revision(),
            epoch: snapshot.epoch,
        })
    }
}
