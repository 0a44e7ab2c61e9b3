//! Planning for an agent that wanders or flees. Both choose places that do no harm, and from which there is a way back.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::{Mode, QueryError, Scatter};

use super::{FlightEnd, IfUnreachable, Plan, Planner};
use crate::crowd::controller::ColliderCache;
use crate::crowd::profile::{HazardPolicy, Profile};
use crate::crowd::spec::in_world;

/// The turns, in degrees, from straight away that a fleeing agent tries before random places, and those after them.
const FAN: [f64; 5] = [0.0, 35.0, -35.0, 70.0, -70.0];
const SIDEWAYS: [f64; 2] = [90.0, -90.0];
/// How many random places are tried.
const DRAWS: u64 = 6;
/// The longest leg of an escape, the least that is tried first, and the shortest.
const LONGEST_LEG: f64 = 24.0;
const FIRST_LEG: f64 = 4.0;
const SHORTEST_LEG: f64 = 0.3;
/// Random places are not drawn for shorter legs: the fan covers those.
const SHORTEST_DRAW: f64 = 2.0;
/// The distances within which a body that stands in harm looks for a place out of it.
const REFUGE_RADII: [f64; 4] = [2.0, 4.0, 8.0, 16.0];

/// One leg of an escape.
#[derive(Clone, Copy)]
struct FleeLeg {
    threat: DVec3,
    /// How near the threat the path may pass.
    clearance: f64,
    /// How far from the threat it must end.
    goal: f64,
}

impl FleeLeg {
    fn allows(&self, plan: &Plan) -> bool {
        let places: Vec<DVec3> = plan.waypoints.iter().map(|waypoint| waypoint.position.into()).collect();
        let nearest = |pair: &[DVec3]| {
            let run = pair[1] - pair[0];
            let share = ((self.threat - pair[0]).dot(run) / run.length_squared().max(1e-9)).clamp(0.0, 1.0);
            (pair[0] + run * share).distance(self.threat)
        };
        places.windows(2).all(|pair| nearest(pair) >= self.clearance)
            && places.last().is_some_and(|end| end.distance(self.threat) > self.goal)
    }
}

impl Planner<'_> {
    /// The way to a random place within `radius` of `home`.
    pub fn wander(&mut self, home: DVec3, radius: f64, seed: u64) -> Result<Option<Plan>, QueryError> {
        let plan = self.wander_leg(home, radius, seed)?;
        self.out_of_harm(plan, seed)
    }

    /// The next leg of an escape to `safe` blocks from a threat, or `None` if the agent is cornered.
    pub fn flee(&mut self, threat: DVec3, safe: f64, seed: u64) -> Result<Option<Plan>, QueryError> {
        let plan = self.flee_leg(threat, safe, seed)?;
        self.out_of_harm(plan, seed)
    }

    /// A place that the body can get to from `around`, and back from.
    fn random_place(&mut self, around: DVec3, radius: f64, seed: u64) -> Result<Option<DVec3>, QueryError> {
        let mut scatter = Scatter::new(around.into(), radius, seed);
        scatter.returnable = true;
        let flies = self.is_aloft || self.body.spec.options.mode == Mode::Fly;
        let mode = if flies { Mode::Fly } else { self.body.ground_mode() };
        Ok(self.ask(mode, |finder| finder.random_point(&scatter), |_| false)?.map(Into::into))
    }

    fn is_harmful(&self, at: DVec3) -> bool {
        ColliderCache::default().controller(self.context.world, self.body, at, at).is_harmed(at)
    }

    /// Whether a plan ends out of harm, and with a way back. A search in the air takes no account of hot floors.
    fn ends_well(&mut self, plan: &Plan) -> Result<bool, QueryError> {
        let last = plan.waypoints.len() - 1;
        let lands_in_harm = plan.mode == Mode::Fly && self.is_harmful(plan.waypoints[last].position.into());
        Ok(!lands_in_harm && self.can_return(plan, last)?)
    }

    /// For a body that stands in harm, a way out to put in place of `plan` if there is none or it is one-way. A
    /// search leaves forbidden ground by the shortest way, even over a cliff.
    fn out_of_harm(&mut self, plan: Option<Plan>, seed: u64) -> Result<Option<Plan>, QueryError> {
        if !self.is_harmful(self.from) {
            return Ok(plan);
        }
        let body = Profile::new(self.body.spec.clone(), HazardPolicy::ByCost)?;
        let mut by_cost = Planner { body: &body, way_back: Vec::new(), ..*self };
        let exit = match plan {
            Some(plan) if by_cost.can_return(&plan, plan.waypoints.len() - 1)? => Some(plan),
            _ => by_cost.nearby_refuge(seed)?,
        };
        self.steps = by_cost.steps;
        Ok(exit)
    }

    /// The way to a harmless place nearby that has a way back.
    fn nearby_refuge(&mut self, seed: u64) -> Result<Option<Plan>, QueryError> {
        for radius in REFUGE_RADII {
            for draw in 0..DRAWS {
                if let Some(place) = self.random_place(self.from, radius, seed.wrapping_add(draw))?
                    && !self.is_harmful(place)
                {
                    return self.go_to(place, IfUnreachable::Fail);
                }
            }
        }
        Ok(None)
    }

    /// Draws a place round `home`. If it cannot get there, or not back, it draws one round itself instead.
    fn wander_leg(&mut self, home: DVec3, radius: f64, seed: u64) -> Result<Option<Plan>, QueryError> {
        for around in [home, self.from] {
            let place = self.wander_place(around, radius, seed)?;
            let Some(to) = place.filter(|place| place.distance(home) <= radius) else { continue };
            let plan = if self.is_aloft {
                self.fly(FlightEnd { at: to, lands: false }, IfUnreachable::Fail)?
            } else {
                self.go_to(to, IfUnreachable::Fail)?
            };
            if let Some(plan) = plan
                && self.ends_well(&plan)?
            {
                return Ok(Some(plan));
            }
        }
        Ok(None)
    }

    /// A random place: for a body in the air, one that is well clear of the floor if the room allows it.
    fn wander_place(&mut self, around: DVec3, radius: f64, seed: u64) -> Result<Option<DVec3>, QueryError> {
        let mut place = None;
        for draw in 0..DRAWS {
            place = self.random_place(around, radius, seed.wrapping_add(draw))?;
            if !self.is_aloft || place.is_none_or(|place| self.is_airborne(place)) {
                break;
            }
        }
        Ok(place)
    }

    /// The longest leg that takes it further from the threat without passing it, or `None` if it is cornered.
    fn flee_leg(&mut self, threat: DVec3, safe: f64, seed: u64) -> Result<Option<Plan>, QueryError> {
        let distance = self.from.distance(threat);
        let away =
            (self.from - threat).xz().try_normalize().unwrap_or(DVec2::from_angle((seed % 360) as f64));
        let mut length = (safe - distance + 1.0).clamp(FIRST_LEG, LONGEST_LEG);
        while length >= SHORTEST_LEG {
            let leg = FleeLeg {
                threat,
                clearance: distance / 2.0,
                goal: distance + (length / 8.0).clamp(0.1, 0.5),
            };
            let from = self.from;
            let turned = |degrees: f64| {
                let run = DVec2::from_angle(degrees.to_radians()).rotate(away) * length;
                from + DVec3::new(run.x, 0.0, run.y)
            };
            if let Some(plan) = self.flee_to_any(FAN.map(turned), leg)? {
                return Ok(Some(plan));
            }
            let mut places = Vec::new();
            for draw in (0..DRAWS).filter(|_| length >= SHORTEST_DRAW) {
                places.extend(self.random_place(from, length, seed.wrapping_add(draw))?);
            }
            places.sort_by(|a, b| b.distance(threat).total_cmp(&a.distance(threat)));
            if let Some(plan) = self.flee_to_any(places.into_iter().chain(SIDEWAYS.map(turned)), leg)? {
                return Ok(Some(plan));
            }
            length /= 2.0;
        }
        Ok(None)
    }

    /// The way to the first of some places that will do.
    fn flee_to_any(
        &mut self,
        places: impl IntoIterator<Item = DVec3>,
        leg: FleeLeg,
    ) -> Result<Option<Plan>, QueryError> {
        for to in places {
            if to.distance(leg.threat) > leg.goal
                && in_world("", to.into()).is_ok()
                && let Some(plan) = self.go_to(to, IfUnreachable::Fail)?
                && leg.allows(&plan)
                && self.ends_well(&plan)?
            {
                return Ok(Some(plan));
            }
        }
        Ok(None)
    }
}
