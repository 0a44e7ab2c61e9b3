//! Where a follower goes.

use glam::DVec3;
use navmesh_query::{Mode, QueryError, Trip};

use super::{Plan, Planner};
use crate::crowd::agent::FollowState;

/// The ticks of its target's motion that an escort allows for, and the most blocks: the target may stop.
const ESCORT_LEAD: (f64, f64) = (10.0, 0.8);
/// The shares of its distance at which a flyer looks for a place in sight of its target.
const STATIONS: [f64; 3] = [1.0, 0.5, 0.25];

impl Planner<'_> {
    pub(super) fn follow(&mut self, follow: &FollowState) -> Result<Option<Plan>, QueryError> {
        let target = follow.seen;
        match self.travel(target.at, target.is_airborne, true, |planner| planner.station(follow))? {
            Some(plan) if !plan.is_complete && !self.can_return(&plan, plan.waypoints.len() - 1)? => {
                self.stop_short(&plan, target.at)
            }
            plan => Ok(plan),
        }
    }

    /// Where a flight to the target ends, and whether that is on the ground.
    fn station(&mut self, follow: &FollowState) -> Result<(DVec3, bool), QueryError> {
        let target = follow.seen;
        let side = (self.from - target.at).with_y(0.0).try_normalize().unwrap_or(DVec3::X);
        let lead = (target.velocity.as_dvec2() * ESCORT_LEAD.0).clamp_length_max(ESCORT_LEAD.1);
        for share in STATIONS {
            let beside = target.at + side * follow.distance * share;
            let station = if target.is_airborne {
                Some(beside + DVec3::new(lead.x, 0.0, lead.y))
            } else {
                // On a small perch the pad beside the target may be far below it.
                let pad = self.ask(Mode::Fly, |finder| finder.landing_pad(beside.into()), |_| false)?;
                pad.map(DVec3::from).filter(|pad| pad.distance(target.at) <= follow.distance + 1.0)
            };
            if let Some(station) = station
                && self.search.can_see(self.body, station, &target)?
            {
                return Ok((station, !target.is_airborne));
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
        match self.search(one_way.mode, &trip, false)? {
            Some(plan) if self.can_return(&plan, plan.waypoints.len() - 1)? => {
                Ok(Some(Plan { is_complete: false, ..plan }))
            }
            _ => Ok(None),
        }
    }
}
