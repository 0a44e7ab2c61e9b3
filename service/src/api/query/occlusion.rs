//! `checkOcclusion`: whether a path can still be followed, and if not, where it is blocked.

use navmesh_query::{Pathfinder, Waypoint};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::run::{NoAnswer, RunContext, TooFar, or_too_far};
use crate::error::Problem;
use crate::wire::options::OptionsBody;
use crate::wire::waypoints::WaypointBody;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckOcclusion {
    waypoints: Vec<WaypointBody>,
    /// Checks the stretches that leave this waypoint and later ones.
    #[serde(default)]
    start: u32,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Serialize, ToSchema)]
pub struct Occlusion {
    /// The index of the first waypoint that cannot be reached as its action says, or -1.
    #[schema(required)]
    blocked: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<TooFar>,
}

/// An index as the API gives it: -1 is none.
pub fn blocked_index(blocked: Option<usize>) -> i64 {
    blocked.map_or(-1, |index| index as i64)
}

impl Occlusion {
    pub(super) fn of(finder: &mut Pathfinder, waypoints: &[Waypoint], start: u32) -> Result<Self, NoAnswer> {
        let (blocked, status) = or_too_far(finder.check_occlusion(waypoints, start as usize))?;
        Ok(Self { blocked: blocked.map(blocked_index), status })
    }
}

impl QueryEndpoint for CheckOcclusion {
    const OP: &str = "checkOcclusion";
    const SUMMARY: &str = "The first blocked waypoint of a path";
    type Answer = Occlusion;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, context: &RunContext) -> Result<Occlusion, NoAnswer> {
        Problem::check_limit(
            "waypoints",
            self.waypoints.len(),
            context.server_limits.max_waypoints,
            "max-waypoints",
        )?;
        let waypoints: Vec<_> = self.waypoints.iter().map(Waypoint::from).collect();
        Occlusion::of(finder, &waypoints, self.start)
    }
}
