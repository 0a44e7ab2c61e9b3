//! The path queries: `find`, `compute` and `isReachable`.

use navmesh_query::{Path, Pathfinder, Status};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::run::{NoAnswer, RunContext};
use crate::error::Problem;
use crate::wire::options::OptionsBody;
use crate::wire::position::{Position, Targets};
use crate::wire::trip::trip;
use crate::wire::waypoints::WaypointBody;

/// The three take the same fields, but each needs a type of its own to be a [`QueryEndpoint`].
macro_rules! trip_body {
    ($($name:ident),*) => {$(
        #[derive(Deserialize, ToSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            pub from: Position,
            pub to: Targets,
            /// Makes any standing place within this distance of `to` a success.
            #[schema(minimum = 0)]
            pub within: Option<f64>,
            /// Beside `within`: the path ends only where the body's eyes see `to`, or the block that holds it.
            #[serde(rename = "inSight")]
            pub in_sight: Option<bool>,
            #[serde(default)]
            pub options: OptionsBody,
        }
    )*};
}

trip_body!(Find, Compute, IsReachable);

/// How a search ended.
#[derive(Serialize, ToSchema)]
pub struct Outcome {
    /// `success`, `closest`, `noPath` or `tooFar`.
    pub status: &'static str,
    /// When `to` is a list, the index of the target that won.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<usize>,
    /// Unsent chunks, as `[cx, cz]`, that could overturn a failure; the most promising first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<[i32; 2]>,
}

impl Outcome {
    pub(super) fn new(to: &Targets, status: Status, target: Option<usize>, missing: Vec<[i32; 2]>) -> Self {
        Self { status: status.name(), target: target.filter(|_| matches!(to, Targets::Many(_))), missing }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Found {
    #[serde(flatten)]
    outcome: Outcome,
    /// The path's waypoints without the start. `null` unless the status is `success` or `partial` is set.
    #[schema(required)]
    corners: Option<Vec<Position>>,
}

#[derive(Serialize, ToSchema)]
pub struct Computed {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The start comes first. Empty for `noPath`, and for `tooFar` without `partial`.
    pub waypoints: Vec<WaypointBody>,
    /// In blocks: on the ground plan for walks and jumps, in three dimensions otherwise.
    length: f64,
    /// The length, each stretch weighted by the cost of its label.
    cost: f64,
}

#[derive(Serialize, ToSchema)]
pub struct Reachability {
    /// True exactly when `compute` gives `success`; `null` for `tooFar`.
    #[schema(required)]
    reachable: Option<bool>,
    #[serde(flatten)]
    outcome: Outcome,
}

impl Computed {
    pub(super) fn new(to: &Targets, path: Path) -> Self {
        Self {
            outcome: Outcome::new(to, path.status, path.target, path.missing),
            waypoints: path.waypoints.into_iter().map(Into::into).collect(),
            length: path.length,
            cost: path.cost,
        }
    }
}

pub(super) fn check_waypoint_limit(path: Path, context: &RunContext) -> Result<Path, Problem> {
    let count = path.waypoints.len();
    let limit = context.server_limits.max_waypoints;
    Problem::check_limit("waypoints at this spacing", count, limit, "max-waypoints").map(|()| path)
}

impl QueryEndpoint for Find {
    const OP: &str = "find";
    const SUMMARY: &str = "The corners of a path";
    type Answer = Found;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, context: &RunContext) -> Result<Found, NoAnswer> {
        let path = check_waypoint_limit(
            finder.find(&trip(self.from, &self.to, self.within, self.in_sight))?,
            context,
        )?;
        let wanted = path.status == Status::Success || self.options.partial == Some(true);
        let after_start = path.waypoints.get(1..).filter(|_| wanted);
        let corners =
            after_start.map(|rest| rest.iter().map(|waypoint| Position(waypoint.position)).collect());
        Ok(Found { outcome: Outcome::new(&self.to, path.status, path.target, path.missing), corners })
    }

    fn waypoints(found: &Found) -> usize {
        found.corners.as_ref().map_or(0, Vec::len)
    }
}

impl QueryEndpoint for Compute {
    const OP: &str = "compute";
    const SUMMARY: &str = "A path with its actions, labels, length and cost";
    type Answer = Computed;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, context: &RunContext) -> Result<Computed, NoAnswer> {
        let path = finder.compute(&trip(self.from, &self.to, self.within, self.in_sight))?;
        Ok(Computed::new(&self.to, check_waypoint_limit(path, context)?))
    }

    fn waypoints(computed: &Computed) -> usize {
        computed.waypoints.len()
    }
}

impl QueryEndpoint for IsReachable {
    const OP: &str = "isReachable";
    const SUMMARY: &str = "Whether there is a path, without finding it";
    type Answer = Reachability;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, _: &RunContext) -> Result<Reachability, NoAnswer> {
        let reach = finder.reach(&trip(self.from, &self.to, self.within, self.in_sight))?;
        let reachable = (reach.status != Status::TooFar).then_some(reach.status == Status::Success);
        Ok(Reachability {
            reachable,
            outcome: Outcome::new(&self.to, reach.status, reach.target, reach.missing),
        })
    }
}
