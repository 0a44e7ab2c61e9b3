//! Where an NPC is: the name of a location, or a position.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use super::position::Position;
use super::schema::{Schemas, schema};

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Whereabouts {
    Location(String),
    Position(Position),
}

schema!(
    Whereabouts,
    json!({
        "description": "The name of a location, or a position.",
        "oneOf": [{"type": "string"}, Schemas::reference::<Position>()],
    })
);

impl<'de> Deserialize<'de> for Whereabouts {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(WhereaboutsVisitor)
    }
}

struct WhereaboutsVisitor;

impl<'de> Visitor<'de> for WhereaboutsVisitor {
    type Value = Whereabouts;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the name of a location, or a position")
    }

    fn visit_str<E>(self, name: &str) -> Result<Whereabouts, E> {
        Ok(Whereabouts::Location(name.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Whereabouts, A::Error> {
        Position::deserialize(SeqAccessDeserializer::new(list)).map(Whereabouts::Position)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Whereabouts, A::Error> {
        Position::deserialize(MapAccessDeserializer::new(map)).map(Whereabouts::Position)
    }
}
