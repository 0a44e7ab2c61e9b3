//! `POST /tick`, which a game calls once a tick. It makes its writes, puts and deletes agents, takes positions
//! and commands, and answers with the agents and their events.

use std::collections::BTreeMap;
use std::sync::Arc;

use navmesh_agents::{AgentEvent, Tick};
use navmesh_world::{Applied, Write};
use serde::{Deserialize, Serialize};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::roster::{AgentChange, AgentRefusal, Roster};
use super::{Agent, commands};
use crate::api::call::Call;
use crate::api::query::warnings::of_all_costs;
use crate::api::routes::edits::{self, Edit};
use crate::api::routes::parts::{LinkChange, PartChange, add_changes};
use crate::app::App;
use crate::config::ServerLimits;
use crate::error::{Code, Problem};
use crate::http::call::Reply;
use crate::storage::ids::Epoch;
use crate::wire::FromValue;
use crate::wire::commands::CommandBody;
use crate::wire::document::Value;
use crate::wire::position::Position;
use crate::worlds::crowd::CrowdGuard;
use crate::worlds::hosted::HostedWorld;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct TickBody {
    /// Written first, with `parts` and `links`, as one revision. If that is refused, nothing else happens.
    #[serde(default)]
    edits: Vec<Edit>,
    #[serde(default)]
    parts: BTreeMap<String, PartChange>,
    #[serde(default)]
    links: BTreeMap<String, LinkChange>,
    /// Agents to put or delete before the commands, by id.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, AgentChange>)]
    #[expect(dead_code, reason = "it documents the field")]
    agents: serde::de::IgnoredAny,
    /// Leaves out the agents that read the same as after the call before.
    #[serde(default)]
    changed_only: bool,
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

pub struct TickRequest {
    write: Write,
    moves: Moves,
}

/// All of a tick but its writes. Each command is kept with its own error, if it has one.
struct Moves {
    roster: Roster,
    /// The ticks and the positions.
    tick: Tick<'static>,
    commands: Vec<Result<CommandBody, Problem>>,
    changed_only: bool,
}

impl FromValue for TickRequest {
    fn from_value(value: Value<'_>, limits: &ServerLimits) -> Result<Self, Problem> {
        let TickBody { edits, parts, links, changed_only, ticks, positions, .. } = value.read(&[])?;
        let commands = value.field("commands").unwrap_or(Value::Null);
        let commands = commands.items().ok_or_else(|| commands.wrong_type("a list").in_field("commands"))?;
        let limit = limits.max_agents.max(limits.max_batch);
        Problem::check_limit("commands", commands.iter().count(), limit, "max-agents")?;
        Problem::check_limit("positions", positions.len(), limit, "max-agents")?;
        let read = |(index, command)| {
            Ok(CommandBody::read(command).map_err(|error| error.in_item(index).in_field("commands"))?)
        };
        let mut tick = Tick::default();
        tick.ticks = ticks.unwrap_or(1);
        tick.positions = positions.into_iter().map(|(id, position)| (id, position.0)).collect();
        let moves = Moves {
            roster: Roster::read(value.field("agents").unwrap_or(Value::Null), limits)?,
            tick,
            commands: commands.iter().enumerate().map(read).collect(),
            changed_only,
        };
        Ok(Self { write: add_changes(edits::to_write(edits, limits)?, parts, links, limits)?, moves })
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
#[serde(rename_all = "camelCase")]
pub struct TickAnswer {
    /// For each command, whether it was taken.
    accepted: Vec<bool>,
    /// Why each of the others was not.
    errors: Vec<Refusal>,
    /// The entries of the request's `agents` that were refused.
    agent_errors: Vec<AgentRefusal>,
    /// Every agent, or with `changedOnly` those that have changed.
    agents: Vec<Agent>,
    events: Vec<AgentEventBody>,
    /// The deleted and reported ids that name no agent, as after a restart.
    unknown: Vec<String>,
    /// How many path searches have been put off.
    waiting: usize,
    revision: u64,
    epoch: Epoch,
    /// The edits that lay, wholly or partly, in unsent chunks and were skipped there.
    skipped: u64,
    /// Unknown blocks and properties, and the keys of `costs` that name nothing.
    warnings: Vec<String>,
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
    /// `arrived`, `replanned`, `stopped`, `stuck`, `link`, `door`, `fell`, `reached` or `unreachable`. A later release may add types.
    r#type: &'static str,
    agent: String,
    /// A link's far end, a door's block, or else where the agent was.
    position: Position,
    /// A link's label.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// On `arrived`, for a `walkTo` with a list or `within`: the index of the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<usize>,
}

impl From<AgentEvent> for AgentEventBody {
    fn from(event: AgentEvent) -> Self {
        Self {
            r#type: event.kind.name(),
            agent: event.agent.to_string(),
            position: Position(event.position),
            label: event.label.map(|label| label.to_string()),
            target: event.target,
        }
    }
}

pub async fn tick(call: Call, request: TickRequest) -> Result<Reply<TickAnswer>, Problem> {
    let TickRequest { write, mut moves } = request;
    let app = call.app;
    let hosted = call.world().await?;
    let deadline = call.deadline();
    // All that can refuse the call comes before its writes.
    let permit = app.scheduler.searches.admit()?;
    let mut crowd = hosted.runtime.crowd.lock(deadline).await?;
    app.http.answers.check_any_room()?;
    moves.tick.validate(moves.roster.most_agents(&crowd).min(app.limits.max_agents))?;
    let applied = if write.is_empty() { None } else { Some(call.write(&hosted, write).await?.applied) };
    let latest_start = applied.is_none().then_some(deadline);
    // A closed connection cancels nothing: a tick that has begun is the same whether or not anybody hears of it.
    moves.tick.limits.deadline = Some(deadline);
    let run = move || {
        let answer = moves.run(app, &hosted, &mut crowd, applied);
        drop(crowd);
        hosted.log_file_warnings();
        call.reply(&answer?).map(Reply::must_be_sent)
    };
    permit.run(latest_start, run).await
}

impl Moves {
    fn run(
        self,
        app: &App,
        hosted: &Arc<HostedWorld>,
        crowd: &mut CrowdGuard,
        applied: Option<Applied>,
    ) -> Result<TickAnswer, Problem> {
        let snapshot = hosted.consistent_snapshot()?;
        let watched = &hosted.runtime.watched;
        let mut unknown = Vec::new();
        let mut warnings = of_all_costs(self.roster.options(), &snapshot.world);
        let agent_errors = self.roster.apply(crowd, &mut unknown);
        let mut tick = self.tick;
        tick.paths = Some(&watched.paths);
        let submit = |body: Result<CommandBody, Problem>| {
            let body = body?;
            tick.commands.push(commands::resolve(&body, crowd, watched, &app.limits)?);
            Ok(body)
        };
        let mut outcomes: Vec<Result<_, Problem>> = self.commands.into_iter().map(submit).collect();
        let options = tick.commands.iter().filter_map(|command| command.options.as_ref());
        let of_commands = of_all_costs(options, &snapshot.world);
        warnings.retain(|warning| !of_commands.contains(warning));
        warnings.extend(of_commands);

        let report = crowd.tick(&app.navigator, &snapshot.world, tick)?;
        for (outcome, verdict) in outcomes.iter_mut().filter(|outcome| outcome.is_ok()).zip(report.accepted) {
            if let Err(error) = verdict {
                *outcome = Err(error.into());
            }
        }
        let accepted = outcomes.iter().map(Result::is_ok).collect();
        let mut errors = Vec::new();
        for (index, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Ok(body) => crowd.keep_command(body),
                Err(Problem { code, detail, .. }) => errors.push(Refusal { index, code, detail }),
            }
        }
        unknown.extend(report.unknown);
        let (skipped, of_write) =
            applied.map(|applied| (applied.skipped, applied.warnings)).unwrap_or_default();
        warnings.extend(of_write);
        Ok(TickAnswer {
            accepted,
            errors,
            agent_errors,
            agents: match self.changed_only {
                true => crowd.changed().map(Agent::from).collect(),
                false => crowd.agents().map(Agent::from).collect(),
            },
            events: report.events.into_iter().map(AgentEventBody::from).collect(),
            unknown,
            waiting: report.waiting,
            revision: snapshot.world.revision(),
            epoch: snapshot.epoch,
            skipped,
            warnings,
        })
    }
}
