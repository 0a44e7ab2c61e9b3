//! The way back on to the navmesh, for a body from whose own place no path starts.
//!
//! The navmesh errs on the safe side, and the controller is exact. So a body that is pushed, or cuts a corner, may come
//! to a place that the navmesh leaves out, or to an islet that it does not join to the ground beside it. The body got
//! there by moves that it can undo, so an [`Exploration`] finds a way off, and its plan begins with that.

use glam::{DVec3, Vec3Swizzles};
use navmesh_query::internal::tolerances::SKIN;
use navmesh_query::{Action, Mode, QueryError, Status, Trip, Waypoint};

use super::{IfUnreachable, Plan, Planner};
use crate::crowd::controller::{ColliderCache, Exploration};
use crate::crowd::cost_class::CostClass;

/// How far a way back may lead, besides the body's width.
const RANGE: f64 = 4.0;
/// A body is at a standing place that is this near horizontally, and vertically.
const HAIR: f64 = 0.01;
const HEIGHT_SLACK: f64 = 0.3;
/// What a place of an exploration is charged, besides its queries.
const PLACE_STEPS: usize = 4;

/// A way that the navmesh had when a body last set out. If it still has that, but none from the body to its end, the
/// body has strayed. If not, an edit has cut the way.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct KnownWay {
    pub start: DVec3,
    pub end: DVec3,
}

impl KnownWay {
    /// That of a body that has not set out.
    pub fn at(place: DVec3) -> Self {
        Self { start: place, end: place }
    }
}

fn is_at(body: DVec3, place: DVec3) -> bool {
    body.xz().distance(place.xz()) < HAIR && (body.y - place.y).abs() < HEIGHT_SLACK
}

impl Planner<'_> {
    /// What `attempt` gives from the navmesh, or `None` if the body cannot get on to that. Unless that `is_final`, and
    /// if the body is on an islet, it is tried again from the ground beside that.
    pub fn on_navmesh<T>(
        &mut self,
        attempt: impl Fn(&mut Self) -> Result<T, QueryError>,
        is_final: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, QueryError> {
        if self.known_way.is_some() && !self.board_navmesh()? {
            return Ok(None);
        }
        let answer = attempt(self)?;
        Ok(Some(if !is_final(&answer) && self.leave_islet()? { attempt(self)? } else { answer }))
    }

    /// The same for a plan, which then begins with the way back.
    pub fn plan(
        &mut self,
        attempt: impl Fn(&mut Self) -> Result<Option<Plan>, QueryError>,
        is_final: impl Fn(&Plan) -> bool,
    ) -> Result<Option<Plan>, QueryError> {
        let plan = self.on_navmesh(attempt, |plan| plan.as_ref().is_some_and(&is_final))?.flatten();
        Ok(plan.map(|mut plan| {
            let places = self.way_back.iter().map(|&place| Waypoint::new(place.into(), Action::Walk));
            plan.waypoints.splice(..0, places);
            plan.way_back = self.way_back.len();
            plan
        }))
    }

    /// The way to a place on the ground, for a body that cannot get there by the navmesh alone.
    pub fn rescue(&mut self, to: DVec3) -> Result<Option<Plan>, QueryError> {
        self.known_way = self.known_way.map(|_| KnownWay::at(to));
        let plan = self.plan(|planner| planner.go_to(to, IfUnreachable::Fail), |plan| plan.is_complete)?;
        Ok(plan.filter(|plan| plan.way_back > 0))
    }

    fn range(&self) -> f64 {
        RANGE + 2.0 * self.body.radius
    }

    /// A search starts at the nearest standing place, which the body may be unable to get to. Then this moves the start
    /// to the nearest that it can. Says whether there is one.
    fn board_navmesh(&mut self) -> Result<bool, QueryError> {
        let from = self.from;
        let Some(place) = self.standing_place(from)? else { return Ok(true) };
        let mut exploration = Exploration::new(self.context.world, self.body, from, self.range());
        let is_boarded = match is_at(from, place) {
            true => !self.is_taken_for_forbidden(from)?,
            false => !exploration.starts_standing() || is_at(exploration.walk(from, place.xz()), place),
        };
        Ok(is_boarded || self.explore(exploration, |planner, at| Ok(!planner.is_taken_for_forbidden(at)?))?)
    }

    /// Whether a body that only touches forbidden ground counts as in it. Its path would then lead through that.
    fn is_taken_for_forbidden(&mut self, at: DVec3) -> Result<bool, QueryError> {
        let mut colliders = ColliderCache::default();
        let controller = colliders.controller(self.context.world, self.body, at, at);
        let is_forbidden = |at: DVec3| controller.cost_class(at, true) == CostClass::Forbidden;
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
        if is_forbidden(at) || !corners.iter().any(|&[x, z]| is_forbidden(at + DVec3::new(x, 0.0, z) * SKIN))
        {
            return Ok(false);
        }
        let stay = self.search(Mode::Walk, &Trip::new(at.into(), at.into()), IfUnreachable::GoClosest)?;
        Ok(stay.is_some_and(|plan| plan.waypoints[0].labels.iter().any(|label| self.body.forbids(label))))
    }

    /// Moves the start off an islet, to where the known way can be gone on with. Says whether it has.
    fn leave_islet(&mut self) -> Result<bool, QueryError> {
        let from = self.from;
        let Some(KnownWay { start, end }) = self.known_way.filter(|way| !is_at(from, way.end)) else {
            return Ok(false);
        };
        let mut exploration = Exploration::new(self.context.world, self.body, from, self.range());
        if !exploration.starts_standing() || self.reaches(from, end)? || !self.reaches(start, end)? {
            return Ok(false);
        }
        self.explore(exploration, |planner, place| planner.reaches(place, end))
    }

    fn reaches(&mut self, from: DVec3, to: DVec3) -> Result<bool, QueryError> {
        let trip = Trip::new(from.into(), to.into());
        let mode = self.body.ground_mode();
        let reach = self.ask(mode, |finder| finder.reach(&trip), |reach| reach.status == Status::TooFar)?;
        Ok(reach.status == Status::Success)
    }

    /// Moves the start to the nearest standing place that `will_do`, and notes the way. Says whether there is one.
    fn explore(
        &mut self,
        mut exploration: Exploration,
        will_do: impl Fn(&mut Self, DVec3) -> Result<bool, QueryError>,
    ) -> Result<bool, QueryError> {
        while let Some(at) = exploration.next_place() {
            self.steps += PLACE_STEPS;
            if self.standing_place(at)?.is_some_and(|place| is_at(at, place)) && will_do(self, at)? {
                self.way_back.extend(exploration.way());
                self.from = at;
                return Ok(true);
            }
        }
        Ok(false)
    }
}
