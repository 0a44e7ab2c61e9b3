//! Commands: each is validated, checked for a way to carry it out, and then made its agent's task, or refused.

use std::sync::Arc;

use navmesh_query::Options;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Crowd;
use super::agent::{FleeState, FollowState, Task, ThreatSource, WanderPause};
use super::context::SearchContext;
use super::order::{Command, Destination, Order, Threat};
use super::planning::NO_STANDING_PLACE;
use super::profile::{HazardPolicy, Profile};
use super::report::CrowdError;
use super::spec::{AgentSpec, in_range, in_world};
use crate::Watchlist;

/// The most blocks of a follower's distance, a fleeing agent's distance and a wanderer's radius.
const FURTHEST: f64 = 256.0;
/// The most targets of a walk, which its agent keeps.
const MOST_TARGETS: usize = 256;

/// A command whose input is good.
struct ValidCommand {
    slot: usize,
    order: Order,
    task: Task,
    profile: Arc<Profile>,
}

impl Crowd {
    /// Takes or refuses each command. Each is checked from where its agent's next path would start, which no other
    /// command changes, so all are checked in parallel.
    pub(super) fn accept_commands(
        &mut self,
        commands: Vec<Command>,
        paths: Option<&Watchlist>,
        search: SearchContext,
    ) -> Vec<Result<(), CrowdError>> {
        let mut redirected = FxHashSet::default();
        // `None` stands for an order that is being carried out already.
        let validate = |command: Command| {
            let valid = self.validate(command, paths)?;
            let is_repeat = !redirected.contains(&valid.slot)
                && self.agents[valid.slot].is_carrying_out(&valid.order, &valid.profile);
            if is_repeat {
                return Ok(None);
            }
            redirected.insert(valid.slot);
            Ok(Some(valid))
        };
        let valid: Vec<Result<_, CrowdError>> = commands.into_iter().map(validate).collect();
        let checked: Vec<_> = valid
            .into_par_iter()
            .with_min_len(4)
            .map(|valid| valid?.map(|valid| self.check_feasible(valid, search)).transpose())
            .collect();
        let apply = |valid: Result<Option<ValidCommand>, CrowdError>| {
            if let Some(ValidCommand { slot, order, task, profile }) = valid? {
                self.agents[slot].accept_order(order, task, profile);
                self.needs_observing[slot] = true;
                self.enqueue(slot);
            }
            Ok(())
        };
        checked.into_iter().map(apply).collect()
    }

    fn slot(&self, id: &str) -> Result<usize, CrowdError> {
        self.slots.get(id).copied().ok_or_else(|| CrowdError::no_such_agent(id))
    }

    /// An agent's own profile, with a command's options and hazard policy.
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

    /// Checks a command's input, and makes its task.
    fn validate(&mut self, command: Command, paths: Option<&Watchlist>) -> Result<ValidCommand, CrowdError> {
        let slot = self.slot(&command.agent)?;
        let mut options = command.options;
        let other = |id: &str| match self.slot(id)? {
            other if other == slot => {
                Err(CrowdError::NoWay { reason: "an agent cannot be its own target".into() })
            }
            other => Ok(other),
        };
        let task = match command.order.clone() {
            Order::WalkTo(to) => Task::WalkTo { to: in_world("to", to)?, choice: None, blocked_since: None },
            Order::WalkToAny(Destination { to, within, .. }) => {
                in_range("the number of positions in to", to.len() as f64, 1.0, MOST_TARGETS as f64)?;
                in_range("within", within.unwrap_or(0.0), 0.0, FURTHEST)?;
                to.iter().try_for_each(|&target| in_world("to", target).map(drop))?;
                Task::WalkTo { to: to[0].into(), choice: Some(0), blocked_since: None }
            }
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
                Task::WalkAlong { id, path: Box::new(path), must_join: true }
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
                Task::Flee(FleeState::new(from, distance, seen))
            }
            Order::Wander(radius) => {
                in_range("radius", radius, 1.0, FURTHEST)?;
                Task::Wander { home: self.agents[slot].departure(), radius, pause: WanderPause::Until(0) }
            }
            Order::Stop => Task::Idle,
        };
        let chooses_goal = matches!(task, Task::Flee(_) | Task::Wander { .. });
        let profile = self.profile_with(
            slot,
            options,
            if chooses_goal { HazardPolicy::Avoid } else { HazardPolicy::ByCost },
        )?;
        Ok(ValidCommand { slot, order: command.order, task, profile })
    }

    /// Refuses a command for which there is no way. Only reachability is asked; the path is searched later.
    fn check_feasible(
        &self,
        mut valid: ValidCommand,
        search: SearchContext,
    ) -> Result<ValidCommand, CrowdError> {
        let mut planner = self.agents[valid.slot].planner(search, &valid.profile);
        if let Task::Wander { home, .. } = &mut valid.task {
            *home = planner.from;
        }
        let refusal = match &valid.order {
            Order::WalkTo(to) => planner.why_unreachable(&Destination::new(vec![*to]))?,
            Order::WalkToAny(destination) => planner.why_unreachable(destination)?,
            Order::Flee { .. } | Order::Wander(_) if !planner.can_start()? => Some(NO_STANDING_PLACE),
            _ => None,
        };
        refusal.map_or(Ok(valid), |reason| Err(CrowdError::NoWay { reason: reason.into() }))
    }
}
