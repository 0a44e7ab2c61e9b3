//! A world's crowd of agents, behind an async lock, so that one request uses it at a time.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use navmesh_agents::{Crowd, CrowdLimits};
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::config::ServerLimits;
use crate::error::{Code, Problem};
use crate::wire::commands::CommandBody;

struct Agents {
    crowd: Crowd,
    /// The last command that each agent took, as it was given.
    commands: HashMap<String, CommandBody>,
}

pub struct SharedCrowd {
    agents: Arc<Mutex<Agents>>,
    /// Apart from the crowd, so that metrics need not wait for a tick.
    count: Arc<AtomicUsize>,
}

/// The locked crowd. It updates the count when it is dropped.
pub struct CrowdGuard {
    agents: OwnedMutexGuard<Agents>,
    count: Arc<AtomicUsize>,
}

impl SharedCrowd {
    pub(super) fn new(server_limits: &ServerLimits) -> Self {
        let mut limits = CrowdLimits::default();
        limits.agents = server_limits.max_agents;
        limits.search_steps = server_limits.search_budget;
        let agents = Agents { crowd: Crowd::new(limits), commands: HashMap::new() };
        Self { agents: Arc::new(Mutex::new(agents)), count: Arc::default() }
    }

    pub fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    /// Waits for the calls that came earlier, without holding a thread.
    pub async fn lock(&self, deadline: Instant) -> Result<CrowdGuard, Problem> {
        match tokio::time::timeout_at(deadline.into(), self.agents.clone().lock_owned()).await {
            Ok(agents) => Ok(CrowdGuard { agents, count: self.count.clone() }),
            Err(_) => {
                Err(Problem::new(Code::Busy, "time ran out while earlier ticks of this world were running"))
            }
        }
    }
}

impl CrowdGuard {
    /// Keeps a command that its agent has taken.
    pub fn keep_command(&mut self, command: CommandBody) {
        self.agents.commands.insert(command.agent().to_owned(), command);
    }

    /// The command that an agent is carrying out.
    pub fn command(&self, id: &str) -> Option<&CommandBody> {
        self.order(id).and_then(|_| self.agents.commands.get(id))
    }

    /// Removes an agent with its command, and says whether there was one.
    pub fn delete(&mut self, id: &str) -> bool {
        self.agents.commands.remove(id);
        self.agents.crowd.remove(id)
    }
}

impl Deref for CrowdGuard {
    type Target = Crowd;

    fn deref(&self) -> &Crowd {
        &self.agents.crowd
    }
}

impl DerefMut for CrowdGuard {
    fn deref_mut(&mut self) -> &mut Crowd {
        &mut self.agents.crowd
    }
}

impl Drop for CrowdGuard {
    fn drop(&mut self) {
        self.count.store(self.agents.crowd.count(), Ordering::Relaxed);
    }
}
