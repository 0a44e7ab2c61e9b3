//! Taking or refusing commands.

use std::sync::Arc;

use navmesh_query::Options;
use rayon::prelude::*;

use super::Crowd;
use super::agent::{Errand, Land, Mark, Pursuit};
use super::order::{Command, Order, Threat};
use super::planning::Planner;
use super::profile::Profile;
use super::report::CrowdError;
use super::spec::{AgentSpec, in_range, in_world};
use crate::Watchlist;

/// The most blocks of a follower's distance, a flight from danger and a wanderer's radius.
const FURTHEST: f64 = 256.0;

/// A command whose input is good.
struct Request {
    slot: usize,
    errand: Errand,
    profile: Arc<Profile>,
}

impl Crowd {
    /// Each command is judged by where its agent is now, so all may be judged at once.
    pub(super) fn admit(
        &mut self,
        commands: Vec<Command>,
        paths: Option<&Watchlist>,
        land: Land,
    ) -> Vec<Result<(), CrowdError>> {
        let requests: Vec<_> = commands.into_iter().map(|command| self.read(command, paths)).collect();
        let judged: Vec<_> =
            requests.into_par_iter().with_min_len(4).map(|request| self.judge(request?, land)).collect();
        let obey = |request: Result<Request, CrowdError>| {
            let Request { slot, errand, profile } = request?;
            self.agents[slot].take_on(errand, profile);
            self.enqueue(slot);
            Ok(())
        };
        judged.into_iter().map(obey).collect()
    }

    fn slot(&self, id: &str) -> Result<usize, CrowdError> {
        self.slots.get(id).copied().ok_or_else(|| CrowdError::no_such_agent(id))
    }

    fn profile_with(&mut self, slot: usize, options: Option<Options>) -> Result<Arc<Profile>, CrowdError> {
        let own = self.agents[slot].own_profile.clone();
        match options {
            Some(options) => Ok(self.profile(AgentSpec { options, ..own.spec.clone() })?),
            None => Ok(own),
        }
    }

    fn read(&mut self, command: Command, paths: Option<&Watchlist>) -> Result<Request, CrowdError> {
        let (slot, mut options) = (self.slot(&command.agent)?, command.options);
        let other = |id: &str| match self.slot(id)? {
            other if other == slot => {
                Err(CrowdError::NoWay { reason: "an agent cannot be its own target".into() })
            }
            other => Ok(other),
        };
        let errand = match command.order {
            Order::WalkTo(to) => Errand::WalkTo { to: in_world("to", to)? },
            Order::Follow { target, distance } => {
                in_range("distance", distance, 0.0, FURTHEST)?;
                Errand::Follow(Box::new(Pursuit::new(self.agents[other(&target)?].id.clone(), distance)))
            }
            Order::WalkAlong(id) => {
                let path = paths.and_then(|paths| paths.get(id).ok()).ok_or(CrowdError::NoSuchPath)?;
                if path.waypoints.is_empty() {
                    return Err(CrowdError::NoWay { reason: "the path has no waypoints".into() });
                }
                options = Some(Options::clone(&path.options));
                Errand::Along { id, path: Box::new(path), is_fresh: true }
            }
            Order::Flee { from, distance } => {
                in_range("distance", distance, 1.0, FURTHEST)?;
                let (from, seen) = match from {
                    Threat::Position(place) => {
                        in_world("from", place).map(|place| (Mark::Place(place), place))?
                    }
                    Threat::Agent(id) => {
                        other(&id).map(|slot| (Mark::Agent(id.into()), self.presences[slot].at))?
                    }
                };
                Errand::Flee { from, distance, seen, due: 0 }
            }
            Order::Wander(radius) => {
                in_range("radius", radius, 1.0, FURTHEST)?;
                Errand::Wander { home: self.agents[slot].departure(), radius, due: 0 }
            }
            Order::Stop => Errand::Idle,
        };
        Ok(Request { slot, errand, profile: self.profile_with(slot, options)? })
    }

    fn judge(&self, request: Request, land: Land) -> Result<Request, CrowdError> {
        let mut planner = Planner::new(land, &self.agents[request.slot], &request.profile);
        let obstacle = match request.errand {
            Errand::WalkTo { to } => planner.obstacle(to)?,
            Errand::Flee { .. } | Errand::Wander { .. } if !planner.can_start()? => {
                Some("the agent is at no standing place")
            }
            _ => None,
        };
        obstacle.map_or(Ok(request), |reason| Err(CrowdError::NoWay { reason: reason.into() }))
    }
}
