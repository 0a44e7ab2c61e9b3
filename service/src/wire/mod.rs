//! Bodies on the wire: JSON or MessagePack in and out, with the slack that game servers' encoders need.
//!
//! A body is parsed once into a flat [`Document`], which the lenient deserializer turns into any
//! `Deserialize` type. So a request type needs only `#[serde(deny_unknown_fields)]` to get every convention.

pub mod commands;
pub mod decode_error;
pub mod document;
mod infinity;
mod lenient;
pub mod options;
pub mod overrides;
pub mod position;
pub mod rotation;
pub mod schema;
#[cfg(test)]
mod tests;
pub mod trip;
pub mod waypoints;
pub mod whereabouts;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::document::Value;
use crate::config::ServerLimits;
use crate::error::Problem;

/// The encoding of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    MessagePack,
}

impl Format {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::MessagePack => "application/msgpack",
        }
    }

    pub fn encode(self, answer: &impl Serialize) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::with_capacity(512);
        match self {
            Self::Json => serde_json::to_writer(&mut bytes, answer).map_err(Problem::internal)?,
            Self::MessagePack => {
                rmp_serde::encode::write_named(&mut bytes, answer).map_err(Problem::internal)?
            }
        }
        Ok(bytes)
    }
}

/// A request body. Every `Deserialize` type is one; a type that reads its members one by one, to survive
/// a bad one, implements this instead.
pub trait FromValue: Sized {
    fn from_value(value: Value<'_>, limits: &ServerLimits) -> Result<Self, Problem>;
}

impl<T: DeserializeOwned> FromValue for T {
    fn from_value(value: Value<'_>, _: &ServerLimits) -> Result<Self, Problem> {
        Ok(value.read(&[])?)
    }
}
