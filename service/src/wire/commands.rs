//! The commands of a tick. Each is read by itself, so that a bad one costs no other.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::decode_error::DecodeError;
use super::document::Value;
use super::options::OptionsBody;
use super::position::{Position, Targets};

/// What `op` must be, for an error.
const OP_NAMES: &str = "an order's name";

/// Declares the commands and their decoding from one list, so that none can be left out of either.
macro_rules! commands {
    ($($op:literal => $variant:ident($body:ident),)*) => {
        /// An order for one agent. `options` are laid over the agent's own, for that order alone.
        #[derive(Serialize, ToSchema)]
        #[schema(as = Command)]
        #[serde(tag = "op", rename_all = "camelCase")]
        pub enum CommandBody { $($variant($body),)* }

        impl CommandBody {
            pub fn read(body: Value) -> Result<Self, DecodeError> {
                match body.op(OP_NAMES)? {
                    $($op => body.read(&["op"]).map(Self::$variant),)*
                    other => Err(DecodeError::unknown_op(other, OP_NAMES, &[$($op),*])),
                }
            }
        }
    };
}

commands! {
    "walkTo" => WalkTo(WalkTo),
    "follow" => Follow(Follow),
    "walkAlong" => WalkAlong(WalkAlong),
    "flee" => Flee(Flee),
    "wander" => Wander(Wander),
    "stop" => Stop(Halt),
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WalkTo {
    pub agent: String,
    /// A list may have 256 positions.
    pub to: Targets,
    /// Makes any standing place within this distance of `to` do.
    #[schema(minimum = 0, maximum = 256)]
    pub within: Option<f64>,
    /// Beside `within`: only a place from which the body's eyes see `to`, or the block that holds it, will do.
    pub in_sight: Option<bool>,
    pub options: Option<Box<OptionsBody>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Follow {
    pub agent: String,
    /// Another agent's id.
    pub target: String,
    #[schema(minimum = 0, maximum = 256)]
    pub distance: f64,
    pub options: Option<Box<OptionsBody>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WalkAlong {
    pub agent: String,
    /// A kept path's id.
    pub path: String,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Flee {
    pub agent: String,
    /// A position, or another agent's id.
    pub from: Danger,
    /// How far is enough; 16 if absent.
    #[schema(minimum = 1, maximum = 256)]
    pub distance: Option<f64>,
    pub options: Option<Box<OptionsBody>>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Danger {
    Agent(String),
    Place(Position),
}

/// Written by hand: a derived untagged enum would first buffer whatever it is given, at 32 bytes for each
/// number.
impl<'de> Deserialize<'de> for Danger {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(DangerVisitor)
    }
}

struct DangerVisitor;

impl<'de> Visitor<'de> for DangerVisitor {
    type Value = Danger;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a position or an agent's id")
    }

    fn visit_str<E>(self, id: &str) -> Result<Danger, E> {
        Ok(Danger::Agent(id.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Danger, A::Error> {
        Position::deserialize(SeqAccessDeserializer::new(list)).map(Danger::Place)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Danger, A::Error> {
        Position::deserialize(MapAccessDeserializer::new(map)).map(Danger::Place)
    }
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Wander {
    pub agent: String,
    #[schema(minimum = 1, maximum = 256)]
    pub radius: f64,
    pub options: Option<Box<OptionsBody>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Halt {
    pub agent: String,
}

impl CommandBody {
    /// The id of the agent that it is for.
    pub fn agent(&self) -> &str {
        match self {
            Self::WalkTo(WalkTo { agent, .. })
            | Self::Follow(Follow { agent, .. })
            | Self::WalkAlong(WalkAlong { agent, .. })
            | Self::Flee(Flee { agent, .. })
            | Self::Wander(Wander { agent, .. })
            | Self::Stop(Halt { agent }) => agent,
        }
    }

    /// The command with only the fields that it was given.
    pub fn as_given(&self) -> serde_json::Result<serde_json::Value> {
        let mut command = serde_json::to_value(self)?;
        drop_absent_fields(&mut command);
        Ok(command)
    }
}

/// In `costs`, `null` is a value: it forbids.
fn drop_absent_fields(value: &mut serde_json::Value) {
    let Some(fields) = value.as_object_mut() else { return };
    fields.retain(|_, field| !field.is_null());
    for (_, field) in fields.iter_mut().filter(|(name, _)| *name != "costs") {
        drop_absent_fields(field);
    }
}
