//! Planning for a follower: where it goes, so that it sees its target and keeps a way back.

use glam::DVec3;
use navmesh_query::{Mode, QueryError, Trip};

use super::{FlightEnd, IfUnreachable, Plan, Planner};
use crate::crowd::snapshot::AgentSnapshot;

/// The ticks of its target's motion that an escort allows for.
const ESCORT_LEAD_TICKS: f64 = 10.0;
/// The most blocks of that lead, since the target may stop.
const LONGEST_ESCORT_LEAD: f64 = 0.8;
/// The shares of its distance at which a flyer looks for a place in sight of its target.
const STATIONS: [f64; 3] = [0.95, 0.5, 0.25];

impl Planner<'_> {
    /// The way to a target that is to be followed at a distance.
    pub fn follow(&mut self, target: &AgentSnapshot, distance: f64) -> Result<Option<Plan>, QueryError> {
        match self.travel(target.at, target.is_airborne, IfUnreachable::GoClosest, |planner| {
            planner.station(target, distance)
        })? {
            Some(plan) if !plan.is_complete && !self.can_return(&plan, plan.waypoints.len() - 1)? => {
                self.stop_short(&plan, target.at)
            }
            plan => Ok(plan),
        }
    }

    /// Where a flight to the target ends: beside it and in sight of it, if there is such a place.
    fn station(&mut self, target: &AgentSnapshot, distance: f64) -> Result<FlightEnd, QueryError> {
        let side = (self.from - target.at).with_y(0.0).try_normalize().unwrap_or(DVec3::X);
        let lead = (target.velocity.as_dvec2() * ESCORT_LEAD_TICKS).clamp_length_max(LONGEST_ESCORT_LEAD);
        for share in STATIONS {
            let beside = target.at + side * distance * share;
            let station = if target.is_airborne {
                Some(beside + DVec3::new(lead.x, 0.0, lead.y))
            } else {
                // On a small perch the pad beside the target may be far below it.
                let pad = self.ask(Mode::Fly, |finder| finder.landing_pad(beside.into()), |_| false)?;
                pad.map(DVec3::from).filter(|pad| pad.distance(target.at) <= distance)
            };
            if let Some(station) = station
                && self.context.can_see(self.body, station, target)?
            {
                return Ok(FlightEnd { at: station, lands: !target.is_airborne });
            }
        }
        self.destination(target.at, target.is_airborne)
    }

    /// The way to the place nearest to `target` that has a way back, instead of a plan whose end has none.
    fn stop_short(&mut self, one_way: &Plan, target: DVec3) -> Result<Option<Plan>, QueryError> {
        // Only walks are searched for that place, so a swimmer looks from as far along as it can swim and return.
        let mut returnable = 0..if one_way.mode == Mode::Swim { one_way.waypoints.len() - 1 } else { 1 };
        while returnable.len() > 1 {
            let middle = returnable.start.midpoint(returnable.end);
            if self.can_return(one_way, middle)? {
                returnable.start = middle;
            } else {
                returnable.end = middle;
            }
        }
        let base = one_way.waypoints[returnable.start].position;
        let closest =
            self.ask(Mode::Walk, |finder| finder.closest_returnable(base, target.into()), |_| false)?;
        let trip = Trip::new(self.from.into(), closest.unwrap_or(base));
        match self.search(one_way.mode, &trip, IfUnreachable::Fail)? {
            Some(plan) if self.can_return(&plan, plan.waypoints.len() - 1)? => {
                Ok(Some(Plan { is_complete: false, ..plan }))
            }
            _ => Ok(None),
        }
    }
}
