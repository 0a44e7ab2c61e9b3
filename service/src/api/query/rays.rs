//! The queries along a straight line: `raycast` sweeps the body, and `lineOfSight` casts a thin ray.

use navmesh_query::Pathfinder;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::run::{NoAnswer, RunContext, TooFar, or_too_far};
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Raycast {
    from: Position,
    to: Position,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LineOfSight {
    from: Position,
    to: Position,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Serialize, ToSchema)]
pub struct Walked {
    /// Whether the body arrives.
    #[schema(required)]
    clear: Option<bool>,
    /// Where it stops if it does not; `null` also if `from` is no standing place.
    #[schema(required)]
    hit: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<TooFar>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Seen {
    /// Whether the ray meets nothing.
    #[schema(required)]
    clear: Option<bool>,
    /// The first point on a collision shape, a part or an unsent chunk.
    #[schema(required)]
    hit: Option<Position>,
    /// The state of the block that was hit.
    #[schema(required)]
    block: Option<String>,
    /// The id of the part that was hit.
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<TooFar>,
}

impl QueryEndpoint for Raycast {
    const OP: &str = "raycast";
    const SUMMARY: &str = "Whether the body can walk straight there, or else where it stops";
    type Answer = Walked;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, _: &RunContext) -> Result<Walked, NoAnswer> {
        let (ray, status) = or_too_far(finder.raycast(self.from.0, self.to.0))?;
        Ok(Walked {
            clear: ray.as_ref().map(|ray| ray.clear),
            hit: ray.and_then(|ray| ray.hit).map(Position),
            status,
        })
    }
}

impl QueryEndpoint for LineOfSight {
    const OP: &str = "lineOfSight";
    const SUMMARY: &str = "A thin ray against collision shapes and parts";
    type Answer = Seen;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, _: &RunContext) -> Result<Seen, NoAnswer> {
        let (sight, status) = or_too_far(finder.line_of_sight(self.from.0, self.to.0))?;
        let Some(sight) = sight else { return Ok(Seen { status, ..Seen::default() }) };
        Ok(Seen {
            clear: Some(sight.hit.is_none()),
            hit: sight.hit.map(Position),
            block: sight.block,
            part: sight.part,
            status,
        })
    }
}
