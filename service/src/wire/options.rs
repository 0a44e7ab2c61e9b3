//! `options`, in a request and as the flags of `voxnav find`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use clap::Args;
use clap::builder::BoolishValueParser;
use navmesh_query::Options;
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::manner::{ModeName, TerrainBody};
use crate::config::ServerLimits;
use crate::error::Problem;
use crate::http::openapi::schema;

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
    #[schema(minimum = 0.5, maximum = 16)]
    pub height: Option<f64>,
    /// On, as if absent: steps up to the jump height, and one-block gaps. Off: steps up to 0.6
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub can_jump: Option<bool>,
    /// The highest step of a body that can jump, rounded down to 0.05; 1.2 if absent
    #[arg(long)]
    #[schema(minimum = 0.6, maximum = 2)]
    pub jump_height: Option<f64>,
    /// Whether it climbs ladders, vines and scaffolding; true if absent
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub can_climb: Option<bool>,
    /// Whether doors and gates that open by hand count as open; false if absent
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub can_open_doors: Option<bool>,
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
    /// Multipliers of distance by label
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
    /// The library checks the ranges when it is given these.
    pub fn resolve(&self, limits: &ServerLimits) -> Result<Options, Problem> {
        self.overriding(Options::default(), limits)
    }

    /// `options`, but for the fields that are given.
    pub fn overriding(&self, mut options: Options, limits: &ServerLimits) -> Result<Options, Problem> {
        macro_rules! given {
            ($($field:ident),*) => { $(options.$field = self.$field.unwrap_or(options.$field);)* };
        }
        given!(radius, height, can_jump, jump_height, can_climb, can_open_doors, max_drop);
        given!(spacing, steps, partial, max_tiles, smooth);
        options.mode = self.mode.map_or(options.mode, Into::into);
        options.terrain = self.terrain.map(Into::into).or(options.terrain);
        if let Some(costs) = &self.costs {
            Problem::check_limit("labels in costs", costs.len(), limits.max_labels, "max-labels")?;
            options.costs = costs.iter().map(|(label, cost)| (label.clone(), cost.0)).collect();
        }
        Ok(options)
    }
}

/// A multiplier of distance. Infinity forbids, and is `null` in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cost(pub f64);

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
