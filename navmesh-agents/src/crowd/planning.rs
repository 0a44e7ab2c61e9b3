//! Path searches for agents: whether to walk or fly, and where a follower, a fugitive or a wanderer goes.

use std::hash::BuildHasher;

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::{Action, Mode, Pathfinder, QueryError, Scatter, Status, Trip, Waypoint};

use super::agent::{AIRBORNE, Agent, Errand, Land, Pursuit};
use super::ground::Window;
use super::profile::Profile;

/// What a search is charged besides its own steps, for setting up and for its waypoints.
const OVERHEAD: usize = 50;
/// How high a flyer rises before it sets out, and how far above its pad it begins to descend.
const LIFT: f64 = 1.5;
const APPROACH: f64 = 0.6;
/// The ticks of its target's motion that an escort allows for, and the most blocks: the target may stop.
const ESCORT_LEAD: (f64, f64) = (10.0, 0.8);
/// The turns, in degrees, from straight away that a fugitive tries, and the random places after that.
const FAN: [f64; 5] = [0.0, 35.0, -35.0, 70.0, -70.0];
const DRAWS: u64 = 6;
/// The longest leg of a flight from danger.
const LONGEST_DASH: f64 = 24.0;

pub(super) struct Plan {
    pub waypoints: Vec<Waypoint>,
    pub mode: Mode,
    pub lands: bool,
    /// Whether it reaches what it was for.
    pub is_complete: bool,
}

/// Whether asking again later may get past an error.
pub(super) fn may_pass(error: &QueryError) -> bool {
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
    land: Land<'a>,
    body: &'a Profile,
    from: DVec3,
    is_aloft: bool,
    pub steps: usize,
}

impl<'a> Planner<'a> {
    pub fn new(land: Land<'a>, agent: &Agent, body: &'a Profile) -> Self {
        Self { land, body, from: agent.departure(), is_aloft: agent.is_aloft(), steps: OVERHEAD }
    }

    /// Asks until the answer is not "too far": each try keeps the tiles that it built.
    fn ask<T>(
        &mut self,
        mode: Mode,
        query: impl Fn(&mut Pathfinder) -> Result<T, QueryError>,
        is_too_far: impl Fn(&T) -> bool,
    ) -> Result<T, QueryError> {
        for _ in 0..8 {
            let mut pathfinder = self.land.pathfinder(self.body, mode)?;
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

    pub fn standing_place(&mut self, near: DVec3) -> Result<Option<DVec3>, QueryError> {
        Ok(self.ask(Mode::Walk, |finder| finder.nearest(near.into()), |_| false)?.map(Into::into))
    }

    /// Whether the agent is anywhere that a path can start from.
    pub fn can_start(&mut self) -> Result<bool, QueryError> {
        Ok(self.body.flies || self.body.swims || self.standing_place(self.from)?.is_some())
    }

    /// Whether the body has room to rise from a place by `height`.
    fn can_rise(&self, from: DVec3, height: f64) -> bool {
        let top = from + DVec3::Y * height;
        let mut window = Window::default();
        let ground = window.over(self.land.world, self.body, from, top);
        ground.is_clear(from, top)
            && !ground.touches_water(top)
            && ground.worry(top, false) == ground.worry(from, false)
    }

    fn is_airborne(&self, point: DVec3) -> bool {
        let mut window = Window::default();
        let ground = window.over(self.land.world, self.body, point, point);
        point.y - ground.floor_under(point) > AIRBORNE && ground.fits(point) && !ground.is_wet(point)
    }

    /// The modes to try for a target, in order.
    fn modes(&self, to: DVec3, is_airborne: bool) -> Vec<Mode> {
        let (ground, spec) = (self.body.ground_mode(), &self.body.spec);
        let is_distant = self.from.distance(to) > spec.movement.takeoff_range;
        match self.body.flies {
            false => vec![ground],
            true if self.is_aloft || is_airborne || is_distant || spec.options.mode == Mode::Fly => {
                vec![Mode::Fly, ground]
            }
            true => vec![ground, Mode::Fly],
        }
    }

    /// Where a flight to a target ends, and whether that is on the ground.
    fn destination(&mut self, to: DVec3, is_airborne: bool) -> Result<(DVec3, bool), QueryError> {
        let pad = if is_airborne { None } else { self.standing_place(to)? };
        Ok((pad.unwrap_or(to), pad.is_some()))
    }

    /// Why a trip cannot be made, if it cannot.
    pub fn obstacle(&mut self, to: DVec3) -> Result<Option<&'static str>, QueryError> {
        let (is_airborne, mut can_start) = (self.body.flies && self.is_airborne(to), false);
        for mode in self.modes(to, is_airborne) {
            let end = if mode == Mode::Fly { self.destination(to, is_airborne)?.0 } else { to };
            let trip = Trip::new(self.from.into(), end.into());
            let status =
                self.ask(mode, |finder| finder.reach(&trip), |reach| reach.status == Status::TooFar)?.status;
            can_start |= status != Status::NoPath;
            if status == Status::Success || can_start && self.body.spec.options.partial {
                return Ok(None);
            }
        }
        Ok(Some(if can_start {
            "there is no way to the target"
        } else {
            "the agent is at no standing place"
        }))
    }

    fn search(&mut self, mode: Mode, trip: &Trip, takes_closest: bool) -> Result<Option<Plan>, QueryError> {
        let query =
            |finder: &mut Pathfinder| if takes_closest { finder.compute(trip) } else { finder.find(trip) };
        let path = self.ask(mode, query, |path| path.status == Status::TooFar)?;
        let plan = Plan {
            is_complete: path.status == Status::Success,
            waypoints: path.waypoints,
            mode,
            lands: false,
        };
        Ok(Some(plan).filter(|plan| !plan.waypoints.is_empty()))
    }

    /// A flight that rises first if it starts on the ground, and ends with a descent if it `lands`.
    fn fly(&mut self, end: DVec3, lands: bool, takes_closest: bool) -> Result<Option<Plan>, QueryError> {
        let lift = if !self.is_aloft && self.can_rise(self.from, LIFT) { LIFT } else { 0.0 };
        let approach = if lands && self.can_rise(end, APPROACH) { APPROACH } else { 0.0 };
        let trip = Trip::new((self.from + DVec3::Y * lift).into(), (end + DVec3::Y * approach).into());
        let Some(mut plan) = self.search(Mode::Fly, &trip, takes_closest)? else { return Ok(None) };
        plan.waypoints[0].action = Action::Fly;
        plan.waypoints.insert(0, Waypoint::new(self.from.into(), Action::Walk));
        plan.lands = lands && plan.is_complete;
        plan.waypoints.extend(plan.lands.then(|| Waypoint::new(end.into(), Action::Fly)));
        Ok(Some(plan))
    }

    /// The way to `to`. A flight goes to what `destination` gives instead.
    fn travel(
        &mut self,
        to: DVec3,
        is_airborne: bool,
        takes_closest: bool,
        destination: impl Fn(&mut Self) -> Result<(DVec3, bool), QueryError>,
    ) -> Result<Option<Plan>, QueryError> {
        let (modes, trip) = (self.modes(to, is_airborne), Trip::new(self.from.into(), to.into()));
        let whole = modes.iter().map(|&mode| (mode, false)).filter(|_| modes.len() > 1 || !takes_closest);
        for (mode, takes_closest) in whole.chain(takes_closest.then_some((modes[0], true))) {
            let plan = match mode {
                Mode::Fly => {
                    destination(self).and_then(|(end, lands)| self.fly(end, lands, takes_closest))?
                }
                _ => self.search(mode, &trip, takes_closest)?,
            };
            if plan.is_some() {
                return Ok(plan);
            }
        }
        Ok(None)
    }

    fn follow(&mut self, pursuit: &Pursuit) -> Result<Option<Plan>, QueryError> {
        let target = pursuit.seen;
        let side = (self.from - target.at).with_y(0.0).try_normalize().unwrap_or(DVec3::X);
        let beside = target.at + side * pursuit.distance;
        self.travel(target.at, target.is_airborne, true, |planner| {
            if target.is_airborne {
                let lead = (target.velocity.as_dvec2() * ESCORT_LEAD.0).clamp_length_max(ESCORT_LEAD.1);
                return Ok((beside + DVec3::new(lead.x, 0.0, lead.y), false));
            }
            // On a small perch the pad beside the target may be far below it.
            let pad = planner
                .ask(Mode::Fly, |finder| finder.landing_pad(beside.into()), |_| false)?
                .map(DVec3::from);
            match pad.filter(|pad| pad.distance(target.at) <= pursuit.distance + 1.0) {
                Some(pad) => Ok((pad, true)),
                None => planner.destination(target.at, false),
            }
        })
    }

    fn random_place(
        &mut self,
        around: DVec3,
        radius: f64,
        seed: u64,
        returnable: bool,
    ) -> Result<Option<DVec3>, QueryError> {
        let mut scatter = Scatter::new(around.into(), radius, seed);
        scatter.returnable = returnable;
        let mode = if self.body.spec.options.mode == Mode::Fly { Mode::Fly } else { self.body.ground_mode() };
        Ok(self.ask(mode, |finder| finder.random_point(&scatter), |_| false)?.map(Into::into))
    }

    fn go_to(&mut self, to: DVec3, takes_closest: bool) -> Result<Option<Plan>, QueryError> {
        let is_airborne = self.body.flies && self.is_airborne(to);
        self.travel(to, is_airborne, takes_closest, |planner| planner.destination(to, is_airborne))
    }

    /// Straight away if it can, else to the furthest of some random places that it need not pass the threat for.
    fn flee(&mut self, threat: DVec3, safe: f64, seed: u64) -> Result<Option<Plan>, QueryError> {
        let now = self.from.distance(threat);
        let away =
            (self.from - threat).xz().try_normalize().unwrap_or(DVec2::from_angle((seed % 360) as f64));
        let dash = (safe - now + 1.0).clamp(4.0, LONGEST_DASH);
        let keeps_away = |plan: &Plan| {
            let places: Vec<DVec3> = plan.waypoints.iter().map(|waypoint| waypoint.position.into()).collect();
            let nearest = |pair: &[DVec3]| {
                let run = pair[1] - pair[0];
                let share = ((threat - pair[0]).dot(run) / run.length_squared().max(1e-9)).clamp(0.0, 1.0);
                (pair[0] + run * share).distance(threat)
            };
            places.windows(2).all(|pair| nearest(pair) >= now / 2.0)
                && places.last().is_some_and(|end| end.distance(threat) > now + 0.5)
        };
        for turn in FAN {
            let run = DVec2::from_angle(turn.to_radians()).rotate(away) * dash;
            let to = self.from + DVec3::new(run.x, 0.0, run.y);
            if super::spec::in_world("", to.into()).is_ok()
                && let Some(plan) = self.go_to(to, false)?.filter(keeps_away)
            {
                return Ok(Some(plan));
            }
        }
        let mut places = Vec::new();
        for draw in 0..DRAWS {
            places.extend(self.random_place(self.from, dash, seed.wrapping_add(draw), false)?);
        }
        places.sort_by(|a, b| b.distance(threat).total_cmp(&a.distance(threat)));
        for to in places.into_iter().filter(|place| place.distance(threat) > now + 0.5) {
            if let Some(plan) = self.go_to(to, false)?.filter(keeps_away) {
                return Ok(Some(plan));
            }
        }
        Ok(None)
    }

    /// The path that an errand needs, or `None` if there is no way.
    pub fn plan(&mut self, errand: &Errand, seed: u64) -> Result<Option<Plan>, QueryError> {
        match errand {
            Errand::Idle | Errand::Along { .. } => Ok(None),
            Errand::WalkTo { to } => self.go_to(*to, self.body.spec.options.partial),
            Errand::Follow(pursuit) => self.follow(pursuit),
            Errand::Flee { seen, distance, .. } => self.flee(*seen, *distance, seed),
            Errand::Wander { home, radius, .. } => match self.random_place(*home, *radius, seed, true)? {
                Some(to) => self.go_to(to, false),
                None => Ok(None),
            },
        }
    }
}
