//! Taking or refusing commands.

use std::sync::Arc;

use navmesh_query::Options;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Crowd;
use super::agent::{Errand, Land, Mark, Pursuit};
use super::order::{Command, Order, Threat};
use super::planning::Planner;
use super::profile::{Caution, Profile};
use super::report::CrowdError;
use super::spec::{AgentSpec, in_range, in_world};
use crate::Watchlist;

/// The most blocks of a follower's distance, a flight from danger and a wanderer's radius.
const FURTHEST: f64 = 256.0;

/// A command whose input is good.
struct Request {
    slot: usize,
    order: Order,
    errand: Errand,
    profile: Arc<Profile>,
}

impl Crowd {
    /// Each command is judged by where its agent's next path would start, so all may be judged at once.
    pub(super) fn admit(
        &mut self,
        commands: Vec<Command>,
        paths: Option<&Watchlist>,
        land: Land,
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
            .map(|request| request?.map(|request| self.judge(request, land)).transpose())
            .collect();
        let obey = |request: Result<Option<Request>, CrowdError>| {
            if let Some(Request { slot, order, errand, profile }) = request? {
                self.agents[slot].take_on(order, errand, profile);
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
        caution: Caution,
    ) -> Result<Arc<Profile>, CrowdError> {
        let own = self.agents[slot].own_profile.clone();
        if options.is_none() && caution == own.caution {
            return Ok(own);
        }
        let options = options.unwrap_or_else(|| own.spec.options.clone());
        Ok(self.profile(AgentSpec { options, ..own.spec.clone() }, caution)?)
    }

    fn read(&mut self, command: Command, paths: Option<&Watchlist>) -> Result<Request, CrowdError> {
        let (slot, mut options) = (self.slot(&command.agent)?, command.options);
        let other = |id: &str| match self.slot(id)? {
            other if other == slot => {
                Err(CrowdError::NoWay { reason: "an agent cannot be its own target".into() })
            }
            other => Ok(other),
        };
        let errand = match command.order.clone() {
            Order::WalkTo(to) => Errand::WalkTo { to: in_world("to", to)? },
            Order::Follow { target, distance } => {
                in_range("distance", distance, 0.0, FURTHEST)?;
                let target = other(&target)?;
                let pursuit = Pursuit::new(self.agents[target].id.clone(), self.presences[target], distance);
                Errand::Follow(Box::new(pursuit))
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
                Errand::Flee { from, distance, seen, due: 0, is_cornered: false }
            }
            Order::Wander(radius) => {
                in_range("radius", radius, 1.0, FURTHEST)?;
                Errand::Wander { home: self.agents[slot].departure(), radius, due: 0 }
            }
            Order::Stop => Errand::Idle,
        };
        let chooses_goal = matches!(errand, Errand::Flee { .. } | Errand::Wander { .. });
        let profile =
            self.profile_with(slot, options, if chooses_goal { Caution::Wary } else { Caution::Priced })?;
        Ok(Request { slot, order: command.order, errand, profile })
    }

    fn judge(&self, mut request: Request, land: Land) -> Result<Request, CrowdError> {
        let mut planner = Planner::new(land, &self.agents[request.slot], &request.profile);
        if let Errand::Wander { home, .. } = &mut request.errand {
            *home = planner.from;
        }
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
