//! A tick's `agents`, which puts and deletes agents. Each entry is read by itself, so that a bad one costs no other.

use navmesh_agents::{AgentSpec, Crowd};
use navmesh_query::Options;
use serde::Serialize;
use utoipa::ToSchema;

use super::spec::AgentBody;
use crate::api::routes::parts::{OrFalse, or_false};
use crate::config::ServerLimits;
use crate::error::{Code, Problem};
use crate::wire::document::Value;
use crate::wire::position::Position;
use crate::wire::schema::schema;
use crate::worlds::crowd::CrowdGuard;

pub type AgentChange = OrFalse<AgentBody>;

schema!(AgentChange, or_false::<AgentBody>());

/// An entry that puts an agent, or its error.
struct Put {
    id: String,
    agent: Result<(Position, AgentSpec), Problem>,
}

#[derive(Default)]
pub struct Roster {
    deleted: Vec<String>,
    puts: Vec<Put>,
}

/// Why an entry of `agents` was refused.
#[derive(Serialize, ToSchema)]
pub struct AgentRefusal {
    id: String,
    code: Code,
    detail: String,
}

impl Roster {
    pub fn read(agents: Value, limits: &ServerLimits) -> Result<Self, Problem> {
        let entries = agents.entries().ok_or_else(|| agents.wrong_type("an object").in_field("agents"))?;
        // Enough to replace every agent of a full world.
        let limit = (2 * limits.max_agents).max(limits.max_batch);
        Problem::check_limit("entries in agents", entries.iter().count() / 2, limit, "max-agents")?;
        let mut roster = Self::default();
        let mut entries = entries.iter();
        while let Some((key, body)) = entries.next().zip(entries.next()) {
            let id: String = key.read(&[]).map_err(|error| error.in_field("agents"))?;
            let agent = match body.read::<AgentChange>(&[]) {
                Ok(OrFalse(None)) => {
                    roster.deleted.push(id);
                    continue;
                }
                Ok(OrFalse(Some(body))) => body.resolve(limits),
                Err(error) => Err(error.in_field(&id).in_field("agents").into()),
            };
            roster.puts.push(Put { id, agent });
        }
        Ok(roster)
    }

    /// The most agents that a crowd can have afterwards, if there were no limit.
    pub fn most_agents(&self, crowd: &Crowd) -> usize {
        crowd.count()
            + self.puts.iter().filter(|put| put.agent.is_ok() && crowd.get(&put.id).is_none()).count()
    }

    /// Those of the agents that it puts.
    pub fn options(&self) -> impl Iterator<Item = &Options> {
        self.puts.iter().filter_map(|put| put.agent.as_ref().ok()).map(|(_, spec)| &spec.options)
    }

    /// Deletes first, so that a full world has room for the puts. Ids that name no agent are added to `unknown`.
    pub fn apply(self, crowd: &mut CrowdGuard, unknown: &mut Vec<String>) -> Vec<AgentRefusal> {
        unknown.extend(self.deleted.into_iter().filter(|id| !crowd.delete(id)));
        let put = |Put { id, agent }| {
            let outcome =
                agent.and_then(|(position, spec)| Ok(crowd.put(&id, position.0, spec).map(drop)?));
            outcome.err().map(|Problem { code, detail, .. }| AgentRefusal { id, code, detail })
        };
        self.puts.into_iter().filter_map(put).collect()
    }
}
