//! The crowd: agents that walk, follow and make way for each other, a tick at a time. It is the counterpart of
//! DetourCrowd.
//!
//! [`Crowd::tick`] first takes the game's positions and [`commands`]. Each tick then has three phases:
//!
//! 1. Observe: every [`agent`] fits itself to the world, and leaves a snapshot of itself for the others.
//! 2. Search: queued path requests go to [`planning`], until the tick's budget is spent. The agents of a
//!    [`horde`] share theirs.
//! 3. Advance: every agent follows its [`path_cursor`], steers by [`avoidance`] and moves by its [`controller`].
//!
//! An agent reads only the others' snapshots, so neither their order nor the number of threads changes an answer.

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

use std::collections::VecDeque;
use std::sync::Arc;

use navmesh_query::{Navigator, QueryError, Waypoint};
use navmesh_world::World;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use agent::{Agent, PlanSource, Searched, Task};
use context::{SearchContext, TickContext};
use horde::Hordes;
pub use order::{Command, Destination, Order, Threat, Tick};
use path_cursor::Origin;
use profile::{HazardPolicy, Profile};
pub use report::{AgentEvent, AgentEventKind, AgentState, CrowdError, Gait, Phase, TickReport};
use snapshot::AgentSnapshot;
use spatial_hash::SpatialHash;
pub use spec::{AgentSpec, Movement, Steering};
use spec::{LONGEST_NAME, in_range, in_world};

use crate::Watchlist;

/// Searches run this many at once, whatever the number of threads, so that the budget ends at the same one.
const SEARCH_BATCH: usize = 8;
/// The fewest agents that are worth handing to another thread.
const AGENTS_PER_JOB: usize = 64;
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
    hordes: Hordes,
    /// The number of the next tick.
    now: u64,
    /// The lineage and revision of the world of the last call.
    seen: Option<(u64, u64)>,
    snapshots: Vec<AgentSnapshot>,
    spatial_hash: SpatialHash,
    group_hash: SpatialHash,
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
            hordes: Hordes::default(),
            now: 0,
            seen: None,
            snapshots: Vec::new(),
            spatial_hash: SpatialHash::new(NEIGHBOUR_CELL),
            group_hash: SpatialHash::new(GROUP_CELL),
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
        } else if slot < self.limits.agents {
            let agent = Agent::new(id.into(), at, own_profile);
            self.slots.insert(agent.id.clone(), slot);
            self.agents.push(agent);
        } else {
            return Err(CrowdError::Full { limit: self.limits.agents });
        }
        Ok(self.agents[slot].state())
    }

    /// Removes an agent, and says whether there was one. Its followers stop in the next tick.
    pub fn remove(&mut self, id: &str) -> bool {
        let Some(slot) = self.slots.remove(id) else { return false };
        if self.agents.swap_remove(slot).is_queued {
            self.queue.retain(|queued| **queued != *id);
        }
        if let Some(moved) = self.agents.get(slot) {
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

    /// Takes the game's positions and commands, and lets time pass in `world`. After an error nothing has changed.
    pub fn tick(
        &mut self,
        navigator: &Navigator,
        world: &World,
        tick: Tick,
    ) -> Result<TickReport, CrowdError> {
        tick.validate(self.agents.len())?;
        let search = SearchContext { world, navigator, limits: &tick.limits };
        let mut report = TickReport::default();
        let version = (world.lineage(), world.revision());
        let before = self.seen.replace(version);
        self.begin_call(before.is_some_and(|(lineage, _)| lineage != world.lineage()), tick.paths);
        for (id, position) in tick.positions {
            match self.slots.get(id.as_str()) {
                Some(&slot) => self.agents[slot].report(position.into(), tick.ticks),
                None => report.unknown.push(id),
            }
        }
        self.observe(world, before != Some(version));
        report.accepted = self.accept_commands(tick.commands, tick.paths, search);
        report.waiting = self.queue.len();
        for passed in 0..tick.ticks {
            if passed > 0 {
                self.observe(world, false);
            }
            self.hordes.maintain(search, self.now);
            self.run_searches(search);
            report.waiting = self.queue.len();
            self.advance(search, passed + 1 == tick.ticks, &mut report.events);
        }
        if tick.ticks == 0 {
            self.agents.iter_mut().for_each(Agent::end_call);
        }
        Ok(report)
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

    /// Forgets the last call's reports, and brings kept paths up to date.
    fn begin_call(&mut self, is_other_world: bool, paths: Option<&Watchlist>) {
        if is_other_world {
            self.hordes.disband();
        }
        self.agents.par_iter_mut().with_min_len(16 * AGENTS_PER_JOB).for_each(|agent| {
            agent.reported = None;
            if is_other_world && let Some(cursor) = &mut agent.cursor {
                cursor.stamps.invalidate();
            }
            if let Task::WalkAlong { id, path, must_join } = &mut agent.task
                && let Some(latest) = paths.and_then(|paths| paths.get(*id).ok())
                && latest.computed != path.computed
            {
                **path = latest;
                *must_join = true;
            }
        });
    }

    fn observe(&mut self, world: &World, is_edited: bool) {
        let agents = self.agents.par_iter_mut().with_min_len(4 * AGENTS_PER_JOB).enumerate();
        agents
            .map(|(slot, agent)| agent.observe(world, is_edited, slot))
            .collect_into_vec(&mut self.snapshots);
    }

    fn enqueue(&mut self, slot: usize) {
        let agent = &mut self.agents[slot];
        if agent.wants_search() {
            agent.is_queued = true;
            self.queue.push_back(agent.id.clone());
        }
    }

    /// Runs the searches that have waited longest, until the budget is spent.
    fn run_searches(&mut self, search: SearchContext) {
        let mut spent = 0;
        let mut left = self.queue.len();
        while left > 0 && (spent == 0 || spent < self.limits.search_steps) {
            let batch: Vec<usize> =
                self.queue.drain(..left.min(SEARCH_BATCH)).map(|id| self.slots[&id]).collect();
            left -= batch.len();
            let search_for = |&slot: &usize| {
                let agent = &self.agents[slot];
                agent.path_request.map(|_| agent.search(search, &self.hordes, self.now))
            };
            let outcomes: Vec<_> = batch.par_iter().map(search_for).collect();
            for (slot, outcome) in batch.into_iter().zip(outcomes) {
                self.agents[slot].is_queued = false;
                if let Some(searched) = outcome {
                    spent += searched.steps;
                    self.deliver(slot, searched, search.world);
                }
            }
        }
    }

    /// Gives the outcome of a search to its agent, and to that agent's horde.
    fn deliver(&mut self, slot: usize, searched: Searched, world: &World) {
        let mut plan = match searched.plan {
            Err(error) if planning::is_transient(&error) => return self.enqueue(slot),
            plan => plan.unwrap_or(None),
        };
        let agent = &mut self.agents[slot];
        if let Some((target, goal)) = agent.horde_target() {
            let origin = Origin { goal, tick: self.now, revision: world.revision(), slot };
            match searched.source {
                PlanSource::Alone => self.hordes.note_search(target, &agent.profile, origin),
                PlanSource::ForHorde => {
                    plan = plan.map(|plan| self.hordes.share(target, &agent.profile, plan, origin, world));
                }
                PlanSource::Joined => {}
            }
        }
        agent.accept_plan(plan, world, self.now);
    }

    /// Moves every agent by the snapshots of all, so that their order does not matter.
    fn advance(&mut self, search: SearchContext, ends_call: bool, events: &mut Vec<AgentEvent>) {
        self.spatial_hash.fill(self.snapshots.iter());
        self.group_hash.fill(self.snapshots.iter().filter(|snapshot| snapshot.group != 0));
        let slots = &self.slots;
        let snapshots = &self.snapshots;
        let context = TickContext {
            search,
            now: self.now,
            slots,
            snapshots,
            spatial_hash: &self.spatial_hash,
            group_hash: &self.group_hash,
            hordes: &self.hordes,
        };
        let agents = self.agents.par_iter_mut().zip(snapshots).with_min_len(AGENTS_PER_JOB);
        let with_news = agents.filter_map(|(agent, me)| {
            agent.tick(&context, me);
            if ends_call {
                agent.end_call();
            }
            (agent.wants_search() || !agent.events.is_empty()).then_some(me.slot as usize)
        });
        for slot in with_news.collect::<Vec<_>>() {
            events.append(&mut self.agents[slot].events);
            self.enqueue(slot);
        }
        self.now += 1;
    }
}
