//! Taking or refusing commands.

use std::sync::Arc;

use navmesh_query::Options;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Crowd;
use super::agent::{FollowState, SearchContext, Task, ThreatSource};
use super::order::{Command, Order, Threat};
use super::planning::Planner;
use super::profile::{HazardPolicy, Profile};
use super::report::CrowdError;
use super::spec::{AgentSpec, in_range, in_world};
use crate::Watchlist;

/// The most blocks of a follower's distance, a flight from danger and a wanderer's radius.
const FURTHEST: f64 = 256.0;

/// A command whose input is good.
struct Request {
    slot: usize,
    order: Order,
    task: Task,
    profile: Arc<Profile>,
}

impl Crowd {
    /// Each command is judged by where its agent's next path would start, so all may be judged at once.
    pub(super) fn accept_commands(
        &mut self,
        commands: Vec<Command>,
        paths: Option<&Watchlist>,
        search: SearchContext,
    ) -> Vec<Result<(), CrowdError>> {
        let mut redirected = FxHashSet::default();
        // `None` stands for an order that is being carried out already.
        let read = |command: Command| {
            let request = self.read(command, paths)?;
            let is_repeat = !redirected.contains(&request.slot)
                && self.agents[request.slot].is_carrying_out(&request.order, &request.profile);
            if is_repeat {
                return Ok(None);
            }
            redirected.insert(request.slot);
            Ok(Some(request))
        };
        let requests: Vec<Result<_, CrowdError>> = commands.into_iter().map(read).collect();
        let judged: Vec<_> = requests
            .into_par_iter()
            .with_min_len(4)
            .map(|request| request?.map(|request| self.check_feasible(request, search)).transpose())
            .collect();
        let obey = |request: Result<Option<Request>, CrowdError>| {
            if let Some(Request { slot, order, task, profile }) = request? {
                self.agents[slot].accept_order(order, task, profile);
                self.enqueue(slot);
            }
            Ok(())
        };
        judged.into_iter().map(obey).collect()
    }

    fn slot(&self, id: &str) -> Result<usize, CrowdError> {
        self.slots.get(id).copied().ok_or_else(|| CrowdError::no_such_agent(id))
    }

    fn profile_with(
        &mut self,
        slot: usize,
        options: Option<Options>,
        hazard_policy: HazardPolicy,
    ) -> Result<Arc<Profile>, CrowdError> {
        let own = self.agents[slot].own_profile.clone();
        if options.is_none() && hazard_policy == own.hazard_policy {
            return Ok(own);
        }
        let options = options.unwrap_or_else(|| own.spec.options.clone());
        Ok(self.profile(AgentSpec { options, ..own.spec.clone() }, hazard_policy)?)
    }

    fn read(&mut self, command: Command, paths: Option<&Watchlist>) -> Result<Request, CrowdError> {
        let (slot, mut options) = (self.slot(&command.agent)?, command.options);
        let other = |id: &str| match self.slot(id)? {
            other if other == slot => {
                Err(CrowdError::NoWay { reason: "an agent cannot be its own target".into() })
            }
            other => Ok(other),
        };
        let task = match command.order.clone() {
            Order::WalkTo(to) => Task::WalkTo { to: in_world("to", to)? },
            Order::Follow { target, distance } => {
                in_range("distance", distance, 0.0, FURTHEST)?;
                let target = other(&target)?;
                let follow =
                    FollowState::new(self.agents[target].id.clone(), self.snapshots[target], distance);
                Task::Follow(Box::new(follow))
            }
            Order::WalkAlong(id) => {
                let path = paths.and_then(|paths| paths.get(id).ok()).ok_or(CrowdError::NoSuchPath)?;
                if path.waypoints.is_empty() {
                    return Err(CrowdError::NoWay { reason: "the path has no waypoints".into() });
                }
                options = Some(Options::clone(&path.options));
                Task::WalkAlong { id, path: Box::new(path), is_fresh: true }
            }
            Order::Flee { from, distance } => {
                in_range("distance", distance, 1.0, FURTHEST)?;
                let (from, seen) = match from {
                    Threat::Position(place) => {
                        in_world("from", place).map(|place| (ThreatSource::Place(place), place))?
                    }
                    Threat::Agent(id) => {
                        other(&id).map(|slot| (ThreatSource::Agent(id.into()), self.snapshots[slot].at))?
                    }
                };
                Task::Flee { from, distance, seen, due: 0, is_cornered: false }
            }
            Order::Wander(radius) => {
                in_range("radius", radius, 1.0, FURTHEST)?;
                Task::Wander { home: self.agents[slot].departure(), radius, due: 0 }
            }
            Order::Stop => Task::Idle,
        };
        let chooses_goal = matches!(task, Task::Flee { .. } | Task::Wander { .. });
        let profile = self.profile_with(
            slot,
            options,
            if chooses_goal { HazardPolicy::Avoid } else { HazardPolicy::ByCost },
        )?;
        Ok(Request { slot, order: command.order, task, profile })
    }

    fn check_feasible(&self, mut request: Request, search: SearchContext) -> Result<Request, CrowdError> {
        let mut planner = Planner::new(search, &self.agents[request.slot], &request.profile);
        if let Task::Wander { home, .. } = &mut request.task {
            *home = planner.from;
        }
        let obstacle = match request.task {
            Task::WalkTo { to } => planner.obstacle(to)?,
            Task::Flee { .. } | Task::Wander { .. } if !planner.can_start()? => {
                Some("the agent is at no standing place")
            }
            _ => None,
        };
        obstacle.map_or(Ok(request), |reason| Err(CrowdError::NoWay { reason: reason.into() }))
    }
}
