//! Path planning for agents: turns a goal into queries, and chooses between walking and flying.
//!
//! This file plans the way to a given place. [`follow`] and [`roam`] first choose the place, and [`way_back`]
//! gets a body that has strayed to where a search can start.

mod follow;
mod roam;
mod way_back;

use std::hash::BuildHasher;

use glam::DVec3;
use navmesh_query::{Action, Mode, Pathfinder, QueryError, Status, Trip, Waypoint};

pub(super) use way_back::KnownWay;

use super::context::SearchContext;
use super::controller::{AIRBORNE, ColliderCache};
use super::order::Destination;
use super::path_cursor::Onward;
use super::profile::Profile;

/// What a search is charged besides its own steps, for setting up and for its waypoints.
const OVERHEAD: usize = 50;
/// How high a flyer rises before it sets out, and how far above its pad it begins to descend.
const LIFT: f64 = 1.5;
const APPROACH: f64 = 0.6;
/// A flyer this near its goal neither rises first nor descends.
const HOP: f64 = 0.5;
/// A flight that ends this near a standing place ends with a landing.
const PAD_SLACK: f64 = 0.1;
/// How near the end of an escape from forbidden ground counts as back at the start.
const BACK: f64 = 0.25;

pub(super) const NO_STANDING_PLACE: &str = "the agent is at no standing place";

/// How often a query that ran out of tiles is asked in all.
const MOST_TRIES: usize = 8;

/// What a search gives if it cannot reach its target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IfUnreachable {
    Fail,
    GoClosest,
}

/// Where a flight ends.
#[derive(Clone, Copy)]
struct FlightEnd {
    at: DVec3,
    /// Whether that is on the ground.
    lands: bool,
}

/// A path for an agent.
pub(super) struct Plan {
    pub waypoints: Vec<Waypoint>,
    pub mode: Mode,
    /// Whether a flight ends on the ground.
    pub lands: bool,
    /// Whether it reaches what it was for.
    pub is_complete: bool,
    /// The index of the target that it leads to.
    pub target: usize,
    /// The trail that it leads on to.
    pub onward: Option<Onward>,
    /// How many of its first waypoints are a way back on to the navmesh.
    pub way_back: usize,
}

impl Plan {
    pub fn new(waypoints: Vec<Waypoint>, mode: Mode, is_complete: bool) -> Self {
        Self { waypoints, mode, lands: false, is_complete, target: 0, onward: None, way_back: 0 }
    }
}

/// Whether asking again later may get past an error.
pub(super) fn is_transient(error: &QueryError) -> bool {
    matches!(
        error,
        QueryError::TimedOut | QueryError::Cancelled | QueryError::CacheBusy | QueryError::NotQuick
    )
}

/// A random number that only an agent's id and the time decide.
pub(super) fn seed(id: &str, now: u64) -> u64 {
    rustc_hash::FxBuildHasher.hash_one((id, now))
}

/// One agent's searches from one place.
pub(super) struct Planner<'a> {
    context: SearchContext<'a>,
    body: &'a Profile,
    pub from: DVec3,
    is_aloft: bool,
    /// For a body that may need a way back on to the navmesh, the way that it had before it strayed.
    pub known_way: Option<KnownWay>,
    /// The places that lead from the body to `from`, if it has needed one.
    way_back: Vec<DVec3>,
    /// The longest walking stretch of its plans, or 0 for corners only.
    pub spacing: f64,
    /// The work that its searches have done, which counts against the tick's budget.
    pub steps: usize,
}

impl<'a> Planner<'a> {
    pub fn new(context: SearchContext<'a>, body: &'a Profile, from: DVec3, is_aloft: bool) -> Self {
        Self {
            context,
            body,
            from,
            is_aloft,
            known_way: None,
            way_back: Vec::new(),
            spacing: 0.0,
            steps: OVERHEAD,
        }
    }

    /// Asks until the answer is not "too far": each try keeps the tiles that it built.
    fn ask<T>(
        &mut self,
        mode: Mode,
        query: impl Fn(&mut Pathfinder) -> Result<T, QueryError>,
        is_too_far: impl Fn(&T) -> bool,
    ) -> Result<T, QueryError> {
        let mut options = self.body.options(mode);
        options.spacing = self.spacing;
        for _ in 0..MOST_TRIES {
            let mut pathfinder = self.context.pathfinder_with(&options)?;
            match query(&mut pathfinder) {
                Err(QueryError::TooFar) => {}
                Ok(answer) if is_too_far(&answer) => {}
                answer => {
                    self.steps += pathfinder.steps_taken();
                    return answer;
                }
            }
        }
        Err(QueryError::TooFar)
    }

    fn standing_place(&mut self, near: DVec3) -> Result<Option<DVec3>, QueryError> {
        Ok(self.ask(Mode::Walk, |finder| finder.nearest(near.into()), |_| false)?.map(Into::into))
    }

    /// Whether the agent is anywhere that a path can start from.
    pub fn can_start(&mut self) -> Result<bool, QueryError> {
        Ok(self.body.flies || self.body.swims || self.standing_place(self.from)?.is_some())
    }

    /// Whether the body has room to rise from a place by `height`.
    fn can_rise(&self, from: DVec3, height: f64) -> bool {
        let top = from + DVec3::Y * height;
        let mut colliders = ColliderCache::default();
        let controller = colliders.controller(self.context.world, self.body, from, top);
        controller.is_clear(from, top)
            && !controller.touches_water(top)
            && controller.cost_class(top, false) == controller.cost_class(from, false)
    }

    fn is_airborne(&self, point: DVec3) -> bool {
        let mut colliders = ColliderCache::default();
        let controller = colliders.controller(self.context.world, self.body, point, point);
        point.y - controller.floor_under(point) > AIRBORNE
            && controller.fits(point)
            && !controller.is_wet(point)
    }

    /// The modes to try for a target, in order.
    fn modes(&self, to: DVec3, is_airborne: bool) -> Vec<Mode> {
        let ground = self.body.ground_mode();
        let spec = &self.body.spec;
        let is_distant = self.from.distance(to) > spec.movement.takeoff_range;
        match self.body.flies {
            false => vec![ground],
            true if self.is_aloft || is_airborne || is_distant || spec.options.mode == Mode::Fly => {
                vec![Mode::Fly, ground]
            }
            true => vec![ground, Mode::Fly],
        }
    }

    /// Where a flight to a target ends: on the ground near it, unless it is airborne.
    fn destination(&mut self, to: DVec3, is_airborne: bool) -> Result<FlightEnd, QueryError> {
        let pad = if is_airborne { None } else { self.standing_place(to)? };
        Ok(FlightEnd { at: pad.unwrap_or(to), lands: pad.is_some() })
    }

    /// The target that is nearest in a straight line, by which a flyer decides whether to take off.
    fn nearest_target(&self, destination: &Destination) -> DVec3 {
        let distance = |target: &DVec3| target.distance_squared(self.from);
        let targets = destination.to.iter().copied().map(DVec3::from);
        targets.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(self.from)
    }

    /// The trip to a destination in a mode. A flight to a target on the ground ends at its standing place.
    fn trip_to(&mut self, destination: &Destination, mode: Mode) -> Result<Trip, QueryError> {
        let mut trip = destination.trip(self.from.into());
        if mode == Mode::Fly && trip.within.is_none() {
            for target in &mut trip.to {
                let at = DVec3::from(*target);
                *target = self.destination(at, self.is_airborne(at))?.at.into();
            }
        }
        Ok(trip)
    }

    /// Why a trip cannot be made, if it cannot.
    pub fn why_unreachable(&mut self, destination: &Destination) -> Result<Option<&'static str>, QueryError> {
        let refusal = self.on_navmesh(|planner| planner.why_no_path(destination), Option::is_none)?;
        Ok(refusal.unwrap_or(Some(NO_STANDING_PLACE)))
    }

    fn why_no_path(&mut self, destination: &Destination) -> Result<Option<&'static str>, QueryError> {
        let to = self.nearest_target(destination);
        let is_airborne = self.body.flies && self.is_airborne(to);
        let mut can_start = false;
        for mode in self.modes(to, is_airborne) {
            let trip = self.trip_to(destination, mode)?;
            let status =
                self.ask(mode, |finder| finder.reach(&trip), |reach| reach.status == Status::TooFar)?.status;
            can_start |= status != Status::NoPath;
            if status == Status::Success || can_start && self.body.spec.options.partial {
                return Ok(None);
            }
        }
        Ok(Some(if can_start { "there is no way to the target" } else { NO_STANDING_PLACE }))
    }

    fn search(
        &mut self,
        mode: Mode,
        trip: &Trip,
        if_unreachable: IfUnreachable,
    ) -> Result<Option<Plan>, QueryError> {
        let query = |finder: &mut Pathfinder| match if_unreachable {
            IfUnreachable::Fail => finder.find(trip),
            IfUnreachable::GoClosest => finder.compute(trip),
        };
        let path = self.ask(mode, query, |path| path.status == Status::TooFar)?;
        let target = path.target.unwrap_or(0);
        let plan = Plan { target, ..Plan::new(path.waypoints, mode, path.status == Status::Success) };
        Ok(Some(plan).filter(|plan| !plan.waypoints.is_empty()))
    }

    /// A flight that rises first if it starts on the ground, and ends with a descent if it `lands`.
    fn fly(
        &mut self,
        FlightEnd { at: end, lands }: FlightEnd,
        if_unreachable: IfUnreachable,
    ) -> Result<Option<Plan>, QueryError> {
        let is_hop = self.from.distance(end) < HOP;
        let lift = if !is_hop && !self.is_aloft && self.can_rise(self.from, LIFT) { LIFT } else { 0.0 };
        let approach = if !is_hop && lands && self.can_rise(end, APPROACH) { APPROACH } else { 0.0 };
        let trip = Trip::new((self.from + DVec3::Y * lift).into(), (end + DVec3::Y * approach).into());
        let Some(mut plan) = self.search(Mode::Fly, &trip, if_unreachable)? else { return Ok(None) };
        plan.waypoints[0].action = Action::Fly;
        plan.waypoints.insert(0, Waypoint::new(self.from.into(), Action::Walk));
        plan.lands = lands && plan.is_complete;
        plan.waypoints.extend(plan.lands.then(|| Waypoint::new(end.into(), Action::Fly)));
        Ok(Some(plan))
    }

    /// The first plan that `attempt` gives in the modes that suit a target at `to`.
    fn try_modes(
        &mut self,
        to: DVec3,
        is_airborne: bool,
        if_unreachable: IfUnreachable,
        attempt: impl Fn(&mut Self, Mode, IfUnreachable) -> Result<Option<Plan>, QueryError>,
    ) -> Result<Option<Plan>, QueryError> {
        let modes = self.modes(to, is_airborne);
        // Every mode may try to get there before the first settles for the closest place. A lone mode does both at once.
        let settles = if_unreachable == IfUnreachable::GoClosest;
        let exact =
            modes.iter().map(|&mode| (mode, IfUnreachable::Fail)).filter(|_| modes.len() > 1 || !settles);
        for (mode, if_unreachable) in exact.chain(settles.then_some((modes[0], if_unreachable))) {
            if let plan @ Some(_) = attempt(self, mode, if_unreachable)? {
                return Ok(plan);
            }
        }
        Ok(None)
    }

    /// The way to `to`. A flight goes to what `destination` gives instead.
    fn travel(
        &mut self,
        to: DVec3,
        is_airborne: bool,
        if_unreachable: IfUnreachable,
        destination: impl Fn(&mut Self) -> Result<FlightEnd, QueryError>,
    ) -> Result<Option<Plan>, QueryError> {
        let trip = Trip::new(self.from.into(), to.into());
        self.try_modes(to, is_airborne, if_unreachable, |planner, mode, if_unreachable| {
            if mode == Mode::Fly {
                destination(planner).and_then(|end| planner.fly(end, if_unreachable))
            } else {
                planner.search(mode, &trip, if_unreachable)
            }
        })
    }

    /// Whether the body could get back to where a plan starts from one of its waypoints. For a plan that starts
    /// in forbidden ground, that is where it leaves it.
    fn can_return(&mut self, plan: &Plan, index: usize) -> Result<bool, QueryError> {
        if self.body.flies {
            return Ok(true);
        }
        let is_escape = |waypoint: &&Waypoint| waypoint.labels.iter().any(|label| self.body.forbids(label));
        let start = plan.waypoints.iter().skip(1).take_while(is_escape).count();
        let mut trip = Trip::new(plan.waypoints[index].position, plan.waypoints[start].position);
        trip.within = (start > 0).then_some(BACK);
        let reach =
            self.ask(plan.mode, |finder| finder.reach(&trip), |reach| reach.status == Status::TooFar)?;
        Ok(reach.status == Status::Success)
    }

    fn go_to(&mut self, to: DVec3, if_unreachable: IfUnreachable) -> Result<Option<Plan>, QueryError> {
        let is_airborne = self.body.flies && self.is_airborne(to);
        self.travel(to, is_airborne, if_unreachable, |planner| planner.destination(to, is_airborne))
    }

    /// What the options ask of a walk that cannot arrive.
    fn if_unreachable(&self) -> IfUnreachable {
        if self.body.spec.options.partial { IfUnreachable::GoClosest } else { IfUnreachable::Fail }
    }

    /// The way to a position, or as close to it as can be if the options allow a partial path.
    pub fn walk_to(&mut self, to: DVec3) -> Result<Option<Plan>, QueryError> {
        self.go_to(to, self.if_unreachable())
    }

    /// The same for the cheapest end that a destination allows.
    pub fn walk_to_any(&mut self, destination: &Destination) -> Result<Option<Plan>, QueryError> {
        let nearest = self.nearest_target(destination);
        let is_airborne = self.body.flies && self.is_airborne(nearest);
        self.try_modes(nearest, is_airborne, self.if_unreachable(), |planner, mode, if_unreachable| {
            let trip = planner.trip_to(destination, mode)?;
            match planner.search(mode, &trip, if_unreachable)? {
                // That search has chosen the end. The flight there needs its take-off and its landing.
                Some(Plan { waypoints, target, mode: Mode::Fly, .. }) => {
                    let at = DVec3::from(waypoints[waypoints.len() - 1].position);
                    let lands =
                        planner.standing_place(at)?.is_some_and(|place| place.distance(at) < PAD_SLACK);
                    let flight = planner.fly(FlightEnd { at, lands }, if_unreachable)?;
                    Ok(flight.map(|plan| Plan { target, ..plan }))
                }
                plan => Ok(plan),
            }
        })
    }
}
