//! Positions as `[x, y, z]` or `{x, y, z}`.

use std::fmt;
use std::marker::PhantomData;

use navmesh_world::internal::{MAX_XZ, MAX_Y, MIN_Y};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::schema::schema;

const SHAPE: &str = "[x, y, z] or an object with x, y and z";

/// A point, in blocks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Position(pub [f64; 3]);

/// A block's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BlockPosition(pub [i32; 3]);

/// One position, or a list of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Targets {
    One(Position),
    Many(Vec<Position>),
}

/// The schema of three coordinates in either form.
fn triple(kind: &str, description: &str, example: serde_json::Value) -> serde_json::Value {
    let number = json!({"type": kind, "minimum": -MAX_XZ, "maximum": MAX_XZ});
    let height = json!({"type": kind, "minimum": MIN_Y, "maximum": MAX_Y + 1});
    json!({
        "description": description,
        "oneOf": [
            {"type": "array", "items": number, "minItems": 3, "maxItems": 3, "examples": [example]},
            {"type": "object", "properties": {"x": number, "y": height, "z": number},
             "required": ["x", "y", "z"], "additionalProperties": false},
        ],
    })
}

schema!(
    Position,
    triple("number", "A point, in blocks; y is up. Answers use the list.", json!([0.5, 64, 0.5]))
);
schema!(BlockPosition, triple("integer", "A block's coordinates.", json!([0, 63, 0])));
schema!(
    Targets,
    json!({
        "description": "One position, or a list of which the cheapest to reach wins.",
        "oneOf": [
            {"$ref": "#/components/schemas/Position"},
            {"type": "array", "items": {"$ref": "#/components/schemas/Position"}, "minItems": 1},
        ],
    })
);

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Triple(PhantomData)).map(Self)
    }
}

impl<'de> Deserialize<'de> for BlockPosition {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Triple(PhantomData)).map(Self)
    }
}

impl<'de> Deserialize<'de> for Targets {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match from.deserialize_any(ItemVisitor { nested: false })? {
            Item::Targets(targets) => Ok(targets),
            Item::Number(number) => Err(de::Error::invalid_type(de::Unexpected::Float(number), &SHAPE)),
        }
    }
}

/// Reads three coordinates in either form.
struct Triple<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Triple<T> {
    type Value = [T; 3];

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(SHAPE)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<[T; 3], A::Error> {
        let x = list.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &SHAPE))?;
        after_x(x, list)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<[T; 3], A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Named<T> {
            x: T,
            y: T,
            z: T,
        }
        Named::deserialize(MapAccessDeserializer::new(map)).map(|Named { x, y, z }| [x, y, z])
    }
}

/// Reads the rest of `[x, y, z]`.
fn after_x<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(x: T, mut list: A) -> Result<[T; 3], A::Error> {
    let wrong_length = |length| de::Error::invalid_length(length, &SHAPE);
    let y = list.next_element()?.ok_or_else(|| wrong_length(1))?;
    let z = list.next_element()?.ok_or_else(|| wrong_length(2))?;
    let mut length = 3;
    while list.next_element::<IgnoredAny>()?.is_some() {
        length += 1;
    }
    if length == 3 { Ok([x, y, z]) } else { Err(wrong_length(length)) }
}

/// The first member of `to` tells one position from a list of them.
enum Item {
    Number(f64),
    Targets(Targets),
}

struct ItemVisitor {
    /// Whether it reads a member of `to`, rather than `to` itself.
    nested: bool,
}

impl<'de> de::DeserializeSeed<'de> for ItemVisitor {
    type Value = Item;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Item, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ItemVisitor {
    type Value = Item;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.nested {
            "a number or a position"
        } else {
            "[x, y, z] or a list of positions"
        })
    }

    fn visit_i64<E>(self, value: i64) -> Result<Item, E> {
        Ok(Item::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Item, E> {
        Ok(Item::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Item, E> {
        Ok(Item::Number(value))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Item, A::Error> {
        Triple(PhantomData).visit_map(map).map(one)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Item, A::Error> {
        if self.nested {
            return Triple(PhantomData).visit_seq(list).map(one);
        }
        match list.next_element_seed(Self { nested: true })? {
            Some(Item::Number(x)) => after_x(x, list).map(one),
            Some(Item::Targets(Targets::One(first))) => {
                let mut all = vec![first];
                while let Some(next) = list.next_element()? {
                    all.push(next);
                }
                Ok(Item::Targets(Targets::Many(all)))
            }
            _ => Err(de::Error::invalid_length(0, &self)),
        }
    }
}

fn one(position: [f64; 3]) -> Item {
    Item::Targets(Targets::One(Position(position)))
}
