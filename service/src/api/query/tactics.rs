//! The queries with which a game's AI chooses where to go: `distances` and `cover`.

use navmesh_query::{Pathfinder, Trip};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::paths::{Computed, check_waypoint_limit};
use super::run::{NoAnswer, RunContext, TooFar, or_too_far};
use crate::wire::options::OptionsBody;
use crate::wire::position::{Position, Targets};

/// With more targets, `/distances` would seldom finish on the HTTP worker, and what it did there would be lost.
const MOST_QUICK_TARGETS: usize = 16;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Distances {
    from: Position,
    /// The targets.
    #[schema(max_items = 1024)]
    to: Vec<Position>,
    /// A target is reached at any standing place within this distance of it.
    #[schema(minimum = 0)]
    within: Option<f64>,
    /// Beside `within`: only where the body's eyes see the target, or the block that holds it.
    in_sight: Option<bool>,
    /// A target that costs more counts as out of reach, and the search ends sooner.
    #[schema(minimum = 0)]
    max_cost: Option<f64>,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Serialize, ToSchema)]
pub struct TargetCosts {
    /// One for each target, in order, and `null` for one that is out of reach. The list is `null` for `tooFar`.
    #[schema(required)]
    costs: Option<Vec<Option<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<TooFar>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Cover {
    from: Position,
    /// Where the rays start, such as an archer's eyes.
    threat: Position,
    /// How far the cover may lie from `from`, in a straight line.
    #[schema(minimum = 0, maximum = 256)]
    radius: f64,
    #[serde(default)]
    options: OptionsBody,
}

impl QueryEndpoint for Distances {
    const OP: &str = "distances";
    const SUMMARY: &str = "The cost of the path to each of many targets";
    type Answer = TargetCosts;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, context: &RunContext) -> Result<TargetCosts, NoAnswer> {
        if context.limits.quick_only && !context.limits.is_patient && self.to.len() > MOST_QUICK_TARGETS {
            return Err(NoAnswer::NotQuick);
        }
        let mut trip = Trip::to_any(self.from.0, self.to.iter().map(|to| to.0).collect());
        trip.within = self.within;
        trip.in_sight = self.in_sight.unwrap_or(false);
        let (costs, status) = or_too_far(finder.distances(&trip, self.max_cost))?;
        Ok(TargetCosts { costs, status })
    }

    fn waypoints(answer: &TargetCosts) -> usize {
        answer.costs.as_ref().map_or(0, Vec::len)
    }
}

impl QueryEndpoint for Cover {
    const OP: &str = "cover";
    const SUMMARY: &str = "The cheapest path to a place that a threat does not see";
    type Answer = Computed;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, context: &RunContext) -> Result<Computed, NoAnswer> {
        let path = check_waypoint_limit(finder.cover(self.from.0, self.threat.0, self.radius)?, context)?;
        Ok(Computed::new(&Targets::One(self.from), path))
    }

    fn waypoints(computed: &Computed) -> usize {
        computed.waypoints.len()
    }
}
