//! Waypoints on the wire. What `compute` answers, `checkOcclusion` takes.

use std::sync::Arc;

use navmesh_query::{Action, Waypoint};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;
use utoipa::ToSchema;

use super::decode_error::excerpt;
use super::position::Position;
use crate::http::openapi::schema;

/// A point of a path. `action` and `label` describe the stretch that leads to it.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Waypoint)]
pub struct WaypointBody {
    pub position: Position,
    #[serde(default)]
    pub action: ActionName,
    /// The label that sets the stretch's cost; `null` on plain ground.
    #[schema(value_type = Option<String>)]
    pub label: Option<Arc<str>>,
    /// Every label of the stretch, dearest first; absent on plain ground.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub labels: Vec<Arc<str>>,
}

impl From<Waypoint> for WaypointBody {
    fn from(Waypoint { position, action, labels, .. }: Waypoint) -> Self {
        Self {
            position: Position(position),
            action: ActionName(action),
            label: labels.first().cloned(),
            labels,
        }
    }
}

impl From<&WaypointBody> for Waypoint {
    fn from(body: &WaypointBody) -> Self {
        let mut waypoint = Self::new(body.position.0, body.action.0);
        waypoint.labels =
            if body.labels.is_empty() { body.label.iter().cloned().collect() } else { body.labels.clone() };
        waypoint
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ActionName(pub Action);

fn names() -> Vec<&'static str> {
    Action::ALL.iter().map(|action| action.name()).collect()
}

schema!(ActionName, json!({"type": "string", "enum": names(), "default": "walk"}));

impl Default for ActionName {
    fn default() -> Self {
        Self(Action::Walk)
    }
}

impl Serialize for ActionName {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.0.name())
    }
}

impl<'de> Deserialize<'de> for ActionName {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let name = <&str>::deserialize(from)?;
        let unknown = || {
            D::Error::custom(format_args!("is {}, but must be one of {}", excerpt(name), names().join(", ")))
        };
        Action::ALL
            .iter()
            .find(|action| action.name() == name)
            .map(|action| Self(*action))
            .ok_or_else(unknown)
    }
}
