//! A quaternion as `[x, y, z, w]` or `{x, y, z, w}`.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use super::schema::schema;

#[derive(Serialize)]
pub struct Rotation(pub [f64; 4]);

schema!(
    Rotation,
    json!({
        "description": "A quaternion [x, y, z, w], of any length but 0.",
        "type": "array", "items": {"type": "number"}, "minItems": 4, "maxItems": 4,
    })
);

impl<'de> Deserialize<'de> for Rotation {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(RotationVisitor).map(Self)
    }
}

struct RotationVisitor;

impl<'de> Visitor<'de> for RotationVisitor {
    type Value = [f64; 4];

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a quaternion [x, y, z, w]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<[f64; 4], A::Error> {
        let numbers = Vec::<f64>::deserialize(SeqAccessDeserializer::new(list))?;
        numbers[..].try_into().map_err(|_| A::Error::invalid_length(numbers.len(), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<[f64; 4], A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Named {
            x: f64,
            y: f64,
            z: f64,
            w: f64,
        }
        Named::deserialize(MapAccessDeserializer::new(map)).map(|Named { x, y, z, w }| [x, y, z, w])
    }
}
