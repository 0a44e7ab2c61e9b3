//! `options.mode` and `options.terrain`, in a request and as flags.

use std::str::FromStr;

use clap::ValueEnum;
use navmesh_query::{Mode, Terrain};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What the body moves through. A swimmer also walks.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, ToSchema, ValueEnum)]
#[serde(rename_all = "camelCase")]
#[schema(as = Mode)]
pub enum ModeName {
    Walk,
    Swim,
    Fly,
}

impl From<ModeName> for Mode {
    fn from(name: ModeName) -> Self {
        match name {
            ModeName::Walk => Self::Walk,
            ModeName::Swim => Self::Swim,
            ModeName::Fly => Self::Fly,
        }
    }
}

/// What the lie of the land costs a walker. An empty object prices slope alone.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = TerrainOptions)]
pub struct TerrainBody {
    /// Distance costs `1 + slopeCost × degrees`; 0.15 if absent.
    #[schema(minimum = 0, maximum = 100)]
    slope_cost: Option<f64>,
    /// The steepest travel that is allowed, up or down, in degrees.
    #[schema(minimum = 0, maximum = 90)]
    max_slope: Option<f64>,
    /// Distance costs `1 + coverPreference × (1 - cover)` times as much; 0 if absent.
    #[schema(minimum = 0, maximum = 100)]
    cover_preference: Option<f64>,
    /// The multiplier of distance where cover is under 0.25; 1 if absent.
    #[schema(minimum = 1, maximum = 100)]
    open_ground_penalty: Option<f64>,
    /// Avoids ground that stands above what lies this far to either side; 0, as if absent, does not.
    #[schema(minimum = 0, maximum = 32)]
    ridgeline_radius: Option<f64>,
}

impl From<TerrainBody> for Terrain {
    fn from(body: TerrainBody) -> Self {
        let mut terrain = Self::default();
        macro_rules! given {
            ($($field:ident),*) => { $(terrain.$field = body.$field.unwrap_or(terrain.$field);)* };
        }
        given!(slope_cost, max_slope, cover_preference, open_ground_penalty, ridgeline_radius);
        terrain
    }
}

impl FromStr for TerrainBody {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let field = |pair: &str| {
            let (name, value) = pair.split_once('=')?;
            Some((name.trim().to_owned(), serde_json::Number::from_f64(value.trim().parse().ok()?)?.into()))
        };
        let fields: Option<serde_json::Map<_, _>> =
            text.split(',').filter(|pair| !pair.is_empty()).map(field).collect();
        let fields = fields.ok_or("give NAME=NUMBER, such as maxSlope=15")?;
        serde_json::from_value(fields.into()).map_err(|error| error.to_string())
    }
}
