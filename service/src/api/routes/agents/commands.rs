//! The commands of a tick. Each is read by itself, so that a bad one costs no other.

use std::fmt;

use navmesh_agents::{Command, Crowd, Order, Threat};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

use crate::config::ServerLimits;
use crate::error::Problem;
use crate::wire::decode_error::DecodeError;
use crate::wire::document::Value;
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;
use crate::worlds::watched_paths::WatchedPaths;

/// What `op` must be, for an error.
const OP_NAMES: &str = "an order's name";
const DEFAULT_FLEE_DISTANCE: f64 = 16.0;

/// Declares the commands and their decoding from one list, so that none can be left out of either.
macro_rules! commands {
    ($($op:literal => $variant:ident($body:ident),)*) => {
        /// An order for one agent. `options` are laid over the agent's own, for that order alone.
        #[derive(ToSchema)]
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

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WalkTo {
    agent: String,
    to: Position,
    options: Option<Box<OptionsBody>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Follow {
    agent: String,
    /// Another agent's id.
    target: String,
    #[schema(minimum = 0, maximum = 256)]
    distance: f64,
    options: Option<Box<OptionsBody>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WalkAlong {
    agent: String,
    /// A kept path's id.
    path: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Flee {
    agent: String,
    /// A position, or another agent's id.
    from: Danger,
    /// How far is enough; 16 if absent.
    #[schema(minimum = 1, maximum = 256)]
    distance: Option<f64>,
    options: Option<Box<OptionsBody>>,
}

#[derive(ToSchema)]
#[serde(untagged)]
enum Danger {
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

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Wander {
    agent: String,
    #[schema(minimum = 1, maximum = 256)]
    radius: f64,
    options: Option<Box<OptionsBody>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Halt {
    agent: String,
}

impl CommandBody {
    /// The command as the library takes it.
    pub fn resolve(
        self,
        crowd: &Crowd,
        watched: &WatchedPaths,
        limits: &ServerLimits,
    ) -> Result<Command, Problem> {
        let (agent, order, options) = match self {
            Self::WalkTo(WalkTo { agent, to, options }) => (agent, Order::WalkTo(to.0), options),
            Self::Follow(Follow { agent, target, distance, options }) => {
                (agent, Order::Follow { target, distance }, options)
            }
            Self::WalkAlong(WalkAlong { agent, path }) => {
                (agent, Order::WalkAlong(watched.find(&path)?), None)
            }
            Self::Flee(Flee { agent, from, distance, options }) => {
                let from = match from {
                    Danger::Agent(id) => Threat::Agent(id),
                    Danger::Place(place) => Threat::Position(place.0),
                };
                (agent, Order::Flee { from, distance: distance.unwrap_or(DEFAULT_FLEE_DISTANCE) }, options)
            }
            Self::Wander(Wander { agent, radius, options }) => (agent, Order::Wander(radius), options),
            Self::Stop(Halt { agent }) => (agent, Order::Stop, None),
        };
        let mut command = Command::new(agent, order);
        if let Some((options, own)) = options.zip(crowd.spec(&command.agent)) {
            command.options = Some(options.overriding(own.options.clone(), limits)?);
        }
        Ok(command)
    }
}
