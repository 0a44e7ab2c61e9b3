//! The commands of a tick. Each is read by itself, so that a bad one costs no other.

use std::fmt;

use navmesh_agents::{Command, Crowd, Order, Threat};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

use crate::config::ServerLimits;
use crate::error::Problem;
use crate::wire::decode_error::{DecodeError, excerpt, nearest_name};
use crate::wire::document::Value;
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;
use crate::worlds::watched_paths::WatchedPaths;

const OPS: [&str; 6] = ["walkTo", "follow", "walkAlong", "flee", "wander", "stop"];
const DEFAULT_FLEE_DISTANCE: f64 = 16.0;

/// An order for one agent. `options` are laid over the agent's own, for that order alone.
#[derive(ToSchema)]
#[schema(as = Command)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum CommandBody {
    WalkTo(WalkTo),
    Follow(Follow),
    WalkAlong(WalkAlong),
    Flee(Flee),
    Wander(Wander),
    Stop(Halt),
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

/// Derived, this would first copy whatever it is given, at 32 bytes for each number.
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
    pub fn read(body: Value) -> Result<Self, DecodeError> {
        let op = match body.field("op") {
            Some(Value::Text(op)) => op,
            None if !matches!(body, Value::Map(_)) => return Err(body.wrong_type("an object")),
            None | Some(Value::Null) => return Err(DecodeError::missing("op")),
            Some(other) => return Err(other.wrong_type("an order's name").in_field("op")),
        };
        match op {
            "walkTo" => body.read(&["op"]).map(Self::WalkTo),
            "follow" => body.read(&["op"]).map(Self::Follow),
            "walkAlong" => body.read(&["op"]).map(Self::WalkAlong),
            "flee" => body.read(&["op"]).map(Self::Flee),
            "wander" => body.read(&["op"]).map(Self::Wander),
            "stop" => body.read(&["op"]).map(Self::Stop),
            _ => {
                let nearest = nearest_name(op, OPS).unwrap_or_default();
                let allowed =
                    format!("an order's name; the nearest is {nearest} (known: {})", OPS.join(", "));
                Err(DecodeError::wrong(excerpt(op), allowed).in_field("op"))
            }
        }
    }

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
