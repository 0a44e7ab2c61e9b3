//! The queries that answer with a standing place: `randomPointNear` and `nearest`.

use std::fmt;

use navmesh_query::{Pathfinder, QueryError, Scatter};
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::run::{NoAnswer, RunContext, TooFar, or_too_far};
use crate::error::Problem;
use crate::random::random_u64;
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RandomPointNear {
    from: Position,
    /// How far the point may lie from `from`, in a straight line.
    #[schema(minimum = 0)]
    radius: f64,
    /// One seed gives one point. Without it, each call draws anew.
    #[serde(default)]
    #[schema(value_type = Option<i64>)]
    seed: Seed,
    /// Whether the body must be able to come back.
    #[serde(default)]
    returnable: bool,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Nearest {
    position: Position,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Serialize, ToSchema)]
pub struct Place {
    /// `null` if there is none.
    #[schema(required)]
    point: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<TooFar>,
}

impl Place {
    pub(super) fn new(found: Result<Option<[f64; 3]>, QueryError>) -> Result<Self, NoAnswer> {
        let (point, status) = or_too_far(found)?;
        Ok(Self { point: point.flatten().map(Position), status })
    }
}

impl QueryEndpoint for RandomPointNear {
    const OP: &str = "randomPointNear";
    const SUMMARY: &str = "A reachable standing place, uniform by area";
    type Answer = Place;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, context: &RunContext) -> Result<Place, NoAnswer> {
        let limit = context.server_limits.max_random_radius;
        if self.radius > limit as f64 {
            let allowed = format_args!("at most {limit} (--max-random-radius)");
            return Err(Problem::invalid("radius", format_args!("{:?}", self.radius), allowed).into());
        }
        let mut scatter = Scatter::new(self.from.0, self.radius, self.seed.0);
        scatter.returnable = self.returnable;
        Place::new(finder.random_point(&scatter))
    }
}

impl QueryEndpoint for Nearest {
    const OP: &str = "nearest";
    const SUMMARY: &str = "The standing place that a position resolves to";
    type Answer = Place;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, _: &RunContext) -> Result<Place, NoAnswer> {
        Place::new(finder.nearest(self.position.0))
    }
}

/// Any whole number of 64 bits, signed or not: Java has only the one kind, and hashes are often the other.
struct Seed(u64);

impl Default for Seed {
    fn default() -> Self {
        Self(random_u64())
    }
}

impl<'de> Deserialize<'de> for Seed {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Seed(0))
    }
}

impl Visitor<'_> for Seed {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a whole number of at most 64 bits")
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self, E> {
        Ok(Self(value.cast_unsigned()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self, E> {
        Ok(Self(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self, E> {
        match value.fract() == 0.0 && (i64::MIN as f64..=u64::MAX as f64).contains(&value) {
            true => Ok(Self(value as i128 as u64)),
            false => Err(E::invalid_value(Unexpected::Float(value), &self)),
        }
    }
}
