//! The queries about the ground at one position: `snap`, `landingPad` and `terrain`.

use navmesh_query::Pathfinder;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::points::Place;
use super::run::{NoAnswer, RunContext};
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Snap {
    position: Position,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LandingPad {
    near: Position,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Terrain {
    position: Position,
    /// Where the body is heading. Without it, the slope is the steepest.
    toward: Option<Position>,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Serialize, ToSchema)]
pub struct Snapped {
    /// The position that was given, lifted if it was `buried`.
    position: Position,
    /// `standing`, `buried`, `deep` or `airborne`.
    verdict: &'static str,
    /// The unsent chunk, as `[cx, cz]`, that the position is in. It counts as solid.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<[i32; 2]>,
}

#[derive(Serialize, ToSchema)]
pub struct Surveyed {
    /// In degrees, up or down, over 4 blocks centred on the position.
    slope: f64,
    /// `flat`, `gentleSlope`, `steepSlope`, `cliff`, `water` or `hazard`.
    class: &'static str,
    /// From 0, exposed, to 1, enclosed.
    cover: f64,
    /// Whether it is exposed high ground.
    ridgeline: bool,
}

impl QueryEndpoint for Snap {
    const OP: &str = "snap";
    const SUMMARY: &str = "Lifts a spawn position that is slightly buried, and trusts any other";
    type Answer = Snapped;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, _: &RunContext) -> Result<Snapped, NoAnswer> {
        let snap = finder.snap(self.position.0)?;
        Ok(Snapped {
            position: Position(snap.position),
            verdict: snap.verdict.name(),
            missing: snap.missing.into_iter().collect(),
        })
    }
}

impl QueryEndpoint for LandingPad {
    const OP: &str = "landingPad";
    const SUMMARY: &str = "A dry, clear place to come down on";
    type Answer = Place;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, _: &RunContext) -> Result<Place, NoAnswer> {
        Place::new(finder.landing_pad(self.near.0))
    }
}

impl QueryEndpoint for Terrain {
    const OP: &str = "terrain";
    const SUMMARY: &str = "The slope, class and cover of the ground";
    type Answer = Surveyed;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, _: &RunContext) -> Result<Surveyed, NoAnswer> {
        let ground = finder.terrain(self.position.0, self.toward.map(|toward| toward.0))?;
        Ok(Surveyed {
            slope: ground.slope,
            class: ground.class.name(),
            cover: ground.cover,
            ridgeline: ground.ridgeline,
        })
    }
}
