//! `explain`: why a trip fails, and which options would let the body through.

use std::collections::BTreeMap;

use navmesh_query::{Explanation, Options, Pathfinder};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::paths::Outcome;
use super::run::{NoAnswer, RunContext};
use crate::wire::options::OptionsBody;
use crate::wire::position::{BlockPosition, Position, Targets};
use crate::wire::trip::trip;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Explain {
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

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explained {
    #[serde(flatten)]
    outcome: Outcome,
    /// The rule that stops the body, or `null` if it arrives: `lowCeiling`, `narrowOpening`, `highStep`,
    /// `longDrop`, `gap`, `steepSlope`, `closedDoor`, `needsClimbing`, `forbiddenLabel`, `unsentChunk`, `noStandingPlace`,
    /// `notJoined`, `notInSight` or `tooFar`. A later release may add causes.
    #[schema(required)]
    cause: Option<&'static str>,
    /// The same in words, with its figures. The wording may change.
    reason: String,
    /// Where the body is stopped.
    #[schema(required)]
    at: Option<Position>,
    /// The block that stops it.
    #[schema(required)]
    block: Option<Culprit>,
    /// The id of the part that stops it.
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<String>,
    /// The standing place that `from` resolves to.
    #[schema(required)]
    from: Option<Position>,
    /// The standing place that `to` resolves to.
    #[schema(required)]
    to: Option<Position>,
    /// The reachable place that is nearest to the target, if the trip fails.
    #[schema(required)]
    closest: Option<Position>,
    /// Options to merge into the request's. The trip was tried with them, and succeeded.
    #[schema(required)]
    remedy: Option<Remedy>,
    /// Present if `maxTiles` or the time ran out before every remedy had been tried. Asking again gets further.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    cut_short: bool,
    #[serde(skip)]
    tiles_built: usize,
}

#[derive(Serialize, ToSchema)]
struct Culprit {
    at: BlockPosition,
    state: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SlopeRemedy {
    max_slope: f64,
}

/// Declares `Remedy`: those of the listed options in which the trial that succeeded differs from the request.
macro_rules! remedy {
    ($($field:ident: $kind:ty),*) => {
        #[derive(Serialize, ToSchema)]
        #[serde(rename_all = "camelCase")]
        struct Remedy {
            $(#[serde(skip_serializing_if = "Option::is_none")] $field: Option<$kind>,)*
            /// In place of the request's.
            #[serde(skip_serializing_if = "Option::is_none")]
            opens: Option<Vec<String>>,
            /// To merge into `terrain`.
            #[serde(skip_serializing_if = "Option::is_none")]
            terrain: Option<SlopeRemedy>,
            /// The labels that must be allowed, to merge into `costs`.
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            costs: BTreeMap<String, f64>,
        }

        impl Remedy {
            fn new(given: &Options, mut working: Options) -> Self {
                working.costs.retain(|label, cost| given.costs.get(label) != Some(cost));
                let terrain = working.terrain.filter(|_| working.terrain != given.terrain);
                Self {
                    $($field: Some(working.$field).filter(|value| *value != given.$field),)*
                    opens: working.opens.filter(|opens| Some(opens) != given.opens.as_ref()),
                    terrain: terrain.map(|terrain| SlopeRemedy { max_slope: terrain.max_slope }),
                    costs: working.costs,
                }
            }
        }
    };
}

remedy!(
    radius: f64, height: f64, can_jump: bool, jump_height: f64, step_height: f64, max_gap: u32, can_climb: bool,
    can_climb_walls: bool, can_open_doors: bool, max_drop: f64
);

impl QueryEndpoint for Explain {
    const OP: &str = "explain";
    const SUMMARY: &str = "Why there is no path, where, and which options would give one";
    type Answer = Explained;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, _: &mut Pathfinder, context: &RunContext) -> Result<Explained, NoAnswer> {
        let options = self.options.resolve(context.server_limits)?;
        let trip = trip(self.from, &self.to, self.within, self.in_sight);
        let Explanation {
            path,
            from,
            to,
            cause,
            reason,
            at,
            block,
            part,
            remedy,
            is_cut_short,
            tiles_built,
            ..
        } = context.navigator.explain(&context.snapshot.world, &options, context.limits.clone(), &trip)?;
        Ok(Explained {
            closest: cause.and(path.waypoints.last()).map(|last| Position(last.position)),
            outcome: Outcome::new(&self.to, path.status, path.target, path.missing),
            cause: cause.map(|cause| cause.name()),
            reason,
            at: at.map(Position),
            block: block.map(|(at, state)| Culprit { at: BlockPosition(at), state }),
            part,
            from: from.map(Position),
            to: to.map(Position),
            remedy: remedy.map(|working| Remedy::new(&options, working)),
            cut_short: is_cut_short,
            tiles_built,
        })
    }

    fn other_tiles(explained: &Explained) -> usize {
        explained.tiles_built
    }
}
