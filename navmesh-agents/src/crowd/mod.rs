//! The crowd: agents that walk, follow and make way for each other, a tick at a time. It is the counterpart of
//! DetourCrowd.
//!
//! This file keeps the agents, and [`tick`] moves them.

mod agent;
mod avoidance;
mod cluster;
mod commands;
mod context;
mod controller;
mod cost_class;
mod gait;
mod horde;
mod neighbours;
mod order;
mod path_cursor;
mod planning;
mod profile;
mod report;
mod right_of_way;
mod snapshot;
mod spatial_hash;
mod spec;
mod tick;

use std::collections::VecDeque;
use std::sync::Arc;

use navmesh_query::{QueryError, Waypoint};
use rustc_hash::FxHashMap;

use agent::Agent;
use horde::Hordes;
pub use order::{Command, Destination, Order, Threat, Tick};
use profile::{HazardPolicy, Profile};
pub use report::{AgentEvent, AgentEventKind, AgentState, CrowdError, Gait, Phase, TickReport};
use snapshot::{AgentSnapshot, Gathering};
use spatial_hash::SpatialHash;
pub use spec::{AgentSpec, Movement, Steering};
use spec::{LONGEST_NAME, in_range, in_world};

/// The sides, in blocks, of the cells of the spatial hashes for neighbours and for groups.
const NEIGHBOUR_CELL: f64 = 2.0;
const GROUP_CELL: f64 = 16.0;
/// Agents whose spec equals one of the last so many share it.
const SHARED_PROFILES: usize = 32;

/// Bounds on a [`Crowd`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrowdLimits {
    /// How many agents it holds.
    pub agents: usize,
    /// Once a tick's path searches have taken this many steps, the rest wait for the next tick.
    pub search_steps: usize,
}

impl Default for CrowdLimits {
    fn default() -> Self {
        Self { agents: 32_768, search_steps: 40_000 }
    }
}

/// The agents of one world. The same calls give the same answers, on any number of threads.
///
/// ```
/// use navmesh_agents::{AgentEventKind, AgentSpec, Command, Crowd, CrowdLimits, Order, Tick};
/// use navmesh_query::Navigator;
/// use navmesh_world::{MissingChunks, World, Write};
///
/// let (world, _) = World::new(MissingChunks::Air).apply(&Write::new().fill([0, 0, 0], [15, 0, 15], "stone"))?;
/// let (navigator, mut crowd) = (Navigator::new(64 << 20), Crowd::new(CrowdLimits::default()));
/// crowd.put("baker", [2.5, 1.0, 2.5], AgentSpec::default())?;
///
/// let mut tick = Tick::default();
/// tick.commands.push(Command::new("baker", Order::WalkTo([12.5, 1.0, 2.5])));
/// tick.ticks = 100;
/// let report = crowd.tick(&navigator, &world, tick)?;
/// assert_eq!(report.events[0].kind, AgentEventKind::Arrived);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Crowd {
    limits: CrowdLimits,
    agents: Vec<Agent>,
    /// Each agent's slot: its index in `agents` and in `snapshots`.
    slots: FxHashMap<Arc<str>, usize>,
    /// The profiles that were made last, newest first.
    profiles: VecDeque<Arc<Profile>>,
    /// The agents that wait for a search, longest first.
    queue: VecDeque<Arc<str>>,
    /// Whether it lists some that have been removed. The next call drops them all at once.
    has_lost_queued: bool,
    hordes: Hordes,
    /// The number of the next tick.
    now: u64,
    /// The lineage and revision of the world of the last call.
    seen: Option<(u64, u64)>,
    /// What the agents see of each other in this tick, and what they will in the next.
    snapshots: Vec<AgentSnapshot>,
    next_snapshots: Vec<AgentSnapshot>,
    /// For each agent, whether its snapshot may be out of date even if the world has not changed. The others are not
    /// touched between two moves, which saves a large crowd two passes over its memory.
    needs_observing: Vec<bool>,
    spatial_hash: SpatialHash,
    group_hash: SpatialHash,
    /// The followers at rest round each target, by its slot.
    gathered: FxHashMap<u32, Gathering>,
}

impl Crowd {
    /// No agents yet.
    pub fn new(limits: CrowdLimits) -> Self {
        Self {
            limits,
            agents: Vec::new(),
            slots: FxHashMap::default(),
            profiles: VecDeque::new(),
            queue: VecDeque::new(),
            has_lost_queued: false,
            hordes: Hordes::default(),
            now: 0,
            seen: None,
            snapshots: Vec::new(),
            next_snapshots: Vec::new(),
            needs_observing: Vec::new(),
            spatial_hash: SpatialHash::new(NEIGHBOUR_CELL),
            group_hash: SpatialHash::new(GROUP_CELL),
            gathered: FxHashMap::default(),
        }
    }

    /// How many agents it has.
    pub fn count(&self) -> usize {
        self.agents.len()
    }

    /// Adds an agent, or gives one a new place and spec. That one keeps its order. Where it already is,
    /// it also keeps its motion, and plans again only if the spec calls for other paths.
    pub fn put(
        &mut self,
        id: &str,
        position: [f64; 3],
        spec: AgentSpec,
    ) -> Result<AgentState<'_>, CrowdError> {
        in_range("the length of an agent's id", id.len() as f64, 1.0, LONGEST_NAME as f64)?;
        let at = in_world("position", position)?;
        let own_profile = self.profile(spec, HazardPolicy::ByCost)?;
        let slot = self.slots.get(id).copied().unwrap_or(self.agents.len());
        if let Some(known) = self.agents.get(slot) {
            let spec = known.spec_for_order(&own_profile.spec);
            let hazard_policy = known.profile.hazard_policy;
            let profile = self.profile(spec, hazard_policy)?;
            self.agents[slot].put(at, own_profile, profile);
            self.needs_observing[slot] = true;
        } else if slot < self.limits.agents {
            let agent = Agent::new(id.into(), at, own_profile);
            self.slots.insert(agent.id.clone(), slot);
            self.agents.push(agent);
            self.snapshots.push(AgentSnapshot::default());
            self.needs_observing.push(true);
        } else {
            return Err(CrowdError::Full { limit: self.limits.agents });
        }
        Ok(self.agents[slot].state())
    }

    /// Removes an agent, and says whether there was one. Its followers stop in the next tick.
    pub fn remove(&mut self, id: &str) -> bool {
        let Some(slot) = self.slots.remove(id) else { return false };
        self.has_lost_queued |= self.agents.swap_remove(slot).is_queued;
        self.snapshots.pop();
        self.needs_observing.pop();
        if let Some(moved) = self.agents.get(slot) {
            self.needs_observing[slot] = true;
            self.slots.insert(moved.id.clone(), slot);
        }
        true
    }

    /// One agent.
    pub fn get(&self, id: &str) -> Option<AgentState<'_>> {
        Some(self.agents[*self.slots.get(id)?].state())
    }

    /// What an agent was put with.
    pub fn spec(&self, id: &str) -> Option<&AgentSpec> {
        Some(&self.agents[*self.slots.get(id)?].own_profile.spec)
    }

    /// The order that an agent is carrying out. One that is over is none, and neither is [`Order::Stop`].
    pub fn order(&self, id: &str) -> Option<&Order> {
        self.agents[*self.slots.get(id)?].order()
    }

    /// The waypoints that an agent has yet to reach.
    pub fn waypoints(&self, id: &str) -> impl Iterator<Item = &Waypoint> {
        self.slots.get(id).into_iter().flat_map(|&slot| self.agents[slot].waypoints())
    }

    /// The agents whose state after the last call of [`tick`](Self::tick) was not that after the call before.
    pub fn changed(&self) -> impl Iterator<Item = AgentState<'_>> {
        self.agents.iter().filter(|agent| agent.has_changed).map(Agent::state)
    }

    /// Every agent, in an order that changes only when one is removed.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = AgentState<'_>> {
        self.agents.iter().map(Agent::state)
    }

    /// A profile for a spec, shared with recent agents if it can be.
    fn profile(&mut self, spec: AgentSpec, hazard_policy: HazardPolicy) -> Result<Arc<Profile>, QueryError> {
        if let Some(known) =
            self.profiles.iter().find(|known| known.hazard_policy == hazard_policy && known.spec == spec)
        {
            return Ok(known.clone());
        }
        let profile = Arc::new(Profile::new(spec, hazard_policy)?);
        self.profiles.truncate(SHARED_PROFILES - 1);
        self.profiles.push_front(profile.clone());
        Ok(profile)
    }
}
