//! A call of the crowd. It first takes the game's positions and [`commands`](super::commands). Each tick then has three
//! phases:
//!
//! 1. Observe: every [`agent`](super::agent) fits itself to the world, and leaves a snapshot of itself for the others.
//! 2. Search: queued path requests go to [`planning`], until the tick's budget is spent. The agents of a
//!    [`horde`](super::horde) share theirs.
//! 3. Advance: every agent follows its [`path_cursor`](super::path_cursor), steers by [`avoidance`](super::avoidance)
//!    and moves by its [`controller`](super::controller).
//!
//! An agent reads only the others' snapshots, so neither their order nor the number of threads changes an answer.

use std::mem::{swap, take};
use std::sync::Arc;

use glam::Vec3Swizzles;
use navmesh_query::Navigator;
use navmesh_world::World;
use rayon::prelude::*;

use super::agent::{Agent, PlanSource, Searched, Task};
use super::context::{SearchContext, TickContext};
use super::order::Tick;
use super::path_cursor::Origin;
use super::report::{AgentEvent, CrowdError, TickReport};
use super::snapshot::{AgentSnapshot, Gathered};
use super::{Crowd, planning};
use crate::Watchlist;

/// Searches run this many at once, whatever the number of threads, so that the budget ends at the same one.
const SEARCH_BATCH: usize = 16;
/// The fewest and the most agents that are handed to another thread at once.
const AGENTS_PER_JOB: usize = 64;
const MOST_AGENTS_PER_JOB: usize = 256;
/// So many agents are prefetched together.
const PREFETCH_BATCH: usize = 16;
/// From this many agents on, the spatial hashes are filled while the searches run, and agents are prefetched.
const LARGE_CROWD: usize = 1024;

impl Crowd {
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
        if before.is_some_and(|(lineage, _)| lineage != world.lineage()) {
            self.forget_world();
        }
        self.begin_call(tick.paths);
        for (id, position) in tick.positions {
            match self.slots.get(id.as_str()) {
                Some(&slot) => {
                    self.agents[slot].report(position.into(), tick.ticks);
                    self.needs_observing[slot] = true;
                }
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
            self.prepare_moves(search);
            report.waiting = self.queue.len();
            self.advance(search, passed + 1 == tick.ticks, &mut report.events);
        }
        if tick.ticks == 0 {
            self.agents.iter_mut().for_each(Agent::end_call);
        }
        Ok(report)
    }

    /// Distrusts every path, since the revisions of another world say nothing of this one.
    fn forget_world(&mut self) {
        self.hordes.disband();
        for cursor in self.agents.iter_mut().filter_map(|agent| agent.cursor.as_mut()) {
            cursor.stamps.invalidate();
        }
    }

    /// Forgets removed agents and the last call's reports, and brings kept paths up to date.
    fn begin_call(&mut self, paths: Option<&Watchlist>) {
        if take(&mut self.has_lost_queued) {
            // An agent that was put again under the same id has another allocation of it.
            self.queue
                .retain(|id| self.slots.get_key_value(id).is_some_and(|(known, _)| Arc::ptr_eq(known, id)));
        }
        for (agent, _) in self.agents.iter_mut().zip(&self.needs_observing).filter(|(_, needs)| **needs) {
            agent.reported = None;
            if let Task::WalkAlong { id, path, must_join } = &mut agent.task
                && let Some(latest) = paths.and_then(|paths| paths.get(*id).ok())
                && latest.computed != path.computed
            {
                **path = latest;
                *must_join = true;
            }
        }
    }

    fn observe(&mut self, world: &World, is_edited: bool) {
        let needs = &self.needs_observing;
        let observe = |(slot, (agent, snapshot)): (usize, (&mut Agent, &mut AgentSnapshot))| {
            if is_edited && agent.notice_edits(world) || needs[slot] {
                agent.observe(world);
                *snapshot = agent.snapshot(slot);
            }
        };
        if is_edited || needs.iter().filter(|&&needs| needs).count() > MOST_AGENTS_PER_JOB {
            let agents = self.agents.par_iter_mut().zip(&mut self.snapshots);
            agents.with_min_len(MOST_AGENTS_PER_JOB).enumerate().for_each(observe);
        } else {
            self.agents.iter_mut().zip(&mut self.snapshots).enumerate().for_each(observe);
        }
    }

    /// Fills the spatial hashes, and runs the searches.
    fn prepare_moves(&mut self, search: SearchContext) {
        let snapshots = take(&mut self.snapshots);
        let mut spatial_hash = take(&mut self.spatial_hash);
        let mut group_hash = take(&mut self.group_hash);
        let mut gathered = take(&mut self.gathered);
        let mut fill = || {
            gathered.clear();
            for follower in &snapshots {
                if let Some(Gathered { target, .. }) = follower.gathered {
                    let gathering = gathered.entry(target).or_default();
                    gathering.count += 1.0;
                    gathering.sum += follower.at.xz();
                }
            }
            spatial_hash.fill(snapshots.iter());
            group_hash.fill(snapshots.iter().filter(|snapshot| snapshot.group != 0));
        };
        let mut find_paths = || {
            self.hordes.maintain(search, self.now);
            self.run_searches(search);
        };
        if snapshots.len() < LARGE_CROWD {
            fill();
            find_paths();
        } else {
            rayon::join(find_paths, fill);
        }
        self.snapshots = snapshots;
        self.spatial_hash = spatial_hash;
        self.group_hash = group_hash;
        self.gathered = gathered;
    }

    pub(super) fn enqueue(&mut self, slot: usize) {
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
        let context = TickContext {
            search,
            now: self.now,
            slots: &self.slots,
            snapshots: &self.snapshots,
            spatial_hash: &self.spatial_hash,
            group_hash: &self.group_hash,
            gathered: &self.gathered,
            hordes: &self.hordes,
        };
        self.next_snapshots.resize(self.agents.len(), AgentSnapshot::default());
        let is_large = self.agents.len() >= LARGE_CROWD;
        let batches = (
            self.agents.par_chunks_mut(PREFETCH_BATCH),
            self.snapshots.par_chunks(PREFETCH_BATCH),
            self.next_snapshots.par_chunks_mut(PREFETCH_BATCH),
            self.needs_observing.par_chunks_mut(PREFETCH_BATCH),
        );
        let jobs = batches
            .into_par_iter()
            .with_min_len(AGENTS_PER_JOB / PREFETCH_BATCH)
            .with_max_len(MOST_AGENTS_PER_JOB / PREFETCH_BATCH);
        let context = &context;
        let with_news = jobs.flat_map_iter(|(agents, snapshots, next_snapshots, needs_observing)| {
            if is_large {
                Agent::prefetch(agents, snapshots, context);
            }
            agents.iter_mut().zip(snapshots).enumerate().filter_map(move |(index, (agent, me))| {
                let slot = me.slot as usize;
                agent.tick(context, me);
                next_snapshots[index] = agent.snapshot(slot);
                needs_observing[index] = agent.needs_observing();
                if ends_call {
                    agent.end_call();
                }
                (agent.wants_search() || !agent.events.is_empty()).then_some(slot)
            })
        });
        for slot in with_news.collect::<Vec<_>>() {
            events.append(&mut self.agents[slot].events);
            self.enqueue(slot);
        }
        swap(&mut self.snapshots, &mut self.next_snapshots);
        self.now += 1;
    }
}
