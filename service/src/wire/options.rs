//! `options`: the body, its abilities and its costs. One struct is the request's field, its schema and the
//! flags of `voxnav find`, so its doc comments are also the OpenAPI descriptions and the text of `--help`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};
use navmesh_query::{Mode, Options, Style, Terrain};
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::overrides::override_fields;
use super::schema::schema;
use crate::config::ServerLimits;
use crate::error::Problem;

/// The body, its abilities and its preferences. The defaults are a Minecraft player's.
#[derive(Args, Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[command(next_help_heading = "The body and its path")]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = Options)]
pub struct OptionsBody {
    /// Half the body's width, rounded up to 0.05; 0.3 if absent
    #[arg(long)]
    #[schema(minimum = 0.1, maximum = 4)]
    pub radius: Option<f64>,
    /// The body's height, rounded up to 0.1; 1.8 if absent
    #[arg(long)]
    #[schema(minimum = 0.2, maximum = 16)]
    pub height: Option<f64>,
    /// On, as if absent: steps up to the jump height, and gaps. Off: steps up to the step height
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub can_jump: Option<bool>,
    /// The highest step of a body that can jump, rounded down to 0.05; 1.2 if absent
    #[arg(long)]
    #[schema(minimum = 0.6, maximum = 4)]
    pub jump_height: Option<f64>,
    /// The highest step that needs no jump, rounded down to 0.05; 0.6 if absent
    #[arg(long)]
    #[schema(minimum = 0, maximum = 2)]
    pub step_height: Option<f64>,
    /// The widest gap that is jumped; 1 if absent. From 2 up, jumps also go from corner to corner
    #[arg(long)]
    #[schema(minimum = 0, maximum = 4)]
    pub max_gap: Option<u32>,
    /// Whether it climbs ladders, vines and scaffolding; true if absent
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub can_climb: Option<bool>,
    /// Whether every wall is a ladder, as it is to a spider; false if absent
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub can_climb_walls: Option<bool>,
    /// Whether doors, gates and hatches count as open; false if absent
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub can_open_doors: Option<bool>,
    /// Which of them do, by names in which * is any run of characters; all that open by hand if absent
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    #[schema(max_items = 64)]
    pub opens: Option<Vec<String>>,
    /// The longest single fall, rounded down; 3 if absent
    #[arg(long)]
    #[schema(minimum = 1, maximum = 16)]
    pub max_drop: Option<f64>,
    /// The longest stretch of walking between waypoints, at least 0.1; 0, as if absent, gives only corners
    #[arg(long)]
    #[schema(minimum = 0)]
    pub spacing: Option<f64>,
    /// Adds a waypoint just before and just after each rise or fall over 0.6
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub steps: Option<bool>,
    /// Which of the allowed paths is chosen; natural if absent
    #[arg(long)]
    pub style: Option<StyleName>,
    /// The room that a natural path keeps beside the body, where there is room; 0.2 if absent
    #[arg(id = "path_margin", long = "margin", value_name = "BLOCKS")]
    #[schema(minimum = 0, maximum = 2)]
    pub margin: Option<f64>,
    /// Multipliers of distance by label. In a key, * stands for any run of characters of a block's name
    #[arg(skip)]
    pub costs: Option<BTreeMap<String, Cost>>,
    /// Takes a path that falls short of the target instead of none
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub partial: Option<bool>,
    /// The most tiles that the call may build; 400 if absent in a request, 4096 on the command line
    #[arg(long)]
    #[schema(minimum = 1, maximum = 4096)]
    pub max_tiles: Option<u32>,
    /// What the body moves through; walk if absent
    #[arg(long)]
    pub mode: Option<ModeName>,
    /// Makes slopes and exposed ground cost more to walk
    #[arg(long, value_name = "NAME=VALUE,...", num_args = 0..=1, default_missing_value = "")]
    pub terrain: Option<TerrainBody>,
    /// Rounds corners, with a waypoint at each spacing, or 0.5 if that is 0
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub smooth: Option<bool>,
}

impl OptionsBody {
    /// The library's defaults, with the given fields in their place. The library checks the ranges.
    pub fn resolve(&self, limits: &ServerLimits) -> Result<Options, Problem> {
        self.overriding(Options::default(), limits)
    }

    /// `options`, with the given fields in their place.
    #[deny(unused_variables)]
    pub fn overriding(&self, mut options: Options, limits: &ServerLimits) -> Result<Options, Problem> {
        override_fields!(options, self => Self {
            radius, height, can_jump, jump_height, can_climb, can_open_doors, max_drop,
            step_height, max_gap, can_climb_walls,
            spacing, steps, partial, max_tiles, smooth, margin;
            style, mode, terrain, costs, opens
        });
        options.style = style.map_or(options.style, Into::into);
        options.mode = mode.map_or(options.mode, Into::into);
        options.opens = opens.clone().or(options.opens);
        options.terrain = terrain.map(Into::into).or(options.terrain);
        if let Some(costs) = costs {
            Problem::check_limit("labels in costs", costs.len(), limits.max_labels, "max-labels")?;
            options.costs = costs.iter().map(|(label, cost)| (label.clone(), cost.0)).collect();
        }
        Ok(options)
    }

    /// The fields that are set, as a request would give them.
    pub fn given_fields(&self) -> serde_json::Map<String, serde_json::Value> {
        let mut fields = json!(self).as_object().cloned().unwrap_or_default();
        fields.retain(|_, value| !value.is_null());
        fields
    }
}

/// A natural path goes round bumps, keeps its head above water, and keeps clear of walls and brinks.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, ToSchema, ValueEnum)]
#[serde(rename_all = "camelCase")]
#[schema(as = Style)]
pub enum StyleName {
    Natural,
    Shortest,
}

impl From<StyleName> for Style {
    fn from(name: StyleName) -> Self {
        match name {
            StyleName::Natural => Self::Natural,
            StyleName::Shortest => Self::Shortest,
        }
    }
}

/// What the body moves through. A swimmer also walks, and an aquatic body never leaves the water.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, ToSchema, ValueEnum)]
#[serde(rename_all = "camelCase")]
#[schema(as = Mode)]
pub enum ModeName {
    Walk,
    Swim,
    Fly,
    Aquatic,
}

impl From<ModeName> for Mode {
    fn from(name: ModeName) -> Self {
        match name {
            ModeName::Walk => Self::Walk,
            ModeName::Swim => Self::Swim,
            ModeName::Fly => Self::Fly,
            ModeName::Aquatic => Self::Aquatic,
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
        override_fields!(terrain, body => TerrainBody {
            slope_cost, max_slope, cover_preference, open_ground_penalty, ridgeline_radius
        });
        terrain
    }
}

/// The form that `--terrain` takes: `maxSlope=15,slopeCost=0.2`.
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

/// A multiplier of distance. Infinity forbids, and is `null` in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cost(pub f64);

/// The words that forbid a label.
const NEVER: [&str; 3] = ["never", "inf", "Infinity"];

schema!(
    Cost,
    json!({
        "description": "A multiplier of distance. A string, null, or 1e9 and above forbids the label.",
        "oneOf": [{"type": "number"}, {"type": "string", "enum": NEVER}, {"type": "null"}],
    })
);

impl Cost {
    fn word(text: &str) -> Option<Self> {
        NEVER.iter().any(|never| never.eq_ignore_ascii_case(text)).then_some(Self(f64::INFINITY))
    }
}

impl FromStr for Cost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::word(text).or_else(|| text.parse().ok().map(Self)).ok_or("a cost is a number or never")
    }
}

impl<'de> Deserialize<'de> for Cost {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(CostVisitor)
    }
}

struct CostVisitor;

impl Visitor<'_> for CostVisitor {
    type Value = Cost;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number or \"never\"")
    }

    fn visit_unit<E>(self) -> Result<Cost, E> {
        Ok(Cost(f64::INFINITY))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Cost, E> {
        Ok(Cost(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Cost, E> {
        Ok(Cost(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Cost, E> {
        Ok(Cost(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Cost, E> {
        Cost::word(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
