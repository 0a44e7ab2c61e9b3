//! Agents that walk, follow and make way for each other, a tick at a time.

mod admission;
mod agent;
mod course;
mod gait;
mod grid;
mod ground;
mod order;
mod planning;
mod profile;
mod report;
mod spec;
mod steering;

use std::collections::VecDeque;
use std::sync::Arc;

use navmesh_query::{Navigator, QueryError};
use navmesh_world::World;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use agent::{Agent, Errand, Land, Setting};
use grid::{Grid, Presence};
pub use order::{Command, Order, Threat, Tick};
use planning::Planner;
use profile::{Caution, Profile};
pub use report::{AgentEvent, AgentEventKind, AgentState, CrowdError, Gait, Phase, TickReport};
pub use spec::{AgentSpec, Movement, Steering};
use spec::{LONGEST_NAME, in_range, in_world};

use crate::Watchlist;

/// The most ticks of a call, and the most of them times agents.
const MOST_TICKS: u32 = 1200;
const MOST_AGENT_TICKS: usize = 2_400_000;
/// Searches run this many at once, whatever the number of threads, so that the budget ends at the same one.
const BATCH: usize = 8;
/// The fewest agents that are worth handing to another thread.
const SHARE: usize = 64;
/// The cells, in blocks, of the hashes for neighbours and for groups.
const CELLS: (f64, f64) = (4.0, 16.0);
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
    slots: FxHashMap<Arc<str>, usize>,
    profiles: VecDeque<Arc<Profile>>,
    /// Those that wait for a search, longest first.
    queue: VecDeque<Arc<str>>,
    now: u64,
    /// The lineage and revision of the world of the last call.
    seen: Option<(u64, u64)>,
    presences: Vec<Presence>,
    grid: Grid,
    herds: Grid,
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
            now: 0,
            seen: None,
            presences: Vec::new(),
            grid: Grid::new(CELLS.0),
            herds: Grid::new(CELLS.1),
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
        let own_profile = self.profile(spec, Caution::Priced)?;
        let slot = self.slots.get(id).copied().unwrap_or(self.agents.len());
        if let Some(known) = self.agents.get(slot) {
            let (spec, caution) = (known.spec_for_order(&own_profile.spec), known.profile.caution);
            let profile = self.profile(spec, caution)?;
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
        let most = MOST_TICKS.min((MOST_AGENT_TICKS / self.agents.len().max(1)).max(1) as u32);
        in_range("ticks", tick.ticks.into(), 0.0, most.into())?;
        tick.positions.iter().try_for_each(|(_, position)| in_world("positions", *position).map(drop))?;

        let (land, mut report) = (Land { world, navigator, limits: &tick.limits }, TickReport::default());
        let version = (world.lineage(), world.revision());
        let before = self.seen.replace(version);
        self.open_call(before.is_some_and(|before| before.0 != version.0), tick.paths);
        for (id, position) in tick.positions {
            match self.slots.get(id.as_str()) {
                Some(&slot) => self.agents[slot].report(position.into(), tick.ticks),
                None => report.unknown.push(id),
            }
        }
        self.observe(world, before != Some(version));
        report.accepted = self.admit(tick.commands, tick.paths, land);
        for passed in 0..tick.ticks {
            if passed > 0 {
                self.observe(world, false);
            }
            self.search(land);
            self.advance(land, &mut report.events);
        }
        report.waiting = self.queue.len();
        Ok(report)
    }

    fn profile(&mut self, spec: AgentSpec, caution: Caution) -> Result<Arc<Profile>, QueryError> {
        if let Some(known) = self.profiles.iter().find(|known| known.caution == caution && known.spec == spec)
        {
            return Ok(known.clone());
        }
        let profile = Arc::new(Profile::new(spec, caution)?);
        self.profiles.truncate(SHARED_PROFILES - 1);
        self.profiles.push_front(profile.clone());
        Ok(profile)
    }

    /// Forgets the last call's reports, and brings kept paths up to date.
    fn open_call(&mut self, is_other_world: bool, paths: Option<&Watchlist>) {
        self.agents.par_iter_mut().with_min_len(16 * SHARE).for_each(|agent| {
            agent.reported = None;
            if is_other_world && let Some(course) = &mut agent.course {
                course.distrust();
            }
            if let Errand::Along { id, path, is_fresh } = &mut agent.errand
                && let Some(latest) = paths.and_then(|paths| paths.get(*id).ok())
                && latest.computed != path.computed
            {
                (**path, *is_fresh) = (latest, true);
            }
        });
    }

    fn observe(&mut self, world: &World, is_edited: bool) {
        let agents = self.agents.par_iter_mut().with_min_len(4 * SHARE).enumerate();
        agents
            .map(|(slot, agent)| agent.observe(world, is_edited, slot))
            .collect_into_vec(&mut self.presences);
    }

    fn enqueue(&mut self, slot: usize) {
        let agent = &mut self.agents[slot];
        if agent.wants_search() {
            agent.is_queued = true;
            self.queue.push_back(agent.id.clone());
        }
    }

    /// Runs the searches that have waited longest, until the budget is spent.
    fn search(&mut self, land: Land) {
        let (mut spent, mut left) = (0, self.queue.len());
        while left > 0 && (spent == 0 || spent < self.limits.search_steps) {
            let batch: Vec<usize> = self.queue.drain(..left.min(BATCH)).map(|id| self.slots[&id]).collect();
            left -= batch.len();
            let plan = |&slot: &usize| {
                let agent = &self.agents[slot];
                let mut planner = Planner::new(land, agent, &agent.profile);
                let plan =
                    agent.need.map(|_| planner.plan(&agent.errand, planning::seed(&agent.id, self.now)));
                (plan, planner.steps)
            };
            let plans: Vec<_> = batch.par_iter().map(plan).collect();
            for (slot, (plan, steps)) in batch.into_iter().zip(plans) {
                spent += steps;
                self.agents[slot].is_queued = false;
                match plan {
                    Some(Err(error)) if planning::may_pass(&error) => self.enqueue(slot),
                    Some(plan) => self.agents[slot].adopt(plan.unwrap_or(None), land.world, self.now),
                    None => {}
                }
            }
        }
    }

    /// Moves every agent by what all were like before, so that their order does not matter.
    fn advance(&mut self, land: Land, events: &mut Vec<AgentEvent>) {
        self.grid.fill(self.presences.iter());
        self.herds.fill(self.presences.iter().filter(|presence| presence.group != 0));
        let (slots, presences) = (&self.slots, &self.presences);
        let setting = Setting { land, now: self.now, slots, presences, grid: &self.grid, herds: &self.herds };
        let agents = self.agents.par_iter_mut().zip(presences).with_min_len(SHARE);
        let with_news = agents.filter_map(|(agent, me)| {
            agent.tick(&setting, me);
            (agent.wants_search() || !agent.events.is_empty()).then_some(me.slot as usize)
        });
        for slot in with_news.collect::<Vec<_>>() {
            events.append(&mut self.agents[slot].events);
            self.enqueue(slot);
        }
        self.now += 1;
    }
}
